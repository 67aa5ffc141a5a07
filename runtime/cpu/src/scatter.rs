//! The scatter sink, which keeps the order of the indices.
//!
//! A cheap loop has a kernel that updates one element after another. For any other function, updates
//! of distinct elements cannot see each other, so a run of them is gathered for one call.

use std::iter::zip;
use std::ops::Range;
use std::slice::from_ref;

use ufunc_plan::casting::is_signed;
use ufunc_plan::job::{Index, Scatter};
use ufunc_plan::{DType, Job};

use crate::Outcome;
use crate::matrix::{Axes, Matrix, Tile, chunks};
use crate::raw::program::{Builder, Nodes, Program, Results};
use crate::raw::{Block, Host, Scratch, Sequential, View};
use crate::stage::{Blocks, Reader, Values};

/// The most updates that are loaded at once.
const UPDATES: usize = 1024;

/// `None`, with nothing written, if an index is out of range.
pub fn run(host: Host<'_>, job: &Job, scatter: &Scatter) -> Option<Outcome> {
    host.with_scratch(|scratch| {
        let matrix = Matrix::new(&job.shape, job.outer);
        let reader = |index| Indices::new(scratch, index, &matrix);
        let indices = Vec::from_iter(scatter.indices.iter().map(reader));
        let mut blocks = chunks(matrix.whole().rows, UPDATES);
        let are_in_range = scatter.is_in_range
            || blocks.all(|lines| indices.iter().all(|indices| indices.are_in_range(&lines)));
        are_in_range.then(|| update_all(scratch, job, scatter, &matrix, &indices))
    })
}

fn update_all<'s>(
    scratch: &'s Scratch<'s>,
    job: &'s Job,
    scatter: &Scatter,
    matrix: &Matrix<'s>,
    indices: &[Indices<'s>],
) -> Outcome {
    let (output, whole) = (&job.outputs[0], matrix.whole());
    let (target, origin) = View::reach(scratch, output, &job.shape, scatter);
    let (values, mut updater) =
        (Reader::new(scratch, job, matrix), Updater::new(scratch, job, scatter));
    let slice = Axes::new(job.position_shape(), &output.strides[job.outer..]);
    let (mut starts, mut offsets) = (Vec::new(), Vec::new());
    for positions in chunks(whole.columns, UPDATES) {
        let pattern = Vec::from_iter(positions.clone().map(|position| slice.offset(position)));
        for lines in chunks(whole.rows.clone(), UPDATES / positions.len()) {
            starts.clear();
            starts.resize(lines.len(), origin);
            indices.iter().for_each(|indices| indices.add_offsets(&lines, &mut starts));
            if pattern != [0] {
                offsets.clear();
                for start in &starts {
                    offsets.extend(pattern.iter().map(|&offset| start.wrapping_add_signed(offset)));
                }
            }
            let offsets = if pattern == [0] { &starts } else { &offsets };
            updater.run(target, &starts, offsets, *values.load(&Tile::new(&lines, &positions))?)?;
        }
    }
    Ok(())
}

struct Indices<'s> {
    index: &'s Index,
    reader: Reader<'s>,
}

impl<'s> Indices<'s> {
    fn new(scratch: &'s Scratch<'s>, index: &'s Index, matrix: &Matrix<'s>) -> Self {
        Indices {
            index,
            reader: Reader::plain(scratch, from_ref(&index.operand), &[DType::I64], matrix),
        }
    }

