//! Runs jobs on a wgpu device.
//!
//! A job's `sink` turns it into one `pass` or several, which `split` cuts to the device's limits. For
//! each, `bind` settles how the shader reaches memory, `source` writes that `shader` unless its
//! `pipeline` is cached, and the `recorder` keeps the `dispatch`. Once nothing can be refused any more,
//! the dispatches join a `batch`, which the `queue` submits.
//!
//! This crate is an implementation detail of `ufunc-runtime`; its interface is not stable.

mod batch;
mod bind;
mod buffer;
mod cache;
mod dispatch;
mod fault;
mod marker;
mod open;
mod pass;
mod pipeline;
mod probe;
mod queue;
mod recorder;
mod shader;
mod sink;
mod source;
mod split;
mod stage;
mod status;
mod transfer;
mod vulkan;
mod wait;

use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::thread::JoinHandle;

use ufunc_plan::function::Emulation;
use ufunc_plan::job::Failure;
use ufunc_plan::{Job, Result};

pub use self::buffer::{Buffer, MemoryUse};
pub use self::open::{GpuInfo, Restrictions};
pub use self::pipeline::MAX_PIPELINES;
use self::queue::Queue;
pub use self::queue::Serial;
use self::shader::Dialect;
pub use self::sink::portable_shaders;
use self::status::Unchecked;
pub use self::transfer::{Threads, one_thread};
pub use self::wait::{Waiting, blocking};

/// The bindings that a shader may add to those of its operands: the status and the constant tables.
const SHADER_BINDINGS: usize = 2;

type Outcome<T = ()> = Result<T, Failure>;

/// An open wgpu device. Clones share it.
#[derive(Clone)]
pub struct Gpu(Arc<Shared>);

/// What the clones of a [`Gpu`] share.
pub struct Shared {
    queue: Arc<Queue>,
    /// The queue's polling thread.
    poller: Option<JoinHandle<()>>,
    limits: wgpu::Limits,
    dialect: Dialect,
    info: GpuInfo,
    pool: Mutex<buffer::Pool>,
    staging: transfer::Staging,
    bind_groups: dispatch::BindGroups,
    pipelines: pipeline::Pipelines,
    fallbacks: AtomicU64,
}

impl Gpu {
    /// Starts `jobs`, whose slots index `memory`. Only a scatter waits, if it checks its indices.
    pub fn run(&self, jobs: &[Job], memory: &[&Buffer]) -> Result<(), Failure> {
        sink::run(self, jobs, memory)
    }

    /// What the device is and can do.
    pub fn info(&self) -> &GpuInfo {
        &self.info
    }

    /// The wgpu device and its queue.
    pub fn wgpu(&self) -> (&wgpu::Device, &wgpu::Queue) {
        (&self.queue.device, &self.queue.raw)
    }

    /// How many calls the CPU has run for this device.
    pub fn fallbacks(&self) -> &AtomicU64 {
        &self.fallbacks
    }

    /// How many distinct buffers, tables included, a store or a reduction may have and still be bound.
    /// A buffer that is larger than a binding counts once for each operand in it.
    pub fn max_arrays(&self) -> usize {
        // One more binding holds the partial results that pass from one dispatch to the next.
        (self.limits.max_storage_buffers_per_shader_stage as usize)
            .saturating_sub(SHADER_BINDINGS + 1)
    }

    /// The largest cost of a function whose shader compiles in a few seconds.
    pub fn max_cost(&self) -> u32 {
        // Mesa's software driver can take 6 ms for an operation with its guard. FXC is as slow.
        if self.dialect.compiles_slowly() { 1024 } else { 8192 }
    }

    /// The types that cost far more than others.
    pub fn emulation(&self) -> Emulation {
        self.dialect.emulation()
    }

    /// Submits all calls so far, and returns the point at which they will have finished.
    pub fn submit(&self) -> Result<Serial> {
        self.queue.flush()
    }

    /// Blocks until a submitted point is reached.
    pub fn wait(&self, point: Serial) -> Result<()> {
        self.queue.wait(point)?;
        self.queue.check_status(point, Unchecked::default())
    }

    /// Whether a submitted point is reached. If not, `waker` is woken when it may be.
    pub fn poll(&self, point: Serial, waker: Option<&Waker>) -> Result<bool> {
        let reached = self.queue.poll(point, waker)?;
        if reached {
            self.queue.check_status(point, Unchecked::default())?;
        }
        Ok(reached)
    }

    fn workgroup_size(&self) -> usize {
        self.dialect.workgroup_size as usize
    }

    fn workgroup_memory(&self) -> usize {
        self.limits.max_compute_workgroup_storage_size as usize
    }
}

impl std::ops::Deref for Gpu {
    type Target = Shared;

    #[inline]
    fn deref(&self) -> &Shared {
        &self.0
    }
}

impl PartialEq for Gpu {
    #[inline]
    fn eq(&self, other: &Gpu) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Gpu {}

impl fmt::Display for Gpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("gpu ({})", self.info.name))
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.queue.close();
        // A waker can drop the last handle on the polling thread itself.
        let is_other =
            |poller: &JoinHandle<()>| poller.thread().id() != std::thread::current().id();
        if let Some(poller) = self.poller.take().filter(is_other) {
            _ = poller.join();
        }
    }
}

/// No critical section here leaves its data half changed, so a panic elsewhere poisons nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A number that no other buffer or pipeline has had.
fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}
