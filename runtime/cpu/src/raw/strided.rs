//! Copies between two strided arrays. Only the size of an element matters.
//!
//! Every `unsafe fn` here requires that both arrays are valid for the elements named, and apart.

use smallvec::SmallVec;

use super::level::Supported;

/// Rows shorter than this cost more to start than to copy, so the copy follows a longer axis.
const SHORT_ROW: usize = 12;

/// Evaluates `$work`, vectorised for `$level`, with `$T` as an unaligned type of `$size` bytes, which
/// is a power of two up to 16.
macro_rules! by_size {
    ($level:expr, $size:expr, |$T:ident| $work:expr) => {
        by_size!(@arms $level, $size, $T, $work, 1: u8, 2: u16, 4: u32, 8: u64, _: [u64; 2])
    };
    (@arms $level:expr, $size:expr, $T:ident, $work:expr, $($bytes:tt: $type:ty),+) => {
        match $size {$(
            $bytes => {
                type $T = $crate::raw::strided::Unaligned<$type>;
                $level.vectorised(#[inline(always)] || $work)
            }
        )+}
    };
}

pub(super) use by_size;

/// Complex elements are aligned only as their parts are.
#[derive(Clone, Copy)]
#[repr(C, packed)]
pub(super) struct Unaligned<T: Copy>(T);

/// Whether [`by_size`] takes `size`.
#[inline]
pub fn is_scalar_size(size: usize) -> bool {
    size.is_power_of_two() && size <= 16
}

/// A length, with the strides in bytes of the source, the target and the mask.
#[derive(Clone, Copy)]
pub struct Axis {
    pub len: usize,
    pub from: isize,
    pub to: isize,
    pub mask: isize,
}

const SINGLE: Axis = Axis { len: 1, from: 0, to: 0, mask: 0 };

/// The axes of a copy, outermost first. None is empty.
#[derive(Default)]
pub struct Nest(SmallVec<[Axis; 6]>);

impl Nest {
    /// Adds an axis inside the others, merged with the last if the strides allow.
    #[inline]
    pub fn push(&mut self, axis: Axis) {
        let len = axis.len as isize;
        match self.0.last_mut() {
            _ if len == 1 => {}
            Some(last)
                if [last.from, last.to, last.mask]
                    == [axis.from, axis.to, axis.mask].map(|stride| stride * len) =>
            {
                *last = Axis { len: last.len * axis.len, ..axis };
            }
            _ => self.0.push(axis),
        }
    }

    /// Copies elements of `size` bytes.
    pub unsafe fn copy(&mut self, level: Supported, size: usize, from: *const u8, to: *mut u8) {
        let size = self.regroup(size);
        let last = self.0.last().copied().unwrap_or(SINGLE);
        // SAFETY: the module's requirements.
        unsafe {
            if self.0.len() == 1 && last.from == size as isize && last.to == size as isize {
                return from.copy_to_nonoverlapping(to, last.len * size);
            }
            #[cfg(target_arch = "x86_64")]
            if self.try_transpose(level, size, from, to) {
                return;
            }
            let row = self.take_row();
            by_size!(level, size, |T| self.copy_as::<T>(row, from.cast(), to.cast()));
        }
    }

    /// Copies the elements whose bytes in `mask` are not zero. It leaves the others untouched, since
    /// another Python thread may be writing them.
    pub unsafe fn copy_masked(
        &mut self,
        level: Supported,
        size: usize,
        from: *const u8,
        to: *mut u8,
        mask: *const u8,
    ) {
        let (size, row) = (self.regroup(size), self.take_row());
        let dense = Axis { from: size as isize, to: size as isize, mask: 1, ..row };
        let is_dense = [row.from, row.to, row.mask] == [dense.from, dense.to, dense.mask];
        // SAFETY: the module's requirements, which cover the mask.
        unsafe {
            by_size!(level, size, |T| self.for_each(
                #[inline(always)]
                |at| {
                    let (from, to) = (from.offset(at.from).cast::<T>(), to.offset(at.to).cast());
                    let size = size_of::<T>() as isize;
                    match is_dense {
                        true => masked_row(
                            from,
                            to,
                            mask.offset(at.mask),
                            Axis { from: size, to: size, ..dense },
                        ),
                        false => masked_row(from, to, mask.offset(at.mask), row),
                    }
                }
            ))
        }
    }

    /// Writes integers of `size` bytes, 4 or 8: `first` plus the offset that each has in the source.
    pub unsafe fn count(&mut self, level: Supported, size: usize, first: u64, to: *mut u8) {
        let row = self.take_row();
        level.vectorised(
            #[inline(always)]
            || {
                self.for_each(
                    #[inline(always)]
                    // SAFETY: the caller vouches for every element of the nest.
                    |at| unsafe {
                        let (first, to) = (first.wrapping_add(at.from as u64), to.offset(at.to));
                        match (size, row.to) {
                            (4, 4) => {
                                count_row(first, to.cast(), Axis { to: 4, ..row }, |n| n as u32)
                            }
                            (4, _) => count_row(first, to.cast(), row, |n| n as u32),
                            (_, 8) => count_row(first, to.cast(), Axis { to: 8, ..row }, |n| n),
                            _ => count_row(first, to.cast(), row, |n| n),
                        }
                    },
                )
            },
        )
    }

    /// Splits or joins elements of `size` bytes into ones that [`by_size`] takes, and returns their
    /// size.
    #[inline]
    fn regroup(&mut self, size: usize) -> usize {
        let unit = 1 << size.trailing_zeros().min(4);
        self.push(Axis { len: size / unit, from: unit as isize, to: unit as isize, mask: 0 });
        match self.0.last() {
            Some(&Axis { len, from, to, mask: 0 })
                if from == unit as isize && to == from && is_scalar_size(len * unit) =>
            {
                self.0.pop();
                len * unit
            }
            _ => unit,
        }
    }

    /// Removes the axis for the innermost loop.
    #[inline]
    fn take_row(&mut self) -> Axis {
        if self.0.last().is_some_and(|last| last.len < SHORT_ROW) {
            let longest = (0..self.0.len()).max_by_key(|&axis| self.0[axis].len);
            return self.0.remove(longest.unwrap_or(0));
        }
        self.0.pop().unwrap_or(SINGLE)
    }

    /// Visits the offsets of each index.
    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(Axis)) {
        let (inner, outer) = self.0.split_last().unwrap_or((&SINGLE, &[]));
        let advance = |at: &mut Axis, axis: &Axis, steps: usize| {
            at.from += axis.from * steps as isize;
            at.to += axis.to * steps as isize;
            at.mask += axis.mask * steps as isize;
        };
        for mut index in 0..outer.iter().map(|axis| axis.len).product() {
            let mut at = SINGLE;
            for axis in outer.iter().rev() {
                advance(&mut at, axis, index % axis.len);
                index /= axis.len;
            }
            for _ in 0..inner.len {
                visit(at);
                advance(&mut at, inner, 1);
            }
        }
    }

    /// Copies with [`super::transpose`], if the last two axes suit it, and says whether they do.
    #[cfg(target_arch = "x86_64")]
    #[inline]
    unsafe fn try_transpose(
        &mut self,
        level: Supported,
        size: usize,
        from: *const u8,
        to: *mut u8,
    ) -> bool {
        use super::transpose::{self, Matrix};
        let &[.., a, b] = &self.0[..] else { return false };
        let (rows, columns) = if a.from == size as isize { (a, b) } else { (b, a) };
        let suits = level.get() > ufunc_kernel::table::Level::Baseline
            && [rows.from, columns.to] == [size as isize; 2]
            && columns.from.unsigned_abs() > size
            && rows.len.min(columns.len) >= transpose::side(size);
        if suits {
            self.0.truncate(self.0.len() - 2);
            let (stride, pitch, rows, columns) = (columns.from, rows.to, rows.len, columns.len);
            // SAFETY: the module's requirements; the level has AVX2, and the matrix holds a square.
            self.for_each(|at| unsafe {
                let (source, target) = (from.offset(at.from), to.offset(at.to));
                transpose::copy(size, &Matrix { source, stride, target, pitch, rows, columns });
            });
        }
        suits
    }

    #[inline(always)]
    unsafe fn copy_as<T: Copy>(&self, row: Axis, from: *const T, to: *mut T) {
        let size = size_of::<T>() as isize;
        // SAFETY: each row stays inside both arrays.
        unsafe {
            // A column beside points or pixels.
            if let &[Axis { len, from: 0, to: step, .. }] = &self.0[..]
                && [row.from, step, row.to] == [size, size, len as isize * size]
            {
                match len {
                    2 => return repeat_each::<T, 2>(from, to, row.len),
                    3 => return repeat_each::<T, 3>(from, to, row.len),
                    4 => return repeat_each::<T, 4>(from, to, row.len),
                    _ => {}
                }
            }
            let stride = (row.to == size && row.from % size == 0).then_some(row.from / size);
            self.for_each(
                #[inline(always)]
                |at| {
                    let (from, to) = (from.byte_offset(at.from), to.byte_offset(at.to));
                    // With constant strides, these loops become vector loads and shuffles.
                    match stride {
                        Some(0) => fill_row(from, to, row.len),
                        Some(1) => from.copy_to_nonoverlapping(to, row.len),
                        Some(-1) => gather_row(from, -1, to, row.len),
                        Some(2) => gather_row(from, 2, to, row.len),
                        Some(3) => gather_row(from, 3, to, row.len),
                        Some(4) => gather_row(from, 4, to, row.len),
                        _ => {
                            for index in 0..row.len as isize {
                                to.byte_offset(index * row.to)
                                    .write(*from.byte_offset(index * row.from));
                            }
                        }
                    }
                },
            );
        }
    }
}

