//! The modified Bessel function of the first kind and order 1.
//!
//! For `a = |x|` below 3 it is an odd polynomial with positive terms. From there on it is
//! `e^a / sqrt(2π a + p(t) / q(t))`, with `t = a - 3` and one fit up to overflow. It is finite for
//! longer than `e^a` is, so the rare path applies a factor `e^8` last.

use super::polynomial::ufunc;

ufunc!(
    use crate::special::working::widen;

    /// The modified Bessel function of the first kind and order 1. An infinite `x` gives NaN.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn i1<T>(x: T) -> T {
        of_magnitude(widen(x.abs())).copysign(widen(x)) as T
    }

    fn of_magnitude<T>(a: T) -> T {
        let (large, overflow) = if T::MANTISSA_DIGITS > 24 { (709.0, 714.0) } else { (88.0, 92.0) };
        if rare(a > large) {
            if a > overflow {
                return if a.is_finite() { T::INFINITY } else { T::NAN };
            }
            let (part, (high, low)) = ((a - 8.0).exp() / divisor(a), exp_8(a));
            return part.mul_add(high, part * low);
        }
        let z = a * a;
        if a < 3.0 { a.mul_add(0.5, a * (z * series(z))) } else { a.exp() / divisor(a) }
    }

    fn divisor<T>(a: T) -> T {
        a.mul_add(T::TAU, excess(a - 3.0)).sqrt()
    }

    fn exp_8(_: f32) -> (f32, f32) {
        EXP_8_F32
    }
    fn exp_8(_: f64) -> (f64, f64) {
        EXP_8_F64
    }

    fn series(z: f32) -> f32 {
        horner(z, SERIES_F32)
    }
    fn series(z: f64) -> f64 {
        horner(z, SERIES_F64)
    }

    fn excess(t: f32) -> f32 {
        horner(t, EXCESS_P_F32) / horner(t, EXCESS_Q_F32)
    }
    fn excess(t: f64) -> f64 {
        horner(t, EXCESS_P_F64) / horner(t, EXCESS_Q_F64)
    }

    const EXP_8_F32: (f32, f32) = (2980.958, -2.0770773e-5);
    const EXP_8_F64: (f64, f64) = (2980.9579870417283, -2.7103295816873633e-14);

    // (I1(a) - a/2) / a^3, in z = a^2
    const SERIES_F32: [f32; 5] = [0.06250004, 0.0026041, 5.429069e-5, 6.693659e-7, 6.570876e-9];
    const SERIES_F64: [f64; 9] = [
        0.06250000000000024,
        0.0026041666666655233,
        5.425347222409855e-5,
        6.78168401286212e-7,
        5.651404020942961e-9,
        3.363912831601202e-11,
        1.5020443391008627e-13,
        5.186151759415188e-16,
        1.5991986905562221e-18,
    ];

    const EXCESS_P_F32: [f32; 6] =
        [6.9630537, 5.8924217, 3.0775745, 0.94370526, 0.24089548, 0.042485982];
    const EXCESS_Q_F32: [f32; 6] =
        [1.0, 1.0165073, 0.5369146, 0.17811406, 0.043224134, 0.009015904];
    const EXCESS_P_F64: [f64; 15] = [
        6.963054035592146,
        6.444314654449856,
        3.5165830849674036,
        1.3006721947610271,
        0.3674839394777235,
        0.08357794901616979,
        0.01570047280073086,
        0.00251571501778693,
        0.0003437139749528062,
        4.101322831568221e-5,
        4.284817573666616e-6,
        3.6161477606380856e-7,
        3.459339444480668e-8,
        1.101205300705486e-9,
        1.8450540044100597e-10,
    ];
    const EXCESS_Q_F64: [f64; 15] = [
        1.0,
        1.0957648664583222,
        0.613486455748551,
        0.23610120055131031,
        0.06797964514728676,
        0.015758494512576528,
        0.002998472423779471,
        0.0004862536234296152,
        6.71745155384816e-5,
        8.047549197901433e-6,
        8.595005952516169e-7,
        7.061010010106337e-8,
        7.233745039121901e-9,
        1.9942391836410083e-10,
        3.915326200977891e-11,
    ];
);
