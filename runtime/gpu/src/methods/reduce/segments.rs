//! `reduceat`. Segments are one more outer axis, with a table of their bounds.
//!
//! One pass takes a *batch* of consecutive segments that lie within a binding. A segment that is too
//! long for one workgroup is left out of its batch, and reduced on its own.

use std::ops::Range;

use super::tree::{Plan, USUAL_LOADS};
use super::vectors::Loads;
use crate::DType;
use crate::gpu::methods::lines::Start;
use crate::gpu::methods::pieces::Cuts;
use crate::gpu::methods::space::{Role, Space};
use crate::gpu::methods::team::Team;
use crate::gpu::methods::{Driver, Outcome, fold};
use crate::methods::task::Reduction;

/// The most elements that an invocation of a tree gathers. This many keep the segments that need
/// passes of their own rare.
const MAX_SHARE: usize = 1024;

/// Limits the size of a table.
const MAX_BATCH: usize = 1 << 20;

struct Segments<'a> {
    driver: Driver<'a>,
    reduction: &'a Reduction<'a>,
    space: Space,
    /// The outer axis that numbers the segments.
    axis: usize,
    /// `None` for a left fold.
    team: Option<Team>,
    /// The length of the longest segment that a batch takes.
    longest: usize,
}

/// `space` has the reduction's input.
pub(super) fn run(driver: Driver<'_>, mut space: Space, reduction: &Reduction<'_>) -> Outcome {
    let (count, along) = (reduction.segment_count(), space.runs_along_lines());
    let axis = space.insert_parts(count);
    let kept = space.outer().filter(|&other| other != axis);
    space.add(Role::Total, &reduction.output, kept.chain([axis]))?;

    let usual = [space.lines(), space.positions().div_ceil(count)];
    let team =
        driver.operation.is_reorderable().then(|| Team::new(driver, along, usual, USUAL_LOADS));
    let (steps, bindable) = (driver.max_steps(), space.bindable_positions(driver.gpu));
    let longest = team.map_or(steps, |team| team.rows * steps.min(MAX_SHARE)).min(bindable);
    let segments = Segments { driver, reduction, space, axis, team, longest };

    let (mut first, mut reached) = (0, None::<Range<usize>>);
    for index in 0..count {
        let segment = reduction.segment(index);
        if segment.len() > longest {
            super::totals(driver, segments.part(index..index + 1, segment), Start::Nothing)?;
            continue;
        }
        if let Some(so_far) = reached.take() {
            let joined = so_far.start.min(segment.start)..so_far.end.max(segment.end);
            if joined.len() <= bindable && index - first < MAX_BATCH {
                reached = Some(joined);
                continue;
            }
            segments.run_batch(first..index, so_far)?;
        }
        (first, reached) = (index, Some(segment));
    }
    reached.map_or(Ok(()), |reached| segments.run_batch(first..count, reached))
}

impl Segments<'_> {
    /// Some segments, with only some positions, as a space that continues nothing.
    fn part(&self, segments: Range<usize>, positions: Range<usize>) -> Space {
        let inner = self.space.inner().start;
        let mut part = self.space.clone().slice(self.axis, segments).slice(inner, positions);
        part.origin.fill(0);
        part
    }

    /// Reduces the short segments of `batch`, which lie within the positions `reached`.
    fn run_batch(&self, batch: Range<usize>, reached: Range<usize>) -> Outcome {
        let (driver, gpu) = (self.driver, self.driver.gpu);
        let bounds = batch.clone().map(|index| match self.reduction.segment(index) {
            segment if segment.len() > self.longest => [0; 2],
            segment => [segment.start, segment.end].map(|at| (at - reached.start) as u32),
        });
        let bounds: Vec<[u32; 2]> = bounds.collect();
        let mut space = self.part(batch, reached);
        let table = space.add_scratch(gpu, (Role::Bounds, DType::U64), [self.axis].into_iter())?;
        gpu.upload(bytemuck::cast_slice(&bounds), &table)?;

        space.pieces(gpu, Cuts::Never).try_for_each(|mut piece| {
            let Some(team) = self.team else { return fold::run(driver, &piece, Start::Nothing) };
            piece.push_extra(1);
            let plan = Plan { loads: Loads::SINGLE, team, chunk_len: self.longest };
            plan.start(driver, piece, Start::Nothing)
        })
    }
}
