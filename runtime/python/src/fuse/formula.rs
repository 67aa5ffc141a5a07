//! The runtime's formula, written from Python one step at a time.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use numpy::PyArrayDescr;
use pyo3::exceptions::{PyRuntimeError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PySlice, PyTuple};
use ufunc_runtime::__private::{Formula, Term, View};
use ufunc_runtime::{ArrayView, DType, Scalar};

use super::plan::{Outcome, PyPlan};
use super::step::step;
use crate::arguments::Method;
use crate::device::to_slice;
use crate::dtype;
use crate::error::OrRaise;
use crate::input::{Input, Value};
use crate::ufunc::PyUfunc;

type Object<'py> = Bound<'py, PyAny>;

/// An array or a number of one formula.
#[pyclass(frozen, name = "_Term", module = "ufuncs._native")]
pub struct PyTerm {
    term: Term,
    formula: u64,
}

#[pymethods]
impl PyTerm {
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.term.shape())
    }

    #[getter]
    fn dtype<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArrayDescr>> {
        dtype::to_numpy(py, self.term.array_dtype()).cloned()
    }
}

struct Argument {
    view: ArrayView<'static>,
    /// What keeps the view valid: `given`, or an addressable copy of it.
    owner: Py<PyAny>,
    given: Py<PyAny>,
}

/// Wherever a method takes a term, it also takes a number that never changes.
#[pyclass(name = "_Formula", module = "ufuncs._native")]
pub struct PyFormula {
    id: u64,
    formula: Formula<'static>,
    arguments: Vec<Argument>,
    finished: Option<(Py<PyPlan>, Vec<Argument>)>,
}

impl PyFormula {
    fn term(&mut self, object: &Object<'_>) -> PyResult<Term> {
        match object.cast_exact::<PyTerm>().map(Bound::get) {
            Ok(given) if given.formula == self.id => Ok(given.term.clone()),
            Ok(_) => Err(PyRuntimeError::new_err("the term belongs to another formula")),
            Err(_) => Ok(self.formula.constant(scalar(object)?)),
        }
    }

    fn publish(&self, term: Term) -> PyTerm {
        PyTerm { term, formula: self.id }
    }

    fn view(&mut self, term: &Object<'_>, view: View) -> PyResult<PyTerm> {
        let term = self.term(term)?;
        self.formula.view(&term, view).map(|term| self.publish(term)).or_raise()
    }

    fn apply<'py>(
        &mut self,
        (ufunc, method): (&PyUfunc, Method),
        inputs: impl Iterator<Item = Object<'py>>,
        keywords: &Bound<'py, PyDict>,
        output: Option<DType>,
    ) -> PyResult<Object<'py>> {
        let (step, others) = step((ufunc.ufunc(), method), keywords, output)?;
        let operands = inputs.chain(others).map(|operand| self.term(&operand));
        let operands = operands.collect::<PyResult<Vec<_>>>()?;
        let mut results = self.formula.apply(&step, &operands).or_raise()?;
        let py = keywords.py();
        Ok(match results.len() {
            1 => Bound::new(py, self.publish(results.remove(0)))?.into_any(),
            _ => PyTuple::new(py, results.into_iter().map(|term| self.publish(term)))?.into_any(),
        })
    }
}

fn scalar(number: &Object<'_>) -> PyResult<Scalar> {
    match Value::finite(number)? {
        Value::Number(number) => Ok(number),
        Value::Array(_) => Err(PyTypeError::new_err("expected a term or a number, not an array")),
    }
}

#[pymethods]
impl PyFormula {
    #[new]
    fn new() -> PyFormula {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (formula, arguments, finished) = Default::default();
        PyFormula { id: COUNT.fetch_add(1, Relaxed), formula, arguments, finished }
    }

    /// Declares the next argument.
    fn array(&mut self, array: &Object<'_>) -> PyResult<PyTerm> {
        let input = Input::new(array)?;
        // SAFETY: `arguments` holds the owner for as long as either copy of the view exists.
        let view = unsafe {
            std::mem::transmute::<ArrayView<'_>, ArrayView<'static>>(input.array().view())
        };
        let term = self.formula.array(view.clone()).or_raise()?;
        let (owner, given) = (input.owner().clone().unbind(), array.clone().unbind());
        self.arguments.push(Argument { view, owner, given });
        Ok(self.publish(term))
    }

