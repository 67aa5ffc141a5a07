//! Shortens a function whose `f64` arithmetic is emulated, for shader compilers that are slow.
//!
//! Every driver inlines every call, and an emulated operation is hundreds of instructions. So a *run* of
//! sums and products becomes a loop over a table of steps, whose one `fma` does them all. Callees are
//! inlined first, which makes runs longer.

use std::collections::HashMap;

use crate::{Builder, Constant, Function, Op, Operand, Scalar, Statement, ValueId, intern};

/// With three operands and a result for each step, a register's number then fits a byte.
const MAX_STEPS: usize = 63;

/// A callee's IR and the list that its calls index, if it has IR.
pub type Lookup<'a, C> = &'a dyn Fn(&C) -> Option<(Function, Vec<C>)>;

/// The rolled function, and the list that its calls index.
pub fn rolled<C: Clone>(
    function: &Function,
    callees: &[C],
    lookup: Lookup<'_, C>,
) -> (Function, Vec<C>) {
    let slots = function.slots[..function.arguments].to_vec();
    let builder = Builder { slots, block: Vec::new() };
    let mut roller = Roller { builder, callees: Vec::new(), lookup, run: Vec::new() };
    let values = (0..function.arguments).map(|id| (id, Operand::Value(id))).collect();
    let body = roller.block(&function.body, &mut Frame { function, callees, values });
    let (slots, results) = (roller.builder.slots, function.results.clone());
    let flush_safe = function.flush_safe && !has_f64(function);
    (Function { slots, results, body, flush_safe, ..*function }, roller.callees)
}

fn has_f64(function: &Function) -> bool {
    function.slots.iter().any(|slot| slot.scalar == Scalar::F64)
}

fn returns(block: &[Statement]) -> bool {
    block.iter().any(|statement| match statement {
        Statement::If { then, otherwise, .. } => returns(then) || returns(otherwise),
        Statement::Loop(body) => returns(body),
        other => matches!(other, Statement::Return(_)),
    })
}

/// A function that is being copied, and what each of its values has become.
struct Frame<'a, C> {
    function: &'a Function,
    callees: &'a [C],
    values: HashMap<ValueId, Operand>,
}

impl<C> Frame<'_, C> {
    fn operand(&self, operand: &Operand) -> Operand {
        operand.value().map_or(operand, |id| &self.values[&id]).clone()
    }

    fn operands(&self, operands: &[Operand]) -> Vec<Operand> {
        operands.iter().map(|operand| self.operand(operand)).collect()
    }

    fn variable(&self, id: ValueId) -> ValueId {
        self.values[&id].value().expect("a variable is copied as one")
    }
}

struct Roller<'a, C> {
    builder: Builder,
    callees: Vec<C>,
    lookup: Lookup<'a, C>,
    /// Operations that are held back until something else reads one.
    run: Vec<(ValueId, Op, Vec<Operand>)>,
}

