//! `break`, `continue` and labelled blocks.
//!
//! The IR can leave only its innermost loop. Any other jump sets a flag. Once its target has been
//! lowered, tests of the flag skip whatever lies between the two. So a labelled block costs only
//! branches, and vectorises.

use super::{Lowerer, Value};
use crate::ast::{Expr, Target};
use crate::ir::{Constant, Op, Operand, Slot, Statement, ValueId};
use crate::types::{Scalar, Type};

/// A loop or labelled block that is being lowered.
#[derive(Default)]
pub(super) struct OpenTarget {
    /// Whether it is a loop of the IR, as an unrolled `for` is not.
    is_loop: bool,
    /// The variables that take the value of a `break`.
    results: Vec<ValueId>,
    /// Each kind of jump that comes from afar, with its flag.
    flags: Vec<(Statement, ValueId)>,
}

impl Lowerer<'_> {
    /// Lowers the inside of a target into a block of its own. Gives whether a flag leaves it, too.
    pub(super) fn target(
        &mut self,
        is_loop: bool,
        results: Vec<ValueId>,
        inside: impl FnOnce(&mut Self),
    ) -> (Vec<Statement>, bool) {
        self.targets.push(OpenTarget { is_loop, results, flags: Vec::new() });
        let (mut block, ()) = self.nested(inside);
        let flags = self.targets.pop().unwrap_or_default().flags;
        for (jump, flag) in &flags {
            self.route(&mut block, *flag, is_loop.then_some(jump));
            block.insert(0, Statement::Variable(*flag, Constant::bool(false).into()));
        }
        (block, !flags.is_empty())
    }

    pub(super) fn labeled_block(&mut self, ty: &Type, body: &Expr) -> Option<Value> {
        let (variables, own) = (self.result_variables(&ty.slots()), self.targets.len());
        let mut last = None;
        let (block, is_left) = self.target(false, variables.clone(), |this| {
            last = this.expr(body);
            last.iter().for_each(|value| this.give(own, value.clone()));
        });
        self.builder.block.extend(block);
        if !is_left {
            return last;
        }
        Some(variables.into_iter().map(|variable| self.builder.read(variable)).collect())
    }

    /// Sets the value of a loop or labelled block.
    pub(super) fn give(&mut self, target: Target, value: Value) {
        let assignments = self.targets[target].results.iter().zip(value);
        self.builder.block.extend(assignments.map(|(id, part)| Statement::Assign(*id, part)));
    }

    /// `jump` is a `Break` or a `Continue`.
    pub(super) fn leave(&mut self, target: Target, jump: Statement) -> Option<Value> {
        if self.targets.iter().rposition(|open| open.is_loop) == Some(target) {
            return self.jump(jump);
        }
        let flags = &mut self.targets[target].flags;
        let known = flags.iter().find(|(kind, _)| *kind == jump).map(|(_, flag)| *flag);
        let flag = known.unwrap_or_else(|| {
            let flag = self.builder.declare(Slot::one(Scalar::Bool));
            flags.push((jump, flag));
            flag
        });
        self.jump(Statement::Assign(flag, Constant::bool(true).into()))
    }

    /// Makes `block` end once `flag` is set: by `jump` inside a loop, and otherwise by skipping the
    /// rest. Gives whether it sets the flag.
    fn route(
        &mut self,
        block: &mut Vec<Statement>,
        flag: ValueId,
        jump: Option<&Statement>,
    ) -> bool {
        let (mut rest, mut is_set) = (std::mem::take(block).into_iter(), false);
        while let Some(mut statement) = rest.next() {
            let sets = match &mut statement {
                Statement::Assign(id, _) if *id == flag => {
                    block.extend([statement].into_iter().chain(jump.cloned()));
                    return true;
                }
                Statement::If { then, otherwise, .. } => {
                    self.route(then, flag, jump) | self.route(otherwise, flag, jump)
                }
                Statement::Loop(body) => self.route(body, flag, Some(&Statement::Break)),
                _ => false,
            };
            let is_loop = matches!(statement, Statement::Loop(_));
            block.push(statement);
            is_set |= sets;
            match jump {
                Some(jump) if sets && is_loop => {
                    block.extend(self.on_flag(flag, vec![jump.clone()], Vec::new()))
                }
                None if sets && rest.len() > 0 => {
                    let mut skipped = rest.by_ref().collect();
                    self.route(&mut skipped, flag, None);
                    block.extend(self.on_flag(flag, Vec::new(), skipped));
                }
                _ => {}
            }
        }
        is_set
    }

    fn on_flag(
        &mut self,
        flag: ValueId,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    ) -> [Statement; 2] {
        let read = self.builder.declare(Slot::one(Scalar::Bool));
        [
            Statement::Let(read, Op::Copy, vec![Operand::Value(flag)]),
            Statement::If { condition: Operand::Value(read), is_rare: false, then, otherwise },
        ]
    }
}
