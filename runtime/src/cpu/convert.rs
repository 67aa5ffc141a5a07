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
    steps: [Step; 4],
    count: u8,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Widen(DType),
    Narrow(DType),
    Cast(DType, DType),
}

impl Conversion {
    /// From `stored` elements to a loop's input of `dtype`.
    #[inline]
    pub fn input(stored: DType, dtype: DType) -> Conversion {
        let needs_cast = stored != dtype && stored.held() != dtype;
        Conversion::none(stored)
            .then(is_half(stored), Step::Widen(stored))
            .then(needs_cast, Step::Cast(stored, dtype))
    }

    /// From a loop's output of `dtype`, not yet rounded if it is a 16-bit float, to `stored` elements.
    #[inline]
    pub fn output(dtype: DType, stored: DType) -> Conversion {
        let needs_rounding = is_half(dtype) && stored != dtype;
        Conversion::none(stored)
            .then(needs_rounding, Step::Narrow(dtype))
            .then(needs_rounding, Step::Widen(dtype))
            .then(dtype.held() != stored.held(), Step::Cast(dtype, stored))
            .then(is_half(stored), Step::Narrow(stored))
    }

    #[inline]
    fn none(stored: DType) -> Conversion {
        Conversion { stored, steps: [Step::Widen(stored); 4], count: 0 }
    }

    #[inline]
    fn then(mut self, is_needed: bool, step: Step) -> Conversion {
        if is_needed {
            self.steps[usize::from(self.count)] = step;
            self.count += 1;
        }
        self
    }

    /// Whether a kernel can use contiguous stored elements as they are.
    #[inline]
    pub fn is_identity(&self) -> bool {
        self.count == 0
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
                let last = spares[usize::from(self.count - 1) % 2];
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
        let steps = &self.steps[..self.count.into()];
        for (index, step) in steps.iter().enumerate() {
            let next = if index + 1 == steps.len() { target } else { spares[index % 2] };
            // SAFETY: `source` and `next` are distinct, aligned buffers of the step's types.
            unsafe {
                match *step {
                    Step::Widen(dtype) => {
                        let target = from_raw_parts_mut(next.cast(), len);
                        halves::widen(level, dtype, from_raw_parts(source.cast(), len), target);
                    }
                    Step::Narrow(dtype) => {
                        let target = from_raw_parts_mut(next.cast(), len);
                        halves::narrow(level, dtype, from_raw_parts(source.cast(), len), target);
                    }
                    Step::Cast(from, to) => {
                        let kernel = cast::between(from, to).code.kernel;
                        kernel(level, [source, next].as_ptr(), [].as_ptr(), len);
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
