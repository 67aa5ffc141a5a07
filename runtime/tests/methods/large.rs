//! Accuracy and repeatability over many elements.

use fastrand::Rng;
use ufunc_runtime::{Array, ArrayView, CpuLevel, DType, Error, Slice, bf16, f16, set_cpu_level};

use crate::Outcome;
use crate::support::{array, assert_holds, on_each_device, vector, with_threads};
use crate::ufuncs::{add, bare_add, subtract};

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
