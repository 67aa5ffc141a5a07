//! The axes that a caller names, and their arrangement into the groups of a task.

use std::iter::zip;

use crate::error::{Error, Result};
use crate::launch::{Access, PerOperand};
use crate::layout::{Dims, Layout};
use crate::{ArrayRef, DType, Order, Ufunc, plan};

/// The position of `axis`, which counts from the end if it is negative.
pub(super) fn position(axis: isize, ndim: usize) -> Result<usize> {
    let position = if axis < 0 { ndim.checked_add_signed(axis) } else { Some(axis as usize) };
    position.filter(|&position| position < ndim).ok_or(Error::Axis { axis, ndim })
}

/// The same, for a method that makes no sense without an axis.
pub(super) fn required(ufunc: &Ufunc, method: &str, axis: isize, ndim: usize) -> Result<usize> {
    if ndim == 0 && matches!(axis, 0 | -1) {
        return Err(ufunc.misuse(format!("`{method}` needs an array with at least one axis")));
    }
    position(axis, ndim)
}

/// The axes below `ndim` that are not among `axes`.
pub(super) fn other_than(axes: &[usize], ndim: usize) -> Dims<usize> {
    (0..ndim).filter(|axis| !axes.contains(axis)).collect()
}

/// `layout` with only `axes`, in that order.
pub(super) fn select(layout: &Layout, axes: &[usize]) -> Layout {
    Layout {
        shape: axes.iter().map(|&axis| layout.shape[axis]).collect(),
        strides: axes.iter().map(|&axis| layout.strides[axis]).collect(),
        offset: layout.offset,
    }
}

/// A gapless layout of `shape`, whose axes lie in memory in the order of those of `model`.
pub(super) fn layout_like(model: &Layout, shape: &[usize], dtype: DType) -> Result<Layout> {
    Order::K.layout(shape, dtype, std::iter::once(model))
}

/// An array that is being given new axes, one group at a time.
pub(super) struct Regrouped<'a> {
    array: &'a ArrayRef,
    layout: Layout,
}

/// How a group's elements may be visited.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Walk {
    /// As the first array has them in memory.
    Freely,
    RowMajor,
}

impl<'a> Regrouped<'a> {
    pub fn new(array: &'a ArrayRef) -> Self {
        Regrouped { array, layout: select(&array.layout, &[]) }
    }

    /// Appends one axis as it is.
    pub fn keep(&mut self, axis: usize) {
        self.push(self.array.shape()[axis], self.array.strides()[axis]);
    }

    pub fn push(&mut self, len: usize, stride: isize) {
        self.layout.shape.push(len);
        self.layout.strides.push(stride);
    }

    pub fn ndim(&self) -> usize {
        self.layout.ndim()
    }

    /// The result. It must not outlive the array.
    pub fn finish(self) -> ArrayRef {
        self.array.with_layout(self.layout)
    }
}

/// Appends a group of at least one axis to each member. Each comes with those of its old axes that
/// form the group, which are equally long in all and not empty.
pub(super) fn merge<'m, 'a: 'm>(
    members: impl IntoIterator<Item = (&'m mut Regrouped<'a>, &'m [usize])>,
    walk: Walk,
) -> Result<()> {
    let (mut targets, mut parts, mut accesses) =
        (PerOperand::new(), PerOperand::new(), PerOperand::new());
    for (member, axes) in members {
        parts.push(select(&member.array.layout, axes));
        accesses.push(Access { offset: member.layout.offset, ..Access::of(member.array) });
        targets.push(member);
    }
    let lead = match walk {
        Walk::Freely => &parts[0],
        Walk::RowMajor => &Layout::row_major(&parts[0].shape, DType::U8)?,
    };
    let (layouts, mut shape) = (PerOperand::from_iter(parts.iter().map(Some)), Dims::new());
    plan::merge_axes(lead, &layouts, &mut accesses, &mut shape);
    for (target, access) in zip(targets, &accesses) {
        target.layout.offset = access.offset;
        zip(&shape, &access.strides).for_each(|(&len, &stride)| target.push(len, stride));
    }
    Ok(())
}

/// Both arrays with their other axes merged into a group, and `axis` after it.
pub(super) fn move_last(input: &ArrayRef, output: &ArrayRef, axis: usize) -> Result<[ArrayRef; 2]> {
    let kept = other_than(&[axis], input.ndim());
    let mut arrays = [input, output].map(Regrouped::new);
    merge(arrays.iter_mut().map(|array| (array, &*kept)), Walk::Freely)?;
    arrays.iter_mut().for_each(|array| array.keep(axis));
    Ok(arrays.map(Regrouped::finish))
}
