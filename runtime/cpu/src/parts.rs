//! Cutting a large launch into smaller ones: shares for threads, or tiles for transposed inputs.

use std::iter::zip;

use ufunc_kernel::table::Level;

use super::allocation::{ALIGNMENT, Allocation};
use super::kernel::first_element;
use super::strided::{self, Region};
use super::{blocks, threads};
use crate::device::Memory;
use crate::launch::{Access, Launch, PerOperand, Source};
use crate::layout::Dims;

/// Smaller launches stay in the cache whichever way they are read.
pub(super) const MIN_TILED_LEN: usize = 16 << 10;
/// Smaller tiles do not repay their set-up.
const MIN_TILE_LEN: usize = 2 << 10;
/// What one thread's transposed copies take together: part of the L2 cache.
const TILE_BUDGET: usize = 256 << 10;
/// The bytes that a tile reads in one run from a transposed input.
const TILE_DEPTH: usize = 512;
/// Several parts a thread even out threads that start late or meet harder elements.
const PARTS_PER_THREAD: usize = 16;

/// # Safety
///
/// As for [`super::execute`], and the processor supports `level`.
pub(super) unsafe fn run(level: Level, launch: &Launch<'_>, threads: usize, bypasses: bool) {
    let tiling = Tiling::of(launch);
    let grid = match &tiling {
        Some(tiling) => tiling.grid(&launch.shape),
        None if threads == 1 => Grid { shape: &launch.shape, extents: launch.shape.clone() },
        None => Grid::slabs(&launch.shape, launch.len().div_ceil(threads * PARTS_PER_THREAD)),
    };
    // Without memory for its copies, a tile is only slower.
    let new_buffer = || Allocation::new(tiling.as_ref()?.buffer_size(launch), false).ok();
    threads::for_each_task(threads, grid.len(), new_buffer, |buffer, index| {
        let memory = buffer.as_ref().map(|buffer| Memory::Host(buffer.start()));
        let mut part = grid.part(launch, index);
        // SAFETY: a part keeps the conditions of the whole. Parts have distinct indices, and so, by
        // conditions 3 and 4, no element that one writes is seen by another.
        unsafe {
            if let (Some(tiling), Some(memory)) = (&tiling, &memory) {
                tiling.straighten(level, &mut part, memory);
            }
            blocks::run(level, &part, bypasses);
        }
    });
}

/// A partition of `shape` into boxes of `extents`; those at the far edges are smaller.
struct Grid<'a> {
    shape: &'a [usize],
    extents: Dims<usize>,
}

impl<'a> Grid<'a> {
    /// Boxes of about `len` elements that are consecutive in row-major order.
    fn slabs(shape: &'a [usize], len: usize) -> Self {
        // Threads should not share cache lines.
        let mut room = len.next_multiple_of(ALIGNMENT);
        let mut extents = Dims::from_slice(shape);
        for extent in extents.iter_mut().rev() {
            *extent = room.min(*extent);
            room /= *extent;
        }
        Grid { shape, extents }
    }

    fn len(&self) -> usize {
        zip(self.shape, &self.extents).map(|(len, &extent)| len.div_ceil(extent)).product()
    }

    /// The launch over box `index`, without the outer axes on which all boxes are one index thick.
    fn part<'l>(&self, launch: &'l Launch<'_>, mut index: usize) -> Launch<'l> {
        let mut part = launch.reborrow();
        for (axis, (&len, &extent)) in zip(self.shape, &self.extents).enumerate().rev() {
            let count = len.div_ceil(extent);
            let first = index % count * extent;
            index /= count;
            part.shape[axis] = extent.min(len - first);
            for access in &mut part.operands {
                access.offset =
                    access.offset.wrapping_add_signed(first as isize * access.strides[axis]);
            }
            if extent == 1 && axis + 1 < self.shape.len() {
                part.shape.remove(axis);
                part.operands.iter_mut().for_each(|access| _ = access.strides.remove(axis));
            }
        }
        part
    }
}

