//! Assignments, and the places on their left.

use super::expr::bare;
use super::{Meaning, Parser};
use crate::ast::{Expr, ExprKind, Operator};
use crate::report::Site;

impl Parser<'_> {
    pub(super) fn assignment(
        &mut self,
        operator: Option<Operator>,
        place: &syn::Expr,
        value: &syn::Expr,
    ) -> Expr {
        let place = Box::new(self.place(place, operator.is_none()));
        let value = self.boxed(value);
        self.node(place.site.to(value.site), ExprKind::Assign(operator, place, value))
    }

    fn place(&mut self, place: &syn::Expr, may_destructure: bool) -> Expr {
        let message = match bare(place) {
            syn::Expr::Field(field) => {
                let base = self.place(&field.base, false);
                return self.field(base, &field.member);
            }
            syn::Expr::Index(index) => {
                let base = self.place(&index.expr, false);
                return self.index(base, index);
            }
            syn::Expr::Tuple(tuple) if may_destructure => {
                let fields = tuple.elems.iter().map(|field| self.place(field, true)).collect();
                return self.node(Site::of(tuple), ExprKind::Tuple(fields));
            }
            syn::Expr::Path(path) if let Some(name) = path.path.get_ident() => {
                match self.lookup(name) {
                    Some((_, true)) => return self.name(name),
                    Some((Meaning::Local { id, variable }, _)) => {
                        let variable = &mut self.invocation.variables[variable];
                        variable.is_assigned = true;
                        if variable.mutability.is_some() {
                            return self.node(name, ExprKind::Local(id));
                        }
                        format!("`{name}` is not mutable; declare it as `mut {name}`")
                    }
                    _ => format!("`{name}` is not a variable; declare it with `let mut`"),
                }
            }
            _ => "assign to a `mut` variable, or to a field or element of one".into(),
        };
        self.invalid(place, message)
    }
}
