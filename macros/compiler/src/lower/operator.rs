//! Operators, on scalars and on the two parts of complex numbers.

use super::{Lowerer, Value};
use crate::ast::Operator;
use crate::ir::{Constant, Op, Operand};
use crate::types::{Scalar, Type};

impl Lowerer<'_> {
    pub(super) fn operator(&mut self, operator: Operator, a: &[Operand], b: &[Operand]) -> Value {
        let scalar = self.builder.scalar(&a[0]);
        let op = match operator {
            Operator::Eq => return vec![self.equal(a, b)],
            Operator::Ne => {
                let equal = self.equal(a, b);
                return vec![self.builder.unary(Op::Not, &equal)];
            }
            Operator::Lt => return vec![self.ordered(Op::Lt, a, b)],
            Operator::Le => return vec![self.ordered(Op::Le, a, b)],
            Operator::Gt => return vec![self.ordered(Op::Lt, b, a)],
            Operator::Ge => return vec![self.ordered(Op::Le, b, a)],
            Operator::Shl => return vec![self.shift(Op::Shl, &a[0], &b[0])],
            Operator::Shr => return vec![self.shift(Op::Shr, &a[0], &b[0])],
            Operator::Rem if scalar.is_float() => {
                let ty = Type::from(scalar);
                return self.library(
                    "real",
                    "fmod",
                    &[ty.clone(), ty.clone()],
                    &ty,
                    [a, b].concat(),
                );
            }
            Operator::Add => Op::Add,
            Operator::Sub => Op::Sub,
            Operator::Mul => Op::Mul,
            Operator::Div => Op::Div,
            Operator::Rem => Op::Rem,
            Operator::BitAnd => Op::And,
            Operator::BitOr => Op::Or,
            Operator::BitXor => Op::Xor,
        };
        self.arithmetic(op, a, b)
    }

    /// With a real on one side, this does what `num-complex` does.
    fn arithmetic(&mut self, op: Op, a: &[Operand], b: &[Operand]) -> Value {
        let scalar = self.builder.scalar(&a[0]);
        let zero = Constant::from_int(scalar, 0).into();
        let mut apply = |op, a: &Operand, b: &Operand| self.builder.binary(op, a, b);
        match (op, a, b) {
            (Op::Mul, [a, b], [c, d]) => {
                let [ac, bd, ad, bc] =
                    [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| apply(Op::Mul, x, y));
                vec![apply(Op::Sub, &ac, &bd), apply(Op::Add, &ad, &bc)]
            }
            (Op::Div, _, [_, _]) => {
                let (ty, imaginary) = (Type::complex(scalar), a.get(1).unwrap_or(&zero));
                let arguments = [&a[0], imaginary, &b[0], &b[1]].map(Clone::clone).into();
                self.library("complex", "div", &[ty.clone(), ty.clone()], &ty, arguments)
            }
            (Op::Mul | Op::Div, [re, im], [x]) => vec![apply(op, re, x), apply(op, im, x)],
            (Op::Mul, [x], [re, im]) => vec![apply(op, x, re), apply(op, x, im)],
            (Op::Sub, [x], [re, im]) => vec![apply(op, x, re), apply(op, &zero, im)],
            (_, [re, im], [x]) | (_, [x], [re, im]) => vec![apply(op, re, x), im.clone()],
            _ => a.iter().zip(b).map(|(a, b)| apply(op, a, b)).collect(),
        }
    }

    pub(super) fn negate(&mut self, value: &Operand) -> Operand {
        match self.builder.scalar(value) {
            float if float.is_float() => self.builder.unary(Op::Neg, value),
            integer => self.builder.binary(Op::Sub, &Constant::from_int(integer, 0).into(), value),
        }
    }

    pub(super) fn equal(&mut self, a: &[Operand], b: &[Operand]) -> Operand {
        if self.builder.scalar(&a[0]) == Scalar::Bool {
            let differ = self.builder.binary(Op::Xor, &a[0], &b[0]);
            return self.builder.unary(Op::Not, &differ);
        }
        let parts: Value =
            a.iter().zip(b).map(|(a, b)| self.builder.binary(Op::Eq, a, b)).collect();
        self.builder.combine(Op::And, &parts)
    }

    /// `a < b` or `a <= b`. As in NumPy, a complex number with a NaN in either part is unordered.
    pub(super) fn ordered(&mut self, op: Op, a: &[Operand], b: &[Operand]) -> Operand {
        let builder = &mut self.builder;
        if let ([a_re, a_im], [b_re, b_im]) = (a, b) {
            let nans = [a_im, b_im].map(|part| builder.unary(Op::IsNan, part));
            let has_nan = builder.combine(Op::Or, &nans);
            let by_real = [builder.binary(Op::Lt, a_re, b_re), builder.unary(Op::Not, &has_nan)];
            let by_imaginary = [builder.binary(Op::Eq, a_re, b_re), builder.binary(op, a_im, b_im)];
            let either = [by_real, by_imaginary].map(|both| builder.combine(Op::And, &both));
            builder.combine(Op::Or, &either)
        } else if builder.scalar(&a[0]) == Scalar::Bool {
            let is_false = builder.unary(Op::Not, &a[0]);
            builder.binary(if op == Op::Lt { Op::And } else { Op::Or }, &is_false, &b[0])
        } else {
            builder.binary(op, &a[0], &b[0])
        }
    }

    /// A count outside the width shifts everything out.
    pub(super) fn shift(&mut self, op: Op, value: &Operand, count: &Operand) -> Operand {
        let builder = &mut self.builder;
        let (ty, count_ty) = (builder.scalar(value), builder.scalar(count));
        let width = i128::from(ty.bits());
        let count = builder.convert(count, count_ty.unsigned());
        let is_inside = builder.with(Op::Lt, &count, width);
        let count = builder.convert(&count, Scalar::U32);
        if op == Op::Shr && ty.is_signed() {
            let count = builder.select(&is_inside, &count, &Constant::u32(ty.bits() - 1).into());
            return builder.binary(op, value, &count);
        }
        let count = builder.with(Op::And, &count, width - 1);
        let shifted = builder.binary(op, value, &count);
        builder.select(&is_inside, &shifted, &Constant::from_int(ty, 0).into())
    }
}
