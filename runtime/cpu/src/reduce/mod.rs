//! The reduce sink. Its unit of work is one segment of one tile of lines.

mod direct;
mod segments;
mod tree;

use std::cell::LazyCell;
use std::iter::zip;
use std::ops::Range;

use ufunc_plan::association::{BLOCK, LANES};
use ufunc_plan::job::{Reduce, Start};
use ufunc_plan::{Job, Value};

use crate::combine::{Combiner, has_sequential_kernel};
use crate::cost::{self, TASKS_PER_THREAD};
use crate::matrix::{Tile, chunk, chunks};
use crate::raw::{Block, Host, Scratch};
use crate::stage::{Buffer, Reader, Writer, has_absent_elements};
use crate::tiling::{self, GATHERED_TILE, Geometry, Tiling, WIDE_ROW};
use crate::{Outcome, tasks};

/// From this size, a contiguous line is quicker to reduce along itself than to transpose.
const LONG_LINE: usize = 1 << 10;
/// The most such lines whose lanes are then combined together, and the positions that they may have.
const BATCH: usize = 32;
const BATCH_POSITIONS: usize = 1 << 18;
/// Fewer lines than this are not worth a row.
const FEW_LINES: usize = 8;
/// Fewer segments are quicker one by one.
const MANY_SEGMENTS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    /// The lines of a tile lie side by side.
    Tiles,
    /// Each line of a tile is reduced to its lanes on its own.
    Lines,
    /// The segments of one line lie side by side.
    Segments,
}

#[derive(Clone, Copy)]
struct Plan {
    geometry: Geometry,
    strategy: Strategy,
    tiling: Tiling,
}

impl Plan {
    fn new(job: &Job, reduce: &Reduce, threads: usize) -> Plan {
        let geometry @ Geometry { lines, len, inner, .. } =
            Geometry::new(job, reduce.segment_count());
        let (is_reorderable, is_cut) =
            (reduce.accumulators[0].is_reorderable, reduce.segments.is_some());
        // Every input of a map would have to be transposed.
        let is_long = len >= LANES && geometry.slab() * job.inputs.len().max(1) >= LONG_LINE;
        let (strategy, tiling) = if reduce.segment_count() >= MANY_SEGMENTS
            && (lines < FEW_LINES || inner == 1 && is_reorderable)
        {
            (Strategy::Segments, Tiling::new(lines, 1))
        } else if !is_reorderable && lines < FEW_LINES && inner == 1 && has_sequential_kernel(job) {
            (Strategy::Tiles, Tiling::new(lines, 1))
        } else if !is_reorderable {
            (Strategy::Tiles, geometry.for_steps(threads))
        } else if inner == 1 && is_long && len <= BLOCK && !is_cut && lines > 1 {
            let batch = BATCH.min(BATCH_POSITIONS / len).min(lines.div_ceil(threads));
            (Strategy::Lines, Tiling::new(lines, batch))
        } else if inner == 1 && is_long || geometry.slab() >= GATHERED_TILE {
            (Strategy::Tiles, geometry.slab_by_slab(WIDE_ROW))
        } else {
            (Strategy::Tiles, geometry.gathered(0))
        };
        Plan { geometry, strategy, tiling }
    }
}

pub fn run(host: Host<'_>, job: &Job, reduce: &Reduce) -> Outcome {
    let threads_for = |parts| cost::threads_for(std::slice::from_ref(job), parts);
    let (threads, direction) = (threads_for(1), direct::direction(job, reduce));
    if let (Some(direction), 1) = (direction, threads) {
        let (lines, segments) = (0..job.line_shape().iter().product(), 0..reduce.segment_count());
        return host.with_scratch(|scratch| {
            direct::run(scratch, (job, reduce, direction), lines, segments)
        });
    }
    let Plan { geometry, strategy, tiling } = Plan::new(job, reduce, threads);
    let (tiles, segments) = (0..tiling.count(), 0..reduce.segment_count());
    let units = tiles.len() * segments.len();
    // Threads share each unit if there are too few to go round.
    let has_trees = reduce.accumulators[0].is_reorderable && strategy == Strategy::Tiles;
    if threads == 1 || has_trees && units < 4 * threads && threads_for(units) > 1 {
        let all = 0..geometry.lines;
        return host.with_scratch(|scratch| {
            Reducer::new(scratch, job, reduce, threads).run(all, segments, threads)
        });
    }
    let units_in_task = units.div_ceil(threads * TASKS_PER_THREAD);
    let (height, width) =
        (units_in_task.div_ceil(segments.len()), units_in_task.min(segments.len()));
    let across = segments.len().div_ceil(width);
    tasks::share(host, threads, tiles.len().div_ceil(height) * across, |scratch, tasks| {
        let reducer = LazyCell::new(|| Reducer::new(scratch, job, reduce, threads));
        for task in tasks {
            let lines = tiling.lines(chunk(&tiles, height, task / across));
            let segments = chunk(&segments, width, task % across);
            match direction {
                // Each takes some of the arena, so it has one of its own.
                Some(direction) => host.with_scratch(|own| {
                    direct::run(own, (job, reduce, direction), lines, segments)
                })?,
                None => reducer.run(lines, segments, 1)?,
            }
        }
        Ok(())
    })
}

