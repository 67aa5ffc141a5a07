//! A call or a method of a ufunc, with Python's keywords, as a step of a formula.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use ufunc_runtime::__private::Step;
use ufunc_runtime::{DType, Operand, Ufunc};

use super::formula::PyTerm;
use crate::arguments::{Arguments, Method};
use crate::params::params;
use crate::{call, dtype, methods};

/// A step keeps no operands, only which of them are arrays.
const SOME_ARRAY: &[bool] = &[];

/// The step, and the operands that it takes after its inputs. `output` is the dtype of a reduction's `out`.
pub fn step<'py>(
    (ufunc, method): (&'static Ufunc, Method),
    keywords: &Bound<'py, PyDict>,
    output: Option<DType>,
) -> PyResult<(Step, Vec<Bound<'py, PyAny>>)> {
    methods::check_arity(ufunc, method)?;
    let mut arguments = Arguments::new(keywords.py(), ufunc, method);
    arguments.add_keywords(keywords)?;
    arguments.params.sort_by_key(|(name, _)| ufunc.params().position(|param| param.name == *name));
    let tables = arguments.params.extract_if(.., |(_, value)| value.is_instance_of::<PyTerm>());
    let (tables, mut operands): (Vec<_>, Vec<_>) = tables.unzip();
    let numbers = params(&arguments)?;
    let params = numbers.iter().map(|(name, value)| (*name, value.operand()));
    let params = params.chain(tables.into_iter().map(|name| (name, Operand::from(SOME_ARRAY))));

    let (step, _) = if method == Method::Call {
        let mut call = call::with_keywords(ufunc.call([]), &arguments)?;
        if let Some(mask) = arguments.keyword("where") {
            call = call.mask(SOME_ARRAY);
            operands.push(mask.clone());
        }
        params.fold(call, |call, (name, value)| call.param(name, value)).step()
    } else {
        let mut reduce = methods::with_reduce_keywords(ufunc.reduce(SOME_ARRAY), &arguments, None)?;
        if let Some(dtype) =
            arguments.keyword("dtype").map(dtype::parse_choice).transpose()?.flatten()
        {
            reduce = reduce.dtype(dtype);
        }
        if let Some(mask) = arguments.keyword("where") {
            reduce = reduce.mask(SOME_ARRAY);
            operands.push(mask.clone());
        }
        params.fold(reduce, |reduce, (name, value)| reduce.param(name, value)).step(output)
    };
    Ok((step, operands))
}
