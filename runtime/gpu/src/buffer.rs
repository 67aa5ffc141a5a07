//! Device memory, and the pool that recycles it: a fresh buffer costs many times the call that fills it.

use std::collections::BTreeMap;
use std::fmt;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use wgpu::BufferUsages as Usage;

use super::fault::{self, Fault};
use super::loops::Doubts;
use super::{Gpu, lock, unique_id};
use crate::error::{Error, Result};

/// Buffers and bindings are multiples of this, which is the most that a device may ask.
pub(super) const GRANULE: u64 = 256;

/// The pool may keep this much unused memory, or as much as was ever in use if that is more.
const MIN_CACHE: u64 = 256 << 20;

pub(super) const USAGE: Usage = Usage::STORAGE.union(Usage::COPY_SRC).union(Usage::COPY_DST);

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
pub(crate) struct Buffer(Arc<Lease>);

struct Lease {
    gpu: Gpu,
    block: Block,
    origin: Origin,
    /// Whether the application has a handle on it, so that it may not be reused.
    exported: AtomicBool,
    doubts: Mutex<Doubts>,
}

#[derive(PartialEq)]
enum Origin {
    Pool,
    Application,
}

#[derive(Clone)]
struct Block {
    raw: wgpu::Buffer,
    id: u64,
    /// A multiple of 4.
    size: u64,
}

#[derive(Default)]
pub(super) struct Pool {
    /// Unused blocks by size. No list is empty.
    free: BTreeMap<u64, Vec<Block>>,
    used: MemoryUse,
    peak: u64,
    limit: Option<u64>,
}

impl Buffer {
    /// Wraps an application's buffer, which has [`USAGE`].
    pub(super) fn adopt(gpu: &Gpu, raw: wgpu::Buffer) -> Buffer {
        let block = Block { size: raw.size() / 4 * 4, raw, id: unique_id() };
        Buffer::new(gpu, block, Origin::Application)
    }

    fn new(gpu: &Gpu, block: Block, origin: Origin) -> Buffer {
        let exported = AtomicBool::new(origin == Origin::Application);
        Buffer(Arc::new(Lease {
            gpu: gpu.clone(),
            block,
            origin,
            exported,
            doubts: Mutex::default(),
        }))
    }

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
        self.0.block.size
    }

    pub(super) fn id(&self) -> u64 {
        self.0.block.id
    }

    pub(super) fn raw(&self) -> &wgpu::Buffer {
        &self.0.block.raw
    }

    /// The wgpu buffer, for the application to keep.
    pub(super) fn export(&self) -> wgpu::Buffer {
        self.0.exported.store(true, Ordering::Relaxed);
        self.raw().clone()
    }

    /// The batches with loops from which its contents may derive.
    pub(super) fn doubts(&self) -> MutexGuard<'_, Doubts> {
        lock(&self.0.doubts)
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
            pool.used.in_use -= self.block.size;
        }
        if *self.exported.get_mut() {
            self.gpu.bind_groups.clear();
        } else {
            pool.used.cached += self.block.size;
            pool.free.entry(self.block.size).or_default().push(self.block.clone());
        }
    }
}

impl Pool {
    /// A pool that never holds more than `limit` bytes, used and unused.
    pub fn new(limit: Option<u64>) -> Pool {
        Pool { limit, ..Pool::default() }
    }

    fn take(&mut self, size: u64) -> Option<Block> {
        let blocks = self.free.get_mut(&size)?;
        let block = blocks.pop()?;
        if blocks.is_empty() {
            self.free.remove(&size);
        }
        self.used.cached -= size;
        Some(block)
    }

    /// Frees the largest unused blocks until at most `keep` bytes remain; returns whether it freed any.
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
        self.stream.check()?;
        let largest = self.info.max_array_size;
        if bytes as u64 > largest {
            let device = format!("{self}, whose largest buffer holds {largest}");
            return Err(Error::OutOfMemory { bytes, device });
        }
        let size = size_class(bytes as u64).min(largest);
        let taken = self.take_block(size).or_else(|fault| match fault {
            Fault::OutOfMemory => self.reclaim().map_or(Err(fault), |()| self.take_block(size)),
            Fault::Other(_) => Err(fault),
        });
        let (block, dirty) = taken.map_err(|fault| match fault {
            Fault::OutOfMemory => Error::OutOfMemory { bytes, device: self.to_string() },
            Fault::Other(_) => fault.into(),
        })?;
        let buffer = Buffer::new(self, block, Origin::Pool);
        if zeroed && dirty {
            let len = (bytes as u64).next_multiple_of(4);
            self.stream.push(|batch| batch.clear(buffer.raw().clone(), len))?;
        }
        Ok(buffer)
    }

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

    /// An unused block, and whether it has been used before.
    fn take_block(&self, size: u64) -> Result<(Block, bool), Fault> {
        let mut pool = lock(&self.pool);
        let taken = match pool.take(size) {
            Some(block) => (block, true),
            None => {
                let room = pool.limit.unwrap_or(u64::MAX).checked_sub(pool.used.in_use + size);
                let keep = room.ok_or(Fault::OutOfMemory)?.min(pool.peak.max(MIN_CACHE));
                self.trim(&mut pool, keep);
                let raw = fault::create_buffer(&self.stream.device, size, USAGE)?;
                (Block { raw, id: unique_id(), size }, false)
            }
        };
        pool.used.in_use += size;
        pool.peak = pool.peak.max(pool.used.in_use);
        Ok(taken)
    }

    /// Frees all unused blocks, and waits until pending work has let go of them. The wait runs wakers,
    /// which may drop arrays, so the pool is unlocked by then.
    fn reclaim(&self) -> Result<()> {
        self.trim(&mut lock(&self.pool), 0);
        self.stream.wait(self.stream.flush()?)
    }

    fn trim(&self, pool: &mut Pool, keep: u64) {
        if pool.trim(keep) {
            // They would keep the blocks alive.
            self.bind_groups.clear();
        }
    }
}

/// Rounds up to one of eight sizes per power of two, so that similar arrays share blocks.
fn size_class(bytes: u64) -> u64 {
    let bytes = bytes.max(1);
    bytes.next_multiple_of((1 << bytes.ilog2() >> 3).max(GRANULE))
}
