//! A call of a `#[reduction]` as a step: its stages become a map and an accumulator.

use std::iter::zip;

use ufunc_kernel::table::{Loop, Stage, Stages};
use ufunc_plan::function::Composer;
use ufunc_plan::job::{Accumulator, Start};
use ufunc_plan::schedule::{self, Binding, Edge, Place, Reducing};
use ufunc_plan::{Dims, Function, Layout, Value};

use super::{Formula, Step, Term};
use crate::error::{self, Result};
use crate::methods::accumulator::Combining;
use crate::methods::product;
use crate::methods::reduction::Reduction;
use crate::scalar::Number;
use crate::{DType, Order, Ufunc};

impl Formula<'_> {
    pub(super) fn staged(
        &mut self,
        step: &Step,
        over: &Reduction,
        inputs: &[Term],
        tables: &[Term],
        mask: Option<&Term>,
    ) -> Result<Vec<Term>> {
        let (ufunc, name) = (step.ufunc, step.ufunc.name());
        let Some(reduction) = ufunc.reduction else {
            return Err(ufunc.misuse("only a reduction takes axes and `keepdims`".to_owned()));
        };
        let (selected, inputs, params) = self.operands(step, inputs, tables)?;
        let (_, stages) = zip(ufunc.definition.loops, reduction.stages)
            .find(|(one, _)| std::ptr::eq(*one, selected))
            .expect("a reduction has no special cases");
        let (shape, lead) = (&inputs.shape, inputs.layout(Order::K, &[], DType::U8)?);
        let (axes, mask) =
            (over.reduced_axes(ufunc, shape.len())?, self.checked_mask(name, mask, shape)?);
        let is_empty = axes.iter().any(|&axis| shape[axis] == 0);
        if stages.identity.is_none() && (is_empty || mask.is_some()) {
            let what = if is_empty { "an empty axis" } else { "under a mask" };
            return Err(ufunc.invalid(format!("it has no identity, so it cannot reduce {what}")));
        }
        let mut edges = inputs.edges;
        edges.extend(stages.index.map(|dtype| index(ufunc, dtype, shape, &axes)).transpose()?);
        let mask = mask.map(|mask| self.read(&mask));
        let mask = mask.map(|mask| self.in_memory(mask)).transpose()?;

        // A reduction stores only numbers, so a `finish` that gives arrays is a map of its own.
        let cores = &ufunc.definition.cores[ufunc.nin()..];
        let (finish, late_finish) = match cores.iter().all(|core| core.is_empty()) {
            true => (stages.finish.as_ref(), None),
            false => (None, stages.finish.as_ref()),
        };
        let bound = |stages: &[Option<&Stage>]| -> Vec<Binding> {
            let indices = stages.iter().flatten().flat_map(|stage| stage.params);
            indices.map(|&index| params[index].clone()).collect()
        };
        let (map, accumulator) = functions(ufunc, selected, stages, finish);
        let result = |&dtype: &DType| Ok((dtype, over.result_layout(&lead, &axes, dtype)?));
        let results = accumulator.outputs().iter().map(result).collect::<Result<Vec<_>>>()?;
        let model = results[0].1.clone();
        let (map, params) =
            ((map, edges, bound(&[stages.map.as_ref()])), bound(&[Some(&stages.combine), finish]));
        let reducing = Reducing { accumulator, params, axes, lead, mask, seed: None };
        let results = self.reduction(name, map, shape, reducing, results);
        let Some(finish) = late_finish else { return Ok(results) };

        let mut state = Vec::new();
        for part in &results {
            let part = self.as_array(name, part)?;
            state.push(Edge::Array(self.read(&part)));
        }
        let result = |(&dtype, core): (&DType, &&[usize])| {
            let model_axes = std::iter::once(model.all_axes());
            Ok((dtype, Layout::of_result(Order::K, [&model.shape, core], dtype, model_axes)?))
        };
        let results = zip(selected.outputs, cores).map(result).collect::<Result<_>>()?;
        let node = self.map(name, function(finish), (state, bound(&[Some(finish)])), results);
        Ok((0..cores.len()).map(|result| self.value(self.result(node, result))).collect())
    }
}

fn function(stage: &'static Stage) -> Function {
    Function::Loop(&stage.definition, stage.only_loop())
}

/// The map from the inputs and the index to an element, and the accumulator of those.
fn functions(
    ufunc: &Ufunc,
    selected: &Loop,
    stages: &'static Stages,
    finish: Option<&'static Stage>,
) -> (Function, Accumulator) {
    let state = stages.combine.only_loop().outputs;
    let map = element(ufunc, selected, stages);
    let identity: Option<Vec<Value>> = stages.identity.map(|parts| {
        zip(parts, state).map(|(&part, &dtype)| Number::from(part).to_held(dtype)).collect()
    });
    let plain = Accumulator {
        combine: function(&stages.combine).into(),
        finish: finish.map(|finish| function(finish).into()),
        is_reorderable: true,
        start: identity.clone().map_or(Start::First, Start::State),
        filler: identity,
    };
    let Some(Combining { lift, mut accumulator }) = product::with_exponent_apart(&plain) else {
        return (map, plain);
    };
    if let (Some(join), Some(finish)) = (&mut accumulator.finish, &plain.finish) {
        join.function = in_turn(&join.function, &finish.function);
    }
    (in_turn(&map, &lift), accumulator)
}

/// The function from the inputs and the index to the state of one element.
fn element(ufunc: &Ufunc, selected: &Loop, stages: &'static Stages) -> Function {
    let mut composer = Composer::default();
    let inputs = zip(selected.inputs, ufunc.definition.cores.iter().copied());
    let inputs = inputs.chain(stages.index.iter().map(|dtype| (dtype, &[][..])));
    let inputs = Vec::from_iter(inputs.map(|(&dtype, core)| composer.input(dtype, core)));
    let mapped = stages.map.as_ref().map(|map| composer.apply(&function(map), &inputs));
    let mut mapped = mapped.into_iter().flatten();
    let part = |forwarded: &Option<usize>| match *forwarded {
        Some(input) => composer.convert(inputs[input], inputs[input].dtype.held()),
        None => mapped.next().expect("the table was checked"),
    };
    let state = Vec::from_iter(stages.forwarded.iter().map(part));
    composer.finish(&state)
}

/// The function that applies `second` to the results of `first`.
fn in_turn(first: &Function, second: &Function) -> Function {
    let mut composer = Composer::default();
    let inputs = first.inputs().iter().enumerate();
    let inputs = Vec::from_iter(inputs.map(|(at, &dtype)| composer.input(dtype, first.core(at))));
    let between = composer.apply(first, &inputs);
    let results = composer.apply(second, &between);
    composer.finish(&results)
}

/// The row-major position along `axes`, at each index of `shape`.
fn index(ufunc: &Ufunc, dtype: DType, shape: &[usize], axes: &[usize]) -> Result<Edge> {
    let (mut strides, mut len) = (Dims::from_elem(0, shape.len()), 1_usize);
    for &axis in axes.iter().rev() {
        strides[axis] = len as isize;
        len = len.saturating_mul(shape[axis]);
    }
    let last = len.saturating_sub(1);
    if !Number::Int(last as i128).fits(dtype) {
        return Err(error::out_of_range(ufunc.name(), "index", last.to_string(), dtype));
    }
    let counted = if dtype.size() < size_of::<u32>() { DType::U32 } else { dtype };
    let layout = Layout { shape: shape.into(), strides, offset: 0 };
    Ok(Edge::Array(schedule::Array { place: Place::Counter(0, counted), dtype, layout }))
}
