//! Commands that wait to be submitted together.

use std::ops::Range;
use std::sync::Arc;

use ufunc_plan::Function;

use super::marker::Marker;
use super::pipeline::Pipeline;

/// The size of the window through which a shader sees its arguments, when they are a uniform.
pub(super) const ARGUMENT_WINDOW: u64 = 8 << 10;

/// The largest upload that travels inside a batch.
pub(super) const MAX_INLINE_UPLOAD: usize = 32 << 10;

/// A batch is submitted once it carries this much inline data.
const INLINE_LIMIT: usize = 256 << 10;

/// The size of the buffer that receives a batch's inline data.
pub(super) const INLINE_CAPACITY: u64 = (INLINE_LIMIT + 2 * MAX_INLINE_UPLOAD) as u64;

/// The greatest alignment that a device may ask of a uniform.
const UNIFORM_ALIGNMENT: usize = 256;

const MAX_COMMANDS: usize = 512;

/// A buffer, and a byte in it.
pub(super) type Address = (wgpu::Buffer, u64);

enum Command {
    Dispatch {
        pipeline: Arc<Pipeline>,
        bindings: wgpu::BindGroup,
        arguments: Range<usize>,
        grid: [u32; 2],
    },
    Copy {
        source: Address,
        target: Address,
        len: u64,
    },
    Upload {
        inline: Range<usize>,
        target: Address,
    },
    Clear {
        buffer: wgpu::Buffer,
        len: u64,
    },
}

#[derive(Default)]
pub(super) struct Batch {
    commands: Vec<Command>,
    /// Arguments that are passed as immediates.
    immediates: Vec<u8>,
    /// Small uploads, and arguments that are passed as uniforms.
    pub inline: Vec<u8>,
    /// About how many bytes the commands move, as a measure of how long they will take.
    pub traffic: u64,
    /// Whether a shader may report a failure.
    pub writes_status: bool,
    /// The functions whose assertions may fail, which know the text for each code.
    pub asserting: Vec<Function>,
}

impl Batch {
    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.commands.len() >= MAX_COMMANDS || self.inline.len() >= INLINE_LIMIT
    }

    pub fn dispatch(
        &mut self,
        pipeline: Arc<Pipeline>,
        bindings: wgpu::BindGroup,
        words: &[u32],
        grid: [u32; 2],
    ) {
        let bytes = bytemuck::cast_slice(words);
        let arguments = if pipeline.immediate {
            append(&mut self.immediates, bytes, 4)
        } else {
            append(&mut self.inline, bytes, UNIFORM_ALIGNMENT)
        };
        self.writes_status |= pipeline.writes_status;
        self.commands.push(Command::Dispatch { pipeline, bindings, arguments, grid });
    }

    pub fn copy(&mut self, source: Address, target: Address, len: u64) {
        self.traffic += 2 * len;
        self.commands.push(Command::Copy { source, target, len });
    }

    /// Writes `bytes`, and zeros up to the end of the last word.
    pub fn upload(&mut self, bytes: &[u8], target: Address) {
        let inline = append(&mut self.inline, bytes, 4);
        self.commands.push(Command::Upload { inline, target });
    }

    pub fn clear(&mut self, buffer: wgpu::Buffer, len: u64) {
        self.traffic += len;
        self.commands.push(Command::Clear { buffer, len });
    }

    /// Encodes the commands, given the buffer that will hold the inline data. Returns how many passes end
    /// with `marker`: if there is one, at least 1, so that no batch leaves the count as it was.
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        inline_buffer: &wgpu::Buffer,
        marker: Option<&Marker>,
    ) -> u32 {
        let is_dispatch = |command: &Command| matches!(command, Command::Dispatch { .. });
        let mut passes = 0;
        for run in self.commands.chunk_by(|a, b| is_dispatch(a) && is_dispatch(b)) {
            match &run[0] {
                Command::Dispatch { .. } => passes += self.encode_pass(encoder, run, marker),
                Command::Copy { source, target, len } => {
                    encoder.copy_buffer_to_buffer(&source.0, source.1, &target.0, target.1, *len);
                }
                Command::Upload { inline, target } => {
                    let (start, len) = (inline.start as u64, inline.len() as u64);
                    encoder.copy_buffer_to_buffer(inline_buffer, start, &target.0, target.1, len);
                }
                Command::Clear { buffer, len } => encoder.clear_buffer(buffer, 0, Some(*len)),
            }
        }
        if passes == 0 && marker.is_some() {
            self.encode_pass(encoder, &[], marker)
        } else {
            passes
        }
    }

    fn encode_pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        dispatches: &[Command],
        marker: Option<&Marker>,
    ) -> u32 {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for command in dispatches {
            let Command::Dispatch { pipeline, bindings, arguments, grid } = command else {
                continue;
            };
            pass.set_pipeline(&pipeline.raw);
            if pipeline.immediate {
                pass.set_bind_group(0, bindings, &[]);
                pass.set_immediates(0, &self.immediates[arguments.clone()]);
            } else {
                pass.set_bind_group(0, bindings, &[arguments.start as u32]);
            }
            pass.dispatch_workgroups(grid[0], grid[1], 1);
        }
        marker.inspect(|marker| marker.end(&mut pass)).is_some().into()
    }
}

/// Appends `bytes` at a multiple of `alignment`, padded to whole words, and returns where they are.
fn append(data: &mut Vec<u8>, bytes: &[u8], alignment: usize) -> Range<usize> {
    let start = data.len().next_multiple_of(alignment);
    data.resize(start, 0);
    data.extend_from_slice(bytes);
    data.resize(data.len().next_multiple_of(4), 0);
    start..data.len()
}
