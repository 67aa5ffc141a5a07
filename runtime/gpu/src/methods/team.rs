//! How the invocations of a workgroup share lines.
//!
//! They sit in *columns*, one for each line, and *rows*, which divide a line's positions among them.
//! Neighbouring invocations take elements that are neighbours in memory.

use super::Driver;
use super::pass::Pass;
use super::source::include;
use crate::gpu::elementwise::list;
use crate::gpu::shader::Shader;

/// The most bytes of partial results that an invocation holds side by side.
pub(super) const MAX_ITEM_BYTES: usize = 32;

/// The most workgroup memory that an invocation takes: an item, and a word for its presence.
pub(super) const MAX_SEAT_BYTES: usize = MAX_ITEM_BYTES + 4;

/// So many invocations that read side by side fill whole cache lines, along a line and across lines.
const MIN_ROWS: usize = 8;
const MIN_COLUMNS: usize = 32;

#[derive(Clone, Copy)]
pub(super) struct Team {
    /// Whether neighbouring invocations share a column, rather than a row.
    along: bool,
    /// Both are powers of two, and their product is the size of a workgroup.
    pub rows: usize,
    pub columns: usize,
}

impl Team {
    /// A team in which an invocation takes about `share` positions of a line, if that can be.
    pub fn new(
        driver: Driver<'_>,
        along: bool,
        [lines, positions]: [usize; 2],
        share: usize,
    ) -> Team {
        let (size, useful) = (driver.workgroup_size(), positions.next_power_of_two());
        let wanted = positions.div_ceil(share).next_power_of_two();
        let rows = if along { wanted.max(MIN_ROWS) } else { wanted.min(size / MIN_COLUMNS) };
        let rows = rows.max(size / lines.next_power_of_two()).min(useful).clamp(1, size);
        Team { along, rows, columns: size / rows }
    }

    /// Passes the arguments that `team.wgsl` reads.
    pub fn describe(self, pass: &mut Pass<'_>) {
        let neighbours = if self.along { self.rows } else { self.columns };
        pass.argument("rows", self.rows)
            .argument("columns", self.columns)
            .argument("is_along", self.along.into())
            .argument("seat_shift", neighbours.ilog2() as usize);
    }
}

/// Defines `Item`, the partial results of `width` lines, and includes `team.wgsl`.
pub(super) fn define(shader: &mut Shader, width: usize) {
    let combined = list((0..width).map(|lane| format!("combine(a[{lane}], b[{lane}])")));
    shader.line(format!("alias Item = array<Held, {width}>;"));
    shader.line(format!("fn join(a: Item, b: Item) -> Item {{ return Item({combined}); }}"));
    include(shader, include_str!("team.wgsl"));
}
