//! `reduce`.

use ufunc_kernel::table::Loop;

use super::axes::{self, Regrouped, Walk};
use super::input::{Input, array_of};
use super::settings::{Settings, common_options, result_options};
use super::task::{Reduction, Task, is_reorderable};
use super::typing::{self, Types};
use crate::error::{Error, Result};
use crate::launch::PerOperand;
use crate::layout::Dims;
use crate::operand::Given;
use crate::scalar::{Number, Value};
use crate::{Array, ArrayRef, Casting, DType, Device, Operand, Scalar, Ufunc, cast};

/// A reduction that has not run yet, from [`Ufunc::reduce`].
#[derive(Clone, Debug)]
#[must_use = "a reduction does nothing until it is run"]
pub struct Reduce<'a> {
    settings: Settings<'a>,
    array: Operand<'a>,
    axes: Axes,
    keepdims: bool,
    initial: Initial,
    mask: Option<Operand<'a>>,
    dtype: Option<DType>,
}

#[derive(Clone, Debug)]
enum Axes {
    One(isize),
    Several(Dims<isize>),
    All,
}

#[derive(Clone, Copy, Debug)]
enum Initial {
    Identity,
    Number(Number),
    FirstElement,
}

impl<'a> Reduce<'a> {
    pub(super) fn new(ufunc: &'static Ufunc, array: Operand<'a>) -> Self {
        Reduce {
            settings: Settings::new(ufunc),
            array,
            axes: Axes::One(0),
            keepdims: false,
            initial: Initial::Identity,
            mask: None,
            dtype: None,
        }
    }

    /// Reduces along `axis`, which counts from the end if it is negative. The default is 0.
    pub fn axis(mut self, axis: isize) -> Self {
        self.axes = Axes::One(axis);
        self
    }

    /// Reduces along each of `axes`. More than one needs a reorderable ufunc.
    pub fn axes(mut self, axes: impl AsRef<[isize]>) -> Self {
        self.axes = Axes::Several(axes.as_ref().into());
        self
    }

    /// Reduces along every axis, as NumPy's `axis=None` does.
    pub fn all_axes(mut self) -> Self {
        self.axes = Axes::All;
        self
    }

    /// Whether the reduced axes stay in the result, with length 1. By default they do not.
    pub fn keepdims(mut self, keep: bool) -> Self {
        self.keepdims = keep;
        self
    }

    /// Starts each result from `value`, instead of from the ufunc's identity.
    pub fn initial(mut self, value: impl Into<Scalar>) -> Self {
        self.initial = Initial::Number(value.into().number);
        self
    }

    /// Starts each result from its first element even if the ufunc has an identity, as NumPy's
    /// `initial=None` does.
    pub fn without_initial(mut self) -> Self {
        self.initial = Initial::FirstElement;
        self
    }

    /// Leaves out the elements where `mask`, which broadcasts to the array, is false: NumPy's
    /// `where`. It needs an identity or an initial value.
    pub fn mask(mut self, mask: impl Into<Operand<'a>>) -> Self {
        self.mask = Some(mask.into());
        self
    }

