//! The memory that jobs name, and each thread's arena.

use std::cell::{Cell, RefCell};
use std::mem::{MaybeUninit, needs_drop};
use std::slice::from_raw_parts_mut;

use ufunc_kernel::table::RawParam;
use ufunc_plan::Value;
use ufunc_plan::job::{Closure, Param, Slot};

use super::Block;
use super::allocation::ALIGNMENT;
use super::level::Supported;

/// What the arena has before it turns to the heap: enough for any small store.
const ON_STACK: usize = 40 << 10;
const CHUNK: usize = 64 << 10;

/// What the threads of one call share.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    memory: &'a [*mut u8],
    level: Supported,
}

// SAFETY: the addresses are valid on any thread, and threads write different elements.
unsafe impl Sync for Host<'_> {}

impl<'a> Host<'a> {
    /// # Safety
    ///
    /// As for [`run`](crate::run), with the jobs that this is used for.
    #[inline]
    pub unsafe fn new(memory: &'a [*mut u8]) -> Self {
        Host { memory, level: Supported::current() }
    }

    /// Calls `work` with an empty arena.
    #[inline]
    pub fn with_scratch<R>(self, work: impl FnOnce(&Scratch<'a>) -> R) -> R {
        let mut stack = MaybeUninit::<[u8; ON_STACK]>::uninit();
        let (next, left) = (Cell::new(stack.as_mut_ptr().cast()), Cell::new(ON_STACK));
        work(&Scratch { host: self, next, left, chunks: RefCell::default() })
    }
}

/// One thread's arena. All that it hands out lasts as long as it does.
pub struct Scratch<'a> {
    pub host: Host<'a>,
    next: Cell<*mut u8>,
    left: Cell<usize>,
    chunks: RefCell<Vec<Vec<u8>>>,
}

#[expect(clippy::mut_from_ref, reason = "an arena hands out each byte once")]
impl Scratch<'_> {
    #[inline]
    pub fn level(&self) -> Supported {
        self.host.level
    }

    /// Room for `len` elements of `size` bytes, with arbitrary contents.
    #[inline]
    pub fn block(&self, size: usize, len: usize) -> Block<'_> {
        let start = self.reserve(size * len, ALIGNMENT);
        // SAFETY: the bytes are reserved for this block.
        unsafe {
            freeze(start, size * len);
            Block::new(self.level(), start, size, len, true)
        }
    }

    /// As `block`, for one that the work can do without.
    pub fn try_block(&self, size: usize, len: usize) -> Option<Block<'_>> {
        let mut chunk = Vec::new();
        chunk.try_reserve_exact(size * len + ALIGNMENT).ok()?;
        self.add_chunk(chunk);
        Some(self.block(size, len))
    }

    /// One element with the first `size` bytes of `value`.
    #[inline]
    pub fn constant(&self, value: Value, size: usize) -> Block<'_> {
        assert!(size <= size_of::<Value>());
        // SAFETY: the value holds the element, and is aligned for any dtype.
        unsafe { Block::new(self.level(), self.place(value).0.as_mut_ptr(), size, 1, false) }
    }

    #[inline]
    pub fn place<T>(&self, value: T) -> &mut T {
        &mut self.list(1, [value])[0]
    }

    #[inline]
    pub fn collect<T>(&self, items: impl ExactSizeIterator<Item = T>) -> &mut [T] {
        self.list(items.len(), items)
    }

    /// Up to `limit` of `items`.
    #[inline]
    pub fn list<T>(&self, limit: usize, items: impl IntoIterator<Item = T>) -> &mut [T] {
        const { assert!(!needs_drop::<T>()) };
        let (start, mut len) =
            (self.reserve(limit * size_of::<T>(), align_of::<T>()).cast::<T>(), 0);
        for item in items.into_iter().take(limit) {
            // SAFETY: there is aligned room for `limit` items.
            unsafe { start.add(len).write(item) };
            len += 1;
        }
        // SAFETY: that many were written.
        unsafe { from_raw_parts_mut(start, len) }
    }

    /// The address of byte `offset` of `slot`.
    #[inline]
    pub(super) fn address(&self, slot: Slot, offset: usize) -> *mut u8 {
        self.host.memory[slot].wrapping_add(offset)
    }

    /// Parameter `index` of `closure`, as kernels read it.
    #[inline]
    pub(super) fn param(&self, closure: &Closure, index: usize) -> RawParam {
        match closure.params[index] {
            Param::Number(value) => RawParam { value: value.0 },
            Param::Table { slot, offset, len } => {
                let size = closure.function.param(index).dtype.held().size();
                RawParam { table: (self.address(slot, offset * size), len) }
            }
        }
    }

    #[inline]
    fn reserve(&self, bytes: usize, align: usize) -> *mut u8 {
        if self.left.get() < bytes + align {
            self.grow(bytes + align);
        }
        let padding = self.next.get().addr().wrapping_neg() & (align - 1);
        let start = self.next.get().wrapping_add(padding);
        self.next.set(start.wrapping_add(bytes));
        self.left.set(self.left.get() - padding - bytes);
        start
    }

    #[cold]
    fn grow(&self, bytes: usize) {
        self.add_chunk(Vec::with_capacity(bytes.max(CHUNK)));
    }

    fn add_chunk(&self, mut chunk: Vec<u8>) {
        self.next.set(chunk.as_mut_ptr());
        self.left.set(chunk.capacity());
        self.chunks.borrow_mut().push(chunk);
    }
}

/// Makes uninitialised bytes count as initialised, where that can be done without writing them.
///
/// # Safety
///
/// They can be written.
#[inline(always)]
#[allow(unused_variables)]
unsafe fn freeze(start: *mut u8, bytes: usize) {
    // SAFETY: there are no instructions, but the compiler must assume that they wrote the bytes.
    #[cfg(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri)))]
    unsafe {
        std::arch::asm!("/* {} */", in(reg) start, options(nostack, preserves_flags));
    }
    // SAFETY: the caller's promise.
    #[cfg(not(all(any(target_arch = "x86_64", target_arch = "aarch64"), not(miri))))]
    unsafe {
        start.write_bytes(0, bytes);
    }
}
