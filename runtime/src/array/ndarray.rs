//! `ndarray`'s arrays as operands and outputs, and ours as `ndarray`'s, with no copy.

use std::ptr::NonNull;

use ndarray::{ArrayBase, ArrayD, ArrayViewD, Axis, Data, DataMut, Dimension, IxDyn, ShapeBuilder};

use super::{Array, ArrayRef, ArrayView, ArrayViewMut};
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::memory::Memory;
use crate::{Element, Operand};

/// `ndarray` keeps every offset within `isize`, so this cannot fail.
fn describe<T: Element, D: Dimension>(array: &ndarray::ArrayRef<T, D>, first: *mut T) -> ArrayRef {
    let mut layout =
        Layout { shape: array.shape().into(), strides: array.strides().into(), offset: 0 };
    if !layout.is_empty() {
        let below = layout.axes().filter(|(_, stride)| *stride < 0);
        layout.offset = below.map(|(len, stride)| (len - 1) * stride.unsigned_abs()).sum();
    }
    let lowest = NonNull::new(first.wrapping_sub(layout.offset)).unwrap_or(NonNull::dangling());
    ArrayRef { memory: Memory::Host(lowest.cast()), dtype: T::DTYPE, layout }
}

impl<'a, T: Element, D: Dimension> From<ndarray::ArrayView<'a, T, D>> for ArrayView<'a> {
    fn from(view: ndarray::ArrayView<'a, T, D>) -> Self {
        // SAFETY: `view` borrows exactly these elements for `'a`.
        unsafe { ArrayView::new(describe(&view, view.as_ptr().cast_mut())) }
    }
}

impl<'a, T: Element, D: Dimension> From<ndarray::ArrayViewMut<'a, T, D>> for ArrayViewMut<'a> {
    fn from(mut view: ndarray::ArrayViewMut<'a, T, D>) -> Self {
        let first = view.as_mut_ptr();
        // SAFETY: `view` borrows exactly these elements exclusively for `'a`, and is consumed.
        unsafe { ArrayViewMut::new(describe(&view, first)) }
    }
}

impl<'a, T: Element, D: Dimension> From<ndarray::ArrayView<'a, T, D>> for Operand<'a> {
    fn from(view: ndarray::ArrayView<'a, T, D>) -> Self {
        ArrayView::from(view).into()
    }
}

impl<'a, T: Element, D: Dimension> From<&'a ndarray::ArrayRef<T, D>> for Operand<'a> {
    fn from(array: &'a ndarray::ArrayRef<T, D>) -> Self {
        array.view().into()
    }
}

impl<'a, T: Element, S: Data<Elem = T>, D: Dimension> From<&'a ArrayBase<S, D>> for Operand<'a> {
    fn from(array: &'a ArrayBase<S, D>) -> Self {
        array.view().into()
    }
}

impl<'a, T: Element, D: Dimension> From<&'a mut ndarray::ArrayRef<T, D>> for ArrayViewMut<'a> {
    fn from(array: &'a mut ndarray::ArrayRef<T, D>) -> Self {
        array.view_mut().into()
    }
}

impl<'a, T: Element, S: DataMut<Elem = T>, D: Dimension> From<&'a mut ArrayBase<S, D>>
    for ArrayViewMut<'a>
{
    fn from(array: &'a mut ArrayBase<S, D>) -> Self {
        array.view_mut().into()
    }
}

impl ArrayRef {
    /// The elements as an `ndarray` view, without a copy, if they are on the CPU and of type `T`.
    pub fn as_ndarray<T: Element>(&self) -> Result<ArrayViewD<'_, T>> {
        self.expect_dtype(T::DTYPE)?;
        let refusal =
            |what| Error::Shape(format!("{} {what}; copy it with `to_ndarray`", self.summary()));
        let start = self.memory.host().ok_or_else(|| refusal("is not in host memory"))?;
        if self.is_empty() {
            return ArrayViewD::from_shape(self.shape(), &[]).map_err(shape_error);
        }
        // SAFETY: `self` borrows these elements. They are read as bytes, which are always valid.
        let bytes = || unsafe { self.view_as::<u8>(start) };
        if T::DTYPE == crate::DType::Bool && bytes().iter().any(|&byte| byte > 1) {
            return Err(refusal("holds bytes other than 0 and 1"));
        }
        // SAFETY: `self` borrows these elements, and each is a valid `T`.
        Ok(unsafe { self.view_as(start) })
    }

    /// # Safety
    ///
    /// `start` is this array's host memory, it is not empty, and its elements are valid as `T`.
    unsafe fn view_as<T>(&self, start: NonNull<u8>) -> ArrayViewD<'_, T> {
        // `ndarray` takes only positive strides from a pointer, so axes are flipped afterwards.
        let steps: Vec<usize> = self.strides().iter().map(|stride| stride.unsigned_abs()).collect();
        let shape = IxDyn(self.shape()).strides(IxDyn(&steps));
        // SAFETY: the lowest element and these steps reach exactly the array's elements.
        let mut view = unsafe {
            ArrayViewD::from_shape_ptr(
                shape,
                start.cast::<T>().as_ptr().add(self.layout.span().start),
            )
        };
        for (axis, _) in self.strides().iter().enumerate().filter(|(_, stride)| **stride < 0) {
            view.invert_axis(Axis(axis));
        }
        view
    }

    /// A row-major copy, from any device. `T` must be the array's own type.
    pub fn to_ndarray<T: Element>(&self) -> Result<ArrayD<T>> {
        ArrayD::from_shape_vec(self.shape(), self.to_vec()?).map_err(shape_error)
    }
}

impl Array {
    /// [`to_ndarray`](ArrayRef::to_ndarray), but without a copy if this array came from a `Vec`.
    pub fn into_ndarray<T: Element>(self) -> Result<ArrayD<T>> {
        let shape = IxDyn(self.shape());
        ArrayD::from_shape_vec(shape, self.into_vec()?).map_err(shape_error)
    }
}

fn shape_error(error: ndarray::ShapeError) -> Error {
    Error::Shape(error.to_string())
}
