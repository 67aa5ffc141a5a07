//! An operand as a matrix, and copies between its tiles and blocks.

use std::iter::zip;

use ufunc_plan::job::{Operand, Scatter, Source};
use ufunc_plan::layout::{self, is_dense};

use super::level::Supported;
use super::strided::{self, Axis, Nest, by_size};
use super::{Block, Scratch};
use crate::matrix::{Axes, Matrix, Tile};

/// An operand in memory, or a counter. Its methods panic on a tile that is out of bounds.
#[derive(Clone)]
pub struct View<'s> {
    /// The element at row 0 and column 0, which may be outside `bounds`.
    origin: *mut u8,
    /// That element's value, for a counter.
    counter: Option<u64>,
    bounds: Tile,
    pub rows: Axes<'s>,
    pub columns: Axes<'s>,
    core: &'s [(usize, isize)],
    /// The bytes in one number, which strides count, and in an element with its core axes.
    unit: usize,
    pub size: usize,
    /// Whether an element is contiguous memory.
    is_packed: bool,
    is_writable: bool,
    level: Supported,
}

impl<'s> View<'s> {
    /// `operand` is not a number, and is an output if `is_writable`.
    #[inline]
    pub fn new(
        scratch: &Scratch<'_>,
        operand: &'s Operand,
        matrix: &Matrix<'s>,
        is_writable: bool,
    ) -> Self {
        let (unit, strides) = (operand.dtype.size(), &operand.strides[..]);
        let (origin, counter) = match operand.source {
            Source::Memory(slot) => {
                (scratch.address(slot, operand.offset.wrapping_mul(unit)), None)
            }
            Source::Counter(first) => {
                (std::ptr::null_mut(), Some(first.wrapping_add(operand.offset as u64)))
            }
            Source::Number(_) => unreachable!("a number is a constant of the program"),
        };
        let axes = |group: &std::ops::Range<usize>| {
            Axes::new(&matrix.shape[group.clone()], &strides[group.clone()])
        };
        View {
            origin,
            counter,
            bounds: matrix.whole(),
            rows: axes(&matrix.rows),
            columns: axes(&matrix.columns),
            core: &operand.core,
            unit,
            size: operand.core.iter().fold(unit, |size, (len, _)| size * len),
            is_packed: counter.is_none() && is_dense(operand.core.iter().rev().copied()),
            is_writable,
            level: scratch.level(),
        }
    }

    /// All that `scatter` can reach of its `output`, whose slices have `shape`, and the index there of
    /// the output's offset.
    pub fn reach(
        scratch: &'s Scratch<'_>,
        output: &Operand,
        shape: &[usize],
        scatter: &Scatter,
    ) -> (Block<'s>, usize) {
        let indexed = scatter.indices.iter().map(|index| (index.len, index.stride));
        let axes = zip(shape.iter().copied(), output.strides.iter().copied());
        let (span, size) = (layout::span(output.offset, axes.chain(indexed)), output.dtype.size());
        let start = scratch.address(output.slot().expect("an output is memory"), span.start * size);
        // SAFETY: the lowest element and the highest are in one allocation, which may be written.
        (
            unsafe { Block::new(scratch.level(), start, size, span.len(), true) },
            output.offset - span.start,
        )
    }

    /// Whether every part of a row can be used where it lies.
    #[inline]
    pub fn has_direct_rows(&self) -> bool {
        self.is_packed
            && self.columns.is_even()
            && self.columns.stride * self.unit as isize == self.size as isize
    }

