//! The inverses of `erf`, `erfc` and `ndtr`.
//!
//! With `w = -ln(1 - x^2)`, the square of `erfinv(x) / x` starts at `pi / 4` and grows like `w`, so
//! it is written `pi / 4 + w * (1 - p(w) / q(w))`. The square root halves every error before it.
//! The other two functions put `x = 1 - y`, but never round that difference: they form
//! `1 - x^2 = 2y - y^2` and the last product with one fused operation each.
//!
//! In `f32` one fit reaches the least subnormal, at `w` = 103. In `f64` it ends at 37, beyond every
//! argument of `erfinv`; a second serves probabilities below 2e-17, on the rare path.
//!
//! Measured error: 3.1 ULP in `f32` and 2.2 in `f64` for the worst of the three, `ndtri`.

use crate::math::polynomial::ufunc;

ufunc!(
    /// The inverse of `erf`: infinite at -1 and 1, and NaN beyond them.
    #[helper(T = [f32, f64])]
    pub fn erfinv<T>(x: T) -> T {
        x * gain(x.mul_add(-x, 1.0), 1.0)
    }

    /// The inverse of `erfc`: infinite at 0 and 2, and NaN beyond them.
    #[helper(T = [f32, f64])]
    pub fn erfcinv<T>(y: T) -> T {
        let ratio = gain(y.mul_add(-y, y + y), 1.0);
        if ratio.is_infinite() { ratio.copysign(1.0 - y) } else { y.mul_add(-ratio, ratio) }
    }

    /// The inverse of `ndtr`, or normal quantile: infinite at 0 and 1, and NaN beyond them.
    #[helper(T = [f32, f64])]
    pub fn ndtri<T>(p: T) -> T {
        let y = p + p;
        let ratio = gain(y.mul_add(-y, y + y), 2.0);
        if ratio.is_infinite() { ratio.copysign(y - 1.0) } else { y.mul_add(ratio, -ratio) }
    }

    // sqrt(factor) * erfinv(x) / x, given 1 - x^2. Only `ln` sees that, and `w` is 0 or above 2^-25.
    #[flush_safe]
    fn gain<T>(one_minus_square: T, factor: T) -> T {
        let w = -one_minus_square.ln();
        if w == T::INFINITY {
            return w;
        }
        (factor * w.mul_add(1.0 - shortfall(w), T::FRAC_PI_4)).sqrt()
    }

    // Both polynomials are above 1/2, and the quotient above 2^-6.
    #[flush_safe]
    fn shortfall(w: f32) -> f32 {
        horner(w, NEAR_P_F32) / horner(w, NEAR_Q_F32)
    }
    fn shortfall(w: f64) -> f64 {
        if rare(w > 37.0) {
            horner(w, FAR_P_F64) / horner(w, FAR_Q_F64)
        } else {
            even_odd(w, NEAR_P_F64) / even_odd(w, NEAR_Q_F64)
        }
    }

    const NEAR_P_F32: [f32; 8] = [
        0.58876634,
        0.0074059637,
        0.014475907,
        0.0007536516,
        9.939119e-5,
        6.0283764e-6,
        2.1193728e-7,
        7.322774e-10,
    ];
    const NEAR_Q_F32: [f32; 9] = [
        1.0,
        0.1387746,
        0.044177726,
        0.005137084,
        0.0005835336,
        4.4135042e-5,
        2.942243e-6,
        6.937169e-8,
        1.646957e-10,
    ];
    const NEAR_P_F64: [f64; 14] = [
        0.5887664832879436,
        -0.007101351179061852,
        0.028098187535930873,
        -6.356633049948895e-5,
        0.0004661115208882355,
        4.9881574097001396e-6,
        3.0144834857404993e-6,
        6.461788163076895e-8,
        8.975848438492522e-9,
        2.2371112053968825e-10,
        1.3239772929201197e-11,
        2.4973751109515463e-13,
        7.955548468472003e-15,
        2.555543411716487e-17,
    ];
    const NEAR_Q_F64: [f64; 15] = [
        1.0,
        0.1141363646851667,
        0.06420030197986813,
        0.006231253595686494,
        0.001430717587636167,
        0.00011468272552484377,
        1.3507304983492857e-5,
        8.727659974098037e-7,
        6.10632501013534e-8,
        2.9893207986634792e-9,
        1.333758074512483e-10,
        4.628760388738528e-12,
        1.1702027092272286e-13,
        2.574127172853747e-15,
        5.715119311136102e-18,
    ];
    const FAR_P_F64: [f64; 10] = [
        2.5499257936904116,
        1.3050251816167726,
        0.1320915501539605,
        0.004497698820613252,
        6.171885758771819e-5,
        3.6430146874409476e-7,
        9.222581845939786e-10,
        9.328585103474938e-13,
        3.137547817010299e-16,
        2.131324436252902e-20,
    ];
    const FAR_Q_F64: [f64; 11] = [
        1.0,
        2.8572949503201164,
        0.7901210175728317,
        0.059925817473528264,
        0.0016881425119689836,
        2.0009616513366387e-5,
        1.0417581395804302e-7,
        2.3461409764302287e-10,
        2.1071455149262886e-13,
        6.184156564931434e-17,
        3.433924606822911e-21,
    ];
);
