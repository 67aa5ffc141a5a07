//! Where bodies depart from Rust: total integer operations, literals, 16-bit floats, complex order.

use runtime::{Complex, bf16, f16, ufunc};
use ufunc_compiler_tests::check::{assert_everywhere, column};

ufunc!(
    #[types(T = [i8, i64])]
    fn integers<T>(a: T, b: T) -> (T, T, T, T, T) {
        (a / b, a % b, a << b, a >> b, -a)
    }

    #[types(T = [all])]
    fn is_one<T>(x: T) -> bool {
        x == 1
    }

    #[types(T = [i16, f16, Complex<f32>])]
    fn affine<T>(x: T) -> T {
        let mut sum = 0.0;
        sum += 2.0 * x + 1;
        sum
    }

    #[types(T = [f32, f64])]
    fn never_fused<T>(a: T, b: T) -> (T, T, T, T) {
        (a * a - b, a.mul_add(a, -b), (b + 1e30) - 1e30, a * 2.0.sqrt())
    }

    #[types(T = [f16, bf16])]
    fn narrow<T>(x: T) -> (T, T, u16, T) {
        let sum = plus_tiny(x);
        ((sum - x) * 4096.0, sum as T - x, sum.to_bits(), sum.next_up() - x - T::EPSILON)
    }

    fn plus_tiny<T>(x: T) -> T {
        x + 1.0 / 4096.0
    }

    #[types(T = [f16, bf16])]
    fn limits<T>(_: T) -> (f32, f32, f32, u32, i32) {
        (T::MAX as f32, T::MIN_POSITIVE as f32, T::PI as f32, T::MANTISSA_DIGITS, T::MAX_10_EXP)
    }

    #[types]
    fn rounds_once(x: f64) -> (f16, f16) {
        (x as f16, 1.000_488_281_250_001 as f16)
    }

    #[types]
    fn complex(z: Complex<f64>, w: Complex<f64>) -> (Complex<f64>, Complex<f64>, bool) {
        let Complex { re, im } = z * w - Complex::i();
        (Complex { re: im, im: re }, (1.0 - z) * 2.0 / w, z < w)
    }
);

#[test]
fn integer_operations_are_total() {
    let inputs = [column([7_i8, -128, -7, -7, 7]), column([0_i8, -1, 2, 8, 5])];
    let expected = [
        [0_i8, -128, -3, 0, 1],
        [0, 0, -1, -7, 2],
        [7, 0, -28, 0, -32],
        [7, -1, -2, -1, 0],
        [-7, -128, 7, 7, -7],
    ];
    assert_everywhere(integers::UFUNC, &inputs, &expected.map(column));
    let inputs = [column([i64::MIN, 5]), column([-1_i64, 1 << 32])];
    let expected = [[i64::MIN, 0], [0, 5], [0, 0], [-1, 0], [i64::MIN, -5]];
    assert_everywhere(integers::UFUNC, &inputs, &expected.map(column));
}

#[test]
fn literals_take_the_type_of_t() {
    assert!(
        is_one::scalar(true)
            && is_one::scalar(1_u64)
            && !is_one::scalar(Complex::new(1.0_f32, 1.0))
    );
    assert_everywhere(affine::UFUNC, &[column([20_i16])], &[column([41_i16])]);
    assert_everywhere(
        affine::UFUNC,
        &[column([Complex::new(1.0_f32, 2.0)])],
        &[column([Complex::new(3.0_f32, 4.0)])],
    );
}

#[test]
fn floats_are_neither_fused_nor_reordered() {
    let a = 1.0 + f32::EPSILON;
    let expected = [0.0, f32::EPSILON * f32::EPSILON, 0.0, a * 2.0_f32.sqrt()];
    assert_everywhere(
        never_fused::UFUNC,
        &[column([a]), column([a * a])],
        &expected.map(|value| column([value])),
    );
}

#[test]
fn narrow_floats_are_held_as_f32() {
    let expected = [
        column([f16::ONE]),
        column([f16::ZERO]),
        column([f16::ONE.to_bits()]),
        column([f16::ZERO]),
    ];
    assert_everywhere(narrow::UFUNC, &[column([f16::ONE])], &expected);
    assert_eq!(narrow::scalar(bf16::ONE), (bf16::ONE, bf16::ZERO, bf16::ONE.to_bits(), bf16::ZERO));
}

#[test]
fn constants_describe_the_storage_type() {
    assert_eq!(
        limits::scalar(f16::ONE),
        (65504.0, f16::MIN_POSITIVE.to_f32(), f16::PI.to_f32(), 11, 4)
    );
    assert_eq!(
        limits::scalar(bf16::ONE),
        (bf16::MAX.to_f32(), f32::MIN_POSITIVE, bf16::PI.to_f32(), 8, 38)
    );
}

#[test]
fn casts_round_once() {
    // Just above a tie of f16, but on it once rounded to f32.
    let above = || column([f16::from_bits(f16::ONE.to_bits() + 1)]);
    assert_everywhere(rounds_once::UFUNC, &[column([1.000_488_281_250_001])], &[above(), above()]);
}

#[test]
fn complex_numbers_mix_with_reals_and_are_ordered() {
    let c = Complex::new;
    let inputs = [column([c(1.0, 2.0), c(0.0, 1.0)]), column([c(0.0, 1.0), c(0.0, 2.0)])];
    let expected = [
        column([c(0.0, -2.0), c(-1.0, -2.0)]),
        column([c(-4.0, -0.0), c(-1.0, -1.0)]),
        column([false, true]),
    ];
    assert_everywhere(complex::UFUNC, &inputs, &expected);
}

#[test]
fn a_zero_that_only_the_driver_knows_is_not_positive() {
    ufunc!(
        #[types]
        fn signs(x: i64) -> (bool, bool, bool) {
            (same(0) as i64 > 0, same(-1_i64) + 1 > 0, (x - x) > 0)
        }

        fn same<T>(x: T) -> T {
            x
        }
    );
    assert_everywhere(signs::UFUNC, &[column([7_i64])], &[(); 3].map(|()| column([false])));
}
