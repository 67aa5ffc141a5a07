//! Every refusal: its variant, its words, and that it writes nothing.

use ufunc_runtime::DType::*;
use ufunc_runtime::{Array, ArrayViewMut, Complex, Error, MAX_DIMS, Out};

use crate::Outcome;
use crate::support::{array, assert_holds, devices, on_each_device, vector};
use crate::ufuncs::*;

macro_rules! assert_refused {
    ($($result:expr => $variant:ident, $words:literal;)+) => {$(
        match $result.map(drop) {
            Err(error @ Error::$variant { .. }) if error.to_string().contains($words) => {}
            other => panic!("{} gave {other:?}", stringify!($result)),
        }
    )+};
}

#[test]
fn methods_need_a_suitable_ufunc_and_loop() {
    let (ints, target) = (&[1_i32, 2], &mut [1_i32, 2]);
    assert_refused! {
        triple_and_one::UFUNC.reduce(ints).run() => Method, "`reduce` needs a ufunc of 2 inputs";
        of_three::UFUNC.accumulate(ints).run() => Method, "2 inputs, not 3";
        sum_and_difference::UFUNC.reduceat(ints, &[0]).run() => Method, "1 output, not 2";
        triple_and_one::UFUNC.outer(ints, ints).run() => Method, "`outer` needs";
        sum_and_difference::UFUNC.outer(ints, ints).run() => Method, "1 output";
        sum_and_difference::UFUNC.at(&mut *target, 0).values(1).run() => Method, "1 output";
        of_three::UFUNC.at(&mut *target, 0).values(1).run() => Method, "not 3";
        add::UFUNC.at(&mut *target, 0).run() => Method, "needs values";
        triple_and_one::UFUNC.at(&mut *target, 0).values(1).run() => Method, "takes no values";
        horner::UFUNC.reduce(&[1.0]).run() => NoLoop, "float64";
        horner::UFUNC.at(&mut *target, 0).values(0.5).run() => NoLoop, "float64";
        horner::UFUNC.reduce(ints).dtype(F32).run() => NoLoop, "`reduce` in float32";
        less::UFUNC.reduce(ints).run() => NoLoop, "(int32, int32) -> bool";
        both::UFUNC.reduce(ints).dtype(I32).run() => NoLoop, "in int32";
        grow::UFUNC.accumulate(&[1_i8]).run() => NoLoop, "one dtype throughout";
        horner::UFUNC.reduce(ints).param("radix", 2).run() => Argument, "`radix`";
        advance::UFUNC.accumulate(&[0_i32; 0]).run() => Argument, "`next` has no default";
        add::UFUNC.outer(Out(0), ints).run_into(&mut *target) => Argument, "`Out` cannot be";
        add::UFUNC.reduce(Out(0)).run() => Argument, "cannot be `Out`";
    }
    assert_eq!(target, &[1, 2]);
}

#[test]
fn a_fold_into_another_dtype_says_what_to_pass() -> Outcome {
    let (count, singles, doubles) = (count_positive::UFUNC, &[7.5_f32, 0.5, -1.0], &[0.5_f64]);
    assert_refused! {
        count.reduce(singles).run() => NoLoop, "pass uint32 as `dtype`, and `initial`";
        count.reduce(singles).initial(0).run() => NoLoop, "pass uint32 as `dtype`";
        count.reduce(doubles).run() => NoLoop, "as `x`, and float64 does not cast safely";
        count.reduce(doubles).dtype(U32).run() => NoLoop, "convert the array first";
        count.reduce(singles).dtype(F32).run() => NoLoop, "`reduce` in float32";
        count.accumulate(singles).run() => NoLoop, "one dtype throughout";
        count.reduceat(singles, &[0]).run() => NoLoop, "one dtype throughout";
    }
    on_each_device(|device| {
        let singles = vector(device, singles);
        let fold = || count.reduce(&singles).dtype(U32);
        assert_holds(&*fold().initial(0).run()?, &[], &[2_u32]);
        assert_holds(&*fold().run()?, &[], &[7 + 1_u32]);
        Ok(())
    })
}

