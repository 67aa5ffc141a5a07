//! NumPy arrays as views, and our arrays as NumPy's, without a copy.

use std::iter::zip;
use std::ptr::null_mut;

use numpy::npyffi::{
    self, NPY_ARRAY_ALIGNED, NPY_ARRAY_C_CONTIGUOUS, NPY_ARRAY_WRITEABLE, PY_ARRAY_API,
    PyArrayObject_fields,
};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PySlice, PyTuple, PyType};
use pyo3::{PyTypeInfo, intern};
use smallvec::SmallVec;
use ufunc_runtime::__private::Run;
use ufunc_runtime::{Array, ArrayView, ArrayViewMut, DType};

use crate::dtype;
use crate::error::OrRaise;

type Strides = SmallVec<[isize; 4]>;

/// A NumPy array that the runtime can address: aligned, in native byte order, and with strides that
/// are whole elements.
pub struct HostArray<'py> {
    pub object: Bound<'py, PyUntypedArray>,
    dtype: DType,
    strides: Strides,
}

impl<'py> HostArray<'py> {
    /// `object` itself if the runtime can address it, and otherwise a copy.
    #[inline]
    pub fn new(object: &Bound<'py, PyUntypedArray>) -> PyResult<Self> {
        match examine(object)? {
            (dtype, Some(strides)) => Ok(Self { object: object.clone(), dtype, strides }),
            (dtype, None) => Self::new(native_copy(object, dtype)?.cast()?),
        }
    }

    /// # Safety
    ///
    /// `self.object` outlives the view.
    #[inline]
    pub unsafe fn view(&self) -> PyResult<ArrayView<'py>> {
        let (first, shape) = (fields(&self.object).data, self.object.shape());
        // SAFETY: NumPy keeps an array's elements valid while it lives. As with NumPy's own ufuncs,
        // it is for the Python program not to change them from another thread during a call.
        unsafe { ArrayView::from_raw_parts(first.cast(), self.dtype, shape, &self.strides) }
            .or_raise()
    }

    /// # Safety
    ///
    /// `self.object` outlives the view, and passes [`check_writable`].
    #[inline]
    pub unsafe fn view_mut(&self) -> PyResult<ArrayViewMut<'py>> {
        let (first, shape) = (fields(&self.object).data, self.object.shape());
        // SAFETY: as in `view`. The runtime allows any overlap between the operands of one call.
        unsafe { ArrayViewMut::from_raw_parts(first.cast(), self.dtype, shape, &self.strides) }
            .or_raise()
    }
}

/// The dtype, and the strides in elements if the runtime can address the array.
#[inline]
fn examine(array: &Bound<'_, PyUntypedArray>) -> PyResult<(DType, Option<Strides>)> {
    let (dtype, is_native) = match dtype::recognise(array.py(), fields(array).descr.cast()) {
        Some(dtype) => (dtype, true),
        None => {
            let descr = array.dtype();
            (dtype::from_numpy(&descr)?, descr.is_native_byteorder() != Some(false))
        }
    };
    let is_readable = is_native && array.is_aligned();
    Ok((dtype, element_strides(array, dtype).filter(|_| is_readable)))
}

/// Whether [`HostArray::new`] takes `array` without a copy.
pub fn is_addressable(array: &Bound<'_, PyUntypedArray>) -> PyResult<bool> {
    Ok(examine(array)?.1.is_some())
}

/// An addressable copy of `array`. What a broadcast or a sliding window repeats is stored once.
#[cold]
fn native_copy<'py>(
    array: &Bound<'py, PyUntypedArray>,
    dtype: DType,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, array) = (array.py(), asarray(array, None)?);
    let native = dtype::to_numpy(py, dtype)?;
    let convert = |array: &Bound<'py, PyAny>| array.call_method1(intern!(py, "astype"), (native,));
    if array.len() <= 1 {
        return convert(&array);
    }
    let as_strided = py.import("numpy.lib.stride_tricks")?.getattr("as_strided")?;
    let (shape, strides, size) = (array.shape(), array.strides(), dtype.size());
    let axes = || zip(shape, strides);
    let distinct = Vec::from_iter(axes().map(|(&len, &stride)| if stride == 0 { 1 } else { len }));
    let count = distinct.iter().product::<usize>();
    let reach = |(&len, &stride): (&usize, &isize)| (len - 1) * stride.unsigned_abs() / size;
    let span = axes().map(reach).sum::<usize>() + 1;

    if span < count && element_strides(&array, dtype).is_some() {
        let step = |&stride: &isize| match stride {
            ..0 => PySlice::new(py, -1, isize::MIN, -1),
            _ => PySlice::full(py),
        };
        let upwards = array.get_item(PyTuple::new(py, strides.iter().map(step))?)?;
        let memory = convert(&as_strided.call1((upwards, (span,), (size,)))?)?;
        let first = axes().filter(|(_, stride)| **stride < 0).map(reach).sum::<usize>();
        let from_first = memory.get_item(PySlice::new(py, first as isize, span as isize, 1))?;
        as_strided.call1((from_first, shape, strides))
    } else if count < array.len() {
        let copy = convert(&as_strided.call1((&array, &distinct, strides))?)?;
        let copy = copy.cast_into::<PyUntypedArray>()?;
        let kept = zip(strides, copy.strides()).map(|(&old, &new)| if old == 0 { 0 } else { new });
        as_strided.call1((&copy, shape, Vec::from_iter(kept)))
    } else {
        convert(&array)
    }
}

