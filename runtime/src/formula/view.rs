//! Views in a formula. One of a computed array becomes views of what that is computed from.

use std::collections::HashMap;
use std::iter::zip;

use ufunc_plan::schedule::{self, Edge, NodeId};
use ufunc_plan::{Dims, Layout, axes};

use super::{ArrayTerm, Formula, Kind, Term};
use crate::error::{self, Error, Result};
use crate::{DType, Slice};

/// The most views in a row, and the most steps, that a view is taken through. Beyond them the array is
/// put in memory.
const MAX_VIEWS: usize = 8;
const MAX_REWRITTEN: usize = 64;

/// Slices may overlap, as a stencil's do, so only steps of up to this cost are computed for each.
const MAX_SLICED_COST: u32 = 24;

/// A way to see an array's elements. Axes count from the end if they are negative.
#[derive(Clone, Debug, PartialEq)]
pub enum View {
    Slice(isize, Slice),
    /// An axis, and the index along it.
    Index(isize, isize),
    /// The position of the new axis.
    InsertAxis(isize),
    Transpose,
    Permute(Vec<isize>),
    /// One length may be -1, for what the others leave. It copies if it must.
    Reshape(Vec<isize>),
    Broadcast(Vec<usize>),
}

impl View {
    fn name(&self) -> &'static str {
        match self {
            View::Slice(..) => "slice",
            View::Index(..) => "index",
            View::InsertAxis(_) => "insert_axis",
            View::Transpose | View::Permute(_) => "transpose",
            View::Reshape(_) => "reshape",
            View::Broadcast(_) => "broadcast",
        }
    }

    fn apply(&self, layout: Layout, dtype: DType) -> Result<Layout> {
        let ndim = layout.ndim();
        match self {
            View::Slice(axis, slice) => layout.slice_axis(axes::position(*axis, ndim)?, *slice),
            View::Index(axis, index) => layout.index_axis(axes::position(*axis, ndim)?, *index),
            View::InsertAxis(axis) => layout.insert_axis(axes::position(*axis, ndim + 1)?),
            View::Transpose => Ok(layout.transpose()),
            View::Permute(order) => layout.permute(
                &order
                    .iter()
                    .map(|&axis| axes::position(axis, ndim))
                    .collect::<Result<Dims<_>>>()?,
            ),
            View::Reshape(shape) => layout.reshape(&completed(shape, &layout)?, dtype),
            View::Broadcast(shape) => layout.broadcast(shape, dtype),
        }
    }
}

/// `shape` with its -1 replaced.
fn completed(shape: &[isize], layout: &Layout) -> Result<Dims<usize>> {
    let known = shape
        .iter()
        .filter(|&&len| len != -1)
        .try_fold(1_usize, |all, &len| all.checked_mul(len.try_into().ok()?));
    let missing = match shape.iter().filter(|&&len| len == -1).count() {
        0 => known,
        1 => known.and_then(|known| layout.len().checked_div(known)),
        _ => None,
    };
    let missing = missing
        .ok_or_else(|| Error::Shape(format!("cannot reshape {:?} to {shape:?}", layout.shape)))?;
    Ok(shape.iter().map(|&len| len.try_into().unwrap_or(missing)).collect())
}

impl ArrayTerm {
    pub(super) fn viewed(&self, view: View) -> Result<ArrayTerm> {
        let layout = view.apply(self.layout.clone(), self.dtype)?;
        let views = self
            .views
            .as_ref()
            .filter(|views| views.len() < MAX_VIEWS && !matches!(view, View::Broadcast(_)));
        Ok(ArrayTerm { layout, views: views.map(|views| [views, &[view][..]].concat()), ..*self })
    }
}

/// The state of [`Formula::rewrite`].
pub(super) struct Rewrite<'v> {
    views: &'v [View],
    done: HashMap<NodeId, NodeId>,
    visited: usize,
    cost: u32,
    /// The most distinct elements in an array that the new steps read.
    pub largest_input: usize,
}

