//! The scan driver.
//!
//! With many results side by side, it takes one step at a time. A few long lines of a reorderable
//! operation are cut into *runs* instead. The runs of a block are scanned side by side, and then each
//! is combined with all that came before it.

use std::iter::once;
use std::ops::Range;

use super::boxes::{Boxes, Piece};
use super::tiling::{Geometry, NARROW_ROW};
use super::window::Window;
use super::workspace::{Room, Team, Workspace};
use crate::ArrayRef;
use crate::cpu::allocation::Allocation;
use crate::cpu::threads;
use crate::error::Result;
use crate::methods::task::{Operation, Scan};

/// The number of steps in a run.
const RUN: usize = 32;
/// A line is cut into runs only if that puts at least this many times more side by side, or if they
/// fill a row, so that it can be read in order.
const MIN_GAIN: usize = 4;

pub(super) unsafe fn run(operation: &Operation<'_>, scan: &Scan) -> Result<()> {
    let (input, size) = (&scan.input, scan.output.dtype.held().size());
    let (&len, kept) = input.shape().split_last().expect("a scan has an axis");
    let threads = threads::worth_using(operation.selected, input.len());
    let geometry = Geometry::new(input, kept.len(), 1, size);

    let (row, width) = (NARROW_ROW / size, geometry.inner);
    let runs = [len / RUN];
    let cut_width = runs[0].min(row / width) * width;
    let gains = cut_width >= (row / 2).min((input.len() / len).saturating_mul(MIN_GAIN));
    let is_cut = operation.is_reorderable() && width <= row / MIN_GAIN && gains;
    let tiling = geometry.for_steps(threads);
    let plan = match is_cut {
        true => Plan {
            scan,
            tiles: Boxes::new(kept, width),
            blocks: Some(Boxes::new(&runs, row / width)),
            depth: RUN,
        },
        false => Plan { scan, tiles: tiling.tiles, blocks: None, depth: tiling.blocks.capacity() },
    };
    let capacity = if is_cut { RUN * cut_width } else { tiling.capacity() };
    let room = Room::new(operation, input.dtype, Scanner::BUFFERS, capacity);
    let mut team = Team::new(operation, room, threads)?;
    // SAFETY: the caller's promises. Tiles have results of their own.
    unsafe {
        match plan.blocks {
            Some(blocks) if plan.tiles.count() < threads => {
                plan.scan_in_two_passes(&mut team, blocks)?
            }
            _ => team.share(plan.tiles.count(), |workspace, tiles| {
                let mut scanner = Scanner::new(&plan, workspace);
                let blocks = plan.blocks.map_or(0, |blocks| blocks.count());
                tiles.for_each(|tile| scanner.scan(plan.tiles.get(tile), 0..blocks, None));
            }),
        }
    }
    Ok(())
}

struct Plan<'a> {
    scan: &'a Scan,
    tiles: Boxes<'a>,
    /// Boxes of whole runs, if lines are cut.
    blocks: Option<Boxes<'a>>,
    /// How many single steps are loaded at once.
    depth: usize,
}

impl Plan<'_> {
    /// Lets threads share a line. They first find each block's total, from which the value carried
    /// into each follows, by the same operations as on one thread.
    unsafe fn scan_in_two_passes(&self, team: &mut Team<'_>, blocks: Boxes<'_>) -> Result<()> {
        let (count, width) = (blocks.count(), self.tiles.capacity());
        let bytes = width * self.scan.output.dtype.held().size();
        let totals = Allocation::new(count * bytes, false)?;
        let total = |block: usize| totals.start().as_ptr().wrapping_add(block * bytes);
        for tile in self.tiles.iter() {
            // SAFETY: the caller's promises. Blocks have totals and results of their own.
            unsafe {
                team.share(count, |workspace, some| {
                    let scanner = Scanner::new(self, workspace);
                    for block in some {
                        let ends = scanner.scan_runs(tile, blocks.get(block));
                        let last = (blocks.get(block).thickness - 1) * width;
                        scanner.workspace.copy(
                            scanner.workspace.at(ends, last),
                            total(block),
                            width,
                        );
                    }
                });
                let mut workspace = team.alone();
                let sum = workspace.take();
                for block in 1..count {
                    workspace.apply([total(block - 1), total(block), sum], width);
                    workspace.copy(sum, total(block), width);
                }
                drop(workspace);
                team.share(count, |workspace, some| {
                    let carried = some.start.checked_sub(1).map(total);
                    Scanner::new(self, workspace).scan(tile, some, carried);
                });
            }
        }
        Ok(())
    }
}

struct Scanner<'a> {
    plan: &'a Plan<'a>,
    workspace: &'a Workspace<'a>,
    loaded: *mut u8,
    scanned: [*mut u8; 2],
    ends: [*mut u8; 2],
    /// For each run of a block, and for the next block, all that comes before it.
    before: *mut u8,
}

impl<'a> Scanner<'a> {
    const BUFFERS: usize = 6;

    fn new(plan: &'a Plan<'a>, workspace: &'a mut Workspace<'_>) -> Self {
        let [loaded, a, b, c, d, before] = std::array::from_fn(|_| workspace.take());
        Scanner { plan, workspace, loaded, scanned: [a, b], ends: [c, d], before }
    }

    /// Scans `blocks` of `tile`, and after the last block the steps that are in none. `carried` is
    /// all that comes before them.
    unsafe fn scan(&mut self, tile: Piece<'_>, blocks: Range<usize>, mut carried: Option<*mut u8>) {
        let len = self.plan.scan.input.shape()[self.plan.scan.input.ndim() - 1];
        // SAFETY: the caller's promises.
        unsafe {
            let Some(all) = &self.plan.blocks else { return self.scan_steps(tile, 0..len, None) };
            for block in blocks.clone() {
                carried = Some(self.scan_block(tile, all.get(block), carried));
            }
            if blocks.end == all.count() && !len.is_multiple_of(RUN) {
                self.scan_steps(tile, len - len % RUN..len, carried);
            }
        }
    }

