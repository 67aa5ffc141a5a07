//! An array's memory, on either kind of device.

use std::ptr::NonNull;
use std::sync::Arc;

#[cfg(feature = "gpu")]
use ufunc_gpu::{Waiting, blocking};

use crate::Device;
#[cfg(feature = "gpu")]
use crate::device::Backend;
use crate::error::{Error, Result};

/// The buffer that a layout indexes. It does not keep host memory alive.
#[derive(Clone, Debug)]
pub(crate) enum Memory {
    /// The address of element 0, aligned for the dtype.
    Host(NonNull<u8>),
    #[cfg(feature = "gpu")]
    Gpu(ufunc_gpu::Buffer),
    /// What a clone that could not be made has: its device, and why.
    Missing(Arc<(Device, Error)>),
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
            Memory::Missing(missing) => missing.0.clone(),
            #[cfg(feature = "gpu")]
            Memory::Gpu(buffer) => Device(Backend::Gpu(buffer.gpu().clone())),
        }
    }

    /// The address of host memory.
    #[inline]
    pub fn host(&self) -> Option<NonNull<u8>> {
        match self {
            Memory::Host(start) => Some(*start),
            _ => None,
        }
    }

    #[cfg(feature = "gpu")]
    #[inline]
    pub fn buffer(&self) -> Option<&ufunc_gpu::Buffer> {
        match self {
            Memory::Gpu(buffer) => Some(buffer),
            _ => None,
        }
    }

    /// An address space, and the byte address in it of element 0. The host is space 0, and each
    /// device buffer is a space of its own.
    #[inline]
    pub fn address(&self) -> (usize, usize) {
        match self {
            Memory::Host(start) => (0, start.addr().get()),
            Memory::Missing(missing) => (Arc::as_ptr(missing).addr(), 0),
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
            (Memory::Missing(missing), _) | (_, Memory::Missing(missing)) => {
                return Err(missing.1.clone());
            }
            // SAFETY: the caller's promise.
            (Memory::Host(from), Memory::Host(to)) => unsafe {
                from.add(start).copy_to_nonoverlapping(*to, bytes);
            },
            #[cfg(feature = "gpu")]
            (Memory::Host(from), Memory::Gpu(to)) => {
                // SAFETY: the caller's promise.
                let source = unsafe { std::slice::from_raw_parts(from.add(start).as_ptr(), bytes) };
                to.gpu().upload(source, to, on_all_threads)?;
            }
            #[cfg(feature = "gpu")]
            // SAFETY: the caller's promise.
            (Memory::Gpu(_), _) => unsafe {
                blocking(self.download(start, bytes, target, Waiting::Block))?;
            },
        }
        Ok(())
    }

    /// [`Memory::transfer`] from a GPU to the host.
    ///
    /// # Safety
    ///
    /// As there, until the future is dropped.
    #[cfg(feature = "gpu")]
    pub async unsafe fn download(
        &self,
        start: usize,
        bytes: usize,
        target: &Memory,
        waiting: Waiting,
    ) -> Result<()> {
        let (from, target) = match (self, target) {
            // SAFETY: the caller's promise.
            (Memory::Gpu(from), Memory::Host(to)) => unsafe {
                (from, std::slice::from_raw_parts_mut(to.as_ptr().cast(), bytes))
            },
            _ => unreachable!("one side is the host"),
        };
        from.gpu().download(from, start, target, on_all_threads, waiting).await
    }
}

/// Shares out the copying of a large transfer.
#[cfg(feature = "gpu")]
fn on_all_threads(count: usize, task: &(dyn Fn() + Sync)) {
    ufunc_cpu::threads::for_each_task(ufunc_cpu::num_threads(), count, || (), |(), _| task());
}
