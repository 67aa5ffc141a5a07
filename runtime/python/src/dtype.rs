//! NumPy's dtypes and ours. NumPy has no `bfloat16` of its own, but `ml_dtypes` adds one.

use numpy::npyffi::NPY_TYPES;
use numpy::{PyArrayDescr, PyArrayDescrMethods};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyString, PyTuple, PyType};
use ufunc_runtime::{DType, Ufunc};

/// The descriptors that have been asked for. Nearly every array has one of these very objects.
static KNOWN: [PyOnceLock<Py<PyArrayDescr>>; DType::ALL.len()] =
    [const { PyOnceLock::new() }; DType::ALL.len()];

/// The dtype for which [`to_numpy`] has given the object at `address`.
#[inline]
pub fn recognise(py: Python<'_>, address: *mut pyo3::ffi::PyObject) -> Option<DType> {
    let is_it = |dtype: &DType| {
        KNOWN[*dtype as usize].get(py).is_some_and(|known| known.as_ptr() == address)
    };
    DType::ALL.iter().rev().copied().find(is_it)
}

/// Lets [`recognise`] know NumPy's own dtypes.
pub fn learn_all(py: Python<'_>) -> PyResult<()> {
    let mut own = DType::ALL.iter().filter(|&&dtype| dtype != DType::BF16);
    own.try_for_each(|&dtype| to_numpy(py, dtype).map(drop))
}

/// The dtype with the values of `descr`, whatever their byte order.
#[inline]
pub fn from_numpy(descr: &Bound<'_, PyArrayDescr>) -> PyResult<DType> {
    if descr.num() > NPY_TYPES::NPY_HALF as i32 {
        return from_extension(descr);
    }
    Ok(match (descr.kind(), descr.itemsize()) {
        (b'b', 1) => DType::Bool,
        (b'i', 1) => DType::I8,
        (b'i', 2) => DType::I16,
        (b'i', 4) => DType::I32,
        (b'i', 8) => DType::I64,
        (b'u', 1) => DType::U8,
        (b'u', 2) => DType::U16,
        (b'u', 4) => DType::U32,
        (b'u', 8) => DType::U64,
        (b'f', 2) => DType::F16,
        (b'f', 4) => DType::F32,
        (b'f', 8) => DType::F64,
        (b'c', 8) => DType::C64,
        (b'c', 16) => DType::C128,
        _ => return Err(unsupported(descr)),
    })
}

fn from_extension(descr: &Bound<'_, PyArrayDescr>) -> PyResult<DType> {
    let is_bf16 =
        descr.itemsize() == DType::BF16.size() && descr.typeobj().name()? == DType::BF16.name();
    if is_bf16 { Ok(DType::BF16) } else { Err(unsupported(descr)) }
}

#[cold]
fn unsupported(descr: &Bound<'_, PyArrayDescr>) -> PyErr {
    let names = Vec::from_iter(DType::ALL.iter().map(|dtype| dtype.name())).join(", ");
    PyTypeError::new_err(format!("dtype {descr} is not supported; the dtypes are {names}"))
}

/// NumPy's descriptor of `dtype`, in native byte order.
pub fn to_numpy(py: Python<'_>, dtype: DType) -> PyResult<&Bound<'_, PyArrayDescr>> {
    let descr = KNOWN[dtype as usize].get_or_try_init(py, || {
        if dtype == DType::BF16 {
            py.import("ml_dtypes")?;
        }
        PyArrayDescr::new(py, dtype.name()).map(Bound::unbind)
    })?;
    Ok(descr.bind(py))
}

/// Anything that `numpy.dtype` takes, or a class from `numpy.dtypes`. `None` stays `None`.
pub fn parse(given: &Bound<'_, PyAny>) -> PyResult<Option<DType>> {
    descriptor(given)?.as_ref().map(from_numpy).transpose()
}

/// As [`parse`], but `None` is `float64`, as for `numpy.dtype`.
pub fn parse_required(given: &Bound<'_, PyAny>) -> PyResult<DType> {
    Ok(parse(given)?.unwrap_or(DType::F64))
}

/// As [`parse`], for a dtype that chooses a loop, and so cannot ask for another byte order.
pub fn parse_choice(given: &Bound<'_, PyAny>) -> PyResult<Option<DType>> {
    let Some(descr) = descriptor(given)? else { return Ok(None) };
    if descr.is_native_byteorder() == Some(false) {
        return Err(PyTypeError::new_err(format!(
            "`dtype` and `signature` cannot choose a byte order, as {descr} does"
        )));
    }
    from_numpy(&descr).map(Some)
}

fn descriptor<'py>(given: &Bound<'py, PyAny>) -> PyResult<Option<Bound<'py, PyArrayDescr>>> {
    Ok(Some(match given.cast::<PyType>() {
        _ if given.is_none() => return Ok(None),
        Ok(class) if class.is_subclass_of::<PyArrayDescr>()? => class.call0()?.cast_into()?,
        _ => PyArrayDescr::new(given.py(), given)?,
    }))
}

/// The keyword `signature`: a tuple with a dtype or `None` for each operand, or a text like `ff->f`.
pub fn parse_signature(ufunc: &Ufunc, given: &Bound<'_, PyAny>) -> PyResult<Vec<Option<DType>>> {
    let (nin, nout) = (ufunc.nin(), ufunc.nout());
    let entries = if let Ok(tuple) = given.cast::<PyTuple>() {
        tuple.clone()
    } else if let Ok(text) = given.cast::<PyString>() {
        let halves = text.to_str()?.split_once("->").filter(|(inputs, _)| inputs.len() == nin);
        let (inputs, outputs) = halves.unwrap_or_default();
        PyTuple::new(given.py(), Vec::from_iter(inputs.chars().chain(outputs.chars())))?
    } else {
        return Err(PyTypeError::new_err("`signature` must be a tuple of dtypes or a string"));
    };
    if entries.len() != nin + nout {
        return Err(PyValueError::new_err(format!(
            "{}: the signature {given:?} must name {nin} input(s) and {nout} output(s)",
            ufunc.name()
        )));
    }
    entries.iter().map(|entry| parse_choice(&entry)).collect()
}
