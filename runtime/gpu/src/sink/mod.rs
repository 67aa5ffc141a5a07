//! What becomes of each kind of job. A sink's program is the `.wgsl` file beside it.

mod fold;
mod list;
mod pack;
mod partials;
mod scan;
mod scatter;
mod segments;
mod store;
mod tiling;
mod tree;

use ufunc_plan::Job;
use ufunc_plan::job::Sink;

pub use self::store::portable_shaders;
use crate::pass::Pass;
use crate::recorder::Recorder;
use crate::source::has_loops;
use crate::{Buffer, Gpu, Outcome};

/// The widest load and store.
const VECTOR_BYTES: usize = 16;

/// The most elements that an invocation visits in one dispatch. Mesa's software driver ends all of a
/// shader's loops after 65,535 iterations, and a display's watchdog ends a long dispatch.
const MAX_STEPS: usize = 1 << 14;

/// The same on a software driver, if a function has loops of its own, which count towards that limit.
const MAX_STEPS_AROUND_LOOPS: usize = 64;

pub(crate) fn run(gpu: &Gpu, jobs: &[Job], memory: &[&Buffer]) -> Outcome {
    let mut recorder = Recorder::new(gpu, memory);
    if jobs.len() < 2 || !list::try_fusing(&mut recorder, jobs)? {
        jobs.iter().try_for_each(|job| record(&mut recorder, job))?;
    }
    recorder.start()
}

#[inline]
fn record(recorder: &mut Recorder<'_>, job: &Job) -> Outcome {
    let mut pass = Pass::new(job);
    match &job.sink {
        Sink::Store => {
            pass.outer = 0;
            store::run(recorder, &pass)
        }
        Sink::Reduce(reduction) if reduction.segments.is_some() => {
            segments::run(recorder, pass, reduction)
        }
        Sink::Reduce(_) => reduce(recorder, pass),
        Sink::Scan(_) => scan::run(recorder, pass),
        Sink::Scatter(scatter) => scatter::run(recorder, pass, scatter),
    }
}

/// Reduces lines of any length.
fn reduce(recorder: &mut Recorder<'_>, pass: Pass<'_>) -> Outcome {
    recorder.scope(|recorder| match pass.accumulators[0].is_reorderable {
        true => tree::run(recorder, pass),
        false => fold::run(recorder, pass),
    })
}

fn max_steps(gpu: &Gpu, pass: &Pass<'_>) -> usize {
    let mut is_limited = false;
    pass.for_each_closure(|_, closure| {
        is_limited |= gpu.dialect.software && has_loops(&closure.function)
    });
    if is_limited { MAX_STEPS_AROUND_LOOPS } else { MAX_STEPS }
}
