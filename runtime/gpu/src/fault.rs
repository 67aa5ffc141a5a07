//! Turns wgpu's ways of failing into values.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ufunc_plan::{Error, error};

/// Why a device did not do what was asked.
#[derive(Debug)]
pub(super) enum Fault {
    OutOfMemory,
    Other(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::OutOfMemory => formatter.write_str("the device is out of memory"),
            Fault::Other(message) => formatter.write_str(message.trim_end()),
        }
    }
}

impl From<Fault> for Error {
    fn from(fault: Fault) -> Error {
        device_error(fault)
    }
}

pub(super) fn device_error(cause: impl ToString) -> Error {
    error::device(cause.to_string())
}

/// Runs `work` and collects what wgpu reports meanwhile on this thread. Scopes, unlike a handler,
/// leave an application's own error handling alone. A browser reports too late for this, so there a
/// failure shows as work that was dropped.
pub(super) fn capture<T>(device: &wgpu::Device, work: impl FnOnce() -> T) -> Result<T, Fault> {
    use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
    if !crate::wait::CAN_BLOCK {
        return Ok(work());
    }
    without_panic(|| {
        let validation = device.push_error_scope(Validation);
        let internal = device.push_error_scope(Internal);
        let memory = device.push_error_scope(OutOfMemory);
        let value = work();
        let errors = [memory, internal, validation].map(|scope| pollster::block_on(scope.pop()));
        match errors.into_iter().flatten().next() {
            None => Ok(value),
            Some(wgpu::Error::OutOfMemory { .. }) => Err(Fault::OutOfMemory),
            Some(error) => Err(Fault::Other(error.to_string())),
        }
    })
}

/// Polls the device, and returns whether it got as far as `poll` asks before the time ran out.
pub(super) fn poll(device: &wgpu::Device, poll: wgpu::PollType) -> Result<bool, Fault> {
    without_panic(|| match device.poll(poll) {
        Ok(_) => Ok(true),
        Err(wgpu::PollError::Timeout) => Ok(false),
        Err(error) => Err(Fault::Other(error.to_string())),
    })
}

/// wgpu panics when it finds the device lost while polling.
fn without_panic<T>(work: impl FnOnce() -> Result<T, Fault>) -> Result<T, Fault> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or(panic.downcast_ref::<&str>().copied());
        Err(Fault::Other(message.unwrap_or("wgpu panicked").to_owned()))
    })
}

/// Creates a buffer that is not mapped.
pub(super) fn create_buffer(
    device: &wgpu::Device,
    size: u64,
    usage: wgpu::BufferUsages,
) -> Result<wgpu::Buffer, Fault> {
    let descriptor =
        wgpu::BufferDescriptor { label: Some("ufuncs"), size, usage, mapped_at_creation: false };
    capture(device, || device.create_buffer(&descriptor))
}
