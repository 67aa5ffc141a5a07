//! One thread's way through a reduction's arrays, a unit at a time.

use std::ops::Range;
use std::slice::from_raw_parts;

use super::tree::{self, LEAF, Row};
use super::{Plan, Strategy};
use crate::cpu::methods::boxes::{Boxes, Piece};
use crate::cpu::methods::window::Window;
use crate::cpu::methods::workspace::Workspace;
use crate::{ArrayRef, DType};

/// An array that has the input's axes.
pub(super) struct Stream<'a> {
    window: Window,
    kept: &'a [isize],
    along: &'a [isize],
    /// The offset of the present unit's first element.
    start: isize,
}

impl<'a> Stream<'a> {
    pub fn new(plan: &Plan<'_>, array: &'a ArrayRef, dtype: DType, tile: Piece<'_>) -> Self {
        let (kept, along) = array.strides().split_at(plan.reduction.kept);
        let across = if plan.strategy == Strategy::Lines { 0 } else { usize::MAX };
        let block = plan.tiling.blocks.get(0);
        let window =
            Window::input(array, dtype, block.axes(along).chain(tile.axes(kept).take(across)));
        Stream { window, kept, along, start: 0 }
    }

    /// Moves to step `first` of `tile`.
    #[inline]
    pub fn move_to(&mut self, tile: Piece<'_>, first: usize) {
        self.start = tile.offset(self.kept) + first as isize * self.along[0];
    }

    /// Returns the held elements of `block`, which are in the array or else in `buffer`.
    #[inline]
    pub unsafe fn load(
        &mut self,
        workspace: &Workspace<'_>,
        block: Piece<'_>,
        buffer: *mut u8,
    ) -> *mut u8 {
        let place = (self.start + block.offset(self.along), block.thickness);
        // SAFETY: the caller's promises.
        unsafe { self.window.load(workspace, place, buffer) }
    }
}

pub(super) struct Reader<'a> {
    pub plan: &'a Plan<'a>,
    pub tile: Piece<'a>,
    pub segment: usize,
    pub blocks: Boxes<'a>,
    pub input: Stream<'a>,
    pub mask: Option<Stream<'a>>,
    output: Window,
    /// Copies of the initial value: enough for a tile, or under a mask for a block.
    pub initials: Option<*mut u8>,
}

impl<'a> Reader<'a> {
    /// It takes one buffer.
    pub unsafe fn new(plan: &'a Plan<'a>, workspace: &mut Workspace<'_>) -> Self {
        let initials = plan.reduction.initial.map(|initial| {
            let is_masked = plan.reduction.mask.is_some();
            let count = if is_masked { plan.capacity } else { plan.tiling.tiles.capacity() };
            let buffer = workspace.take();
            // SAFETY: the value is a held result, and the buffer has the plan's capacity.
            unsafe { workspace.repeat(workspace.size, initial.0.as_ptr(), [count, 1], buffer) };
            buffer
        });
        Reader::for_shape_of(plan, plan.tiling.tiles.get(0), initials)
    }

    fn for_shape_of(plan: &'a Plan<'a>, tile: Piece<'a>, initials: Option<*mut u8>) -> Self {
        let (reduction, output) = (plan.reduction, &plan.reduction.output);
        Reader {
            plan,
            tile,
            segment: 0,
            blocks: plan.tiling.blocks,
            input: Stream::new(plan, &reduction.input, plan.operation.selected.inputs[1], tile),
            mask: reduction.mask.as_ref().map(|mask| Stream::new(plan, mask, DType::Bool, tile)),
            output: Window::output(output, tile.axes(output.strides())),
            initials,
        }
    }

    /// Moves to `unit`, and returns its number of blocks.
    #[inline]
    pub fn move_to(&mut self, unit: usize) -> usize {
        let Plan { reduction, tiling, .. } = self.plan;
        let segments = reduction.segment_count();
        let tile = tiling.tiles.get(unit / segments);
        if tile.thickness != self.tile.thickness {
            *self = Reader::for_shape_of(self.plan, tile, self.initials);
        }
        (self.tile, self.segment) = (tile, unit % segments);
        let steps = reduction.segment(self.segment);
        if reduction.starts.is_some() {
            self.blocks = tiling.blocks.with_len(steps.len());
        }
        self.streams().for_each(|stream| stream.move_to(tile, steps.start));
        self.blocks.count()
    }

    /// For [`Strategy::Lines`], moves to the next line of the tile.
    #[inline]
    pub fn next_line(&mut self) {
        self.streams().for_each(|stream| stream.start += stream.kept[stream.kept.len() - 1]);
    }

    #[inline]
    fn streams(&mut self) -> impl Iterator<Item = &mut Stream<'a>> {
        std::iter::once(&mut self.input).chain(&mut self.mask)
    }

    /// The number of results in the tile.
    #[inline]
    pub fn width(&self) -> usize {
        self.tile.len()
    }

    /// Combines a subtree of the unit's blocks into one block.
    pub unsafe fn combine(&mut self, workspace: &mut Workspace<'_>, blocks: Range<usize>) -> Row {
        // SAFETY: the caller's promises.
        unsafe {
            tree::combine(workspace, blocks, LEAF, &mut |space, block| self.load(space, block))
        }
    }

    #[inline(always)]
    unsafe fn load(&mut self, workspace: &mut Workspace<'_>, block: usize) -> Row {
        let block = self.blocks.get(block);
        let width = if self.plan.strategy == Strategy::Lines { 1 } else { self.width() };
        let mut row = Row::fresh(workspace, block.len() * width);
        // SAFETY: the block lies in the arrays, and fits the buffer and its flags.
        unsafe {
            let values = self.input.load(workspace, block, row.values);
            if let (Some(mask), Some(initials)) = (&mut self.mask, self.initials) {
                if values != row.values {
                    workspace.copy(values, row.values, row.len);
                }
                let flags = mask.load(workspace, block, workspace.flags(row.values));
                // With flags too, since a mask often guards against inputs that a body cannot take.
                workspace.keep_flagged(row.values, from_raw_parts(flags, row.len), initials);
                row.flags = self.plan.needs_flags.then_some(flags);
            } else if values != row.values {
                row.release(workspace);
                row = Row::borrowed(values, row.len);
            }
        }
        row
    }

    /// Combines the rows of `block` and the initial value, and stores the unit's results.
    pub unsafe fn finish(&mut self, workspace: &mut Workspace<'_>, block: Row) {
        // SAFETY: the caller's promises, and every row here has the tile's width.
        unsafe {
            let row = block.halve_to(self.width(), workspace);
            let result = Row::fresh(workspace, row.len);
            if let Some(initials) = self.initials {
                workspace.apply([initials, row.values, result.values], row.len);
                if let Some(flags) = row.flags {
                    workspace.keep_flagged(result.values, from_raw_parts(flags, row.len), initials);
                }
            }
            self.store(workspace, if self.initials.is_some() { result.values } else { row.values });
            row.release(workspace);
            result.release(workspace);
        }
    }

    pub unsafe fn store(&mut self, workspace: &Workspace<'_>, results: *mut u8) {
        let strides = self.plan.reduction.output.strides();
        let offset = self.tile.offset(strides) + self.segment as isize * strides[strides.len() - 1];
        // SAFETY: the unit lies in the output, and no other thread has it.
        unsafe { self.output.store(workspace, (offset, self.tile.thickness), results) }
    }
}
