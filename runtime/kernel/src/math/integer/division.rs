//! Division with other roundings. As with `/` and `%`, a zero divisor gives 0 and `MIN / -1` wraps.

use crate::ufunc;

ufunc!(
    /// The quotient whose remainder is not negative.
    #[helper(T = [int])]
    pub fn div_euclid<T>(a: T, b: T) -> T {
        if a % b < 0 { a / b - b.signum() } else { a / b }
    }

    /// The remainder that is not negative.
    #[helper(T = [int])]
    pub fn rem_euclid<T>(a: T, b: T) -> T {
        let remainder = a % b;
        if remainder < 0 { remainder + b.abs() } else { remainder }
    }

    /// The same as `div_euclid`.
    #[helper(T = [int])]
    pub fn wrapping_div_euclid<T>(a: T, b: T) -> T {
        div_euclid(a, b)
    }

    /// The same as `rem_euclid`.
    #[helper(T = [int])]
    pub fn wrapping_rem_euclid<T>(a: T, b: T) -> T {
        rem_euclid(a, b)
    }

    /// The quotient rounded towards positive infinity.
    #[helper(T = [int])]
    pub fn div_ceil<T>(a: T, b: T) -> T {
        let was_rounded_down = a % b != 0 && (a < 0) == (b < 0);
        a / b + was_rounded_down as T
    }

    /// The first multiple of `step` from `x` on, going the way that `step` points. Overflow wraps.
    #[helper(T = [int])]
    pub fn next_multiple_of<T>(x: T, step: T) -> T {
        div_ceil(x, step) * step
    }

    /// Whether `x` is a multiple of `step`. Zero is the only multiple of zero.
    #[helper(T = [int])]
    pub fn is_multiple_of<T>(x: T, step: T) -> bool {
        x / step * step == x
    }
);
