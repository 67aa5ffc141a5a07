//! Random formulas, on random operands, into every sink.

use std::iter::zip;

use fastrand::Rng;
use ufunc_kernel::operators::add;
use ufunc_plan::job::{Failure, Index, Operand, Reduce, Scatter, Sink, Source, Start};
use ufunc_plan::{DType, Function, Job};

use crate::formula::{Formula, lean, of_f32};
use crate::memory::{Memory, offset_of, random_shape};
use crate::order::{Model, State};

/// A job with its inputs, before its sink is chosen.
struct Case {
    rng: Rng,
    seed: u64,
    memory: Memory,
    job: Job,
    /// The map's results at each index.
    results: Vec<Vec<f32>>,
}

impl Case {
    /// Most are small. A few are long enough for several blocks, or for threads.
    fn shape(rng: &mut Rng, seed: u64, axes: usize) -> Vec<usize> {
        random_shape(rng, axes, [40, 600, 600, 5_000, 5_000, 40_000][seed as usize % 6])
    }

    fn new(mut rng: Rng, seed: u64, shape: &[usize], outer: usize, results: usize) -> Case {
        let (mut memory, inputs) = (Memory::default(), rng.usize(1..4));
        let steps = [0, 0, 1, 3, 12][rng.usize(0..5)];
        let formula = Formula::random(&mut rng, inputs, steps, results);
        let inputs = (0..inputs).map(|_| memory.input(&mut rng, shape)).collect();
        let job =
            Job { shape: shape.into(), outer, inputs, ..Job::new("test", formula.closure.clone()) };
        let at =
            |index| formula.call(job.inputs.iter().map(|input| memory.get(input, shape, index)));
        let results = (0..job.len()).map(at).collect();
        Case { rng, seed, memory, job, results }
    }

    fn add_outputs(
        &mut self,
        count: usize,
        dtypes: &[DType],
        shape: &[usize],
        repeats: impl Fn(usize) -> bool,
    ) {
        for _ in 0..count {
            let dtype = dtypes[self.rng.usize(..dtypes.len())];
            self.job
                .outputs
                .push(self.memory.random(&mut self.rng, dtype, shape, |_, axis| repeats(axis)));
        }
    }

    fn is_selected(&self, index: usize) -> bool {
        self.job
            .mask
            .as_ref()
            .is_none_or(|mask| self.memory.get(mask, &self.job.shape, index) != 0.0)
    }

    /// The elements of `line` for `model`, which takes the results from `first` on.
    fn line(&self, line: usize, model: &Model, first: usize) -> Vec<Option<State>> {
        let len: usize = self.job.position_shape().iter().product();
        let element = |index: usize| {
            let parts = &self.results[index][first..first + model.parts];
            self.is_selected(index).then(|| [parts[0], parts.get(1).copied().unwrap_or(0.0)])
        };
        (line * len..(line + 1) * len).map(element).collect()
    }

    fn check(&self, expected: &Memory) {
        self.memory.check(std::slice::from_ref(&self.job), expected, self.seed);
    }
}

#[test]
fn stores() {
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        let (axes, outputs) = (rng.usize(1..5), rng.usize(1..4));
        let shape = Case::shape(&mut rng, seed, axes);
        let mut case = Case::new(rng, seed, &shape, 0, outputs);
        case.add_outputs(
            outputs,
            &[DType::F32, DType::F32, DType::F16, DType::F64],
            &shape,
            |_| false,
        );
        case.job.mask = (case.rng.u8(0..4) == 0).then(|| case.memory.mask(&mut case.rng, &shape));
        for (input, output) in zip(&mut case.job.inputs, (0..outputs).rev()) {
            if input.slot().is_some() && !input.strides.contains(&0) && case.rng.bool() {
                case.job.outputs[output] = input.clone();
                input.alias = Some(output);
            }
        }
        let mut expected = case.memory.clone();
        for index in (0..case.job.len()).filter(|&index| case.is_selected(index)) {
            for (output, &value) in zip(&case.job.outputs, &case.results[index]) {
                expected.set(output, &shape, index, value);
            }
        }
        case.check(&expected);
    }
}

