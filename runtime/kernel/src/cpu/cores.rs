//! Elements that are arrays: an operand's core axes, flattened in row-major order.
//!
//! Each number is moved on its own, so that LLVM sees interleaved accesses, which it can vectorise.

use super::columns::{Held, Parts};
use crate::DType;

/// The two planes of an array of complex numbers, whose parts are interleaved in memory.
#[derive(Clone, Copy)]
pub struct Planes<T, const N: usize>(pub [T; N], pub [T; N]);

/// Calls `visit` with each index below `N`.
#[inline(always)]
fn each<const N: usize>(mut visit: impl FnMut(usize)) {
    let mut index = 0;
    while index < N {
        visit(index);
        index += 1;
    }
}

/// A held type that is one real number or `bool`.
pub trait Real: Held + Default {}

macro_rules! reals {
    ($($real:ty),*) => { $(impl Real for $real {})* };
}

reals!(bool, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64);

impl<T: Real, const N: usize> Held for [T; N] {
    type Stored = [T::Stored; N];
    type Flag = T::Flag;
    const DTYPE: DType = T::DTYPE;
    const LEN: usize = N;

    #[inline(always)]
    fn read(stored: &Self::Stored) -> Self {
        let mut held = [T::default(); N];
        each::<N>(|at| held[at] = T::read(&stored[at]));
        held
    }

    #[inline(always)]
    unsafe fn write(self, target: *mut Self::Stored) {
        // SAFETY: the caller vouches for the array, and each index is inside it.
        each::<N>(|at| unsafe { self[at].write(target.cast::<T::Stored>().add(at)) });
    }
}

impl<T: Real, const N: usize> Held for Planes<T, N>
where
    Parts<T>: Held,
{
    type Stored = [Parts<T>; N];
    type Flag = T::Flag;
    const DTYPE: DType = <Parts<T>>::DTYPE;
    const LEN: usize = N;

    #[inline(always)]
    fn read(stored: &Self::Stored) -> Self {
        let mut held = Planes([T::default(); N], [T::default(); N]);
        each::<N>(|at| (held.0[at], held.1[at]) = (stored[at].0, stored[at].1));
        held
    }

    #[inline(always)]
    unsafe fn write(self, target: *mut Self::Stored) {
        // SAFETY: the caller vouches for the array, and each index is inside it.
        each::<N>(|at| unsafe {
            *target.cast::<Parts<T>>().add(at) = Parts(self.0[at], self.1[at])
        });
    }
}
