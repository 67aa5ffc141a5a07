//! A finished formula, which can run again on other arrays of the same layouts.

use std::collections::{HashMap, HashSet};
use std::iter::zip;

use ufunc_plan::schedule::{Edge, Limits, Place, Schedule, Store};
use ufunc_plan::{Layout, PerOperand};

use super::{ArrayTerm, Formula, Storage, Term};
use crate::casting::Kind;
use crate::error::Result;
use crate::{Array, ArrayRef, DType, Device, Scalar};

/// Less than an exponential costs, and more than a division.
const MAX_REPEATED_ON_CPU: u32 = 12;

/// The jobs of a formula, and the memory that they need.
#[derive(Clone, Debug)]
pub struct Plan {
    device: Device,
    schedule: Schedule,
    /// What is in each slot before those of the temporaries.
    slots: Vec<Content>,
    arguments: Vec<Argument>,
    results: Vec<(DType, Layout)>,
    /// As in [`Formula`].
    numbers: Vec<Option<Scalar>>,
    /// Whether it holds for any arguments that have the layouts, and are apart from those written.
    is_reusable: bool,
}

#[derive(Clone, Debug)]
enum Content {
    Argument(usize),
    Variable(usize),
    Result(usize),
}

#[derive(Clone, Debug)]
struct Argument {
    dtype: DType,
    layout: Layout,
    is_written: bool,
}

impl Formula<'_> {
    /// The plan that makes its stores, and returns a new array for each of `results`.
    pub fn plan(mut self, results: &[Term]) -> Result<Plan> {
        let mut taken = HashSet::new();
        // The position among the results of each buffer that is one.
        let (mut positions, mut kinds) = (HashMap::new(), Vec::new());
        for term in results {
            let term = self.as_array("result", term)?;
            if let Some(buffer) =
                self.whole_variable(&term).filter(|buffer| !positions.contains_key(buffer))
            {
                positions.insert(buffer, kinds.len());
                kinds.push((term.dtype, term.layout));
                continue;
            }
            let mut value = self.read(&term);
            let is_new = matches!(value.place, Place::Result(node, result) if self.graph.nodes[node].results[result].1 == value.layout);
            let is_reduction = is_new && self.graph.whole_result(&value).is_none();
            // A reduction writes one array.
            if !is_new || (is_reduction && !taken.insert(value.place)) {
                let layout = term.layout.like(&term.layout.shape, term.dtype)?;
                value = self.copy(Edge::Array(value), [term.dtype; 2], layout);
            }
            let Place::Result(node, result) = value.place else {
                unreachable!("it has just been computed")
            };
            let buffer = self.new_buffer(value.dtype, &value.layout, true);
            positions.insert(buffer, kinds.len());
            kinds.push((value.dtype, value.layout.clone()));
            self.graph.stores.push(Store { node, result, buffer, layout: value.layout });
        }
        self.end_epoch();

        let device = self.device.unwrap_or(Device::cpu());
        let written =
            HashSet::<usize>::from_iter(self.graph.stores.iter().map(|store| store.buffer));
        let argument = |(buffer, array): &(usize, crate::ArrayView<'_>)| Argument {
            dtype: array.dtype,
            layout: array.layout.clone(),
            is_written: written.contains(buffer),
        };
        let arguments = Vec::from_iter(self.arguments.iter().map(argument));
        let mut slots = Vec::from_iter(
            zip(&self.arguments, 0..)
                .map(|((buffer, _), index)| (*buffer, Content::Argument(index))),
        );
        slots.extend(self.owned.into_iter().map(|(buffer, dtype, layout)| {
            match positions.get(&buffer) {
                Some(&position) => (buffer, Content::Result(position)),
                None => (buffer, Content::Variable(layout.len() * dtype.size())),
            }
        }));
        slots.sort_unstable_by_key(|(buffer, _)| *buffer);
        let schedule = Schedule::new(&self.graph, limits(&device))?;
        let slots = slots.into_iter().map(|(_, content)| content).collect();
        let (numbers, is_reusable) = (self.numbers, !self.has_read_data);
        let mut plan =
            Plan { device, schedule, slots, arguments, results: kinds, numbers, is_reusable };
        plan.is_reusable =
            plan.suits(&Vec::from_iter(self.arguments.iter().map(|(_, array)| &**array)));
        Ok(plan)
    }

    /// The buffer of a computed array that was written in parts, if `term` is all of it.
    fn whole_variable(&self, term: &ArrayTerm) -> Option<usize> {
        let Storage::Buffer(buffer) = self.storages[term.storage] else { return None };
        let owned = self.owned.binary_search_by_key(&buffer, |(buffer, ..)| *buffer).ok()?;
        (self.owned[owned].2 == term.layout).then_some(buffer)
    }
}

