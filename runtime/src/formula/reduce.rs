//! A reduction as a step.

use ufunc_kernel::operators;
use ufunc_plan::function::Composer;
use ufunc_plan::job::{Params, Start};
use ufunc_plan::schedule::{self, Binding, Edge, Node, Reducing};
use ufunc_plan::{Function, Layout};

use super::{ArrayTerm, CONSTANT, Formula, Step, Term, View};
use crate::error::{self, Result};
use crate::methods::accumulator::Combining;
use crate::methods::reduction::{Checked, Reduction};
use crate::scalar::Number;
use crate::{Casting, DType, Slice};

impl Formula<'_> {
    pub(super) fn reduce(
        &mut self,
        step: &Step,
        (options, output): (&Reduction, Option<DType>),
        input: &Term,
        tables: &[Term],
        mask: Option<&Term>,
    ) -> Result<Vec<Term>> {
        let (ufunc, name) = (step.ufunc, step.ufunc.name());
        let mut input = self.as_array(name, input)?;
        let mask = self.checked_mask(name, mask, &input.layout.shape)?;
        let Checked { selected, reduced, initial, layout, .. } =
            options.check(ufunc, (input.dtype, &input.layout), output, mask.is_some())?;
        let params = self.bind(step, selected, tables)?;
        let Combining { lift, mut accumulator } =
            Combining::new(ufunc.definition, selected, Params::new(), initial);
        let (dtype, mut seed) = (selected.outputs[0], None);

        if initial.is_none() && selected.inputs[0] != selected.inputs[1] && !layout.is_empty() {
            // The first element is converted to the dtype of the results, unlike the others.
            let Some(&axis) = reduced.first().filter(|&&axis| input.layout.shape[axis] > 1) else {
                let only = input.viewed(View::Reshape(
                    layout.shape.iter().map(|&len| len as isize).collect(),
                ))?;
                let only = Edge::Array(self.read(&only));
                let converted = self.copy(only, [input.dtype, dtype], layout);
                return Ok(vec![self.value(converted)]);
            };
            let part = |slice: Slice| input.viewed(View::Slice(axis as isize, slice));
            let first = self.read(&part((..1).into())?);
            seed = Some(self.in_memory(first)?);
            (input, accumulator.start) = (part((1..).into())?, Start::Outputs);
        }

        let (mut element, mut mask) = (self.read(&input), mask.map(|mask| self.read(&mask)));
        if let (Some(initial), Some(mask)) =
            (initial, mask.take_if(|_| accumulator.filler.is_some()))
        {
            // As a step, the mask can be computed in the same pass.
            let choices = operators::where_::DEFINITION.loops.iter();
            let choice = choices
                .into_iter()
                .find(|one| one.outputs == [dtype])
                .expect("`where` takes every dtype");
            let inputs =
                vec![Edge::Array(mask), Edge::Array(element), Edge::Number(initial, CONSTANT)];
            let results = vec![(dtype, input.layout.like(&input.layout.shape, dtype)?)];
            let node = self.map(
                name,
                Function::Loop(operators::where_::DEFINITION, choice),
                (inputs, Vec::new()),
                results,
            );
            element = self.result(node, 0);
        }
        let mask = mask.map(|mask| self.in_memory(mask)).transpose()?;
        let (shape, lead) = (input.layout.shape.clone(), input.layout);
        let reducing = Reducing { accumulator, params, axes: reduced, lead, mask, seed };
        let map = (lift, vec![Edge::Array(element)], Vec::new());
        Ok(self.reduction(name, map, &shape, reducing, vec![(dtype, layout)]))
    }

    /// The mask of a reduction over `shape`, unless it leaves nothing out.
    pub(super) fn checked_mask(
        &mut self,
        name: &'static str,
        mask: Option<&Term>,
        shape: &[usize],
    ) -> Result<Option<ArrayTerm>> {
        let Some(mask) = mask
            .filter(|mask| mask.scalar().is_none_or(|scalar| scalar.number != Number::Bool(true)))
        else {
            return Ok(None);
        };
        let mask = self.as_array(name, mask)?;
        if mask.dtype != DType::Bool {
            return Err(error::cast(name, "the mask", mask.dtype, DType::Bool, Casting::Safe));
        }
        mask.layout.broadcast(shape, mask.dtype)?;
        Ok(Some(mask))
    }

    /// Adds a reduction of a map over `shape`, and returns its results.
    pub(super) fn reduction(
        &mut self,
        name: &'static str,
        (function, inputs, params): (Function, Vec<Edge>, Vec<Binding>),
        shape: &[usize],
        reducing: Reducing,
        results: Vec<(DType, Layout)>,
    ) -> Vec<Term> {
        let count = results.len();
        let node = if shape.contains(&0) {
            self.start_alone(name, reducing, results)
        } else if let Some(node) = self.unrolled(name, (&function, &inputs), &reducing, &results) {
            node
        } else {
            let (shape, reducing) = (shape.into(), Some(Box::new(reducing)));
            self.graph.nodes.push(Node {
                name,
                function,
                inputs,
                params,
                shape,
                results,
                reducing,
                epoch: self.epoch,
            });
            self.graph.nodes.len() - 1
        };
        (0..count).map(|result| self.value(self.result(node, result))).collect()
    }

    /// The map that gives the results of reducing no elements. Without a start there are no results.
    fn start_alone(
        &mut self,
        name: &'static str,
        reducing: Reducing,
        results: Vec<(DType, Layout)>,
    ) -> schedule::NodeId {
        let Reducing { accumulator, mut params, .. } = reducing;
        let values = match &accumulator.start {
            Start::State(values) => values.clone(),
            _ => vec![Default::default(); accumulator.state().len()],
        };
        let mut composer = Composer::default();
        let mut wires =
            Vec::from_iter(accumulator.state().iter().map(|&dtype| composer.input(dtype, &[])));
        if let Some(finish) = &accumulator.finish {
            wires = composer.apply(&finish.function, &wires).into_vec();
        }
        let params = params.split_off(accumulator.combine.function.params().len());
        let inputs = values.into_iter().map(|value| Edge::Number(value, CONSTANT)).collect();
        self.map(name, composer.finish(&wires), (inputs, params), results)
    }
}
