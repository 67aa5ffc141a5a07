//! √(x² + y²) without undue overflow or underflow.
//!
//! Both sides are scaled so that the longer lies in [2, 4), and the square root is corrected by its
//! exact residual. Only sides near the subnormal range take the rare path.
//!
//! Measured error: under 0.8 ULP for both types, at subnormal results.

use crate::ufunc;

ufunc!(
    use crate::math::real::scaling::{is_positive_below, normalizer, rough_recip, sorted_magnitudes};

    /// The length of the vector (x, y). An infinite side outweighs a NaN.
    #[helper(T = [f32, f64])]
    pub fn hypot<T>(x: T, y: T) -> T {
        let (short, long) = sorted_magnitudes(x, y);
        let tiny = T::EPSILON * T::EPSILON;
        if rare(is_positive_below(long, T::MIN_POSITIVE / tiny)) {
            length(short * (1.0 / tiny), long * (1.0 / tiny)) * tiny
        } else if is_positive_below(long, T::INFINITY) {
            length(short, long)
        } else if short.to_bits() == T::INFINITY.to_bits() {
            short
        } else {
            long
        }
    }

    // Flush-safe: a short side that is subnormal, before or after scaling or squaring, is too
    // short to move the result off the long one.
    #[flush_safe]
    fn length<T>(short: T, long: T) -> T {
        let scale = normalizer(long);
        let (a, b) = (long * scale, short * scale);
        let a_squared = a * a;
        let root = b.mul_add(b, a_squared).sqrt();
        let root_squared = root * root;
        let lost = a.mul_add(a, -a_squared) - root.mul_add(root, -root_squared);
        let residual = b.mul_add(b, a_squared - root_squared) + lost;
        // Halved, because the normalizer of the scale is 2 / scale.
        let corrected = residual.mul_add(0.25 * rough_recip(root), 0.5 * root);
        corrected * normalizer(scale)
    }
);
