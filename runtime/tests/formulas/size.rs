//! Formulas that one job cannot hold.

use ufunc_runtime::{Array, Device, Error, Expr};

use crate::passes::matrix;
use crate::support::{assert_holds, on_each_device, vector};
use crate::ufuncs::{larger, sum};
use crate::{Outcome, assert_same, passes_of};

#[test]
fn ten_thousand_steps_need_little_stack() -> Outcome {
    let run = || {
        on_each_device(|device| {
            let x = vector(device, &[1, 2, 3]);
            let chain = (0..10_000).fold(Expr::new(&x), |sum, _| sum + &x);
            assert_holds(&*chain.run()?, &[3], &[10_001, 20_002, 30_003]);
            Ok(())
        })?;
        let x = vector(&Device::cpu(), &[1_i64, 2, 3]);
        // Each step is used twice, and each reduction waits for the last.
        let doubled = (0..10_000).fold(Expr::new(&x), |y, _| (&y + &y) / 1).astype(x.dtype());
        assert_holds(&*doubled.run()?, &[3], &[i64::MAX; 3]);
        let lowered =
            (0..5000).fold(Expr::new(&x), |y, _| &y - larger::UFUNC.reduce(&y).lazy() + 1);
        assert!(passes_of(&lowered.explain()).1 < 8, "temporaries share their memory");
        assert_holds(&*lowered.run()?, &[3], &[-1_i64, 0, 1]);
        let turned = (0..5000)
            .fold(Expr::new(&x), |y, _| (y + 1).transpose().insert_axis(0).index_axis(0, 0));
        assert_holds(&*turned.run()?, &[3], &[5001_i64, 5002, 5003]);
        Ok(())
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap()
}

#[test]
fn a_formula_past_the_limit_is_refused() {
    let chain = (0..100_001).fold(Expr::new(1), |sum, _| sum + 1);
    let error = chain.run().unwrap_err();
    assert!(
        matches!(error, Error::Argument { .. })
            && error.to_string().contains("at most 100000 steps"),
        "{error}"
    );
}

#[test]
fn many_arrays_and_results_are_split_to_fit() -> Outcome {
    on_each_device(|device| {
        let first = matrix(device, [7, 9]);
        let arrays =
            (0..70).map(|number| (&first + number).run()).collect::<Result<Vec<Array>, _>>()?;
        let (mut running, mut expected) = (vec![Expr::new(&first)], vec![first.clone()]);
        for (index, array) in arrays.iter().enumerate() {
            running.push(sum::lazy(&running[index], array));
            expected.push(sum(&expected[index], array)?);
        }
        // Every partial sum is used again at the end.
        let total = running.iter().rev().fold(Expr::new(0), |total, part| total + part);
        running.push(sum::UFUNC.reduce(total).axis(1).lazy());
        let total =
            expected.iter().rev().try_fold(Array::zeros(&[], first.dtype(), device)?, sum)?;
        expected.push(sum::UFUNC.reduce(total).axis(1).run()?);

        assert_same(&*running[71].run()?, &expected[71], format_args!("on {device}"));
        for (found, expected) in Expr::run_all(running)?.iter().zip(&expected) {
            assert_same(found, expected, format_args!("on {device}"));
        }
        Ok(())
    })
}
