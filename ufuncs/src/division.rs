//! Whole quotients, remainders and divisors.

use crate::ufunc;

ufunc!(
    /// The quotient rounded down, as Python's `a // b`. An integer divided by zero gives 0.
    #[types(T = [int, float])]
    pub fn floor_divide<T>(a: T, b: T) -> T {
        divmod(a, b).0
    }

    /// The remainder with the sign of `b`, as Python's `a % b`. An integer divided by zero gives 0.
    #[types(T = [int, float])]
    pub fn remainder<T>(a: T, b: T) -> T {
        divmod(a, b).1
    }

    /// The results of `floor_divide` and `remainder` together.
    #[types(T = [int])]
    pub fn divmod<T>(a: T, b: T) -> (T, T) {
        let quotient = a / b;
        let rest = if b == 0 { 0 } else { a - quotient * b };
        let overshot = rest != 0 && rest.is_negative() != b.is_negative();
        if overshot { (quotient - 1, rest + b) } else { (quotient, rest) }
    }
    #[types(T = [float])]
    pub fn divmod<T>(a: T, b: T) -> (T, T) {
        // Flooring `a / b` would be one too high where the division rounds up to a whole number.
        let rest = a % b;
        let overshot = rest != 0.0 && rest.is_sign_negative() != b.is_sign_negative();
        let multiple = if b == 0.0 { a } else { a - rest };
        let near = multiple / b - if overshot { 1.0 } else { 0.0 };
        let whole = if near - near.floor() > 0.5 { near.ceil() } else { near.floor() };
        let quotient =
            if a.is_sign_negative() == b.is_sign_negative() { whole.abs() } else { -whole.abs() };
        (quotient, (if overshot { rest + b } else { rest }).copysign(b))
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
