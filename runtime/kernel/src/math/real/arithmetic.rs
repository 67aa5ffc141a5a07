//! Methods that are a few arithmetic operations.

use crate::ufunc;

ufunc!(
    use crate::math::squaring::power_by_squaring;

    /// The nearest integer, with ties away from zero.
    // Flush-safe: the sum absorbs a subnormal.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn round<T>(x: T) -> T {
        // Adding a full half would carry the float just below one half up to 1.
        let almost_half = 0.5 - T::EPSILON / 4.0;
        (x + almost_half.copysign(x)).trunc()
    }

    /// What `trunc` removes. It is NaN for an infinity.
    #[helper(T = [f32, f64])]
    pub fn fract<T>(x: T) -> T {
        x - x.trunc()
    }

    /// 1 with the sign of `x`, also for a zero, or NaN for NaN.
    #[helper(T = [f32, f64])]
    pub fn signum<T>(x: T) -> T {
        if x.is_nan() { x } else { T::ONE.copysign(x) }
    }

    /// `1 / x`.
    #[helper(T = [f32, f64])]
    pub fn recip<T>(x: T) -> T {
        1.0 / x
    }

    /// An angle in radians as degrees, within 1 ULP.
    #[helper(T = [f32, f64])]
    pub fn to_degrees<T>(x: T) -> T {
        x * (180.0 / f64::PI) as T
    }

    /// An angle in degrees as radians, within 1 ULP.
    #[helper(T = [f32, f64])]
    pub fn to_radians<T>(x: T) -> T {
        x * (f64::PI / 180.0) as T
    }

    /// A whole power by repeated squaring, and one division if `exponent` is negative.
    ///
    /// As in `std`, the error can reach `|exponent|` ULP; `powf` is slower and more accurate.
    #[helper(T = [f32, f64])]
    pub fn powi<T>(x: T, exponent: i32) -> T {
        let power = power_by_squaring(x, exponent.unsigned_abs());
        if exponent < 0 { 1.0 / power } else { power }
    }
);
