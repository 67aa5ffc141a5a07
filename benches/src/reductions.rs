//! Kernels with core dimensions, the plain loops that they race, and a Monte Carlo price.

use std::hint::black_box;
use std::time::Instant;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use ufunc_runtime::{Arange, DType, Error, ufunc};

ufunc!(
    use ufuncs::random_normal;

    /// Turns a point by a unit quaternion, whose real part comes first.
    #[types]
    fn rotate(p: [f32; 3], #[param] q: [f32; 4]) -> [f32; 3] {
        let axis = [q[1], q[2], q[3]];
        let t = cross(axis, p);
        let u = cross(axis, t);
        [
            p[0] + 2.0 * (q[0] * t[0] + u[0]),
            p[1] + 2.0 * (q[0] * t[1] + u[1]),
            p[2] + 2.0 * (q[0] * t[2] + u[2]),
        ]
    }

    fn cross(a: [f32; 3], b: [f32; 3]) -> [f32; 3] {
        [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]]
    }

    /// The luma of an RGBA pixel.
    #[types]
    fn grey(pixel: [u8; 4]) -> u8 {
        ((77 * pixel[0] as u16 + 150 * pixel[1] as u16 + 29 * pixel[2] as u16) >> 8) as u8
    }

    /// The mean payoff of a call at the money, after a year at 5% interest and 20% volatility.
    #[types(T = [f64, f32])]
    #[reduction(identity = (0.0, 0.0), combine = added, finish = ratio)]
    fn payoff<T>(path: u32, #[param] seed: u64) -> (T, T) {
        let shock: T = random_normal(path, seed);
        ((100.0 * (0.03 + 0.2 * shock).exp() - 100.0).max(0.0), 1.0)
    }

    fn added<T>(a: (T, T), b: (T, T)) -> (T, T) {
        (a.0 + b.0, a.1 + b.1)
    }

    fn ratio<T>((sum, count): (T, T)) -> T {
        sum / count
    }
);

fn plain_rotate(points: &[[f32; 3]], [w, x, y, z]: [f32; 4], turned: &mut [[f32; 3]]) {
    let cross = |b: [f32; 3]| [y * b[2] - z * b[1], z * b[0] - x * b[2], x * b[1] - y * b[0]];
    for (&p, turned) in points.iter().zip(turned) {
        let t = cross(p);
        let u = cross(t);
        *turned = std::array::from_fn(|at| p[at] + 2.0 * (w * t[at] + u[at]));
    }
}

fn plain_grey(pixels: &[[u8; 4]], greys: &mut [u8]) {
    for (pixel, grey) in pixels.iter().zip(greys) {
        let [r, g, b, _] = pixel.map(u16::from);
        *grey = ((77 * r + 150 * g + 29 * b) >> 8) as u8;
    }
}

/// The best seconds per call of each of two ways to write `len` results, which must agree.
fn race<T: Clone + Default + PartialEq>(
    len: usize,
    ours: impl Fn(&mut Vec<T>) -> Result<(), Error>,
    plain: impl Fn(&mut Vec<T>),
) -> PyResult<[f64; 2]> {
    let (mut results, mut best) = ([(); 2].map(|()| vec![T::default(); len]), [f64::INFINITY; 2]);
    use_one_thread();
    let calls = ((1 << 22) / len.max(1)).max(1);
    for turn in 0..14 {
        let (side, start) = (turn % 2, Instant::now());
        for _ in 0..calls {
            match black_box(&mut results[side]) {
                results if side == 0 => ours(results).map_err(raised)?,
                results => plain(results),
            }
        }
        best[side] = best[side].min(start.elapsed().as_secs_f64() / calls as f64);
    }
    if results[0] == results[1] { Ok(best) } else { Err(raised("the results disagree")) }
}

/// This module has its own copy of the runtime, which Python's setting does not reach.
fn use_one_thread() {
    ufunc_runtime::set_num_threads(1);
}

fn raised(error: impl ToString) -> PyErr {
    PyRuntimeError::new_err(error.to_string())
}

/// Seconds to rotate `len` points: ours, and a plain loop's.
#[pyfunction]
fn time_rotate(len: usize) -> PyResult<[f64; 2]> {
    let points = Vec::from_iter((0..len).map(|at| [7, 11, 13].map(|prime| (at % prime) as f32)));
    let q = black_box([0.5, 0.1, 0.7, 0.5]);
    race(len, |out| rotate::with(&points, q).run_into(out), |out| plain_rotate(&points, q, out))
}

/// Seconds to turn `len` pixels grey: ours, and a plain loop's.
#[pyfunction]
fn time_grey(len: usize) -> PyResult<[f64; 2]> {
    let pixel = |at: usize| (at as u32).wrapping_mul(0x9e37_79b9).to_le_bytes();
    let pixels = Vec::from_iter((0..len).map(pixel));
    race(len, |out| grey::with(&pixels).run_into(out), |out| plain_grey(&pixels, out))
}

/// The mean payoff of `paths` paths, on one thread of the CPU.
#[pyfunction]
fn monte_carlo(paths: usize, dtype: &str) -> PyResult<f64> {
    let dtype: DType = dtype.parse().map_err(raised)?;
    use_one_thread();
    let call = payoff::with(Arange::new(&[paths], DType::U32), 1).dtype(dtype);
    let mean = call.run();
    mean.and_then(|mean| mean.astype(DType::F64)?.item()).map_err(raised)
}

pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(time_rotate, module)?)?;
    module.add_function(wrap_pyfunction!(time_grey, module)?)?;
    module.add_function(wrap_pyfunction!(monte_carlo, module)?)?;
    ufunc_python::export(module, [rotate::UFUNC, grey::UFUNC])
}
