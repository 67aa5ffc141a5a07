//! How an invocation learns the signatures of what it imports.
//!
//! A procedural macro sees only its own tokens. So each exported function's module holds a
//! `macro_rules!` callback, which calls the compiler again with that function's signatures put in
//! front of the items. An invocation with `n` imports is thus expanded `n + 1` times, and no state
//! is kept between them.

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};

use crate::signature::{self, Signature};

/// `[path::to::runtime] "signatures"… @bare? items…`, with the latest signatures first.
pub struct Request {
    pub runtime: TokenStream,
    /// In the order of the imports.
    pub imported: Vec<Vec<Signature>>,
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
        let imported = encoded.iter().rev().map(|text| signature::decode(&text.value())).collect();
        let is_bare = input.peek(syn::Token![@]) && input.peek2(keyword::bare);
        if is_bare {
            input.parse::<syn::Token![@]>()?;
            input.parse::<keyword::bare>()?;
        }
        Ok(Request { runtime: runtime.parse()?, imported, encoded, is_bare, items: input.parse()? })
    }
}

impl Request {
    /// Hands this request to the callback of the function at `path`.
    pub fn fetch_signatures(&self, path: &syn::Path) -> TokenStream {
        let Request { runtime, encoded, items, .. } = self;
        let span = path.segments.last().map_or_else(Span::call_site, |last| last.ident.span());
        let callback = Ident::new(CALLBACK, span);
        let mode = self.is_bare.then(|| quote!(@bare));
        quote! { #path::#callback! { [#runtime] #(#encoded)* #mode #items } }
    }
}

/// rustc shows this name when an import is something else: "could not find `…` in `module`".
pub const CALLBACK: &str = "__a_ufunc_or_helper";

/// The callback, for the module of the function `name`.
pub fn callback(name: &Ident, is_public: bool, signatures: &[Signature]) -> TokenStream {
    let encoded = signature::encode(signatures);
    let rules = quote! {
        ([$($runtime:tt)*] $($rest:tt)*) => {
            $($runtime)*::__private::expand! { [$($runtime)*] #encoded $($rest)* }
        };
    };
    module_macro(name, is_public, CALLBACK, rules)
}

/// A hidden `macro_rules!`, which the module of the function `name` offers as `alias`.
pub fn module_macro(name: &Ident, is_public: bool, alias: &str, rules: TokenStream) -> TokenStream {
    let alias = format_ident!("{alias}");
    // Exported macros share the crate's root. A span's debug form tells apart both positions and
    // the expansions of a user's own macro.
    let mut hasher = DefaultHasher::new();
    format!("{name} {alias} {:?} {:?}", name.span(), Span::call_site()).hash(&mut hasher);
    let (unique, export, visibility) = match is_public {
        true => (
            format_ident!("__ufunc_{:016x}", hasher.finish()),
            quote!(#[macro_export]),
            quote!(pub),
        ),
        false => (format_ident!("__private{alias}"), quote!(), quote!(pub(crate))),
    };
    quote! {
        #[doc(hidden)]
        #export
        macro_rules! #unique { #rules }
        #[doc(hidden)]
        #visibility use #unique as #alias;
    }
}
