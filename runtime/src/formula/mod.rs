//! A formula while it is written down, one step after another, with NumPy's meaning.
//!
//! [`Expr`](crate::Expr) and Python's `fuse` both build one. Each step is checked as its own call would
//! be, and gets the loop and the layout that this call would have. So the formula's bits are those of
//! the separate calls. Nothing runs until its [`Plan`] does.

#![allow(missing_docs, reason = "it is hidden, for the Python binding")]

mod call;
mod plan;
mod reduce;
mod staged;
mod step;
mod store;
mod unroll;
mod view;

use std::collections::HashMap;

use ufunc_plan::schedule::{self, Binding, Buffer, Edge, Graph, Node, NodeId, Place};
use ufunc_plan::{Dims, Function, Layout};

pub use self::plan::Plan;
pub use self::step::Step;
pub(crate) use self::step::StepKind;
use self::store::Pending;
pub use self::view::View;
use crate::error::{self, Error, Result};
use crate::methods::typing;
use crate::resolve::InputType;
use crate::{Arange, ArrayView, DType, Device, Scalar};

/// The most steps in a formula, views and stores included.
pub const MAX_STEPS: usize = 100_000;

/// Steps on arrays that are borrowed for `'a`.
#[derive(Default)]
pub struct Formula<'a> {
    graph: Graph,
    /// Each with its buffer.
    arguments: Vec<(usize, ArrayView<'a>)>,
    /// The buffers that the plan allocates.
    owned: Vec<(usize, DType, Layout)>,
    storages: Vec<Storage>,
    /// The stores of the present epoch.
    pending: Vec<Pending>,
    /// The maps of the present epoch, so that an equal one is not computed again.
    known: HashMap<MapKey, NodeId>,
    epoch: usize,
    steps: usize,
    /// Each [`Formula::number`], unless its value has had a say in the choice of a loop.
    numbers: Vec<Option<Scalar>>,
    device: Option<Device>,
    /// Whether a check read an argument's elements, and so holds for no others.
    has_read_data: bool,
}

/// A map's function, inputs, parameters and results.
type MapKey = (u128, Vec<Edge>, Vec<Binding>, Vec<(DType, Layout)>);

/// What an array of the formula is a view of.
#[derive(Clone)]
enum Storage {
    Buffer(usize),
    /// Computed elements, whole. They are put in memory only if something needs them there.
    Value(schedule::Array),
}

/// A number or an array of a [`Formula`], and of no other.
#[derive(Clone, Debug)]
pub struct Term(Kind);

#[derive(Clone, Debug)]
enum Kind {
    /// With its name in [`Edge::Number`].
    Number(Scalar, usize),
    Array(ArrayTerm),
}

#[derive(Clone, Debug)]
struct ArrayTerm {
    storage: usize,
    dtype: DType,
    layout: Layout,
    /// The views that led here from the whole storage, unless they are too many to keep.
    views: Option<Vec<View>>,
}

/// The name of the numbers that are part of the formula itself.
const CONSTANT: usize = usize::MAX;

impl Term {
    /// Its dtype, unless it is a weak number.
    pub fn dtype(&self) -> Option<DType> {
        match &self.0 {
            Kind::Number(scalar, _) => scalar.dtype(),
            Kind::Array(array) => Some(array.dtype),
        }
    }

    /// Its dtype as an array. For a weak number, that is the default one of its kind.
    pub fn array_dtype(&self) -> DType {
        match &self.0 {
            Kind::Number(scalar, _) => {
                scalar.dtype().unwrap_or(scalar.number.kind().default_dtype())
            }
            Kind::Array(array) => array.dtype,
        }
    }

    pub fn shape(&self) -> &[usize] {
        self.layout().map_or(&[], |layout| &layout.shape)
    }

    fn layout(&self) -> Option<&Layout> {
        if let Kind::Array(array) = &self.0 { Some(&array.layout) } else { None }
    }

    fn scalar(&self) -> Option<Scalar> {
        if let Kind::Number(scalar, _) = self.0 { Some(scalar) } else { None }
    }

    fn input_type(&self) -> InputType {
        match &self.0 {
            Kind::Number(scalar, _) => InputType::of(scalar),
            Kind::Array(array) => InputType::Strong(array.dtype),
        }
    }
}

impl<'a> Formula<'a> {
    /// Declares the next argument.
    pub fn array(&mut self, array: ArrayView<'a>) -> Result<Term> {
        self.on(&array.device())?;
        self.graph.buffers.push(Buffer { address: array.memory.address(), is_result: false });
        let buffer = self.graph.buffers.len() - 1;
        let term = self.whole(Storage::Buffer(buffer), array.dtype, array.layout.clone());
        self.arguments.push((buffer, array));
        Ok(Term(Kind::Array(term)))
    }

    /// A number that may have another value next time. The same shaders serve then.
    pub fn number(&mut self, number: Scalar) -> Term {
        self.numbers.push(Some(number));
        Term(Kind::Number(number, self.numbers.len() - 1))
    }

    /// A number that is always this one, so equal steps on it are computed once.
    pub fn constant(&mut self, number: Scalar) -> Term {
        Term(Kind::Number(number, CONSTANT))
    }

