//! The staging layer: tiles of any operands in, through one program, and out.
//!
//! A kernel uses a tile where it lies if that is contiguous. Any other is copied to or from a block.
//! Conversions are steps of the program, around the job's own functions.

mod buffer;
mod mask;
mod operand;

use std::iter::zip;

use ufunc_plan::job::{Accumulator, Closure, Operand, Sink, Source, Start};
use ufunc_plan::{DType, Job};

pub use self::buffer::{Buffer, Pool, Values};
pub use self::mask::{Blocks, Guard, count_selected};
use self::operand::Staged;
use crate::Outcome;
use crate::matrix::{Matrix, Tile};
use crate::raw::program::{Builder, Nodes, Program, Results};
use crate::raw::{Block, Scratch, View};

/// A job's mask, and the guard of its map.
struct Mask<'s> {
    staged: Staged<'s>,
    guard: Guard<'s>,
}

impl<'s> Mask<'s> {
    #[inline]
    fn of(
        scratch: &'s Scratch<'s>,
        job: &'s Job,
        matrix: &Matrix<'s>,
        program: &Program<'_>,
    ) -> Option<&'s mut Self> {
        let staged = Staged::new(scratch, View::new(scratch, job.mask.as_ref()?, matrix, false));
        Some(scratch.place(Mask {
            staged,
            guard: Guard::new(scratch, program, job.map.function.profile()),
        }))
    }
}

/// Takes tiles of a store from its inputs to its outputs.
pub struct Mapper<'s> {
    inputs: &'s mut [Staged<'s>],
    outputs: &'s [Staged<'s>],
    mask: Option<&'s mut Mask<'s>>,
    program: Program<'s>,
}

impl<'s> Mapper<'s> {
    #[inline]
    pub fn new(scratch: &'s Scratch<'s>, job: &'s Job, matrix: &Matrix<'s>, mode: Results) -> Self {
        let (builder, function) = (&mut Builder::new(scratch), &job.map.function);
        let (mut nodes, mut results) = (Nodes::new(), Nodes::new());
        // Under a mask, results wait in a block for it to pick from.
        let has_aliases = job.mask.is_none();
        let inputs = Staged::inputs(
            scratch,
            builder,
            (&job.inputs, function.inputs()),
            matrix,
            has_aliases,
            &mut nodes,
        );
        builder.apply(&job.map, &nodes, &mut results);
        let outputs = Staged::outputs(
            scratch,
            builder,
            (&job.outputs, function.outputs()),
            matrix,
            &mut results,
        );
        let mut program = builder.link(&mut results, mode, job.len());
        program.prefetches = gains_by_prefetching(job);
        Mapper { inputs, outputs, mask: Mask::of(scratch, job, matrix, &program), program }
    }

    /// The inputs that have ports, and the mask.
    pub fn reads(&mut self) -> impl Iterator<Item = &mut Staged<'s>> {
        self.inputs.iter_mut().chain(self.mask.as_mut().map(|mask| &mut mask.staged))
    }

    /// The size of an element of each operand, and whether its rows can be used where they lie.
    #[inline]
    pub fn sizes(&self) -> impl Iterator<Item = (usize, bool)> {
        let all = self.inputs.iter().chain(self.outputs);
        all.map(|staged| (staged.view.size, self.mask.is_none() && staged.view.has_direct_rows()))
    }

    #[inline]
    pub fn run(&self, tile: &Tile) -> Outcome {
        if let Some(mask) = &self.mask {
            return self.run_masked(tile, mask);
        }
        let mut invocation = self.program.on_rows(1, tile.len());
        self.inputs.iter().for_each(|input| invocation.bind(input.load(tile), 0));
        let mut is_direct = true;
        for output in self.outputs {
            let direct = output.view.direct(tile);
            is_direct &= direct.is_some();
            invocation.bind(direct.unwrap_or_else(|| output.block(tile.len())), 0);
        }
        invocation.run()?;
        if !is_direct {
            self.outputs.iter().for_each(|output| output.store(output.target(tile), tile));
        }
        Ok(())
    }

    fn run_masked(&self, tile: &Tile, Mask { staged, guard }: &Mask<'s>) -> Outcome {
        let mask = staged.load(tile);
        let count = count_selected(mask);
        if count > 0 {
            let mut blocks = Blocks::from_iter(self.inputs.iter().map(|input| input.load(tile)));
            blocks.extend(self.outputs.iter().map(|output| output.block(tile.len())));
            guard.run(&self.program, &blocks, mask, count)?;
            for (output, &block) in zip(self.outputs, &blocks[self.inputs.len()..]) {
                output.view.scatter(block, tile, (count < tile.len()).then_some(mask));
            }
        }
        Ok(())
    }
}

