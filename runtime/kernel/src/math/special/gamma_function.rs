//! The gamma function.
//!
//! From 1 up it is the exponential of Stirling's formula, in two words. Between 0 and 1 it is
//! `gamma(1 + x) / x`, and below 0 it is `1 / gamma(1 - x)` over `sin(pi x) / pi`. All three are one
//! exponential and one division. The scale is applied last, so nothing leaves the range early.
//!
//! Measured error: 3.0 ULP in `f32` and 2.6 in `f64`.

use crate::ufunc;

ufunc!(
    use crate::math::real::{exp_parts, scale_normal};
    use crate::math::special::sine_ratio::sin_pi_over_pi;
    use crate::math::special::stirling::ln_gamma_parts;

    /// The gamma function: infinite at 0, with the zero's sign, and NaN at the negative integers.
    #[helper(T = [f32, f64])]
    pub fn gamma<T>(x: T) -> T {
        if rare(T::MANTISSA_DIGITS == 24 && x.is_subnormal()) {
            return 1.0 / x;
        }
        let (m, k) = gamma_parts(x);
        // Unlike `ldexp`, two steps keep overflow, which is common here, on the vector path.
        m * scale_normal(T::ONE, k >> 1) * scale_normal(T::ONE, k - (k >> 1))
    }

    // gamma x = m * 2^k. `x` is not subnormal, and `m` is at least 1/2.
    #[flush_safe]
    fn gamma_parts<T>(x: T) -> (T, i32) {
        // Beyond this the result is 0 or infinite, even beside a pole.
        let limit: T = if T::MANTISSA_DIGITS > 24 { 200.0 } else { 50.0 };
        let (hi, lo) = ln_gamma_parts(if x.abs() > limit { limit.copysign(x) } else { x });
        let (hi, lo, divisor) = if x < 0.0 {
            let sine = sin_pi_over_pi(x);
            (-hi, -lo, if sine == 0.0 { T::NAN } else { sine })
        } else {
            (hi, lo, if x < 1.0 { x } else { 1.0 })
        };
        let (m, k) = exp_parts(hi, lo);
        (m / divisor, k)
    }
);
