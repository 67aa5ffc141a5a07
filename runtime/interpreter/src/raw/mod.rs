//! All of the crate's `unsafe`.

pub mod complex;
mod frame;

use ufunc_kernel::DType;
use ufunc_kernel::table::{Code, Fragment, HeldType, HeldTypes, Level, Profile, RawCode};

use crate::lower::lower;
use crate::{Body, Refusal};

/// The kernel that interprets `body`, and roughly the bytes that it takes, for good.
pub fn code(
    body: &Body,
    fragment: impl FnOnce() -> (&'static Fragment, Profile),
) -> Result<(Code, usize), Refusal> {
    let program = Box::leak(Box::new(lower(body)?));
    let (fragment, profile) = fragment();
    let raw = RawCode {
        kernel: frame::interpret,
        in_place: None,
        pairwise_eight: None,
        column_totals: None,
        scan: None,
        scatter: None,
        data: std::ptr::from_ref(program).cast(),
        fragment,
        profile,
        inputs: held_types(&body.inputs),
        outputs: held_types(&body.outputs),
        params: None,
    };
    // SAFETY: the program is for those types, and writes every output unless it fails. Nothing changes
    // it, and each thread runs it in a frame of its own.
    Ok((unsafe { Code::from_raw(raw) }, 2 * size_of_val(&*program.steps)))
}

fn held_types(dtypes: &[DType]) -> HeldTypes {
    dtypes.iter().rfold(None, |rest, dtype| {
        Some(Box::leak(Box::new(HeldType { dtype: dtype.held(), len: 1, is_table: false, rest })))
    })
}

/// A level that the processor supports.
#[derive(Clone, Copy)]
pub struct Simd(Level);

impl Simd {
    /// Calls `work`, compiled for this level. Mark it `#[inline(always)]`.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx2")]
        fn avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        #[cfg(target_arch = "x86_64")]
        #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl")]
        fn avx512<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        match self.0 {
            #[cfg(target_arch = "x86_64")]
            // SAFETY: only kernels make one, from the level that they were called with.
            Level::Avx2 => unsafe { avx2(work) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Level::Avx512 => unsafe { avx512(work) },
            _ => work(),
        }
    }
}
