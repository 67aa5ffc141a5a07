//! Arithmetic on the exponent field.

use crate::ufunc;

ufunc!(
    /// `m * 2^k`, if both `m` and the result are normal.
    #[helper(T = [f32, f64])]
    pub fn scale_normal<T>(m: T, k: i32) -> T {
        T::from_bits(add_to_field(m.to_bits(), k, T::MANTISSA_DIGITS - 1))
    }

    fn add_to_field<U>(bits: U, k: i32, position: u32) -> U {
        bits.wrapping_add((k as U) << position)
    }

    /// The integer `n` nearest to `x * factor`, and 2^n if that is a normal number.
    // Flush-safe for a modest factor: a subnormal `x` gives n = 0, as zero does.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn nearest_power<T>(x: T, factor: T) -> (T, T) {
        // The last place of this sum is worth 1, so its low bits are n plus the exponent bias.
        let offset = 1.5 / T::EPSILON + (T::MAX_EXP - 1) as T;
        let sum = x.mul_add(factor, offset);
        (sum - offset, T::from_bits(sum.to_bits() << (T::MANTISSA_DIGITS - 1)))
    }

    /// 2^(1 - e) for a normal `x` with exponent `e`, which takes `|x|` into [2, 4).
    #[helper(T = [f32, f64])]
    pub fn normalizer<T>(x: T) -> T {
        T::from_bits(!x.to_bits() & T::INFINITY.to_bits())
    }

    /// `1 / x` for a positive `x`, at most 12.5% too large: enough to scale a rounding error.
    ///
    /// It is exact at powers of two, and finite at zero.
    #[helper(T = [f32, f64])]
    pub fn rough_recip<T>(x: T) -> T {
        T::from_bits((T::ONE.to_bits() << 1).wrapping_sub(x.to_bits()))
    }

    /// Whether `0 < x < limit`, for a positive `limit`. It never flushes, and NaN gives `false`.
    #[helper(T = [f32, f64])]
    pub fn is_positive_below<T>(x: T, limit: T) -> bool {
        x.to_bits().wrapping_sub(1) < limit.to_bits() - 1
    }

    /// Whether `x` is positive and normal. It never flushes.
    #[helper(T = [f32, f64])]
    pub fn is_positive_normal<T>(x: T) -> bool {
        let least = T::MIN_POSITIVE.to_bits();
        x.to_bits().wrapping_sub(least) < T::INFINITY.to_bits() - least
    }

    /// The smaller and the larger of `|x|` and `|y|`. It never flushes, and NaN is the largest.
    #[helper(T = [f32, f64])]
    pub fn sorted_magnitudes<T>(x: T, y: T) -> (T, T) {
        let (a, b) = (x.abs().to_bits(), y.abs().to_bits());
        (T::from_bits(if a < b { a } else { b }), T::from_bits(if a < b { b } else { a }))
    }
);
