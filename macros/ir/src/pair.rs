//! Makes a branch-free function compute two elements, taking turns at each operation.
//!
//! A long body is one chain of dependent operations, and a processor cannot look far enough ahead to
//! overlap it with the next. LLVM would not interleave such a loop itself. A kernel that wants only
//! one element drops the second, whose operations are then dead code.

use crate::{Function, Operand, Slot, Statement, ValueId};

const SIDES: [usize; 2] = [0, 1];

/// `function`, with each argument and result followed by its twin. Its callees must be paired too.
pub fn paired(function: &Function) -> Function {
    let twice = |slots: &[Slot]| slots.iter().flat_map(|&slot| [slot; 2]).collect();
    Function {
        slots: twice(&function.slots),
        arguments: 2 * function.arguments,
        results: twice(&function.results),
        body: function.body.iter().flat_map(statements).collect(),
        flush_safe: function.flush_safe,
    }
}

fn statements(statement: &Statement) -> Vec<Statement> {
    let both = |operands: &[Operand]| {
        operands.iter().flat_map(|one| SIDES.map(|side| operand(one, side))).collect()
    };
    match statement {
        Statement::Let(id, op, operands) => Vec::from(SIDES.map(|side| {
            let operands = operands.iter().map(|one| operand(one, side)).collect();
            Statement::Let(value(*id, side), *op, operands)
        })),
        Statement::Call { results, callee, arguments } => vec![Statement::Call {
            results: results.iter().flat_map(|&id| SIDES.map(|side| value(id, side))).collect(),
            callee: *callee,
            arguments: both(arguments),
        }],
        Statement::Return(results) => vec![Statement::Return(both(results))],
        _ => unreachable!("a branch-free function has no variables and no control flow"),
    }
}

fn value(id: ValueId, side: usize) -> ValueId {
    2 * id + side
}

fn operand(operand: &Operand, side: usize) -> Operand {
    match operand {
        Operand::Value(id) => Operand::Value(value(*id, side)),
        constant => constant.clone(),
    }
}
