//! Methods and constructors: a few are primitives, and the rest call the maths library.

use super::{Lowerer, Value};
use crate::ast::Expr;
use crate::ir::{Constant, Op, Operand};
use crate::library::{self, Method};
use crate::types::{Scalar, Type};

impl Lowerer<'_> {
    /// `arguments` starts with the receiver.
    pub(super) fn method(&mut self, name: &str, arguments: &[Expr]) -> Option<Value> {
        let (name, receiver) = (library::canonical(name), self.type_of(&arguments[0]));
        let name = name.as_str();
        if matches!(receiver, Type::Array(..) | Type::Table(_)) {
            let place = self.place(&arguments[0])?;
            let length = self.length(&place, receiver);
            return Some(vec![if name == "len" {
                length
            } else {
                self.builder.with(Op::Eq, &length, 0)
            }]);
        }
        let values = self.exprs(arguments)?.concat();
        // The library multiplies half words, which takes three times the instructions.
        if name == "widening_mul" && *receiver == Scalar::U32.into() {
            return Some(
                [Op::Mul, Op::MulHigh].map(|op| self.builder.op(op, values.clone())).into(),
            );
        }
        let primitive = match receiver.scalar() {
            Some(float) if float.is_float() => self.float_primitive(name, float, &values),
            Some(integer) => self.integer_primitive(name, integer.held(), &values),
            None => None,
        };
        if let Some(value) = primitive {
            return Some(vec![value]);
        }
        let method = Method::find(receiver, name)?;
        let receiver = if method.is_storage { receiver.clone() } else { receiver.held() };
        let (types, result) = (method.arguments(&receiver), method.result(&receiver));
        Some(self.library(library::module(&receiver), name, &types, &result, values))
    }

    pub(super) fn construct(
        &mut self,
        call: &Expr,
        name: &str,
        arguments: &[Expr],
    ) -> Option<Value> {
        let owner = &self.typed.owners[&call.id];
        if Method::find(owner, name).is_some() {
            return self.method(name, arguments);
        }
        let (part, mut values) = (owner.part()?, self.exprs(arguments)?.concat());
        Some(match name {
            "new" => values,
            "i" => [0, 1].map(|number| Constant::from_int(part, number).into()).into(),
            "from" => self.cast(&values, owner),
            "from_bits" if part.is_narrow() => {
                vec![self.narrow(&format!("{part}_from_bits"), values.pop()?, Scalar::F32)]
            }
            "from_bits" => vec![self.builder.op(Op::FromBits, values)],
            _ => self.library("complex", name, &vec![part.into(); values.len()], owner, values),
        })
    }

    fn float_primitive(&mut self, name: &str, ty: Scalar, values: &[Operand]) -> Option<Operand> {
        let (x, builder) = (&values[0], &mut self.builder);
        let op = match name {
            "abs" => Op::Abs,
            "sqrt" => Op::Sqrt,
            "floor" => Op::Floor,
            "ceil" => Op::Ceil,
            "trunc" => Op::Trunc,
            "round_ties_even" => Op::Rint,
            "mul_add" => Op::Fma,
            "is_nan" => Op::IsNan,
            "to_bits" if ty.is_narrow() => {
                return Some(self.narrow(&format!("{ty}_to_bits"), x.clone(), Scalar::U16));
            }
            "to_bits" => Op::ToBits,
            "powi" => return Some(self.constant_power(x, values[1].constant()?.int())),
            "is_infinite" | "is_finite" => {
                let magnitude = builder.unary(Op::Abs, x);
                let bits = builder.unary(Op::ToBits, &magnitude);
                let infinity = Constant::from_float(ty.held(), f64::INFINITY).bits;
                return Some(builder.with(
                    if name == "is_finite" { Op::Lt } else { Op::Eq },
                    &bits,
                    infinity.into(),
                ));
            }
            "is_sign_negative" | "is_sign_positive" => {
                let bits = builder.unary(Op::ToBits, x);
                let signed = builder.convert(&bits, ty.held().signed());
                let is_set = builder.with(Op::Lt, &signed, 0);
                return Some(if name == "is_sign_negative" {
                    is_set
                } else {
                    builder.unary(Op::Not, &is_set)
                });
            }
            "copysign" => {
                let sign = 1 << (ty.held().bits() - 1);
                let [magnitude, sign] = [(x, sign - 1), (&values[1], sign)].map(|(value, mask)| {
                    let bits = builder.unary(Op::ToBits, value);
                    builder.with(Op::And, &bits, mask)
                });
                let bits = builder.binary(Op::Or, &magnitude, &sign);
                return Some(builder.unary(Op::FromBits, &bits));
            }
            _ => return None,
        };
        Some(builder.op(op, values.to_vec()))
    }

    /// Squares and multiplies in the order of the library's `powi`, so both give the same bits.
    fn constant_power(&mut self, base: &Operand, exponent: i128) -> Operand {
        let one: Operand = Constant::from_int(self.builder.scalar(base), 1).into();
        let (mut square, mut product, mut rest) = (base.clone(), None, exponent.abs());
        while rest > 0 {
            if rest % 2 == 1 {
                product = Some(product.map_or(square.clone(), |so_far| {
                    self.builder.binary(Op::Mul, &so_far, &square)
                }));
            }
            rest /= 2;
            if rest > 0 {
                square = self.builder.binary(Op::Mul, &square, &square);
            }
        }
        let product = product.unwrap_or(one.clone());
        if exponent < 0 { self.builder.binary(Op::Div, &one, &product) } else { product }
    }

    fn integer_primitive(&mut self, name: &str, ty: Scalar, values: &[Operand]) -> Option<Operand> {
        let x = &values[0];
        let op = match name {
            "is_nan" => return Some(Constant::bool(false).into()),
            "abs" if !ty.is_signed() => return Some(x.clone()),
            "pow" | "wrapping_pow" => {
                return Some(self.constant_power(x, values[1].constant()?.int()));
            }
            "wrapping_neg" => return Some(self.negate(x)),
            "unbounded_shl" => return Some(self.shift(Op::Shl, x, &values[1])),
            "unbounded_shr" => return Some(self.shift(Op::Shr, x, &values[1])),
            "count_ones" => return Some(self.count_bits(Op::CountOnes, ty, x)),
            "leading_zeros" => return Some(self.count_bits(Op::LeadingZeros, ty, x)),
            "trailing_zeros" => return Some(self.count_bits(Op::TrailingZeros, ty, x)),
            "cast_signed" => Op::Convert(ty.signed()),
            "cast_unsigned" => Op::Convert(ty.unsigned()),
            "wrapping_add" => Op::Add,
            "wrapping_sub" => Op::Sub,
            "wrapping_mul" => Op::Mul,
            "wrapping_div" => Op::Div,
            "wrapping_rem" => Op::Rem,
            _ => return None,
        };
        Some(self.builder.op(op, values.to_vec()))
    }

    fn count_bits(&mut self, op: Op, ty: Scalar, value: &Operand) -> Operand {
        let builder = &mut self.builder;
        let wide = if ty.bits() == 64 { Scalar::U64 } else { Scalar::U32 };
        let unsigned = builder.convert(value, ty.unsigned());
        let mut widened = builder.convert(&unsigned, wide);
        if op == Op::TrailingZeros {
            // A bit just past the width stops the count there.
            widened = builder.with(Op::Or, &widened, 1 << ty.bits());
        }
        let count = builder.unary(op, &widened);
        let padding = if op == Op::LeadingZeros { wide.bits() - ty.bits() } else { 0 };
        builder.with(Op::Sub, &count, padding.into())
    }
}