    common_options!('a);
    result_options!();

    fn execute(&self, given: Option<&ArrayRef>) -> Result<Option<Array>> {
        let ufunc = self.settings.ufunc;
        let lent = [self.array.array(), self.mask.as_ref().and_then(Operand::array), given];
        let device = self.settings.device(lent.into_iter().flatten())?;
        let input = Input::new(ufunc, "array", &self.array, &device)?;
        let reduced = self.reduced_axes(input.ndim())?;
        let output = given.map(ArrayRef::dtype);
        let types = Types { input: input.dtype, requested: self.dtype, output };
        let selected = types.folding_loop(ufunc, "reduce")?;
        if reduced.len() > 1 && !is_reorderable(ufunc.definition, selected) {
            let reason = format!("it is not reorderable, so it reduces one axis, not {reduced:?}");
            return Err(ufunc.invalid(reason));
        }
        let mask = self.checked_mask(&device)?;
        let mask = mask.as_ref().map(|mask| mask.broadcast(input.shape())).transpose()?;
        let initial = self.initial_value(selected)?;

        let is_empty = reduced.iter().any(|&axis| input.shape()[axis] == 0);
        if initial.is_none() && (is_empty || mask.is_some()) {
            let what = if is_empty { "an empty axis" } else { "under a mask" };
            let reason = format!("reducing {what} needs an identity or an initial value");
            return Err(ufunc.invalid(reason));
        }

        let kept = axes::other_than(&reduced, input.ndim());
        let mut model = input.layout.clone();
        reduced.iter().for_each(|&axis| model.shape[axis] = 1);
        let model = if self.keepdims { model } else { axes::select(&model, &kept) };
        let dtype = selected.outputs[0];
        let layout = axes::layout_like(&model, &model.shape, dtype)?;
        let inputs: PerOperand<_> = [&*input].into_iter().chain(mask.as_deref()).collect();
        self.settings.produce((selected, &device), layout, &inputs, given, |output| {
            let task = (!input.is_empty())
                .then(|| self.plan(selected, &inputs, initial, [&kept, &reduced], output))
                .transpose()?;
            // SAFETY: `produce` vouches for the output, and the checks above for the rest.
            unsafe {
                self.settings.execute(selected, task)?;
                match initial.filter(|_| is_empty) {
                    Some(value) => cast::write(&*array_of(value, dtype, &device)?, output, false),
                    None => Ok(()),
                }
            }
        })
    }

    /// The positions of the axes to reduce, in ascending order.
    fn reduced_axes(&self, ndim: usize) -> Result<Dims<usize>> {
        let ufunc = self.settings.ufunc;
        let mut reduced: Dims<usize> = match &self.axes {
            Axes::One(0 | -1) if ndim == 0 => Dims::new(),
            Axes::One(axis) => Dims::from_elem(axes::position(*axis, ndim)?, 1),
            Axes::Several(axes) => {
                axes.iter().map(|&axis| axes::position(axis, ndim)).collect::<Result<_>>()?
            }
            Axes::All => (0..ndim).collect(),
        };
        reduced.sort_unstable();
        if let Some([axis, _]) = reduced.array_windows().find(|[axis, next]| axis == next) {
            return Err(ufunc.invalid(format!("axis {axis} is given more than once")));
        }
        Ok(reduced)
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
        let (ufunc, operand, from) = (ufunc.name(), "the mask".to_owned(), mask.dtype);
        Err(Error::Cast { ufunc, operand, from, to: DType::Bool, casting: Casting::Safe })
    }

    fn initial_value(&self, selected: &Loop) -> Result<Option<Value>> {
        let dtype = selected.outputs[0];
        Ok(match self.initial {
            Initial::Identity => selected.identity.map(|value| Number::from(value).to_held(dtype)),
            Initial::Number(number) => {
                Some(typing::convert(self.settings.ufunc, "initial", number, dtype)?)
            }
            Initial::FirstElement => None,
        })
    }

    /// `inputs` is the array, then the mask if there is one.
    fn plan(
        &self,
        selected: &Loop,
        inputs: &[&ArrayRef],
        initial: Option<Value>,
        [kept, reduced]: [&[usize]; 2],
        output: &ArrayRef,
    ) -> Result<Task<'static>> {
        let all = axes::other_than(&[], output.ndim());
        let in_output = if self.keepdims { kept } else { &all };
        let (mut input, mut output) = (Regrouped::new(inputs[0]), Regrouped::new(output));
        let mut mask = inputs.get(1).copied().map(Regrouped::new);
        let read = [&mut input].into_iter().chain(&mut mask).map(|array| (array, kept));
        axes::merge(read.chain([(&mut output, in_output)]), Walk::Freely)?;
        let kept = input.ndim();
        let is_free = is_reorderable(self.settings.ufunc.definition, selected);
        let walk = if is_free { Walk::Freely } else { Walk::RowMajor };
        axes::merge([&mut input].into_iter().chain(&mut mask).map(|array| (array, reduced)), walk)?;
        output.push(1, 0);
        let (input, mask, output) = (input.finish(), mask.map(Regrouped::finish), output.finish());
        Ok(Task::Reduce(Reduction { input, kept, mask, initial, starts: None, output }))
    }
}
