//! Arrays over common axes, as a method's shader sees them.
//!
//! The axes form three groups. The *outer* ones number independent *lines*, and the *inner* ones the
//! *positions* along a line, both in row-major order. A shader steps along *extra* ones by itself.

use std::fmt;
use std::iter::zip;
use std::ops::Range;

use super::Outcome;
use crate::gpu::{Buffer, Gpu, Refusal};
use crate::layout::{self, Dims};
use crate::{ArrayRef, DType};

#[derive(Clone)]
pub(super) struct Space {
    pub shape: Dims<usize>,
    /// Where this starts in the space from which it was sliced.
    pub origin: Dims<usize>,
    /// The numbers of outer and of inner axes. Neither is zero.
    pub ranks: [usize; 2],
    pub members: Vec<Member>,
}

/// One array of a space. Its stride is zero along the axes that it lacks.
#[derive(Clone)]
pub(super) struct Member {
    pub role: Role,
    pub buffer: Buffer,
    pub dtype: DType,
    /// Whether its elements are partial results, which must not be rounded to the loop's dtype.
    pub is_partial: bool,
    pub offset: usize,
    pub strides: Dims<isize>,
}

/// What a member is for. It prints as its name in a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    Input,
    /// Zero where the input takes no part.
    Mask,
    /// For each line, the first position that takes part and the one past the last, a word each.
    Bounds,
    /// One result for each line, which may also be what the line starts from.
    Total,
    /// Zero where nothing went into a total.
    Presence,
    /// One result for each position.
    Running,
    /// What is on its way from one pass to another, and has a different role in each.
    Partials,
    /// The indices for this axis of a scatter's target.
    Index(usize),
    Target,
    /// One word, which is set if an index is out of range.
    Verdict,
}

impl Space {
    pub fn new(outer: &[usize], inner: &[usize], extra: &[usize]) -> Space {
        let shape: Dims<usize> = outer.iter().chain(inner).chain(extra).copied().collect();
        let origin = Dims::from_elem(0, shape.len());
        Space { shape, origin, ranks: [outer.len(), inner.len()], members: Vec::new() }
    }

    pub fn outer(&self) -> Range<usize> {
        0..self.ranks[0]
    }

    pub fn inner(&self) -> Range<usize> {
        self.ranks[0]..self.ranks[0] + self.ranks[1]
    }

    pub fn extra(&self) -> Range<usize> {
        self.inner().end..self.shape.len()
    }

    pub fn lines(&self) -> usize {
        self.shape[self.outer()].iter().product()
    }

    pub fn positions(&self) -> usize {
        self.shape[self.inner()].iter().product()
    }

    pub fn member(&self, role: Role) -> Option<&Member> {
        self.members.iter().find(|member| member.role == role)
    }

    pub fn has(&self, role: Role) -> bool {
        self.member(role).is_some()
    }

    /// The elements of its buffer from the lowest that `member` reaches to the highest.
    pub fn span(&self, member: &Member) -> Range<usize> {
        layout::span(member.offset, zip(self.shape.iter().copied(), member.strides.iter().copied()))
    }

    /// Adds `array`, whose axes lie along `axes`. Any that it has beyond those stay at index 0.
    pub fn add(
        &mut self,
        role: Role,
        array: &ArrayRef,
        axes: impl IntoIterator<Item = usize>,
    ) -> Outcome {
        let buffer = array.memory.buffer().ok_or(Refusal::Unsupported("an array is elsewhere"))?;
        let mut strides = Dims::from_elem(0, self.shape.len());
        for (axis, (len, stride)) in zip(axes, array.layout.axes()) {
            strides[axis] = if len == 1 { 0 } else { stride };
        }
        let (buffer, dtype, offset) = (buffer.clone(), array.dtype, array.layout.offset);
        self.members.push(Member { role, buffer, dtype, is_partial: false, offset, strides });
        Ok(())
    }