impl<C: Clone> Roller<'_, C> {
    fn block(&mut self, block: &[Statement], frame: &mut Frame<'_, C>) -> Vec<Statement> {
        self.end_run();
        let outer = std::mem::take(&mut self.builder.block);
        block.iter().for_each(|statement| self.statement(statement, frame));
        // Nothing has read what is left.
        self.run.clear();
        std::mem::replace(&mut self.builder.block, outer)
    }

    fn declare(&mut self, id: ValueId, frame: &mut Frame<'_, C>) -> ValueId {
        let new = self.builder.declare(frame.function.slots[id]);
        frame.values.insert(id, Operand::Value(new));
        new
    }

    fn statement(&mut self, statement: &Statement, frame: &mut Frame<'_, C>) {
        use Statement::*;
        let copy = match statement {
            Let(id, op, operands) => Let(self.declare(*id, frame), *op, frame.operands(operands)),
            Variable(id, initial) => Variable(self.declare(*id, frame), frame.operand(initial)),
            Assign(id, new) => Assign(frame.variable(*id), frame.operand(new)),
            Store { array, index, value } => {
                let (index, value) = (frame.operand(index), frame.operand(value));
                Store { array: frame.variable(*array), index, value }
            }
            Call { results, callee, arguments } => {
                let (callee, arguments) =
                    (frame.callees[*callee].clone(), frame.operands(arguments));
                if let Some(returned) = self.inline(&callee, &arguments) {
                    return frame.values.extend(results.iter().copied().zip(returned));
                }
                self.callees.push(callee);
                let results = results.iter().map(|&id| self.declare(id, frame)).collect();
                Call { results, callee: self.callees.len() - 1, arguments }
            }
            If { condition, is_rare, then, otherwise } => {
                let (then, otherwise) = (self.block(then, frame), self.block(otherwise, frame));
                If { condition: frame.operand(condition), is_rare: *is_rare, then, otherwise }
            }
            Loop(body) => Loop(self.block(body, frame)),
            Return(results) => Return(frame.operands(results)),
            Break | Continue | Fail(_) => statement.clone(),
        };
        self.append(copy);
    }

    /// Copies a callee that has `f64` values and returns only at its end, and gives its results.
    fn inline(&mut self, callee: &C, arguments: &[Operand]) -> Option<Vec<Operand>> {
        let (function, callees) = (self.lookup)(callee)?;
        let (Statement::Return(results), body) = function.body.split_last()? else { return None };
        if !has_f64(&function) || returns(body) {
            return None;
        }
        let values = self.named(arguments).into_iter().enumerate().collect();
        let frame = &mut Frame { function: &function, callees: &callees, values };
        body.iter().for_each(|statement| self.statement(statement, frame));
        Some(self.named(&frame.operands(results)))
    }

    /// WGSL would work out an operation on constants itself, and refuse one that overflows.
    fn named(&mut self, operands: &[Operand]) -> Vec<Operand> {
        let named = |operand: &Operand| {
            let Operand::Constant(_) = operand else { return operand.clone() };
            let id = self.builder.declare(self.builder.slot(operand));
            self.builder.block.push(Statement::Let(id, Op::Copy, vec![operand.clone()]));
            Operand::Value(id)
        };
        operands.iter().map(named).collect()
    }

    fn append(&mut self, statement: Statement) {
        let reads_run = statement.read().any(|read| self.run.iter().any(|(id, ..)| *id == read));
        match statement {
            Statement::Let(id, op, operands)
                if self.builder.slots[id].scalar == Scalar::F64
                    && (matches!(op, Op::Add | Op::Sub | Op::Mul | Op::Fma)
                        || op == Op::Neg && reads_run) =>
            {
                self.run.push((id, op, operands));
                if self.run.len() == MAX_STEPS {
                    self.end_run();
                }
            }
            other => {
                if reads_run {
                    self.end_run();
                }
                self.builder.block.push(other);
            }
        }
    }

    fn end_run(&mut self) {
        let run = std::mem::take(&mut self.run);
        let count = run.iter().filter(|(_, op, _)| *op != Op::Neg).count();
        if count < 2 {
            let plain = run.into_iter().map(|(id, op, operands)| Statement::Let(id, op, operands));
            return self.builder.block.extend(plain);
        }
        // The first registers are for the steps' results. A step is three registers, and two bits that
        // say whether to negate the product and the addend.
        let number = |value| Operand::from(Constant::from_float(Scalar::F64, value));
        let (mut inputs, mut steps, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        for (id, op, operands) in &run {
            let mut register = |operand: &Operand| {
                let held = operand.value().and_then(|id| known.get(&id).copied());
                held.unwrap_or_else(|| {
                    ((count + intern(&mut inputs, operand.clone())) as u32, false)
                })
            };
            let [a, b, c] = match (op, &operands[..]) {
                (Op::Fma, [a, b, c]) => [a, b, c].map(register),
                (Op::Mul, [a, b]) => [a, b, &number(-0.0)].map(register),
                (_, [a, c]) => [a, &number(1.0), c].map(register),
                _ => {
                    let (register, is_negated) = register(&operands[0]);
                    known.insert(*id, (register, !is_negated));
                    continue;
                }
            };
            known.insert(*id, (steps.len() as u32, false));
            let signs = u32::from(a.1 != b.1) | u32::from(c.1 != (*op == Op::Sub)) << 1;
            steps.push(Constant::u32(a.0 | b.0 << 8 | c.0 << 16 | signs << 24));
        }
        let initial = self.builder.op(Op::Array, [vec![number(0.0); count], inputs].concat());
        let registers = self.builder.variable(initial);
        take_steps(&mut self.builder, registers, steps);
        self.builder.block.extend(run.into_iter().map(|(id, op, operands)| match op {
            Op::Neg => Statement::Let(id, op, operands),
            _ => {
                let place = Constant::u32(known[&id].0).into();
                Statement::Let(id, Op::Index, vec![Operand::Value(registers), place])
            }
        }));
    }
}

fn take_steps(builder: &mut Builder, registers: ValueId, steps: Vec<Constant>) {
    let counter = builder.variable(Constant::u32(0).into());
    let outer = std::mem::take(&mut builder.block);
    let index = builder.read(counter);
    let condition = builder.with(Op::Eq, &index, steps.len() as i128);
    let (then, otherwise) = (vec![Statement::Break], Vec::new());
    builder.block.push(Statement::If { condition, is_rare: false, then, otherwise });

    let step = builder.binary(Op::Index, &Operand::Array(steps.into()), &index);
    let operands = [(0, Some(24)), (8, None), (16, Some(25))].map(|(shift, sign_bit)| {
        let shifted = builder.with(Op::Shr, &step, shift);
        let register = builder.with(Op::And, &shifted, 0xff);
        let value = builder.binary(Op::Index, &Operand::Value(registers), &register);
        let Some(bit) = sign_bit else { return value };
        let flag = builder.with(Op::And, &step, 1 << bit);
        let (is_plain, negated) = (builder.with(Op::Eq, &flag, 0), builder.unary(Op::Neg, &value));
        builder.select(&is_plain, &value, &negated)
    });
    let (value, next) = (builder.op(Op::Fma, operands.into()), builder.with(Op::Add, &index, 1));
    builder.block.push(Statement::Store { array: registers, index, value });
    builder.block.push(Statement::Assign(counter, next));
    let body = std::mem::replace(&mut builder.block, outer);
    builder.block.push(Statement::Loop(body));
}
