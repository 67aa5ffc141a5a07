//! Powers and roots.

mod general;
pub mod power;

use crate::{Array, Error, Operand, ufunc};

/// `base` to the power `exponent`.
///
/// Integers wrap, and a negative exponent gives the truncated quotient, which is 0 unless the base
/// is 1 or -1. For a float or complex base, an exponent that is the number 2, 0.5 or -1, and not an
/// array, gives `square`, `sqrt` or `reciprocal`.
pub fn power<'a>(
    base: impl Into<Operand<'a>>,
    exponent: impl Into<Operand<'a>>,
) -> Result<Array, Error> {
    power::with(base, exponent).run()
}

ufunc!(
    use crate::powers::power;

    /// `power` in double precision, whatever the inputs.
    #[types(T = [f64, Complex<f64>])]
    pub fn float_power<T>(base: T, exponent: T) -> T {
        power(base, exponent)
    }

    /// The square root: NaN for a negative float, and the principal root of a complex number.
    #[types(T = [float, complex])]
    pub fn sqrt<T>(x: T) -> T {
        x.sqrt()
    }

    /// The reciprocal of the square root.
    #[types(T = [float, complex])]
    pub fn rsqrt<T>(x: T) -> T {
        x.rsqrt()
    }

    /// The real cube root.
    #[types(T = [float])]
    pub fn cbrt<T>(x: T) -> T {
        x.cbrt()
    }

    /// The length `sqrt(a * a + b * b)`, without overflow or underflow on the way.
    #[types(T = [float])]
    #[reduce(identity = 0, reorderable)]
    pub fn hypot<T>(a: T, b: T) -> T {
        a.hypot(b)
    }
);
