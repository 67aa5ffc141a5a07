//! Sorts statements into those that run once and those that run for each lane.

use std::collections::BTreeSet;
use std::mem::take;
use std::sync::Arc;

use super::Step;
use crate::{Builder, Constant, Op, Operand, Scalar, Slot, Statement, ValueId};

#[derive(Default)]
pub struct Steps {
    /// Its block has the statements that are not sorted yet.
    pub builder: Builder,
    pub varying: BTreeSet<ValueId>,
    /// The block being written.
    pub block: Vec<Step>,
    /// The statements of the next [`Step::Each`]. Uniform ones go ahead of them.
    each: Vec<Statement>,
    /// The lookups that follow it. They wait until one is read, so that neighbours make one cut.
    lookups: Vec<Step>,
}

impl Steps {
    pub fn varies(&mut self, operand: &Operand) -> bool {
        self.sort();
        matches!(operand, Operand::Value(id) if self.varying.contains(id))
    }

    pub fn declare_varying(&mut self, slot: Slot) -> ValueId {
        let id = self.builder.declare(slot);
        self.varying.insert(id);
        id
    }

    pub fn varying_variable(&mut self, initial: Operand) -> ValueId {
        let id = self.builder.variable(initial);
        self.varying.insert(id);
        id
    }

    /// A new varying value that equals `operand`.
    pub fn spread(&mut self, operand: Operand) -> ValueId {
        let id = self.declare_varying(self.builder.slot(&operand));
        self.builder.block.push(Statement::Let(id, Op::Copy, vec![operand]));
        id
    }

    /// The element of a register table at a varying `index`.
    pub fn look_up(&mut self, table: Arc<[Constant]>, index: Operand) -> Operand {
        let (index, result) = (self.spread(index), self.declare_varying(Slot::one(table[0].ty)));
        self.sort();
        self.lookups.push(Step::Lookup { result, table, index });
        Operand::Value(result)
    }

    /// Whether `condition` holds in any lane.
    pub fn any(&mut self, condition: Operand) -> Operand {
        self.sort();
        let id = self.builder.declare(Slot::one(Scalar::Bool));
        let statements = take(&mut self.each);
        self.block.push(Step::Each { statements, any: Some((id, condition)) });
        Operand::Value(id)
    }

    /// Appends a step, after all statements so far.
    pub fn push(&mut self, step: Step) {
        self.flush();
        self.block.push(step);
    }

    pub fn flush(&mut self) {
        self.sort();
        self.cut();
    }

    fn cut(&mut self) {
        if !self.each.is_empty() {
            self.block.push(Step::Each { statements: take(&mut self.each), any: None });
        }
        self.block.append(&mut self.lookups);
    }

    fn sort(&mut self) {
        for statement in take(&mut self.builder.block) {
            let is_awaited = |id| {
                self.lookups
                    .iter()
                    .any(|it| matches!(it, Step::Lookup { result, .. } if *result == id))
            };
            if statement.read().any(is_awaited) {
                self.cut();
            }
            let written = statement.written().iter().copied();
            if statement.read().chain(written).any(|id| self.varying.contains(&id)) {
                self.varying.extend(statement.written());
                self.each.push(statement);
            } else {
                self.block.push(Step::Once(statement));
            }
        }
    }
}