    unsafe fn scan_steps(
        &mut self,
        tile: Piece<'_>,
        steps: Range<usize>,
        mut last: Option<*mut u8>,
    ) {
        let (Scan { input, output }, workspace) = (self.plan.scan, self.workspace);
        let axes = |array| once((self.plan.depth, step(array))).chain(tile.axes(array.strides()));
        let mut source = Window::input(input, output.dtype, axes(input));
        let mut target = Window::output(output, axes(output));
        let starts = [input, output].map(|array| (tile.offset(array.strides()), step(array)));
        for first in steps.clone().step_by(self.plan.depth) {
            let count = self.plan.depth.min(steps.end - first);
            let [from, to] = starts.map(|(start, step)| (start + first as isize * step, count));
            // The last row must outlive the next block's first, so two buffers take turns.
            self.scanned.swap(0, 1);
            let results = target.direct(to).unwrap_or(self.scanned[0]);
            // SAFETY: the steps lie in the arrays, and fit the buffers.
            unsafe {
                let values = source.load(workspace, from, self.loaded);
                last = Some(self.scan_rows(last, values, [count, tile.len()], results));
                if results == self.scanned[0] {
                    target.store(workspace, to, results);
                }
            }
        }
    }

    /// Scans `count` rows into `results`, going on from the row `last`, and returns the new last.
    #[inline]
    unsafe fn scan_rows(
        &self,
        mut last: Option<*mut u8>,
        values: *mut u8,
        [count, width]: [usize; 2],
        results: *mut u8,
    ) -> *mut u8 {
        for row in 0..count {
            let [value, result] =
                [values, results].map(|rows| self.workspace.at(rows, row * width));
            // SAFETY: the caller's promises.
            unsafe {
                match last.replace(result) {
                    Some(last) => self.workspace.apply([last, value, result], width),
                    None => self.workspace.copy(value, result, width),
                }
            }
        }
        self.workspace.at(results, (count - 1) * width)
    }

    /// Scans each run of `block` by itself into `scanned[0]`, which has a row for each step. It
    /// returns the block's running total at the end of each run.
    unsafe fn scan_runs(&self, tile: Piece<'_>, block: Piece<'_>) -> *mut u8 {
        let (Scan { input, output }, workspace) = (self.plan.scan, self.workspace);
        let (offset, axes) = transposed(input, tile, block);
        let (mut shift, len) = (tile.len(), block.len() * tile.len());
        // SAFETY: the block lies in the input, and fits the buffers.
        unsafe {
            Window::input(input, output.dtype, axes).load_into(
                workspace,
                (offset, RUN),
                self.loaded,
            );
            let mut ends = self.scan_rows(None, self.loaded, [RUN, len], self.scanned[0]);
            // Each pass doubles the number of runs that a total covers.
            for &next in self.ends.iter().cycle() {
                if shift >= len {
                    break;
                }
                workspace.copy(ends, next, shift);
                let [later, sums] = [ends, next].map(|row| workspace.at(row, shift));
                workspace.apply([ends, later, sums], len - shift);
                (ends, shift) = (next, 2 * shift);
            }
            ends
        }
    }

    /// Scans and stores `block`, and returns the value to carry into the next.
    unsafe fn scan_block(
        &self,
        tile: Piece<'_>,
        block: Piece<'_>,
        carried: Option<*mut u8>,
    ) -> *mut u8 {
        let (output, workspace) = (&self.plan.scan.output, self.workspace);
        let (width, len) = (tile.len(), block.len() * tile.len());
        let [scanned, results] = [self.scanned[0], self.loaded];
        // SAFETY: the block lies in the arrays and fits the buffers; `before` holds two rows.
        unsafe {
            let ends = self.scan_runs(tile, block);
            let after_first = workspace.at(self.before, width);
            if let Some(carried) = carried {
                workspace.repeat(workspace.size, carried, [block.len(), width], results);
                workspace.copy(results, self.before, width);
                workspace.apply([results, ends, after_first], len);
            } else {
                workspace.copy(ends, after_first, len);
            }
            // Nothing comes before a line's first run.
            let skip = if carried.is_some() { 0 } else { width };
            for row in 0..RUN {
                let [scanned, results] = [scanned, results].map(|all| workspace.at(all, row * len));
                if skip != 0 {
                    workspace.copy(scanned, results, skip);
                }
                let operands = [self.before, scanned, results].map(|row| workspace.at(row, skip));
                workspace.apply(operands, len - skip);
            }
            let (offset, axes) = transposed(output, tile, block);
            Window::output(output, axes).store(workspace, (offset, RUN), results);
            workspace.at(self.before, len)
        }
    }
}

/// The stride along the scanned axis.
fn step(array: &ArrayRef) -> isize {
    array.strides()[array.ndim() - 1]
}

/// The offset of a block, and axes that put its runs side by side.
fn transposed(
    array: &ArrayRef,
    tile: Piece<'_>,
    block: Piece<'_>,
) -> (isize, impl Iterator<Item = (usize, isize)>) {
    let between_runs = step(array) * RUN as isize;
    let axes = [(RUN, step(array)), (block.len(), between_runs)].into_iter();
    let offset = tile.offset(array.strides()) + block.offset(&[between_runs]);
    (offset, axes.chain(tile.axes(array.strides())))
}
