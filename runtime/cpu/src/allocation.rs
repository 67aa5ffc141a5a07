//! Host memory for arrays: aligned, on huge pages when large, and never an abort.

use std::alloc::{self, Layout};
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use crate::error::{Error, Result};
use crate::{Device, Element};

/// A cache line. Vectors that straddle lines double the time of a cheap loop.
pub(super) const ALIGNMENT: usize = 64;

/// From this size, page faults cost more than asking for huge pages does.
const HUGE_PAGE_THRESHOLD: usize = 4 << 20;

/// A block from the global allocator, freed on drop.
#[derive(Debug)]
pub(crate) struct Allocation {
    block: NonNull<u8>,
    layout: Layout,
    /// The bytes skipped to reach an aligned address.
    padding: usize,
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
        // SAFETY: the size is not zero.
        let block =
            unsafe { if zeroed { alloc::alloc_zeroed(layout) } else { alloc::alloc(layout) } };
        let block = NonNull::new(block).ok_or_else(|| out_of_memory(bytes))?;
        advise_huge_pages(block.as_ptr(), layout.size());
        Ok(Allocation { block, layout, padding: block.addr().get().wrapping_neg() % ALIGNMENT })
    }

    /// Takes over the memory of `values`.
    pub fn from_vec<T: Element>(values: Vec<T>) -> Allocation {
        let mut values = ManuallyDrop::new(values);
        Allocation {
            layout: Layout::array::<T>(values.capacity()).expect("a Vec has this layout"),
            block: NonNull::new(values.as_mut_ptr().cast()).expect("a Vec is never null"),
            padding: 0,
        }
    }

    /// The `Vec` that this was made from, cut to `len` elements, if it was made from one.
    ///
    /// # Safety
    ///
    /// The first `len` elements are valid values of `T`.
    pub unsafe fn into_vec<T: Element>(self, len: usize) -> Result<Vec<T>, Allocation> {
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
        if self.layout.size() != 0 {
            // SAFETY: the block came from the global allocator with this layout.
            unsafe { alloc::dealloc(self.block.as_ptr(), self.layout) }
        }
    }
}

/// An empty `Vec` with room for `len` elements.
pub(crate) fn try_vec<T>(len: usize) -> Result<Vec<T>> {
    let bytes = len.saturating_mul(size_of::<T>());
    let mut values = Vec::<T>::new();
    values.try_reserve_exact(len).map_err(|_| out_of_memory(bytes))?;
    advise_huge_pages(values.as_mut_ptr().cast(), bytes);
    Ok(values)
}

fn out_of_memory(bytes: usize) -> Error {
    Error::OutOfMemory { bytes, device: Device::cpu().to_string() }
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
