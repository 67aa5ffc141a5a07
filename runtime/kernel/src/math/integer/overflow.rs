//! Arithmetic that reports overflow, saturates, or mixes signedness.
//!
//! Nothing here widens its operands, so a GPU needs 64-bit integers for the 64-bit types alone.

use crate::ufunc;

ufunc!(
    /// The wrapped sum, and whether it wrapped.
    #[helper(T = [int])]
    pub fn overflowing_add<T>(a: T, b: T) -> (T, bool) {
        let sum = a + b;
        (sum, (sum < a) != (b < 0))
    }

    /// The wrapped difference, and whether it wrapped.
    #[helper(T = [int])]
    pub fn overflowing_sub<T>(a: T, b: T) -> (T, bool) {
        let difference = a - b;
        (difference, (difference > a) != (b < 0))
    }

    /// The wrapped product, and whether it wrapped.
    #[helper(T = [int])]
    pub fn overflowing_mul<T>(a: T, b: T) -> (T, bool) {
        let (x, y) = (a.unsigned_abs(), b.unsigned_abs());
        let limit = if (a < 0) != (b < 0) { T::MIN } else { T::MAX };
        (a * b, product_overflows(x, y) || x * y > limit.unsigned_abs())
    }

    /// The sum, or the limit that it passes.
    #[helper(T = [int])]
    pub fn saturating_add<T>(a: T, b: T) -> T {
        saturate(overflowing_add(a, b), b < 0)
    }

    /// The difference, or the limit that it passes.
    #[helper(T = [int])]
    pub fn saturating_sub<T>(a: T, b: T) -> T {
        saturate(overflowing_sub(a, b), b > 0)
    }

    /// The product, or the limit that it passes.
    #[helper(T = [int])]
    pub fn saturating_mul<T>(a: T, b: T) -> T {
        saturate(overflowing_mul(a, b), (a < 0) != (b < 0))
    }

    /// The quotient: `MAX` for `MIN / -1`, and 0 for a zero divisor.
    #[helper(T = [int])]
    pub fn saturating_div<T>(a: T, b: T) -> T {
        let quotient = a / b;
        if a < 0 && b < 0 && quotient < 0 { T::MAX } else { quotient }
    }

    /// The negation, or the limit that it passes: 0 for every unsigned value.
    #[helper(T = [int])]
    pub fn saturating_neg<T>(x: T) -> T {
        saturating_sub(T::ZERO, x)
    }

    /// The magnitude, or `MAX` for a signed `MIN`.
    #[helper(T = [int])]
    pub fn saturating_abs<T>(x: T) -> T {
        if x < 0 { saturating_neg(x) } else { x }
    }

    /// The wrapped sum of an unsigned and a signed integer.
    #[helper((U, S) = [(u8, i8), (u16, i16), (u32, i32), (u64, i64)])]
    pub fn wrapping_add_signed<U, S>(a: U, b: S) -> U {
        a + b as U
    }

    /// The sum of an unsigned and a signed integer, or the limit that it passes.
    #[helper((U, S) = [(u8, i8), (u16, i16), (u32, i32), (u64, i64)])]
    pub fn saturating_add_signed<U, S>(a: U, b: S) -> U {
        let sum = a + b as U;
        saturate((sum, (sum < a) != (b < 0)), b < 0)
    }

    /// The wrapped difference of an unsigned and a signed integer.
    #[helper((U, S) = [(u8, i8), (u16, i16), (u32, i32), (u64, i64)])]
    pub fn wrapping_sub_signed<U, S>(a: U, b: S) -> U {
        a - b as U
    }

    /// The difference of an unsigned and a signed integer, or the limit that it passes.
    #[helper((U, S) = [(u8, i8), (u16, i16), (u32, i32), (u64, i64)])]
    pub fn saturating_sub_signed<U, S>(a: U, b: S) -> U {
        let difference = a - b as U;
        saturate((difference, (difference > a) != (b < 0)), b > 0)
    }

    /// The wrapped sum of a signed and an unsigned integer.
    #[helper((S, U) = [(i8, u8), (i16, u16), (i32, u32), (i64, u64)])]
    pub fn wrapping_add_unsigned<S, U>(a: S, b: U) -> S {
        a + b as S
    }

    /// The wrapped difference of a signed and an unsigned integer.
    #[helper((S, U) = [(i8, u8), (i16, u16), (i32, u32), (i64, u64)])]
    pub fn wrapping_sub_unsigned<S, U>(a: S, b: U) -> S {
        a - b as S
    }

    /// The sum of a signed and an unsigned integer, or `MAX`.
    #[helper((S, U) = [(i8, u8), (i16, u16), (i32, u32), (i64, u64)])]
    pub fn saturating_add_unsigned<S, U>(a: S, b: U) -> S {
        let sum = a + b as S;
        if sum < a { S::MAX } else { sum }
    }

    /// The difference of a signed and an unsigned integer, or `MIN`.
    #[helper((S, U) = [(i8, u8), (i16, u16), (i32, u32), (i64, u64)])]
    pub fn saturating_sub_unsigned<S, U>(a: S, b: U) -> S {
        let difference = a - b as S;
        if difference > a { S::MIN } else { difference }
    }

    fn saturate<T>(result: (T, bool), downwards: bool) -> T {
        let (wrapped, overflowed) = result;
        let limit = if downwards { T::MIN } else { T::MAX };
        if overflowed { limit } else { wrapped }
    }

    // Long multiplication of unsigned integers, with two digits each.
    fn product_overflows<U>(a: U, b: U) -> bool {
        let half = U::BITS / 2;
        let (a_high, a_low) = (a >> half, a & (U::MAX >> half));
        let (b_high, b_low) = (b >> half, b & (U::MAX >> half));
        // This sum can wrap only if both high digits are set.
        let middle = a_high * b_low + a_low * b_high + ((a_low * b_low) >> half);
        (a_high != 0 && b_high != 0) || middle >> half != 0
    }
);
