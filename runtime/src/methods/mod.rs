//! The methods that every ufunc has: `reduce`, `accumulate`, `reduceat`, `outer` and `at`.
//!
//! A builder checks its operands, picks a loop in `typing`, and makes a job with the method's sink.
//! `outer` is an ordinary call.

mod accumulate;
pub(crate) mod accumulator;
mod at;
pub(crate) mod indices;
pub(crate) mod input;
mod outer;
pub(crate) mod product;
mod reduce;
mod reduceat;
pub(crate) mod reduction;
mod settings;
pub(crate) mod typing;

pub use self::accumulate::Accumulate;
pub use self::at::At;
pub use self::indices::IntoIndices;
pub use self::outer::Outer;
pub use self::reduce::Reduce;
pub use self::reduceat::ReduceAt;
use crate::error::{Error, Result};
use crate::{ArrayViewMut, Operand, Ufunc};

/// Each method starts a builder. Mistakes are reported when that runs, before anything is written.
impl Ufunc {
    /// Combines the elements of `array` along axis 0, or along the axes that the builder is given.
    pub fn reduce<'a>(&'static self, array: impl Into<Operand<'a>>) -> Reduce<'a> {
        Reduce::new(self, array.into())
    }

    /// Gives the running result of [`reduce`](Self::reduce) at each position along an axis.
    pub fn accumulate<'a>(&'static self, array: impl Into<Operand<'a>>) -> Accumulate<'a> {
        Accumulate::new(self, array.into())
    }

    /// Reduces the segments of an axis that begin at `starts`.
    ///
    /// A segment ends where the next begins, and the last at the end of the axis. One that would be
    /// empty is the element at its start. `starts` is a 1-D array of integers, on any device.
    pub fn reduceat<'a>(
        &'static self,
        array: impl Into<Operand<'a>>,
        starts: impl Into<Operand<'a>>,
    ) -> ReduceAt<'a> {
        ReduceAt::new(self, array.into(), starts.into())
    }

    /// Applies the ufunc to every pair of an element of `a` and one of `b`. The result has the axes
    /// of `a`, then those of `b`.
    pub fn outer<'a>(
        &'static self,
        a: impl Into<Operand<'a>>,
        b: impl Into<Operand<'a>>,
    ) -> Outer<'a> {
        Outer::new(self, a.into(), b.into())
    }

    /// Applies the ufunc in place at `indices`, once for each time that an element is named.
    ///
    /// `indices` is an array of integers for the first axis, or a tuple of them, broadcast together,
    /// for the leading axes. A binary ufunc also needs [`values`](At::values).
    pub fn at<'a>(
        &'static self,
        target: impl Into<ArrayViewMut<'a>>,
        indices: impl IntoIndices<'a>,
    ) -> At<'a> {
        At::new(self, target.into(), indices.into_indices())
    }

    #[doc(hidden)]
    pub fn expect_elementwise(&self, method: &str) -> Result<()> {
        let other = match self.definition.cores.iter().any(|core| !core.is_empty()) {
            _ if self.is_reduction() => "a reduction",
            true => "one with core dimensions",
            false => return Ok(()),
        };
        Err(self.invalid(format!("`{method}` needs an elementwise ufunc, not {other}")))
    }

    fn expect_binary(&self, method: &str) -> Result<()> {
        self.expect_elementwise(method)?;
        match self.nin() {
            2 => Ok(()),
            count => {
                Err(self.invalid(format!("`{method}` needs a ufunc of 2 inputs, not {count}")))
            }
        }
    }

    fn expect_one_output(&self, method: &str) -> Result<()> {
        match self.nout() {
            1 => Ok(()),
            count => {
                Err(self.invalid(format!("`{method}` needs a ufunc of 1 output, not {count}")))
            }
        }
    }

    /// The position of `axis`, for a method that makes no sense without one.
    fn required_axis(&self, method: &str, axis: isize, ndim: usize) -> Result<usize> {
        if ndim == 0 && matches!(axis, 0 | -1) {
            return Err(self.misuse(format!("`{method}` needs an array with at least one axis")));
        }
        ufunc_plan::axes::position(axis, ndim)
    }

    pub(crate) fn invalid(&self, reason: String) -> Error {
        Error::method(self.name(), reason)
    }
}
