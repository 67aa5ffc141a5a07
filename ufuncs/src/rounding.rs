//! Rounding to whole numbers and to decimal places.

use crate::ufunc;

ufunc!(
    /// The greatest whole number that is not above `x`.
    #[types(T = [bool, int])]
    pub fn floor<T>(x: T) -> T {
        x
    }
    #[types(T = [float])]
    pub fn floor<T>(x: T) -> T {
        x.floor()
    }

    /// The least whole number that is not below `x`.
    #[types(T = [bool, int])]
    pub fn ceil<T>(x: T) -> T {
        x
    }
    #[types(T = [float])]
    pub fn ceil<T>(x: T) -> T {
        x.ceil()
    }

    /// The whole part: `x` rounded towards zero.
    #[types(T = [bool, int])]
    pub fn trunc<T>(x: T) -> T {
        x
    }
    #[types(T = [float])]
    pub fn trunc<T>(x: T) -> T {
        x.trunc()
    }

    /// The same as `trunc`.
    #[types(T = [bool, int, float])]
    pub fn fix<T>(x: T) -> T {
        trunc(x)
    }

    /// The nearest whole number, with ties to even. Complex numbers are rounded part by part.
    #[types(T = [float])]
    pub fn rint<T>(x: T) -> T {
        x.round_ties_even()
    }
    #[types(T = [f32, f64])]
    pub fn rint<T>(x: Complex<T>) -> Complex<T> {
        Complex::new(rint(x.re), rint(x.im))
    }

    /// The nearest multiple of 10 to the power `-decimals`, with ties to even.
    ///
    /// A float is scaled, rounded and scaled back, as in NumPy, so one very near a tie can go
    /// either way. Integers are exact, and wrap. Complex numbers are rounded part by part.
    #[types(T = [int])]
    #[route(bool => f16)]
    pub fn round<T>(x: T, #[param(default = 0)] decimals: i32) -> T {
        if rare(decimals < 0) {
            let magnitude = round_off_digits(x.unsigned_abs(), decimals.unsigned_abs()) as T;
            return magnitude * x.signum();
        }
        x
    }
    #[types(T = [float])]
    pub fn round<T>(x: T, #[param(default = 0)] decimals: i32) -> T {
        let scale = (10 as T).powi(decimals.saturating_abs());
        if decimals == 0 {
            rint(x)
        } else if decimals > 0 {
            let units = rint(x * scale);
            if units.is_finite() { units / scale } else { x }
        } else {
            let units = if x.is_finite() { rint(x / scale) } else { x };
            if units == 0.0 { units } else { units * scale }
        }
    }
    #[types(T = [f32, f64])]
    pub fn round<T>(x: Complex<T>, #[param(default = 0)] decimals: i32) -> Complex<T> {
        Complex::new(round(x.re, decimals), round(x.im, decimals))
    }

    /// The fractional and the whole part, both with the sign of `x`.
    #[types(T = [float])]
    pub fn modf<T>(x: T) -> (T, T) {
        let fraction = if x.is_infinite() { 0.0 } else { x.fract() };
        (fraction.copysign(x), x.trunc())
    }

    // Rounds away the last `count` decimal digits. It counts half units, since a whole one may not
    // fit in `U`.
    fn round_off_digits<U>(x: U, count: u32) -> U {
        let half_unit = (10 as U).saturating_pow(count - 1).saturating_mul(5);
        let halves = x / half_unit;
        let is_tie_above_even = x % half_unit == 0 && halves % 4 == 1;
        let even_halves = if is_tie_above_even { halves - 1 } else { halves + halves % 2 };
        even_halves * half_unit
    }
);
