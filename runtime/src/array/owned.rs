//! The array that owns its elements.

use super::{ArrayRef, ArrayViewMut};
use crate::error::Result;
use crate::layout::Layout;
use crate::memory::Memory;
use crate::{DType, Device, Element};
use ufunc_cpu::Allocation;

/// An n-dimensional array of one [`DType`], on one [`Device`].
///
/// Methods that only read are those of [`ArrayRef`].
///
/// ```
/// use ufunc_runtime::{Array, DType, Slice};
///
/// let matrix = Array::from_vec(vec![1_u8, 2, 3, 4, 5, 6], &[2, 3])?;
/// let turned = matrix.transpose().slice([Slice::ALL.step(-1)])?; // a view: nothing is copied
/// assert_eq!(turned.shape(), [3, 2]);
/// assert_eq!(turned.astype(DType::I32)?.to_vec::<i32>()?, [3, 6, 2, 5, 1, 4]);
/// # Ok::<(), ufunc_runtime::Error>(())
/// ```
pub struct Array {
    pub(super) raw: ArrayRef,
    /// Keeps host memory alive; a device's buffer looks after itself.
    pub(super) owner: Option<Allocation>,
}

impl Array {
    /// Takes `values`, in row-major order, without a copy.
    pub fn from_vec<T: Element>(values: Vec<T>, shape: &[usize]) -> Result<Array> {
        let layout = super::view::filling(values.len(), shape, T::DTYPE)?;
        let owner = Allocation::from_vec(values);
        let raw = ArrayRef { memory: Memory::Host(owner.start()), dtype: T::DTYPE, layout };
        Ok(Array { raw, owner: Some(owner) })
    }

    /// A row-major array of zeros.
    pub fn zeros(shape: &[usize], dtype: DType, device: &Device) -> Result<Array> {
        // SAFETY: the memory is zeroed, and zero bytes are a value of every dtype.
        unsafe { Array::allocate(Layout::row_major(shape, dtype)?, dtype, device, true) }
    }

    /// An array with the gapless `layout`.
    ///
    /// # Safety
    ///
    /// Unless it is `zeroed`, every element is written before any is read.
    pub(crate) unsafe fn allocate(
        layout: Layout,
        dtype: DType,
        device: &Device,
        zeroed: bool,
    ) -> Result<Array> {
        let (memory, owner) = device.allocate(layout.len() * dtype.size(), zeroed)?;
        Ok(Array { raw: ArrayRef { memory, dtype, layout }, owner })
    }

    /// An array in a device's buffer. `raw.layout` lies inside it and repeats no element.
    #[cfg(feature = "gpu")]
    pub(crate) fn on_device(raw: ArrayRef) -> Array {
        Array { raw, owner: None }
    }

    /// An exclusive view of the whole array.
    #[inline]
    pub fn view_mut(&mut self) -> ArrayViewMut<'_> {
        // SAFETY: `self` is borrowed exclusively.
        unsafe { ArrayViewMut::new(self.with_layout(self.layout.clone())) }
    }

    /// The elements without a copy, if they are on the CPU, contiguous and of type `T`.
    pub fn as_slice_mut<T: Element>(&mut self) -> Result<&mut [T]> {
        // SAFETY: `slice_ptr` checked type and layout, and `self` is borrowed exclusively.
        Ok(unsafe { &mut *self.slice_ptr()? })
    }

    /// The same elements, in row-major order, with another shape. It fails where `reshape` does.
    pub fn into_shape(self, shape: &[usize]) -> Result<Array> {
        let layout = self.layout.reshape(shape, self.dtype)?;
        Ok(self.into_layout(layout))
    }

    /// The same elements under `layout`, which is a one-to-one transformation of this one.
    pub(crate) fn into_layout(mut self, layout: Layout) -> Array {
        self.raw.layout = layout;
        self
    }
}
