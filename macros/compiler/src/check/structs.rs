//! The types of fields, and of the literals and patterns of structs.

use super::Checker;
use crate::ast::{Expr, Named, Pattern, TypeExpr};
use crate::report::{Site, suggestion};
use crate::types::Type;

impl<'s> Checker<'_, 's> {
    /// The type of `.name` on a value of type `base`.
    pub(super) fn field(&mut self, site: Site, base: &Type, name: &str) -> Type {
        if let Some((_, ty)) = base.member(name) {
            return ty.clone();
        }
        if *base == Type::Invalid {
            return Type::Invalid;
        }
        let base = self.unknowns.defaulted(base);
        let known: Vec<String> = base.members().into_iter().map(|(name, _)| name).collect();
        let advice = if crate::library::Method::find(&base, name).is_some() {
            format!("call the method, as in `{name}()`")
        } else if known.is_empty() {
            "only structs, tuples and complex numbers have fields".into()
        } else {
            let nearest = suggestion(name, known.iter().map(String::as_str));
            nearest.unwrap_or_else(|| format!("it has `{}`", known.join("`, `")))
        };
        self.error(site, format!("`{base}` has no field `{name}`; {advice}"))
    }

    pub(super) fn struct_literal(
        &mut self,
        literal: &Expr,
        written: &TypeExpr,
        fields: &'s [Named<Expr>],
        base: Option<&'s Expr>,
    ) -> Type {
        let (ty, types) = self.named_fields(literal.site, written, fields, base.is_some());
        fields.iter().zip(&types).for_each(|(field, ty)| self.expect(&field.value, ty));
        base.into_iter().for_each(|base| self.expect(base, &ty));
        ty
    }

    pub(super) fn struct_pattern(
        &mut self,
        pattern: &Pattern,
        written: &TypeExpr,
        fields: &'s [Named<Pattern>],
        has_rest: bool,
        matched: &Type,
    ) {
        let (ty, types) = self.named_fields(pattern.site, written, fields, has_rest);
        self.shape(pattern, matched, &ty);
        fields.iter().zip(&types).for_each(|(field, ty)| self.pattern(&field.value, ty));
    }

    /// The struct's type, and that of each of `fields`.
    fn named_fields<T>(
        &mut self,
        site: Site,
        written: &TypeExpr,
        fields: &[Named<T>],
        has_rest: bool,
    ) -> (Type, Vec<Type>) {
        let ty = match self.written_type(written) {
            ty @ (Type::Struct(..) | Type::Complex(_) | Type::Invalid) => ty,
            other => self
                .error(written.site, format!("`{other}` is not a struct, so it has no such form")),
        };
        let mut types = Vec::new();
        for (at, field) in fields.iter().enumerate() {
            types.push(match fields[..at].iter().any(|earlier| earlier.name == field.name) {
                true => self.error(field.site, "this field is given twice; remove one"),
                false => self.field(field.site, &ty, &field.name),
            });
        }
        let mut names = ty.members().into_iter().map(|(name, _)| name);
        let missing = names.find(|name| fields.iter().all(|field| field.name != *name));
        if let Some(name) = missing.filter(|_| !has_rest && !types.contains(&Type::Invalid)) {
            self.error(site, format!("the field `{name}` is missing; add it"));
        }
        (ty, types)
    }
}
