//! The call of a fused function.

use std::iter::zip;

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyList, PyTuple, PyType};
use pyo3::{PyTraverseError, PyVisit, intern};
use smallvec::SmallVec;

use super::pattern::{Pattern, Values};
use super::plan::PyPlan;
use crate::input::Input;

/// Runs a cached plan that suits the call, and otherwise its subclass's `_miss(args, keywords)`.
#[pyclass(frozen, subclass, name = "_Dispatcher", module = "ufuncs._native")]
pub struct Dispatcher {
    #[pyo3(get, name = "_patterns")]
    patterns: Py<PyList>,
}

#[pymethods]
impl Dispatcher {
    #[new]
    #[pyo3(signature = (*_args))]
    fn new(_args: &Bound<'_, PyTuple>) -> Dispatcher {
        Dispatcher { patterns: PyList::empty(_args.py()).unbind() }
    }

    #[pyo3(signature = (*args, **keywords))]
    fn __call__<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, mut values) = (this.py(), Values::new());
        let keywords = keywords.filter(|keywords| !keywords.is_empty());
        for pattern in this.get().patterns.bind(py) {
            let pattern = pattern.cast_exact::<Pattern>()?.get();
            if !pattern.matches(args, keywords, &mut values)? {
                continue;
            }
            let mut inputs = SmallVec::<[Input<'py>; 6]>::new();
            for &read in &pattern.arrays {
                inputs.push(Input::new(&values[read])?);
            }
            let arrays = SmallVec::<[_; 6]>::from_iter(inputs.iter().map(Input::array));
            for plan in pattern.plans.bind(py) {
                let plan = plan.cast_exact::<PyPlan>()?.get();
                if let Some(adapted) = plan.adapted(&arrays, &values) {
                    let given = pattern.arrays.iter().map(|&read| &values[read]);
                    let owners = zip(given, inputs.iter().map(Input::owner));
                    // SAFETY: the plan suits the arrays, which are those of the owners.
                    return unsafe { plan.run(py, &adapted, &arrays, owners, &values) };
                }
            }
        }
        this.call_method1(intern!(py, "_miss"), (args, keywords))
    }

    fn __get__<'py>(
        this: Bound<'py, Self>,
        instance: Option<Bound<'py, PyAny>>,
        _owner: Option<Bound<'py, PyAny>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        static METHOD: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let Some(instance) = instance else { return Ok(this.into_any()) };
        METHOD.import(this.py(), "types", "MethodType")?.call1((this, instance))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.patterns)
    }
}
