//! `reduceat`.

use std::sync::Arc;

use ufunc_plan::job::{Job, Reduce, Sink};

use super::accumulator::Combining;
use super::indices;
use super::input::Input;
use super::settings::{Settings, along_axis, common_options, result_options};
use super::typing::Types;
use crate::casting::Kind;
use crate::error::{self, Result};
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
    result_options!(dtype);

    fn execute(&self, given: Option<&ArrayRef>) -> Result<Option<Array>> {
        let ufunc = self.settings.ufunc;
        let device = self.settings.device([&self.array], given)?;
        let input = Input::new(ufunc, "array", &self.array, &device)?;
        let axis = ufunc.required_axis("reduceat", self.axis, input.ndim())?;
        let starts: Arc<[usize]> = self.checked_starts(axis, input.shape()[axis])?.into();
        let output = given.map(ArrayRef::dtype);
        let types = Types { input: input.dtype, requested: self.dtype, output };
        let selected = types.uniform_loop(ufunc, "reduceat")?;

        let mut shape = input.layout.shape.clone();
        shape[axis] = starts.len();
        let layout = input.layout.like(&shape, selected.outputs[0])?;
        let plan = |output: &ArrayRef, params, slots: &mut _| {
            let Combining { lift, accumulator } =
                Combining::new(ufunc.definition, selected, params, None);
            let reduce = Reduce { accumulators: vec![accumulator], segments: Some(starts.clone()) };
            let job = Job { sink: Sink::Reduce(reduce), ..Job::new(ufunc.name(), lift) };
            Ok(along_axis(job, [&input, output], axis, slots))
        };
        // SAFETY: the starts are in range, and the output has a result for each.
        unsafe { self.settings.produce((selected, &device), layout, &[&input], given, plan) }
    }

    fn checked_starts(&self, axis: usize, len: usize) -> Result<Vec<usize>> {
        let ufunc = self.settings.ufunc;
        let starts = Input::new(ufunc, "starts", &self.starts, &Device::cpu())?;
        if Kind::of(starts.dtype) > Kind::Int {
            return Err(error::cast(
                ufunc.name(),
                "the starts",
                starts.dtype,
                DType::I64,
                Casting::Safe,
            ));
        }
        if starts.ndim() != 1 {
            let shape = starts.shape();
            return Err(ufunc.invalid(format!("the starts need one axis, not shape {shape:?}")));
        }
        indices::read(&starts, |index| match usize::try_from(index) {
            Ok(start) if start < len => Ok(start),
            _ => Err(error::index(index, axis, len)),
        })
    }
}
