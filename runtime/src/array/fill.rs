//! New arrays of given values.

use super::Array;
use crate::error::Result;
use crate::layout::Layout;
use crate::methods::{input, typing};
use crate::{DType, Device, Scalar, cast};

impl Array {
    /// A row-major array whose elements are all `value`. A fraction is truncated for an integer
    /// `dtype`, but a number out of range is an error.
    pub fn full(
        shape: &[usize],
        value: impl Into<Scalar>,
        dtype: DType,
        device: &Device,
    ) -> Result<Array> {
        let value = typing::convert("full", "value", value.into().number, dtype)?;
        cast::copy(
            &*input::array_of(value, dtype, device)?,
            Layout::row_major(shape, dtype)?,
            dtype,
            false,
        )
    }

    /// `len` evenly spaced values from `start` to `stop`, both included. As in NumPy, they are computed
    /// as `f64`, and rounded down for an integer `dtype`.
    pub fn linspace(
        start: f64,
        stop: f64,
        len: usize,
        dtype: DType,
        device: &Device,
    ) -> Result<Array> {
        let (span, steps) = (stop - start, len.saturating_sub(1).max(1) as f64);
        let (step, is_integer) =
            (span / steps, crate::casting::Kind::of(dtype) == crate::casting::Kind::Int);
        let value = |index: usize| match index as f64 {
            _ if index > 0 && index + 1 == len => stop,
            // A step that underflows would lose the span.
            index if step == 0.0 => index / steps * span + start,
            index => index * step + start,
        };
        let mut values = ufunc_cpu::try_vec(len)?;
        values.extend(
            (0..len).map(value).map(|value| if is_integer { value.floor() } else { value }),
        );
        let values = Array::from_vec(values, &[len])?.astype(dtype)?;
        if device.is_cpu() { Ok(values) } else { values.to_device(device) }
    }
}
