//! Large allocations are kept for reuse, within a bound.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ufunc_cpu::{Allocation, release_memory};

/// The whole mebibytes of the blocks that are allocated.
static LIVE: AtomicUsize = AtomicUsize::new(0);

struct Counting;

// SAFETY: every request is passed on to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE.fetch_add(layout.size() >> 20, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size() >> 20, Relaxed);
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// One test, since what is kept belongs to the process.
#[test]
fn freed_memory_is_reused_until_it_is_released_or_crowded_out() {
    let new = |mebibytes: usize, zeroed| Allocation::new(mebibytes << 20, zeroed).unwrap();
    drop([new(100, false), new(100, false), new(100, false), new(300, false)]);
    assert_eq!(LIVE.load(Relaxed), 200);
    let reused = [new(100, false), new(95, false)];
    assert_eq!(LIVE.load(Relaxed), 200);
    drop(reused);

    // What is kept is too large for the first, and holds old bytes, which the second must not see.
    drop(new(2, false));
    let fresh = [new(50, false), new(2, true)];
    assert_eq!(LIVE.load(Relaxed), 254);
    release_memory();
    assert_eq!(LIVE.load(Relaxed), 52);
    drop(fresh);
}
