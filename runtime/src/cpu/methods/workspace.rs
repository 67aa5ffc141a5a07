//! What one thread works with: the loop's kernel, and a pool of equal buffers.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ufunc_kernel::table::{Code, Level};

use crate::DType;
use crate::cpu::allocation::{ALIGNMENT, Allocation};
use crate::cpu::convert::Spares;
use crate::cpu::kernel::{RawParams, lower_params};
use crate::cpu::level::{self, vectorised};
use crate::cpu::strided::{self, Region, Unaligned, by_size};
use crate::cpu::threads;
use crate::error::Result;
use crate::methods::task::Operation;

/// Several tasks a thread even out threads that start late or meet harder elements.
pub(super) const TASKS_PER_THREAD: usize = 8;

/// How many buffers a thread needs, and for how many elements.
#[derive(Clone, Copy)]
pub(super) struct Room {
    pub buffers: usize,
    pub capacity: usize,
    /// The size of the widest element that is stored or held.
    pub widest: usize,
}

impl Room {
    /// Room for `capacity` elements of the loop's dtypes, or of `stored` on their way there.
    pub fn new(operation: &Operation<'_>, stored: DType, buffers: usize, capacity: usize) -> Room {
        let dtypes = operation.selected.inputs.iter().chain(operation.selected.outputs);
        let sizes = dtypes.chain([&stored, &DType::F32]).map(|dtype| dtype.size());
        let buffers =
            (buffers + size_of::<Spares>() / size_of::<*mut u8>()).min(u64::BITS as usize);
        Room { buffers, capacity, widest: sizes.fold(0, usize::max) }
    }

    /// A buffer's elements are followed by one flag for each.
    fn flags_offset(&self) -> usize {
        (self.capacity * self.widest).next_multiple_of(ALIGNMENT)
    }

    pub fn buffer_size(&self) -> usize {
        self.flags_offset() + self.capacity.next_multiple_of(ALIGNMENT)
    }
}

/// The memory of several threads' workspaces, taken before anything is written.
pub(super) struct Team<'a> {
    operation: &'a Operation<'a>,
    level: Level,
    room: Room,
    threads: usize,
    memory: Allocation,
}

impl<'a> Team<'a> {
    pub fn new(operation: &'a Operation<'a>, room: Room, threads: usize) -> Result<Self> {
        let memory = Allocation::new(threads * room.buffers * room.buffer_size(), false)?;
        Ok(Team { operation, level: level::current(), room, threads, memory })
    }

    /// A workspace for the calling thread, while the others rest.
    pub fn alone(&mut self) -> Workspace<'_> {
        self.workspace(0)
    }

    /// Covers `0..count` with ranges, and passes each to `work` on some thread.
    pub fn share(&mut self, count: usize, work: impl Fn(&mut Workspace<'_>, Range<usize>) + Sync) {
        if self.threads == 1 {
            return work(&mut self.alone(), 0..count);
        }
        let (len, joined) = (count.div_ceil(self.threads * TASKS_PER_THREAD), AtomicUsize::new(0));
        let join = || joined.fetch_add(1, Relaxed);
        threads::for_each_task(self.threads, count.div_ceil(len), join, |&mut member, task| {
            work(&mut self.workspace(member), task * len..count.min((task + 1) * len));
        });
    }

    fn workspace(&self, member: usize) -> Workspace<'_> {
        assert!(member < self.threads);
        let (room, selected) = (&self.room, self.operation.selected);
        let mut workspace = Workspace {
            level: self.level,
            size: selected.outputs[0].held().size(),
            spares: [std::ptr::null_mut(); 2],
            code: selected.code,
            params: RawParams::new(),
            room,
            buffers: self.memory.start().as_ptr(),
            free: u64::MAX >> (u64::BITS as usize - room.buffers),
        };
        workspace.buffers =
            workspace.buffers.wrapping_add(member * room.buffers * room.buffer_size());
        lower_params(selected, self.operation.params, &mut workspace.params);
        workspace.spares = [workspace.take(), workspace.take()];
        workspace
    }
}

pub(super) struct Workspace<'a> {
    pub level: Level,
    /// The size of a held result.
    pub size: usize,
    pub spares: Spares,
    pub code: &'static Code,
    params: RawParams,
    room: &'a Room,
    buffers: *mut u8,
    /// One bit for each buffer that is not in use.
    free: u64,
}

