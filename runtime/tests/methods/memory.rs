//! What methods allocate on the host, measured by the allocator.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use ufunc_runtime::{Array, ArrayView, DType, Device, Slice};

use crate::Outcome;
use crate::support::with_threads;
use crate::ufuncs::{add, horner};

thread_local! {
    /// The bytes that this thread has asked for. A method takes its helpers' memory for them.
    static REQUESTED: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every request is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        REQUESTED.set(REQUESTED.get().wrapping_add(layout.size()));
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn methods_take_far_less_memory_than_their_input() -> Outcome {
    const SIDE: usize = 2048;
    let input = Array::zeros(&[SIDE, SIDE], DType::I32, &Device::cpu())?;
    let mut output = Array::zeros(&[SIDE, SIDE], DType::I64, &Device::cpu())?;
    let backwards = input.transpose().slice([Slice::ALL.step(-1)])?;
    let mask = ArrayView::from(&[true; SIDE][..]);
    let check = |name: &str, call: &mut dyn FnMut() -> Outcome| {
        let before = REQUESTED.get();
        let outcome = call();
        // The input has 16 MiB, and converted to the loop's dtype it would have 32.
        let bytes = REQUESTED.get().wrapping_sub(before);
        assert!(bytes < 1 << 20, "{name} took {bytes} bytes");
        outcome
    };
    with_threads(2, || {
        for axes in [&[0][..], &[1], &[0, 1]] {
            check("reduce", &mut || add::UFUNC.reduce(&input).axes(axes).run().map(drop))?;
        }
        check("a mask", &mut || add::UFUNC.reduce(&backwards).mask(&mask).run().map(drop))?;
        check("a fold", &mut || horner::UFUNC.reduce(&backwards).run().map(drop))?;
        check("reduceat", &mut || add::UFUNC.reduceat(&input, &[0, 9]).run().map(drop))?;
        check("accumulate", &mut || add::UFUNC.accumulate(&backwards).run_into(&mut output))?;
        check("at", &mut || add::UFUNC.at(&mut [0_i64; 4], &input).values(&backwards).run())
    })
}
