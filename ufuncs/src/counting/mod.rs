//! Counting into bins. These are not ufuncs, but each is a call or two and `add.at`.

pub mod bincount;
pub mod histogram;

use crate::{Array, ArrayRef, DType, Error, Operand, add};

/// How often each integer from 0 up to the largest occurs in the 1-D array `x`, as `i64`.
///
/// [`bincount::with`] also takes weights and a least length.
pub fn bincount<'a>(x: impl Into<Operand<'a>>) -> Result<Array, Error> {
    bincount::with(x).run()
}

/// How many elements of `x` lie between each two neighbours of the ascending `edges`, as `i64`.
///
/// A bin includes its lower edge, and the last its upper one too. NaN and values beyond the edges are
/// left out. `edges` may be on any device. [`histogram::with`] also takes weights.
pub fn histogram<'a>(
    x: impl Into<Operand<'a>>,
    edges: impl Into<Operand<'a>>,
) -> Result<Array, Error> {
    histogram::with(x, edges).run()
}

/// The sum of the weights, or else the count, for each of `len` bins, which `bins` names.
fn tally(
    bins: &ArrayRef,
    weights: Option<&ArrayRef>,
    len: usize,
    dtype: DType,
) -> Result<Array, Error> {
    let device = bins.device();
    // A GPU counts faster in one word, which pays for a conversion unless there are more bins than elements.
    let is_narrow =
        weights.is_none() && !device.is_cpu() && (len..u32::MAX as usize).contains(&bins.len());
    let mut totals = Array::zeros(&[len], if is_narrow { DType::U32 } else { dtype }, &device)?;
    let values = weights.map_or(1.into(), Operand::from);
    add::UFUNC.at(&mut totals, bins).values(values).in_range().run()?;
    if is_narrow { totals.astype(dtype) } else { Ok(totals) }
}

/// A function's name, for its errors.
#[derive(Clone, Copy)]
struct Checks(&'static str);

impl Checks {
    fn refuse<T>(self, reason: String) -> Result<T, Error> {
        Err(Error::method(self.0, reason))
    }

    fn array<'o>(self, name: &str, operand: &'o Operand<'_>) -> Result<&'o ArrayRef, Error> {
        operand.array().map_or_else(|| self.refuse(format!("`{name}` must be an array")), Ok)
    }

    fn vector<'o>(self, name: &str, operand: &'o Operand<'_>) -> Result<&'o ArrayRef, Error> {
        let array = self.array(name, operand)?;
        match array.shape() {
            [_] => Ok(array),
            shape => self.refuse(format!("`{name}` must have one axis, not shape {shape:?}")),
        }
    }

    fn weights<'o>(
        self,
        weights: Option<&'o Operand<'_>>,
        x: &ArrayRef,
    ) -> Result<Option<&'o ArrayRef>, Error> {
        match weights.map(|weights| self.array("weights", weights)).transpose()? {
            Some(weights) if weights.shape() != x.shape() => {
                let (found, expected) = (weights.shape(), x.shape());
                self.refuse(format!(
                    "`weights` has shape {found:?}, but `x` has shape {expected:?}"
                ))
            }
            weights => Ok(weights),
        }
    }
}
