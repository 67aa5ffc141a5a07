//! Products with a logarithm, which take their limit 0 where the factor is 0.

use crate::ufunc;

ufunc!(
    /// `x * log(y)`, or 0 if `x` is 0 and `y` is not NaN.
    #[types(T = [float])]
    #[route(([bool, int], [bool, int, float]) => f64)]
    #[route((float, [bool, int]) => f64)]
    pub fn xlogy<T>(x: T, y: T) -> T {
        if x == 0.0 && !y.is_nan() { 0.0 } else { x * y.ln() }
    }

    /// `x * log1p(y)`, or 0 if `x` is 0 and `y` is not NaN.
    #[types(T = [float])]
    #[route(([bool, int], [bool, int, float]) => f64)]
    #[route((float, [bool, int]) => f64)]
    pub fn xlog1py<T>(x: T, y: T) -> T {
        if x == 0.0 && !y.is_nan() { 0.0 } else { x * y.ln_1p() }
    }

    /// A term of the entropy: `-x * log(x)`, which is 0 at zero and -∞ below it.
    #[types(T = [float])]
    #[route([bool, i8, u8] => f32)]
    pub fn entr<T>(x: T) -> T {
        if x < 0.0 { T::NEG_INFINITY } else { xlogy(-x, x) }
    }
);
