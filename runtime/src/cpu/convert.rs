//! Moving a block between an operand, in any layout and dtype, and a kernel's contiguous buffer.

use std::slice::{from_raw_parts, from_raw_parts_mut};

use ufunc_kernel::table::Level;

use super::halves;
use super::strided::{self, Region};
use crate::{DType, cast};

/// Two buffers for intermediate values. Each has room for a block of [`Conversion::spare_size`]
/// bytes an element, is aligned to 16 bytes, and overlaps nothing.
pub(crate) type Spares = [*mut u8; 2];

/// The steps between an operand's stored dtype and the held type of a loop's dtype.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Conversion {
    stored: DType,
    from: DType,
    to: DType,
    /// One bit for each [`Step`] to take.
    steps: u8,
}

/// In the order in which they are taken.
#[derive(Clone, Copy)]
enum Step {
    NarrowSource,
    WidenSource,
    Cast,
    NarrowTarget,
}

impl Step {
    const ALL: [Step; 4] = [Step::NarrowSource, Step::WidenSource, Step::Cast, Step::NarrowTarget];

    #[inline]
    fn when(self, is_needed: bool) -> u8 {
        u8::from(is_needed) << self as u8
    }
}

impl Conversion {
    /// From `stored` elements to a loop's input of `dtype`.
    #[inline]
    pub fn input(stored: DType, dtype: DType) -> Conversion {
        let steps = Step::WidenSource.when(is_half(stored))
            | Step::Cast.when(stored != dtype && stored.held() != dtype);
        Conversion { stored, from: stored, to: dtype, steps }
    }

    /// From a loop's output of `dtype`, not yet rounded if it is a 16-bit float, to `stored` elements.
    #[inline]
    pub fn output(dtype: DType, stored: DType) -> Conversion {
        let needs_rounding = is_half(dtype) && stored != dtype;
        let steps = Step::NarrowSource.when(needs_rounding)
            | Step::WidenSource.when(needs_rounding)
            | Step::Cast.when(dtype.held() != stored.held())
            | Step::NarrowTarget.when(is_half(stored));
        Conversion { stored, from: dtype, to: stored, steps }
    }

    /// As `output`, for results that may be inputs which no kernel has seen. Such a `bool` can be
    /// any byte.
    #[inline]
    pub fn partial_result(dtype: DType, stored: DType) -> Conversion {
        let output = Conversion::output(dtype, stored);
        Conversion { steps: output.steps | Step::Cast.when(stored == DType::Bool), ..output }
    }

    /// Whether a kernel can use contiguous stored elements as they are.
    #[inline]
    pub fn is_identity(&self) -> bool {
        self.steps == 0
    }

    /// The bytes an element that each of the [`Spares`] needs.
    #[inline]
    pub fn spare_size(&self) -> usize {
        if self.is_identity() { 0 } else { self.stored.size().max(size_of::<f32>()) }
    }

    /// Reads `region` into `buffer`, in row-major order.
    ///
    /// # Safety
    ///
    /// The processor supports `level`, `region` is readable, and `buffer` is aligned, has room for
    /// the block in the held type, and overlaps nothing else.
    #[inline]
    pub unsafe fn load(&self, level: Level, region: &Region<'_>, buffer: *mut u8, spares: Spares) {
        // SAFETY: the caller's promises. `apply` writes `spares[1]` only after its first step.
        unsafe {
            if self.is_identity() {
                strided::gather(level, self.stored.size(), region, buffer);
            } else if region.is_dense() {
                self.apply(level, region.start, buffer, region.len(), spares);
            } else {
                strided::gather(level, self.stored.size(), region, spares[1]);
                self.apply(level, spares[1], buffer, region.len(), spares);
            }
        }
    }

    /// Writes `buffer` to `region`, but only where the bytes of `mask`, if any, are not zero.
    ///
    /// # Safety
    ///
    /// As for `load`; also `region` is writable, and `mask` is as long as it.
    #[inline]
    pub unsafe fn store(
        &self,
        level: Level,
        buffer: *mut u8,
        region: &Region<'_>,
        mask: Option<&[u8]>,
        spares: Spares,
    ) {
        // SAFETY: the caller's promises. `last` is the spare that the last step does not read.
        unsafe {
            if self.is_identity() {
                strided::scatter(level, self.stored.size(), buffer, region, mask);
            } else if mask.is_none() && region.is_dense() {
                self.apply(level, buffer, region.start, region.len(), spares);
            } else {
                let last = spares[(self.steps.count_ones() as usize - 1) % 2];
                self.apply(level, buffer, last, region.len(), spares);
                strided::scatter(level, self.stored.size(), last, region, mask);
            }
        }
    }

    /// Takes `len` contiguous elements through the steps. Step `i` writes `spares[i % 2]`, but the
    /// last writes `target`.
    unsafe fn apply(
        &self,
        level: Level,
        mut source: *mut u8,
        target: *mut u8,
        len: usize,
        spares: Spares,
    ) {
        let steps = Step::ALL.into_iter().filter(|step| self.steps & step.when(true) != 0);
        for (index, step) in steps.enumerate() {
            let is_last = self.steps >> step as u8 == 1;
            let next = if is_last { target } else { spares[index % 2] };
            // SAFETY: `source` and `next` are distinct, aligned buffers of the step's types.
            unsafe {
                match step {
                    Step::WidenSource => {
                        let target = from_raw_parts_mut(next.cast(), len);
                        halves::widen(level, self.from, from_raw_parts(source.cast(), len), target);
                    }
                    Step::NarrowSource | Step::NarrowTarget => {
                        let dtype = if is_last { self.to } else { self.from };
                        let target = from_raw_parts_mut(next.cast(), len);
                        halves::narrow(level, dtype, from_raw_parts(source.cast(), len), target);
                    }
                    Step::Cast => {
                        let kernel = cast::between(self.from, self.to).code.kernel();
                        crate::cpu::run_kernel(
                            kernel,
                            level,
                            [source, next].as_ptr(),
                            [].as_ptr(),
                            len,
                        );
                    }
                }
            }
            source = next;
        }
    }
}

#[inline]
fn is_half(dtype: DType) -> bool {
    dtype.held() != dtype
}
