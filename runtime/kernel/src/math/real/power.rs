//! x^y = e^(y ln x), from tables that fit vector registers.
//!
//! With x = 2^e m, a table has a short c near 1/m, so that r = cm - 1 is exact and small. Then
//! ln x = e ln 2 - ln c + ln(1 + r), carried as a sum of two floats, and so is its product with y. That is
//! n ln 2 + s, where n is a multiple of 1/8 (`f32`) or 1/16 (`f64`), and a second table has 2^n.
//!
//! The common path has normal bases and results, and for a negative base a modest whole exponent. The
//! rare paths only prepare and finish the same work, so that they vectorise cheaply where they are usual.
//!
//! Flushing is harmless: operands are classified by their bits, r is zero or at least 2^-30, and a tiny
//! y ln x gives 1 whatever becomes of it.
//!
//! Measured error: under 1.7 ULP for `f32` (0.7 for |y| < 30) and 0.9 for `f64`.

use crate::math::polynomial::ufunc;

ufunc!(
    use crate::math::real::constants::ln_2;
    use crate::math::real::exponential::scale_in_two_steps;
    use crate::math::real::logarithm::{magnify_subnormal, signed_exponent};
    use crate::math::real::power_tables::{
        EXP_F32, EXP_F64, LN_2_PARTS_F32, LN_2_PARTS_F64, LN_F32, LN_F64, LOGARITHMS_F32,
        LOGARITHMS_F64, POWERS_F32, POWERS_F64, START_F32, START_F64,
    };
    use crate::math::real::scaling::{is_positive_below, is_positive_normal};

    /// x^y, with the special values of C99.
    #[helper]
    pub fn powf(x: f32, y: f32) -> f32 {
        let (e, m, interval) = split(x.abs(), START_F32, 5);
        let (ln_size, high, low) = logarithm(e, m, LOGARITHMS_F32[interval], LN_2_PARTS_F32);
        let (reduced, step) = reduce(y, high, low, 3);
        finish(x, y, ln_size, reduced, POWERS_F32[step])
    }
    #[helper]
    pub fn powf(x: f64, y: f64) -> f64 {
        let (e, m, interval) = split(x.abs(), START_F64, 4);
        let (ln_size, high, low) = logarithm(e, m, LOGARITHMS_F64[interval], LN_2_PARTS_F64);
        let (reduced, step) = reduce(y, high, low, 4);
        finish(x, y, ln_size, reduced, POWERS_F64[step])
    }

    /// `(e, m)` such that size = 2^e m with m from `start` to twice that, and which of 2^`bits` intervals
    /// has m. Where the logarithm is infinite or NaN, so is e.
    fn split<T>(size: T, start: T, bits: u32) -> (T, T, usize) {
        let (normal, shift) =
            if rare(!is_positive_normal(size)) { normalize(size) } else { (size, 0.0) };
        let counted = normal.to_bits().wrapping_sub(start.to_bits());
        let fraction = counted & (T::MIN_POSITIVE.to_bits() - 1);
        let interval = (fraction >> (T::MANTISSA_DIGITS - 1 - bits)) as usize;
        (signed_exponent(counted, shift), T::from_bits(fraction + start.to_bits()), interval)
    }

    fn normalize<T>(size: T) -> (T, T) {
        if size.to_bits() == 0 {
            (1.0, T::INFINITY)
        } else if size.to_bits() < T::MIN_POSITIVE.to_bits() {
            magnify_subnormal(size)
        } else {
            (1.0, -size)
        }
    }

    /// ln(2^e m) roughly, which is right for special values too, and then as a sum.
    #[flush_safe]
    fn logarithm<T>(e: T, m: T, entry: (T, T, T), ln_2_parts: (T, T)) -> (T, T, T) {
        let (inverse, ln_high, ln_low) = entry;
        let r = m.mul_add(inverse, -1.0);
        // Both terms are multiples of one power of two, and their sum is exact.
        let coarse = e.mul_add(ln_2_parts.0, ln_high);
        let linear = coarse + r;
        let lost = ((coarse - linear) + r) + e.mul_add(ln_2_parts.1, ln_low);
        let (head, tail) = add_curve(r, linear, lost);
        let high = head + tail;
        (head, high, (head - high) + tail)
    }

    /// Adds ln(1 + r) - r to a sum. The wider bound of `f32` allows a rounded r^2/2.
    #[flush_safe]
    fn add_curve(r: f32, head: f32, tail: f32) -> (f32, f32) {
        (head, r.mul_add((r * r).mul_add(horner(r, LN_F32), -0.5 * r), tail))
    }
    fn add_curve(r: f64, head: f64, tail: f64) -> (f64, f64) {
        let minus_half = -0.5 * r;
        let sum = minus_half.mul_add(r, head);
        let lost = minus_half.mul_add(r, head - sum) + tail;
        (sum, (r * r * r).mul_add(even_odd(r, LN_F64), lost))
    }

    /// For y (high + low) = n ln 2 + s, with n a multiple of 2^-`bits`: n, s and 2^floor(n) if that is
    /// normal; then the fraction of n, in those steps.
    #[flush_safe]
    fn reduce<T>(y: T, high: T, low: T, bits: u32) -> ((T, T, T), usize) {
        let product = y * high;
        let lost = y.mul_add(low, y.mul_add(high, -product));
        // The last place of this sum is worth one step, so its low bits are n plus the exponent bias.
        let steps = 1_u32 << bits;
        let offset = 1.5 / T::EPSILON / steps as T + (T::MAX_EXP - 1) as T;
        let sum = product.mul_add(T::LOG2_E, offset);
        let n = sum - offset;
        let s = n.mul_add(-T::LN_2, product) + n.mul_add(-ln_2(y).1, lost);
        let power = (sum.to_bits() << (T::MANTISSA_DIGITS - 1 - bits)) & T::INFINITY.to_bits();
        ((n, s, T::from_bits(power)), (sum.to_bits() as u32 & (steps - 1)) as usize)
    }

    /// `entry` is 2 to the fraction of n, and its relative error.
    #[flush_safe]
    fn finish<T>(x: T, y: T, ln_size: T, reduced: (T, T, T), entry: (T, T)) -> T {
        let (n, s, power) = reduced;
        let m = entry.0.mul_add((s * s).mul_add(exp_series(s), s + entry.1), entry.0);
        let (is_real, sign) = if x.is_sign_negative() { classify_modest(y) } else { (true, 0.0) };
        let is_in_range = n.abs() <= (T::MAX_EXP - 3) as T;
        if rare(!(is_real & is_in_range)) {
            return special_power(x, y, ln_size, m, n.floor());
        }
        T::from_bits((m * power).to_bits() | sign.to_bits())
    }

    #[flush_safe]
    fn exp_series(s: f32) -> f32 {
        horner(s, EXP_F32)
    }
    fn exp_series(s: f64) -> f64 {
        even_odd(s, EXP_F64)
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
        let size = if product == 0.0 {
            1.0
        } else if product < -limit {
            0.0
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
