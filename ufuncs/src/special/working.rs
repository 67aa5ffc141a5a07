//! Lets the 16-bit loops share the fits and thresholds of `f32`.

use crate::ufunc;

ufunc!(
    /// `x` in the type in which it is computed.
    #[helper((T, W) = [(f16, f32), (bf16, f32), (f32, f32), (f64, f64)])]
    pub fn widen<T, W>(x: T) -> W {
        x as W
    }
);
