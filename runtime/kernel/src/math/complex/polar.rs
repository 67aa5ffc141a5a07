//! Polar coordinates, from the real `hypot`, `atan2` and `sin_cos`.
//!
//! Measured errors: `from_polar` 1.9 and 1.4.

use crate::ufunc;

ufunc!(
    use crate::math::complex::range::is_zero;

    /// The modulus |z|.
    #[helper(T = [f32, f64])]
    pub fn norm<T>(z: Complex<T>) -> T {
        z.re.hypot(z.im)
    }

    /// The argument, in [-π, π].
    #[helper(T = [f32, f64])]
    pub fn arg<T>(z: Complex<T>) -> T {
        z.im.atan2(z.re)
    }

    /// The modulus and the argument.
    #[helper(T = [f32, f64])]
    pub fn to_polar<T>(z: Complex<T>) -> (T, T) {
        (norm(z), arg(z))
    }

    /// cos θ + i sin θ.
    #[helper(T = [f32, f64])]
    pub fn cis<T>(angle: T) -> Complex<T> {
        let (sin, cos) = angle.sin_cos();
        Complex::new(cos, sin)
    }

    /// r (cos θ + i sin θ).
    #[helper(T = [f32, f64])]
    pub fn from_polar<T>(radius: T, angle: T) -> Complex<T> {
        stretch(cis(angle), radius, radius)
    }

    /// Multiplies each part of a point on the unit circle by its own factor.
    ///
    /// As Annex G asks, zero times anything is zero, and an infinity in an unknown direction is
    /// still infinite.
    #[helper(T = [f32, f64])]
    pub fn stretch<T>(unit: Complex<T>, for_re: T, for_im: T) -> Complex<T> {
        let keeps_re = is_zero(for_re) || for_re.is_infinite();
        let cos = if unit.re.is_nan() && keeps_re { 1.0 } else { unit.re };
        let sin = if unit.im.is_nan() && is_zero(for_im) { 1.0 } else { unit.im };
        // The sign of a NaN differs between devices, so it must not reach a zero.
        let sign = if for_im == T::NEG_INFINITY { -1.0 } else { 1.0 };
        let for_im = if is_zero(sin) && !for_im.is_finite() { sign } else { for_im };
        Complex::new(for_re * cos, for_im * sin)
    }

    /// `unit * m * 2^k`, where a part may be in range although `m * 2^k` is not.
    #[helper(T = [f32, f64])]
    pub fn stretch_far<T>(unit: Complex<T>, m: T, k: i32) -> Complex<T> {
        // Of the sine and the cosine, only the sine can be subnormal.
        let (sine, exponent) = unit.im.frexp();
        Complex::new((m * unit.re).ldexp(k), (m * sine).ldexp(k + exponent))
    }
);
