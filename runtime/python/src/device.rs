//! The GPU, and the part of `ufuncs.DeviceArray` that touches the runtime.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use numpy::PyArrayDescr;
use pyo3::exceptions::{PyIndexError, PyRuntimeError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyBool, PySlice, PyTuple, PyType};
use ufunc_runtime::{ArrayRef, ArrayView, ArrayViewMut, Device, Slice, astype};

use crate::dtype;
use crate::error::OrRaise;

/// The process that opened the GPU, or 0.
static OPENER: AtomicU32 = AtomicU32::new(0);
/// The device last opened. `Device::gpu` would replace one that has failed, and so hide its error.
static OPENED: Mutex<Option<Device>> = Mutex::new(None);

/// A driver's threads and handles do not survive `fork`, so using them in the child would hang.
fn is_inherited() -> bool {
    ![0, std::process::id()].contains(&OPENER.load(Relaxed))
}

fn refuse_if_inherited() -> PyResult<()> {
    if is_inherited() {
        return Err(PyRuntimeError::new_err(
            "the GPU was opened before this process was forked, and cannot be used here; start \
             processes with multiprocessing's \"spawn\" or \"forkserver\" method",
        ));
    }
    Ok(())
}

/// The GPU that the process shares, opened on first use.
pub fn gpu(py: Python<'_>) -> PyResult<Device> {
    refuse_if_inherited()?;
    OPENER.store(std::process::id(), Relaxed);
    let device = py.detach(Device::gpu).or_raise()?;
    *OPENED.lock().unwrap_or_else(PoisonError::into_inner) = Some(device.clone());
    Ok(device)
}

/// The GPU, if this process has opened it.
pub fn opened_gpu() -> Option<Device> {
    if is_inherited() {
        return None;
    }
    OPENED.lock().unwrap_or_else(PoisonError::into_inner).clone()
}

/// Elements in GPU memory, which any number of views may share and write, as NumPy's do.
#[pyclass(frozen, subclass, module = "ufuncs._native")]
pub struct DeviceView {
    /// It is `None` only while being dropped.
    view: Option<ArrayViewMut<'static>>,
    /// For one element, such as `d[0]`, the place in `d` of which `view` is a copy. The copy makes
    /// it a value, as NumPy's scalars are, and a call that has it as an output writes to both.
    origin: Option<ArrayViewMut<'static>>,
    /// Whether its class is `ufuncs.gpu.ndarray`.
    pub(crate) stays: bool,
}

impl DeviceView {
    fn of(array: &ArrayRef, stays: bool) -> DeviceView {
        DeviceView { view: array.share_device_memory(), origin: None, stays }
    }

    /// A `ufuncs.DeviceArray` with the elements of `array`, which is on a GPU.
    pub(crate) fn publish<'py>(py: Python<'py>, array: &ArrayRef) -> PyResult<Bound<'py, PyAny>> {
        DeviceView::of(array, false).into_array(py)
    }

    /// A `ufuncs.gpu.ndarray` with the elements of `array`, which is on a GPU.
    pub fn publish_staying<'py>(py: Python<'py>, array: &ArrayRef) -> PyResult<Bound<'py, PyAny>> {
        DeviceView::of(array, true).into_array(py)
    }

    /// An array of the same class as this one, with the elements of `array`.
    fn publish_alike<'py>(&self, py: Python<'py>, array: &ArrayRef) -> PyResult<Bound<'py, PyAny>> {
        DeviceView::of(array, self.stays).into_array(py)
    }

    fn into_array(self, py: Python<'_>) -> PyResult<Bound<'_, PyAny>> {
        static CLASS: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        static STAYING: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        match self.stays {
            true => STAYING.import(py, "ufuncs.gpu", "ndarray")?.call1((self,)),
            false => CLASS.import(py, "ufuncs", "DeviceArray")?.call1((self,)),
        }
    }

    fn array(&self) -> &ArrayRef {
        self.view.as_ref().expect("the array is on a GPU")
    }

    /// A view for a call to read.
    pub(crate) fn view(&self) -> PyResult<ArrayViewMut<'static>> {
        refuse_if_inherited()?;
        Ok(self.array().share_device_memory().expect("the array is on a GPU"))
    }

    /// A view for a call to write. An element then needs [`Self::refresh`].
    pub(crate) fn view_to_write(&self) -> PyResult<ArrayViewMut<'static>> {
        let own = self.view()?;
        Ok(self.origin_view().unwrap_or(own))
    }

    /// Copies an element from its array again.
    pub(crate) fn refresh(&self, py: Python<'_>) -> PyResult<()> {
        let (Some(origin), copy) = (self.origin_view(), self.view()?) else { return Ok(()) };
        py.detach(|| astype::with(&origin).dtype(origin.dtype()).run_into(copy)).or_raise()
    }

    fn origin_view(&self) -> Option<ArrayViewMut<'static>> {
        self.origin.as_ref()?.share_device_memory()
    }

    pub(crate) fn permuted<'py>(
        &self,
        py: Python<'py>,
        order: &[usize],
    ) -> PyResult<Bound<'py, PyAny>> {
        self.publish_alike(py, &*self.array().permute(order).or_raise()?)
    }
}

impl Drop for DeviceView {
    fn drop(&mut self) {
        if is_inherited() {
            std::mem::forget((self.view.take(), self.origin.take()));
        }
    }
}

