//! The modified Bessel function of the first kind and order 0.
//!
//! For `a = |x|`, `i0 a = e^a / sqrt(d(a))`. The radicand starts at 1 and approaches the line
//! `2 pi a`, so it is written `1 + a * (2 pi - p(a) / q(a))`, with one fit from 0 to overflow. The
//! exponential's scale is applied last, since `i0` is finite for longer than `e^a` is.
//!
//! Measured error: 3.1 ULP in `f32` and 2.5 in `f64`.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::exp_parts;
    use crate::math::special::scaling::scale_up;

    /// The modified Bessel function `I0`. As in NumPy and SciPy, an infinite `x` gives NaN.
    // A subnormal `x` vanishes beside the constant terms.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn i0<T>(x: T) -> T {
        if !x.is_finite() {
            return T::NAN;
        }
        let overflow = if T::MANTISSA_DIGITS > 24 { 714.0 } else { 92.0 };
        let a = if x.abs() > overflow { overflow } else { x.abs() };
        let (m, k) = exp_parts(a, 0.0);
        let y = scale_up(m / a.mul_add(T::TAU - shortfall(a), 1.0).sqrt(), k);
        // Rounding must not take the result below the function's minimum.
        if y < 1.0 { 1.0 } else { y }
    }

    // Both polynomials are at least 1, and the quotient above 2^-6.
    #[flush_safe]
    fn shortfall(a: f32) -> f32 {
        horner(a, I0_P_F32) / horner(a, I0_Q_F32)
    }
    fn shortfall(a: f64) -> f64 {
        even_odd(a, I0_P_F64) / even_odd(a, I0_Q_F64)
    }

    const I0_P_F32: [f32; 8] = [
        4.283185,
        -0.15290476,
        0.43148074,
        0.06490991,
        0.018685207,
        0.0048006484,
        2.7508097e-5,
        0.00016389087,
    ];
    const I0_Q_F32: [f32; 9] = [
        1.0,
        0.3145049,
        0.28872964,
        0.099287264,
        0.028463567,
        0.006553528,
        0.0018595924,
        -3.9889655e-6,
        6.3750995e-5,
    ];
    const I0_P_F64: [f64; 18] = [
        4.28318530717958,
        0.26565530811321986,
        1.1785591589673272,
        0.0747279321574564,
        0.11071440084171394,
        0.017272887819531405,
        0.00514532255073819,
        0.0009137948177586569,
        0.0001590190102925737,
        2.341024941526056e-5,
        3.0391531251400397e-6,
        3.718573209685128e-7,
        3.1267818024575854e-8,
        4.816176000042823e-9,
        2.402095352034647e-11,
        5.3289072886363096e-11,
        -1.6213534530254284e-12,
        2.2205001124589244e-13,
    ];
    const I0_Q_F64: [f64; 19] = [
        1.0,
        0.41222949311885576,
        0.49734872045328893,
        0.1823590282436551,
        0.0909456048182539,
        0.027657076328801065,
        0.007766431718091592,
        0.0017667085339243408,
        0.0003476068569038311,
        5.908029027656964e-5,
        8.81601728048617e-6,
        1.145678337938935e-6,
        1.4148439215727363e-7,
        1.1725446666458484e-8,
        1.8673561562986235e-9,
        4.691282624873634e-12,
        2.0856228036910805e-11,
        -6.504723586095444e-13,
        8.637401918294452e-14,
    ];
);
