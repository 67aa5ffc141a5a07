//! Compiles shaders, and keeps the results.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::batch::ARGUMENT_WINDOW;
use super::cache::Cache;
use super::fault::{self, device_error};
use super::shader::{Dialect, Linked, Shader, spirv};
use super::wait::CAN_BLOCK;
use super::{Gpu, Outcome, lock, unique_id};
use ufunc_kernel::link::Linker;
use ufunc_plan::job::Failure;

/// A compiled shader.
pub(crate) struct Pipeline {
    pub(super) raw: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) id: u64,
    /// Holds [`Linked::constants`], if there are any.
    pub(super) constants: Option<wgpu::Buffer>,
    // These are as in `Linked`.
    pub(super) writable: Vec<bool>,
    pub(super) argument_size: u32,
    pub(super) immediate: bool,
    pub(super) writes_status: bool,
}

/// A device's pipelines, and its refusals. A key holds all that a shader's text depends on.
#[derive(Default)]
pub(super) struct Pipelines {
    known: Mutex<Cache<u8, Result<Arc<Pipeline>, &'static str>, MAX_PIPELINES>>,
    misses: AtomicU64,
}

/// The most pipelines that a device keeps.
pub const MAX_PIPELINES: usize = 1024;

/// Mesa's software driver silently ignores branches from the 80th level on, and sinks and primitives
/// add a few.
const MAX_SOFTWARE_NESTING: usize = 68;

impl Gpu {
    /// How many shaders have been written for jobs, and how many of them are kept.
    pub fn shader_counts(&self) -> (u64, usize) {
        (self.pipelines.misses.load(Ordering::Relaxed), lock(&self.pipelines.known).len())
    }

    /// The pipeline for `key`, compiled from what `write` returns if it is new.
    pub(super) fn pipeline(
        &self,
        key: &[u8],
        write: impl Fn(Linker) -> Shader,
    ) -> Outcome<Arc<Pipeline>> {
        if let Some(known) = lock(&self.pipelines.known).get(key) {
            return known.map_err(Failure::Unsupported);
        }
        self.pipelines.misses.fetch_add(1, Ordering::Relaxed);
        // Other threads carry on meanwhile, at the risk of compiling the same shader.
        let outcome = match self.link(write).and_then(|linked| self.compile(linked, &self.dialect))
        {
            Ok(pipeline) => Ok(pipeline),
            Err(Failure::Unsupported(reason)) => Err(reason),
            Err(failure) => return Err(failure),
        };
        lock(&self.pipelines.known).insert(key.into(), outcome.clone());
        outcome.map_err(Failure::Unsupported)
    }

    /// A shader that needs a type that the device lacks is written again, with all 64-bit types emulated.
    fn link(&self, write: impl Fn(Linker) -> Shader) -> Outcome<Linked> {
        let (shader, dialect) = (write(Linker::default()), &self.dialect);
        let linked = shader.link(dialect);
        if linked.uses_f64 && !self.info.has_f64 {
            Err(Failure::Unsupported("it has no f64"))
        } else if linked.uses_int64 && !self.info.has_int64 {
            Err(Failure::Unsupported("it has no 64-bit integers"))
        } else if dialect.software && shader.linker.nesting() > MAX_SOFTWARE_NESTING {
            Err(Failure::Unsupported("its driver cannot nest branches so deeply"))
        } else if linked.uses_f64 && !dialect.has_f64 || linked.uses_int64 && !dialect.has_int64 {
            Ok(write(Linker::emulating(dialect.rolls)).link(dialect))
        } else {
            Ok(linked)
        }
    }

