//! Classifying floats, and working on their signs, exponents and neighbours.

use crate::ufunc;

ufunc!(
    /// Whether `x` is NaN. A complex number is if either part is.
    #[types(T = [all])]
    pub fn isnan<T>(x: T) -> bool {
        x.is_nan()
    }

    /// Whether `x` is infinite. A complex number is if either part is.
    #[types(T = [bool, int])]
    pub fn isinf<T>(x: T) -> bool {
        false
    }
    #[types(T = [float])]
    pub fn isinf<T>(x: T) -> bool {
        x.is_infinite()
    }
    #[types(T = [f32, f64])]
    pub fn isinf<T>(x: Complex<T>) -> bool {
        x.re.is_infinite() || x.im.is_infinite()
    }

    /// Whether `x` is neither infinite nor NaN.
    #[types(T = [bool, int])]
    pub fn isfinite<T>(x: T) -> bool {
        true
    }
    #[types(T = [float, complex])]
    pub fn isfinite<T>(x: T) -> bool {
        x.is_finite()
    }

    /// Whether the sign bit is set, as it is in -0.
    #[types(T = [float])]
    pub fn signbit<T>(x: T) -> bool {
        x.is_sign_negative()
    }

    /// The magnitude of `x` with the sign of `sign`.
    #[types(T = [float])]
    pub fn copysign<T>(x: T, sign: T) -> T {
        x.copysign(sign)
    }

    /// A mantissa, with `0.5 <= |mantissa| < 1`, and the exponent that `ldexp` joins it with.
    ///
    /// A zero, an infinity or NaN comes back as it is, with exponent 0.
    #[types(T = [float])]
    pub fn frexp<T>(x: T) -> (T, i32) {
        x.frexp()
    }

    /// `x` times 2 to the power `exponent`, rounded once.
    #[types((T, E) = [([f16, bf16, f32], i32), ([f16, bf16, f32], i64), (f64, [i32, i64])])]
    pub fn ldexp<T, E>(x: T, exponent: E) -> T {
        x.ldexp(exponent.clamp(i32::MIN as E, i32::MAX as E) as i32)
    }

    /// The neighbour of `x` on the side of `target`, or `target` if they are equal.
    #[types(T = [float])]
    pub fn nextafter<T>(x: T, target: T) -> T {
        if x < target {
            x.next_up()
        } else if x > target {
            x.next_down()
        } else if x.is_nan() {
            x
        } else {
            target
        }
    }

    /// The step from `x` to its neighbour away from zero, or NaN if `x` is not finite.
    ///
    /// For zeros, and as in NumPy for every `f16`, it is the step upwards.
    #[types]
    pub fn spacing(x: f16) -> f16 {
        if x.is_finite() { x.next_up() - x } else { f16::NAN }
    }
    #[types(T = [bf16, f32, f64])]
    pub fn spacing<T>(x: T) -> T {
        let step = x.abs().next_up() - x.abs();
        if x < 0.0 { -step } else { step }
    }

    /// `x` with NaN, +∞ and -∞ replaced: by default with 0 and the extreme finite values.
    ///
    /// The parts of a complex number are replaced separately, and integers stay as they are.
    #[types(T = [bool, int], R = [f32])]
    pub fn nan_to_num<T, R>(
        x: T,
        #[param(default = 0.0)] nan: R,
        #[param(default = R::MAX)] posinf: R,
        #[param(default = R::MIN)] neginf: R,
    ) -> T {
        x
    }
    #[types(T = [float])]
    pub fn nan_to_num<T>(
        x: T,
        #[param(default = 0.0)] nan: T,
        #[param(default = T::MAX)] posinf: T,
        #[param(default = T::MIN)] neginf: T,
    ) -> T {
        if x.is_nan() {
            nan
        } else if x.is_finite() {
            x
        } else if x.is_sign_positive() {
            posinf
        } else {
            neginf
        }
    }
    #[types(T = [f32, f64])]
    pub fn nan_to_num<T>(
        x: Complex<T>,
        #[param(default = 0.0)] nan: T,
        #[param(default = T::MAX)] posinf: T,
        #[param(default = T::MIN)] neginf: T,
    ) -> Complex<T> {
        Complex::new(nan_to_num(x.re, nan, posinf, neginf), nan_to_num(x.im, nan, posinf, neginf))
    }
);
