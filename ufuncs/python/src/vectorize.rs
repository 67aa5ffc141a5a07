//! The native half of `vectorize`. Python chooses the loops to call and writes the IR as tuples, which
//! `ufuncs/_vectorize/code.py` describes.

use std::collections::BTreeMap;
use std::iter::zip;
use std::sync::{Mutex, PoisonError};

use pyo3::exceptions::{PyMemoryError, PyOverflowError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyDict, PyInt, PyString, PyTuple};
use ufunc_interpreter::{Body, Callee, Declaration, MAX_BYTES, Refusal};
use ufunc_ir::{Constant, Function, Op, Operand, Slot, Statement, intern};
use ufunc_kernel::table::{self, Loop};
use ufunc_plan::resolve::specialize;
use ufunc_plan::scalar::Number;
use ufunc_python::__private::{PyUfunc, parse_dtype};
use ufuncs::{DType, Ufunc};

type Object<'py> = Bound<'py, PyAny>;

pub fn add_to(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.setattr("_Callee", module.py().get_type::<PyCallee>())?;
    module.setattr("_define", wrap_pyfunction!(define, module)?)
}

/// One loop of a ufunc, with its parameters.
#[pyclass(frozen, name = "_Callee", module = "ufuncs._native")]
struct PyCallee {
    callee: Callee,
    selected: &'static Loop,
    params: Vec<Constant>,
}

#[pymethods]
impl PyCallee {
    /// The loop whose operands have `dtypes`. `numbers` has the value of each input that is a constant.
    #[new]
    fn new(
        ufunc: &PyUfunc,
        dtypes: Vec<Object<'_>>,
        numbers: Vec<Option<Object<'_>>>,
        params: &Bound<'_, PyDict>,
    ) -> PyResult<PyCallee> {
        let (ufunc, dtypes) = (ufunc.ufunc(), each(&dtypes, parse_dtype)?);
        let (definition, name) = (ufunc.definition(), ufunc.name());
        let refuse = |problem: &str| PyTypeError::new_err(format!("`{name}` {problem}"));
        if ufunc.is_reduction() {
            return Err(refuse("is a reduction"));
        }
        let numbers = each(&numbers, |given| given.as_ref().map(number).transpose())?;
        let has_dtypes = |one: &&Loop| one.inputs.iter().chain(one.outputs).eq(&dtypes);
        let selected = definition.loops.iter().find(has_dtypes);
        let selected = selected.ok_or_else(|| refuse("has no such loop"))?;
        let selected = specialize(ufunc.special_cases(), selected, |at| *numbers.get(at)?);
        let replacements = ufunc.special_cases().iter().map(|case| case.replacement);
        let callee = replacements.chain([definition]).find_map(|one| Callee::new(one, selected));
        let callee =
            callee.ok_or_else(|| refuse("takes arrays, which a scalar function has not"))?;

        for key in params.keys() {
            let key = key.cast_into::<PyString>()?;
            if !definition.params.iter().any(|one| key == one.name && one.variants.is_empty()) {
                return Err(refuse(&format!("has no parameter `{key}` that is a number")));
            }
        }
        let mut constants = Vec::new();
        for (param, &(dtype, default)) in zip(definition.params, selected.params) {
            let given = params.get_item(param.name)?.as_ref().map(number).transpose()?;
            let value = given.or(default.map(Number::from));
            let value = value.ok_or_else(|| refuse(&format!("needs `{}`", param.name)))?;
            if value.kind() > ufunc_plan::casting::Kind::of(dtype) || !value.fits(dtype) {
                return Err(refuse(&format!("takes {dtype} for `{}`, not {value}", param.name)));
            }
            constants.extend(parts(value, dtype));
        }
        Ok(PyCallee { callee, selected, params: constants })
    }

    /// The operations in a call, or `None` if elements that do not need it must not see it.
    #[getter]
    fn cost(&self) -> Option<u32> {
        let profile = self.selected.code.profile();
        (!profile.defers).then_some(profile.cost)
    }
}

/// A loop as Python gives it.
#[derive(FromPyObject)]
struct Translation<'py> {
    inputs: Vec<Object<'py>>,
    outputs: Vec<Object<'py>>,
    identity: Option<Object<'py>>,
    slots: Vec<Object<'py>>,
    body: Object<'py>,
}

/// The ufunc that has these loops.
#[pyfunction]
fn define<'py>(
    name: Bound<'py, PyString>,
    inputs: Vec<String>,
    outputs: usize,
    reorderable: bool,
    loops: Vec<Translation<'py>>,
) -> PyResult<Bound<'py, PyUfunc>> {
    /// The ufunc of each definition, by its address.
    static UFUNCS: Mutex<BTreeMap<usize, &Ufunc>> = Mutex::new(BTreeMap::new());

    let (py, loops) = (name.py(), each(&loops, body)?);
    let declaration = Declaration { name: name.extract()?, inputs, outputs, reorderable, loops };
    let definition = ufunc_interpreter::define(&declaration).map_err(|refusal| match refusal {
        Refusal::Invalid(reason) => PyTypeError::new_err(format!("{name}: {reason}")),
        Refusal::Full => PyMemoryError::new_err(format!(
            "{name}: vectorized functions have used up the {} MiB that a process may keep of them; \
             pass the numbers that vary as arguments, and do not make a function for each",
            MAX_BYTES >> 20
        )),
    })?;
    let ufunc = *UFUNCS
        .lock()
        .unwrap_or_else(PoisonError::into_inner)
        .entry(std::ptr::from_ref(definition).addr())
        .or_insert_with(|| Box::leak(Box::new(Ufunc::new(definition))));
    PyUfunc::create(ufunc, &PyString::new(py, "ufuncs._vectorize"))
}

