//! What a job does with the results of its map.

use std::ops::Range;
use std::sync::Arc;

use super::{Closure, Operand};
use crate::casting::Kind;
use crate::{DType, Value};

/// Only a store takes results with core axes, and only a store rounds them. The others take them as
/// they are held, and keep their state in held types until it is stored.
#[derive(Clone, Debug)]
pub enum Sink {
    /// Writes each result to its output: rounded to the map's dtype, then converted to the output's.
    /// The first output's strides are usually positive and descending.
    Store,
    /// Combines the results along each line.
    Reduce(Reduce),
    /// Stores the running total at each position. A line has one axis, there is no mask, and the start
    /// is [`Start::First`]. The outputs have the accumulator's [`outputs`](Accumulator::outputs).
    Scan(Box<Accumulator>),
    /// Updates the elements of the only output that indices name.
    Scatter(Box<Scatter>),
}

impl Sink {
    pub fn accumulators(&self) -> &[Accumulator] {
        match self {
            Sink::Store | Sink::Scatter(_) => &[],
            Sink::Reduce(reduce) => &reduce.accumulators,
            Sink::Scan(accumulator) => std::slice::from_ref(accumulator),
        }
    }
}

/// The first input's strides are usually positive, and descend within each kind of axis.
#[derive(Clone, Debug)]
pub struct Reduce {
    /// Each takes the next of the map's results, and writes the next of the job's outputs, which have
    /// its [`outputs`](Accumulator::outputs). Several are all reorderable, and have no mask.
    pub accumulators: Vec<Accumulator>,
    /// Where each [segment](Self::segment) starts, if lines are cut. Then a line has one axis, there
    /// is no mask, the start is [`Start::First`], and an output's last stride leads from one segment's
    /// result to the next. Otherwise its strides along a line are zero.
    pub segments: Option<Arc<[usize]>>,
}

impl Reduce {
    /// The number of results for each line.
    #[inline]
    pub fn segment_count(&self) -> usize {
        self.segments.as_ref().map_or(1, |starts| starts.len())
    }

    /// The positions, in a line of `len`, that go into result `index`; never none. Each segment is
    /// combined as a line of its own. Segments can overlap.
    #[inline]
    pub fn segment(&self, index: usize, len: usize) -> Range<usize> {
        let Some(starts) = &self.segments else { return 0..len };
        starts[index]..starts.get(index + 1).map_or(len, |&next| next.max(starts[index] + 1))
    }
}

/// A state of one or more scalars, and how elements go into it.
#[derive(Clone, Debug)]
pub struct Accumulator {
    /// Takes a state and then an element, which is as many of the map's results as are left, and
    /// returns a state.
    pub combine: Closure,
    /// Turns a state into the outputs. Without it, they are the state.
    pub finish: Option<Closure>,
    /// Whether an element is a state, and they combine in the order of [`crate::association`].
    /// Otherwise they are folded from the left, along one axis.
    pub is_reorderable: bool,
    pub start: Start,
    /// An element that takes the place of each one that the mask leaves out. Without it those are
    /// absent, and then the start is not [`Start::First`].
    pub filler: Option<Vec<Value>>,
}

/// What comes before the elements of each line.
#[derive(Clone, Debug, PartialEq)]
pub enum Start {
    /// Nothing. An element is a state, and a line of one element never reaches `combine`.
    First,
    /// This state. A reorderable accumulator combines it with the total of the elements.
    State(Vec<Value>),
    /// What the outputs hold. The accumulator is not reorderable, and has no `finish`.
    Outputs,
}

impl Accumulator {
    #[inline]
    pub fn state(&self) -> &[DType] {
        self.combine.function.outputs()
    }

    #[inline]
    pub fn element(&self) -> &[DType] {
        &self.combine.function.inputs()[self.state().len()..]
    }

    #[inline]
    pub fn outputs(&self) -> &[DType] {
        self.finish.as_ref().unwrap_or(&self.combine).function.outputs()
    }

    /// Whether every order gives the same bits.
    pub fn is_exact(&self) -> bool {
        self.is_reorderable && self.state().iter().all(|&dtype| Kind::of(dtype) <= Kind::Int)
    }
}

/// A line is one index, and its positions are the slice of the output that this names. So the output's
/// strides are zero between lines, and those of the indices are zero along them.
///
/// An update converts an element to the first input of `update`, and converts the rounded result back.
/// Updates of one element take effect in the row-major order of the lines, unless they are reorderable.
///
/// The device checks every index before it writes.
#[derive(Clone, Debug)]
pub struct Scatter {
    /// Takes an element of the output and the map's result, if it has one, and returns one result.
    pub update: Closure,
    /// At least one.
    pub indices: Vec<Index>,
    /// Whether `update` is reorderable, with the output's dtype throughout. Only a GPU may then change
    /// the order of updates that round.
    pub is_reorderable: bool,
    /// The identity of a reorderable `update`, if it has one. It vanishes from a result that anything
    /// else went into, but `update(x, identity)` need not be `x`: `gcd(-4, 0)` is 4.
    pub identity: Option<Value>,
    /// Whether the indices are known to be in range. Then nothing checks them, and a GPU need not wait.
    /// Any other index still reaches no memory outside the output.
    pub is_in_range: bool,
}

/// Positions along one axis of a scatter's output.
#[derive(Clone, Debug)]
pub struct Index {
    /// Integers of any dtype, in memory. Negative ones count from the end.
    pub operand: Operand,
    /// The length of that axis, and its stride in the output.
    pub len: usize,
    pub stride: isize,
}
