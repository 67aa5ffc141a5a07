//! The Python object that stands for a ufunc.

use numpy::PyArrayDescrMethods;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyComplex, PyDict, PyFloat, PyInt, PyString, PyTuple};
use ufunc_runtime::__private::table::Constant;
use ufunc_runtime::{Casting, DType, Signature, Ufunc};

use crate::arguments::{Arguments, Method};
use crate::error::OrRaise;
use crate::{at, call, dtype, methods, namesakes, overrides, plain, signature, wrap};

/// An elementwise function, with the keywords, methods and attributes of a `numpy.ufunc`.
#[pyclass(frozen, dict, weakref, subclass, name = "Ufunc", module = "ufuncs")]
pub struct PyUfunc {
    ufunc: &'static Ufunc,
    /// For a ufunc that carries its parameters: the one that its module exports, and their values.
    bound: Option<(Py<PyUfunc>, Py<PyDict>)>,
}

impl PyUfunc {
    /// The object for `ufunc`, which pickle finds in the module called `home`.
    pub fn create<'py>(
        ufunc: &'static Ufunc,
        home: &Bound<'py, PyString>,
    ) -> PyResult<Bound<'py, PyUfunc>> {
        let object = Bound::new(home.py(), PyUfunc { ufunc, bound: None })?;
        object.setattr("__name__", ufunc.name())?;
        object.setattr("__qualname__", ufunc.name())?;
        object.setattr("__module__", home)?;
        object.setattr("__doc__", format!("{}\n\n{}", signature::usage(ufunc), ufunc.docs()))?;
        Ok(object)
    }

    /// The function.
    pub fn ufunc(&self) -> &'static Ufunc {
        self.ufunc
    }

    /// The same function, with `params` given once and for all.
    ///
    /// It has another name, so that a library that looks functions up by name does not run its own
    /// without the parameters.
    pub fn with_params<'py>(
        this: &Bound<'py, PyUfunc>,
        params: &[(&str, Bound<'py, PyAny>)],
    ) -> PyResult<Bound<'py, PyUfunc>> {
        let ufunc = this.get().ufunc;
        if params.iter().all(|(name, value)| is_default(ufunc, name, value)) {
            return Ok(this.clone());
        }
        let bound = PyUfunc::_with_params(this, params.into_py_dict(this.py())?)?;
        bound.setattr("__name__", format!("{}_with_parameters", ufunc.name()))?;
        Ok(bound)
    }

    #[inline(never)]
    fn apply<'py>(
        this: &Bound<'py, PyUfunc>,
        method: Method,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, PyUfunc { ufunc, bound }) = (this.py(), this.get());
        methods::check_arity(ufunc, method)?;
        if method == Method::Call
            && ufunc.name() == "clip"
            && let Some(result) = namesakes::clip_with_open_bound(this, args, keywords)?
        {
            return Ok(result);
        }
        let mut arguments = Arguments::new(py, ufunc, method);
        if let Some((_, params)) = bound {
            arguments.add_keywords(params.bind(py))?;
        }
        if let Some(keywords) = keywords {
            arguments.add_keywords(keywords)?;
        }
        arguments.add_positional(args)?;

        let overrides = overrides::find(&arguments)?;
        if !overrides.is_empty() {
            return overrides::delegate(this, &arguments, overrides);
        }
        arguments.follow_to_gpu()?;
        if ufunc.definition().loops.is_empty() {
            arguments.ufunc = specialize(this, &arguments)?;
        }
        let made = match method {
            Method::Call => call::run(&arguments)?,
            Method::Outer => {
                methods::align_for_outer(&mut arguments)?;
                call::run(&arguments)?
            }
            Method::At => return at::run(&arguments).map(|()| py.None().into_bound(py)),
            _ => Vec::from_iter(methods::fold(&arguments)?),
        };
        wrap::results(this, &arguments, made)
    }

    /// The loops that NumPy can name.
    fn numpy_loops(&self) -> impl Iterator<Item = Signature> {
        let has_bf16 =
            |one: &Signature| [one.inputs(), one.outputs()].concat().contains(&DType::BF16);
        let mut loops = Vec::from_iter(self.ufunc.loops().filter(|one| !has_bf16(one)));
        // Some differ only in their tables.
        loops.dedup_by_key(|one| (one.inputs(), one.outputs()));
        loops.into_iter()
    }
}

