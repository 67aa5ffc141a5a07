//! `reduce`, `accumulate`, `reduceat`, `outer` and `at`.

use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyBool, PyTuple};
use ufunc_runtime::{Array, DType, Device, Operand, Reduce, Ufunc};

use crate::arguments::{Arguments, Method};
use crate::call::{detach_if, is_long, params};
use crate::device::DeviceView;
use crate::error::OrRaise;
use crate::input::{Input, Value};
use crate::output::Outputs;
use crate::{dtype, host};

/// Refuses a method that `ufunc` cannot have, before its arguments are looked at.
#[inline]
pub fn check_arity(ufunc: &Ufunc, method: Method) -> PyResult<()> {
    let needed = match method {
        Method::Call | Method::At => return Ok(()),
        _ if ufunc.nin() != 2 => "two inputs",
        Method::Outer => return Ok(()),
        _ if ufunc.nout() != 1 => "one output",
        _ => return Ok(()),
    };
    let (name, method) = (ufunc.name(), method.name());
    Err(PyValueError::new_err(format!("{name}: `{method}` needs a ufunc of {needed}")))
}

/// Makes both inputs arrays, and gives the first a new axis for each of the second's. What remains
/// of `outer` is an ordinary call.
pub fn align_for_outer(arguments: &mut Arguments<'_>) -> PyResult<()> {
    let (py, numpy) = (arguments.py, arguments.py.import("numpy")?);
    for input in arguments.inputs.iter_mut().filter(|input| !input.is_instance_of::<DeviceView>()) {
        // A matrix cannot have more than two axes.
        let is_matrix = input.is_instance(&numpy.getattr("matrix")?)?;
        *input =
            numpy.call_method1(if is_matrix { "asarray" } else { "asanyarray" }, (&*input,))?;
    }
    let mut key = vec![py.Ellipsis()];
    key.resize_with(1 + arguments.inputs[1].getattr("shape")?.len()?, || py.None());
    arguments.inputs[0] = arguments.inputs[0].get_item(PyTuple::new(py, key)?)?;
    Ok(())
}

/// Runs `reduce`, `accumulate` or `reduceat`, and returns the result unless `out` took it.
pub fn fold(arguments: &Arguments<'_>) -> PyResult<Option<Array>> {
    let (ufunc, input) = (arguments.ufunc, Input::new(&arguments.inputs[0])?);
    let array = input.array();
    let dtype = arguments.keyword("dtype").map(dtype::parse).transpose()?.flatten();
    let params = params(arguments)?;
    let mut outputs = Outputs::default();
    outputs.push(arguments.outputs[0].as_ref())?;
    let output = outputs.views()[0].take();
    let is_long = is_long([array].into_iter().chain(output.as_deref()));

    // The three builders have these methods in common, but no trait.
    macro_rules! run {
        ($builder:expr) => {{
            let mut builder = $builder;
            if let Some(dtype) = dtype {
                builder = builder.dtype(dtype);
            }
            for (name, value) in &params {
                builder = builder.param(name, value.operand());
            }
            detach_if(arguments.py, is_long, || match output {
                Some(output) => builder.run_into(output).map(|()| None),
                None => builder.run().map(Some),
            })
        }};
    }
    let made = match arguments.method {
        Method::Accumulate => {
            run!(ufunc.accumulate(array).axis(one_axis(arguments, array.ndim())?))
        }
        Method::Reduceat => {
            let starts = Input::with_default_dtype(&arguments.inputs[1], Some(DType::I64))?;
            run!(ufunc.reduceat(array, starts.array()).axis(one_axis(arguments, array.ndim())?))
        }
        _ => {
            let mask = arguments.keyword("where").map(Value::mask).transpose()?;
            run!(with_reduce_keywords(ufunc.reduce(array), arguments, mask.as_ref())?)
        }
    };
    let made = made.or_raise()?;
    outputs.commit()?;
    Ok(made)
}

fn with_reduce_keywords<'a>(
    mut reduce: Reduce<'a>,
    arguments: &Arguments<'_>,
    mask: Option<&'a Value<'_>>,
) -> PyResult<Reduce<'a>> {
    reduce = match axes(arguments)? {
        Axes::One(axis) => reduce.axis(axis),
        Axes::Several(axes) => reduce.axes(axes),
        Axes::All => reduce.all_axes(),
    };
    if let Some(keepdims) = arguments.keyword("keepdims") {
        reduce = reduce.keepdims(keepdims.is_truthy()?);
    }
    if let Some(mask) = mask {
        reduce = reduce.mask(mask.operand());
    }
    Ok(match arguments.keyword("initial") {
        None => reduce,
        Some(initial) if initial.is_none() => reduce.without_initial(),
        Some(initial) => match Value::finite(initial)? {
            Value::Number(number) => reduce.initial(number),
            Value::Array(_) => return Err(PyTypeError::new_err("`initial` must be one number")),
        },
    })
}

