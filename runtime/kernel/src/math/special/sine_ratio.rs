//! The normalised `sinc`, and the sine that it shares with the gamma functions.
//!
//! The distance `r` from `x` to the nearest integer is exact, and `sin(pi r) / pi = r + r^3 p(r^2)`
//! on [0, 1/2]. Neither `pi x` nor a division by `pi` is ever rounded, so the zeros are exact.
//!
//! Measured error: 2.1 ULP in `f32` and 1.8 in `f64`.

use crate::math::polynomial::ufunc;

ufunc!(
    /// `sin(pi x) / (pi x)`, and 1 at 0. As in NumPy, an infinite `x` gives NaN.
    // Tiny arguments return early, and any other quotient is 0 or above 2^-26.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn sinc<T>(x: T) -> T {
        let a = x.abs();
        // Adding 0 makes every zero positive.
        if a < T::EPSILON { 1.0 } else { sin_pi_over_pi(a) / a + 0.0 }
    }

    /// `sin(pi x) / pi`, for `x` that is not subnormal.
    // A subnormal `x / 2` rounds to 0, and subnormal powers of `r` vanish beside `r`.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn sin_pi_over_pi<T>(x: T) -> T {
        let r = x - x.round_ties_even();
        let square = r * r;
        let from_even = (0.5 * x).round_ties_even().mul_add(-2.0, x);
        (r * square).mul_add(sine_rest(square), r).copysign(from_even)
    }

    fn sine_rest(square: f32) -> f32 {
        horner(square, SINE_REST_F32)
    }
    fn sine_rest(square: f64) -> f64 {
        horner(square, SINE_REST_F64)
    }

    const SINE_REST_F32: [f32; 4] = [-1.6449333, 0.81171596, -0.19044459, 0.02471962];
    const SINE_REST_F64: [f64; 8] = [
        -1.6449340668482264,
        0.8117424252833462,
        -0.19075182412167538,
        0.026147847807944307,
        -0.0023460809133092064,
        0.00014842791667856318,
        -6.972267594896127e-6,
        2.451835974807175e-7,
    ];
);
