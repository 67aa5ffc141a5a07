//! Definitions for tests to import from another crate, and checks that they share.
#![forbid(unsafe_code)]

pub mod check;

use runtime::{Complex, ufunc};

ufunc!(
    /// Linear interpolation.
    #[helper(T = [float])]
    pub fn lerp<T>(a: T, b: T, t: T) -> T {
        (b - a).mul_add(t, a)
    }

    /// The sum and product of an array's elements.
    #[helper]
    pub fn totals(values: [i32; 3]) -> (i32, i32) {
        (values[0] + values[1] + values[2], values[0] * values[1] * values[2])
    }

    /// The squared magnitude.
    #[types(T = [float])]
    pub fn energy<T>(x: T) -> T {
        x * x
    }
    #[types(T = [f32, f64])]
    pub fn energy<T>(z: Complex<T>) -> T {
        z.re * z.re + z.im * z.im
    }
);
