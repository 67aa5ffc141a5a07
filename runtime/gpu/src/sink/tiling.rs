//! How a workgroup shares out a *tile*: the lines, of at most one block each, that it reduces.
//!
//! The bits of an invocation's number say which line it works on, which group of that line's columns, and
//! which group of rows. It takes several columns only if it takes all their rows, so what it gathers is a
//! subtree. Neighbouring invocations take elements that are neighbours in memory.

use std::ops::Range;

use ufunc_plan::association::{BLOCK, LANES};
use ufunc_plan::job::Operand;

use super::{VECTOR_BYTES, max_steps};
use crate::Gpu;
use crate::pass::{Pass, Role, core_len};
use crate::shader::Dialect;
use crate::shader::access::raw_words;
use crate::stage::{Lanes, Program, Stage};

/// How many loads an invocation has in flight together.
const LOADS_AT_ONCE: usize = 4;

/// Twice as many pay for a long line whose `combine` is a few operations. They would slow a plain sum, and
/// the compilation of anything costlier.
const LONG_LINE: usize = 1 << 12;
const COSTS_OF_EXTREMES: Range<u32> = 4..16;

/// How many bytes of a short line one invocation loads, from neighbouring columns or from two rows.
const NEAR_BYTES: usize = 64;

/// One invocation takes a contiguous line of up to this length, for which merging would cost more.
const SHORT_LINE: usize = 16;

/// How many loads it makes in all. Fewer would not pay for the merging, and more need a deeper stack.
const USUAL_LOADS: usize = 32;
const MAX_LOADS: usize = 64;

/// The same for a segment. This many keep the segments that need passes of their own rare.
const MAX_SEGMENT_LOADS: usize = 1024;

/// So many workgroups occupy the largest device to the end.
const ENOUGH_WORKGROUPS: usize = 2048;

/// So many invocations that read neighbouring lines fill whole cache lines.
const MIN_LINES: usize = 32;

/// The most bytes of states that an invocation holds side by side.
const MAX_LANE_BYTES: usize = 32;

/// A pass below this size is not worth a shader of its own.
const WORTH_TUNING: usize = 1 << 12;

/// What each line of a pass takes.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    /// Numbers of positions.
    pub usual: usize,
    pub longest: usize,
    /// How many of a block's columns.
    pub columns: usize,
}

impl Extent {
    pub fn whole(len: usize) -> Extent {
        Extent { usual: len, longest: len, columns: LANES }
    }
}

/// What the lanes of one load are.
#[derive(Clone, Copy, PartialEq)]
enum Direction {
    /// Neighbouring lines.
    Across,
    /// Neighbouring columns, which stay apart until all rows are combined.
    Along,
    /// The same where a load has all rows or the order is free, so that they can be combined at once.
    Folded,
}

/// All counts are powers of two.
#[derive(Clone, Copy)]
pub(super) struct Tiling {
    extent: Extent,
    direction: Direction,
    /// Whether lines have two rows, which each load combines, so that they count as one.
    has_two_rows: bool,
    lanes: usize,
    loads_at_once: usize,
    /// The loads that cover a row, and the rows, of the longest line.
    row_loads: usize,
    rows: usize,
    /// How many invocations share a line, out of how many.
    sharers: usize,
    workgroup_size: usize,
    /// Whether the workgroup's memory holds a partial result for each invocation.
    can_share: bool,
    /// Whether one invocation takes a whole line in one go.
    is_short: bool,
    /// The most loads that an invocation should make.
    max_loads: usize,
    is_unrolled: bool,
}

