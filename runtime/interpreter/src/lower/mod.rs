//! IR as steps on columns. Running them is sound because of what is checked here.

mod columns;

use std::collections::HashMap;
use std::iter::zip;

use ufunc_ir::{Op, Operand, Scalar, Slot, Statement, ValueId, assertion_code};
use ufunc_kernel::table::{RawParam, Status};
use ufunc_kernel::{DType, cast};

use crate::program::{Call, Column, Kind, Program, RETURNED, Step, Tag, Usage};
use crate::{Body, Callee, MAX_DEPTH, Refusal, ensure, registers};

const MISMATCH: &str = "an operand has the wrong type";

type Outcome<T = ()> = Result<T, Refusal>;

pub fn lower(body: &Body) -> Outcome<Program> {
    let function = &body.function;
    ensure(ufunc_ir::depth(&function.body) <= MAX_DEPTH, "branches and loops nest too deeply")?;
    let slots = |dtypes: &[DType]| Vec::from_iter(scalars(dtypes).map(Slot::one));
    let arguments = function.slots.get(..function.arguments);
    ensure(arguments == Some(&slots(&body.inputs)), MISMATCH)?;
    ensure(function.results == slots(&body.outputs), MISMATCH)?;

    let mut lowering = Lowering {
        body,
        steps: Vec::new(),
        columns: Vec::new(),
        values: vec![None; function.slots.len()],
        scope: Vec::new(),
        constants: HashMap::new(),
        interleaved: HashMap::new(),
        results: Vec::new(),
        loops: Vec::new(),
        depth: 0,
    };
    let ports = body.inputs.iter().chain(&body.outputs);
    let ports = Vec::from_iter(ports.map(|dtype| lowering.column(Kind::Port, dtype.held().size())));
    let (inputs, outputs) = ports.split_at(body.inputs.len());
    lowering.load(inputs)?;
    ensure(!lowering.statements(&function.body)?, "a path ends without returning")?;
    let epilogue = lowering.steps.len();
    lowering.store(outputs);
    Ok(registers::assign(lowering.steps, lowering.columns, epilogue))
}

fn scalars(dtypes: &[DType]) -> impl Iterator<Item = Scalar> {
    dtypes.iter().flat_map(|&dtype| Callee::parts(dtype)).copied()
}

fn size(scalar: Scalar) -> usize {
    scalar.bits().div_ceil(8) as usize
}

struct Lowering<'a> {
    body: &'a Body,
    steps: Vec<Step>,
    columns: Vec<Usage>,
    /// The column of each value that is visible, and those values in the order of their definitions.
    values: Vec<Option<Column>>,
    scope: Vec<ValueId>,
    constants: HashMap<(usize, u64), Column>,
    /// The complex column from which each pair of parts was taken. Kernels take that form.
    interleaved: HashMap<[Column; 2], Column>,
    /// Empty until the first `return`.
    results: Vec<Column>,
    /// The step that opens each of the loops around this point.
    loops: Vec<usize>,
    depth: Tag,
}

