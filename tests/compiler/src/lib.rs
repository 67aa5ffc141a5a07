//! Definitions for tests to import from another crate, and checks that they share.
#![forbid(unsafe_code)]

pub mod check;

use runtime::{Complex, ufunc};

ufunc!(
    /// Whole turns per degree.
    pub const TURNS: f64 = 1.0 / DEGREES as f64;
    const DEGREES: u32 = 360;

    /// What happens past the end of a [`Span`](struct@Span).
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub enum Edge {
        /// Nothing.
        #[default]
        Open = -1,
        /// The end itself is taken.
        Clamp = 4,
        /// The span repeats.
        Wrap,
    }

    /// An interval.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Span<T> {
        /// Its low and high end.
        pub ends: [T; ENDS],
        /// What happens past them.
        pub edge: Edge,
    }
    const ENDS: usize = 2;

    /// A span of `f32`.
    pub type Window = Span<f32>;

    /// From 0 to 1.
    pub const UNIT: Window = Span { ends: [0.0, 1.0], edge: Edge::Clamp };

    /// Brings `x` into a span.
    #[helper(T = [f32, f64])]
    pub fn confine<T>(x: T, span: Span<T>) -> T {
        let [low, high] = span.ends;
        match span.edge {
            Edge::Open => x,
            Edge::Clamp => x.clamp(low, high),
            Edge::Wrap => low + (x - low).rem_euclid(high - low),
        }
    }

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

    /// The sum of the first `count` terms of `terms`, repeated as needed. There must be a term.
    #[helper]
    #[vectorize]
    pub fn cyclic_sum(count: u32, terms: &[i32]) -> i32 {
        assert!(!terms.is_empty(), "there are no terms");
        let mut sum = 0;
        for at in 0..count as usize {
            sum += terms[at % terms.len()];
        }
        sum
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