    pub fn arange(&mut self, arange: &Arange) -> Result<Term> {
        let (start, counted, layout) = arange.counter()?;
        Ok(self.value(schedule::Array {
            place: Place::Counter(start, counted),
            dtype: arange.dtype(),
            layout,
        }))
    }

    /// The values that `term` has now, which later stores leave alone.
    pub fn snapshot(&mut self, term: &Term) -> Result<Term> {
        let Kind::Array(array) = &term.0 else { return Ok(term.clone()) };
        let value = self.read(array);
        if matches!(value.place, Place::Result(node, result) if self.graph.nodes[node].results[result].1 == array.layout)
        {
            return Ok(self.value(value));
        }
        let copy = self.copy(
            Edge::Array(value),
            [array.dtype; 2],
            array.layout.like(&array.layout.shape, array.dtype)?,
        );
        Ok(self.value(copy))
    }

    /// Runs it on `device`, where its arrays must be.
    pub fn on(&mut self, device: &Device) -> Result<()> {
        match self.device.get_or_insert_with(|| device.clone()) {
            own if own == device => Ok(()),
            own => Err(Error::MixedDevices(own.to_string(), device.to_string())),
        }
    }

    fn count_step(&mut self, name: &'static str) -> Result<()> {
        self.steps += 1;
        if self.steps <= MAX_STEPS {
            return Ok(());
        }
        Err(error::argument(
            name,
            format!("a formula has at most {MAX_STEPS} steps; run a part of it first"),
        ))
    }

    fn whole(&mut self, storage: Storage, dtype: DType, layout: Layout) -> ArrayTerm {
        self.storages.push(storage);
        ArrayTerm { storage: self.storages.len() - 1, dtype, layout, views: Some(Vec::new()) }
    }

    /// A new array that holds `value`.
    fn value(&mut self, value: schedule::Array) -> Term {
        let (dtype, layout) = (value.dtype, value.layout.clone());
        Term(Kind::Array(self.whole(Storage::Value(value), dtype, layout)))
    }

    fn result(&self, node: NodeId, result: usize) -> schedule::Array {
        let (dtype, layout) = self.graph.nodes[node].results[result].clone();
        schedule::Array { place: Place::Result(node, result), dtype, layout }
    }

    /// `term` as an array. A number gets no axes.
    fn as_array(&mut self, name: &'static str, term: &Term) -> Result<ArrayTerm> {
        let (scalar, number) = match &term.0 {
            Kind::Array(array) => return Ok(array.clone()),
            &Kind::Number(scalar, number) => (scalar, number),
        };
        let dtype = term.array_dtype();
        let edge = Edge::Number(typing::convert(name, "array", scalar.number, dtype)?, number);
        let value = self.copy(edge, [dtype; 2], Layout::row_major(&[], dtype)?);
        Ok(self.whole(Storage::Value(value.clone()), dtype, value.layout))
    }

    /// The elements that `term` has now.
    fn read(&mut self, term: &ArrayTerm) -> schedule::Array {
        match self.storages[term.storage].clone() {
            Storage::Buffer(buffer) => self.read_buffer(buffer, term),
            Storage::Value(whole) if whole.layout == term.layout => whole,
            Storage::Value(whole) => {
                let of_inputs =
                    term.views.as_ref().and_then(|views| self.view_inputs(&whole, views));
                of_inputs
                    .unwrap_or_else(|| schedule::Array { layout: term.layout.clone(), ..whole })
            }
        }
    }

    /// Adds a map to the present epoch, unless an equal one is there.
    fn map(
        &mut self,
        name: &'static str,
        function: Function,
        (inputs, params): (Vec<Edge>, Vec<Binding>),
        results: Vec<(DType, Layout)>,
    ) -> NodeId {
        let shape = Dims::from_slice(results[0].1.outside(function.core(inputs.len()).len()).shape);
        *self
            .known
            .entry((function.id(), inputs.clone(), params.clone(), results.clone()))
            .or_insert_with(|| {
                let node = Node {
                    name,
                    function,
                    inputs,
                    params,
                    shape,
                    results,
                    reducing: None,
                    epoch: self.epoch,
                };
                self.graph.nodes.push(node);
                self.graph.nodes.len() - 1
            })
    }

    /// `source` converted from one dtype to the other, and broadcast to the gapless `layout`.
    fn copy(&mut self, source: Edge, [from, to]: [DType; 2], layout: Layout) -> schedule::Array {
        let node = self.map(
            "astype",
            Function::cast(from, to),
            (vec![source], Vec::new()),
            vec![(to, layout)],
        );
        self.result(node, 0)
    }

    /// `array`, or a copy if it is a counter, so that it can be read from memory.
    fn in_memory(&mut self, array: schedule::Array) -> Result<schedule::Array> {
        let Place::Counter(..) = array.place else { return Ok(array) };
        let (dtype, layout) = (array.dtype, Layout::row_major(&array.layout.shape, array.dtype)?);
        Ok(self.copy(Edge::Array(array), [dtype; 2], layout))
    }
}
