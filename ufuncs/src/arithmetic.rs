//! The four operations, signs and magnitudes.

use crate::ufunc;

ufunc_runtime::__private::surface!(ufunc_runtime, operators::{add, subtract, multiply, divide, negative});

ufunc!(
    /// The number itself.
    #[types(T = [int, float, complex])]
    #[reject(bool)]
    pub fn positive<T>(x: T) -> T {
        x
    }

    /// The quotient `1 / x`. For integers it is truncated, and 0 where `x` is 0.
    #[types(T = [int])]
    pub fn reciprocal<T>(x: T) -> T {
        if x.abs() == 1 { x } else { 0 }
    }
    #[types(T = [float, complex])]
    pub fn reciprocal<T>(x: T) -> T {
        x.recip()
    }

    /// The product `x * x`.
    #[types(T = [int, float, complex])]
    pub fn square<T>(x: T) -> T {
        x * x
    }

    /// The distance from zero. The least value of a signed integer wraps to itself.
    #[types(T = [bool, int, float])]
    pub fn absolute<T>(x: T) -> T {
        x.abs()
    }
    #[types(T = [f32, f64])]
    pub fn absolute<T>(x: Complex<T>) -> T {
        x.norm()
    }

    /// The distance of a real number from zero, as a float.
    #[types(T = [float])]
    pub fn fabs<T>(x: T) -> T {
        x.abs()
    }

    /// The direction `x / |x|`: -1 or 1 for a real number. Zeros give 0, and NaN gives NaN.
    #[types(T = [int])]
    #[reject(bool)]
    pub fn sign<T>(x: T) -> T {
        x.signum()
    }
    #[types(T = [float])]
    pub fn sign<T>(x: T) -> T {
        if x == 0.0 { 0.0 } else { x.signum() }
    }
    #[types(T = [f32, f64])]
    pub fn sign<T>(x: Complex<T>) -> Complex<T> {
        let z = with_normal_modulus(x);
        if z == Complex::new(0.0, 0.0) { Complex::new(0.0, 0.0) } else { z.unscale(z.norm()) }
    }

    /// The unit step: 0 below zero, 1 above it, and `at_zero` there. NaN gives NaN.
    #[types(T = [float])]
    pub fn heaviside<T>(x: T, at_zero: T) -> T {
        let step = if x.is_sign_negative() { 0.0 } else { 1.0 };
        if x.is_nan() {
            x
        } else if x == 0.0 {
            at_zero
        } else {
            step
        }
    }

    // A number in the direction of `z` whose modulus neither overflows nor is subnormal.
    fn with_normal_modulus<T>(z: Complex<T>) -> Complex<T> {
        if z.re.is_infinite() && !z.im.is_infinite() {
            Complex::new(z.re.signum(), 0.0)
        } else if z.im.is_infinite() && !z.re.is_infinite() {
            Complex::new(0.0, z.im.signum())
        } else {
            z.scale(if z.l1_norm() > 4.0 { 0.5 } else { 1.0 / T::EPSILON })
        }
    }
);
