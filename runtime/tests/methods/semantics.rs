//! The corners of each method. Expected values are what NumPy 2 gives for the like of each ufunc.

use ufunc_runtime::DType::*;
use ufunc_runtime::{Array, ArrayView, ArrayViewMut, Complex, Operand, Scalar, Slice, Ufunc, f16};

use crate::Outcome;
use crate::support::{array, assert_holds, on_each_device, vector};
use crate::ufuncs::*;

#[test]
fn result_dtypes_follow_numpy() -> Outcome {
    on_each_device(|device| {
        let widened = [(Bool, I64), (I8, I64), (U8, U64), (I32, I64), (U32, U64), (F16, F16)];
        for (input, result) in widened {
            let zeros = Array::zeros(&[2], input, device)?;
            assert_eq!(add::UFUNC.reduce(&zeros).run()?.dtype(), result);
            assert_eq!(add::UFUNC.accumulate(&zeros).run()?.dtype(), result);
            assert_eq!(add::UFUNC.reduceat(&zeros, &[0]).run()?.dtype(), result);
        }
        let hundreds = vector(device, &[100_i8; 3]);
        assert_holds(&*larger::UFUNC.reduce(&hundreds).run()?, &[], &[100_i8]);
        assert_holds(&*bare_add::UFUNC.reduce(&hundreds).run()?, &[], &[300_i16]);
        assert_holds(&*add::UFUNC.reduce(&hundreds).dtype(I8).run()?, &[], &[44_i8]);
        Ok(())
    })
}

#[test]
fn dtype_converts_the_elements_and_an_output_the_result() -> Outcome {
    on_each_device(|device| {
        let halves = vector(device, &[1.5_f32, 2.5, 3.0]);
        assert_holds(&*add::UFUNC.reduce(&halves).dtype(I32).run()?, &[], &[6_i32]);
        let mut whole = Array::zeros(&[], I32, device)?;
        add::UFUNC.reduce(&halves).run_into(&mut whole)?;
        assert_holds(&whole, &[], &[7_i32]);

        // A wider output widens the loop, unless `dtype` says otherwise.
        let (large, mut wide) = (vector(device, &[1e8_f32, 1.0]), Array::zeros(&[], F64, device)?);
        add::UFUNC.reduce(&large).run_into(&mut wide)?;
        assert_holds(&wide, &[], &[100_000_001.0_f64]);
        add::UFUNC.reduce(&large).dtype(F32).run_into(&mut wide)?;
        assert_holds(&wide, &[], &[1e8_f64]);
        Ok(())
    })
}

#[test]
fn predicates_reduce_truth_values() -> Outcome {
    on_each_device(|device| {
        let numbers = vector(device, &[0.5_f32, f32::NAN, 0.0, 2.0]);
        assert_holds(&*both::UFUNC.reduce(&numbers).run()?, &[], &[false]);
        assert_holds(&*both::UFUNC.accumulate(&numbers).run()?, &[4], &[true, true, false, false]);
        let running = less::UFUNC.accumulate(&numbers).dtype(Bool).run()?;
        assert_holds(&running, &[4], &[true, false, false, true]);
        Ok(())
    })
}

#[test]
fn the_identity_takes_part_unless_it_is_turned_off() -> Outcome {
    on_each_device(|device| {
        let lone = vector(device, &[-4_i32]);
        assert_holds(&*abs_max::UFUNC.reduce(&lone).run()?, &[], &[4_i32]);
        assert_holds(&*abs_max::UFUNC.reduce(&lone).axes([]).run()?, &[1], &[4_i32]);
        assert_holds(&*abs_max::UFUNC.reduce(&lone).without_initial().run()?, &[], &[-4_i32]);
        assert_holds(&*abs_max::UFUNC.reduce(&lone).initial(-5).mask(false).run()?, &[], &[-5_i32]);
        assert_holds(&*abs_max::UFUNC.accumulate(&lone).run()?, &[1], &[-4_i32]);
        assert_holds(&*abs_max::UFUNC.reduceat(&lone, &[0]).run()?, &[1], &[-4_i32]);
        assert_holds(&*larger::UFUNC.reduce(&lone).mask(true).run()?, &[], &[-4_i32]);
        assert_holds(&*larger::UFUNC.reduce(&lone).initial(1.7).run()?, &[], &[1_i32]);

        let zeros = vector(device, &[-0.0_f32; 100]);
        let sum = add::UFUNC.reduce(&zeros);
        assert!(sum.run()?.to_vec::<f32>()?[0].is_sign_positive());
        assert!(sum.without_initial().run()?.to_vec::<f32>()?[0].is_sign_negative());
        Ok(())
    })
}

