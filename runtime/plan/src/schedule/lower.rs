//! From passes to jobs: composing each part's function, and finding memory for what it reads and writes.

use std::collections::HashMap;
use std::ops::Range;

use super::Limits;
use super::graph::{Array, Binding, Edge, Graph, NodeId, Place, Reducing};
use super::map::Map;
use super::passes::{Pass, Passes};
use super::split::{self, Parts};
use crate::axes::with_reduced_axes;
use crate::job::{Closure, Operand, Param, Params, Reduce, Sink, Slot, Source};
use crate::layout::{Axes, Order};
use crate::{DType, Dims, Function, Job, Layout, Result};

/// A job that has its operands, but no axes yet.
pub(super) struct Draft<'g> {
    pub job: Job,
    pub shape: Dims<usize>,
    /// The layout of each of the job's [operands](Job::operands), core axes included.
    pub layouts: Vec<Layout>,
    pub reducing: Option<&'g Reducing>,
    /// As [`Map::named`].
    pub named: Vec<(usize, usize, DType)>,
}

/// Where elements are while the schedule runs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Location {
    pub slot: Slot,
    pub dtype: DType,
    pub layout: Layout,
}

struct Lowering<'g> {
    graph: &'g Graph,
    passes: &'g Passes,
    drafts: Vec<Draft<'g>>,
    /// The size in bytes of each temporary. Their slots follow those of the buffers.
    sizes: Vec<usize>,
    /// The slot of each result that has been put in memory, with its own layout.
    homes: HashMap<(NodeId, usize), Slot>,
}

/// The jobs in order, and the size of each temporary.
pub(super) fn lower<'g>(
    graph: &'g Graph,
    passes: &'g Passes,
    limits: Limits,
) -> Result<(Vec<Draft<'g>>, Vec<usize>)> {
    let mut lowering =
        Lowering { graph, passes, drafts: Vec::new(), sizes: Vec::new(), homes: HashMap::new() };
    // A result of the formula needs no temporary to be read from.
    for store in graph.stores.iter().filter(|store| graph.buffers[store.buffer].is_result) {
        if passes.stored[store.node] >> store.result & 1 == 1 {
            lowering.homes.entry((store.node, store.result)).or_insert(store.buffer);
        }
    }
    lowering.homes.extend(passes.loans.iter().map(|(&buffer, &id)| ((id, 0), buffer)));
    for epoch in passes.list.chunk_by(|one, next| one.epoch == next.epoch) {
        let first = lowering.drafts.len();
        epoch.iter().try_for_each(|pass| lowering.pass(pass, limits))?;
        lowering.avoid_overlap(first)?;
    }
    Ok((lowering.drafts, lowering.sizes))
}

impl<'g> Lowering<'g> {
    fn temporary(&mut self, dtype: DType, layout: Layout) -> Location {
        self.sizes.push(layout.len() * dtype.size());
        Location { slot: self.graph.buffers.len() + self.sizes.len() - 1, dtype, layout }
    }

    fn home(&mut self, id: NodeId, result: usize) -> Location {
        let (dtype, layout) = self.graph.nodes[id].results[result].clone();
        let location = match self.homes.get(&(id, result)) {
            Some(&slot) => Location { slot, dtype, layout },
            None => self.temporary(dtype, layout),
        };
        self.homes.insert((id, result), location.slot);
        location
    }

    /// Where `array` is, unless it is a counter.
    fn locate(&mut self, array: &Array) -> Location {
        let slot = match array.place {
            Place::Buffer(buffer) => buffer,
            Place::Result(id, result) => self.home(id, result).slot,
            Place::Counter(..) => unreachable!("a counter is only ever an input"),
        };
        Location { slot, dtype: array.dtype, layout: array.layout.clone() }
    }

    fn params(&mut self, bindings: &[Binding]) -> Params {
        let param = |binding: &Binding| match binding {
            Binding::Number(value) => Param::Number(*value),
            Binding::Table(table) => {
                let (slot, len) = (self.locate(table).slot, table.layout.len());
                Param::Table { slot, offset: if len == 0 { 0 } else { table.layout.offset }, len }
            }
        };
        bindings.iter().map(param).collect()
    }

