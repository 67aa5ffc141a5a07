//! `reduceat`.

use super::input::Input;
use super::settings::{Settings, common_options, result_options};
use super::task::{Reduction, Task};
use super::typing::Types;
use super::{axes, indices};
use crate::casting::Kind;
use crate::error::{Error, Result};
use crate::{Array, ArrayRef, Casting, DType, Device, Operand, Ufunc};

/// A reduction of segments that has not run yet, from [`Ufunc::reduceat`].
#[derive(Clone, Debug)]
#[must_use = "a reduction does nothing until it is run"]
pub struct ReduceAt<'a> {
    settings: Settings<'a>,
    array: Operand<'a>,
    starts: Operand<'a>,
    axis: isize,
    dtype: Option<DType>,
}

impl<'a> ReduceAt<'a> {
    pub(super) fn new(ufunc: &'static Ufunc, array: Operand<'a>, starts: Operand<'a>) -> Self {
        ReduceAt { settings: Settings::new(ufunc), array, starts, axis: 0, dtype: None }
    }

    /// Cuts `axis`, which counts from the end if it is negative. The default is 0.
    pub fn axis(mut self, axis: isize) -> Self {
        self.axis = axis;
        self
    }

    common_options!('a);
    result_options!();

    fn execute(&self, given: Option<&ArrayRef>) -> Result<Option<Array>> {
        let ufunc = self.settings.ufunc;
        let device = self.settings.device(self.array.array().into_iter().chain(given))?;
        let input = Input::new(ufunc, "array", &self.array, &device)?;
        let axis = axes::required(ufunc, "reduceat", self.axis, input.ndim())?;
        let starts = self.checked_starts(axis, input.shape()[axis])?;
        let output = given.map(ArrayRef::dtype);
        let types = Types { input: input.dtype, requested: self.dtype, output };
        let selected = types.uniform_loop(ufunc, "reduceat")?;

        let mut shape = input.layout.shape.clone();
        shape[axis] = starts.len();
        let layout = axes::layout_like(&input.layout, &shape, selected.outputs[0])?;
        let plan = |[input, output]: [ArrayRef; 2]| {
            let (kept, starts) = (input.ndim() - 1, Some(&*starts));
            Task::Reduce(Reduction { input, kept, mask: None, initial: None, starts, output })
        };
        self.settings.produce((selected, &device), layout, &[&input], given, |output| {
            let arrays = (!output.is_empty()).then(|| axes::move_last(&input, output, axis));
            // SAFETY: `produce` vouches for the output, and the checks above for the rest.
            unsafe { self.settings.execute(selected, arrays.transpose()?.map(plan)) }
        })
    }

    fn checked_starts(&self, axis: usize, len: usize) -> Result<Vec<usize>> {
        let ufunc = self.settings.ufunc;
        let starts = Input::new(ufunc, "starts", &self.starts, &Device::cpu())?;
        if Kind::of(starts.dtype) > Kind::Int {
            let (ufunc, operand, from) = (ufunc.name(), "the starts".to_owned(), starts.dtype);
            return Err(Error::Cast {
                ufunc,
                operand,
                from,
                to: DType::I64,
                casting: Casting::Safe,
            });
        }
        if starts.ndim() != 1 {
            let shape = starts.shape();
            return Err(ufunc.invalid(format!("the starts need one axis, not shape {shape:?}")));
        }
        indices::read(&starts, |index| match usize::try_from(index) {
            Ok(start) if start < len => Ok(start),
            _ => Err(Error::Index { index, axis, len }),
        })
    }
}
