//! The exact real methods, on special values, their neighbours, and arbitrary bit patterns.

use half::{bf16, f16};
use ufunc_kernel::math::real;

/// Checks the bits of one call, by default against `std`'s method. All NaNs count as equal.
macro_rules! check {
    ($name:ident($x:expr $(, $rest:expr)*)) => {
        check!($name($x $(, $rest)*), $x.$name($($rest),*))
    };
    ($name:ident($($argument:expr),+), $expected:expr) => {{
        let (found, expected) = (real::$name::scalar($($argument),+), $expected);
        let same = found.to_bits() == expected.to_bits() || (found.is_nan() && expected.is_nan());
        assert!(same, "{:?} is {found:e}, not {expected:e}", (stringify!($name), $($argument),+));
    }};
}

macro_rules! float_tests {
    ($($module:ident: $T:ident, $random_bits:ident);+) => {$(
        mod $module {
            use super::*;

            fn values(random_count: usize) -> Vec<$T> {
                let mut random = fastrand::Rng::with_seed(1);
                let (tiny, whole) = ($T::MIN_POSITIVE, 1.0 / $T::EPSILON);
                let mut values = vec![0.0, 0.1, 0.5, 1.0, 1.5, 2.5, 3.0, 7.0, 180.0, $T::NAN];
                values.extend([tiny, tiny / 3.0, tiny * whole, $T::MAX / 2.0, $T::MAX]);
                values.extend([0.5, 1.0, 2.0, 6.0].map(|factor| factor * whole));
                for _ in 0..random_count {
                    values.push($T::from_bits(random.$random_bits(..)));
                    values.push((random.f64() * 60.0 - 30.0).exp2() as $T);
                }
                values.into_iter().flat_map(|x| [x.next_down(), x, x.next_up(), -x]).collect()
            }

            #[test]
            fn one_operand() {
                for x in values(20_000) {
                    check!(round(x));
                    check!(fract(x));
                    check!(signum(x));
                    check!(recip(x));
                    check!(to_degrees(x));
                    check!(to_radians(x));
                    check!(next_up(x));
                    check!(next_down(x));
                    assert_eq!(real::is_normal::scalar(x), x.is_normal(), "{x:e}");
                    assert_eq!(real::is_subnormal::scalar(x), x.is_subnormal(), "{x:e}");
                }
            }

            #[test]
            fn two_operands() {
                let values = values(100);
                for (a, b) in values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))) {
                    check!(fmod(a, b), a % b);
                    check!(div_euclid(a, b));
                    check!(rem_euclid(a, b));
                    check!(midpoint(a, b));
                    let numbers = || [a, b].into_iter().filter(|x| !x.is_nan());
                    check!(min(a, b), numbers().min_by($T::total_cmp).unwrap_or($T::NAN));
                    check!(max(a, b), numbers().max_by($T::total_cmp).unwrap_or($T::NAN));
                    if b <= 3.0 {
                        check!(clamp(a, b, 3.0));
                    }
                }
            }

            #[test]
            fn clamp_has_a_result_where_std_panics() {
                let (x, nan): ($T, $T) = (2.0, $T::NAN);
                check!(clamp(x, nan, nan), x);
                check!(clamp(x, 2.0 * x, -x), -x);
            }

            #[test]
            fn whole_powers_are_within_the_exponent_in_ulps() {
                for x in [-1.01, 0.999, 1.0, 1.3, -0.7] as [$T; 5] {
                    for exponent in -200..200 {
                        let found = f64::from(real::powi::scalar(x, exponent));
                        let error = (found / f64::from(x).powf(exponent.into()) - 1.0).abs();
                        let bound = f64::from(exponent.abs()) * f64::from($T::EPSILON);
                        assert!(error <= bound, "{x}^{exponent}");
                    }
                }
                check!(powi(-1.0 as $T, i32::MAX), -1.0 as $T);
                check!(powi(2.0 as $T, i32::MIN), 0.0 as $T);
                check!(powi($T::NAN, 0), 1.0 as $T);
            }

            #[test]
            fn ldexp_joins_what_frexp_splits() {
                for x in values(20_000) {
                    let (mantissa, exponent) = real::frexp::scalar(x);
                    if x == 0.0 || !x.is_finite() {
                        assert_eq!((mantissa.to_bits(), exponent), (x.to_bits(), 0));
                    } else {
                        assert!((0.5..1.0).contains(&mantissa.abs()), "{x:e}");
                    }
                    check!(ldexp(mantissa, exponent), x);
                }
            }

            #[test]
            fn ldexp_rounds_once() {
                for x in values(10) {
                    // Doubling is exact until it overflows.
                    let mut doubled = x;
                    for exponent in 0..2200 {
                        check!(ldexp(x, exponent), doubled);
                        doubled *= 2.0;
                    }
                    // So is halving while the result is normal, after which one product is left.
                    let (mut halved, mut factor): ($T, $T) = (x, 1.0);
                    for exponent in 0..2200 {
                        check!(ldexp(x, -exponent), halved * factor);
                        match halved.abs() < 2.0 * $T::MIN_POSITIVE {
                            true => factor /= 2.0,
                            false => halved /= 2.0,
                        }
                    }
                    check!(ldexp(x, i32::MAX), doubled);
                    check!(ldexp(x, i32::MIN), halved * factor);
                }
            }
        }
    )+};
}

float_tests!(single: f32, u32; double: f64, u64);

#[test]
fn storage_methods_describe_the_16_bit_formats() {
    macro_rules! check_format {
        ($($T:ident),+) => {$(
            let mut ordered: Vec<$T> = (0..=u16::MAX).map($T::from_bits).collect();
            ordered.retain(|x| !x.is_nan());
            ordered.sort_by($T::total_cmp);
            for pair in ordered.windows(2).filter(|pair| pair[0] != pair[1]) {
                check!(next_up(pair[0]), pair[1]);
                check!(next_down(pair[1]), pair[0]);
            }
            check!(next_up($T::NEG_ZERO), $T::MIN_POSITIVE_SUBNORMAL);
            check!(next_up($T::INFINITY), $T::INFINITY);
            check!(next_down($T::NAN), $T::NAN);
            for x in ordered {
                let is_subnormal = x.classify() == std::num::FpCategory::Subnormal;
                assert_eq!(real::is_normal::scalar(x), x.is_normal(), "{x:e}");
                assert_eq!(real::is_subnormal::scalar(x), is_subnormal, "{x:e}");
            }
        )+};
    }
    check_format!(f16, bf16);
}
