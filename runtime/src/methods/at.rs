//! `at`.

use std::iter::zip;

use ufunc_kernel::table::Loop;
use ufunc_plan::axes::{self, Domain};
use ufunc_plan::function::Composer;
use ufunc_plan::job::{self, Closure, Index, Job, Scatter, Sink};
use ufunc_plan::{Function, PerOperand};

use super::input::Input;
use super::settings::{Settings, common_options};
use super::{accumulator, indices};
use crate::casting::Kind;
use crate::error::{Error, Result};
use crate::layout::{Axes, Dims, Layout, checked_len};
use crate::operand::Given;
use crate::resolve::{self, InputType, Request};
use crate::scalar::Number;
use crate::slots::Slots;
use crate::{ArrayRef, ArrayViewMut, Device, Operand, Ufunc, overlap};

/// An update in place that has not run yet, from [`Ufunc::at`].
#[derive(Debug)]
#[must_use = "an update does nothing until it is run"]
pub struct At<'a> {
    settings: Settings<'a>,
    target: ArrayViewMut<'a>,
    indices: Vec<Operand<'a>>,
    values: Option<Operand<'a>>,
    is_in_range: bool,
}

impl<'a> At<'a> {
    pub(super) fn new(
        ufunc: &'static Ufunc,
        target: ArrayViewMut<'a>,
        indices: Vec<Operand<'a>>,
    ) -> Self {
        At { settings: Settings::new(ufunc), target, indices, values: None, is_in_range: false }
    }

    /// Sets the second input of a binary ufunc. It broadcasts to the shape of the indices followed
    /// by the target's remaining axes.
    pub fn values(mut self, values: impl Into<Operand<'a>>) -> Self {
        self.values = Some(values.into());
        self
    }

    /// Says that every index is in range, which saves a pass, and on a GPU a wait.
    #[doc(hidden)]
    pub fn in_range(self) -> Self {
        At { is_in_range: true, ..self }
    }

