//! Which operations of a `#[flush_safe]` function may flush subnormals.

use std::collections::BTreeSet;

use crate::{Function, Op, Operand, Scalar, Statement, ValueId};

/// The results of `f32` arithmetic and comparisons, and the changes of sign that only those read.
pub fn flushable(function: &Function) -> BTreeSet<ValueId> {
    let mut survey = Survey::default();
    if function.flush_safe {
        survey.block(function, &function.body);
    }
    &survey.arithmetic | &(&survey.signs - &survey.read_exactly)
}

#[derive(Default)]
struct Survey {
    arithmetic: BTreeSet<ValueId>,
    signs: BTreeSet<ValueId>,
    read_exactly: BTreeSet<ValueId>,
}

impl Survey {
    fn block(&mut self, function: &Function, block: &[Statement]) {
        use Op::{Add, Ceil, Div, Eq, Floor, Fma, Le, Lt, Mul, Rint, Sqrt, Sub, Trunc};
        for statement in block {
            match statement {
                Statement::Let(id, op, operands) => {
                    let is_f32 = operands[0].slot(&function.slots).scalar == Scalar::F32;
                    match op {
                        Add | Sub | Mul | Div | Fma | Sqrt | Floor | Ceil | Trunc | Rint | Eq
                        | Lt | Le
                            if is_f32 =>
                        {
                            self.arithmetic.insert(*id);
                            continue;
                        }
                        Op::Neg | Op::Abs if is_f32 => _ = self.signs.insert(*id),
                        _ => {}
                    }
                    self.read(operands);
                }
                Statement::Variable(_, value)
                | Statement::Assign(_, value)
                | Statement::Store { value, .. } => self.read([value]),
                Statement::Call { arguments: values, .. } | Statement::Return(values) => {
                    self.read(values);
                }
                Statement::If { then, otherwise, .. } => {
                    self.block(function, then);
                    self.block(function, otherwise);
                }
                Statement::Loop(body) => self.block(function, body),
                Statement::Break | Statement::Continue | Statement::Fail(_) => {}
            }
        }
    }

    fn read<'a>(&mut self, operands: impl IntoIterator<Item = &'a Operand>) {
        for operand in operands {
            if let Operand::Value(id) = operand {
                self.read_exactly.insert(*id);
            }
        }
    }
}
