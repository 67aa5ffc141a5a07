//! `reduce` and `reduceat` on random cases.

use fastrand::Rng;
use ufunc_runtime::{DType, Device};

use crate::Outcome;
use crate::random::{self, Scattered, check_result, for_each_seed, integers, positions_in};

pub fn reduce_case(rng: &mut Rng, device: &Device) -> Outcome {
    let (function, dtype, stored) = random::function(rng);
    let ndim = rng.usize(1..=4);
    let shape = random::shape(rng, ndim, 40_000);
    let some_of = |rng: &mut Rng, odds| {
        Vec::from_iter(shape.iter().map(|&len| if rng.u8(..odds) == 0 { 1 } else { len }))
    };
    let distinct = some_of(rng, 12);
    let input = Scattered::new(rng, device, stored, &distinct);
    let input = input.view().broadcast(&shape)?;
    let mut axes = Vec::from_iter(0..ndim);
    rng.shuffle(&mut axes);
    axes.truncate(if function.is_reorderable && rng.bool() { rng.usize(0..=ndim) } else { 1 });

    let (mask_shape, density) = (some_of(rng, 4), random::pick(rng, &[3, 128, 250]));
    let flag = |rng: &mut Rng| (rng.u8(..) < density).into();
    let mask = Scattered::with(rng, device, DType::Bool, &mask_shape, flag);

    let spelled = Vec::from_iter(axes.iter().map(|&axis| random::spell(rng, axis, ndim)));
    let keepdims = rng.bool();
    let mut call = function.ufunc.reduce(&input).axes(&spelled).keepdims(keepdims).dtype(dtype);
    let lowest = if dtype == DType::U8 { 0 } else { -5 };
    let initial =
        random::pick(rng, &[function.identity, function.identity, None, Some(lowest), Some(1)]);
    if initial != function.identity {
        call = match initial {
            Some(value) => call.initial(value),
            None => call.without_initial(),
        };
    }
    let mask = (initial.is_some() && rng.bool()).then(|| mask.view());
    let mut flags = vec![1; input.len()];
    if let Some(mask) = &mask {
        (call, flags) = (call.mask(mask.clone()), integers(&*mask.broadcast(&shape)?));
    }

    let mut kept = shape.clone();
    axes.iter().for_each(|&axis| kept[axis] = 1);
    let mut results = vec![initial; kept.iter().product()];
    for ((value, flag), position) in
        integers(&input).into_iter().zip(flags).zip(positions_in(&kept, &shape))
    {
        if flag != 0 {
            let result = &mut results[position];
            *result = Some(result.map_or(value, |so_far| (function.apply)(so_far, value)));
        }
    }
    let mut axis = 0..;
    kept.retain(|_| !axes.contains(&axis.next().unwrap()) || keepdims);
    let expected = (results.into_iter().flatten().collect(), &*kept, dtype);
    check_result(
        (rng, device),
        expected,
        format_args!("{call:?}"),
        || call.run(),
        |out| call.run_into(out),
    )
}

#[test]
fn reduce_matches_a_naive_loop() -> Outcome {
    for_each_seed(900, reduce_case)
}

pub fn reduceat_case(rng: &mut Rng, device: &Device) -> Outcome {
    let (function, dtype, stored) = random::function(rng);
    let ndim = rng.usize(1..=3);
    let shape = random::shape(rng, ndim, 20_000);
    let input = Scattered::new(rng, device, stored, &shape);
    let (input, axis) = (input.view(), rng.usize(..ndim));
    let (len, inner) = (shape[axis], shape[axis + 1..].iter().product::<usize>());
    let count = random::pick(rng, &[1, 3, 20, len / 100, len / 10, len]).min(len + 2);
    let mut starts = Vec::from_iter((0..count).map(|_| rng.i64(0..len as i64)));
    if count > 20 || rng.bool() {
        starts.sort_unstable();
    }

    let mut results = Vec::new();
    for slab in integers(&input).chunks(len * inner) {
        for (segment, &start) in starts.iter().enumerate() {
            let end = starts.get(segment + 1).map_or(len as i64, |&next| next.max(start + 1));
            results.extend((0..inner).flat_map(|across| {
                (start..end).map(|step| slab[step as usize * inner + across]).reduce(function.apply)
            }));
        }
    }
    let mut result_shape = shape.clone();
    result_shape[axis] = count;
    let call = function.ufunc.reduceat(&input, &starts).dtype(dtype);
    let call = call.axis(random::spell(rng, axis, ndim));
    let expected = (results, &*result_shape, dtype);
    check_result(
        (rng, device),
        expected,
        format_args!("{call:?}"),
        || call.run(),
        |out| call.run_into(out),
    )
}

#[test]
fn reduceat_matches_a_naive_loop() -> Outcome {
    for_each_seed(400, reduceat_case)
}
