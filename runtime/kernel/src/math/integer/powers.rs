//! Powers, roots and logarithms.

use crate::ufunc;

ufunc!(
    use crate::math::squaring::power_by_squaring;

    /// `base` to the power `exponent`. Overflow wraps.
    #[helper(T = [int])]
    pub fn pow<T>(base: T, exponent: u32) -> T {
        power_by_squaring(base, exponent)
    }

    /// The same as `pow`.
    #[helper(T = [int])]
    pub fn wrapping_pow<T>(base: T, exponent: u32) -> T {
        pow(base, exponent)
    }

    /// `base` to the power `exponent`, or the limit that it passes.
    #[helper(T = [int])]
    pub fn saturating_pow<T>(base: T, exponent: u32) -> T {
        let mut square = base;
        let mut product = T::ONE;
        let mut rest = exponent;
        while rest != 0 {
            if rest & 1 != 0 {
                product = product.saturating_mul(square);
            }
            square = square.saturating_mul(square);
            rest >>= 1;
        }
        product
    }

    /// The wrapped power, and whether it wrapped.
    #[helper(T = [int])]
    pub fn overflowing_pow<T>(base: T, exponent: u32) -> (T, bool) {
        let (mut square, mut square_wrapped) = (base, false);
        let (mut product, mut wrapped) = (T::ONE, false);
        let mut rest = exponent;
        while rest != 0 {
            if rest & 1 != 0 {
                let next = product.overflowing_mul(square);
                (product, wrapped) = (next.0, wrapped || square_wrapped || next.1);
            }
            let next = square.overflowing_mul(square);
            (square, square_wrapped) = (next.0, square_wrapped || next.1);
            rest >>= 1;
        }
        (product, wrapped)
    }

    /// Whether `x` is one of 1, 2, 4….
    #[helper(T = [int])]
    pub fn is_power_of_two<T>(x: T) -> bool {
        x > 0 && x & (x - 1) == 0
    }

    /// The first of 1, 2, 4… that is at least `x`. Overflow wraps, to `MIN`.
    #[helper(T = [int])]
    pub fn next_power_of_two<T>(x: T) -> T {
        if x <= 1 { 1 } else { T::ONE << (T::BITS - (x - 1).leading_zeros()) }
    }

    /// The square root rounded down, or 0 for a negative `x`.
    #[helper(T = [int])]
    pub fn isqrt<T>(x: T) -> T {
        let radicand = x.max(0).cast_unsigned();
        let mut root = T::ZERO.cast_unsigned();
        for bit in (0..T::BITS / 2).rev() {
            let trial = root | (1 << bit);
            if trial * trial <= radicand {
                root = trial;
            }
        }
        root as T
    }

    /// The logarithm to base 2 rounded down, or 0 if `x` is not positive.
    #[helper(T = [int])]
    pub fn ilog2<T>(x: T) -> u32 {
        T::BITS - 1 - x.max(1).leading_zeros()
    }

    /// The logarithm to base 10 rounded down, or 0 if `x` is not positive.
    #[helper(T = [int])]
    pub fn ilog10<T>(x: T) -> u32 {
        let value = x.max(0).cast_unsigned();
        let mut power = T::ONE.cast_unsigned();
        let mut logarithm = 0;
        // A bit is worth just over 0.3 digits, so this visits each power of ten that fits.
        for _ in 0..T::BITS * 3 / 10 {
            power *= 10;
            logarithm += (value >= power) as u32;
        }
        logarithm
    }

    /// The logarithm to `base` rounded down, or 0 if `x` is not positive or `base` is below 2.
    #[helper(T = [int])]
    pub fn ilog<T>(x: T, base: T) -> u32 {
        let mut rest = x;
        let mut logarithm = 0;
        while base >= 2 && rest >= base {
            rest /= base;
            logarithm += 1;
        }
        logarithm
    }
);
