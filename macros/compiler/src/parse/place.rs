//! Assignments, and the places on their left.

use super::expr::bare;
use super::structs::{named, numbered};
use super::{Meaning, Parser};
use crate::ast::{Expr, ExprKind, Operator, Pattern, PatternKind, Statement};
use crate::report::Site;

impl Parser<'_> {
    pub(super) fn assignment(
        &mut self,
        operator: Option<Operator>,
        place: &syn::Expr,
        value: &syn::Expr,
    ) -> Expr {
        let mut writes = Vec::new();
        // As in Rust, `(a, _) = value` means `{ let (part, _) = value; a = part; }`.
        if operator.is_none()
            && let Some(pattern) = self.destructure(place, &mut writes)
        {
            let value = self.expr(value);
            let site = pattern.site.to(value.site);
            writes.insert(0, Statement::Let(pattern, None, value));
            return self.node(site, ExprKind::Block(writes, None));
        }
        let place = Box::new(self.place(place, operator.is_none()));
        let value = self.boxed(value);
        self.node(place.site.to(value.site), ExprKind::Assign(operator, place, value))
    }

    /// The pattern that `target` spells, unless it is one place. `writes` gets the assignments.
    fn destructure(&mut self, target: &syn::Expr, writes: &mut Vec<Statement>) -> Option<Pattern> {
        let mut part = |parser: &mut Self, part: &syn::Expr| {
            parser.destructure(part, writes).unwrap_or_else(|| {
                let (place, local) = (Box::new(parser.place(part, true)), parser.new_local());
                let site = place.site;
                let value = Box::new(parser.node(site, ExprKind::Local(local)));
                writes.push(Statement::Expr(
                    parser.node(site, ExprKind::Assign(None, place, value)),
                    false,
                ));
                Pattern { site, kind: PatternKind::Bind { local, is_mutable: false, inner: None } }
            })
        };
        let kind = match bare(target) {
            syn::Expr::Infer(_) => PatternKind::Any,
            syn::Expr::Tuple(tuple) => {
                PatternKind::Tuple(tuple.elems.iter().map(|field| part(self, field)).collect())
            }
            syn::Expr::Array(array) => {
                PatternKind::Array(array.elems.iter().map(|element| part(self, element)).collect())
            }
            syn::Expr::Struct(literal) if literal.rest.is_none() => PatternKind::Struct {
                ty: self.struct_type(&literal.path),
                fields: literal
                    .fields
                    .iter()
                    .map(|field| named(&field.member, part(self, &field.expr)))
                    .collect(),
                has_rest: literal.dot2_token.is_some(),
            },
            syn::Expr::Call(call) => {
                let ty = self.tuple_struct(&call.func)?;
                let fields = call.args.iter().map(|field| part(self, field)).collect();
                PatternKind::Struct {
                    ty,
                    fields: numbered(fields, |field: &Pattern| field.site),
                    has_rest: false,
                }
            }
            _ => return None,
        };
        Some(Pattern { site: Site::of(target), kind })
    }

    /// `is_replaced` says that the place gets a whole new value, which may be its first.
    fn place(&mut self, place: &syn::Expr, is_replaced: bool) -> Expr {
        let message = match bare(place) {
            syn::Expr::Field(field) => {
                let base = self.place(&field.base, false);
                return self.field(base, &field.member);
            }
            syn::Expr::Index(index) => {
                let base = self.place(&index.expr, false);
                return self.index(base, index);
            }
            syn::Expr::Path(path) if let Some(name) = path.path.get_ident() => {
                match self.lookup(name) {
                    Some((_, true)) => return self.name(name),
                    Some((Meaning::Local { id, variable }, _)) => {
                        let variable = &mut self.invocation.variables[variable];
                        variable.is_assigned = true;
                        if variable.mutability.is_some() || (variable.is_deferred && is_replaced) {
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
