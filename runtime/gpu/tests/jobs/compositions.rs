//! Every sink takes any map.

use ufunc_kernel::operators::{add, multiply};
use ufunc_plan::DType::{F32, I32, U32, U64};
use ufunc_plan::function::Composer;
use ufunc_plan::job::{Accumulator, Closure, Index, Param, Scatter, Sink, Source, Start};
use ufunc_plan::{Function, Value};

use crate::support::*;

ufunc_kernel::ufunc!(
    #[types]
    fn look_up(x: f32, #[param] table: &[f32]) -> f32 {
        x * table[(x.abs() as u32 % 3) as usize]
    }

    #[types]
    fn lower(a: f32, i: u32, b: f32, j: u32) -> (f32, u32) {
        if b < a || (b == a && j < i) { (b, j) } else { (a, i) }
    }

    #[types]
    fn second(_a: f32, i: u32) -> u32 {
        i
    }

    #[types]
    fn hash_in(state: u32, steps: u32, x: f32) -> (u32, u32) {
        (state * 31 + x.to_bits(), steps + 1)
    }
);

const TABLE: [f32; 3] = [0.5, -3.0, 1.25];

/// `look_up(x * y + 0.3)`, with its table in slot 2.
fn formula() -> Closure {
    let mut composer = Composer::default();
    let [x, y, shift] = [composer.input(F32, &[]), composer.input(F32, &[]), composer.number(F32)];
    let product = composer.apply(&function(multiply::DEFINITION, F32), &[x, y])[0];
    let shifted = composer.apply(&function(add::DEFINITION, F32), &[product, shift]);
    let result = composer.apply(&function(look_up::DEFINITION, F32), &shifted);
    let params = [Param::Number(Value::new(0.3_f32)), Param::Table { slot: 2, offset: 0, len: 3 }];
    Closure { function: composer.finish(&result), params: params.into_iter().collect() }
}

fn on_host(x: f32, y: f32) -> f32 {
    let shifted = x * y + 0.3;
    shifted * TABLE[(shifted.abs() as u32 % 3) as usize]
}

#[test]
fn a_composed_map_gives_what_its_stored_results_would() {
    for (gpu, [lines, len]) in
        devices().iter().flat_map(|gpu| [[3, 40_000], [260, 300], [2000, 3]].map(|it| (gpu, it)))
    {
        let (x, y) = (noise(lines * len, 1), noise(len, 2));
        // Lines are rows, and then columns.
        for strides in [[len, 1], [1, lines]] {
            let at = |index: usize| {
                on_host(x[index / len * strides[0] + index % len * strides[1]], y[index % len])
            };
            let mapped = Vec::from_iter((0..lines * len).map(at));
            let [x, y, table, stored] =
                [&x[..], &y, &TABLE, &mapped].map(|values| upload(gpu, values));
            let fold = Accumulator { is_reorderable: false, ..sum(F32) };
            for (sink, output, count) in [
                (Sink::Store, [len, 1], lines * len),
                (reduce([sum(F32)]), [1, 0], lines),
                (reduce([fold]), [1, 0], lines),
                (Sink::Scan(sum(F32).into()), [len, 1], lines * len),
            ] {
                let inputs = [floats(0, &strides), floats(1, &[0, 1])];
                let fused =
                    job(formula(), &[lines, len], &inputs, &[floats(4, &output)], sink.clone());
                let plain = job(
                    Function::identity(F32),
                    &[lines, len],
                    &[floats(3, &[len, 1])],
                    &fused.outputs,
                    sink,
                );
                let [found, expected] = [fused, plain].map(|job| {
                    let out = zeros(gpu, count);
                    gpu.run(&[job], &[&x, &y, &table, &stored, &out]).unwrap();
                    read::<u32>(&out, count)
                });
                assert!(
                    found == expected && found[0] != 0,
                    "{lines} by {len}, {strides:?}, {output:?}"
                );
            }
        }
    }
}