/// GPUs flush these unless they are kept from it.
#[test]
fn subnormals_are_summed_and_ordered() -> Outcome {
    let tiny = f32::from_bits;
    let edges = [0.0, tiny(1), tiny(2), tiny(0x7f_ffff), f32::MIN_POSITIVE, 2e-29, 3e-29, 1.0];
    let edges = [edges, edges.map(|edge| -edge)].concat();
    let pairs = edges.iter().flat_map(|&a| edges.iter().map(move |&b| [a, b]));
    let pairs = Vec::from_iter(pairs);
    on_each_device(|device| {
        let matrix = array(device, pairs.as_flattened(), &[pairs.len(), 2]);
        let check = |ufunc: &'static Ufunc, expected: fn(f32, f32) -> f32| -> Outcome {
            let found = ufunc.reduce(&matrix).axis(1).run()?.to_vec::<f32>()?;
            for (found, &[a, b]) in found.into_iter().zip(&pairs) {
                assert_eq!(found.to_bits(), expected(a, b).to_bits(), "{a:e}, {b:e} on {device}");
            }
            Ok(())
        };
        check(bare_add::UFUNC, |a, b| a + b)?;
        check(larger::UFUNC, |a, b| std::cmp::max_by(a, b, f32::total_cmp))?;
        check(ranked::UFUNC, ranked::scalar)
    })
}

#[test]
fn empty_arrays_and_those_of_no_axes() -> Outcome {
    on_each_device(|device| {
        let empty = Array::zeros(&[0, 3], F16, device)?;
        assert_holds(&*add::UFUNC.reduce(&empty).run()?, &[3], &[f16::ZERO; 3]);
        assert_holds(&*larger::UFUNC.reduce(&empty).initial(1).run()?, &[3], &[f16::ONE; 3]);
        assert_holds(&*both::UFUNC.reduce(&empty).all_axes().run()?, &[], &[true]);
        assert_holds::<f16>(&*larger::UFUNC.reduce(&empty).axis(1).run()?, &[0], &[]);
        assert_holds::<f16>(&*larger::UFUNC.accumulate(&empty).run()?, &[0, 3], &[]);
        assert_holds::<f16>(&*add::UFUNC.reduceat(&empty, &[2]).axis(1).run()?, &[0, 1], &[]);
        assert_holds::<f16>(&*add::UFUNC.reduceat(&empty, &[0_u8; 0]).run()?, &[0, 3], &[]);

        let single = array(device, &[3_i32], &[]);
        for axis in [0, -1] {
            let call = horner::UFUNC.reduce(&single).axis(axis).keepdims(true);
            assert_holds(&*call.initial(1).run()?, &[], &[6_i32]);
        }
        assert_holds(&*add::UFUNC.reduce(2.5).all_axes().run()?, &[], &[2.5_f64]);
        Ok(())
    })
}

#[test]
fn results_keep_the_order_of_the_input_in_memory() -> Outcome {
    on_each_device(|device| {
        let zeros = Array::zeros(&[2, 3, 4], F32, device)?;
        assert_eq!(add::UFUNC.reduce(zeros.transpose()).run()?.strides(), [1, 3]);
        assert_eq!(add::UFUNC.accumulate(zeros.transpose()).run()?.strides(), [1, 4, 12]);
        Ok(())
    })
}

