//! Chooses the shader for a launch.
//!
//! Each invocation takes `lanes` elements that are consecutive in row-major order. An operand whose
//! lanes are adjacent and aligned in memory is moved as one *chunk*, up to 16 bytes at a time.

use std::hash::{Hash, Hasher};
use std::iter::zip;

use smallvec::SmallVec;
use ufunc_kernel::table::Loop;

use super::buffer_of;
use crate::DType;
use crate::gpu::{Buffer, Gpu};
use crate::launch::{Access, Launch, Param};

/// The widest load and store.
const VECTOR_BYTES: usize = 16;

/// Each lane is a copy of the body, and these limit their total cost. A software driver gains nothing
/// from lanes, and compiles slowly.
const HARDWARE_BUDGET: u32 = 2048;
const SOFTWARE_BUDGET: u32 = 16;

/// A second round helps only a kernel that waits for memory: one within this fraction of the budget.
const ROUND_SHARE: u32 = 3;

/// All that an elementwise shader's text depends on.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub(super) selected: ByAddress,
    /// Whether the loop only copies, so that elements can stay raw.
    pub(super) copies: bool,
    pub(super) lanes: usize,
    /// How many sets of lanes an invocation takes, a workgroup apart. It loads them all at once,
    /// which keeps more of the memory system busy than wider chunks would.
    pub(super) rounds: usize,
    pub(super) rank: usize,
    /// Whether an invocation's lanes can lie in different rows, and so need coordinates each.
    pub(super) straddles: bool,
    /// As in [`Launch::operands`].
    pub(super) operands: SmallVec<[Slot; 6]>,
    /// For each parameter that is a table, whether its buffer is written.
    pub(super) tables: SmallVec<[Option<bool>; 8]>,
}

#[derive(Clone, Copy)]
pub(super) struct ByAddress(pub &'static Loop);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    pub dtype: DType,
    pub pattern: Pattern,
    /// wgpu refuses to bind one buffer both read-only and writable.
    pub writable: bool,
}

/// How a shader reaches the lanes of an operand.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Pattern {
    /// A number among the arguments.
    Value,
    /// The input is the output that is this operand.
    Alias(u8),
    /// A chunk of an operand that is contiguous throughout, which needs no coordinates.
    Flat,
    /// A chunk of a contiguous row.
    Row,
    /// One element for all lanes.
    Repeated,
    /// An element for each lane.
    Strided,
}

impl Variant {
    pub(super) fn new(gpu: &Gpu, launch: &Launch<'_>) -> Variant {
        let budget = if gpu.dialect.software { SOFTWARE_BUDGET } else { HARDWARE_BUDGET };
        let mut variant = Variant::with_lanes(launch, lanes(launch, budget));
        // Lanes that are stored one by one only spread a workgroup's stores apart.
        let outputs =
            &variant.operands[launch.selected.inputs.len()..][..launch.selected.outputs.len()];
        let stores_chunks = outputs.iter().any(|slot| slot.pattern.is_chunk());
        if !stores_chunks && variant.lanes > 1 {
            variant = Variant::with_lanes(launch, 1);
        }
        let cost = launch.selected.code.profile().cost.saturating_mul(variant.lanes as u32);
        if cost <= budget / ROUND_SHARE {
            variant.rounds = 2;
        }
        variant
    }

    /// The variant for contiguous arrays of a loop's own dtypes.
    pub(super) fn contiguous(
        selected: &'static Loop,
        is_table: impl Iterator<Item = bool>,
    ) -> Variant {
        let inputs = selected.inputs.iter().map(|&dtype| (dtype, false));
        let operands = inputs.chain(selected.outputs.iter().map(|&dtype| (dtype, true)));
        Variant {
            selected: ByAddress(selected),
            copies: false,
            lanes: 4,
            rounds: 2,
            rank: 1,
            straddles: false,
            operands: operands
                .map(|(dtype, writable)| Slot { dtype, pattern: Pattern::Flat, writable })
                .collect(),
            tables: is_table.map(|is_table| is_table.then_some(false)).collect(),
        }
    }

