//! Widening 16-bit floats to `f32`, and rounding them back, a block at a time.

use std::iter::zip;
use std::mem::MaybeUninit;

use ufunc_kernel::table::Level;

use super::level::vectorised;
use crate::{DType, f16};

/// Widens `source`, the bits of `dtype` values, into `target` of the same length.
///
/// # Safety
///
/// The processor supports `level`.
pub(super) unsafe fn widen(
    level: Level,
    dtype: DType,
    source: &[u16],
    target: &mut [MaybeUninit<f32>],
) {
    // SAFETY: the caller's promise; every level above the baseline has F16C.
    unsafe {
        match dtype {
            DType::BF16 => map(level, source, target, |bits| f32::from_bits(u32::from(bits) << 16)),
            #[cfg(target_arch = "x86_64")]
            _ if level > Level::Baseline => f16c::widen(source, target),
            _ => map(Level::Baseline, source, target, |bits| f16::from_bits(bits).to_f32()),
        }
    }
}

/// Rounds `source` to the nearest `dtype` values, ties to even, into `target` of the same length.
///
/// # Safety
///
/// The processor supports `level`.
pub(super) unsafe fn narrow(
    level: Level,
    dtype: DType,
    source: &[f32],
    target: &mut [MaybeUninit<u16>],
) {
    // SAFETY: the caller's promise; every level above the baseline has F16C.
    unsafe {
        match dtype {
            DType::BF16 => map(level, source, target, round_to_bf16),
            #[cfg(target_arch = "x86_64")]
            _ if level > Level::Baseline => f16c::narrow(source, target),
            _ => map(Level::Baseline, source, target, |value| f16::from_f32(value).to_bits()),
        }
    }
}

#[inline(always)]
fn round_to_bf16(value: f32) -> u16 {
    const QUIET: u32 = 1 << 22;
    let bits = value.to_bits();
    let rounded = bits.wrapping_add(0x7fff + (bits >> 16 & 1));
    ((if value.is_nan() { bits | QUIET } else { rounded }) >> 16) as u16
}

/// # Safety
///
/// The processor supports `level`.
#[inline(always)]
unsafe fn map<A: Copy, B>(
    level: Level,
    source: &[A],
    target: &mut [MaybeUninit<B>],
    f: impl Fn(A) -> B,
) {
    // SAFETY: the caller's promise.
    unsafe {
        vectorised(
            level,
            #[inline(always)]
            || {
                for (&from, to) in zip(source, target) {
                    to.write(f(from));
                }
            },
        )
    }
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
