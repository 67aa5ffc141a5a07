//! The tables of a `#[reduction]`.

use super::check::core_len;
use super::{Constant, Definition, Loop};
use crate::DType;

/// What a reduction has besides its [`Definition`], whose loops lead from the inputs to the finished
/// outputs and have [no code](super::Code::absent).
#[derive(Debug)]
pub struct Reduction {
    /// The axis of a call that names none. Without it, that reduces all.
    pub axis: Option<isize>,
    /// One for each loop.
    pub stages: &'static [Stages],
}

/// The ordinary functions that compute one loop. They take and give a state as its numbers.
#[derive(Debug)]
pub struct Stages {
    /// The dtype of the `#[index]` argument.
    pub index: Option<DType>,
    /// For each number of an element's state, the input that it is. The index follows the inputs.
    pub forwarded: &'static [Option<usize>],
    /// From the inputs and the index to the other numbers, if there are any.
    pub map: Option<Stage>,
    /// From two states to one.
    pub combine: Stage,
    /// From a state to the outputs. Without it, they are the state.
    pub finish: Option<Stage>,
    /// The state of no elements.
    pub identity: Option<&'static [Constant]>,
}

/// One function of a reduction.
#[derive(Debug)]
pub struct Stage {
    /// It has one loop.
    pub definition: Definition,
    /// For each of its parameters, the index among the reduction's.
    pub params: &'static [usize],
}

impl Stage {
    /// The only loop.
    pub const fn only_loop(&self) -> &'static Loop {
        &self.definition.loops[0]
    }

    /// Panics unless it has its code, and takes `inputs` and then `more`, and parameters of `whole`.
    const fn check(&self, [inputs, more]: [&[DType]; 2], whole: (&Definition, &Loop)) {
        self.definition.check_loops();
        let own = self.only_loop();
        let (first, rest) = own.inputs.split_at(inputs.len());
        assert!(agree(first, inputs) && agree(rest, more), "a stage takes other inputs");
        assert!(own.params.len() == self.params.len(), "a stage takes other parameters");
        let mut at = 0;
        while at < self.params.len() {
            let index = self.params[at];
            assert!(
                own.params[at].0 as u8 == whole.1.params[index].0 as u8
                    && self.definition.params[at].is_table == whole.0.params[index].is_table,
                "a stage takes other parameters"
            );
            at += 1;
        }
    }

    /// Whether its operands from `first` on have the core lengths of `cores`, or none past those.
    const fn has_cores(&self, first: usize, cores: &[&[usize]]) -> bool {
        let (own, mut at) = (self.definition.cores, 0);
        while at < own.len() {
            let is_listed = first <= at && at < first + cores.len();
            if core_len(own[at]) != if is_listed { core_len(cores[at - first]) } else { 1 } {
                return false;
            }
            at += 1;
        }
        true
    }
}

impl Stages {
    /// Panics unless the forwarded inputs and the results of the map make a `state`.
    const fn check_element(&self, state: &[DType], inputs: &[DType], cores: &[&[usize]]) {
        assert!(self.forwarded.len() == state.len(), "an element is no state");
        let mapped = if let Some(map) = &self.map { map.only_loop().outputs } else { &[] };
        let (mut at, mut next) = (0, 0);
        while at < state.len() {
            let dtype = match self.forwarded[at] {
                Some(input) if input == inputs.len() => self.index.expect("there is an index"),
                Some(input) => {
                    assert!(cores[input].is_empty(), "a state has no core");
                    inputs[input]
                }
                None => {
                    next += 1;
                    mapped[next - 1]
                }
            };
            assert!(dtype.held() as u8 == state[at] as u8, "an element is no state");
            at += 1;
        }
        assert!(next == mapped.len(), "the map gives too much");
    }
}

impl Reduction {
    /// Panics unless the stages of each loop of `definition` fit it and each other.
    pub const fn check(&self, definition: &Definition) {
        definition.check_counts();
        assert!(self.stages.len() == definition.loops.len(), "each loop needs its stages");
        let (input_cores, output_cores) = definition.cores.split_at(definition.inputs.len());
        let mut at = 0;
        while at < self.stages.len() {
            let (stages, one) = (&self.stages[at], &definition.loops[at]);
            let (state, whole) = (stages.combine.only_loop().outputs, (definition, one));
            let index = stages.index.as_slice();
            if let Some(map) = &stages.map {
                map.check([one.inputs, index], whole);
                assert!(map.has_cores(0, input_cores), "the map takes other cores");
            }
            stages.check_element(state, one.inputs, input_cores);
            stages.combine.check([state, state], whole);
            assert!(stages.combine.has_cores(0, &[]), "a state has no core");
            let mut outputs = state;
            let mut cores = output_cores;
            while let [core, rest @ ..] = cores {
                assert!(core.is_empty() || stages.finish.is_some(), "`finish` is missing");
                cores = rest;
            }
            if let Some(finish) = &stages.finish {
                finish.check([state, &[]], whole);
                assert!(finish.has_cores(state.len(), output_cores), "`finish` gives other cores");
                outputs = finish.only_loop().outputs;
            }
            assert!(agree(outputs, one.outputs), "the stages give other outputs");
            if let Some(identity) = stages.identity {
                assert!(identity.len() == state.len(), "the identity is no state");
            }
            at += 1;
        }
    }
}

/// Whether two lists have the same held types.
const fn agree(mut ours: &[DType], mut theirs: &[DType]) -> bool {
    loop {
        match (ours, theirs) {
            ([a, our_rest @ ..], [b, their_rest @ ..]) if a.held() as u8 == b.held() as u8 => {
                (ours, theirs) = (our_rest, their_rest);
            }
            ([], []) => return true,
            _ => return false,
        }
    }
}
