//! Operands that take a call over through `__array_ufunc__` (NumPy's NEP 13).

use numpy::PyUntypedArray;
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyTuple};

use crate::arguments::Arguments;
use crate::device::DeviceView;
use crate::fuse::Traced;
use crate::ufunc::PyUfunc;

/// An operand, and the `__array_ufunc__` of its class.
type Override<'py> = (Bound<'py, PyAny>, Bound<'py, PyAny>);

/// The overrides, one for each class, from left to right.
#[inline]
pub fn find<'py>(arguments: &Arguments<'py>) -> PyResult<Vec<Override<'py>>> {
    let outputs = arguments.outputs.iter().flatten();
    let mut found = Vec::new();
    for operand in arguments.inputs.iter().chain(outputs).chain(arguments.keyword("where")) {
        let is_plain = operand.is_exact_instance_of::<PyUntypedArray>()
            || operand.is_exact_instance_of::<PyFloat>()
            || operand.is_exact_instance_of::<PyInt>()
            || operand.is_instance_of::<DeviceView>();
        if !is_plain && (!arguments.ufunc.is_reduction() || takes_reductions(operand, arguments)?) {
            insert(operand, &mut found)?;
        }
    }
    // A parameter has no say, unless it is a lookup table that is being traced.
    for (_, table) in arguments.params.iter().filter(|(_, one)| one.is_instance_of::<Traced>()) {
        insert(table, &mut found)?;
    }
    Ok(found)
}

/// Other libraries would take the call of a `#[reduction]` for an elementwise one. So their arrays are
/// converted to NumPy's, unless that would drop a mask.
fn takes_reductions(operand: &Bound<'_, PyAny>, arguments: &Arguments<'_>) -> PyResult<bool> {
    let py = operand.py();
    if operand.is_instance_of::<PyUntypedArray>()
        && py.import("numpy.ma")?.call_method1("is_masked", (operand,))?.is_truthy()?
    {
        return Err(arguments.misuse("ignores masks; pass x.data and where=~x.mask"));
    }
    Ok(operand.is_instance_of::<Traced>())
}

fn insert<'py>(operand: &Bound<'py, PyAny>, found: &mut Vec<Override<'py>>) -> PyResult<()> {
    let (py, class) = (operand.py(), operand.get_type());
    let name = intern!(py, "__array_ufunc__");
    let Some(handler) = class.getattr_opt(name)? else { return Ok(()) };
    if handler.is_none() {
        return Err(PyTypeError::new_err(format!(
            "an operand of type '{}' does not support ufuncs (its __array_ufunc__ is None)",
            class.name()?
        )));
    }
    if handler.is(py.get_type::<PyUntypedArray>().getattr(name)?)
        || found.iter().any(|(earlier, _)| earlier.get_type().is(&class))
    {
        return Ok(());
    }
    found.push((operand.clone(), handler));
    Ok(())
}

/// The answer of the first override that gives one.
pub fn delegate<'py>(
    ufunc: &Bound<'py, PyUfunc>,
    arguments: &Arguments<'py>,
    mut overrides: Vec<Override<'py>>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = ufunc.py();
    // Dask and others refuse keywords that NumPy lacks, so parameters travel inside the ufunc.
    let ufunc = PyUfunc::with_params(ufunc, &arguments.params)?.into_any();
    let method = arguments.method.name().into_pyobject(py)?.into_any();
    let keywords = PyDict::new(py);
    for (name, value) in &arguments.keywords {
        keywords.set_item(name, value)?;
    }
    if let Some(outputs) = arguments.given_outputs()? {
        keywords.set_item("out", outputs)?;
    }

    let mut refusers = Vec::new();
    while let Some((operand, handler)) = take_next(&mut overrides)? {
        let args = [&operand, &ufunc, &method].into_iter().chain(&arguments.inputs);
        let answer = handler.call(PyTuple::new(py, Vec::from_iter(args))?, Some(&keywords))?;
        if !answer.is(py.NotImplemented()) {
            return Ok(answer);
        }
        refusers.push(operand.get_type().name()?.to_string());
    }
    let refusers = refusers.join(", ");
    let mut problem = format!("got NotImplemented from __array_ufunc__ of {refusers}");
    if let Some((name, _)) = arguments.params.first() {
        problem += &format!(", which may not take a ufunc with parameters such as '{name}'");
    }
    Err(arguments.misuse(&problem))
}

/// The leftmost override that has no instance of a subclass to its right.
fn take_next<'py>(overrides: &mut Vec<Override<'py>>) -> PyResult<Option<Override<'py>>> {
    'candidates: for index in 0..overrides.len() {
        let class = overrides[index].0.get_type();
        for (later, _) in &overrides[index + 1..] {
            if later.is_instance(&class)? {
                continue 'candidates;
            }
        }
        return Ok(Some(overrides.remove(index)));
    }
    Ok(None)
}