    common_options!('a);

    /// Runs. Each result is converted to the target's dtype, whatever that loses. After an error,
    /// such as an index out of range, nothing has been written.
    pub fn run(self) -> Result<()> {
        let (ufunc, strict) = (self.settings.ufunc, self.settings.strict);
        let device =
            self.settings.device(self.indices.iter().chain(&self.values), Some(&self.target))?;
        let (selected, number) = self.select()?;
        overlap::check_distinct(&self.target.layout)?;

        // No index at all names the whole target, as index 0 of a new first axis does.
        let zero = [Operand::from(0)];
        let (target, operands) = match &*self.indices {
            [] => ((*self.target).insert_axis(0)?, &zero[..]),
            given => (self.target.view(), given),
        };
        let (indices, index_shape) = checked_indices(ufunc, operands, &target, &device)?;
        let slice_shape = &target.shape()[indices.len()..];
        let shape: Dims<usize> = index_shape.iter().chain(slice_shape).copied().collect();
        checked_len(&shape, target.dtype)?;
        let values = self.values.as_ref().filter(|_| number.is_none());
        let values =
            values.map(|values| Input::new(ufunc, "values", values, &device)).transpose()?;
        values.as_ref().map(|values| values.broadcast(&shape)).transpose()?;

        let mut slots = Slots::default();
        let params = self.settings.params(selected, &target, &mut slots)?;
        let check = |indices: &[Input<'_>]| {
            indices::check(indices.iter().map(|index| &**index), target.shape())
        };
        if index_shape.contains(&0) {
            return Ok(());
        } else if target.is_empty() {
            return check(&indices);
        }

        let indices = indices.into_iter().map(|index| index.apart_from(&target, strict));
        let indices = indices.collect::<Result<PerOperand<_>>>()?;
        let values = values.map(|all| all.apart_from(&target, strict)).transpose()?;
        let map = selected
            .inputs
            .get(1)
            .map_or_else(|| Composer::default().finish(&[]), |&dtype| Function::identity(dtype));
        let mut job = Job::new(ufunc.name(), map);
        job.inputs.extend(number.map(|number| job::Operand::number(number, selected.inputs[1])));
        job.inputs.extend(values.as_ref().map(|values| slots.operand(values)));
        job.outputs.push(slots.operand(&target));
        let is_reorderable = accumulator::is_reorderable(ufunc.definition, selected)
            && target.dtype == selected.outputs[0];
        let index = |(index, (len, stride)): (&Input<'_>, _)| Index {
            operand: slots.operand(index),
            len,
            stride,
        };
        job.sink = Sink::Scatter(Box::new(Scatter {
            update: Closure { function: Function::Loop(ufunc.definition, selected), params },
            indices: zip(&indices, target.layout.axes()).map(index).collect(),
            is_reorderable,
            is_in_range: self.is_in_range,
            identity: accumulator::identity(selected).filter(|_| is_reorderable),
        }));
        arrange(&mut job, &shape, &target, &indices, values.as_deref());
        // SAFETY: the target is borrowed exclusively and was checked, and what it overlaps is copied.
        match unsafe { device.run(&[job], &slots.memory, strict) } {
            // The device does not say which index it was.
            Err(error @ Error::Indexing(_)) => check(&indices).and(Err(error)),
            outcome => outcome,
        }
    }

    /// The loop of an ordinary call on the target and the values, and those if they are one number.
    fn select(&self) -> Result<(&'static Loop, Option<Number>)> {
        let ufunc = self.settings.ufunc;
        ufunc.expect_elementwise("at")?;
        ufunc.expect_one_output("at")?;
        match (ufunc.nin(), &self.values) {
            (1, None) | (2, Some(_)) => {}
            (1, Some(_)) => {
                return Err(ufunc.invalid("it is unary, so `at` takes no values".into()));
            }
            (2, None) => return Err(ufunc.invalid("it is binary, so `at` needs values".into())),
            _ => ufunc.expect_binary("at")?,
        }
        let mut types = PerOperand::from_elem(InputType::Strong(self.target.dtype), 1);
        let mut number = None;
        if let Some(Operand(Given::Scalar(scalar))) = &self.values {
            number = Some(scalar.number);
            types.push(scalar.dtype().map_or(InputType::Weak(scalar.number), InputType::Strong));
        } else if let Some(Operand(Given::Expr(values))) = &self.values {
            types.push(InputType::Strong(values.dtype()?));
        } else if let Some(values) = &self.values {
            let values = Input::new(ufunc, "values", values, &Device::cpu())?;
            types.push(InputType::Strong(values.dtype));
        }
        let request =
            Request { tables: &self.settings.params.table_dtypes(), ..Request::default() };
        let selected = resolve::resolve(ufunc.definition, &mut types, &request)?;
        let selected = resolve::specialize(ufunc.special_cases, selected, |index| {
            number.filter(|_| index == 1)
        });
        Ok((
            selected,
            if let [_, InputType::Weak(fitted)] = *types { Some(fitted) } else { number },
        ))
    }
}

/// The index arrays, and the shape to which they broadcast.
fn checked_indices<'o>(
    ufunc: &Ufunc,
    operands: &'o [Operand<'_>],
    target: &ArrayRef,
    device: &Device,
) -> Result<(PerOperand<Input<'o>>, Dims<usize>)> {
    if operands.len() > target.ndim() {
        let (count, shape) = (operands.len(), target.shape());
        return Err(Error::Indexing(format!("{count} indices are too many for shape {shape:?}")));
    }
    let arrays = operands.iter().map(|operand| Input::new(ufunc, "indices", operand, device));
    let arrays = arrays.collect::<Result<PerOperand<_>>>()?;
    if let Some(other) = arrays.iter().find(|array| Kind::of(array.dtype) != Kind::Int) {
        return Err(Error::Indexing(format!("indices must be integers, not {}", other.dtype)));
    }
    let shape = axes::broadcast(arrays.iter().map(|array| array.shape()));
    Ok((arrays, shape.map_err(|error| Error::Indexing(format!("index {error}")))?))
}

/// Gives `job` its axes: those of the indices, in their order, and then those of a slice.
fn arrange(
    job: &mut Job,
    shape: &[usize],
    target: &ArrayRef,
    indices: &[Input<'_>],
    values: Option<&ArrayRef>,
) {
    let within = target.ndim() - indices.len();
    let slice = Axes {
        shape: &target.shape()[indices.len()..],
        strides: &target.strides()[indices.len()..],
    };
    let padded = |index: &Input<'_>| {
        let (shape, strides) =
            index.layout.axes().chain(std::iter::repeat_n((1, 0), within)).unzip();
        Layout { shape, strides, offset: 0 }
    };
    let padded = PerOperand::from_iter(indices.iter().map(padded));
    let values = job
        .inputs
        .iter()
        .map(|_| values.map_or(Axes::default(), |values| values.layout.all_axes()));
    let operands =
        PerOperand::from_iter(values.chain([slice]).chain(padded.iter().map(Layout::all_axes)));
    let (domain, split) = (Domain { shape, operands: &operands }, shape.len() - within);
    domain.merge_into(job, 0..split, None);
    job.outer = job.shape.len();
    domain.merge_into(job, split..shape.len(), Some(slice));
}
