//! Runs a ufunc everywhere that it can run, and compares bits.

use std::io::Write;
use std::sync::{LazyLock, Mutex, Once, PoisonError};

use fastrand::Rng;
use runtime::{
    Array, Complex, CpuLevel, DType, Device, Element, Error, GpuOptions, Operand, Scalar, Ufunc,
};

/// Says what was skipped and why. Unlike `eprintln!`, it is not hidden when the test passes.
pub fn report_skipped(what: &str) {
    _ = writeln!(std::io::stderr(), "skipped {what}");
}

/// A one-dimensional array on the CPU.
pub fn column<T: Element>(values: impl IntoIterator<Item = T>) -> Array {
    let values: Vec<T> = values.into_iter().collect();
    let shape = [values.len()];
    Array::from_vec(values, &shape).unwrap()
}

/// Asserts that every CPU level and the GPU, with no fallback, give `expected`. Any NaN equals another.
#[track_caller]
pub fn assert_everywhere(ufunc: &'static Ufunc, inputs: &[Array], expected: &[Array]) {
    assert_everywhere_with(ufunc, inputs, &[], expected);
}

/// The same, with parameters set by name.
#[track_caller]
pub fn assert_everywhere_with(
    ufunc: &'static Ufunc,
    inputs: &[Array],
    params: &[(&str, Scalar)],
    expected: &[Array],
) {
    let mut outcomes = Vec::new();
    for &level in CpuLevel::supported() {
        runtime::set_cpu_level(level);
        outcomes.push((format!("{level:?}"), run(ufunc, inputs, params, &Device::cpu()).unwrap()));
    }
    if let Some(gpu) = if_any(Device::gpu()) {
        outcomes.push(("the GPU".to_owned(), run(ufunc, inputs, params, &gpu).unwrap()));
    }
    for (target, outputs) in outcomes {
        assert_eq!(outputs.len(), expected.len());
        for (at, (found, expected)) in outputs.iter().zip(expected).enumerate() {
            assert_eq!((found.dtype(), found.shape()), (expected.dtype(), expected.shape()));
            for (row, (found, expected)) in texts(found).iter().zip(&texts(expected)).enumerate() {
                let given =
                    || inputs.iter().map(|input| texts(input).swap_remove(row)).collect::<Vec<_>>();
                assert_eq!(
                    found,
                    expected,
                    "output {at} of {} on {target}, for {:?}",
                    ufunc.name(),
                    given()
                );
            }
        }
    }
}

/// The device, unless there is no adapter and none is required.
fn if_any(opened: Result<Device, Error>) -> Option<Device> {
    match opened {
        Err(Error::NoGpu) if std::env::var("UFUNC_REQUIRE_GPU").as_deref() != Ok("1") => {
            static REPORT: Once = Once::new();
            REPORT.call_once(|| report_skipped("the GPU tests: there is no adapter"));
            None
        }
        opened => Some(opened.unwrap()),
    }
}

/// Runs `test` on every CPU level, and on a GPU whose failures no other test can see.
pub fn on_each_device(test: impl Fn(&Device)) {
    static GPU: LazyLock<Mutex<Option<Device>>> =
        LazyLock::new(|| Mutex::new(if_any(GpuOptions::new().open())));
    for &level in CpuLevel::supported() {
        runtime::set_cpu_level(level);
        test(&Device::cpu());
    }
    if let Some(gpu) = &*GPU.lock().unwrap_or_else(PoisonError::into_inner) {
        test(gpu);
        assert_eq!(gpu.fallback_count(), 0);
    }
}

/// The ufunc and the text of the assertion that `outcome` is the failure of, if it is no success.
#[track_caller]
pub fn failure<T>(outcome: Result<T, Error>) -> Option<(&'static str, &'static str)> {
    outcome.err().map(|error| match error {
        Error::Assertion { ufunc, text, .. } => (ufunc, text),
        other => panic!("{other}"),
    })
}