#[test]
fn a_scatter_takes_a_composed_map() {
    let (x, y) = (noise(3000, 3), noise(3000, 4));
    let indices = Vec::from_iter((0..3000).map(|line| line % 7 - 3));
    let mut expected = [0.0_f32; 7];
    (0..3000).for_each(|line| expected[(line + 4) % 7] += on_host(x[line], y[line]));
    for gpu in devices() {
        let index = Index { operand: operand(Source::Memory(3), I32, &[1, 0]), len: 7, stride: 1 };
        let update = function(add::DEFINITION, F32).into();
        let sink = Sink::Scatter(
            Scatter {
                update,
                indices: vec![index],
                is_reorderable: false,
                identity: None,
                is_in_range: false,
            }
            .into(),
        );
        let job = job(
            formula(),
            &[3000, 1],
            &[floats(0, &[1, 0]), floats(1, &[1, 0])],
            &[floats(4, &[0, 0])],
            sink,
        );
        let [x, y, table] = [&x[..], &y, &TABLE].map(|values| upload(gpu, values));
        let out = zeros(gpu, 7);
        gpu.run(&[job], &[&x, &y, &table, &upload(gpu, &indices), &out]).unwrap();
        assert_eq!(read::<f32>(&out, 7), expected);
    }
}

#[test]
fn counters_carry_into_their_high_word() {
    let (start, len) = (u64::from(u32::MAX) - 70, 100_003);
    for gpu in devices() {
        let out = zeros(gpu, 2 * len);
        let (counter, output) = (Source::Counter(start), Source::Memory(0));
        let store = job(
            Function::identity(U64),
            &[len],
            &[operand(counter, U64, &[1 << 20])],
            &[operand(output, U64, &[1])],
            Sink::Store,
        );
        gpu.run(&[store], &[&out]).unwrap();
        assert!(read::<u64>(&out, len).into_iter().eq((0..len as u64).map(|n| start + (n << 20))));

        let (input, output) = ([operand(counter, U32, &[5, 1])], [operand(output, U32, &[1, 0])]);
        gpu.run(
            &[job(Function::identity(U32), &[2, len], &input, &output, reduce([sum(U32)]))],
            &[&out],
        )
        .unwrap();
        let total = |first: u64| (first..first + len as u64).sum::<u64>() as u32;
        assert_eq!(read::<u32>(&out, 2), [total(start), total(start + 5)]);
    }
}

/// The position of the least element, which has a tuple for its state and no start, beside a count that has one.
#[test]
fn several_accumulators_keep_their_own_states() {
    let mut composer = Composer::default();
    let [x, position] = [composer.input(F32, &[]), composer.input(U32, &[])];
    let map = composer.finish(&[x, position, position]);
    let finish = Some(function(second::DEFINITION, F32).into());
    let least = Accumulator { finish, ..accumulator(function(lower::DEFINITION, F32)) };
    let sink =
        reduce([least, Accumulator { start: Start::State(vec![Value::new(7_u32)]), ..sum(U32) }]);
    for (gpu, [lines, len]) in
        devices().iter().flat_map(|gpu| [[4, 33_000], [64, 1000], [3000, 2]].map(|it| (gpu, it)))
    {
        let values = Vec::from_iter(noise(lines * len, 5).iter().map(|x| x.round()));
        for strides in [[len, 1], [1, lines]] {
            let inputs = [floats(0, &strides), operand(Source::Counter(0), U32, &[0, 1])];
            let outputs = [1, 2].map(|slot| operand(Source::Memory(slot), U32, &[1, 0]));
            let [positions, sums] = [zeros(gpu, lines), zeros(gpu, lines)];
            let job = job(map.clone(), &[lines, len], &inputs, &outputs, sink.clone());
            gpu.run(&[job], &[&upload(gpu, &values), &positions, &sums]).unwrap();
            let least = |line| {
                (0..len)
                    .min_by_key(|at| values[line * strides[0] + at * strides[1]] as i32)
                    .unwrap() as u32
            };
            assert_eq!(read::<u32>(&positions, lines), Vec::from_iter((0..lines).map(least)));
            assert_eq!(read::<u32>(&sums, lines), vec![7 + (0..len as u32).sum::<u32>(); lines]);
        }
    }
}

