//! Has rustc warn of unused variables and of needless `mut`.
//!
//! rustc never sees a body. So each variable that deserves a warning is declared again, with the
//! user's own tokens and lint levels, in a function that does nothing else.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use crate::ast::{Function, Invocation, Variable};

pub fn items(source: &Invocation) -> TokenStream {
    let variables = shared_reads(source);
    let is_suspect = |variable: &&Variable| {
        !variable.name.to_string().starts_with('_')
            && variable.name != "self"
            && (!variable.is_read || (variable.mutability.is_some() && !variable.is_assigned))
    };
    let blocks: Vec<TokenStream> = variables.iter().filter(is_suspect).map(block).collect();
    if blocks.is_empty() {
        return TokenStream::new();
    }
    // In a module of its own, no constant can turn a name into a pattern.
    quote! {
        #[allow(dead_code, nonstandard_style, unused_assignments, unused_braces)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
        const _: () = {
            #[no_implicit_prelude]
            mod lints {
                fn variables() { #(#blocks)* }
            }
        };
    }
}

/// The variables, where an argument counts as read if any overload reads it: they share its name, so
/// one of them cannot give it an underscore.
fn shared_reads(source: &Invocation) -> Vec<Variable> {
    let arguments = |function: &Function| &source.variables[function.argument_variables.clone()];
    let mut variables = source.variables.clone();
    for function in &source.functions {
        let overloads = source.functions.iter().filter(|other| other.name == function.name);
        for variable in &mut variables[function.argument_variables.clone()] {
            let mut others = overloads.clone().flat_map(arguments);
            variable.is_read |= others.any(|other| other.is_read && other.name == variable.name);
        }
    }
    variables
}

fn block(variable: &Variable) -> TokenStream {
    let Variable { name, mutability, levels, .. } = variable;
    let declaration = match (variable.is_shorthand, mutability) {
        (true, _) => quote! {
            struct __Fields { #name: u8 }
            let __Fields { #mutability #name } = __Fields { #name: 0 };
        },
        (false, None) if variable.is_assigned => quote!(let #name;),
        (false, _) => quote!(let #mutability #name = 0;),
    };
    let is_writable = mutability.is_some() || !variable.is_shorthand;
    let write =
        (variable.is_assigned && is_writable).then(|| quote_spanned!(name.span()=> #name = 1;));
    let read = variable.is_read.then(|| quote!(let _read = #name;));
    let nest = |inner, level| quote!(#level { #inner };);
    levels.iter().rev().fold(quote!({ #declaration #write #read };), nest)
}
