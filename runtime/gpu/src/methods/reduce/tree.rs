//! Reorderable reductions.
//!
//! An invocation gathers a few dozen elements, and a workgroup merges what its rows have gathered. A
//! line that is too long for that is cut into *chunks*, whose totals are the input of another pass.

use super::vectors::Loads;
use crate::DType;
use crate::gpu::methods::lines::{self, Start};
use crate::gpu::methods::pass::Program;
use crate::gpu::methods::source::include;
use crate::gpu::methods::space::{Role, Space};
use crate::gpu::methods::team::{self, Team};
use crate::gpu::methods::{Driver, Outcome};
use crate::gpu::shader::Shader;
use crate::layout::Dims;

/// How many loads an invocation makes. Fewer would not pay for the merging, and more would let
/// rounding errors grow.
pub(super) const USUAL_LOADS: usize = 16;
const MAX_LOADS: usize = 128;
const FEW_LOADS: usize = 4;

/// So many workgroups occupy the largest device to the end.
const ENOUGH_WORKGROUPS: usize = 2048;

/// With chunks of at least this length, their totals take little memory.
const MIN_CHUNK: usize = 64;

/// How one pass divides its work. Lines and positions are counted in loads.
pub(super) struct Plan {
    pub loads: Loads,
    pub team: Team,
    pub chunk_len: usize,
}

/// Reduces a space that can be bound.
pub(super) fn run(driver: Driver<'_>, mut space: Space, start: Start) -> Outcome {
    use Role::{Input, Mask, Partials, Presence, Total};
    let (loads, along) = (Loads::choose(driver, &space), space.runs_along_lines());
    let [lines, positions] = loads.counts(&space);
    // A small pass takes as long as one invocation does, so it is spread more thinly.
    let share = lines * positions / (ENOUGH_WORKGROUPS * driver.workgroup_size());
    let team = Team::new(driver, along, [lines, positions], share.clamp(FEW_LOADS, USUAL_LOADS));
    let chunk_len = chunk_len(driver, team, [lines, positions]);
    let (plan, chunks) = (Plan { loads, team, chunk_len }, positions.div_ceil(chunk_len));
    let chunk_axis = space.push_extra(chunks);
    if chunks == 1 {
        return plan.start(driver, space, start);
    }

    let mut order: Dims<usize> = space.outer().collect();
    order.insert(if along { order.len() } else { 0 }, chunk_axis);
    space.add_scratch(driver.gpu, (Partials, driver.held()), order.iter().copied())?;
    if space.has(Mask) {
        space.add_scratch(driver.gpu, (Presence, DType::U32), order.iter().copied())?;
    }
    let gathering = [(Input, Input), (Mask, Mask), (Partials, Total), (Presence, Presence)];
    plan.start(driver, space.with_roles(&gathering), Start::Nothing)?;
    let merging = [(Partials, Input), (Presence, Mask), (Total, Total)];
    run(driver, space.with_roles(&merging).along(chunk_axis), start)
}

fn chunk_len(driver: Driver<'_>, team: Team, [lines, positions]: [usize; 2]) -> usize {
    let (tiles, per_row) = (lines.div_ceil(team.columns), positions.div_ceil(team.rows));
    let for_occupancy = ENOUGH_WORKGROUPS.div_ceil(tiles).min(per_row / (2 * USUAL_LOADS));
    let chunks = for_occupancy.max(per_row.div_ceil(MAX_LOADS.min(driver.max_steps())));
    (per_row.div_ceil(chunks).next_multiple_of(4) * team.rows).max(MIN_CHUNK)
}

impl Plan {
    /// Starts a pass over `space`, whose only extra axis numbers the chunks.
    pub fn start(&self, driver: Driver<'_>, space: Space, start: Start) -> Outcome {
        let (stored, chunks) = (lines::input_dtype(&space), space.shape[space.extra().start]);
        let space = self.loads.group(space);
        let tiles = space.lines().div_ceil(self.team.columns);
        let mut pass = lines::pass(driver, Program::Tree(self.loads), &space, start);
        self.team.describe(&mut pass);
        pass.argument("tiles", tiles).argument("chunk_len", self.chunk_len);
        pass.start(tiles * chunks, |shader| {
            lines::define(shader, driver, &space, stored);
            team::define(shader, self.loads.width());
            self.loads.define(shader, stored);
            define_finish(shader, &space, self.loads.width());
            include(shader, include_str!("tree.wgsl"));
        })
    }
}

/// Defines `finish`, which stores what a workgroup found in one chunk of `width` lines.
fn define_finish(shader: &mut Shader, space: &Space, width: usize) {
    shader.line("fn finish(line: u32, chunk: u32, total: Partial) {");
    shader.line("    let index = total_outer(line) + chunk * args.total_extra0;");
    for lane in 0..width {
        let index = format!("index + {lane}u * args.total_extra1");
        shader.line(format!("    finish_line({index}, total.item[{lane}], total.is_present);"));
    }
    if space.has(Role::Presence) {
        let index = "presence_outer(line) + chunk * args.presence_extra0";
        shader.line(format!("    store_presence({index}, u32(total.is_present));"));
    }
    shader.line("}");
}
