//! Events, ordering and threads.

use std::thread;

use ufunc_runtime::{Array, DType, Device, GpuOptions, Slice};

use crate::support::{count_to, full, plain, sum};

/// Starts a call that takes a while, and returns its result with the value of each element.
fn start_work(device: &Device) -> (Array, u32) {
    let limits =
        Array::from_vec(vec![2000_u32; 1 << 14], &[1 << 14]).unwrap().to_device(device).unwrap();
    (count_to::with(&limits).strict().run().unwrap(), count_to::scalar(2000))
}

#[test]
fn events_can_be_waited_on_polled_and_awaited() {
    let Some(device) = full() else { return };
    let ways: [fn(ufunc_runtime::Event); 3] = [
        |event| event.wait().unwrap(),
        |event| {
            while !event.poll().unwrap() {
                thread::yield_now()
            }
        },
        |event| pollster::block_on(event).unwrap(),
    ];
    for finish in ways {
        let (result, expected) = start_work(&device);
        let event = device.record().unwrap();
        finish(event.clone());
        assert!(event.poll().unwrap());
        assert_eq!(result.to_vec::<u32>().unwrap()[123], expected);
    }
    assert!(Device::cpu().record().unwrap().poll().unwrap());
}

#[test]
fn devices_open_and_arrays_are_read_in_a_task_that_can_change_threads() {
    fn run(task: impl Future<Output = Result<(), ufunc_runtime::Error>> + Send) {
        pollster::block_on(task).unwrap()
    }
    if full().is_none() {
        return;
    }
    run(async {
        let device = GpuOptions::new().without_f64().without_spirv().open_async().await?;
        assert!(device.gpu_info().unwrap().same_bits);
        let (result, expected) = start_work(&device);
        assert_eq!(result.to_vec_async::<u32>().await?, [expected; 1 << 14]);
        assert!(result.to_vec_async::<f32>().await.is_err());

        let shared = Device::gpu_async().await?;
        assert_eq!(shared, Device::gpu()?);
        let bytes = Array::from_vec(Vec::from_iter(0..9_u8), &[9])?.to_device(&device)?;
        let moved = bytes.slice([Slice::from(3..)])?.to_device_async(&shared).await?;
        assert_eq!(moved.device(), shared);
        assert_eq!(moved.slice([Slice::ALL.step(-2)])?.to_vec_async::<u8>().await?, [8, 6, 4]);
        Ok(())
    });
}

#[test]
fn a_call_follows_an_event_of_another_device() {
    let Some(device) = full() else { return };
    let _pending = start_work(&device);
    let event = device.record().unwrap();
    sum::with(1, 2).after(&event).run().unwrap();
    assert!(event.poll().unwrap());
}

#[test]
fn eight_threads_share_a_device() {
    for device in [full(), plain()].into_iter().flatten() {
        let count = |step: i32| {
            let mut total = Array::zeros(&[300], DType::I32, &device).unwrap();
            for call in 1..=400 {
                let steps =
                    Array::from_vec(vec![step; 300], &[300]).unwrap().to_device(&device).unwrap();
                total = sum::with(&total, &steps).strict().run().unwrap();
                if call % 50 == 0 {
                    assert_eq!(total.to_vec::<i32>().unwrap(), [call * step; 300]);
                }
            }
        };
        thread::scope(|scope| (1..=8).for_each(|step| _ = scope.spawn(move || count(step))));
    }
}

#[test]
fn the_shared_device_is_one_device() {
    if full().is_some() {
        let shared = Device::gpu().unwrap();
        assert_eq!(shared, Device::gpu().unwrap());
        let expected = if shared.gpu_info().unwrap().is_hardware { shared } else { Device::cpu() };
        assert_eq!(Device::auto(), expected);
    }
}
