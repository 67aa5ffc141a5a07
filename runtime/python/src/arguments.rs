//! Sorts the arguments of a call or a method into inputs, outputs, keywords and parameters.

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyFloat, PyInt, PyString, PyTuple};
use smallvec::SmallVec;
use ufunc_runtime::Ufunc;

use crate::params::{by_argument, quoted};
use crate::staying;

/// The ways to apply a ufunc.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Method {
    Call,
    Outer,
    Reduce,
    Accumulate,
    Reduceat,
    At,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Method::Call => "__call__",
            Method::Outer => "outer",
            Method::Reduce => "reduce",
            Method::Accumulate => "accumulate",
            Method::Reduceat => "reduceat",
            Method::At => "at",
        }
    }

    /// The keywords. Those of `reduce` and its kin can be given by position too, in this order.
    fn keywords(self, ufunc: &Ufunc) -> &'static [&'static str] {
        match self {
            Method::Call if ufunc.is_reduction() => {
                &["axis", "out", "keepdims", "where", "casting", "dtype"]
            }
            Method::Call | Method::Outer => {
                &["out", "where", "casting", "order", "dtype", "subok", "signature"]
            }
            Method::Reduce => &["array", "axis", "dtype", "out", "keepdims", "initial", "where"],
            Method::Accumulate => &["array", "axis", "dtype", "out"],
            Method::Reduceat => &["array", "indices", "axis", "dtype", "out"],
            Method::At => &[],
        }
    }
}

type Named<'py> = (&'static str, Bound<'py, PyAny>);

