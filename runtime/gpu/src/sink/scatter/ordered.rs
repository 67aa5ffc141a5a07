//! Updates in the order of the indices.
//!
//! Each element of the target has one *owner*. All owners read all indices, and act on their own.

use crate::Outcome;
use crate::pass::Pass;
use crate::recorder::Recorder;
use crate::sink::max_steps;
use crate::split::Cuts;
use crate::stage::{Program, Stage};

/// How many invocations read the indices. More would share out the updates further, but a device that
/// cannot run them side by side only repeats the reading.
const HARDWARE_READERS: usize = 1 << 14;
const SOFTWARE_READERS: usize = 8;

/// How many indices a reader loads at once. A software driver waits for no load, and compiles slowly.
const HARDWARE_LOADS: usize = 16;
const SOFTWARE_LOADS: usize = 2;

pub(super) fn run(recorder: &mut Recorder<'_>, pass: &Pass<'_>) -> Outcome {
    let gpu = recorder.gpu;
    let (readers, loads) = match gpu.dialect.software {
        true => (SOFTWARE_READERS, SOFTWARE_LOADS),
        false => (HARDWARE_READERS, HARDWARE_LOADS),
    };
    // An index takes an iteration in each of several loops.
    recorder.split(pass, Cuts::InOrder(max_steps(gpu, pass) / 2), &mut |recorder, pass| {
        let owners = (readers / pass.positions()).clamp(1, pass.lines());
        let workgroups = (owners * pass.positions()).div_ceil(gpu.workgroup_size());
        let mut stage = Stage::new(pass, Program::OrderedScatter, workgroups);
        stage.constants.extend([("BY_PARTS", 0), ("LOADS", loads)]);
        stage.arguments.push(("owners", owners));
        recorder.launch(&[stage])
    })
}
