//! Devices, data and a short way to write jobs.

use std::sync::LazyLock;

use bytemuck::Pod;
use ufunc_gpu::{Buffer, Gpu, Restrictions, one_thread};
use ufunc_kernel::operators;
use ufunc_kernel::table::Definition;
use ufunc_plan::job::{Accumulator, Closure, Operand, Reduce, Sink, Source, Start};
use ufunc_plan::{DType, Error, Function, Job};

/// A device of the test's own, or none if the test must be skipped.
pub fn open(restrictions: Restrictions) -> Option<Gpu> {
    match restrictions.open() {
        Err(Error::NoGpu) if std::env::var("UFUNC_REQUIRE_GPU").as_deref() != Ok("1") => None,
        opened => Some(opened.unwrap()),
    }
}

/// One with all that the adapter offers, and one with plain WGSL, uniforms, bindings of 256 KiB and
/// workgroups of 64.
pub fn devices() -> &'static [Gpu] {
    static DEVICES: LazyLock<Vec<Gpu>> = LazyLock::new(|| {
        let limits = wgpu::Limits {
            max_storage_buffer_binding_size: 256 << 10,
            max_compute_workgroups_per_dimension: 32,
            max_compute_invocations_per_workgroup: 64,
            ..wgpu::Limits::defaults()
        };
        let withheld = wgpu::Features::IMMEDIATES | wgpu::Features::PASSTHROUGH_SHADERS;
        let cramped = Restrictions { withheld, limits: Some(limits), ..Default::default() };
        [Restrictions::default(), cramped].into_iter().filter_map(open).collect()
    });
    &DEVICES
}

pub fn upload<T: Pod>(gpu: &Gpu, values: &[T]) -> Buffer {
    let buffer = gpu.allocate(size_of_val(values), false).unwrap();
    gpu.upload(bytemuck::cast_slice(values), &buffer, one_thread).unwrap();
    buffer
}

pub fn zeros(gpu: &Gpu, words: usize) -> Buffer {
    gpu.allocate(4 * words, true).unwrap()
}

pub fn read<T: Pod>(buffer: &Buffer, len: usize) -> Vec<T> {
    let mut values = vec![T::zeroed(); len];
    buffer.gpu().read(buffer, 0, &mut values).unwrap();
    values
}

/// Numbers whose sums round, so that another order gives other bits.
pub fn noise(len: usize, seed: u64) -> Vec<f32> {
    let mut rng = fastrand::Rng::with_seed(seed);
    (0..len).map(|_| (rng.f32() - 0.4) * (1 << rng.u32(..6)) as f32).collect()
}

/// The loop whose first input has `dtype`.
pub fn function(definition: &'static Definition, dtype: DType) -> Function {
    Function::Loop(definition, definition.loops.iter().find(|it| it.inputs[0] == dtype).unwrap())
}

pub fn operand(source: Source, dtype: DType, strides: &[usize]) -> Operand {
    let strides = strides.iter().map(|&stride| stride as isize).collect();
    Operand { strides, ..Operand::new(source, dtype, 0) }
}

pub fn floats(slot: usize, strides: &[usize]) -> Operand {
    operand(Source::Memory(slot), DType::F32, strides)
}

/// A job whose lines, if it has several axes, run along the last.
pub fn job(
    map: impl Into<Closure>,
    shape: &[usize],
    inputs: &[Operand],
    outputs: &[Operand],
    sink: Sink,
) -> Job {
    let (inputs, outputs) = (inputs.iter().cloned().collect(), outputs.iter().cloned().collect());
    Job {
        shape: shape.into(),
        outer: shape.len() - 1,
        inputs,
        outputs,
        sink,
        ..Job::new("test", map)
    }
}

pub fn accumulator(combine: Function) -> Accumulator {
    Accumulator {
        combine: combine.into(),
        finish: None,
        is_reorderable: true,
        start: Start::First,
        filler: None,
    }
}

pub fn sum(dtype: DType) -> Accumulator {
    accumulator(function(operators::add::DEFINITION, dtype))
}

pub fn reduce(accumulators: impl Into<Vec<Accumulator>>) -> Sink {
    Sink::Reduce(Reduce { accumulators: accumulators.into(), segments: None })
}
