//! The inverse sine and cosine.
//!
//! Up to 1/2, asin x = x + x^3 P(x^2). Beyond, acos x = 2 asin √((1 - x)/2) uses the same
//! polynomial, and the rounding error of the root is recovered. There is no rare path.
//!
//! Flushing is harmless: a tiny x is returned as it is or lost beside π/2, and 1 - x is zero or at
//! least 2^-24.
//!
//! Measured error: under 0.8 ULP for both functions and both types.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::arctangent::add_eighth_turns;
    use crate::math::real::scaling::rough_recip;

    /// The inverse sine, in [-π/2, π/2].
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn asin<T>(x: T) -> T {
        let (is_far, high, low) = angle_from_nearer_axis(x.abs());
        // Far from zero this is the negated result, so only its magnitude is used.
        let angle = add_eighth_turns(if is_far { -2.0 } else { T::ZERO }, high, low);
        if x.abs() < T::EPSILON { x } else { angle.copysign(x) }
    }

    /// The inverse cosine, in [0, π].
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn acos<T>(x: T) -> T {
        let (is_far, high, low) = angle_from_nearer_axis(x.abs());
        let (if_negative, if_positive): (T, T) = if is_far { (-4.0, 0.0) } else { (2.0, -2.0) };
        add_eighth_turns(if x < 0.0 { if_negative } else { if_positive }, high, low).abs()
    }

    /// Whether `x > 1/2`, and as a sum acos x if so and asin x if not.
    #[flush_safe]
    fn angle_from_nearer_axis<T>(x: T) -> (bool, T, T) {
        let is_far = x > 0.5;
        let chord_squared = x.mul_add(-2.0, 2.0);
        let chord = chord_squared.sqrt();
        let lost = chord.mul_add(-chord, chord_squared) * rough_recip(chord + chord);
        let (high, low, z) =
            if is_far { (chord, lost, 0.25 * chord_squared) } else { (x, 0.0, x * x) };
        (is_far, high, (high * z).mul_add(series(z), low))
    }

    // (asin x - x) / x^3, in z = x^2
    const SERIES_F32: [f32; 5] = [0.16666752, 0.0749531, 0.045469023, 0.024185477, 0.042157054];
    const SERIES_F64: [f64; 12] = [
        0.16666666666665408,
        0.07500000000337115,
        0.04464285682825723,
        0.030381959139565182,
        0.02237175799466879,
        0.01735970551422681,
        0.01388522889779795,
        0.012169249435438564,
        0.006527833596593399,
        0.01952859716971233,
        -0.01622469233915507,
        0.03191251930326213,
    ];

    fn series(z: f32) -> f32 {
        horner(z, SERIES_F32)
    }
    fn series(z: f64) -> f64 {
        even_odd(z, SERIES_F64)
    }
);
