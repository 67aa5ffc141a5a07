//! The call, and the query of the loop that one would run.

use numpy::{PyArrayDescr, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::marker::Ungil;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyFloat, PyInt, PyTuple};
use smallvec::SmallVec;
use ufunc_runtime::{Array, ArrayRef, Call, Casting, Complex, DType, Options, Scalar, Ufunc};

use crate::arguments::Arguments;
use crate::dtype;
use crate::error::OrRaise;
use crate::input::{Input, Value, beyond_floats};
use crate::output::Outputs;
use crate::params::params;

/// Taking the GIL back can cost a whole time slice, so a call on fewer elements keeps it.
pub const MIN_DETACHED_LEN: usize = 4096;

/// Runs the call, and returns the arrays made for the outputs that were not given.
#[inline]
pub fn run<'py>(arguments: &Arguments<'py>) -> PyResult<Vec<Array>> {
    let inputs = &arguments.inputs;
    let mut values = SmallVec::<[Value<'py>; 3]>::new();
    for input in inputs {
        values.push(Value::new(input)?);
    }
    if values.iter().any(|value| value.array().is_none()) {
        settle_integers(arguments.ufunc, inputs, &mut values)?;
    }
    let mut outputs = Outputs::default();
    arguments.outputs.iter().try_for_each(|output| outputs.push(output.as_ref()))?;
    let mask = arguments.keyword("where").map(Value::mask).transpose()?;
    let params = params(arguments)?;

    let mut call = arguments.ufunc.call(values.iter().map(Value::operand));
    if !arguments.keywords.is_empty() {
        call = with_keywords(call, arguments)?;
    }
    if let Some(mask) = &mask {
        call = call.mask(mask.operand());
    }
    for (name, value) in &params {
        call = call.param(name, value.operand());
    }
    if arguments.keyword("casting").is_some_and(|casting| casting.eq("equiv").unwrap_or(false)) {
        refuse_converted_numbers(arguments, &values, &call)?;
    }

    let views = outputs.views();
    let read = values.iter().chain(&mask).filter_map(Value::array);
    let is_long =
        is_long(read.chain(views.iter().flatten().map(|view| &**view))) || has_long_table(&params);
    let made = detach_if(arguments.py, is_long, || call.run_partly_into(views)).or_raise()?;
    outputs.commit()?;
    Ok(made)
}

/// Whether a call that broadcasts `arrays` may take long. Any call on a GPU may have to wait.
#[inline]
pub fn is_long<'a>(arrays: impl Iterator<Item = &'a ArrayRef>) -> bool {
    let (mut first_shape, mut len) = (None, 1_usize);
    for array in arrays {
        if array.as_ptr().is_none() {
            return true;
        }
        // A shape that differs from the first can at most multiply the result's size.
        if first_shape.is_none_or(|shape| !array.shape().iter().eq(shape)) {
            len = len.saturating_mul(array.len());
        }
        first_shape.get_or_insert(array.shape());
    }
    len >= MIN_DETACHED_LEN
}

