//! Submits a device's commands in order, in batches, and tracks which have finished.
//!
//! A submission costs as much as many small calls, so commands gather in an open batch. It is
//! submitted when it is full, when it holds enough work to occupy the device, when someone waits for
//! it, or else a moment later by the *courier* thread, which also wakes the tasks that await events.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::task::Waker;
use std::thread::{self, JoinHandle, Thread};
use std::time::Duration;

use wgpu::BufferUsages as Usage;

use super::batch::{Batch, INLINE_CAPACITY};
use super::fault::{self, Fault, device_error};
use super::lock;
use super::loops::{Doubts, Spoiled};
use crate::Error;

/// How long the courier lets a batch gather.
const LINGER: Duration = Duration::from_micros(250);

/// A batch is due once it has as much traffic as the unfinished ones, within these bounds in bytes.
/// So an idle device starts at once, and a busy one is seldom interrupted.
const MIN_TRAFFIC: u64 = 16 << 20;
const MAX_TRAFFIC: u64 = 16 << 30;

/// Submission blocks beyond this many unfinished batches, which keeps memory flat.
const MAX_IN_FLIGHT: usize = 16;

/// The number of a batch. The first is 1, so batch 0 has always finished.
pub(crate) type Serial = u64;

pub(super) struct Stream {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    /// Receives each batch's inline data, just before the batch runs.
    pub inline_buffer: wgpu::Buffer,
    /// The word that shaders set when a loop is cut short.
    pub cut_short: wgpu::Buffer,
    /// Locked after `flight`, if both are.
    open: Mutex<(Batch, Serial)>,
    flight: Mutex<Flight>,
    finished: AtomicU64,
    /// The traffic of the batches that are submitted and unfinished.
    backlog: AtomicU64,
    /// Why work was lost. After that, nothing on the device can be trusted.
    failure: OnceLock<String>,
    courier: OnceLock<Thread>,
    closed: AtomicBool,
}

#[derive(Default)]
struct Flight {
    submitted: VecDeque<Submitted>,
    spoiled: Spoiled,
    wakers: Vec<Waker>,
}

struct Submitted {
    serial: Serial,
    index: wgpu::SubmissionIndex,
    traffic: u64,
    /// A copy of `cut_short` as the batch left it.
    verdict: Option<wgpu::Buffer>,
}

impl Stream {
    /// Starts a stream and its courier, which runs until [`Stream::close`].
    pub fn start(
        device: wgpu::Device,
        queue: wgpu::Queue,
    ) -> Result<(Arc<Stream>, JoinHandle<()>), Error> {
        let copyable = Usage::COPY_SRC | Usage::COPY_DST;
        let stream = Arc::new(Stream {
            inline_buffer: fault::create_buffer(
                &device,
                INLINE_CAPACITY,
                Usage::UNIFORM | copyable,
            )?,
            cut_short: fault::create_buffer(&device, 4, Usage::STORAGE | copyable)?,
            device,
            queue,
            open: Mutex::new((Batch::default(), 1)),
            flight: Mutex::default(),
            finished: AtomicU64::new(0),
            backlog: AtomicU64::new(0),
            failure: OnceLock::new(),
            courier: OnceLock::new(),
            closed: AtomicBool::new(false),
        });
        let served = Arc::clone(&stream);
        let courier =
            thread::Builder::new().name("ufuncs-gpu".into()).spawn(move || served.serve());
        let courier = courier.map_err(device_error)?;
        stream.courier.get_or_init(|| courier.thread().clone());
        Ok((stream, courier))
    }

    /// Submits what is left and tells the courier to stop.
    pub fn close(&self) {
        _ = self.flush();
        self.closed.store(true, Ordering::Release);
        self.rouse_courier();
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
            self.rouse_courier();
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
        flight.submitted.push_back(self.submit(&batch, serial).map_err(|fault| self.fail(fault))?);
        let crowded = flight.submitted.len() > MAX_IN_FLIGHT;
        drop(flight);
        if crowded {
            self.advance(serial - MAX_IN_FLIGHT as Serial, None)?;
        }
        Ok(serial)
    }

    /// Blocks until a batch that has been submitted has finished.
    pub fn wait(&self, serial: Serial) -> Result<(), Error> {
        self.advance(serial, None).map(drop)
    }

