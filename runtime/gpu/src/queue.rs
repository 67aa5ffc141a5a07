//! Submits a device's commands in order, in batches, and tracks which have finished.
//!
//! A submission costs as much as many small calls, so commands gather in an open batch. It is
//! submitted when it is full, when it holds enough work to occupy the device, when someone waits for
//! it, or else a moment later by the *polling thread*, which also wakes the tasks that await events.
//! A browser has no such thread. There a batch has finished once its copy of the status is mapped.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::{Poll, Waker};
use std::thread::{self, JoinHandle, Thread};
use std::time::{Duration, Instant};

use wgpu::BufferUsages as Usage;

use super::batch::{Batch, INLINE_CAPACITY};
use super::fault::{self, Fault, device_error};
use super::lock;
use super::marker::{self, Marker};
use super::status::{FAILURE_SIZE, Failures, STATUS_SIZE, Status, Unchecked};
use super::wait::{CAN_BLOCK, Mapping, Waiting, cannot_block, enlist};
use ufunc_plan::{Error, Function};

/// How long the polling thread lets a batch gather.
const LINGER: Duration = Duration::from_micros(250);

/// How many times in a row it finds nothing to do before it sleeps for good. Waking it costs a small
/// call more than the call itself.
const IDLE_ROUNDS: usize = 16;

/// How long a wait asks a hardware device again and again. A thread that blocks wakes late.
const SPIN: Duration = Duration::from_millis(1);

/// A batch is due once it has as much traffic as the unfinished ones, within these bounds in bytes.
/// So an idle device starts at once, and a busy one is seldom interrupted.
const MIN_TRAFFIC: u64 = 16 << 20;
const MAX_TRAFFIC: u64 = 16 << 30;

/// Submission blocks beyond this many unfinished batches, which keeps memory flat.
const MAX_IN_FLIGHT: usize = 16;

/// The number of a batch. The first is 1, so batch 0 has always finished.
pub type Serial = u64;

pub(super) struct Queue {
    pub device: wgpu::Device,
    pub raw: wgpu::Queue,
    /// Receives each batch's inline data, just before the batch runs.
    pub inline_buffer: wgpu::Buffer,
    /// The [`Status`] that shaders write.
    pub status: wgpu::Buffer,
    marker: Option<Marker>,
    /// Locked after `flight`, if both are.
    open: Mutex<(Batch, Serial)>,
    flight: Mutex<Flight>,
    finished: AtomicU64,
    /// The traffic of the batches that are submitted and unfinished.
    backlog: AtomicU64,
    /// Why work was lost. After that, nothing on the device can be trusted.
    failure: OnceLock<String>,
    poller: OnceLock<Thread>,
    closed: AtomicBool,
    /// Whether waits spin at first. A software driver needs the processor itself.
    spins: bool,
}

#[derive(Default)]
struct Flight {
    submitted: VecDeque<Submitted>,
    failures: Failures,
    wakers: Vec<Waker>,
    /// How many marked passes have been submitted.
    passes: u32,
    /// Unused buffers for copies of the status.
    spare: Vec<wgpu::Buffer>,
}

struct Submitted {
    serial: Serial,
    /// A browser gives none.
    index: Option<wgpu::SubmissionIndex>,
    traffic: u64,
    /// A copy of the status as the batch left it.
    status: Option<Mapping>,
    /// What that should count.
    passes: u32,
    /// As [`Batch::asserting`].
    asserting: Vec<Function>,
}

impl Queue {
    /// Starts a queue and its polling thread, which runs until [`Queue::close`].
    pub fn start(
        device: wgpu::Device,
        queue: wgpu::Queue,
        is_marked: bool,
    ) -> Result<(Arc<Queue>, Option<JoinHandle<()>>), Error> {
        let copyable = Usage::COPY_SRC | Usage::COPY_DST;
        let status = fault::create_buffer(&device, STATUS_SIZE, Usage::STORAGE | copyable)?;
        let queue = Arc::new(Queue {
            inline_buffer: fault::create_buffer(
                &device,
                INLINE_CAPACITY,
                Usage::UNIFORM | copyable,
            )?,
            marker: is_marked.then(|| Marker::new(&device, &status)).transpose()?,
            status,
            spins: device.adapter_info().device_type != wgpu::DeviceType::Cpu,
            device,
            raw: queue,
            open: Mutex::new((Batch::default(), 1)),
            flight: Mutex::default(),
            finished: AtomicU64::new(0),
            backlog: AtomicU64::new(0),
            failure: OnceLock::new(),
            poller: OnceLock::new(),
            closed: AtomicBool::new(false),
        });
        if !CAN_BLOCK {
            return Ok((queue, None));
        }
        let polled = Arc::clone(&queue);
        let poller =
            thread::Builder::new().name("ufuncs-gpu".into()).spawn(move || polled.keep_polling());
        let poller = poller.map_err(device_error)?;
        queue.poller.get_or_init(|| poller.thread().clone());
        Ok((queue, Some(poller)))
    }

