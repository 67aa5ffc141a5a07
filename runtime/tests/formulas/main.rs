//! Formulas on every device, against their separate calls.

mod errors;
mod operands;
mod passes;
mod random;
mod size;
mod stores;
#[path = "../methods/support.rs"]
#[allow(dead_code, reason = "the methods' tests use the rest")]
mod support;
mod ufuncs;

use ufunc_runtime::{ArrayRef, Complex, DType, Device};

type Outcome = Result<(), ufunc_runtime::Error>;

/// How many random cases to run on `device`. A software driver takes seconds to compile each.
fn cases(device: &Device, on_hardware: u64) -> u64 {
    match device.gpu_info() {
        None => 2000,
        Some(info) if info.is_hardware => on_hardware,
        Some(_) => on_hardware / 10,
    }
}

/// Checks dtype, shape and bits, but for the sign and payload of a NaN.
#[track_caller]
fn assert_same(found: &ArrayRef, expected: &ArrayRef, what: std::fmt::Arguments<'_>) {
    assert_eq!((found.dtype(), found.shape()), (expected.dtype(), expected.shape()), "{what}");
    let bits = |array: &ArrayRef| {
        let array = array.to_device(&Device::cpu()).unwrap();
        let canonical = |x: f64| if x.is_nan() { u64::MAX } else { x.to_bits() };
        let values = array.astype(DType::C128).unwrap().to_vec::<Complex<f64>>().unwrap();
        let integers = array.astype(DType::I64).unwrap().to_vec::<i64>().unwrap();
        Vec::from_iter(values.into_iter().map(|z| [z.re, z.im].map(canonical)).zip(integers))
    };
    assert!(bits(found) == bits(expected), "{what}\nfound {found:?}\nexpected {expected:?}");
}

/// The numbers of passes and of temporaries that an explanation starts with.
#[track_caller]
fn passes_of(explanation: &str) -> (usize, usize) {
    let mut numbers = explanation.split([' ', '\n']).filter_map(|word| word.parse().ok());
    numbers.next().zip(numbers.next()).unwrap_or_else(|| panic!("{explanation}"))
}