/// The ufunc with the loop for this call, from one that has no loops of its own but makes them as they
/// are needed, as that of `ufuncs.vectorize` does.
#[cold]
fn specialize<'py>(
    this: &Bound<'py, PyUfunc>,
    arguments: &Arguments<'py>,
) -> PyResult<&'static Ufunc> {
    let (py, method) = (this.py(), arguments.method.name());
    let given = (
        method,
        PyTuple::new(py, &arguments.inputs)?,
        arguments.keyword("dtype"),
        arguments.keyword("signature"),
        &arguments.outputs[0],
    );
    let made = this.call_method1(pyo3::intern!(py, "_specialize"), given)?;
    Ok(made.cast::<PyUfunc>()?.get().ufunc)
}

/// Whether `value` leaves the parameter `name` at its default in every loop.
fn is_default(ufunc: &Ufunc, name: &str, value: &Bound<'_, PyAny>) -> bool {
    let Some(index) = ufunc.params().position(|param| param.argument == name) else { return false };
    let is_plain = ufunc.params().any(|param| param.name == name && param.variants.is_empty());
    let is_number =
        is_plain && (value.is_instance_of::<PyInt>() || value.is_instance_of::<PyFloat>());
    ufunc.definition().loops.iter().all(|one| match one.params[index].1 {
        Some(_) if value.is_none() => true,
        Some(Constant::Bool(default)) if is_number => value.eq(default).unwrap_or(false),
        Some(Constant::Int(default)) if is_number => value.eq(default).unwrap_or(false),
        Some(Constant::Float(default)) if is_number => value.eq(default).unwrap_or(false),
        _ => false,
    })
}

#[pymethods]
impl PyUfunc {
    /// For subclasses: the same function as `source`.
    #[new]
    fn new(source: &PyUfunc) -> PyUfunc {
        PyUfunc { ufunc: source.ufunc, bound: None }
    }

