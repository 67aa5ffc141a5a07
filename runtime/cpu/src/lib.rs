//! Runs the [`Job`]s of `ufunc-runtime` on the processor.
//!
//! Kernels know only contiguous elements of held types. So a job's indices are seen as a `matrix`, and
//! the `stage` moves its tiles through blocks that stay in the cache, converting them and applying the
//! map on the way. Each sink (`store`, `reduce`, `scan`, `scatter`) only chooses tiles and combines
//! blocks. All `unsafe` is in `raw`, beneath them.
//!
//! This crate is an implementation detail of `ufunc-runtime`; its interface is not stable.

#![deny(unsafe_code)]
#![allow(missing_docs, reason = "only what `ufunc-runtime` re-exports is public")]

mod combine;
mod cost;
mod list;
mod matrix;
#[allow(unsafe_code)]
mod raw;
mod reduce;
mod scan;
mod scatter;
mod stage;
mod store;
mod tasks;
mod tiling;

use ufunc_kernel::table::Status;
use ufunc_plan::job::{Failure, Sink};
use ufunc_plan::{Error, Function, Job};

use self::raw::Host;
pub use self::raw::allocation::{Allocation, release_memory, try_vec};
pub use self::raw::level::{CpuLevel, cpu_level, set_cpu_level};
pub use self::raw::shortcut::{Run, Shortcut};
pub use self::raw::threads::{self, num_threads, set_num_threads};

/// The error is a kernel's status other than [`Status::OK`].
type Outcome<T = ()> = Result<T, Status>;

/// Runs `jobs` to their end.
///
/// # Safety
///
/// They meet the conditions of [`Job`], where `memory[slot]` is the address of element 0 of a slot.
#[allow(unsafe_code)]
pub unsafe fn run(jobs: &[Job], memory: &[*mut u8]) -> Result<(), Failure> {
    // SAFETY: the caller's promise.
    let host = unsafe { Host::new(memory) };
    let failure = |status| {
        let functions = jobs.iter().flat_map(Job::closures).map(|closure| &closure.function);
        Failure::Failed(assertion(functions, status))
    };
    if let Some(lines) = list::lines_in_tile(jobs) {
        return list::run(host, jobs, lines).map_err(failure);
    }
    for job in jobs {
        let outcome = match &job.sink {
            Sink::Store => store::run(host, job),
            Sink::Reduce(reduce) => reduce::run(host, job, reduce),
            Sink::Scan(accumulator) => scan::run(host, job, accumulator),
            Sink::Scatter(scatter) => {
                scatter::run(host, job, scatter).ok_or(Failure::IndexOutOfRange)?
            }
        };
        outcome.map_err(failure)?;
    }
    Ok(())
}

#[inline]
fn outcome(status: Status) -> Outcome {
    if status == Status::OK { Ok(()) } else { Err(status) }
}

/// The error for a status that a kernel of one of `functions` returned.
#[cold]
fn assertion<'a>(functions: impl IntoIterator<Item = &'a Function>, status: Status) -> Error {
    let found = functions.into_iter().find_map(|function| function.assertion(status));
    found.unwrap_or_else(|| {
        ufunc_plan::error::device(format!("a kernel returned the unknown status {}", status.0))
    })
}