/// Writes `len` copies of one element. Numbers need this so often that it skips the [`Nest`].
#[inline]
pub unsafe fn fill(level: Supported, size: usize, element: *const u8, to: *mut u8, len: usize) {
    // SAFETY: the module's requirements.
    unsafe {
        if is_scalar_size(size) {
            by_size!(level, size, |T| fill_row::<T>(element.cast(), to.cast(), len));
        } else {
            (0..len).for_each(|index| element.copy_to_nonoverlapping(to.add(index * size), size));
        }
    }
}

#[inline(always)]
unsafe fn gather_row<T: Copy>(from: *const T, stride: isize, to: *mut T, len: usize) {
    for index in 0..len {
        // SAFETY: the module's requirements.
        unsafe { to.add(index).write(*from.offset(index as isize * stride)) }
    }
}

#[inline(always)]
unsafe fn fill_row<T: Copy>(from: *const T, to: *mut T, len: usize) {
    // SAFETY: the module's requirements.
    unsafe {
        let value = *from;
        for index in 0..len {
            to.add(index).write(value);
        }
    }
}

#[inline(always)]
unsafe fn masked_row<T: Copy>(from: *const T, to: *mut T, mask: *const u8, row: Axis) {
    for index in 0..row.len as isize {
        // SAFETY: the module's requirements.
        unsafe {
            if *mask.offset(index * row.mask) != 0 {
                to.byte_offset(index * row.to).write(*from.byte_offset(index * row.from));
            }
        }
    }
}

#[inline(always)]
unsafe fn count_row<T>(mut next: u64, to: *mut T, row: Axis, wrap: impl Fn(u64) -> T) {
    for index in 0..row.len as isize {
        // SAFETY: the module's requirements.
        unsafe { to.byte_offset(index * row.to).write_unaligned(wrap(next)) };
        next = next.wrapping_add(row.from as u64);
    }
}

#[inline(always)]
unsafe fn repeat_each<T: Copy, const N: usize>(from: *const T, to: *mut T, len: usize) {
    for index in 0..len {
        // SAFETY: the caller passes `len` elements, and room for `N` times as many.
        unsafe { to.cast::<[T; N]>().add(index).write([*from.add(index); N]) }
    }
}
