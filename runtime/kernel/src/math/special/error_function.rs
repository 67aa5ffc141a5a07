//! The error function.
//!
//! For `a = |x|`, `erf a = 1 - e^u` with `u = ln erfc a = a * (p(a) - 1)`. The polynomial `p` is
//! fitted up to where `erf` rounds to 1, and needs less accuracy the nearer it gets. With
//! `u = k ln 2 + r`, the result is `(1 - 2^k) - 2^k * (e^r - 1)`, which does not cancel for small
//! `a`. The same fading lets one word of `ln 2` serve, so this is shorter than a call of `exp_m1`.
//!
//! Measured error: 2.4 ULP in `f32` and 2.3 in `f64`.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::nearest_power;

    /// The error function, `2 / sqrt(pi)` times the integral of `e^(-t^2)` from 0 to `x`.
    #[helper(T = [f32, f64])]
    pub fn erf<T>(x: T) -> T {
        if rare(T::MANTISSA_DIGITS == 24 && x.is_subnormal()) {
            return x * T::FRAC_2_SQRT_PI;
        }
        erf_of_magnitude(x.abs()).copysign(x)
    }

    // `a` is not subnormal, so neither are `u` and `r`; a square that is vanishes beside them.
    #[flush_safe]
    fn erf_of_magnitude<T>(a: T) -> T {
        let saturation = if T::MANTISSA_DIGITS > 24 { 5.93 } else { 3.92 };
        let a = if a > saturation { saturation } else { a };
        let u = a.mul_add(log_tail(a), -a);
        let (k, power) = nearest_power(u, T::LOG2_E);
        let r = k.mul_add(-T::LN_2, u);
        let growth = (r * r).mul_add(exp_rest(r), r);
        growth.mul_add(-power, 1.0 - power)
    }

    // 1 + ln(erfc a) / a
    fn log_tail(a: f32) -> f32 {
        even_odd(a, LOG_TAIL_F32)
    }
    fn log_tail(a: f64) -> f64 {
        even_odd(a, LOG_TAIL_F64)
    }

    // (e^r - 1 - r) / r^2
    fn exp_rest(r: f32) -> f32 {
        horner(r, EXP_REST_F32)
    }
    fn exp_rest(r: f64) -> f64 {
        even_odd(r, EXP_REST_F64)
    }

    const LOG_TAIL_F32: [f32; 8] = [
        -0.12837921,
        -0.6366164,
        -0.10281498,
        0.01932328,
        -0.00020783469,
        -0.0012502687,
        0.00038049446,
        -4.0640913e-5,
    ];
    const LOG_TAIL_F64: [f64; 23] = [
        -0.1283791670955125,
        -0.6366197723676106,
        -0.10277260330009325,
        0.01912844696359087,
        0.0002091952255131639,
        -0.0016962105021055011,
        0.0005901467023444513,
        -2.595489175717954e-5,
        -6.429067438886383e-5,
        2.9324595333833672e-5,
        -2.7971600145735507e-6,
        -3.5634434321384285e-6,
        2.428859809564794e-6,
        -8.53153928055924e-7,
        1.73826956675717e-7,
        -8.270764367554824e-9,
        -7.812223465279106e-9,
        3.159949646528261e-9,
        -6.822785937682075e-10,
        9.563203639946468e-11,
        -8.734072338798157e-12,
        4.761804631852582e-13,
        -1.1817142063758165e-14,
    ];
    const EXP_REST_F32: [f32; 5] = [0.49999997, 0.16666539, 0.04166749, 0.008367146, 0.001386654];
    const EXP_REST_F64: [f64; 10] = [
        0.5000000000000006,
        0.1666666666666658,
        0.04166666666657072,
        0.008333333333395428,
        0.0013888888933824874,
        0.00019841269708422723,
        2.4801502314097054e-5,
        2.755741415722096e-6,
        2.7627289866113076e-7,
        2.5052776116684262e-8,
    ];
);