#[pymethods]
impl DeviceView {
    #[new]
    #[classmethod]
    fn new(class: &Bound<'_, PyType>, source: &DeviceView) -> PyResult<DeviceView> {
        let stays = class.getattr_opt(intern!(class.py(), "_stays"))?;
        let stays = stays.map_or(Ok(false), |stays| stays.is_truthy())?;
        let view = source.array().share_device_memory();
        Ok(DeviceView { view, origin: source.origin_view(), stays })
    }

    /// The same array as a `ufuncs.gpu.ndarray`.
    fn _staying<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let view = self.array().share_device_memory();
        DeviceView { view, origin: self.origin_view(), stays: true }.into_array(py)
    }

    /// The step along each axis, in elements.
    #[getter(_strides)]
    fn strides<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.array().strides())
    }

    /// Another view of the memory from the lowest element to the highest. `offset` counts from the lowest.
    fn _strided<'py>(
        &self,
        dtype: &Bound<'py, PyAny>,
        shape: Vec<usize>,
        strides: Vec<isize>,
        offset: usize,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, dtype) = (dtype.py(), dtype::parse_required(dtype)?);
        let view = self.array().share_device_memory_as(dtype, &shape, &strides, offset);
        self.publish_alike(py, &*view.or_raise()?)
    }

    /// The length of each axis.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.array().shape())
    }

    /// The NumPy dtype of the elements.
    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDescr>> {
        dtype::to_numpy(py, self.array().dtype()).cloned()
    }

    /// A view with the axes reversed.
    #[getter(T)]
    fn transposed<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        self.publish_alike(py, &self.array().transpose())
    }

    /// A view with `shape` if strides can describe one, and otherwise a copy.
    fn _reshape<'py>(&self, py: Python<'py>, shape: Vec<usize>) -> PyResult<Bound<'py, PyAny>> {
        let array = self.view()?;
        if let Ok(view) = array.view().reshape(&shape) {
            return self.publish_alike(py, &view);
        }
        let copy = py.detach(|| array.to_contiguous()?.into_shape(&shape)).or_raise()?;
        self.publish_alike(py, &copy)
    }

    /// Whether this is one element of an array, from an index of integers alone.
    #[getter(_is_element)]
    pub(crate) fn is_element(&self) -> bool {
        self.origin.is_some()
    }

    /// What `key` selects, as a view even if it is one element.
    fn _view<'py>(&self, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.publish_alike(key.py(), &*select(self.array().view(), &items_of(key))?)
    }

    fn __getitem__<'py>(&self, key: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, items) = (key.py(), items_of(key));
        let view = select(self.array().view(), &items)?;
        if view.ndim() > 0 || items.iter().any(|item| item.is(py.Ellipsis())) {
            return self.publish_alike(py, &view);
        }
        refuse_if_inherited()?;
        let copy = py.detach(|| view.to_contiguous()).or_raise()?;
        let (view, origin) = (copy.share_device_memory(), view.share_device_memory());
        DeviceView { view, origin, stays: self.stays }.into_array(py)
    }
}

fn items_of<'py>(key: &Bound<'py, PyAny>) -> Vec<Bound<'py, PyAny>> {
    key.cast::<PyTuple>().map_or_else(|_| vec![key.clone()], Vec::from_iter)
}

/// NumPy's basic indexing.
fn select<'a>(mut view: ArrayView<'a>, items: &[Bound<'_, PyAny>]) -> PyResult<ArrayView<'a>> {
    let is_ellipsis = |item: &Bound<'_, PyAny>| item.is(item.py().Ellipsis());
    if items.iter().filter(|item| is_ellipsis(item)).count() > 1 {
        return Err(PyIndexError::new_err("an index can have only one ellipsis"));
    }
    let indexed = items.iter().filter(|item| !item.is_none() && !is_ellipsis(item)).count();
    let skipped = view.ndim().checked_sub(indexed).ok_or_else(|| {
        PyIndexError::new_err(format!("{indexed} indices for an array of shape {:?}", view.shape()))
    })?;

    let mut axis = 0;
    for item in items {
        (view, axis) = if is_ellipsis(item) {
            (view, axis + skipped)
        } else if item.is_none() {
            (view.insert_axis(axis).or_raise()?, axis + 1)
        } else if let Ok(slice) = item.cast::<PySlice>() {
            (view.slice_axis(axis, to_slice(slice, view.shape()[axis])?).or_raise()?, axis + 1)
        } else {
            (view.index_axis(axis, to_index(item)?).or_raise()?, axis)
        };
    }
    Ok(view)
}

pub fn to_slice(slice: &Bound<'_, PySlice>, len: usize) -> PyResult<Slice> {
    let bounds = slice.indices(len as isize)?;
    // Here a bound of -1 lies before the first element; it does not count from the end.
    let stop = (bounds.stop >= 0).then_some(bounds.stop);
    Ok(match bounds.slicelength {
        0 => Slice::from(0..0),
        _ => Slice::new(Some(bounds.start), stop, bounds.step),
    })
}

fn to_index(item: &Bound<'_, PyAny>) -> PyResult<isize> {
    item.extract().ok().filter(|_| !item.is_instance_of::<PyBool>()).ok_or_else(|| {
        PyIndexError::new_err(format!(
            "a device array takes only integers, slices, `...` and None as indices, not {item:?}"
        ))
    })
}
