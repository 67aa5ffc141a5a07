//! Random compositions on `f32`, with the same arithmetic in plain Rust.

use fastrand::Rng;
use ufunc_kernel::operators::{add, multiply, negative, subtract};
use ufunc_kernel::table::Definition;
use ufunc_plan::function::Composer;
use ufunc_plan::job::{Closure, Param};
use ufunc_plan::{DType, Function, Value};

ufunc_kernel::ufunc!(
    /// Cheap, and shows both the order and the side of its operands.
    #[types]
    #[reduce(reorderable)]
    pub fn lean(a: f32, b: f32) -> f32 {
        a * 0.984375 + b
    }

    /// The same for states of two parts.
    #[types]
    pub fn twist(a: f32, b: f32, c: f32, d: f32) -> (f32, f32) {
        (a * 0.984375 + c, b + d * 0.5 + a * 0.03125)
    }

    /// The identity, unless that is large, at the cost of a loop. It makes small jobs use threads.
    #[types]
    pub fn tame(x: f32) -> f32 {
        let mut rest = x;
        for _ in 0..16 {
            rest = if rest > 4.0 || rest < -4.0 { rest * 0.125 } else { rest };
        }
        rest
    }
);

/// The loop of `definition` for `f32`.
pub fn of_f32(definition: &'static Definition) -> Function {
    let selected = definition.loops.iter().find(|one| one.inputs[0] == DType::F32);
    Function::Loop(definition, selected.unwrap())
}

pub fn tamed(x: f32) -> f32 {
    (0..16).fold(x, |rest, _| if rest.abs() > 4.0 { rest * 0.125 } else { rest })
}

type Arithmetic = fn(f32, f32) -> f32;

const OPERATIONS: [(&Definition, Arithmetic); 5] = [
    (add::DEFINITION, |a, b| a + b),
    (subtract::DEFINITION, |a, b| a - b),
    (multiply::DEFINITION, |a, b| a * b),
    (negative::DEFINITION, |a, _| -a),
    (tame::DEFINITION, |a, _| tamed(a)),
];

/// Its values are the inputs, the numbers, and then the result of each step.
pub struct Formula {
    pub closure: Closure,
    numbers: Vec<f32>,
    steps: Vec<(Arithmetic, [usize; 2])>,
    results: Vec<usize>,
}

impl Formula {
    /// Its results may be inputs, numbers or each other, and some steps go unused.
    pub fn random(rng: &mut Rng, inputs: usize, steps: usize, results: usize) -> Formula {
        let (mut composer, numbers) =
            (Composer::default(), Vec::from_iter((0..rng.usize(0..3)).map(|_| rng.f32())));
        let mut wires = Vec::from_iter((0..inputs).map(|_| composer.input(DType::F32, &[])));
        wires.extend(numbers.iter().map(|_| composer.number(DType::F32)));
        let pick = |rng: &mut Rng, len: usize| if rng.bool() { len - 1 } else { rng.usize(..len) };
        let mut listed = Vec::new();
        for step in 0..steps {
            // Products are of tamed values, so that nothing overflows.
            let (operation, operands) =
                (rng.usize(..OPERATIONS.len()), [0, 1].map(|_| pick(rng, wires.len())));
            let tame_last = (4, [wires.len(); 2]);
            for (operation, operands) in [(operation, operands)]
                .into_iter()
                .chain((operation == 2 || step % 8 == 7).then_some(tame_last))
            {
                let (definition, arithmetic) = OPERATIONS[operation];
                let passed = operands.map(|value| wires[value]);
                wires.push(
                    composer.apply(&of_f32(definition), &passed[..definition.inputs.len()])[0],
                );
                listed.push((arithmetic, operands));
            }
        }
        let results = Vec::from_iter((0..results).map(|_| pick(rng, wires.len())));
        let function = composer.finish(&Vec::from_iter(results.iter().map(|&value| wires[value])));
        let params = numbers
            .iter()
            .take(function.params().len())
            .map(|&number| Param::Number(Value::new(number)));
        Formula {
            closure: Closure { params: params.collect(), function },
            numbers,
            steps: listed,
            results,
        }
    }

    pub fn call(&self, inputs: impl IntoIterator<Item = f32>) -> Vec<f32> {
        let mut values = Vec::from_iter(inputs.into_iter().chain(self.numbers.iter().copied()));
        for &(arithmetic, [a, b]) in &self.steps {
            values.push(arithmetic(values[a], values[b]));
        }
        self.results.iter().map(|&value| values[value]).collect()
    }
}
