//! The arrays that a call writes: those given as `out`, and new ones.

use numpy::PyUntypedArray;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use smallvec::SmallVec;
use ufunc_runtime::{Array, ArrayViewMut};

use crate::device::DeviceView;
use crate::host::{self, HostArray};

/// The outputs that a caller gave.
#[derive(Default)]
pub struct Outputs<'py> {
    views: SmallVec<[Option<ArrayViewMut<'py>>; 2]>,
    /// Each NumPy array that is written, and the output that it stands for. The two differ where
    /// the runtime cannot address the output.
    written: SmallVec<[(Bound<'py, PyUntypedArray>, Bound<'py, PyUntypedArray>); 2]>,
    /// The elements of device arrays among the outputs.
    elements: Vec<Bound<'py, DeviceView>>,
}

impl<'py> Outputs<'py> {
    /// Appends an output; `None` asks for a new array.
    #[inline]
    pub fn push(&mut self, given: Option<&Bound<'py, PyAny>>) -> PyResult<()> {
        let view = given.map(|given| self.view(given)).transpose()?;
        self.views.push(view);
        Ok(())
    }

    #[inline]
    fn view(&mut self, given: &Bound<'py, PyAny>) -> PyResult<ArrayViewMut<'py>> {
        if let Ok(output) = given.cast::<PyUntypedArray>() {
            host::check_writable(output)?;
            let array = HostArray::new(output)?;
            // SAFETY: it is the writable output or a new copy. `written` holds it from here on.
            let view = unsafe { array.view_mut()? };
            self.written.push((array.object, output.clone()));
            Ok(view)
        } else if let Ok(output) = given.cast::<DeviceView>() {
            if output.get().is_element() {
                self.elements.push(output.clone());
            }
            output.get().view_to_write()
        } else {
            Err(not_an_array(given))
        }
    }

    /// One entry for each output. The views must not outlive this borrow.
    #[inline]
    pub fn views(&mut self) -> &mut [Option<ArrayViewMut<'py>>] {
        &mut self.views
    }

    /// Copies what was written to a stand-in to the output itself.
    #[inline]
    pub fn commit(&self) -> PyResult<()> {
        for (written, output) in self.written.iter().filter(|(written, output)| !written.is(output))
        {
            host::asarray(output, None)?.set_item(output.py().Ellipsis(), written)?;
        }
        self.elements.iter().try_for_each(|element| element.get().refresh(element.py()))
    }
}

#[cold]
pub fn not_an_array(given: &Bound<'_, PyAny>) -> PyErr {
    match given.get_type().name() {
        Ok(found) => PyTypeError::new_err(format!("an output must be an array, not {found}")),
        Err(error) => error,
    }
}

/// A new array as a NumPy array or, if it is on a GPU, as a device array.
pub fn publish(py: Python<'_>, array: Array) -> PyResult<Bound<'_, PyAny>> {
    if array.device().is_cpu() {
        host::into_numpy(py, array)
    } else {
        DeviceView::publish(py, &array)
    }
}
