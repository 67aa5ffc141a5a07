//! `reduce`, `accumulate`, `reduceat` and `outer`.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyTuple};
use ufunc_runtime::{Array, ArrayRef, Call, DType, Device, MAX_DIMS, Reduce, Ufunc};

use crate::arguments::{Arguments, Method};
use crate::call::{MIN_DETACHED_LEN, detach_if, has_long_table, is_long};
use crate::device::DeviceView;
use crate::dtype;
use crate::error::OrRaise;
use crate::input::{Input, Value};
use crate::output::Outputs;
use crate::params::params;

/// Refuses a method that `ufunc` cannot have, before its arguments are looked at.
#[inline]
pub fn check_arity(ufunc: &Ufunc, method: Method) -> PyResult<()> {
    if method != Method::Call {
        ufunc.expect_elementwise(method.name()).or_raise()?;
    }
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
    let ndim = |index: usize| arguments.inputs[index].getattr("shape")?.len();
    let (first, second) = (ndim(0)?, ndim(1)?);
    if first + second > MAX_DIMS {
        return Err(PyValueError::new_err(format!(
            "{}: `outer` would give {} axes, and the most is {MAX_DIMS}",
            arguments.ufunc.name(),
            first + second
        )));
    }
    // A number broadcasts as it is, and only as a number can it join a device array.
    if first == 0 {
        return Ok(());
    }
    let mut key = vec![py.Ellipsis()];
    key.resize_with(1 + second, || py.None());
    arguments.inputs[0] = arguments.inputs[0].get_item(PyTuple::new(py, key)?)?;
    Ok(())
}

/// Runs `reduce`, `accumulate` or `reduceat`, and returns the result unless `out` took it.
pub fn fold(arguments: &Arguments<'_>) -> PyResult<Option<Array>> {
    let (ufunc, input) = (arguments.ufunc, Input::new(&arguments.inputs[0])?);
    let array = input.array();
    let dtype = arguments.keyword("dtype").map(dtype::parse_choice).transpose()?.flatten();
    let params = params(arguments)?;
    let mut outputs = Outputs::default();
    outputs.push(arguments.outputs[0].as_ref())?;
    let output = outputs.views()[0].take();
    let starts = arguments.inputs.get(1);
    let starts = starts.map(|starts| Input::with_default_dtype(starts, Some(DType::I64)));
    let starts = starts.transpose()?;
    let starts = starts.as_ref().map(Input::array);
    let is_long = is_long([array].into_iter().chain(output.as_deref()))
        || is_long(starts.into_iter())
        || has_long_table(&params)
        || most_steps(array, starts) >= MIN_DETACHED_LEN;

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
            let starts = starts.expect("`reduceat` has two inputs");
            run!(ufunc.reduceat(array, starts).axis(one_axis(arguments, array.ndim())?))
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

/// A bound on a fold's work. Each segment may span the array, and an empty array's result may be large.
fn most_steps(array: &ArrayRef, starts: Option<&ArrayRef>) -> usize {
    let segments = starts.map_or(1, ArrayRef::len);
    array.shape().iter().fold(segments, |steps, &len| steps.saturating_mul(len.max(1)))
}

pub fn with_reduce_keywords<'a>(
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

/// Applies the keywords that only a call of a `#[reduction]` has.
pub fn with_axes<'a>(mut call: Call<'a>, arguments: &Arguments<'_>) -> PyResult<Call<'a>> {
    if arguments.keyword("axis").is_some() {
        call = match axes(arguments)? {
            Axes::One(axis) => call.axis(axis),
            Axes::Several(axes) => call.axes(axes),
            Axes::All => call.all_axes(),
        };
    }
    match arguments.keyword("keepdims") {
        Some(keepdims) => Ok(call.keepdims(keepdims.is_truthy()?)),
        None => Ok(call),
    }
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
