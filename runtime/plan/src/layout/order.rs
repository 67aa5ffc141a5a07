//! The memory order of new results.

use std::fmt;
use std::str::FromStr;

use crate::DType;
use crate::error::{Error, Result};
use crate::layout::{Dims, Layout};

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

impl Order {
    /// The gapless layout of a result of `shape`, to which `operands` broadcast.
    pub fn layout<'a>(
        self,
        shape: &[usize],
        dtype: DType,
        mut operands: impl Iterator<Item = &'a Layout> + Clone,
    ) -> Result<Layout> {
        let column_major = || Layout::dense(shape, (0..shape.len()).rev(), dtype);
        match self {
            Order::K if shape.len() > 1 => Layout::dense(
                shape,
                innermost_first(shape.len(), operands).into_iter().rev(),
                dtype,
            ),
            Order::F => column_major(),
            Order::A if operands.all(Layout::is_column_major) => column_major(),
            _ => Layout::row_major(shape, dtype),
        }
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
    operands: impl Iterator<Item = &'a Layout> + Clone,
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
