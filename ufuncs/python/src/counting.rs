//! `bincount` and `histogram` on arrays. `_counting.py` gives them NumPy's arguments.

use pyo3::prelude::*;
use ufunc_python::__private::{Input, OrRaise, publish};

#[pyfunction]
pub fn bincount<'py>(
    x: &Bound<'py, PyAny>,
    weights: Option<&Bound<'py, PyAny>>,
    minlength: usize,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, x, weights) = (x.py(), Input::new(x)?, weights.map(Input::new).transpose()?);
    let mut count = ufuncs::bincount::with(x.array()).minlength(minlength);
    if let Some(weights) = &weights {
        count = count.weights(weights.array());
    }
    publish(py, py.detach(|| count.run()).or_raise()?)
}

#[pyfunction]
pub fn histogram<'py>(
    x: &Bound<'py, PyAny>,
    edges: &Bound<'py, PyAny>,
    weights: Option<&Bound<'py, PyAny>>,
) -> PyResult<Bound<'py, PyAny>> {
    let (py, x, edges) = (x.py(), Input::new(x)?, Input::new(edges)?);
    let weights = weights.map(Input::new).transpose()?;
    let mut count = ufuncs::histogram::with(x.array(), edges.array());
    if let Some(weights) = &weights {
        count = count.weights(weights.array());
    }
    publish(py, py.detach(|| count.run()).or_raise()?)
}
