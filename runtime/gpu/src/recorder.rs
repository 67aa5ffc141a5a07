//! Gathers the dispatches of some jobs, and the scratch memory between them. None starts until all are
//! known to be possible, so a refusal comes before anything is written.

use smallvec::SmallVec;
use ufunc_plan::job::{Failure, Operand, Slot, Source};
use ufunc_plan::{DType, Dims, Function};

use crate::bind::{Bindings, Memory};
use crate::buffer::GRANULE;
use crate::cache::Key;
use crate::dispatch::{Arguments, Dispatch};
use crate::pass::core_len;
use crate::stage::Stage;
use crate::{Buffer, Gpu, Outcome, SHADER_BINDINGS, source};

pub(crate) struct Recorder<'a> {
    pub gpu: &'a Gpu,
    pub memory: Memory,
    given: &'a [&'a Buffer],
    /// The buffers of the slots after the given ones.
    scratch: Vec<(Buffer, Use)>,
    dispatches: SmallVec<[Dispatch; 1]>,
    /// The functions of the dispatches that can report a failure.
    asserting: Vec<Function>,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    /// Later dispatches may overwrite it.
    Free,
    Taken,
    /// It was filled before the first dispatch, so it serves nothing else.
    Uploaded,
}

impl<'a> Recorder<'a> {
    #[inline]
    pub fn new(gpu: &'a Gpu, given: &'a [&'a Buffer]) -> Recorder<'a> {
        let describe = |(slot, buffer): (Slot, &&Buffer)| {
            (
                given[..slot].iter().position(|earlier| earlier == buffer).unwrap_or(slot),
                buffer.size(),
            )
        };
        let memory = Memory {
            buffers: given.iter().enumerate().map(describe).collect(),
            // Indices, even of bytes, are 32 bits wide.
            max_size: gpu.limits.max_storage_buffer_binding_size.min(1 << 31),
            max_count: gpu.limits.max_storage_buffers_per_shader_stage as usize - SHADER_BINDINGS,
        };
        let (scratch, dispatches, asserting) = Default::default();
        Recorder { gpu, memory, given, scratch, dispatches, asserting }
    }

    /// Records one shader, in which each workgroup runs `stages` in turn.
    pub fn launch(&mut self, stages: &[Stage<'_>]) -> Outcome {
        let bindings = Bindings::new(stages, &self.memory).map_err(Failure::Unsupported)?;
        let mut key = Key::default();
        bindings.write_key(stages, &mut key);
        let pipeline = self.gpu.pipeline(&key.0, |linker| {
            source::write(stages, &bindings, &self.gpu.dialect, linker)
        })?;
        let mut arguments = Arguments::default();
        bindings.pass_arguments(stages, &mut arguments);
        let mut traffic = 0_u64;
        for Stage { pass, len, .. } in stages {
            let moved = pass.operands.iter().filter(|(role, _)| role.has_lanes());
            let bytes: usize =
                moved.map(|(_, operand)| operand.dtype.size() * core_len(operand)).sum();
            traffic +=
                *len as u64 * (bytes as u64).max(u64::from(pass.cost(&self.gpu.dialect) / 8));
            if pipeline.writes_status {
                pass.for_each_closure(|_, closure| {
                    if !self.asserting.contains(&closure.function) {
                        self.asserting.push(closure.function.clone());
                    }
                });
            }
        }
        let windows =
            bindings.list.iter().map(|binding| (binding.slot, binding.bytes.clone())).collect();
        let workgroups = stages[0].workgroups;
        self.dispatches.push(Dispatch { pipeline, windows, arguments, workgroups, traffic });
        Ok(())
    }

    /// Starts what has been recorded.
    pub fn start(&mut self) -> Outcome {
        let (given, scratch) = (self.given, &self.scratch);
        let buffer_of =
            |slot: Slot| given.get(slot).copied().unwrap_or_else(|| &scratch[slot - given.len()].0);
        // A batch has one status. Alone in its batch, a call that asserts takes no other down with it.
        let is_alone = self.asserting.iter().any(source::asserts);
        if is_alone {
            self.gpu.queue.flush()?;
        }
        for dispatch in &mut self.dispatches {
            dispatch.start(self.gpu, buffer_of, &self.asserting)?;
        }
        if is_alone {
            self.gpu.queue.flush()?;
        }
        self.dispatches.clear();
        Ok(())
    }

    /// Runs `work`, and then lets later dispatches reuse the scratch memory that it took.
    pub fn scope(&mut self, work: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        let before = Vec::from_iter(self.scratch.iter().map(|&(_, state)| state));
        work(self)?;
        for (index, (_, state)) in self.scratch.iter_mut().enumerate() {
            if *state == Use::Taken && before.get(index) != Some(&Use::Taken) {
                *state = Use::Free;
            }
        }
        Ok(())
    }

    /// New row-major arrays that hold anything, one for each dtype and shape, in one buffer. The stride of
    /// an axis of length 1 is zero.
    pub fn scratch(
        &mut self,
        arrays: impl Iterator<Item = (DType, Dims<usize>)>,
    ) -> Outcome<Vec<Operand>> {
        let (mut operands, mut bytes) = (Vec::new(), 0_usize);
        for (dtype, shape) in arrays {
            let (mut strides, mut len) = (Dims::from_elem(0, shape.len()), 1_usize);
            for axis in (0..shape.len()).rev().filter(|&axis| shape[axis] > 1) {
                strides[axis] = len as isize;
                len = len.saturating_mul(shape[axis]);
            }
            let start = bytes.next_multiple_of(GRANULE as usize);
            operands.push(Operand {
                strides,
                ..Operand::new(Source::Memory(0), dtype, start / dtype.size())
            });
            bytes = start.saturating_add(len.saturating_mul(dtype.size())).min(isize::MAX as usize);
        }
        let suits =
            |(buffer, state): &(Buffer, Use)| *state == Use::Free && buffer.size() >= bytes as u64;
        let slot = match self.scratch.iter().position(suits) {
            Some(index) => {
                self.scratch[index].1 = Use::Taken;
                self.given.len() + index
            }
            None => self.keep(self.gpu.allocate(bytes, false)?, Use::Taken),
        };
        operands.iter_mut().for_each(|operand| operand.source = Source::Memory(slot));
        Ok(operands)
    }

    /// A new buffer that holds `words`, and its slot.
    pub fn upload(&mut self, words: &[u32]) -> Outcome<(Slot, Buffer)> {
        let buffer = self.gpu.allocate(size_of_val(words), false)?;
        self.gpu.upload(bytemuck::cast_slice(words), &buffer, crate::one_thread)?;
        Ok((self.keep(buffer.clone(), Use::Uploaded), buffer))
    }

    fn keep(&mut self, buffer: Buffer, state: Use) -> Slot {
        let slot = self.memory.buffers.len();
        self.memory.buffers.push((slot, buffer.size()));
        self.scratch.push((buffer, state));
        slot
    }
}
