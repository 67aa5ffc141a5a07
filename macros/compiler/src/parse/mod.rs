//! Turns tokens into an [`Invocation`], refusing syntax outside the language.

mod assertion;
mod assigned;
mod attributes;
mod control;
mod expr;
mod function;
mod imports;
mod items;
mod jump;
mod path;
mod pattern;
mod place;
mod reduction;
mod structs;
mod types;

use std::collections::HashMap;
use std::fmt::Display;

use proc_macro2::{Ident, Span};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::Visit;

use crate::ast::{Body, ConstId, ConstItem, Expr, ExprKind, Invocation, LocalId, TypeExpr};
use crate::export::Export;
use crate::report::{Report, Site};

pub use items::header;
use types::concrete_type;

/// Parses the items of one invocation; or only its imports, until `imported` describes them all.
pub fn invocation(file: &syn::File, imported: &[Export], report: &mut Report) -> Invocation {
    let mut parser = Parser::new(report);
    for item in &file.items {
        match item {
            syn::Item::Use(item) => parser.import(item),
            syn::Item::Fn(item) => parser.callable.push(name_of(&item.sig.ident)),
            syn::Item::Const(_)
            | syn::Item::Struct(_)
            | syn::Item::Enum(_)
            | syn::Item::Type(_) => {}
            other => parser.refuse(
                other,
                "`ufunc!` holds only `fn`, `const`, `struct`, `enum`, `type` and `use` items; move \
                 this outside it",
            ),
        }
    }
    if imported.len() < parser.invocation.imports.len() {
        return parser.invocation;
    }
    parser.declare_imports(imported);
    let types: Vec<_> =
        file.items.iter().filter_map(|item| Some((parser.declare_type(item)?, item))).collect();
    parser.const_items(file.items.iter(), true);
    for (id, item) in types {
        parser.define_type(id, item);
    }
    for item in &file.items {
        if let syn::Item::Fn(item) = item {
            let function = parser.function(item);
            parser.invocation.functions.push(function);
        }
    }
    parser.invocation
}