    /// Submits what is left and tells the polling thread to stop.
    pub fn close(&self) {
        _ = self.flush();
        self.closed.store(true, Ordering::Release);
        self.wake_poller();
    }

    /// Lets `record` add one command to the open batch, and returns that batch's number.
    pub fn push(&self, record: impl FnOnce(&mut Batch)) -> Result<Serial, Error> {
        self.check()?;
        let mut open = lock(&self.open);
        while open.0.is_full() {
            drop(open);
            self.flush()?;
            open = lock(&self.open);
        }
        let (batch, serial) = &mut *open;
        let (was_empty, serial) = (batch.is_empty(), *serial);
        record(batch);
        let due =
            batch.traffic >= self.backlog.load(Ordering::Relaxed).clamp(MIN_TRAFFIC, MAX_TRAFFIC);
        drop(open);
        if due {
            self.flush()?;
        }
        if was_empty {
            self.wake_poller();
        }
        Ok(serial)
    }

    /// Submits the open batch, and returns the number of the last one submitted.
    pub fn flush(&self) -> Result<Serial, Error> {
        let mut flight = lock(&self.flight);
        self.check()?;
        let (batch, serial) = {
            let (batch, serial) = &mut *lock(&self.open);
            if batch.is_empty() {
                return Ok(*serial - 1);
            }
            *serial += 1;
            (std::mem::take(batch), *serial - 1)
        };
        self.submit(&mut flight, batch, serial).map_err(|fault| self.fail(fault))?;
        let crowded = flight.submitted.len() > MAX_IN_FLIGHT;
        drop(flight);
        if crowded {
            self.advance(serial - MAX_IN_FLIGHT as Serial, None)?;
        }
        Ok(serial)
    }

    /// Blocks until a batch that has been submitted has finished.
    pub fn wait(&self, serial: Serial) -> Result<(), Error> {
        if CAN_BLOCK && self.spins {
            let start = Instant::now();
            while start.elapsed() < SPIN {
                if self.advance(serial, Some(Duration::ZERO))? {
                    return Ok(());
                }
            }
        }
        if self.advance(serial, None)? { Ok(()) } else { Err(cannot_block()) }
    }

    /// Waits until a batch that has been submitted has finished.
    pub async fn reach(&self, serial: Serial, waiting: Waiting) -> Result<(), Error> {
        poll_fn(|context| match waiting {
            Waiting::Block => Poll::Ready(self.wait(serial)),
            Waiting::Yield => match self.poll(serial, Some(context.waker())) {
                Ok(false) => Poll::Pending,
                outcome => Poll::Ready(outcome.map(drop)),
            },
        })
        .await
    }

    /// Whether a batch that has been submitted has finished. If not, `waker` is woken when it may have.
    pub fn poll(&self, serial: Serial, waker: Option<&Waker>) -> Result<bool, Error> {
        let mut finished = self.advance(serial, Some(Duration::ZERO))?;
        if let (false, Some(waker)) = (finished, waker) {
            let mut flight = lock(&self.flight);
            self.check()?;
            finished = self.has_finished(serial);
            match flight.submitted.front().and_then(|oldest| oldest.status.as_ref()) {
                _ if finished => {}
                Some(status) if !CAN_BLOCK => _ = status.has_ended(Some(waker)),
                _ => enlist(&mut flight.wakers, waker),
            }
        }
        Ok(finished)
    }

    /// As [`Failures::check`].
    pub fn check_status(&self, finished: Serial, unchecked: Unchecked) -> Result<(), Error> {
        lock(&self.flight).failures.check(finished, unchecked)
    }

    /// As [`Failures::settle`].
    pub fn settle(&self, unchecked: Unchecked) -> Unchecked {
        if unchecked.is_empty() {
            return unchecked;
        }
        let flight = lock(&self.flight);
        flight.failures.settle(unchecked, self.finished.load(Ordering::Acquire))
    }

