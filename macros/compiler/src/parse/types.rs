//! Types as written.

use syn::{GenericArgument, PathArguments};

use super::{Meaning, Parser, name_of};
use crate::ast::{TypeExpr, TypeKind};
use crate::limits;
use crate::report::{Report, Site};
use crate::types::{Scalar, Type};

pub(super) const COMPLEX_NAMES: [&str; 3] = ["Complex", "Complex32", "Complex64"];

/// A type without generics or constants, as in a type list.
pub(super) fn concrete_type(ty: &syn::Type) -> Option<Type> {
    fn known(ty: &TypeExpr) -> Option<Type> {
        let boxed = |inner| known(inner).map(Box::new);
        Some(match &ty.kind {
            TypeKind::Known(Type::Invalid) => return None,
            TypeKind::Known(ty) => ty.clone(),
            TypeKind::Complex(part) => Type::Complex(boxed(part)?),
            TypeKind::Table(element) => Type::Table(boxed(element)?),
            TypeKind::Array(element, length) => Type::Array(boxed(element)?, boxed(length)?),
            TypeKind::Tuple(all) => Type::Tuple(all.iter().map(known).collect::<Option<_>>()?),
            TypeKind::Generic(_)
            | TypeKind::Named(..)
            | TypeKind::Length(_)
            | TypeKind::Inferred => return None,
        })
    }
    known(&Parser::new(&mut Report::default()).type_expr(ty))
}

const TABLES_ARE_FLAT: &str = "a lookup table is 1-D; take `&[T]` and the length of a row, and \
                               index it with `row * length + column`";

fn is_sequence(ty: &syn::Type) -> bool {
    match ty {
        syn::Type::Reference(reference) => is_sequence(&reference.elem),
        other => matches!(other, syn::Type::Slice(_) | syn::Type::Array(_)),
    }
}

fn has_hole(ty: &TypeExpr) -> bool {
    match &ty.kind {
        TypeKind::Inferred => true,
        TypeKind::Complex(inner) | TypeKind::Table(inner) => has_hole(inner),
        TypeKind::Array(element, length) => has_hole(element) || has_hole(length),
        TypeKind::Tuple(fields) | TypeKind::Named(_, fields) => fields.iter().any(has_hole),
        TypeKind::Known(_) | TypeKind::Generic(_) | TypeKind::Length(_) => false,
    }
}

