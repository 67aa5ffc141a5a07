//! Kernels between the two forms of a complex number: the IR's two values, and the kernels' one.
//!
//! Each is chosen by the size of a part, which is 4 or 8.

use std::iter::zip;
use std::mem::MaybeUninit;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use ufunc_kernel::table::{Context, Kernel, Status};

use super::Simd;

/// The kernels that give the real part and the imaginary part.
pub fn parts(size: usize) -> [Kernel; 2] {
    if size == 4 { [part::<f32, 0>, part::<f32, 1>] } else { [part::<f64, 0>, part::<f64, 1>] }
}

/// The kernel that takes those and gives the whole.
pub fn interleave(size: usize) -> Kernel {
    if size == 4 { whole::<f32> } else { whole::<f64> }
}

unsafe extern "C-unwind" fn part<T: Copy, const PART: usize>(
    context: &Context,
    operands: *const *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the conditions of `Kernel`, for these types.
    let (wholes, parts) = unsafe {
        let [wholes, parts] = *operands.cast::<[*mut u8; 2]>();
        (from_raw_parts(wholes.cast::<[T; 2]>(), len), from_raw_parts_mut(parts.cast(), len))
    };
    Simd(context.level).run(
        #[inline(always)]
        move || zip(parts, wholes).for_each(|(part, whole)| *part = MaybeUninit::new(whole[PART])),
    );
    Status::OK
}

unsafe extern "C-unwind" fn whole<T: Copy>(
    context: &Context,
    operands: *const *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the conditions of `Kernel`, for these types.
    let (parts, wholes) = unsafe {
        let [re, im, wholes] = *operands.cast::<[*mut T; 3]>();
        let parts = zip(from_raw_parts(re, len), from_raw_parts(im, len));
        (parts, from_raw_parts_mut(wholes.cast(), len))
    };
    Simd(context.level).run(
        #[inline(always)]
        move || {
            zip(wholes, parts).for_each(|(whole, (&re, &im))| *whole = MaybeUninit::new([re, im]))
        },
    );
    Status::OK
}
