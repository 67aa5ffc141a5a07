//! The Rust types that arrays hold.

use half::{bf16, f16};
use num_complex::Complex;

use crate::DType;
use crate::scalar::Number;

/// A Rust type that is one of the [`DType`]s. Any bytes are a value of it, unless it is `bool`.
pub trait Primitive: sealed::Sealed + Copy + Send + Sync + 'static {
    const TYPE: DType;
}

mod sealed {
    pub trait Sealed {
        /// The exact value.
        fn number(self) -> super::Number;
    }
}

macro_rules! primitives {
    ($($($type:ty: $dtype:ident),+ => |$x:ident| $number:expr;)+) => {$($(
        impl Primitive for $type {
            const TYPE: DType = DType::$dtype;
        }

        impl sealed::Sealed for $type {
            #[inline]
            fn number(self) -> Number {
                let $x = self;
                $number
            }
        }
    )+)+};
}

primitives! {
    bool: Bool => |x| Number::Bool(x);
    i8: I8, i16: I16, i32: I32, i64: I64 => |x| Number::Int(x.into());
    u8: U8, u16: U16, u32: U32, u64: U64 => |x| Number::Int(x.into());
    f16: F16, bf16: BF16, f32: F32 => |x| Number::Float(x.into());
    f64: F64 => |x| Number::Float(x);
    Complex<f32>: C64 => |z| Number::Complex(z.re.into(), z.im.into());
    Complex<f64>: C128 => |z| Number::Complex(z.re, z.im);
}
