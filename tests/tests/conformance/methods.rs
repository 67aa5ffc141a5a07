//! The catalog's methods, its lookups and its counts. Expected values are NumPy 2's.

use std::fmt::Debug;

use ufuncs::{
    Array, ArrayRef, ArrayView, Complex, DType, Device, Element, Error, Scalar, add, bincount,
    divide, fmax, histogram, interp, maximum, minimum, multiply, searchsorted, subtract,
};

type Outcome = Result<(), Error>;

const NAN: f64 = f64::NAN;
const INF: f64 = f64::INFINITY;

fn on_each_device(test: impl Fn(&Device) -> Outcome) -> Outcome {
    [Device::cpu()].into_iter().chain(ufunc_tests::gpu()).try_for_each(|device| {
        test(&device)?;
        assert_eq!(device.fallback_count(), 0, "{device} fell back");
        Ok(())
    })
}

fn on<T: Element>(device: &Device, values: &[T]) -> Array {
    ArrayView::from(values).to_device(device).unwrap()
}

/// Compares as printed, so that NaN equals NaN and the sign of zero counts.
#[track_caller]
fn assert_holds<T: Element + Debug>(found: &ArrayRef, expected: &[T]) {
    let values = found.to_vec::<T>().unwrap();
    assert_eq!(format!("{values:?}"), format!("{expected:?}"), "on {}", found.device());
}

