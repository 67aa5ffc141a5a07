//! A device's failures reach the caller as errors.

use ufunc_runtime::{Array, DType, Device, Error, GpuOptions, Slice};

use crate::support::{count_to, open, sum};

#[test]
fn a_lost_device_gives_errors() {
    for adopted in [false, true] {
        let Some(owner) = open(GpuOptions::new().without_f64()) else { return };
        let (raw, queue) = owner.wgpu().unwrap();
        let device = if adopted {
            Device::from_wgpu(raw.clone(), queue.clone()).unwrap()
        } else {
            owner.clone()
        };
        let array = sum(Array::zeros(&[100], DType::F32, &device).unwrap(), 1.0).unwrap();
        raw.destroy();

        assert!(matches!(array.to_vec::<f32>(), Err(Error::Device { .. })));
        assert!(matches!(sum(&array, 1.0), Err(Error::Device { .. })));
        assert!(matches!(device.synchronize(), Err(Error::Device { .. })));
        assert!(matches!(Array::zeros(&[1], DType::U8, &device), Err(Error::Device { .. })));
    }
}

#[test]
fn a_destroyed_buffer_gives_an_error_rather_than_stale_values() {
    let Some(device) = open(GpuOptions::new().without_f64()) else { return };
    let array = Array::zeros(&[100], DType::F32, &device).unwrap();
    array.wgpu_buffer().unwrap().0.destroy();
    let outcome = sum(&array, 1.0).and_then(|result| result.to_vec::<f32>());
    assert!(matches!(outcome, Err(Error::Device { .. })), "{outcome:?}");
}

/// Mesa's software driver ends loops after 65,535 iterations; others run them to their end.
#[test]
fn a_loop_that_is_cut_short_never_passes_as_a_result() {
    for options in [GpuOptions::new(), GpuOptions::new().without_spirv()] {
        let Some(device) = open(options.without_f64()) else { return };
        let limits =
            Array::from_vec(vec![5, 200_000_u32], &[2]).unwrap().to_device(&device).unwrap();
        let mut states = count_to(&limits).unwrap();
        match device.synchronize() {
            Ok(()) => {
                assert_eq!(states.to_vec::<u32>().unwrap(), [5, 200_000].map(count_to::scalar))
            }
            Err(error) => {
                assert!(error.to_string().contains("ended a loop"), "{error}");
                count_to::with(9).run_into(states.view_mut().slice([..1]).unwrap()).unwrap();
                let derived = states.astype(DType::F32).unwrap().astype(DType::U32).unwrap();
                let reversed = states.slice([Slice::ALL.step(-1)]).unwrap();
                for spoiled in [states.view(), derived.view(), reversed] {
                    assert_eq!(spoiled.to_vec::<u32>(), Err(error.clone()));
                }
            }
        }
        // The device carries on.
        assert_eq!(limits.to_vec::<u32>().unwrap(), [5, 200_000]);
        drop(states);
        let states = count_to(limits.slice([..1]).unwrap()).unwrap();
        assert_eq!(states.to_vec::<u32>().unwrap(), [count_to::scalar(5)]);
        assert_eq!(device.fallback_count(), 0);
    }
}

/// Mesa's software driver would ignore the deepest of these branches.
#[test]
fn a_long_chain_of_early_returns_gives_right_values() {
    macro_rules! staircase {
        ($($step:literal)*) => {
            ufunc_runtime::ufunc!(
                #[types]
                fn staircase(x: u32) -> u32 {
                    $(if x == $step { return 3 * $step + 1; })*
                    0
                }
            );
        };
    }
    staircase!(
        0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29
        30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59
        60 61 62 63 64 65 66 67 68 69 70 71 72 73 74 75 76 77 78 79 80 81 82 83 84 85 86 87 88 89
    );
    let Some(device) = open(GpuOptions::new().without_f64()) else { return };
    let x = Array::from_vec(Vec::from_iter(0..90_u32), &[90]).unwrap().to_device(&device).unwrap();
    let found = staircase(&x).unwrap().to_vec::<u32>().unwrap();
    assert_eq!(found, Vec::from_iter((0..90).map(|step| 3 * step + 1)));
    assert_eq!(device.fallback_count(), u64::from(!device.gpu_info().unwrap().is_hardware));
}