    /// The elements of `tile` where they lie, if they are contiguous.
    #[inline]
    pub fn direct(&self, tile: &Tile) -> Option<Block<'s>> {
        let (unit, size, width) = (self.unit as isize, self.size, tile.columns.len());
        let is_dense = self.is_packed
            && (width == 1 || self.columns.stride * unit == size as isize)
            && (tile.rows.len() == 1 || self.rows.stride * unit == (width * size) as isize);
        let start =
            self.origin.wrapping_offset(if is_dense { self.start_of(tile)? } else { None? } * unit);
        self.check(tile);
        // SAFETY: the tile is in bounds and contiguous.
        Some(unsafe { Block::new(self.level, start, size, tile.len(), self.is_writable) })
    }

    /// The offset of the first element of `tile`, if its rows and its columns are evenly spaced.
    #[inline]
    pub fn start_of(&self, tile: &Tile) -> Option<isize> {
        Some(self.rows.start_of(&tile.rows)? + self.columns.start_of(&tile.columns)?)
    }

    /// Copies `tile` to the start of `block`.
    #[inline]
    pub fn gather(&self, tile: &Tile, block: Block<'_>) {
        self.gather_rows(tile, block, tile.columns.len());
    }

    /// Copies `tile` to `block`, with rows `pitch` elements apart, and returns a view of that copy.
    pub fn copied(&self, tile: &Tile, block: Block<'s>, pitch: usize) -> View<'s> {
        self.gather_rows(tile, block, pitch);
        let corner = (tile.rows.start * pitch + tile.columns.start).wrapping_mul(self.size);
        View {
            origin: block.start.wrapping_sub(corner),
            counter: None,
            bounds: tile.clone(),
            rows: Axes::even(pitch as isize),
            columns: Axes::even(1),
            core: &[],
            unit: self.size,
            is_packed: true,
            is_writable: false,
            ..*self
        }
    }

    /// Copies the elements of `column` at each of `rows`, which are one axis, to `block`.
    pub fn gather_listed(&self, rows: &[usize], column: usize, block: Block<'_>) {
        let all = Tile::new(&self.bounds.rows, &(column..column + 1));
        if let Some(all) = self.direct(&all).filter(|_| all.rows.start == 0) {
            return block.take(all, rows);
        }
        assert!(self.rows.is_even() && rows.iter().all(|row| all.rows.contains(row)));
        self.check(&all);
        assert!(block.is_writable && block.size() == self.size && rows.len() <= block.len());
        let first = self.columns.offset(column);
        if self.is_packed && strided::is_scalar_size(self.size) {
            let address =
                |row: usize| (first + row as isize * self.rows.stride) * self.unit as isize;
            // SAFETY: checked above.
            unsafe {
                by_size!(self.level, self.size, |T| for (index, &row) in rows.iter().enumerate() {
                    block
                        .start
                        .cast::<T>()
                        .add(index)
                        .write(*self.origin.wrapping_offset(address(row)).cast());
                })
            }
        } else {
            for (index, &row) in rows.iter().enumerate() {
                self.gather(
                    &Tile::new(&(row..row + 1), &all.columns),
                    block.slice(index..index + 1),
                );
            }
        }
    }

    /// Copies `block` to `tile`, but only where the bytes of `mask`, if any, are not zero.
    pub fn scatter(&self, block: Block<'_>, tile: &Tile, mask: Option<Block<'_>>) {
        assert!(self.is_writable && mask.is_none_or(|mask| mask.bytes() >= tile.len()));
        let axis = |len, here, there, mask: isize| Axis { len, from: there, to: here, mask };
        let axis = |len, here, there, flags| {
            axis(len, here, there, if mask.is_some() { flags } else { 0 })
        };
        self.for_each_nest(tile, block, tile.columns.len(), axis, |nest, offset, index| {
            // SAFETY: the nest lies in the tile, the block and the mask. By condition 4 of a job, no
            // other operand shares an element with an output.
            unsafe {
                let (from, to) =
                    (block.start.add(index * self.size), self.origin.wrapping_offset(offset));
                match mask {
                    Some(mask) => {
                        nest.copy_masked(self.level, self.unit, from, to, mask.start.add(index))
                    }
                    None => nest.copy(self.level, self.unit, from, to),
                }
            }
        });
    }

    fn gather_rows(&self, tile: &Tile, block: Block<'_>, pitch: usize) {
        assert!(block.is_writable);
        let axis = |len, here, there, _| Axis { len, from: here, to: there, mask: 0 };
        self.for_each_nest(tile, block, pitch, axis, |nest, offset, index| {
            // SAFETY: as in `scatter`.
            unsafe {
                let to = block.start.add(index * self.size);
                match self.counter {
                    Some(first) => {
                        nest.count(self.level, self.unit, first.wrapping_add(offset as u64), to)
                    }
                    None => {
                        nest.copy(self.level, self.unit, self.origin.wrapping_offset(offset), to)
                    }
                }
            }
        });
    }

    /// Covers `tile` with nests, and passes each with its offset here, in bytes unless this is a counter,
    /// and its index in `block`. `axis` takes a length and the strides here, in the block and in a mask.
    #[inline(always)]
    fn for_each_nest(
        &self,
        tile: &Tile,
        block: Block<'_>,
        pitch: usize,
        axis: impl Fn(usize, isize, isize, isize) -> Axis,
        mut visit: impl FnMut(&mut Nest, isize, usize),
    ) {
        self.check(tile);
        assert!(
            block.size() == self.size
                && (tile.rows.len() - 1) * pitch + tile.columns.len() <= block.len()
        );
        let unit = if self.counter.is_some() { 1 } else { self.unit as isize };
        for (row, rows) in self.rows.spans(&tile.rows) {
            for (column, columns) in self.columns.spans(&tile.columns) {
                let mut nest = Nest::default();
                let mut push = |len, stride: isize, step: usize| {
                    if len > 1 {
                        nest.push(axis(
                            len,
                            stride * unit,
                            (step * self.size) as isize,
                            step as isize,
                        ));
                    }
                };
                push(rows.runs, rows.spacing, rows.len * pitch);
                push(rows.len, self.rows.stride, pitch);
                push(columns.runs, columns.spacing, columns.len);
                push(columns.len, self.columns.stride, 1);
                let mut bytes = self.size;
                for &(len, stride) in self.core {
                    bytes /= len;
                    nest.push(axis(len, stride * unit, bytes as isize, 0));
                }
                visit(&mut nest, (rows.offset + columns.offset) * unit, row * pitch + column);
            }
        }
    }

    #[inline]
    fn check(&self, tile: &Tile) {
        let within = |part: &std::ops::Range<usize>, all: &std::ops::Range<usize>| {
            all.start <= part.start && part.start < part.end && part.end <= all.end
        };
        assert!(
            within(&tile.rows, &self.bounds.rows) && within(&tile.columns, &self.bounds.columns)
        );
    }
}