    /// A number that may have another value next time.
    fn number(&mut self, number: &Object<'_>) -> PyResult<PyTerm> {
        let term = self.formula.number(scalar(number)?);
        Ok(self.publish(term))
    }

    /// The result, or a tuple of several. `keywords` has a term for each lookup table.
    #[pyo3(signature = (ufunc, keywords, *inputs))]
    fn call<'py>(
        &mut self,
        ufunc: &PyUfunc,
        keywords: &Bound<'py, PyDict>,
        inputs: &Bound<'py, PyTuple>,
    ) -> PyResult<Object<'py>> {
        self.apply((ufunc, Method::Call), inputs.iter(), keywords, None)
    }

    /// `output` is the dtype of the array that the result will be stored in, or `None`.
    fn reduce<'py>(
        &mut self,
        ufunc: &PyUfunc,
        keywords: &Bound<'py, PyDict>,
        input: Object<'py>,
        output: &Object<'py>,
    ) -> PyResult<Object<'py>> {
        self.apply((ufunc, Method::Reduce), [input].into_iter(), keywords, dtype::parse(output)?)
    }

    /// Writes `value` to `target`, as the output of `ufunc` if there is one.
    fn store(
        &mut self,
        target: &Object<'_>,
        value: &Object<'_>,
        casting: &str,
        ufunc: Option<&PyUfunc>,
    ) -> PyResult<()> {
        let (target, value) = (self.term(target)?, self.term(value)?);
        let name = ufunc.map(|ufunc| ufunc.ufunc().name());
        self.formula.store(name, &target, &value, casting.parse().or_raise()?).or_raise()
    }

    fn slice(
        &mut self,
        term: &Object<'_>,
        axis: usize,
        slice: &Bound<'_, PySlice>,
    ) -> PyResult<PyTerm> {
        let len = self.term(term)?.shape().get(axis).copied().unwrap_or(0);
        self.view(term, View::Slice(axis as isize, to_slice(slice, len)?))
    }

    fn index(&mut self, term: &Object<'_>, axis: isize, index: isize) -> PyResult<PyTerm> {
        self.view(term, View::Index(axis, index))
    }

    fn insert_axis(&mut self, term: &Object<'_>, axis: isize) -> PyResult<PyTerm> {
        self.view(term, View::InsertAxis(axis))
    }

    fn permute(&mut self, term: &Object<'_>, order: Vec<isize>) -> PyResult<PyTerm> {
        self.view(term, View::Permute(order))
    }

    fn reshape(&mut self, term: &Object<'_>, shape: Vec<isize>) -> PyResult<PyTerm> {
        self.view(term, View::Reshape(shape))
    }

    fn broadcast(&mut self, term: &Object<'_>, shape: Vec<usize>) -> PyResult<PyTerm> {
        self.view(term, View::Broadcast(shape))
    }

    /// Ends the formula. Its terms are of no use afterwards.
    fn plan(
        &mut self,
        py: Python<'_>,
        results: Vec<Object<'_>>,
        outcome: Outcome,
    ) -> PyResult<Py<PyPlan>> {
        let results = results.iter().map(|term| self.term(term)).collect::<PyResult<Vec<_>>>()?;
        let PyFormula { formula, arguments, .. } = std::mem::replace(self, PyFormula::new());
        let plan = Py::new(py, PyPlan::new(formula.plan(&results).or_raise()?, outcome))?;
        self.finished = Some((plan.clone_ref(py), arguments));
        Ok(plan)
    }

    /// Runs the plan on the formula's own arguments. `values` is what the pattern's reads found.
    fn run<'py>(&self, py: Python<'py>, values: Vec<Object<'py>>) -> PyResult<Object<'py>> {
        let (plan, arguments) =
            self.finished.as_ref().ok_or_else(|| PyRuntimeError::new_err("there is no plan"))?;
        let arrays = Vec::from_iter(arguments.iter().map(|argument| &*argument.view));
        let owners = arguments.iter().map(|one| (one.given.bind(py), one.owner.bind(py)));
        // SAFETY: these are the arrays that the plan was made for.
        unsafe { plan.get().run(py, &plan.get().plan, &arrays, owners, &values) }
    }
}
