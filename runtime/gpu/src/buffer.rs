//! Device memory, and the pool that recycles it: a fresh buffer costs many times the call that fills it.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use wgpu::BufferUsages as Usage;

use super::fault::{self, Fault, device_error};
use super::status::Unchecked;
use super::{Gpu, lock, unique_id};
use ufunc_plan::{Result, error};

/// Buffers and bindings are multiples of this, which is the most that a device may ask.
pub(super) const GRANULE: u64 = 256;

/// The pool may keep this much unused memory, or as much as was ever in use if that is more.
const MIN_CACHE: u64 = 256 << 20;

const USAGE: Usage = Usage::STORAGE.union(Usage::COPY_SRC).union(Usage::COPY_DST);

/// How much of a GPU's memory its arrays take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MemoryUse {
    /// The bytes that live arrays hold.
    pub in_use: u64,
    /// The bytes that are kept for future arrays.
    pub cached: u64,
}

/// A device buffer. Clones share it.
///
/// It may be dropped and reused while commands on it are pending, because commands run in order.
#[derive(Clone)]
pub struct Buffer(Arc<Lease>);

struct Lease {
    gpu: Gpu,
    allocation: Allocation,
    origin: Origin,
    /// Whether the application has a handle on it, so that it may not be reused.
    exported: AtomicBool,
    unchecked: Mutex<Unchecked>,
}

#[derive(PartialEq)]
enum Origin {
    Pool,
    Application,
}

#[derive(Clone)]
struct Allocation {
    raw: wgpu::Buffer,
    id: u64,
    /// A multiple of 4.
    size: u64,
}

#[derive(Default)]
pub(super) struct Pool {
    /// Unused allocations by size. No list is empty.
    free: BTreeMap<u64, Vec<Allocation>>,
    used: MemoryUse,
    peak: u64,
    limit: Option<u64>,
}

impl Buffer {
    /// Wraps an application's buffer, if it is `gpu`'s and has the usages that arrays need.
    pub fn adopt(gpu: &Gpu, raw: wgpu::Buffer) -> Result<Buffer> {
        let (queue, usage) = (&gpu.queue, raw.usage());
        if !usage.contains(USAGE) {
            return Err(device_error(format!(
                "an array's buffer needs {USAGE:?}, but has {usage:?}"
            )));
        }
        // A buffer of another device would otherwise fail a whole batch, and with it this device.
        fault::capture(&queue.device, || {
            let mut encoder = queue.device.create_command_encoder(&Default::default());
            encoder.copy_buffer_to_buffer(&raw, 0, &queue.inline_buffer, 0, 4);
            encoder.finish()
        })?;
        let allocation = Allocation { size: raw.size() / 4 * 4, raw, id: unique_id() };
        Ok(Buffer::new(gpu, allocation, Origin::Application))
    }

    fn new(gpu: &Gpu, allocation: Allocation, origin: Origin) -> Buffer {
        let exported = AtomicBool::new(origin == Origin::Application);
        Buffer(Arc::new(Lease {
            gpu: gpu.clone(),
            allocation,
            origin,
            exported,
            unchecked: Mutex::default(),
        }))
    }

    /// The device that holds it.
    #[inline]
    pub fn gpu(&self) -> &Gpu {
        &self.0.gpu
    }

    /// A non-zero number that is equal for buffers that are.
    pub fn address_space(&self) -> usize {
        foldhash::fast::FixedState::default().hash_one(self.raw()) as usize | 1
    }

    /// The size in bytes, which may be more than was asked for.
    pub(super) fn size(&self) -> u64 {
        self.0.allocation.size
    }

    pub(super) fn id(&self) -> u64 {
        self.0.allocation.id
    }

    pub(super) fn raw(&self) -> &wgpu::Buffer {
        &self.0.allocation.raw
    }

    /// The wgpu buffer, for the application to keep.
    pub fn export(&self) -> wgpu::Buffer {
        self.0.exported.store(true, Ordering::Relaxed);
        self.raw().clone()
    }

    /// The batches that may have failed, and from which its contents may derive.
    pub(super) fn unchecked(&self) -> MutexGuard<'_, Unchecked> {
        lock(&self.0.unchecked)
    }
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Buffer) -> bool {
        self.raw() == other.raw()
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Buffer({} bytes on {})", self.size(), self.gpu())
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let mut pool = lock(&self.gpu.pool);
        if self.origin == Origin::Pool {
            pool.used.in_use -= self.allocation.size;
        }
        if *self.exported.get_mut() {
            self.gpu.bind_groups.clear();
        } else {
            pool.used.cached += self.allocation.size;
            pool.free.entry(self.allocation.size).or_default().push(self.allocation.clone());
        }
    }
}

