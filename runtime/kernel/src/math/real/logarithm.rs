//! Logarithms to the bases e, 2 and 10, and ln(1 + x).
//!
//! With x = 2^e (1 + f) and 1 + f between √½ and √2, ln x = e ln 2 + f + tail(f). For `f32` the tail
//! is a polynomial. For `f64` that would need 20 terms, so it comes from ln(1 + f) = 2 atanh(s),
//! s = f / (2 + f). Only subnormal inputs and +∞ take the rare path.
//!
//! Flushing is harmless: inputs are classified by their bits, and f is zero or at least 2^-25.
//!
//! MEASURED ln log2 log10 ln_1p

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::constants::ln_2;
    use crate::math::real::scaling::normalizer;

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
        let rest = T::LOG2_E * tail(f, f * log2_e_error(x));
        e + f.mul_add(T::LOG2_E, rest)
    }

    /// The logarithm to base 10, exact at powers of 10.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn log10<T>(x: T) -> T {
        let (e, f) = split_exponent(x);
        let (log10_e, log10_2) = decimal_factors(x);
        let rest = log10_e.0.mul_add(tail(f, f * log10_e.1), e * log10_2.1);
        e.mul_add(log10_2.0, f.mul_add(log10_e.0, rest))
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
        let (half_low, scale) = (0.5 * low, normalizer(T::from_bits(centred_bits(high))));
        let f = half_low.mul_add(scale, head);
        let lost = half_low.mul_add(scale, head - f);
        // The slope of the logarithm is about 1 - f.
        let small = e.mul_add(ln_2(high).1, lost.mul_add(-f, lost));
        e.mul_add(T::LN_2, f + tail(f, small))
    }

    /// `(e, f)` such that x = 2^e (1 + f). For any `x`, f is finite and e ln 2 is the logarithm if
    /// that is infinite or NaN.
    #[helper(T = [f32, f64])]
    pub fn split_exponent<T>(x: T) -> (T, T) {
        let (e, f) = split_positive(x);
        (with_special_values(x, e), f)
    }

    fn split_positive<T>(x: T) -> (T, T) {
        let (least, end) = (T::MIN_POSITIVE.to_bits(), T::INFINITY.to_bits());
        let is_normal = x.to_bits().wrapping_sub(least) < end - least;
        let (normal, shift) = if rare(is_positive(x) && !is_normal) {
            if x.is_infinite() {
                return (x, 0.0);
            }
            // A subnormal number is its bits times a fixed power of two.
            (x.to_bits() as T, (T::MANTISSA_DIGITS as i32 - T::MIN_EXP) as T)
        } else {
            (x, T::ZERO)
        };
        split_normal(normal, shift)
    }

    /// The same for `x / 2^shift`, with a normal `x`.
    #[flush_safe]
    fn split_normal<T>(x: T, shift: T) -> (T, T) {
        let bits = centred_bits(x);
        let fraction = bits & (T::MIN_POSITIVE.to_bits() - 1);
        let m = T::from_bits(fraction + T::FRAC_1_SQRT_2.to_bits());
        // Converts the exponent by writing it into a float whose last place is worth 1.
        let unit = 1.0 / T::EPSILON;
        let biased = T::from_bits(unit.to_bits() | (bits >> (T::MANTISSA_DIGITS - 1)));
        (biased - (unit + (T::MAX_EXP - 1) as T + shift), m - 1.0)
    }

    /// The bits of `x`, offset so that the exponent field steps at √2 rather than at 2.
    fn centred_bits(x: f32) -> u32 {
        x.to_bits().wrapping_add(f32::ONE.to_bits() - f32::FRAC_1_SQRT_2.to_bits())
    }
    fn centred_bits(x: f64) -> u64 {
        x.to_bits().wrapping_add(f64::ONE.to_bits() - f64::FRAC_1_SQRT_2.to_bits())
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

    // What rounding took from LOG2_E, relative to it.
    const LOG2_E_ERROR_F32: f32 = 1.3349759e-8;
    const LOG2_E_ERROR_F64: f64 = 1.4109200603052237e-17;

    fn log2_e_error(_like: f32) -> f32 {
        LOG2_E_ERROR_F32
    }
    fn log2_e_error(_like: f64) -> f64 {
        LOG2_E_ERROR_F64
    }

    // log10 e with its relative error; log10 2 in two parts, both positive so that e may be infinite.
    const DECIMAL_F32: ((f32, f32), (f32, f32)) =
        ((0.4342945, -2.3263132e-8), (0.30102998, 1.5481334e-8));
    const DECIMAL_F64: ((f64, f64), (f64, f64)) =
        ((0.4342944819032518, 2.528974453931558e-17), (0.30102999566398114, 5.270742310347266e-17));

    fn decimal_factors(_like: f32) -> ((f32, f32), (f32, f32)) {
        DECIMAL_F32
    }
    fn decimal_factors(_like: f64) -> ((f64, f64), (f64, f64)) {
        DECIMAL_F64
    }
);