/// The elements of `array`, if they are one run that a kernel can read, or write if it must.
#[inline]
pub fn run_of(array: &Bound<'_, PyUntypedArray>, is_written: bool) -> Option<Run> {
    let fields = fields(array);
    let needed = NPY_ARRAY_C_CONTIGUOUS
        | NPY_ARRAY_ALIGNED
        | if is_written { NPY_ARRAY_WRITEABLE } else { 0 };
    let dtype = dtype::recognise(array.py(), fields.descr.cast())?;
    (fields.flags & needed == needed).then_some(Run::Elements(dtype, fields.data.cast()))
}

/// A new array in C order.
///
/// # Safety
///
/// Nothing reads an element before it is written.
#[inline]
pub unsafe fn allocate<'py>(
    py: Python<'py>,
    shape: &[usize],
    dtype: DType,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    let descr = dtype::to_numpy(py, dtype)?.clone().into_dtype_ptr();
    let (ndim, shape) = (shape.len() as i32, shape.as_ptr().cast_mut().cast());
    // SAFETY: NumPy copies the shape, steals `descr`, and returns a new array or null.
    unsafe {
        let object = PY_ARRAY_API.PyArray_Empty(py, ndim, shape, descr, 0);
        Ok(Bound::from_owned_ptr_or_err(py, object)?.cast_into_unchecked())
    }
}

#[inline]
fn fields<'a>(array: &'a Bound<'_, PyUntypedArray>) -> &'a PyArrayObject_fields {
    // SAFETY: the object is a live array, and this thread is attached to the interpreter.
    unsafe { &*npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr()) }
}

#[inline]
fn element_strides(array: &Bound<'_, PyUntypedArray>, dtype: DType) -> Option<Strides> {
    // Sizes are powers of two, and small calls would notice a division.
    let shift = dtype.size().trailing_zeros();
    let mut strides = Strides::new();
    for (&len, &bytes) in zip(array.shape(), array.strides()) {
        if bytes.trailing_zeros() < shift && len > 1 {
            return None;
        }
        strides.push(bytes >> shift);
    }
    Some(strides)
}

#[inline]
pub fn check_writable(array: &Bound<'_, PyUntypedArray>) -> PyResult<()> {
    if fields(array).flags & NPY_ARRAY_WRITEABLE == 0 {
        return Err(PyValueError::new_err("output array is read-only"));
    }
    Ok(())
}

/// `numpy.asarray`.
pub fn asarray<'py>(
    object: &Bound<'py, PyAny>,
    dtype: Option<DType>,
) -> PyResult<Bound<'py, PyUntypedArray>> {
    static ASARRAY: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
    let py = object.py();
    let descr = dtype.map(|dtype| dtype::to_numpy(py, dtype)).transpose()?;
    Ok(ASARRAY.import(py, "numpy", "asarray")?.call1((object, descr))?.cast_into()?)
}

/// Whether `object` is a NumPy scalar, such as a `numpy.float32`.
pub fn is_numpy_scalar(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    static GENERIC: PyOnceLock<Py<PyType>> = PyOnceLock::new();
    object.is_instance(GENERIC.import(object.py(), "numpy", "generic")?)
}

/// The `base` of a result, which owns its memory.
#[pyclass(frozen, module = "ufuncs")]
struct Memory(Array);

/// A NumPy array that takes over the elements of `array`, which is on the CPU.
pub fn into_numpy(py: Python<'_>, array: Array) -> PyResult<Bound<'_, PyAny>> {
    let descr = dtype::to_numpy(py, array.dtype())?;
    let base = Bound::new(py, Memory(array))?;
    let array = &base.get().0;
    let first = array.as_ptr().expect("the array is on the CPU");
    let size = array.dtype().size() as isize;
    let mut strides = Strides::from_iter(array.strides().iter().map(|stride| stride * size));
    // SAFETY: NumPy copies the shape, whose lengths fit `isize`, and the strides. Both functions
    // steal the reference that they are given. `base` keeps the elements alive and never uses them.
    unsafe {
        let object = PY_ARRAY_API.PyArray_NewFromDescr(
            py,
            PyUntypedArray::type_object_raw(py),
            descr.clone().into_dtype_ptr(),
            array.ndim() as i32,
            array.shape().as_ptr().cast_mut().cast(),
            strides.as_mut_ptr(),
            first.cast_mut().cast(),
            NPY_ARRAY_WRITEABLE,
            null_mut(),
        );
        let object = Bound::from_owned_ptr_or_err(py, object)?;
        match PY_ARRAY_API.PyArray_SetBaseObject(py, object.as_ptr().cast(), base.into_ptr()) {
            0 => Ok(object),
            _ => Err(PyErr::fetch(py)),
        }
    }
}
