//! Logarithms, with a cut along the negative real axis.
//!
//! ln z = ½ ln(1 + d) + i arg z, where d = x² + y² - 1 is summed from exact squares, so that the
//! real part stays accurate on the unit circle. For ln(1 + z), d = x² + y² + 2x.
//!
//! Measured errors: `ln` 2.2 and 1.8; `log2` 2.9 and 2.5; `log10` 3.3 and 2.5; `log` 3.4 and 2.8;
//! `ln_1p` 2.9 and 2.7.

use crate::ufunc;

ufunc!(
    use crate::math::complex::division::sum_of_squares;
    use crate::math::complex::range::{is_extreme, rescale};
    use crate::math::real::{ln_sum, sorted_magnitudes};

    /// The natural logarithm, whose imaginary part is in [-π, π].
    #[helper(T = [f32, f64])]
    pub fn ln<T>(z: Complex<T>) -> Complex<T> {
        let re = if rare(is_extreme(z)) {
            extreme_ln_modulus(z)
        } else {
            half_ln(sum_of_squares(z.re, z.im), squares_plus(z, -T::ONE))
        };
        Complex::new(re, z.arg())
    }

    /// ln(1 + z), accurate near zero.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn ln_1p<T>(z: Complex<T>) -> Complex<T> {
        let shifted = Complex::new(1.0 + z.re, z.im);
        let re = if rare(is_extreme(z)) {
            extreme_ln_1p_modulus(z)
        } else {
            half_ln(sum_of_squares(shifted.re, z.im), squares_plus(z, 2.0 * z.re))
        };
        Complex::new(re, shifted.arg())
    }

    /// The logarithm to base 2.
    #[helper(T = [f32, f64])]
    pub fn log2<T>(z: Complex<T>) -> Complex<T> {
        ln(z).scale(T::LOG2_E)
    }

    /// The logarithm to base 10.
    #[helper(T = [f32, f64])]
    pub fn log10<T>(z: Complex<T>) -> Complex<T> {
        ln(z).scale(T::LOG10_E)
    }

    /// The logarithm to a real base.
    #[helper(T = [f32, f64])]
    pub fn log<T>(z: Complex<T>, base: T) -> Complex<T> {
        ln(z).unscale(base.ln())
    }

    /// ½ ln n, given n and n - 1, both accurate and both made of moderate parts.
    #[flush_safe]
    fn half_ln<T>(n: T, excess: T) -> T {
        let sum = 1.0 + excess;
        let (high, low) = if excess < -0.5 { (n, T::ZERO) } else { (sum, excess - (sum - 1.0)) };
        if n == 0.0 { T::NEG_INFINITY } else { 0.5 * ln_sum(high, low) }
    }

    /// x² + y² + addend within 2 ULP even where it cancels, for moderate arguments.
    #[flush_safe]
    fn squares_plus<T>(z: Complex<T>, addend: T) -> T {
        let (short, long) = sorted_magnitudes(z.re, z.im);
        let (small, big) = (short * short, long * long);
        let sum = big + small;
        let sum_error = (big - sum) + small;

        let (first, second) = (long.mul_add(long, -big), short.mul_add(short, -small));
        let errors = first + second;
        let from_second = errors - first;
        let rest = (first - (errors - from_second)) + (second - from_second);
        // Each of these sums is exact if the next one cancels.
        (((sum + addend) + sum_error) + errors) + rest
    }

    /// ln |z|, if a part is huge or tiny. Near the unit circle, a tiny part matters only beside 1.
    fn extreme_ln_modulus<T>(z: Complex<T>) -> T {
        let (short, long) = sorted_magnitudes(z.re, z.im);
        if long == 1.0 {
            return 0.5 * short * short;
        }
        let (scaled, k) = rescale(z);
        (k as T).mul_add(T::LN_2, scaled.norm().ln())
    }

    /// ln |1 + z|, if a part is huge or tiny.
    fn extreme_ln_1p_modulus<T>(z: Complex<T>) -> T {
        if z.re > -0.5 && z.l1_norm() < 4.0 {
            // The terms can cancel only if x is the tiny part, and then x² is negligible.
            return 0.5 * z.im.mul_add(z.im, z.re.mul_add(z.re, 2.0 * z.re)).ln_1p();
        }
        extreme_ln_modulus(Complex::new(1.0 + z.re, z.im))
    }
);
