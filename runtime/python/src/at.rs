//! The method `at`.

use std::iter::zip;

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyTuple};
use ufunc_runtime::Operand;

use crate::arguments::Arguments;
use crate::call::{detach_if, has_long_table, is_long};
use crate::device::DeviceView;
use crate::error::OrRaise;
use crate::host;
use crate::input::{Input, Value};
use crate::key::Selection;
use crate::output::{Outputs, not_an_array};
use crate::params::params;

type Object<'py> = Bound<'py, PyAny>;

/// Runs `at`.
pub fn run(arguments: &Arguments<'_>) -> PyResult<()> {
    let mut target = arguments.inputs[0].clone();
    if let Ok(array) = target.cast::<PyUntypedArray>() {
        host::check_writable(array)?;
        if !target.is_exact_instance_of::<PyUntypedArray>() {
            target = host::asarray(&target, None)?.into_any();
        }
    } else if !target.is_instance_of::<DeviceView>() {
        return Err(not_an_array(&target));
    }
    let selection = Selection::new(&target, &arguments.inputs[1])?;
    let values = arguments.inputs.get(2).filter(|values| !values.is_none());
    let values = values.map(|values| selection.align(values)).transpose()?;

    let Selection { view, indices, .. } = &selection;
    let Some((distinct, positions)) = distinct_if_few(view, indices)? else {
        return update(arguments, view, indices, values.as_ref());
    };
    let touched = view.get_item(&distinct)?;
    update(arguments, &touched, &[positions], values.as_ref())?;
    view.set_item(distinct, touched)
}

/// For a target that would have to be copied, of which `indices` name only a part: the indices
/// without repeats, and the position among those of each one given.
fn distinct_if_few<'py>(
    target: &Object<'py>,
    indices: &[Object<'py>],
) -> PyResult<Option<(Object<'py>, Object<'py>)>> {
    let Ok(target) = target.cast::<PyUntypedArray>() else { return Ok(None) };
    if !(1..=target.ndim()).contains(&indices.len()) || host::is_addressable(target)? {
        return Ok(None);
    }
    let (py, shape) = (target.py(), &target.shape()[..indices.len()]);
    let numpy = py.import("numpy")?;
    let indices = numpy
        .call_method1("broadcast_arrays", PyTuple::new(py, indices)?)
        .map_err(|error| PyIndexError::new_err(format!("indices do not broadcast: {error}")))?;
    let first = indices.get_item(0)?.cast_into::<PyUntypedArray>()?;
    if first.len() >= shape.iter().product() {
        return Ok(None);
    }
    let axes = zip(indices.try_iter()?, shape).enumerate();
    for (axis, (index, &len)) in axes.filter(|_| !first.is_empty()) {
        let index = index?;
        for extreme in ["min", "max"] {
            let index: i128 = index.call_method0(extreme)?.call_method0("item")?.extract()?;
            if !(-(len as i128)..len as i128).contains(&index) {
                return Err(PyIndexError::new_err(format!(
                    "index {index} is out of range for axis {axis} of length {len}"
                )));
            }
        }
    }
    let wrap = [("mode", "wrap")].into_py_dict(py)?;
    let flat = numpy.call_method("ravel_multi_index", (indices, shape), Some(&wrap))?;
    let distinct = numpy.call_method1("unique", (&flat,))?;
    let positions = distinct.call_method1("searchsorted", (flat,))?;
    Ok(Some((numpy.call_method1("unravel_index", (distinct, shape))?, positions)))
}

/// `at` with an array of integers for each leading axis.
fn update<'py>(
    arguments: &Arguments<'_>,
    target: &Object<'py>,
    indices: &[Object<'py>],
    values: Option<&Object<'py>>,
) -> PyResult<()> {
    let mut outputs = Outputs::default();
    outputs.push(Some(target))?;
    let target = outputs.views()[0].take().expect("the target was given");
    let indices = indices.iter().map(Input::new).collect::<PyResult<Vec<_>>>()?;
    // Here NumPy takes even Python's numbers as arrays, so none is weak.
    let values = values.map(|values| Value::strong(Input::new(values)?)).transpose()?;
    let params = params(arguments)?;

    let device = target.device();
    let indices = Vec::from_iter(indices.iter().map(Input::array));
    let is_long = is_long(indices.iter().copied().chain([&*target])) || has_long_table(&params);
    let values = values.as_ref().map(Value::operand);
    let params = Vec::from_iter(params.iter().map(|(name, value)| (*name, value.operand())));
    let ufunc = arguments.ufunc;
    let update = || {
        // Indices are part of how Python names elements, so they follow the target to its device.
        let moved = indices
            .iter()
            .map(|index| (index.device() != device).then(|| index.to_device(&device)).transpose());
        let moved = moved.collect::<Result<Vec<_>, _>>()?;
        let indices = indices.iter().zip(&moved);
        let indices =
            indices.map(|(index, moved)| Operand::from(moved.as_deref().unwrap_or(index)));
        let mut at = ufunc.at(target, Vec::from_iter(indices));
        if let Some(values) = values {
            at = at.values(values);
        }
        params.into_iter().fold(at, |at, (name, value)| at.param(name, value)).run()
    };
    detach_if(arguments.py, is_long, update).or_raise()?;
    outputs.commit()
}
