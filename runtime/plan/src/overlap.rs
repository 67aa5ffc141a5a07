//! Whether strided arrays share memory.
//!
//! That asks whether a sum of bounded multiples of the strides hits a target, which is NP-hard. A
//! search from the largest stride down settles the layouts of real programs in a few steps, and one
//! that runs out of steps answers "they may".

use std::cmp::Reverse;
use std::iter::zip;
use std::ops::RangeInclusive;

use smallvec::SmallVec;

use crate::DType;
use crate::error::{Error, Result};
use crate::layout::Layout;

/// A few milliseconds' worth.
const MAX_STEPS: u32 = 1 << 17;

/// Where an array lies: the bytes from its lowest element to its highest, and its layout within them.
#[derive(Clone, Copy)]
pub struct Extent<'a> {
    layout: &'a Layout,
    dtype: DType,
    space: usize,
    base: usize,
    start: usize,
    end: usize,
}

impl<'a> Extent<'a> {
    /// `base` is the byte address of element 0, in an address `space` that no other overlaps.
    #[inline]
    pub fn new((space, base): (usize, usize), dtype: DType, layout: &'a Layout) -> Self {
        let (span, size) = (layout.span(), dtype.size());
        Extent {
            layout,
            dtype,
            space,
            base,
            start: base + span.start * size,
            end: base + span.end * size,
        }
    }

    /// False only if the two arrays have no byte in common.
    #[inline]
    pub fn may_overlap(&self, other: &Extent<'_>) -> bool {
        self.space == other.space
            && self.start.max(other.start) < self.end.min(other.end)
            && self.may_interlock(other)
    }

    /// Counting up from our lowest byte and down from their highest makes every term positive.
    #[inline(never)]
    fn may_interlock(&self, other: &Extent<'_>) -> bool {
        let terms = [self, other].into_iter().flat_map(|extent| {
            let size = extent.dtype.size() as i128;
            terms(extent.layout).map(move |term| Term { step: term.step * size, ..term })
        });
        let distance = (other.end - 1 - self.start) as i128;
        let within_elements = (self.dtype.size() + other.dtype.size() - 2) as i128;
        may_reach(terms, distance - within_elements..=distance, &mut { MAX_STEPS })
    }

    /// Whether this array, broadcast to the shape of `output`, is the same elements in the same places.
    #[inline]
    pub fn is_same_as(&self, output: &Extent<'_>) -> bool {
        let ndim = output.layout.ndim();
        let first = |one: &Extent<'_>| {
            (one.base + one.layout.offset * one.dtype.size(), one.space, one.dtype)
        };
        let stride = |one: &Extent<'_>, axis| one.layout.all_axes().broadcast_stride(axis, ndim);
        first(self) == first(output)
            && self.layout.ndim() <= ndim
            && (0..ndim).all(|axis| stride(self, axis) == stride(output, axis))
    }
}

/// Refuses a layout that cannot be an output's, because it reaches an element twice.
#[inline]
pub fn check_distinct(output: &Layout) -> Result<()> {
    if output.is_row_major() || !may_collide(output) {
        return Ok(());
    }
    let Layout { shape, strides, .. } = output;
    Err(Error::Overlap(format!(
        "an output of shape {shape:?} with strides {strides:?} overlaps itself"
    )))
}

/// Two indices collide if, for the largest stride on which they differ, the smaller strides can
/// make up the difference.
fn may_collide(layout: &Layout) -> bool {
    let mut axes: Terms = terms(layout).collect();
    axes.sort_unstable_by_key(|axis| Reverse(axis.step));
    let mut steps = MAX_STEPS;
    axes.iter().enumerate().any(|(position, axis)| {
        // Differences of indices run over `1..=max` on this axis and `-max..=max` on smaller ones.
        let smaller = &axes[position + 1..];
        let target = smaller.iter().map(Term::reach).sum::<i128>() - axis.step;
        let shifted = smaller.iter().map(|term| Term { max: 2 * term.max, ..*term });
        let terms = shifted.chain([Term { max: axis.max - 1, ..*axis }]);
        target >= 0 && may_reach(terms, target..=target, &mut steps)
    })
}

/// `step` times a whole number from 0 to `max`.
#[derive(Clone, Copy)]
struct Term {
    step: i128,
    max: i128,
}

type Terms = SmallVec<[Term; 8]>;

impl Term {
    fn reach(&self) -> i128 {
        self.step * self.max
    }
}

fn terms(layout: &Layout) -> impl Iterator<Item = Term> {
    let axes = layout.axes().filter(|&(len, _)| len > 1);
    axes.map(|(len, stride)| Term { step: stride.unsigned_abs() as i128, max: len as i128 - 1 })
}

/// False only if no sum of `terms` lies in `target`.
fn may_reach(
    terms: impl Iterator<Item = Term>,
    target: RangeInclusive<i128>,
    steps: &mut u32,
) -> bool {
    let mut terms: Terms = terms.filter(|term| term.reach() != 0).collect();
    terms.sort_unstable_by_key(|term| term.step);
    // A term absorbs a multiple of its step that it can reach without gaps.
    terms.dedup_by(|larger, smaller| {
        let absorbs =
            larger.step % smaller.step == 0 && larger.step <= smaller.reach() + smaller.step;
        if absorbs {
            smaller.max += larger.reach() / smaller.step;
        }
        absorbs
    });
    let mut sum = Term { step: 0, max: 0 };
    let sums = terms.iter().map(|term| {
        let step = gcd(sum.step, term.step);
        sum = Term { step, max: (sum.reach() + term.reach()) / step };
        sum
    });
    let pairs: SmallVec<[(Term, Term); 8]> = zip(terms.iter().copied(), sums).collect();
    search(&pairs, *target.start(), *target.end(), steps)
}

/// `terms` ascend, each paired with one term that covers all sums of it and those before it.
fn search(terms: &[(Term, Term)], low: i128, high: i128, steps: &mut u32) -> bool {
    let multiples = |term: &Term, low: i128| {
        (low.max(0) + term.step - 1) / term.step..=high.div_euclid(term.step).min(term.max)
    };
    let [smaller @ .., (largest, all)] = terms else { return low <= 0 && 0 <= high };
    if multiples(all, low).is_empty() {
        return false;
    }
    multiples(largest, low - (all.reach() - largest.reach())).any(|count| {
        *steps = steps.saturating_sub(1);
        let taken = count * largest.step;
        *steps == 0 || search(smaller, low - taken, high - taken, steps)
    })
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}
