//! Literals and patterns of structs, `Complex` among them.

use super::expr::bare;
use super::pattern::Refutable;
use super::types::COMPLEX_NAMES;
use super::{Parser, name_of};
use crate::ast::{Expr, ExprKind, Named, PatternKind, TypeExpr, TypeKind};
use crate::report::Site;
use crate::types::Type;

pub(super) fn member_name(member: &syn::Member) -> String {
    match member {
        syn::Member::Named(name) => name_of(name),
        syn::Member::Unnamed(position) => position.index.to_string(),
    }
}

pub(super) fn named<T>(member: &syn::Member, value: T) -> Named<T> {
    Named { site: Site::of(member), name: member_name(member), value }
}

/// The fields of a tuple struct.
pub(super) fn numbered<T>(values: Vec<T>, site: impl Fn(&T) -> Site) -> Vec<Named<T>> {
    let field = |(at, value): (usize, T)| Named { site: site(&value), name: at.to_string(), value };
    values.into_iter().enumerate().map(field).collect()
}

impl Parser<'_> {
    pub(super) fn struct_type(&mut self, path: &syn::Path) -> TypeExpr {
        match path.segments.last() {
            Some(segment) => self.named_type(segment),
            None => TypeExpr { site: Site::of(path), kind: TypeKind::Known(Type::Invalid) },
        }
    }

    /// The type that `callee` names, if it names one.
    pub(super) fn tuple_struct(&mut self, callee: &syn::Expr) -> Option<TypeExpr> {
        let syn::Expr::Path(syn::ExprPath { qself: None, path, .. }) = bare(callee) else {
            return None;
        };
        let only = path.segments.first().filter(|_| path.segments.len() == 1)?;
        self.type_named(&name_of(&only.ident)).map(|_| self.named_type(only))
    }

    pub(super) fn struct_literal(&mut self, literal: &syn::ExprStruct) -> Expr {
        let ty = self.struct_type(&literal.path);
        let fields = literal
            .fields
            .iter()
            .map(|field| named(&field.member, self.expr(&field.expr)))
            .collect();
        let base = literal.rest.as_ref().map(|base| self.boxed(base));
        self.node(Site::of(literal), ExprKind::Struct(ty, fields, base))
    }

    pub(super) fn struct_pattern(
        &mut self,
        pattern: &syn::PatStruct,
        refutable: Refutable,
        since: usize,
    ) -> PatternKind {
        let field = |field: &syn::FieldPat| {
            let first = self.invocation.variables.len();
            let part = self.pattern_since(&field.pat, refutable, since);
            if let Some(variable) = self.invocation.variables.get_mut(first) {
                variable.is_shorthand |= field.colon_token.is_none();
            }
            named(&field.member, part)
        };
        let fields = pattern.fields.iter().map(field).collect();
        let last = pattern.path.segments.last();
        if last.is_some_and(|last| COMPLEX_NAMES.iter().any(|name| last.ident == name)) {
            // Each of these names matches any complex number, and needs no `..`.
            let site = Site::of(&pattern.path);
            let kind = TypeKind::Complex(Box::new(TypeExpr { site, kind: TypeKind::Inferred }));
            return PatternKind::Struct { ty: TypeExpr { site, kind }, fields, has_rest: true };
        }
        PatternKind::Struct {
            ty: self.struct_type(&pattern.path),
            fields,
            has_rest: pattern.rest.is_some(),
        }
    }
}
