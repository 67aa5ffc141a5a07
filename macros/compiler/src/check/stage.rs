//! Chooses the instance that a reduction's `combine` or `finish` means.

use proc_macro2::Ident;

use super::Checker;
use super::call::Target;
use crate::ast::{Argument, Function};
use crate::ir::Callee;
use crate::parse::name_of;
use crate::program::Program;
use crate::report::Site;
use crate::types::{Bindings, Type, list};

pub struct Chosen {
    pub callee: Callee,
    /// The positions, among the reduction's arguments, of the parameters that follow the states.
    pub params: Vec<usize>,
    pub result: Type,
}

/// The instance of `name` that takes `states`, for the `reduction` whose arguments have `types`.
pub fn stage<'s>(
    program: &mut Program<'s>,
    reduction: &'s Function,
    bindings: &Bindings,
    name: &Ident,
    (states, types): (&[Type], &[Type]),
) -> Option<Chosen> {
    let params = params(program, reduction, name, states.len())?;
    let given = Vec::from_iter(states.iter().chain(params.iter().map(|&at| &types[at])).cloned());
    let mut checker = Checker::new(program, &reduction.body, bindings, &Type::UNIT, None);
    let candidates = checker.candidates(name);
    if candidates.is_empty() || given.iter().any(|ty| ty.contains(&|t| *t == Type::Invalid)) {
        return None;
    }
    let fits = |candidate: &_| checker.fits(candidate, &[], &given, None);
    let Some(chosen) = candidates.into_iter().find(fits) else {
        let what = if states.len() == 1 { "the state" } else { "two states" };
        checker.error(name, format!("`{name}` must take {what}: `({})`", list(&given)));
        return None;
    };
    for (formal, given) in chosen.arguments.iter().zip(&given) {
        checker.unknowns.unify(formal, given);
    }
    let callee = match chosen.target {
        Target::Imported(callee) => callee,
        Target::Defined(id, own) => {
            let own = checker.close(name, &own)?;
            checker.program.instance(id, &own, Site::from(name))?
        }
    };
    Some(Chosen { callee, params, result: checker.unknowns.resolved(&chosen.result) })
}

/// After its states, a function of this invocation takes parameters of the reduction, by name.
fn params(
    program: &mut Program,
    reduction: &Function,
    name: &Ident,
    states: usize,
) -> Option<Vec<usize>> {
    let mut functions = program.source.functions.iter();
    let own = functions.find(|function| name_of(&function.name) == name_of(name));
    let position = |argument: &Argument| {
        let wanted = name_of(&argument.name);
        let is_it = |param: &Argument| param.is_param && name_of(&param.name) == wanted;
        let found = reduction.arguments.iter().position(is_it);
        if found.is_none() {
            let (owner, what) = (&reduction.name, if states == 1 { "state" } else { "two states" });
            let message = format!(
                "after the {what}, `{name}` takes parameters of `{owner}`, which has no \
                 `#[param] {wanted}`"
            );
            program.report.error(&argument.name, message);
        }
        found
    };
    own.into_iter().flat_map(|own| &own.arguments).skip(states).map(position).collect()
}

impl Checker<'_, '_> {
    /// A variable that the arguments leave open has the value of the reduction's namesake.
    fn close(&mut self, name: &Ident, open: &Bindings) -> Option<Bindings> {
        for (variable, ty) in &open.0 {
            match (self.unknowns.resolved(ty), self.bindings.get(variable)) {
                (Type::Unknown(_), Some(namesake)) => _ = self.unknowns.unify(ty, namesake),
                (Type::Unknown(_), None) => {
                    let message = format!(
                        "cannot infer `{variable}` of `{name}`; name it as a type variable of the \
                         reduction"
                    );
                    self.error(name, message);
                    return None;
                }
                _ => {}
            }
        }
        Some(open.map(|ty| self.unknowns.resolved(ty)))
    }
}
