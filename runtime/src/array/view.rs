//! Borrowed arrays, and the free ways to rearrange them.

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::ArrayRef;
use crate::casting::component_size;
use crate::error::{Error, Result};
use crate::layout::{Layout, Slice};
use crate::memory::Memory;
use crate::{DType, Element};

/// A shared borrow of elements, with any strides.
pub struct ArrayView<'a> {
    pub(super) raw: ArrayRef,
    borrow: PhantomData<&'a [u8]>,
}

/// An exclusive borrow of elements, with any strides. Calls can write to it.
///
/// Its rearranging methods consume it; call [`view_mut`](Self::view_mut) first to keep it.
pub struct ArrayViewMut<'a> {
    pub(super) raw: ArrayRef,
    borrow: PhantomData<&'a mut [u8]>,
}

impl<'a> ArrayView<'a> {
    /// # Safety
    ///
    /// The elements of `raw` can be read throughout `'a`.
    #[inline]
    pub(crate) unsafe fn new(raw: ArrayRef) -> Self {
        ArrayView { raw, borrow: PhantomData }
    }

    /// Views all of `values` in row-major order.
    pub fn from_slice<T: Element>(values: &'a [T], shape: &[usize]) -> Result<Self> {
        let layout = filling(values.len(), shape, T::DTYPE)?;
        Ok(ArrayView::from(values).derive(layout))
    }

    /// Views `values` from element `offset`, with strides counted in elements.
    pub fn from_strided<T: Element>(
        values: &'a [T],
        shape: &[usize],
        strides: &[isize],
        offset: usize,
    ) -> Result<Self> {
        let layout = Layout::within(values.len(), shape, strides, offset, T::DTYPE)?;
        Ok(ArrayView::from(values).derive(layout))
    }

    /// Views host memory that something else owns. `first` is the address of the element at index
    /// zero, and strides are counted in elements. A misaligned address is an error.
    ///
    /// # Safety
    ///
    /// Throughout `'a`, the elements are initialised and lie in one live allocation. While the view
    /// is being used, only a call that it is an operand of writes to them. A `bool` may be any byte.
    pub unsafe fn from_raw_parts(
        first: *const u8,
        dtype: DType,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe { ArrayView::new(foreign(first.cast_mut(), dtype, shape, strides)?) })
    }

    /// Repeats the elements to fill `shape`, by NumPy's broadcasting rule.
    pub fn broadcast(&self, shape: &[usize]) -> Result<Self> {
        Ok(self.derive(self.layout.broadcast(shape, self.dtype)?))
    }

    #[inline]
    fn derive(&self, layout: Layout) -> Self {
        ArrayView { raw: self.with_layout(layout), borrow: PhantomData }
    }
}

impl Clone for ArrayView<'_> {
    #[inline]
    fn clone(&self) -> Self {
        self.derive(self.layout.clone())
    }
}

impl<'a> ArrayViewMut<'a> {
    /// # Safety
    ///
    /// The elements of `raw` can be read and written throughout `'a`, and only through this view.
    #[inline]
    pub(crate) unsafe fn new(raw: ArrayRef) -> Self {
        ArrayViewMut { raw, borrow: PhantomData }
    }

    /// Views all of `values` in row-major order.
    pub fn from_slice<T: Element>(values: &'a mut [T], shape: &[usize]) -> Result<Self> {
        let layout = filling(values.len(), shape, T::DTYPE)?;
        Ok(ArrayViewMut::from(values).derive(layout))
    }

    /// Views `values` from element `offset`, with strides counted in elements. A layout that
    /// reaches an element twice is an error.
    pub fn from_strided<T: Element>(
        values: &'a mut [T],
        shape: &[usize],
        strides: &[isize],
        offset: usize,
    ) -> Result<Self> {
        let layout = Layout::within(values.len(), shape, strides, offset, T::DTYPE)?;
        let view = ArrayViewMut::from(values).derive(layout);
        crate::overlap::check_distinct(&view.layout)?;
        Ok(view)
    }

