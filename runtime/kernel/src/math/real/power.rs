//! x^y = e^(y ln x), with the logarithm and the product carried as sums of two floats.
//!
//! `f32` takes both from [tables](super::tabled). For `f64`, tables would gain with AVX-512 less than
//! they lose with AVX2, so it has polynomials.
//!
//! The common path has normal bases and results, for a negative base a modest whole exponent, and +0. The
//! rare paths only prepare and finish the same work, so that they vectorise cheaply where they are usual.
//!
//! Flushing is harmless: operands are classified by their bits, and a tiny y ln x gives 1 whatever
//! becomes of it.
//!
//! Measured error: under 1.5 ULP for `f32` (0.7 for |y| < 30) and 0.9 for `f64`.

use crate::ufunc;

ufunc!(
    use crate::math::real::exponential::{exp_sum, scale_in_two_steps};
    use crate::math::real::extended_logarithm::ln_terms;
    use crate::math::real::logarithm::{magnify_subnormal, split_normal};
    use crate::math::real::scaling::{is_positive_below, is_positive_normal};
    use crate::math::real::tabled::{
        LOGARITHMS, POWERS, exp_from_entry, ln_from_entry, reduce_to_step, split_to_interval,
    };

    /// x^y, with the special values of C99.
    // The tables are read here, since each call that holds a lookup passes its batch through memory.
    #[helper]
    pub fn powf(x: f32, y: f32) -> f32 {
        let (normal, shift) = normalize(if vanishes(x, y) { 1.0 } else { x.abs() });
        let (e, m, interval) = split_to_interval(normal, shift);
        let (ln_size, high, low) = ln_from_entry(e, m, LOGARITHMS[interval]);
        let (product, lost) = multiply(y, high, low);
        let (n, s, power, step) = reduce_to_step(product, lost);
        finish(x, y, ln_size, (exp_from_entry(s, POWERS[step]), n, power))
    }
    #[helper]
    pub fn powf(x: f64, y: f64) -> f64 {
        let (normal, shift) = normalize(if vanishes(x, y) { 1.0 } else { x.abs() });
        let (e, f) = split_normal(normal, shift);
        let (high, low) = ln_terms(e, f, true);
        let (product, lost) = multiply(y, high, low);
        finish(x, y, high, exp_sum(product, lost))
    }

    /// Whether it is a positive power of +0, which is too usual in images and counts for a rare path.
    // A subnormal `y` that is flushed gives 0 there too.
    #[flush_safe]
    fn vanishes<T>(x: T, y: T) -> bool {
        (x.to_bits() == 0) & (y > 0.0)
    }

    /// `(normal, shift)` such that size = normal / 2^shift. The shift of a special value is infinite or
    /// NaN.
    fn normalize<T>(size: T) -> (T, T) {
        if rare(!is_positive_normal(size)) {
            return if size.to_bits() == 0 {
                (1.0, T::INFINITY)
            } else if size.to_bits() < T::MIN_POSITIVE.to_bits() {
                magnify_subnormal(size)
            } else {
                (1.0, -size)
            };
        }
        (size, 0.0)
    }

    #[flush_safe]
    fn multiply<T>(y: T, high: T, low: T) -> (T, T) {
        let product = y * high;
        (product, y.mul_add(low, y.mul_add(high, -product)))
    }

    /// The result, whose size is m 2^floor(n). `parts` has m, n, and that power of two if it is normal.
    #[flush_safe]
    fn finish<T>(x: T, y: T, ln_size: T, parts: (T, T, T)) -> T {
        let (m, n, power) = parts;
        let (is_real, sign) = if x.is_sign_negative() { classify_modest(y) } else { (true, 0.0) };
        let is_in_range = n.abs() <= (T::MAX_EXP - 3) as T;
        if rare(!(is_real & is_in_range)) {
            return special_power(x, y, ln_size, m, n.floor());
        }
        let size = if vanishes(x, y) { 0.0 } else { m * power };
        T::from_bits(size.to_bits() | sign.to_bits())
    }

    /// The result for any operands, given a rough ln |x|. It is m 2^n in size, unless it is far out of range.
    #[flush_safe]
    fn special_power<T>(x: T, y: T, ln_size: T, m: T, n: T) -> T {
        if y.abs().to_bits() == 0 || x == 1.0 {
            return 1.0;
        }
        let (y, is_integer, odd_sign) = classify(y);
        if !is_integer && is_positive_below(-x, T::INFINITY) {
            return T::NAN;
        }
        let (product, limit) = (y * ln_size, T::MAX_EXP as T);
        let size = if vanishes(x, y) || product < -limit {
            0.0
        } else if product == 0.0 {
            1.0
        } else if product > limit {
            T::INFINITY
        } else {
            scale_in_two_steps(m, n)
        };
        T::from_bits(size.to_bits() | (x.to_bits() & odd_sign.to_bits()))
    }

    /// Whether `y` is +0 or another integer below `0.5 / EPSILON` in size, and if so, a zero that is
    /// negative if it is odd.
    #[flush_safe]
    fn classify_modest<T>(y: T) -> (bool, T) {
        // Whatever the sum's exponent was, its last place is now worth 1.
        let (offset, fraction) = (1.5 / T::EPSILON, T::MIN_POSITIVE.to_bits() - 1);
        let sum = ((y + offset).to_bits() & fraction) | (1.0 / T::EPSILON).to_bits();
        let is_integer = (T::from_bits(sum) - offset).to_bits() == y.to_bits();
        (is_integer, T::from_bits(last_bit_first(sum)))
    }

    /// The same for any nonzero `y`, after `y` clamped to where no result depends on its size.
    #[flush_safe]
    fn classify<T>(y: T) -> (T, bool, T) {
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
