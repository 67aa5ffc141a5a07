//! Notices work that a device has dropped.
//!
//! Vulkan reports that itself. Through wgpu, a pass that Metal's watchdog ended, or that a removed
//! Direct3D device never ran, counts as finished, and in a browser so does one that failed validation.
//! There each pass ends with a *marker*, a dispatch that counts it in the status.

use super::fault::{self, Fault};

const SHADER: &str = "
@group(0) @binding(0) var<storage, read_write> status: array<u32, 3>;

@compute @workgroup_size(1)
fn main() { status[2] += 1u; }
";

pub(super) struct Marker {
    pipeline: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
}

impl Marker {
    pub fn new(device: &wgpu::Device, status: &wgpu::Buffer) -> Result<Marker, Fault> {
        fault::capture(device, || {
            let source = wgpu::ShaderSource::Wgsl(SHADER.into());
            let module =
                device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some("ufuncs"),
                layout: None,
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                cache: None,
            });
            let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry {
                    binding: 0,
                    resource: status.as_entire_binding(),
                }],
            });
            Marker { pipeline, bindings }
        })
    }

    pub fn end(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.dispatch_workgroups(1, 1, 1);
    }
}

/// The fault of a device whose status counts other passes than were submitted.
pub(super) fn dropped() -> Fault {
    Fault::Other(
        "the device dropped some work; a call may have run for too long, or memory may have run out"
            .into(),
    )
}

#[test]
fn a_pass_that_never_ended_fails_the_device() {
    let withheld = wgpu::Features::PASSTHROUGH_SHADERS | wgpu::Features::SHADER_F64;
    let is_required = std::env::var_os("UFUNC_REQUIRE_GPU").is_some_and(|value| value == "1");
    let gpu = match (crate::Restrictions { withheld, ..Default::default() }).open() {
        Err(ufunc_plan::Error::NoGpu) if !is_required => {
            use std::io::Write;
            _ = writeln!(std::io::stderr(), "skipped the marker: there is no adapter");
            return;
        }
        opened => opened.unwrap(),
    };
    let buffer = gpu.allocate(4, true).unwrap();
    gpu.read(&buffer, 0, &mut [0_u32]).unwrap();

    // No driver here drops a pass on request, so this takes back the count of those so far.
    gpu.queue.raw.write_buffer(&gpu.queue.status, 8, &[0; 4]);
    let error = gpu.read(&buffer, 0, &mut [0_u32]).unwrap_err();
    assert!(error.to_string().contains("dropped some work"), "{error}");
    assert_eq!(gpu.submit(), Err(error));
}
