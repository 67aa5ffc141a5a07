//! Operands that share memory, which only raw views can.

use std::collections::HashSet;

use fastrand::Rng;
use ufunc_runtime::{Array, ArrayView, ArrayViewMut, DType, Device, Error, Out, Slice};

use crate::Outcome;
use crate::arena::{Arena, Place};
use crate::ufuncs::{add, less, look_up, mix};

fn tangled(rng: &mut Rng, shape: &[usize]) -> Place {
    let strides = shape.iter().map(|_| rng.isize(-13..=13)).collect();
    Place::placed(rng, shape, strides)
}

#[test]
fn inputs_act_as_if_copied_and_exactly_the_overlapping_outputs_are_refused() {
    let (mut refused, mut accepted) = (0, 0);
    for seed in 0..6000 {
        let rng = &mut Rng::with_seed(seed);
        let shape = Vec::from_iter((0..rng.usize(1..4)).map(|_| rng.usize(1..5)));
        let dtype = rng.choice([DType::U8, DType::F16, DType::I32, DType::F64]).unwrap();
        let arena = Arena::random(rng, dtype, 140);
        let [a, mut b, c, first, second] = [(); 5].map(|_| tangled(rng, &shape));
        if rng.bool() {
            b = second.clone();
        }

        let [xs, ys, zs, firsts, seconds] =
            [&a, &b, &c, &first, &second].map(|place| place.indices(&shape));
        let are_distinct =
            HashSet::<&usize>::from_iter(firsts.iter().chain(&seconds)).len() == 2 * xs.len();
        let mut expected = arena.clone();
        for index in (0..xs.len()).filter(|_| are_distinct) {
            let [x, y, z] = [&xs, &ys, &zs].map(|indices| arena.get(indices[index]));
            expected.set(firsts[index], x + 2 * y + 4 * z);
            expected.set(seconds[index], x * y);
        }

        let call = mix::with(arena.view(&a), arena.view(&b), arena.view(&c));
        match call.run_into((arena.view_mut(&first), arena.view_mut(&second))) {
            Ok(()) if are_distinct => accepted += 1,
            Err(Error::Overlap(_)) if !are_distinct => refused += 1,
            other => panic!("seed {seed}: {other:?} for {first:?} and {second:?}"),
        }
        assert!(arena.same_as(&expected), "seed {seed}");
    }
    assert!(refused > 1000 && accepted > 1000, "{refused} refused, {accepted} accepted");
}

/// A second, writable name for `view`.
fn alias<'a>(view: &ArrayView<'a>) -> ArrayViewMut<'a> {
    // SAFETY: these tests use their arrays only through one call at a time.
    unsafe { ArrayViewMut::assume_writable(view.clone()) }
}

#[test]
fn shifted_transposed_and_broadcast_inputs_keep_their_old_values() -> Outcome {
    let line = Array::from_vec((0..10_000_i32).collect(), &[10_000])?;
    add::with(line.slice([..-1])?, 0).run_into(alias(&line.slice([1..])?))?;
    assert!(line.to_vec::<i32>()?[1..].iter().copied().eq(0..9_999));

    let square = Array::from_vec(vec![1_i32, 2, 3, 4], &[2, 2])?;
    add::with(&square, square.transpose()).run_into(alias(&square.view()))?;
    assert_eq!(square.to_vec::<i32>()?, [2, 5, 5, 8]);
    add::with(Out(0), square.index_axis(0, 0)?.broadcast(&[2, 2])?)
        .run_into(alias(&square.view()))?;
    assert_eq!(square.to_vec::<i32>()?, [4, 10, 7, 13]);
    Ok(())
}

#[test]
fn contiguous_operands_may_overlap_by_any_amount() -> Outcome {
    for (a, b, out) in (0..125).map(|code| (code / 25 * 50, code / 5 % 5 * 50, code % 5 * 50)) {
        let line = Array::from_vec((0..300_i32).collect(), &[300])?;
        let part = |start: i32| line.slice_axis(0, start..start + 100);
        add::with(part(a)?, part(b)?).run_into(alias(&part(out)?))?;
        let expected = (0..300)
            .map(|at| if (out..out + 100).contains(&at) { a + b + 2 * (at - out) } else { at });
        assert!(line.to_vec::<i32>()?.into_iter().eq(expected), "{a} + {b} into {out}");
        let outputs = (alias(&part(a)?), alias(&part(b)?));
        let accepted = mix::with(&[0; 100], &[0; 100], &[0; 100]).run_into(outputs).is_ok();
        assert_eq!(accepted, a.abs_diff(b) >= 100);
    }
    Ok(())
}

#[test]
fn an_output_may_overlap_an_input_of_another_dtype() -> Outcome {
    let mut words = vec![u32::from_ne_bytes([1, 2, 3, 4]); 5000];
    let start = words.as_mut_ptr().cast::<u8>();
    // SAFETY: both views lie in `words`, and are operands of one call.
    unsafe {
        let bytes = ArrayView::from_raw_parts(start, DType::U8, &[5000], &[1])?;
        add::with(bytes, 0).run_into(ArrayViewMut::from_raw_parts(
            start,
            DType::U32,
            &[5000],
            &[1],
        )?)?;
    }
    assert_eq!(words, [1, 2, 3, 4].repeat(1250));
    Ok(())
}

#[test]
fn an_output_may_overlap_the_mask_or_a_table() -> Outcome {
    let flags = Array::from_vec(vec![true; 9000], &[9000])?;
    let reversed = flags.slice([Slice::ALL.step(-1)])?;
    less::with(1, 0).mask(reversed).run_into(alias(&flags.view()))?;
    assert_eq!(flags.to_vec::<bool>()?, [false; 9000]);

    let table = Array::from_vec((0..3000).map(|index| index as f32).collect(), &[3000])?;
    let indices = Vec::from_iter((0..3000_u32).rev());
    look_up::with(&indices, &[1.0_f32], &table).run_into(alias(&table.view()))?;
    assert!(table.to_vec::<f32>()?.into_iter().eq(indices.into_iter().map(|index| index as f32)));
    Ok(())
}

#[test]
fn large_interleaved_outputs_are_told_apart() -> Outcome {
    let image = Array::zeros(&[301, 403, 3], DType::U8, &Device::cpu())?;
    let (even, odd) = (Slice::new(None, Some(-1), 2), Slice::new(Some(1), None, 2));
    let pairs = [
        (image.index_axis(2, 0)?, image.index_axis(2, 2)?),
        (image.slice_axis(1, even)?, image.slice_axis(1, odd)?),
        (image.slice([even, even])?, image.slice([odd, odd])?),
        (
            image.slice([..300, ..300])?.index_axis(2, 0)?.transpose(),
            image.slice([1..301, 7..307])?.index_axis(2, 1)?,
        ),
    ];
    for (first, second) in pairs {
        mix::with(1_u8, 2, &[3_u8]).run_into((alias(&first), alias(&second)))?;
        assert!(first.to_vec::<u8>()?.iter().all(|&value| value == 17));
    }
    Ok(())
}
