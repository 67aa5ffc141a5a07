//! Sine, cosine and tangent.
//!
//! The angle is reduced to x = q π/2 + r, |r| <= 0.792, with π/2 in three parts; past 2^17 (`f32`)
//! or 2^46 (`f64`) the rare path reduces it exactly. Polynomials give sin r and cos r, and q
//! chooses between them. The `f64` tangent is their quotient, and the `f32` one has a polynomial of
//! its own. All but the `f32` sine and cosine carry r and the results as sums of two floats.
//!
//! Flushing is harmless: a tiny x is returned as it is or has cosine 1, and any other r is zero or
//! above 2^-30, so that r^4 is normal.
//!
//! Measured error: under 1.6 ULP for the `f32` sine and cosine, and 1.0 for all the rest.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::constants::half_pi;
    use crate::math::real::huge_angle::reduce_huge_angle;
    use crate::math::real::scaling::is_positive_below;

    /// The sine of an angle in radians.
    #[helper(T = [f32, f64])]
    pub fn sin<T>(x: T) -> T {
        sin_cos(x).0
    }

    /// The cosine of an angle in radians.
    #[helper(T = [f32, f64])]
    pub fn cos<T>(x: T) -> T {
        sin_cos(x).1
    }

    /// The sine and the cosine, for the cost of one.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn sin_cos<T>(x: T) -> (T, T) {
        let (sine, cosine) = sin_cos_unless_tiny(x);
        (if x.abs() < T::EPSILON { x } else { sine }, cosine)
    }

    /// The tangent of an angle in radians.
    #[helper]
    #[flush_safe]
    pub fn tan(x: f32) -> f32 {
        let (quadrant, r, low) = reduce(x);
        let z = r * r;
        let (cube, series) = (r * z, even_odd(z, TAN_F32));
        let cube_lost = r.mul_add(r.mul_add(r, -z), r.mul_add(z, -cube));
        let head = cube.mul_add(series, r + low);
        let lost = cube_lost.mul_add(series, cube.mul_add(series, r - head));
        // The slope of the tangent is 1 plus its square.
        let tail = low.mul_add(head.mul_add(head, 1.0), lost);

        let rough = -1.0 / head;
        let error = rough.mul_add(tail, rough.mul_add(head, 1.0));
        let tangent = if quadrant & 1 == 1 { rough.mul_add(error, rough) } else { head + tail };
        if x.abs() < f32::EPSILON { x } else { tangent }
    }
    #[helper]
    pub fn tan(x: f64) -> f64 {
        let (quadrant, high, low) = reduce(x);
        let (sine, cosine) = (sin_parts(high, low), cos_parts(high, low));
        let is_odd = quadrant & 1 == 1;
        let (top, bottom) = if is_odd { (cosine, sine) } else { (sine, cosine) };

        let inverse = 1.0 / (bottom.0 + bottom.1);
        let rough = (top.0 + top.1) * inverse;
        let remainder = rough.mul_add(-bottom.1, rough.mul_add(-bottom.0, top.0) + top.1);
        let quotient = remainder.mul_add(inverse, rough);
        let tangent = if is_odd { -quotient } else { quotient };
        if x.abs() < f64::EPSILON { x } else { tangent }
    }

    /// sin(πx). At integers it is zero, with the sign of `x`.
    #[helper(T = [f32, f64])]
    pub fn sin_pi<T>(x: T) -> T {
        let tiny = T::MIN_POSITIVE / (T::EPSILON * T::EPSILON * T::EPSILON);
        if rare(is_positive_below(x.abs(), tiny)) {
            return x * T::PI;
        }
        let sine = sin_cos_pi(x).0;
        if sine.abs().to_bits() == 0 { sine.copysign(x) } else { sine }
    }

    /// cos(πx). Halfway between integers it is +0.
    #[helper(T = [f32, f64])]
    pub fn cos_pi<T>(x: T) -> T {
        let cosine = sin_cos_pi(x).1;
        if cosine.abs().to_bits() == 0 { 0.0 } else { cosine }
    }

    #[flush_safe]
    fn sin_cos_unless_tiny(x: f32) -> (f32, f32) {
        let (quadrant, r) = if rare(is_huge(x)) {
            let (quadrant, high, _) = reduce_huge_angle(x);
            (quadrant, high)
        } else {
            let (quadrant, n) = nearest_quadrant(x, f32::FRAC_2_PI);
            let (first, second, third) = half_pi(x);
            (quadrant, n.mul_add(-third, n.mul_add(-second, n.mul_add(-first, x))))
        };
        let z = r * r;
        let sine = (r * z).mul_add(sin_series(z), r);
        let cosine = cos_series(z).mul_add(z, -0.5).mul_add(z, 1.0);
        rotate(quadrant, sine, cosine)
    }
    fn sin_cos_unless_tiny(x: f64) -> (f64, f64) {
        let (quadrant, high, low) = reduce(x);
        sin_cos_reduced(quadrant, high, low)
    }

    // Flush-safe for the sine if |x| > 2^-57: powers of a smaller r than 2^-30 are lost beside r.
    #[flush_safe]
    fn sin_cos_pi<T>(x: T) -> (T, T) {
        let x = if rare(x.abs() > 0.125 / T::EPSILON) { x - 2.0 * (0.5 * x).trunc() } else { x };
        let (quadrant, n) = nearest_quadrant(x, 2.0 as T);
        let quarters = x.mul_add(2.0, -n);
        let (first, second, _) = half_pi(x);
        let high = quarters * first;
        sin_cos_reduced(quadrant, high, quarters.mul_add(second, quarters.mul_add(first, -high)))
    }

    #[flush_safe]
    fn is_huge<T>(x: T) -> bool {
        x.abs() > 1.0 / (64.0 * T::EPSILON)
    }

    /// The integer nearest to `x * factor`: its low bits, and its value.
    #[flush_safe]
    fn nearest_quadrant<T>(x: T, factor: T) -> (u32, T) {
        let offset = 1.5 / T::EPSILON;
        let sum = x.mul_add(factor, offset);
        (sum.to_bits() as u32, sum - offset)
    }

    /// `(q, high, low)` with x = q π/2 + high + low, modulo 2π.
    #[flush_safe]
    fn reduce<T>(x: T) -> (u32, T, T) {
        if rare(is_huge(x)) {
            return reduce_huge_angle(x);
        }
        let (quadrant, n) = nearest_quadrant(x, T::FRAC_2_PI);
        let (first, second, third) = half_pi(x);
        let exact = n.mul_add(-first, x);
        let step = n * second;
        let high = exact - step;
        let low = ((exact - high) - step) + n.mul_add(-third, n.mul_add(-second, step));
        (quadrant, high, low)
    }

    #[flush_safe]
    fn sin_cos_reduced<T>(quadrant: u32, high: T, low: T) -> (T, T) {
        let (sine, cosine) = (sin_parts(high, low), cos_parts(high, low));
        rotate(quadrant, sine.0 + sine.1, cosine.0 + cosine.1)
    }

    /// The sine and cosine of an angle that is `quadrant` right angles larger.
    fn rotate<T>(quadrant: u32, sine: T, cosine: T) -> (T, T) {
        let (sine, cosine) = if quadrant & 1 == 1 { (cosine, sine) } else { (sine, cosine) };
        (
            if quadrant & 2 == 0 { sine } else { -sine },
            if quadrant.wrapping_add(1) & 2 == 0 { cosine } else { -cosine },
        )
    }

    #[flush_safe]
    fn sin_parts<T>(r: T, low: T) -> (T, T) {
        let z = r * r;
        (r, z.mul_add(r.mul_add(sin_series(z), -0.5 * low), low))
    }

    #[flush_safe]
    fn cos_parts<T>(r: T, low: T) -> (T, T) {
        let (z, minus_half) = (r * r, -0.5 * r);
        let head = minus_half.mul_add(r, 1.0);
        let lost = minus_half.mul_add(r, 1.0 - head);
        (head, (z * z).mul_add(cos_series(z), r.mul_add(-low, lost)))
    }

    // (tan r - r) / r^3, in z = r^2
    const TAN_F32: [f32; 7] = [
        0.33333352,
        0.13332577,
        0.054069936,
        0.021229198,
        0.0109762885,
        -9.2306305e-5,
        0.004467729,
    ];

    // (sin r - r) / r^3, in z = r^2
    const SIN_F32: [f32; 3] = [-0.16666654, 0.00833211, -0.00019508641];
    const SIN_F64: [f64; 6] = [
        -0.16666666666666627,
        0.008333333333321131,
        -0.00019841269828776097,
        2.7557313331836437e-6,
        -2.5050701366979772e-8,
        1.5893484126477698e-10,
    ];

    fn sin_series(z: f32) -> f32 {
        horner(z, SIN_F32)
    }
    fn sin_series(z: f64) -> f64 {
        horner(z, SIN_F64)
    }

    // (cos r - 1 + r^2/2) / r^4, in z = r^2
    const COS_F32: [f32; 3] = [0.041666646, -0.0013887301, 2.4430727e-5];
    const COS_F64: [f64; 6] = [
        0.04166666666666659,
        -0.0013888888888872084,
        2.4801587288186986e-5,
        -2.7557313974134216e-7,
        2.0875671486881416e-9,
        -1.1356952302959699e-11,
    ];

    fn cos_series(z: f32) -> f32 {
        horner(z, COS_F32)
    }
    fn cos_series(z: f64) -> f64 {
        horner(z, COS_F64)
    }
);