/// One thread's part in a reduction.
pub struct Reducer<'s> {
    scratch: &'s Scratch<'s>,
    job: &'s Job,
    reduce: &'s Reduce,
    plan: Plan,
    reader: Reader<'s>,
    combiner: Combiner<'s>,
    writer: Writer<'s>,
    /// The start, unless there is none or the writer adds it.
    start: Option<Initial<'s>>,
}

enum Initial<'s> {
    /// One element of each part.
    State(&'s [Block<'s>]),
    Outputs(Reader<'s>),
}

impl<'s> Reducer<'s> {
    /// `threads` share the job.
    pub fn new(scratch: &'s Scratch<'s>, job: &'s Job, reduce: &'s Reduce, threads: usize) -> Self {
        let results = direct::results(scratch, job, reduce);
        let (first, has_flags) = (&reduce.accumulators[0], has_absent_elements(job));
        let writer_adds_start = first.is_reorderable && !has_flags;
        let start = match &first.start {
            Start::State(state) if !writer_adds_start => {
                let parts = zip(state, first.state())
                    .map(|(&value, dtype)| scratch.constant(value, dtype.held().size()));
                Some(Initial::State(scratch.collect(parts)))
            }
            Start::Outputs => Some(Initial::Outputs(Reader::plain(
                scratch,
                &job.outputs,
                first.state(),
                &results,
            ))),
            _ => None,
        };
        Reducer {
            scratch,
            job,
            reduce,
            plan: Plan::new(job, reduce, threads),
            reader: Reader::new(scratch, job, &tiling::matrix(job)),
            combiner: Combiner::new(scratch, job),
            writer: Writer::new(scratch, job, &results, writer_adds_start),
            start,
        }
    }

    /// Reduces `segments` of `lines`, and stores their results. Up to `threads` share each tree.
    pub fn run(&self, lines: Range<usize>, segments: Range<usize>, threads: usize) -> Outcome {
        let len = self.job.position_shape().iter().product();
        for lines in self.plan.tiling.cut(lines) {
            if self.plan.strategy == Strategy::Segments {
                self.run_segments(lines.start, segments.clone(), len)?;
                continue;
            }
            for segment in segments.clone() {
                let tile = Tile::new(&self.reduce.segment(segment, len), &lines);
                let totals = match self.plan.strategy {
                    Strategy::Lines => self.with_start(
                        self.line_totals(lines.len(), |index| Tile {
                            rows: 0..len,
                            columns: lines.start + index..lines.start + index + 1,
                        })?,
                        &lines,
                    )?,
                    _ => self.totals(&tile, threads)?,
                };
                self.writer.store(*totals, &Tile::new(&(segment..segment + 1), &lines))?;
            }
        }
        Ok(())
    }

    /// The state of each column of `tile`, for the writer.
    fn totals(&self, tile: &Tile, threads: usize) -> Outcome<Buffer<'s>> {
        if self.reduce.accumulators[0].is_reorderable {
            return self.with_start(self.tree_totals(tile, threads)?, &tile.columns);
        }
        let (width, mut state) = (tile.columns.len(), self.start(&tile.columns)?);
        for rows in chunks(tile.rows.clone(), self.plan.geometry.depth(width)) {
            let elements = self.reader.load(&Tile::new(&rows, &tile.columns))?;
            let totals = self.combiner.pool.take(elements.len());
            self.combiner.scan(state.as_deref().copied(), *elements, width, *totals)?;
            state = Some(totals.last(width));
        }
        Ok(state.expect("a segment is never empty"))
    }

    fn with_start(&self, totals: Buffer<'s>, lines: &Range<usize>) -> Outcome<Buffer<'s>> {
        match self.start(lines)? {
            Some(start) => self.combiner.merge(*start, *totals),
            None => Ok(totals),
        }
    }

    fn start(&self, lines: &Range<usize>) -> Outcome<Option<Buffer<'s>>> {
        let Some(start) = &self.start else { return Ok(None) };
        let states = self.combiner.pool.take(lines.len());
        if has_absent_elements(self.job) {
            states.split_last().0.fill(self.scratch.constant(Value::new(1_u8), 1));
        }
        match start {
            Initial::State(state) => {
                zip(states.parts(), *state).for_each(|(part, &element)| part.fill(element))
            }
            Initial::Outputs(reader) => states.copy_from(*reader.load(&Tile::new(&(0..1), lines))?),
        }
        Ok(Some(states))
    }
}
