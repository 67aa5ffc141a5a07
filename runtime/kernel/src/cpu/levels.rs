//! Builds a loop once for each instruction set, and chooses among them at run time.

use std::mem::MaybeUninit;

use super::Checked;
use crate::table::{Context, Level, RawParam, Status};

/// The kinds of loop. Most are the kernel of that name in [`Code`](crate::table::Code).
pub(super) const PLAIN: u8 = 0;
pub(super) const IN_PLACE: u8 = 1;
pub(super) const PAIRWISE_EIGHT: u8 = 2;
pub(super) const EIGHT_STATES: u8 = 3;
pub(super) const COLUMN_TOTALS: u8 = 4;
pub(super) const COMMON_BATCHES: u8 = 5;
pub(super) const WHOLE_BATCHES: u8 = 6;

/// A level that the processor supports. Where a loop is built for one, this is a constant.
#[derive(Clone, Copy)]
pub struct Supported(Level);

impl Supported {
    #[inline(always)]
    pub(super) fn get(self) -> Level {
        self.0
    }
}

/// A loop over contiguous operands, of the kind that `KIND` numbers.
pub(super) trait Sweep<const KIND: u8> {
    /// The elements of the first output.
    type Target;
    /// What the loop returns.
    type Outcome;
    /// The first output's position among the operands.
    const TARGET: usize;
    /// Whether the loop uses what baseline x86-64 cannot vectorise.
    const NEEDS_FMA: bool;

    /// The loop, which must be `#[inline(always)]`. `target` stands for operand `TARGET`.
    ///
    /// # Safety
    ///
    /// Conditions 2 to 4 of [`Kernel`](crate::table::Kernel), as its kind amends them.
    unsafe fn sweep<const VECTOR: bool, const WIDE: bool>(
        level: Supported,
        target: &mut [MaybeUninit<Self::Target>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Self::Outcome;
}

/// These are methods because rustc puts a method in the codegen unit of its `Self` type. As free
/// generic functions, a whole crate's kernels would share one unit and compile on one core.
///
/// As an argument of a function that is not inlined, a `&mut` tells LLVM that no input overlaps it,
/// so that the loop is vectorised without checks.
///
/// # Safety
///
/// Every method needs the conditions of `sweep`, and a processor that supports its level.
pub(super) trait Levels<const KIND: u8>: Sweep<KIND> {
    unsafe extern "C-unwind" fn run(
        context: &Context,
        operands: *const *mut u8,
        len: usize,
    ) -> Status
    where
        Self: Sweep<KIND, Outcome = Checked<()>>,
    {
        // SAFETY: the caller's conditions are passed on.
        let outcome = unsafe { Self::at_level(context, operands, len) };
        outcome.map_or_else(|failed| Status(failed.code), |()| Status::OK)
    }

    #[inline(always)]
    unsafe fn at_level(context: &Context, operands: *const *mut u8, len: usize) -> Self::Outcome {
        let Context { level, params, .. } = *context;
        // SAFETY: by conditions 2 and 3 the first output is valid, and is reached only through
        // `target`. By condition 1 the instructions exist.
        unsafe {
            let target = std::slice::from_raw_parts_mut((*operands.add(Self::TARGET)).cast(), len);
            match level {
                #[cfg(target_arch = "x86_64")]
                Level::Avx512 => Self::avx512(target, operands, params),
                #[cfg(target_arch = "x86_64")]
                Level::Avx2 => Self::avx2(target, operands, params),
                _ => Self::baseline(target, operands, params),
            }
        }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt")]
    #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
    #[inline(never)]
    unsafe fn avx512(
        target: &mut [MaybeUninit<Self::Target>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Self::Outcome {
        // SAFETY: the caller's conditions are passed on.
        unsafe { Self::sweep::<true, true>(Supported(Level::Avx512), target, operands, params) }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt")]
    #[inline(never)]
    unsafe fn avx2(
        target: &mut [MaybeUninit<Self::Target>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Self::Outcome {
        // SAFETY: the caller's conditions are passed on.
        unsafe { Self::sweep::<true, true>(Supported(Level::Avx2), target, operands, params) }
    }

    // Every browser with WebGPU has these instructions, but rustc leaves them off.
    #[cfg_attr(target_arch = "wasm32", target_feature(enable = "simd128"))]
    #[inline(never)]
    unsafe fn baseline(
        target: &mut [MaybeUninit<Self::Target>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Self::Outcome {
        const LACKS_FMA: bool = cfg!(all(target_arch = "x86_64", not(target_feature = "fma")));
        // SAFETY: the caller's conditions are passed on.
        unsafe {
            if const { LACKS_FMA && Self::NEEDS_FMA } {
                Self::sweep::<false, false>(Supported(Level::Baseline), target, operands, params)
            } else {
                Self::sweep::<true, false>(Supported(Level::Baseline), target, operands, params)
            }
        }
    }
}

impl<K: Sweep<KIND>, const KIND: u8> Levels<KIND> for K {}
