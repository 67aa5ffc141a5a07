//! How an invocation learns what it imports.
//!
//! A procedural macro sees only its own tokens. So each exported function's module holds a
//! `macro_rules!` callback, which calls the compiler again with that function's signatures put in
//! front of the items. An invocation with `n` imports is thus expanded `n + 1` times, and no state
//! is kept between them.
//!
//! A type has no module, so its callback is a macro of its own name, which any `use` of the type
//! brings along. That would not do for functions: `log` and `line` name other macros. So an item
//! whose name starts with a capital is called as a macro, and any other through its module.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};

use crate::export::Export;

/// `[path::to::runtime] "exports"… @bare? items…`, with the latest export first.
pub struct Request {
    pub runtime: TokenStream,
    /// In the order of the imports.
    pub imported: Vec<Export>,
    encoded: Vec<syn::LitStr>,
    /// Whether ufuncs are bare tables, for a crate beneath the runtime.
    pub is_bare: bool,
    pub items: TokenStream,
}

mod keyword {
    syn::custom_keyword!(bare);
}

impl Parse for Request {
    fn parse(input: ParseStream) -> syn::Result<Request> {
        let runtime;
        syn::bracketed!(runtime in input);
        let mut encoded: Vec<syn::LitStr> = Vec::new();
        while input.peek(syn::LitStr) {
            encoded.push(input.parse()?);
        }
        let decode = |text: &syn::LitStr| {
            Export::decode(&text.value())
                .ok_or_else(|| syn::Error::new(text.span(), "expected an item"))
        };
        let imported = encoded.iter().rev().map(decode).collect::<syn::Result<_>>()?;
        let is_bare = input.peek(syn::Token![@]) && input.peek2(keyword::bare);
        if is_bare {
            input.parse::<syn::Token![@]>()?;
            input.parse::<keyword::bare>()?;
        }
        Ok(Request { runtime: runtime.parse()?, imported, encoded, is_bare, items: input.parse()? })
    }
}

impl Request {
    /// Hands this request to the callback of the item at `path`.
    pub fn fetch(&self, path: &syn::Path) -> TokenStream {
        let Request { runtime, encoded, items, .. } = self;
        let callback =
            path.segments.last().filter(|last| !is_capitalized(&last.ident)).map(|last| {
                let callback = Ident::new(CALLBACK, last.ident.span());
                quote!(::#callback)
            });
        let mode = self.is_bare.then(|| quote!(@bare));
        quote! { #path #callback! { [#runtime] #(#encoded)* #mode #items } }
    }
}

/// rustc shows this name when an import is something else: "could not find `…` in `module`".
pub const CALLBACK: &str = "__a_ufunc_or_helper";

pub fn is_capitalized(name: &Ident) -> bool {
    crate::parse::name_of(name).starts_with(char::is_uppercase)
}

fn rules(export: &Export) -> TokenStream {
    let encoded = export.encode();
    quote! {
        ([$($runtime:tt)*] $($rest:tt)*) => {
            $($runtime)*::__private::expand! { [$($runtime)*] #encoded $($rest)* }
        };
    }
}

/// The callback, for the module of the item `name`.
pub fn callback(name: &Ident, is_public: bool, export: &Export) -> TokenStream {
    module_macro(name, is_public, CALLBACK, rules(export))
}

/// The callback, to stand beside an item whose name starts with a capital.
pub fn namesake_callback(
    name: &Ident,
    visibility: &syn::Visibility,
    export: &Export,
) -> TokenStream {
    let (unique, rules) = (unique_name(name, ""), rules(export));
    let export = matches!(visibility, syn::Visibility::Public(_)).then(|| quote!(#[macro_export]));
    let allow = quote!(#[allow(unused, non_local_definitions, unreachable_pub)]);
    quote! {
        #[doc(hidden)]
        #allow
        #export
        macro_rules! #unique { #rules }
        #[doc(hidden)]
        #[allow(unused, unreachable_pub)]
        #visibility use #unique as #name;
    }
}

/// Exported macros share the crate's root. A span's debug form tells apart both positions and the
/// expansions of a user's own macro.
fn unique_name(name: &Ident, alias: &str) -> Ident {
    let mut hasher = DefaultHasher::new();
    format!("{name} {alias} {:?} {:?}", name.span(), Span::call_site()).hash(&mut hasher);
    format_ident!("__ufunc_{:016x}", hasher.finish())
}

/// A hidden `macro_rules!`, which the module of the function `name` offers as `alias`.
pub fn module_macro(name: &Ident, is_public: bool, alias: &str, rules: TokenStream) -> TokenStream {
    let (unique, export, visibility) = match is_public {
        true => (unique_name(name, alias), quote!(#[macro_export]), quote!(pub)),
        false => (format_ident!("__private{alias}"), quote!(), quote!(pub(crate))),
    };
    let alias = format_ident!("{alias}");
    quote! {
        #[doc(hidden)]
        #export
        macro_rules! #unique { #rules }
        #[doc(hidden)]
        #visibility use #unique as #alias;
    }
}
