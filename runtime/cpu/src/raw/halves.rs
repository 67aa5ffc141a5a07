//! Kernels that widen 16-bit floats to `f32`, and round them back to nearest, ties to even.

use std::iter::zip;
use std::mem::MaybeUninit;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use half::f16;
use ufunc_kernel::DType;
use ufunc_kernel::table::{Context, Kernel, Status};

use super::level::Supported;

/// Defines a kernel that maps each element with `$each`, or above the baseline all with `$f16c`.
macro_rules! kernel {
    ($name:ident, $each:expr $(, $f16c:path)?) => {
        unsafe extern "C-unwind" fn $name(context: &Context, operands: *const *mut u8, len: usize) -> Status {
            // SAFETY: the conditions of a kernel. Every level above the baseline has F16C.
            unsafe {
                let source = from_raw_parts((*operands).cast(), len);
                let target = from_raw_parts_mut((*operands.add(1)).cast(), len);
                $(
                    #[cfg(target_arch = "x86_64")]
                    if context.level > ufunc_kernel::table::Level::Baseline {
                        $f16c(source, target);
                        return Status::OK;
                    }
                )?
                map(Supported::new(context.level), source, target, $each);
            }
            Status::OK
        }
    };
}

kernel!(widen_f16, |bits| f16::from_bits(bits).to_f32(), f16c::widen);
kernel!(narrow_f16, |value| f16::from_f32(value).to_bits(), f16c::narrow);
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
        __m128i, __m256, _MM_FROUND_TO_NEAREST_INT, _mm256_cvtph_ps, _mm256_cvtps_ph,
    };

    use bytemuck::{Pod, cast};

    use super::{MaybeUninit, zip};

    #[target_feature(enable = "avx2,f16c")]
    pub fn widen(source: &[u16], target: &mut [MaybeUninit<f32>]) {
        in_eights(source, target, |bits| cast(_mm256_cvtph_ps(cast::<_, __m128i>(bits))));
    }

    #[target_feature(enable = "avx2,f16c")]
    pub fn narrow(source: &[f32], target: &mut [MaybeUninit<u16>]) {
        in_eights(source, target, |values| {
            cast(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(cast::<_, __m256>(values)))
        });
    }

    #[inline(always)]
    fn in_eights<A: Pod, B: Pod>(
        source: &[A],
        target: &mut [MaybeUninit<B>],
        f: impl Fn([A; 8]) -> [B; 8],
    ) {
        let ((source, source_tail), (target, target_tail)) =
            (source.as_chunks(), target.as_chunks_mut());
        for (&from, to) in zip(source, target) {
            *to = f(from).map(MaybeUninit::new);
        }
        if !source_tail.is_empty() {
            let mut padded = [A::zeroed(); 8];
            padded[..source_tail.len()].copy_from_slice(source_tail);
            zip(f(padded), target_tail).for_each(|(value, to)| _ = to.write(value));
        }
    }
}
