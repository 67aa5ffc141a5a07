//! The Bessel functions of the first kind and orders 0 and 1.
//!
//! For `a = |x|` up to 2 they are polynomials. Beyond, they take Hankel's form, with the phase shift
//! multiplied out so that only `a` itself is reduced:
//!
//! `J0(a) = ((P + Q) cos a + (P - Q) sin a) / sqrt(π a)`,
//! `J1(a) = ((P + Q) sin a - (P - Q) cos a) / sqrt(π a)`.
//!
//! Each order has its own `P`, which is even and near 1, and `Q`, which is odd and near 0. Both are
//! rational in `w = (32 / a)^2`. The two waves cancel at each zero, so the error there is relative to
//! their amplitude.

use super::polynomial::ufunc;

ufunc!(
    use crate::special::working::widen;

    /// The Bessel function of the first kind and order 0. An infinite `x` gives NaN.
    ///
    /// It cancels near its zeros, so for `|x| > 1` the error is within 4 ULP of its amplitude,
    /// `sqrt(2 / (π |x|))`.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn j0<T>(x: T) -> T {
        order_0(widen(x.abs())) as T
    }

    /// The Bessel function of the first kind and order 1. An infinite `x` gives NaN.
    ///
    /// It cancels near its zeros, so for `|x| > 1` the error is within 4 ULP of its amplitude,
    /// `sqrt(2 / (π |x|))`.
    #[types(T = [float])]
    #[route([bool, int] => f64)]
    pub fn j1<T>(x: T) -> T {
        let y = order_1(widen(x.abs())) as T;
        if x.is_sign_negative() { -y } else { y }
    }

    fn order_0<T>(a: T) -> T {
        let (z, (sine, cosine)) = (a * a, a.sin_cos());
        let u = 32.0 / a;
        let far = a.rsqrt() * waves(cosine, sine, u, hankel_0(u * u));
        if a <= 2.0 { z.mul_add(series_0(z), 1.0) } else { far }
    }

    fn order_1<T>(a: T) -> T {
        let (z, (sine, cosine)) = (a * a, a.sin_cos());
        let u = 32.0 / a;
        let far = a.rsqrt() * waves(sine, -cosine, u, hankel_1(u * u));
        if a <= 2.0 { a.mul_add(0.5, a * (z * series_1(z))) } else { far }
    }

    // ((P + Q) first + (P - Q) second) / sqrt(π). `even` is what P / sqrt(π) has beyond the rounded
    // 1 / sqrt(π), and `u * odd` is Q / sqrt(π).
    fn waves<T>(first: T, second: T, u: T, (even, odd): (T, T)) -> T {
        let gain = 0.5 * T::FRAC_2_SQRT_PI;
        let small = even.mul_add(first + second, u * odd * (first - second));
        gain.mul_add(first, gain.mul_add(second, small))
    }

    fn series_0(z: f32) -> f32 {
        horner(z, SERIES_0_F32)
    }
    fn series_0(z: f64) -> f64 {
        horner(z, SERIES_0_F64)
    }

    fn hankel_0(w: f32) -> (f32, f32) {
        (
            horner(w, EVEN_0_P_F32) / horner(w, EVEN_0_Q_F32),
            horner(w, ODD_0_P_F32) / horner(w, ODD_0_Q_F32),
        )
    }
    fn hankel_0(w: f64) -> (f64, f64) {
        (
            horner(w, EVEN_0_P_F64) / horner(w, EVEN_0_Q_F64),
            horner(w, ODD_0_P_F64) / horner(w, ODD_0_Q_F64),
        )
    }

    fn series_1(z: f32) -> f32 {
        horner(z, SERIES_1_F32)
    }
    fn series_1(z: f64) -> f64 {
        horner(z, SERIES_1_F64)
    }

    fn hankel_1(w: f32) -> (f32, f32) {
        (
            horner(w, EVEN_1_P_F32) / horner(w, EVEN_1_Q_F32),
            horner(w, ODD_1_P_F32) / horner(w, ODD_1_Q_F32),
        )
    }
    fn hankel_1(w: f64) -> (f64, f64) {
        (
            horner(w, EVEN_1_P_F64) / horner(w, EVEN_1_Q_F64),
            horner(w, ODD_1_P_F64) / horner(w, ODD_1_Q_F64),
        )
    }

    // (J0(a) - 1) / a^2 and (J1(a) - a/2) / a^3, in z = a^2
    const SERIES_0_F32: [f32; 5] =
        [-0.24999999, 0.015624951, -0.00043397446, 6.7562755e-6, -6.223838e-8];
    const SERIES_0_F64: [f64; 8] = [
        -0.24999999999999742,
        0.015624999999981211,
        -0.00043402777773015347,
        6.7816839685740114e-6,
        -6.781679910553721e-8,
        4.709334382468218e-10,
        -2.398776806119681e-12,
        8.862015792347533e-15,
    ];
    const SERIES_1_F32: [f32; 5] = [-0.0625, 0.0026041653, -5.425116e-5, 6.767627e-7, -5.291843e-9];
    const SERIES_1_F64: [f64; 8] = [
        -0.0624999999999999,
        0.0026041666666659215,
        -5.4253472220242486e-5,
        6.781684002126182e-7,
        -5.651401506230201e-9,
        3.363852400083832e-11,
        -1.4998295492715185e-13,
        4.957803128600169e-16,
    ];

    const EVEN_0_P_F32: [f32; 4] = [-3.1614952e-8, -3.8738184e-5, -4.4479512e-7, -6.5055894e-10];
    const EVEN_0_Q_F32: [f32; 4] = [1.0, 0.013031874, 2.9771005e-5, 8.326374e-9];
    const ODD_0_P_F32: [f32; 4] = [-0.0022038643, -3.3181426e-5, -8.6720284e-8, -2.1883427e-11];
    const ODD_0_Q_F32: [f32; 4] = [1.0, 0.015628017, 4.6579433e-5, 2.125995e-8];
    const EVEN_0_P_F64: [f64; 10] = [
        3.629711941318651e-18,
        -3.873982430971233e-5,
        -6.2467258116797875e-6,
        -3.493288487152715e-7,
        -8.689191842925123e-9,
        -1.0263037653785626e-10,
        -5.695977057292755e-13,
        -1.3773340820415524e-15,
        -1.2152174209964572e-18,
        -2.495027776530319e-22,
    ];
    const EVEN_0_Q_F64: [f64; 10] = [
        1.0,
        0.16280583896636,
        0.009263138370697761,
        0.00023754126074990975,
        2.9589788124757616e-6,
        1.8019618410607218e-8,
        5.1368724384747604e-11,
        6.167797859406445e-14,
        2.4902085698366214e-17,
        1.8780394412728616e-21,
    ];
    const ODD_0_P_F64: [f64; 10] = [
        -0.0022038655607334126,
        -0.00038039920819672485,
        -2.307674490454233e-5,
        -6.344978843111122e-7,
        -8.515384537106656e-9,
        -5.601686554504009e-11,
        -1.7201154086029125e-13,
        -2.1874996958400267e-16,
        -8.788553374575662e-20,
        -4.6362126495473114e-24,
    ];
    const ODD_0_Q_F64: [f64; 10] = [
        1.0,
        0.17317765520094358,
        0.010568391487987204,
        0.00029366235426605517,
        4.0156152744507895e-6,
        2.731571453525134e-8,
        8.917982835808561e-11,
        1.2759169440777174e-13,
        6.611628643288793e-17,
        7.774556373526194e-21,
    ];

    const EVEN_1_P_F32: [f32; 4] = [-2.6299253e-8, 6.456343e-5, 7.1320596e-7, 1.0084117e-9];
    const EVEN_1_Q_F32: [f32; 4] = [1.0, 0.01224223, 2.5144675e-5, 5.3204023e-9];
    const ODD_1_P_F32: [f32; 4] = [0.006611595, 9.620922e-5, 2.477965e-7, 7.2277774e-11];
    const ODD_1_Q_F32: [f32; 4] = [1.0, 0.0148185305, 4.073855e-5, 1.585779e-8];
    const EVEN_1_P_F64: [f64; 10] = [
        1.2663791348817517e-17,
        6.456637384954787e-5,
        1.0241577805646703e-5,
        5.626568944036863e-7,
        1.3734068720332172e-8,
        1.59071192032676e-10,
        8.65632937626752e-13,
        2.053989283166191e-15,
        1.782171072862286e-18,
        3.6175188141724397e-22,
    ];
    const EVEN_1_Q_F64: [f64; 10] = [
        1.0,
        0.1598225524949662,
        0.008900936531945796,
        0.00022258273980191938,
        2.68993726563194e-6,
        1.577471785131657e-8,
        4.2797125136413894e-11,
        4.7878236748665327e-14,
        1.7175130857011796e-17,
        9.640667864295332e-22,
    ];
    const ODD_1_P_F64: [f64; 10] = [
        0.006611596682200256,
        0.0011239109211946708,
        6.707194568644514e-5,
        1.8126480546976238e-6,
        2.390962979159466e-8,
        1.5482196660172501e-10,
        4.702786727703856e-13,
        5.993695502466387e-16,
        2.5086214471017563e-19,
        1.713915814845417e-23,
    ];
    const ODD_1_Q_F64: [f64; 10] = [
        1.0,
        0.17025787598479922,
        0.010189349069526591,
        0.00027676753553076397,
        3.6838060150736246e-6,
        2.424566221698425e-8,
        7.589813612139908e-11,
        1.0254688993859981e-13,
        4.8690761994696744e-17,
        4.8313278018118676e-21,
    ];
);
