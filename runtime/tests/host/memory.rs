//! What calls allocate, measured by the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ufunc_runtime::{Array, ArrayView, ArrayViewMut, DType, Device, Error, Out, Slice, f16};

use crate::Outcome;
use crate::ufuncs::{add, descend, mix, near};

thread_local! {
    /// The bytes that this thread has asked for, and the largest request that it may make.
    static REQUESTED: Cell<usize> = const { Cell::new(0) };
    static CAP: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct Counting;

impl Counting {
    fn admit(layout: Layout, allocate: impl FnOnce() -> *mut u8) -> *mut u8 {
        REQUESTED.set(REQUESTED.get().wrapping_add(layout.size()));
        if layout.size() > CAP.get() { std::ptr::null_mut() } else { allocate() }
    }
}

// SAFETY: every request is passed on to the system's allocator, or refused.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        Counting::admit(layout, || unsafe { System.alloc(layout) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        Counting::admit(layout, || unsafe { System.alloc_zeroed(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The sum of the requests during `work`, which bounds its peak.
fn requested(work: impl FnOnce() -> Outcome) -> Result<usize, Error> {
    let before = REQUESTED.get();
    work().map(|()| REQUESTED.get().wrapping_sub(before))
}

#[test]
fn small_calls_into_given_outputs_allocate_nothing() -> Outcome {
    let a = Array::from_vec(vec![1.0_f32; 8], &[2, 4])?;
    let mut out = Array::zeros(&[2, 4], DType::F32, &Device::cpu())?;
    let (mut weight, mut velocity, mut flags) = ([0_f32; 8], [0_f32; 8], [false; 8]);
    ufunc_runtime::cpu_level();
    let bytes = requested(|| {
        add::with(&a, &a).run_into(&mut out)?;
        add::with(&a, 1.5).mask(&[true, false, true, true]).run_into(&mut out)?;
        add::with(a.slice([Slice::ALL.step(-1)])?, &[f16::ONE; 4]).run_into(&mut out)?;
        add::with(a.transpose(), &[1_i16, 2]).run_into(out.view_mut().transpose())?;
        add::assign(&mut out, &a)?;
        near::with(&weight, &velocity).rtol(0.5).run_into(&mut flags)?;
        descend::with(Out(0), Out(1), 1, 0.5).run_into((&mut weight, &mut velocity))
    })?;
    assert_eq!(bytes, 0);
    Ok(())
}

#[test]
fn a_strided_call_with_casts_makes_no_full_size_temporary() -> Outcome {
    let zeros = |shape: &[usize], dtype| Array::zeros(shape, dtype, &Device::cpu());
    let (a, b) = (zeros(&[1000, 1000], DType::I32)?, zeros(&[1000, 2000], DType::F16)?);
    let (mut first, mut second) =
        (zeros(&[1000, 1000], DType::F32)?, zeros(&[1000, 1000], DType::F64)?);
    let call = mix::with(a.transpose(), b.slice_axis(1, Slice::ALL.step(2))?, Out(0));
    let bytes = requested(|| call.run_into((&mut first, &mut second)))?;
    assert!(bytes < 1 << 19, "{bytes} bytes");
    Ok(())
}

#[test]
fn a_failed_copy_of_an_overlapping_input_writes_nothing() -> Outcome {
    let line = Array::from_vec((0..100_000).collect(), &[100_000])?;
    // SAFETY: the array is used only through this call.
    let shifted = unsafe { ArrayViewMut::assume_writable(line.slice([1..])?) };
    CAP.set(100_000);
    let outcome = add::with(line.slice([..-1])?, 1).run_into(shifted);
    CAP.set(usize::MAX);
    assert!(matches!(outcome, Err(Error::OutOfMemory { .. })));
    assert!(line.to_vec::<i32>()?.into_iter().eq(0..100_000));
    Ok(())
}

#[test]
fn a_transposed_call_works_without_memory_for_its_tiles() -> Outcome {
    let (values, mut out) = (Vec::from_iter(0..40_000), vec![0; 40_000]);
    let call = add::with(ArrayView::from_slice(&values, &[200, 200])?.transpose(), 0);
    CAP.set(1000);
    let outcome = call.run_into(ArrayViewMut::from_slice(&mut out, &[200, 200])?);
    CAP.set(usize::MAX);
    assert!(out.into_iter().eq((0..40_000).map(|index| index % 200 * 200 + index / 200)));
    outcome
}

#[test]
#[ignore = "takes 4 GiB; run it with --release"]
fn more_than_four_billion_elements() -> Outcome {
    const ROW: usize = 1 << 16;
    let (row, column) = (
        Vec::from_iter((0..ROW).map(|index| index as u8)),
        Vec::from_iter((0..=ROW).map(|index| (index % 251) as u8)),
    );
    let mut sum = add(&row, ArrayView::from(&column[..]).insert_axis(1)?)?;
    add::assign(&mut sum, 1)?;
    for (found, offset) in sum.as_slice::<u8>()?.chunks(ROW).zip(column) {
        assert!(
            found
                .iter()
                .zip(&row)
                .fold(true, |all, (&found, &x)| all & (found == x.wrapping_add(offset + 1)))
        );
    }
    assert!(sum.len() > 1 << 32);
    Ok(())
}
