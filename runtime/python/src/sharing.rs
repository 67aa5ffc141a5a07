//! One runtime for the whole process.
//!
//! Every extension module links its own copy of the runtime, and one copy cannot use another's GPU
//! or threads. But a ufunc is only tables, WGSL text and CPU kernels. So an extension describes each
//! of its ufuncs in plain Python values, which do not depend on the Rust compiler that built it,
//! and the package `ufuncs` rebuilds the tables for its own runtime. Python never unloads an
//! extension, so the kernels stay valid.

mod reduction;

use std::collections::HashMap;
use std::iter::zip;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use pyo3::exceptions::PyImportError;
use pyo3::prelude::*;
use pyo3::types::PyString;
use ufunc_runtime::__private::SpecialCase;
use ufunc_runtime::__private::table::{self, Constant, HeldType, HeldTypes, Kernel, RawCode};
use ufunc_runtime::{DType, Ufunc};

use self::reduction::Reduction;
use crate::device::DeviceView;
use crate::ufunc::PyUfunc;

/// The tables and the shaders' primitives may change in any release, so versions must be equal.
const VERSION: &str = env!("CARGO_PKG_VERSION");
const SERVER: &str = "ufuncs._native";

/// Whether this copy of the runtime is the one that the others use.
static IS_SERVER: AtomicBool = AtomicBool::new(false);

/// Makes `module`, which is `ufuncs._native`, run the ufuncs of all extension modules.
pub fn serve(module: &Bound<'_, PyModule>) -> PyResult<()> {
    IS_SERVER.store(true, Relaxed);
    module.add_class::<PyUfunc>()?;
    module.setattr("DeviceView", module.py().get_type::<DeviceView>())?;
    crate::fuse::add_to(module)?;
    module.setattr("__version__", VERSION)?;
    module.setattr("_adopt", wrap_pyfunction!(adopt, module)?)
}

/// The server's [`adopt`], unless this module is to run its ufuncs itself.
pub(crate) fn find_adopter(py: Python<'_>) -> PyResult<Option<Bound<'_, PyAny>>> {
    if IS_SERVER.load(Relaxed) {
        return Ok(None);
    }
    match py.import(SERVER) {
        Ok(server) if server.getattr("__version__")?.eq(VERSION)? => server.getattr_opt("_adopt"),
        Err(error) if !error.is_instance_of::<PyImportError>(py) => Err(error),
        _ => Ok(None),
    }
}

#[pyfunction]
fn adopt<'py>(
    mut description: Description,
    home: &Bound<'py, PyString>,
) -> PyResult<Bound<'py, PyUfunc>> {
    let cases = leak_each(std::mem::take(&mut description.special_cases), |(input, value, one)| {
        SpecialCase { input, value, replacement: leak(one.rebuild()) }
    });
    let reduction = description.reduction.take().map(|reduction| leak(reduction.rebuild()));
    let definition = leak(description.rebuild());
    let ufunc = match reduction {
        Some(reduction) => Ufunc::reducing(definition, reduction),
        None => Ufunc::new(definition).with_special_cases(cases),
    };
    PyUfunc::create(leak(ufunc), home)
}

