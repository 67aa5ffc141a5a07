//! Running an [`Expr`]: writing its nodes down as a formula, and planning that.

use std::collections::HashMap;
use std::iter::zip;
use std::sync::Arc;

use ufunc_plan::Layout;

use super::{Action, Expr, Node, Settings};
use crate::error::{self, Result};
use crate::formula::{Formula, Plan, Term};
use crate::operand::Given;
use crate::{Array, ArrayRef, ArrayViewMut, Casting, DType, Device, Event, IntoOutputs, Operand};

impl<'a> Expr<'a> {
    /// Runs, and returns a new array.
    pub fn run(&self) -> Result<Array> {
        Expr::execute(std::slice::from_ref(self), &[None], Casting::No)
            .map(|mut results| results.remove(0))
    }

    /// Runs, and writes to `output`, converting within a kind or to a higher one. After an error other
    /// than a failed assertion, nothing has been written.
    pub fn run_into<'o>(&self, output: impl Into<ArrayViewMut<'o>>) -> Result<()> {
        Expr::run_all_into([self.clone()], output.into())
    }

    /// Runs several formulas together, so that they share their steps and their passes.
    pub fn run_all(exprs: impl IntoIterator<Item = Expr<'a>>) -> Result<Vec<Array>> {
        let exprs = Vec::from_iter(exprs);
        Expr::execute(&exprs, &vec![None; exprs.len()], Casting::No)
    }

    /// The same, into a tuple of outputs. In the formulas, [`Out(i)`](crate::Out) is what output `i`
    /// holds before.
    pub fn run_all_into<'o>(
        exprs: impl IntoIterator<Item = Expr<'a>>,
        outputs: impl IntoOutputs<'o>,
    ) -> Result<()> {
        let exprs = Vec::from_iter(exprs);
        outputs.lend(|outputs| {
            if outputs.len() != exprs.len() {
                return Err(error::argument(
                    "Expr",
                    format!("there are {} formulas, but {} outputs", exprs.len(), outputs.len()),
                ));
            }
            Expr::execute(
                &exprs,
                &Vec::from_iter(outputs.iter().map(|output| Some(&**output))),
                Casting::SameKind,
            )
            .map(drop)
        })
    }

    /// The passes that [`run`](Self::run) would make over memory, and its temporaries; or its mistake.
    /// The wording is for people, and may change.
    pub fn explain(&self) -> String {
        let planned = Translation::default().plan(std::slice::from_ref(self), &[None], Casting::No);
        planned.map_or_else(|error| format!("error: {error}"), |planned| planned.plan.explain())
    }

    /// The shape of the result. Nothing runs.
    pub fn shape(&self) -> Result<Vec<usize>> {
        Ok(Translation::default().term(self)?.shape().to_vec())
    }

    /// The dtype of the result. Nothing runs.
    pub fn dtype(&self) -> Result<DType> {
        Ok(Translation::default().term(self)?.array_dtype())
    }

    /// Its result, for work that cannot take it as a step.
    pub(crate) fn computed(&self, device: Option<&Device>, strict: bool) -> Result<Array> {
        self.clone().with(Settings { device: device.cloned(), strict, after: Vec::new() }).run()
    }

    /// `given` has an entry for each formula, and its arrays may be written. It returns a new array for
    /// each `None`.
    pub(crate) fn execute(
        exprs: &[Expr<'_>],
        given: &[Option<&ArrayRef>],
        casting: Casting,
    ) -> Result<Vec<Array>> {
        let Planned { plan, arguments, after, strict } =
            Translation::default().plan(exprs, given, casting)?;
        after.iter().try_for_each(|event| plan.device().follow(event))?;
        // SAFETY: the plan was made for these arguments, and writes only to those in `given`.
        unsafe { plan.run(&arguments, strict) }
    }
}

#[derive(Default)]
struct Translation<'e> {
    formula: Formula<'e>,
    arguments: Vec<&'e ArrayRef>,
    /// The term of each distinct array, by its address.
    arrays: HashMap<((usize, usize), DType, &'e Layout), Term>,
    results: HashMap<*const Node, Vec<Term>>,
    outputs: Vec<Option<Term>>,
    after: Vec<&'e Event>,
    strict: bool,
}

