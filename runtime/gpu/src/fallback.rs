//! Runs on the CPU what a device cannot.
//!
//! Each operand is packed on the device and downloaded, and each result uploaded and unpacked there.
//! So only the elements that the call reaches travel, and only those that it writes change.

use std::iter::zip;
use std::sync::atomic::{AtomicU64, Ordering};

use super::fault::device_error;
use super::{Gpu, Refusal, elementwise};
use crate::cast;
use crate::cpu::{self, Allocation};
use crate::device::Memory;
use crate::error::{Error, Result};
use crate::launch::{Access, Launch, Param, PerOperand, Source};
use crate::layout::Dims;

static TOTAL: AtomicU64 = AtomicU64::new(0);

/// How many calls the CPU has run for all devices together.
pub(crate) fn total_count() -> u64 {
    TOTAL.load(Ordering::Relaxed)
}

impl Gpu {
    /// Counts and logs a call that is about to fall back, or refuses it if it is `strict`.
    pub fn admit_fallback(
        &self,
        ufunc: &'static str,
        reason: &'static str,
        strict: bool,
    ) -> Result<()> {
        if strict {
            return Err(Error::Unsupported { ufunc, device: self.to_string(), reason });
        }
        TOTAL.fetch_add(1, Ordering::Relaxed);
        let is_first = self.fallbacks.fetch_add(1, Ordering::Relaxed) == 0;
        let level = if is_first { log::Level::Warn } else { log::Level::Debug };
        log::log!(level, "{ufunc} runs on the CPU instead of {self}: {reason}");
        Ok(())
    }

    /// Starts to copy elements of one dtype between two layouts, where `mask` allows. Every device can.
    pub fn copy_elements<'a>(
        &self,
        shape: &[usize],
        operands: impl IntoIterator<Item = Access<'a>>,
    ) -> Result<()> {
        let operands: PerOperand<_> = operands.into_iter().collect();
        let selected = cast::between(operands[0].dtype, operands[0].dtype);
        let copy = Launch {
            shape: shape.into(),
            operands,
            ..Launch::new(cast::astype::UFUNC.definition, selected)
        };
        elementwise::run(self, &copy).map_err(|refusal| match refusal {
            Refusal::Unsupported(reason) => device_error(reason),
            Refusal::Failed(error) => error,
        })
    }
}

/// A copy in host memory, which the allocation keeps alive.
struct Mirror {
    memory: Memory,
    _allocation: Allocation,
}

impl Mirror {
    fn zeros(bytes: usize) -> Result<Mirror> {
        let allocation = Allocation::new(bytes, true)?;
        Ok(Mirror { memory: Memory::Host(allocation.start()), _allocation: allocation })
    }

    /// Downloads `bytes` bytes, which `source` has, from byte `start`.
    fn of(source: &Memory, start: usize, bytes: usize) -> Result<Mirror> {
        let mirror = Mirror::zeros(bytes)?;
        // SAFETY: the mirror is new and has that size. wgpu checks the source's bounds.
        unsafe { source.transfer(start, bytes, &mirror.memory)? };
        Ok(mirror)
    }
}

/// An operand's distinct elements, in row-major order without gaps.
struct Packed {
    /// The launch's shape, with 1 where the operand is broadcast.
    shape: Dims<usize>,
    strides: Dims<isize>,
    bytes: usize,
}

impl Packed {
    fn new(shape: &[usize], access: &Access<'_>) -> Packed {
        let shape: Dims<usize> = zip(shape, &access.strides)
            .map(|(&len, &stride)| if stride == 0 { 1 } else { len })
            .collect();
        let stride = |axis: usize| {
            if shape[axis] == 1 { 0 } else { shape[axis + 1..].iter().product::<usize>() as isize }
        };
        let bytes = shape.iter().product::<usize>() * access.dtype.size();
        Packed { strides: (0..shape.len()).map(stride).collect(), shape, bytes }
    }

    fn access<'a>(&self, memory: &'a Memory, like: &Access<'_>) -> Access<'a> {
        Access {
            source: Source::Memory(memory),
            dtype: like.dtype,
            offset: 0,
            strides: self.strides.clone(),
            alias: None,
        }
    }
}

pub(super) fn run(gpu: &Gpu, launch: &Launch<'_>) -> Result<()> {
    let outputs = launch.inputs().len()..launch.inputs().len() + launch.outputs().len();
    let packed: Vec<Packed> =
        launch.operands.iter().map(|access| Packed::new(&launch.shape, access)).collect();
    let mirror = |(position, (access, packed)): (usize, (&Access<'_>, &Packed))| match access.source
    {
        Source::Value(_) => Ok(None),
        _ if outputs.contains(&position) => Mirror::zeros(packed.bytes).map(Some),
        Source::Memory(_) => {
            let staged = Memory::Gpu(gpu.allocate(packed.bytes, false)?);
            let source = Access { alias: None, ..access.clone() };
            gpu.copy_elements(&packed.shape, [source, packed.access(&staged, access)])?;
            Mirror::of(&staged, 0, packed.bytes).map(Some)
        }
    };
    let mirrors =
        zip(&launch.operands, &packed).enumerate().map(mirror).collect::<Result<Vec<_>>>()?;
    let table = |(param, (dtype, _)): (&Param<'_>, &(crate::DType, _))| match *param {
        Param::Table { memory, offset, len } => {
            Mirror::of(memory, offset * dtype.held().size(), len * dtype.held().size()).map(Some)
        }
        Param::Value(_) => Ok(None),
    };
    let tables =
        zip(&launch.params, launch.selected.params).map(table).collect::<Result<Vec<_>>>()?;
    // Allocating first means that a lack of memory leaves every output as it was.
    let stage = |position: usize| gpu.allocate(packed[position].bytes, false).map(Memory::Gpu);
    let results = outputs.clone().map(stage).collect::<Result<Vec<_>>>()?;

    let on_host = mirrored(launch, &packed, &mirrors, &tables);
    // SAFETY: each operand and table is a number or has new host memory of its own, of its full size.
    unsafe { cpu::execute(&on_host) };

    for ((position, staged), mirror) in
        zip(zip(outputs.clone(), &results), mirrors[outputs].iter().flatten())
    {
        let (target, packed) = (&launch.operands[position], &packed[position]);
        // SAFETY: both have that size, and `staged` is new.
        unsafe { mirror.memory.transfer(0, packed.bytes, staged)? };
        let operands = [packed.access(staged, target), target.clone()]
            .into_iter()
            .chain(launch.mask().cloned());
        gpu.copy_elements(&launch.shape, operands)?;
    }
    Ok(())
}

/// `launch` with mirrors in place of the device's memory.
fn mirrored<'a, 'b: 'a>(
    launch: &Launch<'b>,
    packed: &[Packed],
    mirrors: &'a [Option<Mirror>],
    tables: &'a [Option<Mirror>],
) -> Launch<'a> {
    let operand =
        |((access, packed), mirror): ((&Access<'a>, &Packed), &'a Option<Mirror>)| match mirror {
            Some(mirror) => packed.access(&mirror.memory, access),
            None => access.clone(),
        };
    let param = |(param, mirror): (&Param<'a>, &'a Option<Mirror>)| match (*param, mirror) {
        (Param::Table { len, .. }, Some(mirror)) => {
            Param::Table { memory: &mirror.memory, offset: 0, len }
        }
        (value, _) => value,
    };
    Launch {
        operands: zip(zip(&launch.operands, packed), mirrors).map(operand).collect(),
        params: zip(&launch.params, tables).map(param).collect(),
        shape: launch.shape.clone(),
        ..*launch
    }
}
