//! The reduce driver. Its unit of work is one segment of one tile.

mod fold;
mod ragged;
mod reader;
mod tree;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use self::ragged::Ragged;
use self::reader::Reader;
use self::tree::{LEAF, Row};
use super::boxes::Boxes;
use super::tiling::{Geometry, Tiling};
use super::workspace::{Room, TASKS_PER_THREAD, Team, Workspace};
use crate::cpu::allocation::Allocation;
use crate::cpu::strided::{self, Region};
use crate::cpu::threads;
use crate::error::Result;
use crate::methods::task::{Operation, Reduction};

/// A line is reduced along itself to this many bytes, which are one pass of a kernel's vector loop.
const LANES: usize = 256;
/// The most lines that are then finished side by side, and the bytes that they may read together.
const LINES: usize = 32;
const LINES_BYTES: usize = 2 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Strategy {
    /// One step at a time, in order.
    Fold,
    /// A tree of a tile's blocks, and then of the rows of what is left.
    Tree,
    /// A tree for each line of a tile, down to [`LANES`], and then one for all lines together.
    Lines,
}

struct Plan<'a> {
    operation: &'a Operation<'a>,
    reduction: &'a Reduction<'a>,
    strategy: Strategy,
    tiling: Tiling<'a>,
    /// Whether partial results carry flags. Without them, the initial value stands in for elements
    /// that the mask leaves out, which is right only if it is the identity.
    needs_flags: bool,
    /// The most elements in a buffer.
    capacity: usize,
}

pub(super) unsafe fn run(operation: &Operation<'_>, reduction: &Reduction<'_>) -> Result<()> {
    // A reduction moves far less memory than the elementwise call that the estimate is for.
    let threads = threads::worth_using(operation.selected, reduction.input.len() / 3);
    let plan = Plan::new(operation, reduction, threads);
    let units = plan.tiling.tiles.count() * reduction.segment_count();
    let buffers = tree::buffers_for(plan.tiling.blocks.count()) + 2 + Ragged::BUFFERS;
    let room = Room::new(operation, reduction.input.dtype, buffers, plan.capacity);
    let mut team = Team::new(operation, room, threads)?;
    let pieces = threads * TASKS_PER_THREAD / units;
    // SAFETY: the caller's promises. Units have results of their own.
    unsafe {
        if threads > 1 && pieces > 1 && plan.strategy == Strategy::Tree && !plan.is_ragged() {
            return plan.reduce_in_pieces(&mut team, room, [units, pieces]);
        }
        team.share(units, |workspace, units| plan.reduce(workspace, units));
    }
    Ok(())
}

impl<'a> Plan<'a> {
    fn new(operation: &'a Operation<'a>, reduction: &'a Reduction<'a>, threads: usize) -> Self {
        let size = operation.selected.outputs[0].held().size();
        let segments = reduction.segment_count();
        let geometry = Geometry::new(&reduction.input, reduction.kept, segments, size);
        let (strategy, tiling) = match operation.is_reorderable() {
            true => (Strategy::Tree, geometry.for_tree()),
            false => (Strategy::Fold, geometry.for_steps(threads)),
        };
        let needs_flags = reduction.mask.is_some() && reduction.initial != operation.identity();
        let capacity = tiling.capacity();
        let mut plan = Plan { operation, reduction, strategy, tiling, needs_flags, capacity };

        let lines = (LINES_BYTES / size / reduction.segment(0).len()).min(LINES);
        let lines = lines.min(reduction.kept_shape()[reduction.kept - 1]);
        let is_plain = strategy == Strategy::Tree && reduction.starts.is_none() && !needs_flags;
        if is_plain && tiling.tiles.capacity() == 1 && capacity >= LANES / size && lines > 1 {
            plan.strategy = Strategy::Lines;
            plan.tiling.tiles = Boxes::new(reduction.kept_shape(), lines);
            plan.capacity = capacity.max(lines * LANES / size);
        } else if plan.is_ragged() {
            plan.capacity = capacity.max(ragged::BATCH.min(segments));
        }
        plan
    }