    pub(super) fn compile(&self, linked: Linked, dialect: &Dialect) -> Outcome<Arc<Pipeline>> {
        if let Some(reason) = self.obstacle(&linked) {
            return Err(Failure::Unsupported(reason));
        }
        log::trace!("compiling\n{}", linked.wgsl);
        let translated = dialect
            .precise
            .then(|| spirv::translate(&linked, dialect))
            .transpose()
            .map_err(device_error)?;
        let device = &self.queue.device;
        let mut diagnostics = Vec::new();
        let created = fault::capture(device, || {
            let module = create_module(device, &linked.wgsl, translated.as_deref());
            if CAN_BLOCK {
                diagnostics = pollster::block_on(module.get_compilation_info()).messages;
            }
            let layout = create_layout(device, &linked);
            let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &[Some(&layout)],
                immediate_size: if linked.immediate { linked.argument_size } else { 0 },
            });
            let raw = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("ufuncs"),
                layout: Some(&pipeline_layout),
                module: &module,
                entry_point: Some("main"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &[],
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            });
            (raw, layout, create_constants(device, &linked.constants))
        });
        let (raw, layout, constants) = created.map_err(|fault| match diagnostics.first() {
            Some(diagnostic) => device_error(&diagnostic.message),
            None => fault.into(),
        })?;
        let Linked { writable, argument_size, immediate, writes_status, .. } = linked;
        Ok(Arc::new(Pipeline {
            raw,
            layout,
            id: unique_id(),
            constants,
            writable,
            argument_size,
            immediate,
            writes_status,
        }))
    }

    /// Why the device cannot run a shader, if it cannot.
    fn obstacle(&self, shader: &Linked) -> Option<&'static str> {
        let storage_buffers = shader.writable.len()
            + usize::from(shader.writes_status)
            + usize::from(!shader.constants.is_empty());
        if storage_buffers > self.limits.max_storage_buffers_per_shader_stage as usize {
            Some("it cannot bind so many arrays")
        } else if 4 * shader.constants.len() as u64 > self.limits.max_storage_buffer_binding_size {
            Some("it cannot bind such long constant arrays")
        } else if u64::from(shader.argument_size) > ARGUMENT_WINDOW {
            Some("the call has too many parameters")
        } else {
            None
        }
    }
}

fn create_module(device: &wgpu::Device, wgsl: &str, spirv: Option<&[u32]>) -> wgpu::ShaderModule {
    let Some(spirv) = spirv else {
        let source = wgpu::ShaderSource::Wgsl(wgsl.into());
        return device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    };
    // Only Metal reads the size.
    let entry_point =
        wgpu::PassthroughShaderEntryPoint { name: "main".into(), workgroup_size: (0, 0, 0) };
    let descriptor = wgpu::ShaderModuleDescriptorPassthrough {
        entry_points: Cow::Borrowed(&[entry_point]),
        spirv: Some(spirv.into()),
        ..Default::default()
    };
    // SAFETY: naga validated the module, and `create_layout` lists its bindings. Sinks index only
    // inside layouts that were checked, the macro clamps a body's indices, and the prelude never
    // divides by zero.
    unsafe { device.create_shader_module_passthrough(descriptor) }
}

fn create_constants(device: &wgpu::Device, words: &[u32]) -> Option<wgpu::Buffer> {
    let (contents, usage) = (bytemuck::cast_slice(words), wgpu::BufferUsages::STORAGE);
    let descriptor = BufferInitDescriptor { label: None, contents, usage };
    (!words.is_empty()).then(|| device.create_buffer_init(&descriptor))
}

fn create_layout(device: &wgpu::Device, shader: &Linked) -> wgpu::BindGroupLayout {
    use wgpu::BufferBindingType::{Storage, Uniform};
    let writable = shader
        .writable
        .iter()
        .copied()
        .chain(shader.writes_status.then_some(true))
        .chain((!shader.constants.is_empty()).then_some(false));
    let kinds = writable
        .map(|writable| Storage { read_only: !writable })
        .chain((!shader.immediate).then_some(Uniform));
    let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
        binding,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: ty == Uniform,
            min_binding_size: None,
        },
        count: None,
    };
    let entries: Vec<_> = kinds.zip(0..).map(entry).collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
        label: None,
        entries: &entries,
    })
}