    /// Calls `work`, vectorised, with the indices of `lines`.
    #[inline(always)]
    fn with<R>(&self, lines: &Range<usize>, work: impl FnOnce(Block<'_>) -> R) -> R {
        let indices =
            self.reader.load(&Tile::new(lines, &(0..1))).expect("a cast has no assertions");
        let block = indices.part(0);
        block.level().vectorised(
            #[inline(always)]
            move || work(block),
        )
    }

    fn are_in_range(&self, lines: &Range<usize>) -> bool {
        let end = self.index.len as i64;
        // A `u64` that has wrapped is negative.
        let lowest = if is_signed(self.index.operand.dtype) { -end } else { 0 };
        self.with(
            lines,
            #[inline(always)]
            move |indices| {
                indices
                    .read::<i64>()
                    .fold(true, |all, index| all & (lowest <= index) & (index < end))
            },
        )
    }

    /// Moves each of `offsets` to where the index of its line says.
    fn add_offsets(&self, lines: &Range<usize>, offsets: &mut [usize]) {
        let Index { len, stride, .. } = *self.index;
        self.with(
            lines,
            #[inline(always)]
            move |indices| {
                for (offset, index) in zip(offsets, indices.read::<i64>()) {
                    let position = if index < 0 { index + len as i64 } else { index };
                    // It was checked, but foreign code may have changed it since.
                    *offset = offset
                        .wrapping_add_signed((position as usize).min(len - 1) as isize * stride);
                }
            },
        );
    }
}

enum Updater<'s> {
    Sequential(Sequential<'s>),
    /// From old elements and values to new elements, with a block for the old and one for the new.
    Runs(Program<'s>, [Block<'s>; 2], Box<Runs>),
}

impl<'s> Updater<'s> {
    fn new(scratch: &'s Scratch<'s>, job: &Job, scatter: &Scatter) -> Self {
        let (stored, function) = (job.outputs[0].dtype, &scatter.update.function);
        let (inputs, result) = (function.inputs(), function.outputs()[0]);
        if [inputs[0], result, stored.held()] == [stored; 3]
            && let Some(kernel) = Sequential::new(scratch, &scatter.update)
        {
            return Updater::Sequential(kernel);
        }
        let (builder, mut results) = (&mut Builder::new(scratch), Nodes::new());
        let old = builder.input(stored.size(), None);
        let mut nodes = builder.held_inputs(inputs[1..].iter().copied());
        nodes.insert(0, builder.load(old, stored, inputs[0]));
        builder.apply(&scatter.update, &nodes, &mut results);
        let new = builder.store(results[0], result, stored);
        let len = job.len().min(UPDATES);
        let blocks = [(); 2].map(|()| scratch.block(stored.size(), len));
        let runs = Box::new(Runs { marks: [0; _], mark: 0 });
        Updater::Runs(builder.link(&mut [new], Results::Written, len), blocks, runs)
    }

    /// Updates `target` at each of `offsets`, which are equal slices that begin at `starts`.
    fn run(
        &mut self,
        target: Block<'s>,
        mut starts: &[usize],
        offsets: &[usize],
        values: Values<'s>,
    ) -> Outcome {
        let (program, [old, new], runs) = match self {
            Updater::Sequential(kernel) => return kernel.scatter(offsets, values.part(0), target),
            Updater::Runs(program, blocks, runs) => (program, *blocks, runs),
        };
        let (slice, mut done) = (offsets.len() / starts.len(), 0);
        while !starts.is_empty() {
            // Slices that start apart share no element.
            let count = runs.next_len(starts);
            let run = done..done + count * slice;
            old.take(target, &offsets[run.clone()]);
            let mut blocks = Blocks::new();
            blocks.push(old);
            values.slice(run.clone()).parts().for_each(|part| blocks.push(part));
            blocks.push(new);
            program.run(run.len(), &blocks)?;
            target.put(&offsets[run.clone()], new);
            (starts, done) = (&starts[count..], run.end);
        }
        Ok(())
    }
}

/// Finds runs of distinct offsets, by marking a hash of each. A collision only ends a run early.
struct Runs {
    marks: [u16; 1 << Runs::BITS],
    mark: u16,
}

impl Runs {
    const BITS: u32 = 12;

    /// The length of a run, never zero, at the start of `offsets`.
    #[inline]
    fn next_len(&mut self, offsets: &[usize]) -> usize {
        /// 2^64 over the golden ratio, which spreads evenly spaced numbers evenly.
        const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;
        self.mark = self.mark.wrapping_add(1);
        let repeats = |&offset: &usize| {
            let hash = (offset as u64).wrapping_mul(SPREAD) >> (u64::BITS - Runs::BITS);
            std::mem::replace(&mut self.marks[hash as usize], self.mark) == self.mark
        };
        offsets.iter().position(repeats).map_or(offsets.len(), |len| len.max(1))
    }
}
