//! The drivers of the methods: reductions, scans and scatters.
//!
//! They have only a loop's contiguous kernel to work with, so each arranges for many independent
//! operations to lie side by side. `tiling` cuts an array into `boxes` that fit the cache, a `window`
//! brings a box into a buffer of the `workspace`, and the kernel combines whole rows of it.
//!
//! Every `unsafe fn` here requires the conditions of [`crate::methods::task`], with host memory, and
//! that the pointers it is given are aligned and valid for the elements named.

mod boxes;
mod cells;
mod reduce;
mod scan;
mod scatter;
mod tiling;
mod window;
mod workspace;

use crate::error::Result;
use crate::methods::task::{Operation, Task};

/// Runs `task` to its end.
///
/// # Safety
///
/// Both meet the conditions of [`crate::methods::task`], and their memory is the host's.
pub(crate) unsafe fn execute(operation: &Operation<'_>, task: &Task<'_>) -> Result<()> {
    // SAFETY: the caller's promise.
    unsafe {
        match task {
            Task::Reduce(reduction) => reduce::run(operation, reduction),
            Task::Scan(scan) => scan::run(operation, scan),
            Task::Scatter(scatter) => scatter::run(operation, scatter),
        }
    }
}
