//! The logistic function.
//!
//! With `e = e^-|x|`, which cannot overflow, it is `1 / (1 + e)` above 0 and `e / (1 + e)` below.
//!
//! Measured error: 2.5 ULP in `f32` and 2.2 in `f64`.

use crate::ufunc;

ufunc!(
    use crate::math::real::exp_parts;
    use crate::math::special::scaling::scale_down;

    /// The logistic sigmoid, `1 / (1 + e^-x)`.
    // A subnormal `x` gives 1/2 whatever its sign, and a subnormal `e` is only moved or lost in 1.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn expit<T>(x: T) -> T {
        let underflow = if T::MANTISSA_DIGITS > 24 { 746.0 } else { 105.0 };
        let a = if x.abs() > underflow { underflow } else { x.abs() };
        let (m, k) = exp_parts(-a, 0.0);
        let e = scale_down(m, k);
        let (part, whole) = (if x < 0.0 { e } else { 1.0 }, 1.0 + e);
        if whole == 1.0 { part } else { part / whole }
    }
);
