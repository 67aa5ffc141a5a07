//! The inverse hyperbolic sine, cosine and tangent.
//!
//! asinh and acosh are ln(|x| + √(x² ± 1)), with the argument carried as a sum of two floats.
//! Inputs above 10^18 take the rare path.
//!
//! atanh |x| = (e/2) ln 2 + atanh s, where 2^e is near (1 + |x|) / (1 - |x|), so that s is between
//! -0.13 and 0.27 and takes one division. There is no rare path.
//!
//! Flushing is harmless: a tiny x is returned as it is, and any other keeps all terms normal.
//!
//! Measured error: under 1.3 ULP for `atanh`; for the others, 1.2 in `f32` and 1.0 in `f64`.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::constants::ln_2;
    use crate::math::real::logarithm::ln_sum;
    use crate::math::real::scaling::rough_recip;

    /// The inverse hyperbolic sine.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn asinh<T>(x: T) -> T {
        let size = x.abs();
        if rare(size > 1e18) {
            return ln_of_twice(size).copysign(x);
        }
        let root = size.mul_add(size, 1.0).sqrt();
        let residual = size.mul_add(size, root.mul_add(-root, 1.0));
        let high = root + size;
        let low = residual.mul_add(rough_recip(root + root), (root - high) + size);
        if size < 1e-8 { x } else { ln_sum(high, low).copysign(x) }
    }

    /// The inverse hyperbolic cosine.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn acosh<T>(x: T) -> T {
        if rare(x > 1e18) {
            return ln_of_twice(x);
        }
        let square = x * x;
        let root = x.mul_add(x, -1.0).sqrt();
        let residual = root.mul_add(-root, square - 1.0) + x.mul_add(x, -square);
        let high = x + root;
        let low = residual.mul_add(rough_recip(root + root), (x - high) + root);
        if x < 1.0 { T::NAN } else { ln_sum(high, low) }
    }

    /// The inverse hyperbolic tangent.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn atanh<T>(x: T) -> T {
        let size = x.abs();
        let gap = 1.0 - size;
        let (e, power) = nearby_ratio(1.0 + size, gap);
        // 1 - 2^e gap, exactly: `gap` is exact from 1/2 up, and 1 - 2^e below.
        let t =
            if size < 0.5 { power.mul_add(size, 1.0 - power) } else { power.mul_add(-gap, 1.0) };
        let s = (size + t) / (2.0 + (size - t));
        let z = s * s;
        let rest = s + (s * z).mul_add(series(z), e * (0.5 * ln_2(x).1));
        let regular = e.mul_add(0.5 * T::LN_2, rest);

        let singular = if size == 1.0 { T::INFINITY } else { T::NAN };
        let magnitude = if size < 1.0 { regular } else { singular };
        if size < T::EPSILON { x } else { magnitude.copysign(x) }
    }

    #[flush_safe]
    fn ln_of_twice<T>(x: T) -> T {
        x.ln() + T::LN_2
    }

    /// `(e, 2^e)` such that top / bottom is between 0.78 and 1.73 times 2^e, for `top >= bottom`.
    #[flush_safe]
    fn nearby_ratio<T>(top: T, bottom: T) -> (T, T) {
        // A float's bits are nearly its logarithm. The offset makes e step to 1 at |x| = 1/4.
        let offset = T::MIN_POSITIVE.to_bits() / 4;
        let difference = top.to_bits().wrapping_sub(bottom.to_bits()).wrapping_add(offset);
        let e = difference >> (T::MANTISSA_DIGITS - 1);
        let unit = 1.0 / T::EPSILON;
        let power = T::ONE.to_bits().wrapping_add(e << (T::MANTISSA_DIGITS - 1));
        (T::from_bits(unit.to_bits() | e) - unit, T::from_bits(power))
    }

    // (atanh s - s) / s^3, in z = s^2
    const SERIES_F32: [f32; 4] = [0.33333313, 0.20002699, 0.14174065, 0.12890592];
    const SERIES_F64: [f64; 9] = [
        0.33333333333333437,
        0.19999999999943588,
        0.14285714296306867,
        0.11111110136309373,
        0.09090959753194568,
        0.0769072270347863,
        0.06697027355269432,
        0.0553629774857307,
        0.07374391870093037,
    ];

    fn series(z: f32) -> f32 {
        horner(z, SERIES_F32)
    }
    fn series(z: f64) -> f64 {
        even_odd(z, SERIES_F64)
    }
);
