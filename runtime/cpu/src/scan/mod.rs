//! The scan sink, in the order of [`ufunc_plan::association`].
//!
//! With many lines side by side, it takes one position after another. A few long lines of a reorderable
//! function put their `groups` side by side instead.

mod groups;

use std::ops::Range;

use ufunc_plan::Job;
use ufunc_plan::association::RUN;
use ufunc_plan::job::Accumulator;

use self::groups::Carries;
use crate::Outcome;
use crate::combine::{Combiner, has_sequential_kernel};
use crate::cost::{self, TASKS_PER_THREAD};
use crate::matrix::{Tile, chunk, chunks};
use crate::raw::{Host, Scratch};
use crate::stage::{Buffer, Reader, Writer};
use crate::tasks::{self, TaskResults};
use crate::tiling::{self, Geometry, NARROW_ROW, Tiling, WIDE_ROW};

/// The most blocks whose totals are kept while threads share a line.
const SHARED_BLOCKS: usize = 2048;

pub fn run(host: Host<'_>, job: &Job, accumulator: &Accumulator) -> Outcome {
    let threads = cost::threads_for(std::slice::from_ref(job), 1);
    let geometry @ Geometry { lines, len, inner, size } = Geometry::new(job, 1);
    let is_few = lines * size < NARROW_ROW / 2;
    let is_left_fold = !accumulator.is_reorderable || accumulator.is_exact() || len <= RUN;
    let gains_by_groups = accumulator.is_reorderable
        && inner * size <= NARROW_ROW / 4
        && len > 2 * RUN
        && (is_few || geometry.slab() >= WIDE_ROW);
    // Sharing a line takes two passes, which two threads do not repay.
    let is_sequential = is_left_fold
        && inner == 1
        && has_sequential_kernel(job)
        && if gains_by_groups { size >= 4 && threads <= lines.max(2) } else { lines < 8 };
    let (tiling, block) = match () {
        _ if is_sequential => (Tiling::new(lines, 1), None),
        _ if gains_by_groups => {
            (geometry.slab_by_slab(WIDE_ROW), Some(RUN.pow(if inner * size <= 16 { 3 } else { 2 })))
        }
        _ => (geometry.for_steps(threads), None),
    };
    if let Some(block) = block.filter(|&block| tiling.count() < threads && len > block) {
        return tiling.cut(0..lines).try_for_each(|lines| {
            share_lines(host, job, &Tile { rows: 0..len, columns: lines }, block, threads)
        });
    }
    let tiles = 0..tiling.count();
    let in_task = tiles.len().div_ceil(threads * TASKS_PER_THREAD);
    tasks::share(host, threads, tiles.len().div_ceil(in_task), |scratch, tasks| {
        let scanner = Scanner::new(scratch, job);
        for lines in tasks.flat_map(|task| tiling.cut(tiling.lines(chunk(&tiles, in_task, task)))) {
            let (depth, tile) =
                (geometry.depth(lines.len()), Tile { rows: 0..len, columns: lines });
            match block {
                Some(block) => scanner.by_blocks(&tile, block)?,
                None if is_left_fold => scanner.fold_left(&tile, depth)?,
                None => scanner.by_steps(&tile, depth)?,
            }
        }
        Ok(())
    })
}

/// Lets threads share the lines of `tile`. They first find the total of each `block` positions, from
/// which the carry into each follows.
fn share_lines(host: Host<'_>, job: &Job, tile: &Tile, block: usize, threads: usize) -> Outcome {
    host.with_scratch(|scratch| {
        let combiner = Combiner::new(scratch, job);
        let mut carries = Carries::new(&combiner);
        for rows in chunks(tile.rows.clone(), SHARED_BLOCKS * block) {
            let blocks = 0..rows.len().div_ceil(block);
            let in_task = blocks.len().div_ceil(threads * TASKS_PER_THREAD);
            let for_each_block = |work: &(dyn Fn(&Scanner<'_>, usize, &Tile) -> Outcome + Sync)| {
                tasks::share(host, threads, blocks.len().div_ceil(in_task), |scratch, tasks| {
                    let scanner = Scanner::new(scratch, job);
                    let mut indices = tasks.flat_map(|task| chunk(&blocks, in_task, task));
                    indices.try_for_each(|index| {
                        work(
                            &scanner,
                            index,
                            &Tile::new(&chunk(&rows, block, index), &tile.columns),
                        )
                    })
                })
            };
            let totals = TaskResults::new(blocks.len());
            for_each_block(&|scanner, index, tile| {
                totals.set(
                    index,
                    scanner.total(scanner.reader.load(tile)?, tile.columns.len())?.to_bytes(),
                );
                Ok(())
            })?;
            let mut carried = Vec::new();
            for index in blocks.clone() {
                carried.push(carries.get().map(|carry| carry.to_bytes()));
                if chunk(&rows, block, index).end < tile.rows.end {
                    carries.push(combiner.pool.take_bytes(totals.get(index)))?;
                }
            }
            for_each_block(&|scanner, index, tile| {
                let carry =
                    carried[index].as_ref().map(|bytes| scanner.combiner.pool.take_bytes(bytes));
                scanner.block(tile, carry.as_deref().copied()).map(drop)
            })?;
        }
        Ok(())
    })
}

/// One thread's part in a scan.
struct Scanner<'s> {
    reader: Reader<'s>,
    combiner: Combiner<'s>,
    writer: Writer<'s>,
}

