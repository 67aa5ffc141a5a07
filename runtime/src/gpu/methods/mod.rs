//! The drivers of the methods: reductions, scans and scatters.
//!
//! Each describes its arrays as a [`space`] of lines, cuts that into [`pieces`] that the device can
//! bind, and runs a [`pass`] or several over each. A pass's shader is a fixed text, the `.wgsl` file
//! beside its driver, after the declarations that [`source`] writes for the arrays and the loop.

mod fallback;
mod fold;
mod lines;
mod pass;
mod pieces;
mod reduce;
mod scan;
mod scatter;
mod source;
mod space;
mod team;

use ufunc_kernel::table::Fragment;

pub(super) use self::pass::Variant;
use super::{Gpu, Refusal};
use crate::DType;
use crate::error::Result;
use crate::methods::task::{Operation, Task};

/// The most elements that an invocation visits in one dispatch. Mesa's software driver ends all of a
/// shader's loops after 65,535 iterations, and a display's watchdog ends a long dispatch.
const MAX_STEPS: usize = 1 << 14;

/// The same on a software driver, if the body has loops of its own, which share that allowance.
const MAX_STEPS_AROUND_LOOPS: usize = 64;

type Outcome<T = ()> = Result<T, Refusal>;

/// A function, and the device that is to apply it.
#[derive(Clone, Copy)]
struct Driver<'a> {
    gpu: &'a Gpu,
    operation: &'a Operation<'a>,
}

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
fn run(gpu: &Gpu, operation: &Operation<'_>, task: &Task<'_>) -> Outcome {
    let driver = Driver { gpu, operation };
    driver.check_resources(task)?;
    match task {
        Task::Reduce(reduction) => reduce::run(driver, reduction),
        Task::Scan(scan) => scan::run(driver, scan),
        Task::Scatter(scatter) => scatter::run(driver, scatter),
    }
}

impl Driver<'_> {
    /// The dtype of partial results.
    fn held(self) -> DType {
        self.operation.selected.outputs[0].held()
    }

    fn workgroup_size(self) -> usize {
        self.gpu.dialect.workgroup_size as usize
    }

    fn workgroup_memory(self) -> usize {
        self.gpu.limits.max_compute_workgroup_storage_size as usize
    }

    fn max_steps(self) -> usize {
        let is_limited =
            self.gpu.dialect.software && has_loops(self.operation.selected.code.fragment());
        if is_limited { MAX_STEPS_AROUND_LOOPS } else { MAX_STEPS }
    }

    /// Refuses at once what one pass of the task might be refused for after another has written.
    fn check_resources(self, task: &Task<'_>) -> Outcome {
        let arrays = match task {
            Task::Reduce(reduction) if reduction.mask.is_some() => 4,
            Task::Reduce(_) | Task::Scan(_) => 3,
            // All of its passes that write have the same bindings.
            Task::Scatter(_) => 0,
        };
        let tables = self.operation.definition.params.iter().filter(|param| param.is_table).count();
        // One more reports loops that were cut short.
        if arrays + tables + 1 > self.gpu.limits.max_storage_buffers_per_shader_stage as usize {
            Err(Refusal::Unsupported("it cannot bind so many arrays"))
        } else if self.workgroup_size() * team::MAX_SEAT_BYTES > self.workgroup_memory() {
            Err(Refusal::Unsupported("it has too little workgroup memory"))
        } else {
            Ok(())
        }
    }
}

fn has_loops(fragment: &Fragment) -> bool {
    fragment.primitives.contains(&"loop_ended") || fragment.callees.iter().copied().any(has_loops)
}
