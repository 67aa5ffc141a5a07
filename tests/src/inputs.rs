//! Inputs that find faults.

use std::f64::consts::FRAC_PI_2;

use fastrand::Rng;
use ufuncs::{DType, bf16, f16};

use crate::{Format, Value};

/// The limits, zeros, ties and non-finite values of a dtype.
pub fn special_values(dtype: DType) -> Vec<Value> {
    let Some(Format { epsilon, min_positive, max }) = Format::of(dtype) else {
        let bits = 8 * dtype.size() as i128;
        let half = 1 << (bits - 1);
        let magnitudes = [0, 1, 2, 3, 7, 10, bits - 1, bits, 1 << (bits / 2), half - 1, half];
        return magnitudes.into_iter().flat_map(|x| [x, -x]).map(Value::Int).collect();
    };
    let mut magnitudes = vec![0.0, min_positive * epsilon, 1.0, 2.0, max, f64::INFINITY];
    if !is_complex(dtype) {
        magnitudes.extend([min_positive * (1.0 - epsilon), min_positive, min_positive.sqrt()]);
        magnitudes.extend([epsilon, 0.5, 1.0 - epsilon / 2.0, 1.0 + epsilon, FRAC_PI_2, 2.5, 3.0]);
        magnitudes.extend([min_positive.ln() - 1.0, max.ln(), 1.0 / epsilon, max.sqrt()]);
    }
    let parts: Vec<f64> = magnitudes.into_iter().flat_map(|x| [x, -x]).chain([f64::NAN]).collect();
    if is_complex(dtype) {
        parts.iter().flat_map(|&re| parts.iter().map(move |&im| Value::Complex(re, im))).collect()
    } else {
        parts.into_iter().map(Value::Real).collect()
    }
}

/// An arbitrary bit pattern, or, as those are mostly extreme, a value of everyday size.
pub fn random_value(dtype: DType, random: &mut Rng) -> Value {
    if Format::of(dtype).is_none() {
        let width = if random.bool() { 64 } else { random.u32(1..=8 * dtype.size() as u32) };
        return Value::Int((random.i64(..) >> (64 - width)).into());
    }
    let is_everyday = random.bool();
    let mut part = || match dtype {
        _ if is_everyday => (random.f64() - 0.5) * f64::from(1 << random.u32(..10)),
        DType::F16 => f16::from_bits(random.u16(..)).into(),
        DType::BF16 => bf16::from_bits(random.u16(..)).into(),
        DType::F32 | DType::C64 => f32::from_bits(random.u32(..)).into(),
        _ => f64::from_bits(random.u64(..)),
    };
    if is_complex(dtype) { Value::Complex(part(), part()) } else { Value::Real(part()) }
}

fn is_complex(dtype: DType) -> bool {
    matches!(dtype, DType::C64 | DType::C128)
}
