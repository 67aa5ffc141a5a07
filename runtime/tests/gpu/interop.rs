//! Sharing a device and buffers with an application.

use std::time::Duration;

use ufunc_runtime::wgpu::util::{BufferInitDescriptor, DeviceExt};
use ufunc_runtime::wgpu::{self, BufferUsages as Usage};
use ufunc_runtime::{Array, DType, Device};

use crate::support::{full, sum};

const SHAREABLE: Usage = Usage::STORAGE.union(Usage::COPY_SRC).union(Usage::COPY_DST);

/// A device as an application opens it, with no optional feature.
struct Application {
    raw: wgpu::Device,
    queue: wgpu::Queue,
    adopted: Device,
}

impl Application {
    fn start() -> Option<Application> {
        full()?;
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
        let (raw, queue) = pollster::block_on(adapter.request_device(&Default::default())).unwrap();
        Some(Application {
            adopted: Device::from_wgpu(raw.clone(), queue.clone()).unwrap(),
            raw,
            queue,
        })
    }

    fn buffer(&self, values: &[f32], usage: Usage) -> wgpu::Buffer {
        self.raw.create_buffer_init(&BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(values),
            usage,
        })
    }

    /// Reads a buffer by the application's own means.
    fn read(&self, buffer: &wgpu::Buffer, offset: u64, len: usize) -> Vec<f32> {
        let staging = self.buffer(&vec![0.0; len], Usage::MAP_READ | Usage::COPY_DST);
        let mut encoder = self.raw.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, offset, &staging, 0, staging.size());
        self.queue.submit([encoder.finish()]);
        let (sender, receiver) = std::sync::mpsc::channel();
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| sender.send(outcome).unwrap());
        self.raw.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        receiver.recv().unwrap().unwrap();
        bytemuck::pod_collect_to_vec(&staging.get_mapped_range(..).unwrap())
    }
}

#[test]
fn buffers_pass_both_ways_without_a_copy() {
    let Some(app) = Application::start() else { return };
    let theirs = app.buffer(&[1.0, 2.0, 3.0, 4.0, 5.0, 6.0], SHAREABLE);
    let mut array =
        Array::from_wgpu_buffer(theirs.clone(), &[5], DType::F32, &app.adopted).unwrap();
    sum::assign(&mut array, 10.0).unwrap();
    app.adopted.record().unwrap();
    assert_eq!(app.read(&theirs, 0, 6), [11.0, 12.0, 13.0, 14.0, 15.0, 6.0]);

    let (ours, offset) =
        sum(&array, &array).unwrap().slice_axis(0, 2..).unwrap().wgpu_buffer().unwrap();
    // This would take the same buffer from the pool, had it not been handed out.
    sum(&array, 0.0).unwrap().to_vec::<f32>().unwrap();
    assert_eq!(app.read(&ours, offset, 3), [26.0, 28.0, 30.0]);
    assert_eq!(app.adopted.fallback_count(), 0);
}

#[test]
fn calls_are_submitted_even_if_nobody_waits() {
    let Some(app) = Application::start() else { return };
    let theirs = app.buffer(&[1.0], SHAREABLE);
    let mut array = Array::from_wgpu_buffer(theirs.clone(), &[], DType::F32, &app.adopted).unwrap();
    sum::assign(&mut array, 1.0).unwrap();
    let mut attempts = (0..3000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
    assert!(attempts.any(|_| app.read(&theirs, 0, 1) == [2.0]));
}

#[test]
fn unsuitable_buffers_are_refused() {
    let Some(app) = Application::start() else { return };
    let refusal = |usage, len, device| {
        Array::from_wgpu_buffer(app.buffer(&[0.0; 4], usage), &[len], DType::F32, device)
            .unwrap_err()
            .to_string()
    };
    let (cpu, foreign) = (Device::cpu(), full().unwrap());
    assert!(refusal(Usage::STORAGE, 4, &app.adopted).contains("COPY_SRC"));
    assert!(refusal(SHAREABLE, 5, &app.adopted).contains("needs 20 bytes, but the buffer has 16"));
    assert!(refusal(SHAREABLE, 4, &cpu).contains("needs a GPU"));
    assert!(refusal(SHAREABLE, 4, &foreign).contains("Device"));
    foreign.synchronize().unwrap();
}
