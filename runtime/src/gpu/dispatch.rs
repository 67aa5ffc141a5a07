//! Binds a pipeline's buffers and arguments, and adds it to the stream.

use std::num::NonZeroU64;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use smallvec::SmallVec;

use super::batch::ARGUMENT_WINDOW;
use super::buffer::GRANULE;
use super::loops::Doubts;
use super::pipeline::Pipeline;
use super::{Buffer, Gpu, Map, fault, lock};
use crate::DType;
use crate::error::Result;

/// The cache of bind groups starts afresh when it reaches this size.
const MAX_BIND_GROUPS: usize = 1024;

/// One run of a pipeline, with bindings and arguments in the order that its shader declared them.
pub(super) struct Dispatch<'a> {
    gpu: &'a Gpu,
    windows: SmallVec<[Window<'a>; 6]>,
    words: SmallVec<[u32; 32]>,
}

struct Window<'a> {
    buffer: &'a Buffer,
    bytes: Range<u64>,
}

/// Bind groups by the numbers of their pipeline and windows. Making one costs more than a small call.
#[derive(Default)]
pub(super) struct BindGroups(Mutex<Map<Box<[u64]>, wgpu::BindGroup>>);

impl BindGroups {
    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}

impl Gpu {
    /// The most bytes that [`Dispatch::bind`] takes, wherever they start.
    pub(super) fn max_span(&self) -> u64 {
        self.max_binding() - 2 * GRANULE
    }

    /// The most workgroups that [`Dispatch::start`] takes.
    pub(super) fn max_workgroups(&self) -> u64 {
        u64::from(self.limits.max_compute_workgroups_per_dimension).pow(2).min(1 << 31)
    }

    /// Indices, even of bytes, are 32 bits wide.
    fn max_binding(&self) -> u64 {
        self.limits.max_storage_buffer_binding_size.min(1 << 31)
    }
}

impl<'a> Dispatch<'a> {
    #[inline]
    pub fn new(gpu: &'a Gpu) -> Dispatch<'a> {
        Dispatch { gpu, windows: SmallVec::new(), words: SmallVec::from_slice(&[0, 0]) }
    }

    /// Binds a part of `buffer` that covers `elements`, and returns the element that the shader sees
    /// at index 0. That is a multiple of 16.
    #[inline]
    pub fn bind(
        &mut self,
        buffer: &'a Buffer,
        dtype: DType,
        elements: impl FnOnce() -> Range<usize>,
    ) -> usize {
        let size = dtype.size() as u64;
        // The whole buffer serves all of its views with one bind group.
        let mut bytes = 0..buffer.size();
        if bytes.end > self.gpu.max_binding() {
            let elements = elements();
            bytes.start = elements.start as u64 * size / GRANULE * GRANULE;
            bytes.end =
                bytes.end.min((elements.end as u64 * size).max(1).next_multiple_of(GRANULE));
        }
        let base = bytes.start >> size.trailing_zeros();
        self.windows.push(Window { buffer, bytes });
        base as usize
    }

    #[inline]
    pub fn argument(&mut self, word: u32) {
        self.words.push(word);
    }

    /// Passes the three arguments with which a shader divides by `divisor`, which is below 2^31: the
    /// divisor, and the `magic` and `shift` of the prelude's `divide_by`.
    pub fn divisor(&mut self, divisor: usize) {
        let divisor = divisor as u64;
        let shift = divisor.next_power_of_two().trailing_zeros();
        let magic = (((1 << shift) - divisor) << 32) / divisor + 1;
        self.words.extend([divisor as u32, magic as u32, shift]);
    }

    /// Starts at least `workgroups` workgroups, which will move about `traffic` bytes.
    pub fn start(mut self, pipeline: Arc<Pipeline>, workgroups: u32, traffic: u64) -> Result<()> {
        debug_assert_eq!(self.words.len() * 4, pipeline.argument_size as usize);
        let height = workgroups.div_ceil(self.gpu.limits.max_compute_workgroups_per_dimension);
        let width = workgroups.div_ceil(height);
        self.words[1] = width;
        let bindings = self.bind_group(&pipeline)?;
        let serial = self.gpu.stream.push(|batch| {
            batch.traffic += traffic;
            batch.dispatch(Arc::clone(&pipeline), bindings, &self.words, [width, height]);
        })?;
        let own = if pipeline.has_loops { Doubts::about(serial) } else { Doubts::default() };
        self.pass_doubts_on(own, &pipeline.writable);
        Ok(())
    }

    /// An output keeps its own doubts too, since it may be written only in part.
    fn pass_doubts_on(&self, own: Doubts, writable: &[bool]) {
        let buffers = self.windows.iter().map(|window| window.buffer);
        let all = buffers.clone().fold(own, |all, buffer| {
            let mut doubts = buffer.doubts();
            *doubts = self.gpu.stream.settle(*doubts);
            all.and(*doubts)
        });
        for (buffer, _) in
            buffers.zip(writable).filter(|(_, writable)| **writable && !all.is_empty())
        {
            let mut doubts = buffer.doubts();
            *doubts = doubts.and(all);
        }
    }

    fn bind_group(&self, pipeline: &Pipeline) -> Result<wgpu::BindGroup> {
        let mut key = SmallVec::<[u64; 20]>::from_slice(&[pipeline.id]);
        for Window { buffer, bytes } in &self.windows {
            key.extend_from_slice(&[buffer.id(), bytes.start, bytes.end]);
        }
        let mut known = lock(&self.gpu.bind_groups.0);
        if let Some(group) = known.get(&key[..]) {
            return Ok(group.clone());
        }
        if known.len() >= MAX_BIND_GROUPS {
            known.clear();
        }
        let group = self.create_bind_group(pipeline)?;
        known.insert(key[..].into(), group.clone());
        Ok(group)
    }

    fn create_bind_group(&self, pipeline: &Pipeline) -> Result<wgpu::BindGroup> {
        let stream = &self.gpu.stream;
        let own = self.windows.iter().map(|window| (window.buffer.raw(), window.bytes.clone()));
        let all = own
            .chain(pipeline.has_loops.then_some((&stream.cut_short, 0..4)))
            .chain(pipeline.constants.iter().map(|buffer| (buffer, 0..buffer.size())))
            .chain((!pipeline.immediate).then_some((&stream.inline_buffer, 0..ARGUMENT_WINDOW)));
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
        Ok(fault::capture(&stream.device, || stream.device.create_bind_group(&descriptor))?)
    }
}
