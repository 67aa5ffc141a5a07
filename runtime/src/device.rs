//! Devices and their memory: the only place that tells the kinds of device apart.

use std::fmt;
use std::ptr::NonNull;

use crate::cpu::{self, Allocation};
use crate::error::Result;
#[cfg(feature = "gpu")]
use crate::gpu::{self, Gpu};
use crate::launch::Launch;
use crate::methods::task::{Operation, Task};

/// Where arrays live and calls run. Clones refer to the same device.
#[derive(Clone, PartialEq, Eq)]
pub struct Device(pub(crate) Backend);

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Backend {
    Cpu,
    #[cfg(feature = "gpu")]
    Gpu(Gpu),
}

/// How many calls the CPU has run so far on behalf of GPUs that could not.
pub fn fallback_count() -> u64 {
    cfg_select! {
        feature = "gpu" => gpu::fallback_count(),
        _ => 0,
    }
}

impl Device {
    /// The processor and its memory.
    pub const fn cpu() -> Device {
        Device(Backend::Cpu)
    }

    /// The GPU that the whole process shares: any wgpu adapter, hardware first.
    pub fn gpu() -> Result<Device> {
        cfg_select! {
            feature = "gpu" => Ok(Device(Backend::Gpu(Gpu::shared(false)?))),
            _ => Err(crate::Error::NoGpu),
        }
    }

    /// [`Device::gpu`] if that is hardware, and otherwise the CPU.
    pub fn auto() -> Device {
        #[cfg(feature = "gpu")]
        if let Ok(gpu) = Gpu::shared(true) {
            return Device(Backend::Gpu(gpu));
        }
        Device::cpu()
    }

    /// How many calls the CPU has run so far on behalf of this device.
    pub fn fallback_count(&self) -> u64 {
        match &self.0 {
            Backend::Cpu => 0,
            #[cfg(feature = "gpu")]
            Backend::Gpu(gpu) => gpu.fallbacks.load(std::sync::atomic::Ordering::Relaxed),
        }
    }

    /// Whether this is [`Device::cpu`].
    #[inline]
    pub fn is_cpu(&self) -> bool {
        matches!(self.0, Backend::Cpu)
    }

    /// New memory, and its owner if it is the host's.
    pub(crate) fn allocate(
        &self,
        bytes: usize,
        zeroed: bool,
    ) -> Result<(Memory, Option<Allocation>)> {
        match &self.0 {
            Backend::Cpu => {
                let allocation = Allocation::new(bytes, zeroed)?;
                Ok((Memory::Host(allocation.start()), Some(allocation)))
            }
            #[cfg(feature = "gpu")]
            Backend::Gpu(gpu) => Ok((Memory::Gpu(gpu.allocate(bytes, zeroed)?), None)),
        }
    }

    /// Runs `launch`. With `strict`, a device that cannot do so itself fails.
    ///
    /// # Safety
    ///
    /// `launch` meets the conditions of [`Launch`], and its memory is this device's.
    #[inline]
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
    pub(crate) unsafe fn execute(&self, launch: &Launch<'_>, strict: bool) -> Result<()> {
        match &self.0 {
            // SAFETY: the caller's promise.
            Backend::Cpu => unsafe { cpu::execute(launch) },
            #[cfg(feature = "gpu")]
            Backend::Gpu(gpu) => gpu.execute(launch, strict)?,
        }
        Ok(())
    }

    /// Runs `task`, as [`Self::execute`] runs a launch.
    ///
    /// # Safety
    ///
    /// Both meet the conditions of [`crate::methods::task`], and their memory is this device's.
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
    pub(crate) unsafe fn execute_method(
        &self,
        operation: &Operation<'_>,
        task: &Task<'_>,
        strict: bool,
    ) -> Result<()> {
        match &self.0 {
            // SAFETY: the caller's promise.
            Backend::Cpu => unsafe { cpu::methods::execute(operation, task) },
            #[cfg(feature = "gpu")]
            Backend::Gpu(gpu) => gpu.execute_method(operation, task, strict),
        }
    }
}

#[cfg(feature = "gpu")]
impl Device {
    /// What a GPU is and can do, and whether it passed the start-up probe.
    pub fn gpu_info(&self) -> Option<&gpu::GpuInfo> {
        self.as_gpu().map(|gpu| &gpu.info)
    }