/// Whether a lookup table is long enough that copying it, as a call may have to, takes long.
#[inline]
pub fn has_long_table(params: &[(&str, Value<'_>)]) -> bool {
    params.iter().any(|(_, value)| is_long(value.array().into_iter()))
}

#[inline]
pub fn detach_if<R: Ungil>(py: Python<'_>, is_long: bool, work: impl Ungil + FnOnce() -> R) -> R {
    if is_long { py.detach(work) } else { work() }
}

/// NumPy's rules for Python integers that no weak scalar expresses.
fn settle_integers<'py>(
    ufunc: &Ufunc,
    inputs: &[Bound<'py, PyAny>],
    values: &mut [Value<'py>],
) -> PyResult<()> {
    // With nothing to adapt to, one that only `uint64` holds has that dtype.
    if let ([input], [value]) = (inputs, &mut *values)
        && input.is_exact_instance_of::<PyInt>()
        && input.extract::<u64>().is_ok_and(|integer| i64::try_from(integer).is_err())
    {
        *value = Value::strong(Input::new(input)?)?;
    }
    // One beyond the range of floats can only be compared, with other integers.
    if values.iter().any(Value::is_beyond_floats) {
        let is_integer = |input: &Bound<'_, PyAny>, value: &Value<'_>| {
            let dtype = match value {
                Value::Number(number) => number.dtype(),
                Value::Array(input) => Some(input.array().dtype()),
            };
            // No float casts to `int64` within its kind.
            dtype.map_or(input.is_instance_of::<PyInt>(), |dtype| {
                Casting::SameKind.allows(dtype, DType::I64)
            })
        };
        let is_predicate = ufunc.loops().all(|one| one.outputs() == [DType::Bool]);
        let all_integers = inputs.iter().zip(&*values).all(|(one, value)| is_integer(one, value));
        if !is_predicate || !all_integers || ufunc.nin() == 1 {
            return Err(beyond_floats());
        }
    }
    Ok(())
}

pub fn with_keywords<'a>(mut call: Call<'a>, arguments: &Arguments<'_>) -> PyResult<Call<'a>> {
    if let Some(casting) = arguments.keyword("casting") {
        let casting = casting.extract::<&str>()?.parse().or_raise()?;
        if casting == Casting::No {
            refuse_swapped_bytes(arguments)?;
        }
        call = call.casting(casting);
    }
    if let Some(order) = arguments.option("order") {
        call = call.order(order.extract::<&str>()?.parse().or_raise()?);
    }
    if let Some(dtype) = arguments.keyword("dtype").map(dtype::parse_choice).transpose()?.flatten()
    {
        call = call.dtype(dtype);
    }
    if let Some(signature) = arguments.keyword("signature") {
        let signature = dtype::parse_signature(arguments.ufunc, signature)?;
        call = call.options(Options::new().signature(signature));
    }
    crate::methods::with_axes(call, arguments)
}

/// The runtime sees only native copies, so this is the one cast that it cannot refuse itself.
fn refuse_swapped_bytes(arguments: &Arguments<'_>) -> PyResult<()> {
    let operands = arguments.inputs.iter().chain(arguments.outputs.iter().flatten());
    let mut arrays = operands.filter_map(|operand| operand.cast::<PyUntypedArray>().ok());
    if arrays.any(|array| array.dtype().is_native_byteorder() == Some(false)) {
        return Err(arguments.misuse("cannot change an operand's byte order with casting='no'"));
    }
    Ok(())
}

/// Under `casting="equiv"`, and no other rule, NumPy holds a Python number to its default dtype,
/// unless it is taken as a truth value or is an integer compared with integers.
fn refuse_converted_numbers(
    arguments: &Arguments<'_>,
    values: &[Value<'_>],
    call: &Call<'_>,
) -> PyResult<()> {
    let selected = call.resolve().or_raise()?;
    let is_predicate = selected.outputs() == [DType::Bool];
    for ((input, value), &to) in arguments.inputs.iter().zip(values).zip(selected.inputs()) {
        let own = match value {
            Value::Number(number) if number.dtype().is_some() => continue,
            _ if is_predicate && arguments.ufunc.is_reorderable() => continue,
            _ if input.is_exact_instance_of::<PyBool>() => DType::Bool,
            _ if input.is_exact_instance_of::<PyInt>() => DType::I64,
            _ if input.is_exact_instance_of::<PyFloat>() => DType::F64,
            _ if input.is_exact_instance_of::<PyComplex>() => DType::C128,
            _ => continue,
        };
        let compares_integers =
            is_predicate && own == DType::I64 && Casting::SameKind.allows(to, own);
        if own != to && !compares_integers {
            let kind = input.get_type().name()?;
            return Err(arguments
                .misuse(&format!("cannot cast a Python {kind} to {to} with casting='equiv'")));
        }
    }
    Ok(())
}

/// NumPy's `resolve_dtypes`: the dtypes of the loop, for a dtype or `None` for each operand.
pub fn resolve_dtypes(
    ufunc: &'static Ufunc,
    given: &Bound<'_, PyTuple>,
    signature: Option<&Bound<'_, PyAny>>,
    casting: Casting,
) -> PyResult<Vec<DType>> {
    let given = Vec::from_iter(given);
    let (inputs, outputs) = given.split_at(ufunc.nin());
    let inputs = inputs.iter().map(stand_in).collect::<PyResult<Vec<_>>>()?;
    let mut call = ufunc.call(inputs.into_iter().map(Into::into)).casting(casting);
    if let Some(signature) = signature {
        call = call.options(Options::new().signature(dtype::parse_signature(ufunc, signature)?));
    }
    let selected = call.resolve().or_raise()?;
    for (output, &from) in outputs.iter().zip(selected.outputs()) {
        if let Some(to) = dtype::parse(output)?.filter(|&to| !casting.allows(from, to)) {
            return Err(PyTypeError::new_err(format!(
                "{}: cannot cast an output from {from} to {to} with casting rule '{casting}'",
                ufunc.name()
            )));
        }
    }
    Ok([selected.inputs(), selected.outputs()].concat())
}

/// A number that resolves as an input of the given dtype, or of Python's `int`, `float` or `complex`.
fn stand_in(given: &Bound<'_, PyAny>) -> PyResult<Scalar> {
    let py = given.py();
    if given.is(py.get_type::<PyInt>()) {
        Ok(0.into())
    } else if given.is(py.get_type::<PyFloat>()) {
        Ok(0.0.into())
    } else if given.is(py.get_type::<PyComplex>()) {
        Ok(Complex::new(0.0, 0.0).into())
    } else {
        dtype::from_numpy(given.cast::<PyArrayDescr>()?).map(Scalar::zero)
    }
}