    /// Adds a new array without gaps along `axes`, the outermost first. It holds anything.
    pub fn add_scratch(
        &mut self,
        gpu: &Gpu,
        (role, dtype): (Role, DType),
        axes: impl DoubleEndedIterator<Item = usize>,
    ) -> Outcome<Buffer> {
        let (mut strides, mut len) = (Dims::from_elem(0, self.shape.len()), 1);
        for axis in axes.rev().filter(|&axis| self.shape[axis] > 1) {
            strides[axis] = len as isize;
            len *= self.shape[axis];
        }
        let buffer = gpu.allocate(len.saturating_mul(dtype.size()), false)?;
        let member =
            Member { role, buffer: buffer.clone(), dtype, is_partial: true, offset: 0, strides };
        self.members.push(member);
        Ok(buffer)
    }

    /// The same axes with only those members that have the first role of a pair, now in the second.
    pub fn with_roles(&self, pairs: &[(Role, Role)]) -> Space {
        let recast = |&(old, role)| Some(Member { role, ..self.member(old)?.clone() });
        let members = pairs.iter().filter_map(recast).collect();
        Space { shape: self.shape.clone(), origin: self.origin.clone(), members, ..*self }
    }

    pub fn slice(mut self, axis: usize, range: Range<usize>) -> Space {
        self.shape[axis] = range.len();
        self.origin[axis] += range.start;
        self.members.iter_mut().for_each(|member| member.advance(axis, range.start));
        self
    }

    /// Makes the axis `inner` the only inner one, and keeps the other outer ones. The rest stay at
    /// index 0.
    pub fn along(mut self, inner: usize) -> Space {
        let axes: Dims<usize> = self.outer().filter(|&axis| axis != inner).chain([inner]).collect();
        self.shape = axes.iter().map(|&axis| self.shape[axis]).collect();
        self.origin = Dims::from_elem(0, axes.len());
        self.ranks = [axes.len() - 1, 1];
        for member in &mut self.members {
            member.strides = axes.iter().map(|&axis| member.strides[axis]).collect();
        }
        self
    }

    /// Appends an extra axis that no member has yet, and returns it.
    pub fn push_extra(&mut self, len: usize) -> usize {
        self.insert_axis(self.shape.len(), len)
    }

    /// Adds an outer axis that numbers parts of the lines, and returns it. No member has it yet.
    pub fn insert_parts(&mut self, len: usize) -> usize {
        // Neighbouring lines stay neighbours in memory.
        let axis = if self.runs_along_lines() { self.ranks[0] } else { 0 };
        self.ranks[0] += 1;
        self.insert_axis(axis, len)
    }

    /// Whether the input's elements lie closer together along a line than from one line to the next.
    pub fn runs_along_lines(&self) -> bool {
        let closest = |axes: Range<usize>| {
            let axis = axes.rev().find(|&axis| self.shape[axis] > 1)?;
            Some(self.member(Role::Input)?.strides[axis].unsigned_abs())
        };
        match (closest(self.outer()), closest(self.inner())) {
            (Some(across), Some(along)) => along < across || across == 0,
            (across, _) => across.is_none(),
        }
    }

    fn insert_axis(&mut self, axis: usize, len: usize) -> usize {
        self.shape.insert(axis, len);
        self.origin.insert(axis, 0);
        self.members.iter_mut().for_each(|member| member.strides.insert(axis, 0));
        axis
    }
}

impl Member {
    /// Makes it start `count` steps further along `axis`.
    pub fn advance(&mut self, axis: usize, count: usize) {
        self.offset = self.offset.wrapping_add_signed(count as isize * self.strides[axis]);
    }
}

impl Role {
    pub fn is_written(self) -> bool {
        matches!(self, Role::Total | Role::Presence | Role::Running | Role::Target | Role::Verdict)
    }
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Role::Index(axis) => write!(formatter, "index{axis}"),
            other => formatter.write_str(&format!("{other:?}").to_lowercase()),
        }
    }
}
