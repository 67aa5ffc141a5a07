//! Arrays and views. Ownership follows `ndarray`: one owner, and shared or exclusive borrows.

mod along;
mod copy;
mod display;
mod fill;
#[cfg(feature = "ndarray")]
mod ndarray;
#[cfg(feature = "npy")]
mod npy;
mod owned;
mod view;

use std::fmt;

pub use self::along::Along;
pub use self::owned::Array;
pub use self::view::{ArrayView, ArrayViewMut};
use crate::error::{self, Error, Result};
use crate::layout::Layout;
use crate::memory::Memory;
use crate::overlap::Extent;
use crate::{DType, Device, Element};

/// What [`Array`], [`ArrayView`] and [`ArrayViewMut`] dereference to, as `Vec<T>` does to `[T]`.
///
/// A function that only reads an array can take `&ArrayRef`.
// Users only ever get a shared reference, whose lifetime keeps the memory alive and unchanged. So
// this must not implement `Clone`, and nothing may implement `DerefMut` to it.
pub struct ArrayRef {
    pub(crate) memory: Memory,
    pub(crate) dtype: DType,
    pub(crate) layout: Layout,
}

impl ArrayRef {
    /// The type of the elements.
    #[inline]
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The length of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    /// The step along each axis, in elements.
    pub fn strides(&self) -> &[isize] {
        &self.layout.strides
    }

    /// The number of axes.
    #[inline]
    pub fn ndim(&self) -> usize {
        self.layout.ndim()
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.layout.len()
    }

    /// Whether an axis has length zero.
    pub fn is_empty(&self) -> bool {
        self.layout.is_empty()
    }

    /// Whether the elements follow each other in memory in row-major order.
    pub fn is_contiguous(&self) -> bool {
        self.layout.is_row_major()
    }

    /// The device that holds the elements.
    #[inline]
    pub fn device(&self) -> Device {
        self.memory.device()
    }

    /// A shared view of the whole array.
    #[inline]
    pub fn view(&self) -> ArrayView<'_> {
        self.derive(self.layout.clone())
    }

    /// The address of the element at index zero, if the array is on the CPU.
    pub fn as_ptr(&self) -> Option<*const u8> {
        let offset = if self.is_empty() { 0 } else { self.layout.offset * self.dtype.size() };
        Some(self.memory.host()?.as_ptr().wrapping_add(offset))
    }

    /// A writable view that keeps a GPU's buffer alive by itself, for Python, whose arrays have no
    /// single owner. Calls on a device take effect in order, so sharing it is sound. `None` on the CPU.
    #[doc(hidden)]
    pub fn share_device_memory(&self) -> Option<ArrayViewMut<'static>> {
        let raw = self.memory.host().is_none().then(|| self.with_layout(self.layout.clone()))?;
        // SAFETY: the view holds a reference to the buffer, and no Rust reference can point into it.
        Some(unsafe { ArrayViewMut::new(raw) })
    }

    /// [`share_device_memory`](Self::share_device_memory) with another dtype and layout. `offset`
    /// counts from this array's lowest element, and nothing past its highest may be reached.
    #[doc(hidden)]
    pub fn share_device_memory_as(
        &self,
        dtype: DType,
        shape: &[usize],
        strides: &[isize],
        offset: usize,
    ) -> Result<ArrayViewMut<'static>> {
        let span = self.layout.span();
        let [start, len] = [span.start, span.len()].map(|count| count * self.dtype.size());
        if self.memory.host().is_some() || !start.is_multiple_of(dtype.size()) {
            return Err(Error::Shape(format!("{} cannot be shared as {dtype}", self.summary())));
        }
        let mut layout = Layout::within(len / dtype.size(), shape, strides, offset, dtype)?;
        layout.offset += start / dtype.size();
        // SAFETY: as for `share_device_memory`. On a GPU any bytes are a value of any dtype.
        Ok(unsafe { ArrayViewMut::new(ArrayRef { memory: self.memory.clone(), dtype, layout }) })
    }

    /// The elements without a copy, if they are on the CPU, contiguous and of type `T`.
    pub fn as_slice<T: Element>(&self) -> Result<&[T]> {
        // SAFETY: `slice_ptr` checked type and layout, and `self` borrows the elements.
        Ok(unsafe { &*self.slice_ptr()? })
    }

    fn slice_ptr<T: Element>(&self) -> Result<*mut [T]> {
        self.expect_dtype(T::DTYPE)?;
        let refusal =
            |what| Error::Shape(format!("{} {what}; copy it with `to_vec`", self.summary()));
        let start = self.as_ptr().ok_or_else(|| refusal("is not in host memory"))?;
        if !self.is_contiguous() {
            return Err(refusal("is not contiguous"));
        }
        if T::DTYPE == DType::Bool {
            // SAFETY: these are the array's elements, which raw views may fill with any byte.
            let bytes = unsafe { std::slice::from_raw_parts(start, self.len()) };
            if bytes.iter().fold(0, |all, byte| all | byte) > 1 {
                return Err(refusal("holds bytes other than 0 and 1"));
            }
        }
        Ok(std::ptr::slice_from_raw_parts_mut(start.cast_mut().cast(), self.len()))
    }

    pub(crate) fn expect_dtype(&self, expected: DType) -> Result<()> {
        let found = self.dtype;
        if found == expected { Ok(()) } else { Err(error::wrong_dtype(expected, found)) }
    }

    #[inline]
    pub(crate) fn extent(&self) -> Extent<'_> {
        Extent::new(self.memory.address(), self.dtype, &self.layout)
    }

    /// The same memory under another layout, tied to no lifetime.
    #[inline]
    pub(crate) fn with_layout(&self, layout: Layout) -> ArrayRef {
        ArrayRef { memory: self.memory.clone(), dtype: self.dtype, layout }
    }

    /// A view of `layout`, which reaches only elements of this array.
    #[inline]
    pub(crate) fn derive(&self, layout: Layout) -> ArrayView<'_> {
        // SAFETY: `self` borrows those elements.
        unsafe { ArrayView::new(self.with_layout(layout)) }
    }
}

macro_rules! deref_to_array_ref {
    ($($type:ty),+) => {$(
        impl std::ops::Deref for $type {
            type Target = ArrayRef;

            #[inline]
            fn deref(&self) -> &ArrayRef {
                &self.raw
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(&self.raw, formatter)
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Debug::fmt(&self.raw, formatter)
            }
        }
    )+};
}

deref_to_array_ref!(Array, ArrayView<'_>, ArrayViewMut<'_>);
