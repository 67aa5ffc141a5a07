//! Reductions that are more than the `reduce` of a binary ufunc.

mod extremes;
mod moments;
mod totals;

pub use self::extremes::{argmax, argmin, nanargmax, nanargmin, nanmax, nanmin};
pub use self::moments::{mean, nanmean, nanstd, nanvar, std as std_dev, var};
pub use self::totals::{allclose, count_nonzero, logsumexp, nanprod, nansum};
use crate::{Array, Error, Operand};

/// The standard deviation of all elements. Its builder and the rest are in the module
/// [`std_dev`](mod@std_dev), since one named `std` would hide the standard library after
/// `use ufuncs::*`.
pub fn std<'a>(x: impl Into<Operand<'a>>) -> Result<Array, Error> {
    std_dev(x)
}
