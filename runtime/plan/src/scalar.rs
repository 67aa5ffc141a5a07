//! Single numbers, and their conversion to the dtypes of a loop.

use std::fmt;
use std::ops::RangeInclusive;

use half::{bf16, f16};
use ufunc_kernel::table::Constant;

use crate::casting::{Kind, is_signed};
use crate::{DType, Primitive};

/// One number, as an operand or a parameter.
///
/// A scalar made with `From` is *weak*, like a Python number in NumPy 2: only its kind (boolean,
/// integer, real or complex) affects the result type. [`Scalar::typed`] makes a strong one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scalar {
    #[doc(hidden)]
    pub number: Number,
    dtype: Option<DType>,
}

impl Scalar {
    /// A strong scalar, which promotes as an array of its type would.
    #[inline]
    pub fn typed<T: Primitive>(value: T) -> Scalar {
        Scalar { number: value.number(), dtype: Some(T::TYPE) }
    }

    /// A strong zero of `dtype`.
    pub fn zero(dtype: DType) -> Scalar {
        let number = match Kind::of(dtype) {
            Kind::Bool => Number::Bool(false),
            Kind::Int => Number::Int(0),
            Kind::Float => Number::Float(0.0),
            Kind::Complex => Number::Complex(0.0, 0.0),
        };
        Scalar { number, dtype: Some(dtype) }
    }

    /// A weak integer beyond the range of `i128`, given by the nearest float.
    #[doc(hidden)]
    pub fn huge_integer(nearest: f64) -> Scalar {
        Scalar::new(Number::Huge(nearest), None)
    }

    /// The dtype of a strong scalar; `None` for a weak one.
    #[inline]
    pub fn dtype(&self) -> Option<DType> {
        self.dtype
    }

    #[doc(hidden)]
    #[inline]
    pub fn new(number: Number, dtype: Option<DType>) -> Scalar {
        Scalar { number, dtype }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.number.fmt(formatter)
    }
}

impl<T: Primitive> From<T> for Scalar {
    #[inline]
    fn from(value: T) -> Scalar {
        Scalar::new(value.number(), None)
    }
}

macro_rules! other_integers {
    ($($type:ty),+) => {$(
        impl From<$type> for Scalar {
            #[inline]
            fn from(value: $type) -> Scalar {
                Scalar::new(i128::try_from(value).map_or(Number::Huge(value as f64), Number::Int), None)
            }
        }
    )+};
}

other_integers!(isize, usize, u128);

impl From<i128> for Scalar {
    #[inline]
    fn from(value: i128) -> Scalar {
        Scalar::new(Number::Int(value), None)
    }
}

/// A value, apart from any dtype.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Bool(bool),
    Int(i128),
    /// An integer beyond `i128`, rounded.
    Huge(f64),
    Float(f64),
    Complex(f64, f64),
}

impl Number {
    pub fn kind(self) -> Kind {
        match self {
            Number::Bool(_) => Kind::Bool,
            Number::Int(_) | Number::Huge(_) => Kind::Int,
            Number::Float(_) => Kind::Float,
            Number::Complex(..) => Kind::Complex,
        }
    }

    /// False for an integer outside the range of an integer `dtype`.
    pub fn fits(self, dtype: DType) -> bool {
        match self {
            _ if Kind::of(dtype) != Kind::Int => true,
            Number::Int(value) => integer_range(dtype).contains(&value),
            Number::Huge(_) => false,
            _ => true,
        }
    }

    /// The real and imaginary parts, rounded.
    pub fn parts(self) -> (f64, f64) {
        match self {
            Number::Bool(value) => (value.into(), 0.0),
            // Converting from 128 bits is a slow library call.
            Number::Int(value) => {
                (i64::try_from(value).map_or_else(|_| value as f64, |small| small as f64), 0.0)
            }
            Number::Huge(value) | Number::Float(value) => (value, 0.0),
            Number::Complex(re, im) => (re, im),
        }
    }

    /// Converts as `astype` would, and gives the result in `dtype.held()`.
    pub fn to_held(self, dtype: DType) -> Value {
        match dtype {
            DType::F16 => Value::new(f16::from_f32(self.to_odd_f32()).to_f32()),
            DType::BF16 => Value::new(bf16::from_f32(self.to_odd_f32()).to_f32()),
            DType::F32 => Value::new(self.to_f32()),
            DType::F64 => Value::new(self.parts().0),
            DType::C64 => Value::new([self.to_f32(), self.parts().1 as f32]),
            DType::C128 => Value::new(<[f64; 2]>::from(self.parts())),
            DType::Bool => Value::new(u8::from(self.parts() != (0.0, 0.0))),
            _ => {
                let wide = self.to_integer(dtype);
                match dtype.size() {
                    1 => Value::new(wide as u8),
                    2 => Value::new(wide as u16),
                    4 => Value::new(wide as u32),
                    _ => Value::new(wide as u64),
                }
            }
        }
    }

    /// An integer as it is, for the caller to wrap; anything else truncated and saturated.
    fn to_integer(self, dtype: DType) -> i128 {
        match self {
            Number::Int(value) => value,
            _ => {
                let (min, max) = integer_range(dtype).into_inner();
                (self.parts().0 as i128).clamp(min, max)
            }
        }
    }

    fn to_f32(self) -> f32 {
        match self {
            // Through `f64`, these would be rounded twice.
            Number::Int(value) if value.unsigned_abs() >> f64::MANTISSA_DIGITS != 0 => value as f32,
            _ => self.parts().0 as f32,
        }
    }

    /// Rounds to odd, so that rounding again to a 16-bit float is as good as rounding once.
    fn to_odd_f32(self) -> f32 {
        let nearest = self.to_f32();
        let side = match self {
            Number::Int(value) => Some(value.cmp(&(nearest as i128))),
            _ => self.parts().0.partial_cmp(&nearest.into()),
        };
        match side {
            _ if nearest.to_bits() & 1 == 1 => nearest,
            Some(std::cmp::Ordering::Greater) => nearest.next_up(),
            Some(std::cmp::Ordering::Less) => nearest.next_down(),
            _ => nearest,
        }
    }
}

impl From<Constant> for Number {
    fn from(constant: Constant) -> Number {
        match constant {
            Constant::Bool(value) => Number::Bool(value),
            Constant::Int(value) => Number::Int(value),
            Constant::Float(value) => Number::Float(value),
            Constant::Complex(re, im) => Number::Complex(re, im),
        }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Number::Bool(value) => write!(formatter, "{value}"),
            Number::Int(value) => write!(formatter, "{value}"),
            Number::Huge(value) | Number::Float(value) => write!(formatter, "{value:?}"),
            Number::Complex(re, im) => write!(formatter, "{re:?}{im:+?}i"),
        }
    }
}

/// The values of an integer dtype.
pub fn integer_range(dtype: DType) -> RangeInclusive<i128> {
    let count = 1_i128 << (8 * dtype.size());
    if is_signed(dtype) { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
}

/// The bytes of one element, followed by zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C, align(16))]
pub struct Value(pub [u8; 16]);

impl Value {
    pub fn new<T: bytemuck::Pod>(element: T) -> Value {
        let mut value = Value::default();
        value.0[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(&element));
        value
    }
}
