//! Primitives of the scalar form, which is compiled once, for the baseline instruction set.
#![allow(missing_docs, reason = "each is named for its operation and type")]

macro_rules! division {
    ($($div:ident, $rem:ident: $integer:ty;)*) => {$(
        #[inline(always)]
        pub fn $div(a: $integer, b: $integer) -> $integer {
            if b == 0 { 0 } else { a.wrapping_div(b) }
        }

        #[inline(always)]
        pub fn $rem(a: $integer, b: $integer) -> $integer {
            if b == 0 { 0 } else { a.wrapping_rem(b) }
        }
    )*};
}

division! {
    div_i8, rem_i8: i8;
    div_u8, rem_u8: u8;
    div_i16, rem_i16: i16;
    div_u16, rem_u16: u16;
    div_i32, rem_i32: i32;
    div_u32, rem_u32: u32;
    div_i64, rem_i64: i64;
    div_u64, rem_u64: u64;
}

#[cfg(not(all(target_arch = "x86_64", not(target_feature = "fma"))))]
pub use super::vector::{
    ceil_f32, ceil_f64, floor_f32, floor_f64, fma_f32, fma_f64, rint_f32, rint_f64, trunc_f32,
    trunc_f64,
};
#[cfg(all(target_arch = "x86_64", not(target_feature = "fma")))]
pub use detected::*;

/// Baseline x86-64 has no instruction for these, and a call costs ten times one. So each checks a
/// flag and uses the instruction where the processor has it. Both ways are exact.
#[cfg(all(target_arch = "x86_64", not(target_feature = "fma")))]
mod detected {
    use std::arch::{asm, is_x86_feature_detected};
    use std::sync::atomic::{AtomicBool, Ordering};

    use crate::cpu::vector;

    /// Set by the first slow call, if the processor has FMA, and with it AVX.
    static HAS_FMA: AtomicBool = AtomicBool::new(false);

    macro_rules! instructions {
        ($($name:ident($x:ident $(, $other:ident)*): $float:ty = $instruction:literal or $otherwise:path;)*) => {$(
            #[inline(always)]
            pub fn $name(mut $x: $float $(, $other: $float)*) -> $float {
                #[cold]
                #[inline(never)]
                fn slow($x: $float $(, $other: $float)*) -> $float {
                    if is_x86_feature_detected!("fma") {
                        HAS_FMA.store(true, Ordering::Relaxed);
                    }
                    $otherwise($x $(, $other)*)
                }
                if !HAS_FMA.load(Ordering::Relaxed) {
                    return slow($x $(, $other)*);
                }
                // SAFETY: the flag shows that the instruction exists, and it touches only its
                // operands. It is not marked `pure`, so it cannot be moved ahead of the check.
                unsafe {
                    asm!($instruction, inout(xmm_reg) $x, $(in(xmm_reg) $other,)* options(nomem, nostack));
                }
                $x
            }
        )*};
    }

    instructions! {
        // `mul_add` would call the C library's, which MinGW rounds wrongly.
        fma_f32(a, b, c): f32 = "vfmadd213ss {0}, {1}, {2}" or libm::fmaf;
        fma_f64(a, b, c): f64 = "vfmadd213sd {0}, {1}, {2}" or libm::fma;
        rint_f32(x): f32 = "vroundss {0}, {0}, {0}, 8" or vector::rint_f32;
        rint_f64(x): f64 = "vroundsd {0}, {0}, {0}, 8" or vector::rint_f64;
        floor_f32(x): f32 = "vroundss {0}, {0}, {0}, 9" or vector::floor_f32;
        floor_f64(x): f64 = "vroundsd {0}, {0}, {0}, 9" or vector::floor_f64;
        ceil_f32(x): f32 = "vroundss {0}, {0}, {0}, 10" or vector::ceil_f32;
        ceil_f64(x): f64 = "vroundsd {0}, {0}, {0}, 10" or vector::ceil_f64;
        trunc_f32(x): f32 = "vroundss {0}, {0}, {0}, 11" or vector::trunc_f32;
        trunc_f64(x): f64 = "vroundsd {0}, {0}, {0}, 11" or vector::trunc_f64;
    }
}