impl Lowering<'_> {
    fn load(&mut self, ports: &[Column]) -> Outcome {
        let (mut ids, has_loops) = (0.., has_loops(&self.body.function.body));
        for (&port, &dtype) in zip(ports, &self.body.inputs) {
            let column = if dtype == DType::Bool {
                // An input may be any byte, but an output must not.
                self.apply(cast::between(dtype, dtype).code.kernel(), &[port], 1)
            } else if has_loops && Callee::parts(dtype).len() == 1 {
                // Loops reorder the lanes.
                self.copy(Kind::Temporary, port)
            } else {
                port
            };
            for (part, id) in zip(self.split(column, dtype), &mut ids) {
                self.define(id, part)?;
            }
            if has_loops {
                self.interleaved.clear();
            }
        }
        Ok(())
    }

    fn store(&mut self, ports: &[Column]) {
        let mut results = std::mem::take(&mut self.results).into_iter();
        for (&to, &dtype) in zip(ports, &self.body.outputs) {
            let parts = Vec::from_iter(results.by_ref().take(Callee::parts(dtype).len()));
            // A function that always fails has none.
            if !parts.is_empty() {
                let from = self.join(&parts);
                self.push(Step::Store { to, from });
            }
        }
    }

    /// Says whether any lane can reach the end of `statements`.
    fn statements(&mut self, statements: &[Statement]) -> Outcome<bool> {
        for statement in statements {
            if !self.statement(statement)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn nested(&mut self, statements: &[Statement]) -> Outcome<bool> {
        let outer = self.scope.len();
        self.depth += 1;
        let ends = self.statements(statements)?;
        self.depth -= 1;
        self.scope.drain(outer..).for_each(|id| self.values[id] = None);
        Ok(ends)
    }

    fn statement(&mut self, statement: &Statement) -> Outcome<bool> {
        let (start, tag) = (self.steps.len(), 1 + 2 * self.depth);
        match statement {
            Statement::Let(id, Op::Copy, operands) if operands.len() == 1 => {
                let from = self.operand(&operands[0], self.scalar(*id)?, true)?;
                let to = self.copy(Kind::Temporary, from);
                self.define(*id, to)?;
            }
            Statement::Variable(id, initial) => {
                let from = self.operand(initial, self.scalar(*id)?, false)?;
                let to = self.copy(Kind::Variable, from);
                self.define(*id, to)?;
            }
            Statement::Assign(id, new) => {
                let scalar = self.scalar(*id)?;
                let to = self.operand(&Operand::Value(*id), scalar, true)?;
                let from = self.operand(new, scalar, false)?;
                self.push(Step::Move { to, from, blends: true, takes: false });
            }
            Statement::Call { results, callee, arguments } => {
                let callee = self.body.callees.get(*callee);
                self.call(
                    *callee.ok_or(Refusal::Invalid("a callee is missing"))?,
                    arguments,
                    results,
                )?;
            }
            Statement::If { condition, then, otherwise, .. } => {
                let condition = self.operand(condition, Scalar::Bool, false)?;
                self.push(Step::If { condition, tag, middle: 0, end: 0 });
                let (then_ends, middle) = (self.nested(then)?, self.steps.len());
                let (otherwise_ends, end) = (self.nested(otherwise)?, self.steps.len());
                self.steps[start] = Step::If { condition, tag, middle, end };
                return Ok(then_ends || otherwise_ends);
            }
            Statement::Loop(body) => return self.repeat(body, tag),
            Statement::Break | Statement::Continue => {
                let opening = self.loops.last().map(|&opening| &self.steps[opening]);
                let Some(&Step::Loop { tag, .. }) = opening else {
                    return Err(Refusal::Invalid("a jump is outside any loop"));
                };
                self.push(Step::Leave(tag + Tag::from(*statement == Statement::Continue)));
                return Ok(false);
            }
            Statement::Return(results) => return self.give(results).map(|()| false),
            Statement::Fail(text) => {
                self.push(Step::Fail(Status(assertion_code(text))));
                return Ok(false);
            }
            _ => return Err(Refusal::Invalid("only calls can compute")),
        }
        Ok(true)
    }

    fn repeat(&mut self, body: &[Statement], tag: Tag) -> Outcome<bool> {
        let start = self.steps.len();
        self.push(Step::Loop { tag, end: 0, continues: false, live: Vec::new() });
        self.loops.push(start);
        self.nested(body)?;
        self.loops.pop();
        let repeat = self.steps.len();
        self.push(Step::Repeat);
        // What a trip takes from before the loop, the next one needs again.
        let carried = self.columns.iter_mut().filter(|one| one.first <= start && one.last > start);
        carried.for_each(|one| one.last = repeat);
        let jumps = |tag| {
            self.steps[start..].iter().any(|step| matches!(step, Step::Leave(to) if *to == tag))
        };
        let (breaks, continues) = (jumps(tag), jumps(tag + 1));
        self.steps[start] = Step::Loop { tag, end: repeat + 1, continues, live: Vec::new() };
        Ok(breaks)
    }

    fn give(&mut self, results: &[Operand]) -> Outcome {
        let scalars = Vec::from_iter(scalars(&self.body.outputs));
        ensure(results.len() == scalars.len(), MISMATCH)?;
        let given =
            zip(results, scalars).map(|(result, scalar)| self.operand(result, scalar, false));
        let given = given.collect::<Outcome<Vec<_>>>()?;
        if self.is_unmasked() {
            self.results = given;
            return Ok(());
        }
        // Lanes that have not returned before will do so later, or fail.
        let blends = !self.results.is_empty() || !self.loops.is_empty();
        for (index, from) in given.into_iter().enumerate() {
            if index == self.results.len() {
                let result = self.column(Kind::Result, self.columns[from].size);
                if let Some(&outermost) = self.loops.first() {
                    self.columns[result].first = outermost;
                }
                self.results.push(result);
            }
            self.push(Step::Move { to: self.results[index], from, blends, takes: false });
        }
        self.push(Step::Leave(RETURNED));
        Ok(())
    }

    fn call(
        &mut self,
        Callee(callee): Callee,
        arguments: &[Operand],
        results: &[ValueId],
    ) -> Outcome {
        let is_guarded = callee.code.profile().defers && !self.is_unmasked();
        let (mut arguments, mut results) = (arguments.iter(), results.iter());
        let mut next = || arguments.next().ok_or(Refusal::Invalid(MISMATCH));
        let (mut operands, mut params) = (Vec::new(), Vec::new());
        for &dtype in callee.inputs {
            let mut parts = Vec::new();
            for &scalar in Callee::parts(dtype) {
                let operand = next()?;
                let mut to = self.operand(operand, scalar, false)?;
                if is_guarded && operand.constant().is_none() {
                    let from =
                        std::mem::replace(&mut to, self.column(Kind::Temporary, size(scalar)));
                    self.push(Step::Guard { to, from });
                }
                parts.push(to);
            }
            operands.push(self.join(&parts));
        }
        for &(dtype, _) in callee.params {
            let mut value = [0; 16];
            for (index, &scalar) in Callee::parts(dtype).iter().enumerate() {
                let constant = next()?.constant().filter(|constant| constant.ty == scalar);
                let bits = constant.ok_or(Refusal::Invalid("a parameter is no constant"))?.bits;
                value[index * size(scalar)..][..size(scalar)]
                    .copy_from_slice(&bits.to_le_bytes()[..size(scalar)]);
            }
            params.push(RawParam { value });
        }
        ensure(next().is_err() && results.len() == scalars(callee.outputs).count(), MISMATCH)?;

        let sizes = callee.outputs.iter().map(|dtype| dtype.held().size());
        let outputs = Vec::from_iter(sizes.map(|size| self.column(Kind::Temporary, size)));
        operands.extend(&outputs);
        let (kernel, data) = (callee.code.kernel(), callee.code.data());
        self.push(Step::Call(Call { kernel, data, params, operands, is_conversion: false }));
        for (output, &dtype) in zip(outputs, callee.outputs) {
            for (part, &id) in zip(self.split(output, dtype), &mut results) {
                ensure(self.scalar(id)? == Callee::parts(dtype)[0], MISMATCH)?;
                self.define(id, part)?;
            }
        }
        Ok(())
    }

    /// Whether every lane is active here, whatever the inputs.
    fn is_unmasked(&self) -> bool {
        self.depth == 0 && self.results.is_empty()
    }
}

fn has_loops(block: &[Statement]) -> bool {
    block.iter().any(|statement| match statement {
        Statement::If { then, otherwise, .. } => has_loops(then) || has_loops(otherwise),
        _ => matches!(statement, Statement::Loop(_)),
    })
}