    /// Views host memory that something else owns, as [`ArrayView::from_raw_parts`] does.
    ///
    /// The operands of one call may overlap in any way: it copies inputs where it must, and refuses
    /// outputs that share an element.
    ///
    /// # Safety
    ///
    /// Throughout `'a`, the elements are initialised, writable and lie in one live allocation.
    /// While the view is being used, only a call that it is an operand of reads or writes them. If
    /// two indices reach one element, the view is not split into parts.
    pub unsafe fn from_raw_parts(
        first: *mut u8,
        dtype: DType,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe { ArrayViewMut::new(foreign(first, dtype, shape, strides)?) })
    }

    /// Makes `view`, on any device, writable. Tests make overlapping operands with it.
    ///
    /// # Safety
    ///
    /// As for [`from_raw_parts`](Self::from_raw_parts).
    #[doc(hidden)]
    pub unsafe fn assume_writable(view: ArrayView<'a>) -> Self {
        ArrayViewMut { raw: view.raw, borrow: PhantomData }
    }

    /// An exclusive view of the same elements for a shorter time.
    #[inline]
    pub fn view_mut(&mut self) -> ArrayViewMut<'_> {
        self.derive(self.layout.clone())
    }

    /// The elements without a copy, if they are on the CPU, contiguous and of type `T`.
    pub fn as_slice_mut<T: Element>(&mut self) -> Result<&mut [T]> {
        // SAFETY: `slice_ptr` checked type and layout, and `self` is borrowed exclusively.
        Ok(unsafe { &mut *self.slice_ptr()? })
    }

    /// Callers give up `self`, or borrow it for as long as the result lives.
    #[inline]
    fn derive(&self, layout: Layout) -> Self {
        ArrayViewMut { raw: self.with_layout(layout), borrow: PhantomData }
    }
}

impl ArrayRef {
    /// Repeats the elements to fill `shape`, by NumPy's broadcasting rule.
    pub fn broadcast(&self, shape: &[usize]) -> Result<ArrayView<'_>> {
        self.view().broadcast(shape)
    }
}

/// The rearrangements that suit shared and exclusive views alike.
macro_rules! rearranging_methods {
    ($self:ident: $receiver:ty => $view:ty) => {
        /// Slices the leading axes, one slice each, and keeps the others whole.
        pub fn slice(
            $self: $receiver,
            slices: impl IntoIterator<Item = impl Into<Slice>>,
        ) -> Result<$view> {
            Ok($self.derive($self.layout.clone().slice(slices)?))
        }

        /// Slices one axis.
        pub fn slice_axis($self: $receiver, axis: usize, slice: impl Into<Slice>) -> Result<$view> {
            Ok($self.derive($self.layout.clone().slice_axis(axis, slice.into())?))
        }

        /// Picks one index of `axis` and drops that axis. A negative index counts from the end.
        pub fn index_axis($self: $receiver, axis: usize, index: isize) -> Result<$view> {
            Ok($self.derive($self.layout.clone().index_axis(axis, index)?))
        }

        /// Adds an axis of length 1 at position `axis`.
        pub fn insert_axis($self: $receiver, axis: usize) -> Result<$view> {
            Ok($self.derive($self.layout.clone().insert_axis(axis)?))
        }

        /// Reverses the order of the axes.
        #[doc(alias = "t")]
        pub fn transpose($self: $receiver) -> $view {
            $self.derive($self.layout.clone().transpose())
        }

        /// Reorders the axes: axis `i` of the result is axis `axes[i]`.
        pub fn permute($self: $receiver, axes: &[usize]) -> Result<$view> {
            Ok($self.derive($self.layout.permute(axes)?))
        }

        /// The same elements, in row-major order, with another shape. It never copies, so it fails
        /// where no strides describe the result.
        pub fn reshape($self: $receiver, shape: &[usize]) -> Result<$view> {
            Ok($self.derive($self.layout.reshape(shape, $self.dtype)?))
        }

        /// The two disjoint parts before and from `index` along `axis`.
        pub fn split_at($self: $receiver, axis: usize, index: usize) -> Result<($view, $view)> {
            let (before, after) = $self.layout.clone().split_at(axis, index)?;
            Ok(($self.derive(before), $self.derive(after)))
        }

        /// One disjoint part for each index of `axis`, such as the channels of an image.
        pub fn unstack($self: $receiver, axis: usize) -> Result<Vec<$view>> {
            let len = $self.layout.axis_len(axis)?;
            let mut parts = ufunc_cpu::try_vec(len)?;
            for index in 0..len as isize {
                parts.push($self.derive($self.layout.clone().index_axis(axis, index)?));
            }
            Ok(parts)
        }
    };
}

