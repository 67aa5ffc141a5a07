//! The CPU executor.
//!
//! Kernels only know contiguous operands of held types. A launch is cut into `parts` for threads and
//! for transposed operands, and each part into `blocks` that pass through the L1 cache.

mod allocation;
mod blocks;
mod bypass;
pub(crate) mod convert;
mod halves;
pub(crate) mod kernel;
pub(crate) mod level;
pub(crate) mod methods;
mod parts;
pub(crate) mod shortcut;
pub(crate) mod strided;
pub(crate) mod threads;
mod transpose;

pub(crate) use self::allocation::{Allocation, try_vec};
pub use self::level::{CpuLevel, cpu_level, set_cpu_level};
pub use self::threads::{num_threads, set_num_threads};

use ufunc_kernel::table;

use crate::launch::Launch;

/// Runs `launch` to its end.
///
/// # Safety
///
/// `launch` meets the conditions of [`Launch`], and its memory is the host's.
pub(crate) unsafe fn execute(launch: &Launch<'_>) {
    let (level, len) = (level::current(), launch.len());
    let threads = threads::worth_using(launch.selected, len);
    let bypasses = bypass::suits(launch);
    // SAFETY: the caller's promise.
    unsafe {
        if threads == 1 && (launch.shape.len() == 1 || len < parts::MIN_TILED_LEN) {
            blocks::run(level, launch, bypasses);
        } else {
            parts::run(level, launch, threads, bypasses);
        }
    }
}

/// # Safety
///
/// As for [`table::Kernel`]. `ufunc!` made the kernel, so it takes no data.
#[inline(always)]
unsafe fn run_kernel(
    kernel: table::Kernel,
    level: table::Level,
    operands: *const *mut u8,
    params: *const table::RawParam,
    len: usize,
) {
    // SAFETY: the caller's conditions are passed on.
    let status =
        unsafe { kernel(&table::Context { level, params, data: std::ptr::null() }, operands, len) };
    debug_assert_eq!(status, table::Status::OK);
}
