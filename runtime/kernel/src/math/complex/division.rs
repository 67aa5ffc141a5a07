//! Quotients and reciprocals.
//!
//! z / w = z conj(w) / |w|², with the products of the numerator summed as if exactly, so that each
//! part is accurate by itself and z / z is 1. If a part of an operand is not moderate, the rare
//! path does the same with all four exponents kept aside.
//!
//! Zeros, infinities and NaN give what they give in NumPy, which divides through by the longer part
//! of w (Smith's method).
//!
//! Measured errors: `div` 2.8 and 3.1; `recip` 2.3 and 2.3.

use crate::ufunc;

ufunc!(
    use crate::math::complex::range::{is_extreme, is_zero};
    use crate::math::real::scale_normal;

    /// The quotient `z / w`.
    #[helper(T = [f32, f64])]
    pub fn div<T>(z: Complex<T>, w: Complex<T>) -> Complex<T> {
        // Turn both by -i if that makes the divisor's real part the longer one.
        let is_steep = w.im.abs().to_bits() > w.re.abs().to_bits();
        let (a, b) = if is_steep { (z.im, -z.re) } else { (z.re, z.im) };
        let (c, d) = if is_steep { (w.im, -w.re) } else { (w.re, w.im) };
        // Taking that part's sign out of the sums gives their zeros the signs that NumPy's have.
        let (long, short) = (c.abs(), if c.is_sign_negative() { -d } else { d });

        if rare(is_extreme(z) || is_extreme(w) || is_zero(long)) {
            if is_zero(long) {
                return z.unscale(long);
            }
            let quotient = divide_extreme(a, b, long, short);
            return if c.is_sign_negative() { -quotient } else { quotient };
        }
        let numerator = Complex::new(dot(a, long, b, short), dot(b, long, -a, short));
        numerator.unscale(sum_of_squares(long, short).copysign(c))
    }

    /// `1 / z`, with the signs of `z.conj()`. As in NumPy and `num-complex`, zero gives NaN.
    #[helper(T = [f32, f64])]
    pub fn recip<T>(z: Complex<T>) -> Complex<T> {
        if rare(is_extreme(z)) {
            let quotient = div(Complex::new(T::ONE, T::ZERO), z);
            return Complex::new(quotient.re.copysign(z.re), quotient.im.copysign(-z.im));
        }
        z.conj().unscale(sum_of_squares(z.re, z.im))
    }

    /// a² + b², for moderate arguments.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn sum_of_squares<T>(a: T, b: T) -> T {
        a.mul_add(a, b * b)
    }

    /// ab + cd within 1.5 ULP even where it cancels, for moderate arguments.
    #[flush_safe]
    fn dot<T>(a: T, b: T, c: T, d: T) -> T {
        let rounded = c * d;
        a.mul_add(b, rounded) - c.mul_add(-d, rounded)
    }

    /// (a + ib) / (long + i short), for a positive `long` of at least `|short|`.
    fn divide_extreme<T>(a: T, b: T, long: T, short: T) -> Complex<T> {
        if !(a.is_finite() && b.is_finite() && long.is_finite()) {
            let ratio = short / long;
            return Complex::new(a + b * ratio, b - a * ratio).unscale(long + short * ratio);
        }
        let (x, y, c, d) = (split(a), split(b), split(long), split(short));
        let norm = wide_dot(c, c, d, d);
        let re = wide_dot(x, c, y, d);
        let im = wide_dot(y, c, (-x.0, x.1), d);
        Complex::new((re.0 / norm.0).ldexp(re.1 - norm.1), (im.0 / norm.0).ldexp(im.1 - norm.1))
    }

    /// `frexp`, but zero has an exponent below all others.
    fn split<T>(x: T) -> (T, i32) {
        let (mantissa, exponent) = x.frexp();
        (mantissa, if is_zero(x) { -8 * T::MAX_EXP } else { exponent })
    }

    /// `dot` of numbers held as mantissas and exponents.
    // Flush-safe: no term is scaled further than it takes to make it negligible.
    #[flush_safe]
    fn wide_dot<T>(a: (T, i32), b: (T, i32), c: (T, i32), d: (T, i32)) -> (T, i32) {
        let (first, second) = (a.1 + b.1, c.1 + d.1);
        let exponent = first.max(second);
        let left = a.0 * scale_normal(T::ONE, (first - exponent).max(-64));
        let right = c.0 * scale_normal(T::ONE, (second - exponent).max(-64));
        (dot(left, b.0, right, d.0), exponent)
    }
);
