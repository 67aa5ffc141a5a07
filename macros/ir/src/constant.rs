//! Numbers known at compile time.

use crate::Scalar;

/// A value of a held type. Equality compares bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constant {
    pub ty: Scalar,
    /// Zero above the type's width.
    pub bits: u64,
}

impl Constant {
    pub fn bool(value: bool) -> Constant {
        Constant { ty: Scalar::Bool, bits: value.into() }
    }

    pub fn u32(value: u32) -> Constant {
        Constant { ty: Scalar::U32, bits: value.into() }
    }

    /// `value as ty`.
    pub fn from_int(ty: Scalar, value: i128) -> Constant {
        let ty = ty.held();
        match ty {
            Scalar::F32 => Constant::f32(value as f32),
            Scalar::F64 => Constant::from_float(ty, value as f64),
            _ => Constant { ty, bits: value as u64 & (u64::MAX >> (64 - ty.bits())) },
        }
    }

    /// `value as ty`, where a 16-bit float is held unrounded.
    pub fn from_float(ty: Scalar, value: f64) -> Constant {
        match ty.held() {
            Scalar::F32 => Constant::f32(value as f32),
            Scalar::F64 => Constant { ty, bits: value.to_bits() },
            _ => Constant::from_int(ty, (value as i128).clamp(ty.range().0, ty.range().1)),
        }
    }

    pub fn f32(value: f32) -> Constant {
        Constant { ty: Scalar::F32, bits: value.to_bits().into() }
    }

    /// The nearest value of the float type `ty`, rounding once.
    pub fn rounded(ty: Scalar, value: f64) -> Constant {
        if !ty.is_narrow() || !value.is_finite() {
            return Constant::from_float(ty, value);
        }
        let (digits, max_exp) = ty.format();
        let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).max(2 - max_exp);
        let spacing = 2.0_f64.powi(exponent + 1 - digits);
        let nearest = (value / spacing).round_ties_even() * spacing;
        let overflows = nearest.abs() >= 2.0_f64.powi(max_exp);
        Constant::from_float(ty, if overflows { f64::INFINITY.copysign(value) } else { nearest })
    }

    /// The value of an integer or `bool`.
    pub fn int(self) -> i128 {
        let unused = 128 - self.ty.bits();
        if self.ty.is_signed() {
            (i128::from(self.bits) << unused) >> unused
        } else {
            self.bits.into()
        }
    }

    /// The value of a float.
    pub fn float(self) -> f64 {
        match self.ty {
            Scalar::F32 => f32::from_bits(self.bits as u32).into(),
            _ => f64::from_bits(self.bits),
        }
    }
}
