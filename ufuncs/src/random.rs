//! Random numbers that are a function of a counter and a seed, so that they depend on neither the
//! device nor the order of the work.
//!
//! The generator is Philox4x32-10, of Salmon, Moraes, Dror and Shaw. Apart from taking the halves of
//! a `u64`, everything here is 32-bit arithmetic unless the result is 64 bits wide.

use crate::ufunc;

ufunc!(
    /// The Philox4x32-10 generator: four random words for each counter and key.
    ///
    /// It is a helper for the bodies of other ufuncs, and needs no 64-bit integers.
    #[helper]
    pub fn philox4x32(counter: [u32; 4], key: [u32; 2]) -> [u32; 4] {
        let (mut words, mut key) = (counter, key);
        for _ in 0..10 {
            let (low_0, high_0) = words[0].widening_mul(0xD251_1F53);
            let (low_2, high_2) = words[2].widening_mul(0xCD9E_8D57);
            words = [high_2 ^ words[1] ^ key[0], low_2, high_0 ^ words[3] ^ key[1], low_0];
            key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
        }
        words
    }

    /// 64 random bits for each counter and seed, or the low 32 of them if `dtype` asks for `u32`.
    ///
    /// They are the first two words of `philox4x32`, with the seed as its key, the counter padded
    /// with zeros, and low words first throughout.
    #[types(T = [u64, u32], C = [u32, u64])]
    pub fn random_bits<C, T>(counter: C, #[param] seed: u64) -> T {
        let (low, high) = draw(counter, seed);
        (high as T).unbounded_shl(32) | low as T
    }

    /// A random number from 0, below 1, for each counter and seed.
    ///
    /// It is the fraction made of as many leading bits of `random_bits` as the dtype's significand holds.
    #[types(C = [u32, u64])]
    pub fn random_uniform<C>(counter: C, #[param] seed: u64) -> f64 {
        let (low, high) = draw(counter, seed);
        fraction(high, low & !0x7FF)
    }
    #[types(T = [f32, f16, bf16], C = [u32, u64])]
    pub fn random_uniform<C, T>(counter: C, #[param] seed: u64) -> T {
        let kept = draw(counter, seed).1 >> (32 - T::MANTISSA_DIGITS);
        (kept as i32 as f32 * (0.5 * T::EPSILON as f32)) as T
    }

    /// A standard normal random number for each counter and seed.
    ///
    /// It is the quantile of the fraction made of all 64 bits of `random_bits`, in every dtype. So it
    /// is finite, and both tails reach 9.1.
    #[types(C = [u32, u64])]
    pub fn random_normal<C>(counter: C, #[param] seed: u64) -> f64 {
        quantile(draw(counter, seed))
    }
    #[types(T = [f32, f16, bf16], C = [u32, u64])]
    pub fn random_normal<C, T>(counter: C, #[param] seed: u64) -> T {
        quantile::<f32>(draw(counter, seed)) as T
    }

    // The low and the high word of `random_bits`.
    fn draw<C>(counter: C, seed: u64) -> (u32, u32) {
        let counter = [counter as u32, counter.unbounded_shr(32) as u32, 0, 0];
        let words = philox4x32(counter, [seed as u32, (seed >> 32) as u32]);
        (words[0], words[1])
    }

    // Floats are too sparse near 1, so the upper half is the mirror image of the lower one.
    fn quantile<T>((low, high): (u32, u32)) -> T {
        let is_upper = high >> 31 == 1;
        let (low, high) = if is_upper { (!low, !high) } else { (low, high) };
        // The middle of the step, which is never 0.
        let lower = (fraction::<T>(high, low) + 0.5 / WORD as T / WORD as T).ndtri();
        if is_upper { -lower } else { lower }
    }

    // The two words as the digits after the point.
    #[flush_safe]
    fn fraction<T>(high: u32, low: u32) -> T {
        let digit = 1.0 / WORD as T;
        (low as T).mul_add(digit, high as T) * digit
    }

    const WORD: f64 = 4_294_967_296.0;
);
