//! Which steps run together.
//!
//! A step hands a result to the next along a *wire*, without memory, unless the next needs all of it
//! first: as a reduction's result, a view, a table or a small broadcast operand. A step's *depth* is the
//! number of such trips through memory that it must wait for. Work of one depth and shape is one pass.

use std::collections::HashMap;

use smallvec::SmallVec;
use ufunc_kernel::table::MAX_OPERANDS;

use super::graph::{Edge, Graph, Node, NodeId, Place};
use super::{Limits, loans};
use crate::Dims;

/// A step that more passes need is stored, rather than computed in each.
const MAX_COPIES: usize = 3;

/// A broadcast operand of up to this many elements is computed once, and stored.
const SMALL: usize = 1 << 20;

/// So is one of up to `.0` elements that is repeated at least `.1` times. A larger one would take more
/// memory than its work is worth.
const OFTEN_REPEATED: (usize, usize) = (1 << 26, 16);

/// The reductions that one pass makes. Each takes registers and workgroup memory.
const MAX_REDUCTIONS: usize = 4;

/// The passes, in the order in which they run.
pub(super) struct Passes {
    pub list: Vec<Pass>,
    /// For each input of each node, the result that reaches it along a wire if both are in a pass.
    pub wires: Vec<Vec<Option<(NodeId, usize)>>>,
    /// For each node, one bit for each result that something reads from memory.
    pub stored: Vec<u32>,
    /// For each buffer that holds a step's elements until its own result replaces them, that step.
    pub loans: HashMap<usize, NodeId>,
}

#[derive(Default)]
pub(super) struct Pass {
    pub epoch: usize,
    pub depth: usize,
    pub shape: Dims<usize>,
    /// Its reductions, or else the maps whose results it writes.
    pub roots: Vec<NodeId>,
    /// The maps that leave their stored results in memory here.
    pub keeps: Vec<NodeId>,
    /// Positions in [`Graph::stores`].
    pub stores: Vec<usize>,
    /// The roots and all that they compute, each after its inputs. Reductions come last.
    pub nodes: Vec<NodeId>,
}

/// What the steps of a pass share: epoch, depth, shape, and for reductions the axes and their order.
type Key = (usize, usize, Dims<usize>, Option<(Dims<usize>, Dims<isize>)>);

pub(super) fn form(graph: &Graph, limits: Limits) -> Passes {
    let nodes = &graph.nodes;
    let wires =
        Vec::from_iter(nodes.iter().map(|node| {
            Vec::from_iter((0..node.inputs.len()).map(|input| wire(graph, node, input)))
        }));
    let depths = depths(graph, &wires);
    let (mut list, mut open) = (Vec::<Pass>::new(), HashMap::<Key, usize>::new());
    let mut pass_for = |list: &mut Vec<Pass>, node: &Node, depth: usize| {
        let order = node
            .reducing
            .as_ref()
            .map(|reducing| (reducing.axes.clone(), reducing.lead.strides.clone()));
        let skipped = node.shape.iter().take_while(|&&len| len == 1 && order.is_none()).count();
        let key = (node.epoch, depth, Dims::from_slice(&node.shape[skipped..]), order);
        let is_wide = node.inputs.len() + node.results.len() > MAX_OPERANDS / MAX_REDUCTIONS;
        let is_alone = node
            .reducing
            .as_ref()
            .is_some_and(|one| one.mask.is_some() || !one.accumulator.is_reorderable || is_wide);
        let has_room = |&pass: &usize| {
            !is_alone && (key.3.is_none() || list[pass].roots.len() < MAX_REDUCTIONS)
        };
        open.get(&key).copied().filter(has_room).unwrap_or_else(|| {
            list.push(Pass { epoch: node.epoch, depth, shape: key.2.clone(), ..Pass::default() });
            if !is_alone {
                open.insert(key, list.len() - 1);
            }
            list.len() - 1
        })
    };

    // Stores of one shape wait for the last of them, so that they share a pass.
    let mut last = HashMap::new();
    for store in &graph.stores {
        let depth = last.entry((nodes[store.node].epoch, &nodes[store.node].shape)).or_default();
        *depth = depths[store.node].max(*depth);
    }
    // For each node, the passes that compute it.
    let mut members = vec![SmallVec::<[usize; MAX_COPIES]>::new(); nodes.len()];
    // For each node, one bit for each result that is read from memory, and for each that those passes use.
    let (mut stored, mut wired) = (vec![0_u32; nodes.len()], vec![0_u32; nodes.len()]);
    for (index, store) in graph.stores.iter().enumerate() {
        let node = &nodes[store.node];
        if node.reducing.is_some() {
            stored[store.node] |= 1 << store.result;
        } else {
            let pass = pass_for(&mut list, node, last[&(node.epoch, &node.shape)]);
            list[pass].stores.push(index);
            list[pass].roots.push(store.node);
            add(&mut members[store.node], pass);
            wired[store.node] |= 1 << store.result;
        }
    }

    let mut loans = HashMap::new();
    for (id, node) in nodes.iter().enumerate().rev() {
        let passes = members[id].iter().map(|&pass| &list[pass]);
        if members[id].len() <= MAX_COPIES
            && let Some(buffer) = loans::lender(graph, (id, depths[id]), passes, &stored, limits)
            && *loans.entry(buffer).or_insert(id) == id
        {
            stored[id] = 1;
        }
        if members[id].len() > MAX_COPIES || stored[id] != 0 {
            let own = pass_for(&mut list, node, depths[id]);
            if members[id].iter().any(|&pass| pass != own) {
                stored[id] |= wired[id];
            }
            members[id] = SmallVec::from_slice(&[own]);
            list[own].roots.push(id);
            list[own].keeps.extend(node.reducing.is_none().then_some(id));
        }
        if members[id].is_empty() {
            continue;
        }
        for &(producer, result) in wires[id].iter().flatten() {
            wired[producer] |= 1 << result;
            for pass in members[id].clone() {
                add(&mut members[producer], pass);
            }
        }
        memory_reads(node, &wires[id])
            .for_each(|(producer, result)| stored[producer] |= 1 << result);
    }

    let mut seen = vec![usize::MAX; nodes.len()];
    for (index, pass) in list.iter_mut().enumerate() {
        pass.roots.sort_unstable();
        pass.roots.dedup();
        let mut is_new = |id: NodeId| {
            members[id].contains(&index) && std::mem::replace(&mut seen[id], index) != index
        };
        pass.nodes = after_inputs(&pass.roots, &wires, &mut is_new);
        pass.nodes.sort_by_key(|&id| nodes[id].reducing.is_some());
    }
    // A stored step may be read at its own depth: by a reduction, or by a pass that it broadcasts to.
    let is_reduction = |pass: &Pass| nodes[pass.roots[0]].reducing.is_some();
    list.sort_by_key(|pass| {
        (pass.epoch, pass.depth, is_reduction(pass), nodes[pass.roots[0]].count())
    });
    Passes { list, wires, stored, loans }
}

