//! The ways to make a call, and its options.

use ufunc_runtime::{
    Array, ArrayView, ArrayViewMut, Casting, Complex, DType, Device, Operand, Options, Order, Out,
    Slice, astype, f16,
};

use crate::Outcome;
use crate::ufuncs::*;

fn matrix() -> Array {
    Array::from_vec(vec![1.0_f32, 2.0, 3.0, 4.0], &[2, 2]).unwrap()
}

#[test]
fn broadcasts_and_promotes() -> Outcome {
    let sum = add(matrix(), &Array::from_vec(vec![10_i16, 20], &[2])?)?;
    assert_eq!((sum.dtype(), sum.shape()), (DType::F32, &[2, 2][..]));
    assert_eq!(sum.to_vec::<f32>()?, [11.0, 22.0, 13.0, 24.0]);
    assert_eq!(add(matrix(), 1.5)?.to_vec::<f32>()?, [2.5, 3.5, 4.5, 5.5]);
    assert_eq!(add::result_type(DType::I8, DType::U8), Some(DType::I16));
    assert_eq!(quantize::result_type(DType::I8), Some((DType::I32, DType::F32)));
    assert_eq!(energy(&[Complex::new(3.0_f32, 4.0)])?.to_vec::<f32>()?, [25.0]);
    Ok(())
}

#[test]
fn takes_slices_vectors_and_views() -> Outcome {
    let (values, mut out) = (vec![1_i32, 2, 3], [0_i32; 3]);
    add::with(&values, &values[..]).run_into(&mut out)?;
    assert_eq!(out, [2, 4, 6]);
    let reversed = ArrayView::from(&values[..]).slice([Slice::ALL.step(-1)])?;
    add::with(&reversed, reversed.clone()).run_into(&mut out[..])?;
    assert_eq!(out, [6, 4, 2]);
    Ok(())
}

#[test]
fn a_contiguous_array_can_start_anywhere_in_a_cache_line() -> Outcome {
    let values = Vec::from_iter(0..3000_i32);
    for start in 0..16 {
        let (x, mut out) = (&values[start..][..2900], vec![-1; 3000]);
        add::with(x, &values[..2900]).run_into(&mut out[start..][..2900])?;
        add::assign(&mut out[start..][..2900], 7)?;
        let expected = (0..3000_usize).map(|at| match at.checked_sub(start) {
            Some(index @ ..2900) => (at + index + 7) as i32,
            _ => -1,
        });
        assert_eq!(out, Vec::from_iter(expected));
    }
    Ok(())
}

#[test]
fn a_number_reaches_every_element_of_a_contiguous_array() -> Outcome {
    for len in [1, 511, 512, 513, 5000] {
        let mut values = Vec::from_iter((1..=len).map(|value| value as f32));
        let expected = Vec::from_iter(values.iter().map(|value| 3.0 / value));
        assert_eq!(divide(3, &values)?.to_vec::<f32>()?, expected);
        divide::assign(&mut values[..], 0.5)?;
        assert!(values.iter().copied().eq((1..=len).map(|value| 2.0 * value as f32)));
    }
    Ok(())
}

#[test]
fn numbers_alone_give_no_dimensions() -> Outcome {
    let sum = add::with(1, 2).device(&Device::cpu()).run()?;
    assert_eq!((sum.shape(), sum.to_vec::<i64>()?), (&[][..], vec![3]));
    assert_eq!(add(&sum, &[1_i8, 2])?.to_vec::<i64>()?, [4, 5]);
    let mut filled = [0_u8; 3];
    add::with(1, 2).dtype(DType::U8).run_into(&mut filled)?;
    assert_eq!(filled, [3; 3]);
    Ok(())
}

#[test]
fn empty_results_keep_shape_and_dtype() -> Outcome {
    let sum = add(&Array::zeros(&[3, 0, 1], DType::U8, &Device::cpu())?, &[1_i8, 2])?;
    assert_eq!((sum.shape(), sum.to_vec::<i16>()?), (&[3, 0, 2][..], vec![]));
    Ok(())
}

#[test]
fn parameters_have_defaults_methods_and_names() -> Outcome {
    let (a, b) = ([1.0_f32, 1.0], [1.0_f32, 1.0005]);
    assert_eq!(near(&a, &b)?.to_vec::<bool>()?, [true, false]);
    assert_eq!(near::with(&a, &b).rtol(1e-3).run()?.to_vec::<bool>()?, [true, true]);
    assert_eq!(near::with(&a, &b).param("rtol", 1).run()?.to_vec::<bool>()?, [true, true]);
    let (level, rest) = quantize::with(&[2.75_f64]).step(2).run()?;
    assert_eq!((level.to_vec::<i32>()?, rest.to_vec::<f64>()?), (vec![1], vec![0.75]));
    Ok(())
}

