//! Lists of jobs have the effect of their jobs in turn.

use ufunc_gpu::Restrictions;
use ufunc_kernel::operators::{divide, multiply, subtract};
use ufunc_plan::DType::{F32, F64};
use ufunc_plan::job::{Failure, Sink, Source};
use ufunc_plan::{Function, Job};

use crate::support::*;

/// Centres the rows of slot 0 in slot 3, and scales them there. Slots 1 and 2 hold a number for each.
fn normalise(lines: usize, len: usize) -> [Job; 4] {
    let (shape, [input, output]) = ([lines, len], [0, 3].map(|slot| floats(slot, &[len, 1])));
    let [total, squares] = [1, 2].map(|slot| floats(slot, &[1, 0]));
    let aliased = ufunc_plan::job::Operand { alias: Some(0), ..output.clone() };
    let of = |definition| function(definition, F32);
    [
        job(
            Function::identity(F32),
            &shape,
            std::slice::from_ref(&input),
            std::slice::from_ref(&total),
            reduce([sum(F32)]),
        ),
        job(
            of(subtract::DEFINITION),
            &shape,
            &[input, total],
            std::slice::from_ref(&output),
            Sink::Store,
        ),
        job(
            of(multiply::DEFINITION),
            &shape,
            &[output.clone(), output.clone()],
            std::slice::from_ref(&squares),
            reduce([sum(F32)]),
        ),
        job(of(divide::DEFINITION), &shape, &[aliased, squares], &[output], Sink::Store),
    ]
}

#[test]
fn a_list_gives_the_bits_of_its_jobs_in_turn() {
    for gpu in devices() {
        for [lines, len] in [[70, 4096], [301, 200], [1000, 33], [20_001, 3], [5, 9], [2, 20_000]] {
            let (jobs, input) = (normalise(lines, len), upload(gpu, &noise(lines * len, 8)));
            let [together, in_turn] = [jobs.len(), 1].map(|at_once| {
                let [totals, squares, out] = [lines, lines, lines * len].map(|len| zeros(gpu, len));
                jobs.chunks(at_once)
                    .for_each(|jobs| gpu.run(jobs, &[&input, &totals, &squares, &out]).unwrap());
                read::<u32>(&out, lines * len)
            });
            assert!(together == in_turn && !together.contains(&0), "{lines} by {len}");
        }
    }
}

#[test]
fn many_short_lines_take_one_shader() {
    let Some(gpu) = open(Restrictions::default()) else { return };
    let buffers = [0; 4].map(|_| zeros(&gpu, 512 * 1024));
    gpu.run(&normalise(512, 1024), &buffers.each_ref()).unwrap();
    assert_eq!(gpu.shader_counts().0, 1);
}

#[test]
fn a_list_is_refused_before_its_first_job_writes() {
    let Some(gpu) =
        open(Restrictions { refused: wgpu::Features::SHADER_F64, ..Default::default() })
    else {
        return;
    };
    let mut jobs = normalise(4, 8);
    jobs[3].outputs[0] = operand(Source::Memory(4), F64, &[8, 1]);
    let buffers = [0; 5].map(|_| upload(&gpu, &[1.0_f32; 64]));
    assert!(matches!(
        gpu.run(&jobs, &buffers.each_ref()),
        Err(Failure::Unsupported("it has no f64"))
    ));
    buffers.iter().for_each(|buffer| assert_eq!(read::<f32>(buffer, 64), [1.0; 64]));
}
