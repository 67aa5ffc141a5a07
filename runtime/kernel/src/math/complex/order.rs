//! Extremes in lexicographic order: real parts first, then imaginary ones.

use crate::ufunc;

ufunc!(
    /// The smaller of two values, or `a` if they are equal. If one is NaN, it is the other.
    #[helper(T = [f32, f64])]
    pub fn min<T>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
        if !b.is_nan() && (a.is_nan() || b < a) { b } else { a }
    }

    /// The larger of two values, or `a` if they are equal. If one is NaN, it is the other.
    #[helper(T = [f32, f64])]
    pub fn max<T>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
        if !b.is_nan() && (a.is_nan() || b > a) { b } else { a }
    }

    /// The smaller of two values, or the first that is NaN.
    #[helper(T = [f32, f64])]
    pub fn minimum<T>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
        if !a.is_nan() && (b.is_nan() || b < a) { b } else { a }
    }

    /// The larger of two values, or the first that is NaN.
    #[helper(T = [f32, f64])]
    pub fn maximum<T>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
        if !a.is_nan() && (b.is_nan() || b > a) { b } else { a }
    }

    /// `z` raised to `low` and then lowered to `high`. A NaN `z` stays; a NaN bound is ignored.
    #[helper(T = [f32, f64])]
    pub fn clamp<T>(z: Complex<T>, low: Complex<T>, high: Complex<T>) -> Complex<T> {
        if z.is_nan() { z } else { min(max(z, low), high) }
    }
);
