//! Arrays, and the views of them.

use fastrand::Rng;
use ufunc_runtime::{Array, ArrayRef, ArrayView, ArrayViewMut, DType, Device, Error, Slice};

use crate::Outcome;
use crate::arena::Place;
use crate::ufuncs::{add, where_};

fn counting(shape: &[usize]) -> Array {
    Array::from_vec((0..shape.iter().product::<usize>() as i32).collect(), shape).unwrap()
}

fn values(array: &ArrayRef) -> Vec<i32> {
    array.to_vec().unwrap()
}

#[test]
#[allow(clippy::reversed_empty_ranges)]
fn slices_follow_python() -> Outcome {
    let line = counting(&[6]);
    let cases: [(Slice, &[i32]); 11] = [
        ((1..4).into(), &[1, 2, 3]),
        ((-2..).into(), &[4, 5]),
        ((2..=-1).into(), &[2, 3, 4, 5]),
        ((..=1).into(), &[0, 1]),
        ((4..usize::MAX).into(), &[4, 5]),
        ((4..2).into(), &[]),
        (Slice::from(1..).step(2), &[1, 3, 5]),
        (Slice::ALL.step(-4), &[5, 1]),
        (Slice::new(Some(4), Some(-99), -2), &[4, 2, 0]),
        (Slice::new(Some(isize::MAX), Some(isize::MIN), isize::MIN), &[5]),
        (Slice::ALL.step(isize::MAX), &[0]),
    ];
    for (slice, expected) in cases {
        assert_eq!(values(&*line.slice([slice])?), expected, "{slice:?}");
    }
    Ok(())
}

#[test]
fn views_rearrange_without_copying() -> Outcome {
    let array = counting(&[2, 3]);
    assert_eq!(values(&array.transpose()), [0, 3, 1, 4, 2, 5]);
    assert_eq!(values(&*array.index_axis(1, -1)?), [2, 5]);
    assert_eq!(
        values(&*array.index_axis(0, 1)?.insert_axis(1)?.broadcast(&[3, 2])?),
        [3, 3, 4, 4, 5, 5]
    );
    assert_eq!(values(&*array.reshape(&[3, 1, 2])?.permute(&[2, 0, 1])?), [0, 2, 4, 1, 3, 5]);
    assert_eq!(
        array.index_axis(0, 1)?.as_slice::<i32>()?.as_ptr(),
        &raw const array.as_slice::<i32>()?[3]
    );
    assert!(array.transpose().as_slice::<i32>().is_err());
    Ok(())
}

#[test]
fn split_parts_are_independent() -> Outcome {
    let mut array = counting(&[2, 3]);
    let (left, mut right) = array.view_mut().split_at(1, 1)?;
    add::assign(&mut right, &left)?;
    std::thread::scope(|scope| scope.spawn(|| add::assign(left, 100)).join().unwrap())?;
    assert_eq!(values(&array), [100, 1, 2, 103, 7, 8]);
    Ok(())
}

#[test]
fn reshape_succeeds_exactly_when_strides_can_express_it() -> Outcome {
    let shapes: [&[usize]; 9] = [
        &[24],
        &[2, 12],
        &[6, 4],
        &[4, 6],
        &[3, 8],
        &[2, 3, 4],
        &[4, 3, 2],
        &[2, 1, 2, 6],
        &[1, 24, 1],
    ];
    let rng = &mut Rng::with_seed(1);
    for _ in 0..1500 {
        let (from, to) = (rng.choice(shapes).unwrap(), rng.choice(shapes).unwrap());
        let place = Place::distinct(rng, from);
        let buffer = Vec::from_iter(0..place.end() as i32);
        let view = ArrayView::from_strided(&buffer, from, &place.strides, place.offset)?;
        let indices = place.indices(from);
        let step = |axis: usize| {
            indices[to[axis + 1..].iter().product::<usize>() % 24] as isize - indices[0] as isize
        };
        let only_candidate = Place {
            shape: to.to_vec(),
            strides: (0..to.len()).map(step).collect(),
            offset: indices[0],
        };
        match view.reshape(to) {
            Ok(reshaped) => assert_eq!(values(&reshaped), values(&view), "{place:?} to {to:?}"),
            Err(_) => assert_ne!(only_candidate.indices(to), indices, "{place:?} to {to:?}"),
        }
    }
    Ok(())
}

