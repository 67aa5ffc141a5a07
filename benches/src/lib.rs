//! The Python module `fused`: user-style kernels, and the timings that must be taken from Rust.

mod emulation;
mod loops;
mod reductions;
mod scalar;

use std::hint::black_box;
use std::time::Instant;

use ndarray::{Array1, Zip};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use ufunc_runtime::{Array, DType, Device, Error, ufunc};

ufunc!(
    /// Great-circle distance in kilometres between points given in radians.
    #[types(T = [f32, f64])]
    fn haversine<T>(lat1: T, lon1: T, lat2: T, lon2: T) -> T {
        let h = hav(lat2 - lat1) + lat1.cos() * lat2.cos() * hav(lon2 - lon1);
        2.0 * 6371.0 * h.sqrt().asin()
    }

    fn hav<T>(angle: T) -> T {
        (angle / 2.0).sin().powi(2)
    }

    /// The price of a European call at 5% interest.
    #[types(T = [f32, f64])]
    fn black_scholes<T>(spot: T, strike: T, years: T, volatility: T) -> T {
        let spread = volatility * years.sqrt();
        let d1 = ((spot / strike).ln() + 0.05 * years) / spread + spread / 2.0;
        spot * d1.ndtr() - strike * (-0.05 * years).exp() * (d1 - spread).ndtr()
    }

    #[types(T = [f32, f64])]
    fn add<T>(a: T, b: T) -> T {
        a + b
    }
);

/// Seconds per 8-element `add` into a given output, over `calls` calls and a final wait.
#[pyfunction]
fn time_small_calls(on_gpu: bool, calls: u32) -> PyResult<f64> {
    let time = || -> Result<f64, Error> {
        let device = if on_gpu { Device::gpu()? } else { Device::cpu() };
        let zeros = || Array::zeros(&[8], DType::F32, &device);
        let (a, b, mut sum) = (zeros()?, zeros()?, zeros()?);
        let start = Instant::now();
        for _ in 0..calls {
            add::with(black_box(&a), black_box(&b)).run_into(black_box(&mut sum))?;
        }
        device.synchronize()?;
        Ok(start.elapsed().as_secs_f64() / f64::from(calls))
    };
    time().map_err(|error| PyRuntimeError::new_err(error.to_string()))
}

/// Seconds for haversine written with `ndarray::Zip` and `std`, and the distances.
#[pyfunction]
fn time_zip_haversine(points: [Vec<f64>; 4]) -> (f64, Vec<f64>) {
    let [lat1, lon1, lat2, lon2] = points.map(Array1::from_vec);
    let mut distances = Array1::from_elem(lat1.len(), f64::NAN);
    let hav = |angle: f64| (angle / 2.0).sin().powi(2);
    let start = Instant::now();
    Zip::from(&mut distances).and(&lat1).and(&lon1).and(&lat2).and(&lon2).for_each(
        |distance, lat1, lon1, lat2, lon2| {
            let h = hav(lat2 - lat1) + lat1.cos() * lat2.cos() * hav(lon2 - lon1);
            *distance = 2.0 * 6371.0 * h.sqrt().asin();
        },
    );
    (start.elapsed().as_secs_f64(), distances.to_vec())
}

#[pymodule(gil_used = true)]
fn fused(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(time_small_calls, module)?)?;
    module.add_function(wrap_pyfunction!(time_zip_haversine, module)?)?;
    module.add_function(wrap_pyfunction!(emulation::time_wide_types, module)?)?;
    loops::export(module)?;
    reductions::add_to(module)?;
    scalar::export(module)?;
    ufunc_python::export(module, [haversine::UFUNC, black_scholes::UFUNC])
}
