//! Rounding to the 16-bit floats: every value, and both sides of every tie, from each source type.

use half::{bf16, f16};
use ufunc_kernel::math::narrow;

/// Checks `round` on each source type, given the finite non-negative values of a format in order.
macro_rules! check_rounding {
    ($round:ident, $values:expr) => {{
        let values: Vec<f64> = $values.collect();
        let [.., penultimate, largest] = values[..] else { unreachable!() };
        let check = |found: f32, expected: f64, source: &dyn std::fmt::Debug| {
            assert_eq!(f64::from(found).to_bits(), expected.to_bits(), "{source:?}");
        };
        for (index, &below) in values.iter().enumerate() {
            let above = values.get(index + 1).copied().unwrap_or(f64::INFINITY);
            let tie = below.midpoint(above.min(2.0 * largest - penultimate));
            let even = if index % 2 == 0 { below } else { above };

            let (single, exact) = (tie as f32, below as f32);
            let doubles = [below, tie.next_down(), tie, tie.next_up()];
            let singles = [exact, single.next_down(), single, single.next_up()];
            for (at, expected) in [below, below, even, above].into_iter().enumerate() {
                for sign in [1.0, -1.0] {
                    let (double, single) = (sign * doubles[at], sign as f32 * singles[at]);
                    check(narrow::$round::scalar(double), sign * expected, &double);
                    check(narrow::$round::scalar(single), sign * expected, &single);
                }
            }

            let whole = tie as i128;
            let integers = match above - below {
                2.0.. => vec![(whole - 1, below), (whole, even), (whole + 1, above)],
                _ => vec![(below as i128, below.floor())],
            };
            for (x, expected) in integers.into_iter().flat_map(|(x, y)| [(x, y), (-x, 0.0 - y)]) {
                let found = [
                    i32::try_from(x).map(narrow::$round::scalar),
                    u32::try_from(x).map(narrow::$round::scalar),
                    i64::try_from(x).map(narrow::$round::scalar),
                    u64::try_from(x).map(narrow::$round::scalar),
                ];
                found.into_iter().flatten().for_each(|found| check(found, expected, &x));
            }
        }
        for huge in [f64::MAX, 1e100, f32::MAX.into(), f64::INFINITY] {
            check(narrow::$round::scalar(-huge), f64::NEG_INFINITY, &huge);
            check(narrow::$round::scalar(huge as f32), f64::INFINITY, &huge);
        }
        assert!(narrow::$round::scalar(f64::NAN).is_nan());
        assert!(narrow::$round::scalar(f32::from_bits(0x7f80_0001)).is_nan());
        assert!(narrow::$round::scalar(f32::from_bits(u32::MAX)).is_nan());
    }};
}

#[test]
fn rounds_once_to_f16() {
    check_rounding!(round_to_f16, (0..0x7c00).map(|bits| f16::from_bits(bits).to_f64()));
    assert_eq!(narrow::round_to_f16::scalar(u64::MAX), f32::INFINITY);
    assert_eq!(narrow::round_to_f16::scalar(i32::MIN), f32::NEG_INFINITY);
}

#[test]
fn rounds_once_to_bf16() {
    check_rounding!(round_to_bf16, (0..0x7f80).map(|bits| bf16::from_bits(bits).to_f64()));
    assert_eq!(narrow::round_to_bf16::scalar(u64::MAX), u64::MAX as f32);
    assert_eq!(narrow::round_to_bf16::scalar(i64::MIN), i64::MIN as f32);
}

#[test]
fn every_bit_pattern_widens_exactly() {
    let same = |a: f32, b: f32| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan());
    for bits in 0..=u16::MAX {
        assert!(same(narrow::f16_from_bits::scalar(bits), f16::from_bits(bits).into()), "{bits}");
        assert!(same(narrow::bf16_from_bits::scalar(bits), bf16::from_bits(bits).into()), "{bits}");
    }
}

#[test]
fn bit_patterns_round_first() {
    // Both formats' values and ties are multiples of 2^12 in an f32's bits.
    for step in 0..1_u32 << 20 {
        for x in [-1, 0, 1].map(|nudge| f32::from_bits((step << 12).wrapping_add_signed(nudge))) {
            assert_eq!(narrow::f16_to_bits::scalar(x), f16::from_f32(x).to_bits(), "{x:e}");
            assert_eq!(narrow::bf16_to_bits::scalar(x), bf16::from_f32(x).to_bits(), "{x:e}");
        }
    }
}
