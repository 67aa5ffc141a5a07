//! Keeping a costly step's elements in the memory of a result that is computed from them.
//!
//! In softmax, a sum along rows needs each exponential, and so does the division after it. The result's
//! rows can hold the exponentials meanwhile, in the cache, and the division then works in place.

use super::Limits;
use super::graph::{Graph, Node, NodeId};
use super::passes::Pass;

/// The buffer that can hold the result of the map `id`, which has `depth` and would otherwise be
/// computed in each of `passes`. `stored` is as in [`Passes`](super::passes::Passes).
pub(super) fn lender<'p>(
    graph: &Graph,
    (id, depth): (NodeId, usize),
    passes: impl Iterator<Item = &'p Pass> + Clone,
    stored: &[u32],
    limits: Limits,
) -> Option<usize> {
    let (node, last) = (&graph.nodes[id], passes.clone().max_by_key(|pass| pass.depth)?);
    let ([(dtype, layout)], &[store]) = (&node.results[..], &last.stores[..]) else { return None };
    let store = &graph.stores[store];
    let fits = graph.buffers[store.buffer].is_result
        && (graph.nodes[store.node].results[store.result].0, &store.layout) == (*dtype, layout)
        && layout.shape == node.shape
        && layout.is_row_major();
    // Nothing reads the step's elements once the result is written, even if the pass is split.
    let is_written_last =
        stored[store.node] == 0 && last.roots.iter().all(|&root| root <= store.node);
    let mut others = passes.filter(|&pass| !std::ptr::eq(pass, last)).peekable();
    let are_rows = others.peek().is_some()
        && others
            .all(|pass| pass.depth < last.depth && reduces_rows(&graph.nodes[pass.roots[0]], node));
    let is_costly = node.function.profile().cost > limits.repeated_cost;
    (fits && is_written_last && are_rows && is_costly && stored[id] == 0 && depth < last.depth)
        .then_some(store.buffer)
}

/// Whether `node` reduces the last axis of the shape of `map`, and keeps the first.
fn reduces_rows(node: &Node, map: &Node) -> bool {
    let Some(reducing) = node.reducing.as_ref().filter(|_| node.shape == map.shape) else {
        return false;
    };
    !reducing.axes.contains(&0)
        && reducing.axes.last().is_some_and(|axis| axis + 1 == map.shape.len())
}