impl ArrayRef {
    rearranging_methods!(self: &Self => ArrayView<'_>);
}

impl ArrayView<'_> {
    rearranging_methods!(self: &Self => Self);
}

impl ArrayViewMut<'_> {
    rearranging_methods!(self: Self => Self);
}

impl<'a, T: Element> From<&'a [T]> for ArrayView<'a> {
    #[inline]
    fn from(values: &'a [T]) -> Self {
        ArrayView { raw: vector(NonNull::from(values)), borrow: PhantomData }
    }
}

impl<'a, T: Element> From<&'a mut [T]> for ArrayViewMut<'a> {
    #[inline]
    fn from(values: &'a mut [T]) -> Self {
        ArrayViewMut { raw: vector(NonNull::from(values)), borrow: PhantomData }
    }
}

/// Views of a slice of arrays, whose lengths are the last axes.
macro_rules! nested_slices {
    ($($row:ty: $($len:ident),+;)+) => {$(
        impl<'a, T: Element, $(const $len: usize),+> From<&'a [$row]> for ArrayView<'a> {
            fn from(rows: &'a [$row]) -> Self {
                let raw = nested::<T>(NonNull::from(rows).cast(), &[rows.len(), $($len),+]);
                ArrayView { raw, borrow: PhantomData }
            }
        }

        impl<'a, T: Element, $(const $len: usize),+> From<&'a mut [$row]> for ArrayViewMut<'a> {
            fn from(rows: &'a mut [$row]) -> Self {
                let shape = [rows.len(), $($len),+];
                ArrayViewMut { raw: nested::<T>(NonNull::from(rows).cast(), &shape), borrow: PhantomData }
            }
        }
    )+};
}

nested_slices! {
    [T; N]: N;
    [[T; N]; M]: M, N;
}

/// The elements from `start` on, which fill `shape` in row-major order.
fn nested<T: Element>(start: NonNull<T>, shape: &[usize]) -> ArrayRef {
    let stride = |axis: usize| shape[axis + 1..].iter().product::<usize>() as isize;
    let layout =
        Layout { shape: shape.into(), strides: (0..shape.len()).map(stride).collect(), offset: 0 };
    ArrayRef { memory: Memory::Host(start.cast()), dtype: T::DTYPE, layout }
}

impl<'a> From<ArrayViewMut<'a>> for ArrayView<'a> {
    #[inline]
    fn from(view: ArrayViewMut<'a>) -> Self {
        ArrayView { raw: view.raw, borrow: PhantomData }
    }
}

#[inline]
fn vector<T: Element>(values: NonNull<[T]>) -> ArrayRef {
    let layout = Layout::vector(values.len());
    ArrayRef { memory: Memory::Host(values.cast()), dtype: T::DTYPE, layout }
}

/// The row-major layout of `shape`, which must have exactly `len` elements.
pub(super) fn filling(len: usize, shape: &[usize], dtype: DType) -> Result<Layout> {
    let layout = Layout::row_major(shape, dtype)?;
    match layout.len() {
        needed if needed == len => Ok(layout),
        needed => Err(Error::Shape(format!("shape {shape:?} needs {needed} elements, not {len}"))),
    }
}

fn foreign(first: *mut u8, dtype: DType, shape: &[usize], strides: &[isize]) -> Result<ArrayRef> {
    let layout = Layout::strided(shape, strides, dtype)?;
    let start = match NonNull::new(first.wrapping_sub(layout.offset * dtype.size())) {
        _ if layout.is_empty() => NonNull::<u128>::dangling().cast(),
        Some(start) if !first.is_null() && first.addr().is_multiple_of(component_size(dtype)) => {
            start
        }
        _ => {
            return Err(Error::Shape(format!(
                "address {first:p} is null or misaligned for {dtype}"
            )));
        }
    };
    Ok(ArrayRef { memory: Memory::Host(start), dtype, layout })
}
