//! Settles how a shader reaches the operands of its stages, and what it is given for them.
//!
//! An operand whose lanes are adjacent and aligned in memory moves as one *chunk*, up to 16 bytes at a
//! time. Operands in one buffer share a binding if they move in the same unit, if the buffer is written,
//! or if bindings run short.

use std::hash::{Hash, Hasher};
use std::iter::zip;
use std::ops::Range;

use smallvec::SmallVec;
use ufunc_plan::job::{Operand, Param, Slot, Source, Start};
use ufunc_plan::layout::is_dense;
use ufunc_plan::{DType, Value};

use crate::buffer::GRANULE;
use crate::cache::Key;
use crate::dispatch::Arguments;
use crate::pass::{Role, core_len};
use crate::shader::access::{Unit, raw_words, real_part};
use crate::stage::{Lanes, Program, Stage};

/// What binding needs to know of the memory that slots name.
pub(crate) struct Memory {
    /// For each slot, the first slot that names the same buffer, and that buffer's size in bytes.
    pub buffers: SmallVec<[(Slot, u64); 8]>,
    /// The most bytes in a binding.
    pub max_size: u64,
    /// The most bindings for operands and tables.
    pub max_count: usize,
}

/// How a shader reaches the lanes of an operand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pattern {
    /// A chunk of an operand that is contiguous throughout, which needs no coordinates.
    Flat,
    /// A chunk of a contiguous row.
    Row,
    /// One element for all lanes.
    Repeated,
    /// An element for each lane.
    Strided,
}

pub(crate) struct Binding {
    pub slot: Slot,
    pub bytes: Range<u64>,
    pub unit: Unit,
    /// wgpu refuses to bind one buffer both read-only and writable.
    pub writable: bool,
}

/// The bindings of one shader.
#[derive(Default)]
pub(crate) struct Bindings {
    pub list: SmallVec<[Binding; 4]>,
    /// For each operand of each stage, its pattern, and its binding if it is in memory.
    pub operands: SmallVec<[(Pattern, u8); 8]>,
    /// For each table of each stage, its binding.
    pub tables: SmallVec<[u8; 8]>,
}

impl Memory {
    /// The part of a buffer that is bound for `elements`, if one binding can hold it. That is the whole
    /// buffer where it can be, so that one bind group serves all its views.
    #[inline]
    pub fn window(
        &self,
        slot: Slot,
        dtype: DType,
        elements: impl FnOnce() -> Range<usize>,
    ) -> Option<Range<u64>> {
        let size = self.buffers[slot].1;
        if size <= self.max_size {
            return Some(0..size);
        }
        let elements = elements();
        let [start, end] = [elements.start, elements.end].map(|at| (at * dtype.size()) as u64);
        let bytes = start / GRANULE * GRANULE..size.min(end.max(1).next_multiple_of(GRANULE));
        (bytes.end - bytes.start <= self.max_size).then_some(bytes)
    }

