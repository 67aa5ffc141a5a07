//! Conversions between dtypes, and the copies that are built on them.

use ufunc_plan::axes::Domain;
use ufunc_plan::job::Operand;
use ufunc_plan::{Function, Job};

use crate::error::Result;
use crate::layout::Layout;
use crate::slots::Slots;
use crate::{Array, ArrayRef, DType, Slice};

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
    let mut slots = Slots::default();
    let job = job(source, target, &mut slots);
    // SAFETY: the caller's promises are the conditions of `Job` that `job` leaves.
    unsafe { target.device().run(&[job], &slots.memory, strict) }
}

/// The job that converts `source` into `target`, which is not empty.
pub(crate) fn job(source: &ArrayRef, target: &ArrayRef, slots: &mut Slots) -> Job {
    // A copy of 16-bit floats moves their bits, rather than widening and rounding them.
    let (from, to) = match (source.dtype, target.dtype) {
        (from, to) if from == to && from.held() != from => (DType::U16, DType::U16),
        dtypes => dtypes,
    };
    let mut job = Job::new("astype", Function::cast(from, to));
    job.inputs.push(Operand { dtype: from, ..slots.operand(source) });
    job.outputs.push(Operand { dtype: to, ..slots.operand(target) });
    let operands = [source.layout.all_axes(), target.layout.all_axes()];
    Domain { shape: target.shape(), operands: &operands }.merge_into(
        &mut job,
        0..target.ndim(),
        Some(operands[1]),
    );
    job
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
    copy(&distinct, distinct.layout.like(distinct.shape(), source.dtype)?, source.dtype, strict)
}
