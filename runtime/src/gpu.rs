//! Opening a GPU of one's own, and sharing one with an application that uses wgpu itself.

use ufunc_gpu::{Buffer, Gpu, Restrictions, Waiting, blocking};
pub use ufunc_gpu::{GpuInfo, MemoryUse};
use ufunc_plan::error::device as device_error;
use ufunc_plan::{Error, Layout, Result};
use wgpu::Features;

use crate::device::Backend;
use crate::memory::Memory;
use crate::{Array, ArrayRef, DType, Device, Ufunc};

/// How to open a GPU of one's own, with less than the adapter offers.
///
/// ```no_run
/// # use ufunc_runtime::GpuOptions;
/// let like_a_browser = GpuOptions::new().emulate_64_bits().webgpu_limits().open()?;
/// # Ok::<(), ufunc_runtime::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct GpuOptions(Restrictions);

impl GpuOptions {
    /// Everything that the adapter offers.
    pub fn new() -> GpuOptions {
        GpuOptions::default()
    }

    /// Leaves loops that use `f64` to the CPU.
    pub fn without_f64(self) -> GpuOptions {
        self.refusing(Features::SHADER_F64)
    }

    /// Leaves loops that use 64-bit integers to the CPU, and those that use `f64`, which need them.
    pub fn without_int64(self) -> GpuOptions {
        self.emulate_64_bits().refusing(Features::SHADER_INT64)
    }

    /// Computes `f64` and 64-bit integers in 32-bit integers, as a device that lacks them does.
    pub fn emulate_64_bits(self) -> GpuOptions {
        let integers = Features::SHADER_INT64 | Features::SHADER_INT64_ATOMIC_ALL_OPS;
        self.without(Features::SHADER_F64 | integers)
    }

    /// Passes each call's arguments in a uniform buffer.
    pub fn without_immediates(self) -> GpuOptions {
        self.without(Features::IMMEDIATES)
    }

    /// Treats Vulkan as any other back end: compiles plain WGSL, and checks that no work is dropped.
    pub fn without_spirv(self) -> GpuOptions {
        self.without(Features::PASSTHROUGH_SHADERS)
    }

    /// Keeps within WebGPU's default limits.
    pub fn webgpu_limits(self) -> GpuOptions {
        self.limits(wgpu::Limits::defaults())
    }

    /// Keeps within `limits`, as well as the adapter's.
    pub fn limits(self, limits: wgpu::Limits) -> GpuOptions {
        GpuOptions(Restrictions { limits: Some(limits), ..self.0 })
    }

    /// Refuses to hold more than `bytes` for arrays, in use and cached together.
    pub fn memory_limit(self, bytes: u64) -> GpuOptions {
        GpuOptions(Restrictions { memory_limit: Some(bytes), ..self.0 })
    }

    /// Opens a new device on the adapter that [`Device::gpu`] uses.
    pub fn open(&self) -> Result<Device> {
        Ok(Device(Backend::Gpu(self.0.open()?)))
    }

    /// [`open`](Self::open) for a browser, or any other caller that must not block.
    pub async fn open_async(&self) -> Result<Device> {
        Ok(Device(Backend::Gpu(self.0.open_when(Waiting::Yield).await?)))
    }

    fn refusing(self, features: Features) -> GpuOptions {
        GpuOptions(Restrictions { refused: self.0.refused | features, ..self.0 })
    }

    fn without(self, features: Features) -> GpuOptions {
        GpuOptions(Restrictions { withheld: self.0.withheld | features, ..self.0 })
    }
}

impl Device {
    /// Adopts an application's device and its queue, with whatever features and limits they have.
    ///
    /// Calls are batched. Before submitting work of your own that uses an array's buffer, call
    /// [`Device::record`] or [`ArrayRef::wgpu_buffer`], which submit the calls made so far.
    pub fn from_wgpu(device: wgpu::Device, queue: wgpu::Queue) -> Result<Device> {
        let gpu = blocking(Restrictions::default().start(device, queue, Waiting::Block))?;
        Ok(Device(Backend::Gpu(gpu)))
    }

    /// [`from_wgpu`](Self::from_wgpu) for a browser, or any other caller that must not block.
    pub async fn from_wgpu_async(device: wgpu::Device, queue: wgpu::Queue) -> Result<Device> {
        let gpu = Restrictions::default().start(device, queue, Waiting::Yield).await?;
        Ok(Device(Backend::Gpu(gpu)))
    }

    /// The wgpu device and queue of a GPU.
    pub fn wgpu(&self) -> Option<(&wgpu::Device, &wgpu::Queue)> {
        self.as_gpu().map(Gpu::wgpu)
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
        let layout = Layout::row_major(shape, dtype)?;
        let needed = (layout.len() * dtype.size()).next_multiple_of(4).max(dtype.size().max(4));
        if needed as u64 > buffer.size() {
            let size = buffer.size();
            return Err(Error::Shape(format!(
                "shape {shape:?} of {dtype} needs {needed} bytes, but the buffer has {size}"
            )));
        }
        Ok(Array::on_device(ArrayRef {
            memory: Memory::Gpu(Buffer::adopt(gpu, buffer)?),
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
            .ok_or_else(|| device_error(format!("{} is not on a GPU", self.summary())))?;
        buffer.gpu().submit()?;
        let offset = if self.is_empty() { 0 } else { self.layout.offset * self.dtype.size() };
        Ok((buffer.export(), offset as u64))
    }
}

impl Ufunc {
    /// For each loop, the whole shader that applies it to contiguous arrays on a typical GPU, in
    /// plain WGSL. It uses wide types only if the loop does. A reduction has none.
    #[doc(hidden)]
    pub fn portable_shaders(&self) -> impl Iterator<Item = String> + use<> {
        (!self.is_reduction())
            .then(|| ufunc_gpu::portable_shaders(self.definition))
            .into_iter()
            .flatten()
    }
}
