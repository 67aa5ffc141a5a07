//! `if`, `&&`, `||` and `match`.

use super::{Lowerer, Value};
use crate::ast::{Arm, Expr, Pattern};
use crate::ir::{Constant, Op, Operand, Shape, Slot, Statement};

/// An arm with at most this many cheap operations is computed without a branch.
const MAX_SPECULATED: usize = 8;

/// Longer runs of arms are halved, which keeps the nesting shallow.
const MAX_CHAINED_ARMS: usize = 8;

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

    pub(super) fn match_arms(
        &mut self,
        whole: &Expr,
        matched: &Expr,
        arms: &[Arm],
    ) -> Option<Value> {
        let (ty, value) = (self.type_of(matched), self.expr(matched)?);
        let (mut tested, mut bounds) = (Vec::new(), Vec::new());
        for arm in arms {
            self.bind(&arm.pattern, ty, value.clone());
            tested.push((self.test(&arm.pattern, ty, &value, &mut bounds)?, arm));
        }
        let is_unguarded = |(_, arm): &&(Operand, &Arm)| arm.guard.is_none();
        if !tested.iter().filter(is_unguarded).any(|(test, _)| test.truth() == Some(true)) {
            let patterns: Vec<&Pattern> =
                tested.iter().filter(is_unguarded).map(|(_, arm)| &arm.pattern).collect();
            self.check_coverage(whole.site, &patterns, ty, &bounds)?;
        }
        let last = tested.iter().rposition(|arm| is_unguarded(&arm))?;
        self.first_match(&tested[..=last])
    }

    /// One of `arms` is known to match, and the last has no guard.
    fn first_match(&mut self, arms: &[(Operand, &Arm)]) -> Option<Value> {
        let (front, back) = arms.split_at(arms.len() / 2);
        if arms.len() > MAX_CHAINED_ARMS && front.iter().all(|(_, arm)| arm.guard.is_none()) {
            let tests: Value = front.iter().map(|(test, _)| test.clone()).collect();
            let is_in_front = self.builder.combine(Op::Or, &tests);
            return self.choose(
                &is_in_front,
                false,
                |this| this.first_match(front),
                |this| this.first_match(back),
            );
        }
        let ((test, arm), rest) = arms.split_first()?;
        if rest.is_empty() {
            return self.expr(&arm.value);
        }
        let condition = match &arm.guard {
            Some(guard) => {
                let never = |_: &mut Self| Some(vec![Constant::bool(false).into()]);
                self.choose(test, false, |this| this.expr(guard), never)?.pop()?
            }
            None => test.clone(),
        };
        self.choose(&condition, false, |this| this.expr(&arm.value), |this| this.first_match(rest))
    }
}
