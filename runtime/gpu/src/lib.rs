//! The wgpu back end.
//!
//! A driver such as [`elementwise`] writes a [`shader`] for the shape of a call, gets its
//! [`pipeline`] from a cache, and [`dispatch`]es it on [`buffer`]s. Commands gather in a [`batch`],
//! which the [`stream`] submits. What a device cannot run goes to the [`fallback`].

mod batch;
mod buffer;
mod dispatch;
mod elementwise;
mod fallback;
mod fault;
mod interop;
mod loops;
mod methods;
mod open;
mod pipeline;
mod probe;
mod shader;
mod stream;
mod transfer;

use std::fmt;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::thread::JoinHandle;

pub(crate) use self::buffer::Buffer;
pub use self::buffer::MemoryUse;
pub(crate) use self::fallback::total_count as fallback_count;
use self::loops::Doubts;
pub use self::open::{GpuInfo, GpuOptions};
use self::shader::Dialect;
pub(crate) use self::stream::Serial;
use self::stream::Stream;
use crate::error::{Error, Result};
use crate::launch::Launch;

/// An open wgpu device. Clones share it.
#[derive(Clone)]
pub(crate) struct Gpu(Arc<Shared>);

pub(crate) struct Shared {
    stream: Arc<Stream>,
    courier: Option<JoinHandle<()>>,
    limits: wgpu::Limits,
    dialect: Dialect,
    pub info: GpuInfo,
    pool: Mutex<buffer::Pool>,
    staging: transfer::Staging,
    bind_groups: dispatch::BindGroups,
    elementwise: pipeline::Cache<elementwise::Variant>,
    methods: pipeline::Cache<methods::Variant>,
    /// How many calls the CPU has run for this device.
    pub fallbacks: AtomicU64,
}

/// Why a driver did not do its work.
pub(crate) enum Refusal {
    /// The device cannot run it, for this reason, and nothing was written.
    Unsupported(&'static str),
    Failed(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Refusal {
        Refusal::Failed(error)
    }
}

impl Gpu {
    /// Starts `launch`, whose memory is this device's. If the device cannot run it, the CPU does,
    /// unless the call is `strict`.
    pub fn execute(&self, launch: &Launch<'_>, strict: bool) -> Result<()> {
        match elementwise::run(self, launch) {
            Ok(()) => Ok(()),
            Err(Refusal::Failed(error)) => Err(error),
            Err(Refusal::Unsupported(reason)) => {
                self.admit_fallback(launch.definition.name, reason, strict)?;
                fallback::run(self, launch)
            }
        }
    }

    /// Submits all calls so far, and returns the point at which they will have finished.
    pub fn submit(&self) -> Result<Serial> {
        self.stream.flush()
    }

    /// Blocks until a submitted point is reached.
    pub fn wait(&self, point: Serial) -> Result<()> {
        self.stream.wait(point)?;
        self.stream.check_loops(point, Doubts::default())
    }

    /// Whether a submitted point is reached. If not, `waker` is woken when it may be.
    pub fn poll(&self, point: Serial, waker: Option<&Waker>) -> Result<bool> {
        let reached = self.stream.poll(point, waker)?;
        if reached {
            self.stream.check_loops(point, Doubts::default())?;
        }
        Ok(reached)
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
        self.stream.close();
        // A waker can drop the last handle on the courier's own thread.
        let is_other =
            |courier: &JoinHandle<()>| courier.thread().id() != std::thread::current().id();
        if let Some(courier) = self.courier.take().filter(is_other) {
            _ = courier.join();
        }
    }
}

/// No critical section here leaves its data half changed, so a panic elsewhere poisons nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A map with a hash that is quick enough for every call.
type Map<K, V> = std::collections::HashMap<K, V, foldhash::fast::FixedState>;

/// A number that no other buffer or pipeline has had.
fn unique_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, std::sync::atomic::Ordering::Relaxed)
}
