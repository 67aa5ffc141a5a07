//! Where arrays live and jobs run.

use std::fmt;

use ufunc_cpu::Allocation;
#[cfg(feature = "gpu")]
use ufunc_gpu::Gpu;
use ufunc_plan::job::Failure;
use ufunc_plan::{Job, PerOperand};

use crate::error::{Error, Result};
use crate::memory::Memory;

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
        feature = "gpu" => crate::fallback::total_count(),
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
            _ => Err(Error::NoGpu),
        }
    }

    /// [`Device::gpu`] for a browser, or any other caller that must not block. Once it has opened the
    /// device, `gpu` and [`auto`](Device::auto) find it there too.
    pub async fn gpu_async() -> Result<Device> {
        cfg_select! {
            feature = "gpu" => {
                let gpu = Gpu::shared_when(false, ufunc_gpu::Waiting::Yield).await?;
                Ok(Device(Backend::Gpu(gpu)))
            }
            _ => Err(Error::NoGpu),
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
            Backend::Gpu(gpu) => gpu.fallbacks().load(std::sync::atomic::Ordering::Relaxed),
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

    /// Runs `jobs`. Where a GPU cannot, the CPU does, unless the call is `strict`.
    ///
    /// # Safety
    ///
    /// They meet the conditions of [`Job`] with `memory`, which is this device's.
    #[inline]
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
    pub(crate) unsafe fn run(&self, jobs: &[Job], memory: &[Memory], strict: bool) -> Result<()> {
        if let Some(Memory::Missing(missing)) =
            memory.iter().find(|one| matches!(one, Memory::Missing(_)))
        {
            return Err(missing.1.clone());
        }
        let outcome = match &self.0 {
            Backend::Cpu => {
                let mut addresses = PerOperand::new();
                memory
                    .iter()
                    .filter_map(Memory::host)
                    .for_each(|start| addresses.push(start.as_ptr()));
                // SAFETY: the caller's promise.
                unsafe { ufunc_cpu::run(jobs, &addresses) }
            }
            #[cfg(feature = "gpu")]
            Backend::Gpu(gpu) => {
                let mut buffers = PerOperand::new();
                memory.iter().filter_map(Memory::buffer).for_each(|buffer| buffers.push(buffer));
                match (gpu.run(jobs, &buffers), jobs) {
                    (Err(Failure::Unsupported(reason)), [job]) => {
                        crate::fallback::admit(gpu, job, reason, strict)?;
                        // SAFETY: the caller's promise.
                        return unsafe { crate::fallback::run(job, memory) };
                    }
                    (Err(Failure::Unsupported(_)), _) if !strict => {
                        // SAFETY: the caller's promise.
                        return jobs
                            .chunks(1)
                            .try_for_each(|job| unsafe { self.run(job, memory, false) });
                    }
                    (outcome, _) => outcome,
                }
            }
        };
        outcome.map_err(|failure| match failure {
            Failure::Failed(error) => error,
            Failure::IndexOutOfRange => Error::Indexing("an index is out of range".to_owned()),
            Failure::Unsupported(reason) => {
                crate::error::unsupported(jobs[0].name, self.to_string(), reason)
            }
        })
    }
}

#[cfg(feature = "gpu")]
impl Device {
    /// What a GPU is and can do, and whether it passed the start-up probe.
    pub fn gpu_info(&self) -> Option<&crate::GpuInfo> {
        self.as_gpu().map(Gpu::info)
    }

    /// How much of a GPU's memory its arrays take.
    pub fn memory_use(&self) -> Option<crate::MemoryUse> {
        self.as_gpu().map(Gpu::memory_use)
    }

    /// Frees the memory that the device keeps for future arrays and transfers.
    pub fn release_memory(&self) {
        match self.as_gpu() {
            Some(gpu) => gpu.release_memory(),
            None => ufunc_cpu::release_memory(),
        }
    }

    #[inline]
    pub(crate) fn as_gpu(&self) -> Option<&Gpu> {
        match &self.0 {
            Backend::Cpu => None,
            Backend::Gpu(gpu) => Some(gpu),
        }
    }
}

/// The one device that all of `devices` are; the CPU, if there are none.
#[inline]
pub(crate) fn common_device(mut devices: impl Iterator<Item = Device>) -> Result<Device> {
    let first = devices.next().unwrap_or(Device::cpu());
    match devices.find(|device| *device != first) {
        Some(other) => Err(Error::MixedDevices(first.to_string(), other.to_string())),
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
