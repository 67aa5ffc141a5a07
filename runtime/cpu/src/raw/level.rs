//! Which instructions the processor has, and code that is compiled once for each level.

use std::cell::Cell;

use ufunc_kernel::table::Level;

/// A set of vector instructions for which every kernel is compiled. All give the same bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum CpuLevel {
    /// What the compilation target guarantees. It is the only level outside x86-64.
    Baseline,
    /// AVX2 with FMA and F16C.
    Avx2,
    /// AVX-512 F, BW, CD, DQ and VL.
    Avx512,
}

impl CpuLevel {
    const ALL: [CpuLevel; 3] = [CpuLevel::Baseline, CpuLevel::Avx2, CpuLevel::Avx512];

    /// The levels that this processor supports, lowest first.
    pub fn supported() -> &'static [CpuLevel] {
        &CpuLevel::ALL[..=detect() as usize]
    }
}

thread_local! {
    static IN_USE: Cell<Option<CpuLevel>> = const { Cell::new(None) };
}

/// The level of CPU calls made from this thread. It starts as the highest supported, or as the
/// environment variable `UFUNC_CPU_LEVEL` (`baseline` or `avx2`) says.
#[inline]
pub fn cpu_level() -> CpuLevel {
    IN_USE.get().unwrap_or_else(first_level)
}

/// Limits CPU calls made from this thread to `level`, for tests and benchmarks, and returns the
/// level now in use.
pub fn set_cpu_level(level: CpuLevel) -> CpuLevel {
    let level = level.min(detect());
    IN_USE.set(Some(level));
    level
}

#[cold]
fn first_level() -> CpuLevel {
    let named = std::env::var_os("UFUNC_CPU_LEVEL").and_then(|name| {
        CpuLevel::ALL.into_iter().find(|level| name.eq_ignore_ascii_case(format!("{level:?}")))
    });
    set_cpu_level(named.unwrap_or(CpuLevel::Avx512))
}

fn detect() -> CpuLevel {
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! has {
            ($($feature:tt),+) => { $(std::arch::is_x86_feature_detected!($feature))&&+ };
        }
        if has!("avx2", "fma", "f16c", "bmi1", "bmi2", "lzcnt") {
            let is_wide = has!("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl");
            return if is_wide { CpuLevel::Avx512 } else { CpuLevel::Avx2 };
        }
    }
    CpuLevel::Baseline
}

/// A level that the processor supports.
#[derive(Clone, Copy)]
pub(crate) struct Supported(Level);

impl Supported {
    /// The calling thread's [`cpu_level`].
    #[inline]
    pub fn current() -> Supported {
        Supported(match cpu_level() {
            CpuLevel::Baseline => Level::Baseline,
            CpuLevel::Avx2 => Level::Avx2,
            CpuLevel::Avx512 => Level::Avx512,
        })
    }

    /// The level that a kernel was called with.
    ///
    /// # Safety
    ///
    /// The processor supports it.
    pub unsafe fn new(level: Level) -> Supported {
        Supported(level)
    }

    #[inline]
    pub fn get(self) -> Level {
        self.0
    }

    /// Calls `work`, compiled for this level. Mark it and what it calls `#[inline(always)]`.
    #[inline(always)]
    pub fn vectorised<R>(self, work: impl FnOnce() -> R) -> R {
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
            // SAFETY: the processor supports the level.
            Level::Avx2 => unsafe { avx2(work) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: as above.
            Level::Avx512 => unsafe { avx512(work) },
            _ => work(),
        }
    }
}
