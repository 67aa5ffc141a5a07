//! Lookups in a constant table that fits vector registers. A permutation reads it for a vector of lanes
//! in one step, where a gather would take a step for each.
//!
//! A table comes padded to the size of two AVX-512 vectors, and `LEN` elements are its own. An index past
//! those gives any element.

use bytemuck::{Pod, cast};

use super::lanes::LANES;
use super::levels::Supported;

macro_rules! lookups {
    ($($(#[$docs:meta])* $name:ident: [$bits:ty; $padded:literal];)*) => {$(
        $(#[$docs])*
        #[inline(always)]
        pub fn $name<T: Pod, const LEN: usize>(
            level: Supported,
            table: [T; $padded],
            indices: [u32; LANES],
        ) -> [T; LANES] {
            let table: [$bits; $padded] = cast(table);
            cast(match level.get() {
                #[cfg(target_arch = "x86_64")]
                // SAFETY: the processor supports the level.
                crate::table::Level::Avx512 => unsafe { avx512::$name::<LEN>(table, indices) },
                #[cfg(target_arch = "x86_64")]
                // SAFETY: as above.
                crate::table::Level::Avx2 => unsafe { avx2::$name::<LEN>(table, indices) },
                _ => indices.map(|index| table[index as usize % $padded]),
            })
        }
    )*};
}

lookups! {
    /// Each lane's element of a table of 32-bit numbers.
    permute_32: [u32; 32];
    /// The same for 64 bits.
    permute_64: [u64; 16];
}

/// Four vectors, of which none can be used until all are computed. Otherwise LLVM takes each through the
/// whole body in turn, and the processor cannot look far enough ahead to overlap them.
#[cfg(target_arch = "x86_64")]
macro_rules! together {
    ($class:ident, $vectors:expr) => {{
        let [mut a, mut b, mut c, mut d] = $vectors;
        // SAFETY: there are no instructions.
        unsafe {
            std::arch::asm!(
                "/* {} {} {} {} */",
                inout($class) a, inout($class) b, inout($class) c, inout($class) d,
                options(pure, nomem, nostack, preserves_flags),
            );
        }
        [a, b, c, d]
    }};
}

#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::*;

    use super::{LANES, cast};

    #[inline]
    #[target_feature(enable = "avx512f")]
    pub fn permute_32<const LEN: usize>(table: [u32; 32], indices: [u32; LANES]) -> [u32; LANES] {
        let ([low, high], [a, b]): ([__m512i; 2], [__m512i; 2]) = (cast(table), cast(indices));
        let read = |indices| match LEN {
            ..=16 => _mm512_permutexvar_epi32(indices, low),
            _ => _mm512_permutex2var_epi32(low, indices, high),
        };
        cast([read(a), read(b)])
    }

    #[inline]
    #[target_feature(enable = "avx512f")]
    pub fn permute_64<const LEN: usize>(table: [u64; 16], indices: [u32; LANES]) -> [u64; LANES] {
        let ([low, high], [a, b, c, d]): ([__m512i; 2], [__m256i; 4]) =
            (cast(table), cast(indices));
        let widen = |indices| _mm512_cvtepu32_epi64(indices);
        let [a, b, c, d] = together!(zmm_reg, [widen(a), widen(b), widen(c), widen(d)]);
        let read = |indices| match LEN {
            ..=8 => _mm512_permutexvar_epi64(indices, low),
            _ => _mm512_permutex2var_epi64(low, indices, high),
        };
        cast([read(a), read(b), read(c), read(d)])
    }
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use super::{LANES, cast};

    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn permute_32<const LEN: usize>(table: [u32; 32], indices: [u32; LANES]) -> [u32; LANES] {
        let [a, b, c, d] = together!(ymm_reg, cast::<_, [__m256i; 4]>(indices));
        let read = |indices| words::<LEN>(cast(table), indices);
        cast([read(a), read(b), read(c), read(d)])
    }

    /// The low and the high words are two tables.
    #[inline]
    #[target_feature(enable = "avx2")]
    pub fn permute_64<const LEN: usize>(table: [u64; 16], indices: [u32; LANES]) -> [u64; LANES] {
        // Unpacking and shuffling stay within each half of a vector, which this order makes up for.
        let cross = |vector| _mm256_permute4x64_epi64::<0b11_01_10_00>(vector);
        let [t0, t1, t2, t3]: [__m256; 4] = cast(table);
        let lows = [_mm256_shuffle_ps::<0x88>(t0, t1), _mm256_shuffle_ps::<0x88>(t2, t3)];
        let highs = [_mm256_shuffle_ps::<0xdd>(t0, t1), _mm256_shuffle_ps::<0xdd>(t2, t3)];
        let in_order =
            |[a, b]: [__m256; 2]| cast([cross(cast(a)), cross(cast(b)), cast(a), cast(b)]);
        let read = |indices| {
            let low = words::<LEN>(in_order(lows), cross(indices));
            let high = words::<LEN>(in_order(highs), cross(indices));
            [_mm256_unpacklo_epi32(low, high), _mm256_unpackhi_epi32(low, high)]
        };
        let [a, b, c, d] = together!(ymm_reg, cast::<_, [__m256i; 4]>(indices));
        cast([read(a), read(b), read(c), read(d)])
    }

    /// A permutation reaches eight words, and the next two bits of an index choose among those.
    #[inline]
    #[target_feature(enable = "avx2")]
    fn words<const LEN: usize>(table: [__m256; 4], indices: __m256i) -> __m256i {
        let eight = |at: usize| _mm256_permutevar8x32_ps(table[at], indices);
        let [fourth, fifth]: [__m256; 2] =
            cast([_mm256_slli_epi32::<28>(indices), _mm256_slli_epi32::<27>(indices)]);
        let sixteen = |at: usize| _mm256_blendv_ps(eight(at), eight(at + 1), fourth);
        cast(match LEN {
            ..=8 => eight(0),
            9..=16 => sixteen(0),
            _ => _mm256_blendv_ps(sixteen(0), sixteen(2), fifth),
        })
    }
}
