//! A list of jobs has the effect of running them in turn.

use fastrand::Rng;
use ufunc_plan::job::{Operand, Reduce, Sink};
use ufunc_plan::{DType, Job};

use crate::formula::Formula;
use crate::memory::Memory;
use crate::order::Model;

#[test]
fn each_job_reads_what_the_last_wrote() {
    let shapes: [(&[usize], usize); 7] = [
        (&[300, 700], 1),
        (&[9_000, 20], 1),
        (&[3, 70_000], 1),
        (&[40, 50, 60], 2),
        (&[50, 9, 400], 1),
        (&[4, 5], 1),
        (&[20_000, 12], 1),
    ];
    for (seed, &(shape, outer)) in (0..21).zip(shapes.iter().cycle()) {
        let (mut rng, mut memory) = (Rng::with_seed(seed), Memory::default());
        let mut array = |rng: &mut Rng| match seed / 7 {
            0 => memory.dense(rng, DType::F32, shape),
            1 => {
                let strides =
                    (0..shape.len()).map(|axis| shape[..axis].iter().product::<usize>() as isize);
                memory.strided(rng, DType::F32, shape, 0, &Vec::from_iter(strides))
            }
            _ => memory.random(rng, DType::F32, shape, |_, _| false),
        };
        let mut arrays = vec![array(&mut rng), array(&mut rng), array(&mut rng)];
        let mut jobs = Vec::new();
        let mut add_job =
            |rng: &mut Rng, inputs: &[Operand], results, outputs: &[Operand], sink| {
                let map = Formula::random(rng, inputs.len(), 6, results).closure;
                let (shape, inputs, outputs) = (shape.into(), inputs.into(), outputs.into());
                jobs.push(Job { shape, outer, inputs, outputs, sink, ..Job::new("test", map) });
            };
        let mut inputs = vec![arrays.remove(0)];
        for stored in arrays {
            let model = Model::random(&mut rng, true);
            let outputs = model.accumulator.outputs().iter();
            let totals = Vec::from_iter(
                outputs
                    .map(|&dtype| memory.random(&mut rng, dtype, shape, |_, axis| axis >= outer)),
            );
            let reduce = Reduce { accumulators: vec![model.accumulator], segments: None };
            add_job(&mut rng, &inputs, model.parts, &totals, Sink::Reduce(reduce));
            inputs.push(totals[0].clone());
            add_job(&mut rng, &inputs, 1, std::slice::from_ref(&stored), Sink::Store);
            inputs = vec![stored];
        }
        let mut expected = memory.clone();
        jobs.chunks(1).for_each(|job| expected.run(job).unwrap());
        assert!(expected != memory);
        memory.check(&jobs, &expected, seed);
    }
}
