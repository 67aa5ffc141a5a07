//! Scans, in the order of [`ufunc_plan::association`].
//!
//! An invocation folds each group to its total. The totals are a shorter line, whose scan gives each
//! group its carry, and then the groups are folded again.

use ufunc_plan::association::RUN;

use super::fold;
use super::partials::{self, Parts};
use crate::Outcome;
use crate::pass::{Pass, Role};
use crate::recorder::Recorder;

pub(super) fn run(recorder: &mut Recorder<'_>, mut pass: Pass<'_>) -> Outcome {
    // Without a map that does nothing, the elements can share a shader with their totals.
    let is_state = pass.with_role(Role::Input).map(|input| input.dtype).eq(pass.state());
    pass.map.take_if(|map| is_state && map.function.is_identity());
    if pass.positions() <= RUN || !pass.accumulators[0].is_reorderable {
        return fold::run(recorder, pass);
    }
    let groups = pass.positions().div_ceil(RUN);
    let Parts { first: totals, axis, second: mut carries } =
        partials::in_parts(recorder, &pass, groups, false)?;
    fold_groups(recorder, &totals, axis)?;

    // Each carry takes the place of its group's total.
    let states = Vec::from_iter(carries.with_role(Role::Input).cloned());
    carries.add(Role::Prefix, &states);
    run(recorder, carries)?;

    let mut results = pass;
    results.insert_parts(groups);
    results.add(Role::Carry, totals.with_role(Role::Total));
    fold_groups(recorder, &results, axis)
}

/// Folds each group of positions. They are numbered along `axis`, and the first has no carry.
fn fold_groups(recorder: &mut Recorder<'_>, pass: &Pass<'_>, axis: usize) -> Outcome {
    let (len, at_once) = (pass.positions(), (recorder.bindable_positions(pass) / RUN).max(1));
    for first in (0..pass.shape[axis]).step_by(at_once) {
        let end = pass.shape[axis].min(first + at_once);
        let mut piece =
            pass.slice(axis, first..end).slice(pass.outer, first * RUN..len.min(end * RUN));
        if end - first > 1 {
            piece.offset_parts(axis, 0, RUN);
            fold::run_parts(recorder, &piece.squeezed(), RUN, usize::from(first == 0))?;
        } else {
            // Even one group may be too long to bind.
            if first == 0 {
                piece.remove(&[Role::Carry]);
            }
            recorder.scope(|recorder| fold::run(recorder, piece))?;
        }
    }
    Ok(())
}
