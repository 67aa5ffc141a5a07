//! Selections along one axis.

use std::ops::{Range, RangeFrom, RangeFull, RangeInclusive, RangeTo, RangeToInclusive};

use crate::error::{Error, Result};

/// Python's `start:stop:step`. Negative bounds count from the end, and bounds are clamped.
///
/// Ranges convert to slices, so `1..4` is `1:4`, `Slice::from(2..).step(3)` is `2::3`, and
/// `Slice::ALL.step(-1)` reverses an axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slice {
    start: Option<isize>,
    stop: Option<isize>,
    step: isize,
}

impl Slice {
    /// The whole axis.
    pub const ALL: Slice = Slice::new(None, None, 1);

    /// From `start`, in steps of `step`, up to but without `stop`. `None` stands for an end.
    pub const fn new(start: Option<isize>, stop: Option<isize>, step: isize) -> Slice {
        Slice { start, stop, step }
    }

    /// The same bounds with another step. A negative one walks from `start` down to `stop`.
    pub const fn step(self, step: isize) -> Slice {
        Slice { step, ..self }
    }

    /// The first index, the number of indices and their step on an axis of length `len`.
    pub(super) fn on_axis(self, len: usize) -> Result<(usize, usize, isize)> {
        let len = len as isize;
        let (first, beyond) = match self.step {
            0 => return Err(Error::Shape("a slice's step cannot be zero".to_owned())),
            1.. => (0, len),
            _ => (len - 1, -1),
        };
        let place = |bound: isize| {
            let absolute = if bound < 0 { bound + len } else { bound };
            absolute.clamp(first.min(beyond), first.max(beyond))
        };
        let (start, stop) = (self.start.map_or(first, place), self.stop.map_or(beyond, place));
        let distance = ((stop - start) * self.step.signum()).max(0) as usize;
        Ok((start.max(0) as usize, distance.div_ceil(self.step.unsigned_abs()), self.step))
    }
}

impl From<RangeFull> for Slice {
    fn from(_: RangeFull) -> Slice {
        Slice::ALL
    }
}

/// No axis is longer than `isize::MAX`, so saturating loses nothing.
fn bound(index: impl TryInto<isize>) -> Option<isize> {
    Some(index.try_into().unwrap_or(isize::MAX))
}

/// The exclusive bound for an inclusive one; after -1 comes the end, not 0.
fn bound_after(index: impl TryInto<isize>) -> Option<isize> {
    bound(index).filter(|&last| last != -1).map(|last| last.saturating_add(1))
}

macro_rules! from_ranges {
    ($($index:ty),+) => {$(
        from_ranges!(Range<$index>, |range| bound(range.start), bound(range.end));
        from_ranges!(RangeFrom<$index>, |range| bound(range.start), None);
        from_ranges!(RangeTo<$index>, |range| None, bound(range.end));
        from_ranges!(RangeInclusive<$index>, |range| bound(*range.start()), bound_after(*range.end()));
        from_ranges!(RangeToInclusive<$index>, |range| None, bound_after(range.end));
    )+};
    ($type:ty, |$range:ident| $start:expr, $stop:expr) => {
        impl From<$type> for Slice {
            fn from($range: $type) -> Slice {
                Slice::new($start, $stop, 1)
            }
        }
    };
}

from_ranges!(i32, isize, usize);
