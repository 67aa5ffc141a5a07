//! Rounding to the 16-bit floats, which kernels hold as `f32`, and their bit patterns.
//!
//! Each source type is rounded once, to nearest with ties to even. Going through `f32` would round
//! twice, and turn a value just past a tie into the tie.

use crate::ufunc;

ufunc!(
    /// The `f16` nearest to `x`.
    // Flush-safe: a subnormal `x` rounds to zero, and every other `f16` is a normal `f32`.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn round_to_f16<T>(x: T) -> f32 {
        let rounded = round_magnitude(x.abs(), 1.0 / 1024.0, 1.0 / 16384.0, 32768.0) as f32;
        let magnitude = if rounded > 65504.0 { f32::INFINITY } else { rounded };
        if x.is_sign_negative() { -magnitude } else { magnitude }
    }

    // An integer that `f32` cannot hold exactly overflows `f16` anyway.
    #[helper(T = [i32, u32, i64, u64])]
    pub fn round_to_f16<T>(x: T) -> f32 {
        round_to_f16(x as f32)
    }

    /// The `bf16` nearest to `x`.
    #[helper]
    pub fn round_to_bf16(x: f32) -> f32 {
        let bits = x.to_bits();
        // The carry of a round up runs on into the exponent, and from there to infinity.
        let rounded =
            if x.is_nan() { bits | 0x0040_0000 } else { bits + 0x7fff + ((bits >> 16) & 1) };
        f32::from_bits(rounded & 0xffff_0000)
    }

    #[helper]
    pub fn round_to_bf16(x: f64) -> f32 {
        let smallest = f32::MIN_POSITIVE as f64;
        round_magnitude(x.abs(), 1.0 / 128.0, smallest, 2.0 / smallest).copysign(x) as f32
    }

    #[helper(T = [i32, u32, i64, u64])]
    pub fn round_to_bf16<T>(x: T) -> f32 {
        // Keep what `f32` holds exactly, and set the last kept bit if any dropped one was set.
        let magnitude = x.unsigned_abs();
        let excess = magnitude >> f32::MANTISSA_DIGITS;
        let dropped = (!T::ZERO).cast_unsigned() >> excess.leading_zeros();
        let kept = (magnitude | ((magnitude & dropped) + dropped)) & !dropped;
        let rounded = round_to_bf16(kept as f32);
        if x < 0 { -rounded } else { rounded }
    }

    /// The bits of the `f16` nearest to `x`.
    // Flush-safe: the sum absorbs a subnormal.
    #[helper]
    #[flush_safe]
    pub fn f16_to_bits(x: f32) -> u16 {
        let bits = x.abs().to_bits();
        let magnitude = if x.is_nan() {
            0x7e00 | ((bits >> 13) & 0x03ff)
        } else if x.abs() >= 65520.0 {
            0x7c00
        } else if x.abs() < 1.0 / 16384.0 {
            // Floats just above one half are as far apart as the subnormals of `f16`.
            (x.abs() + 0.5).to_bits() - 0.5_f32.to_bits()
        } else {
            (bits - F16_REBIAS + 0x0fff + ((bits >> 13) & 1)) >> 13
        };
        (((x.to_bits() >> 16) & 0x8000) | magnitude) as u16
    }

    /// The `f16` with these bits.
    // Flush-safe: no operand or result is a subnormal `f32`.
    #[helper]
    #[flush_safe]
    pub fn f16_from_bits(bits: u16) -> f32 {
        let sign = (bits as u32 & 0x8000) << 16;
        let rest = bits as u32 & 0x7fff;
        let magnitude = if rest >= 0x7c00 {
            (rest << 13) | f32::INFINITY.to_bits()
        } else if rest < 0x0400 {
            (f32::from_bits(0.5_f32.to_bits() | rest) - 0.5).to_bits()
        } else {
            (rest << 13) + F16_REBIAS
        };
        f32::from_bits(sign | magnitude)
    }

    /// The bits of the `bf16` nearest to `x`.
    #[helper]
    pub fn bf16_to_bits(x: f32) -> u16 {
        (round_to_bf16(x).to_bits() >> 16) as u16
    }

    /// The `bf16` with these bits.
    #[helper]
    pub fn bf16_from_bits(bits: u16) -> f32 {
        f32::from_bits((bits as u32) << 16)
    }

    // The difference between the exponent biases, in the exponent field of an `f32`.
    const F16_REBIAS: u32 = (127 - 15) << 23;

    // Rounds to the format with this `epsilon` and normal binades from `lowest` to `highest`, by
    // adding a power of two so large that the sum has the format's spacing.
    // Flush-safe: the sum absorbs a subnormal, and the `f32` caller's spacing is a normal number.
    #[flush_safe]
    fn round_magnitude<T>(magnitude: T, epsilon: T, lowest: T, highest: T) -> T {
        let binade = T::from_bits(magnitude.to_bits() & T::INFINITY.to_bits());
        let binade = if binade < lowest { lowest } else { binade };
        let binade = if binade > highest { highest } else { binade };
        let shifter = binade * (epsilon * (1.0 / T::EPSILON));
        (magnitude + shifter) - shifter
    }
);
