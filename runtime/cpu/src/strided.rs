//! Copies between a strided region and a contiguous buffer. Only the size of an element matters.
//!
//! Every function here requires that the processor supports `level`, that the region and the buffer
//! are valid for the elements named, and that the two do not overlap.

use std::hint::select_unpredictable;
use std::iter::zip;

use ufunc_kernel::table::Level;

use super::level::vectorised;
use super::transpose;
use crate::layout::is_dense;

/// Rows shorter than this cost more to start than to copy, so the copy goes down the columns.
const SHORT_ROW: usize = 12;

/// Some elements of an operand. There is at least one axis, and none is empty.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region<'a> {
    pub start: *mut u8,
    pub shape: &'a [usize],
    /// In elements.
    pub strides: &'a [isize],
}

impl Region<'_> {
    #[inline]
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    #[inline]
    pub fn is_dense(&self) -> bool {
        is_dense(zip(self.shape.iter().copied(), self.strides.iter().copied()).rev())
    }
}

/// Evaluates `$work`, vectorised for `$level`, with `$T` as an unaligned type of `$size` bytes.
macro_rules! by_size {
    ($level:expr, $size:expr, |$T:ident| $work:expr) => {
        by_size!(@arms $level, $size, $T, $work, 1: u8, 2: u16, 4: u32, 8: u64, _: [u64; 2])
    };
    (@arms $level:expr, $size:expr, $T:ident, $work:expr, $($bytes:tt: $type:ty),+) => {
        match $size {$(
            $bytes => {
                type $T = Unaligned<$type>;
                vectorised($level, #[inline(always)] || $work)
            }
        )+}
    };
}

pub(super) use by_size;

/// Complex elements are aligned only as their parts are.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(super) struct Unaligned<T: Copy>(T);

/// Copies `region` to `buffer`, in row-major order.
#[inline]
pub(crate) unsafe fn gather(level: Level, size: usize, region: &Region<'_>, buffer: *mut u8) {
    // SAFETY: the module's requirements.
    unsafe {
        match (region.shape, region.strides) {
            (&[len], [0]) => fill(level, size, region.start, buffer, len),
            (shape, _) => gather_rows(level, size, region, buffer, shape[shape.len() - 1]),
        }
    }
}

/// Repeats one element. Numbers and columns need this so often that it skips the search for lines.
unsafe fn fill(level: Level, size: usize, element: *const u8, buffer: *mut u8, len: usize) {
    // SAFETY: the module's requirements.
    unsafe { by_size!(level, size, |T| fill_line::<T>(element.cast(), buffer.cast(), len)) }
}

/// As `gather`, but rows start `pitch` elements apart. With gaps, there are at most two axes.
pub(super) unsafe fn gather_rows(
    level: Level,
    size: usize,
    region: &Region<'_>,
    buffer: *mut u8,
    pitch: usize,
) {
    // SAFETY: the module's requirements.
    unsafe {
        if !transpose::try_gather(level, size, region, buffer, pitch) {
            by_size!(level, size, |T| gather_as::<T>(region, buffer.cast(), pitch));
        }
    }
}

/// Copies `buffer` to `region`, but only where the bytes of `mask`, if any, are not zero.
pub(crate) unsafe fn scatter(
    level: Level,
    size: usize,
    buffer: *mut u8,
    region: &Region<'_>,
    mask: Option<&[u8]>,
) {
    // SAFETY: the module's requirements.
    unsafe { by_size!(level, size, |T| scatter_as::<T>(buffer.cast(), region, mask)) }
}

/// Overwrites each element of `buffer` whose byte in `mask` is zero with element `substitute`.
pub(crate) unsafe fn fill_unmasked(
    level: Level,
    size: usize,
    buffer: *mut u8,
    mask: &[u8],
    substitute: usize,
) {
    // SAFETY: the module's requirements.
    unsafe {
        by_size!(level, size, |T| {
            let values = std::slice::from_raw_parts_mut(buffer.cast::<T>(), mask.len());
            let substitute = values[substitute];
            for (value, &keep) in zip(values, mask) {
                *value = select_unpredictable(keep != 0, *value, substitute);
            }
        })
    }
}

#[inline(always)]
unsafe fn gather_as<T: Copy>(region: &Region<'_>, buffer: *mut T, pitch: usize) {
    let start = region.start.cast::<T>();
    // SAFETY: each line stays inside the region and the buffer.
    unsafe {
        // A column beside points or pixels.
        match (region.shape, region.strides) {
            (&[rows, 2], [1, 0]) if pitch == 2 => return repeat_each::<T, 2>(start, buffer, rows),
            (&[rows, 3], [1, 0]) if pitch == 3 => return repeat_each::<T, 3>(start, buffer, rows),
            (&[rows, 4], [1, 0]) if pitch == 4 => return repeat_each::<T, 4>(start, buffer, rows),
            _ => {}
        }
        for_each_line(
            region,
            pitch,
            #[inline(always)]
            |line| {
                let (from, to) = (start.offset(line.offset), buffer.add(line.position));
                // With constant strides, these loops become vector loads and shuffles.
                match (line.stride, line.step) {
                    (0, 1) => fill_line(from, to, line.len),
                    (1, 1) => from.copy_to_nonoverlapping(to, line.len),
                    (-1, 1) => copy_line(from, -1, to, 1, line.len),
                    (2, 1) => copy_line(from, 2, to, 1, line.len),
                    (3, 1) => copy_line(from, 3, to, 1, line.len),
                    (4, 1) => copy_line(from, 4, to, 1, line.len),
                    (stride, step) => copy_line(from, stride, to, step as isize, line.len),
                }
            },
        );
    }
}

#[inline(always)]
unsafe fn scatter_as<T: Copy>(buffer: *const T, region: &Region<'_>, mask: Option<&[u8]>) {
    let pitch = region.shape[region.shape.len() - 1];
    let dense = Region { shape: &[region.len()], strides: &[1], ..*region };
    let (region, pitch) =
        if region.is_dense() { (&dense, dense.shape[0]) } else { (region, pitch) };
    for_each_line(
        region,
        pitch,
        #[inline(always)]
        // SAFETY: each line stays inside the region, the buffer and the mask.
        |Line { offset, stride, position, step, len }| unsafe {
            let (from, to) = (buffer.add(position), region.start.cast::<T>().offset(offset));
            match (mask.map(|mask| mask.as_ptr().add(position)), stride, step) {
                (None, 1, 1) => from.copy_to_nonoverlapping(to, len),
                (None, ..) => copy_line(from, step as isize, to, stride, len),
                (Some(mask), 1, 1) => masked_line(from, mask, 1, to, 1, len),
                (Some(mask), ..) => masked_line(from, mask, step, to, stride, len),
            }
        },
    );
}

/// Evenly spaced elements: from `offset` by `stride` in a region, and from `position` by `step` in
/// a buffer.
#[derive(Clone, Copy)]
struct Line {
    offset: isize,
    stride: isize,
    position: usize,
    step: usize,
    len: usize,
}

/// Covers `region` with lines, for a buffer whose rows start `pitch` elements apart.
#[inline(always)]
fn for_each_line(region: &Region<'_>, pitch: usize, mut visit: impl FnMut(Line)) {
    let Region { shape, strides, .. } = *region;
    let (last, tail) = (shape.len() - 1, shape[1..].iter().product::<usize>());
    let by_columns = last > 0 && tail < SHORT_ROW && tail < shape[0] && pitch == shape[last];
    // The lines run along one end axis, and start at each index of the other axes.
    let (along, across, step, advance) =
        if by_columns { (0, 1..last + 1, tail, 1) } else { (last, 0..last, 1, pitch) };
    let mut line = Line { offset: 0, stride: strides[along], position: 0, step, len: shape[along] };
    let (shape, strides) = (&shape[across.clone()], &strides[across]);
    let outer = shape.len().saturating_sub(1);
    let (count, spacing) =
        (shape.last().map_or(1, |&len| len), strides.last().map_or(0, |&stride| stride));
    for group in 0..shape[..outer].iter().product() {
        line.offset = offset_of(group, &shape[..outer], &strides[..outer]);
        for _ in 0..count {
            visit(line);
            line.offset += spacing;
            line.position += advance;
        }
    }
}

/// The offset of the element that comes `index`th in row-major order.
#[inline]
fn offset_of(mut index: usize, shape: &[usize], strides: &[isize]) -> isize {
    let mut offset = 0;
    for (&len, &stride) in zip(shape, strides).rev() {
        offset += (index % len) as isize * stride;
        index /= len;
    }
    offset
}

#[inline(always)]
unsafe fn copy_line<T: Copy>(
    from: *const T,
    from_stride: isize,
    to: *mut T,
    to_stride: isize,
    len: usize,
) {
    for index in 0..len as isize {
        // SAFETY: the caller passes valid lines.
        unsafe { to.offset(index * to_stride).write(*from.offset(index * from_stride)) }
    }
}

#[inline(always)]
unsafe fn fill_line<T: Copy>(from: *const T, to: *mut T, len: usize) {
    // SAFETY: the caller passes an element, and a valid line.
    unsafe {
        let value = *from;
        for index in 0..len {
            to.add(index).write(value);
        }
    }
}

/// Leaves the other elements untouched, since another Python thread may be writing them.
#[inline(always)]
unsafe fn masked_line<T: Copy>(
    from: *const T,
    mask: *const u8,
    step: usize,
    to: *mut T,
    stride: isize,
    len: usize,
) {
    for index in 0..len {
        // SAFETY: the caller passes valid lines.
        unsafe {
            if *mask.add(index * step) != 0 {
                *to.offset(index as isize * stride) = *from.add(index * step);
            }
        }
    }
}

#[inline(always)]
unsafe fn repeat_each<T: Copy, const N: usize>(from: *const T, to: *mut T, len: usize) {
    for index in 0..len {
        // SAFETY: the caller passes `len` elements, and room for `N` times as many.
        unsafe { to.cast::<[T; N]>().add(index).write([*from.add(index); N]) }
    }
}
