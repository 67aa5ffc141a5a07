//! `at`.

use std::iter::zip;

use ufunc_kernel::table::Loop;

use super::axes::{self, Regrouped, Walk};
use super::indices;
use super::input::Input;
use super::settings::{Settings, common_options};
use super::task::{Scatter, Task, Values};
use crate::casting::Kind;
use crate::error::{Error, Result};
use crate::launch::PerOperand;
use crate::layout::{Dims, checked_len};
use crate::operand::Given;
use crate::plan::{self, overlap};
use crate::resolve::{self, InputType, Request};
use crate::scalar::Number;
use crate::{ArrayRef, ArrayView, ArrayViewMut, Device, Operand, Ufunc};

/// An update in place that has not run yet, from [`Ufunc::at`].
#[derive(Debug)]
#[must_use = "an update does nothing until it is run"]
pub struct At<'a> {
    settings: Settings<'a>,
    target: ArrayViewMut<'a>,
    indices: Vec<Operand<'a>>,
    values: Option<Operand<'a>>,
}

impl<'a> At<'a> {
    pub(super) fn new(
        ufunc: &'static Ufunc,
        target: ArrayViewMut<'a>,
        indices: Vec<Operand<'a>>,
    ) -> Self {
        At { settings: Settings::new(ufunc), target, indices, values: None }
    }

    /// Sets the second input of a binary ufunc. It broadcasts to the shape of the indices followed
    /// by the target's remaining axes.
    pub fn values(mut self, values: impl Into<Operand<'a>>) -> Self {
        self.values = Some(values.into());
        self
    }

    common_options!('a);

    /// Runs. Each result is converted to the target's dtype, whatever that loses. After an error,
    /// such as an index out of range, nothing has been written.
    pub fn run(self) -> Result<()> {
        let (ufunc, strict) = (self.settings.ufunc, self.settings.strict);
        let lent = self.indices.iter().chain(&self.values).filter_map(Operand::array);
        let device = self.settings.device([&*self.target].into_iter().chain(lent))?;
        let (selected, number) = self.select()?;
        overlap::check_distinct(&self.target)?;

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
        let values = self.values.as_ref().and_then(Operand::array);
        values.map(|values| values.broadcast(&shape)).transpose()?;

        if index_shape.contains(&0) || target.is_empty() {
            if !index_shape.contains(&0) {
                indices::check(indices.iter().map(|index| &**index), target.shape())?;
            }
            // SAFETY: there is no task.
            return unsafe { self.settings.execute(selected, None) };
        }
        let indices = indices.into_iter().map(|index| index.apart_from(&target, strict));
        let indices = indices.collect::<Result<PerOperand<_>>>()?;
        let indices = indices.iter().map(|index| index.broadcast(&index_shape));
        let indices = indices.collect::<Result<PerOperand<_>>>()?;
        let values = values.map(|all| Input::Lent(all).apart_from(&target, strict)).transpose()?;
        let values = values.as_ref().map(|values| values.broadcast(&shape)).transpose()?;

        let mut scatter = regroup(&target, &indices, values.as_deref())?;
        if let Some(number) = number {
            scatter.values = Values::Number(number.to_held(selected.inputs[1]));
        }
        // SAFETY: the target is borrowed exclusively and was checked, and what it overlaps is copied.
        unsafe { self.settings.execute(selected, Some(Task::Scatter(scatter))) }
    }

    /// The loop of an ordinary call on the target and the values, and those if they are one number.
    fn select(&self) -> Result<(&'static Loop, Option<Number>)> {
        let ufunc = self.settings.ufunc;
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
    let shape = plan::broadcast(arrays.iter().map(|array| array.shape()));
    Ok((arrays, shape.map_err(|error| Error::Indexing(format!("index {error}")))?))
}

/// Merges the axes of the indices, keeping their order, and those of a slice.
fn regroup(
    target: &ArrayRef,
    indices: &[ArrayView<'_>],
    values: Option<&ArrayRef>,
) -> Result<Scatter> {
    let of_indices: Dims<usize> = (0..indices[0].ndim()).collect();
    let in_target: Dims<usize> = (indices.len()..target.ndim()).collect();
    let in_values: Dims<usize> = (of_indices.len()..).take(in_target.len()).collect();
    let (mut target, mut values) = (Regrouped::new(target), values.map(Regrouped::new));
    let mut indices: PerOperand<_> = indices.iter().map(|index| Regrouped::new(index)).collect();

    let members = indices.iter_mut().chain(&mut values).map(|array| (array, &*of_indices));
    axes::merge(members, Walk::RowMajor)?;
    (0..indices.len()).for_each(|axis| target.keep(axis));
    let members = zip([&mut target].into_iter().chain(&mut values), [&*in_target, &*in_values]);
    axes::merge(members, Walk::Freely)?;
    Ok(Scatter {
        target: target.finish(),
        indices: indices.into_iter().map(Regrouped::finish).collect(),
        values: values.map_or(Values::None, |values| Values::Array(values.finish())),
    })
}
