//! The parts of complex numbers. A real number counts as one with no imaginary part.

use crate::ufunc;

ufunc!(
    /// The real part.
    #[types(T = [bool, int, float])]
    pub fn real<T>(z: T) -> T {
        z
    }
    #[types(T = [f32, f64])]
    pub fn real<T>(z: Complex<T>) -> T {
        z.re
    }

    /// The imaginary part.
    #[types(T = [bool, int, float])]
    pub fn imag<T>(z: T) -> T {
        0
    }
    #[types(T = [f32, f64])]
    pub fn imag<T>(z: Complex<T>) -> T {
        z.im
    }

    /// The number with its imaginary part negated.
    #[types(T = [int, float])]
    pub fn conjugate<T>(z: T) -> T {
        z
    }
    #[types(T = [complex])]
    pub fn conjugate<T>(z: T) -> T {
        z.conj()
    }

    /// The angle from the positive real axis: from -π to π, or in degrees if `deg` is set.
    #[types(T = [float])]
    #[route(bool => f64)]
    pub fn angle<T>(z: T, #[param(default = false)] deg: bool) -> T {
        let half_turn = if deg { 180.0 } else { T::PI };
        if z.is_nan() {
            z
        } else if z.is_sign_negative() {
            half_turn
        } else {
            0.0
        }
    }
    #[types(T = [f32, f64])]
    pub fn angle<T>(z: Complex<T>, #[param(default = false)] deg: bool) -> T {
        let radians = z.arg();
        if deg { radians.to_degrees() } else { radians }
    }

    /// The projection onto the Riemann sphere: every infinity becomes `inf ± 0i`.
    #[types(T = [f32, f64])]
    pub fn proj<T>(z: Complex<T>) -> Complex<T> {
        let infinity = Complex::new(T::INFINITY, T::ZERO.copysign(z.im));
        if z.re.is_infinite() || z.im.is_infinite() { infinity } else { z }
    }
);
