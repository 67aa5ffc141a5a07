//! e^x and 2^x.
//!
//! With x = n ln 2 + r and |r| <= 0.352, e^x = 2^n e^r, and e^r is a polynomial of degree 6 (`f32`)
//! or 11 (`f64`). Overflow and subnormal results take the rare path; NaN and results of zero do
//! not.
//!
//! Flushing is harmless: a tiny r gives e^r = 1 whatever becomes of it, and the common path scales
//! only to normal results.
//!
//! Measured error: under 0.9 ULP for both functions and both types.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::constants::ln_2;
    use crate::math::real::scaling::nearest_power;

    /// e^x.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn exp<T>(x: T) -> T {
        let (n, power, head) = reduce_by_ln_2(x);
        scale(exp_reduced(n.mul_add(-ln_2(x).1, head)), n, power)
    }

    /// 2^x, exact at integers.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn exp2<T>(x: T) -> T {
        let (n, power) = nearest_power(x, T::ONE);
        let r = x - n;
        scale(exp2_series(r).mul_add(r, 1.0), n, power)
    }

    /// `(m, n)` such that e^(high + low) = m 2^n, then 2^n if it is normal. `low` is a few last places
    /// of `high`.
    #[helper]
    pub fn exp_sum(high: f64, low: f64) -> (f64, f64, f64) {
        // `low` joins only at the end, so the polynomial need not wait for it.
        let (n, power, r) = reduce_by_ln_2(high);
        let linear = 1.0 + r;
        let tail = (r * r).mul_add(exp_series(r), (1.0 - linear) + r);
        let rest = n.mul_add(-ln_2(high).1, low);
        (linear + rest.mul_add(linear + tail, tail), n, power)
    }

    /// `(m, k)` such that e^(high + low) = m 2^k, for `|high| <= 4000` and `|low| <= 2^-8`.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn exp_parts<T>(high: T, low: T) -> (T, i32) {
        let (n, _, head) = reduce_by_ln_2(high);
        let offset = 1.5 / T::EPSILON;
        let k = (n + offset).to_bits().wrapping_sub(offset.to_bits()) as i32;
        let rest = n.mul_add(-ln_2(high).1, low);
        let (r, linear) = (head + rest, 1.0 + head);
        (linear + (r * r).mul_add(exp_series(r), ((1.0 - linear) + head) + rest), k)
    }

    /// e^x / 2 for a large positive `x`, finite even where e^x has just overflowed.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn half_exp<T>(x: T) -> T {
        let (n, _, head) = reduce_by_ln_2(x);
        scale_in_two_steps(exp_reduced(n.mul_add(-ln_2(x).1, head)), n - 1.0)
    }

    /// The integer n nearest to x / ln 2, then 2^n if it is normal, then the exact
    /// `x - n * T::LN_2`. The caller still has to subtract n times the low part of ln 2.
    // A subnormal `x` may come back as zero, which no caller can tell from a tiny value.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn reduce_by_ln_2<T>(x: T) -> (T, T, T) {
        let (n, power) = nearest_power(x, T::LOG2_E);
        (n, power, n.mul_add(-T::LN_2, x))
    }

    #[flush_safe]
    fn exp_reduced<T>(r: T) -> T {
        exp_series(r).mul_add(r, 1.0).mul_add(r, 1.0)
    }

    /// m 2^n for any `n`, given the `power` of `nearest_power`.
    #[flush_safe]
    fn scale<T>(m: T, n: T, power: T) -> T {
        let vanishes = n < -(T::MAX_EXP as T + T::MANTISSA_DIGITS as T);
        if rare(n.abs() > (T::MAX_EXP - 3) as T && !vanishes) {
            return scale_in_two_steps(m, n);
        }
        if vanishes { 0.0 } else { m * power }
    }

    /// m 2^n, for an `n` that is not far below the subnormal range.
    #[helper(T = [f32, f64])]
    pub fn scale_in_two_steps<T>(m: T, n: T) -> T {
        if n > T::MAX_EXP as T {
            return T::INFINITY;
        }
        let (half, first) = nearest_power(n, 0.5 as T);
        let (_, second) = nearest_power(n - half, T::ONE);
        m * first * second
    }

    // (e^r - 1 - r) / r^2
    const EXP_F32: [f32; 5] = [0.49999994, 0.1666651, 0.041668203, 0.008369883, 0.0013828552];
    const EXP_F64: [f64; 10] = [
        0.5000000000000012,
        0.16666666666666366,
        0.041666666666513474,
        0.008333333333518326,
        0.001388888894866484,
        0.00019841269468290508,
        2.4801487347113598e-5,
        2.7557608516082585e-6,
        2.763245777028878e-7,
        2.499683698392515e-8,
    ];

    fn exp_series(r: f32) -> f32 {
        horner(r, EXP_F32)
    }
    fn exp_series(r: f64) -> f64 {
        even_odd(r, EXP_F64)
    }

    // (2^r - 1) / r
    const EXP2_F32: [f32; 6] =
        [0.6931472, 0.24022645, 0.05550359, 0.009618834, 0.0013391302, 0.00015241302];
    const EXP2_F64: [f64; 11] = [
        0.6931471805599453,
        0.2402265069591013,
        0.05550410866482226,
        0.009618129107594386,
        0.001333355814638111,
        0.00015403530456818023,
        1.5252733804698912e-5,
        1.321543541421209e-6,
        1.0178087230630727e-7,
        7.073762500580148e-9,
        4.449873130017929e-10,
    ];

    fn exp2_series(r: f32) -> f32 {
        horner(r, EXP2_F32)
    }
    fn exp2_series(r: f64) -> f64 {
        even_odd(r, EXP2_F64)
    }
);
