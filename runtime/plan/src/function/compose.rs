//! Making a function out of others, at run time.

use std::iter::zip;
use std::sync::Arc;

use ufunc_kernel::table::{Definition, Loop, Profile};

use super::{Function, ParamType, mix};
use crate::{DType, PerOperand};

/// Loops that run in turn, joined by wires.
#[derive(Debug, Default)]
pub struct Composition {
    pub steps: Vec<Step>,
    /// The wire of each output. One may be an input, a parameter, or another output too.
    pub results: Vec<Wire>,
    pub(super) inputs: Vec<DType>,
    pub(super) outputs: Vec<DType>,
    pub(super) cores: Vec<&'static [usize]>,
    pub(super) params: Vec<ParamType>,
    pub(super) profile: Profile,
    pub(super) id: u128,
}

/// One loop of a [`Composition`].
#[derive(Debug)]
pub struct Step {
    pub definition: &'static Definition,
    pub selected: &'static Loop,
    /// Each has the held type and the core shape that the loop takes.
    pub inputs: PerOperand<Wire>,
    /// For each of the loop's parameters, its index among the composition's.
    pub params: Vec<usize>,
}

/// A value inside a [`Composition`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wire {
    pub origin: Origin,
    pub dtype: DType,
    pub core: &'static [usize],
    /// False for a 16-bit float that may still have the precision of its held type.
    is_rounded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Input(usize),
    /// A parameter that is one number, and so the same for every element.
    Param(usize),
    /// Output `.1` of step `.0`.
    Step(usize, usize),
}

/// Builds a [`Composition`]. Wires that do not suit a step are a bug in the caller, and panic.
#[derive(Debug, Default)]
pub struct Composer(Composition);

impl Composer {
    /// Declares the next input.
    pub fn input(&mut self, dtype: DType, core: &'static [usize]) -> Wire {
        self.0.inputs.push(dtype);
        self.0.cores.push(core);
        Wire { origin: Origin::Input(self.0.inputs.len() - 1), dtype, core, is_rounded: true }
    }

    /// Declares the next parameter, a number, for use as an input.
    pub fn number(&mut self, dtype: DType) -> Wire {
        self.0.params.push(ParamType { dtype, is_table: false });
        Wire { origin: Origin::Param(self.0.params.len() - 1), dtype, core: &[], is_rounded: true }
    }

    /// Applies `function`, whose parameters become the next ones, and returns its results unrounded.
    pub fn apply(&mut self, function: &Function, inputs: &[Wire]) -> PerOperand<Wire> {
        assert_eq!(inputs.len(), function.inputs().len());
        for (index, (wire, dtype)) in zip(inputs, function.inputs()).enumerate() {
            assert_eq!((wire.dtype.held(), wire.core), (dtype.held(), function.core(index)));
        }
        let (first_step, first_param) = (self.0.steps.len(), self.0.params.len());
        self.0.params.extend(function.params());
        match function {
            &Function::Loop(definition, selected) => {
                let params = (first_param..self.0.params.len()).collect();
                self.0.steps.push(Step { definition, selected, inputs: inputs.into(), params });
                let result = |(output, &dtype): (usize, &DType)| Wire {
                    origin: Origin::Step(first_step, output),
                    dtype,
                    core: function.core(inputs.len() + output),
                    is_rounded: dtype.held() == dtype,
                };
                selected.outputs.iter().enumerate().map(result).collect()
            }
            Function::Composed(inner) => {
                let moved = |&wire: &Wire| match wire.origin {
                    Origin::Input(index) => inputs[index],
                    Origin::Param(index) => {
                        Wire { origin: Origin::Param(first_param + index), ..wire }
                    }
                    Origin::Step(step, output) => {
                        Wire { origin: Origin::Step(first_step + step, output), ..wire }
                    }
                };
                self.0.steps.extend(inner.steps.iter().map(|step| Step {
                    inputs: step.inputs.iter().map(moved).collect(),
                    params: step.params.iter().map(|index| first_param + index).collect(),
                    ..*step
                }));
                inner.results.iter().map(moved).collect()
            }
        }
    }

    /// The value that `wire` would have after being stored, and loaded as an input of `dtype`. It has
    /// no core axes.
    pub fn convert(&mut self, mut wire: Wire, dtype: DType) -> Wire {
        if !wire.is_rounded {
            wire = self.cast(wire, wire.dtype.held(), wire.dtype);
        }
        if wire.dtype == dtype || wire.dtype.held() == dtype {
            Wire { dtype, ..wire }
        } else {
            self.cast(wire, wire.dtype, dtype)
        }
    }

    fn cast(&mut self, wire: Wire, from: DType, to: DType) -> Wire {
        Wire { is_rounded: true, ..self.apply(&Function::cast(from, to), &[wire])[0] }
    }

    /// The function that returns `results`. A lone step, or none, gives a plain loop where it can.
    pub fn finish(self, results: &[Wire]) -> Function {
        let mut composition = self.0;
        composition.results = results.to_vec();
        composition.outputs = results.iter().map(|wire| wire.dtype).collect();
        composition.cores.extend(results.iter().map(|wire| wire.core));
        if let Some(plain) = composition.as_loop() {
            return plain;
        }
        let profiles =
            Vec::from_iter(composition.steps.iter().map(|step| step.selected.code.profile()));
        composition.profile = Profile::default().calling(&profiles);
        composition.id = composition.content_hash();
        Function::Composed(Arc::new(composition))
    }
}

impl Composition {
    fn as_loop(&self) -> Option<Function> {
        let origins = |wires: &[Wire]| Vec::from_iter(wires.iter().map(|wire| wire.origin));
        let inputs = Vec::from_iter((0..self.inputs.len()).map(Origin::Input));
        let (function, is_whole) = match (&*self.steps, &*self.inputs) {
            ([], &[dtype]) if self.cores[0].is_empty() => {
                (Function::identity(dtype), origins(&self.results) == inputs)
            }
            ([step], _) => {
                let outputs = (0..self.outputs.len()).map(|output| Origin::Step(0, output));
                let is_whole =
                    origins(&step.inputs) == inputs && outputs.eq(origins(&self.results));
                (Function::Loop(step.definition, step.selected), is_whole)
            }
            _ => return None,
        };
        let has_same_types =
            (function.inputs(), function.outputs()) == (&self.inputs, &self.outputs);
        (is_whole && has_same_types && function.params().len() == self.params.len())
            .then_some(function)
    }

    fn content_hash(&self) -> u128 {
        let mut hash = 0;
        let mut add = |parts: &mut dyn Iterator<Item = u128>| {
            // The last part ends the list.
            hash = parts.chain([u128::MAX]).fold(hash, mix);
        };
        let of_wire = |wire: &Wire| match wire.origin {
            Origin::Input(index) => (index as u128) << 2,
            Origin::Param(index) => (index as u128) << 2 | 1,
            Origin::Step(step, output) => (step as u128) << 64 | (output as u128) << 2 | 2,
        };
        add(&mut self.inputs.iter().map(|&dtype| dtype as u128));
        add(&mut self.outputs.iter().map(|&dtype| dtype as u128));
        add(&mut self.cores.iter().map(|core| core.iter().product::<usize>() as u128));
        add(&mut self
            .params
            .iter()
            .map(|param| (param.dtype as u128) << 1 | u128::from(param.is_table)));
        for step in &self.steps {
            add(&mut [step.selected.code.fragment().id]
                .into_iter()
                .chain(step.inputs.iter().map(of_wire)));
            add(&mut step.params.iter().map(|&index| index as u128));
        }
        add(&mut self.results.iter().map(of_wire));
        hash
    }
}
