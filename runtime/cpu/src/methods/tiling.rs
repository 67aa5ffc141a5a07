//! How many results are worked on side by side, and how many steps of each are loaded at once.
//!
//! A *tile* is a box of the kept axes. A *block* is a box of the other axes across one tile; in a
//! buffer, it has a row of the tile's width for each step.

use super::boxes::Boxes;
use crate::ArrayRef;

/// The widest row. The cache holds a few, and memory streams well in pieces of this size.
const WIDE_ROW: usize = 8 << 10;
/// A narrower row does not repay its kernel call.
pub(super) const NARROW_ROW: usize = 512;
/// The size of a block that is read where it lies.
const DIRECT_BLOCK: usize = 4 << 10;
/// The size of a block that is rearranged in a buffer.
const GATHERED_BLOCK: usize = 16 << 10;
/// From this size, a contiguous line is quicker to reduce along itself than to transpose.
const LONG_LINE: usize = 1 << 10;

#[derive(Clone, Copy)]
pub(super) struct Tiling<'a> {
    pub tiles: Boxes<'a>,
    pub blocks: Boxes<'a>,
}

impl Tiling<'_> {
    /// The number of elements in the largest block.
    pub fn capacity(&self) -> usize {
        self.tiles.capacity() * self.blocks.capacity()
    }
}

/// What a tiling depends on.
pub(super) struct Geometry<'a> {
    kept: &'a [usize],
    along: &'a [usize],
    /// The size of a held element.
    size: usize,
    /// The number of steps along the innermost axis of `along` that go into one result.
    line: usize,
    /// The distance between those steps.
    stride: usize,
    /// The number of results that lie between one step and the next in memory.
    pub inner: usize,
}

impl<'a> Geometry<'a> {
    /// `input` has `kept` axes, then others whose innermost is shared by `segments` results.
    pub fn new(input: &'a ArrayRef, kept: usize, segments: usize, size: usize) -> Self {
        let last = input.ndim() - 1;
        let (line, stride) = (input.shape()[last], input.strides()[last].unsigned_abs());
        let lies_inside = |&(_, kept): &(usize, isize)| line == 1 || kept.unsigned_abs() < stride;
        let inner = input.layout.axes().rev().skip(input.ndim() - kept).take_while(lies_inside);
        let inner = inner.map(|(len, _)| len).product();
        let (kept, along) = input.shape().split_at(kept);
        Geometry { kept, along, size, line: line.div_ceil(segments), stride, inner }
    }

    /// For a tree, which can combine a block's rows with each other and so needs no wide tiles. It
    /// does not depend on the number of threads, since it decides the order of operations.
    pub fn for_tree(&self) -> Tiling<'a> {
        let enough = if self.inner == 1 { LONG_LINE } else { GATHERED_BLOCK };
        if self.slab() >= enough { self.slab_by_slab(WIDE_ROW) } else { self.gathered(0) }
    }

    /// For work that takes one step at a time, on `threads` threads.
    pub fn for_steps(&self, threads: usize) -> Tiling<'a> {
        if self.inner * self.size < NARROW_ROW || self.slab() < GATHERED_BLOCK {
            return self.gathered(NARROW_ROW);
        }
        let share = self.kept.iter().product::<usize>().saturating_mul(self.size) / threads;
        self.slab_by_slab(share.next_multiple_of(NARROW_ROW).clamp(NARROW_ROW, WIDE_ROW))
    }

    /// The bytes that the inner results take between them.
    fn slab(&self) -> usize {
        (self.inner * self.line).saturating_mul(self.size)
    }

    /// Tiles of inner results only, so that memory is read in order.
    fn slab_by_slab(&self, widest: usize) -> Tiling<'a> {
        let tiles = Boxes::new(self.kept, self.inner.min(widest / self.size));
        let row = tiles.capacity() * self.size;
        let rows_are_apart = row >= NARROW_ROW && self.stride != tiles.capacity();
        let depth = if rows_are_apart { 1 } else { (DIRECT_BLOCK / row).max(1) };
        Tiling { tiles, blocks: Boxes::new(self.along, depth) }
    }

    /// Tiles of as many slabs as fill a block, or a row of `narrowest` bytes.
    fn gathered(&self, narrowest: usize) -> Tiling<'a> {
        let room = GATHERED_BLOCK / self.size;
        let width = (room / self.line.next_power_of_two()).max(narrowest / self.size);
        let tiles = Boxes::new(self.kept, width.max(self.inner).min(WIDE_ROW / self.size));
        Tiling { tiles, blocks: Boxes::new(self.along, room / tiles.capacity()) }
    }
}