#[test]
fn a_vec_goes_in_and_out_without_a_copy() -> Outcome {
    let mut original = Vec::with_capacity(10);
    original.extend([1.0_f32, 2.0, 3.0, 4.0]);
    let address = original.as_ptr();
    let returned = Array::from_vec(original, &[2, 2])?.into_shape(&[4])?.into_vec::<f32>()?;
    assert_eq!((returned.as_ptr(), returned.len()), (address, 4));
    assert_eq!(add(counting(&[2, 2]).transpose(), 1)?.into_vec::<i32>()?, [1, 3, 2, 4]);
    Ok(())
}

#[test]
fn new_arrays_are_aligned_to_cache_lines() -> Outcome {
    for len in [0, 1, 100, 5 << 20] {
        let zeros = Array::zeros(&[len], DType::U8, &Device::cpu())?;
        assert!(zeros.as_ptr().unwrap().addr().is_multiple_of(64));
        assert!(zeros.as_slice::<u8>()? == vec![0; len]);
    }
    Ok(())
}

#[test]
fn a_foreign_bool_may_be_any_byte() -> Outcome {
    let bytes = [0_u8, 2, 255, 1];
    // SAFETY: the view covers `bytes`.
    let flags = unsafe { ArrayView::from_raw_parts(bytes.as_ptr(), DType::Bool, &[4], &[1])? };
    assert_eq!(flags.to_vec::<bool>()?, [false, true, true, true]);
    assert_eq!(add(&flags, 0)?.to_vec::<i64>()?, [0, 1, 1, 1]);
    assert_eq!(where_(&flags, 7, 8)?.to_vec::<i64>()?, [8, 7, 7, 7]);
    assert_eq!(add::with(1, 1).mask(&flags).run()?.to_vec::<i64>()?, [0, 2, 2, 2]);
    assert!(flags.as_slice::<bool>().is_err());
    Ok(())
}

#[test]
fn layouts_are_checked_against_their_buffer() {
    let buffer = [0_f32; 6];
    let fits = |shape: &[usize], strides: &[isize], offset| {
        ArrayView::from_strided(&buffer, shape, strides, offset).is_ok()
    };
    assert!(
        fits(&[2, 3], &[3, 1], 0)
            && fits(&[6], &[-1], 5)
            && fits(&[0, 9], &[isize::MIN, 7], usize::MAX)
    );
    assert!(fits(&[1, 2], &[isize::MIN, 1], 4) && fits(&[1 << 40], &[0], 5));
    assert!(
        !fits(&[2, 3], &[3, 1], 1)
            && !fits(&[6], &[-1], 4)
            && !fits(&[], &[], 6)
            && !fits(&[2], &[], 0)
    );
    assert!(
        !fits(&[3], &[isize::MIN], 0)
            && !fits(&[5], &[1 << 62], 0)
            && !fits(&[2], &[1], usize::MAX)
    );

    let repeating = ArrayViewMut::from_strided(&mut [0_u8; 4], &[2, 2], &[1, 1], 0).err();
    assert!(matches!(repeating, Some(Error::Overlap(_))));
    // SAFETY: the view is refused.
    let misaligned = unsafe {
        ArrayView::from_raw_parts(buffer.as_ptr().byte_add(1).cast(), DType::F32, &[1], &[1])
    };
    assert!(misaligned.unwrap_err().to_string().contains("misaligned"));
}

#[test]
fn meaningless_strides_do_no_harm() -> Outcome {
    let mut buffer = [1_i32, 2];
    let wild =
        ArrayViewMut::from_strided(&mut buffer, &[1, 2, 1], &[isize::MIN, -1, isize::MAX], 1)?;
    let mut flipped = wild.slice([Slice::ALL.step(-1); 3])?;
    assert_eq!(values(&*add(&flipped, flipped.view().transpose())?), [2, 4]);
    add::assign(&mut flipped, 1)?;
    assert_eq!(buffer, [2, 3]);
    Ok(())
}