    /// Whether a batch that has been submitted has finished. If not, `waker` is woken when it may have.
    pub fn poll(&self, serial: Serial, waker: Option<&Waker>) -> Result<bool, Error> {
        let mut finished = self.advance(serial, Some(Duration::ZERO))?;
        if let (false, Some(waker)) = (finished, waker) {
            let mut flight = lock(&self.flight);
            self.check()?;
            finished = self.has_finished(serial);
            if !finished && !flight.wakers.iter().any(|known| known.will_wake(waker)) {
                flight.wakers.push(waker.clone());
            }
        }
        Ok(finished)
    }

    /// As [`Spoiled::check`].
    pub fn check_loops(&self, finished: Serial, doubts: Doubts) -> Result<(), Error> {
        lock(&self.flight).spoiled.check(finished, doubts)
    }

    /// As [`Spoiled::settle`].
    pub fn settle(&self, doubts: Doubts) -> Doubts {
        if doubts.is_empty() {
            return doubts;
        }
        let flight = lock(&self.flight);
        flight.spoiled.settle(doubts, self.finished.load(Ordering::Acquire))
    }

    /// Fails if the device has.
    pub fn check(&self) -> Result<(), Error> {
        self.failure.get().map_or(Ok(()), |failure| Err(device_error(failure)))
    }

    /// Records that the device has failed for good, and returns the first cause.
    pub fn fail(&self, fault: Fault) -> Error {
        let error = device_error(self.failure.get_or_init(|| fault.to_string()));
        self.rouse_courier();
        error
    }

    fn submit(&self, batch: &Batch, serial: Serial) -> Result<Submitted, Fault> {
        let readable = || fault::create_buffer(&self.device, 4, Usage::MAP_READ | Usage::COPY_DST);
        let verdict = batch.has_loops.then(readable).transpose()?;
        let index = fault::capture(&self.device, || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            batch.encode(&mut encoder, &self.inline_buffer);
            if let Some(verdict) = &verdict {
                encoder.copy_buffer_to_buffer(&self.cut_short, 0, verdict, 0, 4);
                encoder.clear_buffer(&self.cut_short, 0, None);
            }
            if !batch.inline.is_empty() {
                self.queue.write_buffer(&self.inline_buffer, 0, &batch.inline);
            }
            self.queue.submit([encoder.finish()])
        })?;
        let index = index.ok_or_else(|| Fault::Other("the device is lost".into()))?;
        self.backlog.fetch_add(batch.traffic, Ordering::Relaxed);
        Ok(Submitted { serial, index, traffic: batch.traffic, verdict })
    }

    /// Waits for a batch for up to `timeout`, and retires it and those before it if it has finished.
    fn advance(&self, serial: Serial, timeout: Option<Duration>) -> Result<bool, Error> {
        let submission_index = {
            let flight = lock(&self.flight);
            self.check()?;
            match flight.submitted.iter().find(|batch| batch.serial == serial) {
                Some(batch) => Some(batch.index.clone()),
                None => return Ok(self.has_finished(serial)),
            }
        };
        let finished =
            fault::poll(&self.device, wgpu::PollType::Wait { submission_index, timeout });
        let finished = finished.map_err(|fault| self.fail(fault))?;
        if finished {
            let wakers = self.retire(serial)?;
            wakers.into_iter().for_each(Waker::wake);
        }
        self.check().map(|()| finished)
    }

    fn retire(&self, last: Serial) -> Result<Vec<Waker>, Error> {
        let mut flight = lock(&self.flight);
        while let Some(batch) = flight.submitted.pop_front_if(|batch| batch.serial <= last) {
            if let Some(verdict) = batch.verdict.as_ref().map(|verdict| verdict.slice(..)) {
                let is_set = || Ok(*verdict.get_mapped_range()? != [0; 4]);
                let cut_short =
                    fault::with_mapped(&self.device, verdict, wgpu::MapMode::Read, is_set);
                if cut_short.map_err(|fault| self.fail(fault))? {
                    flight.spoiled.add(batch.serial);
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

    fn rouse_courier(&self) {
        if let Some(courier) = self.courier.get() {
            courier.unpark();
        }
    }

    /// The courier's life.
    fn serve(&self) {
        while !self.closed.load(Ordering::Acquire) && self.failure.get().is_none() {
            if self.is_idle() {
                thread::park();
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
