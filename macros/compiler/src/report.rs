//! Collects mistakes, so that independent ones are reported together.

use std::collections::HashSet;
use std::fmt::Display;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};

/// A run of the user's tokens. Stable Rust cannot join spans, so both ends are kept.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    first: Span,
    last: Span,
}

impl Site {
    pub fn of(syntax: &impl ToTokens) -> Site {
        let mut spans = syntax.to_token_stream().into_iter().map(|token| token.span());
        let first = spans.next().unwrap_or_else(Span::call_site);
        Site { first, last: spans.last().unwrap_or(first) }
    }

    /// From the start of this site to the end of another.
    pub fn to(self, end: impl Into<Site>) -> Site {
        Site { first: self.first, last: end.into().last }
    }
}

impl From<Span> for Site {
    fn from(span: Span) -> Site {
        Site { first: span, last: span }
    }
}

impl From<&Ident> for Site {
    fn from(ident: &Ident) -> Site {
        ident.span().into()
    }
}

#[derive(Default)]
pub struct Report {
    errors: Vec<syn::Error>,
    /// A generic body is checked once per instance; one message per site is enough.
    seen: HashSet<String>,
}

impl Report {
    pub fn error(&mut self, site: impl Into<Site>, message: impl Display) {
        let site = site.into();
        if self.seen.insert(format!("{site:?}")) {
            let (first, last) = (Ident::new("x", site.first), Ident::new("x", site.last));
            self.errors.push(syn::Error::new_spanned(quote!(#first #last), message));
        }
    }

    /// Records the error, if `result` is one.
    pub fn accept<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.errors.push(error)).ok()
    }

    pub fn is_clean(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn into_compile_errors(self) -> TokenStream {
        self.errors.into_iter().map(syn::Error::into_compile_error).collect()
    }
}

/// "did you mean `x`?" for the nearest of `known`, if one is close to `name`.
pub fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let ranked = known.into_iter().map(|candidate| (edit_distance(name, candidate), candidate));
    let (distance, nearest) = ranked.min()?;
    (distance * 3 <= name.len()).then(|| format!("did you mean `{nearest}`?"))
}

fn edit_distance(a: &str, b: &str) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for (i, x) in a.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut row[0], i + 1);
        for (j, y) in b.bytes().enumerate() {
            let best = (diagonal + usize::from(x != y)).min(row[j] + 1).min(row[j + 1] + 1);
            diagonal = std::mem::replace(&mut row[j + 1], best);
        }
    }
    row[b.len()]
}
