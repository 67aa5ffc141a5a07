//! Offers a call straight to the runtime's shortcut, since views of small arrays would cost more than
//! the work. It takes `ndarray`s of one shape in C order, a Python number, and the keyword `out`.

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyTuple};
use pyo3::{Borrowed, intern};
use smallvec::SmallVec;
use ufunc_runtime::__private::{Run, plain_shortcut};
use ufunc_runtime::Ufunc;

use crate::call::{MIN_DETACHED_LEN, detach_if};
use crate::error::OrRaise;
use crate::host;

/// The result, or `None` to leave the call to the general path.
#[inline]
pub fn call<'py>(
    ufunc: &Ufunc,
    args: &Bound<'py, PyTuple>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> Option<PyResult<Bound<'py, PyAny>>> {
    let py = args.py();
    let named = match keywords {
        Some(keywords) if keywords.len() == 1 => Some(keywords.get_item(intern!(py, "out")).ok()??),
        Some(_) => return None,
        None => None,
    };
    let (mut runs, mut first) = (SmallVec::<[Run; 4]>::new(), None);
    let mut given = None;
    for operand in args.iter_borrowed().chain(named.as_ref().map(Bound::as_borrowed)) {
        let is_output = runs.len() >= ufunc.nin();
        runs.push(match operand.cast_exact::<PyUntypedArray>() {
            Ok(array) => {
                let first: &Borrowed<'_, '_, _> = first.get_or_insert(array);
                given = is_output.then_some(operand);
                host::run_of(&array, is_output)
                    .filter(|_| array.shape().iter().eq(first.shape()))?
            }
            Err(_) if is_output => return None,
            Err(_) => number(&operand)?,
        });
    }
    let first = first.filter(|first| first.ndim() > 0)?;
    let is_complete = runs.len() == ufunc.nin() + usize::from(given.is_some());
    if ufunc.nout() != 1 || !is_complete || named.is_some() && given.is_none() {
        return None;
    }
    let shortcut = plain_shortcut(ufunc, &runs, first.len())?;
    let result = match given {
        Some(given) => given.to_owned(),
        None => {
            // SAFETY: the shortcut writes every element.
            let result = unsafe { host::allocate(py, first.shape(), shortcut.outputs()[0]).ok()? };
            runs.push(host::run_of(&result, true)?);
            result.into_any()
        }
    };
    let runs = &runs[..];
    // SAFETY: the arguments and `result` keep the arrays alive, as for `HostArray::view`.
    let outcome =
        detach_if(py, first.len() >= MIN_DETACHED_LEN, || unsafe { shortcut.run(runs, &[]) });
    Some(outcome.or_raise().map(|()| result))
}

#[inline]
fn number(operand: &Bound<'_, PyAny>) -> Option<Run> {
    Some(Run::Number(match operand.cast_exact::<PyFloat>() {
        Ok(float) => float.value().into(),
        Err(_) => operand.cast_exact::<PyInt>().ok()?.extract::<i64>().ok()?.into(),
    }))
}
