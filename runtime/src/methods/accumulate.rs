//! `accumulate`.

use super::axes;
use super::input::Input;
use super::settings::{Settings, common_options, result_options};
use super::task::{Scan, Task};
use super::typing::Types;
use crate::error::Result;
use crate::{Array, ArrayRef, DType, Operand, Ufunc};

/// A scan that has not run yet, from [`Ufunc::accumulate`].
#[derive(Clone, Debug)]
#[must_use = "a scan does nothing until it is run"]
pub struct Accumulate<'a> {
    settings: Settings<'a>,
    array: Operand<'a>,
    axis: isize,
    dtype: Option<DType>,
}

impl<'a> Accumulate<'a> {
    pub(super) fn new(ufunc: &'static Ufunc, array: Operand<'a>) -> Self {
        Accumulate { settings: Settings::new(ufunc), array, axis: 0, dtype: None }
    }

    /// Runs along `axis`, which counts from the end if it is negative. The default is 0.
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
        let axis = axes::required(ufunc, "accumulate", self.axis, input.ndim())?;
        let output = given.map(ArrayRef::dtype);
        let types = Types { input: input.dtype, requested: self.dtype, output };
        let selected = types.uniform_loop(ufunc, "accumulate")?;

        let layout = axes::layout_like(&input.layout, input.shape(), selected.outputs[0])?;
        self.settings.produce((selected, &device), layout, &[&input], given, |output| {
            let task = (!output.is_empty())
                .then(|| axes::move_last(&input, output, axis))
                .transpose()?
                .map(|[input, output]| Task::Scan(Scan { input, output }));
            // SAFETY: `produce` vouches for the output, and the checks above for the rest.
            unsafe { self.settings.execute(selected, task) }
        })
    }
}
