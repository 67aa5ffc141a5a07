//! `at` on random cases.

use fastrand::Rng;
use ufunc_runtime::DType::*;
use ufunc_runtime::{Array, Device, Operand};

use crate::Outcome;
use crate::random::{self, Scattered, for_each_seed, integers, pick};
use crate::ufuncs::triple_and_one;

/// A shape that broadcasts to `shape`.
fn part_of(rng: &mut Rng, shape: &[usize]) -> Vec<usize> {
    let skipped = if rng.u8(..4) == 0 { rng.usize(..=shape.len()) } else { 0 };
    shape[skipped..].iter().map(|&len| if rng.u8(..6) == 0 { 1 } else { len }).collect()
}

pub fn case(rng: &mut Rng, device: &Device) -> Outcome {
    let (function, dtype, _) = random::function(rng);
    let is_unary = rng.u8(..8) == 0;
    // Sums in 16-bit floats are rounded at each update, so they would depend on the order.
    let dtype = match dtype {
        _ if is_unary => pick(rng, &[I8, I32]),
        F16 | BF16 => F32,
        other => other,
    };
    let (ndim, index_ndim, limit) =
        (rng.usize(1..=3), rng.usize(0..=2), pick(rng, &[12, 200, 5000]));
    let shape = random::shape(rng, ndim, limit);
    let (indexed, slice_shape) = shape.split_at(rng.usize(1..=ndim));
    let slice_len = slice_shape.iter().product::<usize>();
    let index_shape = random::shape(rng, index_ndim, 20_000 / slice_len);
    let mut target = Scattered::new(rng, device, dtype, &shape);

    let mut indices = Vec::new();
    let mut slices = vec![0; index_shape.iter().product()];
    for (axis, &len) in indexed.iter().enumerate() {
        let dtype = pick(rng, &[I16, U16, I32, U32, I64, I64, U64]);
        let lowest = if matches!(dtype, I16 | I32 | I64) { -(len as i64) } else { 0 };
        let own_shape = if axis == 0 { index_shape.clone() } else { part_of(rng, &index_shape) };
        let array =
            Scattered::with(rng, device, dtype, &own_shape, |rng| rng.i64(lowest..len as i64));
        for (slice, index) in
            slices.iter_mut().zip(integers(&*array.view().broadcast(&index_shape)?))
        {
            *slice = *slice * len + index.rem_euclid(len as i64) as usize;
        }
        indices.push(array);
    }
    let update_shape = [&index_shape, slice_shape].concat();
    let (values_shape, stored) = (part_of(rng, &update_shape), pick(rng, &[dtype, dtype, Bool]));
    let values = Scattered::new(rng, device, stored, &values_shape);
    let number = (rng.u8(..4) == 0).then_some(2);

    let mut results = integers(&target.view());
    let positions = slices.iter().flat_map(|slice| slice * slice_len..(slice + 1) * slice_len);
    for (position, value) in positions.zip(integers(&*values.view().broadcast(&update_shape)?)) {
        results[position] = match is_unary {
            true => results[position].wrapping_mul(3).wrapping_add(1),
            false => (function.apply)(results[position], number.unwrap_or(value)),
        };
    }
    let indices = Vec::from_iter(indices.iter().map(|array| Operand::from(array.view())));
    let values = number.map_or(values.view().into(), Operand::from);
    let ufunc = if is_unary { triple_and_one::UFUNC } else { function.ufunc };
    let context = format!("{ufunc:?}.at({:?}, {indices:?}, {values:?})", target.view());
    target.check_write(&*Array::from_vec(results, &shape)?, format_args!("{context}"), |target| {
        let call = ufunc.at(target, indices);
        if is_unary { call.run() } else { call.values(values).run() }
    })
}

#[test]
fn at_matches_a_naive_loop() -> Outcome {
    for_each_seed(600, case)
}
