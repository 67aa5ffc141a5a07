//! Kernels with loops. `scripts/vectorised.py` compiles this file by itself, and reads its code.

use crate::ufunc;

ufunc!(
    /// 32 steps of the logistic map, which are unrolled.
    #[types(T = [f32, f64])]
    #[vectorize]
    pub fn logistic_32<T>(mut x: T) -> T {
        for _ in 0..32 {
            x = logistic_step(x);
        }
        x
    }

    /// 33 steps, which stay a loop.
    #[types(T = [f32, f64])]
    #[vectorize]
    pub fn logistic_33<T>(mut x: T) -> T {
        for _ in 0..33 {
            x = logistic_step(x);
        }
        x
    }

    /// Any number of steps.
    #[types(T = [f32, f64])]
    #[vectorize]
    pub fn logistic<T>(mut x: T, #[param] steps: u32) -> T {
        for _ in 0..steps {
            x = logistic_step(x);
        }
        x
    }

    fn logistic_step<T>(x: T) -> T {
        3.7 * x * (1.0 - x)
    }

    /// Solves Kepler's equation for the eccentric anomaly, by Newton's method.
    #[types]
    #[vectorize]
    pub fn kepler(mean: f64, eccentricity: f64) -> f64 {
        assert!(eccentricity < 1.0, "the orbit must be an ellipse");
        let mut anomaly = mean;
        loop {
            let (sin, cos) = anomaly.sin_cos();
            let step = (anomaly - eccentricity * sin - mean) / (1.0 - eccentricity * cos);
            anomaly -= step;
            if step.abs() < 1e-12 {
                return anomaly;
            }
        }
    }

    /// The number of steps, up to `limit`, that the point `re + i im` takes to escape.
    #[types(T = [f32, f64])]
    #[vectorize]
    pub fn mandelbrot<T>(re: T, im: T, #[param] limit: u32) -> u32 {
        let (mut x, mut y, mut steps) = (re, im, 0);
        while steps < limit && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + re, 2.0 * x * y + im);
            steps += 1;
        }
        steps
    }
);