/// The keyword `axis`.
enum Axes {
    One(isize),
    Several(Vec<isize>),
    All,
}

fn axes(arguments: &Arguments<'_>) -> PyResult<Axes> {
    match arguments.keyword("axis") {
        None => Ok(Axes::One(0)),
        Some(axis) if axis.is_none() => Ok(Axes::All),
        Some(axis) if axis.is_instance_of::<PyTuple>() => axis.extract().map(Axes::Several),
        Some(axis) if axis.is_instance_of::<PyBool>() => {
            Err(arguments.misuse("needs an integer for 'axis', not a bool"))
        }
        Some(axis) => axis.extract().map(Axes::One),
    }
}

fn one_axis(arguments: &Arguments<'_>, ndim: usize) -> PyResult<isize> {
    match axes(arguments)? {
        Axes::One(axis) => Ok(axis),
        Axes::Several(axes) if axes.len() == 1 => Ok(axes[0]),
        Axes::All if ndim <= 1 => Ok(0),
        _ => Err(PyValueError::new_err(format!("{} takes only one axis", arguments.method.name()))),
    }
}

/// `resolve_dtypes` for a reduction, whose operands are the result, the array and the result again.
pub fn resolve_reduction(
    ufunc: &'static Ufunc,
    given: &Bound<'_, PyTuple>,
) -> PyResult<Vec<DType>> {
    check_arity(ufunc, Method::Reduce)?;
    let dtypes = given.iter().map(|dtype| dtype::parse(&dtype)).collect::<PyResult<Vec<_>>>()?;
    let [result, Some(input), None] = dtypes[..] else {
        return Err(PyTypeError::new_err("a reduction's dtypes are (result or None, input, None)"));
    };
    let array = Array::zeros(&[1], input, &Device::cpu()).or_raise()?;
    let mut reduce = ufunc.reduce(&array);
    if let Some(result) = result {
        reduce = reduce.dtype(result);
    }
    Ok(vec![reduce.run().or_raise()?.dtype(); 3])
}

/// Runs `at`.
pub fn at(arguments: &Arguments<'_>) -> PyResult<()> {
    let mut outputs = Outputs::default();
    outputs.push(Some(&arguments.inputs[0]))?;
    let target = outputs.views()[0].take().expect("the target was given");
    let indices = integer_indices(&arguments.inputs[1], target.shape())?;
    let indices = indices.iter().map(Input::new).collect::<PyResult<Vec<_>>>()?;
    // Here NumPy takes even Python's numbers as arrays, so none is weak.
    let values = arguments.inputs.get(2).filter(|values| !values.is_none());
    let values = values.map(|values| Value::strong(Input::new(values)?)).transpose()?;
    let params = params(arguments)?;

    let device = target.device();
    let indices = Vec::from_iter(indices.iter().map(Input::array));
    let values = values.as_ref().map(Value::operand);
    let params = Vec::from_iter(params.iter().map(|(name, value)| (*name, value.operand())));
    let (ufunc, is_long) = (arguments.ufunc, is_long(indices.iter().copied().chain([&*target])));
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

/// Integer arrays for the leading axes that select what `key` does from an array of `shape`.
fn integer_indices<'py>(
    key: &Bound<'py, PyAny>,
    shape: &[usize],
) -> PyResult<Vec<Bound<'py, PyAny>>> {
    let py = key.py();
    let mut items = key.cast::<PyTuple>().map_or_else(|_| vec![key.clone()], Vec::from_iter);
    if shape.is_empty() {
        items.retain(|item| !item.is(py.Ellipsis()));
        return Ok(items);
    }
    let is_integer = |array: &Bound<'_, PyUntypedArray>| b"iu".contains(&array.dtype().kind());
    let as_integers = |item: Bound<'py, PyAny>| {
        if item.is_instance_of::<DeviceView>() {
            return item.getattr("dtype").ok()?.ne("bool").ok()?.then_some(item);
        }
        host::asarray(&item, None).ok().filter(is_integer).map(Bound::into_any)
    };
    if let Some(arrays) = items.into_iter().map(as_integers).collect() {
        return Ok(arrays);
    }
    // There are slices, masks or worse. NumPy can apply those to a grid of each coordinate.
    let numpy = py.import("numpy")?;
    let sparse = [("sparse", true)].into_py_dict(py)?;
    let grids = numpy.call_method("indices", (shape,), Some(&sparse))?.try_iter()?;
    grids.map(|grid| numpy.call_method1("broadcast_to", (grid?, shape))?.get_item(key)).collect()
}
