//! Left folds, with an invocation or a few for each line. They serve reductions and scans alike.

use super::{VECTOR_BYTES, max_steps, partials};
use crate::pass::{Pass, Role, core_len};
use crate::recorder::Recorder;
use crate::shader::Dialect;
use crate::shader::access::raw_words;
use crate::source::may_fail;
use crate::split::{Cuts, MAX_ELEMENTS};
use crate::stage::{Lanes, Program, Stage};
use crate::{Gpu, Outcome};

/// How many elements an invocation loads at once, from a long line and from a short one.
const USUAL_BATCH: usize = 16;
const SHORT_BATCH: usize = 4;

/// How many lines an invocation of a relay has in flight, and the most that their functions may cost.
const RELAY_LINES: usize = 2;
const MAX_RELAY_COST: u32 = 16;

/// A pass below this size is not worth a shader of its own.
const WORTH_TUNING: usize = 1 << 12;

/// Folds lines of any length. A long one takes several dispatches, which hand its state on.
pub(super) fn run(recorder: &mut Recorder<'_>, pass: Pass<'_>) -> Outcome {
    let pass = pass.squeezed();
    let len = pass.positions();
    let most = max_steps(recorder.gpu, &pass).min(recorder.bindable_positions(&pass));
    if len <= most {
        return run_parts(recorder, &pass, len, 0);
    }
    let state = partials::allocate(recorder, &pass, false)?;
    for start in (0..len).step_by(most) {
        let mut piece = pass.slice(pass.outer, start..len.min(start + most));
        if start > 0 {
            piece.remove(&[Role::Start]);
            piece.add(Role::Start, &state);
        }
        if start + most < len {
            piece.remove(&[Role::Result, Role::Total]);
            piece.add(Role::Total, &state);
        }
        run_parts(recorder, &piece, most, 0)?;
    }
    Ok(())
}

/// Folds lines, or parts of them, of up to `len` positions, which cuts between lines can bind. Only those
/// that start at position `first_carried` or later take their carry.
pub(super) fn run_parts(
    recorder: &mut Recorder<'_>,
    pass: &Pass<'_>,
    len: usize,
    first_carried: usize,
) -> Outcome {
    recorder.split(pass, Cuts::BetweenLines(MAX_ELEMENTS / len), &mut |recorder, pass| {
        let (dialect, lines) = (&recorder.gpu.dialect, pass.lines());
        let is_small = lines * len < WORTH_TUNING;
        let batch = match (is_small, dialect.software) {
            (true, true) => 1,
            _ if is_small || len <= SHORT_BATCH => SHORT_BATCH,
            _ => USUAL_BATCH,
        };
        let batch = batch.min(dialect.copies(pass.cost(dialect)));
        let count = if is_small { 1 } else { lanes(pass).min(batch) };

        let (loads, size) = (batch / count, recorder.gpu.workgroup_size());
        let is_short = loads > 1 && len <= batch;
        let mut stage;
        if is_short && count > 1 && can_relay(dialect, pass) {
            stage =
                Stage::new(pass, Program::FoldRelay, lines.div_ceil(RELAY_LINES * size / loads));
            stage.constants.extend([("LOADS", RELAY_LINES), ("LEGS", loads)]);
        } else {
            let stages = is_short && stages_outputs(recorder.gpu, pass, count, loads);
            stage = Stage::new(pass, Program::FoldAlone, lines.div_ceil(size));
            stage.constants.extend([("LOADS", loads), ("STAGES", stages.into())]);
        }
        let rolls = pass.has(Role::Carry) && dialect.copies(pass.cost(dialect)) == 1;
        stage.constants.push(("ROLLS", rolls.into()));
        stage.len = lines * len;
        stage.lanes = Lanes { count, are_ragged: true, ..stage.lanes };
        stage.arguments.extend([("part_len", len), ("first_carried", first_carried)]);
        recorder.launch(&[stage])
    })
}

/// Whether a subgroup can pass a short line's total along. That repeats `combine`, on values that mean
/// nothing too.
fn can_relay(dialect: &Dialect, pass: &Pass<'_>) -> bool {
    dialect.subgroup_size as usize >= USUAL_BATCH
        && pass.cost(dialect) <= MAX_RELAY_COST
        && !(may_fail(pass) || pass.skips() || pass.has(Role::Start))
}

/// Whether a scan's only output should pass through workgroup memory, so that stores fill cache lines.
fn stages_outputs(gpu: &Gpu, pass: &Pass<'_>, lanes: usize, loads: usize) -> bool {
    let mut outputs = pass.with_role(Role::Output);
    let (Some(output), None) = (outputs.next(), outputs.next()) else { return false };
    let bytes = gpu.workgroup_size() * (loads + 1) * lanes * 4 * raw_words(output.dtype);
    core_len(output) == 1
        && output.strides[pass.outer] == 1
        && loads <= gpu.workgroup_size()
        && bytes <= gpu.workgroup_memory()
}

/// Enough lanes to fill a vector of the widest contiguous operand, if every line starts at one.
fn lanes(pass: &Pass<'_>) -> usize {
    let moved =
        pass.operands.iter().filter(|(role, operand)| role.has_lanes() && operand.slot().is_some());
    let contiguous =
        moved.filter(|(_, operand)| operand.strides[pass.outer] == core_len(operand) as isize);
    let widest = contiguous.map(|(_, operand)| operand.dtype.size()).max();
    widest.filter(|_| !pass.has(Role::Bounds)).map_or(1, |size| VECTOR_BYTES / size)
}
