//! `at` with very many updates of the same elements.

use fastrand::Rng;
use ufunc_runtime::DType::*;
use ufunc_runtime::{Array, Complex};

use crate::Outcome;
use crate::random::assert_same;
use crate::support::{assert_holds, on_each_device, vector};
use crate::ufuncs::{add, larger};

const UPDATES: usize = 100_000;

/// The small target fits in a workgroup's memory. In the large one, the busy elements are a power of
/// two apart, and so compete for one place there.
#[test]
fn no_update_of_a_busy_element_is_lost() -> Outcome {
    let mut rng = Rng::with_seed(5);
    for (len, busy) in [(5, [0, 1, 2]), (50_000, [0, 1 << 14, 1 << 15])] {
        let index =
            |at: usize| if at.is_multiple_of(8) { rng.usize(..len) } else { busy[at % 3] } as i32;
        let indices = Vec::from_iter((0..UPDATES).map(index));
        let values = Vec::from_iter((0..UPDATES).map(|_| rng.i8(1..=3)));
        let mut sums = vec![0_i64; len];
        indices.iter().zip(&values).for_each(|(&at, &value)| sums[at as usize] += i64::from(value));
        let sums = Array::from_vec(sums, &[len])?;
        on_each_device(|device| {
            let (indices, values) = (vector(device, &indices), vector(device, &values));
            for dtype in [I8, I16, I32, I64, F32, F64, C64, C128] {
                let mut target = Array::zeros(&[len], dtype, device)?;
                add::UFUNC.at(&mut target, &indices).values(&values).run()?;
                assert_same(&target, &*sums.astype(dtype)?, format_args!("{dtype} on {device}"));
            }
            Ok(())
        })?;
    }
    Ok(())
}

#[test]
fn wide_elements_are_updated_whole() -> Outcome {
    let indices = Vec::from_iter((0..UPDATES).map(|at| at as i32 % 2));
    let count = UPDATES as i64 / 2;
    let values = Vec::from_iter((0..UPDATES as i64).map(|at| ((at % 1000) << 32) - at));
    let largest = [0, 1].map(|start| values[start..].iter().step_by(2).copied().max().unwrap());
    on_each_device(|device| {
        let indices = vector(device, &indices);
        let mut target = vector(device, &[0_i64, -1]);
        for (step, expected) in [(0xffff_fffe_i64, 0xffff_fffe * count), (-0xffff_fffe, 0_i64)] {
            add::UFUNC.at(&mut target, &indices).values(step).run()?;
            assert_holds(&target, &[2], &[expected, expected - 1]);
        }
        larger::UFUNC.at(&mut target, &indices).values(vector(device, &values)).run()?;
        assert_holds(&target, &[2], &largest);

        let mut target = vector(device, &[Complex::new(0.0_f64, 0.0); 2]);
        add::UFUNC.at(&mut target, &indices).values(Complex::new(1.0, -2.0)).run()?;
        assert_holds(&target, &[2], &[Complex::new(1.0, -2.0) * count as f64; 2]);
        Ok(())
    })
}

/// Each update rounds, so a sum stops growing where one is half a last place.
#[test]
fn half_floats_round_after_every_update() -> Outcome {
    on_each_device(|device| {
        let indices = Array::zeros(&[5000], I32, device)?;
        for (dtype, stalled) in [(F16, 2048.0_f32), (BF16, 256.0)] {
            let mut target = Array::zeros(&[2], dtype, device)?;
            add::UFUNC.at(&mut target, &indices).values(1.0).run()?;
            assert_holds(&*target.astype(F32)?, &[2], &[stalled, 0.0]);

            // In another order, the ones would add up before the large value came.
            let values = vector(device, &[&[stalled][..], &[1.0; 4999]].concat()).astype(dtype)?;
            add::UFUNC.at(target.view_mut().slice([1..])?, &indices).values(&values).run()?;
            assert_holds(&*target.astype(F32)?, &[2], &[stalled; 2]);
        }
        Ok(())
    })
}
