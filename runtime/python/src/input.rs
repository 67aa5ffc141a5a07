//! Python objects as the inputs of a call.

use numpy::PyUntypedArray;
use pyo3::exceptions::PyOverflowError;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyFloat, PyInt};
use ufunc_runtime::{ArrayRef, ArrayView, Complex, DType, Element, Operand, Scalar, bf16, f16};

use crate::device::DeviceView;
use crate::error::OrRaise;
use crate::host::{self, HostArray};

/// An array that a call reads, and what keeps it alive.
pub struct Input<'py> {
    view: ArrayView<'py>,
    owner: Bound<'py, PyAny>,
}

impl<'py> Input<'py> {
    /// A device array, or anything that `numpy.asarray` takes.
    #[inline]
    pub fn new(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        Self::with_default_dtype(object, None)
    }

    /// As [`Input::new`], but what is not an array yet is converted to `dtype`.
    #[inline]
    pub fn with_default_dtype(object: &Bound<'py, PyAny>, dtype: Option<DType>) -> PyResult<Self> {
        let array = if let Ok(array) = object.cast::<PyUntypedArray>() {
            HostArray::new(array)?
        } else if let Ok(array) = object.cast::<DeviceView>() {
            return Ok(Input { view: array.get().view()?.into(), owner: object.clone() });
        } else {
            HostArray::new(&host::asarray(object, dtype)?)?
        };
        // SAFETY: the view is only ever borrowed from this value, which holds the object.
        Ok(Input { view: unsafe { array.view()? }, owner: array.object.into_any() })
    }

    /// The elements.
    #[inline]
    pub fn array(&self) -> &ArrayRef {
        &self.view
    }

    /// The array that was given, or the copy that stands for it.
    #[inline]
    pub(crate) fn owner(&self) -> &Bound<'py, PyAny> {
        &self.owner
    }
}

/// An input of an elementwise function, for which a number is not quite an array.
pub enum Value<'py> {
    Number(Scalar),
    Array(Input<'py>),
}

impl<'py> Value<'py> {
    /// Python's own numbers are weak. NumPy's, and its 0-d arrays, are strong; they become numbers
    /// too, since those can go to any device.
    #[inline]
    pub fn new(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        match weak_number(object)? {
            Some(number) => Ok(Value::Number(number)),
            None => Value::strong(Input::new(object)?),
        }
    }

    /// The keyword `where`.
    pub fn mask(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        Value::strong(Input::with_default_dtype(object, Some(DType::Bool))?)
    }

    /// As [`Value::new`], but an integer beyond the range of floats is an error.
    pub fn finite(object: &Bound<'py, PyAny>) -> PyResult<Self> {
        let value = Value::new(object)?;
        if value.is_beyond_floats() { Err(beyond_floats()) } else { Ok(value) }
    }

    #[inline]
    pub fn strong(input: Input<'py>) -> PyResult<Self> {
        if input.array().ndim() == 0 && input.array().device().is_cpu() {
            return only_element(input.array()).map(Value::Number);
        }
        Ok(Value::Array(input))
    }

    #[inline]
    pub fn operand(&self) -> Operand<'_> {
        match self {
            Value::Number(number) => (*number).into(),
            Value::Array(input) => input.array().into(),
        }
    }

    #[inline]
    pub fn array(&self) -> Option<&ArrayRef> {
        match self {
            Value::Number(_) => None,
            Value::Array(input) => Some(input.array()),
        }
    }

    /// Whether this is an integer so large that an infinity stands for it.
    #[inline]
    pub fn is_beyond_floats(&self) -> bool {
        let Value::Number(number) = self else { return false };
        [f64::INFINITY, f64::NEG_INFINITY].map(Scalar::huge_integer).contains(number)
    }
}

pub fn beyond_floats() -> PyErr {
    PyOverflowError::new_err("int too large to convert to float")
}

#[inline]
fn weak_number(object: &Bound<'_, PyAny>) -> PyResult<Option<Scalar>> {
    Ok(Some(if let Ok(float) = object.cast_exact::<PyFloat>() {
        float.value().into()
    } else if let Ok(integer) = object.cast_exact::<PyInt>() {
        integer.extract::<i64>().map(Scalar::from).or_else(|_| large_integer(integer))?
    } else if let Ok(flag) = object.cast_exact::<PyBool>() {
        flag.is_true().into()
    } else if let Ok(complex) = object.cast_exact::<PyComplex>() {
        Complex::new(complex.real(), complex.imag()).into()
    } else {
        return Ok(None);
    }))
}

#[cold]
fn large_integer(integer: &Bound<'_, PyInt>) -> PyResult<Scalar> {
    if let Ok(exact) = integer.extract::<i128>() {
        return Ok(exact.into());
    }
    let infinity = if integer.lt(0)? { f64::NEG_INFINITY } else { f64::INFINITY };
    Ok(Scalar::huge_integer(integer.extract().unwrap_or(infinity)))
}

fn only_element(array: &ArrayRef) -> PyResult<Scalar> {
    fn read<T: Element>(array: &ArrayRef) -> PyResult<Scalar> {
        Ok(Scalar::typed(array.to_vec::<T>().or_raise()?[0]))
    }
    match array.dtype() {
        DType::Bool => read::<bool>(array),
        DType::I8 => read::<i8>(array),
        DType::U8 => read::<u8>(array),
        DType::I16 => read::<i16>(array),
        DType::U16 => read::<u16>(array),
        DType::I32 => read::<i32>(array),
        DType::U32 => read::<u32>(array),
        DType::I64 => read::<i64>(array),
        DType::U64 => read::<u64>(array),
        DType::F16 => read::<f16>(array),
        DType::BF16 => read::<bf16>(array),
        DType::F32 => read::<f32>(array),
        DType::F64 => read::<f64>(array),
        DType::C64 => read::<Complex<f32>>(array),
        _ => read::<Complex<f64>>(array),
    }
}
