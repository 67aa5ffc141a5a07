//! `struct`, `enum` and `type` items.

use std::rc::Rc;

use proc_macro2::Ident;

use super::types::{COMPLEX_NAMES, concrete_type};
use super::{Parser, name_of};
use crate::ast::{TypeExpr, TypeId, TypeItem, TypeKind, TypeMeaning};
use crate::report::Site;
use crate::types::{Enum, Scalar, Type};

/// The attributes, visibility, name and generics of a struct, enum or alias.
pub fn header(
    item: &syn::Item,
) -> Option<(&[syn::Attribute], &syn::Visibility, &Ident, &syn::Generics)> {
    Some(match item {
        syn::Item::Struct(item) => (&item.attrs, &item.vis, &item.ident, &item.generics),
        syn::Item::Enum(item) => (&item.attrs, &item.vis, &item.ident, &item.generics),
        syn::Item::Type(item) => (&item.attrs, &item.vis, &item.ident, &item.generics),
        _ => return None,
    })
}

impl Parser<'_> {
    pub(super) fn type_named(&self, name: &str) -> Option<TypeId> {
        self.invocation.types.iter().position(|item| item.name == name)
    }

    /// Brings the name of `item` into scope, if it is a type.
    pub(super) fn declare_type(&mut self, item: &syn::Item) -> Option<TypeId> {
        let (attributes, visibility, ident, generics) = header(item)?;
        let name = name_of(ident);
        if Scalar::named(&name).is_some() || COMPLEX_NAMES.contains(&name.as_str()) {
            self.refuse(ident, format!("`{name}` is a built-in type; rename this"));
            return None;
        }
        if self.type_named(&name).is_some() || self.callable.contains(&name) {
            self.refuse(ident, "another type or function has this name; rename one");
            return None;
        }
        if *visibility != syn::Visibility::Inherited && !crate::link::is_capitalized(ident) {
            self.refuse(ident, "other invocations know a type by its capital letter; rename this");
        }
        self.rust_attributes(attributes);
        for length in generics.const_params() {
            if concrete_type(&length.ty) != Some(Scalar::Usize.into()) || length.default.is_some() {
                self.refuse(length, "a const generic is a length; write `const N: usize`");
            }
        }
        let generics = self.generics(generics).iter().map(name_of).collect();
        self.leave_generics();
        let (site, meaning) = (Site::from(ident), TypeMeaning::Known(Type::Invalid));
        self.invocation.types.push(TypeItem {
            name,
            site,
            generics,
            meaning,
            syntax: Some(item.clone()),
        });
        Some(self.invocation.types.len() - 1)
    }

    pub(super) fn define_type(&mut self, id: TypeId, item: &syn::Item) {
        let Some((.., generics)) = header(item) else { return };
        self.generics(generics);
        let meaning = match item {
            syn::Item::Struct(item) => self.struct_item(item),
            syn::Item::Enum(item) => self.enum_item(item),
            syn::Item::Type(item) => Some(TypeMeaning::Alias(self.written_type(&item.ty))),
            _ => None,
        };
        self.leave_generics();
        if let Some(meaning) = meaning {
            self.invocation.types[id].meaning = meaning;
        }
    }

    fn struct_item(&mut self, item: &syn::ItemStruct) -> Option<TypeMeaning> {
        if item.fields.is_empty() {
            self.refuse(&item.ident, "a struct needs a field; add one, or use an enum");
            return None;
        }
        let mut fields: Vec<(String, TypeExpr)> = Vec::new();
        for (at, field) in item.fields.iter().enumerate() {
            self.rust_attributes(&field.attrs);
            let name = field.ident.as_ref().map_or_else(|| at.to_string(), name_of);
            if fields.iter().any(|(earlier, _)| *earlier == name) {
                self.refuse(&field.ident, "this field is declared twice; rename one");
                return None;
            }
            fields.push((name, self.written_type(&field.ty)));
        }
        Some(TypeMeaning::Struct(fields))
    }

    fn enum_item(&mut self, item: &syn::ItemEnum) -> Option<TypeMeaning> {
        if item.variants.is_empty() || !item.generics.params.is_empty() {
            self.refuse(&item.ident, "an enum needs a variant, and takes no generics");
            return None;
        }
        let mut variants: Vec<(String, i32)> = Vec::new();
        for variant in &item.variants {
            self.rust_attributes(&variant.attrs);
            if variant.fields != syn::Fields::Unit {
                let message = "a variant cannot have fields; put them beside the enum, in a struct";
                self.refuse(&variant.fields, message);
                return None;
            }
            let value = match &variant.discriminant {
                Some((_, written)) => discriminant(written),
                None => variants.last().map_or(Some(0), |(_, last)| last.checked_add(1)),
            };
            let Some(value) = value else {
                self.refuse(variant, "write this discriminant as a literal that fits `i32`");
                return None;
            };
            let name = name_of(&variant.ident);
            if variants.iter().any(|earlier| earlier.0 == name || earlier.1 == value) {
                self.refuse(
                    variant,
                    "an earlier variant has this name or discriminant; change one",
                );
                return None;
            }
            variants.push((name, value));
        }
        Some(TypeMeaning::Known(Type::Enum(Rc::new(Enum { name: name_of(&item.ident), variants }))))
    }

    /// How many outputs a ufunc with this result has.
    pub(super) fn output_count<'t>(&'t self, mut result: &'t TypeExpr) -> usize {
        // A longer chain of aliases is a cycle, which is reported later.
        for _ in 0..=self.invocation.types.len() {
            match &result.kind {
                TypeKind::Tuple(fields) => return fields.len().max(1),
                TypeKind::Named(id, _) => match &self.invocation.types[*id].meaning {
                    TypeMeaning::Alias(aliased) => result = aliased,
                    TypeMeaning::Known(ty) => return ty.fields().len().max(1),
                    TypeMeaning::Struct(_) => break,
                },
                _ => break,
            }
        }
        1
    }
}

fn discriminant(written: &syn::Expr) -> Option<i32> {
    fn number(written: &syn::Expr) -> Option<i64> {
        match super::expr::bare(written) {
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(value), .. }) => {
                value.base10_parse().ok()
            }
            syn::Expr::Unary(syn::ExprUnary { op: syn::UnOp::Neg(_), expr, .. }) => {
                number(expr)?.checked_neg()
            }
            _ => None,
        }
    }
    number(written)?.try_into().ok()
}
