//! Giving each of a program's values a port or a register.

use std::cell::Cell;
use std::iter::zip;
use std::ptr;

use smallvec::SmallVec;
use ufunc_kernel::table::{Context, Kernel};

use super::build::Step;
use super::{Builder, Call, Node, Port, Program, Update};
use crate::raw::{Block, moves};

/// The bytes in the widest register of a composition. With more, the processor stops overlapping the
/// memory traffic of one strip with the arithmetic of the last.
const COMPOSED_REGISTER: usize = 1 << 10;
/// The same for one loop with its conversions, and what its registers aim to take together.
const PLAIN_REGISTER: usize = 4 << 10;
const PLAIN_REGISTERS: usize = 16 << 10;
/// The bytes that are computed and streamed in turn. With more than the processor can queue, loads
/// would wait for the stores.
const STREAMED_REGISTER: usize = 256;
/// A shorter strip does not fill a pass of a kernel's vector loop.
const MIN_STRIP: usize = 64;

/// How a program returns its results.
#[derive(Clone, Copy, PartialEq)]
pub enum Results {
    /// Each has an output port.
    Written,
    /// The same, and they are written past the cache; see [`moves::fence`].
    Streamed,
    /// Those that are inputs are left where they are; see [`Program::forwards`].
    Forwarded,
}

impl<'s> Builder<'s> {
    /// The program that returns `results`, and whose rows have up to `longest` elements.
    pub fn link(&mut self, results: &mut [Node], mode: Results, longest: usize) -> Program<'s> {
        let scratch = self.scratch;
        let (mut updates, mut sizes) =
            (SmallVec::<[Update; 4]>::new(), SmallVec::<[usize; 8]>::new());
        let forwards = scratch.collect(results.iter().map(|_| None));
        for result in &mut *results {
            // Another result could be stored over it first.
            if self.inputs.iter().any(|&(input, alias)| input == *result && alias.is_some()) {
                *result = self.copy(*result, moves::copy);
            }
        }
        for (index, &result) in results.iter().enumerate() {
            let variable = &self.variables[result.0 as usize];
            let input =
                variable.port.filter(|_| variable.made_by.is_none()).map(|port| port as usize);
            if mode == Results::Forwarded && input.is_some() && !forwards.contains(&input) {
                forwards[index] = input;
                continue;
            }
            let port = self.inputs.len() + sizes.len();
            sizes.push(variable.size);
            let written = match mode {
                Results::Streamed => self.copy(result, moves::stream),
                _ if self.can_write(result, [index, port], &mut updates) => result,
                _ => self.copy(result, moves::copy),
            };
            self.variables[written.0 as usize].port = Some(port as u32);
        }

        let port = |size, alias| Port {
            size,
            alias,
            start: Cell::new(ptr::null_mut()),
            pitch: Cell::new(0),
        };
        let (variables, inputs) = (&self.variables, &self.inputs[..]);
        let ports =
            &*scratch.collect((0..inputs.len() + sizes.len()).map(
                |index| match inputs.get(index) {
                    Some(&(node, alias)) => port(
                        variables[node.0 as usize].size,
                        alias.map(|result| inputs.len() + result),
                    ),
                    None => port(sizes[index - inputs.len()], None),
                },
            ));
        let (inputs, strip) = (inputs.len(), self.strip(mode, longest));
        let (pointers, fills) = self.assign_registers(strip);