#[test]
fn a_formula_of_thousands_of_steps() {
    let (mut rng, mut memory, shape) = (Rng::with_seed(1), Memory::default(), [700]);
    let formula = Formula::random(&mut rng, 2, 5_000, 3);
    let mut job = Job { shape: shape[..].into(), ..Job::new("test", formula.closure.clone()) };
    job.inputs.extend((0..2).map(|_| memory.dense(&mut rng, DType::F32, &shape)));
    job.outputs.extend((0..3).map(|_| memory.dense(&mut rng, DType::F32, &shape)));
    let mut expected = memory.clone();
    for index in 0..shape[0] {
        let results = formula.call(job.inputs.iter().map(|input| memory.get(input, &shape, index)));
        zip(&job.outputs, results)
            .for_each(|(output, value)| expected.set(output, &shape, index, value));
    }
    memory.check(&[job], &expected, 1);
}

#[test]
fn reductions() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let (is_reorderable, is_cut, outer) =
            (rng.u8(0..4) > 0, rng.u8(0..4) == 0, rng.usize(1..3));
        let along = if is_reorderable && !is_cut { rng.usize(1..4) } else { 1 };
        let count = if is_reorderable && rng.u8(0..4) == 0 { 2 } else { 1 };
        let mut models =
            Vec::from_iter((0..count).map(|_| Model::random(&mut rng, is_reorderable)));
        let shape = Case::shape(&mut rng, seed, outer + along);
        let mut case =
            Case::new(rng, seed, &shape, outer, models.iter().map(|model| model.parts).sum());
        let (len, rng) = (shape[outer..].iter().product::<usize>(), &mut case.rng);
        case.job.mask =
            (count == 1 && !is_cut && rng.u8(0..3) == 0).then(|| case.memory.mask(rng, &shape));
        let (start, filler) = ([0.25, -0.5], [0.125, 0.75]);
        for model in &mut models {
            model.accumulator.filler =
                (case.job.mask.is_some() && rng.bool()).then(|| model.values(filler));
            let needs_start = case.job.mask.is_some() && model.accumulator.filler.is_none();
            if !is_cut && (needs_start || rng.bool()) {
                let can_resume = !is_reorderable && model.accumulator.finish.is_none();
                model.accumulator.start = if can_resume && rng.bool() {
                    Start::Outputs
                } else {
                    Start::State(model.values(start))
                };
            }
        }
        let segments = is_cut.then(|| {
            let count = (len / [1, 3, 30, 100, 1000][rng.usize(0..5)]).max(2);
            let mut starts = Vec::from_iter((0..count).map(|_| rng.usize(..len)));
            starts[rng.usize(0..2)..].sort_unstable();
            starts.into()
        });
        let reduce = Reduce {
            accumulators: models.iter().map(|model| model.accumulator.clone()).collect(),
            segments,
        };
        let mut results = [&shape[..outer], &vec![1; along]].concat();
        results[outer + along - 1] = reduce.segment_count();
        let outputs = reduce.accumulators.iter().map(|one| one.outputs().len()).sum();
        case.add_outputs(outputs, &[DType::F32], &results, |axis| axis >= outer && !is_cut);

        let mut expected = case.memory.clone();
        let (mut first, mut outputs) = (0, &case.job.outputs[..]);
        for model in &models {
            let own = outputs.split_off(..model.accumulator.outputs().len()).unwrap();
            for line in 0..case.job.len() / len {
                let filler = model.accumulator.filler.as_ref().map(|_| filler);
                let elements = Vec::from_iter(
                    case.line(line, model, first).into_iter().map(|one| one.or(filler)),
                );
                for segment in 0..reduce.segment_count() {
                    let index = line * reduce.segment_count() + segment;
                    let start = match model.accumulator.start {
                        Start::First => None,
                        Start::State(_) => Some(start),
                        Start::Outputs => Some(
                            [0, own.len() - 1]
                                .map(|part| case.memory.get(&own[part], &results, index)),
                        ),
                    };
                    let state = model.reduce(start, &elements[reduce.segment(segment, len)]);
                    zip(own, model.finish(state))
                        .for_each(|(output, value)| expected.set(output, &results, index, value));
                }
            }
            first += model.parts;
        }
        case.job.sink = Sink::Reduce(reduce);
        case.check(&expected);
    }
}

