//! Several jobs at once: a tile of lines goes through all of them while it is in the cache.

use std::ops::Range;

use ufunc_plan::Job;
use ufunc_plan::job::{Operand, Sink};

use crate::matrix::{chunk, chunks};
use crate::raw::Host;
use crate::reduce::Reducer;
use crate::stage::is_array;
use crate::store::{self, Storer};
use crate::{Outcome, cost, tasks, tiling};

/// What the jobs read and write for one tile: half of a small L2 cache.
const TILE: usize = 256 << 10;
/// Where lines lie side by side in memory, narrower tiles would waste most of what is fetched.
const MIN_WIDTH: usize = 256;
/// With fewer lines for each thread, threads share the lines of one job at a time instead.
const MIN_LINES_PER_THREAD: usize = 4;

/// The number of lines in a tile, unless the jobs are better run in turn.
#[inline]
pub fn lines_in_tile(jobs: &[Job]) -> Option<usize> {
    let [first, _, ..] = jobs else { return None };
    let (lines, threads) =
        (first.line_shape().iter().product::<usize>(), cost::threads_for(jobs, 1));
    let bytes_in_line = |job: &Job| {
        let moves = |operand: &&Operand| {
            is_array(operand) && operand.strides[job.outer..].iter().any(|&stride| stride != 0)
        };
        job.len() / lines
            * job.operands().filter(moves).map(|operand| operand.dtype.size()).sum::<usize>()
    };
    let fitting = TILE / jobs.iter().map(bytes_in_line).max()?.max(1);
    let inner = jobs.iter().map(tiling::inner_lines).max()?;
    let tile = fitting.min(lines.div_ceil(threads * MIN_LINES_PER_THREAD));
    let is_worthwhile = fitting < lines || threads > 1;
    let is_wide = inner == 1 || tile >= inner.min(MIN_WIDTH);
    let tile = if tile >= inner { tile / inner * inner } else { tile / 16 * 16 };
    (is_worthwhile && is_wide && lines >= threads * MIN_LINES_PER_THREAD).then_some(tile.max(1))
}

pub fn run(host: Host<'_>, jobs: &[Job], tile: usize) -> Outcome {
    let (lines, threads) = (0..jobs[0].line_shape().iter().product(), cost::threads_for(jobs, 1));
    // Consecutive tiles stay on one thread, whose prefetcher has already started on the next.
    let task = tile * (lines.len() / tile / (threads * cost::TASKS_PER_THREAD)).max(1);
    tasks::share(host, threads, lines.len().div_ceil(task), |scratch, tasks| {
        let mut workers: Vec<Box<dyn Fn(Range<usize>) -> Outcome>> = Vec::new();
        for job in jobs {
            if let Sink::Reduce(reduce) = &job.sink {
                let reducer = Reducer::new(scratch, job, reduce, 1);
                workers.push(Box::new(move |lines| reducer.run(lines, 0..1, 1)));
            } else {
                let (matrix, tile) = store::by_lines(job);
                let storer = Storer::new(scratch, job, &matrix);
                workers.push(Box::new(move |lines| storer.run(&tile(lines))));
            }
        }
        let mut tiles = tasks.flat_map(|index| chunks(chunk(&lines, task, index), tile));
        tiles.try_for_each(|lines| workers.iter().try_for_each(|worker| worker(lines.clone())))
    })
}
