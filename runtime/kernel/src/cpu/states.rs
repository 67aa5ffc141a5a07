//! The kernel that combines eight states of a `#[reduction]` at once, so that few of a tree's nodes
//! pass through memory.

use std::mem::MaybeUninit;

use super::Checked;
use super::columns::{Held, Params, Row};
use super::elementwise::{Elementwise, code};
use super::levels::{EIGHT_STATES, Levels, Supported, Sweep};
use crate::table::{Code, Fragment, RawCode, RawParam};

/// Beyond these, the moves that it saves are a small part of the work, or the registers run out.
const MAX_COST: u32 = 32;
const MAX_NUMBERS: usize = 4;

/// The states that are computed before they are copied out.
const BATCH: usize = 64;

/// A row of numbers that two of make the inputs of `combine`.
pub trait State: Row {
    /// This row and then `R`.
    type Before<R: Row>: Row;

    fn before<R: Row>(self, rest: R) -> Self::Before<R>;
}

impl State for () {
    type Before<R: Row> = R;

    #[inline(always)]
    fn before<R: Row>(self, rest: R) -> R {
        rest
    }
}

impl<First: Held, Rest: State> State for (First, Rest) {
    type Before<R: Row> = (First, Rest::Before<R>);

    #[inline(always)]
    fn before<R: Row>(self, rest: R) -> Self::Before<R> {
        (self.0, self.1.before(rest))
    }
}

/// A loop from two states to one.
pub trait Combining: Elementwise<Outputs: State> {
    /// The inputs that two states are.
    fn pair(left: Self::Outputs, right: Self::Outputs) -> Self::Inputs;
}

impl<K, S: State> Combining for K
where
    K: Elementwise<Outputs = S, Inputs = S::Before<S>>,
{
    #[inline(always)]
    fn pair(left: S, right: S) -> S::Before<S> {
        left.before(right)
    }
}

/// The code of a reduction's `combine`.
pub const fn combining_code<K: Combining>(fragment: &'static Fragment) -> Code {
    let is_cheap =
        K::PROFILE.cost <= MAX_COST && !K::PROFILE.defers && K::Outputs::COUNT <= MAX_NUMBERS;
    Code(RawCode {
        pairwise_eight: if is_cheap { Some(<K as Levels<EIGHT_STATES>>::run) } else { None },
        ..code::<K>(fragment).0
    })
}

impl<K: Combining> Sweep<EIGHT_STATES> for K {
    /// Only the length is taken from it.
    type Target = ();
    type Outcome = Checked<()>;
    const TARGET: usize = 8 * K::Outputs::COUNT;
    const NEEDS_FMA: bool = K::PROFILE.needs_fma;

    #[inline(always)]
    unsafe fn sweep<const VECTOR: bool, const WIDE: bool>(
        _: Supported,
        target: &mut [MaybeUninit<()>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Checked<()> {
        // LLVM knows that no input overlaps the stack, and so vectorises without checks.
        let mut batch = MaybeUninit::<<K::Outputs as Row>::Room<BATCH>>::uninit();
        // SAFETY: there are nine states of pointers, each to as many numbers as the target has, and
        // the rows of the batch are written before they are copied.
        unsafe {
            let row = |at: usize| K::Outputs::columns(operands.add(at * K::Outputs::COUNT));
            let (left, right) =
                ([row(0), row(1), row(2), row(3)], [row(4), row(5), row(6), row(7)]);
            let (totals, params) = (row(8), K::Params::read(params));
            let (batch, mut start) = (K::Outputs::columns_of::<BATCH>(batch.as_mut_ptr()), 0);
            while start < target.len() {
                let (count, mut offset) = (BATCH.min(target.len() - start), 0);
                while offset < count {
                    let left = four::<K>(&left, start + offset, params);
                    let right = four::<K>(&right, start + offset, params);
                    two::<K>(left, right, params).store(batch, offset);
                    offset += 1;
                }
                // A copy of constant length is a few moves, and not a call.
                match count {
                    BATCH => K::Outputs::copy(batch, totals, start, BATCH),
                    _ => K::Outputs::copy(batch, totals, start, count),
                }
                start += count;
            }
        }
        Ok(())
    }
}

/// It never defers, so it cannot fail. A `Result` around a state would keep LLVM from vectorising.
#[inline(always)]
fn two<K: Combining>(left: K::Outputs, right: K::Outputs, params: K::Params<'_>) -> K::Outputs {
    let row = K::pair(left, right);
    K::vector(row, row, params).0.0
}

/// Combines state `index` of four rows pairwise.
#[inline(always)]
unsafe fn four<K: Combining>(
    &[a, b, c, d]: &[<K::Outputs as Row>::Columns; 4],
    index: usize,
    params: K::Params<'_>,
) -> K::Outputs {
    // SAFETY: the caller vouches for the states.
    unsafe {
        let left = two::<K>(Row::load(a, index), Row::load(b, index), params);
        let right = two::<K>(Row::load(c, index), Row::load(d, index), params);
        two::<K>(left, right, params)
    }
}
