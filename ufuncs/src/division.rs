//! Whole quotients, remainders and divisors.

use crate::ufunc;

ufunc_runtime::__private::surface!(ufunc_runtime, operators::{remainder});

ufunc!(
    use ufunc_runtime::__private::operators::floored_division;

    /// The quotient rounded down, as Python's `a // b`. An integer divided by zero gives 0.
    #[types(T = [int, float])]
    pub fn floor_divide<T>(a: T, b: T) -> T {
        floored_division(a, b).0
    }

    /// The results of `floor_divide` and `remainder` together.
    #[types(T = [int, float])]
    pub fn divmod<T>(a: T, b: T) -> (T, T) {
        floored_division(a, b)
    }

    /// The exact remainder with the sign of `a`, as Rust's `a % b`. An integer divided by zero
    /// gives 0.
    #[types(T = [int, float])]
    pub fn fmod<T>(a: T, b: T) -> T {
        a % b
    }

    /// The greatest common divisor of the magnitudes. That of 0 and `b` is `|b|`.
    #[types(T = [int])]
    #[reject(bool, bool)]
    #[reduce(identity = 0, reorderable)]
    pub fn gcd<T>(a: T, b: T) -> T {
        if a == 0 || b == 0 {
            return (a | b).abs();
        }
        // The binary algorithm: set the common factors of two aside, then subtract odd numbers.
        let (mut x, mut y) = (odd_part(a.unsigned_abs()), odd_part(b.unsigned_abs()));
        while x != y {
            let difference = x.abs_diff(y);
            y = x.min(y);
            x = odd_part(difference);
        }
        (x << (a | b).trailing_zeros()) as T
    }

    /// The least common multiple of the magnitudes, or 0 if either is 0. Overflow wraps.
    #[types(T = [int])]
    #[reject(bool, bool)]
    pub fn lcm<T>(a: T, b: T) -> T {
        (a.unsigned_abs() / gcd(a, b).cast_unsigned() * b.unsigned_abs()) as T
    }

    fn odd_part<U>(x: U) -> U {
        x >> x.trailing_zeros()
    }
);
