//! The tables of ufuncs that are made at run time.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use ufunc_ir::{Function, Statement, assertion_code, digest, encode, wgsl};
use ufunc_kernel::DType;
use ufunc_kernel::table::{Constant, Definition, Fragment, Loop, MAX_OPERANDS, Profile};

use crate::{Callee, MAX_BYTES, Refusal, ensure, raw};

/// What a loop is taken to cost, in primitive operations, besides one trip.
const LOOP_COST: u32 = 400;
/// Roughly what the small parts of a loop's tables take.
const OVERHEAD: usize = 1 << 10;

/// A ufunc without parameters.
pub struct Declaration {
    /// Its name.
    pub name: String,
    /// The names of its inputs.
    pub inputs: Vec<String>,
    /// The number of its outputs.
    pub outputs: usize,
    /// Whether reductions may reorder operands.
    pub reorderable: bool,
    /// Its loops, in search order.
    pub loops: Vec<Body>,
}

/// One loop of a [`Declaration`].
pub struct Body {
    /// The dtype of each input.
    pub inputs: Vec<DType>,
    /// The dtype of each output.
    pub outputs: Vec<DType>,
    /// The identity of reductions.
    pub identity: Option<Constant>,
    /// The scalar function. Its only operation is the copy of a variable, and its values are numbers.
    pub function: Function,
    /// What it calls. Their parameters must be constants.
    pub callees: Vec<Callee>,
}

/// The definitions so far, by a hash of their content, and the bytes that they take.
static MADE: Mutex<(BTreeMap<u128, &Definition>, usize)> = Mutex::new((BTreeMap::new(), 0));

/// The tables for `declaration`. Equal declarations get the same ones.
pub fn define(declaration: &Declaration) -> Result<&'static Definition, Refusal> {
    let Declaration { name, inputs, outputs, reorderable, loops } = declaration;
    let operands = inputs.len().saturating_add(*outputs);
    let fits = |body: &Body| (body.inputs.len(), body.outputs.len()) == (inputs.len(), *outputs);
    ensure(!inputs.is_empty() && *outputs > 0, "a ufunc has an input and an output")?;
    ensure(operands <= MAX_OPERANDS, "a ufunc has at most 32 inputs and outputs together")?;
    ensure(loops.iter().all(fits), "a loop has the wrong number of operands")?;

    let contents = Vec::from_iter(loops.iter().map(|body| {
        (&body.inputs, &body.outputs, body.identity, body.id(&encode(&body.function)))
    }));
    let content = format!("{:?}", (name, inputs, outputs, reorderable, contents));
    let (key, mut bytes) = (digest(content.as_bytes()), OVERHEAD + content.len());
    let (made, total) = &mut *MADE.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(known) = made.get(&key) {
        return Ok(known);
    }
    if *total >= MAX_BYTES {
        return Err(Refusal::Full);
    }
    let loops: Result<Vec<_>, _> = loops.iter().map(|body| body.to_loop(&mut bytes)).collect();
    *total += bytes;
    let definition = Box::leak(Box::new(Definition {
        name: name.clone().leak(),
        inputs: Vec::from_iter(inputs.iter().map(|input| &*input.clone().leak())).leak(),
        outputs: *outputs,
        cores: &[&[] as &[usize]; MAX_OPERANDS][..operands],
        loops: loops?.leak(),
        reorderable: *reorderable,
        ..Definition::STAND_IN
    }));
    made.insert(key, definition);
    Ok(definition)
}

impl Body {
    fn to_loop(&self, bytes: &mut usize) -> Result<Loop, Refusal> {
        let (code, size) = raw::code(self, || self.describe())?;
        let Fragment { source, ir, .. } = code.fragment();
        *bytes += OVERHEAD + size + source.len() + 2 * ir.len();
        Ok(Loop {
            inputs: self.inputs.clone().leak(),
            outputs: self.outputs.clone().leak(),
            params: &[],
            identity: self.identity,
            code: Box::leak(Box::new(code)),
        })
    }

    fn fragments(&self) -> Vec<&'static Fragment> {
        self.callees.iter().map(|callee| callee.0.code.fragment()).collect()
    }

    fn id(&self, encoded: &[u8]) -> u128 {
        Fragment::id_calling(digest(encoded), &self.fragments())
    }

    /// The function must be one that `lower` has accepted.
    fn describe(&self) -> (&'static Fragment, Profile) {
        let (ir, written) = (encode(&self.function), wgsl::fragment(&self.function));
        let primitives = written.primitives.into_keys().map(|name| &*name.leak());
        let assertions = self.function.assertions().into_iter();
        let assertions = assertions.map(|text| (assertion_code(text), &*text.to_owned().leak()));
        let fragment = Fragment {
            name: "interpreted",
            source: Box::leak(written.source.into_boxed_str()),
            callees: self.fragments().leak(),
            primitives: Vec::from_iter(primitives).leak(),
            constants: written.constants.leak(),
            uses_f64: written.uses_f64,
            uses_int64: written.uses_int64,
            id: self.id(&ir),
            ir: ir.leak(),
            assertions: Vec::from_iter(assertions).leak(),
        };
        (Box::leak(Box::new(fragment)), self.profile(&self.function.body))
    }

    /// It counts as the macro does, so that a GPU shapes the same shader around either.
    fn profile(&self, block: &[Statement]) -> Profile {
        let own = |cost, defers| Profile { cost, defers, needs_fma: false };
        let of_statement = |statement: &Statement| match statement {
            Statement::Call { callee, .. } => {
                self.callees.get(*callee).map(|one| one.0.code.profile()).unwrap_or_default()
            }
            Statement::If { then, otherwise, .. } => {
                own(1, false).calling(&[self.profile(then), self.profile(otherwise)])
            }
            Statement::Loop(body) => own(LOOP_COST, true).calling(&[self.profile(body)]),
            _ => own(0, matches!(statement, Statement::Fail(_))),
        };
        Profile::default().calling(&Vec::from_iter(block.iter().map(of_statement)))
    }
}