/// A [`table::Definition`]. Dtypes are positions in [`DType::ALL`], and fragments in `fragments`.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct Description {
    name: String,
    docs: String,
    inputs: Vec<String>,
    outputs: usize,
    cores: Vec<Vec<usize>>,
    params: Vec<Param>,
    loops: Vec<Loop>,
    rules: Vec<(Vec<Vec<usize>>, Option<usize>)>,
    reorderable: bool,
    widen: bool,
    /// Each comes after those that it calls.
    fragments: Vec<Fragment>,
    /// An input's index, its value, and the function that then takes over.
    #[pyo3(default)]
    special_cases: Vec<(usize, f64, Description)>,
    #[pyo3(default)]
    reduction: Option<Reduction>,
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Param {
    name: String,
    is_table: bool,
    variants: Vec<(String, i32)>,
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Loop {
    inputs: Vec<usize>,
    outputs: Vec<usize>,
    params: Vec<(usize, Option<Number>)>,
    identity: Option<Number>,
    kernel: usize,
    in_place: Option<usize>,
    pairwise_eight: Option<usize>,
    column_totals: Option<usize>,
    scan: Option<usize>,
    scatter: Option<usize>,
    data: usize,
    fragment: usize,
    profile: (u32, bool, bool),
}

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
struct Fragment {
    name: String,
    source: String,
    callees: Vec<usize>,
    primitives: Vec<String>,
    constants: Vec<u32>,
    uses_f64: bool,
    uses_int64: bool,
    ir: Vec<u8>,
    id: u128,
    assertions: Vec<(u32, String)>,
}

#[derive(FromPyObject, IntoPyObject)]
enum Number {
    Bool(bool),
    Int(i128),
    Float(f64),
    Complex(f64, f64),
}

impl Description {
    pub fn of(ufunc: &Ufunc) -> Description {
        let special_case =
            |case: &SpecialCase| (case.input, case.value, Description::of_table(case.replacement));
        Description {
            special_cases: ufunc.special_cases().iter().map(special_case).collect(),
            reduction: ufunc.reduction().map(Reduction::of),
            ..Description::of_table(ufunc.definition())
        }
    }

    fn of_table(definition: &table::Definition) -> Description {
        let mut fragments = Fragments::default();
        let params = definition.params.iter().map(|param| Param {
            name: param.name.into(),
            is_table: param.is_table,
            variants: param.variants.iter().map(|&(name, value)| (name.into(), value)).collect(),
        });
        let rules = definition.rules.iter().map(|rule| {
            (rule.inputs.iter().map(|dtypes| positions(dtypes)).collect(), rule.target)
        });
        Description {
            name: definition.name.into(),
            docs: definition.docs.into(),
            inputs: texts(definition.inputs),
            outputs: definition.outputs,
            cores: definition.cores.iter().map(|core| core.to_vec()).collect(),
            params: params.collect(),
            loops: definition.loops.iter().map(|one| Loop::of(one, &mut fragments)).collect(),
            rules: rules.collect(),
            reorderable: definition.reorderable,
            widen: definition.widen,
            fragments: fragments.described,
            special_cases: Vec::new(),
            reduction: None,
        }
    }

    fn rebuild(self) -> table::Definition {
        let mut fragments: Vec<&'static table::Fragment> = Vec::new();
        for fragment in self.fragments {
            fragments.push(leak(table::Fragment {
                name: fragment.name.leak(),
                source: fragment.source.leak(),
                callees: leak_each(fragment.callees, |callee| fragments[callee]),
                primitives: leak_each(fragment.primitives, |name| &*name.leak()),
                constants: fragment.constants.leak(),
                uses_f64: fragment.uses_f64,
                uses_int64: fragment.uses_int64,
                ir: fragment.ir.leak(),
                id: fragment.id,
                assertions: leak_each(fragment.assertions, |(code, text)| (code, &*text.leak())),
            }));
        }
        let params = leak_each(self.params, |param| table::Param {
            name: param.name.leak(),
            is_table: param.is_table,
            variants: leak_each(param.variants, |(name, value)| (&*name.leak(), value)),
        });
        let cores = leak_each(self.cores, |core| &*core.leak());
        table::Definition {
            name: self.name.leak(),
            docs: self.docs.leak(),
            inputs: leak_each(self.inputs, |name| &*name.leak()),
            outputs: self.outputs,
            cores,
            params,
            loops: leak_each(self.loops, |one| one.rebuild(params, cores, &fragments)),
            rules: leak_each(self.rules, |(inputs, target)| table::Rule {
                inputs: leak_each(inputs, dtypes),
                target,
            }),
            reorderable: self.reorderable,
            widen: self.widen,
        }
    }
}

impl Loop {
    fn of(one: &table::Loop, fragments: &mut Fragments) -> Loop {
        let (code, profile) = (one.code, one.code.profile());
        let params = one.params.iter();
        Loop {
            inputs: positions(one.inputs),
            outputs: positions(one.outputs),
            params: params.map(|&(dtype, value)| (dtype as usize, value.map(Number::of))).collect(),
            identity: one.identity.map(Number::of),
            kernel: code.kernel() as usize,
            in_place: code.in_place().map(|kernel| kernel as usize),
            pairwise_eight: code.pairwise_eight().map(|kernel| kernel as usize),
            column_totals: code.column_totals().map(|kernel| kernel as usize),
            scan: code.scan().map(|kernel| kernel as usize),
            scatter: code.scatter().map(|kernel| kernel as usize),

            data: code.data().expose_provenance(),
            fragment: fragments.position(code.fragment()),
            profile: (profile.cost, profile.defers, profile.needs_fma),
        }
    }

    fn rebuild(
        self,
        declared: &[table::Param],
        cores: &[&[usize]],
        fragments: &[&'static table::Fragment],
    ) -> table::Loop {
        // SAFETY: `Loop::of` took the address from a `Kernel` of the same version. Its calling
        // convention and the layout of its arguments are C's.
        let kernel = |address| unsafe { std::mem::transmute::<usize, Kernel>(address) };
        let (cost, defers, needs_fma) = self.profile;
        let (inputs, outputs) = (dtypes(self.inputs), dtypes(self.outputs));
        let params = leak_each(self.params, |(dtype, default)| {
            (DType::ALL[dtype], default.map(Number::rebuild))
        });
        let operands = |dtypes: &[DType], cores: &[&[usize]]| {
            held_types(
                zip(dtypes, cores).map(|(&dtype, core)| (dtype, core.iter().product(), false)),
            )
        };
        let raw = RawCode {
            kernel: kernel(self.kernel),
            in_place: self.in_place.map(kernel),
            pairwise_eight: self.pairwise_eight.map(kernel),
            column_totals: self.column_totals.map(kernel),
            scan: self.scan.map(kernel),
            scatter: self.scatter.map(kernel),

            data: std::ptr::with_exposed_provenance(self.data),
            fragment: fragments[self.fragment],
            profile: table::Profile { cost, defers, needs_fma },
            inputs: operands(inputs, cores),
            outputs: operands(outputs, &cores[inputs.len()..]),
            params: held_types(
                zip(params, declared).map(|(one, param)| (one.0, 1, param.is_table)),
            ),
        };
        // SAFETY: the extension's `Ufunc::new` checked that the kernels have these types, and Python
        // never unloads it.
        let code = leak(unsafe { table::Code::from_raw(raw) });
        table::Loop { inputs, outputs, params, identity: self.identity.map(Number::rebuild), code }
    }
}

/// The fragments described so far, and the position of each by its id.
#[derive(Default)]
struct Fragments {
    described: Vec<Fragment>,
    positions: HashMap<u128, usize>,
}

impl Fragments {
    fn position(&mut self, fragment: &'static table::Fragment) -> usize {
        if let Some(&position) = self.positions.get(&fragment.id) {
            return position;
        }
        let callees = fragment.callees.iter().map(|callee| self.position(callee)).collect();
        self.positions.insert(fragment.id, self.described.len());
        self.described.push(Fragment {
            name: fragment.name.into(),
            source: fragment.source.into(),
            callees,
            primitives: texts(fragment.primitives),
            constants: fragment.constants.into(),
            uses_f64: fragment.uses_f64,
            uses_int64: fragment.uses_int64,
            ir: fragment.ir.into(),
            id: fragment.id,
            assertions: fragment
                .assertions
                .iter()
                .map(|&(code, text)| (code, text.into()))
                .collect(),
        });
        self.described.len() - 1
    }
}

impl Number {
    fn of(constant: Constant) -> Number {
        match constant {
            Constant::Bool(value) => Number::Bool(value),
            Constant::Int(value) => Number::Int(value),
            Constant::Float(value) => Number::Float(value),
            Constant::Complex(re, im) => Number::Complex(re, im),
        }
    }

    fn rebuild(self) -> Constant {
        match self {
            Number::Bool(value) => Constant::Bool(value),
            Number::Int(value) => Constant::Int(value),
            Number::Float(value) => Constant::Float(value),
            Number::Complex(re, im) => Constant::Complex(re, im),
        }
    }
}

/// The types in which a kernel takes values, or tables, of these dtypes and core lengths.
fn held_types(all: impl DoubleEndedIterator<Item = (DType, usize, bool)>) -> HeldTypes {
    all.rfold(None, |rest, (dtype, len, is_table)| {
        let dtype = if is_table && dtype == DType::Bool { DType::U8 } else { dtype.held() };
        Some(leak(HeldType { dtype, len, is_table, rest }))
    })
}

fn texts(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

fn positions(dtypes: &[DType]) -> Vec<usize> {
    dtypes.iter().map(|&dtype| dtype as usize).collect()
}

fn dtypes(positions: Vec<usize>) -> &'static [DType] {
    leak_each(positions, |position| DType::ALL[position])
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

fn leak_each<T, U>(items: Vec<T>, convert: impl FnMut(T) -> U) -> &'static [U] {
    Vec::from_iter(items.into_iter().map(convert)).leak()
}
