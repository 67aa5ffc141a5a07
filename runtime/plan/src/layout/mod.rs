//! Where an array's elements lie in its buffer.

mod order;
mod slice;
mod transform;

use std::iter::zip;
use std::ops::Range;

use smallvec::SmallVec;

pub use self::order::Order;
pub use self::slice::Slice;
use crate::DType;
use crate::error::{Error, Result};

/// The most dimensions that an array may have.
pub const MAX_DIMS: usize = 64;

/// One value per axis. Up to four need no allocation.
pub type Dims<T> = SmallVec<[T; 4]>;

/// Element `[i, j, …]` is element `offset + i * strides[0] + j * strides[1] + …` of the buffer.
///
/// The layout of an array meets these conditions, which every transformation keeps:
/// 1. It has at most [`MAX_DIMS`] axes, and as many strides.
/// 2. The product of its non-zero lengths and the element size fits `isize`.
/// 3. Every element lies inside the buffer. The offset and strides of an empty layout, and the
///    stride of an axis of length 1, mean nothing.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub shape: Dims<usize>,
    pub strides: Dims<isize>,
    pub offset: usize,
}

impl Clone for Layout {
    // `from_slice` is several times quicker than `SmallVec::clone`, which small calls notice.
    #[inline]
    fn clone(&self) -> Layout {
        let (shape, strides) = (Dims::from_slice(&self.shape), Dims::from_slice(&self.strides));
        Layout { shape, strides, offset: self.offset }
    }
}

/// Checks conditions 1 and 2 of [`Layout`], and returns the number of elements.
pub fn checked_len(shape: &[usize], dtype: DType) -> Result<usize> {
    if shape.len() > MAX_DIMS {
        return Err(Error::TooManyDims(shape.len()));
    }
    match shape.iter().try_fold(dtype.size(), |bytes, &len| bytes.checked_mul(len.max(1))) {
        Some(bytes) if bytes <= isize::MAX as usize => Ok(shape.iter().product()),
        _ => Err(Error::TooLarge(shape.to_vec())),
    }
}

impl Layout {
    /// The layout of a slice.
    #[inline]
    pub fn vector(len: usize) -> Layout {
        let (shape, strides) = ([len, 0, 0, 0], [1, 0, 0, 0]);
        let (shape, strides) =
            (Dims::from_buf_and_len(shape, 1), Dims::from_buf_and_len(strides, 1));
        Layout { shape, strides, offset: 0 }
    }

    /// The gapless row-major layout.
    pub fn row_major(shape: &[usize], dtype: DType) -> Result<Layout> {
        Layout::dense(shape, 0..shape.len(), dtype)
    }

    /// The gapless layout that stores `axes` from outermost to innermost.
    pub fn dense(
        shape: &[usize],
        axes: impl DoubleEndedIterator<Item = usize>,
        dtype: DType,
    ) -> Result<Layout> {
        checked_len(shape, dtype)?;
        let mut strides = Dims::from_elem(0, shape.len());
        let mut stride = 1;
        for axis in axes.rev() {
            strides[axis] = stride;
            stride *= shape[axis].max(1) as isize;
        }
        Ok(Layout { shape: Dims::from_slice(shape), strides, offset: 0 })
    }

    /// A layout with any strides, placed so that its lowest element is the buffer's first.
    pub fn strided(shape: &[usize], strides: &[isize], dtype: DType) -> Result<Layout> {
        let len = checked_len(shape, dtype)?;
        if shape.len() != strides.len() {
            return Err(Error::Shape(format!("strides {strides:?} do not match shape {shape:?}")));
        }
        if len == 0 {
            return Layout::row_major(shape, dtype);
        }
        // By condition 2, these sums are far from the limits of `i128`.
        let reaches = zip(shape, strides).map(|(&len, &stride)| (len - 1) as i128 * stride as i128);
        let below: i128 = reaches.clone().map(|reach| -reach.min(0)).sum();
        if reaches.map(i128::abs).sum::<i128>() >= (isize::MAX as usize / dtype.size()) as i128 {
            let reason =
                format!("shape {shape:?} with strides {strides:?} is too large to address");
            return Err(Error::Shape(reason));
        }
        Ok(Layout { shape: shape.into(), strides: strides.into(), offset: below as usize })
    }

