//! Operations on the bits of integers, in two's complement.

use crate::ufunc;

ufunc!(
    /// The bits that are set in both values.
    #[types(T = [bool, int])]
    #[reduce(identity = !T::ZERO, reorderable)]
    pub fn bitwise_and<T>(a: T, b: T) -> T {
        a & b
    }

    /// The bits that are set in either value.
    #[types(T = [bool, int])]
    #[reduce(identity = 0, reorderable)]
    pub fn bitwise_or<T>(a: T, b: T) -> T {
        a | b
    }

    /// The bits that are set in exactly one of the values.
    #[types(T = [bool, int])]
    #[reduce(identity = 0, reorderable)]
    pub fn bitwise_xor<T>(a: T, b: T) -> T {
        a ^ b
    }

    /// The value with every bit flipped.
    #[types(T = [bool, int])]
    pub fn invert<T>(x: T) -> T {
        !x
    }

    /// `x << count`. A count that is negative, or the width or more, gives 0.
    #[types(T = [int])]
    pub fn left_shift<T>(x: T, count: T) -> T {
        x << count
    }

    /// `x >> count`. A count that is negative, or the width or more, gives 0, or -1 if `x < 0`.
    #[types(T = [int])]
    pub fn right_shift<T>(x: T, count: T) -> T {
        x >> count
    }

    /// The number of set bits in the magnitude of `x`.
    #[types(T = [int])]
    pub fn bitwise_count<T>(x: T) -> u8 {
        x.unsigned_abs().count_ones() as u8
    }
);
