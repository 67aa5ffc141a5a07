//! Transposing a matrix a square at a time, with whole AVX2 vectors on both sides.
#![cfg(target_arch = "x86_64")]

use std::arch::x86_64::*;
use std::array::from_fn;

/// Columns are far apart, where the hardware does not look, so we prefetch this many ahead.
const PREFETCH_COLUMNS: isize = 16;

/// `stride`, between the source's columns, and `pitch`, between the target's rows, are in bytes.
pub struct Matrix {
    pub source: *const u8,
    pub stride: isize,
    pub target: *mut u8,
    pub pitch: isize,
    pub rows: usize,
    pub columns: usize,
}

/// The fewest rows and columns that [`copy`] takes.
pub const fn side(size: usize) -> usize {
    32 / size
}

/// # Safety
///
/// The processor has AVX2, both matrices are valid and apart, and they hold a square.
#[target_feature(enable = "avx2")]
pub unsafe fn copy(size: usize, matrix: &Matrix) {
    // SAFETY: the caller's promises.
    unsafe {
        match size {
            1 => patches::<16>(matrix, |a, b| {
                [_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)]
            }),
            2 => patches::<8>(matrix, |a, b| {
                [_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)]
            }),
            4 => patches::<4>(matrix, |a, b| {
                [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)]
            }),
            8 => patches::<2>(matrix, |a, b| {
                [_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)]
            }),
            _ => patches::<1>(matrix, |a, b| [a, b]),
        }
    }
}

/// Moves patches of `N` rows by `2 * N` columns, where `N` elements fill half a vector. Each half
/// holds a square, which `log2(N)` rounds of `interleave` transpose.
#[inline]
#[target_feature(enable = "avx2")]
unsafe fn patches<const N: usize>(
    matrix: &Matrix,
    interleave: impl Fn(__m256i, __m256i) -> [__m256i; 2],
) {
    let Matrix { source, stride, target, pitch, rows, columns } = *matrix;
    let size = 16 / N;
    // The last patch of each direction moves back to fit, and copies some elements again.
    for column in (0..columns.div_ceil(2 * N)).map(|patch| (patch * 2 * N).min(columns - 2 * N)) {
        let source = source.wrapping_offset(column as isize * stride);
        for row in (0..rows.div_ceil(N)).map(|patch| (patch * N).min(rows - N)) {
            let at = |column: usize| {
                source.wrapping_offset(column as isize * stride).wrapping_add(row * size)
            };
            if (row * size).is_multiple_of(64) {
                for column in 0..2 * N {
                    _mm_prefetch::<_MM_HINT_T1>(
                        at(column).wrapping_offset(PREFETCH_COLUMNS * stride).cast(),
                    );
                }
            }
            // SAFETY: the patch lies inside the source.
            let load =
                |index| unsafe { _mm256_loadu2_m128i(at(index + N).cast(), at(index).cast()) };
            let mut vectors: [__m256i; N] = from_fn(load);
            for _ in 0..N.ilog2() {
                vectors = from_fn(|index| {
                    interleave(vectors[index / 2], vectors[(index + N) / 2])[index % 2]
                });
            }
            for (index, vector) in vectors.into_iter().enumerate() {
                // SAFETY: the patch lies inside the target.
                unsafe {
                    _mm256_storeu_si256(
                        target.offset((row + index) as isize * pitch).add(column * size).cast(),
                        vector,
                    )
                }
            }
        }
    }
}
