//! Kernels that only move elements, whose size is the address in [`Context::data`].

use ufunc_kernel::table::{Context, Status};

pub(super) unsafe extern "C-unwind" fn copy(
    context: &Context,
    operands: *const *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the conditions of a kernel.
    unsafe { (*operands).copy_to_nonoverlapping(*operands.add(1), len * context.data.addr()) };
    Status::OK
}

/// Copies past the cache, which spares reading the target's old contents first. The thread calls
/// [`fence`] before another reads them.
pub(super) unsafe extern "C-unwind" fn stream(
    context: &Context,
    operands: *const *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the conditions of a kernel. Every x86-64 processor has the instruction, and the target
    // is aligned for it.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::x86_64::{__m128i, _mm_stream_si128};
            let (from, to, bytes) = (*operands, *operands.add(1), len * context.data.addr());
            if (to.addr() | bytes).is_multiple_of(size_of::<__m128i>()) {
                let (from, to) = (from.cast::<__m128i>(), to.cast::<__m128i>());
                for index in 0..bytes / size_of::<__m128i>() {
                    _mm_stream_si128(to.add(index), from.add(index).read_unaligned());
                }
                return Status::OK;
            }
        }
        copy(context, operands, len)
    }
}

/// Orders this thread's streamed stores before all that it does next.
pub fn fence() {
    // SAFETY: every x86-64 processor has the instruction.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}
