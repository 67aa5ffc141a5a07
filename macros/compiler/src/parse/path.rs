//! Names and paths in expressions: locals, constants and callees.

use proc_macro2::Ident;

use super::structs::numbered;
use super::{Meaning, Parser, name_of};
use crate::ast::{Expr, ExprKind, TypeExpr};
use crate::report::{Site, suggestion};

impl Parser<'_> {
    pub(super) fn path(&mut self, path: &syn::ExprPath) -> Expr {
        if let Some(name) = path.path.get_ident().filter(|_| path.qself.is_none()) {
            return self.name(name);
        }
        match self.associated(path) {
            Some((owner, name)) => self.node(Site::of(path), ExprKind::Associated(owner, name)),
            None => self.invalid(
                path,
                "outside items are not visible; define this inside, or import it from another \
                 `ufunc!` with a `use` inside",
            ),
        }
    }

    pub(super) fn name(&mut self, ident: &Ident) -> Expr {
        let name = name_of(ident);
        let kind = match self.lookup(ident) {
            Some((_, true)) => {
                return self.invalid(ident, "a constant cannot use a local; use `let` instead");
            }
            Some((Meaning::Local { id, variable }, _)) => {
                self.invocation.variables[variable].is_read = true;
                ExprKind::Local(id)
            }
            Some((Meaning::Const(id), _)) => ExprKind::Const(id),
            None if self.const_generics.contains(&name) => ExprKind::Length(name),
            None if let Some((owner, constant)) = self.std_constant(&[ident]) => {
                ExprKind::Associated(owner, constant)
            }
            None if self.callable.contains(&name) => {
                return self.invalid(ident, format!("functions are not values; call `{name}(…)`"));
            }
            None => {
                let advice = suggestion(&name, self.scope.iter().map(|(known, _)| known.as_str()));
                let advice = advice.unwrap_or_else(|| {
                    "declare it with `let`, with `const` inside `ufunc!`, or as a `#[param]`".into()
                });
                return self.invalid(ident, format!("cannot find `{name}`; {advice}"));
            }
        };
        self.node(ident, kind)
    }

    /// Splits `Type::name` or `<Type>::name`.
    fn associated(&mut self, path: &syn::ExprPath) -> Option<(TypeExpr, Ident)> {
        let segments: Vec<&syn::PathSegment> = path.path.segments.iter().collect();
        let idents: Vec<&Ident> = segments.iter().map(|segment| &segment.ident).collect();
        if let Some(constant) = self.std_constant(&idents) {
            return Some(constant);
        }
        let (owner, name) = match (&path.qself, &segments[..]) {
            (Some(qself), [name]) => (self.type_expr(&qself.ty), name),
            (None, [.., owner, name]) if self.names_type(&owner.ident) => {
                (self.named_type(owner), name)
            }
            _ => return None,
        };
        Some((owner, name.ident.clone()))
    }

    fn names_type(&self, ident: &Ident) -> bool {
        let name = name_of(ident);
        self.type_generics.contains(&name)
            || self.type_named(&name).is_some()
            || name.starts_with("Complex")
            || crate::types::Scalar::named(&name).is_some()
    }

    /// Reads `std::f64::consts::PI`, however much of it was imported, as `f64::PI`.
    fn std_constant(&mut self, path: &[&Ident]) -> Option<(TypeExpr, Ident)> {
        let (first, rest) = path.split_first()?;
        let mut full =
            self.std_paths.get(&name_of(first)).cloned().unwrap_or(vec![(*first).clone()]);
        full.extend(rest.iter().copied().cloned());
        match &full[..] {
            [.., owner, module, name] if module == "consts" => {
                Some((self.named_type(&owner.clone().into()), name.clone()))
            }
            _ => None,
        }
    }

    pub(super) fn call(&mut self, call: &syn::ExprCall) -> Expr {
        let site = Site::of(&call.func).to(call.paren_token.span.close());
        if let Some(ty) = self.tuple_struct(&call.func) {
            let fields = numbered(self.exprs(&call.args), |value| value.site);
            return self.node(site, ExprKind::Struct(ty, fields, None));
        }
        let arguments = self.exprs(&call.args);
        let syn::Expr::Path(path) = super::expr::bare(&call.func) else {
            return self.invalid(&call.func, "only named functions can be called; write a helper");
        };
        let kind = match path.path.segments.first() {
            Some(only) if path.qself.is_none() && path.path.segments.len() == 1 => {
                if !self.callable.contains(&name_of(&only.ident)) {
                    return self.unknown_function(&only.ident);
                }
                let generics = self.generic_arguments(&only.arguments);
                ExprKind::Call(only.ident.clone(), generics, arguments)
            }
            _ if let Some((owner, name)) = self.associated(path) => {
                ExprKind::Construct(owner, name, arguments)
            }
            _ => {
                let message = "import a ufunc or helper with a `use` inside `ufunc!` and call it \
                               by name; plain Rust functions cannot run on a GPU";
                return self.invalid(path, message);
            }
        };
        self.node(site, kind)
    }

    fn unknown_function(&mut self, ident: &Ident) -> Expr {
        let name = name_of(ident);
        let advice = if name == "rare" {
            "it marks a whole condition, as in `if rare(x > 1e9) { … }`".into()
        } else if let Some(nearest) = suggestion(&name, self.callable.iter().map(String::as_str)) {
            nearest
        } else if crate::library::is_method(&name) {
            format!("write it as a method, `x.{name}(…)`")
        } else {
            "define it in this `ufunc!`, or import a ufunc or `#[helper]` with a `use` inside it"
                .into()
        };
        self.invalid(ident, format!("cannot find the function `{name}`; {advice}"))
    }
}
