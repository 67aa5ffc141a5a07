//! Signs and magnitudes.

use crate::ufunc;

ufunc!(
    /// The magnitude. That of a signed `MIN` wraps to `MIN`.
    #[helper(T = [int])]
    pub fn abs<T>(x: T) -> T {
        if x < 0 { x.wrapping_neg() } else { x }
    }

    /// The same as `abs`.
    #[helper(T = [int])]
    pub fn wrapping_abs<T>(x: T) -> T {
        abs(x)
    }

    /// The magnitude, in the unsigned type of the same width.
    #[helper((T, U) = [
        (i8, u8), (u8, u8), (i16, u16), (u16, u16), (i32, u32), (u32, u32), (i64, u64), (u64, u64)
    ])]
    pub fn unsigned_abs<T, U>(x: T) -> U {
        abs(x) as U
    }

    /// The distance between two integers, in the unsigned type of the same width.
    #[helper((T, U) = [
        (i8, u8), (u8, u8), (i16, u16), (u16, u16), (i32, u32), (u32, u32), (i64, u64), (u64, u64)
    ])]
    pub fn abs_diff<T, U>(a: T, b: T) -> U {
        (if a < b { b - a } else { a - b }) as U
    }

    /// -1, 0 or 1, by the sign.
    #[helper(T = [int])]
    pub fn signum<T>(x: T) -> T {
        (x > 0) as T - (x < 0) as T
    }

    /// Whether `x` is above zero.
    #[helper(T = [int])]
    pub fn is_positive<T>(x: T) -> bool {
        x > 0
    }

    /// Whether `x` is below zero.
    #[helper(T = [int])]
    pub fn is_negative<T>(x: T) -> bool {
        x < 0
    }
);