fn body(translation: &Translation<'_>) -> PyResult<Body> {
    let slots = |dtypes: &[DType]| {
        Vec::from_iter(dtypes.iter().flat_map(|&one| Callee::parts(one)).copied().map(Slot::one))
    };
    let (inputs, outputs) =
        (each(&translation.inputs, parse_dtype)?, each(&translation.outputs, parse_dtype)?);
    let mut reader = Reader::default();
    let function = Function {
        slots: slots(&each(&translation.slots, parse_dtype)?),
        arguments: slots(&inputs).len(),
        results: slots(&outputs),
        body: reader.block(&translation.body)?,
        flush_safe: false,
    };
    let identity = match translation.identity.as_ref().map(number).transpose()? {
        None => None,
        Some(Number::Bool(value)) => Some(table::Constant::Bool(value)),
        Some(Number::Int(value)) => Some(table::Constant::Int(value)),
        Some(Number::Float(value) | Number::Huge(value)) => Some(table::Constant::Float(value)),
        Some(Number::Complex(re, im)) => Some(table::Constant::Complex(re, im)),
    };
    Ok(Body { inputs, outputs, identity, function, callees: reader.callees })
}

#[derive(Default)]
struct Reader {
    callees: Vec<Callee>,
}

impl Reader {
    fn block(&mut self, block: &Object<'_>) -> PyResult<Vec<Statement>> {
        block.try_iter()?.map(|statement| self.statement(statement?.cast()?)).collect()
    }

    fn statement(&mut self, statement: &Bound<'_, PyTuple>) -> PyResult<Statement> {
        let field = |index| statement.get_item(index);
        let operands = |index| each(&field(index)?.extract::<Vec<_>>()?, operand);
        Ok(match field(0)?.extract::<&str>()? {
            "call" => {
                let given = field(1)?.cast_into::<PyCallee>()?;
                let (PyCallee { callee, params, .. }, mut arguments) = (given.get(), operands(2)?);
                arguments.extend(params.iter().copied().map(Operand::from));
                let callee = intern(&mut self.callees, *callee);
                Statement::Call { results: field(3)?.extract()?, callee, arguments }
            }
            "copy" => Statement::Let(field(1)?.extract()?, Op::Copy, vec![operand(&field(2)?)?]),
            "variable" => Statement::Variable(field(1)?.extract()?, operand(&field(2)?)?),
            "assign" => Statement::Assign(field(1)?.extract()?, operand(&field(2)?)?),
            "if" => Statement::If {
                condition: operand(&field(1)?)?,
                is_rare: false,
                then: self.block(&field(2)?)?,
                otherwise: self.block(&field(3)?)?,
            },
            "loop" => Statement::Loop(self.block(&field(1)?)?),
            "break" => Statement::Break,
            "continue" => Statement::Continue,
            "return" => Statement::Return(operands(1)?),
            "fail" => Statement::Fail(field(1)?.extract::<&str>()?.into()),
            other => return Err(PyValueError::new_err(format!("{other:?} is no statement"))),
        })
    }
}

fn operand(given: &Object<'_>) -> PyResult<Operand> {
    if given.is_instance_of::<PyInt>() {
        return given.extract().map(Operand::Value);
    }
    let (of, value): (Object<'_>, Object<'_>) = given.extract()?;
    Ok(parts(number(&value)?, parse_dtype(&of)?)[0].into())
}

/// The real parts of `value`, converted to `dtype` and then held.
fn parts(value: Number, dtype: DType) -> Vec<Constant> {
    let (bytes, scalars) = (value.to_held(dtype).0, Callee::parts(dtype));
    let parts = zip(scalars, bytes.chunks(dtype.held().size() / scalars.len()));
    let bits = |part: &[u8]| part.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    parts.map(|(&ty, part)| Constant { ty, bits: bits(part) }).collect()
}

fn number(given: &Object<'_>) -> PyResult<Number> {
    Ok(if let Ok(flag) = given.cast::<PyBool>() {
        Number::Bool(flag.is_true())
    } else if given.is_instance_of::<PyInt>() {
        Number::Int(
            given.extract().map_err(|_| PyOverflowError::new_err("an integer is too large"))?,
        )
    } else if let Ok(complex) = given.cast::<PyComplex>() {
        Number::Complex(complex.real(), complex.imag())
    } else {
        Number::Float(given.extract()?)
    })
}

fn each<T, U>(items: &[T], convert: impl FnMut(&T) -> PyResult<U>) -> PyResult<Vec<U>> {
    items.iter().map(convert).collect()
}
