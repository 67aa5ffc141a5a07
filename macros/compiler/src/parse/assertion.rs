//! `assert!`, the only macro that a body may call.

use syn::punctuated::Punctuated;

use super::Parser;
use crate::ast::{Expr, ExprKind};
use crate::report::Site;

const ONLY_ASSERT: &str = "a kernel cannot print, panic or expand macros; remove this, or write \
                           `assert!(condition, \"text\")`";

const USAGE: &str = "write `assert!(condition, \"text\")`, with the text as one string literal";

const NO_FORMATTING: &str =
    "an assertion's text is fixed, so it cannot show values; write `{{` and `}}` for braces";

impl Parser<'_> {
    pub(super) fn macro_call(&mut self, call: &syn::Macro) -> Expr {
        if !call.path.is_ident("assert") {
            return self.invalid(call, ONLY_ASSERT);
        }
        if self.frame.is_constant {
            return self.invalid(call, "a constant cannot `assert!`; move this into a function");
        }
        let parsed =
            call.parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated);
        let arguments = Vec::from_iter(parsed.into_iter().flatten());
        let (condition, text) = match &arguments[..] {
            [condition] => (condition, format!("assertion failed: {}", quote::quote!(#condition))),
            [condition, text, rest @ ..] => match super::expr::bare(text) {
                syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(literal), .. }) => {
                    let Some(text) = unescaped(&literal.value()).filter(|_| rest.is_empty()) else {
                        return self.invalid(literal, NO_FORMATTING);
                    };
                    (condition, text)
                }
                other => return self.invalid(other, USAGE),
            },
            [] => return self.invalid(call, USAGE),
        };
        self.inner_attributes(|found| syn::visit::Visit::visit_expr(found, condition));
        let condition = self.boxed(condition);
        self.node(Site::of(call), ExprKind::Assert(condition, text))
    }
}

/// What a format string prints, unless it has a placeholder.
fn unescaped(format: &str) -> Option<String> {
    let (mut characters, mut text) = (format.chars(), String::new());
    while let Some(next) = characters.next() {
        if matches!(next, '{' | '}') && characters.next() != Some(next) {
            return None;
        }
        text.push(next);
    }
    Some(text)
}