/// Asserts that a call fails everywhere, by an assertion with one of `texts`.
#[track_caller]
pub fn assert_fails_everywhere(ufunc: &'static Ufunc, inputs: &[Array], texts: &[&str]) {
    on_each_device(|device| {
        let (name, text) = failure(run(ufunc, inputs, &[], device)).expect("the call fails");
        assert!(name == ufunc.name() && texts.contains(&text), "{name}: {text}, on {device}");
    });
}

/// Asserts that `run` gives `expected` on every CPU level and the GPU. Any NaN equals another.
#[track_caller]
pub fn assert_on_each_device<const N: usize>(
    run: impl Fn(&Device) -> Result<[Array; N], Error>,
    expected: [Array; N],
) {
    on_each_device(|device| {
        for (at, (found, expected)) in run(device).unwrap().iter().zip(&expected).enumerate() {
            let found = found.to_device(&Device::cpu()).unwrap();
            assert_eq!((found.dtype(), found.shape()), (expected.dtype(), expected.shape()));
            assert_eq!(texts(&found), texts(expected), "output {at} on {device}");
        }
    });
}

fn run(
    ufunc: &'static Ufunc,
    inputs: &[Array],
    params: &[(&str, Scalar)],
    device: &Device,
) -> Result<Vec<Array>, Error> {
    let inputs =
        inputs.iter().map(|input| input.to_device(device)).collect::<Result<Vec<_>, _>>()?;
    let call = ufunc.call(inputs.iter().map(Operand::from)).strict();
    let outputs = params.iter().fold(call, |call, &(name, value)| call.param(name, value)).run()?;
    outputs.iter().map(|output| output.to_device(&Device::cpu())).collect()
}

/// Debug text tells apart all values but NaNs, signed zeros included.
fn texts(array: &Array) -> Vec<String> {
    macro_rules! by_dtype {
        ($($dtype:ident: $element:ty),*) => {
            match array.dtype() {
                $(DType::$dtype => array.to_vec::<$element>().unwrap().iter().map(|x| format!("{x:?}")).collect(),)*
                other => panic!("no element type for {other}"),
            }
        };
    }
    by_dtype!(
        Bool: bool, I8: i8, U8: u8, I16: i16, U16: u16, I32: i32, U32: u32, I64: i64, U64: u64,
        F16: runtime::f16, BF16: runtime::bf16, F32: f32, F64: f64, C64: Complex<f32>, C128: Complex<f64>
    )
}

/// A type whose test values can be drawn.
pub trait Sample {
    /// A small value, a limit, or arbitrary bits.
    fn sample(random: &mut Rng) -> Self;
}

impl Sample for bool {
    fn sample(random: &mut Rng) -> bool {
        random.bool()
    }
}

macro_rules! samples {
    (integers $($ty:ty)*) => {
        samples!($($ty: |bits: u64| bits as $ty, [0, 1, !0, <$ty>::MIN, <$ty>::MAX];)*);
    };
    ($($ty:ty: $from_bits:expr, $limits:expr;)*) => {$(
        impl Sample for $ty {
            fn sample(random: &mut Rng) -> $ty {
                match random.u32(..4) {
                    0 => $from_bits(random.u64(..) >> random.u32(..64)),
                    1 => $limits[random.usize(..$limits.len())],
                    _ => (random.f32() * 24.0 - 8.0) as $ty,
                }
            }
        }
    )*};
}

samples!(integers i8 u8 i16 u16 i32 u32 i64 u64);
samples! {
    f32: |bits| f32::from_bits(bits as u32), [0.0, -0.0, 0.5, 3e9, -1e-39, f32::MIN, f32::INFINITY, f32::NAN];
    f64: f64::from_bits, [0.0, -0.0, 0.5, 1e19, -1e-309, f64::MIN, f64::INFINITY, f64::NAN];
}
