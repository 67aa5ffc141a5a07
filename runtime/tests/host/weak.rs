//! Bare numbers beside arrays. The expected dtypes and values are NumPy 2's.

use ufunc_runtime::DType::*;
use ufunc_runtime::{Array, Complex, DType, Device, Error, Scalar, f16};

use crate::Outcome;
use crate::ufuncs::*;

fn array(dtype: DType) -> Array {
    Array::zeros(&[1], dtype, &Device::cpu()).unwrap()
}

#[test]
fn only_the_kind_of_a_bare_number_matters() -> Outcome {
    let numbers: [Scalar; 4] =
        [true.into(), 1_u64.into(), 1.0_f64.into(), Complex::new(0.0_f32, 1.0).into()];
    let table = [
        (U8, [U8, U8, F64, C128]),
        (I32, [I32, I32, F64, C128]),
        (F16, [F16, F16, F16, C64]),
        (BF16, [BF16, BF16, BF16, C64]),
        (F32, [F32, F32, F32, C64]),
        (F64, [F64, F64, F64, C128]),
        (C64, [C64, C64, C64, C64]),
    ];
    for (dtype, expected) in table {
        assert_eq!(numbers.map(|number| add(array(dtype), number).unwrap().dtype()), expected);
    }
    assert_eq!(add(array(Bool), 1_u8)?.dtype(), I64);
    assert_eq!(add(1_usize, f16::ONE)?.dtype(), F64);
    assert_eq!(add(array(F32), Scalar::typed(1.0_f64))?.dtype(), F64);
    assert_eq!(add(Scalar::typed(1_u8), 1_i128)?.dtype(), U8);
    Ok(())
}

#[test]
fn an_integer_must_fit_the_chosen_loop() -> Outcome {
    let message = add(&[1_u8], 300).unwrap_err().to_string();
    assert_eq!(message, "add: 300 is out of range for uint8, the dtype of `b`");
    for (dtype, number) in [(U8, -1), (I8, 128), (U64, -1), (I64, 1_i128 << 63), (Bool, 1 << 63)] {
        assert!(
            matches!(add(array(dtype), number), Err(Error::OutOfRange { .. })),
            "{dtype} {number}"
        );
    }
    assert_eq!(add(array(U64), u64::MAX)?.to_vec::<u64>()?, [u64::MAX]);
    assert_eq!(divide(&[150_u8], 300)?.to_vec::<f64>()?, [0.5]);
    assert_eq!(add::with(&[1_u8], 300).dtype(I16).run()?.to_vec::<i16>()?, [301]);
    assert_eq!(add(array(F64), u128::MAX)?.to_vec::<f64>()?, [2_f64.powi(128)]);
    assert_eq!(add(array(F16), 70_000)?.to_vec::<f16>()?, [f16::INFINITY]);
    Ok(())
}

#[test]
fn numbers_suit_loops_whose_inputs_differ() -> Outcome {
    assert_eq!(ldexp(&[1.5_f32], 3)?.to_vec::<f32>()?, [12.0]);
    assert_eq!(ldexp(1.5, &[3_i32])?.to_vec::<f64>()?, [12.0]);
    assert_eq!(where_(&[true, false], &[1.5_f32], 0.0)?.to_vec::<f32>()?, [1.5, 0.0]);
    assert_eq!(where_(false, &[1_u8], 2)?.to_vec::<u8>()?, [2]);
    assert_eq!(where_(&[true], 1, 0.5)?.to_vec::<f64>()?, [1.0]);
    assert_eq!(collatz_steps(27)?.to_vec::<u32>()?, [111]);
    assert!(matches!(collatz_steps(2.0), Err(Error::NoLoop { .. })));
    Ok(())
}

#[test]
fn comparisons_with_any_integer_are_exact() -> Outcome {
    let edges = [7, 8, 15, 16, 31, 32, 53, 63, 64, 100].into_iter().map(|bits| 1_i128 << bits);
    let near_edges =
        edges.flat_map(|edge| [edge, -edge]).chain([0]).flat_map(|edge| edge - 2..=edge + 2);
    let numbers = Vec::from_iter(near_edges);
    macro_rules! check {
        ($($type:ty),+) => {$(
            let values = [<$type>::MIN, <$type>::MIN + 1, 0, <$type>::MAX - 1, <$type>::MAX];
            for &number in &numbers {
                let exact = |holds: fn(i128, i128) -> bool| values.map(|value| holds(value.into(), number));
                assert_eq!(less(&values, number)?.to_vec::<bool>()?, exact(|a, b| a < b), "{number}");
                assert_eq!(less(number, &values)?.to_vec::<bool>()?, exact(|a, b| b < a), "{number}");
                assert_eq!(equal(&values, number)?.to_vec::<bool>()?, exact(|a, b| a == b), "{number}");
            }
        )+};
    }
    check!(i8, u8, i16, u16, i32, u32, i64, u64);

    for (&a, &b) in numbers.iter().flat_map(|a| numbers.iter().map(move |b| (a, b))) {
        match less(a, b) {
            Ok(result) => assert_eq!(result.to_vec::<bool>()?, [a < b], "{a} < {b}"),
            Err(_) => {
                assert!(a as f64 == b as f64 && a.abs().min(b.abs()) > i64::MAX.into(), "{a} < {b}")
            }
        }
    }
    assert_eq!(less(&[u64::MAX], u128::MAX)?.to_vec::<bool>()?, [true]);
    Ok(())
}
