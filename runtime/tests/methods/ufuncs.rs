//! One ufunc of each kind that the drivers tell apart.

use ufunc_runtime::ufunc;

ufunc!(
    #[types(T = [i8, u8, i16, i32, i64, u64, float, complex])]
    #[reduce(identity = 0, reorderable, widen)]
    pub fn add<T>(a: T, b: T) -> T {
        a + b
    }

    /// Without an identity. Unlike `larger`, it shows an operand that is used twice.
    #[types(T = [i16, i32, f32])]
    #[reduce(reorderable)]
    pub fn bare_add<T>(a: T, b: T) -> T {
        a + b
    }

    /// Too costly for a kernel that works in place.
    #[types(T = [i8, i32, i64, f16, f32])]
    #[reduce(reorderable)]
    pub fn larger<T>(a: T, b: T) -> T {
        if a.is_nan() {
            a
        } else if b.is_nan() {
            b
        } else {
            a.max(b)
        }
    }

    /// Its identity changes a lone negative operand.
    #[types(T = [i16, i32, f32])]
    #[reduce(identity = 0, reorderable)]
    pub fn abs_max<T>(a: T, b: T) -> T {
        a.abs().max(b.abs())
    }

    /// Every change of order shows.
    #[types(T = [i8, i16, i32, i64])]
    pub fn horner<T>(a: T, b: T, #[param(default = 3)] base: T) -> T {
        a * base + b
    }

    #[types(T = [f16, f32])]
    pub fn subtract<T>(a: T, b: T) -> T {
        a - b
    }

    #[types(T = [i8, i32])]
    pub fn triple_and_one<T>(x: T) -> T {
        3 * x + 1
    }

    #[types(T = [bool, i32, f32])]
    #[reduce(identity = true, reorderable)]
    pub fn both<T>(a: T, b: T) -> bool {
        a != 0 && b != 0
    }

    #[types(T = [bool, i32])]
    pub fn less<T>(a: T, b: T) -> bool {
        a < b
    }

    /// One bit for each comparison.
    #[types]
    pub fn ranked(a: f32, b: f32) -> f32 {
        ((a < b) as u32 + 2 * (a <= b) as u32 + 4 * (a == b) as u32) as f32
    }

    /// Its inputs differ in dtype and size.
    #[types]
    pub fn grow(amount: f32, percent: i8) -> f32 {
        amount + amount * percent as f32 / 100.0
    }

    /// Its elements do not cast safely to its result.
    #[types]
    pub fn count_positive(acc: u32, x: f32) -> u32 {
        acc + (x > 0.0) as u32
    }

    /// A finite automaton.
    #[types]
    pub fn advance(state: i32, symbol: i32, #[param] next: &[i32]) -> i32 {
        next[(2 * state + symbol) as usize]
    }

    /// It never ends if `step` is zero.
    #[types]
    pub fn reduce_by(value: i32, step: i32) -> i32 {
        let mut rest = value;
        while rest >= step {
            rest -= step;
        }
        rest
    }

    /// Adds with a loop of `count` iterations.
    #[types]
    pub fn count_on(start: u32, count: u32) -> u32 {
        let mut reached = start;
        for _ in 0..count {
            reached += 1;
        }
        reached
    }

    #[types]
    pub fn sum_and_difference(a: i32, b: i32) -> (i32, i32) {
        (a + b, a - b)
    }

    #[types]
    pub fn of_three(a: i32, b: i32, c: i32) -> i32 {
        a + b + c
    }
);
