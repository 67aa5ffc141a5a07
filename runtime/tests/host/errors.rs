//! What is refused, and how the refusal reads.

use std::fmt::Debug;

use ufunc_runtime::{
    Array, ArrayView, Casting, Complex, DType, Device, Error, MAX_DIMS, Options, Order, Out, Slice,
};

use crate::Outcome;
use crate::ufuncs::*;

#[track_caller]
fn says(result: Result<impl Debug, Error>, message: &str) {
    assert_eq!(result.unwrap_err().to_string(), message);
}

#[test]
fn type_errors_name_the_argument_or_list_the_combinations() {
    says(
        divide(&[1.0], &[Complex::new(1.0_f32, 0.0)]),
        "divide: argument `b` has dtype complex64, but the supported dtypes are float16, float32, float64",
    );
    says(
        negative(&[true]),
        "negative: argument `x` has dtype bool, but the supported dtypes are int8, float32",
    );
    says(
        scale::with(&[1_i32], &[1.0]).dtype(DType::F32).run(),
        "scale: no loop takes (`raw`: int32, `gain`: float64) with dtype float32; the supported \
         combinations are (uint8, float32) -> float32, (int16, float32) -> float32, (int32, float64) -> float64",
    );
    assert_eq!(negative::result_type(DType::Bool), None);
    says(
        add(1, 2).unwrap().to_vec::<f32>(),
        "expected elements of float32, but the array holds int64",
    );
}

#[test]
fn casting_limits_inputs_outputs_masks_and_tables() {
    says(
        add::with(&[1.5], 1).dtype(DType::I32).run(),
        "add: cannot cast input `a` from float64 to int32 with casting rule 'same_kind'",
    );
    says(
        add::with(&[1_i8], &[1_i16]).casting(Casting::No).run(),
        "add: cannot cast input `a` from int8 to int16 with casting rule 'no'",
    );
    says(
        add::assign(&mut [1_u8], &[1_i8]),
        "add: cannot cast output 0 from int16 to uint8 with casting rule 'same_kind'",
    );
    says(
        add::with(1, 1).mask(&[1_u8]).run(),
        "add: cannot cast the mask from uint8 to bool with casting rule 'safe'",
    );
    says(
        look_up(0, &[1_f32], &[Complex::new(0.0, 0.0)]),
        "look_up: cannot cast table `table` from complex128 to float32 with casting rule 'same_kind'",
    );
}

#[test]
fn shape_errors_give_the_shapes() {
    says(
        add(&[1, 2], &[1, 2, 3]),
        "operands could not be broadcast together with shapes [[2], [3]]",
    );
    says(
        add::with(&[1, 2], 1).run_into(&mut [0]),
        "an output has shape [1], but the result has shape [2]",
    );
    says(Array::from_vec(vec![1, 2, 3], &[2, 2]), "shape [2, 2] needs 4 elements, not 3");

    let matrix = ArrayView::from_slice(&[0; 6], &[2, 3]).unwrap();
    says(matrix.slice_axis(2, ..), "axis 2 is out of bounds for an array of 2 dimensions");
    says(matrix.index_axis(1, -4), "index -4 is out of bounds for axis 1 with size 3");
    says(matrix.split_at(0, 3), "index 3 is out of bounds for axis 0 with size 2");
    says(matrix.slice([Slice::ALL.step(0)]), "a slice's step cannot be zero");
    says(matrix.permute(&[1, 1]), "[1, 1] does not permute the axes of [2, 3]");
    says(matrix.broadcast(&[3, 3]), "cannot broadcast shape [2, 3] to [3, 3]");
    says(matrix.reshape(&[5]), "cannot reshape [2, 3] to [5]");
}

