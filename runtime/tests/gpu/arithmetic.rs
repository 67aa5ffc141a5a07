//! Every primitive of the prelude gives the CPU's bits, by both routes to the driver.

use fastrand::Rng;
use ufunc_runtime::{Array, Complex, Device, bf16, f16, ufunc};

use crate::hard_cases::{self, F32, F64};
use crate::support::{assert_agrees, emulating, full, minimal, open, plain, sum};

ufunc!(
    #[types(T = [f32, f64])]
    fn operations<T>(a: T, b: T, c: T) -> (T, T, T, T, T) {
        (a + b, a - b, a * b, a / b, a.mul_add(b, c))
    }

    #[types(T = [f32, f64])]
    fn roundings<T>(x: T) -> (T, T, T, T, T, T, T) {
        (x.sqrt(), x.floor(), x.ceil(), x.trunc(), x.round_ties_even(), -x, x.abs())
    }

    #[types(T = [f32, f64])]
    fn comparisons<T>(a: T, b: T) -> (bool, bool, bool, bool, T, T) {
        (a == b, a != b, a < b, !(a <= b), if a > b { a } else { b }, if a < 0.0 { -a } else { a })
    }

    // Each result is one that an optimiser likes to get wrong.
    #[types(T = [f32, f64])]
    fn temptations<T>(a: T, b: T) -> (T, T, T, T, T, T) {
        (
            b - ((a + b) - a),
            a * b + b,
            (a - a) + a / a,
            a * 0.0 + (b + 0.0),
            a / 3.0,
            (a + 12582912.0) - 12582912.0,
        )
    }

    // Results that are subnormal, unlike inputs, reach these operations as floats.
    #[types]
    fn signs_of_results(a: f32, b: f32, c: f32) -> (f32, f32, f32, f32, bool, f32) {
        let narrowed = (c as f64 + a as f64 * 1e-30) as f32;
        (
            -narrowed.mul_add(b, narrowed),
            (a * b).abs(),
            c - a / b,
            // `max` drops a NaN, whose sign is not promised.
            (a + b).copysign(-(b * c).max(-1.0)),
            (a - b).is_subnormal(),
            (a * c).powf(0.5),
        )
    }

    // Its branches on the exponent read no element, so a driver can take them before the call.
    #[types(T = [f32, f64])]
    fn constant_power<T>(a: T) -> T {
        a.powf(0.3)
    }

    // The driver can work out this divisor, though the macro cannot.
    #[types]
    fn by_zero(a: f32, b: f32) -> f32 {
        let bits = b.to_bits();
        a / (!bits & bits) as f32
    }

    // Optimisers replace each of these with one instruction.
    #[types(T = [i32, u32, i64, u64])]
    fn idioms<T>(a: T, b: T) -> (T, T, T, T, u16, i16, u16) {
        (
            a.saturating_add(b),
            a.saturating_sub(b),
            ((a & 0xff) << 8) | ((a >> 8) & 0xff),
            a.swap_bytes() ^ b.reverse_bits().rotate_left(8),
            (a as u16).swap_bytes() / 3,
            (b as i16).rotate_left(8) / 3,
            (a as u16).reverse_bits() / 3 + (b as u8).reverse_bits() as u16,
        )
    }

    // Tests of bits tell an optimiser more than it can safely use.
    #[types]
    fn known_zeros(a: f32, b: f32) -> (f32, f32) {
        let size = b.abs();
        if rare(size.to_bits() == 0) {
            return (a / size, size / a);
        }
        (a, Complex::new(a, b).tanh().im)
    }

    #[types]
    #[flush_safe]
    fn bare(a: f32, b: f32, c: f32) -> (f32, f32, f32, f32, f32) {
        let larger = if a > b { a } else { b };
        let rounded = if a == c || !(b <= c) {
            a.floor() * b.ceil()
        } else {
            a.trunc() * b.round_ties_even()
        };
        ((a + b) - a, a * b + c, a.mul_add(b, c - c) / c, larger.sqrt(), rounded)
    }

    #[types(T = [f32, f64, i32, u32, i64, u64])]
    fn conversions<T>(x: T) -> (i32, u32, i64, u64, f32, f64, f64) {
        (x as i32, x as u32, x as i64, x as u64, x as f32, x as f64, x as f32 as f64)
    }

    #[types]
    fn narrowed(x: f32) -> (f16, bf16) {
        (x as f16, x as bf16)
    }

    #[types(T = [i32, u32, i64, u64])]
    fn divisions<T>(a: T, b: T) -> (T, T) {
        (a / b, a % b)
    }

    #[types(T = [i64, u64])]
    fn integer_operations<T>(a: T, b: T) -> (T, T, T, T, u32) {
        let count = b as u32 & 63;
        let order = (a < b) as u32 | ((a <= b) as u32) << 1 | ((a == b) as u32) << 2;
        let counts = a.count_ones() | a.leading_zeros() << 7 | a.trailing_zeros() << 14;
        let entry = [1, T::MAX, T::MIN, 1 << 40][b as usize & 3];
        (a * b + entry, (a + b) ^ (a - b), a << count, a >> count, order | counts << 3)
    }

    #[types(T = [i32, u32, i64, u64])]
    fn widened<T>(x: T) -> (i64, i64, bool) {
        ((x as i64).abs(), x as i16 as i64 / 31, (x as i8 as u64) < 200)
    }

    #[types]
    fn root(x: f32) -> f32 {
        x.sqrt()
    }
);