/// An identifier without its `r#`.
pub fn name_of(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// Whether two names were written by the same `macro_rules!` expansion, or both by none. Stable Rust
/// shows hygiene only in a span's debug form.
fn same_expansion(a: Span, b: Span) -> bool {
    let hygiene = |span: Span| format!("{:?}", span.located_at(Span::call_site()));
    hygiene(a) == hygiene(b)
}

#[derive(Clone, Copy)]
enum Meaning {
    /// `variable` is an index into [`Invocation::variables`].
    Local {
        id: LocalId,
        variable: usize,
    },
    Const(ConstId),
}

/// The state of the function or constant being parsed.
#[derive(Default)]
struct Frame {
    /// Locals below this depth of the scope belong to an enclosing function.
    scope_base: usize,
    expr_count: usize,
    local_count: usize,
    is_constant: bool,
    targets: Vec<jump::OpenTarget>,
    /// The locals of each `let` with no value, and whether they are `mut`.
    deferred: HashMap<LocalId, bool>,
    /// Whether the pattern being parsed is that of a `let` with no value.
    is_deferring: bool,
    /// What the first alternative bound, for each open `|` that is past it.
    alternatives: Vec<(String, Meaning)>,
    /// The locals that a `for` binds. Rust may give these as references.
    loop_items: Vec<LocalId>,
}

struct Parser<'a> {
    report: &'a mut Report,
    invocation: Invocation,
    /// The names of functions, imported ones too.
    callable: Vec<String>,
    /// Imports from `std`'s `consts` modules, by local name.
    std_paths: HashMap<String, Vec<Ident>>,
    type_generics: Vec<String>,
    const_generics: Vec<String>,
    scope: Vec<(String, Meaning)>,
    /// The lint attributes around the code being parsed.
    levels: Vec<proc_macro2::TokenStream>,
    frame: Frame,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn new(report: &'a mut Report) -> Parser<'a> {
        Parser {
            report,
            invocation: Invocation::default(),
            callable: Vec::new(),
            std_paths: HashMap::new(),
            type_generics: Vec::new(),
            const_generics: Vec::new(),
            scope: Vec::new(),
            levels: Vec::new(),
            frame: Frame::default(),
            depth: 0,
        }
    }

    fn refuse(&mut self, syntax: &impl ToTokens, message: impl Display) {
        self.report.error(Site::of(syntax), message);
    }

    /// Refuses an expression and gives its stand-in.
    fn invalid(&mut self, syntax: &impl ToTokens, message: impl Display) -> Expr {
        self.refuse(syntax, message);
        self.node(Site::of(syntax), ExprKind::Invalid)
    }

    fn node(&mut self, site: impl Into<Site>, kind: ExprKind) -> Expr {
        self.frame.expr_count += 1;
        Expr { id: self.frame.expr_count - 1, site: site.into(), kind }
    }

    fn new_local(&mut self) -> LocalId {
        self.frame.local_count += 1;
        self.frame.local_count - 1
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.len();
        let parsed = parse(self);
        self.scope.truncate(depth);
        parsed
    }

    /// Parses a function's or constant's value, with locals of its own.
    fn body(&mut self, is_constant: bool, parse: impl FnOnce(&mut Self) -> Expr) -> Body {
        let inner = Frame { scope_base: self.scope.len(), is_constant, ..Frame::default() };
        let outer = std::mem::replace(&mut self.frame, inner);
        let value = self.scoped(parse);
        assigned::check(&value, &self.frame.deferred, self.report);
        let Frame { expr_count, local_count, .. } = std::mem::replace(&mut self.frame, outer);
        Body { value, expr_count, local_count }
    }

    /// Declares the `const` items among `items`. All are in scope in each other, as in Rust.
    fn const_items<'i>(&mut self, items: impl Iterator<Item = &'i syn::Item>, is_top_level: bool) {
        let mut declared: Vec<(ConstId, &syn::ItemConst)> = Vec::new();
        for item in items {
            let syn::Item::Const(item) = item else { continue };
            if declared.iter().any(|(_, earlier)| earlier.ident == item.ident) {
                self.refuse(&item.ident, "this constant is defined twice; rename one");
            }
            if is_top_level
                && declared.iter().all(|(_, earlier)| earlier.ident != item.ident)
                && self.lookup(&item.ident).is_some()
            {
                self.refuse(&item.ident, "this name is also imported; rename the import with `as`");
            }
            let is_shared = item.vis != syn::Visibility::Inherited;
            if is_shared && !is_top_level {
                self.refuse(&item.vis, "a constant in a body is private; move it to the top level");
            }
            self.inner_attributes(|visitor| visitor.visit_item_const(item));
            let id = self.reserve_constant(Site::from(&item.ident));
            self.scope.push((name_of(&item.ident), Meaning::Const(id)));
            self.invocation.constants[id].shared =
                (is_shared && is_top_level).then(|| item.clone());
            declared.push((id, item));
        }
        for (id, item) in declared {
            let ty = self.written_type(&item.ty);
            self.under(&item.attrs, |parser| parser.define_constant(id, Some(ty), &item.expr));
        }
    }

    /// A constant expression whose type the context gives.
    fn anonymous_constant(&mut self, value: &syn::Expr) -> ConstId {
        let id = self.reserve_constant(Site::of(value));
        self.define_constant(id, None, value);
        id
    }

    fn reserve_constant(&mut self, site: Site) -> ConstId {
        let body = self.body(true, |parser| parser.node(site, ExprKind::Invalid));
        let is_generic = !self.type_generics.is_empty() || !self.const_generics.is_empty();
        self.invocation.constants.push(ConstItem {
            site,
            ty: None,
            is_generic,
            body,
            imported: None,
            shared: None,
        });
        self.invocation.constants.len() - 1
    }

    fn define_constant(&mut self, id: ConstId, ty: Option<TypeExpr>, value: &syn::Expr) {
        let body = self.body(true, |parser| parser.expr(value));
        let item = &mut self.invocation.constants[id];
        (item.ty, item.body) = (ty, body);
    }

    /// What `ident` means here, and whether it is a local of an enclosing function.
    fn lookup(&self, ident: &Ident) -> Option<(Meaning, bool)> {
        let name = name_of(ident);
        let namesakes = || (0..self.scope.len()).rev().filter(|&at| self.scope[at].0 == name);
        let is_visible = |&at: &usize| match self.scope[at].1 {
            Meaning::Local { variable, .. } => {
                same_expansion(self.invocation.variables[variable].name.span(), ident.span())
            }
            Meaning::Const(_) => true,
        };
        let depth = namesakes().find(is_visible).or_else(|| namesakes().next())?;
        let meaning = self.scope[depth].1;
        Some((meaning, depth < self.frame.scope_base && matches!(meaning, Meaning::Local { .. })))
    }
}
