//! Transfers and the buffer pool.

use fastrand::Rng;
use ufunc_runtime::{Array, DType, Error, GpuOptions};

use crate::support::{full, open, plain, random, sum};

#[test]
fn transfers_of_any_size_and_offset_round_trip() {
    let (Some(device), Some(other)) = (full(), plain()) else { return };
    for len in [0, 1, 5, 32 << 10, (32 << 10) + 1, (66 << 20) + 3] {
        let array = random(&mut Rng::with_seed(17), DType::U8, &[len.min(4099)]);
        let mut bytes = array.to_vec::<u8>().unwrap().repeat(len / 4099 + 1);
        bytes.truncate(len);
        let stored = Array::from_vec(bytes.clone(), &[len]).unwrap().to_device(&device).unwrap();
        let start = len.min(3);
        let tail = stored.slice_axis(0, start..).unwrap();
        assert!(tail.to_vec::<u8>().unwrap() == bytes[start..], "{len} bytes");
        assert!(
            tail.to_device(&other).unwrap().to_vec::<u8>().unwrap() == bytes[start..],
            "{len} bytes"
        );
    }
}

#[test]
fn recycled_buffers_are_zeroed_when_asked() {
    let Some(device) = open(GpuOptions::new()) else { return };
    drop(Array::from_vec(vec![7_u8; 1001], &[1001]).unwrap().to_device(&device).unwrap());
    assert_eq!(device.memory_use().unwrap().cached, 1024);
    let zeros = Array::zeros(&[1001], DType::U8, &device).unwrap();
    assert_eq!(device.memory_use().unwrap().cached, 0);
    assert_eq!(zeros.to_vec::<u8>().unwrap(), [0; 1001]);
}

#[test]
fn many_calls_on_dropped_arrays_leave_memory_flat() {
    let Some(device) = open(GpuOptions::new()) else { return };
    let reserved = || {
        device
            .wgpu()
            .unwrap()
            .0
            .generate_allocator_report()
            .map(|report| report.total_allocated_bytes)
    };
    let mut total = Array::zeros(&[256], DType::I32, &device).unwrap();
    let mut count_up = |calls| {
        for _ in 0..calls {
            total = sum::with(&total, 1).strict().run().unwrap();
        }
        (total.to_vec::<i32>().unwrap()[255], device.memory_use().unwrap(), reserved())
    };
    let (_, pooled, allocated) = count_up(10);
    assert_eq!(count_up(20_000), (20_010, pooled, allocated));
}

#[test]
fn the_pool_gives_memory_back_under_pressure() {
    const LIMIT: u64 = 8 << 20;
    let Some(device) = open(GpuOptions::new().memory_limit(LIMIT)) else { return };
    let mebibytes = |count: usize| Array::zeros(&[count << 20], DType::U8, &device);
    for count in 1..=8 {
        sum::assign(&mut mebibytes(count).unwrap(), 1).unwrap();
        let used = device.memory_use().unwrap();
        assert!(used.in_use == 0 && used.cached <= LIMIT, "{used:?}");
    }
    let held = mebibytes(5).unwrap();
    assert!(matches!(mebibytes(4), Err(Error::OutOfMemory { .. })));
    drop(held);
    assert!(mebibytes(4).is_ok());

    device.release_memory();
    device.synchronize().unwrap();
    assert_eq!(device.memory_use().unwrap().cached, 0);
    if let Some(report) = device.wgpu().unwrap().0.generate_allocator_report() {
        assert!(report.total_allocated_bytes < 2 << 20, "{report:?}");
    }
}
