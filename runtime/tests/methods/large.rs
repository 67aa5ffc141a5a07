//! Accuracy and repeatability over many elements.

use fastrand::Rng;
use ufunc_runtime::{Array, ArrayView, CpuLevel, DType, Error, Slice, bf16, f16, set_cpu_level};

use crate::Outcome;
use crate::random::integers;
use crate::support::{array, assert_holds, on_each_device, vector, with_threads};
use crate::ufuncs::{add, bare_add, count_on, horner, larger, subtract};

/// A sum from the left would stop growing at 2^24.
#[test]
fn twenty_million_ones_sum_exactly_along_each_axis() -> Outcome {
    const COUNT: usize = 20_000_000;
    let ones = vec![1.0_f32; 2 * COUNT];
    on_each_device(|device| {
        let ones = vector(device, &ones);
        for (shape, axis) in [([COUNT, 2], 0), ([2, COUNT], 1)] {
            let sums = add::UFUNC.reduce(ones.reshape(&shape)?).axis(axis).run()?;
            assert_holds(&sums, &[2], &[COUNT as f32; 2]);
        }
        let running = add::UFUNC.accumulate(ones.slice([..COUNT])?).run()?;
        assert_holds(&*running.slice([-1..])?, &[1], &[COUNT as f32]);
        Ok(())
    })
}

#[test]
fn wide_sums_along_the_outer_axis_are_pairwise() -> Outcome {
    on_each_device(|device| {
        let tenths = array(device, &vec![0.1_f32; 256 << 14], &[1 << 14, 256]);
        // From the left, the error is 0.25.
        for sum in add::UFUNC.reduce(&tenths).run()?.to_vec::<f32>()? {
            assert!((sum - 1638.4).abs() < 0.01, "{sum} on {device}");
        }
        Ok(())
    })
}

#[test]
fn half_floats_accumulate_in_f32() -> Outcome {
    on_each_device(|device| {
        let ones = array(device, &[f16::ONE; 10_000], &[5000, 2]);
        let total = f16::from_f32(5000.0);
        assert_holds(&*add::UFUNC.reduce(&ones).run()?, &[2], &[total; 2]);
        assert_holds(&*add::UFUNC.accumulate(&ones).run()?.slice([-1..])?, &[1, 2], &[total; 2]);
        assert_holds(&*subtract::UFUNC.reduce(&ones).initial(0).run()?, &[2], &[-total; 2]);
        let ones = ones.astype(DType::BF16)?;
        assert_holds(&*add::UFUNC.reduce(&ones).run()?, &[2], &[bf16::from_f32(5000.0); 2]);
        Ok(())
    })
}

/// Rows of whole, aligned vectors take other paths than most random shapes do.
#[test]
fn aligned_rows_of_each_size_of_element_are_summed() -> Outcome {
    use DType::{C128, F16, F64, I8, I32, I64};
    let mut rng = Rng::with_seed(2);
    let values = Vec::from_iter((0..80 * 1024).map(|_| rng.i64(-3..=3)));
    let rows = Vec::from_iter(values.chunks(1024).map(|row| row.iter().sum::<i64>()));
    let column = |start| values.iter().skip(start).step_by(1024).sum::<i64>();
    let columns = Vec::from_iter((0..1024).map(column));
    let matrix = Array::from_vec(values, &[80, 1024])?;
    on_each_device(|device| {
        for (stored, dtype) in [(I8, I64), (F16, F16), (I32, I32), (F64, F64), (C128, C128)] {
            let matrix = matrix.astype(stored)?.to_device(device)?;
            for (axis, sums) in [(0, &columns), (1, &rows)] {
                let found = add::UFUNC.reduce(&matrix).axis(axis).dtype(dtype).run()?;
                assert_eq!(&integers(&found), sums, "{stored} along {axis} on {device}");
            }
        }
        Ok(())
    })
}

#[test]
fn a_nan_anywhere_reaches_the_result() -> Outcome {
    const LEN: usize = 1 << 16;
    on_each_device(|device| {
        for position in [0, 1023, 40_001, LEN - 1] {
            let mut values = vec![1.0_f32; LEN];
            values[position] = f32::NAN;
            let largest = larger::UFUNC.reduce(vector(device, &values)).run()?;
            assert!(largest.to_vec::<f32>()?[0].is_nan(), "at {position} on {device}");
        }
        Ok(())
    })
}

#[test]
fn float_sums_repeat_exactly() -> Outcome {
    let mut rng = Rng::with_seed(3);
    let values = Vec::from_iter((0..1 << 18).map(|_| rng.f32() - 0.4));
    on_each_device(|device| {
        let bits = || -> Result<_, Error> {
            let values = vector(device, &values);
            let sum = add::UFUNC.reduce(&values).run()?.to_vec::<f32>()?;
            let running = add::UFUNC.accumulate(&values).run()?.to_vec::<f32>()?;
            Ok([sum, running].map(bytemuck::cast_vec::<f32, u32>))
        };
        assert!(bits()? == bits()?, "on {device}");
        Ok(())
    })
}