fn both_routes() -> impl Iterator<Item = Device> {
    [full(), plain()].into_iter().flatten()
}

fn with_emulation() -> impl Iterator<Item = Device> {
    both_routes().chain(emulating())
}

/// Real GPUs approximate most, and have the time to spare.
fn case_count(device: &Device) -> usize {
    if device.gpu_info().unwrap().is_hardware { 1 << 21 } else { 1 << 16 }
}

fn vector<T: ufunc_runtime::Element>(values: impl IntoIterator<Item = T>) -> Array {
    let values: Vec<T> = values.into_iter().collect();
    let shape = [values.len()];
    Array::from_vec(values, &shape).unwrap()
}

fn check_floats(device: &Device, format: hard_cases::Format, count: usize) {
    let operands = format.triples(count);
    assert_agrees(device, operations::UFUNC, &operands);
    assert_agrees(device, roundings::UFUNC, &operands[..1]);
    assert_agrees(device, roundings::UFUNC, &[format.conversions(1 << 14)]);
    assert_agrees(device, comparisons::UFUNC, &operands[..2]);
    assert_agrees(device, temptations::UFUNC, &operands[..2]);
}

#[test]
fn the_probe_passes() {
    for device in both_routes() {
        assert!(device.gpu_info().unwrap().same_bits, "{:?}", device.gpu_info());
    }
    assert!(plain().is_none_or(|device| !device.gpu_info().unwrap().uses_spirv));
}

#[test]
fn f32_is_exact() {
    both_routes().for_each(|device| check_floats(&device, F32, case_count(&device)));
}

#[test]
fn subnormal_results_keep_their_value_under_changes_of_sign() {
    for device in both_routes() {
        assert_agrees(&device, signs_of_results::UFUNC, &F32.triples(1 << 14));
    }
}

#[test]
fn barriers_outlast_a_shader_being_specialised_for_its_arguments() {
    for device in both_routes() {
        for format in [F32, F64] {
            assert_agrees(&device, constant_power::UFUNC, &format.triples(1 << 12)[..1]);
        }
    }
}

#[test]
fn f32_is_exact_without_wide_types() {
    open(minimal()).inspect(|device| check_floats(device, F32, case_count(device)));
}

#[test]
fn f64_is_exact() {
    both_routes().for_each(|device| check_floats(&device, F64, case_count(&device)));
}

#[test]
fn emulated_f64_is_exact() {
    let Some(device) = emulating() else { return };
    let info = device.gpu_info().unwrap();
    assert!(info.has_f64 && info.emulates_f64 && info.has_int64 && info.emulates_int64);
    check_floats(&device, F64, 1 << 21);

    // The roots of squares and of their neighbours are whole, or close to it.
    let mut rng = Rng::with_seed(7);
    let near_squares = (0..1 << 19).map(|_| {
        let root = (rng.u64(..) >> rng.u32(11..64)) as f64 + 0.5;
        f64::from_bits((root * root).to_bits() + rng.u64(..3) - 1)
    });
    assert_agrees(&device, roundings::UFUNC, &[vector(near_squares)]);
}

