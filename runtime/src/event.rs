//! Points in a device's work.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use crate::Device;
use crate::device::Backend;
use crate::error::Result;

/// The end of the calls that a device had been given when [`Device::record`] made this.
///
/// It can be waited on, polled or awaited, with any executor. Each way reports the device's errors.
#[derive(Clone)]
pub struct Event {
    device: Device,
    /// What the device calls that point.
    point: u64,
}

impl Device {
    /// Starts all calls made on this device so far, and returns an event for their end.
    pub fn record(&self) -> Result<Event> {
        let point = match &self.0 {
            Backend::Cpu => 0,
            #[cfg(feature = "gpu")]
            Backend::Gpu(gpu) => gpu.submit()?,
        };
        Ok(Event { device: self.clone(), point })
    }

    /// Blocks until all calls made on this device so far have finished.
    pub fn synchronize(&self) -> Result<()> {
        self.record()?.wait()
    }

    /// Makes what this device is given next follow `event`. A device keeps its own calls in order, but
    /// two devices cannot signal each other, so then this blocks.
    pub(crate) fn follow(&self, event: &Event) -> Result<()> {
        if event.device == *self { Ok(()) } else { event.wait() }
    }
}

impl Event {
    /// The device on which it was recorded.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Blocks until the work has finished.
    pub fn wait(&self) -> Result<()> {
        match &self.device.0 {
            Backend::Cpu => Ok(()),
            #[cfg(feature = "gpu")]
            Backend::Gpu(gpu) => gpu.wait(self.point),
        }
    }

    /// Whether the work has finished. It does not block.
    pub fn poll(&self) -> Result<bool> {
        self.poll_with(None)
    }

    #[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
    fn poll_with(&self, waker: Option<&Waker>) -> Result<bool> {
        match &self.device.0 {
            Backend::Cpu => Ok(true),
            #[cfg(feature = "gpu")]
            Backend::Gpu(gpu) => gpu.poll(self.point, waker),
        }
    }
}

impl Future for Event {
    type Output = Result<()>;

    fn poll(self: Pin<&mut Event>, context: &mut Context<'_>) -> Poll<Result<()>> {
        match self.poll_with(Some(context.waker())) {
            Ok(false) => Poll::Pending,
            outcome => Poll::Ready(outcome.map(drop)),
        }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Event({} on {})", self.point, self.device)
    }
}
