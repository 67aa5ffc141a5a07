//! x^y = e^(y ln x), with the logarithm and the product carried as sums of two floats.
//!
//! Negative, zero and NaN bases stay on the common path. Exponents that are zero, tiny, huge or NaN
//! take the rare one, as do subnormal or infinite bases and results.
//!
//! Flushing is harmless: the base is classified by its bits, and y ln x is zero or at least 2^-70.
//!
//! Measured error: under 1.7 ULP for `f32` (0.7 for |y| < 30) and 0.9 for `f64`.

use crate::ufunc;

ufunc!(
    use crate::math::real::exponential::exp_sum;
    use crate::math::real::extended_logarithm::ln_terms;
    use crate::math::real::scaling::is_positive_below;

    /// x^y, with the special values of C99.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn powf<T>(x: T, y: T) -> T {
        let (y, is_integer, odd_sign) = if rare(!is_ordinary(y)) {
            if y.abs().to_bits() == 0 || x == 1.0 {
                return 1.0;
            }
            classify_extreme(y)
        } else {
            classify(y)
        };

        // The wider bound of `f32` allows a cheaper logarithm, which shows only for |y| > 30.
        let (high, low) = ln_terms(x.abs(), T::MANTISSA_DIGITS > 24);
        let product = y * high;
        let power = exp_sum(product, y.mul_add(low, y.mul_add(high, -product)));
        if !is_integer && is_positive_below(-x, T::INFINITY) {
            T::NAN
        } else {
            T::from_bits(power.to_bits() | (x.to_bits() & odd_sign.to_bits()))
        }
    }

    fn is_ordinary<T>(y: T) -> bool {
        let (least, limit) = ((T::EPSILON * T::EPSILON).to_bits(), (0.25 / T::EPSILON).to_bits());
        y.abs().to_bits().wrapping_sub(least) < limit - least
    }

    /// An ordinary `y`, whether it is an integer, and a zero that is negative if it is an odd one.
    #[flush_safe]
    fn classify<T>(y: T) -> (T, bool, T) {
        let offset = 1.5 / T::EPSILON;
        let sum = y + offset;
        let is_integer = sum - offset == y;
        (y, is_integer, if is_integer { T::from_bits(last_bit_first(sum.to_bits())) } else { 0.0 })
    }

    /// The same for any nonzero `y`, which is clamped to where no result depends on its size.
    #[flush_safe]
    fn classify_extreme<T>(y: T) -> (T, bool, T) {
        let (least, most) = (T::EPSILON * T::EPSILON, 4096.0 / T::EPSILON);
        let size = if y.abs() < least { least } else { y.abs() };
        let size = if size > most { most } else { size };
        let is_integer = size.trunc() == size;
        let is_odd = is_integer && (0.5 * size).trunc() != 0.5 * size;
        (size.copysign(y), is_integer, if is_odd { -0.0 } else { 0.0 })
    }

    fn last_bit_first<U>(bits: U) -> U {
        bits << (U::BITS - 1)
    }
);
