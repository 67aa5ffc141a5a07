//! e^x - 1.
//!
//! With x = n ln 2 + r and |r| <= 0.347, the result is (2^n - 1 + 2^n r) + 2^n r^2 P(r). The first
//! sum cancels, so its rounding errors are recovered. Results near overflow take the rare path.
//!
//! Flushing is harmless: a tiny x is returned as it is, and any other keeps all terms normal.
//!
//! Measured error: under 1.1 ULP for both types.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::constants::ln_2;
    use crate::math::real::exponential::reduce_by_ln_2;

    /// e^x - 1, accurate near zero.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn exp_m1<T>(x: T) -> T {
        if rare(x > (T::MAX_EXP - 3) as T * T::LN_2) {
            return x.exp();
        }
        let (high, low) = exp_m1_parts(if x < -40.0 { -40.0 } else { x });
        if x.abs() < T::EPSILON / 4.0 { x } else { high + low }
    }

    /// e^x - 1 as a sum whose second term is up to a sixth of the first, if e^x is well in range.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn exp_m1_parts<T>(x: T) -> (T, T) {
        let (n, power, head) = reduce_by_ln_2(x);
        let correction = n * -ln_2(x).1;
        let r = head + correction;
        let tail = (r * r).mul_add(series(r), correction);
        let offset = power - 1.0;
        let high = power.mul_add(head, offset);
        let lost = power.mul_add(head, offset - high) + (power - (offset + 1.0));
        (high, power.mul_add(tail, lost))
    }

    // (e^r - 1 - r) / r^2
    const SERIES_F32: [f32; 5] = [0.49999997, 0.16666543, 0.041667502, 0.008366555, 0.001386463];
    const SERIES_F64: [f64; 11] = [
        0.5,
        0.16666666666666677,
        0.04166666666666661,
        0.008333333333321436,
        0.0013888888888923794,
        0.00019841269886601315,
        2.4801587237594765e-5,
        2.755724373438591e-6,
        2.7557352784817883e-7,
        2.5109203788938963e-8,
        2.0889552875110686e-9,
    ];

    fn series(r: f32) -> f32 {
        horner(r, SERIES_F32)
    }
    fn series(r: f64) -> f64 {
        even_odd(r, SERIES_F64)
    }
);
