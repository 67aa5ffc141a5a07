//! Turns a scalar function into a contiguous kernel for each instruction set.
//!
//! The numbered conditions are those of [`Kernel`](crate::table::Kernel).

use std::mem::MaybeUninit;

use super::columns::{Held, Params, Row};
use crate::table::{Code, Fragment, Level, Profile, RawParam};

/// The vector pass covers this many elements before the scalar pass redoes those that it deferred.
const REPAIR_BLOCK: usize = 256;

/// Beyond this cost, copying the input aside first adds little, so no in-place kernel is built.
const MAX_IN_PLACE_COST: u32 = 9;

/// Beyond this cost, inlining all callees would take LLVM minutes, so the scalar form is used.
const MAX_VECTOR_COST: u32 = 10_000;

/// One loop's scalar function, over lists of held types. `ufunc!` implements it.
pub trait Elementwise: 'static {
    /// One element of each input.
    type Inputs: Row;
    /// The parameters.
    type Params<'a>: Params;
    /// One element of each output.
    type Outputs: Outputs;
    /// What one element costs.
    const PROFILE: Profile;

    /// Computes an element.
    fn scalar(inputs: Self::Inputs, params: Self::Params<'_>) -> Self::Outputs;

    /// Computes an element without branching, or gives `true` to leave it to `scalar`.
    fn vector(inputs: Self::Inputs, params: Self::Params<'_>) -> (Self::Outputs, bool);
}

/// A row with at least one column.
pub trait Outputs: Row {
    /// The first column's elements in memory.
    type First;

    /// `columns` with another pointer to the first.
    fn through(columns: Self::Columns, first: *mut Self::First) -> Self::Columns;
}

impl<First: Held, Rest: Row> Outputs for (First, Rest) {
    type First = First::Stored;

    #[inline(always)]
    fn through((_, rest): Self::Columns, first: *mut First::Stored) -> Self::Columns {
        (first, rest)
    }
}

/// The code of a loop.
pub const fn code<K: Elementwise>(wgsl: &'static Fragment) -> Code {
    Code { kernel: <K as Levels<false>>::run, in_place: None, wgsl, profile: K::PROFILE }
}

/// The code of a loop whose only output has the type of the first of its two inputs.
pub const fn binary_code<K, A: Held, B: Held>(wgsl: &'static Fragment) -> Code
where
    K: Elementwise<Inputs = (A, (B, ())), Outputs = (A, ())>,
{
    let is_cheap = K::PROFILE.cost <= MAX_IN_PLACE_COST && !K::PROFILE.defers;
    Code {
        in_place: if is_cheap { Some(<K as Levels<true>>::run) } else { None },
        ..code::<K>(wgsl)
    }
}

/// The first output. As an argument of a function that is not inlined, a `&mut` tells LLVM that no
/// input overlaps it, so that the loop is vectorised without checks.
type Target<K> = [MaybeUninit<<<K as Elementwise>::Outputs as Outputs>::First>];

/// These are methods because rustc puts a method in the codegen unit of its `Self` type. As free
/// generic functions, a whole crate's kernels would share one unit and compile on one core.
///
/// # Safety
///
/// Every method needs conditions 1 to 4. With `IN_PLACE`, the first input is the output, and the
/// loop does not defer.
trait Levels<const IN_PLACE: bool>: Elementwise {
    unsafe extern "C-unwind" fn run(
        level: Level,
        operands: *const *mut u8,
        params: *const RawParam,
        len: usize,
    ) {
        // SAFETY: by conditions 2 and 3 the first output is valid, and is reached only through
        // `target`. By condition 1 the instructions exist.
        unsafe {
            let first = *operands.add(Self::Inputs::COUNT);
            let target = std::slice::from_raw_parts_mut(first.cast(), len);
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
    unsafe fn avx512(target: &mut Target<Self>, operands: *const *mut u8, params: *const RawParam) {
        // SAFETY: the caller's conditions are passed on.
        unsafe { Self::sweep::<true>(target, operands, params) }
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt")]
    #[inline(never)]
    unsafe fn avx2(target: &mut Target<Self>, operands: *const *mut u8, params: *const RawParam) {
        // SAFETY: the caller's conditions are passed on.
        unsafe { Self::sweep::<true>(target, operands, params) }
    }

    #[inline(never)]
    unsafe fn baseline(
        target: &mut Target<Self>,
        operands: *const *mut u8,
        params: *const RawParam,
    ) {
        const LACKS_FMA: bool = cfg!(all(target_arch = "x86_64", not(target_feature = "fma")));
        // SAFETY: the caller's conditions are passed on.
        unsafe {
            if const { LACKS_FMA && Self::PROFILE.needs_fma } {
                Self::sweep::<false>(target, operands, params)
            } else {
                Self::sweep::<true>(target, operands, params)
            }
        }
    }

    #[inline(always)]
    unsafe fn sweep<const VECTOR: bool>(
        target: &mut Target<Self>,
        operands: *const *mut u8,
        params: *const RawParam,
    ) {
        let (len, first) = (target.len(), target.as_mut_ptr().cast());
        // SAFETY: conditions 2 and 4 cover the lists, and every index below is under `len`.
        unsafe {
            let inputs = match IN_PLACE {
                true => Self::Inputs::columns([first as *mut u8, *operands.add(1)].as_ptr()),
                false => Self::Inputs::columns(operands),
            };
            let outputs = Self::Outputs::columns(operands.add(Self::Inputs::COUNT));
            let (outputs, params) =
                (Self::Outputs::through(outputs, first), Self::Params::read(params));
            let mut start = 0;
            if const { !VECTOR || Self::PROFILE.cost > MAX_VECTOR_COST || !Self::PROFILE.defers } {
                while start < len {
                    let row = Self::Inputs::load(inputs, start);
                    let row = if const { VECTOR && Self::PROFILE.cost <= MAX_VECTOR_COST } {
                        Self::vector(row, params).0
                    } else {
                        Self::scalar(row, params)
                    };
                    row.store(outputs, start);
                    start += 1;
                }
                return;
            }
            let mut deferred = [MaybeUninit::<bool>::uninit(); REPAIR_BLOCK];
            while start < len {
                let count = REPAIR_BLOCK.min(len - start);
                let (mut offset, mut any) = (0, false);
                while offset < count {
                    let (row, defers) =
                        Self::vector(Self::Inputs::load(inputs, start + offset), params);
                    row.store(outputs, start + offset);
                    deferred[offset] = MaybeUninit::new(defers);
                    any |= defers;
                    offset += 1;
                }
                if any {
                    Self::repair(
                        deferred[..count].assume_init_ref(),
                        start,
                        inputs,
                        outputs,
                        params,
                    );
                }
                start += count;
            }
        }
    }

    /// Redoes the elements from `start` on whose flags are set.
    #[inline(never)]
    unsafe fn repair(
        deferred: &[bool],
        start: usize,
        inputs: <Self::Inputs as Row>::Columns,
        outputs: <Self::Outputs as Row>::Columns,
        params: Self::Params<'_>,
    ) {
        for (index, _) in (start..).zip(deferred).filter(|(_, defers)| **defers) {
            // SAFETY: the vector pass just used this index. Inputs are intact, by condition 3.
            unsafe { Self::scalar(Self::Inputs::load(inputs, index), params).store(outputs, index) }
        }
    }
}

impl<K: Elementwise, const IN_PLACE: bool> Levels<IN_PLACE> for K {}
