//! Copies of an array: into another layout, dtype or device, or into a `Vec`.

use std::ptr::NonNull;
use std::sync::Arc;

use super::{Array, ArrayRef, ArrayViewMut};
use crate::error::{self, Error, Result};
use crate::layout::Layout;
use crate::memory::Memory;
use crate::{Casting, DType, Device, Element, astype, cast, overlap};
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

    /// [`to_device`](Self::to_device) for a browser, or any other caller that must not block.
    pub async fn to_device_async(&self, device: &Device) -> Result<Array> {
        #[cfg(feature = "gpu")]
        if self.memory.buffer().is_some() && self.device() != *device && !self.is_empty() {
            let packed = (!self.is_contiguous()).then(|| self.to_contiguous()).transpose()?;
            let ArrayRef { memory, layout, dtype } = packed.as_deref().unwrap_or(self);
            let (start, bytes) = (layout.offset * dtype.size(), self.len() * dtype.size());
            let row_major = Layout::row_major(self.shape(), *dtype)?;
            // SAFETY: the new array has room for the elements, and they fill it.
            let copy = unsafe {
                let copy = Array::allocate(row_major, *dtype, &Device::cpu(), false)?;
                memory.download(start, bytes, &copy.memory, ufunc_gpu::Waiting::Yield).await?;
                copy
            };
            return if device.is_cpu() { Ok(copy) } else { copy.to_device(device) };
        }
        self.to_device(device)
    }

    /// [`to_vec`](Self::to_vec) for a browser, or any other caller that must not block.
    pub async fn to_vec_async<T: Element>(&self) -> Result<Vec<T>> {
        self.expect_dtype(T::DTYPE)?;
        self.to_device_async(&Device::cpu()).await?.into_vec()
    }

    /// The only element, whatever the number of axes. `T` must be the array's own type.
    pub fn item<T: Element>(&self) -> Result<T> {
        match self.len() {
            1 => Ok(self.to_vec()?[0]),
            _ => Err(Error::Shape(format!(
                "`item` needs one element, but the shape is {:?}",
                self.shape()
            ))),
        }
    }

    /// Copies the elements into an existing array, view or slice, on any device. They broadcast to it,
    /// and convert within their kind or to a higher one.
    pub fn copy_into<'t>(&self, target: impl Into<ArrayViewMut<'t>>) -> Result<()> {
        let target = target.into();
        if !Casting::SameKind.allows(self.dtype, target.dtype) {
            return Err(error::cast(
                "copy_into",
                "the source",
                self.dtype,
                target.dtype,
                Casting::SameKind,
            ));
        }
        self.layout.broadcast(target.shape(), self.dtype)?;
        overlap::check_distinct(&target.layout)?;
        let (device, is_alike) =
            (target.device(), (self.dtype, self.len()) == (target.dtype, target.len()));
        // A `bool` on a GPU may be any byte, which a Rust `bool` must not be.
        let can_download = is_alike && target.is_contiguous() && self.dtype != DType::Bool;
        let start = target
            .as_ptr()
            .and_then(|start| NonNull::new(start.cast_mut()))
            .filter(|_| can_download);
        match start {
            _ if self.device() == device => astype::with(self).dtype(target.dtype).run_into(target),
            // SAFETY: the target is borrowed exclusively, and has room for exactly these elements.
            Some(start) => unsafe { self.write_row_major(&Memory::Host(start)) },
            None => astype::with(self.to_device(&device)?).dtype(target.dtype).run_into(target),
        }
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

/// A copy on the same device, with its axes in the same order in memory.
///
/// If the device is out of memory or lost, the clone has no elements, and using it gives that error.
/// [`astype`](ArrayRef::astype) makes the same copy, and reports it at once.
impl Clone for Array {
    fn clone(&self) -> Array {
        self.astype(self.dtype).unwrap_or_else(|error| {
            let memory = Memory::Missing(Arc::new((self.device(), error)));
            Array {
                raw: ArrayRef { memory, dtype: self.dtype, layout: self.layout.clone() },
                owner: None,
            }
        })
    }
}
