//! Offers a call to the CPU's [`Shortcut`].

use std::iter::zip;

use ufunc_cpu::{Run, Shortcut};
use ufunc_kernel::table::Loop;
use ufunc_plan::OnStack;
use ufunc_plan::job::Params;

use super::Call;
use super::run::{Arrays, Input};
use crate::error::Result;
use crate::layout::{Layout, MAX_DIMS};
use crate::resolve::{self, InputType};
use crate::{Array, ArrayRef, Device, Order, Scalar, Ufunc};

/// The shortcut for a call without options or parameters. Outputs that are missing at the end of
/// `operands` will be new.
#[inline]
pub fn plain_shortcut(ufunc: &Ufunc, operands: &[Run], len: usize) -> Option<Shortcut> {
    let mut types = OnStack::new();
    for operand in operands.get(..ufunc.nin()).filter(|_| !ufunc.is_reduction())? {
        types.push(match *operand {
            Run::Elements(dtype, _) => InputType::Strong(dtype),
            Run::Number(scalar) => InputType::of(&scalar),
        });
    }
    let selected = resolve::without_casts(ufunc.definition, &types)?;
    let selected =
        resolve::specialize(ufunc.special_cases, selected, |index| match operands[index] {
            Run::Number(scalar) => Some(scalar.number),
            Run::Elements(..) => None,
        });
    Shortcut::new(ufunc.definition, selected, operands, len).filter(|_| selected.params.is_empty())
}

impl Call<'_> {
    /// Does the work of [`Call::execute`] if the shortcut applies, and says whether it did.
    #[inline]
    pub(super) fn run_directly(
        &self,
        selected: &'static Loop,
        (inputs, types): (&[Input<'_>], &[InputType]),
        given: &[Option<&ArrayRef>],
        results: &mut Arrays,
    ) -> Result<bool> {
        let is_plain = self.mask.is_none()
            && self.device.is_none()
            && self.after.is_empty()
            && self.order == Order::K
            && self.params.tables().next().is_none();
        let first = inputs.iter().find_map(Input::array).filter(|_| is_plain);
        let Some(first) = first.filter(|first| first.ndim() <= MAX_DIMS) else { return Ok(false) };
        let (shape, mut runs) = (first.shape(), OnStack::new());
        let mut shortcut = || {
            for (input, input_type) in zip(inputs, types) {
                runs.push(match (*input, *input_type) {
                    (Input::Array(array), _) => run_of(array, shape)?,
                    (_, InputType::Weak(number)) => Run::Number(Scalar::new(number, None)),
                    (Input::Scalar(scalar), _) => Run::Number(*scalar),
                });
            }
            for (output, &dtype) in zip(given, selected.outputs) {
                runs.push(match output {
                    Some(output) => run_of(output, shape)?,
                    None => Run::Elements(dtype, std::ptr::null_mut()),
                });
            }
            Shortcut::new(self.ufunc.definition, selected, &runs, first.len())
        };
        let Some(shortcut) = shortcut() else { return Ok(false) };

        let mut params = Params::new();
        self.params.convert(self.ufunc, selected, &mut params)?;
        for (index, _) in given.iter().enumerate().filter(|(_, given)| given.is_none()) {
            let dtype = selected.outputs[index];
            let layout = Layout::row_major(shape, dtype)?;
            // SAFETY: the kernel writes every element, and an error drops the array.
            let result = unsafe { Array::allocate(layout, dtype, &Device::cpu(), false)? };
            let start = result.as_ptr().expect("host memory").cast_mut();
            runs[inputs.len() + index] = Run::Elements(dtype, start);
            results.push(result);
        }
        // SAFETY: the runs are of arrays that this call borrows, and `convert` made the parameters.
        unsafe { shortcut.run(&runs, &params)? };
        Ok(true)
    }
}

/// The elements of `array`, if it is in host memory, row-major and of `shape`.
#[inline(always)]
fn run_of(array: &ArrayRef, shape: &[usize]) -> Option<Run> {
    let base = array.memory.host().filter(|_| array.ndim() == shape.len())?;
    let mut inner = 1;
    for ((len, stride), &wanted) in zip(array.layout.axes().rev(), shape.iter().rev()) {
        if len != wanted || len == 0 || len > 1 && stride != inner as isize {
            return None;
        }
        inner *= len;
    }
    let start = base.as_ptr().wrapping_add(array.layout.offset * array.dtype.size());
    Some(Run::Elements(array.dtype, start))
}
