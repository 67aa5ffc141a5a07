//! Combining rows of partial results in a balanced tree.
//!
//! The tree's shape depends only on the number of rows, and each aligned power of two of them is a
//! subtree. So threads can take such subtrees, of any size, without changing a bit of the result.

use std::iter::zip;
use std::ops::Range;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use crate::cpu::methods::workspace::Workspace;

/// This many rows are gathered into one, from four places at once: memory serves several long
/// streams faster than one.
pub(super) const LEAF: usize = 64;

/// The buffers that a tree of `rows` rows can hold at once.
pub(super) fn buffers_for(rows: usize) -> usize {
    rows.div_ceil(LEAF).ilog2() as usize + 7
}

/// Contiguous held partial results.
#[derive(Clone, Copy)]
pub(super) struct Row {
    pub values: *mut u8,
    /// Under a mask, perhaps a flag for each value that is zero if nothing has gone into it.
    pub flags: Option<*mut u8>,
    pub len: usize,
    /// The buffer that it occupies, and may overwrite.
    pub buffer: Option<u32>,
}

impl Row {
    /// Values that are only read.
    #[inline]
    pub fn borrowed(values: *mut u8, len: usize) -> Row {
        Row { values, flags: None, len, buffer: None }
    }

    /// A buffer for `len` values.
    #[inline]
    pub fn fresh(workspace: &mut Workspace<'_>, len: usize) -> Row {
        let buffer = workspace.take_index();
        Row { values: workspace.buffer(buffer), flags: None, len, buffer: Some(buffer) }
    }

    #[inline]
    pub fn release(self, workspace: &mut Workspace<'_>) {
        self.buffer.into_iter().for_each(|buffer| workspace.give_back(buffer));
    }

    /// Combines two rows, both or neither with flags. The longer one's excess stays as it is.
    #[inline]
    pub unsafe fn merge(self, other: Row, workspace: &mut Workspace<'_>) -> Row {
        let (long, short) = if self.len < other.len { (other, self) } else { (self, other) };
        // SAFETY: the rows are apart from each other and from a fresh buffer, which holds either.
        unsafe {
            if long.buffer.is_some()
                && long.flags.is_none()
                && workspace.try_update(long.values, short.values, short.len)
            {
                short.release(workspace);
                return long;
            }
            let mut merged = Row::fresh(workspace, long.len);
            workspace.apply([long.values, short.values, merged.values], short.len);
            if long.len > short.len {
                let [from, to] = [long, merged].map(|row| workspace.at(row.values, short.len));
                workspace.copy(from, to, long.len - short.len);
            }
            if let (Some(of_long), Some(of_short)) = (long.flags, short.flags) {
                let of_long = from_raw_parts(of_long, long.len);
                let of_short = from_raw_parts(of_short, short.len);
                workspace.keep_flagged(merged.values, of_short, long.values);
                workspace.keep_flagged(merged.values, &of_long[..short.len], short.values);
                let flags = *merged.flags.insert(workspace.flags(merged.values));
                flags.copy_from_nonoverlapping(of_long.as_ptr(), long.len);
                zip(from_raw_parts_mut(flags, short.len), of_short)
                    .for_each(|(all, one)| *all |= one);
            }
            long.release(workspace);
            short.release(workspace);
            merged
        }
    }

    /// Combines four rows with each other, and then with this one.
    #[inline]
    unsafe fn gather(self, four: [Row; 4], workspace: &mut Workspace<'_>) -> Row {
        let is_plain = self.buffer.is_some()
            && self.flags.is_none()
            && four.iter().all(|row| row.len == self.len);
        // SAFETY: the rows are apart.
        unsafe {
            if is_plain && workspace.try_gather(self.values, four.map(|row| row.values), self.len) {
                four.into_iter().for_each(|row| row.release(workspace));
                return self;
            }
            let [a, b, c, d] = four;
            let (left, right) = (a.merge(b, workspace), c.merge(d, workspace));
            self.merge(left.merge(right, workspace), workspace)
        }
    }

    /// Folds the row onto itself until `len` values are left. It has a multiple of that, or, if `len`
    /// is a power of two and all values belong to one result, any number above it.
    #[inline]
    pub unsafe fn halve_to(mut self, len: usize, workspace: &mut Workspace<'_>) -> Row {
        let mut half = len * self.len.div_ceil(len).next_power_of_two() / 2;
        while self.len > len {
            let upper = Row {
                flags: self.flags.map(|flags| flags.wrapping_add(half)),
                ..Row::borrowed(workspace.at(self.values, half), self.len - half)
            };
            // SAFETY: the halves are apart.
            self = unsafe { Row { len: half, ..self }.merge(upper, workspace) };
            half /= 2;
        }
        self
    }
}

/// Combines the rows that `load` gives for `range`, which is not empty, `leaf` at a time.
pub(super) unsafe fn combine<'w>(
    workspace: &mut Workspace<'w>,
    range: Range<usize>,
    leaf: usize,
    load: &mut impl FnMut(&mut Workspace<'w>, usize) -> Row,
) -> Row {
    // SAFETY: the caller vouches for the rows.
    unsafe {
        if range.len() <= leaf {
            // The first two rows make the buffer to gather into.
            let quarter = range.len().saturating_sub(2) / 4;
            let (mut total, mut next) = (load(workspace, range.start), range.start + 1);
            if quarter > 0 {
                total = total.merge(load(workspace, next), workspace);
                for row in next + 1..=next + quarter {
                    let four = [0, 1, 2, 3].map(|part| load(workspace, row + part * quarter));
                    total = total.gather(four, workspace);
                }
                next += 1 + 4 * quarter;
            }
            return (next..range.end)
                .fold(total, |all, row| all.merge(load(workspace, row), workspace));
        }
        let middle = range.start + range.len().next_power_of_two() / 2;
        let left = combine(workspace, range.start..middle, leaf, load);
        left.merge(combine(workspace, middle..range.end, leaf, load), workspace)
    }
}