/// Adds `pass` to those of a node. Once they are too many, it does not matter which they are.
fn add(members: &mut SmallVec<[usize; MAX_COPIES]>, pass: usize) {
    if members.len() <= MAX_COPIES && !members.contains(&pass) {
        members.push(pass);
    }
}

/// The result that reaches `input` of `node` along a wire, if one can.
fn wire(graph: &Graph, node: &Node, input: usize) -> Option<(NodeId, usize)> {
    let Edge::Array(array) = &node.inputs[input] else { return None };
    let (id, result) = graph.whole_result(array)?;
    let (producer, core) = (&graph.nodes[id], node.function.core(input));
    // A composition converts only single elements.
    let suits_core = core == producer.function.core(producer.inputs.len() + result)
        && (core.is_empty()
            || (array.dtype == node.function.inputs()[input] && array.dtype == array.dtype.held()));
    let (len, repeats) = (producer.count(), node.count() / producer.count().max(1));
    let is_hoisted =
        repeats != 1 && (len <= SMALL || (len <= OFTEN_REPEATED.0 && repeats >= OFTEN_REPEATED.1));
    (producer.epoch == node.epoch && suits_core && !is_hoisted).then_some((id, result))
}

/// The results that `node` needs in memory.
fn memory_reads<'a>(
    node: &'a Node,
    wires: &'a [Option<(NodeId, usize)>],
) -> impl Iterator<Item = (NodeId, usize)> {
    let inputs = node.inputs.iter().zip(wires).filter_map(|pair| match pair {
        (Edge::Array(array), None) => Some(array),
        _ => None,
    });
    inputs.chain(node.side_reads()).filter_map(|array| match array.place {
        Place::Result(node, result) => Some((node, result)),
        _ => None,
    })
}

fn depths(graph: &Graph, wires: &[Vec<Option<(NodeId, usize)>>]) -> Vec<usize> {
    let mut depths = Vec::<usize>::with_capacity(wires.len());
    for (node, wires) in graph.nodes.iter().zip(wires) {
        let wired = wires.iter().flatten().map(|&(producer, _)| depths[producer]);
        let read = memory_reads(node, wires)
            .filter(|&(producer, _)| graph.nodes[producer].epoch == node.epoch);
        let depth = wired.chain(read.map(|(producer, _)| depths[producer] + 1)).max();
        depths.push(depth.unwrap_or(0));
    }
    depths
}

/// `roots` and what is wired to them, depth first, which keeps few results waiting at once. `is_new`
/// is true once for each node of the pass.
fn after_inputs(
    roots: &[NodeId],
    wires: &[Vec<Option<(NodeId, usize)>>],
    is_new: &mut impl FnMut(NodeId) -> bool,
) -> Vec<NodeId> {
    let (mut order, mut stack) = (Vec::new(), Vec::new());
    for &root in roots {
        stack.extend(is_new(root).then(|| (root, wires[root].iter().flatten())));
        while let Some((id, inputs)) = stack.last_mut() {
            match inputs.find(|&&(producer, _)| is_new(producer)) {
                Some(&(producer, _)) => stack.push((producer, wires[producer].iter().flatten())),
                None => {
                    order.push(*id);
                    stack.pop();
                }
            }
        }
    }
    order
}
