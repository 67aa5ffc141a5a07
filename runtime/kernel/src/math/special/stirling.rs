//! Stirling's formula, made to hold from 1 upwards.
//!
//! With `t = z - 1`, `ln gamma(z) = (z - 1/2) ln z - t + rest(t)`. The rest falls from 0 to
//! `ln(2 pi) / 2 - 1`, which is only -0.081, so one word of it is enough. It is `t * p(t) / q(t)`.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::ln_parts;

    /// The sum of the two results is `ln gamma(x)` for `x >= 1`, and `ln gamma(1 + |x|)` below: the
    /// form that the recurrence and the reflection formula need. `|x|` is at most `1 / EPSILON`.
    // `z` is 1 or at least an ULP above, which keeps even the error terms 0 or normal.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn ln_gamma_parts<T>(x: T) -> (T, T) {
        let a = x.abs();
        let z = if a < 1.0 { a + 1.0 } else { a };
        let t = z - 1.0;
        let (ln_hi, ln_lo) = ln_parts(z);

        // One more `ln z` gives `ln gamma(1 + z)` without rounding `1 + z`.
        let half = if x <= -1.0 { 0.5 } else { -0.5 };
        let factor = z + half;
        let factor_error = half - (factor - z);
        let product = factor * ln_hi;
        let product_error = factor_error.mul_add(ln_hi, factor.mul_add(ln_hi, -product));

        // This error is exact: `product` is either above `t` or within a factor of 2 of it.
        let leading = product - t;
        let leading_error = (product - leading) - t;
        let (p, q) = rest_fraction(t);
        let small = factor.mul_add(ln_lo, product_error + leading_error) + t * (p / q);
        let hi = leading + small;
        (hi, small - (hi - leading))
    }

    /// `p(t)` and `q(t)`, for `t` within `0..=1 / EPSILON`, where the rest has stopped changing.
    // `t` is 0 or at least 2^-23, and the quotient above 2^-27.
    #[helper]
    #[flush_safe]
    pub fn rest_fraction(t: f32) -> (f32, f32) {
        (horner(t, REST_P_F32), horner(t, REST_Q_F32))
    }
    #[helper]
    pub fn rest_fraction(t: f64) -> (f64, f64) {
        (horner(t, REST_P_F64), horner(t, REST_Q_F64))
    }

    const REST_P_F32: [f32; 3] = [-0.077215694, -0.09895935, -0.035319224];
    const REST_Q_F32: [f32; 4] = [1.0, 2.220101, 1.6687154, 0.43570915];
    const REST_P_F64: [f64; 8] = [
        -0.07721566490153242,
        -0.27572179168518735,
        -0.4192752163231218,
        -0.3553195313033967,
        -0.18285504279912582,
        -0.057704068086613804,
        -0.010464720318514076,
        -0.0008570610649137485,
    ];
    const REST_Q_F64: [f64; 9] = [
        1.0,
        4.509302944594063,
        8.789650692530484,
        9.72360968988564,
        6.718846027262415,
        2.990930134030017,
        0.8448745606725516,
        0.1399654142192442,
        0.010572977504561433,
    ];
);
