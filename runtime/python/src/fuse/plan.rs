//! A plan, the numbers that it was made for, and the Python values that its results become.

use std::borrow::Cow;
use std::iter::zip;

use numpy::PyUntypedArray;
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyList, PyTuple, PyType};
use pyo3::{PyTraverseError, PyVisit};
use smallvec::SmallVec;
use ufunc_runtime::__private::Plan;
use ufunc_runtime::{Array, ArrayRef};

use super::pattern::is_same;
use crate::call::{MIN_DETACHED_LEN, detach_if};
use crate::device::DeviceView;
use crate::error::OrRaise;
use crate::host;
use crate::input::Value;

type Object<'py> = Bound<'py, PyAny>;

/// The fields of `Outcome` in `_fuse/tape.py`, which documents them.
#[derive(FromPyObject)]
pub struct Outcome {
    fixed: Vec<(usize, Py<PyAny>)>,
    numbers: Vec<(usize, usize, Py<PyAny>)>,
    scalars: Vec<bool>,
    template: Py<PyAny>,
    device_class: Py<PyType>,
}

#[pyclass(frozen, name = "_Plan", module = "ufuncs._native")]
pub struct PyPlan {
    pub plan: Plan,
    outcome: Outcome,
    is_long: bool,
}

impl PyPlan {
    pub fn new(plan: Plan, outcome: Outcome) -> PyPlan {
        let is_long = !plan.device().is_cpu() || plan.elements() >= MIN_DETACHED_LEN;
        PyPlan { plan, outcome, is_long }
    }

    /// The plan with the numbers among `values`, if it holds for those and suits `arrays`.
    #[inline]
    pub fn adapted(&self, arrays: &[&ArrayRef], values: &[Object<'_>]) -> Option<Cow<'_, Plan>> {
        let is_unchanged =
            |read: usize, old: &Py<PyAny>| is_same(&values[read], old.bind(values[read].py()));
        if !self.plan.suits(arrays)
            || !self.outcome.fixed.iter().all(|(read, old)| is_unchanged(*read, old))
        {
            return None;
        }
        let mut plan = Cow::Borrowed(&self.plan);
        for (index, read, _) in
            self.outcome.numbers.iter().filter(|(_, read, old)| !is_unchanged(*read, old))
        {
            let Ok(Value::Number(number)) = Value::finite(&values[*read]) else { return None };
            plan = Cow::Owned(plan.into_owned().with_number(*index, number)?);
        }
        Some(plan)
    }

    /// Runs `plan`, which is its own or an [adapted](Self::adapted) one. `owners` has for each array
    /// the object that was given, and the one that holds the elements: itself, or an addressable copy.
    ///
    /// # Safety
    ///
    /// `arrays` are those of the owners, and the plan was made for them or suits them.
    #[inline]
    pub unsafe fn run<'a, 'py: 'a>(
        &self,
        py: Python<'py>,
        plan: &Plan,
        arrays: &[&ArrayRef],
        owners: impl Iterator<Item = (&'a Object<'py>, &'a Object<'py>)> + Clone,
        values: &[Object<'py>],
    ) -> PyResult<Object<'py>> {
        let written =
            zip(owners, 0..).filter(|&(_, index)| plan.writes(index)).map(|(pair, _)| pair);
        for (given, _) in written.clone() {
            given.cast::<PyUntypedArray>().map_or(Ok(()), host::check_writable)?;
        }
        // SAFETY: the caller's promise, and what is written is writable.
        let made = detach_if(py, self.is_long, || unsafe { plan.run(arrays, false) }).or_raise()?;
        for (given, copy) in written.filter(|(given, owner)| !given.is(*owner)) {
            given.set_item(py.Ellipsis(), copy)?;
        }
        let mut results = SmallVec::<[Object<'py>; 4]>::new();
        for (array, &is_scalar) in zip(made, &self.outcome.scalars) {
            results.push(self.publish(py, array, is_scalar)?);
        }
        fill(self.outcome.template.bind(py), &results, values)
    }

    #[inline]
    fn publish<'py>(
        &self,
        py: Python<'py>,
        array: Array,
        is_scalar: bool,
    ) -> PyResult<Object<'py>> {
        if !self.plan.device().is_cpu() {
            let (array, class) =
                (DeviceView::publish(py, &array)?, self.outcome.device_class.bind(py));
            return if array.is_exact_instance(class) { Ok(array) } else { class.call1((array,)) };
        }
        let array = host::into_numpy(py, array)?;
        if is_scalar { array.get_item(()) } else { Ok(array) }
    }
}

/// The value that `template` describes.
fn fill<'py>(
    template: &Object<'py>,
    results: &[Object<'py>],
    values: &[Object<'py>],
) -> PyResult<Object<'py>> {
    if let Ok(index) = template.cast_exact::<PyInt>() {
        let index = index.extract::<isize>()?;
        return Ok(
            if index < 0 { &values[!index as usize] } else { &results[index as usize] }.clone()
        );
    }
    if let Ok(constant) = template.cast_exact::<PyList>() {
        return constant.get_item(0);
    }
    let (py, template) = (template.py(), template.cast_exact::<PyTuple>()?);
    let parts = template.iter().skip(1).map(|part| fill(&part, results, values));
    let parts = PyTuple::new(py, parts.collect::<PyResult<SmallVec<[_; 4]>>>()?)?;
    template.get_item(0)?.call1((parts,))
}

#[pymethods]
impl PyPlan {
    #[getter]
    fn is_reusable(&self) -> bool {
        self.plan.is_reusable()
    }

    fn explain(&self) -> String {
        self.plan.explain()
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.outcome.device_class)?;
        visit.call(&self.outcome.template)
    }
}
