//! Devices, data and comparisons that the tests share.

use std::io::{Write, stderr};
use std::sync::{LazyLock, Once};

use fastrand::Rng;
use ufunc_runtime::{
    Array, ArrayRef, Complex, DType, Device, Error, GpuOptions, Operand, Ufunc, bf16, f16, ufunc,
};

ufunc!(
    #[types(T = [int, float, complex])]
    pub fn sum<T>(a: T, b: T) -> T {
        a + b
    }

    #[types]
    pub fn count_to(limit: u32) -> u32 {
        let mut state = 1_u32;
        let mut steps = 0;
        while steps < limit {
            state = state * 1_664_525 + 1_013_904_223;
            steps += 1;
        }
        state
    }
);

/// A device of the test's own, or none if the test must be skipped.
pub fn open(options: GpuOptions) -> Option<Device> {
    match options.open() {
        Ok(device) => Some(device),
        Err(Error::NoGpu) if std::env::var("UFUNC_REQUIRE_GPU").as_deref() != Ok("1") => {
            // Unlike `eprintln!`, this is not hidden when the test passes.
            static REPORT: Once = Once::new();
            REPORT
                .call_once(|| _ = writeln!(stderr(), "skipped the GPU tests: there is no adapter"));
            None
        }
        Err(error) => panic!("{error}"),
    }
}

/// A device with all that the adapter offers. No test may make it fall back or fail.
pub fn full() -> Option<Device> {
    static DEVICE: LazyLock<Option<Device>> = LazyLock::new(|| open(GpuOptions::new()));
    DEVICE.clone()
}

/// Likewise, but with plain WGSL and uniforms, as on the back ends other than Vulkan.
pub fn plain() -> Option<Device> {
    static DEVICE: LazyLock<Option<Device>> =
        LazyLock::new(|| open(GpuOptions::new().without_spirv().without_immediates()));
    DEVICE.clone()
}

/// Likewise, but with neither `f64` nor 64-bit integers of its own.
pub fn emulating() -> Option<Device> {
    static DEVICE: LazyLock<Option<Device>> =
        LazyLock::new(|| open(GpuOptions::new().emulate_64_bits()));
    DEVICE.clone()
}

/// The least that WebGPU promises.
pub fn minimal() -> GpuOptions {
    let narrow = GpuOptions::new().without_f64().without_int64();
    narrow.without_immediates().without_spirv().webgpu_limits()
}

/// Evaluates `$body` with `$T` as the Rust type of a dtype other than `bool`.
macro_rules! with_type {
    ($dtype:expr, $T:ident => $body:expr) => {
        with_type!($dtype, $T => $body; I8 i8, U8 u8, I16 i16, U16 u16, I32 i32, U32 u32, I64 i64, U64 u64,
            F16 f16, BF16 bf16, F32 f32, F64 f64, C64 Complex<f32>, C128 Complex<f64>)
    };
    ($dtype:expr, $T:ident => $body:expr; $($variant:ident $type:ty),+) => {
        match $dtype {
            $(DType::$variant => {
                type $T = $type;
                $body
            })+
            other => unreachable!("{other}"),
        }
    };
}

/// An array of arbitrary bits.
pub fn random(rng: &mut Rng, dtype: DType, shape: &[usize]) -> Array {
    let mut bytes = vec![0; shape.iter().product::<usize>() * dtype.size()];
    rng.fill(&mut bytes);
    match dtype {
        DType::Bool => Array::from_vec(bytes.iter().map(|byte| byte & 1 == 1).collect(), shape),
        _ => with_type!(dtype, T => Array::from_vec(bytemuck::pod_collect_to_vec::<u8, T>(&bytes), shape)),
    }
    .unwrap()
}

/// The bits of each real number in an array, with one value for all NaN.
fn bits(array: &ArrayRef) -> Vec<u64> {
    let bytes: Vec<u8> = match array.dtype() {
        DType::Bool => array.to_vec::<bool>().unwrap().into_iter().map(u8::from).collect(),
        dtype => {
            with_type!(dtype, T => bytemuck::cast_slice(&array.to_vec::<T>().unwrap()).to_vec())
        }
    };
    let (size, infinity) = match array.dtype() {
        DType::F16 => (2, 0x7c00),
        DType::BF16 => (2, 0x7f80),
        DType::F32 | DType::C64 => (4, 0x7f80_0000),
        DType::F64 | DType::C128 => (8, 0x7ff << 52),
        integer => (integer.size(), u64::MAX),
    };
    let number = |bytes: &[u8]| {
        let mut padded = [0; 8];
        padded[..size].copy_from_slice(bytes);
        let bits = u64::from_le_bytes(padded);
        if bits & !(1 << (8 * size - 1)) > infinity { u64::MAX } else { bits }
    };
    bytes.chunks(size).map(number).collect()
}

/// The first few real numbers whose bits differ, each as its index and two values.
fn differences(found: &ArrayRef, expected: &ArrayRef) -> Vec<(usize, u64, u64)> {
    assert_eq!((found.dtype(), found.shape()), (expected.dtype(), expected.shape()));
    let (found, expected) = (bits(found), bits(expected));
    if found == expected {
        return Vec::new();
    }
    let all = (0..found.len()).map(|index| (index, found[index], expected[index]));
    all.filter(|(_, found, expected)| found != expected).take(6).collect()
}

#[track_caller]
pub fn assert_same(found: &ArrayRef, expected: &ArrayRef, context: impl std::fmt::Debug) {
    if let [(index, found, expected), ..] = differences(found, expected)[..] {
        panic!("number {index} is {found:#x}, not {expected:#x}, in {context:?}");
    }
}

/// Checks that `device` runs a ufunc itself, with the same bits as the CPU.
#[track_caller]
pub fn assert_agrees(device: &Device, ufunc: &'static Ufunc, inputs: &[Array]) {
    let run =
        |inputs: &[Array]| ufunc.call(inputs.iter().map(Operand::from)).strict().run().unwrap();
    let uploaded: Vec<_> = inputs.iter().map(|input| input.to_device(device).unwrap()).collect();
    let mut wrong = Vec::new();
    for (output, (found, expected)) in run(&uploaded).iter().zip(run(inputs).iter()).enumerate() {
        for (index, found, expected) in differences(found, expected) {
            let operands: Vec<_> = inputs.iter().map(|input| bits(input)[index]).collect();
            wrong.push(format!("output {output} of {operands:x?} is {found:x}, not {expected:x}"));
        }
    }
    let info = device.gpu_info().unwrap();
    assert!(wrong.is_empty(), "{} of {} on {info:?}: {wrong:#?}", ufunc.name(), inputs[0].dtype());
}
