//! Reshapes a launch to suit a device: cuts it into pieces, and reorders a transposition into tiles.

use crate::gpu::Gpu;
use crate::launch::{Access, Launch};

/// Indices stay below 2^31, even those of surplus workgroups.
const MAX_ELEMENTS: u64 = 1 << 30;

/// A launch below this size is not worth a second dispatch or a shader of its own.
const WORTH_TUNING: usize = 1 << 16;

/// Cuts at multiples of this keep chunks aligned.
const ALIGNMENT: usize = 16;

/// Tiles are this many rows high, and at least as many columns and a cache line wide.
const TILE_SIDE: usize = 32;
const CACHE_LINE: usize = 128;

/// Two launches that do the work of one that is too large, or that would be slow as it is.
pub(super) fn cut<'a>(gpu: &Gpu, launch: &Launch<'a>) -> Option<Box<[Launch<'a>; 2]>> {
    let (axis, at) = past_limits(gpu, launch)
        .or_else(|| unaligned_head(launch))
        .or_else(|| ragged_tiles(launch))?;
    let (mut head, mut tail) = (launch.clone(), launch.clone());
    head.shape[axis] = at;
    tail.shape[axis] -= at;
    for access in &mut tail.operands {
        access.offset = access.offset.wrapping_add_signed(at as isize * access.strides[axis]);
    }
    Some(Box::new([head, tail]))
}

/// The same launch with its elements numbered tile by tile, if an input runs across the output's rows.
///
/// A workgroup then uses all of each cache line that it touches, in both directions.
pub(super) fn tiled<'a>(launch: &Launch<'a>) -> Option<Box<Launch<'a>>> {
    let tile = tile(launch)?;
    let mut tiled = Box::new(launch.clone());
    for (axis, side) in tile {
        tiled.shape[axis] /= side;
        tiled.shape.push(side);
        for access in &mut tiled.operands {
            access.strides.push(access.strides[axis]);
            access.strides[axis] *= side as isize;
        }
    }
    Some(tiled)
}

/// Where to halve a launch that exceeds a binding or a dispatch.
fn past_limits(gpu: &Gpu, launch: &Launch<'_>) -> Option<(usize, usize)> {
    let (shape, max_span) = (&launch.shape, gpu.max_span());
    let exceeds_binding = |access: &&Access<'_>| {
        let is_large = super::buffer_of(access).is_some_and(|buffer| buffer.size() > max_span);
        is_large && (access.span(shape).len() * access.dtype.size()) as u64 > max_span
    };
    let max_elements =
        MAX_ELEMENTS.min(gpu.max_workgroups() * u64::from(gpu.dialect.workgroup_size));
    let axis = if let Some(access) = launch.operands.iter().find(exceeds_binding) {
        (0..shape.len())
            .max_by_key(|&axis| (shape[axis] - 1) * access.strides[axis].unsigned_abs())?
    } else if launch.len() as u64 > max_elements {
        shape.iter().position(|&len| len > 1)?
    } else {
        return None;
    };
    let half = shape[axis] / 2;
    Some((axis, if half > ALIGNMENT { half.next_multiple_of(ALIGNMENT) } else { half }))
}

/// Where a long contiguous output reaches its first chunk.
fn unaligned_head(launch: &Launch<'_>) -> Option<(usize, usize)> {
    let output = &launch.outputs()[0];
    let head = output.offset.wrapping_neg() % ALIGNMENT;
    let is_long = matches!(launch.shape[..], [len] if len >= WORTH_TUNING);
    (is_long && head != 0 && output.strides[0] == 1).then_some((0, head))
}

/// Where the whole tiles end.
fn ragged_tiles(launch: &Launch<'_>) -> Option<(usize, usize)> {
    let (axis, side) =
        tile(launch)?.into_iter().find(|&(axis, side)| !launch.shape[axis].is_multiple_of(side))?;
    Some((axis, launch.shape[axis] / side * side))
}

/// The axis along which an input is contiguous and the innermost one, each with the side of a tile.
fn tile(launch: &Launch<'_>) -> Option<[(usize, usize); 2]> {
    let inner = launch.shape.len() - 1;
    let (height, width) =
        (TILE_SIDE, TILE_SIDE.max(CACHE_LINE >> launch.outputs()[0].dtype.size().ilog2()));
    if inner == 0 || launch.shape[inner] < width || launch.len() < WORTH_TUNING {
        return None;
    }
    let across = launch.operands.iter().find_map(|access| {
        let step = |axis: usize| access.strides[axis].unsigned_abs();
        let closest = (0..inner)
            .filter(|&axis| step(axis) != 0 && launch.shape[axis] >= height)
            .min_by_key(|&axis| step(axis))?;
        (step(closest) * height <= step(inner)).then_some(closest)
    })?;
    Some([(across, height), (inner, width)])
}
