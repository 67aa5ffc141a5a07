//! Operations on the bits of integers, in two's complement.

use crate::ufunc;

ufunc_runtime::__private::surface!(ufunc_runtime, operators::{bitwise_and, bitwise_or, bitwise_xor, invert, left_shift, right_shift});

ufunc!(
    /// The number of set bits in the magnitude of `x`.
    #[types(T = [int])]
    pub fn bitwise_count<T>(x: T) -> u8 {
        x.unsigned_abs().count_ones() as u8
    }
);