/// Mesa's software driver would end one loop over all of these elements early.
#[test]
fn long_folds_keep_their_order_and_their_bits() -> Outcome {
    const LEN: usize = 150_000;
    let mut rng = Rng::with_seed(4);
    let floats = Vec::from_iter((0..LEN).map(|_| rng.f32() - 0.5));
    let mut running = floats.clone();
    (1..LEN).for_each(|at| running[at] = running[at - 1] - floats[at]);
    let halves = Vec::from_iter(floats.iter().copied().map(f16::from_f32));
    let rounded_once = halves.iter().map(|half| half.to_f32()).reduce(|a, b| a - b).unwrap();
    let digits = Vec::from_iter((0..LEN).map(|_| rng.i32(0..3)));
    let number = digits.iter().fold(0_i32, |a, &b| a.wrapping_mul(3).wrapping_add(b));
    on_each_device(|device| {
        let floats = vector(device, &floats);
        assert_holds(&*subtract::UFUNC.reduce(&floats).run()?, &[], &running[LEN - 1..]);
        assert!(subtract::UFUNC.accumulate(&floats).run()?.to_vec::<f32>()? == running, "{device}");
        let difference = subtract::UFUNC.reduce(vector(device, &halves)).run()?;
        assert_holds(&difference, &[], &[f16::from_f32(rounded_once)]);

        let (mut target, first) = (vector(device, &[0_i32, 7]), vector(device, &[0; LEN]));
        horner::UFUNC.at(&mut target, &first).values(vector(device, &digits)).run()?;
        assert_holds(&target, &[2], &[number, 7]);
        Ok(())
    })
}

/// No element needs many iterations, but all of them together do.
#[test]
fn the_loops_of_a_body_do_not_add_up_along_a_line() -> Outcome {
    on_each_device(|device| {
        let counts = vector(device, &[100_u32; 2000]);
        let running = Vec::from_iter((1..=2000).map(|done| done * 100_u32));
        assert_holds(&*count_on::UFUNC.accumulate(&counts).run()?, &[2000], &running);
        Ok(())
    })
}

/// Calls that are each enough for several threads, and that divide their work in different ways.
fn bits_of_large_calls(values: &[f32], flags: &[bool]) -> Result<Vec<Vec<u32>>, Error> {
    let (len, all) = (values.len(), ArrayView::from(values));
    let part = all.slice([..len / 3])?;
    let results: [Array; _] = [
        add::UFUNC.reduce(all.slice([1..])?).run()?,
        add::UFUNC.reduce(all.reshape(&[len / 3, 3])?).run()?,
        add::UFUNC.reduce(all.reshape(&[len / 3000, 3000])?).run()?,
        add::UFUNC.reduce(all.reshape(&[len / 3000, 3000])?).axis(1).run()?,
        bare_add::UFUNC.reduce(all.slice([..flags.len()])?).mask(flags).initial(1).run()?,
        add::UFUNC.reduceat(&all, &[0, 7, len as i64 / 2]).run()?,
        add::UFUNC.accumulate(part.slice([Slice::from(5..)])?).run()?,
        add::UFUNC.accumulate(part.reshape(&[len / 3000, 1000])?).run()?,
    ];
    let bits = |result: &Array| result.to_vec::<f32>().map(bytemuck::cast_vec);
    results.iter().map(bits).collect()
}

#[test]
fn threads_and_cpu_levels_change_no_bit() -> Outcome {
    let mut rng = Rng::with_seed(1);
    let period = Vec::from_iter((0..10_007).map(|_| rng.f32() - 0.4));
    let values = &period.repeat(600)[..6_000_000];
    let flags = Vec::from_iter(period.iter().map(|&value| value > 0.0)).repeat(320);
    let mut levels = CpuLevel::supported().iter().cycle();
    let mut on_threads = |count| {
        set_cpu_level(*levels.next().unwrap());
        with_threads(count, || bits_of_large_calls(values, &flags))
    };
    let alone = on_threads(1)?;
    let exact: f64 = values[1..].iter().copied().map(f64::from).sum();
    assert!((f64::from(f32::from_bits(alone[0][0])) / exact - 1.0).abs() < 1e-6);
    for count in [2, 3, 7] {
        let first_difference = on_threads(count)?.iter().zip(&alone).position(|(a, b)| a != b);
        assert_eq!(first_difference, None, "on {count} threads");
    }
    Ok(())
}
