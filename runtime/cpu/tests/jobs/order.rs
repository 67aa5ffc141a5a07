//! Accumulators, and the order of `association` as it is written there.

use fastrand::Rng;
use ufunc_kernel::operators::{add, multiply};
use ufunc_plan::association::{BLOCK, LANES, RUN};
use ufunc_plan::function::Composer;
use ufunc_plan::job::{Accumulator, Closure, Param, Start};
use ufunc_plan::{DType, Value};

use crate::formula::{Formula, lean, of_f32, twist};

/// A state of one part leaves the second alone.
pub type State = [f32; 2];

/// An accumulator in plain Rust.
pub struct Model {
    pub parts: usize,
    combine: fn(State, State) -> State,
    finish: Option<Formula>,
    pub accumulator: Accumulator,
}

impl Model {
    /// With no start and no filler.
    pub fn random(rng: &mut Rng, is_reorderable: bool) -> Model {
        let leaning = |a: State, b: State| [a[0] * 0.984375 + b[0], 0.0];
        let (parts, closure, combine): (usize, Closure, fn(State, State) -> State) =
            match rng.u8(0..4) {
                0 => (1, of_f32(add::DEFINITION).into(), |a, b| [a[0] + b[0], 0.0]),
                1 => (1, of_f32(lean::DEFINITION).into(), leaning),
                2 => {
                    let mut composer = Composer::default();
                    let [a, b] = [0, 1].map(|_| composer.input(DType::F32, &[]));
                    let factor = composer.number(DType::F32);
                    let scaled = composer.apply(&of_f32(multiply::DEFINITION), &[a, factor])[0];
                    let sum = composer.apply(&of_f32(add::DEFINITION), &[scaled, b]);
                    let params = [Param::Number(Value::new(0.984375_f32))][..].into();
                    (1, Closure { function: composer.finish(&sum), params }, leaning)
                }
                _ => (2, of_f32(twist::DEFINITION).into(), |a, b| {
                    [a[0] * 0.984375 + b[0], a[1] + b[1] * 0.5 + a[0] * 0.03125]
                }),
            };
        let (steps, results) = (rng.usize(0..3), rng.usize(1..3));
        let finish = (rng.u8(0..3) == 0).then(|| Formula::random(rng, parts, steps, results));
        let accumulator = Accumulator {
            combine: closure,
            finish: finish.as_ref().map(|finish| finish.closure.clone()),
            is_reorderable,
            start: Start::First,
            filler: None,
        };
        Model { parts, combine, finish, accumulator }
    }

    pub fn values(&self, state: State) -> Vec<Value> {
        state[..self.parts].iter().map(|&part| Value::new(part)).collect()
    }

    pub fn finish(&self, state: State) -> Vec<f32> {
        let parts = state[..self.parts].to_vec();
        self.finish.as_ref().map_or(parts.clone(), |finish| finish.call(parts))
    }

    fn merge(&self, left: Option<State>, right: Option<State>) -> Option<State> {
        left.zip(right).map(|(left, right)| (self.combine)(left, right)).or(left).or(right)
    }

    pub fn reduce(&self, start: Option<State>, line: &[Option<State>]) -> State {
        match self.accumulator.is_reorderable {
            true => self.merge(start, self.total(line)),
            false => line.iter().fold(start, |state, &element| self.merge(state, element)),
        }
        .unwrap()
    }

    fn total(&self, line: &[Option<State>]) -> Option<State> {
        if line.len() > BLOCK {
            return self.total(&Vec::from_iter(line.chunks(BLOCK).map(|block| self.total(block))));
        }
        let column = |lane| self.pairwise(line.iter().copied().skip(lane).step_by(LANES).collect());
        self.pairwise((0..LANES.min(line.len())).map(column).collect())
    }

    fn pairwise(&self, mut list: Vec<Option<State>>) -> Option<State> {
        while list.len() > 1 {
            list = list
                .chunks(2)
                .map(|pair| self.merge(pair[0], pair.get(1).copied().flatten()))
                .collect();
        }
        list[0]
    }

    pub fn scan(&self, line: &[Option<State>]) -> Vec<State> {
        let mut results = Vec::new();
        match self.accumulator.is_reorderable {
            true => self.scan_group(None, line, &mut results),
            false => self.scan_members(None, line, 1, &mut results),
        };
        results
    }

    /// Appends the results of a group, and returns its total.
    fn scan_group(
        &self,
        carry: Option<State>,
        group: &[Option<State>],
        results: &mut Vec<State>,
    ) -> Option<State> {
        let member = (0..).map(|level| RUN.pow(level)).find(|member| member * RUN >= group.len());
        self.scan_members(carry, group, member.unwrap(), results)
    }

    fn scan_members(
        &self,
        carry: Option<State>,
        group: &[Option<State>],
        len: usize,
        results: &mut Vec<State>,
    ) -> Option<State> {
        group.chunks(len).fold(None, |fold, member| {
            if len > 1 {
                return self.merge(fold, self.scan_group(self.merge(carry, fold), member, results));
            }
            let fold = self.merge(fold, member[0]);
            results.extend(self.merge(carry, fold));
            fold
        })
    }
}
