//! What a trace has read from its arguments and surroundings, and must find there again.

use std::iter::zip;

use numpy::{PyArrayDescr, PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyList, PyString, PyTuple, PyType};
use pyo3::{PyTraverseError, PyVisit};
use smallvec::SmallVec;

use crate::device::DeviceView;
use crate::dtype;

type Object<'py> = Bound<'py, PyAny>;

/// What each read of a pattern has found.
pub type Values<'py> = SmallVec<[Object<'py>; 16]>;

/// The fields of `Instruction` in `_fuse/reads.py`, which documents them.
#[derive(FromPyObject)]
struct Read {
    access: Access,
    parents: Vec<usize>,
    key: Py<PyAny>,
    kind: Py<PyType>,
    check: Check,
    expected: Py<PyAny>,
}

#[derive(Clone, Copy)]
enum Access {
    Arguments,
    Keywords,
    Root,
    Item,
    Attribute,
    Call,
}

#[derive(Clone, Copy)]
enum Check {
    Kind,
    Same,
    Length,
    Keys,
    Array,
}

macro_rules! from_names {
    ($type:ident: $($name:literal => $variant:ident),+) => {
        impl FromPyObject<'_, '_> for $type {
            type Error = PyErr;

            fn extract(name: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
                match name.extract::<&str>()? {
                    $($name => Ok($type::$variant),)+
                    other => Err(PyValueError::new_err(format!("unknown word {other:?}"))),
                }
            }
        }
    };
}

from_names!(Access: "arguments" => Arguments, "keywords" => Keywords, "root" => Root, "item" => Item, "attribute" => Attribute, "call" => Call);
from_names!(Check: "kind" => Kind, "same" => Same, "length" => Length, "keys" => Keys, "array" => Array);

/// The reads of one trace, with its tape and the plans that the tape has given.
#[pyclass(frozen, name = "_Pattern", module = "ufuncs._native")]
pub struct Pattern {
    reads: Vec<Read>,
    /// The read that finds each argument of the plans.
    pub arrays: Vec<usize>,
    #[pyo3(get)]
    tape: Py<PyAny>,
    #[pyo3(get)]
    pub plans: Py<PyList>,
}

impl Pattern {
    /// Whether every read passes its check. If so, `values` has what they found.
    #[inline]
    pub fn matches<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
        values: &mut Values<'py>,
    ) -> PyResult<bool> {
        let py = args.py();
        values.clear();
        for read in &self.reads {
            let key = read.key.bind(py);
            let found = match read.access {
                Access::Arguments => Ok(Some(args.clone().into_any())),
                Access::Keywords => Ok(Some(
                    keywords.map_or(py.None().into_bound(py), |all| all.clone().into_any()),
                )),
                Access::Root => Ok(Some(key.clone())),
                Access::Item => item(&values[read.parents[0]], key),
                Access::Attribute => {
                    values[read.parents[0]].getattr(key.cast::<PyString>()?).map(Some)
                }
                Access::Call => {
                    let operands = read.parents.iter().map(|&parent| &values[parent]);
                    key.call1(PyTuple::new(py, operands)?).map(Some)
                }
            };
            match found {
                Ok(Some(value)) if read.accepts(&value)? => values.push(value),
                Err(error) if !error.is_instance_of::<PyException>(py) => return Err(error),
                // The function meets any error again when it is traced.
                _ => return Ok(false),
            }
        }
        Ok(true)
    }
}

/// `container[key]`, without the effects of a `defaultdict`.
#[inline]
fn item<'py>(container: &Object<'py>, key: &Object<'py>) -> PyResult<Option<Object<'py>>> {
    match container.cast::<PyDict>() {
        Ok(dict) => dict.get_item(key),
        Err(_) => container.get_item(key).map(Some),
    }
}

impl Read {
    #[inline]
    fn accepts(&self, value: &Object<'_>) -> PyResult<bool> {
        if value.get_type_ptr().cast() != self.kind.as_ptr() {
            return Ok(false);
        }
        let expected = self.expected.bind(value.py());
        Ok(match self.check {
            Check::Kind => true,
            Check::Same => is_same(value, expected),
            Check::Length => value.len()? == expected.extract::<usize>()?,
            Check::Keys => {
                let (found, keys) = (value.cast::<PyDict>()?.keys(), expected.cast::<PyTuple>()?);
                found.len() == keys.len() && zip(found, keys).all(|(a, b)| is_same(&a, &b))
            }
            Check::Array => {
                let (descr, ndim, is_element): (Bound<'_, PyArrayDescr>, usize, bool) =
                    expected.extract()?;
                if let Ok(array) = value.cast::<PyUntypedArray>() {
                    array.ndim() == ndim && array.dtype().is_equiv_to(&descr)
                } else {
                    let array = value.cast::<DeviceView>()?.get();
                    let view = array.view()?;
                    (view.ndim(), array.is_element()) == (ndim, is_element)
                        && dtype::to_numpy(value.py(), view.dtype())?.is_equiv_to(&descr)
                }
            }
        })
    }
}

/// Whether no code could tell two values apart, as it can `0.0` and `-0.0`, or `1` and `1.0`.
#[inline]
pub fn is_same(a: &Object<'_>, b: &Object<'_>) -> bool {
    a.is(b) || (a.get_type_ptr() == b.get_type_ptr() && is_equal(a, b, MAX_DEPTH).unwrap_or(false))
}

/// A list may hold itself.
const MAX_DEPTH: usize = 8;

fn is_equal(a: &Object<'_>, b: &Object<'_>, depth: usize) -> PyResult<bool> {
    if a.is(b) || a.get_type_ptr() != b.get_type_ptr() || depth == 0 {
        return Ok(a.is(b));
    }
    if let (Ok(a), Ok(b)) = (a.cast::<PyFloat>(), b.cast::<PyFloat>()) {
        return Ok(a.value().to_bits() == b.value().to_bits());
    }
    if a.is_instance_of::<PyInt>() || a.is_instance_of::<PyString>() {
        return a.eq(b);
    }
    if a.is_instance_of::<PyList>() || a.is_instance_of::<PyTuple>() {
        for (a, b) in zip(a.try_iter()?, b.try_iter()?) {
            if !is_equal(&a?, &b?, depth - 1)? {
                return Ok(false);
            }
        }
        return Ok(a.len()? == b.len()?);
    }
    // An array may change, and is equal only to itself.
    let is_array = a.is_instance_of::<PyUntypedArray>() || a.is_instance_of::<DeviceView>();
    Ok(!is_array && a.eq(b)? && a.repr()?.as_any().eq(b.repr()?)?)
}

#[pymethods]
impl Pattern {
    #[new]
    fn new(py: Python<'_>, reads: Vec<Read>, arrays: Vec<usize>, tape: Py<PyAny>) -> Pattern {
        Pattern { reads, arrays, tape, plans: PyList::empty(py).unbind() }
    }

    /// What each read finds, or `None` if one fails its check.
    fn read<'py>(
        &self,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Option<Vec<Object<'py>>>> {
        let mut values = Values::new();
        Ok(self.matches(args, keywords, &mut values)?.then(|| values.into_vec()))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        for read in &self.reads {
            visit.call(&read.key)?;
            visit.call(&read.kind)?;
            visit.call(&read.expected)?;
        }
        visit.call(&self.tape)?;
        visit.call(&self.plans)
    }
}
