//! Calls on a `ufuncs.gpu.ndarray`, which draws the other operands to the GPU and gives its class to
//! the results.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PyFloat, PyInt};

use crate::device::DeviceView;

type Object<'py> = Bound<'py, PyAny>;

/// Whether `object` is a `ufuncs.gpu.ndarray`.
#[inline]
pub fn stays(object: &Object<'_>) -> bool {
    object.cast::<DeviceView>().is_ok_and(|array| array.get().stays)
}

/// Replaces `operand` by a copy on the GPU, unless it is there or is a number.
pub fn upload(operand: &mut Object<'_>) -> PyResult<()> {
    static OPERAND: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let is_ready = operand.is_instance_of::<DeviceView>()
        || operand.is_exact_instance_of::<PyFloat>()
        || operand.is_exact_instance_of::<PyInt>()
        || operand.is_exact_instance_of::<PyBool>();
    if !is_ready {
        let convert = OPERAND.import(operand.py(), "ufuncs.gpu._transfer", "operand")?;
        *operand = convert.call1((&*operand,))?;
    }
    Ok(())
}

/// Replaces the masks in the index `key` by integers, which `at` does not download.
pub fn resolve_masks(key: &mut Object<'_>) -> PyResult<()> {
    *key = key.py().import("ufuncs.gpu._indexing")?.call_method1("without_masks", (&*key,))?;
    Ok(())
}

/// Refuses an output that is not on the GPU.
pub fn check_output(output: &Object<'_>) -> PyResult<()> {
    if output.is_instance_of::<DeviceView>() {
        return Ok(());
    }
    Err(PyTypeError::new_err(format!(
        "a result on the GPU cannot be written to a {}; bring it back with ufuncs.gpu.asnumpy",
        output.get_type().fully_qualified_name()?
    )))
}