fn limits(device: &Device) -> Limits {
    #[cfg(feature = "gpu")]
    if let Some(gpu) = device.as_gpu() {
        return Limits {
            buffers: gpu.max_arrays(),
            cost: gpu.max_cost(),
            emulation: gpu.emulation(),
            repeated_cost: u32::MAX,
        };
    }
    _ = device;
    Limits {
        buffers: usize::MAX,
        cost: u32::MAX,
        emulation: Default::default(),
        repeated_cost: MAX_REPEATED_ON_CPU,
    }
}

impl Plan {
    /// Where it runs.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The elements that its jobs visit, as a measure of its work.
    pub fn elements(&self) -> usize {
        self.schedule.passes.iter().flatten().fold(0, |all, job| all.saturating_add(job.len()))
    }

    /// Whether it writes to the argument at `index`.
    pub fn writes(&self, index: usize) -> bool {
        self.arguments[index].is_written
    }

    /// Whether it may [suit](Self::suits) any arguments.
    pub fn is_reusable(&self) -> bool {
        self.is_reusable
    }

    /// The plan with another value for the [number](Formula::number) that was declared at `index`,
    /// unless the formula might then have other steps, or an error.
    pub fn with_number(mut self, index: usize, value: Scalar) -> Option<Plan> {
        let (old, kind) = (self.numbers[index]?, value.number.kind());
        // A flag may be a mask, which is left out if it is true.
        (old.dtype() == value.dtype() && old.number.kind() == kind && kind != Kind::Bool)
            .then_some(())?;
        self.schedule.set_number(index, value.number)?;
        Some(self)
    }

    /// Whether it can run on `arguments` in place of those that it was made for.
    pub fn suits(&self, arguments: &[&ArrayRef]) -> bool {
        let is_alike = |(own, given): (&Argument, &&ArrayRef)| {
            own.dtype == given.dtype && own.layout == given.layout && given.device() == self.device
        };
        let is_apart = |written: usize| {
            let extent = arguments[written].extent();
            arguments
                .iter()
                .enumerate()
                .all(|(index, other)| index == written || !extent.may_overlap(&other.extent()))
        };
        self.is_reusable
            && arguments.len() == self.arguments.len()
            && zip(&self.arguments, arguments).all(is_alike)
            && (0..arguments.len()).filter(|&index| self.writes(index)).all(is_apart)
    }

    /// Runs, and returns the results. All memory is allocated before anything is written.
    ///
    /// # Safety
    ///
    /// `arguments` are those that it was made for, or it [suits](Self::suits) them. Those that it
    /// [writes](Self::writes) may be written.
    pub unsafe fn run(&self, arguments: &[&ArrayRef], strict: bool) -> Result<Vec<Array>> {
        let (mut memory, mut results, mut temporaries) =
            (PerOperand::new(), Vec::new(), Vec::new());
        let mut temporary = |bytes: usize| {
            self.device.allocate(bytes, false).map(|(memory, owner)| {
                temporaries.push(owner);
                memory
            })
        };
        for (dtype, layout) in &self.results {
            // SAFETY: a store writes every element, and an error drops the array.
            results.push(unsafe { Array::allocate(layout.clone(), *dtype, &self.device, false)? });
        }
        for content in &self.slots {
            memory.push(match content {
                Content::Argument(index) => arguments[*index].memory.clone(),
                Content::Variable(bytes) => temporary(*bytes)?,
                Content::Result(index) => results[*index].memory.clone(),
            });
        }
        for &bytes in &self.schedule.temporaries {
            memory.push(temporary(bytes)?);
        }
        for jobs in &self.schedule.passes {
            // SAFETY: the schedule's jobs meet their conditions for arguments of these layouts and this
            // overlap, and write each temporary before they read it.
            unsafe { self.device.run(jobs, &memory, strict)? };
        }
        Ok(results)
    }

    /// The passes that it makes over memory, and its temporaries, in words.
    pub fn explain(&self) -> String {
        let (mut names, mut variables) = (Vec::new(), Vec::new());
        for (slot, content) in self.slots.iter().enumerate() {
            names.push(match content {
                Content::Argument(index) => format!("array {index}"),
                Content::Result(index) => format!("result {index}"),
                Content::Variable(bytes) => {
                    variables.push((slot, *bytes));
                    format!("variable {}", variables.len() - 1)
                }
            });
        }
        self.schedule.explain(&names, &variables)
    }
}
