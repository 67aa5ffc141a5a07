//! Devices with low limits or few features give the same results.

use fastrand::Rng;
use ufunc_runtime::{Array, DType, Device, Error, GpuOptions, Slice, fallback_count, ufunc, wgpu};

use crate::layouts::check_random_call;
use crate::support::{assert_same, minimal, open, random, sum};

ufunc!(
    #[types]
    fn wide(
        a: u8,
        b: u8,
        c: u8,
        d: u8,
        e: u8,
        f: u8,
        g: u8,
        h: u8,
        #[param] table: &[u8],
    ) -> (u8, u8) {
        (a + b + c + d, table[(e + f + g + h) as usize])
    }
);

fn cramped() -> Option<Device> {
    open(GpuOptions::new().limits(wgpu::Limits {
        max_buffer_size: 16 << 20,
        max_storage_buffer_binding_size: 256 << 10,
        max_compute_workgroups_per_dimension: 32,
        max_compute_invocations_per_workgroup: 64,
        ..wgpu::Limits::defaults()
    }))
}

#[test]
fn launches_are_split_at_binding_and_workgroup_limits() {
    let Some(device) = cramped() else { return };
    let mut rng = Rng::with_seed(13);
    for (shape, dtype) in [
        (&[300_007][..], DType::U8),
        (&[70_001], DType::F64),
        (&[300, 272], DType::F32),
        (&[3, 40_000], DType::I16),
    ] {
        for _ in 0..3 {
            check_random_call(&device, &mut rng, shape, [dtype; 3], true);
        }
    }
}

#[test]
fn an_array_past_the_buffer_limit_is_refused() {
    let Some(device) = cramped() else { return };
    let error = Array::zeros(&[(4 << 20) + 1], DType::F32, &device).unwrap_err();
    assert!(error.to_string().contains("largest buffer holds 16777216"), "{error}");
    assert!(Array::zeros(&[4 << 20], DType::F32, &device).is_ok());
}

#[test]
fn every_dtype_is_stored_and_copied_without_wide_types() {
    let Some(device) = open(minimal()) else { return };
    for &dtype in DType::ALL {
        let array = random(&mut Rng::with_seed(14), dtype, &[7, 9]);
        let stored = array.to_device(&device).unwrap();
        let slices = [Slice::ALL.step(-2), Slice::from(1..)];
        assert_same(&stored.slice(slices).unwrap(), &array.slice(slices).unwrap(), dtype);
        assert_same(&stored.index_axis(0, 1).unwrap(), &array.index_axis(0, 1).unwrap(), dtype);
    }
    assert_eq!(device.fallback_count(), 0);
}

#[test]
fn wide_types_fall_back_and_are_counted() {
    use DType::{C64, C128, F16, F32, F64, I8, I64, U64};
    let Some(device) = open(minimal()) else { return };
    let mut rng = Rng::with_seed(15);
    for dtypes in [[F32; 3], [C64; 3], [I8, F16, F32]] {
        check_random_call(&device, &mut rng, &[5, 7], dtypes, true);
    }
    let before = fallback_count();
    let cases = [[F64; 3], [I64; 3], [C128; 3], [F32, F32, F64], [I8, U64, I8]];
    for dtypes in cases.repeat(4) {
        check_random_call(&device, &mut rng, &[5, 7], dtypes, false);
    }
    assert_eq!(device.fallback_count(), 20);
    assert!(fallback_count() >= before + 20);
}

#[test]
fn a_strict_call_writes_nothing_instead() {
    let Some(device) = open(GpuOptions::new().without_f64()) else { return };
    let mut out = Array::zeros(&[3], DType::F64, &device).unwrap();
    let error = sum::with(1.0, 2.0).strict().run_into(&mut out).unwrap_err();
    assert!(
        matches!(error, Error::Unsupported { ufunc: "sum", reason: "it has no f64", .. }),
        "{error}"
    );
    assert_eq!((out.to_vec::<f64>().unwrap(), device.fallback_count()), (vec![0.0; 3], 0));
}

#[test]
fn too_many_bindings_fall_back() {
    let Some(device) = open(GpuOptions::new().webgpu_limits()) else { return };
    let array = random(&mut Rng::with_seed(16), DType::U8, &[9, 255]);
    let [found, expected] = [&device, &Device::cpu()].map(|device| {
        // Views of one array would share a binding.
        let row = |index| array.index_axis(0, index).unwrap().to_device(device).unwrap();
        let [a, b, c, d, e, f, g, h, table] = [0, 1, 2, 3, 4, 5, 6, 7, 8].map(row);
        wide(&a, &b, &c, &d, &e, &f, &g, &h, &table).unwrap()
    });
    assert_same(&found.0, &expected.0, "the sum");
    assert_same(&found.1, &expected.1, "the lookup");
    assert_eq!(device.fallback_count(), 1);
}
