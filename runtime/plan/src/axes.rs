//! From operands' layouts to a job's axes: broadcasting, naming, ordering and merging.

use std::cmp::Reverse;
use std::iter::zip;

use ufunc_kernel::table::Definition;

use crate::error::{self, Error, Result};
use crate::layout::Axes;
use crate::{Dims, Job, Layout, MAX_DIMS};

/// The shape to which all of `shapes` broadcast.
#[inline]
pub fn broadcast<'a>(shapes: impl Iterator<Item = &'a [usize]> + Clone) -> Result<Dims<usize>> {
    let mut rest = shapes.clone();
    let mut common = Dims::from_slice(rest.next().unwrap_or_default());
    for shape in rest {
        while common.len() < shape.len() {
            common.insert(0, 1);
        }
        for (common, &len) in zip(common.iter_mut().rev(), shape.iter().rev()) {
            if *common == 1 {
                *common = len;
            } else if len != 1 && len != *common {
                return Err(error::broadcast(shapes.map(<[usize]>::to_vec).collect()));
            }
        }
    }
    // Only another library's array can have so many.
    if common.len() > MAX_DIMS { Err(Error::TooManyDims(common.len())) } else { Ok(common) }
}

/// The axes that broadcast, of the array at `position` among the inputs and outputs: all but its core
/// axes, which it must have. `None` is a number, or an output that is yet to be made.
#[inline]
pub fn outside_core<'a>(
    definition: &Definition,
    position: usize,
    layout: Option<&'a Layout>,
) -> Result<Option<Axes<'a>>> {
    let (core, shape) =
        (definition.cores[position], layout.map_or(&[][..], |layout| &layout.shape));
    let input = definition.inputs.get(position);
    if core.is_empty() || shape.ends_with(core) || (layout.is_none() && input.is_none()) {
        return Ok(layout.map(|layout| layout.outside(core.len())));
    }
    let operand = match input {
        Some(name) => format!("input `{name}`"),
        None => format!("output {}", position - definition.inputs.len()),
    };
    let name = definition.name;
    Err(Error::Shape(format!(
        "{name}: the shape of {operand} must end with {core:?}, but is {shape:?}"
    )))
}

/// The position of `axis`, which counts from the end if it is negative.
pub fn position(axis: isize, ndim: usize) -> Result<usize> {
    let position = if axis < 0 { ndim.checked_add_signed(axis) } else { Some(axis as usize) };
    position.filter(|&position| position < ndim).ok_or_else(|| error::axis(axis, ndim))
}

/// The axes below `ndim` that are not among `axes`.
pub fn other_than(axes: &[usize], ndim: usize) -> Dims<usize> {
    (0..ndim).filter(|axis| !axes.contains(axis)).collect()
}

/// The shape that a job covers, and how each of its [operands](Job::operands) lies over that.
#[derive(Clone, Copy)]
pub struct Domain<'a> {
    /// It has no zero.
    pub shape: &'a [usize],
    /// Each broadcasts to `shape`.
    pub operands: &'a [Axes<'a>],
}

impl Domain<'_> {
    /// Appends `axes` to those of `job`, merged into as few as the operands allow, but at least one.
    ///
    /// They are first sorted and flipped so that `lead` is walked forwards through memory. Without a
    /// lead they keep their row-major order.
    #[inline]
    pub fn merge_into(
        self,
        job: &mut Job,
        axes: impl IntoIterator<Item = usize>,
        lead: Option<Axes<'_>>,
    ) {
        let (ndim, before) = (self.shape.len(), job.shape.len());
        let lead_stride = |axis| lead.map_or(0, |lead| lead.broadcast_stride(axis, ndim));
        let mut long = Dims::new();
        axes.into_iter().filter(|&axis| self.shape[axis] > 1).for_each(|axis| long.push(axis));
        long.sort_unstable_by_key(|&axis| (Reverse(lead_stride(axis).unsigned_abs()), axis));

        for &axis in &long {
            let (len, direction) = (self.shape[axis], if lead_stride(axis) < 0 { -1 } else { 1 });
            let stride_of = |own: &Axes<'_>| direction * own.broadcast_stride(axis, ndim);
            let merges = job.shape.len() > before
                && zip(self.operands, job.operands()).all(|(own, operand)| {
                    operand.strides.last().copied() == stride_of(own).checked_mul(len as isize)
                });
            let outer = if merges { job.shape.pop() } else { None };
            job.shape.push(outer.unwrap_or(1) * len);
            for (own, operand) in zip(self.operands, job.operands_mut()) {
                let stride = stride_of(own);
                if merges {
                    operand.strides.pop();
                }
                operand.strides.push(stride);
                if direction < 0 {
                    operand.offset =
                        operand.offset.wrapping_add_signed(-stride * (len as isize - 1));
                }
            }
        }
        if long.is_empty() {
            job.shape.push(1);
            job.operands_mut().for_each(|operand| operand.strides.push(0));
        }
    }

    /// Gives `job` the axes of a reduction along `reduced`. A reorderable one numbers the positions of
    /// a line in the order in which `lead` has them in memory, which so decides its rounding.
    pub fn reduce_into(
        self,
        job: &mut Job,
        reduced: &[usize],
        lead: Axes<'_>,
        is_reorderable: bool,
    ) {
        self.merge_into(job, other_than(reduced, self.shape.len()), Some(lead));
        job.outer = job.shape.len();
        self.merge_into(job, reduced.iter().copied(), Some(lead).filter(|_| is_reorderable));
    }

    /// Appends one axis as it is. An operand may have any length along it.
    pub fn keep_in(self, job: &mut Job, axis: usize) {
        job.shape.push(self.shape[axis]);
        for (own, operand) in zip(self.operands, job.operands_mut()) {
            operand.strides.push(own.broadcast_stride(axis, self.shape.len()));
        }
    }
}

/// The layout of a reduction's result with the `ndim` axes of its input, as `keepdims` would give it.
pub fn with_reduced_axes(result: &Layout, reduced: &[usize], ndim: usize) -> Layout {
    let mut layout = result.clone();
    for &axis in reduced.iter().filter(|_| result.ndim() < ndim) {
        layout.shape.insert(axis, 1);
        layout.strides.insert(axis, 0);
    }
    layout
}
