//! Cuts a space into pieces that a device can bind, and that keep an invocation's work short.

use std::iter::from_fn;

use super::space::{Member, Space};
use crate::gpu::Gpu;

/// Lines and positions stay below 2^31, even those of surplus invocations.
const MAX_ELEMENTS: usize = 1 << 30;

/// Cuts at multiples of this keep vectors aligned.
const ALIGNMENT: usize = 16;

/// How lines may be cut.
#[derive(Clone, Copy)]
pub(super) enum Cuts {
    Anywhere,
    /// Not at all. None is longer than [`Space::bindable_positions`].
    Never,
    /// Into runs of consecutive positions, of at most this many.
    InOrder(usize),
}

impl Space {
    /// The pieces, among which the start of a line comes before the rest of it.
    pub fn pieces(self, gpu: &Gpu, cuts: Cuts) -> impl Iterator<Item = Space> {
        let (mut first, mut later) = (Some(self), Vec::new());
        from_fn(move || {
            let mut piece = first.take().or_else(|| later.pop())?;
            while let Some(axis) = piece.axis_to_cut(gpu, cuts) {
                let (len, half) = (piece.shape[axis], piece.shape[axis] / 2);
                let at = if half > ALIGNMENT { half.next_multiple_of(ALIGNMENT) } else { half };
                later.push(piece.clone().slice(axis, at..len));
                piece = piece.slice(axis, 0..at);
            }
            Some(piece)
        })
    }

    /// Whether an earlier piece had the start of these lines.
    pub fn continues(&self) -> bool {
        self.origin[self.inner()].iter().any(|&start| start != 0)
    }

    /// Whether some line would be in several pieces.
    pub fn has_cut_lines(&self, gpu: &Gpu, cuts: Cuts) -> bool {
        self.clone().pieces(gpu, cuts).any(|piece| piece.continues())
    }

    /// How many steps along the only inner axis take no more than half of a binding; at least 1.
    pub fn bindable_positions(&self, gpu: &Gpu) -> usize {
        let step = |member: &Member| {
            member.strides[self.inner().start].unsigned_abs() * member.dtype.size()
        };
        let longest = self.members.iter().map(step).max().unwrap_or(0).max(1);
        (gpu.max_span() as usize / 2 / longest).clamp(1, MAX_ELEMENTS)
    }

    fn axis_to_cut(&self, gpu: &Gpu, cuts: Cuts) -> Option<usize> {
        let max_span = gpu.max_span() as usize;
        let first_long = |axes: std::ops::Range<usize>| { axes }.find(|&axis| self.shape[axis] > 1);
        let exceeds = |member: &&Member| self.span(member).len() * member.dtype.size() > max_span;
        if let Some(member) = self.members.iter().find(exceeds) {
            let axes = if let Cuts::Never = cuts { self.outer() } else { 0..self.shape.len() };
            let reach =
                |&axis: &usize| (self.shape[axis] - 1) * member.strides[axis].unsigned_abs();
            let axis = axes.max_by_key(reach)?;
            let keeps_order = matches!(cuts, Cuts::InOrder(_)) && self.inner().contains(&axis);
            return if keeps_order { first_long(self.inner()) } else { Some(axis) };
        }
        // Under this limit the partial results of a broadcast input fit a binding too.
        let max_len = MAX_ELEMENTS.min(max_span.saturating_mul(2));
        match cuts {
            _ if self.lines() > MAX_ELEMENTS => first_long(self.outer()),
            Cuts::Anywhere if self.lines() * self.positions() > max_len => {
                first_long(0..self.inner().end)
            }
            Cuts::InOrder(steps) if self.positions() > steps => first_long(self.inner()),
            _ => None,
        }
    }
}
