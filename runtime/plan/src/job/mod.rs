//! What a device is asked to do: axes, operands, a map function and a sink.

mod operand;
mod sink;

use smallvec::SmallVec;

pub use self::operand::{Operand, Param, Params, Slot, Source};
pub use self::sink::{Accumulator, Index, Reduce, Scatter, Sink, Start};
use crate::{Dims, Error, Function, PerOperand};

/// One pass over `shape`: at each index, `map` takes an element of each input, and `sink` takes what
/// it returns.
///
/// A job is plain data. It names memory by [`Slot`], a position in a list that is passed beside it.
/// Devices rely on these conditions, and on those that each [`Sink`] adds:
///
/// 1. `shape` has at least one axis and no zero, and every operand has one stride per axis. Strides may
///    be anything: the comments here say only what is usual, and so worth making fast.
/// 2. Every element that an operand or a table reaches lies in live memory of the executing device.
/// 3. Outputs are [`Source::Memory`] and may be written. No element is written for two results.
/// 4. Nothing that is read shares an element with an output, but for an input with an
///    [`alias`](Operand::alias).
/// 5. There is one input for each of `map`, with its core length, and together with the outputs at
///    most [`MAX_OPERANDS`](ufunc_kernel::table::MAX_OPERANDS).
/// 6. Each [`Closure`] has one parameter of the right kind and held dtype for each of its function's.
///
/// An input whose dtype is not the map's is converted as by [`ufunc_kernel::cast::between`].
///
/// # Several jobs at once
///
/// A device takes a list of jobs, with the effect of running them in turn. In a list of more than one,
/// all are stores or reductions without segments, all have the same [`line_shape`](Job::line_shape),
/// and no line of a job reads or writes what another line of any job writes. So the device may take a
/// few lines through all the jobs while their input is still in the cache.
#[derive(Clone, Debug)]
pub struct Job {
    /// What to call it in messages.
    pub name: &'static str,
    /// Outermost first, and merged as far as the strides allow.
    pub shape: Dims<usize>,
    /// The number of leading axes that tell *lines* apart. The other axes run along a line, and their
    /// row-major order numbers its *positions*. There is at least one axis of each kind, but a store
    /// on its own has only the second.
    pub outer: usize,
    pub inputs: PerOperand<Operand>,
    pub outputs: SmallVec<[Operand; 2]>,
    /// Bools, for a store or a reduction. Where one is zero, the sink gets nothing, and what `map`
    /// would do there (fail, or never return) does not happen.
    pub mask: Option<Operand>,
    pub map: Closure,
    pub sink: Sink,
    /// Whether the outputs may have just been allocated. It affects only speed.
    pub has_new_outputs: bool,
}

/// A function with its parameters.
#[derive(Clone, Debug)]
pub struct Closure {
    pub function: Function,
    pub params: Params,
}

/// Why a device did not finish a list of jobs.
#[derive(Debug)]
pub enum Failure {
    /// It cannot run them, for this reason. Nothing was written.
    Unsupported(&'static str),
    /// A scatter has an index out of range. Nothing was written.
    IndexOutOfRange,
    Failed(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Failure {
        Failure::Failed(error)
    }
}

impl From<Function> for Closure {
    #[inline]
    fn from(function: Function) -> Closure {
        Closure { function, params: Params::new() }
    }
}

impl Job {
    /// A store of `map` with nothing filled in.
    #[inline]
    pub fn new(name: &'static str, map: impl Into<Closure>) -> Job {
        Job {
            name,
            shape: Dims::new(),
            outer: 0,
            inputs: PerOperand::new(),
            outputs: SmallVec::new(),
            mask: None,
            map: map.into(),
            sink: Sink::Store,
            has_new_outputs: true,
        }
    }

    /// The number of indices.
    #[inline]
    #[expect(clippy::len_without_is_empty, reason = "a job is never empty")]
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// The axes that tell lines apart.
    #[inline]
    pub fn line_shape(&self) -> &[usize] {
        &self.shape[..self.outer]
    }

    /// The axes along a line.
    #[inline]
    pub fn position_shape(&self) -> &[usize] {
        &self.shape[self.outer..]
    }

    /// The inputs, the outputs, the mask, then a scatter's indices.
    #[inline]
    pub fn operands(&self) -> impl Iterator<Item = &Operand> + Clone {
        let indices = if let Sink::Scatter(scatter) = &self.sink { &*scatter.indices } else { &[] };
        let all = self.inputs.iter().chain(&self.outputs).chain(&self.mask);
        all.chain(indices.iter().map(|index| &index.operand))
    }

    /// As [`operands`](Self::operands).
    #[inline]
    pub fn operands_mut(&mut self) -> impl Iterator<Item = &mut Operand> {
        let indices = if let Sink::Scatter(scatter) = &mut self.sink {
            &mut *scatter.indices
        } else {
            &mut []
        };
        let all = self.inputs.iter_mut().chain(&mut self.outputs).chain(&mut self.mask);
        all.chain(indices.iter_mut().map(|index| &mut index.operand))
    }

    /// The map, then the functions of the sink.
    pub fn closures(&self) -> impl Iterator<Item = &Closure> + Clone {
        let update =
            if let Sink::Scatter(scatter) = &self.sink { Some(&scatter.update) } else { None };
        let accumulators = self.sink.accumulators().iter();
        let of_sink = accumulators.flat_map(|one| [&one.combine].into_iter().chain(&one.finish));
        [&self.map].into_iter().chain(update).chain(of_sink)
    }

    /// As [`closures`](Self::closures).
    pub fn closures_mut(&mut self) -> impl Iterator<Item = &mut Closure> {
        let (update, accumulators) = match &mut self.sink {
            Sink::Store => (None, &mut [][..]),
            Sink::Reduce(reduce) => (None, &mut *reduce.accumulators),
            Sink::Scan(accumulator) => (None, std::slice::from_mut(&mut **accumulator)),
            Sink::Scatter(scatter) => (Some(&mut scatter.update), &mut [][..]),
        };
        let of_sink = accumulators
            .iter_mut()
            .flat_map(|one| [&mut one.combine].into_iter().chain(&mut one.finish));
        [&mut self.map].into_iter().chain(update).chain(of_sink)
    }
}
