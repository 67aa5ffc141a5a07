//! Kernels that widen 16-bit floats to `f32`, and round them back to nearest, ties to even.

use std::iter::zip;
use std::mem::MaybeUninit;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use half::f16;
use ufunc_kernel::DType;
use ufunc_kernel::table::{Context, Kernel, Status};

use super::level::Supported;

/// Defines a kernel that maps each element with `$each`, or above the baseline all with the function for
/// its level.
macro_rules! kernel {
    ($name:ident, $each:expr $(, $level:ident => $all:path)*) => {
        unsafe extern "C-unwind" fn $name(context: &Context, operands: *const *mut u8, len: usize) -> Status {
            // SAFETY: the conditions of a kernel. Every level above the baseline has F16C.
            unsafe {
                let source = from_raw_parts((*operands).cast(), len);
                let target = from_raw_parts_mut((*operands.add(1)).cast(), len);
                match context.level {
                    $(
                        #[cfg(target_arch = "x86_64")]
                        ufunc_kernel::table::Level::$level => $all(source, target),
                    )*
                    level => map(Supported::new(level), source, target, $each),
                }
            }
            Status::OK
        }
    };
}

kernel!(widen_f16, |bits| f16::from_bits(bits).to_f32(), Avx2 => f16c::widen_8, Avx512 => f16c::widen_16);
kernel!(narrow_f16, |value| f16::from_f32(value).to_bits(), Avx2 => f16c::narrow_8, Avx512 => f16c::narrow_16);
kernel!(widen_bf16, |bits: u16| f32::from_bits(u32::from(bits) << 16));
kernel!(narrow_bf16, round_to_bf16);

pub fn widen(dtype: DType) -> Kernel {
    if dtype == DType::F16 { widen_f16 } else { widen_bf16 }
}

pub fn narrow(dtype: DType) -> Kernel {
    if dtype == DType::F16 { narrow_f16 } else { narrow_bf16 }
}

#[inline(always)]
fn round_to_bf16(value: f32) -> u16 {
    const QUIET: u32 = 1 << 22;
    let bits = value.to_bits();
    let rounded = bits.wrapping_add(0x7fff + (bits >> 16 & 1));
    ((if value.is_nan() { bits | QUIET } else { rounded }) >> 16) as u16
}

#[inline(always)]
fn map<A: Copy, B>(
    level: Supported,
    source: &[A],
    target: &mut [MaybeUninit<B>],
    f: impl Fn(A) -> B,
) {
    level.vectorised(
        #[inline(always)]
        || {
            for (&from, to) in zip(source, target) {
                to.write(f(from));
            }
        },
    )
}

#[cfg(target_arch = "x86_64")]
mod f16c {
    use std::arch::x86_64::{
        _MM_FROUND_TO_NEAREST_INT as NEAREST, _mm256_cvtph_ps, _mm256_cvtps_ph, _mm512_cvtph_ps,
        _mm512_cvtps_ph,
    };

    use bytemuck::{Pod, cast};

    use super::{MaybeUninit, zip};

    #[target_feature(enable = "avx2,f16c")]
    pub fn widen_8(source: &[u16], target: &mut [MaybeUninit<f32>]) {
        in_vectors::<_, _, 8>(source, target, |bits| cast(_mm256_cvtph_ps(cast(bits))));
    }

    #[target_feature(enable = "avx2,f16c")]
    pub fn narrow_8(source: &[f32], target: &mut [MaybeUninit<u16>]) {
        in_vectors::<_, _, 8>(source, target, |all| cast(_mm256_cvtps_ph::<NEAREST>(cast(all))));
    }

    #[target_feature(enable = "avx512f")]
    pub fn widen_16(source: &[u16], target: &mut [MaybeUninit<f32>]) {
        in_vectors::<_, _, 16>(source, target, |bits| cast(_mm512_cvtph_ps(cast(bits))));
    }

    #[target_feature(enable = "avx512f")]
    pub fn narrow_16(source: &[f32], target: &mut [MaybeUninit<u16>]) {
        in_vectors::<_, _, 16>(source, target, |all| cast(_mm512_cvtps_ph::<NEAREST>(cast(all))));
    }

    #[inline(always)]
    fn in_vectors<A: Pod, B: Pod, const N: usize>(
        source: &[A],
        target: &mut [MaybeUninit<B>],
        f: impl Fn([A; N]) -> [B; N],
    ) {
        let ((source, source_tail), (target, target_tail)) =
            (source.as_chunks(), target.as_chunks_mut());
        for (&from, to) in zip(source, target) {
            *to = f(from).map(MaybeUninit::new);
        }
        if !source_tail.is_empty() {
            let mut padded = [A::zeroed(); N];
            padded[..source_tail.len()].copy_from_slice(source_tail);
            zip(f(padded), target_tail).for_each(|(value, to)| _ = to.write(value));
        }
    }
}
