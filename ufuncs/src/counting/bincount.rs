//! The options of [`bincount`](super::bincount()).

use super::{Checks, tally};
use crate::{Array, DType, Error, Operand, maximum, ufunc};

const CHECKS: Checks = Checks("bincount");

ufunc!(
    /// Turns `bool`s into indices, and refuses what is no integer, in the caller's terms.
    #[types(T = [int])]
    fn bincount<T>(x: T) -> T {
        x
    }
);

/// A count that has not run yet.
#[derive(Clone, Debug)]
#[must_use = "a count does nothing until it is run"]
pub struct Builder<'a> {
    x: Operand<'a>,
    weights: Option<Operand<'a>>,
    minlength: usize,
}

/// Starts a count that takes options.
pub fn with<'a>(x: impl Into<Operand<'a>>) -> Builder<'a> {
    Builder { x: x.into(), weights: None, minlength: 0 }
}

impl<'a> Builder<'a> {
    /// Sums these, one for each element, instead of counting. The sums are `f64` or `Complex<f64>`.
    pub fn weights(self, weights: impl Into<Operand<'a>>) -> Self {
        Builder { weights: Some(weights.into()), ..self }
    }

    /// Gives the result at least `minlength` bins.
    pub fn minlength(self, minlength: usize) -> Self {
        Builder { minlength, ..self }
    }

    /// Runs. On a GPU it waits for the largest element, which decides the result's length.
    pub fn run(&self) -> Result<Array, Error> {
        let x = CHECKS.vector("x", &self.x)?;
        let weights = CHECKS.weights(self.weights.as_ref(), x)?;
        let is_integer = bincount::result_type(x.dtype()) == Some(x.dtype());
        let bins = if is_integer { x } else { &*bincount(x)? };

        // As a `u64`, a negative number is larger than any valid one.
        let largest = maximum::UFUNC.reduce(bins).dtype(DType::U64).initial(0).run()?;
        let Ok(largest) = isize::try_from(largest.to_vec::<u64>()?[0]) else {
            return CHECKS.refuse("`x` has an element that is negative or too large".to_owned());
        };
        let len = if x.is_empty() { 0 } else { largest as usize + 1 };
        let dtype = match weights.map(|weights| weights.dtype()) {
            None => DType::I64,
            Some(DType::C64 | DType::C128) => DType::C128,
            Some(_) => DType::F64,
        };
        tally(bins, weights, len.max(self.minlength), dtype)
    }
}
