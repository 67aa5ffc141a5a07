//! Moving boxes of one shape between an array and a workspace.

use super::workspace::Workspace;
use crate::cpu::convert::Conversion;
use crate::cpu::strided::{self, Region};
use crate::layout::Dims;
use crate::{ArrayRef, DType};

/// The address of the element at index zero of an array on the host.
pub(super) fn origin(array: &ArrayRef) -> *mut u8 {
    array.as_ptr().expect("the CPU runs only on host memory").cast_mut()
}

/// Which box to move: the offset of its first element, and the length of its outermost axis.
pub(super) type Place = (isize, usize);

/// The shape and strides of a box, and its conversion. A buffer has it in row-major order.
pub(super) struct Window {
    origin: *mut u8,
    size: usize,
    conversion: Conversion,
    shape: Dims<usize>,
    strides: Dims<isize>,
    /// Whether a kernel can use a box where it lies: if it is one index thick, and if it is more.
    is_direct: [bool; 2],
}

impl Window {
    /// A window that loads `array` as inputs of `dtype`.
    pub fn input(
        array: &ArrayRef,
        dtype: DType,
        axes: impl Iterator<Item = (usize, isize)>,
    ) -> Self {
        Window::new(array, Conversion::input(array.dtype, dtype), axes)
    }

    /// A window that stores results, which have the dtype of `array`.
    pub fn output(array: &ArrayRef, axes: impl Iterator<Item = (usize, isize)>) -> Self {
        Window::new(array, Conversion::partial_result(array.dtype, array.dtype), axes)
    }

    fn new(
        array: &ArrayRef,
        conversion: Conversion,
        axes: impl Iterator<Item = (usize, isize)>,
    ) -> Self {
        let (mut shape, mut strides) = (Dims::new(), Dims::new());
        for (_, (len, stride)) in axes.enumerate().filter(|&(axis, (len, _))| axis == 0 || len > 1)
        {
            shape.push(len);
            strides.push(stride);
        }
        let (origin, size) = (origin(array), array.dtype.size());
        let row = Region { start: origin, shape: &shape[1..], strides: &strides[1..] };
        let has_direct_rows = conversion.is_identity() && row.is_dense();
        let is_direct = [has_direct_rows, has_direct_rows && strides[0] == row.len() as isize];
        Window { origin, size, conversion, shape, strides, is_direct }
    }

    /// The box itself, if it is contiguous and of the held type.
    #[inline]
    pub fn direct(&self, (offset, thickness): Place) -> Option<*mut u8> {
        self.is_direct[usize::from(thickness > 1)].then(|| self.address(offset))
    }

    /// Returns the box's held elements, which are in the array or else in `buffer`.
    #[inline]
    pub unsafe fn load(
        &mut self,
        workspace: &Workspace<'_>,
        place: Place,
        buffer: *mut u8,
    ) -> *mut u8 {
        self.direct(place).unwrap_or_else(|| {
            // SAFETY: the caller's promises.
            unsafe { self.load_into(workspace, place, buffer) };
            buffer
        })
    }

    pub unsafe fn load_into(&mut self, workspace: &Workspace<'_>, place: Place, buffer: *mut u8) {
        let conversion = self.conversion;
        // SAFETY: the box lies in the array and fits the workspace's buffers.
        unsafe { conversion.load(workspace.level, &self.region(place), buffer, workspace.spares) }
    }

    pub unsafe fn store(&mut self, workspace: &Workspace<'_>, place: Place, buffer: *mut u8) {
        let (conversion, size, level) = (self.conversion, self.size, workspace.level);
        let region = self.region(place);
        // SAFETY: the box lies in the array and fits the workspace's buffers.
        unsafe {
            match (region.shape, region.strides) {
                // Only gathering knows how to transpose quickly, so the buffer is gathered.
                (&[rows, columns], &[1, pitch]) if pitch > 1 && conversion.is_identity() => {
                    let (shape, strides) = (&[columns, rows], &[1, columns as isize]);
                    let transposed = Region { start: buffer, shape, strides };
                    strided::gather_rows(level, size, &transposed, region.start, pitch as usize);
                }
                _ => conversion.store(level, buffer, &region, None, workspace.spares),
            }
        }
    }

    #[inline]
    fn address(&self, offset: isize) -> *mut u8 {
        self.origin.wrapping_offset(offset * self.size as isize)
    }

    fn region(&mut self, (offset, thickness): Place) -> Region<'_> {
        self.shape[0] = thickness;
        let skipped = usize::from(thickness == 1 && self.shape.len() > 1);
        let (shape, strides) = (&self.shape[skipped..], &self.strides[skipped..]);
        Region { start: self.address(offset), shape, strides }
    }
}
