//! The drivers of the methods: reductions, scans and scatters.

use crate::error::Result;
use crate::methods::task::{Operation, Task};

/// Runs `task` to its end.
///
/// # Safety
///
/// Both meet the conditions of [`crate::methods::task`], and their memory is the host's.
pub(crate) unsafe fn execute(operation: &Operation<'_>, _: &Task<'_>) -> Result<()> {
    let (ufunc, device) = (operation.definition.name, "cpu".to_owned());
    Err(crate::Error::Unsupported { ufunc, device, reason: "there is no driver for this method" })
}
