//! Powers.
//!
//! A power magnifies rounding errors, so these have their own bounds. They are measured, in ULP of
//! the larger part, and hold where the modulus of the result is finite.
//!
//! | Method | Computed as | Bound |
//! |---|---|---|
//! | `powc`, `powf` | e^(w ln z) | 4 + 4 \|w ln z\| |
//! | `expf` | b^x cis(y ln b) | 4 + 4 \|z ln b\| |
//! | `powi`, `powu` | repeated squaring, exact for small Gaussian integers | 4 + 3 \|n\| |

use crate::ufunc;

ufunc!(
    use crate::math::complex::exponential::far_exp_times;
    use crate::math::complex::polar::{cis, stretch};
    use crate::math::complex::range::is_zero;

    /// The principal value of z^w. It is 1 if `w` is zero, whatever `z` is.
    #[helper(T = [f32, f64])]
    pub fn powc<T>(z: Complex<T>, w: Complex<T>) -> Complex<T> {
        let power = (w * z.ln()).exp();
        if is_zero(w.re) && is_zero(w.im) { Complex::new(1.0, 0.0) } else { power }
    }

    /// The principal value of `z` to a real power. It is 1 if that is zero, whatever `z` is.
    #[helper(T = [f32, f64])]
    pub fn powf<T>(z: Complex<T>, exponent: T) -> Complex<T> {
        let power = z.ln().scale(exponent).exp();
        if is_zero(exponent) { Complex::new(1.0, 0.0) } else { power }
    }

    /// A real base to the power `z`.
    #[helper(T = [f32, f64])]
    pub fn expf<T>(z: Complex<T>, base: T) -> Complex<T> {
        let (radius, exponent) = (base.powf(z.re), z.scale(base.ln()));
        let unit = cis(exponent.im);
        if rare(radius.is_infinite() && exponent.re.is_finite()) {
            return far_exp_times(exponent.re, unit, 0);
        }
        stretch(unit, radius, radius)
    }

    /// `z` to a whole power.
    #[helper(T = [f32, f64])]
    pub fn powi<T>(z: Complex<T>, n: i32) -> Complex<T> {
        let power = powu(z, n.unsigned_abs());
        if rare(n < 0 && !is_invertible(power)) {
            // Inverting first is less accurate, but stays in range if the result does.
            return by_loop(z.recip(), n.unsigned_abs(), 0);
        }
        if n < 0 { power.recip() } else { power }
    }

    /// `z` to a whole power that is not negative.
    #[helper(T = [f32, f64])]
    pub fn powu<T>(z: Complex<T>, n: u32) -> Complex<T> {
        // Exponents below 16 need only these steps, which vectorise.
        const UNROLLED_BITS: u32 = 3;

        let mut power = if rare(n >> UNROLLED_BITS > 1) { by_loop(z, n, UNROLLED_BITS) } else { z };
        for bit in (0..UNROLLED_BITS).rev() {
            if n >> bit > 1 {
                power = append_bit(power, z, n >> bit);
            }
        }
        if n == 0 { Complex::new(1.0, 0.0) } else { power }
    }

    /// `z` to the power `n >> skipped`, which is not zero.
    fn by_loop<T>(z: Complex<T>, n: u32, skipped: u32) -> Complex<T> {
        let mut power = z;
        let mut bit = n.ilog2();
        while bit > skipped {
            bit -= 1;
            power = append_bit(power, z, n >> bit);
        }
        power
    }

    /// z^n, given z^(n / 2).
    fn append_bit<T>(power: Complex<T>, z: Complex<T>, n: u32) -> Complex<T> {
        let square = power * power;
        if n & 1 == 1 { square * z } else { square }
    }

    fn is_invertible<T>(z: Complex<T>) -> bool {
        z.is_finite() && (z.re.is_normal() || z.im.is_normal())
    }
);
