//! Integer methods: all 8-bit pairs, and the limits and random values of the wider types.

use ufunc_kernel::math::integer;

/// Checks one call against the expected result, which by default is that of `std`'s method.
macro_rules! check {
    ($name:ident($x:expr $(, $rest:expr)*)) => {
        check!($name($x $(, $rest)*), $x.$name($($rest),*))
    };
    ($name:ident($($argument:expr),+), $expected:expr) => {{
        let call = (stringify!($name), $($argument),+);
        assert_eq!(integer::$name::scalar($($argument),+), $expected, "{call:?}");
    }};
}

/// Values that, cut to `bits` bits, are all of an 8-bit type or the hard ones of a wider type.
fn samples(bits: u32) -> Vec<i128> {
    if bits == 8 {
        return (0..256).collect();
    }
    let mut random = fastrand::Rng::with_seed(bits.into());
    let twos = (0..bits).map(|exponent| 1_i128 << exponent);
    let tens = (0..bits / 3).map(|exponent| 10_i128.pow(exponent));
    let roots = [(1_i128 << bits).isqrt(), (1_i128 << (bits - 1)).isqrt()];
    let arbitrary = (0..60).map(|_| i128::from(random.u64(..) >> random.u32(64 - bits..64)));
    let centres = twos.chain(tens).chain(roots).chain(arbitrary);
    centres.flat_map(|centre| [centre - 1, centre, centre + 1, -centre]).collect()
}

fn counts() -> impl Iterator<Item = u32> {
    (0..70).chain([127, 128, 255, 256, 1000, 65_537, 1 << 31, u32::MAX])
}

macro_rules! common_tests {
    ($($module:ident: $T:ty),+) => {$(
        mod $module {
            use super::*;

            fn values() -> Vec<$T> {
                samples(<$T>::BITS).into_iter().map(|x| x as $T).collect()
            }

            #[test]
            fn one_operand() {
                for x in values() {
                    let wide = i128::from(x);
                    let limits = (<$T>::MIN.into(), <$T>::MAX.into());
                    check!(abs(x), wide.unsigned_abs() as $T);
                    check!(wrapping_abs(x), wide.unsigned_abs() as $T);
                    check!(saturating_abs(x), wide.abs().min(limits.1) as $T);
                    check!(saturating_neg(x), (-wide).clamp(limits.0, limits.1) as $T);
                    check!(signum(x), wide.signum() as $T);
                    check!(is_positive(x), wide > 0);
                    check!(is_negative(x), wide < 0);
                    assert_eq!(i128::from(integer::unsigned_abs::scalar(x)), wide.abs());

                    let natural = wide.max(0) as u128;
                    check!(isqrt(x), natural.isqrt() as $T);
                    check!(is_power_of_two(x), natural.is_power_of_two());
                    check!(next_power_of_two(x), natural.next_power_of_two() as $T);
                    check!(ilog2(x), x.checked_ilog2().unwrap_or(0));
                    check!(ilog10(x), x.checked_ilog10().unwrap_or(0));

                    check!(count_zeros(x));
                    check!(leading_ones(x));
                    check!(trailing_ones(x));
                    check!(swap_bytes(x));
                    check!(reverse_bits(x));
                }
            }

            #[test]
            fn operand_and_count() {
                for (x, count) in values().into_iter().flat_map(|x| counts().map(move |n| (x, n))) {
                    check!(pow(x, count), x.wrapping_pow(count));
                    check!(wrapping_pow(x, count));
                    check!(saturating_pow(x, count));
                    check!(overflowing_pow(x, count));
                    check!(rotate_left(x, count));
                    check!(rotate_right(x, count));
                    check!(wrapping_shl(x, count));
                    check!(wrapping_shr(x, count));
                }
            }

            #[test]
            fn two_operands() {
                let values = values();
                for (a, b) in values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))) {
                    check!(min(a, b));
                    check!(max(a, b));
                    check!(clamp(a, b, 100), a.max(b).min(100));
                    check!(midpoint(a, b));
                    check!(abs_diff(a, b));
                    check!(overflowing_add(a, b));
                    check!(overflowing_sub(a, b));
                    check!(overflowing_mul(a, b));
                    check!(saturating_add(a, b));
                    check!(saturating_sub(a, b));
                    check!(saturating_mul(a, b));
                    check!(ilog(a, b), a.checked_ilog(b).unwrap_or(0));

                    let divided = |method: fn($T, $T) -> $T| if b == 0 { 0 } else { method(a, b) };
                    check!(div_euclid(a, b), divided(<$T>::wrapping_div_euclid));
                    check!(rem_euclid(a, b), divided(<$T>::wrapping_rem_euclid));
                    check!(wrapping_div_euclid(a, b), divided(<$T>::wrapping_div_euclid));
                    check!(wrapping_rem_euclid(a, b), divided(<$T>::wrapping_rem_euclid));
                    check!(saturating_div(a, b), divided(<$T>::saturating_div));
                    let ceiling = divided(|a, b| ceiling_quotient(a.into(), b.into()) as $T);
                    check!(div_ceil(a, b), ceiling);
                    check!(next_multiple_of(a, b), ceiling.wrapping_mul(b));
                    let magnitude = |x: $T| i128::from(x).unsigned_abs();
                    check!(is_multiple_of(a, b), magnitude(a).is_multiple_of(magnitude(b)));
                }
            }
        }
    )+};
}