impl Workspace<'_> {
    /// An unused buffer. The lowest is the likeliest to be in the cache.
    #[inline]
    pub fn take(&mut self) -> *mut u8 {
        let index = self.take_index();
        self.buffer(index)
    }

    /// As `take`, for a buffer that will be given back.
    #[inline]
    pub fn take_index(&mut self) -> u32 {
        assert!(self.free != 0, "a driver uses more buffers than it asked for");
        let index = self.free.trailing_zeros();
        self.free &= self.free - 1;
        index
    }

    #[inline]
    pub fn give_back(&mut self, index: u32) {
        self.free |= 1 << index;
    }

    #[inline]
    pub fn buffer(&self, index: u32) -> *mut u8 {
        self.buffers.wrapping_add(index as usize * self.room.buffer_size())
    }

    /// The flags that go with `buffer`.
    #[inline]
    pub fn flags(&self, buffer: *mut u8) -> *mut u8 {
        buffer.wrapping_add(self.room.flags_offset())
    }

    /// The address of held result `index` of `values`.
    #[inline]
    pub fn at(&self, values: *mut u8, index: usize) -> *mut u8 {
        values.wrapping_add(index * self.size)
    }

    /// Runs the kernel on `operands`: its inputs, then an output that overlaps neither.
    #[inline]
    pub unsafe fn apply<const N: usize>(&self, operands: [*mut u8; N], len: usize) {
        // SAFETY: the caller's promises, and the level is one that the processor supports.
        unsafe {
            crate::cpu::run_kernel(
                self.code.kernel(),
                self.level,
                operands.as_ptr(),
                self.params.as_ptr(),
                len,
            )
        }
    }

    /// Combines `right` into `left`, if the loop has a kernel for that, and says whether it has.
    #[inline]
    pub unsafe fn try_update(&self, left: *mut u8, right: *mut u8, len: usize) -> bool {
        let Some(kernel) = self.code.in_place() else { return false };
        // SAFETY: as for `apply`, but this kernel expects its output to be its first input.
        unsafe {
            crate::cpu::run_kernel(
                kernel,
                self.level,
                [left, right, left].as_ptr(),
                self.params.as_ptr(),
                len,
            )
        };
        true
    }

    /// As `try_update`, with [`Code::gather_four`].
    #[inline]
    pub unsafe fn try_gather(
        &self,
        total: *mut u8,
        [a, b, c, d]: [*mut u8; 4],
        len: usize,
    ) -> bool {
        let Some(kernel) = self.code.gather_four() else { return false };
        // SAFETY: as for `apply`, with the operands that this kernel expects.
        unsafe {
            crate::cpu::run_kernel(
                kernel,
                self.level,
                [a, b, c, d, total].as_ptr(),
                self.params.as_ptr(),
                len,
            )
        };
        true
    }

    /// Copies held results between places that do not overlap.
    #[inline]
    pub unsafe fn copy(&self, from: *const u8, to: *mut u8, len: usize) {
        // SAFETY: the caller's promises.
        unsafe { from.copy_to_nonoverlapping(to, len * self.size) }
    }

    /// Fills `to` with `count` copies of a row of `width` elements of `size` bytes.
    pub unsafe fn repeat(
        &self,
        size: usize,
        row: *const u8,
        [count, width]: [usize; 2],
        to: *mut u8,
    ) {
        let axes = if width == 1 { 1 } else { 2 };
        let (shape, strides) = (&[count, width][..axes], &[0, 1][..axes]);
        let region = Region { start: row.cast_mut(), shape, strides };
        // SAFETY: the caller's promises.
        unsafe { strided::gather(self.level, size, &region, to) }
    }

    /// Replaces each held result in `values` whose flag is zero with its counterpart in `others`.
    pub unsafe fn keep_flagged(&self, values: *mut u8, flags: &[u8], others: *const u8) {
        // SAFETY: the caller's promises.
        unsafe {
            by_size!(self.level, self.size, |T| {
                let values = std::slice::from_raw_parts_mut(values.cast::<T>(), flags.len());
                let others = std::slice::from_raw_parts(others.cast::<T>(), flags.len());
                for ((value, &other), &flag) in values.iter_mut().zip(others).zip(flags) {
                    *value = select_unpredictable(flag != 0, *value, other);
                }
            })
        }
    }
}
