//! Left folds, with one invocation for each line. They serve reductions and scans alike.

use super::lines::{self, Start};
use super::pass::Program;
use super::source::include;
use super::space::Space;
use super::{Driver, Outcome};

/// Folds lines that are no longer than [`Driver::max_steps`], in a space that can be bound.
pub(super) fn run(driver: Driver<'_>, space: &Space, start: Start) -> Outcome {
    let workgroups = space.lines().div_ceil(driver.workgroup_size());
    lines::pass(driver, Program::Fold, space, start).start(workgroups, |shader| {
        lines::define(shader, driver, space, lines::input_dtype(space));
        include(shader, include_str!("fold.wgsl"));
    })
}
