//! The functions that drivers call. They take their arguments in a driver's order, and parameters
//! and states as their leaves.

use crate::ast::{Argument, FunctionId};
use crate::ir::{Builder, Callee, Code, Function, Operand, Statement};
use crate::leaves::{self, leaves};
use crate::program::Program;
use crate::types::Type;

/// An argument of the function that an entry calls.
pub struct Passed<'t> {
    pub ty: &'t Type,
    /// Whether a driver passes its leaves, and not the whole.
    pub is_split: bool,
    /// Drivers pass arguments in the order of this.
    pub rank: usize,
}

/// The arguments of a ufunc's body. Drivers pass the inputs, the index, and then the parameters.
pub fn of_body<'t>(arguments: &[Argument], types: &'t [Type]) -> Vec<Passed<'t>> {
    let passed = |(argument, ty): (&Argument, _)| {
        let rank = if argument.is_param { 2 } else { usize::from(argument.is_index) };
        Passed { ty, is_split: argument.is_param, rank }
    };
    arguments.iter().zip(types).map(passed).collect()
}

/// A function that calls `callee` and returns what `give` makes of its `result`, or `callee` itself
/// if that is the same. With no callee, the result is the only argument.
pub fn entry(
    program: &mut Program,
    id: FunctionId,
    callee: Option<&Callee>,
    (passed, result): (&[Passed], &Type),
    give: impl FnOnce(&mut Builder, Vec<Operand>) -> Vec<Operand>,
) -> Callee {
    let mut builder = Builder::default();
    let mut order = Vec::from_iter(0..passed.len());
    order.sort_by_key(|&at| passed[at].rank);
    let mut declared: Vec<Vec<Vec<Operand>>> = vec![Vec::new(); passed.len()];
    for at in order {
        let Passed { ty, is_split, .. } = passed[at];
        let parts =
            if is_split { leaves(ty).iter().map(|leaf| leaf.ty).collect() } else { vec![ty] };
        for part in parts {
            let declare = |slot| Operand::Value(builder.declare(slot));
            declared[at].push(part.slots().into_iter().map(declare).collect());
        }
    }
    let (count, mut values) = (builder.slots.len(), Vec::new());
    for (&Passed { ty, is_split, .. }, parts) in passed.iter().zip(declared) {
        let mut parts = parts.into_iter();
        let mut next = || parts.next().unwrap_or_default();
        values.extend(if is_split { leaves::gather(&mut builder, ty, |_| next()) } else { next() });
    }
    if callee.is_some() {
        values = builder.call(0, values, &result.slots());
    }
    let values = give(&mut builder, values);
    let function = builder.finish(count, values);
    match callee {
        Some(callee) if only_calls(&function) => callee.clone(),
        _ => program.intern(id, Code { function, callees: callee.into_iter().cloned().collect() }),
    }
}

/// Whether it passes on its arguments, and then the results, as they are.
fn only_calls(function: &Function) -> bool {
    let [Statement::Call { results, arguments, .. }, Statement::Return(returned)] =
        &function.body[..]
    else {
        return false;
    };
    arguments.iter().cloned().eq((0..function.arguments).map(Operand::Value))
        && returned.iter().cloned().eq(results.iter().copied().map(Operand::Value))
}
