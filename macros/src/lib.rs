//! The procedural macro behind `ufunc!`. Use it through `ufunc-runtime` or `ufuncs`.

use proc_macro::TokenStream;

/// Expands `[path::to::runtime] items…`; the `ufunc!` front supplies the path.
#[proc_macro]
pub fn expand(input: TokenStream) -> TokenStream {
    ufunc_compiler::expand(input.into()).into()
}
