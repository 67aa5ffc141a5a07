//! Associated constants, such as `T::PI` and `u8::MAX`.

use std::f64::consts;

use crate::ir::Constant;
use crate::types::{Scalar, Type};

/// None of these lies near enough to a tie for the second rounding, to `f32`, to matter.
const MATHEMATICAL: [(&str, f64); 21] = [
    ("E", consts::E),
    ("EULER_GAMMA", consts::EULER_GAMMA),
    ("FRAC_1_PI", consts::FRAC_1_PI),
    ("FRAC_1_SQRT_2", consts::FRAC_1_SQRT_2),
    ("FRAC_2_PI", consts::FRAC_2_PI),
    ("FRAC_2_SQRT_PI", consts::FRAC_2_SQRT_PI),
    ("FRAC_PI_2", consts::FRAC_PI_2),
    ("FRAC_PI_3", consts::FRAC_PI_3),
    ("FRAC_PI_4", consts::FRAC_PI_4),
    ("FRAC_PI_6", consts::FRAC_PI_6),
    ("FRAC_PI_8", consts::FRAC_PI_8),
    ("GOLDEN_RATIO", consts::GOLDEN_RATIO),
    ("LN_10", consts::LN_10),
    ("LN_2", consts::LN_2),
    ("LOG10_2", consts::LOG10_2),
    ("LOG10_E", consts::LOG10_E),
    ("LOG2_10", consts::LOG2_10),
    ("LOG2_E", consts::LOG2_E),
    ("PI", consts::PI),
    ("SQRT_2", consts::SQRT_2),
    ("TAU", consts::TAU),
];

pub struct Associated {
    pub name: &'static str,
    pub ty: Type,
    /// One scalar, or the parts of a complex number.
    pub value: Vec<Constant>,
}

pub fn find(owner: &Type, name: &str) -> Option<Associated> {
    all(owner).into_iter().find(|constant| constant.name == name)
}

pub fn all(owner: &Type) -> Vec<Associated> {
    match (owner, owner.part()) {
        (Type::Complex(_), Some(part)) => of_complex(part),
        (_, Some(scalar)) if scalar.is_float() => of_float(scalar),
        (_, Some(scalar)) => of_integer(scalar),
        _ => Vec::new(),
    }
}

fn integer(name: &'static str, ty: Scalar, value: i128) -> Associated {
    Associated { name, ty: ty.into(), value: vec![Constant::from_int(ty, value)] }
}

fn of_integer(ty: Scalar) -> Vec<Associated> {
    let (min, max) = ty.range();
    let own = [("MIN", min), ("MAX", max), ("ZERO", 0), ("ONE", 1)];
    let own = own.map(|(name, value)| integer(name, ty, value));
    own.into_iter().chain([integer("BITS", Scalar::U32, ty.bits().into())]).collect()
}

/// The constants that real and complex floats share.
fn numbers() -> impl Iterator<Item = (&'static str, f64)> {
    let special =
        [("INFINITY", f64::INFINITY), ("NEG_INFINITY", f64::NEG_INFINITY), ("NAN", f64::NAN)];
    [("ZERO", 0.0), ("ONE", 1.0)].into_iter().chain(special).chain(MATHEMATICAL)
}

fn of_float(ty: Scalar) -> Vec<Associated> {
    let (digits, max_exp) = ty.format();
    let power = |exponent: i32| f64::from_bits(((1023 + exponent) as u64) << 52);
    let (epsilon, min_positive) = (power(1 - digits), power(2 - max_exp));
    let max = (2.0 - epsilon) * power(max_exp - 1);
    let limits =
        [("EPSILON", epsilon), ("MIN_POSITIVE", min_positive), ("MAX", max), ("MIN", -max)];
    let floats = numbers().chain(limits).map(|(name, value)| Associated {
        name,
        ty: ty.into(),
        value: vec![Constant::rounded(ty, value)],
    });
    let integers = [
        integer("BITS", Scalar::U32, ty.bits().into()),
        integer("RADIX", Scalar::U32, 2),
        integer("MANTISSA_DIGITS", Scalar::U32, digits.into()),
        integer("DIGITS", Scalar::U32, -epsilon.log10() as i128),
        integer("MAX_EXP", Scalar::I32, max_exp.into()),
        integer("MIN_EXP", Scalar::I32, (3 - max_exp).into()),
        integer("MAX_10_EXP", Scalar::I32, max.log10() as i128),
        integer("MIN_10_EXP", Scalar::I32, min_positive.log10() as i128),
    ];
    floats.chain(integers).collect()
}

fn of_complex(part: Scalar) -> Vec<Associated> {
    let all = numbers().map(|(name, re)| (name, [re, 0.0])).chain([("I", [0.0, 1.0])]);
    all.map(|(name, parts)| Associated {
        name,
        ty: Type::complex(part),
        value: parts.map(|value| Constant::rounded(part, value)).into(),
    })
    .collect()
}
