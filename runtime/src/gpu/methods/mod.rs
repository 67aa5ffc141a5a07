//! The drivers of the methods: reductions, scans and scatters.

mod fallback;

use super::{Gpu, Refusal};
use crate::error::Result;
use crate::methods::task::{Operation, Task};

impl Gpu {
    /// Starts `task`, or has the CPU do it if this device cannot and the call is not `strict`.
    pub fn execute_method(
        &self,
        operation: &Operation<'_>,
        task: &Task<'_>,
        strict: bool,
    ) -> Result<()> {
        match run(self, operation, task) {
            Ok(()) => Ok(()),
            Err(Refusal::Failed(error)) => Err(error),
            Err(Refusal::Unsupported(reason)) => {
                self.admit_fallback(operation.definition.name, reason, strict)?;
                fallback::run(operation, task)
            }
        }
    }
}

/// A driver that finds the task unsupported has written nothing.
fn run(_: &Gpu, _: &Operation<'_>, _: &Task<'_>) -> Result<(), Refusal> {
    Err(Refusal::Unsupported("there is no driver for this method"))
}
