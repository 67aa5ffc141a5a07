//! Appends statements to a function, folding what it can.

use crate::fold::{float_of_width, fold};
use crate::{Constant, Function, Op, Operand, Scalar, Shape, Slot, Statement, ValueId};

#[derive(Default)]
pub struct Builder {
    pub slots: Vec<Slot>,
    /// The block being written.
    pub block: Vec<Statement>,
}

impl Builder {
    pub fn declare(&mut self, slot: Slot) -> ValueId {
        self.slots.push(slot);
        self.slots.len() - 1
    }

    pub fn slot(&self, operand: &Operand) -> Slot {
        operand.slot(&self.slots)
    }

    pub fn scalar(&self, operand: &Operand) -> Scalar {
        self.slot(operand).scalar
    }

    pub fn op(&mut self, op: Op, operands: Vec<Operand>) -> Operand {
        if let Some(folded) = fold(op, &operands) {
            return folded;
        }
        let first = self.slot(&operands[0]);
        let slot = match op {
            Op::Convert(to) if to == first.scalar => return operands[0].clone(),
            Op::Convert(to) => Slot::one(to),
            Op::IsNan | Op::Eq | Op::Lt | Op::Le => Slot::one(Scalar::Bool),
            Op::CountOnes | Op::LeadingZeros | Op::TrailingZeros | Op::Len => {
                Slot::one(Scalar::U32)
            }
            Op::Select => self.slot(&operands[1]),
            Op::ToBits => Slot::one(first.scalar.unsigned()),
            Op::FromBits => Slot::one(float_of_width(first.scalar)),
            Op::Array => Slot { shape: Shape::Array(operands.len() as u32), ..first },
            Op::Index => Slot::one(first.scalar),
            _ => first,
        };
        let id = self.declare(slot);
        self.block.push(Statement::Let(id, op, operands));
        Operand::Value(id)
    }

    pub fn unary(&mut self, op: Op, a: &Operand) -> Operand {
        self.op(op, vec![a.clone()])
    }

    pub fn binary(&mut self, op: Op, a: &Operand, b: &Operand) -> Operand {
        self.op(op, vec![a.clone(), b.clone()])
    }

    /// `a op number`, with the number in `a`'s type.
    pub fn with(&mut self, op: Op, a: &Operand, number: i128) -> Operand {
        let ty = if matches!(op, Op::Shl | Op::Shr) { Scalar::U32 } else { self.scalar(a) };
        self.binary(op, a, &Constant::from_int(ty, number).into())
    }

    pub fn convert(&mut self, a: &Operand, to: Scalar) -> Operand {
        self.unary(Op::Convert(to.held()), a)
    }

    pub fn select(
        &mut self,
        condition: &Operand,
        if_true: &Operand,
        if_false: &Operand,
    ) -> Operand {
        if self.scalar(if_true) == Scalar::Bool && if_true != if_false {
            let (op, is_inverted, other) = match (if_true.truth(), if_false.truth()) {
                (Some(true), _) => (Op::Or, false, if_false),
                (_, Some(false)) => (Op::And, false, if_true),
                (Some(false), _) => (Op::And, true, if_false),
                (_, Some(true)) => (Op::Or, true, if_true),
                (None, None) => {
                    return self
                        .op(Op::Select, [condition, if_true, if_false].map(Clone::clone).into());
                }
            };
            let condition =
                if is_inverted { self.unary(Op::Not, condition) } else { condition.clone() };
            return self.binary(op, &condition, other);
        }
        self.op(Op::Select, [condition, if_true, if_false].map(Clone::clone).into())
    }

    /// Joins bools with `And` or `Or`.
    pub fn combine(&mut self, op: Op, conditions: &[Operand]) -> Operand {
        let neutral = Constant::bool(op == Op::And).into();
        conditions.iter().fold(neutral, |joined, next| self.binary(op, &joined, next))
    }

    pub fn variable(&mut self, initial: Operand) -> ValueId {
        let id = self.declare(self.slot(&initial));
        self.block.push(Statement::Variable(id, initial));
        id
    }

    pub fn read(&mut self, variable: ValueId) -> Operand {
        self.unary(Op::Copy, &Operand::Value(variable))
    }

    /// Calls entry `callee` of the list that is kept beside the function.
    pub fn call(
        &mut self,
        callee: usize,
        arguments: Vec<Operand>,
        results: &[Slot],
    ) -> Vec<Operand> {
        let results: Vec<ValueId> = results.iter().map(|&slot| self.declare(slot)).collect();
        let values = results.iter().copied().map(Operand::Value).collect();
        self.block.push(Statement::Call { results, callee, arguments });
        values
    }

    /// The function that returns `results`. Its arguments are the first `arguments` values.
    pub fn finish(mut self, arguments: usize, results: Vec<Operand>) -> Function {
        let types = results.iter().map(|result| self.slot(result)).collect();
        self.block.push(Statement::Return(results));
        Function {
            slots: self.slots,
            arguments,
            results: types,
            body: self.block,
            flush_safe: false,
        }
    }

    /// The scalars of an array; any other operand is its own only scalar.
    pub fn elements(&mut self, operand: &Operand) -> Vec<Operand> {
        match self.slot(operand).shape {
            Shape::Array(length) => (0..length)
                .map(|at| self.binary(Op::Index, operand, &Constant::u32(at).into()))
                .collect(),
            Shape::One | Shape::Table => vec![operand.clone()],
        }
    }

    /// The inverse of [`Builder::elements`].
    pub fn gather(&mut self, slot: Slot, mut elements: Vec<Operand>) -> Operand {
        match slot.shape {
            Shape::Array(_) => self.op(Op::Array, elements),
            Shape::One | Shape::Table => elements.swap_remove(0),
        }
    }
}
