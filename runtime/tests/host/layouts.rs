//! Random shapes, strides, dtypes and masks against the naive model.

use fastrand::Rng;
use ufunc_runtime::{Casting, CpuLevel, DType, Operand, Out, Ufunc, set_cpu_level};

use crate::arena::{Arena, Place};
use crate::ufuncs::{add, hesitant_add, mix};

type Model = fn(&[u8]) -> [u8; 2];

const SUBJECTS: [(&Ufunc, Model); 3] = [
    (add::UFUNC, |x| [x[0] + x[1], 0]),
    (hesitant_add::UFUNC, |x| [x[0] + x[1], 0]),
    (mix::UFUNC, |x| [x[0] + 2 * x[1] + 4 * x[2], x[0] * x[1]]),
];

enum Input {
    Array(Arena, Place),
    Number(u8),
    Out(usize),
}

fn stored(rng: &mut Rng, dtype: DType, place: Place) -> (Arena, Place) {
    (Arena::random(rng, dtype, place.end() + 8), place)
}

/// Makes one random call over `shape`, and compares the outputs' whole arenas with the model's.
fn check(seed: u64, shape: &[usize]) {
    let rng = &mut Rng::with_seed(seed);
    let level = set_cpu_level(*rng.choice(CpuLevel::supported()).unwrap());
    let (ufunc, model) = rng.choice(SUBJECTS).unwrap();
    let dtype = rng.choice(ufunc.loops()).unwrap().outputs()[0];
    let operand = |rng: &mut Rng, place: fn(&mut Rng, &[usize]) -> Place| {
        let dtype = if rng.u8(..3) == 0 { *rng.choice(DType::ALL).unwrap() } else { dtype };
        let place = place(rng, shape);
        stored(rng, dtype, place)
    };
    let outputs: Vec<_> = (0..ufunc.nout()).map(|_| operand(rng, Place::distinct)).collect();
    let inputs = Vec::from_iter((0..ufunc.nin()).map(|_| match rng.u8(..8) {
        0 => Input::Number(rng.u8(..10)),
        1 | 2 => Input::Out(rng.usize(..outputs.len())),
        _ => {
            let (arena, place) = operand(rng, Place::broadcastable);
            Input::Array(arena, place)
        }
    }));
    let mask = (rng.u8(..4) == 0).then(|| {
        let place = Place::broadcastable(rng, shape);
        stored(rng, DType::Bool, place)
    });

    let len = shape.iter().product();
    let read = |arena: &Arena, place: &Place| {
        Vec::from_iter(place.indices(shape).into_iter().map(|at| arena.get(at)))
    };
    let columns = Vec::from_iter(inputs.iter().map(|input| match input {
        Input::Array(arena, place) => read(arena, place),
        Input::Number(number) => vec![*number; len],
        Input::Out(index) => read(&outputs[*index].0, &outputs[*index].1),
    }));
    let wanted = mask.as_ref().map_or(vec![1; len], |(arena, place)| read(arena, place));
    let mut expected = outputs.clone();
    for (output, (arena, place)) in expected.iter_mut().enumerate() {
        for (index, at) in
            place.indices(shape).into_iter().enumerate().filter(|&(index, _)| wanted[index] != 0)
        {
            let row = [0, 1, 2].map(|input| columns.get(input).map_or(0, |column| column[index]));
            arena.set(at, model(&row)[output]);
        }
    }

    let operands = inputs.iter().map(|input| match input {
        Input::Array(arena, place) => Operand::from(arena.view(place)),
        Input::Number(number) => Operand::from(*number),
        Input::Out(index) => Operand::from(Out(*index)),
    });
    let mut call = ufunc.call(operands).dtype(dtype).casting(Casting::Unsafe);
    if let Some((arena, place)) = &mask {
        call = call.mask(arena.view(place));
    }
    call.run_into(Vec::from_iter(outputs.iter().map(|(arena, place)| arena.view_mut(place))))
        .unwrap();
    for ((found, place), (expected, _)) in outputs.iter().zip(&expected) {
        assert!(
            found.same_as(expected),
            "seed {seed}, {level:?}: {call:#?} into {} {place:?}",
            found.dtype
        );
    }
}

#[test]
fn small_arrays_of_up_to_five_axes() {
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(!seed);
        let shape = Vec::from_iter(
            (0..rng.usize(..6)).map(|_| rng.choice([0, 1, 1, 2, 2, 2, 3, 3, 3, 4, 5, 7]).unwrap()),
        );
        check(seed, &shape);
    }
}

#[test]
fn short_vectors_which_are_often_contiguous() {
    (0..3000).for_each(|seed| check(seed, &[seed as usize % 40]));
}

#[test]
fn arrays_of_several_blocks() {
    let shapes: [&[usize]; 9] = [
        &[4500],
        &[1100, 2],
        &[900, 3],
        &[600, 4],
        &[3, 1300],
        &[45, 70],
        &[9, 300],
        &[300, 2, 3],
        &[5, 33, 17],
    ];
    (0..360).for_each(|seed| check(seed, shapes[seed as usize % shapes.len()]));
}

#[test]
fn arrays_of_several_tiles() {
    let shapes: [&[usize]; 4] = [&[131, 130], &[35, 520], &[530, 33], &[70, 3, 90]];
    (0..80).for_each(|seed| check(seed, shapes[seed as usize % shapes.len()]));
}

#[test]
fn transposes_elements_of_every_size() {
    use DType::*;
    for (&level, dtype) in CpuLevel::supported()
        .iter()
        .flat_map(|level| [U8, F16, F32, C64, C128].map(|dtype| (level, dtype)))
    {
        set_cpu_level(level);
        for (rows, columns) in [(33, 35), (32, 64), (261, 1030 / dtype.size() + 70)] {
            let rng = &mut Rng::with_seed(rows as u64);
            let from = Place::placed(rng, &[rows, columns], vec![1, rows as isize + 1]);
            let to = Place::placed(rng, &[rows, columns], vec![columns as isize, 1]);
            let ((source, from), (target, to)) = (stored(rng, dtype, from), stored(rng, dtype, to));
            let mut expected = target.clone();
            for (from, to) in from.indices(&to.shape).into_iter().zip(to.indices(&to.shape)) {
                expected.set(to, source.get(from) + 1);
            }
            add::with(source.view(&from), 1).run_into(target.view_mut(&to)).unwrap();
            assert!(target.same_as(&expected), "{level:?} {dtype} {rows} x {columns}");
        }
    }
}
