//! Special functions, under SciPy's names. Integers are taken as `f64`, except small ones by `entr`.
//!
//! Those defined here are methods of floats too. The submodules build the others from such methods.

mod bessel;
mod beta;
mod entropy;
mod log_probability;
mod modified_bessel;
mod polynomial;
mod psi;
mod working;

pub use bessel::{j0, j1};
pub use beta::betaln;
pub use entropy::{entr, xlog1py, xlogy};
pub use log_probability::{log_expit, log_ndtr, logit};
pub use modified_bessel::i1;
pub use psi::digamma;

use crate::ufunc;

ufunc!(
    /// The error function.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn erf<T>(x: T) -> T {
        x.erf()
    }

    /// The complementary error function `1 - erf(x)`, accurate for large `x` too.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn erfc<T>(x: T) -> T {
        x.erfc()
    }

    /// The scaled complementary error function `exp(x * x) * erfc(x)`.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn erfcx<T>(x: T) -> T {
        x.erfcx()
    }

    /// The inverse of `erf`, from -1 to 1, and NaN outside.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn erfinv<T>(x: T) -> T {
        x.erfinv()
    }

    /// The inverse of `erfc`, from 0 to 2, and NaN outside.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn erfcinv<T>(x: T) -> T {
        x.erfcinv()
    }

    /// The standard normal distribution function: the probability of a value below `x`.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn ndtr<T>(x: T) -> T {
        x.ndtr()
    }

    /// The inverse of `ndtr`, from 0 to 1, and NaN outside.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn ndtri<T>(x: T) -> T {
        x.ndtri()
    }

    /// The gamma function, which is `(x - 1)!` at positive integers and NaN at negative ones.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn gamma<T>(x: T) -> T {
        x.gamma()
    }

    /// The natural logarithm of `|gamma(x)|`, without overflow on the way.
    ///
    /// For negative `x` it cancels near its zeros, so the error is within 4 ULP of `max(|result|, 1)`.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn gammaln<T>(x: T) -> T {
        x.gammaln()
    }

    /// The logistic function `1 / (1 + exp(-x))`.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn expit<T>(x: T) -> T {
        x.expit()
    }

    /// The modified Bessel function of the first kind and order 0.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn i0<T>(x: T) -> T {
        x.i0()
    }

    /// The normalised sinc function `sin(πx) / (πx)`, which is 1 at zero.
    ///
    /// For complex `x` the error is within `8 + 8 |x.im|` ULP of the larger component.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn sinc<T>(x: T) -> T {
        x.sinc()
    }
    #[types(T = [f32, f64])]
    pub fn sinc<T>(x: Complex<T>) -> Complex<T> {
        let angle = x.scale(T::PI);
        let sine = Complex::new(x.re.sin_pi() * angle.im.cosh(), x.re.cos_pi() * angle.im.sinh());
        if x.l1_norm() < T::EPSILON { Complex::new(1.0, 0.0) } else { sine / angle }
    }
);