    #[pyo3(signature = (*args, **keywords))]
    fn __call__<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        match plain::call(this.get().ufunc, args, keywords) {
            Some(result) => result,
            None => PyUfunc::apply(this, Method::Call, args, keywords),
        }
    }

    /// Applies the function to every pair of an element of `a` and one of `b`.
    #[pyo3(signature = (*args, **keywords), text_signature = "($self, a, b, /, **kwargs)")]
    fn outer<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        PyUfunc::apply(this, Method::Outer, args, keywords)
    }

    /// Combines the elements along one axis, a tuple of axes, or all axes for `None`.
    #[pyo3(
        signature = (*args, **keywords),
        text_signature = "($self, array, axis=0, dtype=None, out=None, keepdims=False, initial=..., where=True, **params)"
    )]
    fn reduce<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        PyUfunc::apply(this, Method::Reduce, args, keywords)
    }

    /// The running results of `reduce` along one axis.
    #[pyo3(
        signature = (*args, **keywords),
        text_signature = "($self, array, axis=0, dtype=None, out=None, **params)"
    )]
    fn accumulate<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        PyUfunc::apply(this, Method::Accumulate, args, keywords)
    }

    /// Reduces the stretches of one axis that start at `indices`.
    #[pyo3(
        signature = (*args, **keywords),
        text_signature = "($self, array, indices, axis=0, dtype=None, out=None, **params)"
    )]
    fn reduceat<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        PyUfunc::apply(this, Method::Reduceat, args, keywords)
    }

    /// Applies the function to `a[indices]` in place, once for each time that an index occurs.
    #[pyo3(
        signature = (*args, **keywords),
        text_signature = "($self, a, indices, b=None, /, **params)"
    )]
    fn at<'py>(
        this: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        PyUfunc::apply(this, Method::At, args, keywords)
    }

    /// The dtypes of the loop that a call would run, given one dtype or `None` for each operand.
    #[pyo3(signature = (dtypes, *, signature = None, casting = None, reduction = false))]
    fn resolve_dtypes<'py>(
        &self,
        dtypes: &Bound<'py, PyTuple>,
        signature: Option<&Bound<'py, PyAny>>,
        casting: Option<&str>,
        reduction: bool,
    ) -> PyResult<Bound<'py, PyTuple>> {
        if dtypes.len() != self.nargs() {
            let (name, nargs) = (self.ufunc.name(), self.nargs());
            return Err(PyTypeError::new_err(format!(
                "{name}: `dtypes` must have {nargs} entries"
            )));
        }
        let resolved = if reduction {
            methods::resolve_reduction(self.ufunc, dtypes)?
        } else {
            let casting = casting.map_or(Ok(Casting::SameKind), str::parse).or_raise()?;
            call::resolve_dtypes(self.ufunc, dtypes, signature, casting)?
        };
        let descrs = resolved.into_iter().map(|dtype| dtype::to_numpy(dtypes.py(), dtype));
        PyTuple::new(dtypes.py(), descrs.collect::<PyResult<Vec<_>>>()?)
    }

    /// The number of inputs.
    #[getter]
    fn nin(&self) -> usize {
        self.ufunc.nin()
    }

    /// The number of outputs.
    #[getter]
    fn nout(&self) -> usize {
        self.ufunc.nout()
    }

    /// The number of inputs and outputs.
    #[getter]
    fn nargs(&self) -> usize {
        self.nin() + self.nout()
    }

    /// The number of `types`.
    #[getter]
    fn ntypes(&self) -> usize {
        self.numpy_loops().count()
    }

    /// The loops in NumPy's type codes, such as `ff->f`. Those with `bfloat16` are left out.
    #[getter]
    fn types(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        let code = |&dtype: &DType| Ok(char::from(dtype::to_numpy(py, dtype)?.char()));
        let codes = |dtypes: &[DType]| dtypes.iter().map(code).collect::<PyResult<String>>();
        let describe = |one: Signature| Ok(codes(one.inputs())? + "->" + &codes(one.outputs())?);
        self.numpy_loops().map(describe).collect()
    }

    /// The result of an empty reduction, or `None`.
    #[getter]
    fn identity<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        // Each loop has its own; NumPy gives one for all, as a Python number.
        let loops = self.ufunc.definition().loops;
        let of = |dtype| loops.iter().find(|one| one.outputs == [dtype])?.identity;
        match of(DType::I64).or(of(DType::F64)).or(loops.iter().find_map(|one| one.identity)) {
            None => Ok(py.None().into_bound(py)),
            Some(Constant::Bool(value)) => value.into_bound_py_any(py),
            Some(Constant::Int(value)) => value.into_bound_py_any(py),
            Some(Constant::Float(value)) => value.into_bound_py_any(py),
            Some(Constant::Complex(re, im)) => Ok(PyComplex::from_doubles(py, re, im).into_any()),
        }
    }

    /// The core dimensions, as in `(3),(3)->(3)`, or `None` if there are none.
    #[getter]
    fn signature(&self) -> Option<String> {
        signature::of_cores(self.ufunc)
    }

    /// What `inspect.signature` gives.
    #[getter(__signature__)]
    fn arguments<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        signature::inspect(py, self.ufunc)
    }

    /// The parameters that it carries, if any.
    #[getter(_params)]
    fn carried_params(&self) -> Option<&Py<PyDict>> {
        self.bound.as_ref().map(|(_, params)| params)
    }

    #[getter(_is_reduction)]
    fn is_reduction(&self) -> bool {
        self.ufunc.is_reduction()
    }

    /// The names of the parameters that are lookup tables.
    #[getter(_tables)]
    fn tables(&self) -> Vec<&'static str> {
        self.ufunc.params().filter(|param| param.is_table).map(|param| param.name).collect()
    }

    fn _with_params<'py>(
        this: &Bound<'py, Self>,
        params: Bound<'py, PyDict>,
    ) -> PyResult<Bound<'py, PyUfunc>> {
        let (py, PyUfunc { ufunc, bound }) = (this.py(), this.get());
        let exported = bound.as_ref().map_or(this.as_unbound(), |(exported, _)| exported);
        let bound = Some((exported.clone_ref(py), params.unbind()));
        let object = Bound::new(py, PyUfunc { ufunc, bound })?;
        for name in ["__name__", "__qualname__", "__module__", "__doc__"] {
            object.setattr(name, this.getattr(name)?)?;
        }
        Ok(object)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        match &self.bound {
            None => self.ufunc.name().into_bound_py_any(py),
            Some((exported, params)) => {
                (exported.getattr(py, "_with_params")?, (params,)).into_bound_py_any(py)
            }
        }
    }

    fn __repr__(&self) -> String {
        format!("<ufunc '{}'>", self.ufunc.name())
    }
}
