//! Several jobs in one shader, in which each workgroup takes a tile of lines through all of them. What
//! the later jobs read is then still in the cache.

use ufunc_plan::Job;
use ufunc_plan::association::BLOCK;
use ufunc_plan::job::{Failure, Sink};

use super::tiling::{Extent, Tiling};
use super::{max_steps, store};
use crate::Outcome;
use crate::pass::Pass;
use crate::recorder::Recorder;
use crate::split::MAX_ELEMENTS;

/// With fewer tiles than this, separate jobs spread their stores over more of the device, unless the
/// tiles are so small that a dispatch costs more.
const MANY_TILES: usize = 64;
const SMALL_TILE: usize = 4096;

/// The most jobs in one shader.
const MAX_JOBS: usize = 16;

/// Records `jobs` as one dispatch if that pays and the device can, and returns whether it did.
pub(super) fn try_fusing(recorder: &mut Recorder<'_>, jobs: &[Job]) -> Outcome<bool> {
    let gpu = recorder.gpu;
    let mut passes = Vec::from_iter(jobs.iter().map(Pass::new));
    let cost = passes.iter().fold(0_u32, |cost, pass| cost.saturating_add(pass.cost(&gpu.dialect)));
    let longest = passes.iter().map(Pass::positions).max().unwrap_or(1);
    let suits = |pass: &Pass<'_>| {
        let binds = pass.operands.iter().all(|(_, operand)| recorder.binds(operand, &pass.shape));
        binds
            && pass.accumulators.iter().all(|one| one.is_reorderable)
            && max_steps(gpu, pass) >= longest
    };
    let lines = passes[0].lines();
    let is_small = longest <= BLOCK && lines * longest <= MAX_ELEMENTS && jobs.len() <= MAX_JOBS;
    if !is_small || cost > gpu.max_cost() || !passes.iter().all(suits) {
        return Ok(false);
    }

    let tiling = |pass: &Pass<'_>| Tiling::new(gpu, pass, Extent::whole(pass.positions()));
    let tilings = Vec::from_iter(
        passes.iter().map(|pass| (!pass.accumulators.is_empty()).then(|| tiling(pass))),
    );
    let Some(tile) = tilings.iter().flatten().map(Tiling::lines).min() else { return Ok(false) };
    let memory: usize = tilings
        .iter()
        .zip(&passes)
        .filter_map(|(tiling, pass)| Some(tiling.as_ref()?.memory(pass)))
        .sum();
    let pays = lines.div_ceil(tile) >= MANY_TILES || tile.min(lines) * longest <= SMALL_TILE;
    if !pays || memory > gpu.workgroup_memory() || tile > gpu.workgroup_size() {
        return Ok(false);
    }

    passes
        .iter_mut()
        .zip(jobs)
        .filter(|(_, job)| matches!(job.sink, Sink::Store))
        .for_each(|(pass, _)| pass.outer = 0);
    let mut stages = Vec::new();
    for (pass, tiling) in passes.iter().zip(tilings) {
        let mut stage = match tiling.map(|tiling| tiling.with_lines(tile)) {
            None => store::stage(&gpu.dialect, pass, Some([tile, pass.positions() / lines])),
            Some(Some(tiling)) => tiling.stage(pass),
            Some(None) => return Ok(false),
        };
        stage.workgroups = lines.div_ceil(tile);
        stages.push(stage);
    }
    match recorder.launch(&stages) {
        Err(Failure::Unsupported(_)) => Ok(false),
        outcome => outcome.map(|()| true),
    }
}
