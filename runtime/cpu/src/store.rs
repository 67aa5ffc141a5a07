//! The store sink: choosing tiles for threads, for the cache and for transposed inputs.

use std::cmp::Reverse;
use std::ops::Range;

use ufunc_plan::job::Operand;
use ufunc_plan::{Dims, Job};

use crate::Outcome;
use crate::cost::{self, TASKS_PER_THREAD};
use crate::matrix::{Matrix, Tile, chunk, chunks};
use crate::raw::allocation::ALIGNMENT;
use crate::raw::program::Results;
use crate::raw::{Host, Scratch, moves};
use crate::stage::{Mapper, is_array};
use crate::tasks;

/// What the staged blocks aim to take together: half of a small L1 cache.
const BLOCKS: usize = 16 << 10;
/// Longer blocks gain nothing.
const LONG_BLOCK: usize = 4 << 10;
/// Rows of this many bytes repay a kernel call each; shorter ones are gathered several to a block.
const LONG_ROW: usize = 1 << 10;

/// An output of this many bytes would not stay in the cache anyway.
const MIN_STREAMED: usize = 24 << 20;
/// A costlier function does not wait for memory.
const MAX_STREAMED_COST: u32 = 16;

/// Smaller jobs stay in the cache whichever way they are read.
const MIN_TRANSPOSED_JOB: usize = 16 << 10;
/// Smaller tiles do not repay their set-up.
const MIN_TRANSPOSED_TILE: usize = 2 << 10;
/// What one thread's transposed copies take together: part of the L2 cache.
const TRANSPOSED_COPIES: usize = 256 << 10;
/// The bytes that a tile reads in one run from a transposed input.
const TRANSPOSED_RUN: usize = 512;

#[inline]
pub fn run(host: Host<'_>, job: &Job) -> Outcome {
    if job.outer > 0 {
        let mut order = Dims::from_iter(0..job.shape.len());
        order.sort_by_key(|&axis| {
            (job.shape[axis] > 1, Reverse(job.outputs[0].strides[axis].unsigned_abs()))
        });
        return run(host, &reordered(job, &order));
    }
    let threads = cost::threads_for(std::slice::from_ref(job), 1);
    if job.shape.len() > 1
        && job.len() >= MIN_TRANSPOSED_JOB
        && let Some(outcome) = run_transposed(host, job, threads)
    {
        return outcome;
    }
    let matrix = Matrix::new(&job.shape, split(job));
    let whole = matrix.whole();
    if threads == 1 {
        return host.with_scratch(|scratch| Storer::new(scratch, job, &matrix).run(&whole));
    }
    // Threads should not share cache lines.
    let len = whole.len().div_ceil(threads * TASKS_PER_THREAD).next_multiple_of(ALIGNMENT);
    let grid = Grid::new(whole.clone(), len.div_ceil(whole.columns.len()), len);
    tasks::share(host, threads, grid.len(), |scratch, tasks| {
        let storer = Storer::new(scratch, job, &matrix);
        tasks.map(|task| grid.tile(task)).try_for_each(|tile| storer.run(&tile))
    })
}

/// The first axis of the columns, which are the last axis, or as many as make a short row.
#[inline]
fn split(job: &Job) -> usize {
    let (shape, size) = (&job.shape[..], job.outputs[0].dtype.held().size());
    let (mut split, mut len) = (shape.len() - 1, shape[shape.len() - 1]);
    while split > 0 && len * shape[split - 1] * size < LONG_ROW {
        (split, len) = (split - 1, len * shape[split - 1]);
    }
    split
}

/// `job` on its own, with its axes in another order.
fn reordered(job: &Job, order: &[usize]) -> Job {
    let mut job =
        Job { shape: order.iter().map(|&axis| job.shape[axis]).collect(), outer: 0, ..job.clone() };
    for operand in job.operands_mut() {
        operand.strides = order.iter().map(|&axis| operand.strides[axis]).collect();
    }
    job
}

/// One thread's part in a store.
pub struct Storer<'s> {
    mapper: Mapper<'s>,
    is_streamed: bool,
}

impl<'s> Storer<'s> {
    #[inline]
    pub fn new(scratch: &'s Scratch<'s>, job: &'s Job, matrix: &Matrix<'s>) -> Self {
        let is_streamed = !job.has_new_outputs && gains_by_streaming(job);
        let mode = if is_streamed { Results::Streamed } else { Results::Written };
        Storer { mapper: Mapper::new(scratch, job, matrix, mode), is_streamed }
    }

    #[inline]
    pub fn run(&self, tile: &Tile) -> Outcome {
        let outcome =
            if tile.len() <= ALIGNMENT { self.mapper.run(tile) } else { self.run_blocks(tile) };
        if self.is_streamed {
            moves::fence();
        }
        outcome
    }

    fn run_blocks(&self, tile: &Tile) -> Outcome {
        let (mut all, mut staged, mut widest) = (0, 0, 1);
        for (size, is_direct) in self.mapper.sizes() {
            (all, staged, widest) =
                (all + size, staged + if is_direct { 0 } else { size }, size.max(widest));
        }
        let block_len = |sizes: usize| {
            let affordable = BLOCKS >> sizes.next_power_of_two().ilog2();
            affordable.min(LONG_BLOCK >> widest.min(size_of::<f32>()).ilog2()).max(ALIGNMENT)
        };
        let columns = tile.columns.len();
        let [height, width] = match staged {
            _ if tile.rows.len() > 1
                && columns * widest < LONG_ROW
                && columns <= block_len(all) / 2 =>
            {
                [block_len(all) / columns, columns]
            }
            0 => [1, columns],
            _ => [1, block_len(staged)],
        };
        for rows in chunks(tile.rows.clone(), height) {
            for columns in chunks(tile.columns.clone(), width) {
                self.mapper.run(&Tile::new(&rows, &columns))?;
            }
        }
        Ok(())
    }
}

