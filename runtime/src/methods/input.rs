//! Operands as arrays. Methods take a bare number for an array of no axes.

use std::ops::Deref;

use super::typing;
use crate::error::Result;
use crate::operand::Given;
use crate::scalar::Value;
use crate::{Array, ArrayRef, ArrayView, DType, Device, Operand, Ufunc, cast};

/// An array that the caller lent, or one made for the call.
pub(super) enum Input<'a> {
    Lent(&'a ArrayRef),
    Made(Array),
}

impl<'a> Input<'a> {
    /// A number lands on `device`, in its own dtype or the default one of its kind.
    pub fn new(
        ufunc: &Ufunc,
        argument: &'static str,
        operand: &'a Operand<'_>,
        device: &Device,
    ) -> Result<Self> {
        match &operand.0 {
            Given::Borrowed(array) => Ok(Input::Lent(array)),
            Given::View(view) => Ok(Input::Lent(view)),
            Given::Owned(array) => Ok(Input::Lent(array)),
            Given::Expr(expr) => {
                let device = expr.known_device().unwrap_or_else(|| device.clone());
                expr.computed(Some(&device), false).map(Input::Made)
            }
            Given::Scalar(scalar) => {
                let dtype = scalar.dtype().unwrap_or(scalar.number.kind().default_dtype());
                let value = typing::convert(ufunc.name(), argument, scalar.number, dtype)?;
                array_of(value, dtype, device).map(Input::Made)
            }
            Given::Out(_) => Err(ufunc.misuse(format!("a method's `{argument}` cannot be `Out`"))),
        }
    }

    /// This, or a copy that broadcasts to it if writing to `target` could change it.
    pub fn apart_from(self, target: &ArrayRef, strict: bool) -> Result<Self> {
        if self.extent().may_overlap(&target.extent()) {
            cast::snapshot(&self, strict).map(Input::Made)
        } else {
            Ok(self)
        }
    }
}

impl Deref for Input<'_> {
    type Target = ArrayRef;

    fn deref(&self) -> &ArrayRef {
        match self {
            Input::Lent(array) => array,
            Input::Made(array) => array,
        }
    }
}

/// The array of no axes whose element is `value`, a held `dtype`.
pub(crate) fn array_of(value: Value, dtype: DType, device: &Device) -> Result<Array> {
    // SAFETY: a `Value` is initialised and aligned for every dtype, and outlives the view.
    let held = unsafe { ArrayView::from_raw_parts(value.0.as_ptr(), dtype.held(), &[], &[])? };
    held.astype(dtype)?.to_device(device)
}