impl Formula<'_> {
    /// A view of `term`, which sees later stores to it.
    pub fn view(&mut self, term: &Term, view: View) -> Result<Term> {
        let name = view.name();
        self.count_step(name)?;
        let array = self.as_array(name, term)?;
        let viewed = match array.viewed(view.clone()) {
            Err(_) if matches!(view, View::Reshape(_)) => {
                let (source, layout) =
                    (self.read(&array), Layout::row_major(&array.layout.shape, array.dtype)?);
                let copy = self.copy(Edge::Array(source), [array.dtype; 2], layout.clone());
                self.whole(super::Storage::Value(copy), array.dtype, layout).viewed(view)
            }
            viewed => viewed,
        };
        viewed.map(|array| Term(Kind::Array(array))).map_err(|error| error::in_step(name, error))
    }

    /// The elements that `views` show of `whole`, computed from views of its inputs, if that is cheap.
    pub(super) fn view_inputs(
        &mut self,
        whole: &schedule::Array,
        views: &[View],
    ) -> Option<schedule::Array> {
        let (viewed, rewrite) = self.rewrite(whole, views)?;
        let may_overlap = viewed.layout.len() > whole.layout.len() / 4
            && viewed.layout.len() < whole.layout.len();
        (!may_overlap || rewrite.cost <= MAX_SLICED_COST).then_some(viewed)
    }

    /// The same, whatever it costs.
    pub(super) fn rewrite<'v>(
        &mut self,
        whole: &schedule::Array,
        views: &'v [View],
    ) -> Option<(schedule::Array, Rewrite<'v>)> {
        let (node, result) = self.graph.whole_result(whole)?;
        let mut rewrite =
            Rewrite { views, done: HashMap::new(), visited: 0, cost: 0, largest_input: 0 };
        let node = self.rewritten(node, &mut rewrite)?;
        Some((self.result(node, result), rewrite))
    }

    fn rewritten(&mut self, id: NodeId, rewrite: &mut Rewrite<'_>) -> Option<NodeId> {
        if let Some(&done) = rewrite.done.get(&id) {
            return Some(done);
        }
        let node = self.graph.nodes[id].clone();
        let has_core = (0..node.inputs.len() + node.results.len())
            .any(|operand| !node.function.core(operand).is_empty());
        // The inputs of an earlier epoch may have changed.
        if has_core || node.epoch != self.epoch || rewrite.visited == MAX_REWRITTEN {
            return None;
        }
        rewrite.visited += 1;
        rewrite.cost = rewrite.cost.saturating_add(node.function.profile().cost);
        let views = rewrite.views;
        let view = |layout: Layout, dtype| {
            views.iter().try_fold(layout, |layout, view| view.apply(layout, dtype)).ok()
        };
        let result = |(dtype, layout): &(DType, Layout)| {
            let viewed = view(layout.clone(), *dtype)?;
            Some((*dtype, viewed.like(&viewed.shape, *dtype).ok()?))
        };
        let results = node.results.iter().map(result).collect::<Option<Vec<_>>>()?;
        let mut inputs = node.inputs;
        for input in &mut inputs {
            let Edge::Array(array) = input else { continue };
            let producer =
                self.graph.whole_result(array).filter(|_| array.layout.shape == node.shape);
            if let Some((node, result)) =
                producer.and_then(|(node, result)| Some((self.rewritten(node, rewrite)?, result)))
            {
                *array = self.result(node, result);
                continue;
            }
            array.layout =
                view(array.layout.broadcast(&node.shape, array.dtype).ok()?, array.dtype)?;
            let moving =
                zip(&array.layout.shape, &array.layout.strides).filter(|axis| *axis.1 != 0);
            let distinct = moving.fold(1_usize, |all, (&len, _)| all.saturating_mul(len));
            rewrite.largest_input = rewrite.largest_input.max(distinct);
        }
        let new = self.map(node.name, node.function, (inputs, node.params), results);
        rewrite.done.insert(id, new);
        Some(new)
    }
}
