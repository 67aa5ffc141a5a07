//! The logarithm of the beta function's magnitude.
//!
//! Three values of `gammaln` would cancel, so their large terms are combined first. For `z >= 0`,
//! `ln z! = (z + 1/2) ln(z + 1) - z + rest(z)`, where the rest only falls from 0 to -0.081. With
//! `p <= q` and `s = p + q`, that makes `ln(p! q! / s!)` the sum of `ln(p + 1) / 2` and
//!
//! `decay(p, q) = -p ln(1 + q / (p + 1)) - (q + 1/2) ln(1 + p / (q + 1)) + rest(p) + rest(q) - rest(s)`.
//!
//! The beta function is `p! q! / s!` times `s / (p q)`. On the rare path, negative arguments are
//! reflected by `z! (-z)! = 1 / sinc z`.

use super::polynomial::ufunc;

ufunc!(
    use crate::special::working::widen;

    /// The natural logarithm of `|gamma(a) * gamma(b) / gamma(a + b)|`, without overflow on the way.
    ///
    /// It cancels near its zeros, so the error is within 4 ULP of `max(|result|, 4)`, or of
    /// `max(|result|, 32)` if an argument is negative.
    #[types(T = [float])]
    #[route(([bool, int], [bool, int, float]) => f64)]
    #[route((float, [bool, int]) => f64)]
    pub fn betaln<T>(a: T, b: T) -> T {
        ln_beta(widen(a), widen(b)) as T
    }

    fn ln_beta<T>(a: T, b: T) -> T {
        let (p, q) = sorted(a, b);
        if rare(!(p >= T::MIN_POSITIVE && q <= T::MAX)) {
            return irregular(p, q);
        }
        let root = (p + 1.0).sqrt();
        decay(p, q) + (root.mul_add(p / q, root) / p).ln()
    }

    fn irregular<T>(p: T, q: T) -> T {
        // A pole of gamma(p + q) can make up for that of gamma(p), and the limit is taken along p.
        let has_limit = is_pole(p) && p.is_finite() && q > 0.0 && q == q.floor() && p + q <= 0.0;
        let (p, q) = if has_limit { sorted(1.0 - (p + q), q) } else { (p, q) };
        if is_pole(p) || is_pole(q) {
            return T::INFINITY;
        }
        if !p.is_finite() || !q.is_finite() {
            return if p < 0.0 { q } else { p - q };
        }
        let s = p + q;
        let (least, most) = if p.abs() < q.abs() { (p, q) } else { (q, p) };
        let s_low = least - (s - most);
        // The reciprocal of `least` could overflow.
        let ln_factor = (s / most).abs().ln() - least.abs().ln();

        // p! q! / s! is `sines` times u! v! / (u + v)! to the power `sign`.
        let (u, v, sign, sines) = if p > 0.0 {
            (p, q, 1.0, 1.0)
        } else if s > 0.0 {
            (-p, s, -1.0, 1.0 / p.sinc())
        } else if q > 0.0 {
            (q, -s, 1.0, sinc_of_sum(s, s_low) / p.sinc())
        } else {
            (-p, -q, -1.0, sinc_of_sum(s, s_low) / p.sinc() / q.sinc())
        };
        let (u, v) = sorted(u, v);
        u.ln_1p().mul_add(0.5, decay(u, v)).mul_add(sign, sines.abs().ln() + ln_factor)
    }

    fn decay<T>(p: T, q: T) -> T {
        let rests = rest(p) + (rest(q) - rest(p + q));
        let second = (q + 0.5).mul_add(-(p / (q + 1.0)).ln_1p(), rests);
        p.mul_add(-(q / (p + 1.0)).ln_1p(), second)
    }

    // Up to its sign. Near an integer, the low word decides the value.
    fn sinc_of_sum<T>(high: T, low: T) -> T {
        let whole = high.round_ties_even();
        let fraction = (high - whole) + low;
        if whole == 0.0 { high.sinc() } else { fraction.sinc() * (fraction / high) }
    }

    fn is_pole<T>(x: T) -> bool {
        x <= 0.0 && x == x.floor()
    }

    fn sorted<T>(a: T, b: T) -> (T, T) {
        if b < a { (b, a) } else { (a, b) }
    }

    fn rest<T>(z: T) -> T {
        // From here on it has stopped changing, and its polynomials could overflow.
        let far = 1.0 / T::EPSILON;
        let z = if z > far { far } else { z };
        z * rest_slope(z)
    }

    fn rest_slope(z: f32) -> f32 {
        horner(z, REST_P_F32) / horner(z, REST_Q_F32)
    }
    fn rest_slope(z: f64) -> f64 {
        horner(z, REST_P_F64) / horner(z, REST_Q_F64)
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
