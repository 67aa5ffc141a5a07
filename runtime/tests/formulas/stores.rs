//! Outputs that overlap inputs, and the stores that Python's `fuse` makes.

use fastrand::Rng;
use ufunc_runtime::__private::{Formula, Term, View};
use ufunc_runtime::{
    Array, ArrayView, ArrayViewMut, Casting, DType, Error, Expr, Out, Slice, astype,
};

use crate::passes::matrix;
use crate::support::{assert_holds, devices, on_each_device, vector};
use crate::ufuncs::{larger, smooth, sum};
use crate::{Outcome, assert_same, passes_of};

fn writable(view: ArrayView<'_>) -> ArrayViewMut<'_> {
    // SAFETY: each test owns its arrays, and only the call that gets this view uses them meanwhile.
    unsafe { ArrayViewMut::assume_writable(view) }
}

#[test]
fn a_stencil_in_place_reads_the_old_values() -> Outcome {
    on_each_device(|device| {
        let u = matrix(device, [300, 400]);
        let [low, middle, high] =
            [Slice::from(..-2), Slice::new(Some(1), Some(-1), 1), Slice::from(2..)];
        let step = (u.slice([low, middle])?
            + u.slice([high, middle])?
            + u.slice([middle, low])?
            + u.slice([middle, high])?)
            / 4;
        let expected = step.run()?;
        step.run_into(writable(u.slice([middle, middle])?))?;
        assert_same(&*u.slice([middle, middle])?, &expected, format_args!("on {device}"));
        Ok(())
    })
}

#[test]
fn outputs_can_be_read_and_exchanged() -> Outcome {
    on_each_device(|device| {
        let (mut a, mut b) = (vector(device, &[1, 2, 3]), vector(device, &[10, 20, 30]));
        Expr::run_all_into([Expr::new(Out(1)), Expr::new(Out(0))], (&mut a, &mut b))?;
        assert_holds(&a, &[3], &[10, 20, 30]);
        assert_holds(&b, &[3], &[1, 2, 3]);
        (Expr::new(Out(0)) - larger::UFUNC.reduce(Out(0)).lazy() + &b).run_into(&mut a)?;
        assert_holds(&a, &[3], &[-19, -8, 3]);
        sum::assign(&mut a, &b * &b)?;
        assert_holds(&a, &[3], &[-18, -4, 12]);
        Ok(())
    })
}

#[test]
fn several_updates_of_several_arrays_are_one_pass() -> Outcome {
    let arrays = [[1.0_f32, 2.0], [3.0, 4.0]].map(|values| vector(&devices()[0], &values));
    let mut formula = Formula::default();
    let [speed, place] = [formula.array(arrays[0].view())?, formula.array(arrays[1].view())?];
    let (add, _) = sum::UFUNC.call([]).step();
    for (target, change) in [(&speed, &place), (&speed, &speed), (&place, &speed)] {
        let new = formula.apply(&add, &[target.clone(), change.clone()])?;
        formula.store(None, target, &new[0], Casting::SameKind)?;
    }
    let plan = formula.plan(&[])?;
    assert_eq!(passes_of(&plan.explain()), (1, 0));
    assert!(plan.suits(&[&arrays[1], &arrays[0]]) && !plan.suits(&[&arrays[0], &arrays[0]]));
    // SAFETY: these are its arguments, and the test owns them.
    unsafe { plan.run(&[&arrays[0], &arrays[1]], true)? };
    assert_holds(&arrays[0], &[2], &[8.0_f32, 12.0]);
    assert_holds(&arrays[1], &[2], &[11.0_f32, 16.0]);
    Ok(())
}

/// Random programs that write to views of their arguments and of their own results.
#[test]
fn stores_have_the_effect_of_running_in_turn() -> Outcome {
    for (device, seed) in devices()
        .iter()
        .flat_map(|device| (0..crate::cases(device, 60)).map(move |seed| (device, seed)))
    {
        let mut rng = Rng::with_seed(seed);
        let fused = [matrix(device, [6, 6]), matrix(device, [6, 6]).astype(DType::F16)?];
        let mut eager = Vec::from_iter(fused.iter().cloned());
        let mut formula = Formula::default();
        // The first array comes twice, as two arguments.
        let arguments = [&*fused[0], &fused[1], &fused[0]];
        let mut terms = arguments
            .iter()
            .map(|array| formula.array(array.view()))
            .collect::<Result<Vec<_>, _>>()?;
        let mut arrays = vec![0, 1, 0];

        for _ in 0..rng.usize(1..14) {
            let views = [
                Slice::ALL,
                Slice::ALL.step(-1),
                Slice::from(..3),
                Slice::from(3..),
                Slice::ALL.step(2),
                Slice::from(1..4),
            ];
            let views = if rng.u8(..3) == 0 {
                &views[2..]
            } else {
                &views[..if rng.u8(..4) == 0 { 2 } else { 1 }]
            };
            let is_whole = views.len() < 3;
            let chosen = [(); 3].map(|()| {
                (
                    rng.usize(..terms.len()),
                    views[rng.usize(..views.len())],
                    is_whole && rng.u8(..8) == 0,
                )
            });
            let mut term = |(index, slice, turns): (usize, Slice, bool)| -> Result<Term, Error> {
                let sliced = formula.view(&terms[index], View::Slice(0, slice))?;
                if turns { formula.view(&sliced, View::Transpose) } else { Ok(sliced) }
            };
            let [a, b, target] = [term(chosen[0])?, term(chosen[1])?, term(chosen[2])?];
            let view = |(index, slice, turns): (usize, Slice, bool)| {
                eager[arrays[index]]
                    .slice_axis(0, slice)
                    .map(|view| if turns { view.transpose() } else { view })
            };
            let (mut lazy, mut value) = (
                formula.apply(&smooth::UFUNC.call([]).step().0, &[a.clone(), b])?.remove(0),
                smooth(view(chosen[0])?, view(chosen[1])?)?,
            );
            let kind = rng.u8(..8);
            if kind == 0 {
                let reduce = larger::UFUNC.reduce(value).axis(-1).keepdims(true);
                (lazy, value) =
                    (formula.apply(&reduce.step(None).0, &[lazy])?.remove(0), reduce.run()?);
            } else if kind == 1 {
                (lazy, value) = (a, view(chosen[0])?.to_contiguous()?);
            }
            if is_whole && kind > 4 {
                terms.push(lazy);
                arrays.push(eager.len());
                eager.push(value);
            } else {
                formula.store(None, &target, &lazy, Casting::SameKind)?;
                let target = view(chosen[2])?;
                astype::with(&value).dtype(target.dtype()).run_into(writable(target))?;
            }
        }
        let plan = formula.plan(&terms[2..])?;
        // SAFETY: these are its arguments, and the test owns them.
        let results: Vec<Array> = unsafe { plan.run(&arguments, true)? };
        for (found, &expected) in fused.iter().chain(&results).zip(&arrays) {
            assert_same(
                found,
                &eager[expected],
                format_args!("seed {seed} on {device}: {}", plan.explain()),
            );
        }
    }
    Ok(())
}
