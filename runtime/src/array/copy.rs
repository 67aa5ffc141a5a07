//! Copies of an array: into another layout, dtype or device, or into a `Vec`.

use std::ptr::NonNull;

use super::{Array, ArrayRef};
use crate::error::Result;
use crate::layout::Layout;
use crate::memory::Memory;
use crate::{DType, Device, Element, cast};
use ufunc_cpu::try_vec;

impl ArrayRef {
    /// A row-major copy on the same device.
    pub fn to_contiguous(&self) -> Result<Array> {
        cast::row_major_copy(self, self.dtype, false)
    }

    /// A copy with elements converted to `dtype`, as by the ufunc `astype`.
    pub fn astype(&self, dtype: DType) -> Result<Array> {
        let layout = self.layout.like(self.shape(), dtype)?;
        cast::copy(self, layout, dtype, false)
    }

    /// A row-major copy on `device`.
    pub fn to_device(&self, device: &Device) -> Result<Array> {
        match self.device() {
            own if own == *device => self.to_contiguous(),
            own if !own.is_cpu() && !device.is_cpu() => {
                self.to_device(&Device::cpu())?.to_device(device)
            }
            _ => {
                let layout = Layout::row_major(self.shape(), self.dtype)?;
                // SAFETY: the new array has room for the elements, and they fill it.
                unsafe {
                    let copy = Array::allocate(layout, self.dtype, device, false)?;
                    self.write_row_major(&copy.memory)?;
                    Ok(copy)
                }
            }
        }
    }

    /// The elements in row-major order. It waits for a device's pending work. `T` must be the
    /// array's own type; convert with [`astype`](Self::astype) first if it is not.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        self.expect_dtype(T::DTYPE)?;
        let mut values = try_vec::<T>(self.len())?;
        let start = NonNull::from(values.spare_capacity_mut()).cast();
        // SAFETY: the elements fill the capacity. Any bytes are a valid `T`, once a `bool` is 0 or 1.
        unsafe {
            self.write_row_major(&Memory::Host(start))?;
            if T::DTYPE == DType::Bool {
                let bytes = std::slice::from_raw_parts_mut(start.as_ptr(), self.len());
                bytes.iter_mut().for_each(|byte| *byte = (*byte != 0).into());
            }
            values.set_len(self.len());
        }
        Ok(values)
    }

    /// # Safety
    ///
    /// `target` has room for the elements, and nothing else uses it.
    unsafe fn write_row_major(&self, target: &Memory) -> Result<()> {
        let size = self.dtype.size();
        // SAFETY: the caller's promise, and each layout lies in its buffer.
        unsafe {
            if self.is_empty() {
                Ok(())
            } else if self.is_contiguous() {
                self.memory.transfer(self.layout.offset * size, self.len() * size, target)
            } else if self.device() == target.device() {
                let layout = Layout::row_major(self.shape(), self.dtype)?;
                let target = ArrayRef { memory: target.clone(), dtype: self.dtype, layout };
                cast::write(self, &target, false)
            } else {
                self.to_contiguous()?.write_row_major(target)
            }
        }
    }
}

impl Array {
    /// [`to_vec`](ArrayRef::to_vec), but without a copy if this array came from a `Vec`.
    pub fn into_vec<T: Element>(mut self) -> Result<Vec<T>> {
        if self.as_slice::<T>().is_ok()
            && self.layout.offset == 0
            && let Some(owner) = self.owner.take()
        {
            // SAFETY: `as_slice` found valid elements, and they start the allocation.
            match unsafe { owner.into_vec(self.len()) } {
                Ok(values) => return Ok(values),
                Err(owner) => self.owner = Some(owner),
            }
        }
        self.to_vec()
    }
}
