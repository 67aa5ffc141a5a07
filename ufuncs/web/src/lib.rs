//! Draws the Mandelbrot set for `index.html`, on either device.
#![cfg(target_family = "wasm")]

use ufuncs::{Array, DType, Device, ufunc};
use wasm_bindgen::prelude::*;

ufunc!(
    /// The colour of the point `re + i im`, as the bytes of RGBA.
    #[types(T = [f32, f64])]
    fn colour<T>(re: T, im: T, #[param] steps: u32) -> u32 {
        let (mut x, mut y, mut step) = (re, im, 0);
        while step < steps && x * x + y * y <= 4.0 {
            (x, y, step) = (x * x - y * y + re, 2.0 * x * y + im, step + 1);
        }
        let glow = if step == steps { 0 } else { 765 * step / steps };
        0xff00_0000 | (4 * glow).min(255) << 16 | (2 * glow).min(255) << 8 | glow.min(255)
    }
);

/// Opens the GPU, and tells whether it is a real one.
#[wasm_bindgen]
pub async fn open_gpu() -> Result<bool, JsError> {
    let device = Device::gpu_async().await?;
    Ok(device.gpu_info().is_some_and(|info| info.is_hardware))
}

/// The pixels of a grid, row by row, in `f64` if it `is_double`.
#[wasm_bindgen]
pub async fn draw(
    re: Vec<f64>,
    im: Vec<f64>,
    steps: u32,
    is_double: bool,
    on_gpu: bool,
) -> Result<Vec<u32>, JsError> {
    let device = if on_gpu { Device::gpu_async().await? } else { Device::cpu() };
    let dtype = if is_double { DType::F64 } else { DType::F32 };
    let (width, height) = (re.len(), im.len());
    let row = Array::from_vec(re, &[width])?.astype(dtype)?.to_device(&device)?;
    let column = Array::from_vec(im, &[height, 1])?.astype(dtype)?.to_device(&device)?;
    Ok(colour(&row, &column, steps)?.to_vec_async().await?)
}
