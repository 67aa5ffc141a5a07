//! The options that all methods have, and the steps from a checked call to its device.

use ufunc_kernel::table::Loop;

use super::task::{Operation, Task};
use crate::call::params::{Arguments, TableCopies};
use crate::device::common_device;
use crate::error::{Error, Result};
use crate::launch::{Params, PerOperand};
use crate::layout::Layout;
use crate::plan::overlap::{self, Extent};
use crate::{Array, ArrayRef, Device, Event, Ufunc, cast};

#[derive(Clone, Debug)]
pub(super) struct Settings<'a> {
    pub ufunc: &'static Ufunc,
    pub params: Arguments<'a>,
    pub after: Vec<Event>,
    pub strict: bool,
}

impl Settings<'_> {
    pub fn new(ufunc: &'static Ufunc) -> Self {
        Settings { ufunc, params: Arguments::default(), after: Vec::new(), strict: false }
    }

    /// The one device of `arrays` and the tables. Its later work follows the events.
    pub fn device<'r>(&'r self, arrays: impl IntoIterator<Item = &'r ArrayRef>) -> Result<Device> {
        let tables = self.params.tables().map(|(_, table)| table);
        let arrays: PerOperand<_> = arrays.into_iter().chain(tables).collect();
        let device = common_device(None, arrays.iter().copied())?;
        self.after.iter().try_for_each(|event| device.follow(event))?;
        Ok(device)
    }

    /// Has `compute` fill an array of the loop's dtype and the shape of `layout`, on `device`.
    ///
    /// That is `given` itself if it has this dtype and overlaps none of `inputs`. Otherwise it is a
    /// new one with `layout`, which is converted into `given` or, failing that, returned.
    pub fn produce(
        &self,
        (selected, device): (&Loop, &Device),
        layout: Layout,
        inputs: &[&ArrayRef],
        given: Option<&ArrayRef>,
        compute: impl FnOnce(&ArrayRef) -> Result<()>,
    ) -> Result<Option<Array>> {
        let dtype = selected.outputs[0];
        if let Some(given) = given {
            if given.shape() != &*layout.shape {
                let (expected, found) = (layout.shape.to_vec(), given.shape().to_vec());
                return Err(Error::OutputShape { expected, found });
            }
            overlap::check_distinct(given)?;
            let extent = Extent::of(given);
            let overlaps = inputs.iter().any(|input| extent.may_overlap(&Extent::of(input)));
            if given.dtype == dtype && !overlaps {
                return compute(given).map(|()| None);
            }
        }
        // SAFETY: `compute` writes every element, and an error drops the array.
        let result = unsafe { Array::allocate(layout, dtype, device, false)? };
        compute(&result)?;
        let Some(given) = given else { return Ok(Some(result)) };
        // SAFETY: `given` was checked above, and `result` is new.
        unsafe { cast::write(&result, given, self.strict).map(|()| None) }
    }

    /// Checks the parameters, then runs `task`, if there is one, with the loop `selected`.
    ///
    /// # Safety
    ///
    /// But for its parameters, `task` meets the conditions of [`super::task`].
    pub unsafe fn execute(&self, selected: &'static Loop, task: Option<Task<'_>>) -> Result<()> {
        let (mut copies, mut params) = (TableCopies::new(), Params::new());
        self.params.convert(self.ufunc, selected, &mut params)?;
        let Some(task) = task else { return Ok(()) };
        let written = task.written();
        let extents = [Extent::of(written)];
        self.params.stage_tables(selected, &extents, self.strict, &mut copies, &mut params)?;
        let operation = Operation { definition: self.ufunc.definition, selected, params: &params };
        // SAFETY: the caller's promise, and the parameters have just been converted.
        unsafe { written.device().execute_method(&operation, &task, self.strict) }
    }
}

/// The builder methods of a type with a field `settings`.
macro_rules! common_options {
    ($a:lifetime) => {
        /// Sets the parameter called `name` to a number, or to a 1-D array if it is a lookup table.
        pub fn param(mut self, name: &str, value: impl Into<crate::Operand<$a>>) -> Self {
            self.settings.params.set_named(self.settings.ufunc, name, value.into());
            self
        }

        /// Makes the call follow the work, on any device, that `event` marks.
        pub fn after(mut self, event: &crate::Event) -> Self {
            self.settings.after.push(event.clone());
            self
        }

        /// Makes it an error, rather than a fallback to the CPU, if the device cannot run the loop.
        pub fn strict(mut self) -> Self {
            self.settings.strict = true;
            self
        }
    };
}

/// The builder methods of a type with a field `dtype`, whose `execute` ends in [`Settings::produce`].
macro_rules! result_options {
    () => {
        /// Computes in `dtype`. A loop `(dtype, dtype) -> dtype` converts the elements, whatever
        /// that loses. Without one, `reduce` takes a loop `(dtype, B) -> dtype` whose `B` holds them.
        pub fn dtype(mut self, dtype: crate::DType) -> Self {
            self.dtype = Some(dtype);
            self
        }

        /// Runs, and returns a new array.
        pub fn run(&self) -> crate::error::Result<crate::Array> {
            self.execute(None).map(|result| result.expect("no output was given"))
        }

        /// Runs, and converts the result into `output`, whatever that loses. As in NumPy, the
        /// output's dtype takes part in choosing the loop. After an error, nothing has been written.
        pub fn run_into<'o>(
            &self,
            output: impl Into<crate::ArrayViewMut<'o>>,
        ) -> crate::error::Result<()> {
            self.execute(Some(&output.into())).map(drop)
        }
    };
}

pub(super) use {common_options, result_options};
