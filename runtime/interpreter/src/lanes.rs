//! Which lanes of a block are active, and where each came from.

use std::iter::zip;

use crate::program::Tag;
use crate::raw::Simd;

/// Widths are multiples of this, so that kernels stay in their vector loops.
const GRAIN: usize = 32;

pub struct Lanes {
    simd: Simd,
    tags: Vec<Tag>,
    /// The lanes in the block.
    pub len: usize,
    /// The lanes that steps compute. All after them are waiting.
    pub width: usize,
    /// The number of active lanes.
    pub active: usize,
    /// The position that each lane had at the start. It is empty while none has moved.
    origins: Vec<u16>,
    /// The pairs of lanes that the last compaction exchanged.
    swaps: Vec<[u16; 2]>,
}

impl Lanes {
    pub fn new(simd: Simd, block: usize) -> Lanes {
        let (tags, origins, swaps) = (vec![0; block], Vec::new(), Vec::new());
        Lanes { simd, tags, len: 0, width: 0, active: 0, origins, swaps }
    }

    /// Starts a block in which every lane is active.
    #[inline]
    pub fn reset(&mut self, simd: Simd, len: usize) {
        if self.active < self.len {
            self.tags.fill(0);
        }
        (self.simd, self.len, self.width, self.active) = (simd, len, len, len);
        self.origins.clear();
    }

    /// The number of active lanes in which `condition` holds.
    #[inline]
    pub fn count(&self, condition: &[u8]) -> usize {
        let lanes = zip(&self.tags, condition);
        let count: u16 = self.simd.run(
            #[inline(always)]
            || lanes.map(|(&tag, &holds)| u16::from((tag == 0) & (holds != 0))).sum(),
        );
        count.into()
    }

    /// Makes the active lanes wait under `tag`, except the `count` in which `condition` holds.
    #[inline]
    pub fn keep(&mut self, condition: &[u8], count: usize, tag: Tag) {
        let lanes = zip(&mut self.tags, condition);
        self.simd.run(
            #[inline(always)]
            move || lanes.for_each(|(own, &holds)| *own |= if *own | holds == 0 { tag } else { 0 }),
        );
        self.active = count;
    }

    /// Makes the active lanes wait under `sleep`, and the `count` that wait under `wake` active.
    #[inline]
    pub fn exchange(&mut self, sleep: Tag, wake: Tag, count: usize) {
        let tags = &mut self.tags[..self.width];
        let next = move |own: Tag| {
            (if own == wake { 0 } else { own }) | (if own == 0 { sleep } else { 0 })
        };
        self.simd.run(
            #[inline(always)]
            move || tags.iter_mut().for_each(|own| *own = next(*own)),
        );
        self.active = count;
    }

    /// Adds the `count` lanes that wait under `tag` to the active ones.
    #[inline]
    pub fn wake(&mut self, tag: Tag, count: usize) {
        if count > 0 {
            self.exchange(0, tag, self.active + count);
        }
    }

    /// Copies the active lanes.
    #[inline]
    pub fn blend<T: Copy>(&self, to: &mut [T], from: &[T]) {
        let tags = &self.tags[..];
        self.simd.run(
            #[inline(always)]
            move || {
                for ((to, &from), &tag) in zip(zip(to, from), tags) {
                    *to = std::hint::select_unpredictable(tag == 0, from, *to);
                }
            },
        );
    }

    /// Copies the active lanes, and gives the others the value of the first of them.
    #[inline]
    pub fn guard<T: Copy>(&self, to: &mut [T], from: &[T]) {
        let tags = &self.tags[..];
        let stand_in = from[tags.iter().position(|&tag| tag == 0).unwrap_or(0)];
        self.simd.run(
            #[inline(always)]
            move || {
                for ((to, &from), &tag) in zip(zip(to, from), tags) {
                    *to = std::hint::select_unpredictable(tag == 0, from, stand_in);
                }
            },
        );
    }

    /// Moves the active lanes to the front and narrows the width, if enough are waiting for that to pay.
    /// If it says so, each live column must [follow](Lanes::follow).
    #[inline]
    pub fn compact(&mut self) -> bool {
        let width = self.active.next_multiple_of(GRAIN);
        if 4 * width > 3 * self.width {
            return false;
        }
        // Each waiting lane before `width` can make room for an active one after it. These loops are
        // free of branches, which would be mispredicted.
        self.swaps.resize(width + 1, [0; 2]);
        let mut count = 0;
        for (lane, &tag) in (0..).zip(&self.tags[..width]) {
            self.swaps[count][0] = lane;
            count += usize::from(tag != 0);
        }
        count = 0;
        for (lane, &tag) in (width as u16..).zip(&self.tags[width..self.width]) {
            self.swaps[count][1] = lane;
            count += usize::from(tag == 0);
        }
        self.swaps.truncate(count);
        self.width = width;
        if count > 0 && self.origins.is_empty() {
            self.origins.extend(0..self.len as u16);
        }
        swap(&self.swaps, &mut self.tags);
        swap(&self.swaps, &mut self.origins);
        count > 0
    }

    /// Reorders a column as the last compaction did the lanes.
    pub fn follow<T>(&self, column: &mut [T]) {
        swap(&self.swaps, column);
    }

    /// Copies a whole column, with each lane back where it started.
    pub fn restore<T: Copy>(&self, to: &mut [T], from: &[T]) {
        if self.origins.is_empty() {
            return to.copy_from_slice(from);
        }
        zip(&self.origins, from).for_each(|(&origin, &value)| to[usize::from(origin)] = value);
    }
}

fn swap<T>(swaps: &[[u16; 2]], column: &mut [T]) {
    swaps.iter().for_each(|&[a, b]| column.swap(a.into(), b.into()));
}
