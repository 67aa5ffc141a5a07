//! Stores in a formula.
//!
//! A store waits, and a later read of the same elements takes the stored value without memory. So an
//! array that is updated several times is written once. Any other read of its elements ends the epoch.

use std::collections::HashMap;

use ufunc_plan::schedule::{self, Buffer, Edge, Node, NodeId, Place, Store};
use ufunc_plan::{Layout, overlap};

use super::{ArrayTerm, Formula, Kind, Storage, Term};
use crate::casting::Kind as NumberKind;
use crate::error::{self, Result};
use crate::methods::typing;
use crate::{Casting, DType};

/// The most stores that wait, since each read is compared with them all.
const MAX_PENDING: usize = 64;

/// The most steps that are repeated in a new epoch.
const MAX_RENEWED: usize = 64;

const NAME: &str = "assignment";

/// A store that later steps may still replace.
pub(super) struct Pending {
    buffer: usize,
    layout: Layout,
    /// A whole result of a map, of the target's dtype and shape.
    value: schedule::Array,
}

/// How some elements lie to the pending stores.
enum Meeting {
    Apart,
    Same(usize),
    Overlapping,
}

impl Formula<'_> {
    /// Writes `value` to `target`, as if `value` were computed whole first. `name` is the step's, for
    /// messages. An argument that is written to must be writable when the plan runs.
    pub fn store(
        &mut self,
        name: Option<&'static str>,
        target: &Term,
        value: &Term,
        casting: Casting,
    ) -> Result<()> {
        let name = name.unwrap_or(NAME);
        self.count_step(name)?;
        let Kind::Array(target) = &target.0 else {
            return Err(error::argument(name, "a number cannot be written to"));
        };
        let (dtype, shape) = (target.dtype, &target.layout.shape);
        let (mut source, from) = match &value.0 {
            &Kind::Number(scalar, number) => {
                let from = value.array_dtype();
                let is_weak_fit =
                    scalar.dtype().is_none() && scalar.number.kind() <= NumberKind::of(dtype);
                (
                    Edge::Number(typing::convert(name, "value", scalar.number, dtype)?, number),
                    if is_weak_fit { dtype } else { from },
                )
            }
            Kind::Array(value) => (Edge::Array(self.read(value)), value.dtype),
        };
        if !casting.allows(from, dtype) {
            return Err(error::cast(name, "the result", from, dtype, casting));
        }
        if value.layout().is_some_and(|layout| layout.broadcast(shape, from).is_err()) {
            return Err(error::in_step(name, error::output_shape(value.shape(), shape)));
        }
        overlap::check_distinct(&target.layout).map_err(|error| error::in_step(name, error))?;

        let buffer = match self.storages[target.storage].clone() {
            Storage::Buffer(buffer) => buffer,
            Storage::Value(whole) if whole.layout == target.layout => {
                self.storages[target.storage] =
                    Storage::Value(self.conformed(source, dtype, whole.layout, true));
                return Ok(());
            }
            Storage::Value(whole) => self.variable(target.storage, whole),
        };
        match self.meeting(buffer, target) {
            Meeting::Same(index) => _ = self.pending.swap_remove(index),
            Meeting::Apart if self.pending.len() < MAX_PENDING => {}
            _ => {
                let first = self.graph.stores.len();
                self.end_epoch();
                if let Edge::Array(array) = &mut source {
                    self.renew(array, first, &mut HashMap::new());
                }
            }
        }
        let value = self.conformed(source, dtype, target.layout.like(shape, dtype)?, false);
        self.pending.push(Pending { buffer, layout: target.layout.clone(), value });
        Ok(())
    }

    /// Makes `array` a result of the epoch that has just begun, so that it need not wait in memory. It
    /// fails if the steps behind it are many, or read what the stores from `first` on have written.
    fn renew(
        &mut self,
        array: &mut schedule::Array,
        first: usize,
        renewed: &mut HashMap<NodeId, Option<NodeId>>,
    ) -> Option<()> {
        if let Place::Buffer(buffer) = array.place {
            let read = self.graph.extent(buffer, array.dtype, &array.layout);
            let is_apart = |store: &Store| {
                let dtype = self.graph.nodes[store.node].results[store.result].0;
                !read.may_overlap(&self.graph.extent(store.buffer, dtype, &store.layout))
            };
            return self.graph.stores[first..].iter().all(is_apart).then_some(());
        }
        let is_recent = |&(id, _): &(NodeId, usize)| self.graph.nodes[id].epoch + 1 == self.epoch;
        let Some((id, result)) = self.graph.whole_result(array).filter(is_recent) else {
            return Some(());
        };
        if !renewed.contains_key(&id) {
            let Node { name, function, mut inputs, params, results, .. } =
                self.graph.nodes[id].clone();
            let has_tables = self.graph.nodes[id].side_reads().next().is_some();
            (renewed.len() < MAX_RENEWED && !has_tables).then_some(())?;
            renewed.insert(id, None);
            for input in &mut inputs {
                if let Edge::Array(input) = input {
                    self.renew(input, first, renewed)?;
                }
            }
            renewed.insert(id, Some(self.map(name, function, (inputs, params), results)));
        }
        array.place = Place::Result(renewed[&id]?, result);
        Some(())
    }

    /// `source` as a whole result of a map of this epoch, with `dtype` and the shape of `layout`; and
    /// with its strides too, if `is_exact`.
    fn conformed(
        &mut self,
        source: Edge,
        dtype: DType,
        layout: Layout,
        is_exact: bool,
    ) -> schedule::Array {
        let Edge::Array(array) = &source else { return self.copy(source, [dtype; 2], layout) };
        let is_current = self
            .graph
            .whole_result(array)
            .is_some_and(|(node, _)| self.graph.nodes[node].epoch == self.epoch);
        if is_current
            && array.dtype == dtype
            && array.layout.shape == layout.shape
            && (!is_exact || array.layout == layout)
        {
            return array.clone();
        }
        let from = array.dtype;
        self.copy(source, [from, dtype], layout)
    }

    /// Moves a computed array to a buffer of its own, so that a part of it can be written.
    fn variable(&mut self, storage: usize, whole: schedule::Array) -> usize {
        let (dtype, layout) = (whole.dtype, whole.layout.clone());
        let buffer = self.new_buffer(dtype, &layout, false);
        let value = self.conformed(Edge::Array(whole), dtype, layout.clone(), false);
        self.pending.push(Pending { buffer, layout, value });
        self.storages[storage] = Storage::Buffer(buffer);
        buffer
    }

    pub(super) fn new_buffer(&mut self, dtype: DType, layout: &Layout, is_result: bool) -> usize {
        let buffer = self.graph.buffers.len();
        // No device's address space has such a number.
        self.graph.buffers.push(Buffer { address: (usize::MAX - buffer, 0), is_result });
        self.owned.push((buffer, dtype, layout.clone()));
        buffer
    }

    pub(super) fn read_buffer(&mut self, buffer: usize, term: &ArrayTerm) -> schedule::Array {
        match self.meeting(buffer, term) {
            Meeting::Same(index) => return self.pending[index].value.clone(),
            Meeting::Overlapping => self.end_epoch(),
            Meeting::Apart => {}
        }
        schedule::Array {
            place: Place::Buffer(buffer),
            dtype: term.dtype,
            layout: term.layout.clone(),
        }
    }

    fn meeting(&self, buffer: usize, term: &ArrayTerm) -> Meeting {
        let extent = self.graph.extent(buffer, term.dtype, &term.layout);
        let mut met = self.pending.iter().enumerate().filter_map(|(index, pending)| {
            let written = self.graph.extent(pending.buffer, pending.value.dtype, &pending.layout);
            let is_same = pending.layout.shape == term.layout.shape && extent.is_same_as(&written);
            extent.may_overlap(&written).then_some(if is_same {
                Meeting::Same(index)
            } else {
                Meeting::Overlapping
            })
        });
        // Pending stores share no element, so what is the same as one meets no other.
        met.next().unwrap_or(Meeting::Apart)
    }

    pub(super) fn end_epoch(&mut self) {
        for Pending { buffer, layout, value } in self.pending.drain(..) {
            let Place::Result(node, result) = value.place else {
                unreachable!("a pending value is a result")
            };
            self.graph.stores.push(Store { node, result, buffer, layout });
        }
        self.known.clear();
        self.epoch += 1;
    }
}
