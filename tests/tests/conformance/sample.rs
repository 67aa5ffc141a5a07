//! The sample for slow drivers. The other tests cover it, so it runs only with `--ignored sample::`.

use pollster::block_on;
use ufunc_tests::sample;
use ufuncs::DType::{F32, F64, I64, U8};
use ufuncs::Device;

/// Shows what the probe finds.
struct Printer;

impl log::Log for Printer {
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.target().starts_with("ufunc_gpu")
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            println!("{}", record.args());
        }
    }

    fn flush(&self) {}
}

fn device() -> Device {
    if log::set_logger(&Printer).is_ok() {
        log::set_max_level(log::LevelFilter::Debug);
    }
    let device = Device::gpu().unwrap();
    let info = device.gpu_info().unwrap();
    assert!(info.same_bits, "{info:?}");
    println!("{info:?}");
    device
}

#[test]
#[ignore = "for drivers that are too slow for the other tests"]
fn catalog() {
    let device = device();
    for dtype in [F32, I64, F64, U8] {
        let start = std::time::Instant::now();
        let count = block_on(sample::catalog(&device, dtype)).unwrap();
        assert!(count > 0);
        println!("{count} loops of {dtype} in {:.1?}", start.elapsed());
    }
}

#[test]
#[ignore = "for drivers that are too slow for the other tests"]
fn methods() {
    let device = device();
    for dtype in [F32, F64] {
        assert!(block_on(sample::methods(&device, dtype)).unwrap() > 0);
    }
}
