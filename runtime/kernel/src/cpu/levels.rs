//! Builds a loop once for each instruction set, and chooses among them at run time.

use std::mem::MaybeUninit;

use super::Checked;
use crate::table::{Context, RawParam, Status};

/// A loop over contiguous operands, of the kind that `KIND` numbers.
pub(super) trait Sweep<const KIND: u8> {
    /// The elements of the first output.
    type Target;
    /// Its position among the operands.
    const TARGET: usize;
    /// Whether the loop uses what baseline x86-64 cannot vectorise.
    const NEEDS_FMA: bool;

    /// The loop, which must be `#[inline(always)]`. `target` stands for operand `TARGET`.
    ///
    /// # Safety
    ///
    /// Conditions 2 to 4 of [`Kernel`](crate::table::Kernel), as its kind amends them.
    unsafe fn sweep<const VECTOR: bool, const WIDE: bool>(
        target: &mut [MaybeUninit<Self::Target>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Checked<()>;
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
    ) -> Status {
        let Context { level, params, .. } = *context;
        // SAFETY: by conditions 2 and 3 the first output is valid, and is reached only through
        // `target`. By condition 1 the instructions exist.
        let outcome = unsafe {
            let target = std::slice::from_raw_parts_mut((*operands.add(Self::TARGET)).cast(), len);
            match level {
                #[cfg(target_arch = "x86_64")]
                crate::table::Level::Avx512 => Self::avx512(target, operands, params),
                #[cfg(target_arch = "x86_64")]
                crate::table::Level::Avx2 => Self::avx2(target, operands, params),
                _ => Self::baseline(target, operands, params),
            }
        };
        outcome.map_or_else(|failed| Status(failed.code), |()| Status::OK)
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt")]
    #[target_feature(enable = "avx512f,avx512bw,avx512cd,avx512dq,avx512vl")]
    #[inline(never)]
    unsafe fn avx512(
        target: &mut [MaybeUninit<Self::Target>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Checked<()> {
        // SAFETY: the caller's conditions are passed on.
        unsafe { Self::sweep::<true, true>(target, operands, params) }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt")]
    #[inline(never)]
    unsafe fn avx2(
        target: &mut [MaybeUninit<Self::Target>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Checked<()> {
        // SAFETY: the caller's conditions are passed on.
        unsafe { Self::sweep::<true, true>(target, operands, params) }
    }

    // Every browser with WebGPU has these instructions, but rustc leaves them off.
    #[cfg_attr(target_arch = "wasm32", target_feature(enable = "simd128"))]
    #[inline(never)]
    unsafe fn baseline(
        target: &mut [MaybeUninit<Self::Target>],
        operands: *const *mut u8,
        params: *const RawParam,
    ) -> Checked<()> {
        const LACKS_FMA: bool = cfg!(all(target_arch = "x86_64", not(target_feature = "fma")));
        // SAFETY: the caller's conditions are passed on.
        unsafe {
            if const { LACKS_FMA && Self::NEEDS_FMA } {
                Self::sweep::<false, false>(target, operands, params)
            } else {
                Self::sweep::<true, false>(target, operands, params)
            }
        }
    }
}

impl<K: Sweep<KIND>, const KIND: u8> Levels<KIND> for K {}