#[test]
fn scans() {
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        let (is_reorderable, outer) = (rng.u8(0..4) > 0, rng.usize(1..3));
        let model = Model::random(&mut rng, is_reorderable);
        let shape = Case::shape(&mut rng, seed, outer + 1);
        let mut case = Case::new(rng, seed, &shape, outer, model.parts);
        case.add_outputs(model.accumulator.outputs().len(), &[DType::F32], &shape, |_| false);
        let mut expected = case.memory.clone();
        for line in 0..case.job.len() / shape[outer] {
            for (index, state) in
                zip(line * shape[outer].., model.scan(&case.line(line, &model, 0)))
            {
                zip(&case.job.outputs, model.finish(state))
                    .for_each(|(output, value)| expected.set(output, &shape, index, value));
            }
        }
        case.job.sink = Sink::Scan(Box::new(model.accumulator));
        case.check(&expected);
    }
}

/// Lines that threads must share: along memory, a few side by side, and many side by side.
#[test]
fn long_lines_on_threads() {
    for (seed, [lines, len]) in zip(0.., [[1, 1_300_001], [3, 200_003], [300, 3_000], [40, 17_000]])
    {
        let (mut rng, mut memory, shape) = (Rng::with_seed(seed), Memory::default(), [lines, len]);
        let model = Model::random(&mut rng, true);
        let formula = (0..).map(|_| Formula::random(&mut rng, 1, 8, model.parts));
        let formula =
            { formula }.find(|formula| formula.closure.function.profile().cost > 200).unwrap();
        let mut job =
            Job { shape: shape[..].into(), outer: 1, ..Job::new("test", formula.closure.clone()) };
        job.inputs.push(memory.strided(&mut rng, DType::F32, &shape, 0, &[1, lines as isize]));
        // The input repeats a few values, so that the formula is quick to check.
        let known = Vec::from_iter((0..97).map(|_| rng.f32()).map(|x| (x, formula.call([x]))));
        let picks = Vec::from_iter((0..job.len()).map(|_| &known[rng.usize(..known.len())]));
        picks
            .iter()
            .enumerate()
            .for_each(|(index, pick)| memory.set(&job.inputs[0], &shape, index, pick.0));
        let elements =
            Vec::from_iter(picks.iter().map(|(_, parts)| Some([parts[0], parts[parts.len() - 1]])));

        let (mut scan, mut reduce) = (job.clone(), job);
        for _ in model.accumulator.outputs() {
            scan.outputs.push(memory.strided(
                &mut rng,
                DType::F32,
                &shape,
                0,
                &[1, lines as isize],
            ));
            reduce.outputs.push(memory.strided(&mut rng, DType::F32, &shape, 0, &[1, 0]));
        }
        scan.sink = Sink::Scan(Box::new(model.accumulator.clone()));
        reduce.sink =
            Sink::Reduce(Reduce { accumulators: vec![model.accumulator.clone()], segments: None });
        let (mut scanned, mut reduced) = (memory.clone(), memory.clone());
        for (first, line) in zip((0..).step_by(len), elements.chunks(len)) {
            let totals = model.finish(model.reduce(None, line));
            zip(&reduce.outputs, totals)
                .for_each(|(output, value)| reduced.set(output, &shape, first, value));
            for (index, state) in zip(first.., model.scan(line)) {
                zip(&scan.outputs, model.finish(state))
                    .for_each(|(output, value)| scanned.set(output, &shape, index, value));
            }
        }
        memory.check(&[reduce], &reduced, seed);
        memory.check(&[scan], &scanned, seed);
    }
}

