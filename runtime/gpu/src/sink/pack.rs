//! Copies a block of positions into contiguous scratch memory, when they lie too far apart for a binding.

use std::ops::Range;

use ufunc_plan::Dims;
use ufunc_plan::job::{Operand, Source};

use super::store;
use crate::Outcome;
use crate::pass::{Pass, Role, core_len};
use crate::recorder::Recorder;
use crate::split::{first_long, halves};

/// The most bytes to copy at a time, unless one line has more.
const MAX_TILE_BYTES: u64 = 16 << 20;

/// Calls `run` on copies of `pass`, a few lines each, that have only `positions`, along one axis.
pub(super) fn in_tiles<'a>(
    recorder: &mut Recorder<'_>,
    pass: &Pass<'a>,
    positions: Range<usize>,
    run: &mut dyn FnMut(&mut Recorder<'_>, Pass<'a>) -> Outcome,
) -> Outcome {
    let copied = pass.operands.iter().filter(|pair| is_copied(pair));
    let element: usize =
        copied.clone().map(|(_, operand)| operand.dtype.size() * core_len(operand)).sum();
    let bytes = pass.lines().saturating_mul(positions.len() * element) as u64;
    let is_large = bytes > MAX_TILE_BYTES.min(recorder.memory.max_size);
    if let Some(axis) = first_long(&pass.shape, 0..pass.outer).filter(|_| is_large) {
        let halves = halves(pass.shape[axis]).map(|half| pass.slice(axis, half));
        return halves.iter().try_for_each(|half| in_tiles(recorder, half, positions.clone(), run));
    }
    recorder.scope(|recorder| {
        let shape: Dims<usize> =
            pass.shape[..pass.outer].iter().copied().chain([positions.len()]).collect();
        let with_core =
            |operand: &Operand| shape.iter().copied().chain([core_len(operand)]).collect();
        let mut copies =
            recorder.scratch(copied.map(|(_, it)| (it.dtype, with_core(it))))?.into_iter();
        let mut tile = Pass { shape, ..pass.clone() };
        for pair in &mut tile.operands {
            match is_copied(pair).then(|| copies.next()).flatten() {
                Some(packed) => pair.1 = copy(recorder, pass, &pair.1, packed, positions.clone())?,
                None => {
                    pair.1.strides =
                        pair.1.strides[..pass.outer].iter().copied().chain([0]).collect()
                }
            }
        }
        run(recorder, tile)
    })
}

fn is_copied((role, operand): &(Role, Operand)) -> bool {
    role.has_lanes() && !matches!(operand.source, Source::Number(_))
}

/// Copies `positions` of `source` to `packed`, whose axes are those of the lines, one for the positions
/// and one for the core. Returns it as an operand of the tile.
fn copy(
    recorder: &mut Recorder<'_>,
    pass: &Pass<'_>,
    source: &Operand,
    mut packed: Operand,
    positions: Range<usize>,
) -> Outcome<Operand> {
    let mut step = 1;
    let mut next_stride = |len: usize| {
        step *= len as isize;
        step / len as isize
    };
    packed.core = source.core.iter().rev().map(|&(len, _)| (len, next_stride(len))).collect();
    packed.core.reverse();
    packed.strides.truncate(pass.outer);
    let mut target = packed.clone();
    for &len in pass.shape[pass.outer..].iter().rev() {
        target.strides.insert(pass.outer, next_stride(len));
    }
    // Only the offsets of the slices that are copied mean anything.
    target.offset = target.offset.wrapping_sub(positions.start * core_len(source));
    packed.strides.push(core_len(source) as isize);

    let mut copy = Pass::bare(&pass.shape, 0);
    copy.add(Role::Input, [source]);
    copy.add(Role::Output, [&target]);
    copy_slices(recorder, &copy, pass.outer, positions)?;
    Ok(packed)
}

/// Runs `copy` on the row-major `positions` of its axes from `axis` on, as a few whole slices.
fn copy_slices(
    recorder: &mut Recorder<'_>,
    copy: &Pass<'_>,
    axis: usize,
    positions: Range<usize>,
) -> Outcome {
    let step: usize = copy.shape[axis + 1..].iter().product();
    let mut start = positions.start;
    while start < positions.end {
        let (index, whole) = (start / step, (positions.end - start) / step);
        if start.is_multiple_of(step) && whole > 0 {
            store::run(recorder, &copy.slice(axis, index..index + whole).squeezed())?;
            start += whole * step;
        } else {
            let (base, end) = (index * step, positions.end.min((index + 1) * step));
            copy_slices(
                recorder,
                &copy.slice(axis, index..index + 1),
                axis + 1,
                start - base..end - base,
            )?;
            start = end;
        }
    }
    Ok(())
}
