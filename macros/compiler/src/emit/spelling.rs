//! Types and constant values, as plain Rust writes them.

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote};

use super::rust::{constant, scalar_type};
use crate::ast::{Invocation, TypeMeaning};
use crate::export::Evaluated;
use crate::ir::Constant;
use crate::leaves::leaves;
use crate::parse::header;
use crate::types::{Scalar, Template, Type};

/// An error says which type the invocation has no name for.
pub type Spelled = Result<TokenStream, String>;

/// Spells in the scope of the invocation.
pub struct Spelling<'a> {
    pub source: &'a Invocation,
    pub templates: &'a [Template],
    /// The path of the runtime's `__private`.
    pub rt: TokenStream,
}

/// A dtype or `usize`.
pub fn number_type(ty: &Type, rt: &TokenStream) -> TokenStream {
    match (ty, ty.part()) {
        (Type::Complex(part), _) => {
            let part = number_type(part, rt);
            quote!(#rt::types::Complex<#part>)
        }
        (_, Some(narrow)) if narrow.is_narrow() => {
            let name = format_ident!("{narrow}");
            quote!(#rt::types::#name)
        }
        (Type::Variable(name), _) => identifier(name).into_token_stream(),
        (_, scalar) => scalar.map(scalar_type).into_token_stream(),
    }
}

/// A user's name, which may be a keyword.
pub fn identifier(name: &str) -> Ident {
    syn::parse_str::<Ident>(name)
        .ok()
        .filter(|_| name != "gen")
        .unwrap_or_else(|| Ident::new_raw(name, Span::call_site()))
}

/// A field's name or position.
pub fn member(name: &str) -> syn::Member {
    name.parse::<usize>().map_or_else(|_| identifier(name).into(), syn::Member::from)
}

impl Spelling<'_> {
    pub fn ty(&self, ty: &Type) -> Spelled {
        let each = |all: &[Type]| all.iter().map(|ty| self.ty(ty)).collect::<Result<Vec<_>, _>>();
        Ok(match ty {
            Type::Struct(..) | Type::Enum(_) => {
                let (path, arguments) = self.path(ty)?;
                let arguments = each(arguments)?;
                if arguments.is_empty() { path } else { quote!(#path<#(#arguments),*>) }
            }
            Type::Tuple(fields) => {
                let fields = each(fields)?;
                quote!((#(#fields,)*))
            }
            Type::Array(element, length) => {
                let (element, length) = (self.ty(element)?, self.ty(length)?);
                quote!([#element; #length])
            }
            Type::Length(length) => Literal::u32_unsuffixed(*length).into_token_stream(),
            Type::Table(element) => {
                let element = self.ty(element)?;
                quote!(&[#element])
            }
            number => number_type(number, &self.rt),
        })
    }

    /// The path of a struct or enum, and the generic arguments that the path takes.
    fn path<'t>(&self, ty: &'t Type) -> Result<(TokenStream, &'t [Type]), String> {
        let mut items = self.source.types.iter().zip(self.templates).rev();
        let found = items.find_map(|(item, template)| {
            let arguments = match ty {
                Type::Struct(_, arguments, _) if !template.generics.is_empty() => &arguments[..],
                _ => &[],
            };
            if matches!(item.meaning, TypeMeaning::Alias(_))
                || arguments.len() != template.generics.len()
                || template.instantiate(arguments) != *ty
            {
                return None;
            }
            let path = match &item.syntax {
                Some(own) => header(own)?.2.to_token_stream(),
                None => self
                    .source
                    .imports
                    .iter()
                    .find(|import| import.name == item.name)?
                    .path
                    .to_token_stream(),
            };
            Some((path, arguments))
        });
        found.ok_or_else(|| {
            format!(
                "Rust needs a name for `{ty}` here; import it with a `use` inside this `ufunc!`"
            )
        })
    }

    pub fn value(&self, Evaluated { ty, value }: &Evaluated) -> Spelled {
        self.part(ty, &mut leaves(ty).iter().filter_map(|leaf| leaf.of(value)))
    }

    /// The value of `ty` that the next of `leaves` make.
    fn part(&self, ty: &Type, leaves: &mut dyn Iterator<Item = Vec<Constant>>) -> Spelled {
        let types: Vec<&Type> = match ty {
            Type::Array(element, _) => vec![element; ty.length().unwrap_or(0) as usize],
            Type::Tuple(fields) | Type::Struct(_, _, fields) => fields.iter().collect(),
            leaf => return self.leaf(leaf, &leaves.next().unwrap_or_default()),
        };
        let parts =
            types.into_iter().map(|ty| self.part(ty, leaves)).collect::<Result<Vec<_>, _>>()?;
        Ok(match ty {
            Type::Struct(names, ..) => {
                let (path, names) =
                    (self.path(ty)?.0, names.fields.iter().map(|name| member(name)));
                quote!(#path { #(#names: #parts),* })
            }
            Type::Array(..) => quote!([#(#parts),*]),
            _ => quote!((#(#parts,)*)),
        })
    }

    fn leaf(&self, ty: &Type, scalars: &[Constant]) -> Spelled {
        let (rt, parts) = (&self.rt, scalars.iter().copied().map(constant));
        Ok(match ty {
            Type::Enum(declared) => {
                let is_it = |(_, value): &&(String, i32)| {
                    scalars.iter().any(|held| held.int() == i128::from(*value))
                };
                let variant =
                    declared.variants.iter().find(is_it).map(|(name, _)| identifier(name));
                let path = self.path(ty)?.0;
                quote!(#path::#variant)
            }
            Type::Complex(_) => quote!(#rt::types::Complex::new(#(#parts),*)),
            Type::Scalar(Scalar::Usize) => quote!(#(#parts)* as usize),
            Type::Scalar(narrow) if narrow.is_narrow() => {
                let name = number_type(ty, rt);
                quote!(#name::from_f32_const(#(#parts)*))
            }
            _ => quote!(#(#parts)*),
        })
    }
}
