//! 64-bit types on a GPU that has them, on one that emulates them, and on one that falls back.

use std::time::Instant;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use ufunc_runtime::{Array, DType, Device, Error, GpuOptions, Operand, Ufunc, ufunc};

ufunc!(
    #[types(T = [i64, f64])]
    fn add<T>(a: T, b: T) -> T {
        a + b
    }

    #[types(T = [i64, f64])]
    fn divide<T>(a: T, b: T) -> T {
        a / b
    }

    #[types]
    fn exp(x: f64) -> f64 {
        x.exp()
    }
);

const ROWS: [(&Ufunc, DType); 5] = [
    (add::UFUNC, DType::F64),
    (divide::UFUNC, DType::F64),
    (exp::UFUNC, DType::F64),
    (add::UFUNC, DType::I64),
    (divide::UFUNC, DType::I64),
];

/// A row's name, and the seconds of a first call and of the best later one.
type Row = (String, f64, f64);

/// The rows on `len` elements, for a device of each of the three kinds.
#[pyfunction]
pub fn time_wide_types(len: usize) -> PyResult<Vec<Vec<Row>>> {
    let all = GpuOptions::new();
    let kinds = [all.clone(), all.clone().emulate_64_bits(), all.without_int64()];
    let time = |(kind, options): (usize, GpuOptions)| {
        let device = options.open()?;
        ROWS.iter().map(|&row| time_row(&device, row, len, kind == 2)).collect()
    };
    let rows: Result<_, Error> = kinds.into_iter().enumerate().map(time).collect();
    rows.map_err(|error| PyRuntimeError::new_err(error.to_string()))
}

fn time_row(
    device: &Device,
    (ufunc, dtype): (&'static Ufunc, DType),
    len: usize,
    falls_back: bool,
) -> Result<Row, Error> {
    let input = |end: f64| Array::linspace(1.0, end, len, dtype, &Device::cpu())?.to_device(device);
    let inputs = [input(100.0)?, input(7.0)?];
    let time = |calls: u32| -> Result<f64, Error> {
        device.synchronize()?;
        let start = Instant::now();
        for _ in 0..calls {
            let call = ufunc.call(inputs[..ufunc.nin()].iter().map(Operand::from));
            if falls_back {
                call.run()?
            } else {
                call.strict().run()?
            };
        }
        device.synchronize()?;
        Ok(start.elapsed().as_secs_f64() / f64::from(calls))
    };
    let (first, calls) = (time(1)?, if falls_back { 1 } else { 10 });
    Ok((format!("{} {dtype}", ufunc.name()), first, time(calls)?.min(time(calls)?)))
}
