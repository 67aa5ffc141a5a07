//! Writes the generated items.
//!
//! Each ufunc or exported helper gets a module of its name, with a hidden struct `Definition`. Each
//! instance gets associated items, there or on the invocation's own `__Local`: `scalar_…`, `vector_…` and
//! `whole_…` (its Rust forms), their profiles, and `WGSL_…`. One with loops or lookups also gets forms named
//! `lanes_…`. They are emitted outside the module, because `super::` cannot see the items of a
//! function body or doctest.

mod boundary;
mod instance;
mod kernel;
mod lanes;
mod reduction;
mod rust;
mod shared;
mod spelling;
mod surface;
mod table;
mod validate;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};

use self::spelling::Spelling;
use crate::ast::Invocation;
use crate::family::Family;
use crate::ir::{Callee, Owner};
use crate::link::Request;
use crate::program::{Declared, Instance};
use crate::report::Report;

/// After a mistake the items have no loops, but still exist, so that callers add no errors.
pub fn items(
    request: &Request,
    source: &Invocation,
    declared: &Declared,
    families: &[Family],
    instances: &[Instance],
    report: &mut Report,
) -> TokenStream {
    let (paths, runtime) = (Paths { source }, &request.runtime);
    let spelling = |rt| Spelling { source, templates: &declared.templates, rt };
    let shared = shared::items(declared, families, &spelling(quote!(#runtime::__private)), report);
    let spelling = spelling(quote!(__rt));
    let groups: TokenStream =
        families.iter().map(|family| boundary::groups(family, &spelling, report)).collect();
    let instances = if report.is_clean() { instances } else { &[] };
    let functions: TokenStream =
        instances.iter().map(|instance| instance::items(instance, &paths, report)).collect();
    let is_complete = report.is_clean();
    let surfaces = families.iter().map(|family| surface::items(family, request, is_complete));
    let mut variants = Vec::new();
    let tables = table::items(families, &paths, is_complete, &mut variants);
    let reductions = reduction::items(families, &paths, is_complete, &mut variants);
    let lanes = lanes::items(variants, instances, &paths);
    let scalar_calls = families
        .iter()
        .map(|family| boundary::scalar_calls(family, &paths, &spelling, is_complete));
    let type_uses = type_uses(request);
    quote! {
        #shared
        #(#surfaces)*
        #[allow(warnings, unused, nonstandard_style, clippy::all, clippy::pedantic, clippy::nursery)]
        const _: () = {
            use #runtime::__private as __rt;
            struct __Local;
            #functions
            #lanes
            #tables
            #reductions
            #groups
            #(#scalar_calls)*
            #type_uses
        };
    }
}

/// Names the items of callees.
struct Paths<'a> {
    source: &'a Invocation,
}

impl Paths<'_> {
    fn owner(&self, owner: &Owner) -> TokenStream {
        match owner {
            Owner::Local => quote!(__Local),
            Owner::Exported(id) => definition(&self.source.functions[*id].name),
            Owner::Imported(id) => {
                let path = &self.source.imports[*id].path;
                quote!(#path::Definition)
            }
            Owner::Library(module, name) => {
                let (module, name) = (format_ident!("{module}"), format_ident!("{name}"));
                quote!(__rt::math::#module::#name::Definition)
            }
        }
    }

    /// `prefix` is one of those in the module's documentation.
    fn item(&self, prefix: &str, callee: &Callee) -> TokenStream {
        let (owner, name) =
            (self.owner(&callee.owner), format_ident!("{prefix}_{}", callee.symbol));
        quote!(#owner::#name)
    }
}

/// The hidden struct of the function `name`.
fn definition(name: &Ident) -> TokenStream {
    quote!(#name::Definition)
}

/// A name that cannot clash with the user's.
fn scaffold(name: &str, index: usize) -> Ident {
    Ident::new(&format!("_{name}{index}"), Span::mixed_site())
}

/// Bodies may name `Complex` and the 16-bit floats without importing them. If the user did import
/// them, this uses the import, which would otherwise draw a warning.
fn type_uses(request: &Request) -> TokenStream {
    fn mentions(tokens: TokenStream, name: &str) -> bool {
        let mut colons = 0;
        tokens.into_iter().any(|token| {
            let is_qualified = colons == 2;
            colons = if matches!(&token, TokenTree::Punct(p) if p.as_char() == ':') {
                colons + 1
            } else {
                0
            };
            match token {
                TokenTree::Ident(ident) => ident == name && !is_qualified,
                TokenTree::Group(group) => mentions(group.stream(), name),
                _ => false,
            }
        })
    }
    let used: Vec<TokenStream> = ["Complex", "Complex32", "Complex64", "f16", "bf16"]
        .into_iter()
        .filter(|name| mentions(request.items.clone(), name))
        .map(|name| match format_ident!("{name}") {
            generic if name == "Complex" => quote!(#generic<f32>),
            plain => quote!(#plain),
        })
        .collect();
    let runtime = &request.runtime;
    match used.is_empty() {
        true => TokenStream::new(),
        false => quote! {
            mod __types {
                use super::*;
                use #runtime::__private::types::*;
                type Used = (#(#used,)*);
            }
        },
    }
}
