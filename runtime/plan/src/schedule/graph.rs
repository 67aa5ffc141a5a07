//! A formula whose loops, shapes and layouts are all known.

use crate::job::Accumulator;
use crate::overlap::Extent;
use crate::{DType, Dims, Function, Layout, Value};

/// Steps, and the stores that put their results in buffers.
///
/// They fall into *epochs*. Every step of one sees the buffers as the stores of earlier epochs left
/// them, and the stores of one share no element.
#[derive(Debug, Default)]
pub struct Graph {
    pub buffers: Vec<Buffer>,
    /// Each comes after those that it reads, and epochs ascend.
    pub nodes: Vec<Node>,
    pub stores: Vec<Store>,
}

/// A position in [`Graph::nodes`].
pub type NodeId = usize;

/// Memory that outlives a pass: an argument, a result or a variable.
#[derive(Debug)]
pub struct Buffer {
    /// Its address space, and the byte address there of element 0.
    pub address: (usize, usize),
    /// Whether it is new, and one store fills it with a result in that result's own layout.
    pub is_result: bool,
}

/// One step: a map over `shape`, or a map and a reduction of its results.
#[derive(Clone, Debug)]
pub struct Node {
    pub name: &'static str,
    pub function: Function,
    /// Each broadcasts to `shape`, followed by the function's core axes.
    pub inputs: Vec<Edge>,
    pub params: Vec<Binding>,
    pub shape: Dims<usize>,
    /// The gapless layout that each result would have as an array of its own.
    pub results: Vec<(DType, Layout)>,
    pub reducing: Option<Box<Reducing>>,
    pub epoch: usize,
}

/// How a [`Node`] reduces. Its shape has no zero.
#[derive(Clone, Debug)]
pub struct Reducing {
    /// Its closures have no parameters yet.
    pub accumulator: Accumulator,
    /// Those of `combine`, then those of `finish`.
    pub params: Vec<Binding>,
    /// In ascending order.
    pub axes: Dims<usize>,
    /// The layout that orders the elements.
    pub lead: Layout,
    pub mask: Option<Array>,
    /// For [`Start::Outputs`](crate::job::Start::Outputs), what to put there.
    pub seed: Option<Array>,
}

/// An input of a step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// A number of the held type that the step takes. Those of one `.1` are the same number, whatever
    /// its value, so that a new value changes no function.
    Number(Value, usize),
    Array(Array),
}

/// A parameter of a step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    Number(Value),
    /// Contiguous, of the held type, and not a counter.
    Table(Array),
}

/// Elements that a step reads.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Array {
    pub place: Place,
    pub dtype: DType,
    pub layout: Layout,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Buffer(usize),
    /// Result `.1` of a node, laid out as [`Node::results`] says.
    Result(NodeId, usize),
    /// As [`Source::Counter`](crate::job::Source::Counter), with the integer dtype to count in.
    Counter(u64, DType),
}

/// Puts a result of a node, whole, in a buffer. It belongs to the node's epoch.
#[derive(Clone, Debug)]
pub struct Store {
    pub node: NodeId,
    pub result: usize,
    pub buffer: usize,
    /// It has the result's shape. A reduction is stored only as a result of the formula, with its own
    /// layout, and only once.
    pub layout: Layout,
}

impl Node {
    /// All that it reads from memory whatever else happens: tables, a mask and a seed.
    pub fn side_reads(&self) -> impl Iterator<Item = &Array> {
        let of_sink = self.reducing.iter().flat_map(|reducing| &reducing.params);
        let tables = self.params.iter().chain(of_sink).filter_map(|binding| match binding {
            Binding::Table(table) => Some(table),
            Binding::Number(_) => None,
        });
        tables.chain(
            self.reducing.iter().flat_map(|reducing| reducing.mask.iter().chain(&reducing.seed)),
        )
    }

    /// The number of indices, which is exact up to `usize::MAX`.
    pub fn count(&self) -> usize {
        self.shape.iter().fold(1, |count, &len| count.saturating_mul(len))
    }
}

impl Graph {
    pub fn extent<'a>(&self, buffer: usize, dtype: DType, layout: &'a Layout) -> Extent<'a> {
        Extent::new(self.buffers[buffer].address, dtype, layout)
    }

    /// The map whose result `array` is, whole and as it was computed.
    pub fn whole_result(&self, array: &Array) -> Option<(NodeId, usize)> {
        let Place::Result(node, result) = array.place else { return None };
        let producer = &self.nodes[node];
        (producer.reducing.is_none() && producer.results[result].1 == array.layout)
            .then_some((node, result))
    }
}
