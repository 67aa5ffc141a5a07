//! Plain reductions of up to a block, which a cheap loop's kernels do where the elements lie. Setting up
//! a [`Reducer`](super::Reducer) would take longer than a small one's work.

use std::ops::Range;

use ufunc_plan::association::{BLOCK, LANES};
use ufunc_plan::job::{Reduce, Start};
use ufunc_plan::{DType, Function, Job};

use crate::matrix::{Matrix, Tile, chunks};
use crate::raw::{Block, Scratch, Sequential, View};
use crate::{Outcome, tiling};

/// A kernel call for fewer elements costs more than moving them side by side.
const MIN_CALL: usize = 48;

/// The most results that are stored at once.
const BATCH: usize = 256;

/// The most elements whose rows are combined one call at a time.
const MAX_ACROSS: usize = 1 << 15;

/// What is contiguous.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// Each line.
    Along,
    /// The lines at each position.
    Across,
}

/// `None` unless [`run`] suits `job`.
pub fn direction(job: &Job, reduce: &Reduce) -> Option<Direction> {
    let ([only], [input], [output]) = (&reduce.accumulators[..], &job.inputs[..], &job.outputs[..])
    else {
        return None;
    };
    let (Function::Loop(_, selected), &[len]) = (&only.combine.function, job.position_shape())
    else {
        return None;
    };
    let (dtype, count) = (only.state()[0], reduce.segment_count());
    let is_plain = only.is_reorderable
        && selected.code.column_totals().is_some()
        && only.finish.is_none()
        && job.mask.is_none()
        && job.map.function.is_identity()
        && input.slot().is_some()
        && [input.dtype, output.dtype, dtype.held()] == [dtype; 3]
        && dtype != DType::Bool;
    if !is_plain || (0..count).any(|index| reduce.segment(index, len).len() > BLOCK) {
        return None;
    }
    match (&job.shape[..], &input.strides[..]) {
        (_, [.., 1]) if len >= MIN_CALL * count || job.len() == len && count == 1 => {
            Some(Direction::Along)
        }
        (&[MIN_CALL..=BATCH, _], [1, _])
            if reduce.segments.is_none() && job.len() <= MAX_ACROSS =>
        {
            Some(Direction::Across)
        }
        _ => None,
    }
}

/// Reduces `segments` of `lines`, and stores their results.
pub fn run<'s>(
    scratch: &'s Scratch<'s>,
    (job, reduce, direction): (&'s Job, &'s Reduce, Direction),
    lines: Range<usize>,
    segments: Range<usize>,
) -> Outcome {
    let (accumulator, len) = (&reduce.accumulators[0], job.shape[job.outer]);
    let kernels = Sequential::new(scratch, &accumulator.combine).expect("the loop is cheap");
    let input = View::new(scratch, &job.inputs[0], &tiling::matrix(job), false);
    let output = View::new(scratch, &job.outputs[0], &results(scratch, job, reduce), true);
    let elements = |rows: Range<usize>, columns: &Range<usize>| {
        input.direct(&Tile::new(&rows, columns)).expect("the elements are contiguous")
    };
    let room = BATCH.min(lines.len().max(segments.len()));
    let [totals, starts, finished] = [(); 3].map(|()| scratch.block(input.size, room));
    let store = |mut totals: Block<'s>, tile: &Tile| {
        if let Start::State(start) = &accumulator.start {
            let [starts, finished] = [starts, finished].map(|block| block.slice(0..tile.len()));
            starts.fill(scratch.constant(start[0], input.size));
            kernels.combine(starts, totals, finished)?;
            totals = finished;
        }
        output.scatter(totals, tile, None);
        Ok(())
    };

    if direction == Direction::Across {
        let spare = scratch.block(input.size, 2 * lines.len() * (len.ilog2() as usize + 2));
        let total = tree(&kernels, 0..len.min(LANES), spare, &|lane, spare| {
            tree(&kernels, 0..(len - lane).div_ceil(LANES), spare, &|round, _| {
                Ok(elements(round * LANES + lane..round * LANES + lane + 1, &lines))
            })
        })?;
        return store(total, &Tile::new(&segments, &lines));
    }
    // A batch is some segments of one line, or one segment of some lines.
    let width = if segments.len() > 1 { 1 } else { BATCH };
    for lines in chunks(lines, width) {
        for segments in chunks(segments.clone(), BATCH) {
            let tile = Tile::new(&segments, &lines);
            let all = segments.flat_map(|segment| lines.clone().map(move |line| (segment, line)));
            for (index, (segment, line)) in all.enumerate() {
                let elements = elements(reduce.segment(segment, len), &(line..line + 1));
                kernels.column_totals(elements, totals.slice(index..index + 1))?;
            }
            store(totals.slice(0..tile.len()), &tile)?;
        }
    }
    Ok(())
}

/// The outputs of `job`, with a row for each segment.
pub fn results<'s>(scratch: &'s Scratch<'s>, job: &Job, reduce: &Reduce) -> Matrix<'s> {
    let shape = scratch.collect(job.shape.iter().copied());
    shape[job.outer..].fill(1);
    shape[job.shape.len() - 1] = reduce.segment_count();
    Matrix::new(shape, job.outer).transposed()
}

/// Combines pairwise the rows that `row` gives. Each level of the tree takes two rows of `spare`, and a
/// result is an operand's own row or one of the first two.
fn tree<'s>(
    kernels: &Sequential<'s>,
    range: Range<usize>,
    spare: Block<'s>,
    row: &impl Fn(usize, Block<'s>) -> Outcome<Block<'s>>,
) -> Outcome<Block<'s>> {
    if range.len() == 1 {
        return row(range.start, spare);
    }
    let middle = range.start + range.len().next_power_of_two() / 2;
    let left = tree(kernels, range.start..middle, spare, row)?;
    let width = left.len();
    let right = tree(kernels, middle..range.end, spare.slice(2 * width..spare.len()), row)?;
    let free = if left.starts_with(spare) { width } else { 0 };
    let total = spare.slice(free..free + width);
    kernels.combine(left, right, total).map(|()| total)
}
