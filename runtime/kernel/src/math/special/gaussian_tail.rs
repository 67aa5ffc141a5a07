//! The area under a Gaussian's tail: `erfc` and `ndtr`.
//!
//! For `a = |x|`, `erfc a = e^(-a^2) / d(a)`. The divisor starts at 1 and approaches the line
//! `sqrt(pi) * a`, so it is written `1 + a * (sqrt(pi) - p(a) / q(a))`, with one fit from 0 to
//! underflow. The square is exact, in two words. `ndtr` has a fit of its own, because the tail would
//! magnify the rounding of `x / sqrt(2)`. The other half of each function follows by symmetry.
//!
//! Measured error: 3.3 ULP in `f32` for both; 2.6 (`erfc`) and 2.9 (`ndtr`) in `f64`.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::exp_parts;
    use crate::math::special::scaling::scale_down;

    /// The complementary error function, `1 - erf(x)`.
    // A subnormal `x` gives 1 whatever its sign, and a subnormal `tail` is only moved or lost in 2.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn erfc<T>(x: T) -> T {
        let underflow = if T::MANTISSA_DIGITS > 24 { 27.3 } else { 10.1 };
        let a = if x.abs() > underflow { underflow } else { x.abs() };
        let tail = exp_over(-a, a, erfc_divisor(a));
        if x < 0.0 { 2.0 - tail } else { tail }
    }

    /// The standard normal distribution function: the probability of a value below `x`.
    // Safe to flush as `erfc` is.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn ndtr<T>(x: T) -> T {
        let underflow = if T::MANTISSA_DIGITS > 24 { 38.6 } else { 14.3 };
        let a = if x.abs() > underflow { underflow } else { x.abs() };
        let tail = exp_over(-0.5 * a, a, ndtr_divisor(a));
        if x > 0.0 { 1.0 - tail } else { tail }
    }

    // e^(a * b) / divisor. Where either word of the product is subnormal, the power is 1.
    #[flush_safe]
    fn exp_over<T>(a: T, b: T, divisor: T) -> T {
        let product = a * b;
        let (m, k) = exp_parts(product, a.mul_add(b, -product));
        scale_down(m / divisor, k)
    }

    // A subnormal `a` vanishes beside the constant terms.
    #[flush_safe]
    fn erfc_divisor(a: f32) -> f32 {
        a.mul_add(ERFC_SLOPE_F32 - horner(a, ERFC_P_F32) / horner(a, ERFC_Q_F32), 1.0)
    }
    fn erfc_divisor(a: f64) -> f64 {
        a.mul_add(ERFC_SLOPE_F64 - horner(a, ERFC_P_F64) / horner(a, ERFC_Q_F64), 1.0)
    }

    #[flush_safe]
    fn ndtr_divisor(a: f32) -> f32 {
        a.mul_add(NDTR_SLOPE_F32 - horner(a, NDTR_P_F32) / horner(a, NDTR_Q_F32), 2.0)
    }
    fn ndtr_divisor(a: f64) -> f64 {
        a.mul_add(NDTR_SLOPE_F64 - horner(a, NDTR_P_F64) / horner(a, NDTR_Q_F64), 2.0)
    }

    const ERFC_SLOPE_F32: f32 = 1.7724539;
    const ERFC_P_F32: [f32; 4] = [0.6440737, 0.55800104, 0.22184913, 0.038428936];
    const ERFC_Q_F32: [f32; 5] = [1.0, 1.2905697, 0.7868208, 0.25575066, 0.038433887];
    const ERFC_SLOPE_F64: f64 = 1.772453850905516;
    const ERFC_P_F64: [f64; 10] = [
        0.6440746838100031,
        1.2517117691124124,
        1.208716913913235,
        0.7454154938700099,
        0.32039954478552357,
        0.09910421384266113,
        0.022046053480270545,
        0.0034105715276417465,
        0.0003352387874556678,
        1.6168586905745105e-5,
    ];
    const ERFC_Q_F64: [f64; 11] = [
        1.0,
        2.3676622481522607,
        2.7758384772764986,
        2.0842451766631838,
        1.100022547126094,
        0.4245857341866409,
        0.12124149599676144,
        0.02532881465325829,
        0.0037203679468954236,
        0.0003495678245047399,
        1.616858690583505e-5,
    ];

    const NDTR_SLOPE_F32: f32 = 2.5066283;
    const NDTR_P_F32: [f32; 4] = [0.91085774, 0.5578714, 0.15680976, 0.019202096];
    const NDTR_Q_F32: [f32; 5] = [1.0, 0.9124284, 0.39330027, 0.09038287, 0.0096023055];
    const NDTR_SLOPE_F64: f64 = 2.5066282746310007;
    const NDTR_P_F64: [f64; 10] = [
        0.9108591530252694,
        1.2514942037438606,
        0.854408691924326,
        0.37252549280386604,
        0.11320425267866793,
        0.024755421849971475,
        0.0038932082891045268,
        0.0004257844913816104,
        2.958583780244139e-5,
        1.0086401566719652e-6,
    ];
    const NDTR_Q_F64: [f64; 11] = [
        1.0,
        1.6739511739162363,
        1.3875366331601757,
        0.736589658206582,
        0.27485387380551846,
        0.07500395754120014,
        0.01514194601534123,
        0.0022363903778462244,
        0.00023222460426463952,
        1.542499038453887e-5,
        5.043200783388091e-7,
    ];
);
