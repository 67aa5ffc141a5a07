//! x^y = e^(y ln x), with the logarithm and the product carried as sums of two floats.
//!
//! Negative, zero, infinite and NaN bases stay on the common path. Exponents that are zero, tiny,
//! huge or NaN take the rare one, as do overflow and subnormal bases and results.
//!
//! Flushing is harmless: the base is classified by its bits, and y ln x is zero or at least 2^-70.
//!
//! MEASURED powf

use crate::ufunc;

ufunc!(
    use crate::math::real::exponential::exp_sum;
    use crate::math::real::extended_logarithm::ln_parts;
    use crate::math::real::scaling::is_positive_below;

    /// x^y, with the special values of C99.
    #[helper(T = [f32, f64])]
    #[flush_safe]
    pub fn powf<T>(x: T, y: T) -> T {
        let (y, is_integer, is_odd) = if rare(!is_ordinary(y)) {
            if y.abs().to_bits() == 0 || x == 1.0 {
                return 1.0;
            }
            classify_extreme(y)
        } else {
            classify(y)
        };

        let magnitude = x.abs();
        let is_regular = is_positive_below(magnitude, T::INFINITY);
        let (high, low) = ln_parts(magnitude);
        let singular = if magnitude.to_bits() == 0 { T::NEG_INFINITY } else { magnitude };
        let product = y * if is_regular { high } else { singular };
        let power = exp_sum(product, y.mul_add(low, y.mul_add(high, -product)));

        if x.is_sign_negative() && is_regular && !is_integer {
            T::NAN
        } else if is_odd {
            power.copysign(x)
        } else {
            power
        }
    }

    fn is_ordinary<T>(y: T) -> bool {
        let (least, limit) = ((T::EPSILON * T::EPSILON).to_bits(), (0.25 / T::EPSILON).to_bits());
        y.abs().to_bits().wrapping_sub(least) < limit - least
    }

    /// An ordinary `y`, whether it is an integer, and whether it is an odd one.
    #[flush_safe]
    fn classify<T>(y: T) -> (T, bool, bool) {
        let offset = 1.5 / T::EPSILON;
        let sum = y + offset;
        let is_integer = sum - offset == y;
        (y, is_integer, is_integer && sum.to_bits() & 1 == 1)
    }

    /// The same for any nonzero `y`, which is clamped to where no result depends on its size.
    #[flush_safe]
    fn classify_extreme<T>(y: T) -> (T, bool, bool) {
        let (least, most) = (T::EPSILON * T::EPSILON, 4096.0 / T::EPSILON);
        let size = if y.abs() < least { least } else { y.abs() };
        let size = if size > most { most } else { size };
        let is_integer = size.trunc() == size;
        (size.copysign(y), is_integer, is_integer && (0.5 * size).trunc() != 0.5 * size)
    }
);
