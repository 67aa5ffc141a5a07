//! The path of every elementwise call: resolve, check, allocate, plan, execute.

use std::iter::zip;

use smallvec::SmallVec;
use ufunc_kernel::table::Loop;

use super::Call;
use super::params::TableCopies;
use crate::device::common_device;
use crate::error::{Error, Result};
use crate::launch::{Access, Launch, OnStack};
use crate::operand::Given;
use crate::plan::overlap::{self, Extent};
use crate::resolve::{self, InputType, Request};
use crate::scalar::Number;
use crate::{Array, ArrayRef, Casting, DType, Device, Operand, Scalar, cast, plan};

pub(super) type Arrays = SmallVec<[Array; 2]>;

/// An input or the mask, with `Out` looked up.
#[derive(Clone, Copy)]
pub(super) enum Input<'a> {
    Array(&'a ArrayRef),
    Scalar(&'a Scalar),
}

impl<'a> Input<'a> {
    #[inline]
    pub fn array(&self) -> Option<&'a ArrayRef> {
        match *self {
            Input::Array(array) => Some(array),
            Input::Scalar(_) => None,
        }
    }

    #[inline]
    fn input_type(&self) -> InputType {
        match *self {
            Input::Array(array) => InputType::Strong(array.dtype),
            Input::Scalar(scalar) => InputType::of(scalar),
        }
    }
}

/// Where a call computes.
#[derive(Clone, Copy)]
enum Mask<'a> {
    Everywhere,
    Nowhere,
    Where(&'a ArrayRef),
}

impl<'a> Mask<'a> {
    #[inline]
    fn array(self) -> Option<&'a ArrayRef> {
        if let Mask::Where(array) = self { Some(array) } else { None }
    }
}

/// A call that has passed every check.
struct Checked<'a> {
    selected: &'static Loop,
    inputs: &'a [Input<'a>],
    types: &'a [InputType],
    mask: Mask<'a>,
    device: &'a Device,
    has_new_outputs: bool,
}

