//! Patterns.

use super::structs::numbered;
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
            syn::Pat::Struct(parts) => self.struct_pattern(parts, refutable, since),
            syn::Pat::TupleStruct(parts)
                if parts
                    .path
                    .segments
                    .last()
                    .is_some_and(|last| self.type_named(&name_of(&last.ident)).is_some()) =>
            {
                let fields = numbered(each(self, &mut parts.elems.iter()), |field| field.site);
                PatternKind::Struct { ty: self.struct_type(&parts.path), fields, has_rest: false }
            }
            syn::Pat::Or(or) => self.alternatives(or, refutable, since),
            syn::Pat::Lit(literal) => PatternKind::Value(self.literal(&literal.lit, None)),
            syn::Pat::Path(path) => PatternKind::Value(self.path(path)),
            syn::Pat::Range(range) => PatternKind::Range {
                start: range.start.as_ref().map(|start| Box::new(self.expr(start))),
                end: range.end.as_ref().map(|end| Box::new(self.expr(end))),
                is_inclusive: matches!(range.limits, syn::RangeLimits::Closed(_)),
            },
            syn::Pat::Rest(_) => {
                self.refuse(pattern, "`..` works only after named fields; write `_` for each part");
                PatternKind::Any
            }
            _ => {
                let message = "patterns here are names, `_`, tuples, arrays, structs, variants, \
                               integers, bools, ranges and `|`; use one of those";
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
        let earlier = self.frame.alternatives.iter().rev().find(|(bound, _)| *bound == name);
        let (local, variable) = match earlier {
            Some(&(_, Meaning::Local { id, variable })) => (id, variable),
            _ => (self.new_local(), self.new_variable(binding)),
        };
        let is_mutable = binding.mutability.is_some();
        if self.invocation.variables[variable].mutability.is_some() != is_mutable {
            self.refuse(
                binding,
                format!("`{name}` must be `mut` in every alternative, or in none"),
            );
        }
        if self.frame.is_deferring {
            self.frame.deferred.insert(local, is_mutable);
        }
        let is_mutable = is_mutable || self.frame.is_deferring;
        self.scope.push((name, Meaning::Local { id: local, variable }));
        let inner = binding.subpat.as_ref();
        let inner = inner.map(|(_, inner)| Box::new(self.pattern_since(inner, refutable, since)));
        PatternKind::Bind { local, is_mutable, inner }
    }

    fn new_variable(&mut self, binding: &syn::PatIdent) -> usize {
        self.invocation.variables.push(Variable {
            name: binding.ident.clone(),
            mutability: binding.mutability,
            is_shorthand: false,
            is_deferred: self.frame.is_deferring,
            levels: self.levels.clone(),
            is_read: false,
            is_assigned: false,
        });
        self.invocation.variables.len() - 1
    }

    fn alternatives(&mut self, or: &syn::PatOr, refutable: Refutable, since: usize) -> PatternKind {
        let (depth, outer) = (self.scope.len(), self.frame.alternatives.len());
        let mut cases: Vec<Pattern> = Vec::new();
        for case in &or.cases {
            let mut pattern = self.pattern_since(case, refutable, since);
            let bound = self.scope.split_off(depth);
            let first = &self.frame.alternatives[outer..];
            let lacks =
                |all: &[(String, Meaning)], name: &String| all.iter().all(|other| other.0 != *name);
            let mut names = first.iter().chain(&bound).map(|(name, _)| name);
            if cases.is_empty() {
                self.frame.alternatives.extend(bound);
            } else if let Some(name) = names.find(|name| lacks(first, name) || lacks(&bound, name))
            {
                let message = format!("every alternative must bind `{name}`; split this arm");
                pattern.kind = PatternKind::Value(self.invalid(case, message));
            }
            cases.push(pattern);
        }
        self.scope.extend(self.frame.alternatives.drain(outer..));
        PatternKind::Or(cases)
    }
}