    fn pass(&mut self, pass: &Pass, limits: Limits) -> Result<()> {
        if pass.shape.contains(&0) {
            return Ok(());
        }
        let parts = split::split(self.graph, self.passes, pass, limits);
        // For each position in the pass, which of its node's results go where.
        let mut writes = vec![Vec::new(); pass.nodes.len()];
        let reductions = pass.roots.iter().filter(|&&id| self.graph.nodes[id].reducing.is_some());
        for &id in pass.keeps.iter().chain(reductions) {
            let (node, stored) = (&self.graph.nodes[id], self.passes.stored[id]);
            for result in (0..node.results.len())
                .filter(|result| stored >> result & 1 == 1 || node.reducing.is_some())
            {
                writes[parts.positions[&id]].push((result, self.home(id, result)));
            }
        }
        for store in pass.stores.iter().map(|&store| &self.graph.stores[store]) {
            let dtype = self.graph.nodes[store.node].results[store.result].0;
            let target = Location { slot: store.buffer, dtype, layout: store.layout.clone() };
            match parts.positions.get(&store.node) {
                _ if self.homes.get(&(store.node, store.result)) == Some(&store.buffer) => {}
                Some(&position) => writes[position].push((store.result, target)),
                None => {
                    let source = self.home(store.node, store.result);
                    self.copy(&source, &target);
                }
            }
        }
        let mut crossing = HashMap::new();
        for range in parts.ranges.iter().filter(|range| !range.is_empty()) {
            self.part((pass, &parts), range.clone(), &mut writes, &mut crossing)?;
        }
        Ok(())
    }

    /// `crossing` has the results that earlier parts of the pass left for later ones.
    fn part(
        &mut self,
        (pass, parts): (&Pass, &Parts),
        range: Range<usize>,
        writes: &mut [Vec<(usize, Location)>],
        crossing: &mut HashMap<(NodeId, usize), Location>,
    ) -> Result<()> {
        let (graph, mut map) = (self.graph, Map::default());
        let last = &graph.nodes[pass.nodes[range.end - 1]];
        let (mut results, mut outputs, mut accumulators) = (Vec::new(), Vec::new(), Vec::new());
        for position in range.clone() {
            let id = pass.nodes[position];
            let node = &graph.nodes[id];
            let mut wires = Vec::new();
            for (input, (edge, wire)) in node.inputs.iter().zip(&self.passes.wires[id]).enumerate()
            {
                let wanted = (node.function.inputs()[input], node.function.core(input));
                wires.push(match (edge, wire) {
                    (_, Some(result)) if map.results.contains_key(result) => {
                        map.convert(map.results[result], wanted.0)
                    }
                    (_, Some(result)) if crossing.contains_key(result) => {
                        map.load(&crossing[result], wanted)
                    }
                    (Edge::Number(value, name), _) => map.number(*value, *name, wanted.0),
                    (
                        Edge::Array(array @ Array { place: Place::Counter(start, counted), .. }),
                        _,
                    ) => map.count(*start, *counted, array, wanted),
                    (Edge::Array(array), _) => map.load(&self.locate(array), wanted),
                });
            }
            map.params.extend(self.params(&node.params));
            if !node.function.is_identity() {
                wires = map.composer.apply(&node.function, &wires).into_vec();
            }

            if let Some(reducing) = &node.reducing {
                let (mut accumulator, params) =
                    (reducing.accumulator.clone(), self.params(&reducing.params));
                let (of_combine, of_finish) =
                    params.split_at(accumulator.combine.function.params().len());
                accumulator.combine.params = of_combine.into();
                accumulator.finish.iter_mut().for_each(|finish| finish.params = of_finish.into());
                accumulators.push(accumulator);
                results.extend(wires);
                for (_, home) in writes[position].drain(..) {
                    let layout = with_reduced_axes(&home.layout, &reducing.axes, pass.shape.len());
                    outputs.push((Location { layout, ..home }, &[][..]));
                }
                continue;
            }
            for (result, &wire) in wires.iter().enumerate() {
                map.results.insert((id, result), wire);
                if parts.last_reads.get(&(id, result)).is_some_and(|&reader| reader >= range.end) {
                    let (dtype, own) = &node.results[result];
                    let model = std::iter::once(own.outside(wire.core.len()));
                    let layout =
                        Layout::of_result(Order::K, [&pass.shape, wire.core], *dtype, model)?;
                    let temporary = self.temporary(*dtype, layout);
                    crossing.insert((id, result), temporary.clone());
                    writes[position].push((result, temporary));
                }
            }
            for (result, location) in writes[position].drain(..) {
                results.push(wires[result]);
                outputs.push((location, wires[result].core));
            }
        }
        if outputs.is_empty() {
            return Ok(());
        }

        let Map { composer, params, inputs, mut layouts, named, .. } = map;
        let mut job = Job::new(last.name, Closure { function: composer.finish(&results), params });
        job.inputs = inputs.into();
        let reducing = last.reducing.as_deref();
        if let Some(seed) = reducing.and_then(|reducing| reducing.seed.as_ref()) {
            let seed = self.locate(seed);
            self.copy(&seed, &outputs[0].0);
        }
        for (location, core) in outputs {
            if self.passes.loans.contains_key(&location.slot) {
                let lent =
                    job.inputs.iter_mut().filter(|input| input.slot() == Some(location.slot));
                lent.for_each(|input| input.alias = Some(job.outputs.len()));
            }
            job.outputs.push(location.operand(core));
            layouts.push(location.layout);
        }
        if let Some(reducing) = reducing {
            job.sink = Sink::Reduce(Reduce { accumulators, segments: None });
            let mask = reducing.mask.as_ref().map(|mask| self.locate(mask));
            job.mask = mask.as_ref().map(|mask| mask.operand(&[]));
            layouts.extend(mask.map(|mask| mask.layout));
        }
        self.drafts.push(Draft { job, shape: pass.shape.clone(), layouts, reducing, named });
        Ok(())
    }

