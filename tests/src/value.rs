//! One exact representation for the elements of every dtype.

use ufuncs::{Array, Complex, DType, Element, bf16, f16};

/// An element of any dtype.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// An integer, or a boolean as 0 or 1.
    Int(i128),
    /// A real float.
    Real(f64),
    /// The real and imaginary parts of a complex number.
    Complex(f64, f64),
}

impl Value {
    /// Whether this is within `ulps` of `expected`, which for a complex number means ULPs of its
    /// larger part. Integers, infinities, NaN-ness and the signs of zeros must be exact.
    pub fn is_near(self, expected: Value, dtype: DType, ulps: u32) -> bool {
        match (self, expected, Format::of(dtype)) {
            (Value::Real(x), Value::Real(y), Some(format)) => format.are_near(x, y, y, ulps),
            (Value::Complex(re, im), Value::Complex(x, y), Some(format)) => {
                let size = [x, y].into_iter().filter(|part| part.is_finite()).map(f64::abs);
                let size = size.fold(0.0, f64::max);
                format.are_near(re, x, size, ulps) && format.are_near(im, y, size, ulps)
            }
            _ => self == expected,
        }
    }

    /// The integer. It panics for a float.
    pub fn int(self) -> i128 {
        let Value::Int(x) = self else { panic!("{self:?} is not an integer") };
        x
    }

    /// The real and imaginary parts.
    pub fn parts(self) -> (f64, f64) {
        match self {
            Value::Int(x) => (x as f64, 0.0),
            Value::Real(x) => (x, 0.0),
            Value::Complex(re, im) => (re, im),
        }
    }
}

/// The limits of a floating-point format.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// The distance from 1 to the next value.
    pub epsilon: f64,
    /// The least positive normal value.
    pub min_positive: f64,
    /// The greatest finite value.
    pub max: f64,
}

impl Format {
    /// The format of a float, or of the parts of a complex number.
    pub fn of(dtype: DType) -> Option<Format> {
        let [epsilon, min_positive, max] = match dtype {
            DType::F16 => [f16::EPSILON, f16::MIN_POSITIVE, f16::MAX].map(f64::from),
            DType::BF16 => [bf16::EPSILON, bf16::MIN_POSITIVE, bf16::MAX].map(f64::from),
            DType::F32 | DType::C64 => [f32::EPSILON, f32::MIN_POSITIVE, f32::MAX].map(f64::from),
            DType::F64 | DType::C128 => [f64::EPSILON, f64::MIN_POSITIVE, f64::MAX],
            _ => return None,
        };
        Some(Format { epsilon, min_positive, max })
    }

    /// The distance from `|x|` to the next value away from zero.
    pub fn ulp(self, x: f64) -> f64 {
        let binade = f64::from_bits(x.to_bits() & f64::INFINITY.to_bits());
        binade.max(self.min_positive) * self.epsilon
    }

    /// Whether `found` is within `ulps` ULPs of `size` from `expected`, with exact special values.
    pub fn are_near(self, found: f64, expected: f64, size: f64, ulps: u32) -> bool {
        if expected.is_nan() {
            found.is_nan()
        } else if expected.is_infinite() || found == expected {
            found.to_bits() == expected.to_bits()
        } else {
            (found - expected).abs() <= f64::from(ulps) * self.ulp(size)
        }
    }
}

/// A one-dimensional array on the CPU. Integers wrap to `dtype`, and floats are rounded.
pub fn array(dtype: DType, values: &[Value]) -> Array {
    fn collect<T: Element>(values: &[Value], convert: impl Fn(Value) -> T) -> Array {
        Array::from_vec(values.iter().copied().map(convert).collect(), &[values.len()]).unwrap()
    }
    match dtype {
        DType::Bool => collect(values, |x| x.int() & 1 != 0),
        DType::I8 => collect(values, |x| x.int() as i8),
        DType::U8 => collect(values, |x| x.int() as u8),
        DType::I16 => collect(values, |x| x.int() as i16),
        DType::U16 => collect(values, |x| x.int() as u16),
        DType::I32 => collect(values, |x| x.int() as i32),
        DType::U32 => collect(values, |x| x.int() as u32),
        DType::I64 => collect(values, |x| x.int() as i64),
        DType::U64 => collect(values, |x| x.int() as u64),
        DType::F16 => collect(values, |x| f16::from_f64(x.parts().0)),
        DType::BF16 => collect(values, |x| bf16::from_f64(x.parts().0)),
        DType::F32 => collect(values, |x| x.parts().0 as f32),
        DType::F64 => collect(values, |x| x.parts().0),
        DType::C64 => collect(values, |x| Complex::new(x.parts().0 as f32, x.parts().1 as f32)),
        DType::C128 => collect(values, |x| Complex::new(x.parts().0, x.parts().1)),
        other => unreachable!("{other} is new"),
    }
}

/// The elements of an array on any device, in row-major order.
pub fn values(array: &Array) -> Vec<Value> {
    fn ints<T: Element + Into<i128>>(array: &Array) -> Vec<Value> {
        array.to_vec::<T>().unwrap().into_iter().map(|x| Value::Int(x.into())).collect()
    }
    fn reals<T: Element + Into<f64>>(array: &Array) -> Vec<Value> {
        array.to_vec::<T>().unwrap().into_iter().map(|x| Value::Real(x.into())).collect()
    }
    fn complexes<T: Into<f64>>(numbers: Vec<Complex<T>>) -> Vec<Value> {
        numbers.into_iter().map(|z| Value::Complex(z.re.into(), z.im.into())).collect()
    }
    match array.dtype() {
        DType::Bool => ints::<bool>(array),
        DType::I8 => ints::<i8>(array),
        DType::U8 => ints::<u8>(array),
        DType::I16 => ints::<i16>(array),
        DType::U16 => ints::<u16>(array),
        DType::I32 => ints::<i32>(array),
        DType::U32 => ints::<u32>(array),
        DType::I64 => ints::<i64>(array),
        DType::U64 => ints::<u64>(array),
        DType::F16 => reals::<f16>(array),
        DType::BF16 => reals::<bf16>(array),
        DType::F32 => reals::<f32>(array),
        DType::F64 => reals::<f64>(array),
        DType::C64 => complexes::<f32>(array.to_vec().unwrap()),
        DType::C128 => complexes::<f64>(array.to_vec().unwrap()),
        other => unreachable!("{other} is new"),
    }
}
