//! Writing a very large output past the cache, which spares reading its old contents first.

use std::iter::zip;
use std::mem::MaybeUninit;

use ufunc_kernel::table::{Kernel, Level, Loop, RawParam};

use crate::launch::{Launch, OnStack};

/// An output of this many bytes would not stay in the cache anyway.
const MIN_OUTPUT: usize = 24 << 20;

/// A costlier kernel does not wait for memory.
const MAX_COST: u32 = 16;

/// The bytes that are computed and stored in turn. With more than the processor can queue, loads
/// would wait for the stores.
const PIECE: usize = 256;
const VECTOR: usize = 16;

#[repr(C, align(64))]
struct Piece([u8; PIECE]);

/// Whether `launch` gains. New memory does not: the system has just brought it into the cache.
pub(super) fn suits(launch: &Launch<'_>) -> bool {
    let [output] = launch.outputs() else { return false };
    cfg!(target_arch = "x86_64")
        && launch.len() * output.dtype.size() >= MIN_OUTPUT
        && !launch.has_new_outputs
        && launch.selected.code.profile().cost <= MAX_COST
        && launch.inputs().iter().all(|input| input.alias.is_none())
}

/// Memory that the next block will gather, and the bytes of it for each element. Asking for it a
/// little at a time overlaps its loads with the kernel's.
pub(super) type Upcoming = (*const u8, usize);

/// Calls `kernel`, which is of `selected` and has one output.
///
/// # Safety
///
/// As for [`Kernel`]. The thread calls [`finish`] before anything reads the output.
pub(super) unsafe fn run(
    kernel: Kernel,
    selected: &Loop,
    level: Level,
    operands: &[*mut u8],
    params: &[RawParam],
    len: usize,
    (mut upcoming, spacing): Upcoming,
) {
    let (output, size) = (selected.inputs.len(), selected.outputs[0].held().size());
    let (mut target, count) = (operands[output], PIECE / size);
    let mut pointers = OnStack::from_iter(operands.iter().copied());
    let steps = OnStack::from_iter(selected.inputs.iter().map(|dtype| dtype.held().size() * count));
    let pieces = if target.addr().is_multiple_of(VECTOR) { len / count } else { 0 };
    let mut piece = MaybeUninit::<Piece>::uninit();
    pointers[output] = piece.as_mut_ptr().cast();
    // SAFETY: the pieces and the rest make up the caller's `len` elements.
    unsafe {
        for _ in 0..pieces {
            crate::cpu::run_kernel(kernel, level, pointers.as_ptr(), params.as_ptr(), count);
            store(pointers[output], target);
            prefetch(upcoming, spacing * count);
            upcoming = upcoming.wrapping_add(spacing * count);
            target = target.add(PIECE);
            zip(&mut *pointers, &steps).for_each(|(input, &step)| *input = input.add(step));
        }
        pointers[output] = target;
        crate::cpu::run_kernel(
            kernel,
            level,
            pointers.as_ptr(),
            params.as_ptr(),
            len - pieces * count,
        );
    }
}

/// # Safety
///
/// Both are valid for a piece, and aligned for a vector.
#[inline(always)]
unsafe fn store(piece: *const u8, target: *mut u8) {
    for offset in (0..PIECE).step_by(VECTOR) {
        // SAFETY: the caller's promise.
        unsafe {
            let (from, to) = (piece.add(offset), target.add(offset));
            #[cfg(target_arch = "x86_64")]
            std::arch::x86_64::_mm_stream_si128(to.cast(), *from.cast());
            #[cfg(not(target_arch = "x86_64"))]
            from.copy_to_nonoverlapping(to, VECTOR);
        }
    }
}

#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), allow(unused_variables))]
fn prefetch(start: *const u8, bytes: usize) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..bytes).step_by(super::allocation::ALIGNMENT) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 processor has the instruction, and it never faults.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(start.wrapping_add(offset).cast()) };
    }
}

/// Orders this thread's stores before all that it does next.
pub(super) fn finish() {
    // SAFETY: every x86-64 processor has the instruction.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}
