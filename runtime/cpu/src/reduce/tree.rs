//! The order of [`ufunc_plan::association`], for the lines of a tile side by side.
//!
//! A row of the matrix is one position, so to keep the two apart, this calls the [`LANES`] positions of
//! a block's row a *round*, and a block's column a *lane*.

use ufunc_plan::association::{BLOCK, LANES};

use super::Reducer;
use crate::Outcome;
use crate::matrix::{Tile, chunk};
use crate::stage::Buffer;
use crate::tasks::{self, TaskResults};
use crate::tiling::{GATHERED_TILE, WIDE_ROW};

/// The most bytes that are combined at once where they lie.
const DIRECT_TILE: usize = 128 << 10;

/// With fewer positions of one line at once, setting up the calls would take as long as their work.
const MIN_COMPUTED: usize = 64 * LANES;

type Subtree<'a> = &'a (dyn for<'t> Fn(&Reducer<'t>, usize) -> Outcome<Buffer<'t>> + Sync);

impl<'s> Reducer<'s> {
    /// The total of each column of `tile`, on up to `threads` threads.
    pub(super) fn tree_totals(&self, tile: &Tile, threads: usize) -> Outcome<Buffer<'s>> {
        let (len, width) = (tile.rows.len(), tile.columns.len());
        // As many lanes are taken at once as make a wide row, or all if they fit a gathered tile.
        let (row, lanes) = (width * self.plan.geometry.size, len.min(LANES));
        let together =
            if row * lanes <= GATHERED_TILE { LANES } else { 1 << (WIDE_ROW / row).max(1).ilog2() };
        let groups = lanes.div_ceil(together);
        if len <= BLOCK {
            return self.subtrees(groups, threads, &|this, group| {
                let lanes = this.lanes(tile, group * together, together)?;
                this.combiner.pairwise(lanes, width, width)
            });
        }
        // The members of the line of totals that has at most one block.
        let mut member = BLOCK;
        while len.div_ceil(member) > BLOCK {
            member *= BLOCK;
        }
        let count = len.div_ceil(member);
        let shares_here = count >= 4 * threads || member == BLOCK && count >= groups;
        let (here, below) = if shares_here { (threads, 1) } else { (1, threads) };
        self.subtrees(count.min(LANES), here, &|this, lane| {
            this.combiner.tree(0..(count - lane).div_ceil(LANES), &mut |round| {
                this.tree_totals(
                    &Tile::new(&chunk(&tile.rows, member, round * LANES + lane), &tile.columns),
                    below,
                )
            })
        })
    }

    /// The totals of `count` lines, of [`LANES`] to [`BLOCK`] positions each, that `line` gives.
    pub(super) fn line_totals(
        &self,
        count: usize,
        line: impl Fn(usize) -> Tile,
    ) -> Outcome<Buffer<'s>> {
        let all = self.combiner.pool.take(count * LANES);
        for index in 0..count {
            let (tile, lanes) = (line(index), all.slice(index * LANES..(index + 1) * LANES));
            if let Some(kernels) = self.combiner.along_line()
                && let Some(elements) = self.reader.in_place(&tile)
            {
                kernels.column_totals(elements, lanes.part(0))?;
            } else if tile.rows.len() <= 2 * LANES {
                let elements = self.reader.load(&tile)?;
                self.combiner.merge_into(elements.slice(0..LANES), elements.skip(LANES), lanes)?;
            } else {
                lanes.copy_from(*self.lanes(&tile, 0, LANES)?);
            }
        }
        self.combiner.pairwise(all, 1, count)
    }

    /// The totals of up to `count` lanes, from `first` on, of a tile of at most one block.
    fn lanes(&self, tile: &Tile, first: usize, count: usize) -> Outcome<Buffer<'s>> {
        let (rows, width) = (tile.rows.start + first..tile.rows.end, tile.columns.len());
        if count < LANES {
            return self.combiner.tree(0..rows.len().div_ceil(LANES), &mut |round| {
                self.reader
                    .load(&Tile::new(&chunk(&chunk(&rows, LANES, round), count, 0), &tile.columns))
            });
        }
        // Whole rounds are consecutive, so several are loaded at once.
        let round = LANES * width;
        let in_bytes =
            |bytes: usize| LANES << (bytes / (round * self.plan.geometry.size)).max(1).ilog2();
        let longest = in_bytes(DIRECT_TILE);
        let is_direct = self.reader.direct(tile).is_some();
        let shortest = if width == 1 { MIN_COMPUTED } else { LANES };
        let positions = if is_direct { longest } else { in_bytes(GATHERED_TILE).max(shortest) };
        self.combiner.tree(0..rows.len().div_ceil(positions), &mut |index| {
            let elements =
                self.reader.load(&Tile::new(&chunk(&rows, positions, index), &tile.columns))?;
            self.combiner.pairwise(elements, round, round)
        })
    }

    /// Combines pairwise the `count` rows that `subtree` gives, on up to `threads` threads.
    fn subtrees(&self, count: usize, threads: usize, subtree: Subtree<'_>) -> Outcome<Buffer<'s>> {
        if threads.min(count) == 1 {
            return self.combiner.tree(0..count, &mut |index| subtree(self, index));
        }
        let (job, reduce, totals) = (self.job, self.reduce, TaskResults::new(count));
        tasks::share(self.scratch.host, threads, count, |scratch, tasks| {
            let reducer = Reducer::new(scratch, job, reduce, threads);
            for task in tasks {
                totals.set(task, subtree(&reducer, task)?.to_bytes());
            }
            Ok(())
        })?;
        self.combiner
            .tree(0..count, &mut |index| Ok(self.combiner.pool.take_bytes(totals.get(index))))
    }
}
