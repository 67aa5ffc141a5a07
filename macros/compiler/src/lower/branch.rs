//! `if`, `&&` and `||`.

use super::{Lowerer, Value};
use crate::ir::{Op, Operand, Shape, Slot, Statement};

/// An arm with at most this many cheap operations is computed without a branch.
const MAX_SPECULATED: usize = 8;

impl Lowerer<'_> {
    pub(super) fn choose(
        &mut self,
        condition: &Operand,
        is_rare: bool,
        then: impl FnOnce(&mut Self) -> Option<Value>,
        otherwise: impl FnOnce(&mut Self) -> Option<Value>,
    ) -> Option<Value> {
        if let Some(truth) = condition.truth() {
            return if truth { then(self) } else { otherwise(self) };
        }
        let (mut then, if_true) = self.nested(then);
        let (mut otherwise, if_false) = self.nested(otherwise);
        let parts = if_true.iter().chain(&if_false).next();
        let slots: Option<Vec<Slot>> =
            parts.map(|parts| parts.iter().map(|part| self.builder.slot(part)).collect());
        if let (Some(if_true), Some(if_false), Some(slots)) = (&if_true, &if_false, &slots)
            && !is_rare
            && self.is_cheap(&then)
            && self.is_cheap(&otherwise)
            && slots.iter().all(|slot| slot.shape == Shape::One)
        {
            self.builder.block.extend(then.into_iter().chain(otherwise));
            return Some(
                if_true
                    .iter()
                    .zip(if_false)
                    .map(|(a, b)| self.builder.select(condition, a, b))
                    .collect(),
            );
        }
        let variables = slots.map(|slots| self.result_variables(&slots));
        for (block, value) in [(&mut then, if_true), (&mut otherwise, if_false)] {
            let assignments = variables.iter().flatten().zip(value.into_iter().flatten());
            block.extend(assignments.map(|(variable, part)| Statement::Assign(*variable, part)));
        }
        self.builder.block.push(Statement::If {
            condition: condition.clone(),
            is_rare,
            then,
            otherwise,
        });
        Some(variables?.into_iter().map(|variable| self.builder.read(variable)).collect())
    }

    pub(super) fn result_variables(&mut self, slots: &[Slot]) -> Vec<usize> {
        slots.iter().map(|&slot| self.builder.variable(Operand::zero(slot))).collect()
    }

    /// Float arithmetic is not cheap: a GPU may guard each operation against subnormals.
    fn is_cheap(&self, block: &[Statement]) -> bool {
        let is_cheap = |statement: &Statement| {
            let Statement::Let(id, op, _) = statement else { return false };
            let slot = self.builder.slots[*id];
            match op {
                Op::Div | Op::Rem | Op::Array | Op::Index => false,
                Op::Copy => slot.shape == Shape::One,
                Op::Neg | Op::Abs | Op::Select | Op::FromBits => true,
                _ => !slot.scalar.is_float(),
            }
        };
        block.len() <= MAX_SPECULATED && block.iter().all(is_cheap)
    }
}
