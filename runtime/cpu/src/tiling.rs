//! How many lines a reduction or a scan takes side by side.
//!
//! Their matrix has a row for each position and a column for each line, so that a kernel call combines
//! whole rows. Results do not depend on anything chosen here.

use std::iter::zip;
use std::ops::Range;

use ufunc_plan::Job;

use crate::matrix::Matrix;
use crate::stage::is_array;

/// The widest row. The cache holds a few, and memory streams well in pieces of this size.
pub const WIDE_ROW: usize = 8 << 10;
/// A narrower row does not repay its kernel call.
pub const NARROW_ROW: usize = 512;
/// The size of a tile that is rearranged in a block.
pub const GATHERED_TILE: usize = 16 << 10;

pub fn matrix(job: &Job) -> Matrix<'_> {
    Matrix::new(&job.shape, job.outer).transposed()
}

/// The number of lines that lie between one position and the next in memory.
pub fn inner_lines(job: &Job) -> usize {
    if job.position_shape() == [1] {
        return job.len();
    }
    let arrays = job.inputs.iter().chain(&job.mask).filter(|input| is_array(input));
    let mut strides =
        arrays.map(|input| (&input.strides[..job.outer], input.strides[job.shape.len() - 1]));
    let Some((lines, step)) =
        strides.find(|(lines, step)| *step != 0 && lines.iter().any(|&stride| stride != 0))
    else {
        return 1;
    };
    let inner =
        zip(job.line_shape(), lines).rev().take_while(|(_, stride)| stride.abs() < step.abs());
    inner.map(|(len, _)| len).product()
}

/// What a tiling depends on.
#[derive(Clone, Copy)]
pub struct Geometry {
    pub lines: usize,
    /// The usual number of positions that go into one result.
    pub len: usize,
    pub inner: usize,
    /// The bytes in a state, or in an element if that is larger.
    pub size: usize,
}

impl Geometry {
    /// Each line is cut into `segments`.
    pub fn new(job: &Job, segments: usize) -> Self {
        let bytes = |dtypes: &[ufunc_plan::DType]| {
            dtypes.iter().map(|dtype| dtype.held().size()).sum::<usize>()
        };
        let sizes =
            job.sink.accumulators().iter().map(|one| bytes(one.state()).max(bytes(one.element())));
        Geometry {
            lines: job.line_shape().iter().product(),
            len: job.position_shape().iter().product::<usize>().div_ceil(segments),
            inner: inner_lines(job),
            size: sizes.sum::<usize>().next_power_of_two().min(NARROW_ROW),
        }
    }

    /// The bytes that the inner lines take between them.
    pub fn slab(&self) -> usize {
        (self.inner * self.len).saturating_mul(self.size)
    }

    /// Tiles of inner lines only, in rows of up to `widest` bytes, so that memory is read in order.
    pub fn slab_by_slab(&self, widest: usize) -> Tiling {
        let width = self.inner.div_ceil(self.inner.div_ceil(widest / self.size));
        Tiling {
            lines: self.lines,
            run: self.inner,
            width: width.next_multiple_of(16).min(self.inner),
        }
    }

    /// Tiles of as many slabs as fill a block, or a row of `narrowest` bytes.
    pub fn gathered(&self, narrowest: usize) -> Tiling {
        let width =
            (GATHERED_TILE / self.len.next_power_of_two()).clamp(narrowest, WIDE_ROW) / self.size;
        if width <= self.inner {
            return self.slab_by_slab(WIDE_ROW);
        }
        Tiling {
            lines: self.lines,
            run: self.lines,
            width: (width / self.inner * self.inner).min(self.lines),
        }
    }

    /// For work that takes one position after another, on `threads` threads.
    pub fn for_steps(&self, threads: usize) -> Tiling {
        if self.inner * self.size < NARROW_ROW || self.slab() < GATHERED_TILE {
            return self.gathered(NARROW_ROW);
        }
        let share = self.lines.saturating_mul(self.size) / threads;
        self.slab_by_slab(share.next_multiple_of(NARROW_ROW).clamp(NARROW_ROW, WIDE_ROW))
    }

    /// How many positions of `width` lines to load at once for such work: a power of two.
    pub fn depth(&self, width: usize) -> usize {
        let row = width * self.size;
        let rows = match width {
            _ if width > self.inner => GATHERED_TILE / row,
            _ if width < self.inner && row >= NARROW_ROW => 1,
            _ => WIDE_ROW / 2 / row,
        };
        1 << rows.max(1).ilog2()
    }
}

/// Lines in tiles of up to `width`, none of which crosses a multiple of `run`.
#[derive(Clone, Copy)]
pub struct Tiling {
    lines: usize,
    run: usize,
    pub width: usize,
}

impl Tiling {
    pub fn new(lines: usize, width: usize) -> Tiling {
        Tiling { lines, run: lines, width }
    }

    pub fn count(&self) -> usize {
        self.lines / self.run * self.run.div_ceil(self.width)
    }

    /// The lines in a range of tiles.
    pub fn lines(&self, tiles: Range<usize>) -> Range<usize> {
        let in_run = self.run.div_ceil(self.width);
        let start = |tile: usize| tile / in_run * self.run + tile % in_run * self.width;
        start(tiles.start)..start(tiles.end)
    }

    /// Tiles that cover `lines`.
    pub fn cut(self, mut lines: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let start = lines.start;
            lines.start += self.width.min(self.run - start % self.run).min(lines.len());
            (start < lines.start).then_some(start..lines.start)
        })
    }
}
