//! `accumulate` on random cases.

use fastrand::Rng;
use ufunc_runtime::Device;

use crate::Outcome;
use crate::random::{self, Scattered, check_result, for_each_seed, integers};

pub fn case(rng: &mut Rng, device: &Device) -> Outcome {
    let (function, dtype, stored) = random::function(rng);
    let ndim = rng.usize(1..=3);
    let shape = random::shape(rng, ndim, 40_000);
    let input = Scattered::new(rng, device, stored, &shape);
    let (input, axis) = (input.view(), rng.usize(..ndim));

    let inner = shape[axis + 1..].iter().product::<usize>();
    let mut results = integers(&input);
    for slab in results.chunks_mut(shape[axis] * inner) {
        for position in inner..slab.len() {
            slab[position] = (function.apply)(slab[position - inner], slab[position]);
        }
    }
    let call = function.ufunc.accumulate(&input).axis(random::spell(rng, axis, ndim)).dtype(dtype);
    let expected = (results, &*shape, dtype);
    check_result(
        (rng, device),
        expected,
        format_args!("{call:?}"),
        || call.run(),
        |out| call.run_into(out),
    )
}

#[test]
fn accumulate_matches_a_naive_loop() -> Outcome {
    for_each_seed(500, case)
}
