//! Moving elements at listed offsets between an array and a workspace.

use std::iter::zip;

use ufunc_kernel::table::Level;

use super::window::origin;
use super::workspace::Workspace;
use crate::cpu::convert::Conversion;
use crate::cpu::level::vectorised;
use crate::cpu::strided::{Region, Unaligned, by_size};
use crate::{ArrayRef, DType};

/// An array's elements one by one, and their conversion in one direction.
#[derive(Clone, Copy)]
pub(super) struct Cells {
    origin: *mut u8,
    size: usize,
    conversion: Conversion,
}

impl Cells {
    /// For loading `array` as inputs of `dtype`.
    pub fn input(array: &ArrayRef, dtype: DType) -> Cells {
        let conversion = Conversion::input(array.dtype, dtype);
        Cells { origin: origin(array), size: array.dtype.size(), conversion }
    }

    /// For storing results of `dtype` in `array`.
    pub fn output(array: &ArrayRef, dtype: DType) -> Cells {
        Cells {
            conversion: Conversion::partial_result(dtype, array.dtype),
            ..Cells::input(array, dtype)
        }
    }

    /// The same, with offsets counted from `offset`.
    #[inline]
    pub fn shifted(self, offset: isize) -> Cells {
        Cells { origin: self.origin.wrapping_offset(offset * self.size as isize), ..self }
    }

    /// Fills `buffer` with the elements at `offsets`. `staging` is another buffer.
    #[inline]
    pub unsafe fn load(
        &self,
        workspace: &Workspace<'_>,
        offsets: &[isize],
        [buffer, staging]: [*mut u8; 2],
    ) {
        let origin = self.origin;
        let stored = if self.conversion.is_identity() { buffer } else { staging };
        // SAFETY: the offsets lie in the array, and their elements fit the workspace's buffers.
        unsafe {
            // Hardware gathers are no quicker than single loads, so this needs no higher level.
            by_size!(Level::Baseline, self.size, |T| for (index, &offset) in zip(0.., offsets) {
                stored.cast::<T>().add(index).write(*origin.cast::<T>().offset(offset));
            });
            if stored != buffer {
                let region = Region { start: stored, shape: &[offsets.len()], strides: &[1] };
                self.conversion.load(workspace.level, &region, buffer, workspace.spares);
            }
        }
    }

    /// Writes `buffer` to the elements at `offsets`. `staging` is another buffer.
    #[inline]
    pub unsafe fn store(
        &self,
        workspace: &Workspace<'_>,
        offsets: &[isize],
        [buffer, staging]: [*mut u8; 2],
    ) {
        let origin = self.origin;
        let stored = if self.conversion.is_identity() { buffer } else { staging };
        // SAFETY: as in `load`.
        unsafe {
            if stored != buffer {
                let region = Region { start: stored, shape: &[offsets.len()], strides: &[1] };
                self.conversion.store(workspace.level, buffer, &region, None, workspace.spares);
            }
            by_size!(Level::Baseline, self.size, |T| for (index, &offset) in zip(0.., offsets) {
                origin.cast::<T>().offset(offset).write(*stored.cast::<T>().add(index));
            });
        }
    }
}
