//! Stores. Each invocation takes lanes that are consecutive in row-major order.

use ufunc_kernel::table::{Definition, Loop};
use ufunc_plan::job::{Closure, Operand, Param, Source};
use ufunc_plan::{DType, Function, Value};

use super::VECTOR_BYTES;
use crate::bind::{Bindings, Memory};
use crate::pass::{Pass, Role, core_len};
use crate::recorder::Recorder;
use crate::shader::Dialect;
use crate::split::{ALIGNMENT, Cuts};
use crate::stage::{Lanes, Program, Stage};
use crate::{Outcome, source};

/// A pass below this size is not worth a second dispatch or a shader of its own.
const WORTH_TUNING: usize = 1 << 16;

/// Tiles are this many rows high, and at least as many columns and a cache line wide.
const TILE_SIDE: usize = 32;
const CACHE_LINE: usize = 128;

/// A second round helps only a shader that waits for memory: one that could have this many more copies
/// of its functions.
const SPARE_COPIES: usize = 3;

/// The most bytes of one operand that an invocation holds, if it has more than one lane.
const MAX_CHUNK_BYTES: usize = 64;

/// Records a pass that has no lines.
#[inline]
pub(super) fn run(recorder: &mut Recorder<'_>, pass: &Pass<'_>) -> Outcome {
    recorder.split(pass, Cuts::Anywhere, &mut run_piece)
}

fn run_piece(recorder: &mut Recorder<'_>, pass: &Pass<'_>) -> Outcome {
    let dialect = &recorder.gpu.dialect;
    if pass.positions() < WORTH_TUNING {
        return recorder.launch(&[stage(dialect, pass, None)]);
    }
    if let Some((axis, at)) = unaligned_head(pass).or_else(|| ragged_tiles(pass)) {
        run_piece(recorder, &pass.slice(axis, 0..at))?;
        return run_piece(recorder, &pass.slice(axis, at..pass.shape[axis]));
    }
    recorder.launch(&[stage(dialect, tiled(pass).as_ref().unwrap_or(pass), None)])
}

/// The stage for `pass`. If `tile` gives a number of lines and their length, each workgroup takes those.
#[inline]
pub(super) fn stage<'a>(
    dialect: &Dialect,
    pass: &'a Pass<'a>,
    tile: Option<[usize; 2]>,
) -> Stage<'a> {
    let (cost, axis) = (pass.cost(dialect), pass.last_axis());
    let mut count = lanes(pass, dialect.copies(cost));
    if tile.is_some_and(|[_, len]| len & (count - 1) != 0) {
        count = 1;
    }
    // An invocation loads all its rounds at once, which keeps more of the memory system busy than wider
    // chunks would.
    let rounds = if dialect.copies(cost.saturating_mul(SPARE_COPIES as u32)) >= count.max(2) {
        2
    } else {
        1
    };
    let per_workgroup = rounds * count * dialect.workgroup_size as usize;
    let workgroups = (pass.positions() + per_workgroup - 1) >> per_workgroup.trailing_zeros();
    let mut stage = Stage::new(pass, Program::Store, workgroups);
    stage.lanes =
        Lanes { count, axis, are_ragged: axis == 0 || pass.shape[axis] & (count - 1) != 0 };
    stage.constants.extend_from_slice(&[("ROUNDS", rounds), ("IN_TILES", tile.is_some().into())]);
    if let Some([lines, len]) = tile {
        stage.arguments.push(("tile_len", lines * len));
    }
    stage
}

/// Enough lanes to fill a vector of the widest operand and a word of each output, if the functions' cost
/// and the length of a row allow.
#[inline]
fn lanes(pass: &Pass<'_>, copies: usize) -> usize {
    let (mut lanes, mut least, mut has_rows) = (VECTOR_BYTES, 1, false);
    for (role, operand) in &pass.operands {
        let scalars = core_len(operand);
        let bytes = operand.dtype.size() * scalars;
        if operand.strides.iter().any(|&stride| stride != 0) {
            let fitting = if scalars == 1 {
                VECTOR_BYTES
            } else {
                1 << (MAX_CHUNK_BYTES / bytes.max(1)).max(1).ilog2()
            };
            lanes = lanes.min(VECTOR_BYTES >> bytes.trailing_zeros().min(4)).min(fitting);
        }
        if *role == Role::Output {
            least = least.max(4 >> bytes.trailing_zeros().min(2));
            has_rows |= operand.strides[pass.last_axis()] == scalars as isize;
        }
    }
    lanes = lanes.max(least).min(copies);
    if let [_, .., row] = pass.shape[..] {
        let dividing = 1 << row.trailing_zeros();
        lanes = lanes.min(if dividing >= 4 { dividing } else { 4 });
    }
    // Lanes that are stored one by one only spread a workgroup's stores apart.
    if lanes >= least
        && has_rows
        && pass.with_role(Role::Output).any(|output| is_chunked(pass, output, lanes))
    {
        lanes
    } else {
        1
    }
}

