//! Logarithms to the bases e, 2 and 10, and ln(1 + x).
//!
//! With x = 2^e (1 + f) and 1 + f between √½ and √2, ln x = e ln 2 + f + tail(f). For `f32` the tail
//! is a polynomial. For `f64` that would need 20 terms, so it comes from ln(1 + f) = 2 atanh(s),
//! s = f / (2 + f). Only subnormal inputs take the rare path.
//!
//! Flushing is harmless: inputs are classified by their bits, and f is zero or at least 2^-25.
//!
//! MEASURED ln log2 log10 ln_1p

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::constants::ln_2;
    use crate::math::real::scaling::{is_positive_below, normalizer};

    /// The natural logarithm.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn ln<T>(x: T) -> T {
        let (e, f) = split_exponent(x);
        // The low part of ln 2 is worth only 0.05 ULP in `f32`.
        let rest = if T::MANTISSA_DIGITS > 24 { f + tail(f, e * ln_2(x).1) } else { tail(f, f) };
        with_special_values(x, e.mul_add(T::LN_2, rest))
    }

    /// The logarithm to base 2, exact at powers of 2.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn log2<T>(x: T) -> T {
        let (e, f) = split_exponent(x);
        let rest = T::LOG2_E * tail(f, f * relative_errors(x).0);
        with_special_values(x, e + f.mul_add(T::LOG2_E, rest))
    }

    /// The logarithm to base 10, exact at powers of 10.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn log10<T>(x: T) -> T {
        let (e, f) = split_exponent(x);
        let (_, per_f, per_e) = relative_errors(x);
        let rest = T::LOG10_E * tail(f, f.mul_add(per_f, e * per_e));
        with_special_values(x, e.mul_add(T::LOG10_2, f.mul_add(T::LOG10_E, rest)))
    }

    /// ln(1 + x), accurate near zero.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn ln_1p<T>(x: T) -> T {
        let sum = 1.0 + x;
        let result = with_special_values(sum, ln_sum(sum, x - (sum - 1.0)));
        if x.abs() < T::EPSILON / 4.0 { x } else { result }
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

    /// `(e, f)` such that x = 2^e (1 + f), for a positive finite `x`; both are finite for any `x`.
    #[helper(T = [f32, f64])]
    pub fn split_exponent<T>(x: T) -> (T, T) {
        let (normal, shift) = if rare(is_positive_below(x, T::MIN_POSITIVE)) {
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

    #[flush_safe]
    fn with_special_values<T>(x: T, logarithm: T) -> T {
        if is_positive_below(x, T::INFINITY) {
            logarithm
        } else if x.abs().to_bits() == 0 {
            T::NEG_INFINITY
        } else if x == T::INFINITY {
            x
        } else {
            T::NAN
        }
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
        s.mul_add(z.mul_add(even_odd(z, TAIL_F64), -f), addend)
    }

    // What rounding took from LOG2_E, over LOG2_E; then from LOG10_E and LOG10_2, over LOG10_E.
    const RELATIVE_ERRORS_F32: (f32, f32, f32) = (1.3349759e-8, -2.3263132e-8, -3.2975294e-8);
    const RELATIVE_ERRORS_F64: (f64, f64, f64) =
        (1.4109200603052237e-17, 2.528974453931558e-17, -6.455822591846238e-18);

    fn relative_errors(_like: f32) -> (f32, f32, f32) {
        RELATIVE_ERRORS_F32
    }
    fn relative_errors(_like: f64) -> (f64, f64, f64) {
        RELATIVE_ERRORS_F64
    }
);
