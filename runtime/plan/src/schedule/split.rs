//! Cutting a pass that one job cannot hold into consecutive parts.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use ufunc_kernel::table::MAX_OPERANDS;

use super::Limits;
use super::graph::{Edge, Graph, NodeId, Place};
use super::passes::{Pass, Passes};

/// These bound a job's registers on the CPU, and a shader's length and arguments.
const MAX_STEPS: usize = 512;
const MAX_NUMBERS: usize = 128;

/// The parts of a pass.
pub(super) struct Parts {
    /// Ranges of [`Pass::nodes`].
    pub ranges: Vec<Range<usize>>,
    /// The position in the pass of each of its nodes.
    pub positions: HashMap<NodeId, usize>,
    /// For each result that is wired within the pass, the position of its last reader.
    pub last_reads: HashMap<(NodeId, usize), usize>,
}

pub(super) fn split(graph: &Graph, passes: &Passes, pass: &Pass, limits: Limits) -> Parts {
    let positions: HashMap<_, _> = pass.nodes.iter().copied().zip(0..).collect();
    let mut last_reads = HashMap::new();
    for (position, &id) in pass.nodes.iter().enumerate() {
        let wires = passes.wires[id]
            .iter()
            .flatten()
            .filter(|(producer, _)| positions.contains_key(producer));
        wires.for_each(|&result| _ = last_reads.insert(result, position));
    }
    // For each node, the arrays that it writes whatever the cuts.
    let mut writes = vec![0; pass.nodes.len()];
    let stores = pass.stores.iter().filter_map(|&store| positions.get(&graph.stores[store].node));
    stores.for_each(|&position| writes[position] += 1);
    for id in
        pass.keeps.iter().chain(pass.roots.iter().filter(|&&id| graph.nodes[id].reducing.is_some()))
    {
        writes[positions[id]] += graph.nodes[*id].results.len();
    }

    let mut parts = Parts { ranges: Vec::new(), positions, last_reads };
    let mut start = 0;
    while start < pass.nodes.len() {
        let end = parts.furthest_cut(graph, passes, (pass, &writes), start, limits);
        parts.ranges.push(start..end);
        start = end;
    }
    parts
}

impl Parts {
    /// The end of the longest part from `start` that fits, or failing that of the shortest there is.
    fn furthest_cut(
        &self,
        graph: &Graph,
        passes: &Passes,
        (pass, writes): (&Pass, &[usize]),
        start: usize,
        limits: Limits,
    ) -> usize {
        let (mut arrays, mut places, mut numbers) =
            (HashSet::new(), HashSet::new(), HashSet::new());
        let (mut written, mut waiting, mut params, mut cost) = (0, 0, 0, 0_u32);
        let (mut shortest, mut longest) = (None, None);
        for (position, &id) in pass.nodes.iter().enumerate().skip(start) {
            let node = &graph.nodes[id];
            let mut ended = HashSet::new();
            for (input, (edge, wire)) in node.inputs.iter().zip(&passes.wires[id]).enumerate() {
                let dtype = node.function.inputs()[input];
                let inside = wire.filter(|(producer, _)| {
                    self.positions.get(producer).is_some_and(|&at| at >= start)
                });
                match (edge, inside) {
                    (_, Some(result)) => {
                        ended.extend((self.last_reads[&result] == position).then_some(result))
                    }
                    (Edge::Number(..), _) => _ = numbers.insert((edge, dtype)),
                    (Edge::Array(array), _) => {
                        arrays.insert((array, dtype, node.function.core(input)));
                        places.extend(
                            (!matches!(array.place, Place::Counter(..))).then_some(array.place),
                        );
                    }
                }
            }
            // Each table has a binding of its own.
            written += writes[position] + node.side_reads().count();
            let wired = (0..node.results.len())
                .filter(|&result| self.last_reads.contains_key(&(id, result)));
            waiting = waiting + wired.count() - ended.len();
            params += node.params.len();
            cost = cost.saturating_add(limits.emulation.cost(&node.function));

            let fits = |waiting: usize| {
                arrays.len() + written + waiting <= MAX_OPERANDS
                    && places.len() + written + waiting <= limits.buffers
                    && numbers.len() + params <= MAX_NUMBERS
                    && cost <= limits.cost
                    && position - start < MAX_STEPS
            };
            // The reductions stay together, in the last part.
            if node.reducing.is_none() || position + 1 == pass.nodes.len() {
                shortest.get_or_insert(position + 1);
                longest = Some(position + 1).filter(|_| fits(waiting)).or(longest);
            }
            if !fits(0) && shortest.is_some() {
                break;
            }
        }
        longest.or(shortest).expect("a pass may end after its last node")
    }
}
