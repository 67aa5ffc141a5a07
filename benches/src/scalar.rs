//! The functions of `bench/vectorize.py`, step for step, in `ufunc!`.

use pyo3::prelude::*;
use ufunc_runtime::ufunc;

ufunc!(
    #[types(T = [f32, f64])]
    fn polynomial<T>(a: T, b: T) -> T {
        2.5 * a * b + a * a - a / (b + 1.0)
    }

    #[types(T = [f32, f64])]
    fn wave_packet<T>(x: T, t: T) -> T {
        let u = x - 0.8 * t;
        (-u * u / (2.0 + t * t)).exp() * (5.0 * u).cos() / (1.0 + t * t).sqrt()
    }

    #[types(T = [f32, f64])]
    fn tone_curve<T>(x: T, knee: T) -> T {
        if x <= 0.0 {
            0.0
        } else if x < 0.1 * knee {
            4.5 * x
        } else if x < knee {
            1.1 * x.sqrt() - 0.1
        } else {
            1.0 + (x / knee).ln()
        }
    }

    #[types(T = [f32, f64])]
    fn kepler<T>(mean: T, eccentricity: T) -> T {
        let mut anomaly = mean;
        for _ in 0..50 {
            let error = anomaly - eccentricity * anomaly.sin() - mean;
            let step = error / (1.0 - eccentricity * anomaly.cos());
            anomaly -= step;
            if step.abs() < 1e-5 {
                break;
            }
        }
        anomaly
    }

    #[types(T = [f32, f64])]
    fn mandelbrot<T>(re: T, im: T) -> i64 {
        let (mut x, mut y) = (re, im);
        for step in 0..200 {
            if x * x + y * y > 4.0 {
                return step as i64;
            }
            (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
        }
        200
    }
);

/// Adds them as the submodule `scalar`.
pub fn export(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let scalar = PyModule::new(module.py(), "scalar")?;
    let all = [
        polynomial::UFUNC,
        wave_packet::UFUNC,
        tone_curve::UFUNC,
        kepler::UFUNC,
        mandelbrot::UFUNC,
    ];
    ufunc_python::export(&scalar, all)?;
    module.add_submodule(&scalar)
}