impl<'s> Scanner<'s> {
    fn new(scratch: &'s Scratch<'s>, job: &'s Job) -> Self {
        let matrix = tiling::matrix(job);
        let (reader, writer) =
            (Reader::new(scratch, job, &matrix), Writer::new(scratch, job, &matrix, false));
        Scanner { reader, combiner: Combiner::new(scratch, job), writer }
    }

    /// The elements of `tile`, and room for its results.
    #[inline]
    fn stage(&self, tile: &Tile) -> Outcome<[Buffer<'s>; 2]> {
        let results = self.combiner.pool.take(tile.len());
        self.writer.redirect(&results, tile);
        Ok([self.reader.load(tile)?, results])
    }

    /// Folds the lines of `tile`, `depth` positions at a time.
    fn fold_left(&self, tile: &Tile, depth: usize) -> Outcome {
        let (width, mut last) = (tile.columns.len(), None::<Buffer<'s>>);
        for tile in parts(tile, depth) {
            let [elements, results] = self.stage(&tile)?;
            self.combiner.scan(last.as_deref().copied(), *elements, width, *results)?;
            self.writer.store(*results, &tile)?;
            last = Some(results.last(width));
        }
        Ok(())
    }

    /// Scans one group after another, `depth` positions at a time, which is a power of two.
    fn by_steps(&self, tile: &Tile, depth: usize) -> Outcome {
        let (width, mut carries, mut last) =
            (tile.columns.len(), Carries::new(&self.combiner), None);
        for tile in parts(tile, depth) {
            let [elements, results] = self.stage(&tile)?;
            for rows in chunks(tile.rows.clone(), RUN) {
                if let Some(total) = last.take_if(|_| rows.start % RUN == 0) {
                    carries.push(total)?;
                }
                let within =
                    (rows.start - tile.rows.start) * width..(rows.end - tile.rows.start) * width;
                let folds = self.combiner.pool.take(within.len());
                self.combiner.scan(
                    last.as_deref().copied(),
                    elements.slice(within.clone()),
                    width,
                    *folds,
                )?;
                self.add_carry(carries.get(), *folds, width, results.slice(within))?;
                last = Some(folds.last(width));
            }
            self.writer.store(*results, &tile)?;
        }
        Ok(())
    }

    /// Scans `block` positions at a time, which is a power of [`RUN`].
    fn by_blocks(&self, tile: &Tile, block: usize) -> Outcome {
        let (mut carries, mut total) = (Carries::new(&self.combiner), None);
        for tile in parts(tile, block) {
            total.take().map_or(Ok(()), |total| carries.push(total))?;
            total = Some(self.block(&tile, carries.get())?);
        }
        Ok(())
    }

    /// Scans and stores one block, and returns its total.
    fn block(&self, tile: &Tile, carry: Option<crate::stage::Values<'s>>) -> Outcome<Buffer<'s>> {
        let [elements, results] = self.stage(tile)?;
        let (total, _) = self.groups(*elements, tile.columns.len(), carry, *results)?;
        self.writer.store(*results, tile).map(|()| total)
    }
}

/// `tile`, cut every `depth` rows.
fn parts(tile: &Tile, depth: usize) -> impl Iterator<Item = Tile> {
    chunks(tile.rows.clone(), depth).map(|rows: Range<usize>| Tile::new(&rows, &tile.columns))
}
