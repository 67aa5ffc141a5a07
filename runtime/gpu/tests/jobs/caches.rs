//! What makes a new shader, and how many are kept.

use std::sync::Arc;

use ufunc_gpu::{MAX_PIPELINES, Restrictions};
use ufunc_kernel::operators::{add, multiply};
use ufunc_plan::DType::{F32, F64};
use ufunc_plan::function::Composer;
use ufunc_plan::job::{Closure, Failure, Param, Sink, Source};
use ufunc_plan::{DType, Function, Value};

use crate::support::*;

/// Adds a number to its input or multiplies by it, as each bit of `choices` below the highest says.
fn chain(choices: usize, dtype: DType, number: Value) -> Closure {
    let mut composer = Composer::default();
    let [mut value, operand] = [composer.input(dtype, &[]), composer.number(dtype)];
    for bit in 0..choices.ilog2() {
        let definition =
            if choices >> bit & 1 == 0 { add::DEFINITION } else { multiply::DEFINITION };
        value = composer.apply(&function(definition, dtype), &[value, operand])[0];
    }
    Closure {
        function: composer.finish(&[value]),
        params: [Param::Number(number)].into_iter().collect(),
    }
}

#[test]
fn new_lengths_and_numbers_need_no_new_shader() {
    let Some(gpu) = open(Restrictions::default()) else { return };
    let (input, out) = (upload(&gpu, &[1.0_f32; 1 << 18]), zeros(&gpu, 1 << 18));
    for (number, len) in [(2.0_f32, 512), (3.0, 1000), (-4.0, 4004)] {
        for (sink, strides, count) in
            [(Sink::Store, [len, 1], 1), (reduce([sum(F32)]), [1, 0], len)]
        {
            let map = chain(0b110, F32, Value::new(number));
            let job = job(
                map,
                &[number.abs() as usize * 8, len],
                &[floats(0, &[len, 1])],
                &[floats(1, &strides)],
                sink,
            );
            gpu.run(&[job], &[&input, &out]).unwrap();
            assert_eq!(read::<f32>(&out, 16), [(1.0 + number) * number * count as f32; 16]);
        }
        assert_eq!(gpu.shader_counts().0, 2);
    }
}

/// A refusal takes a place in the cache as a pipeline does, and spares the test the driver's compiler.
#[test]
fn thousands_of_functions_come_and_go() {
    let Some(gpu) =
        open(Restrictions { refused: wgpu::Features::SHADER_F64, ..Default::default() })
    else {
        return;
    };
    let buffers = [zeros(&gpu, 8), zeros(&gpu, 8)];
    for choices in 4..2 * MAX_PIPELINES + 4 {
        let dtype = if choices < 8 { F32 } else { F64 };
        let map = chain(choices, dtype, Value::default());
        let Function::Composed(composition) = &map.function else { panic!("it has several steps") };
        let composition = Arc::downgrade(composition);
        let [input, output] = [0, 1].map(|slot| [operand(Source::Memory(slot), dtype, &[1])]);
        let outcome = gpu.run(&[job(map, &[4], &input, &output, Sink::Store)], &buffers.each_ref());
        assert!(matches!((dtype, outcome), (F32, Ok(())) | (F64, Err(Failure::Unsupported(_)))));
        assert_eq!(composition.strong_count(), 0);
    }
    let (written, kept) = gpu.shader_counts();
    assert!(written == 2 * MAX_PIPELINES as u64 && kept <= MAX_PIPELINES, "{kept} of {written}");
}
