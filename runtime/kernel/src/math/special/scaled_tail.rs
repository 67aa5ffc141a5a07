//! The scaled complementary error function.
//!
//! For `a = |x|`, `1 / erfcx a = 1 + a * (sqrt(pi) - p(a) / q(a))`, as in `erfc`, but with a fit
//! that holds on the whole half line. Then `erfcx(-a) = 2 e^(a^2) - erfcx a`.
//!
//! Measured error: 3.6 ULP in `f32` and 2.6 in `f64`.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::exp_parts;
    use crate::math::special::scaling::scale_up;

    /// `e^(x^2) * erfc(x)`, which stays in range where `erfc` underflows.
    #[helper(T = [f32, f64])]
    pub fn erfcx<T>(x: T) -> T {
        if rare(is_huge(x)) { (0.5 * T::FRAC_2_SQRT_PI) / x } else { erfcx_below_huge(x) }
    }

    // Whether the divisor could overflow, or the result be subnormal.
    #[flush_safe]
    fn is_huge<T>(x: T) -> bool {
        x > T::MAX / 16.0
    }

    // An `x` whose square has a subnormal word gives 1; a subnormal `tail` is taken from infinity.
    #[flush_safe]
    fn erfcx_below_huge<T>(x: T) -> T {
        let a = x.abs();
        // From here on the correction is too small to count, and its polynomials could overflow.
        let far = 16.0 / T::EPSILON;
        let tail = 1.0 / a.mul_add(slope(if a > far { far } else { a }), 1.0);
        if x < 0.0 {
            let overflow = if T::MANTISSA_DIGITS > 24 { 26.7 } else { 9.4 };
            let a = if a > overflow { overflow } else { a };
            let square = a * a;
            let (m, k) = exp_parts(square, a.mul_add(a, -square));
            scale_up(m, k + 1) - tail
        } else {
            tail
        }
    }

    // The quotient is never below 2^-28.
    #[flush_safe]
    fn slope(a: f32) -> f32 {
        ERFCX_SLOPE_F32 - horner(a, ERFCX_P_F32) / horner(a, ERFCX_Q_F32)
    }
    fn slope(a: f64) -> f64 {
        ERFCX_SLOPE_F64 - horner(a, ERFCX_P_F64) / horner(a, ERFCX_Q_F64)
    }

    const ERFCX_SLOPE_F32: f32 = 1.7724539;
    const ERFCX_P_F32: [f32; 4] = [0.644072, 0.5928024, 0.24619655, 0.045504946];
    const ERFCX_Q_F32: [f32; 5] = [1.0, 1.3445641, 0.8477128, 0.28647503, 0.045505755];
    const ERFCX_SLOPE_F64: f64 = 1.772453850905516;
    const ERFCX_P_F64: [f64; 10] = [
        0.6440746838100015,
        1.2900846759071785,
        1.2791610128381599,
        0.809339935233237,
        0.35704112548054706,
        0.11348504836949024,
        0.02599343353070514,
        0.004152640168731125,
        0.0004233642685261472,
        2.133337443358354e-5,
    ];
    const ERFCX_Q_F64: [f64; 11] = [
        1.0,
        2.427240597929472,
        2.910486309703068,
        2.234345208481387,
        1.206329069260743,
        0.4768505627779486,
        0.1396817363271122,
        0.03000206726848622,
        0.004544592175909949,
        0.000442270479359712,
        2.133337443358408e-5,
    ];
);