    /// A layout with any strides and offset, checked against a buffer of `capacity` elements.
    pub fn within(
        capacity: usize,
        shape: &[usize],
        strides: &[isize],
        offset: usize,
        dtype: DType,
    ) -> Result<Layout> {
        let lowest = Layout::strided(shape, strides, dtype)?;
        if lowest.is_empty() {
            return Ok(lowest);
        }
        let start = offset.checked_sub(lowest.offset);
        match start.and_then(|start| start.checked_add(lowest.span().end)) {
            Some(end) if end <= capacity => Ok(Layout { offset, ..lowest }),
            _ => Err(Error::Shape(format!(
                "shape {shape:?} with strides {strides:?} and offset {offset} reaches outside a \
                 buffer of {capacity} elements"
            ))),
        }
    }

    #[inline]
    pub fn ndim(&self) -> usize {
        self.shape.len()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.shape.contains(&0)
    }

    /// The length and stride of each axis.
    #[inline]
    pub fn axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> + Clone {
        zip(self.shape.iter().copied(), self.strides.iter().copied())
    }

    /// The part of the buffer from the lowest element to the highest.
    #[inline]
    pub fn span(&self) -> Range<usize> {
        if self.is_empty() { 0..0 } else { span(self.offset, self.axes()) }
    }

    /// Whether the elements follow each other in row-major order.
    #[inline]
    pub fn is_row_major(&self) -> bool {
        is_dense(self.axes().rev()) || self.is_empty()
    }

    /// Whether the elements follow each other in column-major order.
    pub fn is_column_major(&self) -> bool {
        is_dense(self.axes()) || self.is_empty()
    }

    /// All of its axes.
    #[inline]
    pub fn all_axes(&self) -> Axes<'_> {
        Axes { shape: &self.shape, strides: &self.strides }
    }

    /// Its axes but the last `core`, which it has.
    #[inline]
    pub fn outside(&self, core: usize) -> Axes<'_> {
        let ndim = self.ndim() - core;
        Axes { shape: &self.shape[..ndim], strides: &self.strides[..ndim] }
    }

    /// The length and stride of each of its last axes, broadcast to `core`.
    #[inline]
    pub fn core(&self, core: &[usize]) -> Vec<(usize, isize)> {
        let stride = |axis| self.all_axes().broadcast_stride(axis, core.len());
        if core.is_empty() {
            Vec::new()
        } else {
            zip(core.iter().copied(), (0..core.len()).map(stride)).collect()
        }
    }
}

/// Some axes of a [`Layout`]. The default, no axes, is what a number has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Axes<'a> {
    pub shape: &'a [usize],
    pub strides: &'a [isize],
}

impl Axes<'_> {
    /// The stride along `axis` of a broadcast to `ndim` dimensions.
    #[inline]
    pub fn broadcast_stride(self, axis: usize, ndim: usize) -> isize {
        match (axis + self.shape.len()).checked_sub(ndim) {
            Some(own) if self.shape[own] != 1 => self.strides[own],
            _ => 0,
        }
    }
}

/// The range of positions that non-empty `axes` reach from `offset`.
#[inline]
pub fn span(offset: usize, axes: impl Iterator<Item = (usize, isize)>) -> Range<usize> {
    axes.fold(offset..offset + 1, |span, (len, stride)| {
        let reach = (len - 1) * stride.unsigned_abs();
        if stride < 0 { span.start - reach..span.end } else { span.start..span.end + reach }
    })
}

/// Whether `axes`, innermost first, visit consecutive elements.
#[inline]
pub fn is_dense(mut axes: impl Iterator<Item = (usize, isize)>) -> bool {
    let mut expected = 1;
    axes.all(|(len, stride)| {
        let follows = len == 1 || stride == expected;
        expected *= len as isize;
        follows
    })
}
