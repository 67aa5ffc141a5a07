//! The logarithm of the gamma function's magnitude.
//!
//! On [3/4, 5/2] the zeros at 1 and 2 are factored out: with `t = x - 1`, the result is
//! `t (t - 1) (1/2 + p(t) / q(t))`. Below that it is `ln gamma(1 + x) - ln x`, by the same fit, and
//! above it is Stirling's formula. Negative arguments are reflected, on the rare path.
//!
//! The reflection cancels near the zeros that lie between the poles. So for negative `x` the bound
//! is 4 ULP of the result or of 1, whichever is larger.
//!
//! Measured error: 2.1 ULP in `f32` and 2.3 in `f64`.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::{ln_parts, ln_terms, split_normal};
    use crate::math::special::sine_ratio::sin_pi_over_pi;
    use crate::math::special::stirling::{ln_gamma_parts, rest_fraction};

    /// `ln |gamma(x)|`: positive infinity at the poles and at both infinities.
    // Flush-safe: a subnormal `x` takes the rare path either way, and is found there by its bits.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn gammaln<T>(x: T) -> T {
        if rare(x < T::MIN_POSITIVE || x == T::INFINITY) {
            return if x.is_subnormal() { -x.abs().ln() } else { reflected(x) };
        }
        of_positive(x)
    }

    // `x` is normal or NaN, and a `near_zeros` that is subnormal vanishes beside `ln x`.
    #[flush_safe]
    fn of_positive<T>(x: T) -> T {
        let (e, f) = split_normal(x, T::ZERO);
        let (ln_hi, ln_lo) = ln_terms(e, f, false);
        let t = if x < 0.75 { x } else { x - 1.0 };
        let t = if t > 1.0 / T::EPSILON { 1.0 / T::EPSILON } else { t };
        // Lanes on both sides of 2.5 share one division.
        let (p, q) = if x < 2.5 { excess_fraction(t) } else { rest_fraction(t) };
        let ratio = p / q;
        if x < 2.5 {
            let zeros = t.mul_add(t, -t);
            let near_zeros = zeros.mul_add(ratio, 0.5 * zeros);
            if x < 0.75 { (near_zeros - ln_lo) - ln_hi } else { near_zeros }
        } else {
            // Taking 1 from the logarithm first keeps the product from overflowing early.
            let factor = x - 0.5;
            factor.mul_add(ln_hi - 1.0, factor.mul_add(ln_lo, t.mul_add(ratio, 0.5)))
        }
    }

    // Zeros and infinities count as poles. `x` is not subnormal, so neither is the sine; the low words
    // are 0 or normal.
    #[flush_safe]
    fn reflected<T>(x: T) -> T {
        if x == x.floor() {
            return T::INFINITY;
        }
        let (gamma_hi, gamma_lo) = ln_gamma_parts(x);
        let (sine_hi, sine_lo) = ln_parts(sin_pi_over_pi(x).abs());
        -(gamma_hi + sine_hi) - (gamma_lo + sine_lo)
    }

    // The numerator has a root, but near it is a multiple of 2^-60 at the least.
    #[flush_safe]
    fn excess_fraction(t: f32) -> (f32, f32) {
        (horner(t, EXCESS_P_F32), horner(t, EXCESS_Q_F32))
    }
    fn excess_fraction(t: f64) -> (f64, f64) {
        (horner(t, EXCESS_P_F64), horner(t, EXCESS_Q_F64))
    }

    const EXCESS_P_F32: [f32; 5] =
        [0.077215664, -0.114877455, -0.19451539, -0.04787921, -0.00023034519];
    const EXCESS_Q_F32: [f32; 4] = [1.0, 1.6884382, 0.8306878, 0.110794686];
    const EXCESS_P_F64: [f64; 9] = [
        0.07721566490153287,
        0.031279932179760835,
        -0.3270250277001555,
        -0.5266967277146264,
        -0.32760685156248187,
        -0.09366672430159975,
        -0.011551170049567764,
        -0.00045207269999433103,
        -1.614464628314218e-7,
    ];
    const EXCESS_Q_F64: [f64; 8] = [
        1.0,
        3.5812849770183304,
        5.126624871051777,
        3.7441519087193496,
        1.4755027951307584,
        0.30473058056643454,
        0.0292524522598999,
        0.0009401487521937487,
    ];
);