/// Whether each `lanes` elements of a contiguous `output` start at a multiple of their size.
#[inline]
fn is_chunked(pass: &Pass<'_>, output: &Operand, lanes: usize) -> bool {
    let axes = pass.shape.iter().copied().zip(output.strides.iter().copied());
    let is_flat = ufunc_plan::layout::is_dense(axes.chain(output.core.iter().copied()).rev());
    let steps = output.strides.iter().rev().skip(1).map(|stride| stride.unsigned_abs());
    let rows =
        if is_flat { 0 } else { steps.fold(pass.shape[pass.last_axis()], |all, step| all | step) };
    (output.offset | rows) & (lanes - 1) == 0
}

/// Where a long contiguous output reaches its first chunk.
fn unaligned_head(pass: &Pass<'_>) -> Option<(usize, usize)> {
    let output = pass.with_role(Role::Output).next()?;
    let head = output.offset.wrapping_neg() % ALIGNMENT;
    (head != 0 && output.strides[..] == [1]).then_some((0, head))
}

/// Where the whole tiles end.
fn ragged_tiles(pass: &Pass<'_>) -> Option<(usize, usize)> {
    let (axis, side) =
        tile(pass)?.into_iter().find(|&(axis, side)| !pass.shape[axis].is_multiple_of(side))?;
    Some((axis, pass.shape[axis] / side * side))
}

/// The same pass with its elements numbered tile by tile, if an input runs across the output's rows.
///
/// A workgroup then uses all of each cache line that it touches, in both directions.
fn tiled<'a>(pass: &Pass<'a>) -> Option<Pass<'a>> {
    let (tile, mut tiled) = (tile(pass)?, pass.clone());
    for (axis, side) in tile {
        tiled.shape[axis] /= side;
        tiled.shape.push(side);
        for (_, operand) in &mut tiled.operands {
            operand.strides.push(operand.strides[axis]);
            operand.strides[axis] *= side as isize;
        }
    }
    Some(tiled)
}

/// The axis along which an input is contiguous and the innermost one, each with the side of a tile.
fn tile(pass: &Pass<'_>) -> Option<[(usize, usize); 2]> {
    let (inner, output) = (pass.last_axis(), pass.with_role(Role::Output).next()?);
    let (height, width) = (TILE_SIDE, TILE_SIDE.max(CACHE_LINE >> output.dtype.size().ilog2()));
    let in_memory = pass.operands.iter().filter(|(_, operand)| operand.slot().is_some());
    let across = in_memory.filter(|_| pass.shape[inner] >= width).find_map(|(_, operand)| {
        let step = |axis: usize| operand.strides[axis].unsigned_abs();
        let candidates = (0..inner).filter(|&axis| step(axis) != 0 && pass.shape[axis] >= height);
        candidates
            .min_by_key(|&axis| step(axis))
            .filter(|&closest| step(closest) * height <= step(inner))
    })?;
    Some([(across, height), (inner, width)])
}

/// For each loop, the whole shader that applies it to contiguous arrays on a typical GPU, in plain WGSL.
/// It uses wide types only if the loop does.
pub fn portable_shaders(definition: &'static Definition) -> impl Iterator<Item = String> {
    definition.loops.iter().map(move |selected| portable_shader(definition, selected))
}

fn portable_shader(definition: &'static Definition, selected: &'static Loop) -> String {
    let function = Function::Loop(definition, selected);
    let mut slots = 0..;
    let mut next_slot = || slots.next().unwrap_or_default();
    let param = |is_table| match is_table {
        true => Param::Table { slot: next_slot(), offset: 0, len: 1 },
        false => Param::Number(Value::default()),
    };
    let params = function.params().map(|param| param.is_table).map(param).collect();
    let map = Closure { function, params };
    let mut pass = Pass { map: Some(&map), ..Pass::bare(&[ALIGNMENT], 0) };
    let dtypes: Vec<DType> = [selected.inputs, selected.outputs].concat();
    for (n, dtype) in dtypes.into_iter().enumerate() {
        let role = if n < selected.inputs.len() { Role::Input } else { Role::Output };
        let operand = pass.add_uniform(role, Source::Memory(next_slot()), dtype);
        operand.core = vec![(map.function.core(n).iter().product(), 1)];
        operand.strides[0] = core_len(operand) as isize;
    }
    let buffers = (0..next_slot()).map(|slot| (slot, 1 << 20)).collect();
    let memory = Memory { buffers, max_size: 1 << 20, max_count: usize::MAX };
    let stages = [stage(&Dialect::PORTABLE, &pass, None)];
    let bindings = Bindings::new(&stages, &memory).expect("each buffer fits a binding");
    source::write(&stages, &bindings, &Dialect::PORTABLE, Default::default())
        .link(&Dialect::PORTABLE)
        .wgsl
}
