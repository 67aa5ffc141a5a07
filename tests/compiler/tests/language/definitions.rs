//! Type lists, overloads, parameters and attributes.
#![forbid(unsafe_code)]
#![deny(warnings, missing_debug_implementations, unused_qualifications, clippy::pedantic)]

use runtime::{Array, Complex, DType, Error, Out, Scalar, bf16, f16, ufunc};
use ufunc_compiler_tests::check::{assert_everywhere, column};
use ufunc_compiler_tests::energy;

ufunc!(
    #[types(T = [f32, f64])]
    fn quantize<T>(x: T, #[param(default = 0.5)] step: T) -> (i32, T) {
        let level = (x / step).floor();
        (level as i32, x - level * step)
    }

    #[types((A, B) = [(u8, f32), (i16, f32), (i32, f64)])]
    fn scale<A, B>(raw: A, gain: B) -> B {
        raw as B * gain
    }

    #[types(A = [i8, u8], B = [f32, f64])]
    fn pairs<A, B>(_: A, b: B) -> B {
        b
    }

    #[types(T = [f32], R = [i32, u8, bool])]
    fn convert<T, R>(x: T) -> R {
        x as R
    }

    #[types(T = [uint, float])]
    #[reduce(identity = 0, reorderable)]
    fn abs_max<T>(a: T, b: T) -> T {
        a.abs().max(b.abs())
    }

    #[types(T = [f32, f64])]
    #[reject(bool, bool)]
    #[route((int, int) => f64)]
    fn ratio<T>(a: T, b: T) -> T {
        a / b
    }

    #[types]
    fn mixed(#[param] seed: u64, x: u64, #[param(default = true)] flip: bool, y: u64) -> u64 {
        if flip { !(x * seed - y) } else { x * seed - y }
    }

    #[types]
    fn rotate(
        x: f32,
        #[param] by: Complex<f32>,
        #[param] gain: f16,
        #[param] bias: bf16,
    ) -> Complex<f32> {
        by * x * gain as f32 + bias as f32
    }

    #[types(T = [f16, i8, bool, Complex<f64>])]
    fn take<T>(index: u32, #[param] table: &[T]) -> (T, u32) {
        (element(table, index), table.len() as u32)
    }

    fn element<T>(table: &[T], index: u32) -> T {
        table[index as usize]
    }

    #[types(T = [f32, f64])]
    #[reduce(identity = Complex::<T>::ONE, reorderable)]
    fn product<T>(a: Complex<T>, b: Complex<T>) -> Complex<T> {
        a * b
    }
    #[types(T = [f32])]
    fn product<T>(a: Complex<T>, b: T) -> Complex<T> {
        a * b
    }
    #[types(T = [u8, f16, f64])]
    fn product<T>(a: T, b: T) -> T {
        a * b
    }

    #[types]
    fn swap_sum(a: i32, b: i32, c: i32) -> (i32, i32) {
        (b + c, a + c)
    }

    #[types]
    fn wide(
        a: u8,
        b: u8,
        c: u8,
        d: u8,
        e: u8,
        f: u8,
        g: u8,
        h: u8,
        i: u8,
        j: u8,
        k: u8,
        l: u8,
        m: u8,
        n: u8,
    ) -> (u8, u8) {
        (a + b + c + d + e + f + g, h + i + j + k + l + m + n)
    }
);

#[test]
fn overloads_are_one_ufunc() {
    assert_eq!(energy::result_type(DType::I8), Some(DType::F16));
    assert_eq!(energy::result_type(DType::C128), Some(DType::F64));
    assert_everywhere(
        energy::UFUNC,
        &[column([Complex::new(3.0_f32, 4.0)])],
        &[column([25.0_f32])],
    );
}

#[test]
fn lists_give_products_and_tuples_give_combinations() {
    assert_eq!(scale::result_type(DType::I8, DType::F32), Some(DType::F32));
    assert_eq!(scale::result_type(DType::U16, DType::F32), Some(DType::F64));
    assert_eq!(scale::result_type(DType::I64, DType::F32), None);
    assert_eq!(pairs::result_type(DType::U8, DType::I32), Some(DType::F64));
    assert_eq!(abs_max::result_type(DType::I8, DType::I8), Some(DType::F16));
}

