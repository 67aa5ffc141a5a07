//! How many threads some work can keep busy.

use ufunc_kernel::table::Loop;
use ufunc_plan::job::Sink;
use ufunc_plan::{DType, Job};

use crate::num_threads;

/// Waking a thread and waiting for it costs up to 50 µs, so each gets at least this much to do.
const PICOSECONDS_PER_THREAD: u64 = 125_000_000;
/// Rough costs on a fast core. Guessing low only delays the use of threads.
const PICOSECONDS_PER_BYTE_MOVED: u64 = 20;
const PICOSECONDS_PER_BYTE_OF_OPERATION: u64 = 3;
/// Fewer elements are not worth an estimate.
const MIN_LEN: usize = 256;

/// Several tasks a thread even out threads that start late or meet harder elements.
pub const TASKS_PER_THREAD: usize = 16;

#[inline]
pub fn threads_for_loop(selected: &Loop, len: usize) -> usize {
    if len < MIN_LEN {
        return 1;
    }
    let dtypes = selected.inputs.iter().chain(selected.outputs);
    let moved = dtypes.clone().map(|dtype| dtype.held().size()).sum();
    threads(picoseconds(selected.code.profile().cost, dtypes, moved).saturating_mul(len as u64))
}

/// For one part in `parts` of each of `jobs`.
#[inline]
pub fn threads_for(jobs: &[Job], parts: usize) -> usize {
    let of_job = |job: &Job| {
        let len = job.len() / parts;
        if len < MIN_LEN {
            return 0;
        }
        let outputs = if matches!(job.sink, Sink::Reduce(_)) { &[] } else { &job.outputs[..] };
        let moved = job.inputs.iter().chain(outputs).map(|operand| {
            operand.core.iter().fold(operand.dtype.held().size(), |size, (len, _)| size * len)
        });
        let functions =
            [&job.map].into_iter().chain(job.sink.accumulators().iter().map(|one| &one.combine));
        let cost =
            functions.fold(0, |sum, closure| closure.function.profile().cost.saturating_add(sum));
        let dtypes = job.map.function.inputs().iter().chain(job.map.function.outputs());
        picoseconds(cost, dtypes, moved.sum()).saturating_mul(len as u64)
    };
    threads(jobs.iter().map(of_job).fold(0, u64::saturating_add))
}

/// The time for one element, with `cost` operations on `dtypes`.
#[inline]
fn picoseconds<'a>(cost: u32, dtypes: impl Iterator<Item = &'a DType>, moved: usize) -> u64 {
    let widest = dtypes.map(|dtype| dtype.held().size()).max().unwrap_or(1);
    u64::from(cost) * widest as u64 * PICOSECONDS_PER_BYTE_OF_OPERATION
        + moved as u64 * PICOSECONDS_PER_BYTE_MOVED
}

#[inline]
fn threads(picoseconds: u64) -> usize {
    match picoseconds / PICOSECONDS_PER_THREAD {
        0 | 1 => 1,
        shares => shares.min(num_threads() as u64) as usize,
    }
}
