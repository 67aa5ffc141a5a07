//! A ufunc's arguments, as `help` and `inspect.signature` show them.

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyTuple};
use ufunc_runtime::Ufunc;

use crate::params::by_argument;

/// The first line of a docstring.
pub fn usage(ufunc: &Ufunc) -> String {
    let params = by_argument(ufunc).into_iter().map(|param| {
        format!("{}{}, ", param.argument, if param.has_default { "=..." } else { "" })
    });
    let (name, inputs, params) =
        (ufunc.name(), ufunc.input_names().join(", "), String::from_iter(params));
    match ufunc.reduction() {
        Some(reduction) => format!(
            "{name}({inputs}, /, axis={}, *, {params}out=None, keepdims=False, where=True, \
             casting='same_kind', dtype=None)",
            reduction.axis.map_or("None".into(), |axis| axis.to_string())
        ),
        None => format!(
            "{name}({inputs}, /, out=None, *, {params}where=True, casting='same_kind', order='K', \
             dtype=None, subok=True, signature=None)"
        ),
    }
}

/// NumPy's `signature` string, if an operand has core dimensions.
pub fn of_cores(ufunc: &Ufunc) -> Option<String> {
    let list = |cores: &[&[usize]]| {
        let lengths = |core: &[usize]| Vec::from_iter(core.iter().map(usize::to_string)).join(",");
        Vec::from_iter(cores.iter().map(|core| format!("({})", lengths(core)))).join(",")
    };
    let (inputs, outputs) = ufunc.core_shapes().split_at(ufunc.nin());
    let has_cores = ufunc.core_shapes().iter().any(|core| !core.is_empty());
    has_cores.then(|| format!("{}->{}", list(inputs), list(outputs)))
}

/// An `inspect.Signature`. A parameter's default shows as `None`, which a call takes to mean it.
pub fn inspect<'py>(py: Python<'py>, ufunc: &Ufunc) -> PyResult<Bound<'py, PyAny>> {
    let (inspect, keyword) = (py.import("inspect")?, py.import("keyword")?);
    let class = inspect.getattr("Parameter")?;
    let (required, none) = (class.getattr("empty")?, py.None().into_bound(py));
    let parameter = |name: &str, kind: &str, default: &Bound<'py, PyAny>| {
        class.call((name, class.getattr(kind)?), Some(&[("default", default)].into_py_dict(py)?))
    };
    let out = match ufunc.nout() {
        1 => none.clone(),
        count => PyTuple::new(py, vec![&none; count])?.into_any(),
    };
    let (mask, casting) =
        (("where", true.into_bound_py_any(py)?), ("casting", "same_kind".into_bound_py_any(py)?));
    // The one that can follow the inputs, and the others.
    let (first, options) = match ufunc.reduction() {
        Some(reduction) => {
            let keepdims = ("keepdims", false.into_bound_py_any(py)?);
            let options = vec![("out", out), keepdims, mask, casting, ("dtype", none.clone())];
            (("axis", reduction.axis.into_bound_py_any(py)?), options)
        }
        None => {
            let (order, subok) =
                (("order", "K".into_bound_py_any(py)?), ("subok", true.into_bound_py_any(py)?));
            let (dtype, signature) = (("dtype", none.clone()), ("signature", none.clone()));
            (("out", out), vec![mask, casting, order, dtype, subok, signature])
        }
    };
    let is_param = |name: &str| ufunc.params().any(|param| param.argument == name);

    let mut all = Vec::new();
    for &name in ufunc.input_names() {
        let is_taken = name == first.0 || options.iter().any(|(option, _)| *option == name);
        let name = format!("{name}{}", if is_taken { "_" } else { "" });
        all.push(parameter(&name, "POSITIONAL_ONLY", &required)?);
    }
    if !is_param(first.0) {
        all.push(parameter(first.0, "POSITIONAL_OR_KEYWORD", &first.1)?);
    }
    // A parameter such as `lambda` can be given only in a dict.
    let mut has_reserved_name = false;
    for param in by_argument(ufunc) {
        if keyword.call_method1("iskeyword", (param.argument,))?.is_truthy()? {
            has_reserved_name = true;
        } else {
            let default = if param.has_default { &none } else { &required };
            all.push(parameter(param.argument, "KEYWORD_ONLY", default)?);
        }
    }
    for (name, default) in options.iter().filter(|(name, _)| !is_param(name)) {
        all.push(parameter(name, "KEYWORD_ONLY", default)?);
    }
    if has_reserved_name {
        all.push(parameter("kwargs", "VAR_KEYWORD", &required)?);
    }
    inspect.call_method1("Signature", (all,))
}