#[test]
fn parameters_are_checked_once_the_loop_is_known() {
    says(offset(&[1_u8], 256), "offset: 256 is out of range for uint8, the dtype of `by`");
    says(
        offset(&[0_u8; 0], 0.5),
        "offset: parameter `by` has dtype uint8 here, which cannot hold 0.5",
    );
    says(
        near::with(&[1_f32], 1).rtol(1e300).run(),
        "near: 1e300 is out of range for float32, the dtype of `rtol`",
    );
    says(
        near::with(1, 1).param("atol", 1).run(),
        "near: no parameter is called `atol`; there are [\"rtol\"]",
    );
    says(near::with(1, 1).param("rtol", &[1.0]).run(), "near: parameter `rtol` must be one number");
    says(
        offset::UFUNC.call([1.into()]).run(),
        "offset: parameter `by` has no default, and was not given",
    );
    says(look_up(0, 1, 2.0), "look_up: parameter `table` is a lookup table, and must be an array");
    says(
        look_up(0, 1, ArrayView::from(&[0_f32][..]).broadcast(&[1 << 31]).unwrap()),
        "look_up: parameter `table` must have one axis, shorter than 2^31, not shape [2147483648]",
    );
}

#[test]
fn misused_calls_are_errors() {
    says(add::UFUNC.call([1.into()]).run(), "add: the number of inputs must be 2, not 1");
    says(
        quantize::with(1.0).run_into(&mut [0]),
        "quantize: the number of outputs must be 2, not 1",
    );
    says(add(Out(0), 1), "add: `Out(0)` reads output 0, which was not given");
    says(
        add::with(Out(1), 1).run_into(&mut [0]),
        "add: `Out(1)` reads output 1, which was not given",
    );
    let signature = |len| Options::new().signature(vec![DType::F32; len]);
    says(
        add::with(1, 1).options(signature(2)).run(),
        "add: the signature has 2 entries, but there are 3 operands",
    );
    says(
        add::with(1, 1).options(signature(3)).dtype(DType::F32).run(),
        "add: `dtype` and `signature` cannot both be given",
    );
    says(
        "wild".parse::<Casting>(),
        "casting must be one of no, equiv, safe, same_kind, unsafe, not \"wild\"",
    );
    assert_eq!(("same_kind".parse(), "F".parse()), (Ok(Casting::SameKind), Ok(Order::F)));
}

#[test]
fn a_bad_second_output_leaves_the_first_unwritten() {
    let mut level = [7, 7];
    assert!(quantize::with(&[1.0, 2.0]).run_into((&mut level, &mut [0_i32; 2])).is_err());
    assert!(quantize::with(&[1.0, 2.0]).run_into((&mut level, &mut [0.0; 3])).is_err());
    assert_eq!(level, [7, 7]);
}

#[test]
fn dimensions_are_limited() -> Outcome {
    let mut shape = [1; MAX_DIMS];
    (shape[0], shape[40]) = (2, 3);
    let deep = Array::from_vec(vec![0, 1, 2, 3, 4, 5], &shape)?;
    assert_eq!(add(deep.transpose(), 1)?.to_vec::<i32>()?, [1, 4, 2, 5, 3, 6]);
    says(deep.insert_axis(0), "65 dimensions are more than the limit of 64");
    says(
        Array::zeros(&[1; 65], DType::U8, &Device::cpu()),
        "65 dimensions are more than the limit of 64",
    );
    Ok(())
}

#[test]
fn sizes_that_overflow_or_cannot_be_allocated_are_refused() -> Outcome {
    let zeros = |shape: &[usize]| Array::zeros(shape, DType::F64, &Device::cpu());
    for shape in [&[1 << 60][..], &[1 << 32, 1 << 32], &[usize::MAX, 0, 2]] {
        assert_eq!(zeros(shape).unwrap_err(), Error::TooLarge(shape.to_vec()));
    }
    says(zeros(&[1 << 58]), "cannot allocate 2305843009213693952 bytes on cpu");

    let one = zeros(&[])?;
    let vast = one.broadcast(&[1 << 58])?;
    assert!(matches!(add(&vast, 1), Err(Error::OutOfMemory { .. })));
    assert!(matches!(vast.to_vec::<f64>(), Err(Error::OutOfMemory { .. })));
    assert!(matches!(vast.unstack(0), Err(Error::OutOfMemory { .. })));
    assert!(matches!(add(&vast, vast.insert_axis(1)?), Err(Error::TooLarge(_))));
    Ok(())
}
