//! Exact reduction of huge angles, by the method of Payne and Hanek.
//!
//! For x = m 2^e with an integer m, the bits of 1/2π before position e contribute whole turns, and
//! those three words past it contribute nothing that matters. So the fraction of a turn is m times a
//! window of three words, in wrapping arithmetic. Words are as wide as the float.

use crate::ufunc;

ufunc!(
    use crate::math::real::constants::half_pi;

    /// `(q, high, low)` with x = q π/2 + high + low modulo 2π, for `|x| >= 1`; NaN for infinities.
    #[helper(T = [f32, f64])]
    pub fn reduce_huge_angle<T>(x: T) -> (u32, T, T) {
        if x.is_infinite() {
            return (0, T::NAN, T::NAN);
        }
        let bits = x.abs().to_bits();
        let leading_one = T::MIN_POSITIVE.to_bits();
        let mantissa = (bits & (leading_one - 1)) | leading_one;
        let field = (bits >> (T::MANTISSA_DIGITS - 1)) as i32;
        let (upper, lower) = turns(mantissa, field + 2 - T::MAX_EXP - T::MANTISSA_DIGITS as i32);
        let (quadrant, high, low) = to_radians(upper, lower, x);
        if x.is_sign_negative() { (4 - quadrant, -high, -low) } else { (quadrant, high, low) }
    }

    /// The first two words of the fractional part of mantissa 2^exponent / 2π.
    fn turns<U>(mantissa: U, exponent: i32) -> (U, U) {
        let start = (exponent + U::BITS as i32) as u32;
        let middle = window(mantissa, start + U::BITS);
        let from_last = high_product(mantissa, window(mantissa, start + 2 * U::BITS));
        let lower = mantissa.wrapping_mul(middle).wrapping_add(from_last);
        let carried = high_product(mantissa, middle) + (lower < from_last) as U;
        (mantissa.wrapping_mul(window(mantissa, start)).wrapping_add(carried), lower)
    }

    /// Splits a fraction of a turn into the nearest quarter turn and the angle that is left.
    // Flush-safe: every term is a multiple of 2^-62 times a constant above 2^-25.
    #[flush_safe]
    fn to_radians<U, T>(upper: U, lower: U, like: T) -> (u32, T, T) {
        let half = U::BITS / 2;
        let mask = U::MAX >> half;
        let quadrant = upper.wrapping_add((1 as U) << (U::BITS - 3)) >> (U::BITS - 2);
        let rest = upper.wrapping_sub(quadrant << (U::BITS - 2));

        // Half-words convert exactly. Sum them in quarter turns, keeping the rounding errors.
        let step = 1.0 / (mask + 1) as T;
        let mut unit = 4.0 * step;
        let mut high = (rest.cast_signed() >> half) as T * unit;
        let mut low = T::ZERO;
        let digits = [rest & mask, lower >> half, lower & mask];
        for i in 0..3 {
            unit *= step;
            let term = digits[i] as T * unit;
            let sum = high + term;
            low += (high - sum) + term;
            high = sum;
        }

        let (first, second, _) = half_pi(like);
        let angle = high * first;
        let lost = low.mul_add(first, high.mul_add(second, high.mul_add(first, -angle)));
        let sum = angle + lost;
        (quadrant as u32, sum, (angle - sum) + lost)
    }

    /// The upper word of a product.
    fn high_product<U>(a: U, b: U) -> U {
        let half = U::BITS / 2;
        let mask = U::MAX >> half;
        let first = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half);
        let second = (a & mask) * (b >> half) + (first & mask);
        (a >> half) * (b >> half) + (first >> half) + (second >> half)
    }

    /// One word of the table, from any bit position.
    fn window<U>(like: U, position: u32) -> U {
        let (index, shift) = ((position / U::BITS) as usize, position % U::BITS);
        (word(like, index) << shift) | word(like, index + 1).unbounded_shr(U::BITS - shift)
    }

    // 1/2π, starting with its integer part.
    const TURNS_PER_RADIAN_F32: [u32; 8] = [
        0x00000000, 0x28be60db, 0x9391054a, 0x7f09d5f4, 0x7d4d3770, 0x36d8a566, 0x4f10e410,
        0x7f9458ea,
    ];
    const TURNS_PER_RADIAN_F64: [u64; 20] = [
        0x0000000000000000,
        0x28be60db9391054a,
        0x7f09d5f47d4d3770,
        0x36d8a5664f10e410,
        0x7f9458eaf7aef158,
        0x6dc91b8e909374b8,
        0x01924bba82746487,
        0x3f877ac72c4a69cf,
        0xba208d7d4baed121,
        0x3a671c09ad17df90,
        0x4e64758e60d4ce7d,
        0x272117e2ef7e4a0e,
        0xc7fe25fff7816603,
        0xfbcbc462d6829b47,
        0xdb4d9fb3c9f2c26d,
        0xd3d18fd9a797fa8b,
        0x5d49eeb1faf97c5e,
        0xcf41ce7de294a4ba,
        0x9afed7ec47e35742,
        0x1580cc11bf1edaea,
    ];

    fn word(_like: u32, index: usize) -> u32 {
        TURNS_PER_RADIAN_F32[index]
    }
    fn word(_like: u64, index: usize) -> u64 {
        TURNS_PER_RADIAN_F64[index]
    }
);