#[test]
fn a_long_fold_hands_a_tuple_on_from_what_the_outputs_hold() {
    let values = noise(70_000, 6);
    let hash =
        values.iter().fold(5_u32, |state, x| state.wrapping_mul(31).wrapping_add(x.to_bits()));
    for gpu in devices() {
        let fold = Accumulator {
            is_reorderable: false,
            start: Start::Outputs,
            ..accumulator(function(hash_in::DEFINITION, U32))
        };
        let mut outputs = [0, 1].map(|_| operand(Source::Memory(1), U32, &[0, 0]));
        outputs[1].offset = 1;
        let job = job(
            Function::identity(F32),
            &[1, 70_000],
            &[floats(0, &[0, 1])],
            &outputs,
            reduce([fold]),
        );
        let out = upload(gpu, &[5_u32, 9]);
        gpu.run(&[job], &[&upload(gpu, &values), &out]).unwrap();
        assert_eq!(read::<u32>(&out, 2), [hash, 70_009]);
    }
}

#[test]
fn a_filler_stands_in_for_masked_elements() {
    let (values, flags) =
        (noise(50_000, 7), Vec::from_iter((0..50_000).map(|n| u8::from(n % 3 == 0))));
    let filled = Vec::from_iter(
        values.iter().zip(&flags).map(|(&x, &flag)| if flag == 1 { x } else { 0.7 }),
    );
    for gpu in devices() {
        let sink = reduce([Accumulator { filler: Some(vec![Value::new(0.7_f32)]), ..sum(F32) }]);
        let plain = job(
            Function::identity(F32),
            &[2, 25_000],
            &[floats(0, &[25_000, 1])],
            &[floats(1, &[1, 0])],
            sink,
        );
        let mut masked = plain.clone();
        masked.mask = Some(operand(Source::Memory(2), ufunc_plan::DType::Bool, &[25_000, 1]));
        let [found, expected] = [(masked, &values), (plain, &filled)].map(|(job, values)| {
            let out = zeros(gpu, 2);
            gpu.run(&[job], &[&upload(gpu, values), &out, &upload(gpu, &flags)]).unwrap();
            read::<f32>(&out, 2)
        });
        assert_eq!(found, expected);
    }
}

/// There are more of each than the smaller device has bindings or immediates.
#[test]
fn many_views_of_one_buffer_and_hundreds_of_numbers_fit_one_shader() {
    let (views, numbers, len) = (12, 300, 5000);
    let (mut composer, plus) = (Composer::default(), function(add::DEFINITION, I32));
    let mut terms = Vec::from_iter((0..views).map(|_| composer.input(I32, &[])));
    terms.extend((0..numbers).map(|_| composer.number(I32)));
    let total = terms.into_iter().reduce(|a, b| composer.apply(&plus, &[a, b])[0]).unwrap();
    let params = (0..numbers).map(|n: i32| Param::Number(Value::new(n))).collect();
    let map = Closure { function: composer.finish(&[total]), params };
    let values = Vec::from_iter((0..len as i32 + 20).map(|n| n * n));
    let view =
        |offset| ufunc_plan::job::Operand { offset, ..operand(Source::Memory(offset), I32, &[1]) };
    let output = [operand(Source::Memory(views), I32, &[1])];
    for gpu in devices() {
        let (input, out) = (upload(gpu, &values), zeros(gpu, len));
        let job =
            job(map.clone(), &[len], &Vec::from_iter((0..views).map(view)), &output, Sink::Store);
        gpu.run(&[job], &[vec![&input; views], vec![&out]].concat()).unwrap();
        let expected = values
            .windows(views)
            .map(|window| window.iter().sum::<i32>() + (0..numbers).sum::<i32>());
        assert!(read::<i32>(&out, len).into_iter().eq(expected.take(len)));
    }
}
