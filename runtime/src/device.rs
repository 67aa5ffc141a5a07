//! Devices and their memory: the only place that tells the kinds of device apart.

use std::fmt;
use std::ptr::NonNull;

use crate::cpu::{self, Allocation};
use crate::error::Result;
use crate::launch::Launch;

/// Where arrays live and calls run. Clones refer to the same device.
#[derive(Clone, PartialEq, Eq)]
pub struct Device(pub(crate) Backend);

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Backend {
    Cpu,
}

impl Device {
    /// The processor and its memory.
    pub const fn cpu() -> Device {
        Device(Backend::Cpu)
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
        }
    }

    /// Runs `launch`. With `strict`, a device that cannot do so itself fails.
    ///
    /// # Safety
    ///
    /// `launch` meets the conditions of [`Launch`], and its memory is this device's.
    #[inline]
    pub(crate) unsafe fn execute(&self, launch: &Launch<'_>, _strict: bool) -> Result<()> {
        match &self.0 {
            // SAFETY: the caller's promise.
            Backend::Cpu => unsafe { cpu::execute(launch) },
        }
        Ok(())
    }
}

impl fmt::Display for Device {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Backend::Cpu => formatter.pad("cpu"),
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
        }
    }

    /// The address of host memory.
    #[inline]
    pub fn host(&self) -> Option<NonNull<u8>> {
        match self {
            Memory::Host(start) => Some(*start),
        }
    }

    /// An address space, and the byte address in it of element 0. The host is space 0, and each
    /// device buffer is a space of its own.
    #[inline]
    pub fn address(&self) -> (usize, usize) {
        match self {
            Memory::Host(start) => (0, start.addr().get()),
        }
    }

    /// Copies `bytes` bytes from byte `start` of this memory to the beginning of `target`.
    ///
    /// # Safety
    ///
    /// Both ranges are in bounds, and nothing else uses the target's, which may be uninitialised.
    pub unsafe fn transfer(&self, start: usize, bytes: usize, target: &Memory) -> Result<()> {
        match (self, target) {
            // SAFETY: the caller's promise.
            (Memory::Host(from), Memory::Host(to)) => unsafe {
                from.add(start).copy_to_nonoverlapping(*to, bytes);
            },
        }
        Ok(())
    }
}
