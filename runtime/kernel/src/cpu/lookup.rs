//! Run-time lookup tables as generated functions see them: slices of held scalars.

use std::borrow::Cow;

use half::{bf16, f16};
use num_complex::Complex;

/// A table parameter whose elements each have `PARTS` scalars.
#[derive(Clone, Copy)]
pub struct Table<'a, S, const PARTS: usize>(pub &'a [S]);

/// One scalar of a table, or 0 if the table is empty.
#[inline(always)]
pub fn lookup<S: Copy + Default>(table: &[S], index: u32) -> S {
    table.get(index as usize).copied().unwrap_or_default()
}

/// An element of a table that plain Rust passes.
pub trait TableElement: Sized {
    /// What generated functions read.
    type Scalar: Copy;

    /// The table as they take it.
    fn scalars(table: &[Self]) -> Cow<'_, [Self::Scalar]>;
}

macro_rules! reinterpreted {
    ($($element:ty => $scalar:ty),*) => {$(
        impl TableElement for $element {
            type Scalar = $scalar;

            fn scalars(table: &[Self]) -> Cow<'_, [$scalar]> {
                Cow::Borrowed(bytemuck::cast_slice(table))
            }
        }
    )*};
}

reinterpreted!(
    bool => u8, i8 => i8, u8 => u8, i16 => i16, u16 => u16, i32 => i32, u32 => u32, i64 => i64,
    u64 => u64, f32 => f32, f64 => f64, Complex<f32> => f32, Complex<f64> => f64
);

macro_rules! widened {
    ($($element:ty),*) => {$(
        impl TableElement for $element {
            type Scalar = f32;

            fn scalars(table: &[Self]) -> Cow<'_, [f32]> {
                table.iter().map(|element| element.to_f32()).collect()
            }
        }
    )*};
}

widened!(f16, bf16);