common_tests!(int8: i8, int16: i16, int32: i32, int64: i64);
common_tests!(uint8: u8, uint16: u16, uint32: u32, uint64: u64);

fn ceiling_quotient(a: i128, b: i128) -> i128 {
    -(-a * b.signum()).div_euclid(b.abs())
}

#[test]
fn mixed_signedness() {
    macro_rules! check_types {
        ($($S:ty, $U:ty);+) => {$(
            let values = samples(<$S>::BITS);
            for (s, u) in values.iter().flat_map(|&s| values.iter().map(move |&u| (s as $S, u as $U))) {
                check!(wrapping_add_signed(u, s));
                check!(saturating_add_signed(u, s));
                check!(wrapping_sub_signed(u, s));
                check!(saturating_sub_signed(u, s));
                check!(wrapping_add_unsigned(s, u));
                check!(wrapping_sub_unsigned(s, u));
                check!(saturating_add_unsigned(s, u));
                check!(saturating_sub_unsigned(s, u));
            }
        )+};
    }
    check_types!(i8, u8; i16, u16; i32, u32; i64, u64);
}

#[test]
fn several_words() {
    macro_rules! check_types {
        ($($T:ty, $U:ty, $Wide:ty);+) => {$(
            let values = samples(<$T>::BITS);
            let words = |wide: $Wide| (wide as $U, (wide >> <$T>::BITS) as $T);
            let wrapped = |wide: i128| (wide as $T, <$T>::try_from(wide).is_err());
            for (a, b) in values.iter().flat_map(|&a| values.iter().map(move |&b| (a as $T, b as $T))) {
                let product = a as $Wide * b as $Wide;
                check!(widening_mul(a, b), words(product));
                for c in [1, <$T>::MIN, <$T>::MAX, !a] {
                    check!(carrying_mul(a, b, c), words(product + c as $Wide));
                    check!(carrying_mul_add(a, b, c, b), words(product + c as $Wide + b as $Wide));
                }
                for bit in [false, true] {
                    check!(carrying_add(a, b, bit), wrapped(a as i128 + b as i128 + bit as i128));
                    check!(borrowing_sub(a, b, bit), wrapped(a as i128 - b as i128 - bit as i128));
                }
            }
        )+};
    }
    check_types!(i8, u8, i128; i16, u16, i128; i32, u32, i128; i64, u64, i128);
    check_types!(u8, u8, u128; u16, u16, u128; u32, u32, u128; u64, u64, u128);
}

#[test]
fn booleans_order_false_below_true() {
    for [a, b, c] in (0..8).map(|bits| [1, 2, 4].map(|bit| bits & bit != 0)) {
        check!(min(a, b));
        check!(max(a, b));
        check!(clamp(a, b, c), a.max(b).min(c));
    }
}
