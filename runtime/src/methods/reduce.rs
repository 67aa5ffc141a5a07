//! `reduce`.

use ufunc_plan::PerOperand;
use ufunc_plan::axes::{Domain, with_reduced_axes};
use ufunc_plan::job::{self, Job, Params, Sink, Start};

use super::accumulator::Combining;
use super::input::{Input, array_of};
use super::reduction::{Axes, Checked, Initial, Reduction};
use super::settings::{Jobs, Settings, common_options, result_options};
use crate::error::{self, Result};
use crate::expr::{self, Expr};
use crate::formula::{Step, StepKind};
use crate::operand::Given;
use crate::scalar::Number;
use crate::slots::Slots;
use crate::{Array, ArrayRef, Casting, DType, Device, Operand, Scalar, Ufunc, cast};

/// A reduction that has not run yet, from [`Ufunc::reduce`].
#[derive(Clone, Debug)]
#[must_use = "a reduction does nothing until it is run"]
pub struct Reduce<'a> {
    settings: Settings<'a>,
    array: Operand<'a>,
    mask: Option<Operand<'a>>,
    options: Reduction,
}

impl<'a> Reduce<'a> {
    pub(super) fn new(ufunc: &'static Ufunc, array: Operand<'a>) -> Self {
        Reduce {
            settings: Settings::new(ufunc),
            array,
            mask: None,
            options: Reduction::over(Axes::One(0)),
        }
    }

    /// Reduces along `axis`, which counts from the end if it is negative. The default is 0.
    pub fn axis(mut self, axis: isize) -> Self {
        self.options.axes = Axes::One(axis);
        self
    }

    /// Reduces along each of `axes`. More than one needs a reorderable ufunc.
    pub fn axes(mut self, axes: impl AsRef<[isize]>) -> Self {
        self.options.axes = Axes::Several(axes.as_ref().into());
        self
    }

    /// Reduces along every axis, as NumPy's `axis=None` does.
    pub fn all_axes(mut self) -> Self {
        self.options.axes = Axes::All;
        self
    }

    /// Whether the reduced axes stay in the result, with length 1. By default they do not.
    pub fn keepdims(mut self, keep: bool) -> Self {
        self.options.keepdims = keep;
        self
    }

    /// Starts each result from `value`, instead of from the ufunc's identity.
    pub fn initial(mut self, value: impl Into<Scalar>) -> Self {
        self.options.initial = Initial::Number(value.into().number);
        self
    }

    /// Starts each result from its first element even if the ufunc has an identity, as NumPy's
    /// `initial=None` does.
    pub fn without_initial(mut self) -> Self {
        self.options.initial = Initial::FirstElement;
        self
    }

    /// Leaves out the elements where `mask`, which broadcasts to the array, is false: NumPy's
    /// `where`. It needs an identity or an initial value.
    pub fn mask(mut self, mask: impl Into<Operand<'a>>) -> Self {
        self.mask = Some(mask.into());
        self
    }

    common_options!('a);
    result_options!(options.dtype);

    /// Makes the reduction a step of a formula, which runs later.
    pub fn lazy(&self) -> Expr<'a> {
        self.lazy_into(None)
    }

    #[doc(hidden)]
    pub fn step(&self, output: Option<DType>) -> (Step, Vec<Operand<'a>>) {
        let (ufunc, kind) = (self.settings.ufunc, StepKind::Reduce(self.options.clone(), output));
        Step::new(ufunc, kind, [self.array.clone()], &self.settings.params, self.mask.clone())
    }

