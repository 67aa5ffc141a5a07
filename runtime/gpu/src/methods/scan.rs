//! The scan driver.
//!
//! A reorderable function is scanned in *blocks* that one workgroup can take. The totals of the blocks
//! are found and scanned first, which gives each block what comes before it. Any other is a fold.

use super::lines::{self, Start};
use super::pass::Program;
use super::pieces::Cuts;
use super::source::include;
use super::space::{Role, Space};
use super::team::{self, Team};
use super::{Driver, Outcome, fold, reduce};
use crate::methods::task::Scan;

/// How many consecutive positions an invocation takes. Along a line, more would spread a workgroup's
/// stores apart.
const RUN_ALONG: usize = 4;
const RUN_ACROSS: usize = 32;

/// With shorter blocks, their totals would take too much memory.
const MIN_BLOCK: usize = 32;

pub(super) fn run(driver: Driver<'_>, scan: &Scan) -> Outcome {
    let (kept, scanned) = scan.input.shape().split_at(scan.input.ndim() - 1);
    let mut space = Space::new(kept, scanned, &[]);
    space.add(Role::Input, &scan.input, 0..)?;
    space.add(Role::Running, &scan.output, 0..)?;
    scan_lines(driver, space)
}

fn scan_lines(driver: Driver<'_>, space: Space) -> Outcome {
    if !driver.operation.is_reorderable() {
        return scan_from_the_left(driver, space);
    }
    let along = space.runs_along_lines();
    // The rows of a team that has many long lines.
    let rows = Team::new(driver, along, [1 << 30; 2], 1).rows;
    let block = (rows * run_len(along)).max(MIN_BLOCK).min(space.bindable_positions(driver.gpu));
    if space.positions() <= block {
        scan_blocks(driver, space, Start::Nothing)
    } else if block < MIN_BLOCK {
        scan_from_the_left(driver, space)
    } else {
        scan_long_lines(driver, space, block)
    }
}

fn scan_from_the_left(driver: Driver<'_>, mut space: Space) -> Outcome {
    let cuts = Cuts::InOrder(driver.max_steps());
    if space.has_cut_lines(driver.gpu, cuts) {
        space.add_scratch(driver.gpu, (Role::Total, driver.held()), space.outer())?;
    }
    let mut pieces = space.pieces(driver.gpu, cuts);
    pieces.try_for_each(|piece| fold::run(driver, &piece, Start::Nothing.of(&piece)))
}

fn scan_long_lines(driver: Driver<'_>, mut space: Space, block: usize) -> Outcome {
    use Role::{Input, Partials, Running, Total};
    let last = (space.positions() - 1) / block;
    let last_len = space.positions() - last * block;
    let axis = space.insert_parts(last + 1);
    let inner = space.inner().start;
    space.shape[inner] = block;
    for member in &mut space.members {
        member.strides[axis] = member.strides[inner] * block as isize;
    }
    space.add_scratch(driver.gpu, (Partials, driver.held()), space.outer())?;
    space.add_scratch(driver.gpu, (Total, driver.held()), space.outer())?;

    let leading = space.clone().slice(axis, 0..last);
    reduce::totals(
        driver,
        leading.with_roles(&[(Input, Input), (Partials, Total)]),
        Start::Nothing,
    )?;
    let mut carries = leading.with_roles(&[(Partials, Input), (Total, Running)]);
    // The result up to the end of one block comes before the next.
    carries.members[1].advance(axis, 1);
    scan_lines(driver, carries.along(axis))?;

    let blocks = space.with_roles(&[(Input, Input), (Running, Running), (Total, Total)]);
    scan_blocks(driver, blocks.clone().slice(axis, 0..1), Start::Nothing)?;
    if last > 1 {
        scan_blocks(driver, blocks.clone().slice(axis, 1..last), Start::Carried)?;
    }
    scan_blocks(
        driver,
        blocks.slice(axis, last..last + 1).slice(inner, 0..last_len),
        Start::Carried,
    )
}

/// Scans lines that are no longer than a block.
fn scan_blocks(driver: Driver<'_>, space: Space, start: Start) -> Outcome {
    space.pieces(driver.gpu, Cuts::Never).try_for_each(|piece| {
        let (along, lines, positions) =
            (piece.runs_along_lines(), piece.lines(), piece.positions());
        let team = Team::new(driver, along, [lines, positions], run_len(along));
        let mut pass = lines::pass(driver, Program::Scan, &piece, start);
        team.describe(&mut pass);
        pass.argument("run_len", positions.div_ceil(team.rows));
        pass.start(lines.div_ceil(team.columns), |shader| {
            lines::define(shader, driver, &piece, lines::input_dtype(&piece));
            team::define(shader, 1);
            include(shader, include_str!("scan.wgsl"));
        })
    })
}

fn run_len(along: bool) -> usize {
    if along { RUN_ALONG } else { RUN_ACROSS }
}
