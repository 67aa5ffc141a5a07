//! Arithmetic on integers of several words.
//!
//! Nothing here widens its operands, so a GPU needs 64-bit integers for the 64-bit types alone.

use crate::ufunc;

ufunc!(
    /// The wrapped `a + b + carry`, and whether it wrapped.
    #[helper(T = [int])]
    pub fn carrying_add<T>(a: T, b: T, carry: bool) -> (T, bool) {
        let (partial, first) = a.overflowing_add(b);
        let (sum, second) = partial.overflowing_add(carry as T);
        (sum, first != second)
    }

    /// The wrapped `a - b - borrow`, and whether it wrapped.
    #[helper(T = [int])]
    pub fn borrowing_sub<T>(a: T, b: T, borrow: bool) -> (T, bool) {
        let (partial, first) = a.overflowing_sub(b);
        let (difference, second) = partial.overflowing_sub(borrow as T);
        (difference, first != second)
    }

    /// The low and high words of `a * b`.
    #[helper((T, U) = [
        (i8, u8), (u8, u8), (i16, u16), (u16, u16), (i32, u32), (u32, u32), (i64, u64), (u64, u64),
    ])]
    pub fn widening_mul<T, U>(a: T, b: T) -> (U, T) {
        // Read as unsigned, a negative factor is too large by one unit of the high word.
        let excess = (if a < 0 { b } else { 0 }) + (if b < 0 { a } else { 0 });
        ((a * b) as U, high_word(a as U, b as U) as T - excess)
    }

    /// The low and high words of `a * b + carry`.
    #[helper((T, U) = [
        (i8, u8), (u8, u8), (i16, u16), (u16, u16), (i32, u32), (u32, u32), (i64, u64), (u64, u64),
    ])]
    pub fn carrying_mul<T, U>(a: T, b: T, carry: T) -> (U, T) {
        add_word(widening_mul(a, b), carry)
    }

    /// The low and high words of `a * b + carry + addend`.
    #[helper((T, U) = [
        (i8, u8), (u8, u8), (i16, u16), (u16, u16), (i32, u32), (u32, u32), (i64, u64), (u64, u64),
    ])]
    pub fn carrying_mul_add<T, U>(a: T, b: T, carry: T, addend: T) -> (U, T) {
        add_word(carrying_mul(a, b, carry), addend)
    }

    fn add_word<T, U>((low, high): (U, T), word: T) -> (U, T) {
        let sum = low + word as U;
        (sum, high + (sum < low) as T - (word < 0) as T)
    }

    // Long multiplication of unsigned integers, with two digits each. No sum here can wrap.
    fn high_word<U>(a: U, b: U) -> U {
        let half = U::BITS / 2;
        let mask = U::MAX >> half;
        let (a_high, a_low, b_high, b_low) = (a >> half, a & mask, b >> half, b & mask);
        let first = a_high * b_low + ((a_low * b_low) >> half);
        let second = a_low * b_high + (first & mask);
        a_high * b_high + (first >> half) + (second >> half)
    }
);