#[test]
fn emulated_integers_are_exact() {
    let Some(device) = emulating() else { return };
    let mut rng = Rng::with_seed(8);
    let [a, b] = [(); 2].map(|()| integer_arrays(&hard_cases::integers(&mut rng, 1 << 20)));
    for operands in a.into_iter().zip(b).skip(2).map(<[Array; 2]>::from) {
        assert_agrees(&device, divisions::UFUNC, &operands);
        assert_agrees(&device, integer_operations::UFUNC, &operands);
    }
}

#[test]
fn flush_safe_code_is_exact_away_from_subnormals() {
    both_routes().for_each(|device| {
        assert_agrees(&device, bare::UFUNC, &F32.moderate_triples(case_count(&device)))
    });
}

#[test]
fn tests_for_zero_do_not_mislead_the_driver() {
    let values = [0.0, -0.0, 1e-45, -1e-40, 1.0, -40.0, f32::INFINITY, f32::NAN];
    let a = vector(values.into_iter().flat_map(|a| values.map(|_| a)));
    let b = vector(values.into_iter().flat_map(|_| values));
    let operands = [a, b];
    for device in both_routes() {
        assert_agrees(&device, known_zeros::UFUNC, &operands);
        assert_agrees(&device, by_zero::UFUNC, &operands);
    }
}

#[test]
fn roots_are_exact_across_two_binades() {
    for device in both_routes() {
        let step = if device.gpu_info().unwrap().is_hardware { 1 } else { 257 };
        let inputs = (1_f32.to_bits()..4_f32.to_bits()).step_by(step).map(f32::from_bits);
        assert_agrees(&device, root::UFUNC, &[vector(inputs)]);
    }
}

#[test]
fn conversions_round_once_and_saturate() {
    let integers = hard_cases::integers(&mut Rng::with_seed(4), 1 << 15);
    for device in with_emulation() {
        let floats = [F32, F64].map(|format| format.conversions(1 << 15));
        for input in floats.into_iter().chain(integer_arrays(&integers)) {
            assert_agrees(&device, conversions::UFUNC, &[input]);
        }
    }
}

#[test]
fn half_floats_are_widened_and_rounded_exactly() {
    let all = || 0..=u16::MAX;
    // An odd multiplier pairs each value with a different one.
    let shuffled = || all().map(|bits| bits.wrapping_mul(40_503));
    for device in both_routes() {
        assert_agrees(&device, narrowed::UFUNC, &[F32.conversions(1 << 15)]);
        assert_agrees(
            &device,
            sum::UFUNC,
            &[vector(all().map(f16::from_bits)), vector(shuffled().map(f16::from_bits))],
        );
        assert_agrees(
            &device,
            sum::UFUNC,
            &[vector(all().map(bf16::from_bits)), vector(shuffled().map(bf16::from_bits))],
        );
    }
}

#[test]
fn integer_division_and_idioms_handle_signs_zero_and_overflow() {
    let mut rng = Rng::with_seed(5);
    let [mut a, mut b] = [(); 2].map(|()| hard_cases::integers(&mut rng, 1 << 14));
    a.extend([1 << 63, 1 << 31, 7]);
    b.extend([u64::MAX, u64::MAX, 0]);
    for device in with_emulation() {
        for (a, b) in integer_arrays(&a).into_iter().zip(integer_arrays(&b)) {
            let operands = [a, b];
            assert_agrees(&device, divisions::UFUNC, &operands);
            assert_agrees(&device, idioms::UFUNC, &operands);
        }
    }
}

#[test]
fn widened_integers_keep_their_sign() {
    let integers = hard_cases::integers(&mut Rng::with_seed(6), 1 << 10);
    for device in with_emulation() {
        for input in integer_arrays(&integers) {
            assert_agrees(&device, widened::UFUNC, &[input]);
        }
    }
}

fn integer_arrays(bits: &[u64]) -> [Array; 4] {
    let all = || bits.iter().copied();
    [
        vector(all().map(|x| x as i32)),
        vector(all().map(|x| x as u32)),
        vector(all().map(|x| x as i64)),
        vector(all()),
    ]
}
