//! The cube root and the reciprocal square root, without division.
//!
//! Dividing a float's bits by -3 or -2 gives its reciprocal root to within 4%. A polynomial in the
//! residual more than halves the digits missing, and one Newton step on an exact residual finishes.
//! Inputs so small that a residual could be subnormal are scaled on the rare path.
//!
//! Measured error: under 0.53 ULP for both functions and both types.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::scaling::is_positive_below;

    /// The real cube root.
    #[helper(T = [f32, f64])]
    pub fn cbrt<T>(x: T) -> T {
        let magnitude = x.abs();
        let cubed_epsilon = T::EPSILON * T::EPSILON * T::EPSILON;
        let root = if rare(is_positive_below(magnitude, T::MIN_POSITIVE / cubed_epsilon)) {
            let scale = 1.0 / cubed_epsilon;
            cbrt_normal(magnitude * scale * scale) * (T::EPSILON * T::EPSILON)
        } else {
            cbrt_normal(magnitude)
        };
        if is_positive_below(magnitude, T::INFINITY) { root.copysign(x) } else { x }
    }

    /// 1 / √x, which is -∞ at -0.
    #[helper(T = [f32, f64])]
    pub fn rsqrt<T>(x: T) -> T {
        if rare(is_positive_below(x, T::MIN_POSITIVE)) {
            rsqrt_normal(x * (1.0 / (T::EPSILON * T::EPSILON))) * (1.0 / T::EPSILON)
        } else if is_positive_below(x, T::INFINITY) {
            rsqrt_normal(x)
        } else if x.abs().to_bits() == 0 {
            T::INFINITY.copysign(x)
        } else if x.to_bits() == T::INFINITY.to_bits() {
            0.0
        } else {
            T::NAN
        }
    }

    #[flush_safe]
    fn cbrt_normal<T>(x: T) -> T {
        let seed = inverse_cbrt_seed(x);
        let seed_squared = seed * seed;
        let rough = x * seed_squared;
        let factor = cbrt_series(rough.mul_add(-seed, 1.0));
        let root = rough * factor;

        let square = root * root;
        let residual = root.mul_add(root.mul_add(-root, square), square.mul_add(-root, x));
        residual.mul_add(seed_squared * (1.0 / 3.0) * factor, root)
    }

    #[flush_safe]
    fn rsqrt_normal<T>(x: T) -> T {
        let seed = rsqrt_seed(x);
        let y = seed * rsqrt_series((x * seed).mul_add(-seed, 1.0));

        let root = x * y;
        let residual = y.mul_add(x.mul_add(-y, root), root.mul_add(-y, 1.0));
        residual.mul_add(0.5 * y, y)
    }

    // The bits from which a third, or a half, of the argument's bits is subtracted.
    const SEED_BITS_F32: (u32, u32) = (0x54a22222, 0x5f366666);
    const SEED_BITS_F64: (u64, u64) = (0x553eeeeeeeeeeeee, 0x5fe6cccccccccccc);

    // A product of half-words vectorises, unlike a division by 3.
    fn inverse_cbrt_seed(x: f32) -> f32 {
        f32::from_bits(SEED_BITS_F32.0.wrapping_sub((x.to_bits() >> 16) * 0x5555))
    }
    fn inverse_cbrt_seed(x: f64) -> f64 {
        f64::from_bits(SEED_BITS_F64.0.wrapping_sub((x.to_bits() >> 32) * 0x5555_5555))
    }

    fn rsqrt_seed(x: f32) -> f32 {
        f32::from_bits(SEED_BITS_F32.1.wrapping_sub(x.to_bits() >> 1))
    }
    fn rsqrt_seed(x: f64) -> f64 {
        f64::from_bits(SEED_BITS_F64.1.wrapping_sub(x.to_bits() >> 1))
    }

    // (1 - residual)^(-2/3)
    const CBRT_F32: [f32; 4] = [0.9999919, 0.6667068, 0.5609754, 0.49061057];
    const CBRT_F64: [f64; 7] = [
        1.0000000003234335,
        0.6666667366844606,
        0.5555549638045681,
        0.49378024107476576,
        0.45281524021061254,
        0.43040225303637314,
        0.39412536032509704,
    ];

    fn cbrt_series(residual: f32) -> f32 {
        horner(residual, CBRT_F32)
    }
    fn cbrt_series(residual: f64) -> f64 {
        even_odd(residual, CBRT_F64)
    }

    // (1 - residual)^(-1/2)
    const RSQRT_F32: [f32; 3] = [0.9999968, 0.50121814, 0.37825912];
    const RSQRT_F64: [f64; 6] = [
        1.0000000009823806,
        0.5000000168854977,
        0.3749965937317059,
        0.3124809223135608,
        0.2751910417244845,
        0.25073739027738035,
    ];

    fn rsqrt_series(residual: f32) -> f32 {
        horner(residual, RSQRT_F32)
    }
    fn rsqrt_series(residual: f64) -> f64 {
        horner(residual, RSQRT_F64)
    }
);
