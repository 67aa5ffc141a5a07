//! The options of `reduce`, and what they come to for an input of a given dtype and layout.

use ufunc_kernel::table::Loop;
use ufunc_plan::{Dims, Layout, Value, axes};

use super::accumulator;
use super::typing::{self, Types};
use crate::error::Result;
use crate::scalar::Number;
use crate::{DType, Ufunc};

/// Which axes to reduce.
#[derive(Clone, Debug, PartialEq)]
pub enum Axes {
    One(isize),
    Several(Vec<isize>),
    All,
}

/// What each result starts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Initial {
    Identity,
    Number(Number),
    FirstElement,
}

/// The options of a reduction.
#[derive(Clone, Debug)]
pub struct Reduction {
    pub axes: Axes,
    pub keepdims: bool,
    pub initial: Initial,
    pub dtype: Option<DType>,
}

/// A reduction that has passed its checks.
pub(crate) struct Checked {
    pub selected: &'static Loop,
    pub is_reorderable: bool,
    /// In ascending order.
    pub reduced: Dims<usize>,
    pub initial: Option<Value>,
    /// That of a new result.
    pub layout: Layout,
}

impl Reduction {
    /// Over `axes`, with the other options at their defaults.
    pub fn over(axes: Axes) -> Reduction {
        Reduction { axes, keepdims: false, initial: Initial::Identity, dtype: None }
    }

    /// `output` is the dtype of a given output.
    pub(crate) fn check(
        &self,
        ufunc: &Ufunc,
        (dtype, input): (DType, &Layout),
        output: Option<DType>,
        is_masked: bool,
    ) -> Result<Checked> {
        let reduced = self.reduced_axes(ufunc, input.ndim())?;
        let selected =
            Types { input: dtype, requested: self.dtype, output }.folding_loop(ufunc, "reduce")?;
        let (dtype, is_reorderable) =
            (selected.outputs[0], accumulator::is_reorderable(ufunc.definition, selected));
        if reduced.len() > 1 && !is_reorderable {
            let reason = format!("it is not reorderable, so it reduces one axis, not {reduced:?}");
            return Err(ufunc.invalid(reason));
        }
        let initial = match self.initial {
            Initial::Identity => accumulator::identity(selected),
            Initial::Number(number) => {
                Some(typing::convert(ufunc.name(), "initial", number, dtype)?)
            }
            Initial::FirstElement => None,
        };
        let is_empty = reduced.iter().any(|&axis| input.shape[axis] == 0);
        if initial.is_none() && (is_empty || is_masked) {
            let what = if is_empty { "an empty axis" } else { "under a mask" };
            let reason = format!("reducing {what} needs an identity or an initial value");
            return Err(ufunc.invalid(reason));
        }
        let layout = self.result_layout(input, &reduced, dtype)?;
        Ok(Checked { selected, is_reorderable, reduced, initial, layout })
    }

    /// The positions of the axes to reduce, in ascending order.
    pub(crate) fn reduced_axes(&self, ufunc: &Ufunc, ndim: usize) -> Result<Dims<usize>> {
        let mut reduced: Dims<usize> = match &self.axes {
            Axes::One(0 | -1) if ndim == 0 => Dims::new(),
            Axes::One(axis) => Dims::from_elem(axes::position(*axis, ndim)?, 1),
            Axes::Several(axes) => {
                axes.iter().map(|&axis| axes::position(axis, ndim)).collect::<Result<_>>()?
            }
            Axes::All => (0..ndim).collect(),
        };
        reduced.sort_unstable();
        if let Some([axis, _]) = reduced.array_windows().find(|[axis, next]| axis == next) {
            return Err(ufunc.invalid(format!("axis {axis} is given more than once")));
        }
        Ok(reduced)
    }

    /// The kept axes lie in memory in the order of those of `input`.
    pub(crate) fn result_layout(
        &self,
        input: &Layout,
        reduced: &[usize],
        dtype: DType,
    ) -> Result<Layout> {
        let mut model = input.clone();
        for &axis in reduced.iter().rev() {
            if self.keepdims {
                model.shape[axis] = 1;
            } else {
                model.shape.remove(axis);
                model.strides.remove(axis);
            }
        }
        model.like(&model.shape, dtype)
    }
}