#[test]
fn axes_must_exist_and_differ() -> Outcome {
    let (matrix, single) = (Array::from_vec(vec![1_i32], &[1, 1])?, 3);
    let deep = Array::from_vec(vec![1_i32], &[1; MAX_DIMS])?;
    assert_refused! {
        add::UFUNC.reduce(&matrix).axis(2).run() => Axis, "axis 2";
        add::UFUNC.reduce(&matrix).axes([0, isize::MIN]).run() => Axis, "2 dimensions";
        add::UFUNC.accumulate(&matrix).axis(-3).run() => Axis, "axis -3";
        add::UFUNC.reduce(single).axis(1).run() => Axis, "0 dimensions";
        add::UFUNC.reduce(single).axes([0]).run() => Axis, "0 dimensions";
        add::UFUNC.reduce(&matrix).axes([0, -2]).run() => Method, "axis 0 is given more than once";
        horner::UFUNC.reduce(&matrix).all_axes().run() => Method, "not reorderable";
        add::UFUNC.accumulate(single).run() => Argument, "at least one axis";
        add::UFUNC.reduceat(single, &[0]).run() => Argument, "at least one axis";
        add::UFUNC.outer(&deep, &matrix).run() => TooManyDims, "limit";
    }
    Ok(())
}

#[test]
fn initial_values_and_masks_are_checked() -> Outcome {
    let (bytes, flags) = (&[1_i8, 2], &[true, true]);
    let nothing = Array::from_vec(vec![0_i8; 0], &[0, 0])?;
    assert_refused! {
        larger::UFUNC.reduce(&nothing).run() => Method, "an empty axis needs an identity";
        add::UFUNC.reduce(&nothing).without_initial().run() => Method, "an empty axis";
        larger::UFUNC.reduce(bytes).mask(flags).run() => Method, "under a mask";
        add::UFUNC.reduce(bytes).mask(flags).without_initial().run() => Method, "under a mask";
        add::UFUNC.reduce(bytes).mask(bytes).run() => Cast, "the mask from int8";
        add::UFUNC.reduce(bytes).mask(1).run() => Cast, "the mask from int64";
        add::UFUNC.reduce(&[1]).mask(flags).run() => Shape, "[2] to [1]";
        larger::UFUNC.reduce(bytes).initial(1000).run() => OutOfRange, "1000";
        larger::UFUNC.reduce(bytes).initial(f64::NEG_INFINITY).run() => OutOfRange, "int8";
        larger::UFUNC.reduce(bytes).initial(f64::NAN).run() => Method, "NaN";
        add::UFUNC.reduce(&[1.0]).initial(Complex::new(0.0, 1.0)).run() => Argument, "float64";
    }
    Ok(())
}

#[test]
fn outputs_must_have_the_shape_of_the_result() -> Outcome {
    let (matrix, mut row) = (Array::from_vec(vec![1_i32; 6], &[2, 3])?, [9_i32; 3]);
    // SAFETY: the three indices reach the first element of `row`, which nothing else uses meanwhile.
    let repeated = |row: &mut [i32]| unsafe {
        ArrayViewMut::from_raw_parts(row.as_mut_ptr().cast(), I32, &[3], &[0])
    };
    assert_refused! {
        add::UFUNC.reduce(&matrix).axis(1).run_into(&mut row) => OutputShape, "shape [2]";
        add::UFUNC.reduce(&matrix).keepdims(true).run_into(&mut row) => OutputShape, "[1, 3]";
        add::UFUNC.accumulate(&matrix).run_into(&mut row) => OutputShape, "[2, 3]";
        add::UFUNC.reduceat(&matrix, &[0]).run_into(&mut row) => OutputShape, "[1, 3]";
        add::UFUNC.reduce(&matrix).run_into(repeated(&mut row)?) => Overlap, "itself";
        add::UFUNC.at(repeated(&mut row)?, 0).values(1).run() => Overlap, "itself";
    }
    assert_eq!(row, [9; 3]);
    Ok(())
}