impl Pool {
    /// A pool that never holds more than `limit` bytes, used and unused.
    pub fn new(limit: Option<u64>) -> Pool {
        Pool { limit, ..Pool::default() }
    }

    fn take(&mut self, size: u64) -> Option<Allocation> {
        let allocations = self.free.get_mut(&size)?;
        let allocation = allocations.pop()?;
        if allocations.is_empty() {
            self.free.remove(&size);
        }
        self.used.cached -= size;
        Some(allocation)
    }

    /// Frees the largest unused allocations until at most `keep` bytes remain; returns whether it freed any.
    fn trim(&mut self, keep: u64) -> bool {
        let excess = self.used.cached > keep;
        while let Some(&size) = self.free.keys().next_back().filter(|_| self.used.cached > keep) {
            self.take(size);
        }
        excess
    }
}

impl Gpu {
    /// A buffer of at least `bytes` bytes.
    pub fn allocate(&self, bytes: usize, zeroed: bool) -> Result<Buffer> {
        self.queue.check()?;
        let largest = self.info.max_array_size;
        if bytes as u64 > largest {
            let device = format!("{self}, whose largest buffer holds {largest}");
            return Err(error::out_of_memory(bytes, device));
        }
        let size = size_class(bytes as u64).min(largest);
        let taken = self.take_allocation(size).or_else(|fault| match fault {
            Fault::OutOfMemory => {
                self.reclaim().map_or(Err(fault), |()| self.take_allocation(size))
            }
            Fault::Other(_) => Err(fault),
        });
        let (allocation, dirty) = taken.map_err(|fault| match fault {
            Fault::OutOfMemory => error::out_of_memory(bytes, self.to_string()),
            Fault::Other(_) => fault.into(),
        })?;
        let buffer = Buffer::new(self, allocation, Origin::Pool);
        if zeroed && dirty {
            let len = (bytes as u64).next_multiple_of(4);
            self.queue.push(|batch| batch.clear(buffer.raw().clone(), len))?;
        }
        Ok(buffer)
    }

    /// How much memory arrays take.
    pub fn memory_use(&self) -> MemoryUse {
        lock(&self.pool).used
    }

    /// Gives unused memory back, as soon as the work that is pending on it ends.
    pub fn release_memory(&self) {
        let mut pool = lock(&self.pool);
        pool.peak = pool.used.in_use;
        self.trim(&mut pool, 0);
        self.staging.clear();
    }

    /// An unused allocation, and whether it has been used before.
    fn take_allocation(&self, size: u64) -> Result<(Allocation, bool), Fault> {
        let mut pool = lock(&self.pool);
        let taken = match pool.take(size) {
            Some(allocation) => (allocation, true),
            None => {
                let room = pool.limit.unwrap_or(u64::MAX).checked_sub(pool.used.in_use + size);
                let keep = room.ok_or(Fault::OutOfMemory)?.min(pool.peak.max(MIN_CACHE));
                self.trim(&mut pool, keep);
                let raw = fault::create_buffer(&self.queue.device, size, USAGE)?;
                (Allocation { raw, id: unique_id(), size }, false)
            }
        };
        pool.used.in_use += size;
        pool.peak = pool.peak.max(pool.used.in_use);
        Ok(taken)
    }

    /// Frees all unused allocations, and waits until pending work has let go of them. The wait runs wakers,
    /// which may drop arrays, so the pool is unlocked by then.
    fn reclaim(&self) -> Result<()> {
        self.trim(&mut lock(&self.pool), 0);
        self.queue.wait(self.queue.flush()?)
    }

    fn trim(&self, pool: &mut Pool, keep: u64) {
        if pool.trim(keep) {
            // They would keep the allocations alive.
            self.bind_groups.clear();
        }
    }
}

/// Rounds up to one of eight sizes per power of two, so that similar arrays share allocations.
fn size_class(bytes: u64) -> u64 {
    let bytes = bytes.max(1);
    bytes.next_multiple_of((1 << bytes.ilog2() >> 3).max(GRANULE))
}
