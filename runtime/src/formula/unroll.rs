//! A sum over the few coordinates of every pair of points, as elementwise steps.
//!
//! As a reduction it would store a result for each pair. As steps it fuses with what comes after it.

use std::ops::RangeInclusive;

use ufunc_plan::job::Start;
use ufunc_plan::schedule::{self, Edge, NodeId, Place, Reducing};
use ufunc_plan::{Function, Layout};

use super::{CONSTANT, Formula, View};
use crate::DType;

const LENGTHS: RangeInclusive<usize> = 2..=4;

/// Fewer results are cheap to store, and keep one shader for all lengths.
const MIN_RESULTS: usize = 1 << 16;

/// How many times the results must outnumber the elements of each array that they come from.
const MIN_GROWTH: usize = 4;

impl Formula<'_> {
    /// The map that gives the bits of a reduction, if it is of that kind.
    pub(super) fn unrolled(
        &mut self,
        name: &'static str,
        (function, inputs): (&Function, &[Edge]),
        Reducing { accumulator, params, axes, mask, .. }: &Reducing,
        results: &[(DType, Layout)],
    ) -> Option<NodeId> {
        let ([Edge::Array(element)], &[axis], [(dtype, layout)]) = (inputs, &axes[..], results)
        else {
            return None;
        };
        let len = element.layout.shape[axis];
        // A reduction keeps a half-precision state unrounded, which steps would not.
        let is_plain = function.is_identity()
            && accumulator.is_reorderable
            && accumulator.finish.is_none()
            && dtype.held() == *dtype
            && params.is_empty()
            && mask.is_none();
        if !is_plain || !LENGTHS.contains(&len) || layout.len() < MIN_RESULTS {
            return None;
        }
        let (axis, keeps_axis) = (axis as isize, layout.ndim() == element.layout.ndim());
        let mut totals = Vec::new();
        for index in 0..len as isize {
            let view = match keeps_axis {
                true => View::Slice(axis, (index..index + 1).into()),
                false => View::Index(axis, index),
            };
            let views = [view];
            let (part, rewrite) = self.rewrite(element, &views)?;
            (rewrite.largest_input <= layout.len() / MIN_GROWTH).then_some(())?;
            totals.push(Edge::Array(part));
        }

        let mut combine = |pair: &[Edge]| {
            let function = accumulator.combine.function.clone();
            let node = self.map(name, function, (pair.to_vec(), Vec::new()), results.to_vec());
            Edge::Array(self.result(node, 0))
        };
        // This is the order of `ufunc_plan::association` for a line that fits one row.
        while totals.len() > 1 {
            let pairs = totals.chunks(2);
            totals = pairs
                .map(|pair| if let [last] = pair { last.clone() } else { combine(pair) })
                .collect();
        }
        let mut total = totals.pop()?;
        if let Start::State(start) = &accumulator.start {
            total = combine(&[Edge::Number(start[0], CONSTANT), total]);
        }
        let Edge::Array(schedule::Array { place: Place::Result(node, _), .. }) = total else {
            unreachable!("there are at least two elements to combine")
        };
        Some(node)
    }
}