    /// Whether only segments can lie side by side.
    fn is_ragged(&self) -> bool {
        self.reduction.kept_shape() == [1] && self.reduction.segment_count() >= ragged::MIN_SEGMENTS
    }

    unsafe fn reduce(&self, workspace: &mut Workspace<'_>, units: Range<usize>) {
        // SAFETY: the caller's promises.
        unsafe {
            let mut reader = Reader::new(self, workspace);
            let mut reduce_unit = |workspace: &mut Workspace<'_>, unit| {
                let blocks = reader.move_to(unit);
                let row = match self.strategy {
                    Strategy::Fold => return fold::run(&mut reader, workspace),
                    Strategy::Tree => reader.combine(workspace, 0..blocks),
                    Strategy::Lines => combine_lines(&mut reader, workspace, blocks),
                };
                reader.finish(workspace, row);
            };
            if self.is_ragged() {
                Ragged::new(self, workspace).reduce(workspace, units, reduce_unit);
            } else {
                units.for_each(|unit| reduce_unit(workspace, unit));
            }
        }
    }

    /// Shares out subtrees, for units that are too few to share, and then combines those.
    unsafe fn reduce_in_pieces(
        &self,
        team: &mut Team<'_>,
        room: Room,
        [units, pieces]: [usize; 2],
    ) -> Result<()> {
        let shelf = Allocation::new(units * pieces * room.buffer_size(), false)?;
        let place = |piece: usize| shelf.start().as_ptr().wrapping_add(piece * room.buffer_size());
        let lens: Vec<_> = (0..units * pieces).map(|_| AtomicUsize::new(0)).collect();
        let piece_len = |blocks: usize| blocks.div_ceil(pieces).next_power_of_two().max(LEAF);
        // SAFETY: the caller's promises. Each piece has a place of its own, laid out as a buffer.
        unsafe {
            team.share(units * pieces, |workspace, some| {
                let mut reader = Reader::new(self, workspace);
                for piece in some {
                    let blocks = reader.move_to(piece / pieces);
                    let first = piece % pieces * piece_len(blocks);
                    if first < blocks {
                        let end = blocks.min(first + piece_len(blocks));
                        let row = reader.combine(workspace, first..end);
                        workspace.copy(row.values, place(piece), row.len);
                        if let Some(flags) = row.flags {
                            flags.copy_to_nonoverlapping(workspace.flags(place(piece)), row.len);
                        }
                        lens[piece].store(row.len, Relaxed);
                        row.release(workspace);
                    }
                }
            });
            let workspace = &mut team.alone();
            let mut reader = Reader::new(self, workspace);
            for unit in 0..units {
                let blocks = reader.move_to(unit);
                let used = unit * pieces..unit * pieces + blocks.div_ceil(piece_len(blocks));
                let row = tree::combine(workspace, used, 1, &mut |workspace, piece| Row {
                    flags: self.needs_flags.then(|| workspace.flags(place(piece))),
                    ..Row::borrowed(place(piece), lens[piece].load(Relaxed))
                });
                reader.finish(workspace, row);
            }
        }
        Ok(())
    }
}

/// [`Strategy::Lines`]. It returns rows of the tile's width.
unsafe fn combine_lines(
    reader: &mut Reader<'_>,
    workspace: &mut Workspace<'_>,
    blocks: usize,
) -> Row {
    let (lines, lanes) = (reader.width(), LANES / workspace.size);
    let by_line = Row::fresh(workspace, lines * lanes);
    // SAFETY: the caller's promises. The plan made the buffers long enough, and a line's first block
    // at least `lanes` long.
    unsafe {
        for line in 0..lines {
            let row = reader.combine(workspace, 0..blocks).halve_to(lanes, workspace);
            workspace.copy(row.values, workspace.at(by_line.values, line * lanes), lanes);
            row.release(workspace);
            reader.next_line();
        }
        let by_lane = Row::fresh(workspace, by_line.len);
        let (shape, strides) = (&[lanes, lines], &[1, lanes as isize]);
        let transposed = Region { start: by_line.values, shape, strides };
        strided::gather(workspace.level, workspace.size, &transposed, by_lane.values);
        by_line.release(workspace);
        by_lane
    }
}
