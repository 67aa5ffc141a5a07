//! Primitives of the branch-free form, written so that LLVM vectorises them.
#![allow(missing_docs, reason = "each is named for its operation and types")]

pub use core::hint::select_unpredictable as select;

/// `mask`, as a value that LLVM can hoist out of a loop but cannot reason about.
///
/// With AVX-512, LLVM 22 gives `select(c, y, x & M | y & !M)` the wrong truth table if `M` is a
/// constant: <https://github.com/llvm/llvm-project/issues/157929>. `copysign` is such a merge.
#[inline(always)]
pub fn hidden(mask: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    let mask = {
        let mut register = mask;
        // SAFETY: there are no instructions.
        unsafe {
            core::arch::asm!("/* {} */", inout(reg) register, options(pure, nomem, nostack, preserves_flags));
        }
        register
    };
    mask
}

macro_rules! methods {
    ($($name:ident = $float:ident::$method:ident($($argument:ident),*);)*) => {$(
        #[inline(always)]
        pub fn $name($($argument: $float),*) -> $float {
            $float::$method($($argument),*)
        }
    )*};
}

methods! {
    fma_f32 = f32::mul_add(a, b, c);
    fma_f64 = f64::mul_add(a, b, c);
    floor_f32 = f32::floor(x);
    floor_f64 = f64::floor(x);
    ceil_f32 = f32::ceil(x);
    ceil_f64 = f64::ceil(x);
    trunc_f32 = f32::trunc(x);
    trunc_f64 = f64::trunc(x);
    rint_f32 = f32::round_ties_even(x);
    rint_f64 = f64::round_ties_even(x);
}

/// Rust's saturating `as` gives the same, but one element at a time.
macro_rules! saturating {
    ($float:ty: $($name:ident -> $integer:ty),*) => {$(
        #[inline(always)]
        pub fn $name(x: $float) -> $integer {
            // `MIN` is exact. `MAX` may round up, to the first value that is out of range.
            let (least, greatest) = (<$integer>::MIN as $float, <$integer>::MAX as $float);
            let inside = select((x > least) & (x < greatest), x, 0.0);
            // SAFETY: `inside` is not NaN, and lies within the integer's range.
            let truncated = unsafe { inside.to_int_unchecked::<$integer>() };
            select(x >= greatest, <$integer>::MAX, select(x <= least, <$integer>::MIN, truncated))
        }
    )*};
}

saturating!(f32: i8_from_f32 -> i8, u8_from_f32 -> u8, i16_from_f32 -> i16, u16_from_f32 -> u16);
saturating!(f32: i32_from_f32 -> i32, u32_from_f32 -> u32, i64_from_f32 -> i64, u64_from_f32 -> u64);
saturating!(f64: i8_from_f64 -> i8, u8_from_f64 -> u8, i16_from_f64 -> i16, u16_from_f64 -> u16);
saturating!(f64: i32_from_f64 -> i32, u32_from_f64 -> u32, i64_from_f64 -> i64, u64_from_f64 -> u64);

/// Processors divide vectors of floats, but not of integers. With over 8 bits to spare, a rounded
/// quotient never crosses a whole number, so truncating it is exact.
macro_rules! through_float {
    ($($div:ident, $rem:ident: $integer:ty => $float:ty => $wide:ty;)*) => {$(
        #[inline(always)]
        pub fn $div(a: $integer, b: $integer) -> $integer {
            let negates = (<$integer>::MIN != 0) & (b == !0);
            let quotient = a as $float / select((b == 0) | negates, 1, b) as $float;
            // SAFETY: the divisor is neither 0 nor -1, so the quotient is in `a`'s range.
            let quotient = unsafe { quotient.to_int_unchecked::<$wide>() } as $integer;
            select(b == 0, 0, select(negates, a.wrapping_neg(), quotient))
        }

        #[inline(always)]
        pub fn $rem(a: $integer, b: $integer) -> $integer {
            select(b == 0, 0, a.wrapping_sub($div(a, b).wrapping_mul(b)))
        }
    )*};
}

through_float! {
    div_i8, rem_i8: i8 => f32 => i32;
    div_u8, rem_u8: u8 => f32 => i32;
    div_i16, rem_i16: i16 => f32 => i32;
    div_u16, rem_u16: u16 => f32 => i32;
    div_i32, rem_i32: i32 => f64 => i32;
    div_u32, rem_u32: u32 => f64 => u32;
}

pub use super::scalar::{div_i64, div_u64, rem_i64, rem_u64};