    /// Fails if the device has.
    pub fn check(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |failure| Err(device_error(failure)))
    }

    /// Records that the device has failed for good, and returns the first cause.
    pub fn fail(&self, fault: Fault) -> Error {
        let error = device_error(self.failure.get_or_init(|| fault.to_string()));
        self.wake_poller();
        error
    }

    fn submit(&self, flight: &mut Flight, batch: Batch, serial: Serial) -> Result<(), Fault> {
        let usage = Usage::MAP_READ | Usage::COPY_DST;
        let create = || fault::create_buffer(&self.device, STATUS_SIZE, usage);
        let is_reported = batch.writes_status || self.marker.is_some();
        let copy = is_reported.then(|| flight.spare.pop().map_or_else(create, Ok)).transpose()?;
        let index = fault::capture(&self.device, || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            let passes = batch.encode(&mut encoder, &self.inline_buffer, self.marker.as_ref());
            flight.passes = flight.passes.wrapping_add(passes);
            if let Some(copy) = &copy {
                encoder.copy_buffer_to_buffer(&self.status, 0, copy, 0, STATUS_SIZE);
            }
            if batch.writes_status {
                encoder.clear_buffer(&self.status, 0, Some(FAILURE_SIZE));
            }
            if !batch.inline.is_empty() {
                self.raw.write_buffer(&self.inline_buffer, 0, &batch.inline);
            }
            self.raw.submit([encoder.finish()])
        })?;
        if CAN_BLOCK && index.is_none() {
            return Err(Fault::Other("the device is lost".into()));
        }
        let map = |copy| Mapping::start(&self.device, copy, STATUS_SIZE, wgpu::MapMode::Read);
        let (status, passes) = (copy.map(map).transpose()?, flight.passes);
        let Batch { traffic, asserting, .. } = batch;
        self.backlog.fetch_add(traffic, Ordering::Relaxed);
        flight.submitted.push_back(Submitted { serial, index, traffic, status, passes, asserting });
        Ok(())
    }

    /// Waits for a batch for up to `timeout`, if a thread can, and retires what has finished by then.
    fn advance(&self, serial: Serial, timeout: Option<Duration>) -> Result<bool, Error> {
        let flight = lock(&self.flight);
        self.check()?;
        let Some(batch) = flight.submitted.iter().find(|batch| batch.serial == serial) else {
            return Ok(self.has_finished(serial));
        };
        let last = if CAN_BLOCK {
            let poll = wgpu::PollType::Wait { submission_index: batch.index.clone(), timeout };
            drop(flight);
            fault::poll(&self.device, poll).map_err(|fault| self.fail(fault))?.then_some(serial)
        } else {
            let is_mapped = |it: &&Submitted| it.status.iter().all(|copy| copy.has_ended(None));
            let last = flight.submitted.iter().take_while(is_mapped).last().map(|it| it.serial);
            drop(flight);
            last
        };
        if let Some(last) = last {
            self.retire(last)?.into_iter().for_each(Waker::wake);
        }
        self.check().map(|()| self.has_finished(serial))
    }

    fn retire(&self, last: Serial) -> Result<Vec<Waker>, Error> {
        let mut flight = lock(&self.flight);
        while let Some(batch) = flight.submitted.pop_front_if(|batch| batch.serial <= last) {
            if let Some(copy) = batch.status {
                let read = copy
                    .visit(&self.device, |copy| Ok(Status::from_bytes(&copy.get_mapped_range()?)));
                let (status, buffer) = read.map_err(|fault| self.fail(fault))?;
                flight.spare.push(buffer);
                if status.passes != batch.passes {
                    return Err(self.fail(marker::dropped()));
                }
                if let Some(error) = status.error(&batch.asserting) {
                    flight.failures.add(batch.serial, error);
                }
            }
            self.backlog.fetch_sub(batch.traffic, Ordering::Relaxed);
            self.finished.store(batch.serial, Ordering::Release);
        }
        Ok(std::mem::take(&mut flight.wakers))
    }

    pub fn has_finished(&self, serial: Serial) -> bool {
        self.finished.load(Ordering::Acquire) >= serial
    }

    fn is_idle(&self) -> bool {
        let (batch, serial) = &*lock(&self.open);
        batch.is_empty() && self.has_finished(serial - 1)
    }

    fn wake_poller(&self) {
        if let Some(poller) = self.poller.get() {
            poller.unpark();
        }
    }

    /// Submits batches that linger and retires finished ones, until the queue closes or fails.
    fn keep_polling(&self) {
        let mut idle_rounds = IDLE_ROUNDS;
        while !self.closed.load(Ordering::Acquire) && self.failure.get().is_none() {
            idle_rounds = if self.is_idle() { idle_rounds + 1 } else { 0 };
            if idle_rounds > IDLE_ROUNDS {
                thread::park();
                idle_rounds = 0;
                continue;
            }
            thread::sleep(LINGER);
            let Ok(last) = self.flush() else { break };
            let unfinished = self.finished.load(Ordering::Acquire) + 1..=last;
            for serial in unfinished {
                if !matches!(self.poll(serial, None), Ok(true)) {
                    break;
                }
            }
        }
        let wakers = std::mem::take(&mut lock(&self.flight).wakers);
        wakers.into_iter().for_each(Waker::wake);
    }
}
