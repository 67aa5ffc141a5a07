//! The native half of `ufuncs.fuse`.
//!
//! The package traces a function in Python, and writes its steps to a `formula`, which gives a `plan`.
//! A `pattern` says what the trace assumed of the arguments and of the function's surroundings. With
//! both, `dispatch` runs a later call without any Python code.

mod dispatch;
mod formula;
mod pattern;
mod plan;
mod step;

use pyo3::prelude::*;
use pyo3::types::PyTuple;

/// The base class of the arrays that a function gets while it is traced.
#[pyclass(frozen, subclass, name = "_Traced", module = "ufuncs._native")]
pub struct Traced;

#[pymethods]
impl Traced {
    #[new]
    #[pyo3(signature = (*_args))]
    fn new(_args: &Bound<'_, PyTuple>) -> Traced {
        Traced
    }
}

/// Adds the classes to `module`, and leaves them out of its `__all__`.
pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    module.setattr("_Dispatcher", py.get_type::<dispatch::Dispatcher>())?;
    module.setattr("_Formula", py.get_type::<formula::PyFormula>())?;
    module.setattr("_Pattern", py.get_type::<pattern::Pattern>())?;
    module.setattr("_Plan", py.get_type::<plan::PyPlan>())?;
    module.setattr("_Traced", py.get_type::<Traced>())?;
    module.setattr("_Term", py.get_type::<formula::PyTerm>())
}
