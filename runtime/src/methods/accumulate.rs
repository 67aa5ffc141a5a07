//! `accumulate`.

use ufunc_plan::job::{Job, Sink};

use super::accumulator::Combining;
use super::input::Input;
use super::settings::{Settings, along_axis, common_options, result_options};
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
    result_options!(dtype);

    fn execute(&self, given: Option<&ArrayRef>) -> Result<Option<Array>> {
        let ufunc = self.settings.ufunc;
        let device = self.settings.device([&self.array], given)?;
        let input = Input::new(ufunc, "array", &self.array, &device)?;
        let axis = ufunc.required_axis("accumulate", self.axis, input.ndim())?;
        let output = given.map(ArrayRef::dtype);
        let types = Types { input: input.dtype, requested: self.dtype, output };
        let selected = types.uniform_loop(ufunc, "accumulate")?;

        let layout = input.layout.like(input.shape(), selected.outputs[0])?;
        let plan = |output: &ArrayRef, params, slots: &mut _| {
            let Combining { lift, accumulator } =
                Combining::new(ufunc.definition, selected, params, None);
            let job =
                Job { sink: Sink::Scan(Box::new(accumulator)), ..Job::new(ufunc.name(), lift) };
            Ok(along_axis(job, [&input, output], axis, slots))
        };
        // SAFETY: a scan writes each element of its output, which has the input's shape.
        unsafe { self.settings.produce((selected, &device), layout, &[&input], given, plan) }
    }
}
