//! A browser's GPU against its CPU. `drive.mjs` calls each of these.
#![cfg(target_family = "wasm")]

use ufunc_tests::sample;
use ufuncs::{Array, DType, Device, Error, add, exp, histogram, multiply};
use wasm_bindgen::prelude::*;

type Outcome<T = ()> = Result<T, JsError>;

fn ensure(holds: bool, otherwise: impl std::fmt::Display) -> Outcome {
    if holds { Ok(()) } else { Err(JsError::new(&otherwise.to_string())) }
}

/// The catalog's sample for one dtype. Returns the number of calls.
#[wasm_bindgen]
pub async fn catalog(dtype: String) -> Outcome<usize> {
    let device = Device::gpu_async().await?;
    sample::catalog(&device, dtype.parse()?).await.map_err(|error| JsError::new(&error.to_string()))
}

/// The same for methods and formulas.
#[wasm_bindgen]
pub async fn methods(dtype: String) -> Outcome<usize> {
    let device = Device::gpu_async().await?;
    sample::methods(&device, dtype.parse()?).await.map_err(|error| JsError::new(&error.to_string()))
}

/// Checks that what would block is an error, and that the device works on.
#[wasm_bindgen]
pub async fn blocking_forms() -> Outcome {
    let refuses = |outcome: Result<(), Error>| {
        ensure(outcome.is_err_and(|error| error.to_string().contains("browser")), "it blocked")
    };
    refuses(Device::gpu().map(drop))?;
    let device = Device::gpu_async().await?;
    ensure(Device::gpu()? == device, "the device is not shared")?;
    ensure(device.gpu_info().is_some_and(|info| info.same_bits), "the probe failed")?;

    // This is too long to travel inside a batch, and ends within a word.
    let bytes = Vec::from_iter((0..100_003).map(|at| at as u8));
    let mut x = Array::from_vec(bytes.clone(), &[bytes.len()])?.to_device(&device)?;
    refuses(x.to_vec::<u8>().map(drop))?;
    refuses(device.synchronize())?;
    refuses(add::UFUNC.at(&mut x, 0).values(1).run())?;
    device.record()?.await?;
    ensure(x.to_vec_async::<u8>().await? == bytes, "the array has changed")?;

    let ones = exp(multiply(x.astype(DType::F32)?, 0.0)?)?;
    let counts = histogram(&ones, &[0.0_f32, 0.5, 1.5])?.to_vec_async::<i64>().await?;
    ensure(counts == [0, 100_003], format_args!("the histogram is {counts:?}"))
}

/// Checks that work which the browser refuses is an error, and leaves no stale values.
#[wasm_bindgen]
pub async fn dropped_work() -> Outcome {
    let owner = ufuncs::GpuOptions::new().open_async().await?;
    let (raw, queue) = owner.wgpu().expect("it is a GPU");
    let device = Device::from_wgpu_async(raw.clone(), queue.clone()).await?;
    let x = Array::zeros(&[100], DType::F32, &device)?;
    x.wgpu_buffer()?.0.destroy();
    let outcome = add(&x, 1.0)?.to_vec_async::<f32>().await;
    ensure(matches!(outcome, Err(Error::Device { .. })), format_args!("it gave {outcome:?}"))
}
