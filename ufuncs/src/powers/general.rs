//! The loops of `power`, for any exponent.

use crate::ufunc;

ufunc!(
    /// `base` to the power `exponent`.
    ///
    /// Integers wrap, and a negative exponent gives the truncated quotient, which is 0 unless the
    /// base is 1 or -1. A complex base is multiplied out for whole exponents below 100 in size,
    /// and the error is then within `4 + 3 |exponent|` ULP of the larger part; otherwise it is
    /// within `4 + 4 |exponent * log(base)|`.
    ///
    /// For a float or complex base, an exponent that is the number 2, 0.5 or -1, and not an array,
    /// gives `square`, `sqrt` or `reciprocal`.
    #[types(T = [int])]
    pub fn power<T>(base: T, exponent: T) -> T {
        if exponent < 0 && base.abs() != 1 {
            return 0;
        }
        let count = if exponent < 0 { exponent & 1 } else { exponent };
        let low = base.pow(count as u32);
        let high = (count >> 32) as u32;
        if rare(high != 0) { low * base.pow(u32::MAX).wrapping_mul(base).pow(high) } else { low }
    }
    #[types(T = [float])]
    pub fn power<T>(base: T, exponent: T) -> T {
        base.powf(exponent)
    }
    #[types(T = [f32, f64])]
    pub fn power<T>(base: Complex<T>, exponent: Complex<T>) -> Complex<T> {
        let zero = Complex::new(0.0, 0.0);
        if base == zero && exponent != zero {
            if exponent.re > 0.0 { zero } else { Complex::new(T::NAN, T::NAN) }
        } else if exponent.im == 0.0 && exponent.re.fract() == 0.0 && exponent.re.abs() < 100.0 {
            base.powi(exponent.re as i32)
        } else {
            base.powc(exponent)
        }
    }
);
