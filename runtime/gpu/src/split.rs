//! Cuts a pass into pieces that a device can bind, and that keep a dispatch short.

use std::ops::Range;

use ufunc_plan::job::{Failure, Operand, Source};
use ufunc_plan::{DType, Dims};

use crate::Outcome;
use crate::buffer::GRANULE;
use crate::pass::Pass;
use crate::recorder::Recorder;

/// The most elements in one dispatch. Indices stay below 2^31, even those of surplus workgroups.
pub(crate) const MAX_ELEMENTS: usize = 1 << 30;

/// Cuts at multiples of this keep chunks aligned.
pub(crate) const ALIGNMENT: usize = 16;

/// How a pass may be cut.
#[derive(Clone, Copy)]
pub(crate) enum Cuts {
    Anywhere,
    /// Only between lines, and into pieces of at most this many.
    BetweenLines(usize),
    /// Anywhere, but so that lines stay in row-major order, and a piece has at most this many.
    InOrder(usize),
}

impl Recorder<'_> {
    /// Calls `run` on each piece of `pass`, in order.
    #[inline]
    pub fn split<'p>(
        &mut self,
        pass: &Pass<'p>,
        cuts: Cuts,
        run: &mut impl FnMut(&mut Self, &Pass<'p>) -> Outcome,
    ) -> Outcome {
        let Some(axis) = self.axis_to_cut(pass, cuts)? else { return run(self, pass) };
        halves(pass.shape[axis])
            .into_iter()
            .try_for_each(|half| self.split(&pass.slice(axis, half), cuts, run))
    }

    /// Whether cuts between lines are enough to bind `pass`, and leave pieces of a fair size.
    pub fn binds_lines(&self, pass: &Pass<'_>) -> bool {
        let mut line = pass.shape.clone();
        line[..pass.outer].fill(1);
        let has_short_lines =
            |operand: &Operand| operand.span(&line).len() <= self.half_binding(operand);
        let binds = |operand| self.binds(operand, &pass.shape) || has_short_lines(operand);
        pass.positions() <= MAX_ELEMENTS && pass.operands.iter().all(|(_, operand)| binds(operand))
    }

    /// How many positions of lines with one axis make a pass for which [`Self::binds_lines`] holds.
    pub fn bindable_positions(&self, pass: &Pass<'_>) -> usize {
        let operands =
            pass.operands.iter().filter(|(_, operand)| !self.binds(operand, &pass.shape));
        let steps = operands.map(|(_, operand)| {
            self.half_binding(operand).checked_div(operand.strides[pass.outer].unsigned_abs())
        });
        steps.flatten().fold(MAX_ELEMENTS, usize::min).max(1)
    }

    /// The elements of `operand` in half a binding.
    pub fn half_binding(&self, operand: &Operand) -> usize {
        let bytes = (self.memory.max_size / 2 - GRANULE) as usize;
        if operand.slot().is_some() { bytes / operand.dtype.size() } else { MAX_ELEMENTS }
    }

    #[inline]
    pub fn binds(&self, operand: &Operand, shape: &[usize]) -> bool {
        match operand.source {
            Source::Memory(slot) => {
                self.memory.window(slot, operand.dtype, || operand.span(shape)).is_some()
            }
            // A shader adds an offset of 32 bits to the counter.
            Source::Counter(_) if matches!(operand.dtype, DType::I64 | DType::U64) => {
                u32::try_from(operand.span(shape).len()).is_ok()
            }
            _ => true,
        }
    }

    #[inline]
    fn axis_to_cut(&self, pass: &Pass<'_>, cuts: Cuts) -> Outcome<Option<usize>> {
        let (shape, all) = (&pass.shape, 0..pass.shape.len());
        if let Some((_, operand)) =
            pass.operands.iter().find(|(_, operand)| !self.binds(operand, shape))
        {
            let axes = if let Cuts::BetweenLines(_) = cuts { 0..pass.outer } else { all };
            let reach = |&axis: &usize| (shape[axis] - 1) * operand.strides[axis].unsigned_abs();
            return match (axes.max_by_key(reach).filter(|axis| reach(axis) > 0), cuts) {
                (None, _) => {
                    Err(Failure::Unsupported("it cannot bind elements that lie so far apart"))
                }
                (Some(axis), Cuts::InOrder(_)) if axis < pass.outer => {
                    Ok(first_long(shape, 0..pass.outer))
                }
                (axis, _) => Ok(axis),
            };
        }
        Ok(match cuts {
            Cuts::BetweenLines(most) | Cuts::InOrder(most) if pass.lines() > most => {
                first_long(shape, 0..pass.outer)
            }
            Cuts::Anywhere | Cuts::InOrder(_) if pass.lines() * pass.positions() > MAX_ELEMENTS => {
                first_long(shape, all)
            }
            _ => None,
        })
    }
}

pub(crate) fn first_long(shape: &Dims<usize>, mut axes: Range<usize>) -> Option<usize> {
    axes.find(|&axis| shape[axis] > 1)
}

/// The two halves of an axis of at least two elements.
pub(crate) fn halves(len: usize) -> [Range<usize>; 2] {
    let half = len / 2;
    let at = if half > ALIGNMENT { half.next_multiple_of(ALIGNMENT) } else { half };
    [0..at, at..len]
}
