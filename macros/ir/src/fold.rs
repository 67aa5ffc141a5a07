//! Evaluates operations whose result is known at compile time.

use crate::{Constant, Op, Operand, Scalar};

/// The result of `op`, if it needs no statement. No rule here changes a float's bits.
pub fn fold(op: Op, operands: &[Operand]) -> Option<Operand> {
    let constants: Option<Vec<Constant>> = operands.iter().map(Operand::constant).collect();
    match (op, operands, constants) {
        (Op::Copy, [known @ (Operand::Constant(_) | Operand::Array(_))], _) => Some(known.clone()),
        (Op::Array, _, Some(elements)) => Some(Operand::Array(elements.into())),
        (Op::Index, [Operand::Array(all), Operand::Constant(index)], _) => {
            all.get(index.bits as usize).map(|&element| element.into())
        }
        (Op::Select, [condition, if_true, if_false], _) => match condition.truth() {
            Some(truth) => Some(if truth { if_true } else { if_false }.clone()),
            None => (if_true == if_false).then(|| if_true.clone()),
        },
        (_, _, Some(constants)) if constants[0].ty.is_float() => {
            on_floats(op, &constants).map(Into::into)
        }
        (_, _, Some(constants)) => on_integers(op, &constants).map(Into::into),
        (_, [a, b], None) => with_neutral(op, a, b).or_else(|| match op {
            Op::Add | Op::Mul | Op::And | Op::Or | Op::Xor => with_neutral(op, b, a),
            _ => None,
        }),
        _ => None,
    }
}

/// Integer and bool identities such as `x + 0` and `x & false`.
fn with_neutral(op: Op, value: &Operand, other: &Operand) -> Option<Operand> {
    let constant = other.constant().filter(|constant| !constant.ty.is_float())?;
    let is_all_ones = constant == Constant::from_int(constant.ty, -1);
    match (op, constant.bits) {
        (Op::Add | Op::Sub | Op::Or | Op::Xor | Op::Shl | Op::Shr, 0) | (Op::Mul | Op::Div, 1) => {
            Some(value.clone())
        }
        (Op::And | Op::Mul | Op::Div | Op::Rem, 0) => Some(other.clone()),
        (Op::And, _) if is_all_ones => Some(value.clone()),
        (Op::Or, _) if is_all_ones => Some(other.clone()),
        _ => None,
    }
}

fn on_integers(op: Op, operands: &[Constant]) -> Option<Constant> {
    let Constant { ty, bits } = operands[0];
    let (a, b) = (operands[0].int(), operands.get(1).map_or(0, |b| b.int()));
    let value = match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a.wrapping_mul(b),
        Op::MulHigh => (a * b) >> 32,
        Op::Div => a.checked_div(b).unwrap_or(0),
        Op::Rem => a.checked_rem(b).unwrap_or(0),
        Op::Not => !a,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shl => a << b,
        Op::Shr => a >> b,
        Op::CountOnes => return Some(Constant::u32(bits.count_ones())),
        Op::LeadingZeros => return Some(Constant::u32(bits.leading_zeros() + ty.bits() - 64)),
        Op::TrailingZeros => return Some(Constant::u32(bits.trailing_zeros().min(ty.bits()))),
        Op::Eq => return Some(Constant::bool(a == b)),
        Op::Lt => return Some(Constant::bool(a < b)),
        Op::Le => return Some(Constant::bool(a <= b)),
        Op::Convert(to) => return Some(Constant::from_int(to, a)),
        Op::FromBits => return Some(Constant { ty: float_of_width(ty), bits }),
        _ => return None,
    };
    Some(Constant::from_int(ty, value))
}

/// `f32` arithmetic is done in `f64`, which is wide enough for the second rounding to be harmless.
fn on_floats(op: Op, operands: &[Constant]) -> Option<Constant> {
    let Constant { ty, bits } = operands[0];
    let [a, b, c] = [0, 1, 2].map(|at| operands.get(at).map_or(0.0, |operand| operand.float()));
    let sign = 1 << (ty.bits() - 1);
    let value = match op {
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        Op::Sqrt => a.sqrt(),
        Op::Fma if ty == Scalar::F32 => libm::fmaf(a as f32, b as f32, c as f32).into(),
        Op::Fma => libm::fma(a, b, c),
        Op::Floor => a.floor(),
        Op::Ceil => a.ceil(),
        Op::Trunc => a.trunc(),
        Op::Rint => a.round_ties_even(),
        Op::Neg => return Some(Constant { ty, bits: bits ^ sign }),
        Op::Abs => return Some(Constant { ty, bits: bits & !sign }),
        Op::IsNan => return Some(Constant::bool(a.is_nan())),
        Op::Eq => return Some(Constant::bool(a == b)),
        Op::Lt => return Some(Constant::bool(a < b)),
        Op::Le => return Some(Constant::bool(a <= b)),
        Op::Convert(to) => return Some(Constant::from_float(to, a)),
        Op::ToBits => return Some(Constant { ty: ty.unsigned(), bits }),
        _ => return None,
    };
    // The sign of a computed NaN depends on the machine that runs the compiler.
    Some(Constant::from_float(ty, if value.is_nan() { f64::NAN } else { value }))
}

pub fn float_of_width(unsigned: Scalar) -> Scalar {
    if unsigned == Scalar::U32 { Scalar::F32 } else { Scalar::F64 }
}
