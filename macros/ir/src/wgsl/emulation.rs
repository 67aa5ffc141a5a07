//! 64-bit values for a device that lacks their types. Each is a `vec2<u32>`, the low word first, and each
//! operation is a call of one of the prelude's `soft_` primitives.

use super::{Writer, clamped, integer_cast, register};
use crate::{Op, Scalar};

/// The type of an emulated value.
pub(super) const WORDS: &str = "vec2<u32>";

pub(super) fn constant(bits: u64) -> String {
    format!("vec2({}u, {}u)", bits as u32, bits >> 32)
}

impl Writer<'_> {
    pub(super) fn is_emulated(&self, ty: Scalar) -> bool {
        self.emulates && ty.bits() == 64
    }

    /// An operation from `ty` to `to`, of which one is emulated, unless WGSL spells it as for any type.
    pub(super) fn emulated(op: Op, ty: Scalar, to: Scalar, values: &[String]) -> Option<String> {
        use Op::*;
        let a = &values[0];
        let call = |name: String| format!("soft_{name}({})", values.join(", "));
        let named = |ty: Scalar| call(format!("{}_{ty}", format!("{op:?}").to_lowercase()));
        Some(match op {
            Copy | Select | Array | Index | Len | Not | And | Or | Xor => return None,
            ToBits | FromBits => a.clone(),
            Convert(_) if ty.is_float() || to.is_float() => {
                clamped(to, call(format!("{}_from_{}", register(to), register(ty))))
            }
            Convert(_) if to.bits() < 64 => integer_cast(&format!("{a}.x"), Scalar::U32, to),
            Convert(_) if ty.bits() == 64 => a.clone(),
            Convert(_) => call(format!("u64_from_{}", register(ty))),
            IsNan => call("is_nan_f64".into()),
            CountOnes => call("count_ones".into()),
            LeadingZeros => call("leading_zeros".into()),
            TrailingZeros => call("trailing_zeros".into()),
            // The sign makes no difference to these.
            Add | Sub | Mul | Shl | Eq if ty.is_integer() => named(Scalar::U64),
            _ => named(ty),
        })
    }
}
