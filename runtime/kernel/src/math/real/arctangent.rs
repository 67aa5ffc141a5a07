//! The inverse tangent, of one argument and of two.
//!
//! The angle is a multiple of π/4 plus or minus atan t, where |t| <= 1/2 comes from one division
//! whose remainder is recovered, and atan t = t + t^3 P(t^2). Coordinates outside 10^±15 (`f32`) or
//! 10^±120 (`f64`), zero apart, are scaled on the rare path.
//!
//! Flushing is harmless: within those limits t is zero or above 2^-100, so whatever is flushed is
//! under an eighth of its last place, and there is no cubic term then to bring that to a tie.
//!
//! Measured error: under 0.8 ULP for `atan` and 1.0 for `atan2`, in both types.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::constants::half_pi;
    use crate::math::real::scaling::{is_positive_below, normalizer, rough_recip, sorted_magnitudes};

    /// The inverse tangent, in [-π/2, π/2].
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn atan<T>(x: T) -> T {
        let size = if x.abs() > limit(x) { limit(x) } else { x.abs() };
        let is_steep = size > 1.0;
        let (short, long) = if is_steep { (1.0, size) } else { (size, 1.0) };
        let (eighths, high, low) = first_octant(short, long);
        let angle = add_eighth_turns(if is_steep { eighths - 2.0 } else { eighths }, high, low);
        if size < T::EPSILON { x } else { angle.copysign(x) }
    }

    /// The angle of the point (x, y), in [-π, π], with the special values of C99.
    #[helper(T = [f32, f64])]
    pub fn atan2<T>(y: T, x: T) -> T {
        let (short, long) = sorted_magnitudes(x, y);
        let is_steep = y.abs().to_bits() > x.abs().to_bits();
        let (short, long) = if rare(is_extreme(short, long)) {
            if x > 0.0 && (y / x).abs() < T::EPSILON {
                return y / x;
            }
            rescale(short, long)
        } else {
            (short, long)
        };
        unfold(short, long, is_steep, x.is_sign_negative()).copysign(y)
    }

    /// `eighths` times π/4, plus `high + low`, in effect rounded once.
    // Flush-safe for the terms that the inverse functions pass; see their modules.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn add_eighth_turns<T>(eighths: T, high: T, low: T) -> T {
        let head = eighths.mul_add(T::FRAC_PI_4, high);
        let lost = eighths.mul_add(T::FRAC_PI_4, -head) + high;
        head + (eighths.mul_add(0.5 * half_pi(high).1, lost) + low)
    }

    /// The angle of a point, up to its sign, given its sorted coordinates and its octant.
    #[flush_safe]
    fn unfold<T>(short: T, long: T, is_steep: bool, is_left: bool) -> T {
        // The origin counts as a point on the x axis.
        let least = 1.0 / limit(long);
        let (eighths, high, low) = first_octant(short, if long < least { least } else { long });
        // Each octant's angle is a + k π/4 or its negative, for the first octant's angle a.
        let (if_left, if_right): (T, T) = if is_steep { (2.0, -2.0) } else { (-4.0, 0.0) };
        add_eighth_turns(eighths + if is_left { if_left } else { if_right }, high, low)
    }

    /// atan(short / long), as 0 or 1 times π/4 plus a sum.
    #[flush_safe]
    fn first_octant<T>(short: T, long: T) -> (T, T, T) {
        // Past a slope of 1/2, turn the point back by π/4. The difference is then exact.
        let is_turned = short + short > long;
        let (eighths, top, extra): (T, T, T) =
            if is_turned { (1.0, short - long, short) } else { (0.0, short, 0.0) };
        let bottom = long + extra;
        let t = top / bottom;
        let lost = t.mul_add(-extra, t.mul_add(-long, top)) * rough_recip(bottom);
        let z = t * t;
        (eighths, t, (t * z).mul_add(series(z), lost))
    }

    #[flush_safe]
    fn is_extreme<T>(short: T, long: T) -> bool {
        is_positive_below(short, 1.0 / limit(short)) || long > limit(long)
    }

    /// A point in the same direction whose longer coordinate is moderate.
    fn rescale<T>(short: T, long: T) -> (T, T) {
        if long.is_infinite() {
            return (if short.is_infinite() { 1.0 } else { 0.0 }, 1.0);
        }
        let scale = normalizer(if long < T::MIN_POSITIVE { T::MIN_POSITIVE } else { long });
        (short * scale, long * scale)
    }

    fn limit(_like: f32) -> f32 {
        1e15
    }
    fn limit(_like: f64) -> f64 {
        1e120
    }

    // (atan t - t) / t^3, in z = t^2
    const SERIES_F32: [f32; 5] = [-0.33333233, 0.19994186, -0.14174582, 0.101581655, -0.051297758];
    const SERIES_F64: [f64; 12] = [
        -0.3333333333333298,
        0.19999999999903126,
        -0.14285714276387668,
        0.11111110659712192,
        -0.09090896246453564,
        0.07692073936232707,
        -0.06663810828794933,
        0.058583001767049274,
        -0.051220107646228155,
        0.04186516845089125,
        -0.027435132548250248,
        0.010116965619743266,
    ];

    fn series(z: f32) -> f32 {
        horner(z, SERIES_F32)
    }
    fn series(z: f64) -> f64 {
        even_odd(z, SERIES_F64)
    }
);
