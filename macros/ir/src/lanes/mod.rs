//! The form in which a function with loops, or with lookups in small tables, is vectorised.
//!
//! LLVM vectorises only innermost loops. So this form takes a batch of elements, its lanes, through
//! each trip of a loop together, and between two jumps it is one branch-free loop over the lanes. A
//! loop ends when no lane is left in it.
//!
//! Nor does LLVM turn a lookup into a permutation of registers, so that too is a step of its own.
//!
//! A value is *uniform* if all lanes share it, as they do a parameter or the counter of a `for` over
//! one. Such a value is computed once, and a loop that only such values end needs no masks.

mod exits;
mod masking;
mod steps;
mod variables;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use masking::lanes_form;

use crate::{Constant, Operand, Slot, Statement, ValueId};

pub struct LanesForm {
    /// The function's arguments come first, then a `bool`: whether to compute the lane.
    pub slots: Vec<Slot>,
    /// The values that are not uniform.
    pub varying: BTreeSet<ValueId>,
    pub body: Vec<Step>,
    /// The function's results, then a `bool` that is set if the lane has none. All are varying.
    pub results: Vec<ValueId>,
}

pub enum Step {
    /// A branch-free statement on uniform values.
    Once(Statement),
    /// Branch-free statements, for each lane. Calls go to [`vector_form`](crate::vector_form)s.
    Each {
        statements: Vec<Statement>,
        /// Defines a uniform value: whether the operand holds in any lane.
        any: Option<(ValueId, Operand)>,
    },
    /// A call of another function in this form. Only this step reads its varying arguments.
    Call {
        results: Vec<ValueId>,
        callee: usize,
        arguments: Vec<Operand>,
    },
    /// Reads a [register table](Operand::register_table) at a varying index, which only this step reads.
    /// An index out of range gives any element.
    Lookup {
        result: ValueId,
        table: Arc<[Constant]>,
        index: ValueId,
    },
    /// Defines a uniform value: whether any of these callees can defer.
    MayDefer(ValueId, Vec<usize>),
    Loop(Vec<Step>),
    /// The condition is uniform.
    BreakIf(Operand),
}

/// How a callee is called.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    /// For each lane, in its branch-free form.
    BranchFree,
    /// In this form, made for whichever arguments are uniform.
    Specialised,
    /// In this form, where only those that are [`Slot::is_always_uniform`] are.
    General,
}
