//! The devices under test, and ways to get values to and from them.

use std::io::{Write, stderr};
use std::sync::{LazyLock, Mutex};

use ufunc_runtime::{Array, ArrayRef, ArrayView, Device, Element, Error, set_num_threads};

use crate::Outcome;

/// The CPU, and the GPU if there is one.
pub fn devices() -> &'static [Device] {
    static DEVICES: LazyLock<Vec<Device>> = LazyLock::new(|| match Device::gpu() {
        Ok(gpu) => vec![Device::cpu(), gpu],
        Err(Error::NoGpu) if std::env::var("UFUNC_REQUIRE_GPU").as_deref() != Ok("1") => {
            // Unlike `eprintln!`, this is not hidden when the test passes.
            _ = writeln!(stderr(), "skipped the GPU tests: there is no adapter");
            vec![Device::cpu()]
        }
        Err(error) => panic!("{error}"),
    });
    &DEVICES
}

/// Runs `test` on each device, none of which may fall back.
pub fn on_each_device(test: impl Fn(&Device) -> Outcome) -> Outcome {
    for device in devices() {
        test(device)?;
        assert_eq!(device.fallback_count(), 0, "{device} fell back");
    }
    Ok(())
}

/// Runs `work` with up to `count` threads. The number belongs to the process, so tests take turns.
pub fn with_threads<R>(count: usize, work: impl FnOnce() -> R) -> R {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    set_num_threads(count);
    let result = work();
    set_num_threads(0);
    result
}

pub fn array<T: Element>(device: &Device, values: &[T], shape: &[usize]) -> Array {
    ArrayView::from_slice(values, shape).and_then(|view| view.to_device(device)).unwrap()
}

pub fn vector<T: Element>(device: &Device, values: &[T]) -> Array {
    array(device, values, &[values.len()])
}

/// Checks the dtype, shape and elements of `found`.
#[track_caller]
pub fn assert_holds<T: Element + PartialEq + std::fmt::Debug>(
    found: &ArrayRef,
    shape: &[usize],
    values: &[T],
) {
    assert_eq!((found.dtype(), found.shape()), (T::DTYPE, shape), "on {}", found.device());
    assert_eq!(found.to_vec::<T>().unwrap(), values, "on {}", found.device());
}