    fn lazy_into(&self, output: Option<DType>) -> Expr<'a> {
        let settings = expr::Settings {
            device: None,
            after: self.settings.after.clone(),
            strict: self.settings.strict,
        };
        Expr::results_of(self.step(output), settings).remove(0)
    }

    fn execute_formula(&self, given: Option<&ArrayRef>) -> Result<Option<Array>> {
        let expr = self.lazy_into(given.map(ArrayRef::dtype));
        if let Some(given) = given {
            // A formula would broadcast its result to the output.
            let shape = expr.shape()?;
            if given.shape() != shape {
                return Err(error::output_shape(&shape, given.shape()));
            }
        }
        Ok(Expr::execute(&[expr], &[given], Casting::Unsafe)?.pop())
    }

    fn execute(&self, given: Option<&ArrayRef>) -> Result<Option<Array>> {
        let ufunc = self.settings.ufunc;
        if [&self.array].into_iter().chain(&self.mask).any(Operand::is_formula)
            || self.settings.params.has_formula()
        {
            return self.execute_formula(given);
        }
        let device = self.settings.device([&self.array].into_iter().chain(&self.mask), given)?;
        let input = Input::new(ufunc, "array", &self.array, &device)?;
        let mask = self.checked_mask(&device)?;
        let output = given.map(ArrayRef::dtype);
        let checked =
            self.options.check(ufunc, (input.dtype, &input.layout), output, mask.is_some())?;
        let mask = mask.as_ref().map(|mask| mask.broadcast(input.shape())).transpose()?;
        let inputs: PerOperand<_> = [&*input].into_iter().chain(mask.as_deref()).collect();
        let plan = |output: &ArrayRef, params, slots: &mut _| {
            self.plan(&checked, &inputs, output, params, slots)
        };
        // SAFETY: each job covers the output, whose axes are the input's kept ones.
        unsafe {
            self.settings.produce(
                (checked.selected, &device),
                checked.layout.clone(),
                &inputs,
                given,
                plan,
            )
        }
    }

    fn checked_mask(&self, device: &Device) -> Result<Option<Input<'_>>> {
        let ufunc = self.settings.ufunc;
        let mask = match &self.mask {
            None | Some(Operand(Given::Scalar(Scalar { number: Number::Bool(true), .. }))) => {
                return Ok(None);
            }
            Some(mask) => Input::new(ufunc, "mask", mask, device)?,
        };
        if mask.dtype == DType::Bool {
            return Ok(Some(mask));
        }
        Err(error::cast(ufunc.name(), "the mask", mask.dtype, DType::Bool, Casting::Safe))
    }

    /// `inputs` is the array, then the mask if there is one.
    fn plan(
        &self,
        checked: &Checked,
        inputs: &[&ArrayRef],
        output: &ArrayRef,
        params: Params,
        slots: &mut Slots,
    ) -> Result<Jobs> {
        let &Checked { selected, is_reorderable, ref reduced, initial, .. } = checked;
        let (definition, mut input, mut jobs) =
            (self.settings.ufunc.definition, inputs[0].view(), Jobs::new());
        let output = output.with_layout(with_reduced_axes(&output.layout, reduced, input.ndim()));
        if output.is_empty() {
            return Ok(jobs);
        } else if let Some(initial) = initial.filter(|_| input.is_empty()) {
            let initial = slots.keep(array_of(initial, output.dtype, &output.device())?);
            return Ok(Jobs::from_buf([cast::job(&initial, &output, slots)]));
        }

        let Combining { lift, mut accumulator } =
            Combining::new(definition, selected, params, initial);
        if initial.is_none() && selected.inputs[0] != selected.inputs[1] {
            // The first element is converted to the dtype of the results, unlike the others.
            let axis = reduced.first().filter(|&&axis| input.shape()[axis] > 1);
            let Some(&axis) = axis else {
                return Ok(Jobs::from_buf([cast::job(&input, &output, slots)]));
            };
            let (first, rest) = input.split_at(axis, 1)?;
            jobs.push(cast::job(&first, &output, slots));
            (input, accumulator.start) = (rest, Start::Outputs);
        }
        let mut job = Job::new(definition.name, lift);
        job.sink = Sink::Reduce(job::Reduce { accumulators: vec![accumulator], segments: None });
        job.inputs.push(slots.operand(&input));
        job.outputs.push(slots.operand(&output));
        job.mask = inputs.get(1).map(|mask| slots.operand(mask));
        let arrays = [&*input, &output].into_iter().chain(inputs.get(1).copied());
        let operands = PerOperand::from_iter(arrays.map(|array| array.layout.all_axes()));
        Domain { shape: input.shape(), operands: &operands }.reduce_into(
            &mut job,
            reduced,
            operands[0],
            is_reorderable,
        );
        jobs.push(job);
        Ok(jobs)
    }
}