/// Tiles that span the innermost axis and the one along which some inputs lie in memory.
struct Tiling {
    axis: usize,
    rows: usize,
    columns: usize,
    /// The positions of those inputs among the operands.
    transposed: PerOperand<usize>,
}

impl Tiling {
    fn of(launch: &Launch<'_>) -> Option<Tiling> {
        let inner = launch.shape.len() - 1;
        let outputs = launch.inputs().len()..launch.inputs().len() + launch.outputs().len();
        let read =
            launch.operands.iter().enumerate().filter(|(position, _)| !outputs.contains(position));
        let axis =
            read.clone().map(|(_, access)| fastest_axis(access)).find(|&axis| axis != inner)?;
        let transposed = read.filter(|(_, access)| fastest_axis(access) == axis);
        let sizes = transposed.clone().map(|(_, access)| access.dtype.size());

        let rows = launch.shape[axis].min(TILE_DEPTH / sizes.clone().max()?.max(2));
        let room = (TILE_BUDGET / (rows * sizes.sum::<usize>()) / ALIGNMENT).max(1) * ALIGNMENT;
        let columns = launch.shape[inner].min(room);
        let transposed = transposed.map(|(position, _)| position).collect();
        (rows * columns >= MIN_TILE_LEN).then_some(Tiling { axis, rows, columns, transposed })
    }

    fn grid<'a>(&self, shape: &'a [usize]) -> Grid<'a> {
        let mut extents = Dims::from_elem(1, shape.len());
        (extents[self.axis], extents[shape.len() - 1]) = (self.rows, self.columns);
        Grid { shape, extents }
    }

    /// The elements from one row of a copy to the next. Rows a power of two apart would compete for
    /// the same cache sets, so those get a gap.
    fn pitch(&self, size: usize) -> usize {
        let is_round = (self.columns * size).is_multiple_of(8 * ALIGNMENT);
        self.columns + if is_round { ALIGNMENT / size } else { 0 }
    }

    fn copy_size(&self, size: usize) -> usize {
        (self.rows * self.pitch(size) * size).next_multiple_of(ALIGNMENT)
    }

    fn buffer_size(&self, launch: &Launch<'_>) -> usize {
        self.transposed
            .iter()
            .map(|&position| self.copy_size(launch.operands[position].dtype.size()))
            .sum()
    }

    /// Replaces the transposed inputs of `tile` with row-major copies in `buffer`.
    ///
    /// # Safety
    ///
    /// As for [`run`], with `tile` a part of this tiling's grid and `buffer` of `buffer_size` bytes.
    unsafe fn straighten<'l>(&self, level: Level, tile: &mut Launch<'l>, buffer: &'l Memory) {
        let mut used = 0;
        for &position in &self.transposed {
            let access = &mut tile.operands[position];
            let (size, pitch) = (access.dtype.size(), self.pitch(access.dtype.size()));
            let copy = Access {
                source: Source::Memory(buffer),
                dtype: access.dtype,
                offset: used / size,
                strides: Dims::from_slice(&[pitch as isize, 1]),
                alias: None,
            };
            let region = Region {
                start: first_element(access),
                shape: &tile.shape,
                strides: &access.strides,
            };
            // SAFETY: the caller's promises; each copy has `copy_size` bytes of its own.
            unsafe { strided::gather_rows(level, size, &region, first_element(&copy), pitch) };
            *access = copy;
            used += self.copy_size(size);
        }
    }
}

/// The axis along which `access` moves least in memory; the innermost, if it repeats along that.
fn fastest_axis(access: &Access<'_>) -> usize {
    let inner = access.strides.len() - 1;
    let moving = (0..=inner).rev().filter(|&axis| access.strides[axis] != 0 || axis == inner);
    moving.min_by_key(|&axis| access.strides[axis].unsigned_abs()).unwrap_or(inner)
}