impl Tiling {
    pub fn new(gpu: &Gpu, pass: &Pass<'_>, extent: Extent) -> Tiling {
        let (size, is_cut) = (gpu.workgroup_size(), pass.has(Role::Bounds));
        let is_exact = || pass.accumulators.iter().all(|one| one.is_exact());
        let direction = match pass.runs_along_lines() {
            false => Direction::Across,
            true if extent.longest <= LANES || is_exact() => Direction::Folded,
            true => Direction::Along,
        };
        let state_bytes = state_bytes(pass);
        let room = (gpu.workgroup_memory() / size).saturating_sub(4);
        let elements = pass.lines().saturating_mul(extent.usual) / (LANES / extent.columns);
        let (is_small, copies) =
            (elements < WORTH_TUNING, gpu.dialect.copies(pass.cost(&gpu.dialect)));

        let mut lanes =
            if is_small { 1 } else { vector_lanes(pass, direction).min((copies / 2).max(1)) };
        if direction != Direction::Folded {
            lanes = lanes.min(1 << (MAX_LANE_BYTES.min(room) / state_bytes).max(1).ilog2());
        }
        if direction != Direction::Across {
            lanes = if LANES / lanes > size { 1 } else { lanes.min(extent.columns) };
        }
        let has_two_rows =
            direction == Direction::Along && lanes > 1 && extent.longest <= 2 * LANES;
        let folds = direction == Direction::Along && (lanes == 1 || has_two_rows);
        let direction = if folds { Direction::Folded } else { direction };
        let rows_at_once = 1 + usize::from(has_two_rows);
        let [width, step] = if direction == Direction::Across { [lanes, 1] } else { [1, lanes] };
        let mut loads_at_once = if is_small && gpu.dialect.software {
            1
        } else {
            loads_in_flight(pass, extent, &gpu.dialect).min(copies / lanes) / rows_at_once
        };
        let row_loads = (if is_cut { LANES } else { extent.longest.next_power_of_two() })
            .min(extent.columns)
            / step;
        let rows = extent.longest.div_ceil(rows_at_once * LANES).next_power_of_two();
        let loads =
            if is_cut { extent.usual.next_power_of_two().min(BLOCK) } else { row_loads * rows };

        let most = if direction == Direction::Folded { SHORT_LINE } else { 2 * loads_at_once };
        let fits = rows_at_once * lanes * loads <= most.min(copies);
        let is_short = !is_small && !is_cut && rows == 1 && (loads <= loads_at_once || fits);
        if is_short {
            loads_at_once = loads;
        }
        // A small pass takes as long as one invocation does, so it is spread more thinly.
        let share =
            (elements / lanes / (ENOUGH_WORKGROUPS * size)).clamp(LOADS_AT_ONCE, USUAL_LOADS);
        let wanted = (loads >> share.ilog2()).max(1);
        let near_loads = (NEAR_BYTES / (lanes * widest_input(pass, pass.last_axis()).unwrap_or(4)))
            .clamp(1, SHORT_LINE);
        let wanted = match direction {
            Direction::Across => {
                let neighbours = (pass.shape[pass.outer - 1] / lanes).next_power_of_two();
                wanted.min(size / neighbours.min(MIN_LINES))
            }
            Direction::Along => wanted.max(row_loads),
            // An invocation's columns lie close together, or it would use too little of each cache line.
            Direction::Folded => wanted.max(row_loads.min(loads) * rows_at_once / near_loads),
        };
        let can_share = state_bytes <= room;
        let sharers =
            wanted.max(size / (pass.lines() / width).next_power_of_two()).clamp(1, size.min(loads));
        let sharers = if can_share && !is_short { sharers } else { 1 };
        let max_loads =
            if is_cut { MAX_SEGMENT_LOADS.min(max_steps(gpu, pass)) } else { MAX_LOADS };
        let is_unrolled = !gpu.dialect.software && !is_cut && copies >= 2 * LOADS_AT_ONCE * lanes;
        Tiling {
            extent,
            direction,
            has_two_rows,
            lanes,
            loads_at_once,
            row_loads,
            rows,
            sharers,
            workgroup_size: size,
            can_share,
            is_short,
            max_loads,
            is_unrolled,
        }
    }

    /// The lines that one load reaches, and so those that one invocation works on.
    fn width(&self) -> usize {
        if self.direction == Direction::Across { self.lanes } else { 1 }
    }

    /// The number of lines in a tile.
    pub fn lines(&self) -> usize {
        self.workgroup_size / self.sharers * self.width()
    }

    /// The same with `lines` in a tile, if that suits it.
    pub fn with_lines(self, lines: usize) -> Option<Tiling> {
        let sharers = self.workgroup_size / lines;
        let suits =
            self.direction != Direction::Across && self.can_share && sharers >= self.sharers;
        let tiling = Tiling { sharers, is_short: self.is_short && sharers == 1, ..self };
        (suits && tiling.loads() <= self.max_loads).then_some(tiling)
    }

    /// How many loads an invocation makes for the longest line.
    fn loads(&self) -> usize {
        (self.row_loads * self.rows / self.sharers).max(1)
    }

    /// The length of the longest segment that a workgroup should take.
    pub fn longest_segment(&self) -> usize {
        (self.sharers * self.max_loads).min(BLOCK)
    }

    /// The bytes of workgroup memory that its stage takes.
    pub fn memory(&self, pass: &Pass<'_>) -> usize {
        self.workgroup_size * (self.lanes * state_bytes(pass) + 4)
    }

    /// Into how many groups of columns, each with workgroups of its own, the lines should be cut.
    pub fn column_groups_wanted(&self, pass: &Pass<'_>) -> usize {
        let for_occupancy = (ENOUGH_WORKGROUPS / pass.lines().div_ceil(self.lines()))
            .min(self.loads() / USUAL_LOADS);
        let groups = for_occupancy.max(self.loads() / self.max_loads).clamp(1, self.row_loads);
        if self.rows > 1 { 1 << groups.ilog2() } else { 1 }
    }

