//! Extremes and midpoints.

use crate::ufunc;

ufunc!(
    /// The smaller of two values.
    #[helper(T = [bool, int])]
    pub fn min<T>(a: T, b: T) -> T {
        if b < a { b } else { a }
    }

    /// The larger of two values.
    #[helper(T = [bool, int])]
    pub fn max<T>(a: T, b: T) -> T {
        if b > a { b } else { a }
    }

    /// `min`, for bodies that are generic over floats too.
    #[helper(T = [bool, int])]
    pub fn minimum<T>(a: T, b: T) -> T {
        min(a, b)
    }

    /// `max`, for bodies that are generic over floats too.
    #[helper(T = [bool, int])]
    pub fn maximum<T>(a: T, b: T) -> T {
        max(a, b)
    }

    /// The value from `low` to `high` that is nearest to `x`, or `high` if that is below `low`.
    #[helper(T = [bool, int])]
    pub fn clamp<T>(x: T, low: T, high: T) -> T {
        min(max(x, low), high)
    }

    /// The mean, rounded towards zero. It never overflows.
    #[helper(T = [int])]
    pub fn midpoint<T>(a: T, b: T) -> T {
        let floor = (a & b) + ((a ^ b) >> 1);
        if floor < 0 { floor + ((a ^ b) & 1) } else { floor }
    }
);