/// The arguments, in the form in which `__array_ufunc__` receives them. None is converted yet.
pub struct Arguments<'py> {
    pub py: Python<'py>,
    pub ufunc: &'static Ufunc,
    pub method: Method,
    pub inputs: SmallVec<[Bound<'py, PyAny>; 4]>,
    /// One entry for each output.
    pub outputs: SmallVec<[Option<Bound<'py, PyAny>>; 2]>,
    /// NumPy's keywords, except those that named an input or the outputs.
    pub keywords: SmallVec<[Named<'py>; 2]>,
    pub params: Vec<Named<'py>>,
    /// Whether `out=...` asked for arrays even where results have no axes.
    pub keeps_arrays: bool,
    /// Whether an operand is a `ufuncs.gpu.ndarray`, as the results then are.
    pub stays: bool,
}

impl<'py> Arguments<'py> {
    #[inline]
    pub fn new(py: Python<'py>, ufunc: &'static Ufunc, method: Method) -> Self {
        let (inputs, outputs, keywords, params) = Default::default();
        let (keeps_arrays, stays) = (false, false);
        Arguments { py, ufunc, method, inputs, outputs, keywords, params, keeps_arrays, stays }
    }

    /// If an operand is a `ufuncs.gpu.ndarray`, uploads those that are on the host.
    #[inline]
    pub fn follow_to_gpu(&mut self) -> PyResult<()> {
        let named = self.keywords.iter().chain(&self.params).map(|(_, value)| value);
        let mut operands = self.inputs.iter().chain(self.outputs.iter().flatten()).chain(named);
        self.stays = operands.any(staying::stays);
        if self.stays { self.upload() } else { Ok(()) }
    }

    fn upload(&mut self) -> PyResult<()> {
        self.outputs.iter().flatten().try_for_each(staying::check_output)?;
        for (position, input) in self.inputs.iter_mut().enumerate() {
            match (self.method, position) {
                (Method::At, 0) => staying::check_output(input)?,
                (Method::At, 1) => staying::resolve_masks(input)?,
                // The host reads the starts.
                (Method::Reduceat, 1) => {}
                _ => staying::upload(input)?,
            }
        }
        let is_table = |name| self.ufunc.params().any(|param| param.is_table && param.name == name);
        let mask = self.keywords.iter_mut().filter(|(name, _)| *name == "where");
        let tables = self.params.iter_mut().filter(|(name, _)| is_table(*name));
        mask.chain(tables).try_for_each(|(_, value)| staying::upload(value))
    }

    #[inline]
    pub fn add_keywords(&mut self, keywords: &Bound<'py, PyDict>) -> PyResult<()> {
        let known = self.method.keywords(self.ufunc);
        for (key, value) in keywords {
            let key = key.cast::<PyString>()?.to_str()?;
            // A parameter hides NumPy's keyword of the same name, which has substitutes.
            if let Some(param) = self.ufunc.params().find(|param| param.argument == key) {
                self.params.push((param.argument, value));
            } else if key == "sig" && known.contains(&"signature") {
                if keywords.contains("signature")? {
                    return Err(self.misuse("got both 'sig' and 'signature'"));
                }
                self.keywords.push(("signature", value));
            } else if let Some(name) = known.iter().find(|&&name| name == key) {
                self.keywords.push((name, value));
            } else {
                return Err(self.misuse(&format!("got an unexpected keyword argument '{key}'")));
            }
        }
        Ok(())
    }

    /// Takes the positional arguments, once the keywords are known.
    #[inline]
    pub fn add_positional(&mut self, args: &Bound<'py, PyTuple>) -> PyResult<()> {
        let (nin, nout) = (self.ufunc.nin(), self.ufunc.nout());
        match self.method {
            Method::Call if self.ufunc.is_reduction() => {
                self.expect_count(args, nin, nin + 1)?;
                let mut args = args.iter();
                self.inputs.extend(args.by_ref().take(nin));
                if args.len() > 0 && self.keyword("axis").is_some() {
                    return Err(self.misuse("got multiple values for argument 'axis'"));
                }
                self.keywords.extend(args.map(|axis| ("axis", axis)));
            }
            Method::Call => {
                self.expect_count(args, nin, nin + nout)?;
                let mut args = args.iter();
                args.by_ref().take(nin).for_each(|input| self.inputs.push(input));
                args.try_for_each(|output| self.add_output(output))?;
            }
            Method::Outer | Method::At => {
                self.expect_count(args, 2, if self.method == Method::At { 3 } else { 2 })?;
                self.inputs.extend(args);
            }
            Method::Reduce | Method::Accumulate | Method::Reduceat => self.name_positional(args)?,
        }
        if let Some(out) = self.take("out") {
            self.add_out_keyword(out)?;
        }
        self.outputs.resize_with(nout, || None);
        Ok(())
    }

    fn name_positional(&mut self, args: &Bound<'py, PyTuple>) -> PyResult<()> {
        // NumPy's wrappers pass this for an argument that their caller left out.
        static NO_VALUE: PyOnceLock<Py<PyAny>> = PyOnceLock::new();
        let names = self.method.keywords(self.ufunc);
        self.expect_count(args, 0, names.len())?;
        for (&name, value) in names.iter().zip(args) {
            if self.keyword(name).is_some() {
                return Err(self.misuse(&format!("got multiple values for argument '{name}'")));
            }
            self.keywords.push((name, value));
        }
        if let Some(initial) = self.keyword("initial")
            && initial.is(NO_VALUE.import(self.py, "numpy", "_NoValue")?)
        {
            self.take("initial");
        }
        for name in names.iter().take_while(|&&name| name != "axis") {
            let missing = || format!("is missing the argument '{name}'");
            let input = self.take(name).ok_or_else(|| self.misuse(&missing()))?;
            self.inputs.push(input);
        }
        Ok(())
    }

    #[inline]
    fn add_out_keyword(&mut self, out: Bound<'py, PyAny>) -> PyResult<()> {
        let nout = self.ufunc.nout();
        if !self.outputs.is_empty() {
            Err(self.misuse("got 'out' both by position and by keyword"))
        } else if let Ok(tuple) = out.cast_exact::<PyTuple>() {
            if tuple.len() != nout {
                let message = format!("the 'out' tuple must have {nout} entries, one per output");
                return Err(PyValueError::new_err(message));
            }
            tuple.iter().try_for_each(|output| self.add_output(output))
        } else if out.is(self.py.Ellipsis()) {
            self.keeps_arrays = true;
            Ok(())
        } else if nout == 1 {
            self.add_output(out)
        } else {
            Err(self.misuse("has several outputs, so 'out' must be a tuple"))
        }
    }

    #[inline]
    fn add_output(&mut self, output: Bound<'py, PyAny>) -> PyResult<()> {
        // NumPy's `round(x, 2)` would otherwise be told only that 2 is no array.
        if self.ufunc.params().len() > 0
            && (output.is_instance_of::<PyInt>() || output.is_instance_of::<PyFloat>())
        {
            return Err(self.misuse(&format!("takes {} by keyword", self.param_names())));
        }
        self.outputs.push((!output.is_none()).then_some(output));
        Ok(())
    }

    #[inline]
    fn expect_count(&self, args: &Bound<'_, PyTuple>, least: usize, most: usize) -> PyResult<()> {
        let count = args.len();
        if (least..=most).contains(&count) {
            return Ok(());
        }
        let mut problem = format!("takes {least} to {most} positional arguments, not {count}");
        if self.ufunc.params().len() > 0 {
            problem += &format!(", and {} by keyword", self.param_names());
        }
        Err(self.misuse(&problem))
    }

    fn param_names(&self) -> String {
        quoted(&Vec::from_iter(by_argument(self.ufunc).iter().map(|param| param.argument)))
    }

    #[inline]
    pub fn keyword(&self, name: &str) -> Option<&Bound<'py, PyAny>> {
        self.keywords.iter().find(|(key, _)| *key == name).map(|(_, value)| value)
    }

    /// A keyword for which `None` means the default.
    #[inline]
    pub fn option(&self, name: &str) -> Option<&Bound<'py, PyAny>> {
        self.keyword(name).filter(|value| !value.is_none())
    }

    #[inline]
    fn take(&mut self, name: &str) -> Option<Bound<'py, PyAny>> {
        let position = self.keywords.iter().position(|(key, _)| *key == name)?;
        Some(self.keywords.swap_remove(position).1)
    }

    /// The outputs as a tuple, if any was given.
    pub fn given_outputs(&self) -> PyResult<Option<Bound<'py, PyTuple>>> {
        let any = self.outputs.iter().any(Option::is_some);
        any.then(|| PyTuple::new(self.py, &self.outputs)).transpose()
    }

    #[cold]
    pub fn misuse(&self, problem: &str) -> PyErr {
        PyTypeError::new_err(match self.method {
            Method::Call => format!("{}() {problem}", self.ufunc.name()),
            method => format!("{}.{}() {problem}", self.ufunc.name(), method.name()),
        })
    }
}