impl Call<'_> {
    /// Runs the call. `given` has an entry for each output, and its arrays may be written; for each
    /// `None`, a new array is appended to `results`.
    pub(super) fn execute(&self, given: &[Option<&ArrayRef>], results: &mut Arrays) -> Result<()> {
        let (mut inputs, mut types) = (OnStack::new(), OnStack::new());
        let selected = self.select(given, &mut inputs, &mut types)?;
        if self.run_directly(selected, (&inputs, &types), given, results)? {
            return Ok(());
        }
        self.check_and_launch(selected, &inputs, &types, given, results)
    }

    #[inline(never)]
    fn check_and_launch(
        &self,
        selected: &'static Loop,
        inputs: &[Input<'_>],
        types: &[InputType],
        given: &[Option<&ArrayRef>],
        results: &mut Arrays,
    ) -> Result<()> {
        let mask = self.checked_mask(given)?;
        let mut arrays = OnStack::new();
        inputs.iter().filter_map(Input::array).for_each(|array| arrays.push(array));
        given.iter().flatten().for_each(|&array| arrays.push(array));
        mask.array().into_iter().for_each(|array| arrays.push(array));
        let tables = self.params.tables().map(|(_, table)| table);
        let device = common_device(self.device.as_ref(), arrays.iter().copied().chain(tables))?;
        let shape = plan::broadcast(arrays.iter().map(|array| array.shape()))?;
        self.check_outputs(selected, given, &shape)?;

        for (_, &dtype) in zip(given, selected.outputs).filter(|(given, _)| given.is_none()) {
            let layout =
                self.order.layout(&shape, dtype, arrays.iter().map(|array| &array.layout))?;
            let zeroed = !matches!(mask, Mask::Everywhere);
            // SAFETY: a launch without a mask writes every element, and an error drops the array.
            results.push(unsafe { Array::allocate(layout, dtype, &device, zeroed)? });
        }
        let (mut outputs, mut fresh) = (OnStack::new(), results.iter().map(|array| &**array));
        for output in given {
            outputs.push(output.or_else(|| fresh.next()).expect("a result for each `None`"));
        }
        let (device, has_new_outputs) = (&device, !results.is_empty());
        self.launch(&Checked { selected, inputs, types, mask, device, has_new_outputs }, &outputs)
    }

    pub(super) fn resolve_only(&self) -> Result<&'static Loop> {
        self.select(&[], &mut OnStack::new(), &mut OnStack::new())
    }

    /// Fills in `inputs` and `types`, and picks the loop.
    #[inline]
    fn select<'s>(
        &'s self,
        given: &[Option<&'s ArrayRef>],
        inputs: &mut OnStack<Input<'s>>,
        types: &mut OnStack<InputType>,
    ) -> Result<&'static Loop> {
        self.ufunc.expect_count("inputs", self.ufunc.nin(), self.inputs.len())?;
        for operand in &self.inputs {
            let input = self.look_up(operand, given)?;
            inputs.push(input);
            types.push(input.input_type());
        }
        let (signature, tables) = (&self.options.signature, &self.params.table_dtypes());
        let request = Request { dtype: self.dtype, signature, casting: self.casting, tables };
        let selected = resolve::resolve(self.ufunc.definition, types, &request)?;
        Ok(resolve::specialize(self.ufunc.special_cases, selected, |index| match inputs[index] {
            Input::Scalar(scalar) => Some(scalar.number),
            Input::Array(_) => None,
        }))
    }

    #[inline]
    fn look_up<'s>(
        &self,
        operand: &'s Operand<'_>,
        given: &[Option<&'s ArrayRef>],
    ) -> Result<Input<'s>> {
        match &operand.0 {
            Given::Borrowed(array) => Ok(Input::Array(array)),
            Given::View(view) => Ok(Input::Array(view)),
            Given::Scalar(scalar) => Ok(Input::Scalar(scalar)),
            Given::Out(index) => {
                given.get(*index).copied().flatten().map(Input::Array).ok_or_else(|| {
                    self.ufunc
                        .misuse(format!("`Out({index})` reads output {index}, which was not given"))
                })
            }
        }
    }

    #[inline]
    fn checked_mask<'s>(&'s self, given: &[Option<&'s ArrayRef>]) -> Result<Mask<'s>> {
        let Some(mask) = &self.mask else { return Ok(Mask::Everywhere) };
        let from = match self.look_up(mask, given)? {
            Input::Array(array) if array.dtype == DType::Bool => return Ok(Mask::Where(array)),
            Input::Array(array) => array.dtype,
            Input::Scalar(scalar) => match scalar.number {
                Number::Bool(true) => return Ok(Mask::Everywhere),
                Number::Bool(false) => return Ok(Mask::Nowhere),
                number => scalar.dtype().unwrap_or(number.kind().default_dtype()),
            },
        };
        let (ufunc, operand) = (self.ufunc.name(), "the mask".to_owned());
        Err(Error::Cast { ufunc, operand, from, to: DType::Bool, casting: Casting::Safe })
    }

    #[inline]
    fn check_outputs(
        &self,
        selected: &Loop,
        given: &[Option<&ArrayRef>],
        shape: &[usize],
    ) -> Result<()> {
        let (ufunc, casting) = (self.ufunc.name(), self.casting);
        for (index, (output, &from)) in zip(given, selected.outputs).enumerate() {
            let Some(output) = output else { continue };
            if !casting.allows(from, output.dtype) {
                let operand = format!("output {index}");
                return Err(Error::Cast { ufunc, operand, from, to: output.dtype, casting });
            }
            if !output.shape().iter().eq(shape) {
                let (expected, found) = (shape.to_vec(), output.shape().to_vec());
                return Err(Error::OutputShape { expected, found });
            }
            overlap::check_distinct(output)?;
            let overlaps = |other: &ArrayRef| Extent::of(other).may_overlap(&Extent::of(output));
            if let Some(other) = given[..index].iter().position(|other| other.is_some_and(overlaps))
            {
                return Err(Error::Overlap(format!(
                    "{ufunc}: outputs {other} and {index} overlap"
                )));
            }
        }
        Ok(())
    }

    /// Converts the numbers, copies what the outputs would clobber, and hands over to the device.
    #[inline]
    fn launch(&self, call: &Checked<'_>, outputs: &[&ArrayRef]) -> Result<()> {
        let Checked { selected, mask, device, .. } = *call;
        let (mut copies, mut table_copies) = (Vec::new(), TableCopies::new());
        let mut launch = Launch::new(self.ufunc.definition, selected);
        launch.has_new_outputs = call.has_new_outputs;
        self.params.convert(self.ufunc, selected, &mut launch.params)?;
        self.after.iter().try_for_each(|event| device.follow(event))?;
        if outputs[0].is_empty() || matches!(mask, Mask::Nowhere) {
            return Ok(());
        }
        let mut extents = OnStack::new();
        outputs.iter().for_each(|output| extents.push(Extent::of(output)));
        let is_clobbered = |array| {
            let extent = Extent::of(array);
            extents.iter().any(|output| output.may_overlap(&extent))
        };
        let strict = self.strict;
        self.params.stage_tables(
            selected,
            &extents,
            strict,
            &mut table_copies,
            &mut launch.params,
        )?;

        let mut layouts = OnStack::new();
        for (position, input) in call.inputs.iter().enumerate() {
            layouts.push(input.array().map(|array| &array.layout));
            match (*input, &call.types[position]) {
                (Input::Array(array), _) => {
                    let alias = outputs.iter().position(|output| overlap::is_same(array, output));
                    if alias.is_none() && is_clobbered(array) {
                        copies.push((position, cast::snapshot(array, strict)?));
                    }
                    launch.operands.push(Access { alias, ..Access::of(array) });
                }
                (Input::Scalar(_), InputType::Weak(number))
                | (Input::Scalar(Scalar { number, .. }), _) => {
                    launch.operands.push(Access::constant(*number, selected.inputs[position]));
                }
            }
        }
        for output in outputs {
            layouts.push(Some(&output.layout));
            launch.operands.push(Access::of(output));
        }
        if let Mask::Where(mask) = mask {
            if is_clobbered(mask) {
                copies.push((layouts.len(), cast::snapshot(mask, strict)?));
            }
            layouts.push(Some(&mask.layout));
            launch.operands.push(Access::of(mask));
        }
        for (position, copy) in &copies {
            (layouts[*position], launch.operands[*position]) =
                (Some(&copy.layout), Access::of(copy));
        }

        plan::merge_axes(&outputs[0].layout, &layouts, &mut launch.operands, &mut launch.shape);
        // SAFETY: by the conditions of `Launch`. (1) The planner made the shape. (2) Layouts lie in
        // their buffers, all on `device`. (3) The checks of outputs. (4) The copies. (5) `convert`.
        unsafe { device.execute(&launch, strict) }
    }
}
