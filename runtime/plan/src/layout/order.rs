//! The memory order of new results.

use std::fmt;
use std::iter::zip;
use std::str::FromStr;

use crate::DType;
use crate::error::{Error, Result};
use crate::layout::{Axes, Dims, Layout, is_dense};

/// How a call lays out the results that it allocates. It parses from NumPy's letters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Order {
    /// As much like the operands as possible, which is the fastest.
    #[default]
    K,
    /// Row-major.
    C,
    /// Column-major.
    F,
    /// Column-major if every operand is, else row-major.
    A,
}

impl Layout {
    /// The gapless layout of a result of `shape`, to which `operands` broadcast. Its `core` axes come
    /// last, and lie innermost.
    pub fn of_result<'a>(
        order: Order,
        [shape, core]: [&[usize]; 2],
        dtype: DType,
        mut operands: impl Iterator<Item = Axes<'a>> + Clone,
    ) -> Result<Layout> {
        let is_column_major = |axes: Axes<'_>| {
            is_dense(zip(axes.shape, axes.strides).map(|(&n, &step)| (n, step)))
                || axes.shape.contains(&0)
        };
        let innermost_first = match order {
            Order::K if shape.len() > 1 => innermost_first(shape.len(), operands),
            Order::F => (0..shape.len()).collect(),
            Order::A if operands.all(is_column_major) => (0..shape.len()).collect(),
            _ if core.is_empty() => return Layout::row_major(shape, dtype),
            _ => (0..shape.len()).rev().collect(),
        };
        let whole: Dims<usize> = shape.iter().chain(core).copied().collect();
        Layout::dense(
            &whole,
            innermost_first.into_iter().rev().chain(shape.len()..whole.len()),
            dtype,
        )
    }

    /// The gapless layout of `shape`, whose axes lie in memory in the order of this one's.
    pub fn like(&self, shape: &[usize], dtype: DType) -> Result<Layout> {
        Layout::of_result(Order::K, [shape, &[]], dtype, std::iter::once(self.all_axes()))
    }
}

impl fmt::Display for Order {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&format!("{self:?}"))
    }
}

impl FromStr for Order {
    type Err = Error;

    fn from_str(text: &str) -> Result<Order> {
        match text {
            "K" | "k" => Ok(Order::K),
            "C" | "c" => Ok(Order::C),
            "F" | "f" => Ok(Order::F),
            "A" | "a" => Ok(Order::A),
            _ => Err(Error::Parse(format!("order must be one of K, C, F, A, not {text:?}"))),
        }
    }
}

/// Sorts the axes by the operands' strides, and keeps row-major order where they disagree.
///
/// Broadcast operands have no opinion on some pairs, so this is no total order for `sort_by`.
fn innermost_first<'a>(
    ndim: usize,
    operands: impl Iterator<Item = Axes<'a>> + Clone,
) -> Dims<usize> {
    let lies_inside = |axis: usize, other: usize| {
        let opinions = operands.clone().filter_map(|layout| {
            let [own, others] = [axis, other].map(|axis| layout.broadcast_stride(axis, ndim));
            (own != 0 && others != 0).then(|| own.unsigned_abs() < others.unsigned_abs())
        });
        opinions.reduce(|all, one| all && one)
    };
    let mut axes = Dims::new();
    for axis in (0..ndim).rev() {
        let mut place = axes.len();
        for (position, &other) in axes.iter().enumerate().rev() {
            match lies_inside(axis, other) {
                Some(true) => place = position,
                Some(false) => break,
                None => {}
            }
        }
        axes.insert(place, axis);
    }
    axes
}
