//! The hyperbolic functions, and the circular ones, which are the same a quarter turn away.
//!
//! - sinh z = sinh x cos y + i cosh x sin y
//! - cosh z = cosh x cos y + i sinh x sin y
//! - tanh z = (h (1 + t²) + i t (1 - h²)) / (1 + h²t²), with h = tanh x and t = tan y
//!
//! Where cosh x overflows, the rare path takes it and sinh x as e^x / 2.
//!
//! Measured errors: `sinh` 2.4 and 2.0; `cosh` 2.7 and 2.1; `tanh` 3.8 and 3.3.

use crate::ufunc;

ufunc!(
    use crate::math::complex::arithmetic::swap;
    use crate::math::complex::exponential::far_exp_times;
    use crate::math::complex::polar::{cis, stretch};
    use crate::math::complex::range::is_zero;

    /// The hyperbolic sine.
    #[helper(T = [f32, f64])]
    pub fn sinh<T>(z: Complex<T>) -> Complex<T> {
        let w = sinh_or_cosh(z.re.abs(), z.im, true);
        Complex::new(if z.re.is_sign_negative() { -w.re } else { w.re }, w.im)
    }

    /// The hyperbolic cosine.
    #[helper(T = [f32, f64])]
    pub fn cosh<T>(z: Complex<T>) -> Complex<T> {
        let w = sinh_or_cosh(z.re.abs(), z.im, false);
        if z.re.is_sign_negative() { w.conj() } else { w }
    }

    /// The hyperbolic tangent.
    #[helper(T = [f32, f64])]
    pub fn tanh<T>(z: Complex<T>) -> Complex<T> {
        let x = z.re.abs();
        // At an infinite x the angle hardly matters, so it need not be known.
        let y = if x.is_infinite() && !z.im.is_finite() { 0.0 } else { z.im };
        let (h, t) = (x.tanh(), y.tan());
        let (h_squared, t_squared, bottom) = squares(h, t);
        // 1 - h² cancels unless x is small.
        let (factor, decay) = sech_squared(x, h);
        let (top, decay) =
            if x < 0.5 { (t.mul_add(-h_squared, t), 1.0) } else { (t * factor, decay) };
        let w = Complex::new(h.mul_add(t_squared, h), top).unscale(bottom);
        let re = if is_zero(x) { z.re } else { w.re.copysign(z.re) };
        Complex::new(re, if is_zero(y) { y } else { w.im * decay })
    }

    /// The sine.
    #[helper(T = [f32, f64])]
    pub fn sin<T>(z: Complex<T>) -> Complex<T> {
        swap(sinh(swap(z)))
    }

    /// The cosine.
    #[helper(T = [f32, f64])]
    pub fn cos<T>(z: Complex<T>) -> Complex<T> {
        cosh(swap(z)).conj()
    }

    /// The tangent.
    #[helper(T = [f32, f64])]
    pub fn tan<T>(z: Complex<T>) -> Complex<T> {
        swap(tanh(swap(z)))
    }

    /// Either function of x + iy, for x >= 0.
    fn sinh_or_cosh<T>(x: T, y: T, is_sinh: bool) -> Complex<T> {
        let unit = cis(y);
        let (sinh_x, cosh_x) = (x.sinh(), x.cosh());
        if rare(cosh_x.is_infinite() && x.is_finite()) {
            return far_exp_times(x, unit, -1);
        }
        let (for_re, for_im) = if is_sinh { (sinh_x, cosh_x) } else { (cosh_x, sinh_x) };
        stretch(unit, for_re, for_im)
    }

    /// h², t² and 1 + h²t², for `tanh`.
    // Flush-safe as used there: h <= 1 and |t| < 2^30, so a flushed square is lost beside 1.
    #[flush_safe]
    fn squares<T>(h: T, t: T) -> (T, T, T) {
        let (h_squared, t_squared) = (h * h, t * t);
        (h_squared, t_squared, h_squared.mul_add(t_squared, 1.0))
    }

    /// 1 - h² for h = tanh x, as the factors (1 + h)² and e^-2x.
    // Flush-safe: both are 1 for a tiny x.
    #[flush_safe]
    fn sech_squared<T>(x: T, h: T) -> (T, T) {
        (h.mul_add(h + 2.0, 1.0), (-2.0 * x).exp())
    }
);