#[test]
fn rules_come_before_loop_search() {
    assert_eq!(ratio::result_type(DType::Bool, DType::Bool), None);
    assert_eq!(ratio::result_type(DType::I8, DType::U8), Some(DType::F64));
    assert_eq!(ratio::result_type(DType::I8, DType::Bool), Some(DType::F32));
}

#[test]
fn the_caller_chooses_an_output_only_variable() -> Result<(), Error> {
    let x = column([300.5_f32, 0.0]);
    assert_eq!(convert(&x)?.to_vec::<i32>()?, [300, 0]);
    assert_eq!(convert::with(&x).dtype(DType::U8).run()?.to_vec::<u8>()?, [255, 0]);
    assert!(convert::scalar::<f32, bool>(0.5));
    Ok(())
}

#[test]
fn defaults_are_builder_methods() -> Result<(), Error> {
    let x = column([1.75_f32]);
    let (level, rest) = quantize(&x)?;
    assert_eq!((level.to_vec::<i32>()?, rest.to_vec::<f32>()?), (vec![3], vec![0.25]));
    assert_eq!(quantize::with(&x).step(1).run()?.0.to_vec::<i32>()?, [1]);
    assert_eq!(quantize::result_type(DType::F64), Some((DType::I32, DType::F64)));
    assert_eq!(quantize::scalar(1.75_f64, 0.25_f64), (7, 0.0));
    Ok(())
}

#[test]
fn parameters_may_stand_anywhere() -> Result<(), Error> {
    let (x, y) = (column([2_u64]), column([1_u64]));
    assert_eq!(mixed(u64::MAX, &x, &y)?.to_vec::<u64>()?, [2]);
    assert_eq!(mixed::with(5, &x, &y).flip(false).run()?.to_vec::<u64>()?, [9]);
    let rotated = rotate(column([2.0_f32]), Complex::I, f16::from_f32(1.5), bf16::ONE)?;
    assert_eq!(rotated.to_vec::<Complex<f32>>()?, [Complex::new(1.0, 3.0)]);
    Ok(())
}

#[test]
fn table_indices_are_clamped() -> Result<(), Error> {
    let table = [Complex::new(1.0, 2.0), Complex::new(3.0, 4.0)];
    let (indices, array) = (column([0_u32, 1, u32::MAX]), column(table));
    let signature = [None, Some(DType::C128), None];
    let (taken, length) =
        take::with(&indices, &array).options(runtime::Options::new().signature(signature)).run()?;
    assert_eq!(taken.to_vec::<Complex<f64>>()?, [table[0], table[1], table[1]]);
    assert_eq!(length.to_vec::<u32>()?, [2; 3]);
    assert_eq!(take::scalar(9_u32, &[f16::ONE, f16::MAX][..]), (f16::MAX, 2));
    assert_eq!(take::scalar(1_u32, &[false, true][..]), (true, 2));
    assert_eq!(take::scalar(3_u32, &[0_i8; 0][..]), (0, 0));
    Ok(())
}

#[test]
fn several_outputs_update_in_place() -> Result<(), Error> {
    let (mut a, mut b) = (column([1_i32]), column([2_i32]));
    swap_sum::assign((&mut a, &mut b), 10)?;
    swap_sum::with(Out(0), Out(1), 100).run_into((&mut a, &mut b))?;
    assert_eq!((a.to_vec::<i32>()?, b.to_vec::<i32>()?), (vec![111], vec![112]));
    Ok(())
}

#[test]
fn overloads_share_a_complex_identity() {
    let identities = product::UFUNC.loops().map(|one| one.identity().unwrap());
    let (single, double) = (Scalar::typed(Complex::<f32>::ONE), Scalar::typed(Complex::<f64>::ONE));
    let reals = [Scalar::typed(1_u8), Scalar::typed(f16::ONE), Scalar::typed(1.0)];
    assert_eq!(identities.collect::<Vec<_>>(), [[single, double, single], reals].concat());
}

#[test]
fn sixteen_operands() {
    let inputs: Vec<Array> = (1..=14_u8).map(|value| column([value; 70])).collect();
    assert_everywhere(wide::UFUNC, &inputs, &[column([28_u8; 70]), column([77_u8; 70])]);
}
