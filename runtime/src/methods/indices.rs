//! Arrays of indices.

use std::iter::zip;

use crate::casting::Kind;
use crate::error::{self, Result};
use crate::{ArrayRef, DType, Device, Operand, cast};

/// The indices of [`Ufunc::at`](crate::Ufunc::at): one operand of integers, a tuple of them, or a
/// `Vec<Operand>`.
pub trait IntoIndices<'a> {
    /// One operand for each indexed axis.
    #[doc(hidden)]
    fn into_indices(self) -> Vec<Operand<'a>>;
}

impl<'a, T: Into<Operand<'a>>> IntoIndices<'a> for T {
    fn into_indices(self) -> Vec<Operand<'a>> {
        vec![self.into()]
    }
}

impl<'a> IntoIndices<'a> for Vec<Operand<'a>> {
    fn into_indices(self) -> Vec<Operand<'a>> {
        self
    }
}

macro_rules! tuples_of_indices {
    ($(($($name:ident),+))+) => {$(
        impl<'a, $($name: Into<Operand<'a>>),+> IntoIndices<'a> for ($($name,)+) {
            #[allow(non_snake_case)]
            fn into_indices(self) -> Vec<Operand<'a>> {
                let ($($name,)+) = self;
                vec![$($name.into()),+]
            }
        }
    )+};
}

tuples_of_indices!((A)(A, B)(A, B, C)(A, B, C, D)(A, B, C, D, E)(A, B, C, D, E, F));

/// Brings an array of integers to the host, in row-major order, and converts each with `convert`.
pub(crate) fn read<T>(
    indices: &ArrayRef,
    mut convert: impl FnMut(i128) -> Result<T>,
) -> Result<Vec<T>> {
    debug_assert!(Kind::of(indices.dtype) <= Kind::Int);
    let downloaded;
    let on_host = if indices.device().is_cpu() {
        indices
    } else {
        downloaded = indices.to_device(&Device::cpu())?;
        &downloaded
    };
    let wide = cast::row_major_copy(on_host, DType::I64, false)?;
    let mut values = ufunc_cpu::try_vec(wide.len())?;
    for &index in wide.as_slice::<i64>()? {
        let is_wrapped = indices.dtype == DType::U64;
        values.push(convert(if is_wrapped { index.cast_unsigned().into() } else { index.into() })?);
    }
    Ok(values)
}

/// Reports the first index that lies outside its axis of `shape`.
pub(super) fn check<'a>(arrays: impl Iterator<Item = &'a ArrayRef>, shape: &[usize]) -> Result<()> {
    for (axis, (array, &len)) in zip(arrays, shape).enumerate() {
        let valid = -(len as i128)..len as i128;
        read(&*cast::snapshot(array, false)?, |index| {
            if valid.contains(&index) { Ok(()) } else { Err(error::index(index, axis, len)) }
        })?;
    }
    Ok(())
}
