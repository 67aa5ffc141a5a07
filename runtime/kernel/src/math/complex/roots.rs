//! Principal roots, with a cut along the negative real axis.
//!
//! The longer part of √z is t = √((|x| + |z|) / 2) and the other is |y| / 2t, so nothing cancels.
//! The cube root comes from polar coordinates.
//!
//! Measured errors: `sqrt` 1.8 and 1.7; `rsqrt` 1.8 and 1.8; `cbrt` 3.1 and 2.7.

use crate::ufunc;

ufunc!(
    use crate::math::complex::division::sum_of_squares;
    use crate::math::complex::polar::from_polar;
    use crate::math::complex::range::{has_infinite_part, is_extreme, is_zero, rescale};
    use crate::math::real::scale_normal;

    /// The square root, whose real part is not negative.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn sqrt<T>(z: Complex<T>) -> Complex<T> {
        let (long, short) = if rare(is_extreme(z)) {
            extreme_root(z)
        } else {
            let long = (0.5 * (z.re.abs() + sum_of_squares(z.re, z.im).sqrt())).sqrt();
            (long, if long == 0.0 { long } else { z.im.abs() / (long + long) })
        };
        let (re, im) = if z.re.is_sign_negative() { (short, long) } else { (long, short) };
        Complex::new(re, im.copysign(z.im))
    }

    /// `1 / z.sqrt()`: infinite at zero, and zero at infinity.
    #[helper(T = [f32, f64])]
    pub fn rsqrt<T>(z: Complex<T>) -> Complex<T> {
        let (scaled, k) = rescale(z);
        let rough = sqrt(scaled).conj().unscale(scaled.norm());
        // One step of Newton's method, which brings the error well within the bound.
        let residual = (-scaled).mul_add(rough * rough, Complex::new(T::ONE, T::ZERO));
        let root = rough.mul_add(residual.scale(0.5), rough).scale(scale_normal(T::ONE, -k / 2));
        let (re, im) = if has_infinite_part(z) {
            (T::ZERO, T::ZERO)
        } else if is_zero(z.re) && is_zero(z.im) {
            (T::INFINITY, T::ZERO)
        } else {
            (root.re.abs(), root.im)
        };
        Complex::new(re, im.copysign(-z.im))
    }

    /// The cube root, whose argument is within ±π/3.
    #[helper(T = [f32, f64])]
    pub fn cbrt<T>(z: Complex<T>) -> Complex<T> {
        let (scaled, k) = rescale(z);
        from_polar(scaled.norm().cbrt() * scale_normal(T::ONE, k / 3), z.arg() / 3.0)
    }

    /// The sizes of the longer and the shorter part of √z.
    fn extreme_root<T>(z: Complex<T>) -> (T, T) {
        if z.im.is_infinite() {
            return (T::INFINITY, T::INFINITY);
        }
        let (scaled, k) = rescale(z);
        let long = (0.5 * (scaled.re.abs() + scaled.norm())).sqrt() * scale_normal(T::ONE, k / 2);
        (long, z.im.abs() / (long + long))
    }
);
