//! What `ufuncs.gpu` needs beyond the catalog: new arrays, counters, and the kernels of indexing.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use ufunc_python::__private::{DeviceView, OrRaise, gpu, parse_dtype};
use ufuncs::{Arange, Array, DType, Expr, Operand, ufunc};

ufunc!(
    use ufuncs::philox4x32;

    /// `sum` plus the distance to `index` along an axis, or -1 if that index or an earlier one is
    /// out of range.
    #[types(T = [i64, u64])]
    fn advance<T>(sum: i32, index: T, #[param] len: T, #[param] stride: i32) -> i32 {
        let place = if index < 0 { index + len } else { index };
        if sum < 0 || place < 0 || place >= len { -1 } else { sum + place as i32 * stride }
    }

    /// The element of `table` at the sum of two offsets.
    #[types(T = [u8, u16, u32, u64])]
    fn gather<T>(first: i32, second: i32, #[param] table: &[T]) -> T {
        table[(first + second) as usize]
    }

    /// With `at`, an assignment in which the last value for an element remains.
    #[types(T = [u8, u16, u32, u64])]
    fn assign<T>(_old: T, new: T) -> T {
        new
    }

    /// With `at`, an assignment in any order. All values for one element must be equal.
    #[types(T = [u8, u16, u32, u64])]
    #[reduce(reorderable)]
    fn assign_alike<T>(_old: T, new: T) -> T {
        new
    }

    /// A random integer from 0 to `most`. It scales 128 random bits, so its bias is below 2^-64.
    #[types]
    fn random_up_to(counter: u64, most: u64, #[param] seed: u64) -> u64 {
        let counter = [counter as u32, (counter >> 32) as u32, 0, 0];
        let words = philox4x32(counter, [seed as u32, (seed >> 32) as u32]);
        let high = (words[1] as u64) << 32 | words[0] as u64;
        let low = (words[3] as u64) << 32 | words[2] as u64;
        let count = most + 1;
        if count == 0 { high } else { high.carrying_mul(count, low.widening_mul(count).1).1 }
    }
);

/// Adds the private module `_gpu`.
pub fn add_to(parent: &Bound<'_, PyModule>) -> PyResult<()> {
    let module = PyModule::new(parent.py(), "ufuncs._native._gpu")?;
    ufunc_python::export(
        &module,
        [advance::UFUNC, gather::UFUNC, assign::UFUNC, assign_alike::UFUNC, random_up_to::UFUNC],
    )?;
    module.add_function(wrap_pyfunction!(zeros, &module)?)?;
    module.add_function(wrap_pyfunction!(positions, &module)?)?;
    module.add_function(wrap_pyfunction!(draw, &module)?)?;
    parent.setattr("_gpu", module)
}

type Object<'py> = Bound<'py, PyAny>;

/// A row-major array of zeros.
#[pyfunction]
fn zeros<'py>(shape: Vec<usize>, dtype: &Object<'py>) -> PyResult<Object<'py>> {
    let (py, dtype) = (dtype.py(), parse_dtype(dtype)?);
    let device = gpu(py)?;
    let array = py.detach(|| Array::zeros(&shape, dtype, &device)).or_raise()?;
    DeviceView::publish_staying(py, &array)
}

/// An array whose elements are `start` plus their own row-major positions.
#[pyfunction]
#[pyo3(signature = (shape, dtype, start = 0))]
fn positions<'py>(shape: Vec<usize>, dtype: &Object<'py>, start: u64) -> PyResult<Object<'py>> {
    let (py, dtype) = (dtype.py(), parse_dtype(dtype)?);
    let device = gpu(py)?;
    let count = || Expr::from(Arange::new(&shape, dtype).start(start)).device(&device).run();
    DeviceView::publish_staying(py, &*py.detach(count).or_raise()?)
}

/// The catalog's `random_{law}` of the counters from `start` on, which take no memory.
#[pyfunction]
fn draw<'py>(
    law: &str,
    shape: Vec<usize>,
    dtype: &Object<'py>,
    start: u64,
    seed: u64,
) -> PyResult<Object<'py>> {
    let (py, dtype) = (dtype.py(), parse_dtype(dtype)?);
    let ufunc = match law {
        "bits" => ufuncs::random_bits::UFUNC,
        "uniform" => ufuncs::random_uniform::UFUNC,
        "normal" => ufuncs::random_normal::UFUNC,
        _ => return Err(PyValueError::new_err(format!("there is no random_{law}"))),
    };
    let device = gpu(py)?;
    let run = || {
        let counter = Operand::from(Arange::new(&shape, DType::U64).start(start));
        ufunc.call([counter]).param("seed", seed).dtype(dtype).device(&device).run()
    };
    DeviceView::publish_staying(py, &py.detach(run).or_raise()?[0])
}
