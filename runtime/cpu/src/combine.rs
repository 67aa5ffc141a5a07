//! Combining rows of states with the functions of a job's accumulators.
//!
//! Several accumulators act as one, whose state has the parts of them all. A *row* is `width`
//! consecutive states, and the last of some rows may be shorter: what it lacks is absent.

use std::cell::OnceCell;
use std::iter::zip;
use std::ops::Range;

use ufunc_plan::Job;
use ufunc_plan::association::{BLOCK, LANES};
use ufunc_plan::job::Accumulator;

use crate::Outcome;
use crate::raw::program::{Builder, Nodes, Program, Results};
use crate::raw::{Scratch, Sequential};
use crate::stage::{Blocks, Buffer, Guard, Pool, Values, count_selected, has_absent_elements};

/// A kernel call costs about as much as combining this many states.
const CALL: usize = 24;

/// Rows of states, and the number of states from the start of one row to the next.
pub type Rows<'s> = (Values<'s>, usize);

pub struct Combiner<'s> {
    scratch: &'s Scratch<'s>,
    accumulators: &'s [Accumulator],
    /// Buffers of states.
    pub pool: Pool<'s>,
    /// Combines two states.
    two: Program<'s>,
    /// Combines eight states pairwise, if there are kernels for that.
    eight: OnceCell<Option<Program<'s>>>,
    sequential: Option<Sequential<'s>>,
    /// If states can be absent; see [`has_absent_elements`].
    guard: Option<Guard<'s>>,
}

impl<'s> Combiner<'s> {
    pub fn new(scratch: &'s Scratch<'s>, job: &'s Job) -> Self {
        let (accumulators, has_flags) = (job.sink.accumulators(), has_absent_elements(job));
        let (builder, mut results) = (&mut Builder::new(scratch), Nodes::new());
        let states = builder.held_inputs(accumulators.iter().flat_map(Accumulator::state).copied());
        let elements =
            builder.held_inputs(accumulators.iter().flat_map(Accumulator::element).copied());
        let (mut left, mut right) = (states.iter(), elements.iter());
        for one in accumulators {
            let both = left
                .by_ref()
                .take(one.state().len())
                .chain(right.by_ref().take(one.element().len()));
            builder.apply(&one.combine, &Nodes::from_iter(both.copied()), &mut results);
        }
        let two = builder.link(&mut results, Results::Written, job.len());
        let sizes = two.sizes().take(states.len()).chain(has_flags.then_some(1));
        let first = &accumulators[0].combine;
        Combiner {
            scratch,
            accumulators,
            pool: Pool::new(scratch, scratch.list(states.len() + 1, sizes)),
            eight: OnceCell::new(),
            sequential: (accumulators.len() == 1 && !has_flags)
                .then(|| Sequential::new(scratch, first))
                .flatten(),
            guard: has_flags.then(|| Guard::new(scratch, &two, first.function.profile())),
            two,
        }
    }

