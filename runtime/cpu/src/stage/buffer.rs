//! Tuples of blocks, and a pool that lends them.

use std::cell::Cell;
use std::iter::zip;
use std::ops::{Deref, Range};

use crate::raw::{Block, Scratch};

/// The shortest buffer.
const MIN_LEN: usize = 64;

/// Consecutive tuples, as one block for each of their parts.
#[derive(Clone, Copy)]
pub struct Values<'s> {
    parts: &'s [Cell<Block<'s>>],
    first: usize,
    len: usize,
}

impl<'s> Values<'s> {
    #[inline]
    pub fn len(self) -> usize {
        self.len
    }

    #[inline]
    pub fn part(self, index: usize) -> Block<'s> {
        self.parts[index].get().slice(self.first..self.first + self.len)
    }

    #[inline]
    pub fn parts(self) -> impl ExactSizeIterator<Item = Block<'s>> {
        self.parts.iter().map(move |part| part.get().slice(self.first..self.first + self.len))
    }

    /// Its last part, and the others.
    #[inline]
    pub fn split_last(self) -> (Block<'s>, Values<'s>) {
        let last = self.parts.len() - 1;
        (self.part(last), Values { parts: &self.parts[..last], ..self })
    }

    #[inline]
    pub fn slice(self, range: Range<usize>) -> Self {
        assert!(range.start <= range.end && range.end <= self.len);
        Values { first: self.first + range.start, len: range.end - range.start, ..self }
    }

    /// All but the first `count`.
    #[inline]
    pub fn skip(self, count: usize) -> Self {
        self.slice(count..self.len)
    }

    /// Copies `source` over its first tuples.
    #[inline]
    pub fn copy_from(self, source: Values<'_>) {
        zip(self.slice(0..source.len).parts(), source.parts())
            .for_each(|(to, from)| to.copy_from(from));
    }

    /// As [`Block::copy_strided`].
    #[inline]
    pub fn copy_strided(self, source: Values<'_>, axes: &[[usize; 3]]) {
        zip(self.parts(), source.parts()).for_each(|(to, from)| to.copy_strided(from, axes));
    }

    /// As [`Block::put`].
    pub fn put(self, indices: &[usize], source: Values<'_>) {
        zip(self.parts(), source.parts()).for_each(|(to, from)| to.put(indices, from));
    }

    /// A copy that another thread can give to [`Pool::take_bytes`].
    pub fn to_bytes(self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.parts().for_each(|part| bytes.extend(part.read::<u8>()));
        bytes
    }
}

/// The memory of a [`Buffer`].
struct Entry<'s> {
    own: &'s [Block<'s>],
    parts: &'s [Cell<Block<'s>>],
    next: Free<'s>,
}

/// A stack of entries that are not in use. The top one is the likeliest to be in the cache.
type Free<'s> = Cell<Option<&'s Entry<'s>>>;

/// Values that go back to their pool when dropped.
pub struct Buffer<'s> {
    values: Values<'s>,
    entry: &'s Entry<'s>,
    free: &'s Free<'s>,
}

impl<'s> Buffer<'s> {
    /// Lets `block` stand for a part, in place of the buffer's own memory.
    #[inline]
    pub fn redirect(&self, part: usize, block: Block<'s>) {
        self.values.parts[part].set(block);
    }

    /// Copies a part to the buffer's own memory, if it is elsewhere, and returns it.
    pub fn make_own(&self, part: usize) -> Block<'s> {
        let old = self.part(part);
        self.redirect(part, self.entry.own[part]);
        if !self.part(part).starts_with(old) {
            self.part(part).copy_from(old);
        }
        self.part(part)
    }

    /// Keeps only the last `count` tuples.
    #[inline]
    pub fn last(mut self, count: usize) -> Self {
        self.values = self.values.skip(self.len - count);
        self
    }
}

impl<'s> Deref for Buffer<'s> {
    type Target = Values<'s>;

    #[inline]
    fn deref(&self) -> &Values<'s> {
        &self.values
    }
}

impl Drop for Buffer<'_> {
    #[inline]
    fn drop(&mut self) {
        self.entry.next.set(self.free.replace(Some(self.entry)));
    }
}

/// Buffers for one type of tuple.
#[derive(Clone, Copy)]
pub struct Pool<'s> {
    scratch: &'s Scratch<'s>,
    sizes: &'s [usize],
    /// By the logarithm of their length over [`MIN_LEN`].
    free: &'s [Free<'s>; 12],
}

impl<'s> Pool<'s> {
    /// For parts of `sizes` bytes.
    pub fn new(scratch: &'s Scratch<'s>, sizes: &'s [usize]) -> Self {
        Pool { scratch, sizes, free: scratch.place(Default::default()) }
    }

    /// `len` tuples, up to 2^17, with arbitrary contents.
    #[inline]
    pub fn take(&self, len: usize) -> Buffer<'s> {
        self.take_with_room(len, len)
    }

    /// A buffer whose only part is `block`.
    #[inline]
    pub fn wrap(&self, block: Block<'s>) -> Buffer<'s> {
        let buffer = self.take_with_room(block.len(), 0);
        buffer.redirect(0, block);
        buffer
    }

    pub fn take_copy(&self, values: Values<'_>) -> Buffer<'s> {
        let buffer = self.take(values.len);
        buffer.copy_from(values);
        buffer
    }

    /// The values that [`Values::to_bytes`] made `bytes` of.
    pub fn take_bytes(&self, mut bytes: &[u8]) -> Buffer<'s> {
        let buffer = self.take(bytes.len() / self.sizes.iter().sum::<usize>());
        for part in buffer.parts() {
            part.write(bytes.split_off(..part.len() * part.size()).unwrap_or_default());
        }
        buffer
    }

    #[inline]
    fn take_with_room(&self, len: usize, room: usize) -> Buffer<'s> {
        let class = (room.max(MIN_LEN).next_power_of_two() / MIN_LEN).ilog2();
        let free = &self.free[class as usize];
        let entry = free.get().unwrap_or_else(|| self.new_entry(MIN_LEN << class));
        free.set(entry.next.get());
        zip(entry.parts, entry.own).for_each(|(part, &own)| part.set(own));
        Buffer { values: Values { parts: entry.parts, first: 0, len }, entry, free }
    }

    #[cold]
    fn new_entry(&self, len: usize) -> &'s Entry<'s> {
        let scratch = self.scratch;
        let own = scratch.collect(self.sizes.iter().map(|&size| scratch.block(size, len)));
        let parts = scratch.collect(own.iter().copied().map(Cell::new));
        scratch.place(Entry { own, parts, next: Cell::new(None) })
    }
}
