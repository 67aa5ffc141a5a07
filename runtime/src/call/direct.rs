//! A shortcut for the commonest CPU call: every operand is one run of the loop's own dtype.
//!
//! Such a call needs no plan, and planning would be most of a small one's time. Whatever is unusual,
//! or wrong, is left to the general path.

use std::iter::zip;
use std::ops::Range;

use ufunc_kernel::table::{Kernel, Loop};

use super::Call;
use super::run::{Arrays, Input};
use crate::cpu::kernel::{RawParams, lower_params};
use crate::cpu::{level, threads};
use crate::error::Result;
use crate::launch::{OnStack, Params};
use crate::layout::Layout;
use crate::{Array, ArrayRef, DType, Device, MAX_DIMS, Order};

/// A longer call does not notice the planning, and may gain from a plan.
const MAX_LEN: usize = 1 << 20;

impl Call<'_> {
    /// Does the work of [`Call::execute`] if the shortcut applies, and says whether it did.
    #[inline]
    pub(super) fn run_directly(
        &self,
        selected: &Loop,
        inputs: &[Input<'_>],
        given: &[Option<&ArrayRef>],
        results: &mut Arrays,
    ) -> Result<bool> {
        let is_plain = self.mask.is_none()
            && self.device.is_none()
            && self.after.is_empty()
            && self.order == Order::K
            && self.params.tables().next().is_none();
        let first = inputs[0].array().filter(|first| is_plain && first.ndim() <= MAX_DIMS);
        let Some(first) = first else { return Ok(false) };
        let mut runs = Runs { shape: first.shape(), len: 0, bytes: OnStack::new() };
        let Some(kernel) = runs.collect(selected, inputs, given) else { return Ok(false) };

        let (mut params, mut raw_params) = (Params::new(), RawParams::new());
        self.params.convert(self.ufunc, selected, &mut params)?;
        lower_params(selected, &params, &mut raw_params);
        let mut pointers = OnStack::new();
        runs.bytes.iter().for_each(|run| pointers.push(run.start));
        for (index, _) in given.iter().enumerate().filter(|(_, given)| given.is_none()) {
            let dtype = selected.outputs[index];
            let layout = Layout::row_major(runs.shape, dtype)?;
            // SAFETY: the kernel writes every element, and an error drops the array.
            let result = unsafe { Array::allocate(layout, dtype, &Device::cpu(), false)? };
            pointers[inputs.len() + index] = result.as_ptr().expect("host memory").cast_mut();
            results.push(result);
        }
        // SAFETY: each pointer is a run of `len` elements of a held type, and `collect` chose a kernel
        // that suits their overlap. `convert` made the parameters.
        unsafe { kernel(level::current(), pointers.as_ptr(), raw_params.as_ptr(), runs.len) };
        Ok(true)
    }
}

/// Operands in host memory that are row-major and have one shape.
struct Runs<'a> {
    shape: &'a [usize],
    len: usize,
    /// For each operand; null for an output that is yet to be allocated.
    bytes: OnStack<Range<*mut u8>>,
}

impl Runs<'_> {
    /// Gathers all the operands and returns the kernel for them, unless they need more than that.
    #[inline]
    fn collect(
        &mut self,
        selected: &Loop,
        inputs: &[Input<'_>],
        given: &[Option<&ArrayRef>],
    ) -> Option<Kernel> {
        for (input, &dtype) in zip(inputs, selected.inputs) {
            let run = self.run_of(input.array()?, dtype)?;
            self.bytes.push(run);
        }
        let mut kernel = selected.code.kernel;
        for (output, &dtype) in zip(given, selected.outputs) {
            let run = match output {
                Some(output) => self.run_of(output, dtype)?,
                None => {
                    (dtype.held() == dtype).then_some(std::ptr::null_mut()..std::ptr::null_mut())?
                }
            };
            for (position, other) in self.bytes.iter().enumerate() {
                if other.start < run.end && run.start < other.end {
                    kernel = selected.code.in_place.filter(|_| position == 0 && *other == run)?;
                }
            }
            self.bytes.push(run);
        }
        (self.len <= MAX_LEN && threads::worth_using(selected, self.len) == 1).then_some(kernel)
    }

    #[inline(always)]
    fn run_of(&mut self, array: &ArrayRef, dtype: DType) -> Option<Range<*mut u8>> {
        let base = array.memory.host()?.as_ptr();
        if array.dtype != dtype || dtype.held() != dtype || array.ndim() != self.shape.len() {
            return None;
        }
        self.len = 1;
        for ((len, stride), &wanted) in zip(array.layout.axes().rev(), self.shape.iter().rev()) {
            if len != wanted || len == 0 || len > 1 && stride != self.len as isize {
                return None;
            }
            self.len *= len;
        }
        let start = base.wrapping_add(array.layout.offset * dtype.size());
        Some(start..start.wrapping_add(self.len * dtype.size()))
    }
}
