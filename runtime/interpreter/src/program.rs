//! A function as the interpreter runs it: a list of steps on columns.
//!
//! A *column* holds one value for each *lane*, that is, each element of a block. Lanes that a branch or
//! a jump leaves behind *wait* under a tag until control comes to where they go on. Calls compute the
//! waiting lanes too, which costs less than leaving them out; only assignments must spare them.

use ufunc_kernel::table::{Kernel, RawParam, Status};

/// An index into the list of columns. Once registers are assigned, it is the index of a register.
pub type Column = usize;

/// What a lane waits for. That of an active lane is 0.
pub type Tag = u8;

/// The tag of lanes that have their results.
pub const RETURNED: Tag = Tag::MAX;

pub struct Program {
    pub steps: Vec<Step>,
    /// The first of the steps that write the outputs, which every lane takes.
    pub epilogue: usize,
    /// The first registers are the kernel's operands. These are the sizes of their elements.
    pub ports: Vec<usize>,
    /// The other registers: the size of an element, and the bits of a constant.
    pub registers: Vec<(usize, Option<u64>)>,
    /// The lanes in a whole block.
    pub block: usize,
    /// The lanes of the next block that are prefetched before each call.
    pub prefetched: usize,
}

pub enum Step {
    Call(Call),
    /// If it `blends`, waiting lanes keep what they have. If it `takes`, nothing reads `from` again.
    Move {
        to: Column,
        from: Column,
        blends: bool,
        takes: bool,
    },
    /// A copy in which waiting lanes have the value of an active one. It keeps what they hold from a
    /// callee that might fail on it, never end, or take its slow path.
    Guard {
        to: Column,
        from: Column,
    },
    /// The first arm follows, up to `middle`, and then the second, up to `end`.
    If {
        condition: Column,
        tag: Tag,
        middle: usize,
        end: usize,
    },
    /// The body follows, up to a `Repeat` just before `end`. Lanes that break wait under `tag`, and those
    /// that continue under the next one. `live` are the columns that hold anything between two trips.
    Loop {
        tag: Tag,
        end: usize,
        continues: bool,
        live: Vec<Column>,
    },
    Repeat,
    /// The active lanes start to wait.
    Leave(Tag),
    Fail(Status),
    /// Writes an output, in the order that the lanes had at the start.
    Store {
        to: Column,
        from: Column,
    },
    /// What is left of a step that was not needed.
    Skip,
}

pub struct Call {
    pub kernel: Kernel,
    pub data: *const (),
    pub params: Vec<RawParam>,
    /// The inputs, then the outputs.
    pub operands: Vec<Column>,
    /// Whether it only puts one value in another form, for the last of its operands.
    pub is_conversion: bool,
}

impl Step {
    /// Every column that it reads or writes.
    pub fn columns(&mut self) -> Vec<&mut Column> {
        match self {
            Step::Call(call) => call.operands.iter_mut().collect(),
            Step::Move { to, from, .. } | Step::Guard { to, from } | Step::Store { to, from } => {
                vec![to, from]
            }
            Step::If { condition, .. } => vec![condition],
            Step::Loop { live, .. } => live.iter_mut().collect(),
            Step::Repeat | Step::Leave(_) | Step::Fail(_) | Step::Skip => Vec::new(),
        }
    }
}

/// What a column is, and the steps between which it must keep its values.
#[derive(Clone, Copy)]
pub struct Usage {
    pub kind: Kind,
    pub size: usize,
    pub first: usize,
    pub last: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// An operand of the kernel.
    Port,
    Constant(u64),
    /// One step writes it.
    Temporary,
    Variable,
    /// A variable that lanes still need after they have returned.
    Result,
}
