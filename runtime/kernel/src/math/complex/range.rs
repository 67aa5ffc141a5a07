//! Classification of values, and the range in which the textbook formulas are safe.
//!
//! A part is *moderate* if it is zero or within 2^±39 (`f32`) or 2^±330 (`f64`). Products of two
//! such parts and their rounding errors are zero or normal, so the common paths need no scaling and
//! are flush-safe. NaN counts as moderate, because it passes through them unaided.

use crate::ufunc;

ufunc!(
    use crate::math::real::{is_positive_below, scale_normal, sorted_magnitudes};

    /// Whether either part is NaN.
    #[helper(T = [f32, f64])]
    pub fn is_nan<T>(z: Complex<T>) -> bool {
        z.re.is_nan() || z.im.is_nan()
    }

    /// Whether a part is infinite and neither is NaN.
    #[helper(T = [f32, f64])]
    pub fn is_infinite<T>(z: Complex<T>) -> bool {
        has_infinite_part(z) && !is_nan(z)
    }

    /// Whether both parts are finite.
    #[helper(T = [f32, f64])]
    pub fn is_finite<T>(z: Complex<T>) -> bool {
        z.re.is_finite() && z.im.is_finite()
    }

    /// Whether both parts are normal.
    #[helper(T = [f32, f64])]
    pub fn is_normal<T>(z: Complex<T>) -> bool {
        z.re.is_normal() && z.im.is_normal()
    }

    /// Whether `z` is an infinity in the sense of Annex G, where the other part may be NaN.
    #[helper(T = [f32, f64])]
    pub fn has_infinite_part<T>(z: Complex<T>) -> bool {
        z.re.is_infinite() || z.im.is_infinite()
    }

    /// `x == 0`, by a test that never flushes.
    #[helper(T = [f32, f64])]
    pub fn is_zero<T>(x: T) -> bool {
        x.abs().to_bits() == 0
    }

    /// Whether `x` is too large to be moderate.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn is_huge<T>(x: T) -> bool {
        x.abs() > scale_normal(T::ONE, moderate_exponent(x))
    }

    /// Whether `x` is too small to be moderate.
    #[helper(T = [f32, f64])]
    pub fn is_tiny<T>(x: T) -> bool {
        is_positive_below(x.abs(), scale_normal(T::ONE, -moderate_exponent(x)))
    }

    /// Whether either part is not moderate.
    #[helper(T = [f32, f64])]
    pub fn is_extreme<T>(z: Complex<T>) -> bool {
        is_huge(z.re) || is_huge(z.im) || is_tiny(z.re) || is_tiny(z.im)
    }

    /// `(w, k)` such that z = w 2^k and |w| neither overflows nor is subnormal.
    ///
    /// `k` is a multiple of 6, so that roots can undo it, and zero if the longer part is moderate.
    #[helper(T = [f32, f64])]
    pub fn rescale<T>(z: Complex<T>) -> (Complex<T>, i32) {
        let (_, long) = sorted_magnitudes(z.re, z.im);
        let k = 60 * (is_huge(long) as i32 - is_tiny(long) as i32);
        (z.scale(scale_normal(T::ONE, -k)), k)
    }

    fn moderate_exponent<T>(_like: T) -> i32 {
        if T::MANTISSA_DIGITS > 24 { 330 } else { 39 }
    }
);