    fn with_lanes(launch: &Launch<'_>, lanes: usize) -> Variant {
        let (rank, inputs) = (launch.shape.len(), launch.selected.inputs.len());
        let straddles = rank > 1 && !is_multiple(launch.shape[rank - 1], lanes);
        let writers = |buffer: &Buffer| {
            launch.outputs().iter().filter(|output| buffer_of(output) == Some(buffer)).count()
        };
        let slot = |(position, access): (usize, &Access<'_>)| {
            let Some(buffer) = buffer_of(access) else {
                return Slot { dtype: access.dtype, pattern: Pattern::Value, writable: false };
            };
            let writers = writers(buffer);
            // A chunk that is written in part is read and written whole, so it must have one writer.
            let is_output = (inputs..inputs + launch.selected.outputs.len()).contains(&position);
            let may_chunk = !(is_output && writers > 1)
                && has_room_for_chunks(access, buffer, &launch.shape, lanes);
            let pattern = match (access.alias, access.strides[rank - 1]) {
                (Some(output), _) => Pattern::Alias((inputs + output) as u8),
                _ if may_chunk && is_flat(access, &launch.shape) => Pattern::Flat,
                (_, 1) if may_chunk && !straddles && has_aligned_rows(access, lanes) => {
                    Pattern::Row
                }
                (_, 0) if !straddles && !is_output => Pattern::Repeated,
                _ => Pattern::Strided,
            };
            Slot { dtype: access.dtype, pattern, writable: writers > 0 }
        };
        let table = |param: &Param<'_>| match param {
            Param::Table { memory, .. } => memory.buffer().map(|buffer| writers(buffer) > 0),
            Param::Value(_) => None,
        };
        Variant {
            selected: ByAddress(launch.selected),
            copies: only_copies(launch),
            lanes,
            rounds: 1,
            rank,
            straddles,
            operands: launch.operands.iter().enumerate().map(slot).collect(),
            tables: launch.params.iter().map(table).collect(),
        }
    }
}

impl Pattern {
    pub fn is_chunk(self) -> bool {
        matches!(self, Pattern::Flat | Pattern::Row)
    }
}

/// Enough lanes to fill a vector of the widest operand and a word of each output, if the body's cost
/// and the length of a row allow.
fn lanes(launch: &Launch<'_>, budget: u32) -> usize {
    let streams =
        launch.operands.iter().filter(|access| access.strides.iter().any(|&stride| stride != 0));
    let widest = streams.map(|access| access.dtype.size()).max().unwrap_or(4);
    let narrowest = launch.outputs().iter().map(|output| output.dtype.size()).min().unwrap_or(4);
    let least = (4 >> narrowest.ilog2()).max(1);
    let mut lanes = (VECTOR_BYTES >> widest.ilog2()).max(least);
    while lanes > 1 && launch.selected.code.profile().cost.saturating_mul(lanes as u32) > budget {
        lanes /= 2;
    }
    if let [_, .., row] = launch.shape[..] {
        let dividing = 1 << row.trailing_zeros();
        lanes = lanes.min(if dividing >= 4 { dividing } else { 4 });
    }
    if lanes < least { 1 } else { lanes }
}

fn only_copies(launch: &Launch<'_>) -> bool {
    let ([from], [to]) = (launch.inputs(), launch.outputs()) else { return false };
    from.dtype == to.dtype
        && std::ptr::eq(launch.selected, crate::cast::between(from.dtype, to.dtype))
}

/// Whether chunks are whole words, start on their boundary, and end inside the buffer.
fn has_room_for_chunks(
    access: &Access<'_>,
    buffer: &Buffer,
    shape: &[usize],
    lanes: usize,
) -> bool {
    let (size, chunk) = (access.dtype.size(), access.dtype.size() * lanes);
    let ends_inside =
        || (access.span(shape).end.next_multiple_of(lanes) * size) as u64 <= buffer.size();
    chunk >= 4
        && is_multiple(access.offset, lanes)
        && (is_multiple(buffer.size() as usize, chunk) || ends_inside())
}

fn has_aligned_rows(access: &Access<'_>, lanes: usize) -> bool {
    access.strides.iter().rev().skip(1).all(|stride| is_multiple(stride.unsigned_abs(), lanes))
}

fn is_flat(access: &Access<'_>, shape: &[usize]) -> bool {
    let step = |expected: usize, (&len, &stride): (&usize, &isize)| {
        (len == 1 || stride == expected as isize).then(|| expected * len)
    };
    zip(shape, &access.strides).rev().try_fold(1, step).is_some()
}

/// As `is_multiple_of` for a power of two, without a division.
fn is_multiple(value: usize, power_of_two: usize) -> bool {
    value & (power_of_two - 1) == 0
}

impl PartialEq for ByAddress {
    fn eq(&self, other: &ByAddress) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for ByAddress {}

impl Hash for ByAddress {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}
