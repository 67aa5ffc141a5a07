//! Logarithms to the bases e, 2 and 10, and ln(1 + x).
//!
//! With x = 2^e (1 + f) and 1 + f between √½ and √2, ln x = e ln 2 + f + tail(f). For `f32` the
//! tail is a polynomial. For `f64` that would need 20 terms, so it comes from the identity
//! ln(1 + f) = 2 atanh(s), s = f / (2 + f). Only subnormal inputs and +∞ take the rare path.
//!
//! Flushing is harmless: inputs are classified by their bits, and f is zero or at least 2^-25.
//!
//! Measured error: under 1.2 ULP for `f32` and 1.0 for `f64`.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::constants::ln_2;
    use crate::math::real::scaling::{is_positive_normal, normalizer};

    /// The natural logarithm.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn ln<T>(x: T) -> T {
        let (e, f) = split_exponent(x);
        // The low part of ln 2 is worth only 0.05 ULP in `f32`.
        let rest = if T::MANTISSA_DIGITS > 24 { f + tail(f, e * ln_2(x).1) } else { tail(f, f) };
        e.mul_add(T::LN_2, rest)
    }

    /// The logarithm to base 2, exact at powers of 2.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn log2<T>(x: T) -> T {
        let (e, f) = split_exponent(x);
        e + log2_1p(f)
    }

    /// The logarithm to base 10, exact at powers of 10.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn log10<T>(x: T) -> T {
        let (e, f) = split_exponent(x);
        let (high, low) = log10_2(x);
        e.mul_add(high, log10_1p(f, e * low))
    }

    /// ln(1 + x), accurate near zero.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn ln_1p<T>(x: T) -> T {
        let sum = 1.0 + x;
        let result = with_special_values(sum, ln_sum(sum, x - (sum - 1.0)));
        if x.abs() < T::EPSILON / 4.0 || x == T::INFINITY { x } else { result }
    }

    /// ln(high + low), for a positive normal `high` and a `low` of a few of its last places.
    ///
    /// Flush-safe unless the result is tiny, where callers return their own argument.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn ln_sum<T>(high: T, low: T) -> T {
        let (e, head) = split_normal(high, T::ZERO);
        // 2^(1 - e), because 2^-e may be subnormal.
        let centred = high.to_bits().wrapping_add(T::ONE.to_bits() - T::FRAC_1_SQRT_2.to_bits());
        let (half_low, scale) = (0.5 * low, normalizer(T::from_bits(centred)));
        let f = half_low.mul_add(scale, head);
        let lost = half_low.mul_add(scale, head - f);
        // The slope of the logarithm is about 1 - f.
        let small = e.mul_add(ln_2(high).1, lost.mul_add(-f, lost));
        e.mul_add(T::LN_2, f + tail(f, small))
    }

    /// `(e, f)` such that x = 2^e (1 + f). For any `x`, f is finite; where the logarithm is
    /// infinite or NaN, so is e.
    #[helper(T = [f32, f64])]
    pub fn split_exponent<T>(x: T) -> (T, T) {
        let (e, f) = split_positive(x);
        (with_special_values(x, e), f)
    }

    fn split_positive<T>(x: T) -> (T, T) {
        let (normal, shift) = if rare(is_positive(x) && !is_positive_normal(x)) {
            if x.is_infinite() {
                return (x, 0.0);
            }
            magnify_subnormal(x)
        } else {
            (x, T::ZERO)
        };
        split_normal(normal, shift)
    }

    /// `(normal, shift)` such that x = normal / 2^shift, for a positive subnormal `x`.
    #[helper(T = [f32, f64])]
    pub fn magnify_subnormal<T>(x: T) -> (T, T) {
        (x.to_bits() as T, (T::MANTISSA_DIGITS as i32 - T::MIN_EXP) as T)
    }

    /// As `split_exponent`, for `x / 2^shift`, with a positive normal `x`.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn split_normal<T>(x: T, shift: T) -> (T, T) {
        // Counted from √½, the exponent field steps at √2 rather than at 2.
        let start = T::FRAC_1_SQRT_2.to_bits();
        let bits = x.to_bits().wrapping_sub(start);
        let m = T::from_bits((bits & (T::MIN_POSITIVE.to_bits() - 1)) + start);
        (signed_exponent(bits, shift), m - 1.0)
    }

    /// The top bits, down to the end of the exponent field, as a signed number, less `shift`.
    #[flush_safe]
    fn signed_exponent(bits: u32, shift: f32) -> f32 {
        (bits.cast_signed() >> 23) as f32 - shift
    }
    fn signed_exponent(bits: u64, shift: f64) -> f64 {
        // AVX2 cannot convert 64-bit integers, so use a float whose last place is worth 1.
        let offset = 1.0 / f64::EPSILON + 2048.0;
        f64::from_bits(offset.to_bits() ^ (bits >> 52)) - (offset + shift)
    }

    /// `value` for a positive `x`, and otherwise the logarithm of `x`.
    fn with_special_values<T>(x: T, value: T) -> T {
        let singular = if x.abs().to_bits() == 0 { T::NEG_INFINITY } else { T::NAN };
        if is_positive(x) { value } else { singular }
    }

    // By bits, so that a GPU needs no guard against flushing.
    fn is_positive(x: f32) -> bool {
        x.to_bits().wrapping_sub(1) < f32::INFINITY.to_bits()
    }
    fn is_positive(x: f64) -> bool {
        x > 0.0
    }

    // (ln(1 + f) - f) / f^2
    const TAIL_F32: [f32; 8] = [
        -0.4999999,
        0.3333395,
        -0.25001794,
        0.19962056,
        -0.16569704,
        0.1491744,
        -0.14312714,
        0.08742402,
    ];
    // (2 atanh(s) - 2s) / s^3, in s^2
    const TAIL_F64: [f64; 7] = [
        0.6666666666666734,
        0.39999999999416797,
        0.2857142874199129,
        0.22222198607880067,
        0.18183562781918833,
        0.15314084289750438,
        0.14795663872531228,
    ];

    /// ln(1 + f) - f + addend.
    #[flush_safe]
    fn tail(f: f32, addend: f32) -> f32 {
        (f * f).mul_add(even_odd(f, TAIL_F32), addend)
    }
    fn tail(f: f64, addend: f64) -> f64 {
        // As 2s = f - sf, the rounding errors of s reach only the tail.
        let s = f / (2.0 + f);
        let z = s * s;
        s.mul_add(z.mul_add(horner(z, TAIL_F64), -f), addend)
    }

    // For `f32`, log(1 + f) / f less the rounded log e. For `f64`, that log e's relative error.
    const LOG2_TAIL_F32: [f32; 9] = [
        -1.8037504e-8,
        -0.72134733,
        0.48091066,
        -0.3607047,
        0.2879164,
        -0.23892486,
        0.21569604,
        -0.20739213,
        0.12603281,
    ];
    const LOG10_TAIL_F32: [f32; 9] = [
        -2.1330607e-8,
        -0.21714719,
        0.14476854,
        -0.108582795,
        0.086671285,
        -0.07192603,
        0.06493502,
        -0.062417455,
        0.037913226,
    ];
    const LOG2_E_ERROR_F64: f64 = 1.4109200603052237e-17;
    const LOG10_E_ERROR_F64: f64 = 2.528974453931558e-17;

    /// log2(1 + f).
    #[flush_safe]
    fn log2_1p(f: f32) -> f32 {
        f.mul_add(f32::LOG2_E, f * horner(f, LOG2_TAIL_F32))
    }
    fn log2_1p(f: f64) -> f64 {
        f.mul_add(f64::LOG2_E, f64::LOG2_E * tail(f, f * LOG2_E_ERROR_F64))
    }

    /// log10(1 + f) + addend.
    #[flush_safe]
    fn log10_1p(f: f32, addend: f32) -> f32 {
        f.mul_add(f32::LOG10_E, f.mul_add(horner(f, LOG10_TAIL_F32), addend))
    }
    fn log10_1p(f: f64, addend: f64) -> f64 {
        f.mul_add(f64::LOG10_E, f64::LOG10_E.mul_add(tail(f, f * LOG10_E_ERROR_F64), addend))
    }

    // Both parts are positive, so that an infinite e does not give NaN.
    const LOG10_2_F32: (f32, f32) = (0.30102998, 1.5481334e-8);
    const LOG10_2_F64: (f64, f64) = (0.30102999566398114, 5.270742310347266e-17);

    fn log10_2(_like: f32) -> (f32, f32) {
        LOG10_2_F32
    }
    fn log10_2(_like: f64) -> (f64, f64) {
        LOG10_2_F64
    }
);
