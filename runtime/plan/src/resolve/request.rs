//! The options by which a caller steers loop search.

use std::iter::zip;

use ufunc_kernel::table::{Definition, Loop};

use crate::error::{Error, Result};
use crate::{Casting, DType};

/// A call's `dtype`, `signature` and `casting`, and the dtypes of its lookup tables.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request<'a> {
    pub dtype: Option<DType>,
    /// Empty, or an entry for each input and then each output.
    pub signature: &'a [Option<DType>],
    pub casting: Casting,
    /// Each with its parameter's index.
    pub tables: &'a [(usize, DType)],
}

impl Request<'_> {
    #[inline]
    pub(super) fn check(&self, definition: &Definition) -> Result<()> {
        let (given, operands) =
            (self.signature.len(), definition.inputs.len() + definition.outputs);
        let reason = match self.dtype {
            _ if given == 0 => return Ok(()),
            Some(_) => "`dtype` and `signature` cannot both be given".to_owned(),
            None if given == operands => return Ok(()),
            None => format!("the signature has {given} entries, but there are {operands} operands"),
        };
        Err(Error::Argument { ufunc: definition.name, reason })
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.dtype.is_none() && self.signature.is_empty()
    }

    /// Whether the signature fixes the dtype of input `index`.
    #[inline]
    pub(super) fn pins(&self, index: usize) -> bool {
        matches!(self.signature.get(index), Some(Some(_)))
    }

    /// A test of whether a loop has the dtypes asked for.
    #[inline]
    pub(super) fn filter(&self, definition: &Definition) -> impl Fn(&Loop) -> bool {
        let steered = if self.dtype.is_some() { steered_outputs(definition) } else { 0 };
        move |candidate| match self.dtype {
            _ if self.is_empty() => true,
            Some(dtype) => {
                let mut outputs = candidate.outputs.iter().enumerate();
                outputs.all(|(index, &output)| output == dtype || steered >> index & 1 == 0)
            }
            None => zip(self.signature, candidate.inputs.iter().chain(candidate.outputs))
                .all(|(wanted, &dtype)| wanted.is_none_or(|wanted| wanted == dtype)),
        }
    }

    /// NumPy's last resort: a dtype asked of all outputs is tried for the inputs too.
    pub(super) fn names_every_input(&self, candidate: &Loop) -> bool {
        (0..candidate.inputs.len()).all(|index| self.names_input(candidate, index))
    }

    pub(super) fn names_an_input(&self, candidate: &Loop) -> bool {
        (0..candidate.inputs.len()).any(|index| self.names_input(candidate, index))
    }

    fn names_input(&self, candidate: &Loop, index: usize) -> bool {
        let dtype = Some(candidate.inputs[index]);
        let outputs = self.signature.get(candidate.inputs.len()..);
        self.pins(index)
            || self.dtype == dtype
            || outputs.is_some_and(|outputs| outputs.iter().all(|&output| output == dtype))
    }
}

/// One bit for each output that `dtype` speaks of: those that the inputs leave open, failing that
/// those that differ between loops, and failing that all.
fn steered_outputs(definition: &Definition) -> u32 {
    let [first, others @ ..] = definition.loops else { return u32::MAX };
    if definition.outputs == 1 {
        return 1;
    }
    let (mut open, mut varying) = (0, 0);
    for other in others {
        for (index, (ours, theirs)) in zip(first.outputs, other.outputs).enumerate() {
            varying |= u32::from(ours != theirs) << index;
            open |= u32::from(ours != theirs && first.inputs == other.inputs) << index;
        }
    }
    [open, varying].into_iter().find(|&outputs| outputs != 0).unwrap_or(u32::MAX)
}