    /// How many of the operands that `stages` write lie in the buffer of `slot`.
    #[inline]
    fn writers(&self, stages: &[Stage<'_>], slot: Slot) -> usize {
        let writes_it = |(role, operand): &&(Role, Operand)| {
            role.is_written()
                && operand.slot().is_some_and(|own| self.buffers[own].0 == self.buffers[slot].0)
        };
        stages.iter().map(|stage| stage.pass.operands.iter().filter(writes_it).count()).sum()
    }
}

impl Bindings {
    /// The bindings of `stages`, or why they have none.
    #[inline]
    pub fn new(stages: &[Stage<'_>], memory: &Memory) -> Result<Bindings, &'static str> {
        let mut bindings = Bindings::default();
        bindings.add_all(stages, memory, false)?;
        if bindings.list.len() > memory.max_count {
            bindings = Bindings::default();
            bindings.add_all(stages, memory, true)?;
        }
        Ok(bindings)
    }

    fn add_all(
        &mut self,
        stages: &[Stage<'_>],
        memory: &Memory,
        are_scarce: bool,
    ) -> Result<(), &'static str> {
        for stage in stages {
            for (role, operand) in &stage.pass.operands {
                let lanes =
                    if role.has_lanes() { stage.lanes } else { Lanes { count: 1, ..stage.lanes } };
                let Some(slot) = operand.slot() else {
                    let is_number = matches!(operand.source, Source::Number(_));
                    self.operands
                        .push((if is_number { Pattern::Repeated } else { Pattern::Strided }, 0));
                    continue;
                };
                let writers = memory.writers(stages, slot);
                // A chunk with dead lanes is read and written whole, so it must have one writer.
                let may_overrun = !(role.is_written() && writers > 1);
                let chunks =
                    role.has_lanes().then(|| chunks(stage, operand, slot, memory, may_overrun));
                let (pattern, unit, bytes) = match chunks.flatten() {
                    Some(chunks) => chunks,
                    None => {
                        let window =
                            memory.window(slot, operand.dtype, || operand.span(&stage.pass.shape));
                        let pattern = element_pattern(stage, *role, operand, lanes);
                        (
                            pattern,
                            element_unit(stage, *role, operand.dtype),
                            window.ok_or(TOO_LARGE)?,
                        )
                    }
                };
                let index = self.add(
                    Binding { slot, bytes, unit, writable: writers > 0 },
                    memory,
                    are_scarce,
                )?;
                self.operands.push((pattern, index));
            }
            for (slot, dtype, elements) in tables(stage) {
                let bytes = memory
                    .window(slot, dtype, || elements)
                    .ok_or("it cannot bind so large a table")?;
                let (unit, writable) =
                    (Unit::of(real_part(dtype).size()), memory.writers(stages, slot) > 0);
                let index =
                    self.add(Binding { slot, bytes, unit, writable }, memory, are_scarce)?;
                self.tables.push(index);
            }
        }
        Ok(())
    }

    #[inline]
    fn add(&mut self, new: Binding, memory: &Memory, are_scarce: bool) -> Result<u8, &'static str> {
        let slot = memory.buffers[new.slot].0;
        for (index, known) in
            self.list.iter_mut().enumerate().filter(|(_, known)| known.slot == slot)
        {
            let bytes = known.bytes.start.min(new.bytes.start)..known.bytes.end.max(new.bytes.end);
            let may_narrow =
                (new.writable || are_scarce) && known.unit.max(new.unit) != Unit::WideAtomic;
            if (known.unit == new.unit || may_narrow) && bytes.end - bytes.start <= memory.max_size
            {
                (known.bytes, known.unit) = (bytes, known.unit.min(new.unit));
                return Ok(index as u8);
            }
        }
        self.list.push(Binding { slot, ..new });
        u8::try_from(self.list.len() - 1).map_err(|_| "it cannot bind so many arrays")
    }

    /// Writes all that the text of the shader for `stages` depends on.
    pub fn write_key(&self, stages: &[Stage<'_>], key: &mut Key) {
        key.write(&[stages.len() as u8, self.list.len() as u8]);
        self.list
            .iter()
            .for_each(|binding| key.write_u8(binding.unit as u8 * 2 + u8::from(binding.writable)));
        let mut accesses = self.operands.iter();
        for Stage { pass, program, lanes, constants, .. } in stages {
            let Lanes { count, axis, are_ragged } = *lanes;
            let sizes = [
                pass.outer,
                pass.shape.len(),
                pass.operands.len(),
                pass.accumulators.len(),
                count,
                axis,
            ];
            key.write(&sizes.map(|size| size as u8));
            key.write(&[*program as u8, are_ragged.into()]);
            constants.iter().for_each(|&(_, value)| key.write_u32(value as u32));
            for ((role, operand), &(pattern, binding)) in zip(&pass.operands, &mut accesses) {
                let source = match operand.source {
                    Source::Memory(_) => 0,
                    Source::Number(_) => 1,
                    Source::Counter(_) => 2,
                };
                let core = static_core(*role, operand);
                key.write(&[
                    *role as u8,
                    operand.dtype as u8,
                    source,
                    pattern as u8,
                    binding,
                    core.len() as u8,
                ]);
                core.iter().for_each(|(len, _)| len.hash(key));
            }
            pass.accumulators
                .iter()
                .for_each(|one| (one.start == Start::First, one.is_reorderable).hash(key));
            pass.for_each_closure(|(name, _), closure| {
                key.write(&[name.as_bytes()[0], closure.function.is_identity().into()]);
                key.write_u128(closure.function.id());
            });
            key.write_u8(0);
        }
        key.write(&self.tables);
    }

    /// Passes the arguments of `stages`. Each name starts with `s` and the number of its stage.
    #[inline]
    pub fn pass_arguments(&self, stages: &[Stage<'_>], arguments: &mut Arguments) {
        let (mut accesses, mut tables) = (self.operands.iter(), self.tables.iter());
        let base = |binding: u8, dtype: DType| {
            (self.list[usize::from(binding)].bytes.start >> dtype.size().trailing_zeros()) as usize
        };
        for (s, Stage { pass, arguments: own, .. }) in stages.iter().enumerate() {
            arguments.push(format_args!("s{s}_positions"), pass.positions() as u32);
            if pass.outer > 0 {
                arguments.push(format_args!("s{s}_lines"), pass.lines() as u32);
            }
            own.iter().for_each(|&(name, value)| {
                arguments.push(format_args!("s{s}_{name}"), value as u32)
            });
            for axis in (1..pass.shape.len()).filter(|&axis| axis != pass.outer) {
                arguments.divisor(format_args!("s{s}_axis{axis}"), pass.shape[axis]);
            }
            for (n, ((role, operand), &(pattern, binding))) in
                zip(&pass.operands, &mut accesses).enumerate()
            {
                let first = match operand.source {
                    Source::Memory(_) => base(binding, operand.dtype),
                    Source::Number(value) => {
                        pass_number(
                            arguments,
                            format_args!("s{s}_operand{n}"),
                            value,
                            operand.dtype,
                        );
                        continue;
                    }
                    Source::Counter(start) => {
                        let first = operand.span(&pass.shape).start;
                        let value = Value::new(start.wrapping_add(first as u64));
                        pass_number(
                            arguments,
                            format_args!("s{s}_operand{n}"),
                            value,
                            operand.dtype,
                        );
                        first
                    }
                };
                arguments
                    .push(format_args!("s{s}_operand{n}_offset"), (operand.offset - first) as u32);
                if pattern != Pattern::Flat {
                    let core = static_core(*role, operand).iter().map(|(_, stride)| stride);
                    // Negative strides wrap, as the shader's sums do.
                    for (axis, &stride) in operand.strides.iter().chain(core).enumerate() {
                        arguments.push(format_args!("s{s}_operand{n}_stride{axis}"), stride as u32);
                    }
                }
            }
            pass.for_each_closure(|(name, number), closure| {
                for (n, (param, kind)) in
                    zip(&closure.params, closure.function.params()).enumerate()
                {
                    let (name, dtype) =
                        (format_args!("s{s}_{name}{number}_param{n}"), kind.dtype.held());
                    match *param {
                        Param::Number(value) => pass_number(arguments, name, value, dtype),
                        Param::Table { offset, len, .. } => {
                            let first = tables.next().map_or(0, |&binding| base(binding, dtype));
                            arguments.push(
                                format_args!("{name}_offset"),
                                offset.wrapping_sub(first) as u32,
                            );
                            arguments.push(format_args!("{name}_len"), len as u32);
                        }
                    }
                }
            });
        }
    }
}

const TOO_LARGE: &str = "it cannot bind elements that lie so far apart";

/// The unit in which chunks of `bytes` bytes move.
#[inline]
fn chunk_unit(bytes: usize) -> usize {
    1 << bytes.trailing_zeros().min(4)
}

/// The pattern, unit and window of an operand that can move in chunks.
#[inline]
fn chunks(
    stage: &Stage<'_>,
    operand: &Operand,
    slot: Slot,
    memory: &Memory,
    may_overrun: bool,
) -> Option<(Pattern, Unit, Range<u64>)> {
    let (pass, Lanes { count, axis, .. }) = (stage.pass, stage.lanes);
    let (size, scalars) = (operand.dtype.size(), core_len(operand));
    let unit = chunk_unit(count * scalars * size);
    let is_aligned = |elements: usize| (elements * size) & (unit - 1) == 0;
    let core = || operand.core.iter().copied().rev();
    if unit < 4 || !is_aligned(operand.offset) {
        return None;
    }
    let axes = || zip(pass.shape.iter().copied(), operand.strides.iter().copied());
    let (pattern, row) = if pass.outer == 0 && is_dense(core().chain(axes().rev())) {
        (Pattern::Flat, pass.positions())
    } else {
        let mut others = axes().enumerate().filter(|&(other, (len, _))| other != axis && len > 1);
        let has_whole_rows = pass.shape[axis] & (count - 1) == 0;
        let rows_allow = match has_whole_rows {
            true => others.all(|(_, (_, stride))| is_aligned(stride.unsigned_abs())),
            // The line is the only row, so its dead lanes belong to no other.
            false => axis == pass.outer && others.all(|(_, (_, stride))| stride == 0),
        };
        let is_contiguous = operand.strides[axis] == scalars as isize && is_dense(core());
        (rows_allow && is_contiguous && count * scalars > 1)
            .then_some((Pattern::Row, pass.shape[axis]))?
    };
    let overrun = (row.wrapping_neg() & (count - 1)) * scalars;
    let reached = || {
        let span = operand.span(&pass.shape);
        span.start..span.end + overrun
    };
    if overrun > 0 && !(may_overrun && (reached().end * size) as u64 <= memory.buffers[slot].1) {
        return None;
    }
    Some((pattern, Unit::of(unit), memory.window(slot, operand.dtype, reached)?))
}

#[inline]
fn element_pattern(stage: &Stage<'_>, role: Role, operand: &Operand, lanes: Lanes) -> Pattern {
    let changes_rows = lanes.are_ragged && lanes.axis > stage.pass.outer;
    let repeats = lanes.count > 1 && operand.strides[lanes.axis] == 0 && !changes_rows;
    if repeats && !role.is_written() { Pattern::Repeated } else { Pattern::Strided }
}

#[inline]
fn element_unit(stage: &Stage<'_>, role: Role, dtype: DType) -> Unit {
    match (role, stage.program) {
        (Role::Target, Program::AtomicScatter) if stage.constant("WIDE") == Some(1) => {
            Unit::WideAtomic
        }
        (Role::Target, Program::AtomicScatter) => Unit::Atomic,
        // Invocations share the words of small elements.
        _ if role.is_written() && dtype.size() < 4 => Unit::Atomic,
        _ => Unit::of(dtype.size()),
    }
}

/// The core axes whose lengths are written into the shader.
#[inline]
fn static_core(role: Role, operand: &Operand) -> &[(usize, isize)] {
    if role == Role::Target { &[] } else { &operand.core }
}

/// The slot, held dtype and elements of each table.
#[inline]
fn tables(stage: &Stage<'_>) -> Vec<(Slot, DType, Range<usize>)> {
    let mut tables = Vec::new();
    stage.pass.for_each_closure(|_, closure| {
        for (param, kind) in zip(&closure.params, closure.function.params()) {
            if let Param::Table { slot, offset, len } = *param {
                // The offset of an empty table means nothing.
                tables.push((
                    slot,
                    kind.dtype.held(),
                    if len == 0 { 0..0 } else { offset..offset + len },
                ));
            }
        }
    });
    tables
}

/// Passes the words `{name}_0`, `{name}_1`… of a raw element.
#[inline]
fn pass_number(
    arguments: &mut Arguments,
    name: std::fmt::Arguments<'_>,
    value: Value,
    dtype: DType,
) {
    let words: [u32; 4] = bytemuck::cast(value.0);
    for (number, &word) in words[..raw_words(dtype)].iter().enumerate() {
        arguments.push(format_args!("{name}_{number}"), word);
    }
}