    /// Writes `count` rows of `width` to `results`, each from a row of `left` and one of `right`. They
    /// run in order, so `left` may be the row of results before.
    #[inline]
    pub fn rows(
        &self,
        [count, width]: [usize; 2],
        left: Rows<'s>,
        right: Rows<'s>,
        results: Rows<'s>,
    ) -> Outcome {
        if count == 0 || width == 0 {
            return Ok(());
        }
        if let Some(guard) = &self.guard {
            let row = |(values, pitch): Rows<'s>, row: usize| {
                values.slice(row * pitch..row * pitch + width)
            };
            return (0..count).try_for_each(|index| {
                self.present(guard, [left, right, results].map(|rows| row(rows, index)))
            });
        }
        let mut invocation = self.two.on_rows(count, width);
        for (values, pitch) in [left, right, results] {
            values.parts().for_each(|part| invocation.bind(part, pitch));
        }
        invocation.run()
    }

    /// One row of states that may be absent.
    fn present(&self, guard: &Guard<'s>, rows: [Values<'s>; 3]) -> Outcome {
        let [(has_left, left), (has_right, right), (flags, results)] = rows.map(Values::split_last);
        flags.copy_from(has_left);
        flags.keep(has_right, has_right);
        let count = count_selected(flags);
        let blocks = Blocks::from_iter([left, right, results].into_iter().flat_map(Values::parts));
        guard.run(&self.two, &blocks, flags, count)?;
        if count < flags.len() {
            // The left state of a fold is never absent, and may not be of its element's type.
            if self.accumulators[0].is_reorderable {
                zip(results.parts(), right.parts())
                    .for_each(|(result, right)| result.keep(has_left, right));
            }
            zip(results.parts(), left.parts())
                .for_each(|(result, left)| result.keep(has_right, left));
            flags.copy_from(has_left);
            flags.keep(has_left, has_right);
        }
        Ok(())
    }

    /// Combines two rows, of which `right` may be the shorter.
    #[inline]
    pub fn merge(&self, left: Values<'s>, right: Values<'s>) -> Outcome<Buffer<'s>> {
        let results = self.pool.take(left.len());
        self.merge_into(left, right, *results).map(|()| results)
    }

    #[inline]
    pub fn merge_into(&self, left: Values<'s>, right: Values<'s>, results: Values<'s>) -> Outcome {
        if right.len() < left.len() {
            results.skip(right.len()).copy_from(left.skip(right.len()));
        }
        self.rows([1, right.len()], (left, 0), (right, 0), (results, 0))
    }

    /// Writes the running totals of the whole rows of `elements`, going on from the row `start`.
    pub fn scan(
        &self,
        start: Option<Values<'s>>,
        elements: Values<'s>,
        width: usize,
        totals: Values<'s>,
    ) -> Outcome {
        let first = elements.slice(0..width);
        match start {
            Some(start) => self.rows([1, width], (start, 0), (first, 0), (totals, 0))?,
            None => totals.copy_from(first),
        }
        let (elements, rest) = (elements.skip(width), totals.slice(width..elements.len()));
        match &self.sequential {
            _ if elements.len() == 0 => Ok(()),
            Some(kernel) if width == 1 => {
                kernel.scan(totals.part(0).slice(0..1), elements.part(0), rest.part(0))
            }
            _ => self.rows(
                [elements.len() / width, width],
                (totals, width),
                (elements, width),
                (rest, width),
            ),
        }
    }

    /// Combines pairwise the rows that `row` gives for `range`. None is longer than the one before.
    pub fn tree(
        &self,
        range: Range<usize>,
        row: &mut dyn FnMut(usize) -> Outcome<Buffer<'s>>,
    ) -> Outcome<Buffer<'s>> {
        let first = range.start;
        if range.len() == 1 {
            return row(first);
        }
        if range.len() == 8
            && let Some(eight) = self.eight()
        {
            let mut next = |index| row(first + index);
            let rows =
                [next(0)?, next(1)?, next(2)?, next(3)?, next(4)?, next(5)?, next(6)?, next(7)?];
            let (results, shortest) = (self.pool.take(rows[0].len()), rows[7].len());
            Self::run_eight(eight, [1, shortest], rows.each_ref().map(|row| **row), 0, *results)?;
            if shortest < results.len() {
                let longer = rows.iter().take_while(|row| row.len() > shortest).count();
                let rest = self.tree(0..longer, &mut |index| {
                    Ok(self.pool.take_copy(rows[index].skip(shortest)))
                })?;
                results.skip(shortest).copy_from(*rest);
            }
            return Ok(results);
        }
        let middle = first + range.len().next_power_of_two() / 2;
        let left = self.tree(first..middle, row)?;
        self.merge(*left, *self.tree(middle..range.end, row)?)
    }

    /// The kernel that finds the totals of a block's columns in one call, if there is one.
    #[inline]
    pub fn along_line(&self) -> Option<&Sequential<'s>> {
        self.sequential.as_ref().filter(|kernels| kernels.is_reorderable())
    }

    /// Combines the rows of `values` pairwise until only `left` states remain: one row, or one row for
    /// each group of a power of two of them.
    pub fn pairwise(
        &self,
        mut values: Buffer<'s>,
        width: usize,
        left: usize,
    ) -> Outcome<Buffer<'s>> {
        let is_row = [width, left] == [1, 1] && values.len() <= LANES;
        let is_block = [width, left] == [LANES; 2] && values.len() <= BLOCK;
        if let Some(kernels) =
            self.along_line().filter(|_| values.len() > left && (is_row || is_block))
        {
            let totals = self.pool.take(left);
            return kernels.column_totals(values.part(0), totals.part(0)).map(|()| totals);
        }
        while values.len() > left {
            let eight = if values.len() >= 8 * left { self.eight() } else { None };
            let factor = if eight.is_some() { 8 } else { 2 };
            let groups = values.len() / (factor * width);
            let (done, rest) = (groups * width, values.len() - groups * factor * width);
            let results = self.pool.take(done + rest.min(width));
            // Short rows are first rearranged, so that one call covers every group.
            let is_short = groups > 1 && (width < CALL * self.two.calls() || self.guard.is_some());
            let arranged = is_short.then(|| self.pool.take(factor * done));
            let (source, shape, step) = match &arranged {
                Some(arranged) => {
                    arranged.copy_strided(
                        *values,
                        &[[factor, width, done], [groups, factor * width, width], [width, 1, 1]],
                    );
                    (**arranged, [1, done], done)
                }
                None => (*values, [groups, width], width),
            };
            let pitch = factor * width;
            match eight {
                Some(eight) => Self::run_eight(
                    eight,
                    shape,
                    std::array::from_fn(|row| source.skip(row * step)),
                    pitch,
                    *results,
                )?,
                None => self.rows(
                    shape,
                    (source, pitch),
                    (source.skip(step), pitch),
                    (*results, width),
                )?,
            }
            let (tail, target) = (values.last(rest), results.skip(done));
            match rest.div_ceil(width) {
                0 => {}
                1 => target.copy_from(*tail),
                2 => self.merge_into(tail.slice(0..width), tail.skip(width), target)?,
                _ => target.copy_from(*self.pairwise(tail, width, width)?),
            }
            values = results;
        }
        Ok(values)
    }

    #[inline]
    fn run_eight(
        eight: &Program<'s>,
        [count, width]: [usize; 2],
        rows: [Values<'s>; 8],
        pitch: usize,
        results: Values<'s>,
    ) -> Outcome {
        let mut invocation = eight.on_rows(count, width);
        for part in 0..results.parts().len() {
            rows.iter().for_each(|row| invocation.bind(row.part(part), pitch));
        }
        results.parts().for_each(|part| invocation.bind(part, width));
        invocation.run()
    }

    #[inline]
    fn eight(&self) -> Option<&Program<'s>> {
        let build = || {
            let (builder, mut results) = (&mut Builder::new(self.scratch), Nodes::new());
            let all = self.guard.is_none()
                && self
                    .accumulators
                    .iter()
                    .all(|one| builder.apply_to_eight(&one.combine, &mut results));
            all.then(|| builder.link(&mut results, Results::Written, usize::MAX))
        };
        self.eight.get_or_init(build).as_ref()
    }
}

/// Whether one line of `job` can be folded from the left without a kernel call for each position.
pub fn has_sequential_kernel(job: &Job) -> bool {
    let [only] = job.sink.accumulators() else { return false };
    let ufunc_plan::Function::Loop(_, selected) = only.combine.function else { return false };
    selected.code.scan().is_some() && !has_absent_elements(job)
}
