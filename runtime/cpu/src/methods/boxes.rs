//! Cutting a group of axes into boxes of bounded size.

use std::iter::{once, zip};

/// Boxes that are consecutive in row-major order. Each is a few indices of one axis, its
/// *thickness*, and the whole of the axes inside that.
#[derive(Clone, Copy)]
pub(super) struct Boxes<'a> {
    outer: &'a [usize],
    /// The length of the axis that is cut.
    len: usize,
    inner: &'a [usize],
    /// The number of elements at each index of that axis.
    tail: usize,
    thickness: usize,
    cuts: usize,
}

impl<'a> Boxes<'a> {
    /// Boxes of up to `limit` elements, which is not zero.
    pub fn new(shape: &'a [usize], limit: usize) -> Self {
        let (mut axis, mut tail) = (shape.len() - 1, 1);
        while axis > 0 && tail * shape[axis] <= limit {
            tail *= shape[axis];
            axis -= 1;
        }
        let (outer, inner, thickness) = (&shape[..axis], &shape[axis + 1..], limit / tail);
        Boxes { outer, len: 0, inner, tail, thickness, cuts: 0 }.with_len(shape[axis])
    }

    /// The same cuts of the first `len` indices of the axis.
    #[inline]
    pub fn with_len(self, len: usize) -> Self {
        let thickness = self.thickness.min(len);
        Boxes { len, thickness, cuts: len.div_ceil(thickness), ..self }
    }

    pub fn count(&self) -> usize {
        self.outer.iter().product::<usize>() * self.cuts
    }

    /// The number of elements in the largest box, which is the first.
    pub fn capacity(&self) -> usize {
        self.thickness * self.tail
    }

    #[inline]
    pub fn get(&self, index: usize) -> Piece<'_> {
        let (line, cut) =
            if self.outer.is_empty() { (0, index) } else { (index / self.cuts, index % self.cuts) };
        let first = cut * self.thickness;
        Piece { boxes: self, line, first, thickness: self.thickness.min(self.len - first) }
    }

    pub fn iter(&self) -> impl Iterator<Item = Piece<'_>> {
        (0..self.count()).map(|index| self.get(index))
    }
}

/// One box. The strides that its methods take are an array's, along the whole group of axes.
#[derive(Clone, Copy)]
pub(super) struct Piece<'a> {
    boxes: &'a Boxes<'a>,
    /// The row-major position among the outer axes.
    line: usize,
    first: usize,
    pub thickness: usize,
}

impl Piece<'_> {
    #[inline]
    pub fn len(&self) -> usize {
        self.thickness * self.boxes.tail
    }

    /// The offset of the first element.
    #[inline]
    pub fn offset(&self, strides: &[isize]) -> isize {
        let outer = self.boxes.outer;
        let (mut offset, mut line) = (self.first as isize * strides[outer.len()], self.line);
        for (&len, &stride) in zip(outer, strides).rev() {
            offset += (line % len) as isize * stride;
            line /= len;
        }
        offset
    }

    /// The length and stride of each axis, starting with the one that is cut.
    pub fn axes(self, strides: &[isize]) -> impl Iterator<Item = (usize, isize)> {
        let lens = once(self.thickness).chain(self.boxes.inner.iter().copied());
        zip(lens, strides[self.boxes.outer.len()..].iter().copied())
    }
}
