//! The Rust types that arrays hold.

use ufunc_plan::Primitive;

use crate::{Complex, DType, bf16, f16};

/// A Rust type that is one of the [`DType`]s. It cannot be implemented outside this crate.
pub trait Element: Primitive {
    /// The dtype of this type.
    const DTYPE: DType = Self::TYPE;
}

macro_rules! elements {
    ($($type:ty),+) => { $(impl Element for $type {})+ };
}

elements!(
    bool,
    i8,
    i16,
    i32,
    i64,
    u8,
    u16,
    u32,
    u64,
    f16,
    bf16,
    f32,
    f64,
    Complex<f32>,
    Complex<f64>
);