/// Loads the held results of a map, for a sink to combine.
pub struct Reader<'s> {
    inputs: &'s [Staged<'s>],
    program: Program<'s>,
    pool: Pool<'s>,
    mask: Option<&'s Mask<'s>>,
    /// What takes the place of results that the mask leaves out. Without it, the mask is a last part.
    filler: Option<&'s [Block<'s>]>,
}

impl<'s> Reader<'s> {
    /// The results of the map of `job`.
    pub fn new(scratch: &'s Scratch<'s>, job: &'s Job, matrix: &Matrix<'s>) -> Self {
        let function = &job.map.function;
        let has_flags = has_absent_elements(job);
        let operands = (&job.inputs[..], function.inputs());
        let mut reader = Reader::build(scratch, operands, Some(&job.map), matrix, has_flags);
        reader.program.prefetches = gains_by_prefetching(job);
        reader.mask = Mask::of(scratch, job, matrix, &reader.program).map(|mask| &*mask);
        if let Some(filler) = job.sink.accumulators().first().and_then(|one| one.filler.as_ref()) {
            let parts = zip(filler, function.outputs());
            reader.filler = Some(scratch.collect(
                parts.map(|(&value, dtype)| scratch.constant(value, dtype.held().size())),
            ));
        }
        reader
    }

    /// `operands` themselves, as inputs of `dtypes`.
    pub fn plain(
        scratch: &'s Scratch<'s>,
        operands: &'s [Operand],
        dtypes: &[DType],
        matrix: &Matrix<'s>,
    ) -> Self {
        Reader::build(scratch, (operands, dtypes), None, matrix, false)
    }

    fn build(
        scratch: &'s Scratch<'s>,
        operands: (&'s [Operand], &[DType]),
        map: Option<&Closure>,
        matrix: &Matrix<'s>,
        has_flags: bool,
    ) -> Self {
        let (builder, mut nodes, mut results) =
            (&mut Builder::new(scratch), Nodes::new(), Nodes::new());
        let inputs = Staged::inputs(scratch, builder, operands, matrix, false, &mut nodes);
        match map {
            Some(map) => builder.apply(map, &nodes, &mut results),
            None => results = nodes,
        }
        let program = builder.link(&mut results, Results::Forwarded, matrix.whole().len());
        let dtypes = map.map_or(operands.1, |map| map.function.outputs());
        let sizes = dtypes.iter().map(|dtype| dtype.held().size()).chain(has_flags.then_some(1));
        let pool = Pool::new(scratch, scratch.list(dtypes.len() + 1, sizes));
        Reader { inputs, program, pool, mask: None, filler: None }
    }

    /// The results for `tile`, if they are an operand's elements as they lie. It may be of any size.
    #[inline]
    pub fn direct(&self, tile: &Tile) -> Option<Buffer<'s>> {
        self.in_place(tile).map(|block| self.pool.wrap(block))
    }

    /// The same, as a bare block.
    #[inline]
    pub fn in_place(&self, tile: &Tile) -> Option<Block<'s>> {
        let is_plain =
            self.program.forwards.len() == 1 && self.program.is_empty() && self.mask.is_none();
        let input = self.program.forwards.first()?.filter(|_| is_plain)?;
        self.inputs[input].view.direct(tile)
    }

    #[inline]
    pub fn load(&self, tile: &Tile) -> Outcome<Buffer<'s>> {
        self.direct(tile).map_or_else(|| self.compute(tile), Ok)
    }

    /// The results in `column` at each of `rows`, which are one axis. There is no mask.
    pub fn load_listed(&self, rows: &[usize], column: usize) -> Outcome<Buffer<'s>> {
        let results = self.pool.take(rows.len());
        let blocks = self.ports(&results, |input, own| {
            let block = own.unwrap_or_else(|| input.block(rows.len()));
            input.view.gather_listed(rows, column, block);
            block
        });
        if !self.program.is_empty() {
            self.program.run(rows.len(), &blocks)?;
        }
        Ok(results)
    }

    fn compute(&self, tile: &Tile) -> Outcome<Buffer<'s>> {
        let results = self.pool.take(tile.len());
        let blocks = self.ports(&results, |input, own| match own {
            // A result outlasts the next load, so it cannot be in the input's block.
            Some(own) => input.view.direct(tile).unwrap_or_else(|| {
                input.view.gather(tile, own);
                own
            }),
            None => input.load(tile),
        });
        let Some(Mask { staged, guard }) = self.mask else {
            return if self.program.is_empty() {
                Ok(results)
            } else {
                self.program.run(tile.len(), &blocks).map(|()| results)
            };
        };
        let mask = staged.load(tile);
        let count = count_selected(mask);
        guard.run(&self.program, &blocks, mask, count)?;
        match self.filler {
            Some(_) if count == tile.len() => {}
            Some(filler) => filler
                .iter()
                .enumerate()
                .for_each(|(part, &one)| results.make_own(part).keep(mask, one)),
            None => results.split_last().0.copy_from(mask),
        }
        Ok(results)
    }

    /// The blocks for the program's ports. `load` gets each input, and the part of `results` that it is.
    #[inline]
    fn ports(
        &self,
        results: &Buffer<'s>,
        load: impl Fn(&Staged<'s>, Option<Block<'s>>) -> Block<'s>,
    ) -> Blocks<'s> {
        let (forwards, mut blocks) = (self.program.forwards, Blocks::new());
        for (port, input) in self.inputs.iter().enumerate() {
            let part = forwards.iter().position(|&forward| forward == Some(port));
            let block = load(input, part.map(|part| results.part(part)));
            part.into_iter().for_each(|part| results.redirect(part, block));
            blocks.push(block);
        }
        zip(results.parts(), forwards)
            .filter(|(_, forward)| forward.is_none())
            .for_each(|(part, _)| blocks.push(part));
        blocks
    }
}

