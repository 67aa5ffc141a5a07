//! The path of every elementwise call: resolve, check, allocate, plan, execute.

use std::iter::zip;

use smallvec::SmallVec;
use ufunc_kernel::table::Loop;
use ufunc_plan::axes::{self, Domain};
use ufunc_plan::job::{self, Job};
use ufunc_plan::layout::{Axes, Layout};
use ufunc_plan::{Function, OnStack};

use super::Call;
use crate::device::common_device;
use crate::error::{self, Error, Result};
use crate::operand::Given;
use crate::resolve::{self, InputType, Request};
use crate::scalar::Number;
use crate::slots::Slots;
use crate::{Array, ArrayRef, Casting, DType, Device, Operand, Scalar, cast, overlap};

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
    shape: &'a [usize],
    device: &'a Device,
    has_new_outputs: bool,
}

impl Call<'_> {
    /// Runs the call. `given` has an entry for each output, and its arrays may be written; for each
    /// `None`, a new array is appended to `results`.
    pub(super) fn execute(&self, given: &[Option<&ArrayRef>], results: &mut Arrays) -> Result<()> {
        if self.over.is_some() || self.has_formula() {
            return self.execute_formula(given, results);
        }
        let (mut inputs, mut types) = (OnStack::new(), OnStack::new());
        let selected = self.select(given, &mut inputs, &mut types)?;
        if self.run_directly(selected, (&inputs, &types), given, results)? {
            return Ok(());
        }
        self.check_and_run(selected, &inputs, &types, given, results)
    }

    #[inline(never)]
    fn check_and_run(
        &self,
        selected: &'static Loop,
        inputs: &[Input<'_>],
        types: &[InputType],
        given: &[Option<&ArrayRef>],
        results: &mut Arrays,
    ) -> Result<()> {
        let mask = self.checked_mask(given)?;
        let (definition, mut arrays, mut outer) =
            (self.ufunc.definition, OnStack::new(), OnStack::new());
        let operands = inputs.iter().map(Input::array).chain(given.iter().copied());
        for (position, array) in operands.enumerate() {
            outer.extend(axes::outside_core(
                definition,
                position,
                array.map(|array| &array.layout),
            )?);
            arrays.extend(array);
        }
        arrays.extend(mask.array());
        outer.extend(mask.array().map(|mask| mask.layout.all_axes()));
        let tables = self.params.tables().map(|(_, table)| table);
        let device = common_device(
            self.device
                .iter()
                .cloned()
                .chain(arrays.iter().copied().chain(tables).map(ArrayRef::device)),
        )?;
        let shape = &axes::broadcast(outer.iter().map(|axes| axes.shape))?;
        self.check_outputs(selected, given, shape)?;

        for (index, _) in given.iter().enumerate().filter(|(_, given)| given.is_none()) {
            let (dtype, core) = (selected.outputs[index], definition.cores[inputs.len() + index]);
            let layout =
                Layout::of_result(self.order, [shape, core], dtype, outer.iter().copied())?;
            let zeroed = !matches!(mask, Mask::Everywhere);
            // SAFETY: a job without a mask writes every element, and an error drops the array.
            results.push(unsafe { Array::allocate(layout, dtype, &device, zeroed)? });
        }
        let (mut outputs, mut fresh) = (OnStack::new(), results.iter().map(|array| &**array));
        for output in given {
            outputs.push(output.or_else(|| fresh.next()).expect("a result for each `None`"));
        }
        let (device, has_new_outputs) = (&device, !results.is_empty());
        self.run_job(
            &Checked { selected, inputs, types, mask, shape, device, has_new_outputs },
            &outputs,
        )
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
            Given::Owned(array) => Ok(Input::Array(array)),
            Given::Expr(_) => unreachable!("formulas take another path"),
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
        Err(error::cast(self.ufunc.name(), "the mask", from, DType::Bool, Casting::Safe))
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
                return Err(error::cast(
                    ufunc,
                    format!("output {index}"),
                    from,
                    output.dtype,
                    casting,
                ));
            }
            let core = self.ufunc.definition.cores[selected.inputs.len() + index];
            if !output.shape().iter().eq(shape.iter().chain(core)) {
                return Err(error::output_shape(&[shape, core].concat(), output.shape()));
            }
            overlap::check_distinct(&output.layout)?;
            let overlaps = |other: &ArrayRef| other.extent().may_overlap(&output.extent());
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
    fn run_job(&self, call: &Checked<'_>, outputs: &[&ArrayRef]) -> Result<()> {
        let Checked { selected, mask, shape, device, .. } = *call;
        let (definition, strict, mut slots) =
            (self.ufunc.definition, self.strict, Slots::default());
        let mut job = Job::new(definition.name, Function::Loop(definition, selected));
        job.has_new_outputs = call.has_new_outputs;
        self.params.convert(self.ufunc, selected, &mut job.map.params)?;
        self.after.iter().try_for_each(|event| device.follow(event))?;
        if outputs[0].is_empty() || matches!(mask, Mask::Nowhere) {
            return Ok(());
        }
        let mut extents = OnStack::new();
        outputs.iter().for_each(|output| extents.push(output.extent()));
        self.params.stage_tables(selected, &extents, strict, &mut slots, &mut job.map.params)?;

        // What is read: the inputs, then the mask.
        let (input_cores, output_cores) = definition.cores.split_at(call.inputs.len());
        let (mut copies, mut aliases) = (Vec::new(), OnStack::new());
        for (position, array) in
            call.inputs.iter().map(Input::array).chain([mask.array()]).enumerate()
        {
            aliases.push(None);
            let Some(array) = array else { continue };
            let (extent, core) = (array.extent(), input_cores.get(position));
            if extents.iter().any(|output| output.may_overlap(&extent)) {
                aliases[position] = zip(&extents, output_cores)
                    .position(|(output, own)| core == Some(own) && extent.is_same_as(output));
                if aliases[position].is_none() {
                    copies.push((position, cast::snapshot(array, strict)?));
                }
            }
        }
        let copy =
            |position| copies.iter().find(|(of, _)| *of == position).map(|(_, copy)| &**copy);

        let mut operands = OnStack::new();
        for (position, (input, core)) in zip(call.inputs, input_cores).enumerate() {
            job.inputs.push(match (*input, &call.types[position]) {
                (Input::Array(array), _) => {
                    let array = copy(position).unwrap_or(array);
                    operands.push(array.layout.outside(core.len()));
                    job::Operand { alias: aliases[position], ..slots.core_operand(array, core) }
                }
                (Input::Scalar(_), InputType::Weak(number))
                | (Input::Scalar(Scalar { number, .. }), _) => {
                    operands.push(Axes::default());
                    job::Operand::number(*number, selected.inputs[position])
                }
            });
        }
        for (output, core) in zip(outputs, output_cores) {
            operands.push(output.layout.outside(core.len()));
            job.outputs.push(slots.core_operand(output, core));
        }
        if let Mask::Where(mask) = mask {
            let mask = copy(call.inputs.len()).unwrap_or(mask);
            operands.push(mask.layout.all_axes());
            job.mask = Some(slots.operand(mask));
        }
        let lead = operands[call.inputs.len()];
        Domain { shape, operands: &operands }.merge_into(&mut job, 0..shape.len(), Some(lead));
        // SAFETY: by the conditions of `Job`. (1) `merge_into` made the shape. (2) Layouts lie in their
        // buffers, all on `device`. (3) The checks of outputs. (4) The copies. (5, 6) The loop's own.
        unsafe { device.run(std::slice::from_ref(&job), &slots.memory, strict) }
    }
}