#[test]
fn half_precision_rounds_operands_but_not_parameters() -> Outcome {
    // 2^-11 + 2^-23 rounds to 2^-11 in `f16`, which is a tie beside 1.
    let (one, small) = ([f16::ONE], 2_f64.powi(-11) + 2_f64.powi(-23));
    assert_eq!(add(&one, small)?.to_vec::<f16>()?, one);
    assert_eq!(offset(&one, small)?.to_vec::<f16>()?, [f16::ONE + f16::EPSILON]);
    let mut wide = [0.0_f64];
    offset::with(&one, small).run_into(&mut wide)?;
    assert_eq!(wide, [1.0 + 2_f64.powi(-10)]);
    Ok(())
}

#[test]
fn tables_may_have_any_layout_and_a_lower_kind() -> Outcome {
    let indices = [2_u32, 0, 9];
    assert_eq!(look_up(&indices, &[1_f32], &[5_f32, 6.0, 7.0])?.to_vec::<f32>()?, [7.0, 5.0, 7.0]);
    let table = ArrayView::from(&[1_i64, 2, 3, 4, 5][..]).slice([Slice::ALL.step(-2)])?;
    let found = look_up(&indices, &[f16::ONE], table)?;
    assert_eq!(found.astype(DType::U8)?.to_vec::<u8>()?, [1, 5, 1]);
    assert_eq!(look_up(&indices, &[1_f32], &[0_f32; 0])?.to_vec::<f32>()?, [0.0; 3]);
    Ok(())
}

#[test]
fn the_integers_of_a_table_must_fit_the_loop() -> Outcome {
    assert_eq!(recode(&[1_u32, 0], &[-128_i64, 127])?.to_vec::<i8>()?, [127, -128]);
    let refusal = recode(&[0_u32], &[1_u8, 128]).unwrap_err().to_string();
    assert_eq!(refusal, "recode: 128 is out of range for int8, the dtype of `codes`");
    Ok(())
}

#[test]
fn masks_keep_given_outputs_and_zero_new_ones() -> Outcome {
    let (a, mask) = (matrix(), [true, false]);
    let mut out = Array::from_vec(vec![-1.0_f64; 4], &[2, 2])?;
    add::with(&a, 10).mask(&mask).casting(Casting::Safe).run_into(&mut out)?;
    add::with(&a, 99).mask(false).run_into(&mut out)?;
    assert_eq!(out.to_vec::<f64>()?, [11.0, -1.0, 13.0, -1.0]);
    assert_eq!(add::with(&a, 10).mask(&mask).run()?.to_vec::<f32>()?, [11.0, 0.0, 13.0, 0.0]);
    assert_eq!(add::with(1, 2).mask(&mask).run()?.to_vec::<i64>()?, [3, 0]);
    Ok(())
}

#[test]
fn a_mask_keeps_the_body_from_inputs_on_which_it_never_ends() -> Outcome {
    let starts = [0_u32, 6, 0, 27, 0];
    let steps = collatz_steps::with(&starts).mask(&less(0, &starts)?).run()?;
    assert_eq!(steps.to_vec::<u32>()?, [0, 8, 0, 111, 0]);
    Ok(())
}

#[test]
fn updates_in_place() -> Outcome {
    let mut a = matrix();
    add::assign(&mut a, &[10_i16, 20])?;
    add::with(Out(0), Out(0)).run_into(&mut a)?;
    assert_eq!(a.to_vec::<f32>()?, [22.0, 44.0, 26.0, 48.0]);

    let (mut weight, mut velocity) = ([1.0_f32, 2.0], [4.0_f32, 8.0]);
    descend::with(Out(0), Out(1), &[1.0_f32, 1.0], 2).run_into((&mut weight, &mut velocity))?;
    assert_eq!((weight, velocity), ([-5.0, -8.0], [3.0, 5.0]));
    Ok(())
}

#[test]
fn writes_interleaved_channels() -> Outcome {
    let mut image = Array::from_vec((0..12_u8).collect(), &[2, 2, 3])?;
    let [red, green, blue] = image.view_mut().unstack(2)?.try_into().unwrap();
    mix::with(Out(0), Out(1), &blue).run_into((red, green))?;
    assert_eq!(image.to_vec::<u8>()?, [10, 0, 2, 31, 12, 5, 52, 42, 8, 73, 90, 11]);
    Ok(())
}

