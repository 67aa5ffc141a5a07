//! Runs on the CPU what a GPU cannot.
//!
//! Each operand is packed on the device and downloaded, and each result uploaded and unpacked there, so
//! only the elements that the job reaches travel.

use std::iter::zip;
use std::sync::atomic::{AtomicU64, Ordering};

use ufunc_gpu::Gpu;
use ufunc_plan::error::{self, Result};
use ufunc_plan::job::{Operand, Param, Sink, Source, Start};
use ufunc_plan::{Dims, Job, Layout};

use crate::memory::Memory;
use crate::slots::Slots;
use crate::{Array, ArrayRef, Device, cast};

static TOTAL: AtomicU64 = AtomicU64::new(0);

/// How many jobs the CPU has run for all devices together.
pub(crate) fn total_count() -> u64 {
    TOTAL.load(Ordering::Relaxed)
}

/// Counts and logs a job that is about to fall back, or refuses it if it is `strict`.
pub(crate) fn admit(gpu: &Gpu, job: &Job, reason: &'static str, strict: bool) -> Result<()> {
    // The fallback is made of copies, so a copy has none.
    let has_one_dtype =
        job.outputs.iter().all(|output| output.dtype == job.inputs.first().unwrap_or(output).dtype);
    let is_copy =
        matches!(job.sink, Sink::Store) && job.map.function.is_identity() && has_one_dtype;
    if strict || is_copy {
        return Err(error::unsupported(job.name, gpu.to_string(), reason));
    }
    TOTAL.fetch_add(1, Ordering::Relaxed);
    let is_first = gpu.fallbacks().fetch_add(1, Ordering::Relaxed) == 0;
    let level = if is_first { log::Level::Warn } else { log::Level::Debug };
    log::log!(level, "{} runs on the CPU instead of {gpu}: {reason}", job.name);
    Ok(())
}

/// # Safety
///
/// As for [`Device::run`].
pub(crate) unsafe fn run(job: &Job, memory: &[Memory]) -> Result<()> {
    let (mut on_host, mut slots, mut results) = (job.clone(), Slots::default(), Vec::new());
    let outputs = job.inputs.len()..job.inputs.len() + job.outputs.len();
    let mut index_strides = Dims::new();
    for (position, operand) in on_host.operands_mut().enumerate() {
        let Source::Memory(slot) = operand.source else { continue };
        let is_output = outputs.contains(&position);
        let axes = axes_of(job, operand, is_output);
        let long = || axes.iter().filter(|(len, _)| *len > 1);
        let (shape, strides) = long().copied().unzip();
        let layout = Layout { shape, strides, offset: operand.offset };
        let original = ArrayRef { memory: memory[slot].clone(), dtype: operand.dtype, layout };
        let mirror = slots.keep(match is_output && !reads_outputs(job) {
            true => Array::zeros(original.shape(), original.dtype, &Device::cpu())?,
            false => original.to_device(&Device::cpu())?,
        });

        let mut packed = mirror.strides().iter();
        let mut strides = axes
            .iter()
            .map(|&(len, _)| if len > 1 { packed.next().copied() } else { None }.unwrap_or(0));
        let own =
            operand.strides.iter_mut().chain(operand.core.iter_mut().map(|(_, stride)| stride));
        zip(own, strides.by_ref()).for_each(|(own, stride)| *own = stride);
        index_strides.extend(strides);
        (operand.source, operand.offset, operand.alias) =
            (Source::Memory(slots.add(&mirror)), 0, None);
        if is_output {
            results.push((mirror, original));
        }
    }
    if let Sink::Scatter(scatter) = &mut on_host.sink {
        zip(&mut scatter.indices, index_strides).for_each(|(index, stride)| index.stride = stride);
    }
    for closure in on_host.closures_mut() {
        for (param, kind) in zip(&mut closure.params, closure.function.params()) {
            let Param::Table { slot, offset, len } = *param else { continue };
            let layout = Layout { offset, ..Layout::vector(len) };
            let table = ArrayRef { memory: memory[slot].clone(), dtype: kind.dtype.held(), layout };
            let mirror = slots.keep(table.to_device(&Device::cpu())?);
            *param = slots.table(&mirror);
        }
    }

    // SAFETY: every operand and table has new host memory of its own, and its old shape.
    unsafe { Device::cpu().run(&[on_host], &slots.memory, true)? };
    // Uploading all first means that a lack of memory leaves every output as it was.
    let upload = |(mirror, original): &(ArrayRef, ArrayRef)| mirror.to_device(&original.device());
    let uploaded = results.iter().map(upload).collect::<Result<Vec<_>>>()?;
    // SAFETY: each upload is new, and the caller lets the job write its outputs.
    zip(&uploaded, &results)
        .try_for_each(|(upload, (_, output))| unsafe { cast::write(upload, output, true) })
}

/// The length and stride of the job's axes, the core axes, and the axes that a scatter's indices name.
/// The length is 1 where the operand repeats.
fn axes_of(job: &Job, operand: &Operand, is_output: bool) -> Dims<(usize, isize)> {
    let mut axes: Dims<_> =
        zip(job.shape.iter().copied(), operand.strides.iter().copied()).collect();
    axes.extend(operand.core.iter().copied());
    match &job.sink {
        Sink::Reduce(reduce) if is_output => axes[job.shape.len() - 1].0 = reduce.segment_count(),
        Sink::Scatter(scatter) if is_output => {
            axes.extend(scatter.indices.iter().map(|index| (index.len, index.stride)))
        }
        _ => {}
    }
    axes.into_iter().map(|(len, stride)| (if stride == 0 { 1 } else { len }, stride)).collect()
}

/// Whether the outputs' old values matter.
fn reads_outputs(job: &Job) -> bool {
    match &job.sink {
        Sink::Store => job.mask.is_some(),
        Sink::Scatter(_) => true,
        sink => sink.accumulators().iter().any(|accumulator| accumulator.start == Start::Outputs),
    }
}
