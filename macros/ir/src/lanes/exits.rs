//! Moves the work that is done on the way out of a loop to after the loop.
//!
//! Under masks, every arm runs in every trip. An arm that ends in `break` or `return` is taken only
//! once, so it need only save what it reads, and set a flag that is tested after the loop.

use std::collections::BTreeSet;
use std::mem::take;

use crate::{Builder, Constant, Function, Op, Operand, Statement, ValueId, common_path};

/// A lighter arm costs no more than saving what it reads.
const WORTH_MOVING: usize = 8;

/// Roughly how many simple operations a block's common path takes.
pub fn weight(block: &[Statement]) -> usize {
    let weight = |statement: &Statement| match statement {
        Statement::Call { .. } | Statement::Loop(_) => 14,
        Statement::Let(_, Op::Div | Op::Rem | Op::Sqrt, _) => 8,
        _ => 1,
    };
    common_path(block).into_iter().map(weight).sum()
}

/// In the result, a saved value is defined a second time after its loop, under the same number.
pub fn with_exits_moved(function: &Function) -> Function {
    let mut builder = Builder { slots: function.slots.clone(), block: Vec::new() };
    let body = rewritten(&mut builder, function.body.clone());
    Function { slots: builder.slots, body, results: function.results.clone(), ..*function }
}

fn rewritten(builder: &mut Builder, block: Vec<Statement>) -> Vec<Statement> {
    let outer = take(&mut builder.block);
    for mut statement in block {
        let mut after = Vec::new();
        match &mut statement {
            Statement::If { then, otherwise, .. } => {
                for arm in [then, otherwise] {
                    *arm = rewritten(builder, take(arm));
                }
            }
            Statement::Loop(body) => {
                *body = rewritten(builder, take(body));
                Mover { inner: defined(body), builder, after: &mut after }.arms(body);
            }
            _ => {}
        }
        builder.block.push(statement);
        builder.block.extend(after);
    }
    std::mem::replace(&mut builder.block, outer)
}

/// The values and variables that a block's common path defines.
#[derive(Default)]
struct Defined {
    all: BTreeSet<ValueId>,
    variables: BTreeSet<ValueId>,
}

fn defined(block: &[Statement]) -> Defined {
    let mut defined = Defined::default();
    for statement in common_path(block) {
        match statement {
            Statement::Assign(..) | Statement::Store { .. } => continue,
            Statement::Variable(id, _) => _ = defined.variables.insert(*id),
            _ => {}
        }
        defined.all.extend(statement.written());
    }
    defined
}

/// Whether an arm always leaves the loop, and by no `break` but a final one.
fn leaves(arm: &[Statement]) -> bool {
    fn jumps(statement: &Statement) -> bool {
        match statement {
            Statement::If { then, otherwise, .. } => then.iter().chain(otherwise).any(jumps),
            other => matches!(other, Statement::Break | Statement::Continue),
        }
    }
    matches!(arm, [rest @ .., Statement::Break | Statement::Return(_)] if !rest.iter().any(jumps))
}

struct Mover<'a> {
    /// Its block goes before the loop.
    builder: &'a mut Builder,
    inner: Defined,
    after: &'a mut Vec<Statement>,
}

impl Mover<'_> {
    fn arms(&mut self, block: &mut [Statement]) {
        for statement in block {
            let Statement::If { is_rare, then, otherwise, .. } = statement else { continue };
            for arm in [then, otherwise].into_iter().skip(usize::from(*is_rare)) {
                if leaves(arm) && weight(arm) >= WORTH_MOVING {
                    *arm = self.moved(take(arm));
                } else {
                    self.arms(arm);
                }
            }
        }
    }

    /// Puts an arm after the loop, and gives what stands in its place.
    fn moved(&mut self, mut arm: Vec<Statement>) -> Vec<Statement> {
        arm.pop_if(|last| *last == Statement::Break);
        let mentioned = common_path(&arm)
            .into_iter()
            .flat_map(|statement| statement.read().chain(statement.written().iter().copied()));
        let needed = &(&BTreeSet::from_iter(mentioned) & &self.inner.all) - &defined(&arm).all;

        let (mut saves, mut then) = (Vec::new(), Vec::new());
        for id in needed {
            let saved = self.builder.variable(Operand::zero(self.builder.slots[id]));
            let current = self.copy(id, &mut saves);
            saves.push(Statement::Assign(saved, current));
            let restored = self.copy(saved, &mut then);
            then.push(match self.inner.variables.contains(&id) {
                true => Statement::Variable(id, restored),
                false => Statement::Let(id, Op::Copy, vec![restored]),
            });
        }
        let is_taken = self.builder.variable(Constant::bool(false).into());
        saves.extend([Statement::Assign(is_taken, Constant::bool(true).into()), Statement::Break]);

        let mut test = Vec::new();
        let condition = self.copy(is_taken, &mut test);
        then.extend(arm);
        test.push(Statement::If { condition, is_rare: false, then, otherwise: Vec::new() });
        self.after.extend(test);
        saves
    }

    fn copy(&mut self, id: ValueId, block: &mut Vec<Statement>) -> Operand {
        let copy = self.builder.declare(self.builder.slots[id]);
        block.push(Statement::Let(copy, Op::Copy, vec![Operand::Value(id)]));
        Operand::Value(copy)
    }
}
