//! A pass with the program that runs it. A shader is one stage, or several in turn.

use smallvec::SmallVec;

use crate::pass::Pass;

/// A `.wgsl` file of a sink.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Program {
    Store,
    FoldAlone,
    FoldRelay,
    Tree,
    CheckIndices,
    OrderedScatter,
    AtomicScatter,
}

pub(crate) struct Stage<'a> {
    pub pass: &'a Pass<'a>,
    pub program: Program,
    pub lanes: Lanes,
    /// Numbers that are written into the program. It always has the same names, in the same order.
    pub constants: SmallVec<[(&'static str, usize); 6]>,
    /// Numbers that the program reads as `args.{name}`. Their names depend only on the constants.
    pub arguments: SmallVec<[(&'static str, usize); 8]>,
    pub workgroups: usize,
    /// About how many elements it visits.
    pub len: usize,
}

/// The consecutive elements that an invocation moves at once.
#[derive(Clone, Copy)]
pub(crate) struct Lanes {
    /// A power of two.
    pub count: usize,
    /// The last axis along a line, or the last that tells lines apart.
    pub axis: usize,
    /// Whether lanes can pass the end of that axis, and so need coordinates each. Those past the end of
    /// the line are *dead*.
    pub are_ragged: bool,
}

impl<'a> Stage<'a> {
    /// A stage with one lane, which visits every index of `pass`.
    #[inline]
    pub fn new(pass: &'a Pass<'a>, program: Program, workgroups: usize) -> Stage<'a> {
        let lanes = Lanes { count: 1, axis: pass.last_axis(), are_ragged: false };
        let (constants, arguments) = (SmallVec::new(), SmallVec::new());
        let len = pass.lines().saturating_mul(pass.positions());
        Stage { pass, program, lanes, constants, arguments, workgroups, len }
    }

    pub fn constant(&self, name: &str) -> Option<usize> {
        self.constants.iter().find(|(known, _)| *known == name).map(|&(_, value)| value)
    }
}