    /// How much of a GPU's memory its arrays take.
    pub fn memory_use(&self) -> Option<gpu::MemoryUse> {
        self.as_gpu().map(Gpu::memory_use)
    }

    /// Frees the memory that a GPU keeps for future arrays and transfers.
    pub fn release_memory(&self) {
        self.as_gpu().inspect(|gpu| gpu.release_memory());
    }

    #[inline]
    pub(crate) fn as_gpu(&self) -> Option<&Gpu> {
        match &self.0 {
            Backend::Cpu => None,
            Backend::Gpu(gpu) => Some(gpu),
        }
    }
}

/// The one device that `arrays` and `requested` are on; the CPU, if there are none.
#[inline]
pub(crate) fn common_device<'a>(
    requested: Option<&Device>,
    arrays: impl Iterator<Item = &'a crate::ArrayRef>,
) -> Result<Device> {
    let mut devices = arrays.map(|array| array.device());
    let first = requested.cloned().or_else(|| devices.next()).unwrap_or(Device::cpu());
    match devices.find(|device| *device != first) {
        Some(other) => Err(crate::Error::MixedDevices(first.to_string(), other.to_string())),
        None => Ok(first),
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Backend::Cpu => formatter.pad("cpu"),
            #[cfg(feature = "gpu")]
            Backend::Gpu(gpu) => gpu.fmt(formatter),
        }
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Device({self})")
    }
}

/// The buffer that a layout indexes. It does not keep host memory alive.
#[derive(Clone, Debug)]
pub(crate) enum Memory {
    /// The address of element 0, aligned for the dtype.
    Host(NonNull<u8>),
    #[cfg(feature = "gpu")]
    Gpu(gpu::Buffer),
}

// SAFETY: this is only an address. Arrays and views apply Rust's borrowing rules to what it names.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

impl Memory {
    #[inline]
    pub fn device(&self) -> Device {
        match self {
            Memory::Host(_) => Device::cpu(),
            #[cfg(feature = "gpu")]
            Memory::Gpu(buffer) => Device(Backend::Gpu(buffer.gpu().clone())),
        }
    }

    /// The address of host memory.
    #[inline]
    pub fn host(&self) -> Option<NonNull<u8>> {
        match self {
            Memory::Host(start) => Some(*start),
            #[cfg(feature = "gpu")]
            Memory::Gpu(_) => None,
        }
    }

    #[cfg(feature = "gpu")]
    #[inline]
    pub fn buffer(&self) -> Option<&gpu::Buffer> {
        match self {
            Memory::Host(_) => None,
            Memory::Gpu(buffer) => Some(buffer),
        }
    }

    /// An address space, and the byte address in it of element 0. The host is space 0, and each
    /// device buffer is a space of its own.
    #[inline]
    pub fn address(&self) -> (usize, usize) {
        match self {
            Memory::Host(start) => (0, start.addr().get()),
            #[cfg(feature = "gpu")]
            Memory::Gpu(buffer) => (buffer.address_space(), 0),
        }
    }

    /// Copies `bytes` bytes from byte `start` of this memory to the beginning of `target`. At least
    /// one of the two is the host's.
    ///
    /// # Safety
    ///
    /// Both ranges are in bounds, and nothing else uses the target's, which may be uninitialised.
    /// A target on a GPU is new: the rest of its last word changes too.
    pub unsafe fn transfer(&self, start: usize, bytes: usize, target: &Memory) -> Result<()> {
        match (self, target) {
            // SAFETY: the caller's promise.
            (Memory::Host(from), Memory::Host(to)) => unsafe {
                from.add(start).copy_to_nonoverlapping(*to, bytes);
            },
            #[cfg(feature = "gpu")]
            (Memory::Host(from), Memory::Gpu(to)) => {
                // SAFETY: the caller's promise.
                let source = unsafe { std::slice::from_raw_parts(from.add(start).as_ptr(), bytes) };
                to.gpu().upload(source, to)?;
            }
            #[cfg(feature = "gpu")]
            (Memory::Gpu(from), Memory::Host(to)) => {
                // SAFETY: the caller's promise.
                let target = unsafe { std::slice::from_raw_parts_mut(to.as_ptr().cast(), bytes) };
                from.gpu().download(from, start, target)?;
            }
            #[cfg(feature = "gpu")]
            (Memory::Gpu(_), Memory::Gpu(_)) => unreachable!("one side is the host"),
        }
        Ok(())
    }
}
