//! Methods that work on a float's exponent and bit pattern. All are exact or correctly rounded.

use crate::ufunc;

ufunc!(
    /// Splits `x` into `mantissa * 2^exponent`, with `0.5 <= |mantissa| < 1`.
    ///
    /// A zero, an infinity or NaN comes back as it is, with exponent 0.
    // Flush-safe: a flushed subnormal still counts as tiny, and is scaled through its bits.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn frexp<T>(x: T) -> (T, i32) {
        let (normal, offset) = if x.abs() < T::MIN_POSITIVE {
            // A subnormal's bits, read as the fraction of 1, are its ratio to `MIN_POSITIVE`.
            (T::from_bits(x.abs().to_bits() | T::ONE.to_bits()) - 1.0, T::MIN_EXP - 1)
        } else {
            (x.abs(), 0)
        };
        if normal == 0.0 || !x.is_finite() {
            return (x, 0);
        }
        let half: T = 0.5;
        let mantissa = T::from_bits((normal.to_bits() & !T::INFINITY.to_bits()) | half.to_bits());
        let biased = (normal.to_bits() >> (T::MANTISSA_DIGITS - 1)) as i32;
        (mantissa.copysign(x), biased - (T::MAX_EXP - 2) + offset)
    }

    /// `x * 2^exponent`, rounded once.
    #[helper(T = [f32, f64])]
    pub fn ldexp<T>(x: T, exponent: i32) -> T {
        let (mut value, mut rest) = (x, exponent);
        if rare(exponent < T::MIN_EXP - 1 || exponent >= T::MAX_EXP) {
            // The power is not a normal number, so apply it in two halves, of which the first is
            // exact. Past these limits every result is zero or infinite.
            let (mantissa, own) = frexp(x);
            let limit = T::MAX_EXP + T::MANTISSA_DIGITS as i32;
            let total = own.saturating_add(exponent).clamp(-limit, limit);
            value = scale(mantissa, total >> 1);
            rest = total - (total >> 1);
        }
        scale(value, rest)
    }

    /// The least value above `x`. Positive infinity and NaN stay as they are.
    #[helper(T = [float])]
    pub fn next_up<T>(x: T) -> T {
        let bits = x.to_bits();
        let next = if x.is_nan() || bits == T::INFINITY.to_bits() {
            bits
        } else if bits << 1 == 0 {
            1
        } else if x.is_sign_negative() {
            bits - 1
        } else {
            bits + 1
        };
        T::from_bits(next)
    }

    /// The greatest value below `x`. Negative infinity and NaN stay as they are.
    #[helper(T = [float])]
    pub fn next_down<T>(x: T) -> T {
        -next_up(-x)
    }

    /// Whether `x` is finite, and neither zero nor subnormal.
    #[helper(T = [float])]
    pub fn is_normal<T>(x: T) -> bool {
        let bits = x.abs().to_bits();
        bits >= T::MIN_POSITIVE.to_bits() && bits < T::INFINITY.to_bits()
    }

    /// Whether `x` is closer to zero than `MIN_POSITIVE`, without being zero.
    #[helper(T = [float])]
    pub fn is_subnormal<T>(x: T) -> bool {
        let bits = x.abs().to_bits();
        bits != 0 && bits < T::MIN_POSITIVE.to_bits()
    }

    // `x * 2^exponent`, where that power is a normal number.
    fn scale(x: f32, exponent: i32) -> f32 {
        x * f32::from_bits(((exponent + 127) as u32) << 23)
    }

    fn scale(x: f64, exponent: i32) -> f64 {
        x * f64::from_bits(((exponent + 1023) as u64) << 52)
    }
);
