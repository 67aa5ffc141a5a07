//! The commonest CPU call: every operand is one run of the loop's own dtype, or the one number.
//!
//! Such a call needs no plan, and planning would be most of a small one's time. Whatever is unusual,
//! or wrong, is left to the general path.

use std::iter::zip;
use std::mem::MaybeUninit;

use smallvec::SmallVec;
use ufunc_kernel::table::{Context, Definition, Kernel, Loop, RawParam, Status};
use ufunc_plan::job::Param;
use ufunc_plan::{DType, Error, Function, OnStack, Scalar};

use super::allocation::ALIGNMENT;
use super::level::Supported;
use super::strided;
use crate::cost;

/// A longer call does not notice the planning, and may gain from a plan.
const MAX_LEN: usize = 1 << 20;

/// A shorter call, or a costlier loop, would lose more to a call for the first few elements than it gains.
const MIN_ALIGNED_LEN: usize = 2048;
const MAX_ALIGNED_COST: u32 = 16;

/// Copies of a number, which the kernel reads again for each block of the other operands.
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
    definition: &'static Definition,
    selected: &'static Loop,
    kernel: Kernel,
    len: usize,
}

impl Shortcut {
    /// `operands` are the inputs and then the outputs, each of `len` elements. Outputs that are
    /// missing at the end will be new.
    #[inline]
    pub fn new(
        definition: &'static Definition,
        selected: &'static Loop,
        operands: &[Run],
        len: usize,
    ) -> Option<Shortcut> {
        let dtypes = selected.inputs.iter().chain(selected.outputs);
        if !(1..=MAX_LEN).contains(&len)
            || dtypes.clone().any(|&dtype| dtype.held() != dtype)
            || definition.cores.iter().any(|core| !core.is_empty())
            || cost::threads_for_loop(selected, len) > 1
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
        Some(Shortcut { definition, selected, kernel, len })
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
    /// Inputs can be read and outputs written, and `params` are numbers that suit the loop.
    #[inline]
    pub unsafe fn run(&self, operands: &[Run], params: &[Param]) -> Result<(), Error> {
        let (level, Shortcut { definition, selected, kernel, len }) = (Supported::current(), *self);
        let mut raw = SmallVec::<[RawParam; 8]>::new();
        for param in params {
            let Param::Number(value) = param else { unreachable!("a shortcut takes no tables") };
            raw.push(RawParam { value: value.0 });
        }
        let context =
            Context { level: level.get(), params: raw.as_ptr(), data: selected.code.data() };
        let (mut copies, mut block) = (MaybeUninit::<Copies>::uninit(), len);
        let mut pointers = OnStack::new();
        for (position, operand) in operands.iter().enumerate() {
            pointers.push(match *operand {
                Run::Elements(_, start) => start,
                Run::Number(scalar) => {
                    let (dtype, copies) = (selected.inputs[position], copies.as_mut_ptr().cast());
                    let value = scalar.number.to_held(dtype);
                    block = len.min(size_of::<Copies>() >> dtype.size().ilog2());
                    // SAFETY: the copies fit.
                    unsafe { strided::fill(level, dtype.size(), value.0.as_ptr(), copies, block) };
                    copies
                }
            });
        }
        let (mut left, mut count) = (len, self.unaligned_head(operands).unwrap_or(len).min(block));
        loop {
            // SAFETY: the caller's promises, and `new` chose a kernel that suits the overlap.
            let status = unsafe { kernel(&context, pointers.as_ptr(), count) };
            if status != Status::OK {
                return Err(crate::assertion([&Function::Loop(definition, selected)], status));
            }
            left -= count;
            if left == 0 {
                return Ok(());
            }
            for (pointer, operand) in zip(&mut *pointers, operands) {
                if let Run::Elements(dtype, _) = operand {
                    *pointer = pointer.wrapping_add(count * dtype.size());
                }
            }
            count = left.min(block);
        }
    }

    /// How many elements come before a cache line starts in the widest operand, or in the last of several.
    /// Vectors that straddle two lines take up to twice as long, and stores suffer most.
    #[inline]
    fn unaligned_head(&self, operands: &[Run]) -> Option<usize> {
        if self.len < MIN_ALIGNED_LEN || self.selected.code.profile().cost > MAX_ALIGNED_COST {
            return None;
        }
        let runs = operands.iter().filter_map(|operand| match *operand {
            Run::Elements(dtype, start) => Some((dtype.size(), start.addr())),
            Run::Number(_) => None,
        });
        let (size, start) = runs.max_by_key(|&(size, _)| size)?;
        Some(start.wrapping_neg() % ALIGNMENT / size).filter(|&head| head > 0)
    }
}
