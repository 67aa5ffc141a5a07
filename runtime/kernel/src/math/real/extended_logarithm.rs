//! The logarithm with extra bits, and logarithms to any base.
//!
//! With x = 2^e (1 + f) and u = f / (1 + f/2), |u| <= 0.344, ln(1 + f) = u + uw, where
//! w = u^2/12 + u^4 P(u^2). The rounding errors of u, w and their combination are recovered.
//!
//! Flushing is harmless: u is zero or at least 2^-24, so a term can be subnormal only when uw,
//! above 2^-76, is itself part of the low sum and swamps it.
//!
//! Measured error: under 0.51 ULP for `log` in both types.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::constants::ln_2;
    use crate::math::real::logarithm::split_exponent;
    use crate::math::real::scaling::is_positive_below;

    /// The logarithm of `x` to the given base.
    // Flush-safe: logarithms are zero or between 2^-24 and 104 in magnitude.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn log<T>(x: T, base: T) -> T {
        let regular = is_positive_below(x, T::INFINITY) && is_positive_below(base, T::INFINITY);
        if rare(!regular || base == 1.0) {
            return x.ln() / base.ln();
        }
        let (top, top_low) = ln_parts(x);
        let (bottom, bottom_low) = ln_parts(base);
        let inverse = 1.0 / bottom;
        let quotient = top * inverse;
        let remainder = quotient.mul_add(-bottom, top) + quotient.mul_add(-bottom_low, top_low);
        remainder.mul_add(inverse, quotient).copysign(quotient)
    }

    /// ln x rounded, and most of what the rounding lost, for a positive finite `x`.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn ln_parts<T>(x: T) -> (T, T) {
        let (e, f) = split_exponent(x);
        let (high, low) = ln_terms(e, f, true);
        let sum = high + low;
        (sum, (high - sum) + low)
    }

    /// ln(2^e (1 + f)) as a sum whose second term is a few last places of the first. The first alone
    /// is right for special values. The sum has 11 extra bits if `is_full`, and otherwise 6.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn ln_terms<T>(e: T, f: T, is_full: bool) -> (T, T) {
        let u = f / f.mul_add(0.5, 1.0);
        let remainder = u.mul_add(-0.5 * f, f - u);

        let (z, twelfth) = (u * u, 1.0 / 12.0 as T);
        let rest =
            if is_full { z.mul_add(series(z), u.mul_add(u, -z) * twelfth) } else { z * series(z) };
        let w = z.mul_add(twelfth, rest);

        // All that does not depend on w is summed meanwhile.
        let head = e.mul_add(T::LN_2, u);
        let small = e.mul_add(ln_2(f).1, e.mul_add(T::LN_2, -head) + u);
        let high = u.mul_add(w, head);
        let low = remainder.mul_add(slope(u), small) + u.mul_add(w, head - high);
        (high, if is_full { u.mul_add(z.mul_add(twelfth, -w) + rest, low) } else { low })
    }

    // 1 / (1 + u/2): what the logarithm gains per unit of the division's remainder.
    const SLOPE_F32: [f32; 3] = [1.0, -0.51129186, 0.25564593];
    const SLOPE_F64: [f64; 4] =
        [0.9998883365102965, -0.49994416825514826, 0.25755622908056836, -0.12877811454028415];

    fn slope(u: f32) -> f32 {
        horner(u, SLOPE_F32)
    }
    fn slope(u: f64) -> f64 {
        horner(u, SLOPE_F64)
    }

    // (2 atanh(u/2) - u) / u^3 less the rounded 1/12, in z = u^2
    const SERIES_F32: [f32; 4] = [-3.761963e-9, 0.0125001045, 0.0022294833, 0.0004605562];
    const SERIES_F64: [f64; 8] = [
        -2.5005325221397424e-18,
        0.012500000000001954,
        0.002232142856959711,
        0.0004340277860746888,
        8.877820140241511e-5,
        1.878307077589491e-5,
        4.043609294646702e-6,
        1.0110099941421385e-6,
    ];

    fn series(z: f32) -> f32 {
        horner(z, SERIES_F32)
    }
    fn series(z: f64) -> f64 {
        even_odd(z, SERIES_F64)
    }
);
