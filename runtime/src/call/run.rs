//! The path of every elementwise call: resolve, check, allocate, plan, execute.

use std::iter::zip;

use smallvec::SmallVec;
use ufunc_kernel::table::Loop;

use super::Call;
use super::params::TableCopies;
use crate::device::common_device;
use crate::error::{Error, Result};
use crate::launch::{Access, Launch, PerOperand};
use crate::operand::Given;
use crate::plan::overlap::{self, Extent};
use crate::resolve::{self, InputType, Request};
use crate::scalar::Number;
use crate::{Array, ArrayRef, Casting, DType, Device, Operand, Scalar, cast, plan};

pub(super) type Arrays = SmallVec<[Array; 2]>;

/// An input or the mask, with `Out` looked up.
#[derive(Clone, Copy)]
enum Input<'a> {
    Array(&'a ArrayRef),
    Scalar(&'a Scalar),
}

impl<'a> Input<'a> {
    #[inline]
    fn array(&self) -> Option<&'a ArrayRef> {
        match *self {
            Input::Array(array) => Some(array),
            Input::Scalar(_) => None,
        }
    }

    #[inline]
    fn input_type(&self) -> InputType {
        match *self {
            Input::Array(array) => InputType::Strong(array.dtype),
            Input::Scalar(scalar) => {
                scalar.dtype().map_or(InputType::Weak(scalar.number), InputType::Strong)
            }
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
}

impl Call<'_> {
    /// Runs the call. `given` has an entry for each output, and its arrays may be written; for each
    /// `None`, a new array is appended to `results`.
    pub(super) fn execute(&self, given: &[Option<&ArrayRef>], results: &mut Arrays) -> Result<()> {
        self.ufunc.expect_count("outputs", self.ufunc.nout(), given.len())?;
        let (mut inputs, mut types) = (PerOperand::new(), PerOperand::new());
        let selected = self.select(given, &mut inputs, &mut types)?;
        let mask = self.checked_mask(given)?;

        let mut arrays = PerOperand::new();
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
        let (mut outputs, mut fresh) = (PerOperand::new(), results.iter().map(|array| &**array));
        given
            .iter()
            .filter_map(|given| given.or_else(|| fresh.next()))
            .for_each(|one| outputs.push(one));
        self.launch(
            &Checked { selected, inputs: &inputs, types: &types, mask, device: &device },
            &outputs,
        )
    }

    pub(super) fn resolve_only(&self) -> Result<&'static Loop> {
        self.select(&[], &mut PerOperand::new(), &mut PerOperand::new())
    }

    /// Fills in `inputs` and `types`, and picks the loop.
    #[inline]
    fn select<'s>(
        &'s self,
        given: &[Option<&'s ArrayRef>],
        inputs: &mut PerOperand<Input<'s>>,
        types: &mut PerOperand<InputType>,
    ) -> Result<&'static Loop> {
        self.ufunc.expect_count("inputs", self.ufunc.nin(), self.inputs.len())?;
        for operand in &self.inputs {
            let input = self.look_up(operand, given)?;
            inputs.push(input);
            types.push(input.input_type());
        }
        let signature = &self.options.signature;
        let request = Request { dtype: self.dtype, signature, casting: self.casting };
        resolve::resolve(self.ufunc.definition, types, &request)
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
        for (index, (output, &from)) in zip(given, selected.outputs).enumerate() {
            let Some(output) = output else { continue };
            let (ufunc, to, casting) = (self.ufunc.name(), output.dtype, self.casting);
            if !casting.allows(from, to) {
                return Err(Error::Cast {
                    ufunc,
                    operand: format!("output {index}"),
                    from,
                    to,
                    casting,
                });
            }
            if !output.shape().iter().eq(shape) {
                let (expected, found) = (shape.to_vec(), output.shape().to_vec());
                return Err(Error::OutputShape { expected, found });
            }
            overlap::check_distinct(output)?;
            let overlaps = |earlier: &Option<&ArrayRef>| {
                earlier.is_some_and(|earlier| Extent::of(earlier).may_overlap(&Extent::of(output)))
            };
            if let Some(earlier) = given[..index].iter().position(overlaps) {
                return Err(Error::Overlap(format!(
                    "{ufunc}: outputs {earlier} and {index} overlap"
                )));
            }
        }
        Ok(())
    }

    /// Converts the numbers, copies what the outputs would clobber, and hands over to the device.
    #[inline]
    fn launch(&self, call: &Checked<'_>, outputs: &[&ArrayRef]) -> Result<()> {
        let (mut copies, mut table_copies) = (Vec::new(), TableCopies::new());
        let mut launch = Launch::new(self.ufunc.definition, call.selected);
        self.params.convert(self.ufunc, call.selected, &mut launch.params)?;
        self.after.iter().try_for_each(|event| call.device.follow(event))?;
        if outputs[0].is_empty() || matches!(call.mask, Mask::Nowhere) {
            return Ok(());
        }
        let mut extents = PerOperand::new();
        outputs.iter().for_each(|output| extents.push(Extent::of(output)));
        let (strict, params) = (self.strict, &mut launch.params);
        self.params.stage_tables(call.selected, &extents, strict, &mut table_copies, params)?;

        let mut layouts = PerOperand::new();
        for (position, input) in call.inputs.iter().enumerate() {
            layouts.push(input.array().map(|array| &array.layout));
            launch.operands.push(match (*input, &call.types[position]) {
                (Input::Array(array), _) => Access::of(array),
                (Input::Scalar(_), InputType::Weak(number))
                | (Input::Scalar(Scalar { number, .. }), _) => {
                    Access::constant(*number, call.selected.inputs[position])
                }
            });
            let Input::Array(array) = input else { continue };
            let extent = Extent::of(array);
            if extents.iter().any(|output| output.may_overlap(&extent)) {
                match outputs.iter().position(|output| overlap::is_same(array, output)) {
                    None => copies.push((position, cast::snapshot(array, strict)?)),
                    alias => launch.operands[position].alias = alias,
                }
            }
        }
        for array in outputs.iter().copied().chain(call.mask.array()) {
            layouts.push(Some(&array.layout));
            launch.operands.push(Access::of(array));
        }
        if let Mask::Where(mask) = call.mask
            && extents.iter().any(|output| output.may_overlap(&Extent::of(mask)))
        {
            copies.push((layouts.len() - 1, cast::snapshot(mask, strict)?));
        }
        for (position, copy) in &copies {
            (layouts[*position], launch.operands[*position]) =
                (Some(&copy.layout), Access::of(copy));
        }

        plan::merge_axes(&outputs[0].layout, &layouts, &mut launch.operands, &mut launch.shape);
        // SAFETY: by the conditions of `Launch`. (1) `merge_axes` made the shape. (2) Layouts lie in
        // their buffers, all on `device`. (3) `check_outputs`. (4) The copies above. (5) `convert`.
        unsafe { call.device.execute(&launch, strict) }
    }
}