    fn copy(&mut self, source: &Location, target: &Location) {
        let mut job = Job::new("astype", Function::cast(source.dtype, target.dtype));
        job.inputs.push(source.operand(&[]));
        job.outputs.push(target.operand(&[]));
        let layouts = vec![source.layout.clone(), target.layout.clone()];
        self.drafts.push(Draft {
            job,
            shape: target.layout.shape.clone(),
            layouts,
            reducing: None,
            named: Vec::new(),
        });
    }

    /// Makes the epoch whose jobs start at `first` act as if it read everything before it wrote. An
    /// output that its own job or a later one reads, other than in place, goes to a temporary until all
    /// have run.
    fn avoid_overlap(&mut self, first: usize) -> Result<()> {
        let (graph, end) = (self.graph, self.drafts.len());
        let is_given =
            |slot: &Slot| graph.buffers.get(*slot).is_some_and(|buffer| !buffer.is_result);
        for index in first..end {
            self.drafts[index].job.has_new_outputs = !self.drafts[index]
                .job
                .outputs
                .iter()
                .filter_map(Operand::slot)
                .any(|slot| is_given(&slot));
            for output in 0..self.drafts[index].job.outputs.len() {
                let Draft { job, layouts, .. } = &self.drafts[index];
                let (written, position) = (&job.outputs[output], job.inputs.len() + output);
                let Some(slot) = written.slot().filter(is_given) else { continue };
                let target =
                    Location { slot, dtype: written.dtype, layout: layouts[position].clone() };
                let extent = graph.extent(slot, target.dtype, &target.layout);
                let (mut aliases, mut is_clobbering) = (Vec::new(), false);
                for (later, draft) in self.drafts[index..end].iter().enumerate() {
                    draft.for_each_read(|input, slot, dtype, layout| {
                        let read = Some(slot)
                            .filter(is_given)
                            .map(|slot| graph.extent(slot, dtype, layout));
                        let Some(read) = read.filter(|read| read.may_overlap(&extent)) else {
                            return;
                        };
                        let is_in_place = |&input: &usize| {
                            later == 0
                                && job.inputs[input].core == written.core
                                && read.is_same_as(&extent)
                        };
                        match input.filter(is_in_place) {
                            Some(input) => aliases.push(input),
                            None => is_clobbering = true,
                        }
                    });
                }
                if is_clobbering {
                    let core = job.map.function.core(position);
                    let model = std::iter::once(target.layout.outside(core.len()));
                    let outer = target.layout.outside(core.len()).shape;
                    let temporary = self.temporary(
                        target.dtype,
                        Layout::of_result(Order::K, [outer, core], target.dtype, model)?,
                    );
                    self.drafts[index].job.outputs[output] = temporary.operand(core);
                    self.drafts[index].layouts[position] = temporary.layout.clone();
                    self.copy(&temporary, &target);
                } else {
                    aliases.into_iter().for_each(|input| {
                        self.drafts[index].job.inputs[input].alias = Some(output)
                    });
                }
            }
        }
        Ok(())
    }
}

impl Location {
    pub fn operand(&self, core: &[usize]) -> Operand {
        Operand {
            core: self.layout.core(core),
            ..Operand::new(Source::Memory(self.slot), self.dtype, self.layout.offset)
        }
    }
}

impl Draft<'_> {
    /// How each operand lies over the shape.
    pub fn axes(&self) -> Vec<Axes<'_>> {
        self.job
            .operands()
            .zip(&self.layouts)
            .map(|(operand, layout)| layout.outside(operand.core.len()))
            .collect()
    }

    /// Visits the memory of the inputs, with their positions, and that of the mask and the tables.
    pub fn for_each_read(&self, mut visit: impl FnMut(Option<usize>, Slot, DType, &Layout)) {
        let outputs = self.job.inputs.len()..self.job.inputs.len() + self.job.outputs.len();
        for (position, (operand, layout)) in self.job.operands().zip(&self.layouts).enumerate() {
            if let Some(slot) = operand.slot().filter(|_| !outputs.contains(&position)) {
                visit(
                    Some(position).filter(|_| position < outputs.start),
                    slot,
                    operand.dtype,
                    layout,
                );
            }
        }
        for closure in self.job.closures() {
            for (param, kind) in closure.params.iter().zip(closure.function.params()) {
                if let Param::Table { slot, offset, len } = *param {
                    visit(None, slot, kind.dtype.held(), &Layout { offset, ..Layout::vector(len) });
                }
            }
        }
    }
}
