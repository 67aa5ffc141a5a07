//! One loop of a `#[reduction]` as three elementwise functions: its map, `combine` and `finish`.
//!
//! They take and give a state as its leaves, in their held types.

use proc_macro2::Ident;

use crate::ast::{Function, FunctionId};
use crate::check::{self, Chosen};
use crate::entry::{self, Passed, entry};
use crate::family::Member;
use crate::ir::{Callee, Constant, Operand, Statement};
use crate::leaves::{self, leaves};
use crate::program::Program;
use crate::types::{Bindings, Type};

pub struct Stages {
    pub index: Option<Type>,
    /// For each leaf of the state, the input or index that it is. The map gives the others.
    pub forwarded: Vec<Option<usize>>,
    pub map: Option<Stage>,
    pub combine: Stage,
    /// Absent if the leaves are the outputs.
    pub finish: Option<Stage>,
    /// The scalars of each leaf.
    pub identity: Option<Vec<Vec<Constant>>>,
}

pub struct Stage {
    pub entry: Callee,
    pub inputs: Vec<Type>,
    /// Positions among the leaves of the reduction's parameters.
    pub params: Vec<usize>,
    pub outputs: Vec<Type>,
}

/// The functions that a `#[reduction]` names, for one instance.
pub struct Named {
    combine: Chosen,
    finish: Option<Chosen>,
}

impl Named {
    /// `None` after a mistake.
    pub fn choose<'s>(
        program: &mut Program<'s>,
        function: &'s Function,
        bindings: &Bindings,
        (arguments, state): (&[Type], &Type),
    ) -> Option<Named> {
        let reduction = function.reduction.as_ref()?;
        let (name, states) = (reduction.combine.as_ref()?, [state.clone(), state.clone()]);
        let mut choose = |name: &Ident, count: usize| {
            check::stage(program, function, bindings, name, (&states[..count], arguments))
        };
        let (combine, finish) =
            (choose(name, 2), reduction.finish.as_ref().map(|name| choose(name, 1)));
        let (combine, finish) = (combine?, if let Some(one) = finish { Some(one?) } else { None });
        if combine.result != *state {
            let found = &combine.result;
            let message = format!("`{name}` must return a state, `{state}`, not `{found}`");
            program.report.error(name, bindings.explain(message));
            return None;
        }
        Some(Named { combine, finish })
    }

    /// What callers get, if it is not the state.
    pub fn output(&self) -> Option<&Type> {
        self.finish.as_ref().map(|finish| &finish.result)
    }
}

/// The stages of `member`, which has passed its checks, and whose body is `body`.
pub fn stages(
    program: &mut Program,
    (id, bindings): (FunctionId, &Bindings),
    member: &Member,
    body: &Callee,
    named: &Named,
) -> Stages {
    let (function, state) = (&program.source.functions[id], &member.result);
    let parts = Vec::from_iter(leaves(state).iter().map(|leaf| leaf.ty.held()));
    let (forwarded, map) = map(program, id, member, body, &parts);

    let mut stage = |chosen: Option<&Chosen>, states: usize, outputs: &[Type]| {
        let taken = chosen.map_or(&[][..], |chosen| &chosen.params);
        let types = [state].repeat(states).into_iter();
        let types = types.chain(taken.iter().map(|&at| &member.arguments[at]));
        let passed = Vec::from_iter(types.map(|ty| Passed { ty, is_split: true, rank: 0 }));
        let (callee, result) =
            (chosen.map(|one| &one.callee), chosen.map_or(state, |one| &one.result));
        let entry = entry(program, id, callee, (&passed, result), |builder, values| match states {
            2 => leaves::split(builder, state, &values).concat(),
            _ => values,
        });
        Stage {
            entry,
            inputs: vec![parts.clone(); states].concat(),
            params: taken.iter().flat_map(|&at| param_leaves(function, member, at)).collect(),
            outputs: outputs.to_vec(),
        }
    };
    let (combine, outputs) = (stage(Some(&named.combine), 2, &parts), member.output.fields());
    let finish = (named.finish.is_some() || parts != outputs)
        .then(|| stage(named.finish.as_ref(), 1, outputs));

    let identity = function.reduction.as_ref().and_then(|reduction| {
        let whole = program.constant(reduction.identity?, bindings, Some(state.clone()))?;
        leaves(state).iter().map(|leaf| leaf.of(&whole.value)).collect()
    });
    let mut arguments = function.arguments.iter().zip(&member.arguments);
    let index = arguments.find(|(argument, _)| argument.is_index).map(|(_, ty)| ty.clone());
    Stages { index, forwarded, map, combine, finish, identity }
}

/// The positions of the leaves of the argument at `position`, among those of all parameters.
fn param_leaves(function: &Function, member: &Member, position: usize) -> std::ops::Range<usize> {
    let earlier = (0..position).filter(|&at| function.arguments[at].is_param);
    let start: usize = earlier.map(|at| leaves::count(&member.arguments[at])).sum();
    start..start + leaves::count(&member.arguments[position])
}

/// [`Stages::forwarded`] and [`Stages::map`]. A leaf that is an input is not copied by a kernel.
fn map(
    program: &mut Program,
    id: FunctionId,
    member: &Member,
    body: &Callee,
    parts: &[Type],
) -> (Vec<Option<usize>>, Option<Stage>) {
    let (function, state) = (&program.source.functions[id], &member.result);
    let passed = entry::of_body(&function.arguments, &member.arguments);
    // Each input and the index, with its rank and its values in the body.
    let (mut inputs, mut values) = (Vec::new(), (0..).map(Operand::Value));
    for one in &passed {
        let own = Vec::from_iter(values.by_ref().take(one.ty.slots().len()));
        inputs.extend((!one.is_split).then_some((one.rank, one.ty, own)));
    }
    inputs.sort_by_key(|&(rank, ..)| rank);

    let instance = program.first_like(body).expect("a body is an instance");
    let (body, statements) = (instance.callee.clone(), &instance.code.function.body);
    let source = |leaf: &leaves::Leaf| {
        let [before @ .., Statement::Return(results)] = &statements[..] else { return None };
        let own = &results[leaf.slot..][..leaf.ty.slots().len()];
        let position =
            inputs.iter().position(|(_, ty, values)| ty.core().is_empty() && values == own);
        position.filter(|_| !returns(before))
    };
    let mut forwarded = Vec::from_iter(leaves(state).iter().map(source));
    if forwarded.iter().all(Option::is_some) {
        if statements.len() == 1 {
            return (forwarded, None);
        }
        // The body may still fail.
        forwarded[0] = None;
    }
    let is_mapped = |at: &usize| forwarded[*at].is_none();
    let entry = entry(program, id, Some(&body), (&passed, state), |builder, values| {
        let scalars = leaves::split(builder, state, &values);
        (0..parts.len()).filter(is_mapped).flat_map(|at| scalars[at].clone()).collect()
    });
    let stage = Stage {
        entry,
        inputs: inputs.iter().map(|&(_, ty, _)| ty.clone()).collect(),
        params: (0..member.params(function).len()).collect(),
        outputs: (0..parts.len()).filter(is_mapped).map(|at| parts[at].clone()).collect(),
    };
    (forwarded, Some(stage))
}

fn returns(block: &[Statement]) -> bool {
    block.iter().any(|statement| match statement {
        Statement::If { then, otherwise, .. } => returns(then) || returns(otherwise),
        Statement::Loop(body) => returns(body),
        other => matches!(other, Statement::Return(_)),
    })
}
