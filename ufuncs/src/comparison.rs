//! Comparisons. Those of `i64` with `u64` are exact.

use crate::ufunc;

ufunc!(
    /// Whether `a == b`. NaN equals nothing, and -0 equals +0.
    #[types(T = [bool, int])]
    pub fn equal<T>(a: T, b: T) -> bool {
        a == b
    }
    #[types((A, B) = [(i64, u64), (u64, i64)])]
    pub fn equal<A, B>(a: A, b: B) -> bool {
        let (a, b) = same_order(a, b);
        a == b
    }
    #[types(T = [float, complex])]
    pub fn equal<T>(a: T, b: T) -> bool {
        a == b
    }

    /// Whether `a != b`, which is true if either is NaN.
    #[types(T = [bool, int])]
    pub fn not_equal<T>(a: T, b: T) -> bool {
        a != b
    }
    #[types((A, B) = [(i64, u64), (u64, i64)])]
    pub fn not_equal<A, B>(a: A, b: B) -> bool {
        let (a, b) = same_order(a, b);
        a != b
    }
    #[types(T = [float, complex])]
    pub fn not_equal<T>(a: T, b: T) -> bool {
        a != b
    }

    /// Whether `a < b`. Complex numbers are ordered by real part, then by imaginary part.
    #[types(T = [bool, int])]
    pub fn less<T>(a: T, b: T) -> bool {
        a < b
    }
    #[types((A, B) = [(i64, u64), (u64, i64)])]
    pub fn less<A, B>(a: A, b: B) -> bool {
        let (a, b) = same_order(a, b);
        a < b
    }
    #[types(T = [float, complex])]
    pub fn less<T>(a: T, b: T) -> bool {
        a < b
    }

    /// Whether `a <= b`, in the order of `less`.
    #[types(T = [bool, int])]
    pub fn less_equal<T>(a: T, b: T) -> bool {
        a <= b
    }
    #[types((A, B) = [(i64, u64), (u64, i64)])]
    pub fn less_equal<A, B>(a: A, b: B) -> bool {
        let (a, b) = same_order(a, b);
        a <= b
    }
    #[types(T = [float, complex])]
    pub fn less_equal<T>(a: T, b: T) -> bool {
        a <= b
    }

    /// Whether `a > b`, in the order of `less`.
    #[types(T = [bool, int])]
    pub fn greater<T>(a: T, b: T) -> bool {
        a > b
    }
    #[types((A, B) = [(i64, u64), (u64, i64)])]
    pub fn greater<A, B>(a: A, b: B) -> bool {
        let (a, b) = same_order(a, b);
        a > b
    }
    #[types(T = [float, complex])]
    pub fn greater<T>(a: T, b: T) -> bool {
        a > b
    }

    /// Whether `a >= b`, in the order of `less`.
    #[types(T = [bool, int])]
    pub fn greater_equal<T>(a: T, b: T) -> bool {
        a >= b
    }
    #[types((A, B) = [(i64, u64), (u64, i64)])]
    pub fn greater_equal<A, B>(a: A, b: B) -> bool {
        let (a, b) = same_order(a, b);
        a >= b
    }
    #[types(T = [float, complex])]
    pub fn greater_equal<T>(a: T, b: T) -> bool {
        a >= b
    }

    /// Whether `|a - b| <= atol + rtol * |b|`, so `b` is the reference.
    ///
    /// An infinity is close only to itself. NaN is close to NaN if `equal_nan` is set; a complex
    /// number is NaN if either part is. Integers are compared as `f64`.
    #[types(T = [float])]
    #[route(([bool, int], [bool, int]) => f64)]
    pub fn isclose<T>(
        a: T,
        b: T,
        #[param(default = 1e-5)] rtol: T,
        #[param(default = 1e-8)] atol: T,
        #[param(default = false)] equal_nan: bool,
    ) -> bool {
        within(a, b, rtol, atol, equal_nan)
    }
    #[types(T = [f32, f64])]
    pub fn isclose<T>(
        a: Complex<T>,
        b: Complex<T>,
        #[param(default = 1e-5)] rtol: T,
        #[param(default = 1e-8)] atol: T,
        #[param(default = false)] equal_nan: bool,
    ) -> bool {
        within(a, b, rtol, atol, equal_nan)
    }

    fn within<T, R>(a: T, b: T, rtol: R, atol: R, equal_nan: bool) -> bool {
        let is_near = b.is_finite() && (a - b).abs() <= atol + rtol * b.abs();
        is_near || a == b || (equal_nan && a.is_nan() && b.is_nan())
    }

    // Two unsigned integers that compare as these do, of which only one can be negative.
    fn same_order<A, B>(a: A, b: B) -> (u64, u64) {
        if a < 0 || b < 0 { ((b < 0) as u64, (a < 0) as u64) } else { (a as u64, b as u64) }
    }
);
