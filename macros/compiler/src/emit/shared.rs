//! The constants and types that exist outside the invocation too, as ordinary Rust items.
//!
//! Rust cannot see the invocation's imports or private constants, nor evaluate `T::PI` or `sqrt`.
//! So each item keeps the user's name and attributes, but its types and value are written anew.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};

use super::scaffold;
use super::spelling::{Spelled, Spelling, identifier, member};
use crate::ast::TypeMeaning;
use crate::export::{Evaluated, Export};
use crate::family::Family;
use crate::link;
use crate::parse::header;
use crate::program::Declared;
use crate::report::Report;
use crate::types::Type;

pub fn items(
    declared: &Declared,
    families: &[Family],
    spelling: &Spelling,
    report: &mut Report,
) -> TokenStream {
    let is_visible = |item: &syn::Item| {
        header(item).is_some_and(|(_, visibility, ..)| *visibility != syn::Visibility::Inherited)
    };
    let own = spelling.source.types.iter().zip(&declared.templates);
    let own = own.filter_map(|(item, template)| Some((item, item.syntax.as_ref()?, template)));
    // A private struct or enum is an item only if callers can meet it.
    let members = families.iter().flat_map(|family| &family.members);
    let exposed: Vec<&Type> = members
        .flat_map(|member| member.arguments.iter().chain([&member.result]))
        .chain(declared.constants.iter().map(|(_, evaluated)| &evaluated.ty))
        .chain(
            own.clone()
                .filter(|(_, syntax, _)| is_visible(syntax))
                .map(|(.., template)| &template.ty),
        )
        .collect();

    let mut tokens = TokenStream::new();
    let mut accept = |name: &Ident, item: Spelled| {
        item.inspect_err(|message| report.error(name, message)).unwrap_or_default()
    };
    for (item, syntax, template) in own {
        let Some((_, visibility, name, _)) = header(syntax) else { continue };
        let is_exposed = !matches!(item.meaning, TypeMeaning::Alias(_))
            && exposed.iter().any(|ty| ty.contains(&|inner| inner.is_like(&template.ty)));
        if is_visible(syntax) || is_exposed {
            tokens.extend(accept(name, type_item(syntax.clone(), &template.ty, spelling)));
            let export = Export::Type(template.clone());
            tokens.extend(link::is_capitalized(name).then(|| callback(name, visibility, &export)));
        }
    }
    for (id, evaluated) in &declared.constants {
        let Some(item) =
            spelling.source.constants[*id].shared.as_ref().filter(|item| item.ident != "_")
        else {
            continue;
        };
        tokens.extend(accept(&item.ident, constant_item(item, evaluated, spelling)));
        tokens.extend(callback(&item.ident, &item.vis, &Export::Constant(evaluated.clone())));
    }
    tokens
}

fn callback(name: &Ident, visibility: &syn::Visibility, export: &Export) -> TokenStream {
    if link::is_capitalized(name) {
        return link::namesake_callback(name, visibility, export);
    }
    let callback = link::callback(name, matches!(visibility, syn::Visibility::Public(_)), export);
    quote! {
        #[doc(hidden)]
        #[allow(unused, nonstandard_style, non_local_definitions, unreachable_pub)]
        #visibility mod #name { #callback }
    }
}

fn constant_item(item: &syn::ItemConst, evaluated: &Evaluated, spelling: &Spelling) -> Spelled {
    if evaluated.ty == Type::Invalid {
        return Ok(TokenStream::new());
    }
    let syn::ItemConst { attrs, vis, const_token, ident, semi_token, .. } = item;
    let attributes = attrs
        .iter()
        .filter(|attribute| ["doc", "allow"].iter().any(|kept| attribute.path().is_ident(kept)));
    let (ty, value) = (spelling.ty(&evaluated.ty)?, spelling.value(evaluated)?);
    Ok(quote! {
        #(#attributes)*
        #[allow(dead_code, unused_parens, clippy::all, clippy::pedantic, clippy::nursery)]
        #vis #const_token #ident: #ty = #value #semi_token
    })
}

/// The item, and how generated code takes its values apart even where its fields are private.
fn type_item(mut item: syn::Item, ty: &Type, spelling: &Spelling) -> Spelled {
    let (rt, parts) = (&spelling.rt, scaffold("parts", 0));
    let (fields, split, join) = match (&mut item, ty) {
        (_, Type::Invalid) => return Ok(TokenStream::new()),
        (syn::Item::Struct(item), Type::Struct(names, _, fields)) => {
            for (field, ty) in item.fields.iter_mut().zip(fields) {
                field.ty = syn::Type::Verbatim(spelling.ty(ty)?);
            }
            let names: Vec<_> = names.fields.iter().map(|name| member(name)).collect();
            let positions = (0..names.len()).map(syn::Index::from);
            (
                spelling.ty(&Type::Tuple(fields.clone()))?,
                quote!((#(self.#names,)*)),
                quote!(Self { #(#names: #parts.#positions),* }),
            )
        }
        (syn::Item::Enum(_), Type::Enum(declared)) => {
            let (names, values): (Vec<Ident>, Vec<i32>) =
                declared.variants.iter().map(|(name, value)| (identifier(name), *value)).unzip();
            let (first, names, values) = (&names[0], &names[1..], &values[1..]);
            (
                quote!(i32),
                quote!(self as i32),
                quote!(match #parts { #(#values => Self::#names,)* _ => Self::#first }),
            )
        }
        (syn::Item::Type(alias), _) => {
            *alias.ty = syn::Type::Verbatim(spelling.ty(ty)?);
            return Ok(quote!(#[allow(dead_code)] #alias));
        }
        _ => return Ok(item.into_token_stream()),
    };
    let Some((.., name, generics)) = header(&item) else { return Ok(TokenStream::new()) };
    // Without braces, a length would be taken for a ufunc's module of the same name.
    let arguments = generics.params.iter().map(|parameter| match parameter {
        syn::GenericParam::Const(syn::ConstParam { ident, .. }) => quote!({ #ident }),
        syn::GenericParam::Type(syn::TypeParam { ident, .. }) => quote!(#ident),
        syn::GenericParam::Lifetime(_) => quote!(),
    });
    let parameters = generics.split_for_impl().0;
    Ok(quote! {
        #[allow(dead_code)]
        #item
        #[doc(hidden)]
        #[allow(deprecated, nonstandard_style, clippy::all, clippy::pedantic, clippy::nursery)]
        impl #parameters #rt::Record<#fields> for #name<#(#arguments),*> {
            #[inline]
            fn split(self) -> #fields { #split }
            #[inline]
            fn join(#parts: #fields) -> Self { #join }
        }
    })
}
