//! An elementwise call as a step.

use std::iter::zip;

use ufunc_plan::schedule::{Binding, Edge};
use ufunc_plan::{Dims, Function, Layout, axes};

use super::{Formula, Kind, Step, StepKind, Term};
use crate::error::Result;
use crate::layout::Axes;
use crate::resolve::{self, InputType, Request};
use crate::scalar::Number;
use crate::{DType, Order, Ufunc};
use ufunc_kernel::table::Loop;

/// The inputs of a step, checked against its loop.
pub(super) struct Inputs<'t> {
    pub edges: Vec<Edge>,
    /// What they broadcast to.
    pub shape: Dims<usize>,
    /// Those of each array, but its core axes.
    pub axes: Vec<Axes<'t>>,
}

impl Formula<'_> {
    pub(super) fn call(
        &mut self,
        step: &Step,
        inputs: &[Term],
        tables: &[Term],
    ) -> Result<Vec<Term>> {
        let StepKind::Call { order, .. } = &step.kind else { unreachable!("the step is a call") };
        let (ufunc, (selected, inputs, params)) =
            (step.ufunc, self.operands(step, inputs, tables)?);
        let cores = &ufunc.definition.cores[inputs.edges.len()..];
        let results = zip(selected.outputs, cores)
            .map(|(&dtype, core)| Ok((dtype, inputs.layout(*order, core, dtype)?)));
        let results = results.collect::<Result<_>>()?;
        let node = self.map(
            ufunc.name(),
            Function::Loop(ufunc.definition, selected),
            (inputs.edges, params),
            results,
        );
        Ok((0..selected.outputs.len())
            .map(|result| self.value(self.result(node, result)))
            .collect())
    }

    /// The loop of a call, with its inputs and its parameters.
    pub(super) fn operands<'t>(
        &mut self,
        step: &Step,
        inputs: &'t [Term],
        tables: &[Term],
    ) -> Result<(&'static Loop, Inputs<'t>, Vec<Binding>)> {
        let StepKind::Call { dtype, signature, casting, .. } = &step.kind else {
            unreachable!("the step is a call")
        };
        let table_dtypes = Vec::from_iter(
            zip(&step.tables, tables).filter_map(|(&index, table)| Some((index, table.dtype()?))),
        );
        let request =
            Request { dtype: *dtype, signature, casting: *casting, tables: &table_dtypes };
        let (selected, inputs) = self.inputs(step.ufunc, inputs, &request)?;
        Ok((selected, inputs, self.bind(step, selected, tables)?))
    }

    /// Picks the loop for `inputs`, and reads them.
    fn inputs<'t>(
        &mut self,
        ufunc: &Ufunc,
        inputs: &'t [Term],
        request: &Request<'_>,
    ) -> Result<(&'static Loop, Inputs<'t>)> {
        ufunc.expect_count("inputs", ufunc.nin(), inputs.len())?;
        let mut types = Vec::from_iter(inputs.iter().map(Term::input_type));
        let selected = resolve::resolve(ufunc.definition, &mut types, request)?;
        self.fix_deciding_numbers(ufunc, inputs, request, selected);
        let selected = resolve::specialize(ufunc.special_cases, selected, |index| {
            Some(inputs[index].scalar()?.number)
        });
        let (mut edges, mut axes) = (Vec::new(), Vec::new());
        for (position, (input, input_type)) in zip(inputs, types).enumerate() {
            axes.extend(axes::outside_core(ufunc.definition, position, input.layout())?);
            edges.push(match (&input.0, input_type) {
                (Kind::Array(array), _) => Edge::Array(self.read(array)),
                (&Kind::Number(_, name), InputType::Weak(number)) => {
                    Edge::Number(number.to_held(selected.inputs[position]), name)
                }
                (&Kind::Number(scalar, name), _) => {
                    Edge::Number(scalar.number.to_held(selected.inputs[position]), name)
                }
            });
        }
        let shape = axes::broadcast(axes.iter().map(|axes| axes.shape))?;
        Ok((selected, Inputs { edges, shape, axes }))
    }

    /// Notes the numbers among `inputs` for which another value might give another loop than `selected`.
    fn fix_deciding_numbers(
        &mut self,
        ufunc: &Ufunc,
        inputs: &[Term],
        request: &Request<'_>,
        selected: &Loop,
    ) {
        // A predicate moves to a wider loop for a number that its own would change.
        let is_wider = || {
            let harmless = |input: &Term| match input.input_type() {
                InputType::Weak(Number::Int(_) | Number::Huge(_)) => {
                    InputType::Weak(Number::Int(0))
                }
                other => other,
            };
            let mut types = Vec::from_iter(inputs.iter().map(harmless));
            let usual = resolve::resolve(ufunc.definition, &mut types, request);
            !usual.is_ok_and(|usual| std::ptr::eq(usual, selected))
        };
        let is_predicate = selected.outputs.iter().all(|&dtype| dtype == DType::Bool);
        for (position, input) in inputs.iter().enumerate() {
            if let Kind::Number(_, name) = input.0
                && let Some(number) = self.numbers.get_mut(name)
                && (ufunc.special_cases.iter().any(|case| case.input == position)
                    || (is_predicate && (ufunc.is_reorderable() || is_wider())))
            {
                *number = None;
            }
        }
    }
}

impl Inputs<'_> {
    /// The layout of a new result.
    pub fn layout(&self, order: Order, core: &[usize], dtype: DType) -> Result<Layout> {
        Layout::of_result(order, [&self.shape, core], dtype, self.axes.iter().copied())
    }
}
