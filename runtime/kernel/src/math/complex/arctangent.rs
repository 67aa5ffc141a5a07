//! The inverse tangent, circular and hyperbolic.
//!
//! atanh z = ¼ ln(1 + 4x / |1 - z|²) + ½ i atan2(2y, 1 - |z|²) in the first quadrant.
//!
//! Measured errors: `atanh` 2.9 and 2.8.

use crate::ufunc;

ufunc!(
    use crate::math::complex::arithmetic::swap;
    use crate::math::complex::range::{has_infinite_part, is_huge, is_tiny, is_zero};

    /// The inverse hyperbolic tangent, with cuts on the real axis outside (-1, 1).
    #[helper(T = [f32, f64])]
    pub fn atanh<T>(z: Complex<T>) -> Complex<T> {
        let (x, y) = (z.re.abs(), z.im.abs());
        let (re, im) = if rare(is_huge(x) || is_huge(y)) {
            near_infinity(Complex::new(x, y))
        } else if rare(is_tiny(y) && x == 1.0) {
            (0.5 * (T::LN_2 - y.ln()), T::FRAC_PI_4)
        } else {
            let (distance, inside) = quarter_square_and_half_gap(x, y);
            (0.25 * (x / distance).ln_1p(), 0.5 * y.atan2(inside))
        };
        // On the imaginary axis the real part is zero even if y is NaN.
        Complex::new(if is_zero(x) { z.re } else { re.copysign(z.re) }, im.copysign(z.im))
    }

    /// The inverse tangent, with cuts on the imaginary axis outside (-i, i).
    #[helper(T = [f32, f64])]
    pub fn atan<T>(z: Complex<T>) -> Complex<T> {
        swap(atanh(swap(z)))
    }

    /// |1 - z|² / 4 and (1 - |z|²) / 2.
    // Flush-safe: a tiny x is lost beside 1, and a tiny y beside 1 - x, which is then not zero.
    #[flush_safe]
    fn quarter_square_and_half_gap<T>(x: T, y: T) -> (T, T) {
        let run = 1.0 - x;
        (0.25 * y.mul_add(y, run * run), 0.5 * y.mul_add(-y, x.mul_add(-x, 1.0)))
    }

    /// The parts of 1/z + iπ/2, for a huge z in the first quadrant.
    fn near_infinity<T>(z: Complex<T>) -> (T, T) {
        if has_infinite_part(z) {
            return (0.0, if z.im.is_nan() { z.im } else { T::FRAC_PI_2 });
        }
        let half = z.scale(0.5).norm();
        (0.25 * z.re / half / half, if half.is_nan() { half } else { T::FRAC_PI_2 })
    }
);
