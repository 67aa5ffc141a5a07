//! Products of finite factors are never NaN, and are exact where a left fold is.

use ufunc_runtime::{Complex, DType, ufunc};

use crate::Outcome;
use crate::support::{array, assert_holds, on_each_device, vector};

ufunc!(
    #[types(T = [float, complex])]
    #[reduce(identity = 1, reorderable)]
    fn times<T>(a: T, b: T) -> T {
        a * b
    }
);

const DTYPES: [DType; 6] =
    [DType::F16, DType::BF16, DType::F32, DType::F64, DType::C64, DType::C128];

#[test]
fn a_zero_outweighs_any_finite_factors() -> Outcome {
    on_each_device(|device| {
        let counting = vector(device, &Vec::from_iter((0..1000).map(f64::from)));
        for dtype in DTYPES {
            let x = counting.astype(dtype)?;
            assert_holds(
                &*times::UFUNC.reduce(&x).run()?.astype(DType::C128)?,
                &[],
                &[Complex::new(0.0, 0.0)],
            );
            assert_holds(
                &*times::UFUNC.accumulate(&x).run()?.astype(DType::F64)?,
                &[1000],
                &[0.0; 1000],
            );
            let parts = times::UFUNC
                .reduceat(&x, &[0, 900, 0])
                .run()?
                .astype(DType::F64)?
                .to_vec::<f64>()?;
            assert_eq!(
                parts,
                [0.0, counting.astype(dtype)?.astype(DType::F64)?.to_vec::<f64>()?[900], 0.0]
            );
        }
        Ok(())
    })
}

#[test]
fn factors_that_cancel_in_turn_cancel() -> Outcome {
    on_each_device(|device| {
        for dtype in DTYPES {
            let x = vector(device, &[256.0, 1.0 / 256.0].repeat(20_000)).astype(dtype)?;
            assert_holds(
                &*times::UFUNC.reduce(&x).initial(3).run()?.astype(DType::F64)?,
                &[],
                &[3.0],
            );
            let running = times::UFUNC.accumulate(&x).run()?.astype(DType::F64)?;
            assert_holds(&running, &[40_000], &[256.0, 1.0].repeat(20_000));
        }
        let turns =
            vector(device, &[Complex::new(0.0_f32, 1e30), Complex::new(0.0, -1e-30)].repeat(64));
        let product = times::UFUNC.reduce(&turns).run()?.to_vec::<Complex<f32>>()?[0];
        assert!((product - 1.0).norm() < 1e-5, "{product}");
        Ok(())
    })
}

#[test]
fn extremes_and_masks_give_what_a_left_fold_does() -> Outcome {
    on_each_device(|device| {
        let (huge, tiny, infinity) = (f32::MAX, f32::from_bits(1), f32::INFINITY);
        let rows = [
            [huge, huge, -1.0],
            [tiny, 4.0, 1.0],
            [tiny, tiny, 1.0],
            [infinity, tiny, 0.5],
            [huge, 0.5, 2.0],
        ];
        let x = array(device, rows.as_flattened(), &[5, 3]);
        let expected = rows.map(|[a, b, c]| a * b * c);
        assert_holds(&*times::UFUNC.reduce(&x).axis(1).run()?, &[5], &expected);
        let mask = vector(device, &[true, false, true]);
        for initial in [1.0, 0.5] {
            let found = times::UFUNC.reduce(&x).axis(1).mask(&mask).initial(initial).run()?;
            assert_holds(
                &found,
                &[5],
                &rows.map(|[a, _, c]| (f64::from(a) * f64::from(c) * initial) as f32),
            );
        }
        let undefined = times::UFUNC.reduce(vector(device, &[infinity, 0.0])).run()?;
        assert!(undefined.to_vec::<f32>()?[0].is_nan());
        Ok(())
    })
}
