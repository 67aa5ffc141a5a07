//! The logarithm with ten extra bits, and logarithms to any base.
//!
//! With x = 2^e (1 + f) and u = f / (1 + f/2), |u| <= 0.344, ln(1 + f) = u + u^3/12 + u^5 P(u^2).
//! The first two terms keep their rounding errors.
//!
//! Flushing is harmless: u is zero or at least 2^-24, so only the rounding error of u^3 can be
//! subnormal, and that is then lost in a sum with u^3/12 itself.
//!
//! MEASURED log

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
        let (head, tail) = ln_1p_parts(f);
        let high = e.mul_add(T::LN_2, head);
        let low = (e.mul_add(T::LN_2, -high) + head) + e.mul_add(ln_2(x).1, tail);
        let sum = high + low;
        (sum, (high - sum) + low)
    }

    #[flush_safe]
    fn ln_1p_parts<T>(f: T) -> (T, T) {
        let half = 0.5 * f;
        let inverse = 1.0 / (1.0 + half);
        let u = f * inverse;
        let u_low = u.mul_add(-half, f - u) * inverse;

        let square = u * u;
        let cube = square * u;
        let cube_low = u.mul_add(u.mul_add(u, -square), square.mul_add(u, -cube));
        let twelfth = 1.0 / 12.0 as T;
        let head = cube.mul_add(twelfth, u);
        let lost = cube_low.mul_add(twelfth, cube.mul_add(twelfth, u - head));

        let slope = square.mul_add(0.0625, 0.25).mul_add(square, 1.0);
        (head, cube.mul_add(series(square), u_low.mul_add(slope, lost)))
    }

    // (2 atanh(u/2) - u) / u^3 less the rounded 1/12, in u^2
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

    fn series(square: f32) -> f32 {
        horner(square, SERIES_F32)
    }
    fn series(square: f64) -> f64 {
        even_odd(square, SERIES_F64)
    }
);
