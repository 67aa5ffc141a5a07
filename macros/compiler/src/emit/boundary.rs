//! Conversions between the types that plain Rust has and the flattened ones of generated functions.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::rust::scalar_type;
use super::{Paths, definition, scaffold};
use crate::family::{Family, Member};
use crate::types::Type;

/// The Rust type of a value, with paths through `__rt`.
pub fn rust_type(ty: &Type) -> TokenStream {
    let inner = ty.children().into_iter().map(rust_type);
    match ty {
        Type::Scalar(narrow) if narrow.is_narrow() => {
            let name = format_ident!("{narrow}");
            quote!(__rt::types::#name)
        }
        Type::Scalar(scalar) => quote::ToTokens::into_token_stream(scalar_type(*scalar)),
        Type::Complex(_) => quote!(__rt::types::Complex<#(#inner)*>),
        Type::Array(..) => quote!([#(#inner);*]),
        Type::Length(length) => {
            quote::ToTokens::into_token_stream(Literal::u32_unsuffixed(*length))
        }
        Type::Table(_) => quote!(&[#(#inner)*]),
        _ => quote!((#(#inner,)*)),
    }
}

/// The flattened arguments that stand for the Rust value `value`.
fn flattened(ty: &Type, value: TokenStream) -> Vec<TokenStream> {
    match ty {
        Type::Scalar(narrow) if narrow.is_narrow() => vec![quote!(#value.to_f32())],
        Type::Scalar(scalar) if scalar.held() != *scalar => vec![quote!(#value as u32)],
        Type::Complex(_) => vec![quote!(#value.re), quote!(#value.im)],
        Type::Table(_) => vec![quote!(&__rt::TableElement::scalars(#value))],
        Type::Tuple(fields) => {
            let field = |(at, ty)| {
                let at = syn::Index::from(at);
                flattened(ty, quote!(#value.#at))
            };
            fields.iter().enumerate().flat_map(field).collect()
        }
        _ => vec![value],
    }
}

/// The Rust value that the next of the flattened `results` stand for.
fn assembled(ty: &Type, results: &mut dyn Iterator<Item = Ident>) -> TokenStream {
    if let Type::Tuple(_) | Type::Complex(_) = ty {
        let part = ty.children().into_iter().cycle();
        let count = if ty.is_complex() { 2 } else { ty.fields().len() };
        let parts: Vec<TokenStream> =
            part.take(count).map(|part| assembled(part, results)).collect();
        return if ty.is_complex() {
            quote!(__rt::types::Complex::new(#(#parts),*))
        } else {
            quote!((#(#parts,)*))
        };
    }
    let (result, name) = (results.next(), rust_type(ty));
    match ty {
        Type::Scalar(narrow) if narrow.is_narrow() => quote!(#name::from_f32(#result)),
        Type::Scalar(scalar) if scalar.held() != *scalar => quote!(#result as usize),
        _ => quote!(#result),
    }
}

/// An array has a plain Rust twin only if flattening leaves it as it is.
fn has_rust_twin(ty: &Type) -> bool {
    let is_reshaped = |ty: &Type| match ty {
        Type::Array(element, _) => element.scalar().is_none_or(|scalar| scalar.held() != scalar),
        Type::Invalid => true,
        _ => false,
    };
    !ty.contains(&is_reshaped)
}

/// The impls behind `name::scalar(…)`, one per instance.
pub fn scalar_calls(family: &Family, paths: &Paths, is_complete: bool) -> TokenStream {
    let is_callable =
        |member: &&Member| member.arguments.iter().chain([&member.result]).all(has_rust_twin);
    let mut callable: Vec<&Member> = family.members.iter().filter(is_callable).collect();
    // After a mistake there may be twins, whose impls would conflict.
    callable.retain(|member| is_complete || member.compiled.is_some());
    callable.into_iter().map(|member| scalar_call(family, member, paths, is_complete)).collect()
}

fn scalar_call(family: &Family, member: &Member, paths: &Paths, is_complete: bool) -> TokenStream {
    let (owner, arguments) = (definition(family.name()), Type::Tuple(member.arguments.clone()));
    let (takes, gives, name) =
        (rust_type(&arguments), rust_type(&member.result), scaffold("arguments", 0));
    let body = match member.compiled.as_ref().filter(|_| is_complete) {
        Some(compiled) => {
            let (function, values) =
                (paths.item("scalar", &compiled.callee), flattened(&arguments, quote!(#name)));
            let results: Vec<Ident> =
                (0..member.result.slots().len()).map(|at| scaffold("r", at)).collect();
            let value = assembled(&member.result, &mut results.iter().cloned());
            quote! {
                let (#(#results,)*) = #function(#(#values),*);
                #value
            }
        }
        None => quote!(loop {}),
    };
    quote! {
        impl __rt::ScalarFunction<#takes, #gives> for #owner {
            #[inline]
            fn call(#name: #takes) -> #gives { #body }
        }
    }
}