#[test]
fn scatters() {
    for seed in 0..120 {
        let mut rng = Rng::with_seed(seed);
        let (outer, along) = (rng.usize(1..3), rng.usize(1..3));
        let shape = Case::shape(&mut rng, seed, outer + along);
        let mut case = Case::new(rng, seed, &shape, outer, 1);
        let Case { rng, memory, .. } = &mut case;
        let dtype = [DType::F32, DType::F16, DType::F64][rng.usize(0..3)];
        let target = memory.random(rng, dtype, &[&[3, 4], &shape[outer..]].concat(), |_, _| false);
        let indices = Vec::from_iter([3, 4].into_iter().enumerate().map(|(axis, len)| {
            let operand = memory.random(rng, DType::I16, &shape, |_, axis| axis >= outer);
            for offset in operand.span(&shape) {
                memory.set_at(&operand, offset, f32::from(rng.i16(-3..3)));
            }
            Index { operand, len, stride: target.strides[axis] }
        }));
        let output =
            Operand { strides: [&vec![0; outer], &target.strides[2..]].concat().into(), ..target };
        let mut expected = case.memory.clone();
        for (index, results) in case.results.iter().enumerate() {
            let offset = indices.iter().fold(
                offset_of(&output, &shape, index),
                |offset, Index { operand, len, stride }| {
                    let position = (case.memory.get(operand, &shape, index) as isize)
                        .rem_euclid(*len as isize);
                    offset.wrapping_add_signed(position * stride)
                },
            );
            expected.set_at(
                &output,
                offset,
                expected.get_at(&output, offset) * 0.984375 + results[0],
            );
        }
        let update = of_f32(lean::DEFINITION).into();
        case.job.outputs.push(output);
        case.job.sink = Sink::Scatter(Box::new(Scatter {
            is_in_range: false,
            update,
            indices,
            is_reorderable: false,
            identity: None,
        }));
        case.check(&expected);

        let Sink::Scatter(scatter) = &case.job.sink else { unreachable!() };
        case.memory.set(&scatter.indices[1].operand, &shape, case.job.len() - 1, 4.0);
        let mut found = case.memory.clone();
        assert!(
            matches!(found.run(&[case.job]), Err(Failure::IndexOutOfRange)) && found == case.memory
        );
    }
}

/// The blocks' totals are themselves several blocks. The line is a counter, so it takes no memory.
#[test]
#[ignore = "it takes minutes without --release"]
fn a_line_of_three_levels() {
    let (mut rng, mut memory, len) =
        (Rng::with_seed(0), Memory::default(), (1_usize << 28) + 70_000);
    let mut model = Model::random(&mut rng, true);
    while model.accumulator.combine.function != of_f32(add::DEFINITION)
        || model.accumulator.finish.is_some()
    {
        model = Model::random(&mut rng, true);
    }
    let mut job = Job {
        shape: [1, len][..].into(),
        outer: 1,
        ..Job::new("test", Function::identity(DType::F32))
    };
    job.inputs.push(Operand {
        strides: [0, 1][..].into(),
        ..Operand::new(Source::Counter(0), DType::U32, 0)
    });
    job.outputs.push(memory.strided(&mut rng, DType::F32, &[1, 1], 0, &[0, 0]));
    job.sink =
        Sink::Reduce(Reduce { accumulators: vec![model.accumulator.clone()], segments: None });
    let block = ufunc_plan::association::BLOCK;
    let total = |first: usize| {
        let line = Vec::from_iter((first..len.min(first + block)).map(|n| Some([n as f32, 0.0])));
        Some(model.reduce(None, &line))
    };
    let mut expected = memory.clone();
    expected.set_at(
        &job.outputs[0],
        0,
        model.reduce(None, &Vec::from_iter((0..len).step_by(block).map(total)))[0],
    );
    memory.check(&[job], &expected, 0);
}
