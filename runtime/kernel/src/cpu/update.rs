//! The extra kernels of cheap binary loops, which update their first operand where it lies.

use std::mem::MaybeUninit;

use super::columns::{Held, Params};
use super::elementwise::{Elementwise, code};
use super::levels::{Levels, Sweep};
use crate::table::{Code, Fragment, Profile, RawCode, RawParam};

/// The kinds of [`Code::in_place`] and [`Code::gather_four`].
const IN_PLACE: u8 = 1;
const GATHER_FOUR: u8 = 2;

/// Beyond this cost, the moves that these kernels save are a small part of the work.
const MAX_COST: u32 = 9;

const fn is_cheap(profile: Profile) -> bool {
    profile.cost <= MAX_COST && !profile.defers
}

/// The code of a loop whose only output has the type of the first of its two inputs.
pub const fn binary_code<K, A: Held, B: Held>(fragment: &'static Fragment) -> Code
where
    K: Elementwise<Inputs = (A, (B, ())), Outputs = (A, ())>,
{
    Code(RawCode {
        in_place: if is_cheap(K::PROFILE) { Some(<K as Levels<IN_PLACE>>::run) } else { None },
        ..code::<K>(fragment).0
    })
}

/// The code of a reorderable loop whose three operands have one type.
pub const fn reorderable_code<K, A: Held>(fragment: &'static Fragment) -> Code
where
    K: Elementwise<Inputs = (A, (A, ())), Outputs = (A, ())>,
{
    let gather_four = <K as Levels<GATHER_FOUR>>::run;
    Code(RawCode {
        gather_four: if is_cheap(K::PROFILE) { Some(gather_four) } else { None },
        ..binary_code::<K, A, A>(fragment).0
    })
}

#[inline(always)]
fn apply<K, A: Held, B: Held, const VECTOR: bool>(a: A, b: B, params: K::Params<'_>) -> A
where
    K: Elementwise<Inputs = (A, (B, ())), Outputs = (A, ())>,
{
    let row = (a, (b, ()));
    if VECTOR { K::vector(row, row, params).0.0.0 } else { K::scalar(row, params).0 }
}

#[inline(always)]
unsafe fn load<A: Held>(operand: *mut u8, index: usize) -> A {
    // SAFETY: the caller vouches for the element, and any bits are a `Stored`.
    A::from_stored(unsafe { *operand.cast::<A::Stored>().add(index) })
}

impl<K, A: Held, B: Held> Sweep<IN_PLACE> for K
where
    K: Elementwise<Inputs = (A, (B, ())), Outputs = (A, ())>,
{
    type Target = A::Stored;
    const TARGET: usize = 2;
    const NEEDS_FMA: bool = K::PROFILE.needs_fma;

    #[inline(always)]
    unsafe fn sweep<const VECTOR: bool, const WIDE: bool>(
        target: &mut [MaybeUninit<A::Stored>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) {
        // SAFETY: the target is an input too, so it is initialised. The other input is as long.
        unsafe {
            let (other, params) = (*operands.add(1), K::Params::read(params));
            for (index, total) in target.assume_init_mut().iter_mut().enumerate() {
                *total =
                    apply::<K, A, B, VECTOR>(A::from_stored(*total), load(other, index), params)
                        .stored();
            }
        }
    }
}

impl<K, A: Held> Sweep<GATHER_FOUR> for K
where
    K: Elementwise<Inputs = (A, (A, ())), Outputs = (A, ())>,
{
    type Target = A::Stored;
    const TARGET: usize = 4;
    const NEEDS_FMA: bool = K::PROFILE.needs_fma;

    #[inline(always)]
    unsafe fn sweep<const VECTOR: bool, const WIDE: bool>(
        target: &mut [MaybeUninit<A::Stored>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) {
        // SAFETY: the target is an input too, so it is initialised. The other four are as long.
        unsafe {
            let ([a, b, c, d], params) =
                (*operands.cast::<[*mut u8; 4]>(), K::Params::read(params));
            for (index, total) in target.assume_init_mut().iter_mut().enumerate() {
                let left = apply::<K, A, A, VECTOR>(load(a, index), load(b, index), params);
                let right = apply::<K, A, A, VECTOR>(load(c, index), load(d, index), params);
                let four = apply::<K, A, A, VECTOR>(left, right, params);
                *total = apply::<K, A, A, VECTOR>(A::from_stored(*total), four, params).stored();
            }
        }
    }
}
