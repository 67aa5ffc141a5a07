//! The types of patterns and of the names that they bind.

use super::{Checker, Class, Kind};
use crate::ast::{Pattern, PatternKind};
use crate::types::Type;

impl<'s> Checker<'_, 's> {
    pub(super) fn pattern(&mut self, pattern: &'s Pattern, ty: &Type) {
        match &pattern.kind {
            PatternKind::Any => {}
            PatternKind::Bind { local, is_mutable, inner } => {
                // An earlier alternative may have bound it.
                let first = self.locals[*local].get_or_insert_with(|| ty.clone()).clone();
                self.unify(pattern.site, &first, ty);
                if *is_mutable {
                    self.demands.push((pattern.site, ty.clone(), Class::Storable));
                }
                inner.iter().for_each(|inner| self.pattern(inner, ty));
            }
            PatternKind::Tuple(fields) => {
                let types: Vec<Type> =
                    fields.iter().map(|_| self.unknowns.fresh(Kind::Any)).collect();
                self.shape(pattern, ty, &Type::Tuple(types.clone()));
                fields.iter().zip(&types).for_each(|(field, ty)| self.pattern(field, ty));
            }
            PatternKind::Array(elements) => {
                let element = self.unknowns.fresh(Kind::Any);
                self.shape(pattern, ty, &Type::array(element.clone(), elements.len() as u32));
                elements.iter().for_each(|next| self.pattern(next, &element));
            }
            PatternKind::Struct { ty: written, fields, has_rest } => {
                self.struct_pattern(pattern, written, fields, *has_rest, ty)
            }
            PatternKind::Or(cases) => {
                cases.iter().for_each(|case| self.pattern(case, ty));
                self.demands.push((pattern.site, ty.clone(), Class::Storable));
            }
            PatternKind::Value(value) => {
                self.expect(value, ty);
                self.demands.push((pattern.site, ty.clone(), Class::Matchable));
            }
            PatternKind::Range { start, end, .. } => {
                start.iter().chain(end).for_each(|bound| self.expect(bound, ty));
                self.demands.push((pattern.site, ty.clone(), Class::Ranged));
            }
        }
    }

    pub(super) fn shape(&mut self, pattern: &Pattern, ty: &Type, shape: &Type) {
        if !self.unknowns.unify(ty, shape) {
            let ty = self.unknowns.defaulted(ty);
            self.error(
                pattern.site,
                format!("this pattern does not fit `{ty}`; give it the same parts"),
            );
            self.unknowns.unify(shape, &Type::Invalid);
        }
    }
}
