//! The commonest CPU call: every operand is one run of the loop's own dtype, or the one number.
//!
//! Such a call needs no plan, and planning would be most of a small one's time. Whatever is unusual,
//! or wrong, is left to the general path.

use std::iter::zip;
use std::mem::MaybeUninit;

use ufunc_kernel::table::{Kernel, Loop, RawParam};

use super::strided::{self, Region};
use super::{level, threads};
use crate::launch::OnStack;
use crate::resolve::{self, InputType};
use crate::{DType, Scalar, Ufunc};

/// A longer call does not notice the planning, and may gain from a plan.
const MAX_LEN: usize = 1 << 20;

/// Copies of a number, which the kernel reads again for each piece of the other operands.
#[repr(C, align(64))]
struct Copies([u8; 2 << 10]);

/// An operand of a [`Shortcut`].
#[derive(Clone, Copy)]
pub enum Run {
    /// Aligned, contiguous elements. The address is null for an output that is yet to be allocated.
    Elements(DType, *mut u8),
    /// An input that is the same throughout.
    Number(Scalar),
}

// SAFETY: it is only an address until `Shortcut::run`, whose caller vouches for the memory.
unsafe impl Sync for Run {}

/// A kernel that can run on some operands as they are.
#[derive(Clone, Copy)]
pub struct Shortcut {
    selected: &'static Loop,
    kernel: Kernel,
    len: usize,
}

impl Shortcut {
    /// For a call without options or parameters. Outputs that are missing at the end will be new.
    #[inline]
    pub fn for_plain_call(ufunc: &Ufunc, operands: &[Run], len: usize) -> Option<Shortcut> {
        let mut types = OnStack::new();
        for operand in operands.get(..ufunc.nin())? {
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
        Shortcut::new(selected, operands, len).filter(|_| selected.params.is_empty())
    }

    /// `operands` are the inputs and then the outputs, each of `len` elements.
    #[inline]
    pub(crate) fn new(selected: &'static Loop, operands: &[Run], len: usize) -> Option<Shortcut> {
        let dtypes = selected.inputs.iter().chain(selected.outputs);
        if !(1..=MAX_LEN).contains(&len)
            || dtypes.clone().any(|&dtype| dtype.held() != dtype)
            || threads::worth_using(selected, len) > 1
        {
            return None;
        }
        let bytes = |dtype: DType, start: *mut u8| start..start.wrapping_add(len * dtype.size());
        let (mut kernel, mut has_number) = (selected.code.kernel(), false);
        for (position, (operand, &wanted)) in zip(operands, dtypes).enumerate() {
            let output = match *operand {
                Run::Number(_) if std::mem::replace(&mut has_number, true) => return None,
                Run::Elements(dtype, _) if dtype != wanted => return None,
                Run::Elements(_, start)
                    if position >= selected.inputs.len() && !start.is_null() =>
                {
                    bytes(wanted, start)
                }
                _ => continue,
            };
            for (position, earlier) in operands[..position].iter().enumerate() {
                let &Run::Elements(dtype, start) = earlier else { continue };
                let other = bytes(dtype, start);
                if other.start < output.end && output.start < other.end {
                    kernel =
                        selected.code.in_place().filter(|_| position == 0 && other == output)?;
                }
            }
        }
        Some(Shortcut { selected, kernel, len })
    }

    /// The dtypes of the outputs.
    #[inline]
    pub fn outputs(&self) -> &'static [DType] {
        self.selected.outputs
    }

    /// Computes the outputs.
    ///
    /// # Safety
    ///
    /// `operands` are those that this was made for, with new memory for each output that had none.
    /// Inputs can be read and outputs written, and `params` suit the loop.
    #[inline]
    pub unsafe fn run(&self, operands: &[Run], params: &[RawParam]) {
        let (level, Shortcut { selected, kernel, len }) = (level::current(), *self);
        let (mut copies, mut piece) = (MaybeUninit::<Copies>::uninit(), len);
        let mut pointers = OnStack::new();
        for (position, operand) in operands.iter().enumerate() {
            pointers.push(match *operand {
                Run::Elements(_, start) => start,
                Run::Number(scalar) => {
                    let (dtype, copies) = (selected.inputs[position], copies.as_mut_ptr().cast());
                    let mut value = scalar.number.to_held(dtype);
                    piece = len.min(size_of::<Copies>() >> dtype.size().ilog2());
                    let start = value.0.as_mut_ptr();
                    let repeated = Region { start, shape: &[piece], strides: &[0] };
                    // SAFETY: the level is supported, and the copies fit.
                    unsafe { strided::gather(level, dtype.size(), &repeated, copies) };
                    copies
                }
            });
        }
        let mut left = len;
        loop {
            // SAFETY: the caller's promises, and `new` chose a kernel that suits the overlap.
            unsafe {
                crate::cpu::run_kernel(
                    kernel,
                    level,
                    pointers.as_ptr(),
                    params.as_ptr(),
                    piece.min(left),
                )
            };
            if left <= piece {
                return;
            }
            left -= piece;
            for (pointer, operand) in zip(&mut *pointers, operands) {
                if let Run::Elements(dtype, _) = operand {
                    *pointer = pointer.wrapping_add(piece * dtype.size());
                }
            }
        }
    }
}