    pub fn stage<'a>(&self, pass: &'a Pass<'a>) -> Stage<'a> {
        let Tiling { direction, lanes, loads_at_once, sharers, .. } = *self;
        let mut stage = Stage::new(pass, Program::Tree, pass.lines().div_ceil(self.lines()));
        stage.len = pass.lines() * self.extent.usual / (LANES / self.extent.columns);
        let axis = if direction == Direction::Across { pass.outer - 1 } else { pass.last_axis() };
        stage.lanes = Lanes { count: lanes, axis, are_ragged: false };

        let depth = (self.loads().max(self.max_loads) / loads_at_once).ilog2() as usize;
        stage.constants.extend([
            ("WIDTH", self.width()),
            ("STEP", lanes / self.width()),
            ("STATES", if direction == Direction::Folded { 1 } else { lanes }),
            ("FOLDS_FIRST", (direction == Direction::Folded && lanes > 1).into()),
            ("FOLDS_LAST", (direction == Direction::Along).into()),
            ("TWO_ROWS", self.has_two_rows.into()),
            ("LOADS", loads_at_once),
            ("DEPTH", if self.is_short { 0 } else { depth }),
            ("SHARES", (self.can_share && !self.is_short).into()),
            ("UNROLLS", self.is_unrolled.into()),
            ("ROW_LEN", LANES),
        ]);

        let column_groups = sharers.min(self.row_loads);
        let [line_bits, column_bits, row_bits] =
            [self.workgroup_size / sharers, column_groups, sharers / column_groups]
                .map(|count| count.ilog2() as usize);
        let [line_shift, column_shift, row_shift] = match direction {
            Direction::Across => [0, line_bits, line_bits + column_bits],
            _ => [column_bits + row_bits, 0, column_bits],
        };
        stage.arguments.extend([
            ("part_len", BLOCK),
            ("columns", self.extent.columns),
            ("line_bits", line_bits),
            ("line_shift", line_shift),
            ("column_bits", column_bits),
            ("column_shift", column_shift),
            ("row_bits", row_bits),
            ("row_shift", row_shift),
        ]);
        stage
    }
}

/// The size of a state in a struct, where each member is aligned for the largest.
fn state_bytes(pass: &Pass<'_>) -> usize {
    let sizes = pass.state().map(|dtype| 4 * raw_words(dtype));
    let end = sizes.clone().fold(0_usize, |end, size| end.next_multiple_of(size) + size);
    end.next_multiple_of(sizes.max().unwrap_or(4))
}

/// How many loads an invocation has in flight together.
fn loads_in_flight(pass: &Pass<'_>, extent: Extent, dialect: &Dialect) -> usize {
    let is_plain = pass.map.is_none_or(|map| map.function.is_identity());
    let pays = is_plain
        && extent.usual >= LONG_LINE
        && !dialect.compiles_slowly()
        && COSTS_OF_EXTREMES.contains(&pass.cost(dialect));
    LOADS_AT_ONCE << u32::from(pays)
}

fn moving_inputs<'a>(pass: &'a Pass<'_>, axis: usize) -> impl Iterator<Item = &'a Operand> {
    pass.with_role(Role::Input)
        .filter(move |input| input.slot().is_some() && input.strides[axis] != 0)
}

/// The size of the widest element in memory that differs along `axis`.
fn widest_input(pass: &Pass<'_>, axis: usize) -> Option<usize> {
    moving_inputs(pass, axis).map(|input| input.dtype.size()).max()
}

/// How many lanes fill a vector of the widest input. All are present or none is.
fn vector_lanes(pass: &Pass<'_>, direction: Direction) -> usize {
    let axis = if direction == Direction::Across { pass.outer - 1 } else { pass.last_axis() };
    let mut bounds = pass.with_role(Role::Bounds).chain(pass.with_role(Role::Origin));
    let share_bounds = match direction {
        Direction::Across => bounds.all(|bounds| bounds.strides[axis] == 0),
        _ => !pass.has(Role::Bounds),
    };
    let widest = widest_input(pass, axis);
    let is_contiguous =
        moving_inputs(pass, axis).any(|input| input.strides[axis] == core_len(input) as isize);
    if pass.skips() || !share_bounds || (widest.is_some() && !is_contiguous) {
        return 1;
    }
    (VECTOR_BYTES / widest.unwrap_or(4)).min(1 << pass.shape[axis].trailing_zeros())
}
