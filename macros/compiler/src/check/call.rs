//! Chooses which function, overload and instance a call means.

use proc_macro2::Ident;

use super::{Checker, Effort, Kind};
use crate::ast::{Expr, FunctionId, Role, TypeExpr};
use crate::export::Export;
use crate::ir::{Callee, Owner};
use crate::parse::name_of;
use crate::types::{Bindings, Type, list};

/// A call with more candidates than this lists only the first ones in its error.
const LISTED_CANDIDATES: usize = 16;

pub enum Target {
    /// The bindings of a local helper may still have unknowns.
    Defined(FunctionId, Bindings),
    Imported(Callee),
}

pub(super) struct Candidate {
    generics: Vec<Type>,
    pub arguments: Vec<Type>,
    pub result: Type,
    pub target: Target,
}

impl<'s> Checker<'_, 's> {
    pub(super) fn call(
        &mut self,
        call: &'s Expr,
        name: &Ident,
        generics: &[TypeExpr],
        arguments: &[Expr],
        effort: Effort,
    ) -> Option<Type> {
        let generics: Vec<Type> = generics.iter().map(|ty| self.written_type(ty)).collect();
        let given: Vec<Type> = arguments.iter().map(|argument| self.type_of(argument)).collect();
        let mut candidates = self.candidates(name);
        // A function with no instances has had its mistake reported.
        if candidates.is_empty() || given.iter().any(|ty| ty.contains(&|t| *t == Type::Invalid)) {
            return Some(self.invalid());
        }
        let mut fitting: Vec<usize> = (0..candidates.len()).collect();
        let mut narrow = |checker: &Self, given: &[Type], result: Option<&Type>| {
            let fits = |at: &usize| checker.fits(&candidates[*at], &generics, given, result);
            let kept: Vec<usize> = fitting.iter().copied().filter(fits).collect();
            if !kept.is_empty() {
                fitting.clone_from(&kept);
            }
            kept.len()
        };
        let count = narrow(self, &given, None);
        if count == 0 && (candidates.len() > 1 || !generics.is_empty()) {
            return Some(self.no_match(name, &given, &candidates));
        }
        if count > 1 && narrow(self, &given, Some(&self.type_of(call))) > 1 {
            if effort == Effort::Wait {
                return None;
            }
            let defaulted: Vec<Type> = given.iter().map(|ty| self.unknowns.defaulted(ty)).collect();
            narrow(self, &defaulted, None);
        }
        let chosen = candidates.swap_remove(fitting[0]);
        for (formal, written) in chosen.generics.iter().zip(&generics) {
            self.unknowns.unify(formal, written);
        }
        self.pass(name, &chosen.arguments, arguments);
        if count > 0 {
            self.calls.push((call, chosen.target));
        }
        Some(chosen.result)
    }

    pub(super) fn fits(
        &self,
        candidate: &Candidate,
        generics: &[Type],
        given: &[Type],
        result: Option<&Type>,
    ) -> bool {
        let is_plainly_other =
            |(a, b): (&Type, &Type)| a.scalar().zip(b.scalar()).is_some_and(|(a, b)| a != b);
        if candidate.arguments.len() != given.len()
            || (!generics.is_empty() && candidate.generics.len() != generics.len())
            || candidate.arguments.iter().zip(given).any(is_plainly_other)
        {
            return false;
        }
        let mut trial = self.unknowns.clone();
        let pairs =
            candidate.generics.iter().zip(generics).chain(candidate.arguments.iter().zip(given));
        pairs
            .chain(result.map(|result| (&candidate.result, result)))
            .all(|(a, b)| trial.unify(a, b))
    }

    /// None, if a mistake has been reported.
    pub(super) fn candidates(&mut self, ident: &Ident) -> Vec<Candidate> {
        let (source, name, mut candidates) = (self.program.source, name_of(ident), Vec::new());
        for (id, function) in source.functions.iter().enumerate() {
            if name_of(&function.name) != name {
                continue;
            }
            if function.reduction.is_some() {
                self.program.report.error(ident, crate::valid::not_callable(&name));
                return Vec::new();
            }
            let mut instances = function.instances.clone();
            if function.role == Role::Local {
                let open = |generic: &String| (generic.clone(), self.unknowns.fresh(Kind::Any));
                instances.push(Bindings(function.generics.iter().map(open).collect()));
            }
            for bindings in instances {
                let (arguments, result) = self.program.signature(id, &bindings);
                let generics = bindings.types().cloned().collect();
                candidates.push(Candidate {
                    generics,
                    arguments,
                    result,
                    target: Target::Defined(id, bindings),
                });
            }
        }
        if let Some(import) = source.imports.iter().position(|import| import.name == name)
            && let Export::Function(signatures) = &self.program.imported[import]
        {
            candidates.extend(signatures.iter().map(|signature| Candidate {
                generics: signature.generics.clone(),
                arguments: signature.arguments.clone(),
                result: signature.result.clone(),
                target: Target::Imported(Callee {
                    owner: Owner::Imported(import),
                    symbol: signature.symbol.clone(),
                    facts: signature.facts,
                }),
            }));
        }
        candidates
    }

    fn no_match(&mut self, name: &Ident, given: &[Type], candidates: &[Candidate]) -> Type {
        let given: Vec<Type> = given.iter().map(|ty| self.unknowns.defaulted(ty)).collect();
        let mut offered: Vec<String> =
            candidates.iter().map(|c| format!("`({})`", list(&c.arguments))).collect();
        offered.dedup();
        if offered.len() > LISTED_CANDIDATES {
            offered.splice(LISTED_CANDIDATES.., ["…".to_owned()]);
        }
        let (given, offered) = (list(&given), offered.join(", "));
        self.error(
            name,
            format!("`{name}` does not take `({given})`; convert with `as` to one of {offered}"),
        )
    }

    pub(super) fn instantiate_callees(&mut self) {
        for (call, target) in std::mem::take(&mut self.calls) {
            let callee = match target {
                Target::Imported(callee) => Some(callee),
                Target::Defined(id, bindings) => {
                    let bindings = bindings.map(|ty| self.unknowns.defaulted(ty));
                    let has =
                        |test: fn(&Type) -> bool| bindings.types().any(|ty| ty.contains(&test));
                    if has(|ty| *ty == Type::Invalid) {
                        None
                    } else if has(|ty| matches!(ty, Type::Unknown(_))) {
                        self.error(
                            call.site,
                            "cannot infer this call's types; write them, as in `f::<T>(…)`",
                        );
                        None
                    } else {
                        self.program.instance(id, &bindings, call.site)
                    }
                }
            };
            match callee {
                Some(callee) => drop(self.typed.callees.insert(call.id, callee)),
                None => self.failed = true,
            }
        }
    }
}
