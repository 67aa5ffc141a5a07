//! Events, ordering and threads.

use std::thread;

use ufunc_runtime::{Array, DType, Device};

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
