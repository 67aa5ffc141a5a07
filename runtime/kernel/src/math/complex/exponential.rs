//! e^z, e^z - 1 and 2^z, as a real power times a point on the unit circle.
//!
//! Where the real power overflows or is subnormal, the rare path applies its exponent last, since
//! either part may still be in range. The angle of 2^z is y ln 2, carried as a sum of two floats;
//! for a large y the rare path reduces it exactly.
//!
//! Measured errors: `exp` 2.6 and 2.0; `exp_m1` 2.4 and 2.4; `exp2` 2.6 and 2.2.

use crate::ufunc;

ufunc!(
    use crate::math::complex::polar::{cis, stretch, stretch_far};
    use crate::math::real::{exp_parts, half_pi, ln_2, two_product, two_sum};

    /// e^z.
    #[helper(T = [f32, f64])]
    pub fn exp<T>(z: Complex<T>) -> Complex<T> {
        exp_times(z.re, cis(z.im))
    }

    /// e^z - 1, accurate near zero.
    #[helper(T = [f32, f64])]
    pub fn exp_m1<T>(z: Complex<T>) -> Complex<T> {
        let unit = cis(z.im);
        let power = exp_times(z.re, unit);
        // e^x cos y - 1 = (e^x - 1) cos y - (1 - cos y).
        let near = z.re.exp_m1().mul_add(unit.re, -versine(unit));
        Complex::new(if z.re.abs() < 2.0 { near } else { power.re - 1.0 }, power.im)
    }

    /// 2^z.
    #[helper(T = [f32, f64])]
    pub fn exp2<T>(z: Complex<T>) -> Complex<T> {
        // The square of `low` is negligible, so turning by it takes one step.
        let (high, low) = times_ln_2(z.im);
        let (sin, cos) = high.sin_cos();
        let unit = Complex::new(low.mul_add(-sin, cos), low.mul_add(cos, sin));
        let unit = if z.im == 0.0 { Complex::new(T::ONE, z.im) } else { unit };

        let radius = z.re.exp2();
        if rare(is_misleading(radius, z.re, unit)) {
            let x = z.re.clamp(-limit(z.re), limit(z.re));
            return stretch_far(unit, x.fract().exp2(), x as i32);
        }
        stretch(unit, radius, radius)
    }

    /// `unit * e^x * 2^k`, for a finite `x` whose power may be out of range.
    #[helper(T = [f32, f64])]
    pub fn far_exp_times<T>(x: T, unit: Complex<T>, k: i32) -> Complex<T> {
        let (m, exponent) = exp_parts(x.clamp(-limit(x), limit(x)), T::ZERO);
        stretch_far(unit, m, exponent + k)
    }

    fn exp_times<T>(x: T, unit: Complex<T>) -> Complex<T> {
        let radius = x.exp();
        if rare(is_misleading(radius, x, unit)) {
            return far_exp_times(x, unit, 0);
        }
        stretch(unit, radius, radius)
    }

    /// Whether `stretch` would go wrong because `radius`, a power of `x`, is out of range.
    fn is_misleading<T>(radius: T, x: T, unit: Complex<T>) -> bool {
        x.is_finite() && (radius.is_infinite() || radius.is_subnormal() || unit.re.is_nan())
    }

    /// An exponent whose power overflows even when multiplied by the least subnormal.
    fn limit<T>(_like: T) -> T {
        (3 * T::MAX_EXP) as T
    }

    /// 1 - cos y, without cancellation.
    fn versine<T>(unit: Complex<T>) -> T {
        if unit.re > 0.75 { unit.im * unit.im / (1.0 + unit.re) } else { 1.0 - unit.re }
    }

    /// y ln 2 as a sum of two floats, modulo 2π.
    fn times_ln_2<T>(y: T) -> (T, T) {
        if rare(y.abs() > (1_u32 << (T::MANTISSA_DIGITS / 2)) as T && y.is_finite()) {
            let (turns, rest) = fraction_of_turn(y);
            let (high, lost) = two_product(turns, T::TAU);
            return (high, lost + rest * T::TAU + turns * (4.0 * half_pi(y).1));
        }
        let (high, lost) = two_product(y, T::LN_2);
        (high, y.mul_add(ln_2(y).1, lost))
    }

    /// y ln 2 / 2π modulo 1, as a sum. Each product with a digit is exact, and sheds whole turns.
    fn fraction_of_turn<T>(y: T) -> (T, T) {
        let (mut high, mut low) = (T::ZERO, T::ZERO);
        let mut weight = y;
        let mut place = 0;
        while weight.abs() > T::EPSILON / 256.0 {
            weight *= 1.0 / (1 << 24) as T;
            let (product, lost) = two_product(weight, TURNS_PER_DOUBLING[place] as T);
            let (term, term_error) = two_sum(product.fract(), lost.fract());
            let (sum, sum_error) = two_sum(high, term);
            high = sum.fract();
            low += term_error + sum_error;
            place += 1;
        }
        (high, low)
    }

    // ln 2 / 2π in base 2^24, after the point.
    const TURNS_PER_DOUBLING: [u32; 46] = [
        0x001c3dc9, 0x008f7e96, 0x009bbb2d, 0x0082160b, 0x00957fbc, 0x00f76384, 0x00efb347,
        0x0052570d, 0x00875c80, 0x004ebaa7, 0x00e3f29d, 0x00ba19bf, 0x0026d22f, 0x0092057d,
        0x0072dbf6, 0x002fb884, 0x0040e536, 0x00cc0835, 0x00bad48c, 0x003fea6b, 0x00a432f1,
        0x00cd544d, 0x00633b59, 0x00f036cf, 0x00124345, 0x006f7646, 0x008a7d5a, 0x000900ab,
        0x00d7a3e7, 0x0008effc, 0x00572f1c, 0x007c17fb, 0x007f82ec, 0x00188aa3, 0x0023d9dc,
        0x00c27116, 0x009d408a, 0x000abab4, 0x003090d7, 0x001549ee, 0x00dd67cd, 0x00178b41,
        0x008a3a2c, 0x006958e8, 0x0094f98a, 0x00463a97,
    ];
);
