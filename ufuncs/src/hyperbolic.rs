//! Hyperbolic functions and their inverses.

use crate::ufunc;

ufunc!(
    /// The hyperbolic sine.
    #[types(T = [float, complex])]
    pub fn sinh<T>(x: T) -> T {
        x.sinh()
    }

    /// The hyperbolic cosine.
    #[types(T = [float, complex])]
    pub fn cosh<T>(x: T) -> T {
        x.cosh()
    }

    /// The hyperbolic tangent.
    #[types(T = [float, complex])]
    pub fn tanh<T>(x: T) -> T {
        x.tanh()
    }

    /// The inverse hyperbolic sine.
    #[types(T = [float, complex])]
    pub fn arcsinh<T>(x: T) -> T {
        x.asinh()
    }

    /// The inverse hyperbolic cosine. A float below 1 gives NaN.
    #[types(T = [float, complex])]
    pub fn arccosh<T>(x: T) -> T {
        x.acosh()
    }

    /// The inverse hyperbolic tangent. A float outside -1 to 1 gives NaN.
    #[types(T = [float, complex])]
    pub fn arctanh<T>(x: T) -> T {
        x.atanh()
    }
);
