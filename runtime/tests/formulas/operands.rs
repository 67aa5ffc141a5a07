//! Operators, and formulas, owned arrays and `Arange`s as operands of ordinary calls.

use ufunc_runtime::{Arange, Array, Complex, DType, Element, Error, Expr};

use crate::Outcome;
use crate::support::{assert_holds, on_each_device, vector};
use crate::ufuncs::{less, look_up, sqrt, sum};

#[test]
fn operators_are_those_of_numpy() -> Outcome {
    on_each_device(|device| {
        let (a, b) = (vector(device, &[7, -7]), vector(device, &[2, 2]));
        let all = [
            &a + &b,
            &a - 1,
            2_i32 * a.view(),
            &a % &b,
            -&a,
            !&a,
            &a & 3,
            8_u8 | &b,
            &a ^ &b,
            &a << &b,
            &a >> 1,
        ];
        let expected = [
            [9, -5],
            [6, -8],
            [14, -14],
            [1, 1],
            [-7, 7],
            [-8, 6],
            [3, 1],
            [10, 10],
            [5, -5],
            [28, -28],
            [3, -4],
        ];
        for (found, expected) in Expr::run_all(all)?.iter().zip(expected) {
            assert_holds(found, &[2], &expected);
        }
        assert_holds(&*(&a / &b).run()?, &[2], &[3.5, -3.5]);
        let turned = (Complex::<f64>::I * Expr::new(&a).astype(DType::F32)).run()?;
        assert_holds(&turned, &[2], &[Complex::new(0.0_f32, 7.0), Complex::new(0.0, -7.0)]);
        Ok(())
    })
}

#[test]
fn calls_and_methods_take_formulas_and_owned_arrays() -> Outcome {
    on_each_device(|device| {
        let a = vector(device, &[1.0_f32, 2.0, 3.0]);
        assert_holds(&*sqrt(sum(&a * &a, 0)?)?, &[3], &[1.0_f32, 2.0, 3.0]);
        assert_holds(
            &*sqrt::with(&a * &a).mask(less::lazy(&a, 3)).run()?,
            &[3],
            &[1.0_f32, 2.0, 0.0],
        );
        assert_holds(&*look_up(&a, &a * 10)?, &[3], &[19.0_f32, 28.0, 27.0]);
        assert_holds(&*sum::UFUNC.accumulate(&a + 1).run()?, &[3], &[2.0_f32, 5.0, 9.0]);
        assert_holds(
            &*sum::UFUNC.reduceat(&a + 1, Arange::new(&[2], DType::I64)).run()?,
            &[2],
            &[2.0_f32, 7.0],
        );
        assert_holds(
            &*sum::UFUNC.outer(a.clone(), (&a * 10).slice([..1])).run()?,
            &[3, 1],
            &[11.0_f32, 12.0, 13.0],
        );
        assert_eq!(sum::UFUNC.call([(&a + 1).into(), 1.into()]).resolve()?.outputs(), [DType::F32]);
        let mut target = a.clone();
        sum::UFUNC.at(&mut target, Arange::new(&[3], DType::U8)).values(-&a).run()?;
        assert_holds(&target, &[3], &[0.0_f32; 3]);
        Ok(())
    })
}

#[test]
fn an_arange_counts_in_row_major_order_on_any_device() -> Outcome {
    on_each_device(|device| {
        let counted = |arange: Arange| Expr::from(arange).device(device);
        assert_holds(
            &*counted(Arange::new(&[2, 2], DType::I8).start(-2)).transpose().run()?,
            &[2, 2],
            &[-2_i8, 0, -1, 1],
        );
        let far = u64::from(u32::MAX);
        assert_holds(
            &*counted(Arange::new(&[2], DType::U64).start(far)).run()?,
            &[2],
            &[far, far + 1],
        );
        let rounded = counted(Arange::new(&[2], DType::F16).start(2048)).astype(DType::F64);
        assert_holds(&*rounded.run()?, &[2], &[2048.0, 2048.0]);
        let column = crate::support::array(device, &[10, 20], &[2, 1]);
        assert_holds(&*sum(&column, Arange::new(&[2], DType::I32))?, &[2, 2], &[10, 11, 20, 21]);
        let total = sum::UFUNC.reduce(counted(Arange::new(&[100_000], DType::I32))).run()?;
        assert_holds(&total, &[], &[4_999_950_000_i64]);
        assert_eq!(total.device(), *device);
        Ok(())
    })
}

#[test]
fn a_generic_number_is_weak() -> Outcome {
    fn shifted<T: Element>(array: &Array, by: T) -> Result<Array, Error> {
        sum(array + by, by)
    }
    assert_holds(&*shifted(&Array::from_vec(vec![1.0_f32], &[1])?, 0.5_f64)?, &[1], &[2.0_f32]);
    Ok(())
}
