//! The inverse sine and cosine, circular and hyperbolic.
//!
//! All four read off the elliptic coordinates of z. With A = (|z + 1| + |z - 1|) / 2,
//! asin z = atan2(x, √(A² - x²)) + i acosh A in the first quadrant. The differences A - 1 and A - x
//! would cancel, so they are built from h = A - max(x, 1), which is a sum of positive terms.
//!
//! Measured errors: `asin` 2.8 and 2.8; `acos` 2.7 and 2.6.

use crate::ufunc;

ufunc!(
    use crate::math::complex::arithmetic::swap;
    use crate::math::complex::range::{is_huge, is_tiny, is_zero};

    /// The inverse sine, with cuts on the real axis outside [-1, 1].
    #[helper(T = [f32, f64])]
    pub fn asin<T>(z: Complex<T>) -> Complex<T> {
        let (leg, height) = elliptic_coordinates(z);
        Complex::new(z.re.atan2(leg), height.copysign(z.im))
    }

    /// The inverse cosine, with cuts on the real axis outside [-1, 1].
    #[helper(T = [f32, f64])]
    pub fn acos<T>(z: Complex<T>) -> Complex<T> {
        let (leg, height) = elliptic_coordinates(z);
        Complex::new(leg.atan2(z.re), height.copysign(-z.im))
    }

    /// The inverse hyperbolic sine, with cuts on the imaginary axis outside [-i, i].
    #[helper(T = [f32, f64])]
    pub fn asinh<T>(z: Complex<T>) -> Complex<T> {
        swap(asin(swap(z)))
    }

    /// The inverse hyperbolic cosine, with a cut on the real axis below 1.
    #[helper(T = [f32, f64])]
    pub fn acosh<T>(z: Complex<T>) -> Complex<T> {
        let w = acos(z);
        Complex::new(w.im.abs(), w.re.copysign(z.im))
    }

    /// √(A² - x²) and acosh A.
    fn elliptic_coordinates<T>(z: Complex<T>) -> (T, T) {
        let (x, y) = (z.re.abs(), z.im.abs());
        let (leg, height) = if rare(is_huge(x) || is_huge(y)) {
            // Here A = |z| and acosh A = ln 2A.
            (y, z.scale(0.5).norm().ln() + 2.0 * T::LN_2)
        } else {
            let (leg, growth) = if rare(is_tiny(y)) { near_axis(x, y) } else { off_axis(x, y) };
            (leg, growth.ln_1p())
        };
        // On the imaginary axis the angle is known even if y is NaN.
        (if is_zero(x) { 1.0 } else { leg }, height)
    }

    /// √(A² - x²) and e^(acosh A) - 1, for a moderate y.
    // Flush-safe: a tiny x is only added to numbers of at least 1, and h is 0 or above 2^-121.
    #[flush_safe]
    fn off_axis<T>(x: T, y: T) -> (T, T) {
        let gap = (x - 1.0).abs();
        let h = 0.5 * (detour(x + 1.0, y) + detour(gap, y));
        let (above_one, above_x, a) =
            if x < 1.0 { (h, h + gap, h + 1.0) } else { (h + gap, h, h + x) };
        ((above_x * (a + x)).sqrt(), above_one + (above_one * (above_one + 2.0)).sqrt())
    }

    /// √(run² + y²) - run.
    #[flush_safe]
    fn detour<T>(run: T, y: T) -> T {
        let square = y * y;
        if y == 0.0 { y } else { square / (run.mul_add(run, square).sqrt() + run) }
    }

    /// The same as `off_axis`, for a tiny y.
    fn near_axis<T>(x: T, y: T) -> (T, T) {
        let root = x.mul_add(x, -1.0).abs().sqrt();
        if x == 1.0 {
            (y.sqrt(), y.mul_add(0.5, y.sqrt()))
        } else if x < 1.0 {
            (root, y / root)
        } else {
            (y * (x / root), (x - 1.0) + root)
        }
    }
);
