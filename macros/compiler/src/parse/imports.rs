//! `use` items.

use proc_macro2::Ident;

use super::types::COMPLEX_NAMES;
use super::{Meaning, Parser, name_of};
use crate::ast::{Import, TypeItem, TypeMeaning};
use crate::export::Export;
use crate::limits;
use crate::report::Site;

impl Parser<'_> {
    pub(super) fn import(&mut self, item: &syn::ItemUse) {
        self.plain_attributes(&item.attrs);
        if item.vis != syn::Visibility::Inherited {
            self.refuse(&item.vis, "a `use` inside `ufunc!` is private; re-export outside it");
        }
        self.import_tree(item, &item.tree, Vec::new());
    }

    /// Brings each import into scope as what it has turned out to be.
    pub(super) fn declare_imports(&mut self, imported: &[Export]) {
        for (at, export) in imported.iter().enumerate().take(self.invocation.imports.len()) {
            let Import { name, path } = &self.invocation.imports[at];
            let (name, site) = (name.clone(), Site::of(path));
            match export {
                Export::Function(_) => self.callable.push(name),
                Export::Reduction => {
                    self.report.error(site, crate::valid::not_callable(&name));
                    self.callable.push(name);
                }
                Export::Type(template) => self.invocation.types.push(TypeItem {
                    name,
                    site,
                    generics: template.generics.clone(),
                    meaning: TypeMeaning::Known(template.ty.clone()),
                    syntax: None,
                }),
                Export::Constant(evaluated) => {
                    let id = self.reserve_constant(site);
                    self.invocation.constants[id].imported = Some(evaluated.clone());
                    self.scope.push((name, Meaning::Const(id)));
                }
            }
        }
    }

    fn import_tree(&mut self, item: &syn::ItemUse, tree: &syn::UseTree, mut path: Vec<Ident>) {
        let (last, rename) = match tree {
            syn::UseTree::Path(prefix) => {
                path.push(prefix.ident.clone());
                return self.import_tree(item, &prefix.tree, path);
            }
            syn::UseTree::Group(group) => {
                return group.items.iter().for_each(|t| self.import_tree(item, t, path.clone()));
            }
            syn::UseTree::Glob(glob) => {
                return self.refuse(glob, "`ufunc!` cannot see through `*`; import each name");
            }
            syn::UseTree::Name(leaf) => (&leaf.ident, None),
            syn::UseTree::Rename(leaf) => (&leaf.ident, Some(&leaf.rename)),
        };
        if last != "self" || path.is_empty() {
            path.push(last.clone());
        }
        let last = &path[path.len() - 1];
        let name = name_of(rename.unwrap_or(last));
        if path[0] == "std" || path[0] == "core" {
            self.std_paths.insert(name, path);
        } else if COMPLEX_NAMES.iter().chain(&["f16", "bf16"]).any(|known| *known == name) {
            // These types are always known.
        } else if self.invocation.imports.iter().any(|import| import.name == name) {
            self.refuse(tree, format!("`{name}` is imported twice; rename one with `as`"));
        } else if self.invocation.imports.len() == limits::IMPORTS {
            let limit = limits::IMPORTS;
            self.refuse(tree, format!("one `ufunc!` takes at most {limit} imports; split it"));
        } else {
            let segments = path.into_iter().map(syn::PathSegment::from).collect();
            let path = syn::Path { leading_colon: item.leading_colon, segments };
            self.invocation.imports.push(Import { name, path });
        }
    }
}