#[test]
fn folds_take_mixed_loops_parameters_and_tables() -> Outcome {
    on_each_device(|device| {
        let rates = array(device, &[100_i8, 40, 50, -50, 100, 25], &[3, 2]);
        assert_holds(&*grow::UFUNC.reduce(&rates).run()?, &[2], &[300.0_f32, 25.0]);
        assert_holds(&*grow::UFUNC.reduce(&rates).initial(10).run()?, &[2], &[60.0_f32, 8.75]);

        let digits = vector(device, &[1_i32, 1, 0, 1]);
        assert_holds(&*horner::UFUNC.reduce(&digits).param("base", 10).run()?, &[], &[1101_i32]);
        // The remainder by 3 of a binary number.
        let next = vector(device, &[0_i8, 1, 2, 0, 1, 2]);
        let states = advance::UFUNC.accumulate(&digits).param("next", &next).run()?;
        assert_holds(&states, &[4], &[1_i32, 0, 0, 1]);
        let mut states = vector(device, &[0_i32, 2]);
        let rows = vector(device, &[0, 0, 0, 1]);
        advance::UFUNC.at(&mut states, &rows).values(&digits).param("next", &next).run()?;
        assert_holds(&states, &[2], &[0_i32, 2]);
        Ok(())
    })
}

#[test]
fn a_body_never_sees_what_the_mask_leaves_out() -> Outcome {
    on_each_device(|device| {
        let steps = array(device, &[7, 0, 0, 0, 0, 6], &[3, 2]);
        let mask = steps.astype(Bool)?;
        let rests = reduce_by::UFUNC.reduce(&steps).initial(40).mask(&mask).run()?;
        assert_holds(&rests, &[2], &[5_i32, 4]);
        Ok(())
    })
}

#[test]
fn outputs_may_overlap_inputs() -> Outcome {
    on_each_device(|device| {
        let values = Vec::from_iter(0..3000_i32);
        let all = vector(device, &values);
        let writable = |slice: Slice| {
            // SAFETY: only the calls that these views are operands of use the array meanwhile.
            all.slice([slice]).map(|view| unsafe { ArrayViewMut::assume_writable(view) })
        };
        bare_add::UFUNC.accumulate(&all).run_into(writable(Slice::ALL.step(-1))?)?;
        let sums = Vec::from_iter(values.iter().rev().map(|n| n * (n + 1) / 2));
        assert_holds(&all, &[3000], &sums);

        let pairs = all.reshape(&[1500, 2])?;
        bare_add::UFUNC.reduce(&pairs).axis(1).run_into(writable(Slice::from(1500..))?)?;
        let squares = Vec::from_iter((0..1500).rev().map(|n: i32| (2 * n + 1).pow(2)));
        assert_holds(&*all.slice([1500..])?, &[1500], &squares);

        // The target is its own indices and values.
        let own = vector(device, &[1_i32, 2, 1, 0]);
        // SAFETY: as above.
        let target = unsafe { ArrayViewMut::assume_writable(own.view()) };
        horner::UFUNC.at(target, &own).values(&own).run()?;
        assert_holds(&own, &[4], &[3_i32, 22, 5, 0]);
        Ok(())
    })
}

#[test]
fn a_raw_bool_that_is_passed_through_is_stored_as_one() -> Outcome {
    let (bytes, starts) = ([7_u8; 20], Vec::from_iter(0..20));
    // SAFETY: the view lies in `bytes`, and a raw `bool` may be any byte.
    let raw = unsafe { ArrayView::from_raw_parts(bytes.as_ptr(), Bool, &[20], &[1])? };
    let results = [
        both::UFUNC.accumulate(&raw).run()?,
        both::UFUNC.reduceat(&raw, &starts).run()?,
        both::UFUNC.reduce(raw.reshape(&[1, 20])?).without_initial().run()?,
        less::UFUNC.reduce(raw.reshape(&[1, 20])?).run()?,
    ];
    for result in results {
        assert_eq!(result.as_slice::<bool>()?, [true; 20]);
    }
    Ok(())
}

