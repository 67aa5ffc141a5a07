//! Kernels with loops, and the same loops in plain Rust.

mod kernels;

use std::hint::black_box;
use std::iter::zip;
use std::time::Instant;

use pyo3::prelude::*;

use self::kernels::{kepler, logistic, logistic_32, logistic_33, mandelbrot};

/// Seconds for `function` on each pair of elements, and the results.
fn time<T: Copy, R: Copy + Default>(
    first: &[T],
    second: &[T],
    function: impl Fn(T, T) -> R,
) -> (f64, Vec<R>) {
    let mut results = vec![R::default(); first.len()];
    let start = Instant::now();
    for (result, (&a, &b)) in zip(black_box(&mut results), zip(first, second)) {
        *result = function(a, b);
    }
    (start.elapsed().as_secs_f64(), results)
}

/// Seconds for `kepler` written with `std`, and the anomalies.
#[pyfunction]
fn time_plain_kepler(mean: Vec<f64>, eccentricity: Vec<f64>) -> (f64, Vec<f64>) {
    time(&mean, &eccentricity, |mean, eccentricity| {
        let mut anomaly = mean;
        loop {
            let (sin, cos) = anomaly.sin_cos();
            let step = (anomaly - eccentricity * sin - mean) / (1.0 - eccentricity * cos);
            anomaly -= step;
            if step.abs() < 1e-12 {
                return anomaly;
            }
        }
    })
}

macro_rules! plain_mandelbrot {
    ($name:ident, $float:ty) => {
        /// Seconds for `mandelbrot` as a plain loop, and the counts.
        #[pyfunction]
        fn $name(re: Vec<$float>, im: Vec<$float>, limit: u32) -> (f64, Vec<u32>) {
            time(&re, &im, |re, im| {
                let (mut x, mut y, mut steps) = (re, im, 0);
                while steps < limit && x * x + y * y <= 4.0 {
                    (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
                    steps += 1;
                }
                steps
            })
        }
    };
}

plain_mandelbrot!(time_plain_mandelbrot_float32, f32);
plain_mandelbrot!(time_plain_mandelbrot_float64, f64);

/// Adds the kernels and timers to `module`.
pub fn export(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(time_plain_kepler, module)?)?;
    module.add_function(wrap_pyfunction!(time_plain_mandelbrot_float32, module)?)?;
    module.add_function(wrap_pyfunction!(time_plain_mandelbrot_float64, module)?)?;
    ufunc_python::export(
        module,
        [logistic_32::UFUNC, logistic_33::UFUNC, logistic::UFUNC, kepler::UFUNC, mandelbrot::UFUNC],
    )
}