/// Whether a reduction's mask leaves gaps. Then elements, and totals of them, have a last part of one
/// byte, which is zero where they are absent.
pub fn has_absent_elements(job: &Job) -> bool {
    job.mask.is_some() && job.sink.accumulators().iter().all(|one| one.filler.is_none())
}

/// Finishes the states of accumulators, and stores the results.
pub struct Writer<'s> {
    outputs: &'s [Staged<'s>],
    program: Program<'s>,
}

impl<'s> Writer<'s> {
    /// If `adds_start`, each state is first combined with its accumulator's start.
    pub fn new(
        scratch: &'s Scratch<'s>,
        job: &'s Job,
        matrix: &Matrix<'s>,
        adds_start: bool,
    ) -> Self {
        let (builder, mut results) = (&mut Builder::new(scratch), Nodes::new());
        let mut dtypes = ufunc_plan::PerOperand::new();
        for accumulator @ Accumulator { combine, finish, start, .. } in job.sink.accumulators() {
            let mut state = builder.held_inputs(accumulator.state().iter().copied());
            if let (Start::State(start), true) = (start, adds_start) {
                let start = zip(start, accumulator.state())
                    .map(|(&value, &dtype)| builder.constant(value, dtype));
                let both = Nodes::from_iter(start.chain(state.drain(..)));
                builder.apply(combine, &both, &mut state);
            }
            match finish {
                Some(finish) => builder.apply(finish, &state, &mut results),
                None => results.extend(state),
            }
            dtypes.extend_from_slice(accumulator.outputs());
        }
        let outputs =
            Staged::outputs(scratch, builder, (&job.outputs, &dtypes), matrix, &mut results);
        Writer {
            outputs,
            program: builder.link(&mut results, Results::Forwarded, matrix.whole().len()),
        }
    }

    /// Points those parts of `states` that are stored as they are at `tile` itself, if it is contiguous.
    #[inline]
    pub fn redirect(&self, states: &Buffer<'s>, tile: &Tile) {
        for (output, &forward) in zip(self.outputs, self.program.forwards) {
            if let Some((part, direct)) = forward.zip(output.view.direct(tile)) {
                states.redirect(part, direct);
            }
        }
    }

    pub fn store(&self, states: Values<'s>, tile: &Tile) -> Outcome {
        let outputs = || zip(self.outputs, self.program.forwards);
        if !self.program.is_empty() {
            let mut invocation = self.program.on_rows(1, tile.len());
            states.parts().take(self.program.inputs()).for_each(|part| invocation.bind(part, 0));
            for (output, _) in outputs().filter(|(_, forward)| forward.is_none()) {
                invocation.bind(output.target(tile), 0);
            }
            invocation.run()?;
        }
        for (output, forward) in outputs() {
            output
                .store(forward.map_or_else(|| output.target(tile), |part| states.part(part)), tile);
        }
        Ok(())
    }
}

/// Whether the map is several calls, and an operand is too large for the L2 cache.
#[inline]
fn gains_by_prefetching(job: &Job) -> bool {
    const LARGE: usize = 2 << 20;
    let is_large = |operand: &Operand| {
        operand.slot().is_some() && operand.span(&job.shape).len() * operand.dtype.size() >= LARGE
    };
    let stored = job.outputs.iter().filter(|_| matches!(job.sink, Sink::Store));
    job.map.function.loops().nth(1).is_some() && job.inputs.iter().chain(stored).any(is_large)
}

/// Whether `operand` is memory, and differs from one element to another.
pub fn is_array(operand: &Operand) -> bool {
    matches!(operand.source, Source::Memory(_)) && operand.strides.iter().any(|&stride| stride != 0)
}