#[test]
fn at_converts_each_result_to_the_target() -> Outcome {
    on_each_device(|device| {
        let twice = vector(device, &[0_u8, 0]);
        let mut bytes = vector(device, &[100_i8, 100]);
        add::UFUNC.at(&mut bytes, &twice).values(1.7).run()?;
        add::UFUNC.at(&mut bytes, -1).values(Scalar::typed(1000_i64)).run()?;
        assert_holds(&bytes, &[2], &[102_i8, 76]);
        less::UFUNC.at(&mut bytes, &twice).values(3).run()?;
        assert_holds(&bytes, &[2], &[1_i8, 76]);
        add::UFUNC.at(&mut bytes, Vec::<Operand>::new()).values(1).run()?;
        assert_holds(&bytes, &[2], &[2_i8, 77]);

        let mut stalled = vector(device, &[f16::from_f32(2048.0)]);
        subtract::UFUNC.at(&mut stalled, &twice).values(-1).run()?;
        assert_holds(&stalled, &[1], &[f16::from_f32(2048.0)]);
        let mut complex = vector(device, &[Complex::new(1.0_f32, 1.0)]);
        add::UFUNC.at(&mut complex, &twice).values(Complex::new(1.0, -2.0)).run()?;
        assert_holds(&complex, &[1], &[Complex::new(3.0_f32, -3.0)]);
        Ok(())
    })
}

#[test]
fn many_updates_of_a_small_target_leave_the_rest_alone() -> Outcome {
    on_each_device(|device| {
        let mut target = array(device, &[-1_i32, -2, -3, -4, -50, -6], &[2, 3]);
        let columns = vector(device, &[0_i64, -2].repeat(5000));
        abs_max::UFUNC.at(target.view_mut().transpose(), (&columns, 1)).values(-9).run()?;
        assert_holds(&target, &[2, 3], &[-1_i32, -2, -3, 9, 50, -6]);
        Ok(())
    })
}

#[test]
fn outer_pairs_every_element_with_every_other() -> Outcome {
    on_each_device(|device| {
        let (a, b) = (array(device, &[1_i32, 2], &[2, 1]), vector(device, &[1_i8, 2, 3]));
        let table = horner::UFUNC.outer(&a, &b).param("base", 10).run()?;
        assert_holds(&table, &[2, 1, 3], &[11_i32, 12, 13, 21, 22, 23]);
        assert_holds(&*horner::UFUNC.outer(2, &b).run()?, &[3], &[7_i8, 8, 9]);
        let both = sum_and_difference::UFUNC.outer(&b, &a).into_call()?.run()?;
        assert_holds(&both[1], &[3, 2, 1], &[0_i32, -1, 1, 0, 2, 1]);
        Ok(())
    })
}

#[cfg(feature = "gpu")]
#[test]
fn the_cpu_stands_in_for_a_device_that_lacks_a_dtype() -> Outcome {
    if crate::support::devices().len() == 1 {
        return Ok(());
    }
    let device = &ufunc_runtime::GpuOptions::new().without_f64().open()?;
    let mut matrix = array(device, &[1.0_f64, 2.0, 3.0, 4.0], &[2, 2]);
    let (mask, twice) = (vector(device, &[true, false]), vector(device, &[1, 1]));
    let refused = add::UFUNC.at(&mut matrix, &twice).values(1).strict().run();
    assert!(matches!(refused, Err(ufunc_runtime::Error::Unsupported { .. })), "{refused:?}");
    add::UFUNC.at(matrix.view_mut().transpose(), &twice).values(&twice).run()?;
    assert_holds(&matrix, &[2, 2], &[1.0_f64, 4.0, 3.0, 6.0]);
    assert_holds(&*add::UFUNC.reduce(&matrix).mask(&mask).run()?, &[2], &[4.0_f64, 0.0]);
    assert_holds(&*add::UFUNC.reduceat(&matrix, &[1]).axis(1).run()?, &[2, 1], &[4.0_f64, 6.0]);
    let running = add::UFUNC.accumulate(&matrix).run()?;
    assert_holds(&running, &[2, 2], &[1.0_f64, 4.0, 4.0, 10.0]);
    assert_eq!((&running.device(), device.fallback_count()), (device, 4));
    Ok(())
}
