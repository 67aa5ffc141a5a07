//! Conversions between dtypes, and the copies that are built on them.

pub(crate) use ufunc_kernel::cast::between;

use crate::error::Result;
use crate::launch::{Access, Launch};
use crate::layout::Layout;
use crate::{Array, ArrayRef, DType, Order, Slice, plan};

ufunc_kernel::__private::surface!(crate, cast::{astype});

/// Converts the elements of `source` into `target`.
///
/// # Safety
///
/// `source` broadcasts to `target` and is on the same device. `target` may be written, and shares
/// no element with `source` or within itself.
pub(crate) unsafe fn write(source: &ArrayRef, target: &ArrayRef, strict: bool) -> Result<()> {
    if target.is_empty() {
        return Ok(());
    }
    // A copy of 16-bit floats moves their bits, rather than widening and rounding them.
    let (from, to) = match (source.dtype, target.dtype) {
        (from, to) if from == to && from.held() != from => (DType::U16, DType::U16),
        dtypes => dtypes,
    };
    let mut launch = Launch::new(astype::UFUNC.definition, between(from, to));
    launch.operands.push(Access { dtype: from, ..Access::of(source) });
    launch.operands.push(Access { dtype: to, ..Access::of(target) });
    let layouts = [Some(&source.layout), Some(&target.layout)];
    plan::merge_axes(&target.layout, &layouts, &mut launch.operands, &mut launch.shape);
    // SAFETY: the caller's promises are the conditions of `Launch` that `merge_axes` leaves.
    unsafe { target.device().execute(&launch, strict) }
}

/// A converted copy of `source` with `layout`, which is gapless and has its shape.
pub(crate) fn copy(source: &ArrayRef, layout: Layout, dtype: DType, strict: bool) -> Result<Array> {
    // SAFETY: the new array is written whole, and overlaps nothing.
    unsafe {
        let copy = Array::allocate(layout, dtype, &source.device(), false)?;
        write(source, &copy, strict)?;
        Ok(copy)
    }
}

pub(crate) fn row_major_copy(source: &ArrayRef, dtype: DType, strict: bool) -> Result<Array> {
    copy(source, Layout::row_major(source.shape(), dtype)?, dtype, strict)
}

/// A copy that broadcasts to the present values of `source`. Repeats are stored once.
pub(crate) fn snapshot(source: &ArrayRef, strict: bool) -> Result<Array> {
    let once = |&stride: &isize| if stride == 0 { Slice::from(..1) } else { Slice::ALL };
    let distinct = source.slice(source.strides().iter().map(once))?;
    let layout =
        Order::K.layout(distinct.shape(), source.dtype, std::iter::once(&distinct.layout))?;
    copy(&distinct, layout, source.dtype, strict)
}