        let (variables, operands, steps) =
            (&self.variables[..], &self.operands[..], &self.steps[..]);
        let followers = zip(pointers, operands).filter_map(|(pointer, node)| {
            Some((pointer, &ports[variables[node.0 as usize].port? as usize]))
        });
        let call = |step: &Step| Call {
            kernel: Cell::new(step.kernel),
            context: Context { level: scratch.level().get(), params: step.params, data: step.data },
            operands: pointers[step.operands.clone()].as_ptr().cast(),
        };
        let uniform = steps.iter().filter(|step| step.is_uniform);
        let count = uniform.clone().count();
        for update in &mut updates {
            update.call -= steps[..update.call].iter().filter(|step| step.is_uniform).count();
        }
        Program {
            ports,
            inputs,
            calls: scratch
                .list(steps.len() - count, steps.iter().filter(|step| !step.is_uniform).map(call)),
            uses: scratch.list(operands.len(), followers),
            updates: scratch.collect(updates.iter().copied()),
            uniform_calls: scratch.list(count, uniform.map(call)),
            fills,
            is_started: Cell::new(count == 0 && fills.is_empty()),
            strip,
            prefetches: false,
            forwards,
        }
    }

    /// Adds a step that moves `node`, even if it is uniform, for each element.
    fn copy(&mut self, node: Node, kernel: Kernel) -> Node {
        let variable = &mut self.variables[node.0 as usize];
        let (size, element) = (variable.size, variable.element.take());
        let copy = self.step(
            kernel,
            ptr::dangling(),
            ptr::without_provenance(size),
            [(node, size)],
            [size],
        );
        self.variables[node.0 as usize].element = element;
        copy
    }

    /// Whether the step that makes `node` can write it straight to `port`, as result `index`.
    #[inline]
    fn can_write(
        &self,
        node: Node,
        [index, port]: [usize; 2],
        updates: &mut SmallVec<[Update; 4]>,
    ) -> bool {
        let variable = &self.variables[node.0 as usize];
        let (Some(call), None, None) = (variable.made_by, variable.port, variable.element) else {
            return false;
        };
        let last_use = |input: Node| self.variables[input.0 as usize].last_use;
        let is_live = |&(_, &(input, alias)): &(usize, &(Node, _))| {
            alias == Some(index) && last_use(input) >= Some(call)
        };
        let mut live = self.inputs.iter().enumerate().filter(is_live);
        let Some((position, &(input, _))) = live.next() else { return true };
        let step = &self.steps[call as usize];
        let in_place =
            self.in_place(step, call).filter(|&(_, first)| first == input && live.next().is_none());
        if let Some((kernel, _)) = in_place {
            updates.push(Update {
                call: call as usize,
                ports: [position, port],
                kernels: [step.kernel, kernel],
            });
        }
        in_place.is_some()
    }

    /// The kernel with which step `index` can overwrite its first input, and that input.
    #[inline]
    fn in_place(&self, step: &Step, index: u32) -> Option<(Kernel, Node)> {
        let (kernel, &[first, second, _]) = (step.in_place?, &self.operands[step.operands.clone()])
        else {
            return None;
        };
        let variable = &self.variables[first.0 as usize];
        (first != second && variable.last_use == Some(index) && variable.element.is_none())
            .then_some((kernel, first))
    }

    /// The number of elements in a strip.
    #[inline]
    fn strip(&self, mode: Results, longest: usize) -> usize {
        if longest <= MIN_STRIP {
            return longest;
        }
        let in_registers = self.variables.iter().filter(|variable| variable.port.is_none());
        let (widest, all) =
            in_registers.fold((0, 0), |(widest, all), one| (one.size.max(widest), all + one.size));
        let strip = match mode {
            _ if all == 0 => return usize::MAX,
            Results::Streamed => return (STREAMED_REGISTER / widest).max(1),
            _ if self.is_composed => COMPOSED_REGISTER / widest.min(size_of::<f32>()),
            _ => (PLAIN_REGISTER / widest.min(size_of::<f32>())).min(PLAIN_REGISTERS / all),
        };
        (strip / MIN_STRIP * MIN_STRIP).clamp(MIN_STRIP, longest)
    }

    /// Returns the pointer to each operand that is not a port, and the registers to fill at the start.
    /// A register is used again once the last step that reads it has run.
    #[inline]
    fn assign_registers(&mut self, strip: usize) -> (&'s [Cell<*mut u8>], &'s [[Block<'s>; 2]]) {
        let scratch = self.scratch;
        let pointers = &*scratch.collect(self.operands.iter().map(|_| Cell::new(ptr::null_mut())));
        let is_filled =
            |one: &&mut super::build::Variable<'s>| one.element.is_some() && one.last_use.is_some();
        let count = self.variables.iter_mut().filter(is_filled).count();
        let fills = scratch.list(
            count,
            self.variables.iter_mut().filter(is_filled).filter_map(|variable| {
                let register = scratch.block(variable.size, strip);
                variable.register = register.start;
                Some([register, variable.element?])
            }),
        );
        let mut free = SmallVec::<[(usize, *mut u8); 16]>::new();
        for index in 0..self.steps.len() {
            let in_place = self.in_place(&self.steps[index], index as u32);
            let (step, variables) = (&mut self.steps[index], &mut self.variables[..]);
            let (nodes, pointers) =
                (&self.operands[step.operands.clone()], &pointers[step.operands.clone()]);
            if step.is_uniform {
                let elements = nodes.iter().filter_map(|node| variables[node.0 as usize].element);
                zip(pointers, elements).for_each(|(pointer, element)| pointer.set(element.start));
                continue;
            }
            for (pointer, node) in zip(pointers, nodes).take(step.inputs) {
                pointer.set(variables[node.0 as usize].register);
            }
            for (pointer, node) in zip(pointers, nodes).skip(step.inputs) {
                let (size, None) =
                    (variables[node.0 as usize].size, variables[node.0 as usize].port)
                else {
                    continue;
                };
                let register = match in_place {
                    Some((kernel, first)) if variables[first.0 as usize].port.is_none() => {
                        step.kernel = kernel;
                        std::mem::take(&mut variables[first.0 as usize].register)
                    }
                    _ => match free.iter().rposition(|&(other, _)| other == size) {
                        Some(position) => free.swap_remove(position).1,
                        None => scratch.block(size, strip).start,
                    },
                };
                variables[node.0 as usize].register = register;
                pointer.set(register);
            }
            for node in nodes {
                let variable = &mut variables[node.0 as usize];
                let is_dead = variable.last_use <= Some(index as u32) && variable.element.is_none();
                if is_dead && !variable.register.is_null() {
                    free.push((variable.size, std::mem::take(&mut variable.register)));
                }
            }
        }
        (pointers, fills)
    }
}
