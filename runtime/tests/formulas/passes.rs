//! What fuses.

use ufunc_runtime::{Arange, Array, DType, Device, Expr, Slice};

use crate::support::{array, on_each_device};
use crate::ufuncs::{exp, larger, parts, sqrt, sum};
use crate::{Outcome, assert_same, passes_of};

pub fn matrix(device: &Device, shape: [usize; 2]) -> Array {
    let values =
        Vec::from_iter((0..shape[0] * shape[1]).map(|index| (index as f32 * 0.37).sin() * 3.0));
    array(device, &values, &shape)
}

#[test]
fn a_formula_is_one_pass_with_shared_steps_once() -> Outcome {
    on_each_device(|device| {
        let (a, b) = (matrix(device, [30, 50]), matrix(device, [50, 30]));
        let shared = exp::lazy(-b.transpose());
        let (fraction, whole) = parts::lazy(2.0_f32 * &a + &shared);
        let y = fraction * whole / (shared + exp::lazy(-b.transpose()));
        assert_eq!(passes_of(&y.explain()), (1, 0));
        assert_eq!(y.explain().matches("exp").count(), 1, "{}", y.explain());
        assert_eq!(y.run()?.dtype(), DType::F64);
        Ok(())
    })
}

#[test]
fn a_summed_broadcast_is_never_stored() -> Outcome {
    on_each_device(|device| {
        let (x, y) = (matrix(device, [300, 1]), matrix(device, [1, 200]));
        let distance = &x - &y;
        let kernel = exp::lazy(-(&distance * &distance));
        for (kernel, axis) in [(kernel.clone(), 1), (kernel.clone(), 0), (kernel.transpose(), 1)] {
            let sums = sum::UFUNC.reduce(&kernel).axis(axis);
            assert_eq!(passes_of(&sums.lazy().explain()), (1, 0));
            assert_same(
                &*sums.run()?,
                &*sum::UFUNC.reduce(kernel.run()?).axis(axis).run()?,
                format_args!("axis {axis}"),
            );
        }
        Ok(())
    })
}

#[test]
fn softmax_and_layer_norm_read_their_input_once() -> Outcome {
    on_each_device(|device| {
        for shape in [[300, 700], [5, 20_000], [3000, 6]] {
            let (x, gain) = (matrix(device, shape), matrix(device, [1, shape[1]]));
            let rows = |ufunc: &'static ufunc_runtime::Ufunc, of: Expr<'_>| {
                ufunc.reduce(of).axis(-1).keepdims(true).run()
            };
            let total = |of| sum::UFUNC.reduce(of).axis(-1).keepdims(true).lazy();

            let e = exp::lazy(&x - larger::UFUNC.reduce(&x).axis(-1).keepdims(true).lazy());
            let softmax = &e / total(e.clone());
            assert_eq!(passes_of(&softmax.explain()), (1, 2), "{}", softmax.explain());
            let e = exp((&x - rows(larger::UFUNC, Expr::new(&x))?).run()?)?;
            assert_same(
                &*softmax.run()?,
                &*(&e / sum::UFUNC.reduce(&e).axis(-1).keepdims(true).run()?).run()?,
                format_args!("softmax"),
            );

            let centred = &x - total(Expr::new(&x)) / shape[1];
            let normed =
                &centred / sqrt::lazy(total(&centred * &centred) / shape[1] + 1e-5) * &gain;
            assert_eq!(passes_of(&normed.explain()).0, 1, "{}", normed.explain());
            let centred = (&x - (&rows(sum::UFUNC, Expr::new(&x))? / shape[1]).run()?).run()?;
            let spread = sqrt(&rows(sum::UFUNC, &centred * &centred)? / shape[1] + 1e-5)?;
            assert_same(
                &*normed.run()?,
                &*(&centred / spread * &gain).run()?,
                format_args!("layer norm"),
            );
        }
        Ok(())
    })
}

#[test]
fn a_small_operand_is_computed_before_it_is_broadcast() -> Outcome {
    let (x, row) = (matrix(&Device::cpu(), [300, 200]), matrix(&Device::cpu(), [1, 200]));
    let explanation = (&x * exp::lazy(&row)).explain();
    assert_eq!(passes_of(&explanation), (2, 1));
    assert!(
        explanation.contains("200 elements, from array 0 to temporary 0: exp"),
        "{explanation}"
    );
    Ok(())
}

#[test]
fn views_and_several_sums_need_no_temporary() -> Outcome {
    let u = matrix(&Device::cpu(), [40, 40]);
    let part = |rows: Slice| (&u * 2).slice([rows]);
    assert_eq!(passes_of(&(part((1..).into()) - part((..-1).into())).explain()), (1, 0));
    let mean_square =
        sum::UFUNC.reduce(&u * &u).all_axes().lazy() / larger::UFUNC.reduce(&u).all_axes().lazy();
    assert_eq!(passes_of(&mean_square.explain()), (2, 2));
    let counted = sum::UFUNC.reduce(sqrt::lazy(Arange::new(&[1 << 40], DType::U64))).lazy();
    assert_eq!(passes_of(&counted.explain()), (1, 0));
    Ok(())
}
