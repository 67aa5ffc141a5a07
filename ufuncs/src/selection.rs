//! Choosing between values. Complex numbers are ordered by real part, then by imaginary part.

use crate::ufunc;

ufunc_runtime::__private::surface!(ufunc_runtime, operators::{where_});

ufunc!(
    /// The larger of two values, with +0 above -0. If either is NaN, so is the result.
    #[types(T = [all])]
    #[reduce(reorderable)]
    pub fn maximum<T>(a: T, b: T) -> T {
        a.maximum(b)
    }

    /// The smaller of two values, with -0 below +0. If either is NaN, so is the result.
    #[types(T = [all])]
    #[reduce(reorderable)]
    pub fn minimum<T>(a: T, b: T) -> T {
        a.minimum(b)
    }

    /// The larger of two values, with +0 above -0. If one is NaN, it is the other.
    #[types(T = [all])]
    #[reduce(reorderable)]
    pub fn fmax<T>(a: T, b: T) -> T {
        a.max(b)
    }

    /// The smaller of two values, with -0 below +0. If one is NaN, it is the other.
    #[types(T = [all])]
    #[reduce(reorderable)]
    pub fn fmin<T>(a: T, b: T) -> T {
        a.min(b)
    }

    /// The value from `low` to `high` that is nearest to `x`, or `high` if that is below `low`.
    ///
    /// If any of the three is NaN, so is the result.
    #[types(T = [all])]
    pub fn clip<T>(x: T, low: T, high: T) -> T {
        unless_nan(x, unless_nan(low, unless_nan(high, x.clamp(low, high))))
    }

    fn unless_nan<T>(operand: T, result: T) -> T {
        if operand.is_nan() { operand } else { result }
    }
);
