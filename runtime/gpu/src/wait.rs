//! The ways to wait for a device. A browser allows only one.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use ufunc_plan::{Error, Result};

use super::fault::{self, Fault, device_error};
use super::lock;

/// A browser's device makes progress only between the tasks of the one thread that uses it.
pub(super) const CAN_BLOCK: bool = !cfg!(target_family = "wasm");

/// How an `async` function of this crate waits for the device.
#[derive(Clone, Copy, PartialEq)]
pub enum Waiting {
    /// It holds the thread, which sees the end sooner than a task that is woken.
    Block,
    /// It lets other tasks run.
    Yield,
}

/// Runs a future that was made with [`Waiting::Block`].
pub fn blocking<T>(future: impl Future<Output = Result<T>>) -> Result<T> {
    if CAN_BLOCK { pollster::block_on(future) } else { Err(cannot_block()) }
}

pub(super) fn cannot_block() -> Error {
    device_error(
        "this would wait for the GPU, which a browser does not allow; use `Device::gpu_async` or \
         `to_vec_async`, or await an event",
    )
}

/// The start of a buffer, which the host can reach once the device has finished with it.
pub(super) struct Mapping {
    buffer: wgpu::Buffer,
    len: u64,
    progress: Arc<Mutex<Progress>>,
}

#[derive(Default)]
struct Progress {
    is_mapped: Option<bool>,
    wakers: Vec<Waker>,
}

impl Mapping {
    /// All commands on `buffer` have been submitted.
    pub fn start(
        device: &wgpu::Device,
        buffer: wgpu::Buffer,
        len: u64,
        mode: wgpu::MapMode,
    ) -> Result<Mapping, Fault> {
        let progress = Arc::new(Mutex::new(Progress::default()));
        let shared = Arc::clone(&progress);
        let on_end = move |outcome: Result<(), _>| {
            let ended = Progress { is_mapped: Some(outcome.is_ok()), wakers: Vec::new() };
            let before = std::mem::replace(&mut *lock(&shared), ended);
            before.wakers.into_iter().for_each(Waker::wake);
        };
        fault::capture(device, || buffer.map_async(mode, ..len, on_end))?;
        Ok(Mapping { buffer, len, progress })
    }

    /// Whether it has succeeded or failed. If not, `waker` is woken when it has.
    pub fn has_ended(&self, waker: Option<&Waker>) -> bool {
        let mut progress = lock(&self.progress);
        if let (None, Some(waker)) = (progress.is_mapped, waker) {
            enlist(&mut progress.wakers, waker);
        }
        progress.is_mapped.is_some()
    }

    /// Lets a browser get as far as [`Mapping::visit`] needs.
    pub async fn ready(&self) {
        poll_fn(|context| match CAN_BLOCK || self.has_ended(Some(context.waker())) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        })
        .await
    }

    /// Runs `visit` on the memory, and returns the buffer unmapped. The device has finished with it.
    pub fn visit<T>(
        self,
        device: &wgpu::Device,
        visit: impl FnOnce(wgpu::BufferSlice<'_>) -> Result<T, wgpu::MapRangeError>,
    ) -> Result<(T, wgpu::Buffer), Fault> {
        // Whichever thread polls first runs the callback, so it can come just after our own poll.
        while CAN_BLOCK && !self.has_ended(None) {
            fault::poll(device, wgpu::PollType::Poll)?;
            std::thread::yield_now();
        }
        if lock(&self.progress).is_mapped != Some(true) {
            return Err(Fault::Other(
                "a buffer could not be mapped; the device may be lost".into(),
            ));
        }
        let visited = fault::capture(device, || {
            let visited = visit(self.buffer.slice(..self.len));
            self.buffer.unmap();
            visited
        })?;
        Ok((visited.map_err(|error| Fault::Other(error.to_string()))?, self.buffer))
    }
}

pub(super) fn enlist(wakers: &mut Vec<Waker>, waker: &Waker) {
    if !wakers.iter().any(|known| known.will_wake(waker)) {
        wakers.push(waker.clone());
    }
}
