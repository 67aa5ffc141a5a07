//! Binds a pipeline's buffers and arguments, and adds it to the queue.

use std::fmt;
use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;
use ufunc_plan::job::Slot;
use ufunc_plan::{Function, Result};

use super::batch::ARGUMENT_WINDOW;
use super::cache::Cache;
use super::pipeline::Pipeline;
use super::shader::COMMON_ARGUMENTS;
use super::status::{STATUS_SIZE, Unchecked};
use super::{Buffer, Gpu, fault, lock};

const MAX_BIND_GROUPS: usize = 2048;

/// One run of a pipeline.
pub(super) struct Dispatch {
    pub pipeline: Arc<Pipeline>,
    /// The bytes of each binding, in the order that the shader declared them.
    pub windows: SmallVec<[(Slot, Range<u64>); 4]>,
    pub arguments: Arguments,
    pub workgroups: usize,
    /// About how many bytes it will move.
    pub traffic: u64,
}

/// The words that a shader reads from `args`. One walk yields their values for every dispatch and their
/// names for a new shader, so the two cannot disagree.
pub(super) struct Arguments {
    words: SmallVec<[u32; 32]>,
    /// `None` unless a shader is being written.
    pub names: Option<Vec<String>>,
}

/// Bind groups by the numbers of their pipeline and windows. Making one costs more than a small call.
#[derive(Default)]
pub(super) struct BindGroups(Mutex<Cache<u64, wgpu::BindGroup, MAX_BIND_GROUPS>>);

impl BindGroups {
    pub fn clear(&self) {
        *lock(&self.0) = Cache::default();
    }
}

impl Default for Arguments {
    #[inline]
    fn default() -> Arguments {
        Arguments { words: SmallVec::from_slice(&[0; COMMON_ARGUMENTS.len()]), names: None }
    }
}

impl Arguments {
    #[inline]
    pub fn push(&mut self, name: fmt::Arguments<'_>, word: u32) {
        self.words.push(word);
        if let Some(names) = &mut self.names {
            names.push(name.to_string());
        }
    }

    /// Passes `divisor`, which is below 2^31, with the `magic` and `shift` of the prelude's `divide_by`.
    pub fn divisor(&mut self, name: fmt::Arguments<'_>, divisor: usize) {
        let divisor = divisor as u64;
        let shift = divisor.next_power_of_two().trailing_zeros();
        let magic = (((1 << shift) - divisor) << 32) / divisor + 1;
        self.push(format_args!("{name}_len"), divisor as u32);
        self.push(format_args!("{name}_magic"), magic as u32);
        self.push(format_args!("{name}_shift"), shift);
    }
}

impl Dispatch {
    /// Starts at least the workgroups asked for. `asserting` has the functions whose assertions may fail.
    pub fn start<'a>(
        &mut self,
        gpu: &Gpu,
        buffer_of: impl Fn(Slot) -> &'a Buffer,
        asserting: &[Function],
    ) -> Result<()> {
        debug_assert_eq!(self.arguments.words.len() * 4, self.pipeline.argument_size as usize);
        let buffers: SmallVec<[&Buffer; 6]> =
            self.windows.iter().map(|&(slot, _)| buffer_of(slot)).collect();
        let side = gpu.limits.max_compute_workgroups_per_dimension.min(1 << 16) as usize;
        let mut first = 0;
        // Only the last grid can have surplus workgroups, so none of them repeats another's work.
        while first < self.workgroups {
            let count = (self.workgroups - first).min(side.saturating_mul(side));
            let height = count.div_ceil(side);
            let grid = [count.div_ceil(height) as u32, height as u32];
            self.arguments.words[1..3].copy_from_slice(&[grid[0], first as u32]);
            let bindings = self.bind_group(gpu, &buffers)?;
            let serial = gpu.queue.push(|batch| {
                batch.traffic += self.traffic;
                batch.asserting.extend_from_slice(asserting);
                batch.dispatch(Arc::clone(&self.pipeline), bindings, &self.arguments.words, grid);
            })?;
            let own = self.pipeline.writes_status.then(|| Unchecked::only(serial));
            self.mark_outputs(gpu, &buffers, own.unwrap_or_default());
            first += count;
        }
        Ok(())
    }

    /// Makes the outputs derive from `own`, and from all that any buffer derives from. That includes an
    /// output itself, since it may be written only in part.
    fn mark_outputs(&self, gpu: &Gpu, buffers: &[&Buffer], own: Unchecked) {
        let all = buffers.iter().fold(own, |all, buffer| {
            let mut unchecked = buffer.unchecked();
            *unchecked = gpu.queue.settle(*unchecked);
            all.and(*unchecked)
        });
        for (buffer, &writable) in buffers.iter().zip(&self.pipeline.writable) {
            if writable && !all.is_empty() {
                let mut unchecked = buffer.unchecked();
                *unchecked = unchecked.and(all);
            }
        }
    }

    fn bind_group(&self, gpu: &Gpu, buffers: &[&Buffer]) -> Result<wgpu::BindGroup> {
        let mut key = SmallVec::<[u64; 20]>::from_slice(&[self.pipeline.id]);
        for (buffer, (_, bytes)) in buffers.iter().zip(&self.windows) {
            key.extend_from_slice(&[buffer.id(), bytes.start, bytes.end]);
        }
        let mut known = lock(&gpu.bind_groups.0);
        if let Some(group) = known.get(&key) {
            return Ok(group);
        }
        let group = self.create_bind_group(gpu, buffers)?;
        known.insert(key[..].into(), group.clone());
        Ok(group)
    }

    fn create_bind_group(&self, gpu: &Gpu, buffers: &[&Buffer]) -> Result<wgpu::BindGroup> {
        let (queue, pipeline) = (&gpu.queue, &self.pipeline);
        let own = buffers
            .iter()
            .zip(&self.windows)
            .map(|(buffer, (_, bytes))| (buffer.raw(), bytes.clone()));
        let all = own
            .chain(pipeline.writes_status.then_some((&queue.status, 0..STATUS_SIZE)))
            .chain(pipeline.constants.iter().map(|buffer| (buffer, 0..buffer.size())))
            .chain((!pipeline.immediate).then_some((&queue.inline_buffer, 0..ARGUMENT_WINDOW)));
        let entries = all.zip(0..).map(|((buffer, bytes), binding)| {
            let size = NonZeroU64::new(bytes.end - bytes.start);
            let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                buffer,
                offset: bytes.start,
                size,
            });
            wgpu::BindGroupEntry { binding, resource }
        });
        let entries: Vec<_> = entries.collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: None, layout: &pipeline.layout, entries: &entries };
        Ok(fault::capture(&queue.device, || queue.device.create_bind_group(&descriptor))?)
    }
}
