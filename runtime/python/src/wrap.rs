//! The Python type of each result: an array, a scalar, or what an input's `__array_wrap__` makes.

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyTuple};
use ufunc_runtime::Array;

use crate::arguments::{Arguments, Method};
use crate::device::DeviceView;
use crate::host::is_numpy_scalar;
use crate::namesakes::adapt_for_masked;
use crate::output::publish;

/// What a call returns, given the arrays that it made for the outputs that were not given.
#[inline]
pub fn results<'py>(
    ufunc: &Bound<'py, PyAny>,
    arguments: &Arguments<'py>,
    made: impl IntoIterator<Item = Array>,
) -> PyResult<Bound<'py, PyAny>> {
    let mut made = made.into_iter();
    let mut result = |index: usize| match &arguments.outputs[index] {
        Some(given) if given.is_exact_instance_of::<PyUntypedArray>() => Ok(given.clone()),
        Some(given) if !given.is_instance_of::<PyUntypedArray>() => Ok(given.clone()),
        Some(given) => apply(given, given, context(ufunc, arguments, given, index)?, false),
        None => new_result(ufunc, arguments, index, made.next().expect("one for each `None`")),
    };
    match arguments.outputs.len() {
        1 => result(0),
        count => {
            let results = (0..count).map(result).collect::<PyResult<Vec<_>>>()?;
            Ok(PyTuple::new(arguments.py, results)?.into_any())
        }
    }
}

fn new_result<'py>(
    ufunc: &Bound<'py, PyAny>,
    arguments: &Arguments<'py>,
    index: usize,
    array: Array,
) -> PyResult<Bound<'py, PyAny>> {
    if arguments.stays && !array.device().is_cpu() {
        return DeviceView::publish_staying(arguments.py, &array);
    }
    let result = publish(arguments.py, array)?;
    let Ok(array) = result.cast::<PyUntypedArray>() else { return Ok(result) };
    let as_scalar = array.ndim() == 0 && !arguments.keeps_arrays;
    match find_wrapper(arguments)? {
        Some(wrapper) => {
            apply(wrapper, &result, context(ufunc, arguments, wrapper, index)?, as_scalar)
        }
        None if as_scalar => result.get_item(()),
        None => Ok(result),
    }
}

/// The first input of the highest `__array_priority__`, unless that is a plain array. Those have
/// priority 0 and lose ties.
fn find_wrapper<'a, 'py>(arguments: &'a Arguments<'py>) -> PyResult<Option<&'a Bound<'py, PyAny>>> {
    let py = arguments.py;
    let allows = arguments.keyword("subok").map_or(Ok(true), |subok| subok.extract())?;
    if !allows || arguments.ufunc.is_reduction() {
        return Ok(None);
    }
    // The indices of `reduceat` have no say.
    let count = if arguments.method == Method::Reduceat { 1 } else { arguments.inputs.len() };
    let (mut best, mut has_plain_array) = (None, false);
    for input in &arguments.inputs[..count] {
        if input.is_exact_instance_of::<PyUntypedArray>() {
            has_plain_array = true;
        } else if !input.is_instance_of::<PyFloat>()
            && !input.is_instance_of::<PyInt>()
            && !is_numpy_scalar(input)?
            && input.hasattr(intern!(py, "__array_wrap__"))?
        {
            let priority = input.getattr_opt(intern!(py, "__array_priority__"))?;
            let priority = priority.and_then(|priority| priority.extract().ok()).unwrap_or(0.0);
            if best.is_none_or(|(_, highest)| priority > highest) {
                best = Some((input, priority));
            }
        }
    }
    Ok(best.filter(|&(_, priority)| priority >= 0.0 || !has_plain_array).map(|(input, _)| input))
}

/// The second argument of `__array_wrap__`, which reductions leave out.
fn context<'py>(
    ufunc: &Bound<'py, PyAny>,
    arguments: &Arguments<'py>,
    wrapper: &Bound<'py, PyAny>,
    index: usize,
) -> PyResult<Option<Bound<'py, PyTuple>>> {
    let py = arguments.py;
    if !matches!(arguments.method, Method::Call | Method::Outer) || arguments.ufunc.is_reduction() {
        return Ok(None);
    }
    let outputs = arguments.given_outputs()?.into_iter().flatten();
    let mut operands = Vec::from_iter(arguments.inputs.iter().cloned().chain(outputs));
    let mut ufunc = ufunc.clone();
    adapt_for_masked(wrapper, &mut ufunc, &mut operands)?;
    (ufunc, PyTuple::new(py, operands)?, index).into_pyobject(py).map(Some)
}

fn apply<'py>(
    wrapper: &Bound<'py, PyAny>,
    array: &Bound<'py, PyAny>,
    context: Option<Bound<'py, PyTuple>>,
    as_scalar: bool,
) -> PyResult<Bound<'py, PyAny>> {
    let py = array.py();
    let wrap = wrapper.getattr(intern!(py, "__array_wrap__"))?;
    // Classes written for NumPy 1 take fewer arguments.
    let mut result = wrap.call1((array, &context, as_scalar));
    let is_refused = |result: &PyResult<_>| {
        result.as_ref().is_err_and(|error| error.is_instance_of::<PyTypeError>(py))
    };
    if is_refused(&result) {
        result = wrap.call1((array, &context));
    }
    if is_refused(&result) {
        result = wrap.call1((array,));
    }
    result
}
