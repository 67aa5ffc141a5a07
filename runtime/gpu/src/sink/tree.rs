//! Reorderable reductions, in the order of [`ufunc_plan::association`].
//!
//! A line is cut into blocks, and a block into groups of columns if a workgroup should not take it whole.
//! Each cut leaves partial results, which are the lines of another pass.

use std::ops::Range;

use ufunc_plan::association::{BLOCK, LANES};

use super::partials::{self, Parts};
use super::tiling::{Extent, Tiling};
use super::{VECTOR_BYTES, pack};
use crate::Outcome;
use crate::pass::{Pass, Role};
use crate::recorder::Recorder;
use crate::split::{Cuts, MAX_ELEMENTS};

/// With more blocks than this, a ragged last one gets a dispatch of its own, so that the others can load
/// vectors.
const FEW_BLOCKS: usize = 64;

/// Reduces lines of any length.
pub(super) fn run(recorder: &mut Recorder<'_>, pass: Pass<'_>) -> Outcome {
    let mut pass = pass.squeezed();
    let count = pass.positions().div_ceil(BLOCK);
    if count == 1 {
        let axis = pass.insert_parts(1);
        return run_blocks(recorder, &pass, axis, 0..1);
    }
    let Parts { first, axis, second } = partials::in_parts(recorder, &pass, count, pass.skips())?;
    let is_ragged =
        pass.shape.len() == pass.outer + 1 && !pass.positions().is_multiple_of(VECTOR_BYTES);
    if is_ragged && count > FEW_BLOCKS {
        run_blocks(recorder, &first, axis, 0..count - 1)?;
        run_blocks(recorder, &first, axis, count - 1..count)?;
    } else {
        run_blocks(recorder, &first, axis, 0..count)?;
    }
    run(recorder, second)
}

/// Reduces some blocks of each line. They are numbered along `axis`.
fn run_blocks(
    recorder: &mut Recorder<'_>,
    pass: &Pass<'_>,
    axis: usize,
    blocks: Range<usize>,
) -> Outcome {
    let positions = blocks.start * BLOCK..pass.positions().min(blocks.end * BLOCK);
    let (mut piece, first) = covering(pass.slice(axis, blocks.clone()), positions.clone());
    if recorder.binds_lines(&piece) {
        if piece.positions() > BLOCK || first > 0 {
            piece.offset_parts(axis, first, BLOCK);
        }
        run_lines(recorder, &piece.squeezed())
    } else if blocks.len() > 1 {
        let middle = blocks.start.midpoint(blocks.end);
        run_blocks(recorder, pass, axis, blocks.start..middle)?;
        run_blocks(recorder, pass, axis, middle..blocks.end)
    } else {
        pack::in_tiles(recorder, &piece, first..first + positions.len(), &mut |recorder, tile| {
            run_lines(recorder, &tile.squeezed())
        })
    }
}

/// The smallest slice of `pass` that has all of `positions`, and where they start in it.
fn covering(mut pass: Pass<'_>, mut positions: Range<usize>) -> (Pass<'_>, usize) {
    for axis in pass.outer..pass.shape.len() {
        let step: usize = pass.shape[axis + 1..].iter().product();
        let covered = positions.start / step..positions.end.div_ceil(step);
        positions = positions.start - covered.start * step..positions.end - covered.start * step;
        pass = pass.slice(axis, covered);
        if pass.shape[axis] > 1 {
            break;
        }
    }
    (pass, positions.start)
}

/// Reduces lines, or parts of them, of at most one block, which cuts between lines can bind.
fn run_lines(recorder: &mut Recorder<'_>, pass: &Pass<'_>) -> Outcome {
    let extent = Extent::whole(pass.positions().min(BLOCK));
    recorder.split(
        pass,
        Cuts::BetweenLines(MAX_ELEMENTS / extent.longest),
        &mut |recorder, pass| {
            let tiling = Tiling::new(recorder.gpu, pass, extent);
            let groups = tiling.column_groups_wanted(pass);
            if groups == 1 {
                return recorder.launch(&[tiling.stage(pass)]);
            }
            recorder.scope(|recorder| {
                // The last block of a line may end before a group's first column.
                let may_be_absent = pass.skips() || pass.has(Role::Origin);
                let Parts { mut first, axis, second } =
                    partials::in_parts(recorder, pass, groups, may_be_absent)?;
                first.offset_parts(axis, 0, LANES / groups);
                run_tiles(recorder, &first, Extent { columns: LANES / groups, ..extent })?;
                run(recorder, second)
            })
        },
    )
}

/// Has a workgroup reduce each tile of lines, which cuts between lines can bind.
pub(super) fn run_tiles(recorder: &mut Recorder<'_>, pass: &Pass<'_>, extent: Extent) -> Outcome {
    recorder.split(
        pass,
        Cuts::BetweenLines(MAX_ELEMENTS / extent.usual * (LANES / extent.columns)),
        &mut |recorder, pass| {
            recorder.launch(&[Tiling::new(recorder.gpu, pass, extent).stage(pass)])
        },
    )
}
