//! Giving jobs their axes, and joining a reduction along rows with the jobs that use it row by row.

use std::iter::zip;

use super::graph::Graph;
use super::lower::Draft;
use crate::axes::Domain;
use crate::job::{Operand, Start};
use crate::{Dims, Job};

/// The jobs that a device is given at once. On a GPU they make one shader.
const MAX_JOBS: usize = 8;

pub(super) fn group(graph: &Graph, drafts: Vec<Draft<'_>>) -> Vec<Vec<Job>> {
    let (mut lists, mut rest) = (Vec::new(), &drafts[..]);
    while let [first, ..] = rest {
        let list =
            rows_of(first).map(|rows| by_rows(graph, rest, &rows)).filter(|jobs| jobs.len() > 1);
        let list = list.unwrap_or_else(|| vec![alone(first)]);
        rest = &rest[list.len()..];
        lists.push(list);
    }
    lists
}

fn alone(draft: &Draft<'_>) -> Job {
    let (mut job, operands) = (draft.job.clone(), draft.axes());
    let domain = Domain { shape: &draft.shape, operands: &operands };
    match draft.reducing {
        Some(one) => domain.reduce_into(
            &mut job,
            &one.axes,
            one.lead.all_axes(),
            one.accumulator.is_reorderable,
        ),
        None => domain.merge_into(
            &mut job,
            0..draft.shape.len(),
            Some(operands[draft.job.inputs.len()]),
        ),
    }
    job
}

/// The lengths above 1 of the kept axes, if `draft` reduces rows: if those axes come first, in memory too.
fn rows_of(draft: &Draft<'_>) -> Option<Dims<usize>> {
    let reducing =
        draft.reducing.filter(|reducing| reducing.accumulator.start != Start::Outputs)?;
    let long = (0..draft.shape.len()).filter(|&axis| draft.shape[axis] > 1);
    let (reduced, kept): (Dims<_>, Dims<_>) = long.partition(|axis| reducing.axes.contains(axis));
    let stride = |&axis: &usize| {
        reducing.lead.all_axes().broadcast_stride(axis, draft.shape.len()).unsigned_abs()
    };
    let are_first = kept.last()? < reduced.first()?
        && kept.iter().map(stride).min() > reduced.iter().map(stride).max();
    are_first.then(|| kept.iter().map(|&axis| draft.shape[axis]).collect())
}

/// The first of `drafts`, for as long as each has `rows` and keeps to its own row of what others write.
fn by_rows(graph: &Graph, drafts: &[Draft<'_>], rows: &[usize]) -> Vec<Job> {
    let mut jobs = Vec::<Job>::new();
    for (draft, count) in zip(drafts, 0..MAX_JOBS) {
        let Some(job) = with_rows(draft, rows) else { break };
        let mut earlier = zip(&drafts[..count], &jobs);
        if !earlier.all(|other| {
            keeps_to_rows(graph, other, (draft, &job)) && keeps_to_rows(graph, (draft, &job), other)
        }) {
            break;
        }
        jobs.push(job);
    }
    // Axes merge only where they do in every job.
    for axis in (1..rows.len()).rev() {
        let continues = |job: &Job| {
            job.operands().all(|one| {
                Some(one.strides[axis - 1])
                    == one.strides[axis].checked_mul(job.shape[axis] as isize)
            })
        };
        if jobs.iter().all(continues) {
            for job in &mut jobs {
                job.shape[axis - 1] *= job.shape.remove(axis);
                job.operands_mut().for_each(|operand| _ = operand.strides.remove(axis - 1));
                job.outer -= 1;
            }
        }
    }
    jobs
}

/// The job with one line for each of `rows`, if those are its leading axes.
fn with_rows(draft: &Draft<'_>, rows: &[usize]) -> Option<Job> {
    let long = Dims::from_iter((0..draft.shape.len()).filter(|&axis| draft.shape[axis] > 1));
    let (leading, trailing) = long.split_at_checked(rows.len())?;
    let suits = match draft.reducing {
        Some(_) => rows_of(draft).is_some_and(|own| *own == *rows),
        None => leading.iter().map(|&axis| draft.shape[axis]).eq(rows.iter().copied()),
    };
    if !suits {
        return None;
    }
    let (mut job, operands) = (draft.job.clone(), draft.axes());
    let domain = Domain { shape: &draft.shape, operands: &operands };
    leading.iter().for_each(|&axis| domain.keep_in(&mut job, axis));
    job.outer = rows.len();
    let lead = match draft.reducing {
        Some(reducing) => {
            Some(reducing.lead.all_axes()).filter(|_| reducing.accumulator.is_reorderable)
        }
        None => Some(operands[job.inputs.len()]),
    };
    domain.merge_into(&mut job, trailing.iter().copied(), lead);
    Some(job)
}

/// Whether each line of `other` reaches only what the same line of `writer` writes, if anything.
fn keeps_to_rows(
    graph: &Graph,
    (written, writer): (&Draft<'_>, &Job),
    (draft, other): (&Draft<'_>, &Job),
) -> bool {
    let outer = writer.outer;
    zip(&writer.outputs, &written.layouts[writer.inputs.len()..]).all(|(output, output_layout)| {
        let own = output.slot().expect("an output is in memory");
        let overlaps =
            |slot, dtype, layout: &_| match (graph.buffers.get(own), graph.buffers.get(slot)) {
                (Some(_), Some(_)) => graph
                    .extent(own, output.dtype, output_layout)
                    .may_overlap(&graph.extent(slot, dtype, layout)),
                _ => slot == own,
            };
        let is_same_row = |operand: &Operand| {
            let is_first_only = operand.strides[outer..].iter().all(|&stride| stride == 0)
                && operand.core.is_empty();
            let is_alike = (&other.shape, &operand.strides, &operand.core)
                == (&writer.shape, &output.strides, &output.core);
            (operand.source, operand.offset, operand.dtype)
                == (output.source, output.offset, output.dtype)
                && operand.strides[..outer] == output.strides[..outer]
                && (is_first_only || is_alike)
        };
        let mut keeps = zip(other.operands(), &draft.layouts).all(|(operand, layout)| {
            is_same_row(operand)
                || !operand.slot().is_some_and(|slot| overlaps(slot, operand.dtype, layout))
        });
        draft.for_each_read(|input, slot, dtype, layout| {
            keeps &= input.is_some() || !overlaps(slot, dtype, layout)
        });
        keeps
    })
}