impl Parser<'_> {
    /// A type in a signature or `const` item, where nothing is inferred.
    pub(super) fn written_type(&mut self, ty: &syn::Type) -> TypeExpr {
        let parsed = self.type_expr(ty);
        if has_hole(&parsed) {
            return self.invalid_type(parsed.site, "write this type in full, as in `Complex<T>`");
        }
        parsed
    }

    pub(super) fn type_expr(&mut self, ty: &syn::Type) -> TypeExpr {
        let site = Site::of(ty);
        let kind = match ty {
            syn::Type::Paren(inner) => return self.type_expr(&inner.elem),
            syn::Type::Group(inner) => return self.type_expr(&inner.elem),
            syn::Type::Path(path) if path.qself.is_none() => match path.path.segments.last() {
                Some(segment) => return self.named_type(segment),
                None => TypeKind::Known(Type::Invalid),
            },
            syn::Type::Infer(_) => TypeKind::Inferred,
            syn::Type::Tuple(tuple) => {
                TypeKind::Tuple(tuple.elems.iter().map(|field| self.type_expr(field)).collect())
            }
            syn::Type::Array(array) => {
                let element = Box::new(self.type_expr(&array.elem));
                TypeKind::Array(element, Box::new(self.length(&array.len)))
            }
            syn::Type::Reference(reference) => match &*reference.elem {
                syn::Type::Slice(slice) if is_sequence(&slice.elem) => {
                    return self.invalid_type(site, TABLES_ARE_FLAT);
                }
                syn::Type::Slice(slice) if reference.mutability.is_none() => {
                    TypeKind::Table(Box::new(self.type_expr(&slice.elem)))
                }
                _ => {
                    let message = "the only reference is a lookup table, `&[T]`; pass and return \
                                   other things by value";
                    return self.invalid_type(site, message);
                }
            },
            _ => return self.invalid_type(site, "use a number, a `bool`, a tuple or an array"),
        };
        TypeExpr { site, kind }
    }

    pub(super) fn named_type(&mut self, segment: &syn::PathSegment) -> TypeExpr {
        let site = Site::of(segment);
        let name = name_of(&segment.ident);
        let complex = |part| TypeKind::Complex(Box::new(part));
        let part = |kind| TypeExpr { site, kind };
        let kind = match (name.as_str(), &self.generic_arguments(&segment.arguments)[..]) {
            (_, []) if self.type_generics.contains(&name) => TypeKind::Generic(name),
            (_, []) if let Some(scalar) = Scalar::named(&name) => TypeKind::Known(scalar.into()),
            (_, given) if let Some(id) = self.type_named(&name) => {
                let count = self.invocation.types[id].generics.len();
                if given.is_empty() {
                    TypeKind::Named(id, vec![part(TypeKind::Inferred); count])
                } else if given.len() == count {
                    TypeKind::Named(id, given.to_vec())
                } else {
                    let plural = if count == 1 { "" } else { "s" };
                    return self.invalid_type(
                        site,
                        format!("`{name}` takes {count} generic argument{plural}"),
                    );
                }
            }
            ("Complex", []) => complex(part(TypeKind::Inferred)),
            ("Complex", [part]) => complex(part.clone()),
            ("Complex32", []) => TypeKind::Known(Type::complex(Scalar::F32)),
            ("Complex64", []) => TypeKind::Known(Type::complex(Scalar::F64)),
            ("isize", _) => return self.invalid_type(site, "kernels have no `isize`; use `i64`"),
            ("i128" | "u128", _) => {
                let message = format!(
                    "kernels have no `{name}`; use 64 bits, and `let (low, high) = \
                     a.widening_mul(b)` for both words of a product"
                );
                return self.invalid_type(site, message);
            }
            _ => {
                let message = format!(
                    "`{name}` is not a type of kernels; use `bool`, `i8` to `u64`, `usize`, `f16`, \
                     `bf16`, `f32`, `f64`, `Complex<_>`, a declared type variable, or a type that \
                     this `ufunc!` defines or imports"
                );
                return self.invalid_type(site, message);
            }
        };
        TypeExpr { site, kind }
    }

    pub(super) fn generic_arguments(&mut self, arguments: &PathArguments) -> Vec<TypeExpr> {
        let list = match arguments {
            PathArguments::None => return Vec::new(),
            PathArguments::AngleBracketed(list) => &list.args,
            other => return vec![self.invalid_type(Site::of(other), "expected `<` here")],
        };
        let parse = |argument: &GenericArgument| match argument {
            // The syntax of a named constant here is that of a type.
            GenericArgument::Type(syn::Type::Path(path))
                if let Some(name) = path.path.get_ident()
                    && (self.const_generics.contains(&name_of(name))
                        || matches!(self.lookup(name), Some((Meaning::Const(_), _)))) =>
            {
                self.length(&syn::parse_quote!(#name))
            }
            GenericArgument::Type(ty) => self.type_expr(ty),
            GenericArgument::Const(length) => self.length(length),
            other => self.invalid_type(Site::of(other), "write a type here"),
        };
        list.iter().map(parse).collect()
    }

    pub(super) fn length(&mut self, length: &syn::Expr) -> TypeExpr {
        let kind = match length {
            syn::Expr::Infer(_) => TypeKind::Inferred,
            syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(literal), .. })
                if let Ok(length @ 1..=limits::SCALARS) = literal.base10_parse() =>
            {
                TypeKind::Known(Type::Length(length))
            }
            syn::Expr::Path(path)
                if let Some(name) = path.path.get_ident().map(name_of)
                    && self.const_generics.contains(&name) =>
            {
                TypeKind::Generic(name)
            }
            other => TypeKind::Length(self.anonymous_constant(other)),
        };
        TypeExpr { site: Site::of(length), kind }
    }

    fn invalid_type(&mut self, site: Site, message: impl std::fmt::Display) -> TypeExpr {
        self.report.error(site, message);
        TypeExpr { site, kind: TypeKind::Known(Type::Invalid) }
    }
}
