//! Functions that treat a number otherwise than an array of it.

use ufunc_tests::values;
use ufuncs::{
    Array, ArrayView, Complex, DType, Device, Error, Scalar, less, logical_and, logical_or,
    logical_xor, positive, power, reciprocal, sqrt, square,
};

#[test]
fn a_number_as_exponent_gives_the_bits_of_its_own_function() -> Result<(), Error> {
    let mut rng = fastrand::Rng::with_seed(2);
    let mut samples = Vec::from_iter((0..2000).map(|_| 200.0 * rng.f64() - 50.0));
    samples.extend([0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]);
    // As printed, NaN equals NaN and the sign of zero counts.
    let printed = |array: &Array| format!("{:?}", values(array));
    for device in [Device::cpu()].into_iter().chain(ufunc_tests::gpu()) {
        for dtype in [DType::F16, DType::F32, DType::F64, DType::C64] {
            let x = ArrayView::from(&samples[..]).astype(dtype)?.to_device(&device)?;
            assert_eq!(printed(&power(&x, 2)?), printed(&square(&x)?));
            assert_eq!(printed(&power(&x, 0.5)?), printed(&sqrt(&x)?));
            assert_eq!(printed(&power(&x, Scalar::typed(-1_i8))?), printed(&reciprocal(&x)?));
            let mut updated = positive(&x)?;
            power::assign(&mut updated, 2.0)?;
            assert_eq!(printed(&updated), printed(&square(&x)?));
        }
        assert_eq!(device.fallback_count(), 0, "{device} fell back");
    }

    assert_eq!(power(&[f64::NEG_INFINITY], &[0.5])?.to_vec::<f64>()?, [f64::INFINITY]);
    assert_eq!(power(&[4_i32], 0.5)?.to_vec::<f64>()?, [2.0]);
    assert_eq!(power(&[4_i32, -1], -1)?.to_vec::<i32>()?, [0, -1]);
    assert_eq!(power(&[20_u8], 2)?.to_vec::<u8>()?, [144]);
    assert_eq!(power(2, &[3.0_f32])?.to_vec::<f32>()?, [8.0]);
    let mut target = [f32::NEG_INFINITY];
    power::UFUNC.at(&mut target, &[0]).values(0.5).run()?;
    assert!(target[0].is_nan());
    Ok(())
}

#[test]
fn a_tiny_number_is_true() -> Result<(), Error> {
    for dtype in [DType::F16, DType::BF16, DType::F32, DType::C64] {
        let x = ArrayView::from(&[0, 1][..]).astype(dtype)?;
        for tiny in [Scalar::from(1e-60), Complex::new(0.0, -5e-324).into()] {
            assert_eq!(logical_and(&x, tiny)?.to_vec::<bool>()?, [false, true]);
            assert_eq!(logical_or(tiny, &x)?.to_vec::<bool>()?, [true, true]);
            assert_eq!(logical_xor(&x, tiny)?.to_vec::<bool>()?, [true, false]);
        }
        // A comparison rounds it, as NumPy's does.
        assert_eq!(less(&x, 1e-60)?.to_vec::<bool>()?, [false, false]);
    }
    Ok(())
}
