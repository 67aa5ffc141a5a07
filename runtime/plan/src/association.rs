//! The one order in which every device combines the elements of a line.
//!
//! It depends only on the line's length. Below, `a + b` stands for the combining function, whose left
//! operand always comes from the lower positions. An absent operand, past the end of the line or left
//! out by a mask, gives way to the other one without a call.
//!
//! # Reductions
//!
//! To combine a list *pairwise* is to replace it with `[x0 + x1, x2 + x3, …]` until one value is left.
//!
//! 1. Cut the line into blocks of [`BLOCK`] positions.
//! 2. Write a block in rows of [`LANES`]. Combine each column pairwise, and then the columns' totals.
//! 3. If there are several blocks, their totals are a new line.
//!
//! Rows combine as vectors, and 16 invocations load one row whole. Any aligned power of two of rows, or
//! of columns, is a subtree, so a device may share out a block as it likes. The results for equal
//! groups of rows, one after another, are a line whose total is the block's.
//!
//! # Scans
//!
//! [`RUN`] consecutive positions are a group, `RUN` such groups are a group of the next level, and so
//! on. A group's *total* is the left fold of its members' totals. The *carry* into a member is
//! `carry into its group + left fold of the totals of the members before it`. The result at a position
//! is `carry into its group + left fold of the group's elements up to and including it`.
//!
//! So any group can be scanned from one carry, and a line of up to `RUN` elements is a left fold.
//!
//! # Where the order is free
//!
//! A function that is not reorderable is always folded from the left. One whose state is all integers
//! and bools is exact, so a device may take any order.

/// The positions in a row of a reduction's block.
pub const LANES: usize = ufunc_kernel::table::ROW_LEN;

/// The positions in a reduction's block.
pub const BLOCK: usize = ufunc_kernel::table::MAX_ROWS * LANES;

/// The members of a scan's group.
pub const RUN: usize = 16;
