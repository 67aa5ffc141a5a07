//! Operands that tell exact arithmetic from nearly exact.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// `f32` or `f64`, as the host computes with it.
pub(super) trait Float:
    bytemuck::Pod
    + Send
    + Sync
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    const NAME: &str;
    const DIGITS: u32;
    const EXTREMES: [Self; 4];
    fn nearest(value: f64) -> Self;
    fn widen(self) -> f64;
    fn truncating_bits(bits: u64) -> Self;
    fn fused(self, factor: Self, addend: Self) -> Self;
}

macro_rules! float {
    ($float:ident, $fma:ident) => {
        impl Float for $float {
            const NAME: &str = stringify!($float);
            const DIGITS: u32 = $float::MANTISSA_DIGITS;
            const EXTREMES: [$float; 4] = [
                $float::from_bits(3),
                0.9 * $float::MIN_POSITIVE,
                $float::MIN_POSITIVE,
                $float::MAX,
            ];

            fn nearest(value: f64) -> $float {
                value as $float
            }

            fn widen(self) -> f64 {
                self.into()
            }

            fn truncating_bits(bits: u64) -> $float {
                $float::from_bits(bits as _)
            }

            fn fused(self, factor: $float, addend: $float) -> $float {
                ufunc_kernel::__private::scalar::$fma(self, factor, addend)
            }
        }
    };
}

float!(f32, fma_f32);
float!(f64, fma_f64);

/// Triples of operands.
pub(super) fn all<T: Float>() -> Vec<[T; 3]> {
    let ordinary = [0.0, 0.75, 1.0, 3.0, f64::INFINITY, f64::NAN].map(T::nearest);
    let special: Vec<T> = ordinary.into_iter().chain(T::EXTREMES).flat_map(|x| [x, -x]).collect();
    let mut cases = Vec::new();
    for (row, &a) in special.iter().enumerate() {
        let thirds = special.iter().cycle().skip(row);
        cases.extend(special.iter().zip(thirds).map(|(&b, &c)| [a, b, c]));
    }
    let (one, four) = (T::nearest(1.0), T::nearest(4.0));
    let unit = 1.0 / (1_u64 << T::DIGITS) as f64;
    for step in 0..128 {
        let [x, y, z] = [1, 2, 3].map(|part| scramble(3 * step + part));
        cases.push([x, y, z].map(T::truncating_bits));
        cases.push(hard_quotient(x >> (64 - T::DIGITS) | 1 << (T::DIGITS - 1) | 1));
        cases.push(hard_quotient((1 << T::DIGITS) - 1 - 2 * step));
        // Roots and reciprocals of these lie close to ties, and their products are inexact.
        let gap = T::nearest((step + 1) as f64 * unit);
        let (above_one, below_four) = (one + (gap + gap), four - four * gap);
        cases.push([above_one, below_four, -(above_one * below_four)]);
        cases.push([below_four, above_one, -four]);
        cases.push([one, below_four, one]);
        // Ties of `f16`, from its subnormals to past its end.
        let tie =
            T::nearest((y >> 52 | 1) as f64 * (1_u64 << (z % 44)) as f64 / (1_u64 << 37) as f64);
        cases.push([tie, above_one, one]);
        // Halves of odd numbers of every size.
        let half = T::nearest((x.cast_signed() >> (step % 64) | 1) as f64 / 2.0);
        cases.push([half, one, one]);
    }
    cases
}

/// A dividend for the odd `divisor`, such that the quotient is as near to a tie as it can be.
fn hard_quotient<T: Float>(divisor: u64) -> [T; 3] {
    let (divisor, modulus) = (u128::from(divisor), 1_u128 << (T::DIGITS + 1));
    let newton =
        |inverse: u128, _| inverse.wrapping_mul(2_u128.wrapping_sub(divisor.wrapping_mul(inverse)));
    let inverse = (0..5).fold(divisor, newton) % modulus;
    // Times the divisor, this odd number of `DIGITS + 1` bits is 1 from a multiple of the modulus.
    let tie = inverse.max(modulus - inverse);
    let dividend = (divisor * tie + 1) / modulus;
    [dividend, divisor, 1].map(|integer| T::nearest(integer as f64))
}

fn scramble(seed: u64) -> u64 {
    let spread = seed.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (spread ^ spread >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}
