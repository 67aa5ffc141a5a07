//! Extremes and midpoints.

use crate::ufunc;

ufunc!(
    /// The smaller of two values, with -0 below +0. If one is NaN, it is the other.
    #[helper(T = [f32, f64])]
    pub fn min<T>(a: T, b: T) -> T {
        let smaller = if b < a { b } else { a };
        // Equal values differ at most in the sign of a zero.
        let smaller = if a == b { T::from_bits(a.to_bits() | b.to_bits()) } else { smaller };
        if a.is_nan() { b } else { smaller }
    }

    /// The larger of two values, with +0 above -0. If one is NaN, it is the other.
    #[helper(T = [f32, f64])]
    pub fn max<T>(a: T, b: T) -> T {
        let larger = if b > a { b } else { a };
        let larger = if a == b { T::from_bits(a.to_bits() & b.to_bits()) } else { larger };
        if a.is_nan() { b } else { larger }
    }

    /// The smaller of two values, with -0 below +0. If either is NaN, so is the result.
    #[helper(T = [f32, f64])]
    pub fn minimum<T>(a: T, b: T) -> T {
        // The two differ only for zeros and NaN, which keep their sign or stay NaN under `|`.
        let (one, other) = (if a < b { a } else { b }, if b < a { b } else { a });
        T::from_bits(one.to_bits() | other.to_bits())
    }

    /// The larger of two values, with +0 above -0. If either is NaN, so is the result.
    #[helper(T = [f32, f64])]
    pub fn maximum<T>(a: T, b: T) -> T {
        // As in `minimum`, but the result is negative only if both are.
        let (one, other) = (if a > b { a } else { b }, if b > a { b } else { a });
        let (one, other) = (one.to_bits(), other.to_bits());
        T::from_bits((one | other) ^ ((one ^ other) & (-T::ZERO).to_bits()))
    }

    /// The value from `low` to `high` that is nearest to `x`, or NaN if `x` is NaN.
    ///
    /// A NaN bound is ignored, and `high` wins if it is below `low`.
    #[helper(T = [f32, f64])]
    pub fn clamp<T>(x: T, low: T, high: T) -> T {
        let raised = if x < low { low } else { x };
        if raised > high { high } else { raised }
    }

    /// The correctly rounded mean. It never overflows.
    #[helper(T = [f32, f64])]
    pub fn midpoint<T>(a: T, b: T) -> T {
        // Halving first would lose the last bit of a tiny operand.
        let sum = a + b;
        if sum.is_finite() { 0.5 * sum } else { 0.5 * a + 0.5 * b }
    }
);
