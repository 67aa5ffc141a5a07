//! Sums and products with their exact rounding errors, barring overflow and underflow.

use crate::ufunc;

ufunc!(
    /// The rounded `a + b`, and what the rounding lost.
    #[helper(T = [f32, f64])]
    pub fn two_sum<T>(a: T, b: T) -> (T, T) {
        let sum = a + b;
        let from_b = sum - a;
        (sum, (a - (sum - from_b)) + (b - from_b))
    }

    /// A cheaper `two_sum` for `|big| >= |small|`, or a `big` of zero.
    #[helper(T = [f32, f64])]
    pub fn fast_two_sum<T>(big: T, small: T) -> (T, T) {
        let sum = big + small;
        (sum, (big - sum) + small)
    }

    /// The rounded `a * b`, and what the rounding lost.
    #[helper(T = [f32, f64])]
    pub fn two_product<T>(a: T, b: T) -> (T, T) {
        let product = a * b;
        (product, a.mul_add(b, -product))
    }
);
