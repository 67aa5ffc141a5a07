//! Updates in the order of the indices.
//!
//! Each element of the target has one *owner*. All owners read all indices, and act on their own.

use super::Updates;
use crate::gpu::methods::Outcome;
use crate::gpu::methods::pass::Program;
use crate::gpu::methods::pieces::Cuts;
use crate::gpu::methods::source::{hold, include};
use crate::gpu::methods::space::Space;
use crate::gpu::shader::Shader;
use crate::gpu::shader::access::raw_type;

/// How many invocations read the indices. More would share out the updates further, but a device that
/// cannot run them side by side only repeats the reading.
const HARDWARE_READERS: usize = 1 << 14;
const SOFTWARE_READERS: usize = 8;

/// How many indices a reader loads at once. A software driver waits for no load, and compiles slowly.
const HARDWARE_LOOKAHEAD: usize = 16;
const SOFTWARE_LOOKAHEAD: usize = 2;

pub(super) fn run(updates: Updates<'_>, space: Space) -> Outcome {
    let driver = updates.driver;
    let (readers, lookahead) = match driver.gpu.dialect.software {
        true => (SOFTWARE_READERS, SOFTWARE_LOOKAHEAD),
        false => (HARDWARE_READERS, HARDWARE_LOOKAHEAD),
    };
    // An index takes an iteration in each of several loops.
    let steps = driver.max_steps() / 2;
    space.pieces(driver.gpu, Cuts::InOrder(steps)).try_for_each(|piece| {
        let owners = (readers / piece.lines()).clamp(1, piece.positions());
        let mut pass = updates.pass(Program::OrderedScatter(updates.operand), &piece);
        pass.argument("owners", owners);
        pass.start((owners * piece.lines()).div_ceil(driver.workgroup_size()), |shader| {
            updates.define(shader, &piece);
            define_updated(shader, updates);
            shader.line(format!("const LOOKAHEAD = {lookahead}u;"));
            include(shader, include_str!("ordered.wgsl"));
        })
    })
}

/// Defines `updated(raw, line, position)`, what an element of the target becomes.
fn define_updated(shader: &mut Shader, updates: Updates<'_>) {
    let (selected, stored) = (updates.driver.operation.selected, updates.scatter.target.dtype);
    let (first, output) = (hold(shader, "raw", stored, selected.inputs[0]), selected.outputs[0]);
    let result = format!("combine({first}, value_at(line, position))");
    let rounded = shader.cast(&result, output.held(), output);
    let (result, raw) = (shader.cast(&rounded, output, stored), raw_type(stored));
    shader.line(format!("fn updated(raw: {raw}, line: u32, position: u32) -> {raw} {{"));
    shader.line(format!("    return {result};\n}}"));
}
