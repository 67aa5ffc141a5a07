//! Patterns.

use super::types::COMPLEX_NAMES;
use super::{Meaning, Parser, name_of};
use crate::ast::{Pattern, PatternKind, Variable};
use crate::report::Site;

/// Whether a pattern may fail to match, as in a `match` arm.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Refutable {
    Yes,
    No,
}

impl Parser<'_> {
    /// Parses a pattern and brings its bindings into scope.
    pub(super) fn pattern(&mut self, pattern: &syn::Pat, refutable: Refutable) -> Pattern {
        self.pattern_since(pattern, refutable, self.scope.len())
    }

    /// The same, where names bound from depth `since` of the scope must not be bound again.
    pub(super) fn pattern_since(
        &mut self,
        pattern: &syn::Pat,
        refutable: Refutable,
        since: usize,
    ) -> Pattern {
        let site = Site::of(pattern);
        let kind = self.pattern_kind(pattern, refutable, since);
        let can_fail =
            matches!(kind, PatternKind::Value(_) | PatternKind::Range { .. } | PatternKind::Or(_));
        if can_fail && refutable == Refutable::No {
            self.report.error(site, "this pattern can fail; use `match`, or bind a new name");
            return Pattern { site, kind: PatternKind::Any };
        }
        Pattern { site, kind }
    }

    fn pattern_kind(
        &mut self,
        pattern: &syn::Pat,
        refutable: Refutable,
        since: usize,
    ) -> PatternKind {
        let each = |parser: &mut Self, all: &mut dyn Iterator<Item = &syn::Pat>| {
            all.map(|inner| parser.pattern_since(inner, refutable, since)).collect::<Vec<_>>()
        };
        match pattern {
            syn::Pat::Wild(_) => PatternKind::Any,
            syn::Pat::Paren(inner) => self.pattern_kind(&inner.pat, refutable, since),
            // Iterating yields values, so the `&` of `for &c in table` has nothing to do.
            syn::Pat::Reference(inner) => self.pattern_kind(&inner.pat, refutable, since),
            syn::Pat::Ident(binding) => self.binding(binding, refutable, since),
            syn::Pat::Tuple(tuple) => PatternKind::Tuple(each(self, &mut tuple.elems.iter())),
            syn::Pat::Slice(array) => PatternKind::Array(each(self, &mut array.elems.iter())),
            syn::Pat::Struct(parts) if is_complex(&parts.path) => {
                self.complex_pattern(parts, refutable, since)
            }
            syn::Pat::Or(or) => {
                let depth = self.scope.len();
                let cases = each(self, &mut or.cases.iter());
                if self.scope.len() > depth {
                    self.refuse(or, "alternatives cannot bind names; write `name @ (a | b)`");
                }
                PatternKind::Or(cases)
            }
            syn::Pat::Lit(literal) => PatternKind::Value(self.literal(&literal.lit, None)),
            syn::Pat::Path(path) => PatternKind::Value(self.path(path)),
            syn::Pat::Range(range) => PatternKind::Range {
                start: range.start.as_ref().map(|start| Box::new(self.expr(start))),
                end: range.end.as_ref().map(|end| Box::new(self.expr(end))),
                is_inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)),
            },
            syn::Pat::Rest(_) => {
                self.refuse(pattern, "`..` is not supported in patterns; write `_` for each part");
                PatternKind::Any
            }
            _ => {
                let message = "patterns here are names, `_`, tuples, arrays, integers, bools, \
                               ranges and `|`; use one of those";
                self.refuse(pattern, message);
                PatternKind::Any
            }
        }
    }

    fn binding(
        &mut self,
        binding: &syn::PatIdent,
        refutable: Refutable,
        since: usize,
    ) -> PatternKind {
        let name = name_of(&binding.ident);
        // A constant from outside cannot be seen, and as a new name it would match everything.
        let looks_constant = refutable == Refutable::Yes && name.starts_with(char::is_uppercase);
        if matches!(self.lookup(&binding.ident), Some((Meaning::Const(_), _)))
            || self.const_generics.contains(&name)
            || looks_constant
        {
            return PatternKind::Value(self.name(&binding.ident));
        }
        if let Some(keyword) = &binding.by_ref {
            self.refuse(keyword, "values are copied; remove `ref`");
        }
        if self.scope[since..].iter().any(|(bound, _)| *bound == name) {
            self.refuse(&binding.ident, format!("`{name}` is bound twice; rename one"));
        }
        let (local, is_mutable) = (self.new_local(), binding.mutability.is_some());
        let variable = self.invocation.variables.len();
        self.invocation.variables.push(Variable {
            name: binding.ident.clone(),
            mutability: binding.mutability,
            is_shorthand: false,
            levels: self.levels.clone(),
            is_read: false,
            is_assigned: false,
        });
        self.scope.push((name, Meaning::Local { id: local, variable }));
        let inner = binding.subpat.as_ref();
        let inner = inner.map(|(_, inner)| Box::new(self.pattern_since(inner, refutable, since)));
        PatternKind::Bind { local, is_mutable, inner }
    }

    fn complex_pattern(
        &mut self,
        pattern: &syn::PatStruct,
        refutable: Refutable,
        since: usize,
    ) -> PatternKind {
        let site = Site::of(pattern);
        let mut parts = [(); 2].map(|()| Pattern { site, kind: PatternKind::Any });
        for field in &pattern.fields {
            let first = self.invocation.variables.len();
            let part = self.pattern_since(&field.pat, refutable, since);
            if let Some(variable) = self.invocation.variables.get_mut(first) {
                variable.is_shorthand |= field.colon_token.is_none();
            }
            match &field.member {
                syn::Member::Named(name) if name == "re" => parts[0] = part,
                syn::Member::Named(name) if name == "im" => parts[1] = part,
                other => self.refuse(other, "a complex number's fields are `re` and `im`"),
            }
        }
        PatternKind::Complex(Box::new(parts))
    }
}

pub(super) fn is_complex(path: &syn::Path) -> bool {
    path.segments.last().is_some_and(|last| COMPLEX_NAMES.iter().any(|name| last.ident == name))
}
