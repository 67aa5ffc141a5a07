//! The short segments of a vector, folded side by side.
//!
//! A batch is sorted by falling length, so that those with elements left are always its first few.

use std::ops::Range;

use super::Plan;
use crate::cpu::methods::cells::Cells;
use crate::cpu::methods::workspace::Workspace;
use crate::methods::task::Reduction;

pub(super) const BATCH: usize = 512;
/// Fewer segments are quicker one by one.
pub(super) const MIN_SEGMENTS: usize = 16;
/// So are longer ones.
const MAX_LEN: usize = 96;

pub(super) struct Ragged<'a> {
    reduction: &'a Reduction<'a>,
    input: Cells,
    output: Cells,
    buffers: [*mut u8; Ragged::BUFFERS],
}

impl<'a> Ragged<'a> {
    pub const BUFFERS: usize = 3;

    pub fn new(plan: &Plan<'a>, workspace: &mut Workspace<'_>) -> Self {
        let (reduction, dtype) = (plan.reduction, plan.reduction.output.dtype);
        Ragged {
            reduction,
            input: Cells::input(&reduction.input, dtype),
            output: Cells::output(&reduction.output, dtype),
            buffers: std::array::from_fn(|_| workspace.take()),
        }
    }

    /// Reduces the short ones among `segments`, and passes the others to `reduce_long`.
    pub unsafe fn reduce(
        &self,
        workspace: &mut Workspace<'_>,
        segments: Range<usize>,
        mut reduce_long: impl FnMut(&mut Workspace<'_>, usize),
    ) {
        let Reduction { input, output, .. } = self.reduction;
        let (step, spacing) = (input.strides()[1], output.strides()[1]);
        let (mut sources, mut targets) = ([0; BATCH], [0; BATCH]);
        for first in segments.clone().step_by(BATCH) {
            let batch = (first..segments.end.min(first + BATCH))
                .map(|index| (index, self.reduction.segment(index)));
            // This counts the short segments of each length, then those that are longer than it.
            let mut longer = [0; MAX_LEN + 1];
            for (index, steps) in batch.clone() {
                match longer.get_mut(steps.len()) {
                    Some(count) => *count += 1,
                    None => reduce_long(workspace, index),
                }
            }
            longer.iter_mut().rev().fold(0, |sum, count| sum + std::mem::replace(count, sum));
            let mut places = longer;
            for (index, steps) in batch {
                let Some(place) = places.get_mut(steps.len()) else { continue };
                (sources[*place], targets[*place]) =
                    (steps.start as isize * step, index as isize * spacing);
                *place += 1;
            }
            // SAFETY: the first `longer[n]` segments have an element `n`.
            unsafe { self.fold(workspace, &sources, &targets[..longer[0]], &longer[1..]) };
        }
    }

    /// `active` has the number of segments at each step but the first.
    unsafe fn fold(
        &self,
        workspace: &Workspace<'_>,
        sources: &[isize],
        targets: &[isize],
        active: &[usize],
    ) {
        let [results, row, spare] = self.buffers;
        let mut input = self.input;
        if targets.is_empty() {
            return;
        }
        // SAFETY: the caller's promises, and the buffers hold a batch.
        unsafe {
            input.load(workspace, &sources[..targets.len()], [results, spare]);
            for &count in active.iter().take_while(|&&count| count > 0) {
                input = input.shifted(self.reduction.input.strides()[1]);
                input.load(workspace, &sources[..count], [row, spare]);
                if !workspace.try_update(results, row, count) {
                    workspace.apply([results, row, spare], count);
                    workspace.copy(spare, results, count);
                }
            }
            self.output.store(workspace, targets, [results, spare]);
        }
    }
}