#[test]
fn dtype_and_signature_steer_the_search_but_an_output_does_not() -> Outcome {
    let (big, mut out) = ([200_u8], [0_i32]);
    add::with(&big, &big).run_into(&mut out)?;
    assert_eq!(out, [144]);
    add::with(&big, &big).dtype(DType::I32).run_into(&mut out)?;
    assert_eq!(out, [400]);
    assert_eq!(add::with(&[0.1_f64], 1).dtype(DType::F32).run()?.to_vec::<f32>()?, [1.1]);
    assert_eq!(divide::with(&big, &big).dtype(DType::F16).run()?.dtype(), DType::F16);
    assert_eq!(negative::with(&[true]).dtype(DType::I8).run()?.to_vec::<i8>()?, [-1]);

    let as_bytes = Options::new().signature([Some(DType::I8), Some(DType::I8), None]);
    let wrapped = less::with(&big, 0).options(as_bytes).casting(Casting::Unsafe).run()?;
    assert_eq!(wrapped.to_vec::<bool>()?, [true]);
    Ok(())
}

#[test]
fn dtype_chooses_a_variable_that_only_outputs_have() -> Outcome {
    assert_eq!(halve(&[3.0_f32])?.0.to_vec::<i32>()?, [1]);
    assert_eq!(halve::with(&[3.0_f32]).dtype(DType::F32).run()?.0.to_vec::<f32>()?, [1.5]);
    assert_eq!(quantize::with(&[3.0_f32]).dtype(DType::F64).run()?.1.dtype(), DType::F64);
    let saturated = astype::with(&[-1.5, 300.0, f64::NAN]).dtype(DType::U8).run()?;
    assert_eq!(saturated.to_vec::<u8>()?, [0, 255, 0]);
    Ok(())
}

#[test]
fn order_lays_out_new_results() -> Outcome {
    let c = Array::zeros(&[2, 3, 4], DType::U8, &Device::cpu())?;
    let strides =
        |a: &ArrayView<'_>, order| add::with(a, 1).order(order).run().unwrap().strides().to_vec();
    let (f, mixed) = (c.transpose(), c.permute(&[1, 0, 2])?);
    assert_eq!(strides(&f, Order::K), [1, 4, 12]);
    assert_eq!(strides(&f, Order::A), [1, 4, 12]);
    assert_eq!(strides(&f, Order::C), [6, 2, 1]);
    assert_eq!(strides(&c.view(), Order::F), [1, 2, 6]);
    assert_eq!(strides(&mixed, Order::K), [4, 12, 1]);
    assert_eq!(strides(&mixed, Order::A), [8, 4, 1]);
    assert_eq!(strides(&c.slice([Slice::ALL.step(-1)])?, Order::K), [12, 4, 1]);
    assert_eq!(add(&f, &f.to_contiguous()?)?.strides(), [6, 2, 1]);
    assert_eq!(add(&f, &[1_u8, 2])?.strides(), [1, 4, 12]);
    Ok(())
}

#[test]
fn dynamic_calls_take_some_outputs_and_make_the_rest() -> Outcome {
    let call = quantize::UFUNC.call([Operand::from(&[1.25_f32])]).param("step", 1);
    assert_eq!(call.resolve()?.to_string(), "(float32) -> (int32, float32)");
    assert_eq!(call.run()?[1].to_vec::<f32>()?, [0.25]);
    let mut level = [0_i64];
    let made = call.run_partly_into(&mut [Some(ArrayViewMut::from(&mut level)), None])?;
    assert_eq!((level, made.len(), made[0].to_vec::<f32>()?), ([1], 1, vec![0.25]));
    Ok(())
}

#[test]
fn a_ufunc_describes_itself() {
    use DType::*;
    let ufunc = scale::UFUNC;
    assert_eq!((ufunc.name(), ufunc.nin(), ufunc.nout()), ("scale", 2, 1));
    assert_eq!((ufunc.input_names(), add::UFUNC.docs().trim()), (&["raw", "gain"][..], "The sum."));
    assert_eq!(
        (ufunc.input_dtypes(0), ufunc.input_dtypes(1)),
        (vec![U8, I16, I32], vec![F32, F64])
    );
    assert_eq!(ufunc.loops().len(), 3);
    assert_eq!(ufunc.exact_loop(&[I16, F32]).unwrap().outputs(), [F32]);
    assert!(ufunc.exact_loop(&[U8, F64]).is_none());
    assert_eq!(ufunc.resolve(&[U8, F64]).unwrap().inputs(), [I32, F64]);
    let wgsl = ufunc.loops().next().unwrap().wgsl();
    assert!(
        wgsl.contains("fn fn0_scale") && wgsl.contains("mul_f32") && !wgsl.contains('$'),
        "{wgsl}"
    );
    let table = look_up::UFUNC.params().next().unwrap();
    assert_eq!((table.name, table.is_table, table.has_default), ("table", true, false));
}
