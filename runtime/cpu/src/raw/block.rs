//! Contiguous elements of a size that is known only at run time.

use std::hint::select_unpredictable;
use std::iter::zip;
use std::marker::PhantomData;
use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use bytemuck::Pod;

use super::level::Supported;
use super::strided::{self, Axis, Nest, by_size, is_scalar_size};

/// Elements in scratch memory or in an operand. Like a `&[Cell<T>]`, it can be copied and written
/// through, and stays on its thread. Its methods panic on a wrong length, size or overlap.
#[derive(Clone, Copy)]
pub struct Block<'s> {
    pub(super) start: *mut u8,
    len: usize,
    size: u32,
    level: Supported,
    pub(super) is_writable: bool,
    memory: PhantomData<&'s [u8]>,
}

impl<'s> Block<'s> {
    /// # Safety
    ///
    /// The elements are valid for `'s`, to write too if `is_writable`, and aligned for their dtype.
    #[inline]
    pub(super) unsafe fn new(
        level: Supported,
        start: *mut u8,
        size: usize,
        len: usize,
        is_writable: bool,
    ) -> Self {
        Block { start, len, size: size as u32, level, is_writable, memory: PhantomData }
    }

    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    /// The bytes in an element.
    #[inline]
    pub fn size(self) -> usize {
        self.size as usize
    }

    #[inline]
    pub fn level(self) -> Supported {
        self.level
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len);
        let start = self.start.wrapping_add(range.start * self.size());
        Block { start, len: range.end - range.start, ..self }
    }

    #[inline]
    pub fn starts_with(self, other: Block<'_>) -> bool {
        self.start == other.start
    }

    /// Its bytes, read as whole values of `T`.
    #[inline(always)]
    pub fn read<T: Pod>(self) -> impl ExactSizeIterator<Item = T> + Clone {
        // SAFETY: each value lies in the block, and any bytes are a `T`.
        let read = move |index| unsafe { self.start.cast::<T>().add(index).read_unaligned() };
        (0..self.bytes() / size_of::<T>()).map(read)
    }

    /// Overwrites all its bytes.
    pub fn write(self, bytes: &[u8]) {
        assert!(self.is_writable && bytes.len() == self.bytes());
        // SAFETY: the lengths are equal, and no reference to a block is ever lent.
        unsafe { bytes.as_ptr().copy_to_nonoverlapping(self.start, bytes.len()) }
    }

    #[inline]
    pub fn copy_from(self, source: Block<'_>) {
        self.check_source(source);
        assert!(source.len == self.len);
        // SAFETY: checked above.
        unsafe { source.start.copy_to_nonoverlapping(self.start, self.bytes()) }
    }

    /// Copies an array whose axes are each a length, a stride in `source` and a stride here.
    #[inline]
    pub fn copy_strided(self, source: Block<'_>, axes: &[[usize; 3]]) {
        let (mut nest, mut last, size) = (Nest::default(), [0, 0], self.size());
        for &[len, from, to] in axes {
            let Some(steps) = len.checked_sub(1) else { return };
            last = [last[0] + steps * from, last[1] + steps * to];
            nest.push(Axis {
                len,
                from: (from * size) as isize,
                to: (to * size) as isize,
                mask: 0,
            });
        }
        self.slice(0..last[1] + 1).check_source(source.slice(0..last[0] + 1));
        // SAFETY: checked above.
        unsafe { nest.copy(self.level, size, source.start, self.start) }
    }

    /// Sets every element to the first of `source`.
    #[inline]
    pub fn fill(self, source: Block<'_>) {
        self.check_source(source.slice(0..1));
        // SAFETY: checked above.
        unsafe { strided::fill(self.level, self.size(), source.start, self.start, self.len) }
    }

    /// Sets element `i` to element `indices[i]` of `source`.
    pub fn take(self, source: Block<'_>, indices: &[usize]) {
        self.copy_each(source, indices.iter().copied().enumerate());
    }

    /// Sets element `indices[i]` to element `i` of `source`.
    pub fn put(self, indices: &[usize], source: Block<'_>) {
        self.copy_each(source, zip(indices.iter().copied(), 0..indices.len()));
    }

    /// Replaces each element whose byte in `mask` is zero with its counterpart in `others`, or with
    /// their only element.
    pub fn keep(self, mask: Block<'_>, others: Block<'_>) {
        self.check_source(others);
        assert!(mask.bytes() == self.len && self.is_apart_from(mask));
        assert!(others.len == self.len || others.len == 1);
        if !is_scalar_size(self.size()) {
            let unwanted = mask.read::<u8>().enumerate().filter(|&(_, keep)| keep == 0);
            return self.copy_each(others, unwanted.map(|(index, _)| (index, index % others.len)));
        }
        // SAFETY: checked above.
        unsafe {
            let mask = from_raw_parts(mask.start, self.len);
            by_size!(self.level, self.size, |T| {
                let values = zip(from_raw_parts_mut(self.start.cast::<T>(), self.len), mask);
                match from_raw_parts(others.start.cast::<T>(), others.len) {
                    &[other] => {
                        for (value, &keep) in values {
                            *value = select_unpredictable(keep != 0, *value, other);
                        }
                    }
                    others => {
                        for ((value, &keep), &other) in zip(values, others) {
                            *value = select_unpredictable(keep != 0, *value, other);
                        }
                    }
                }
            })
        }
    }

    /// Copies from the second index of each pair, in `source`, to the first.
    #[inline(always)]
    fn copy_each(self, source: Block<'_>, pairs: impl Iterator<Item = (usize, usize)>) {
        #[inline(always)]
        fn sized(
            size: usize,
            target: Block<'_>,
            source: Block<'_>,
            pairs: impl Iterator<Item = (usize, usize)>,
        ) {
            for (to, from) in pairs {
                assert!(to < target.len && from < source.len);
                // SAFETY: both elements are in bounds, and the caller checked the rest.
                unsafe {
                    source
                        .start
                        .add(from * size)
                        .copy_to_nonoverlapping(target.start.add(to * size), size)
                }
            }
        }
        self.check_source(source);
        // Hardware gathers are no quicker than single loads, so this needs no higher level.
        match self.size() {
            1 => sized(1, self, source, pairs),
            2 => sized(2, self, source, pairs),
            4 => sized(4, self, source, pairs),
            8 => sized(8, self, source, pairs),
            16 => sized(16, self, source, pairs),
            size => sized(size, self, source, pairs),
        }
    }

    #[inline]
    pub(super) fn bytes(self) -> usize {
        self.len * self.size()
    }

    #[inline]
    pub(super) fn is_apart_from(self, other: Block<'_>) -> bool {
        self.start.addr() + self.bytes() <= other.start.addr()
            || other.start.addr() + other.bytes() <= self.start.addr()
    }

    #[inline]
    pub(super) fn check_source(self, source: Block<'_>) {
        assert!(self.is_writable && self.size == source.size && self.is_apart_from(source));
    }
}
