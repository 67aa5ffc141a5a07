//! Reductions of segments. They are one more axis of lines, with a table of their bounds.
//!
//! One pass takes a run of consecutive segments that lie within a binding. A segment that is too long for
//! one workgroup is left out of its run, and reduced on its own.

use std::ops::Range;

use ufunc_plan::DType;
use ufunc_plan::association::BLOCK;
use ufunc_plan::job::{Reduce, Source};

use super::tiling::{Extent, Tiling};
use super::{fold, max_steps, reduce, tree};
use crate::Outcome;
use crate::pass::{Pass, Role};
use crate::recorder::Recorder;

/// Limits the size of a table.
const MAX_SEGMENTS: usize = 1 << 20;

struct Segments<'a> {
    reduction: &'a Reduce,
    pass: Pass<'a>,
    /// The axis that numbers the segments.
    axis: usize,
    /// Its `longest` is the length of the longest segment that a run takes.
    extent: Extent,
}

pub(super) fn run<'a>(
    recorder: &mut Recorder<'_>,
    mut pass: Pass<'a>,
    reduction: &'a Reduce,
) -> Outcome {
    let (count, len) = (reduction.segment_count(), pass.positions());
    let (axis, last) = (pass.insert_parts(count), pass.last_axis());
    pass.with_role_mut(Role::Result).for_each(|result| result.strides.swap(axis, last));

    let bindable = recorder.bindable_positions(&pass);
    let mut extent = Extent::whole(len.div_ceil(count).min(BLOCK));
    extent.longest = bindable.min(match pass.accumulators[0].is_reorderable {
        true => {
            let mut bounded = pass.clone();
            bounded.add_uniform(Role::Bounds, Source::Counter(0), DType::U64).strides[axis] = 1;
            Tiling::new(recorder.gpu, &bounded, extent).longest_segment()
        }
        false => max_steps(recorder.gpu, &pass),
    });
    let segments = Segments { reduction, pass, axis, extent };

    let (mut first, mut reached) = (0, None::<Range<usize>>);
    for index in 0..count {
        let segment = reduction.segment(index, len);
        if segment.len() > extent.longest {
            reduce(recorder, segments.part(index..index + 1, segment))?;
            continue;
        }
        if let Some(so_far) = reached.take() {
            let joined = so_far.start.min(segment.start)..so_far.end.max(segment.end);
            if joined.len() <= bindable && index - first < MAX_SEGMENTS {
                reached = Some(joined);
                continue;
            }
            segments.run_short(recorder, first..index, so_far)?;
        }
        (first, reached) = (index, Some(segment));
    }
    reached.map_or(Ok(()), |reached| segments.run_short(recorder, first..count, reached))
}

impl<'a> Segments<'a> {
    fn part(&self, segments: Range<usize>, positions: Range<usize>) -> Pass<'a> {
        self.pass.slice(self.axis, segments).slice(self.pass.outer, positions)
    }

    /// Reduces the short ones among `segments`, which lie within the positions `reached`.
    fn run_short(
        &self,
        recorder: &mut Recorder<'_>,
        segments: Range<usize>,
        reached: Range<usize>,
    ) -> Outcome {
        let bounds = segments.clone().flat_map(|index| {
            match self.reduction.segment(index, self.pass.positions()) {
                segment if segment.len() > self.extent.longest => [0; 2],
                segment => [segment.start, segment.end].map(|at| (at - reached.start) as u32),
            }
        });
        let (table, _) = recorder.upload(&Vec::from_iter(bounds))?;
        let mut pass = self.part(segments, reached);
        pass.add_uniform(Role::Bounds, Source::Memory(table), DType::U64).strides[self.axis] = 1;
        match pass.accumulators[0].is_reorderable {
            true => tree::run_tiles(recorder, &pass, self.extent),
            false => fold::run_parts(recorder, &pass, self.extent.usual, 0),
        }
    }
}
