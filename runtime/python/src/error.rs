//! The runtime's errors as the exceptions that NumPy raises for the same mistakes.

use pyo3::exceptions::{
    PyAssertionError, PyIndexError, PyMemoryError, PyOverflowError, PyRuntimeError, PyTypeError,
    PyValueError,
};
use pyo3::prelude::*;
use ufunc_runtime::Error;

pyo3::import_exception!(numpy.exceptions, AxisError);

/// Turns a result of the runtime into one for Python.
pub trait OrRaise<T> {
    /// The value, or the error as an exception.
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for Result<T, Error> {
    #[inline]
    fn or_raise(self) -> PyResult<T> {
        self.map_err(exception)
    }
}

#[cold]
fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error {
        Error::NoLoop { .. }
        | Error::Cast { .. }
        | Error::WrongDType { .. }
        | Error::Argument { .. } => PyTypeError::new_err(message),
        Error::MixedDevices(first, second) => PyTypeError::new_err(format!(
            "operands are on different devices, {first} and {second}; move one with \
             ufuncs.asarray(x, device=\"gpu\") or numpy.asarray(x)"
        )),
        Error::OutOfRange { .. } => PyOverflowError::new_err(message),
        Error::Axis { axis, ndim, .. } => AxisError::new_err((axis, ndim)),
        Error::Index { .. } | Error::Indexing(_) => PyIndexError::new_err(message),
        // As NumPy's do.
        Error::Assertion { ufunc: "nanargmin" | "nanargmax", .. } => PyValueError::new_err(message),
        Error::Assertion { .. } => PyAssertionError::new_err(message),
        Error::OutOfMemory { .. } => PyMemoryError::new_err(message),
        Error::NoGpu | Error::Device { .. } | Error::Unsupported { .. } => {
            PyRuntimeError::new_err(message)
        }
        _ => PyValueError::new_err(message),
    }
}
