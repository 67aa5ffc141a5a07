//! Sharing a device and its buffers with an application that uses wgpu itself.

use super::buffer::USAGE;
use super::fault::{self, device_error};
use super::{Buffer, Gpu};
use crate::device::{Backend, Memory};
use crate::error::{Error, Result};
use crate::layout::Layout;
use crate::{Array, ArrayRef, DType, Device};

impl Device {
    /// Adopts an application's device and its queue, with whatever features and limits they have.
    ///
    /// Calls are batched. Before submitting work of your own that uses an array's buffer, call
    /// [`Device::record`] or [`ArrayRef::wgpu_buffer`], which submit the calls made so far.
    pub fn from_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Result<Device> {
        Ok(Device(Backend::Gpu(Gpu::start(device, queue, None)?)))
    }

    /// The wgpu device and queue of a GPU.
    pub fn wgpu(&self) -> Option<(&wgpu::Device, &wgpu::Queue)> {
        self.as_gpu().map(|gpu| (&gpu.stream.device, &gpu.stream.queue))
    }
}

impl Array {
    /// Treats the start of `buffer` as a row-major array, without a copy.
    ///
    /// The buffer belongs to the wgpu device behind `device`, and has the usages `STORAGE`, `COPY_SRC`
    /// and `COPY_DST`. Shaders reach only its whole 4-byte words. It must not be mapped or destroyed
    /// while calls use it.
    pub fn from_wgpu_buffer(
        buffer: wgpu::Buffer,
        shape: &[usize],
        dtype: DType,
        device: &Device,
    ) -> Result<Array> {
        let gpu =
            device.as_gpu().ok_or_else(|| device_error("a wgpu buffer needs a GPU device"))?;
        if !buffer.usage().contains(USAGE) {
            return Err(device_error(format!(
                "an array's buffer needs {USAGE:?}, but has {:?}",
                buffer.usage()
            )));
        }
        let layout = Layout::row_major(shape, dtype)?;
        let needed = (layout.len() * dtype.size()).next_multiple_of(4).max(dtype.size().max(4));
        if needed as u64 > buffer.size() {
            let size = buffer.size();
            return Err(Error::Shape(format!(
                "shape {shape:?} of {dtype} needs {needed} bytes, but the buffer has {size}"
            )));
        }
        // A buffer of another device would otherwise fail a whole batch, and with it this device.
        fault::capture(&gpu.stream.device, || {
            let mut encoder = gpu.stream.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(&buffer, 0, &gpu.stream.inline_buffer, 0, 4);
            encoder.finish()
        })?;
        Ok(Array::on_device(ArrayRef {
            memory: Memory::Gpu(Buffer::adopt(gpu, buffer)),
            dtype,
            layout,
        }))
    }
}

impl ArrayRef {
    /// The buffer of an array on a GPU, and the offset in bytes of its element at index zero.
    ///
    /// This submits the calls made so far, so that work submitted to the queue afterwards sees their
    /// results. The buffer is never reused for another array, and may outlive this one.
    pub fn wgpu_buffer(&self) -> Result<(wgpu::Buffer, u64)> {
        let buffer = self
            .memory
            .buffer()
            .ok_or_else(|| device_error(format!("{self:?} is not on a GPU")))?;
        buffer.gpu().submit()?;
        let offset = if self.is_empty() { 0 } else { self.layout.offset * self.dtype.size() };
        Ok((buffer.export(), offset as u64))
    }
}
