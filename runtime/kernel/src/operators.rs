//! The ufuncs behind Rust's operators on arrays, and `where_`, as bare tables.
//!
//! They exist whatever features are on. The catalog's functions of these names are the same tables.

crate::ufunc!(
    /// The sum `a + b`. Integers wrap, and booleans give `a | b`.
    #[types]
    #[reduce(identity = 0, reorderable, widen)]
    pub fn add(a: bool, b: bool) -> bool {
        a | b
    }
    #[types(T = [int, float, complex])]
    pub fn add<T>(a: T, b: T) -> T {
        a + b
    }

    /// The difference `a - b`. Integers wrap; for two booleans use `logical_xor`.
    #[types(T = [int, float, complex])]
    #[reject(bool, bool)]
    pub fn subtract<T>(a: T, b: T) -> T {
        a - b
    }

    /// The product `a * b`. Integers wrap, and booleans give `a & b`.
    #[types]
    #[reduce(identity = 1, reorderable, widen)]
    pub fn multiply(a: bool, b: bool) -> bool {
        a & b
    }
    #[types(T = [int, float, complex])]
    pub fn multiply<T>(a: T, b: T) -> T {
        a * b
    }

    /// The quotient `a / b`. Integers are divided as `f64`.
    #[types(T = [float, complex])]
    #[route(([bool, int], [bool, int]) => f64)]
    pub fn divide<T>(a: T, b: T) -> T {
        a / b
    }

    /// The negation `-x`. Integers wrap; for a boolean use `logical_not`.
    #[types(T = [int])]
    #[reject(bool)]
    pub fn negative<T>(x: T) -> T {
        x.wrapping_neg()
    }
    #[types(T = [float, complex])]
    pub fn negative<T>(x: T) -> T {
        -x
    }

    /// The remainder with the sign of `b`, as Python's `a % b`. An integer divided by zero gives 0.
    #[types(T = [int, float])]
    pub fn remainder<T>(a: T, b: T) -> T {
        floored_division(a, b).1
    }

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

    /// `a` where `condition` is true, and `b` elsewhere.
    #[types(T = [all])]
    pub fn where_<T>(condition: bool, a: T, b: T) -> T {
        if condition { a } else { b }
    }

    /// The quotient rounded down, and the remainder that goes with it.
    #[helper(T = [int])]
    pub fn floored_division<T>(a: T, b: T) -> (T, T) {
        let quotient = a / b;
        let rest = if b == 0 { 0 } else { a - quotient * b };
        let overshot = rest != 0 && rest.is_negative() != b.is_negative();
        if overshot { (quotient - 1, rest + b) } else { (quotient, rest) }
    }
    #[helper(T = [float])]
    pub fn floored_division<T>(a: T, b: T) -> (T, T) {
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
);
