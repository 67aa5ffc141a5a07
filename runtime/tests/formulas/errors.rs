//! Mistakes come from `run`, name their step, and leave outputs alone.

use ufunc_runtime::{Arange, DType, Device, Error, Expr, Out};

use crate::Outcome;
use crate::support::{assert_holds, devices, on_each_device, vector};
use crate::ufuncs::{exp, larger, look_up, recode, smooth, sum};

#[test]
fn each_mistake_names_its_step() -> Outcome {
    on_each_device(|device| {
        let (a, short, bytes) = (
            vector(device, &[1.0_f32, 2.0, 3.0]),
            vector(device, &[1.0_f32, 2.0]),
            vector(device, &[1_u8]),
        );
        let wide = vector(device, &[1_u16, 300]);
        let mistakes = [
            (
                &a * &short,
                "multiply: operands could not be broadcast together with shapes [[3], [2]]",
            ),
            (&a & 1, "bitwise_and: argument `a` has dtype float32"),
            (&bytes + 300, "add: 300 is out of range for uint8"),
            (sum::UFUNC.reduce(&a).axis(2).lazy(), "sum: axis 2 is out of bounds"),
            (
                larger::UFUNC.reduce(Expr::new(&a).slice([..0])).lazy(),
                "larger: reducing an empty axis",
            ),
            (
                smooth::with(&a, &a).param("speed", 1).run_lazy(),
                "smooth: no parameter is called `speed`",
            ),
            (exp::with(&a).mask(true).run_lazy(), "exp: a step of a formula takes no mask"),
            (
                look_up::lazy(&a, (&a + 1).insert_axis(0)),
                "look_up: parameter `table` must have one axis",
            ),
            (recode::lazy(&bytes, &wide), "recode: 300 is out of range for uint8"),
            (recode::lazy(&bytes, &wide + 1), "recode: cannot cast the computed table `table`"),
            (Expr::new(&a).reshape(&[2, -1]), "reshape: cannot reshape [3]"),
            (Expr::new(&a).index_axis(0, 3), "index: index 3 is out of bounds"),
            (
                Expr::from(Arange::new(&[3], DType::U8).start(254)),
                "Arange: 256 is out of range for uint8",
            ),
            (Expr::new(Out(1)), "Expr: `Out(1)` reads output 1"),
        ];
        let mut out = vector(device, &[7.0_f32; 3]);
        for (mistake, start) in mistakes {
            let formula = exp::lazy(&a) + mistake;
            let message = formula.run_into(&mut out).unwrap_err().to_string();
            assert!(message.starts_with(start), "{message}");
            assert_eq!(formula.explain(), format!("error: {message}"));
        }
        assert!(matches!((&short + 1).run_into(&mut out), Err(Error::OutputShape { .. })));
        assert!(matches!((&a + 1).astype(DType::C64).run_into(&mut out), Err(Error::Cast { .. })));
        assert!(matches!(
            sum::UFUNC.reduce(&a + 1).run_into(&mut out),
            Err(Error::OutputShape { .. })
        ));
        assert_holds(&out, &[3], &[7.0_f32; 3]);
        Ok(())
    })
}

#[test]
fn devices_do_not_mix() {
    for device in &devices()[1..] {
        let (here, there) = (vector(&Device::cpu(), &[1]), vector(device, &[1]));
        assert!(matches!((&here + &there).run(), Err(Error::MixedDevices(..))));
        assert!(matches!((&here + 1).device(device).run(), Err(Error::MixedDevices(..))));
    }
}

#[cfg(feature = "gpu")]
#[test]
fn a_pass_falls_back_unless_it_is_strict() -> Outcome {
    if devices().len() > 1 {
        let device = ufunc_runtime::GpuOptions::new().without_f64().open()?;
        let x = crate::support::array(&device, &[1.0, 3.0, 2.0, 6.0], &[2, 2]);
        let shares = &x / sum::UFUNC.reduce(&x).axis(1).keepdims(true).lazy();
        assert!(matches!(shares.clone().strict().run(), Err(Error::Unsupported { .. })));
        assert_holds(&*shares.run()?, &[2, 2], &[0.25, 0.75, 0.25, 0.75]);
        assert_eq!(device.fallback_count(), 2);
    }
    Ok(())
}