#[test]
fn the_starts_of_segments_are_checked() -> Outcome {
    on_each_device(|device| {
        let (values, mut output) = (vector(device, &[1_i32, 2, 3]), vector(device, &[9_i32; 2]));
        let (late, square) = (vector(device, &[0, 3]), array(device, &[0], &[1, 1]));
        assert_refused! {
            add::UFUNC.reduceat(&values, &late).run_into(&mut output) => Index, "index 3";
            add::UFUNC.reduceat(&values, &[-1]).run() => Index, "index -1";
            add::UFUNC.reduceat(&values, &[u64::MAX]).run() => Index, "18446744073709551615";
            add::UFUNC.reduceat(values.slice([..0])?, &[0]).run() => Index, "size 0";
            add::UFUNC.reduceat(&values, &[0.0]).run() => Cast, "the starts from float64";
            add::UFUNC.reduceat(&values, &square).run() => Method, "[1, 1]";
            add::UFUNC.reduceat(&values, 0).run() => Method, "one axis";
        }
        assert_holds(&output, &[2], &[9_i32; 2]);
        Ok(())
    })
}

#[test]
fn a_bad_index_leaves_the_target_as_it_was() -> Outcome {
    on_each_device(|device| {
        let mut target = array(device, &[5_i32; 6], &[2, 3]);
        let ending_in = |last: i64| vector(device, &[vec![1; 3000], vec![last]].concat());
        let (two, three) = (vector(device, &[0; 2]), vector(device, &[0; 3]));
        let (huge, fraction) = (vector(device, &[u64::MAX]), vector(device, &[0.0_f32]));
        let mut hollow = Array::zeros(&[2, 0], I32, device)?;
        for ufunc in [add::UFUNC, horner::UFUNC] {
            assert_refused! {
                ufunc.at(&mut target, ending_in(2)).values(1).run() => Index, "2 is out of bounds";
                ufunc.at(&mut target, (0, &ending_in(-4))).values(1).run() => Index, "axis 1";
                ufunc.at(&mut target, ending_in(1 << 32)).values(1).run() => Index, "4294967296";
                ufunc.at(&mut target, &huge).values(1).run() => Index, "18446744073709551615";
                ufunc.at(&mut hollow, 5).values(1).run() => Index, "index 5";
                ufunc.at(&mut hollow, (0, 0)).values(1).run() => Index, "size 0";
                ufunc.at(&mut target, &fraction).values(1).run() => Indexing, "float32";
                ufunc.at(&mut target, true).values(1).run() => Indexing, "bool";
                ufunc.at(&mut target, (0, 0, 0)).values(1).run() => Indexing, "too many";
                ufunc.at(&mut target, (&two, &three)).values(1).run() => Indexing, "[[2], [3]]";
                ufunc.at(&mut target, &two).values(&two).run() => Shape, "[2] to [2, 3]";
                ufunc.at(&mut target, 0).values(1_i64 << 40).run() => OutOfRange, "int32";
            }
        }
        assert_holds(&target, &[2, 3], &[5_i32; 6]);
        Ok(())
    })
}

#[test]
fn operands_share_one_device() {
    let [_, gpu] = devices() else { return };
    let mut values = vector(gpu, &[1_i32]);
    assert_refused! {
        add::UFUNC.reduce(&values).mask(&[true]).run() => MixedDevices, "cpu";
        add::UFUNC.accumulate(&values).run_into(&mut [0_i64]) => MixedDevices, "cpu";
        advance::UFUNC.reduce(&values).param("next", &[0]).run() => MixedDevices, "cpu";
        add::UFUNC.at(&mut values, &[0]).values(1).run() => MixedDevices, "cpu";
    }
}
