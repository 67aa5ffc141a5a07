//! The hyperbolic sine, cosine and tangent.
//!
//! With |x| = n ln 2 + r and |r| <= 0.347, the addition formulas give sinh and cosh from 2^n ± 2^-n
//! and polynomials for sinh r and cosh r, with no division. Results near overflow take the rare
//! path.
//!
//! For `f64`, tanh |x| = u / (2 - u) with u = 1 - e^(-2|x|), corrected by the remainder. For `f32`
//! it is a polynomial below 0.7 and 1 - 2 / (e^(2|x|) + 1) above.
//!
//! Flushing is harmless: a tiny x is returned as it is or has cosh 1, and 2^-n stays normal.
//!
//! Measured error: under 1.7 ULP for the `f32` tangent, and 1.0 for all the rest.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::constants::ln_2;
    use crate::math::real::exp_minus_one::exp_m1_parts;
    use crate::math::real::exponential::{half_exp, reduce_by_ln_2};
    use crate::math::real::scaling::{nearest_power, rough_recip};

    /// The hyperbolic sine.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn sinh<T>(x: T) -> T {
        let size = x.abs();
        if rare(is_near_overflow(size)) {
            return half_exp(size).copysign(x);
        }
        let (power, inverse, head, odd, even) = expand(size);
        let (difference, sum) = (power - inverse, power + inverse);
        // The leading terms cancel for n = 1, so their rounding errors are recovered.
        let high = sum.mul_add(head, difference);
        let lost = sum.mul_add(head, difference - high) + ((power - difference) - inverse);
        let twice = high + difference.mul_add(even, sum.mul_add(odd, lost));
        if size < T::EPSILON { x } else { (0.5 * twice).copysign(x) }
    }

    /// The hyperbolic cosine.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn cosh<T>(x: T) -> T {
        let size = x.abs();
        if rare(is_near_overflow(size)) {
            return half_exp(size);
        }
        let (power, inverse, head, odd, even) = expand(size);
        let (difference, sum) = (power - inverse, power + inverse);
        let lost = (power - sum) + inverse;
        0.5 * (sum + difference.mul_add(head, sum.mul_add(even, difference.mul_add(odd, lost))))
    }

    /// The hyperbolic tangent.
    #[helper]
    #[flush_safe]
    pub fn tanh(x: f32) -> f32 {
        let size = if x.abs() > 10.0 { 10.0 } else { x.abs() };
        let (n, power) = nearest_power(size, 2.0 * f32::LOG2_E);
        let r = n.mul_add(-0.5 * f32::LN_2, size);
        let far = 1.0 - 2.0 / power.mul_add(horner(r, EXP_OF_TWICE_F32), 1.0);

        let z = x * x;
        let near = if size < f32::EPSILON { x } else { (x * z).mul_add(horner(z, TANH_F32), x) };
        if size < 0.7 { near } else { far.copysign(x) }
    }
    #[helper]
    pub fn tanh(x: f64) -> f64 {
        let size = if x.abs() > 20.0 { 20.0 } else { x.abs() };
        let (high, low) = exp_m1_parts(-2.0 * size);
        let u = -high - low;
        let u_low = (-high - u) - low;
        let rough = u / (2.0 - u);
        // 1 / (2 - u) is (1 + tanh) / 2, so the correction needs no second division.
        let remainder = u_low.mul_add(1.0 + rough, rough.mul_add(u, rough.mul_add(-2.0, u)));
        remainder.mul_add(rough.mul_add(0.5, 0.5), rough).copysign(x)
    }

    #[flush_safe]
    fn is_near_overflow<T>(size: T) -> bool {
        size > (T::MAX_EXP - 3) as T * T::LN_2
    }

    /// For size = n ln 2 + r: 2^n, 2^-n, sinh r in two parts, and cosh r - 1.
    #[flush_safe]
    fn expand<T>(size: T) -> (T, T, T, T, T) {
        let (n, power, head) = reduce_by_ln_2(size);
        let correction = n * -ln_2(size).1;
        let r = head + correction;
        let z = r * r;
        let (odd, even) = series(z);
        (power, rough_recip(power), head, (r * z).mul_add(odd, correction), z * even)
    }

    // (sinh r - r) / r^3 and (cosh r - 1) / r^2, in z = r^2
    const SINH_F32: [f32; 3] = [0.16666667, 0.008333191, 0.00019959293];
    const COSH_F32: [f32; 3] = [0.5, 0.041666456, 0.0013935779];
    const SINH_F64: [f64; 5] = [
        0.16666666666666677,
        0.008333333333321431,
        0.00019841269886621552,
        2.755724371008211e-6,
        2.5109213025832488e-8,
    ];
    const COSH_F64: [f64; 5] = [
        0.5000000000000013,
        0.04166666666651119,
        0.0013888888948036721,
        2.480148893885771e-5,
        2.763162626582315e-7,
    ];

    fn series(z: f32) -> (f32, f32) {
        (horner(z, SINH_F32), horner(z, COSH_F32))
    }
    fn series(z: f64) -> (f64, f64) {
        (horner(z, SINH_F64), horner(z, COSH_F64))
    }

    // e^(2r)
    const EXP_OF_TWICE_F32: [f32; 6] =
        [1.0000001, 1.9999995, 1.9999492, 1.3333862, 0.6708264, 0.26606992];
    // (tanh x - x) / x^3, in z = x^2
    const TANH_F32: [f32; 5] = [-0.3333319, 0.13329133, -0.053560097, 0.020094723, -0.005140824];
);
