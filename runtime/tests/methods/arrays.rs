//! Making, cloning, printing and copying arrays, on every device.

use ufunc_runtime::{Array, Complex, DType, Device, Error, Slice};

use crate::Outcome;
use crate::support::{array, assert_holds, devices, on_each_device, vector};

#[test]
fn full_linspace_and_item_follow_numpy() -> Outcome {
    on_each_device(|device| {
        assert_holds(&*Array::full(&[2, 1], 2.9, DType::I8, device)?, &[2, 1], &[2_i8, 2]);
        assert!(matches!(Array::full(&[1], 300, DType::U8, device), Err(Error::OutOfRange { .. })));
        assert_eq!(Array::full(&[1, 1], 0.1, DType::F64, device)?.item::<f64>()?, 0.1);
        assert!(matches!(vector(device, &[1, 2]).item::<i32>(), Err(Error::Shape(_))));
        assert_holds(
            &*Array::linspace(0.0, 0.3, 4, DType::F64, device)?,
            &[4],
            &[0.0, 0.09999999999999999, 0.19999999999999998, 0.3],
        );
        assert_holds(&*Array::linspace(-1.0, 1.0, 4, DType::I32, device)?, &[4], &[-1, -1, 0, 1]);
        assert_holds(&*Array::linspace(2.0, 3.0, 1, DType::F32, device)?, &[1], &[2.0_f32]);
        assert_holds::<f32>(&*Array::linspace(2.0, 3.0, 0, DType::F32, device)?, &[0], &[]);
        Ok(())
    })
}

#[test]
fn arrays_print_their_values() -> Outcome {
    on_each_device(|device| {
        let matrix = array(device, &[1.0_f32, -2.5, 1e30, 0.125], &[2, 2]);
        assert_eq!(matrix.to_string(), "[[  1.0,  -2.5],\n [ 1e30, 0.125]]");
        assert_eq!(format!("{:.1}", matrix.index_axis(0, 0)?), "[1.0, -2.5]");
        assert!(
            format!("{:?}", matrix.transpose()).ends_with("values: [[1.0, 1e30], [-2.5, 0.125]] }")
        );
        let long = vector(device, &Vec::from_iter(0..2000_i16));
        assert_eq!(
            long.slice([Slice::ALL.step(-1)])?.to_string(),
            "[1999, 1998, 1997, ..., 2, 1, 0]"
        );
        assert_eq!(array(device, &[Complex::new(1.0, -2.0)], &[]).to_string(), "1.0-2.0i");
        assert_eq!(array::<bool>(device, &[], &[3, 0]).to_string(), "[]");
        Ok(())
    })
}

#[test]
fn a_clone_is_a_copy() -> Outcome {
    on_each_device(|device| {
        let mut original = vector(device, &[1, 2]);
        let clone = original.clone();
        vector(device, &[0]).copy_into(&mut original)?;
        assert_holds(&original, &[2], &[0, 0]);
        assert_holds(&clone, &[2], &[1, 2]);
        Ok(())
    })
}

#[cfg(feature = "gpu")]
#[test]
fn a_clone_that_does_not_fit_fails_when_it_is_used() -> Outcome {
    if devices().len() > 1 {
        let device = ufunc_runtime::GpuOptions::new().memory_limit(3 << 20).open()?;
        let original = Array::zeros(&[2 << 20], DType::U8, &device)?;
        let mut clone = original.clone();
        assert!(matches!(clone.to_vec::<u8>(), Err(Error::OutOfMemory { .. })));
        assert!(matches!(original.copy_into(&mut clone), Err(Error::OutOfMemory { .. })));
    }
    Ok(())
}

#[test]
fn elements_copy_into_arrays_and_slices_on_any_device() -> Outcome {
    for (from, to) in devices().iter().flat_map(|from| devices().iter().map(move |to| (from, to))) {
        let (source, mut target) =
            (vector(from, &[1_u8, 2, 3]), Array::zeros(&[3, 3], DType::F32, to)?);
        source.copy_into(target.view_mut().transpose().slice([1..])?)?;
        assert_holds(&target, &[3, 3], &[0.0_f32, 1.0, 1.0, 0.0, 2.0, 2.0, 0.0, 3.0, 3.0]);
        let mut bytes = [9_u8; 4];
        source.slice([Slice::ALL.step(-1)])?.copy_into(&mut bytes[..3])?;
        assert!(matches!(source.copy_into(&mut bytes), Err(Error::Shape(_))));
        assert!(matches!(
            target.index_axis(0, 0)?.copy_into(&mut bytes[..3]),
            Err(Error::Cast { .. })
        ));
        assert_eq!(bytes, [3, 2, 1, 9]);
    }
    Ok(())
}

#[test]
fn axes_and_bounds_count_from_the_end() -> Outcome {
    let mut a = array(&Device::cpu(), &[1, 2, 3, 4, 5, 6], &[1, 2, 3]);
    assert_holds(&*a.permute_dims(&[-1, 0, -2])?, &[3, 1, 2], &[1, 4, 2, 5, 3, 6]);
    assert_holds(&a.along(-2).unstack()?[1], &[1, 3], &[4, 5, 6]);
    assert!(matches!(a.along(-4).index(0), Err(Error::Axis { axis: -4, .. })));
    assert!(matches!(a.along(-1).split_at(-4), Err(Error::Index { index: -4, .. })));
    let (first, last) = a.view_mut().along(-1).split_at(-1)?;
    last.copy_into(first)?;
    assert_holds(&a, &[1, 2, 3], &[3, 3, 3, 6, 6, 6]);
    Ok(())
}
