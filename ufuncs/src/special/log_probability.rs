//! Logarithms of probabilities and of odds, in forms that neither cancel nor underflow.

use crate::ufunc;

ufunc!(
    use crate::special::working::widen;

    /// The log-odds `log(p / (1 - p))`: the inverse of `expit`, from 0 to 1, and NaN outside.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn logit<T>(p: T) -> T {
        // Its reciprocal would overflow.
        if rare(widen(p).is_subnormal()) {
            return p.ln();
        }
        // Adding 0 turns -0 into +0.
        let lesser = if p < 0.5 { p + 0.0 } else { 1.0 - p };
        (lesser.mul_add(-2.0, 1.0) / lesser).ln_1p().copysign(p - 0.5)
    }

    /// The logarithm of `expit(x)`, accurate where that rounds to 0 or 1.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn log_expit<T>(x: T) -> T {
        (if x < 0.0 { x } else { -0.0 }) - (-x.abs()).exp().ln_1p()
    }

    /// The logarithm of `ndtr(x)`, accurate where that rounds to 0 or 1.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn log_ndtr<T>(x: T) -> T {
        // Below this, the probability is about to become subnormal.
        let far = if T::MANTISSA_DIGITS > 24 { -37.0 } else { -12.5 };
        if rare(x < far) {
            return (-0.5 * x).mul_add(x, (0.5 * (x * -T::FRAC_1_SQRT_2).erfcx()).ln());
        }
        let tail = (-x.abs()).ndtr();
        if x < 0.0 { tail.ln() } else { (-tail).ln_1p() }
    }
);
