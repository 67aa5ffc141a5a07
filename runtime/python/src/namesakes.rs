//! Where a function of the catalog takes or gives what its namesake in NumPy does, beyond the rules
//! of ufuncs.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple, PyType};

use crate::host;

fn is_in_catalog(ufunc: &Bound<'_, PyAny>) -> PyResult<bool> {
    ufunc.getattr("__module__")?.eq("ufuncs")
}

/// The result of a call of `ufunc`, which is named `clip`, if it is the catalog's and a bound is `None`.
pub fn clip_with_open_bound<'py>(
    ufunc: &Bound<'py, PyAny>,
    args: &Bound<'py, PyTuple>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> PyResult<Option<Bound<'py, PyAny>>> {
    let (py, args) = (ufunc.py(), Vec::from_iter(args));
    let (name, x, bound, outputs) = match &args[..] {
        [x, low, high, outputs @ ..] if high.is_none() => {
            ("maximum", x, if low.is_none() { x } else { low }, outputs)
        }
        [x, low, high, outputs @ ..] if low.is_none() => ("minimum", x, high, outputs),
        _ => return Ok(None),
    };
    if !is_in_catalog(ufunc)? {
        return Ok(None);
    }
    let args = PyTuple::new(py, Vec::from_iter([x, bound].into_iter().chain(outputs)))?;
    py.import("ufuncs")?.call_method(name, args, keywords).map(Some)
}

/// Adapts the function and the operands that `wrapper.__array_wrap__` is to see, if that is a masked
/// array's.
///
/// It masks the result wherever an operand is masked, which is too much for `where`. It also masks
/// what lies outside a function's domain, such as `log(-1)`, and finds that under NumPy's own ufunc.
pub fn adapt_for_masked<'py>(
    wrapper: &Bound<'py, PyAny>,
    ufunc: &mut Bound<'py, PyAny>,
    operands: &mut Vec<Bound<'py, PyAny>>,
) -> PyResult<()> {
    static MASKED_ARRAY: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    let py = ufunc.py();
    let masked_array = MASKED_ARRAY.import(py, "numpy.ma", "MaskedArray")?;
    if !wrapper.is_instance(masked_array)? || !is_in_catalog(ufunc)? {
        return Ok(());
    }
    let (numpy, name) = (py.import("numpy")?, ufunc.getattr("__name__")?.extract::<String>()?);
    if name == "where_" {
        let ma = py.import("numpy.ma")?;
        let mask_of = |index: usize| ma.call_method1("getmaskarray", (&operands[index],));
        let choices = (host::asarray(&operands[0], None)?, mask_of(1)?, mask_of(2)?);
        let mask = numpy.call_method1("where", choices)?.bitor(mask_of(0)?)?;
        *operands = vec![masked_array.call1((&mask, &mask))?];
    } else if let Some(namesake) = numpy.getattr_opt(name)?
        && namesake.get_type().is(numpy.getattr("ufunc")?)
    {
        *ufunc = namesake;
    }
    Ok(())
}
