//! Host memory for arrays: aligned, on huge pages when large, and never an abort.

use std::alloc::{self, Layout};
use std::collections::VecDeque;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use ufunc_plan::Primitive;
use ufunc_plan::{Error, Result};

use super::process::PerProcess;

/// A cache line. Vectors that straddle lines double the time of a cheap loop.
pub(crate) const ALIGNMENT: usize = 64;

/// From this size, page faults cost more than asking for huge pages does.
const HUGE_PAGE_THRESHOLD: usize = 4 << 20;

/// The sizes that are kept for reuse when freed; the upper one also bounds their sum. Faulting in
/// fresh pages takes longer than most passes over them.
const KEPT_SIZES: std::ops::RangeInclusive<usize> = 1 << 20..=256 << 20;

/// Oldest first.
static KEPT: PerProcess<VecDeque<Allocation>> = PerProcess::new();

/// Frees the memory that is kept from large dropped arrays for the next ones, at most 256 MiB.
pub fn release_memory() {
    KEPT.lock().clear();
}

/// Memory from the global allocator.
#[derive(Debug)]
pub struct Allocation {
    block: NonNull<u8>,
    layout: Layout,
    /// The bytes skipped to reach an aligned address.
    padding: usize,
    /// Whether dropping it puts it in [`KEPT`].
    is_reusable: bool,
}

// SAFETY: it owns plain bytes, as a `Vec<u8>` does.
unsafe impl Send for Allocation {}
// SAFETY: as above.
unsafe impl Sync for Allocation {}

impl Allocation {
    pub fn new(bytes: usize, zeroed: bool) -> Result<Allocation> {
        // Asking for the alignment would bypass `calloc`, which gets zeroed pages for free.
        let layout = Layout::array::<u8>(bytes.saturating_add(ALIGNMENT));
        let layout = layout.map_err(|_| out_of_memory(bytes))?;
        let is_reusable = KEPT_SIZES.contains(&layout.size());
        if is_reusable
            && !zeroed
            && let Some(kept) = reuse(layout.size())
        {
            return Ok(kept);
        }
        let allocate = if zeroed { alloc::alloc_zeroed } else { alloc::alloc };
        // SAFETY: the size is not zero.
        let block = retrying(|| NonNull::new(unsafe { allocate(layout) }));
        let block = block.ok_or_else(|| out_of_memory(bytes))?;
        advise_huge_pages(block.as_ptr(), layout.size());
        let padding = block.addr().get().wrapping_neg() % ALIGNMENT;
        Ok(Allocation { block, layout, padding, is_reusable })
    }

    /// Takes over the memory of `values`.
    pub fn from_vec<T: Primitive>(values: Vec<T>) -> Allocation {
        let mut values = ManuallyDrop::new(values);
        Allocation {
            layout: Layout::array::<T>(values.capacity()).expect("a Vec has this layout"),
            block: NonNull::new(values.as_mut_ptr().cast()).expect("a Vec is never null"),
            padding: 0,
            is_reusable: false,
        }
    }

    /// The `Vec` that this was made from, cut to `len` elements, if it was made from one.
    ///
    /// # Safety
    ///
    /// The first `len` elements are valid values of `T`.
    pub unsafe fn into_vec<T: Primitive>(self, len: usize) -> Result<Vec<T>, Allocation> {
        let capacity = self.layout.size() / size_of::<T>();
        if self.padding != 0 || Layout::array::<T>(capacity) != Ok(self.layout) {
            return Err(self);
        }
        let block = ManuallyDrop::new(self).block;
        // SAFETY: the global allocator gave the block the layout of `capacity` elements.
        Ok(unsafe { Vec::from_raw_parts(block.as_ptr().cast(), len, capacity) })
    }

    pub fn start(&self) -> NonNull<u8> {
        // SAFETY: the padding is part of the block.
        unsafe { self.block.add(self.padding) }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.is_reusable {
            let mut kept = KEPT.lock();
            kept.push_back(Allocation { is_reusable: false, ..*self });
            while kept.iter().map(|one| one.layout.size()).sum::<usize>() > *KEPT_SIZES.end() {
                kept.pop_front();
            }
        } else if self.layout.size() != 0 {
            // SAFETY: the block came from the global allocator with this layout.
            unsafe { alloc::dealloc(self.block.as_ptr(), self.layout) }
        }
    }
}

/// An empty `Vec` with room for `len` elements.
pub fn try_vec<T>(len: usize) -> Result<Vec<T>> {
    let bytes = len.saturating_mul(size_of::<T>());
    let mut values = Vec::<T>::new();
    retrying(|| values.try_reserve_exact(len).ok()).ok_or_else(|| out_of_memory(bytes))?;
    advise_huge_pages(values.as_mut_ptr().cast(), bytes);
    Ok(values)
}

/// Calls `allocate`, and if that fails, again with nothing kept.
fn retrying<T>(mut allocate: impl FnMut() -> Option<T>) -> Option<T> {
    allocate().or_else(|| {
        release_memory();
        allocate()
    })
}

/// The newest kept allocation of `size` bytes, or up to an eighth more.
fn reuse(size: usize) -> Option<Allocation> {
    let mut kept = KEPT.lock();
    let fits = |one: &Allocation| (size..=size + size / 8).contains(&one.layout.size());
    let index = kept.iter().rposition(fits)?;
    let mut found = kept.remove(index)?;
    found.is_reusable = true;
    Some(found)
}

fn out_of_memory(bytes: usize) -> Error {
    ufunc_plan::error::out_of_memory(bytes, "cpu")
}

#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
fn advise_huge_pages(block: *mut u8, bytes: usize) {
    if bytes >= HUGE_PAGE_THRESHOLD {
        // SAFETY: the range lies in the block, and the advice changes no contents. A kernel that
        // declines it costs only speed.
        #[cfg(target_os = "linux")]
        unsafe {
            let skipped = block.align_offset(libc::sysconf(libc::_SC_PAGESIZE) as usize);
            libc::madvise(block.add(skipped).cast(), bytes - skipped, libc::MADV_HUGEPAGE);
        }
    }
}
