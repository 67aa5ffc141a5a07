//! A job's indices as a matrix, whose rows and columns each number a group of its axes.

use std::iter::zip;
use std::ops::Range;

/// Which of the axes of `shape` make the rows, and which the columns.
#[derive(Clone)]
pub struct Matrix<'s> {
    pub shape: &'s [usize],
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl<'s> Matrix<'s> {
    /// The first `split` axes make the rows.
    #[inline]
    pub fn new(shape: &'s [usize], split: usize) -> Self {
        Matrix { shape, rows: 0..split, columns: split..shape.len() }
    }

    #[inline]
    pub fn transposed(self) -> Self {
        Matrix { rows: self.columns, columns: self.rows, ..self }
    }

    #[inline]
    pub fn whole(&self) -> Tile {
        let all = |axes: &Range<usize>| 0..self.shape[axes.clone()].iter().product();
        Tile { rows: all(&self.rows), columns: all(&self.columns) }
    }
}

/// Part of a matrix, never empty. A block holds its elements in row-major order.
#[derive(Clone)]
pub struct Tile {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Tile {
    #[inline]
    pub fn new(rows: &Range<usize>, columns: &Range<usize>) -> Tile {
        Tile { rows: rows.clone(), columns: columns.clone() }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len() * self.columns.len()
    }
}

/// Chunk `index` of `range`, cut every `len` indices.
#[inline]
pub fn chunk(range: &Range<usize>, len: usize, index: usize) -> Range<usize> {
    let start = range.start + index * len;
    start..range.end.min(start + len)
}

/// `range`, cut every `len` indices.
#[inline]
pub fn chunks(mut range: Range<usize>, len: usize) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let start = range.start;
        range.start += len.min(range.len());
        (start < range.start).then_some(start..range.start)
    })
}

/// One operand's offsets along a group of axes, whose indices are numbered in row-major order.
#[derive(Clone, Copy)]
pub struct Axes<'s> {
    /// The axes outside a run.
    shape: &'s [usize],
    strides: &'s [isize],
    /// The number of indices that the inner axes space evenly, and that spacing.
    run: usize,
    pub stride: isize,
}

/// Consecutive indices of [`Axes`]: `runs` runs, `spacing` apart, of `len` each.
#[derive(Clone, Copy)]
pub struct Span {
    pub offset: isize,
    pub runs: usize,
    pub spacing: isize,
    pub len: usize,
}

impl<'s> Axes<'s> {
    #[inline]
    pub fn new(shape: &'s [usize], strides: &'s [isize]) -> Self {
        let (mut run, mut stride, mut outer) = (1, 0, shape.len());
        for (&len, &next) in zip(shape, strides).rev() {
            if run == 1 {
                stride = next;
            } else if len > 1 && next != stride.wrapping_mul(run as isize) {
                break;
            }
            (run, outer) = (run * len, outer - 1);
        }
        Axes { shape: &shape[..outer], strides: &strides[..outer], run, stride }
    }

    /// One axis.
    pub fn even(stride: isize) -> Self {
        Axes { shape: &[], strides: &[], run: usize::MAX, stride }
    }

    /// Whether all indices are evenly spaced.
    #[inline]
    pub fn is_even(&self) -> bool {
        self.shape.is_empty()
    }

    #[inline]
    pub fn offset(&self, index: usize) -> isize {
        self.span(&(index..index + 1)).offset
    }

    /// The offset at which `range` starts, if it is evenly spaced.
    #[inline]
    pub fn start_of(&self, range: &Range<usize>) -> Option<isize> {
        let span = self.span(range);
        (span.len == range.len()).then_some(span.offset)
    }

    /// The longest span at the start of `range`.
    #[inline]
    pub fn span(&self, range: &Range<usize>) -> Span {
        if self.is_even() {
            return Span {
                offset: range.start as isize * self.stride,
                runs: 1,
                spacing: 0,
                len: range.len(),
            };
        }
        self.uneven_span(range)
    }

    fn uneven_span(&self, range: &Range<usize>) -> Span {
        let (mut index, within) = (range.start / self.run, range.start % self.run);
        let (next, spacing) =
            (self.shape[self.shape.len() - 1], self.strides[self.shape.len() - 1]);
        let whole = if within == 0 { range.len() / self.run } else { 0 };
        let runs = whole.clamp(1, next - index % next);
        let mut offset = within as isize * self.stride;
        for (&len, &stride) in zip(self.shape, self.strides).rev() {
            offset += (index % len) as isize * stride;
            index /= len;
        }
        Span { offset, runs, spacing, len: range.len().min(self.run - within) }
    }

    /// Spans that cover `range`, each with the number of indices before it.
    #[inline]
    pub fn spans(&self, range: &Range<usize>) -> impl Iterator<Item = (usize, Span)> {
        let mut rest = range.clone();
        std::iter::from_fn(move || {
            let (before, span) =
                (!rest.is_empty()).then(|| (rest.start - range.start, self.span(&rest)))?;
            rest.start += span.runs * span.len;
            Some((before, span))
        })
    }
}
