//! The options that all methods have, and the steps from a checked call to its device.

use ufunc_kernel::table::Loop;
use ufunc_plan::axes::{self, Domain};
use ufunc_plan::job::{Job, Params};

use crate::call::params::Arguments;
use crate::device::common_device;
use crate::error::{self, Result};
use crate::layout::Layout;
use crate::slots::Slots;
use crate::{Array, ArrayRef, Device, Event, Operand, Ufunc, cast, overlap};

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

    /// The one device of `operands`, `written` and the tables. Its later work follows the events.
    pub fn device<'r>(
        &self,
        operands: impl IntoIterator<Item = &'r Operand<'r>>,
        written: Option<&ArrayRef>,
    ) -> Result<Device> {
        let arrays = written.into_iter().chain(self.params.tables().map(|(_, table)| table));
        let device = common_device(
            operands.into_iter().filter_map(Operand::device).chain(arrays.map(ArrayRef::device)),
        )?;
        self.after.iter().try_for_each(|event| device.follow(event))?;
        Ok(device)
    }

    /// The parameters for `selected`, with tables that are apart from `written`.
    pub fn params(&self, selected: &Loop, written: &ArrayRef, slots: &mut Slots) -> Result<Params> {
        let mut params = Params::new();
        self.params.convert(self.ufunc, selected, &mut params)?;
        self.params.stage_tables(selected, &[written.extent()], self.strict, slots, &mut params)?;
        Ok(params)
    }

    /// Runs the jobs that `plan` gives to fill an array of the loop's dtype and the shape of `layout`.
    ///
    /// That is `given` itself if it has this dtype and overlaps none of `inputs`. Otherwise it is a
    /// new one with `layout`, which is converted into `given` or, failing that, returned.
    ///
    /// # Safety
    ///
    /// The jobs fill the array that `plan` is passed, read only that, `inputs` and arrays of their own,
    /// and otherwise meet the conditions of [`Job`] on `device`. `given` may be written.
    pub unsafe fn produce(
        &self,
        (selected, device): (&Loop, &Device),
        layout: Layout,
        inputs: &[&ArrayRef],
        given: Option<&ArrayRef>,
        plan: impl Fn(&ArrayRef, Params, &mut Slots) -> Result<Jobs>,
    ) -> Result<Option<Array>> {
        let dtype = selected.outputs[0];
        let prepare = |output: &ArrayRef| -> Result<_> {
            let mut slots = Slots::default();
            Ok((plan(output, self.params(selected, output, &mut slots)?, &mut slots)?, slots))
        };
        // SAFETY: the caller's promise, and the output is apart from the inputs.
        let run = |(jobs, slots): (Jobs, Slots)| unsafe {
            jobs.chunks(1).try_for_each(|job| device.run(job, &slots.memory, self.strict))
        };
        if let Some(given) = given {
            if given.shape() != &*layout.shape {
                return Err(error::output_shape(&layout.shape, given.shape()));
            }
            overlap::check_distinct(&given.layout)?;
            if given.dtype == dtype
                && !inputs.iter().any(|input| given.extent().may_overlap(&input.extent()))
            {
                // A second job could fail after the first has written.
                if let Some(one) = Some(prepare(given)?).filter(|(jobs, _)| jobs.len() < 2) {
                    return run(one).map(|()| None);
                }
            }
        }
        // SAFETY: the jobs write every element, and an error drops the array.
        let result = unsafe { Array::allocate(layout, dtype, device, false)? };
        run(prepare(&result)?)?;
        let Some(given) = given else { return Ok(Some(result)) };
        // SAFETY: `given` was checked above, and `result` is new.
        unsafe { cast::write(&result, given, self.strict).map(|()| None) }
    }
}

/// Jobs to run in turn. There are none for an empty result.
pub(super) type Jobs = smallvec::SmallVec<[Job; 1]>;

/// Gives `job` its operands, with lines that run along `axis`. `output` has the other axes of `input`.
pub(super) fn along_axis(
    mut job: Job,
    [input, output]: [&ArrayRef; 2],
    axis: usize,
    slots: &mut Slots,
) -> Jobs {
    if output.is_empty() {
        return Jobs::new();
    }
    job.inputs.push(slots.operand(input));
    job.outputs.push(slots.operand(output));
    let operands = [input.layout.all_axes(), output.layout.all_axes()];
    let domain = Domain { shape: input.shape(), operands: &operands };
    domain.merge_into(&mut job, axes::other_than(&[axis], input.ndim()), Some(operands[0]));
    job.outer = job.shape.len();
    domain.keep_in(&mut job, axis);
    Jobs::from_buf([job])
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

/// The builder methods of a type that keeps a dtype in the given field, and whose `execute` ends in [`Settings::produce`].
macro_rules! result_options {
    ($($dtype:ident).+) => {
        /// Computes in `dtype`. A loop `(dtype, dtype) -> dtype` converts the elements, whatever
        /// that loses. Without one, `reduce` takes a loop `(dtype, B) -> dtype` whose `B` holds them.
        pub fn dtype(mut self, dtype: crate::DType) -> Self {
            self.$($dtype).+ = Some(dtype);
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