/// Whether to write an output that is not new past the cache. A new one is in the cache, where the
/// system has just cleared it.
fn gains_by_streaming(job: &Job) -> bool {
    let [output] = &job.outputs[..] else { return false };
    cfg!(target_arch = "x86_64")
        && job.len() * output.dtype.size() >= MIN_STREAMED
        && job.outer == 0
        && job.mask.is_none()
        && output.strides.last() == Some(&1)
        && job.shape[job.shape.len() - 1] * output.dtype.size() >= LONG_ROW
        && job.map.function.profile().cost <= MAX_STREAMED_COST
        && job.map.function.loops().count() == 1
        && job.inputs.iter().all(|input| input.alias.is_none())
}

/// A partition of a matrix into equal tiles; those at the far edges are smaller.
struct Grid {
    whole: Tile,
    height: usize,
    width: usize,
    /// The tiles in a row of them.
    across: usize,
}

impl Grid {
    fn new(whole: Tile, height: usize, width: usize) -> Grid {
        Grid { across: whole.columns.len().div_ceil(width), whole, height, width }
    }

    fn len(&self) -> usize {
        self.whole.rows.len().div_ceil(self.height) * self.across
    }

    fn tile(&self, index: usize) -> Tile {
        let rows = chunk(&self.whole.rows, self.height, index / self.across);
        Tile { rows, columns: chunk(&self.whole.columns, self.width, index % self.across) }
    }
}

/// If some inputs lie along an axis other than the last, runs tiles that span both, with row-major
/// copies of those inputs.
fn run_transposed(host: Host<'_>, job: &Job, threads: usize) -> Option<Outcome> {
    let last = job.shape.len() - 1;
    let read =
        job.inputs.iter().chain(&job.mask).filter(|input| is_array(input) && input.core.is_empty());
    let axis = read.clone().map(fastest_axis).find(|&axis| axis != last)?;
    let sizes = read.filter(|input| fastest_axis(input) == axis).map(|input| input.dtype.size());
    let height = job.shape[axis].min(TRANSPOSED_RUN / sizes.clone().max()?.max(2));
    let room = TRANSPOSED_COPIES / (height * sizes.sum::<usize>()) / ALIGNMENT;
    let width = job.shape[last].min(room.max(1) * ALIGNMENT);
    if height * width < MIN_TRANSPOSED_TILE {
        return None;
    }
    let order = Dims::from_iter((0..last).filter(|&other| other != axis).chain([axis, last]));
    let job = &reordered(job, &order);
    let matrix = Matrix::new(&job.shape, last);
    let grid = Grid::new(matrix.whole(), height, width);
    Some(tasks::share(host, threads, grid.len(), |scratch, tasks| {
        let mut storer = Storer::new(scratch, job, &matrix);
        let copies = storer.mapper.reads().map(|staged| {
            let view = &staged.view;
            // Rows a power of two apart would compete for the same cache sets, so those get a gap.
            let is_round = (width * view.size).is_multiple_of(8 * ALIGNMENT);
            let pitch = width + if is_round { ALIGNMENT.div_ceil(view.size) } else { 0 };
            let is_transposed = (1..view.columns.stride.abs()).contains(&view.rows.stride.abs());
            // Without memory for its copy, an input is only slower.
            let block = is_transposed.then(|| scratch.try_block(view.size, height * pitch))??;
            Some((view.clone(), block, pitch))
        });
        let copies = &*scratch.list(job.inputs.len() + 1, copies);
        for tile in tasks.map(|task| grid.tile(task)) {
            for (staged, copy) in storer.mapper.reads().zip(copies) {
                if let Some((view, block, pitch)) = copy {
                    staged.replace(view.copied(&tile, *block, *pitch));
                }
            }
            storer.run(&tile)?;
        }
        Ok(())
    }))
}

/// The axis along which `operand` moves least in memory; the last, if it repeats along that.
fn fastest_axis(operand: &Operand) -> usize {
    let (strides, last) = (&operand.strides, operand.strides.len() - 1);
    let moving = (0..=last).rev().filter(|&axis| strides[axis] != 0 || axis == last);
    moving.min_by_key(|&axis| strides[axis].unsigned_abs()).unwrap_or(last)
}

/// The matrix of a store among several jobs, and the tile of it that has `lines`.
pub fn by_lines(job: &Job) -> (Matrix<'_>, impl Fn(Range<usize>) -> Tile) {
    let strides = &job.outputs[0].strides;
    let lines_are_inner =
        strides[job.outer - 1].unsigned_abs() < strides[strides.len() - 1].unsigned_abs();
    let matrix = Matrix::new(&job.shape, job.outer);
    let positions = matrix.whole().columns;
    let tile = move |lines| {
        if lines_are_inner { Tile::new(&positions, &lines) } else { Tile::new(&lines, &positions) }
    };
    (if lines_are_inner { matrix.transposed() } else { matrix }, tile)
}
