//! Exponentials and logarithms.

use crate::ufunc;

ufunc!(
    /// The exponential, e to the power `x`.
    #[types(T = [float, complex])]
    pub fn exp<T>(x: T) -> T {
        x.exp()
    }

    /// 2 to the power `x`.
    #[types(T = [float, complex])]
    pub fn exp2<T>(x: T) -> T {
        x.exp2()
    }

    /// `exp(x) - 1`, accurate for tiny `x` too.
    #[types(T = [float, complex])]
    pub fn expm1<T>(x: T) -> T {
        x.exp_m1()
    }

    /// The natural logarithm: NaN for a negative float.
    ///
    /// The complex one is cut along the negative real axis, where the sign of zero picks the side.
    #[types(T = [float, complex])]
    pub fn log<T>(x: T) -> T {
        x.ln()
    }

    /// The logarithm to base 2.
    #[types(T = [float, complex])]
    pub fn log2<T>(x: T) -> T {
        x.log2()
    }

    /// The logarithm to base 10.
    #[types(T = [float, complex])]
    pub fn log10<T>(x: T) -> T {
        x.log10()
    }

    /// `log(1 + x)`, accurate for tiny `x` too.
    #[types(T = [float, complex])]
    pub fn log1p<T>(x: T) -> T {
        x.ln_1p()
    }

    /// `log(exp(a) + exp(b))`, without overflow or underflow on the way.
    ///
    /// The result can cancel to near zero, so its error is within 2 ULP of `max(|result|, 1)`.
    #[types(T = [float])]
    #[reduce(identity = T::NEG_INFINITY, reorderable)]
    pub fn logaddexp<T>(a: T, b: T) -> T {
        let (larger, gap) = larger_and_gap(a, b);
        larger + (-gap).exp().ln_1p()
    }

    /// `log2(exp2(a) + exp2(b))`, without overflow or underflow on the way.
    ///
    /// The result can cancel to near zero, so its error is within 3 ULP of `max(|result|, 1)`.
    #[types(T = [float])]
    #[reduce(identity = T::NEG_INFINITY, reorderable)]
    pub fn logaddexp2<T>(a: T, b: T) -> T {
        let (larger, gap) = larger_and_gap(a, b);
        larger + if a == b { 1.0 } else { (-gap).exp2().ln_1p() * T::LOG2_E }
    }

    // The gap is NaN if either value is, and 0 between equal infinities.
    fn larger_and_gap<T>(a: T, b: T) -> (T, T) {
        (if a > b { a } else { b }, if a == b { 0.0 } else { (a - b).abs() })
    }
);