struct Planned<'e> {
    plan: Plan,
    arguments: Vec<&'e ArrayRef>,
    after: Vec<&'e Event>,
    strict: bool,
}

impl<'e> Translation<'e> {
    fn plan(
        mut self,
        exprs: &'e [Expr<'_>],
        given: &[Option<&'e ArrayRef>],
        casting: Casting,
    ) -> Result<Planned<'e>> {
        for (index, output) in given.iter().enumerate() {
            let overlaps = |other: &Option<&ArrayRef>| {
                other
                    .zip(*output)
                    .is_some_and(|(one, other)| one.extent().may_overlap(&other.extent()))
            };
            if let Some(other) = output.and_then(|_| given[..index].iter().position(overlaps)) {
                return Err(crate::Error::Overlap(format!("outputs {other} and {index} overlap")));
            }
            let term = output.map(|output| self.array(output)).transpose()?;
            self.outputs.push(term);
        }
        let terms = exprs.iter().map(|expr| self.term(expr)).collect::<Result<Vec<_>>>()?;
        // Every result has its values before the first store, also one that is only a view.
        let terms =
            terms.iter().map(|term| self.formula.snapshot(term)).collect::<Result<Vec<_>>>()?;
        let mut results = Vec::new();
        for ((expr, term), output) in zip(zip(exprs, terms), &self.outputs) {
            let name = if let Action::Step(step) = &expr.node.action {
                Some(step.ufunc.name())
            } else {
                None
            };
            match output {
                Some(output) => self.formula.store(name, output, &term, casting)?,
                None => results.push(term),
            }
        }
        let Translation { formula, arguments, after, strict, .. } = self;
        Ok(Planned { plan: formula.plan(&results)?, arguments, after, strict })
    }

    fn array(&mut self, array: &'e ArrayRef) -> Result<Term> {
        let key = (array.memory.address(), array.dtype, &array.layout);
        if let Some(term) = self.arrays.get(&key) {
            return Ok(term.clone());
        }
        let term = self.formula.array(array.view())?;
        self.arguments.push(array);
        Ok(self.arrays.entry(key).or_insert(term).clone())
    }

    /// Adds each node of `expr` after its operands, with a stack of its own.
    fn term(&mut self, expr: &'e Expr<'_>) -> Result<Term> {
        let mut stack = vec![(&*expr.node, 0)];
        while let Some((node, next)) = stack.pop() {
            match node.operands.get(next) {
                _ if self.results.contains_key(&std::ptr::from_ref(node)) => {}
                Some(Operand(Given::Expr(operand))) => {
                    stack.extend([(node, next + 1), (&*operand.node, 0)])
                }
                Some(_) => stack.push((node, next + 1)),
                None => {
                    let results = self.node(node)?;
                    self.results.insert(node, results);
                }
            }
        }
        Ok(self.results[&Arc::as_ptr(&expr.node)][expr.result].clone())
    }

    fn node(&mut self, node: &'e Node) -> Result<Vec<Term>> {
        let operands = node
            .operands
            .iter()
            .map(|operand| self.operand(operand))
            .collect::<Result<Vec<_>>>()?;
        node.settings.device.iter().try_for_each(|device| self.formula.on(device))?;
        self.after.extend(&node.settings.after);
        self.strict |= node.settings.strict;
        match &node.action {
            Action::Forward => Ok(operands),
            Action::Arange(arange) => Ok(vec![self.formula.arange(arange)?]),
            Action::Step(step) => self.formula.apply(step, &operands),
            Action::View(view) => Ok(vec![self.formula.view(&operands[0], view.clone())?]),
        }
    }

    fn operand(&mut self, operand: &'e Operand<'_>) -> Result<Term> {
        match &operand.0 {
            Given::Borrowed(array) => self.array(array),
            Given::View(array) => self.array(array),
            Given::Owned(array) => self.array(array),
            Given::Scalar(scalar) => Ok(self.formula.number(*scalar)),
            Given::Expr(expr) => Ok(self.results[&Arc::as_ptr(&expr.node)][expr.result].clone()),
            Given::Out(index) => self.outputs.get(*index).cloned().flatten().ok_or_else(|| {
                error::argument(
                    "Expr",
                    format!("`Out({index})` reads output {index}, which was not given"),
                )
            }),
        }
    }
}