#[track_caller]
fn assert_refused(result: Result<Array, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn nan_propagates_through_maximum_wherever_it_is() -> Outcome {
    const LEN: usize = 70 * 300;
    on_each_device(|device| {
        for position in [0, 1, 299, 4096, 10_007, LEN - 1] {
            let mut values = vec![1.0_f32; LEN];
            values[position] = f32::NAN;
            let values = on(device, &values);
            assert_holds(&*maximum::UFUNC.reduce(&values).run()?, &[f32::NAN]);
            assert_holds(&*minimum::UFUNC.reduce(&values).run()?, &[f32::NAN]);
            assert_holds(&*fmax::UFUNC.reduce(&values).run()?, &[1.0_f32]);

            let first_nan_and_count = |array: Array| {
                let flags =
                    Vec::from_iter(array.to_vec::<f32>().unwrap().iter().map(|x| x.is_nan()));
                (flags.iter().position(|&flag| flag), flags.iter().filter(|&&flag| flag).count())
            };
            let along = maximum::UFUNC.reduce(values.reshape(&[70, 300])?);
            assert_eq!(first_nan_and_count(along.run()?), (Some(position % 300), 1));
            assert_eq!(first_nan_and_count(along.axis(1).run()?), (Some(position / 300), 1));
            let running = maximum::UFUNC.accumulate(&values).run()?;
            assert_eq!(first_nan_and_count(running), (Some(position), LEN - position));
        }
        Ok(())
    })
}

#[test]
fn arithmetic_reduces_in_numpys_dtypes() -> Outcome {
    on_each_device(|device| {
        let (bytes, flags) = (on(device, &[100_i8; 3]), on(device, &[true, false, true]));
        assert_holds(&*multiply::UFUNC.reduce(&bytes).run()?, &[1_000_000_i64]);
        assert_holds(&*subtract::UFUNC.reduce(&bytes).run()?, &[-100_i8]);
        assert_holds(&*divide::UFUNC.reduce(&bytes).run()?, &[0.01_f64]);
        assert_holds(&*add::UFUNC.accumulate(&flags).run()?, &[1_i64, 1, 2]);
        assert_holds(&*add::UFUNC.reduce(&flags).dtype(DType::Bool).run()?, &[true]);
        assert_refused(subtract::UFUNC.reduce(&flags).run(), "subtract");
        Ok(())
    })
}

#[test]
fn searchsorted_finds_either_side_and_sorts_nan_last() -> Outcome {
    on_each_device(|device| {
        let sorted = on(device, &[-INF, -0.0, 0.0, 2.0, 2.0, INF, NAN, NAN]);
        let x = on(device, &[-INF, 0.0, 1.0, 2.0, INF, NAN]);
        for x in [x.astype(DType::F32)?, x] {
            assert_holds(&*searchsorted(&x, &sorted)?, &[0_i64, 1, 3, 3, 5, 6]);
            let after = searchsorted::with(&x, &sorted).right(true).run()?;
            assert_holds(&after, &[1_i64, 3, 3, 5, 6, 8]);
            assert_holds(&*searchsorted(&x, sorted.slice([..0])?)?, &[0_i64; 6]);
        }
        let parts =
            [(5.0, 0.0), (5.0, 1.0), (0.0, NAN), (1.0, NAN), (NAN, 0.0), (NAN, 1.0), (NAN, NAN)];
        let sorted = on(device, &parts.map(|(re, im)| Complex::new(re, im)));
        assert_holds(&*searchsorted(&sorted, &sorted)?, &[0_i64, 1, 2, 3, 4, 5, 6]);
        Ok(())
    })
}

#[test]
fn searchsorted_agrees_with_a_partition_point() -> Outcome {
    let mut rng = fastrand::Rng::with_seed(4);
    let x = Vec::from_iter(i8::MIN..=i8::MAX);
    let mut sorted = Vec::from_iter((0..1001).map(|_| rng.i64(-300..300)));
    sorted.sort_unstable();
    let below = |&x: &i8| sorted.partition_point(|&entry| entry < x.into()) as i64;
    let expected = Vec::from_iter(x.iter().map(below));
    on_each_device(|device| {
        assert_holds(&*searchsorted(on(device, &x), on(device, &sorted))?, &expected);
        Ok(())
    })
}

#[test]
fn searchsorted_compares_in_the_common_dtype() -> Outcome {
    on_each_device(|device| {
        let doubles = on(device, &[0.1, 0.3, 0.5, 1.5]);
        assert_holds(&*searchsorted(on(device, &[0.3_f32]), &doubles)?, &[2_i64]);
        assert_holds(&*searchsorted(on(device, &[0, 1, 2]), &doubles)?, &[0_i64, 3, 4]);
        assert_holds(&*searchsorted(0.7, on(device, &[0.7_f32]))?, &[1_i64]);
        let odd = on(device, &[(1 << 24) + 1]);
        let after = searchsorted::with(Scalar::typed(16_777_216_f32), &odd).right(true).run()?;
        assert_holds(&after, &[0_i64]);
        Ok(())
    })
}

#[test]
fn searchsorted_compares_any_integers_exactly() -> Outcome {
    on_each_device(|device| {
        let signed = on(device, &[i64::MIN, -1, 255, 256, (1 << 62) + 1]);
        let unsigned = on(device, &[0, 255, 1 << 62, u64::MAX]);
        assert_holds(&*searchsorted(&signed, &unsigned)?, &[0_i64, 0, 1, 2, 3]);
        assert_holds(&*searchsorted(&unsigned, &signed)?, &[2_i64, 2, 4, 5]);
        assert_holds(&*searchsorted(&signed, on(device, &[0_u8, 255]))?, &[0_i64, 0, 1, 2, 2]);
        assert_holds(&*searchsorted(&unsigned, on(device, &[-1_i8, 5]))?, &[1_i64, 2, 2, 2]);
        Ok(())
    })
}

#[test]
fn interp_joins_points_and_holds_the_ends() -> Outcome {
    on_each_device(|device| {
        let (xp, fp) = (on(device, &[1_i32, 2, 2, 6]), on(device, &[10.0, 20.0, 30.0, -10.0]));
        let x = on(device, &[-INF, 1.0, 1.25, 2.0, 3.0, 6.0, 7.0, NAN]).astype(DType::F32)?;
        assert_holds(&*interp(&x, &xp, &fp)?, &[10.0, 10.0, 12.5, 30.0, 20.0, -10.0, -10.0, NAN]);
        let single = interp::with(&x, &xp, &fp).left(NAN).right(0).dtype(DType::F32).run()?;
        assert_holds(&single, &[f32::NAN, 10.0, 12.5, 30.0, 20.0, -10.0, 0.0, f32::NAN]);
        assert_holds(&*interp(&x, xp.slice([..1])?, fp.slice([..1])?)?, &[10.0; 8]);
        assert_holds(&*interp(&x, xp.slice([..0])?, fp.slice([..0])?)?, &[NAN; 8]);
        assert_holds(&*interp(&x, &xp, fp.slice([..3])?)?, &[NAN; 8]);
        Ok(())
    })
}

#[test]
fn interp_keeps_what_it_can_of_infinite_and_complex_values() -> Outcome {
    on_each_device(|device| {
        let (x, xp) = (on(device, &[1.0, 1.5, 2.0]), on(device, &[1.0, 2.0]));
        assert_holds(&*interp(&x, &xp, on(device, &[INF, INF]))?, &[INF; 3]);
        assert_holds(&*interp(&x, &xp, on(device, &[INF, 1.0]))?, &[INF, INF, 1.0]);
        assert_holds(&*interp(&x, &xp, on(device, &[NAN, 1.0]))?, &[NAN, NAN, 1.0]);
        let fp = on(device, &[Complex::new(0.0, 1.0), Complex::new(INF, 2.0)]);
        let middle = interp::with(1.5, &xp, &fp).dtype(DType::C128).run()?;
        assert_holds(&middle, &[Complex::new(INF, 1.5)]);
        assert_refused(interp(&x, &xp, &fp), "table `fp` from complex128");
        Ok(())
    })
}

#[test]
fn bincount_counts_and_weighs() -> Outcome {
    on_each_device(|device| {
        let x = on(device, &[3_u8, 1, 3]);
        assert_holds(&*bincount(&x)?, &[0_i64, 1, 0, 2]);
        assert_holds(&*bincount::with(&x).minlength(5).run()?, &[0_i64, 1, 0, 2, 0]);
        assert_holds(&*bincount::with(&x).weights(&x).minlength(2).run()?, &[0.0, 1.0, 0.0, 6.0]);
        assert_holds::<i64>(&*bincount(x.slice([..0])?)?, &[]);
        let flags = on(device, &[true, false, true]);
        let turns = on(device, &[Complex::new(1.0_f32, -1.0); 3]);
        let sums = bincount::with(&flags).weights(&turns).run()?;
        assert_holds(&sums, &[Complex::new(1.0_f64, -1.0), Complex::new(2.0, -2.0)]);

        assert_refused(bincount(on(device, &[2_i8, -1])), "negative");
        assert_refused(bincount(on(device, &[1_u64 << 62])), "too large");
        assert_refused(bincount(on(device, &[1.0])), "float64");
        assert_refused(bincount(x.reshape(&[1, 3])?), "one axis");
        assert_refused(bincount(3), "must be an array");
        assert_refused(bincount::with(&x).weights(x.slice([..1])?).run(), "shape [1]");
        Ok(())
    })
}

/// Equal bins are found by arithmetic, which is hardest next to their edges.
#[test]
fn histogram_and_interp_are_exact_beside_evenly_spaced_edges() -> Outcome {
    on_each_device(|device| {
        for (low, step, bins) in [(0.0, 0.1, 10), (-3.3, 0.007, 999), (1e6, 0.07, 40)] {
            let edges = Vec::from_iter((0..=bins).map(|bin| low + step * bin as f32));
            let near =
                edges.iter().flat_map(|&edge: &f32| [edge.next_down(), edge, edge.next_up()]);
            let x = Vec::from_iter(near.chain([f32::NAN, f32::INFINITY, f32::MIN]));
            let count = |bin: usize| {
                let is_inside = |&&x: &&f32| edges[bin] <= x && x < edges[bin + 1];
                x.iter().filter(|x| is_inside(x) || bin + 1 == bins && **x == edges[bins]).count()
            };
            let expected = Vec::from_iter((0..bins).map(|bin| count(bin) as i64));
            assert_holds(&*histogram(on(device, &x), &edges)?, &expected);

            let heights = Vec::from_iter((0..=bins).map(|bin| (bin % 7) as f64));
            let (xp, fp) = (on(device, &edges), on(device, &heights));
            assert_holds(&*interp(&xp, &xp, &fp)?, &heights);
        }
        Ok(())
    })
}

#[test]
fn histogram_closes_its_last_bin_and_leaves_out_nan() -> Outcome {
    on_each_device(|device| {
        let x = on(device, &[-1.0, 0.0, 0.5, 1.0, 3.0, 3.5, NAN, INF]).into_shape(&[2, 4])?;
        assert_holds(&*histogram(&x, &[0, 1, 3])?, &[2_i64, 2]);
        assert_holds(&*histogram(&x, on(device, &[1.0, 3.0, 3.0, 3.0]))?, &[1_i64, 0, 1]);
        assert_holds(&*histogram(&x, &[-INF, 0.0, INF])?, &[1_i64, 6]);
        assert_holds::<i64>(&*histogram(&x, &[1.0])?, &[]);
        assert_holds(&*histogram::with(&x, &[0, 1, 3]).weights(&x).run()?, &[0.5, 4.0]);
        let turns = multiply(&x.astype(DType::F32)?, Complex::new(1.0, 2.0))?;
        let sums = histogram::with(&x, &[0, 3]).weights(&turns).run()?;
        assert_holds(&sums, &[Complex::new(4.5_f32, 9.0)]);

        // Samples and edges are compared in their common dtype.
        assert_holds(&*histogram(on(device, &[1_u8, 2]), &[-0.5, 1.5, 300.0])?, &[1_i64, 1]);
        assert_holds(&*histogram(on(device, &[0.7_f32]), &[0.0, 0.7, 1.0])?, &[1_i64, 0]);
        let huge = [1_i64 << 60, (1 << 60) + 1, (1 << 60) + 2];
        assert_holds(&*histogram(on(device, &huge), &huge)?, &[1_i64, 2]);

        assert_refused(histogram(&x, &[3, 1]), "must ascend");
        assert_refused(histogram(&x, &[1.0, NAN, 3.0]), "must ascend");
        assert_refused(histogram(&x, &x), "one axis");
        assert_refused(histogram(&turns, &[0, 1]), "complex128");
        assert_refused(histogram::with(&x, &[0, 1]).weights(x.transpose()).run(), "[4, 2]");
        Ok(())
    })
}

#[test]
fn many_samples_are_all_counted_in_few_bins_and_in_many() -> Outcome {
    let mut rng = fastrand::Rng::with_seed(5);
    for bins in [3, 20_000] {
        let x = Vec::from_iter((0..100_000).map(|_| rng.i32(0..bins)));
        let mut expected = vec![0_i64; bins as usize];
        x.iter().for_each(|&bin| expected[bin as usize] += 1);
        on_each_device(|device| {
            let (x, edges) = (on(device, &x), Vec::from_iter(0..=bins));
            assert_holds(&*bincount::with(&x).minlength(expected.len()).run()?, &expected);
            assert_holds(&*histogram(&x, &edges)?, &expected);
            // Added one by one as `f16`, these would stop at 2,048.
            let ones = on(device, &[ufuncs::f16::ONE]);
            let sums = histogram::with(&x, &edges).weights(ones.broadcast(x.shape())?).run()?;
            assert_holds(
                &sums,
                &Vec::from_iter(expected.iter().map(|&n| ufuncs::f16::from_f32(n as f32))),
            );
            Ok(())
        })?;
    }
    Ok(())
}
