//! Exact remainders.
//!
//! A remainder is always representable. While the quotient fits in the mantissa, one division and
//! one fused multiply-add find it. Larger quotients take long division, a mantissa at a time.

use crate::ufunc;

ufunc!(
    /// `x % y`: the exact remainder of the truncated quotient, with the sign of `x`.
    // Flush-safe: on the common path the divisor's last place is a normal number, and a remainder
    // is a multiple of it or is `x` itself.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn fmod<T>(x: T, y: T) -> T {
        let (dividend, divisor) = (x.abs(), y.abs());
        let is_defined = dividend.is_finite() && divisor.to_bits() != 0;
        let is_tiny = divisor < T::MIN_POSITIVE / T::EPSILON;
        if rare(is_defined && (is_tiny || dividend >= divisor * (2.0 / T::EPSILON))) {
            return long_division(dividend, divisor).copysign(x);
        }
        if dividend < divisor { x } else { short_division(dividend, divisor).copysign(x) }
    }

    /// The quotient whose remainder is not negative, rounded as in `std`.
    #[helper(T = [f32, f64])]
    pub fn div_euclid<T>(x: T, y: T) -> T {
        let quotient = (x / y).trunc();
        if fmod(x, y) < 0.0 { quotient - T::ONE.copysign(y) } else { quotient }
    }

    /// The remainder that is not negative. Rounding can make it equal to `|y|`.
    #[helper(T = [f32, f64])]
    pub fn rem_euclid<T>(x: T, y: T) -> T {
        let remainder = fmod(x, y);
        if remainder < 0.0 { remainder + y.abs() } else { remainder }
    }

    // The remainder of magnitudes whose quotient is below `2 / EPSILON`. Rounding can only make the
    // truncated quotient one too large.
    // Flush-safe: both callers keep the divisor's last place normal.
    #[flush_safe]
    fn short_division<T>(dividend: T, divisor: T) -> T {
        let remainder = (-(dividend / divisor).trunc()).mul_add(divisor, dividend);
        if remainder < 0.0 { remainder + divisor } else { remainder }
    }

    // The remainder of any finite magnitudes.
    // Flush-safe: the arithmetic is on mantissas.
    #[flush_safe]
    fn long_division<T>(dividend: T, divisor: T) -> T {
        let (mut remainder, mut exponent) = dividend.frexp();
        let (mantissa, divisor_exponent) = divisor.frexp();
        while exponent >= divisor_exponent {
            let step = (exponent - divisor_exponent).min(T::MANTISSA_DIGITS as i32 - 1);
            remainder = short_division(remainder * T::ONE.ldexp(step), mantissa);
            exponent -= step;
            if exponent == divisor_exponent {
                break;
            }
        }
        remainder.ldexp(exponent)
    }
);
