//! New layouts over the same buffer. All but `broadcast` map distinct indices to distinct indices
//! of the original, which is what lets exclusive views use them.

use super::{Dims, Layout, Slice, checked_len};
use crate::DType;
use crate::error::{self, Error, Result};

impl Layout {
    /// The length of `axis`.
    pub fn axis_len(&self, axis: usize) -> Result<usize> {
        let unknown = || error::axis(axis.try_into().unwrap_or(isize::MAX), self.ndim());
        self.shape.get(axis).copied().ok_or_else(unknown)
    }

    pub fn slice_axis(mut self, axis: usize, slice: Slice) -> Result<Layout> {
        let (start, len, step) = slice.on_axis(self.axis_len(axis)?)?;
        self.shape[axis] = len;
        if !self.is_empty() {
            self.offset = self.offset.wrapping_add_signed(start as isize * self.strides[axis]);
            // A step beyond the axis selects one element, and could overflow the stride.
            self.strides[axis] *= if len > 1 { step } else { 1 };
        }
        Ok(self)
    }

    pub fn slice(self, slices: impl IntoIterator<Item = impl Into<Slice>>) -> Result<Layout> {
        let mut slices = slices.into_iter().enumerate();
        slices.try_fold(self, |layout, (axis, slice)| layout.slice_axis(axis, slice.into()))
    }

    pub fn index_axis(self, axis: usize, index: isize) -> Result<Layout> {
        let len = self.axis_len(axis)?;
        let position = if index < 0 { index + len as isize } else { index };
        if !(0..len as isize).contains(&position) {
            return Err(error::index(index as i128, axis, len));
        }
        let mut layout = self.slice_axis(axis, (position..=position).into())?;
        layout.shape.remove(axis);
        layout.strides.remove(axis);
        Ok(layout)
    }

    pub fn insert_axis(mut self, axis: usize) -> Result<Layout> {
        if axis != self.ndim() {
            self.axis_len(axis)?;
        }
        if self.ndim() == super::MAX_DIMS {
            return Err(Error::TooManyDims(self.ndim() + 1));
        }
        self.shape.insert(axis, 1);
        self.strides.insert(axis, 0);
        Ok(self)
    }

    pub fn split_at(self, axis: usize, index: usize) -> Result<(Layout, Layout)> {
        let len = self.axis_len(axis)?;
        if index > len {
            return Err(error::index(index as i128, axis, len));
        }
        let before = self.clone().slice_axis(axis, (..index).into())?;
        Ok((before, self.slice_axis(axis, (index..).into())?))
    }

    pub fn transpose(mut self) -> Layout {
        self.shape.reverse();
        self.strides.reverse();
        self
    }

    pub fn permute(&self, axes: &[usize]) -> Result<Layout> {
        if axes.len() != self.ndim() || !(0..self.ndim()).all(|axis| axes.contains(&axis)) {
            let shape = &self.shape;
            return Err(Error::Shape(format!("{axes:?} does not permute the axes of {shape:?}")));
        }
        Ok(Layout {
            shape: axes.iter().map(|&axis| self.shape[axis]).collect(),
            strides: axes.iter().map(|&axis| self.strides[axis]).collect(),
            offset: self.offset,
        })
    }

    pub fn broadcast(&self, shape: &[usize], dtype: DType) -> Result<Layout> {
        checked_len(shape, dtype)?;
        let mut pairs = self.shape.iter().rev().zip(shape.iter().rev());
        if self.ndim() > shape.len() || !pairs.all(|(&from, &to)| from == to || from == 1) {
            let own = &self.shape;
            return Err(Error::Shape(format!("cannot broadcast shape {own:?} to {shape:?}")));
        }
        let strides =
            (0..shape.len()).map(|axis| self.all_axes().broadcast_stride(axis, shape.len()));
        Ok(Layout { shape: shape.into(), strides: strides.collect(), offset: self.offset })
    }

    /// The same elements in the same row-major order, if strides can express that.
    pub fn reshape(&self, shape: &[usize], dtype: DType) -> Result<Layout> {
        let own = &self.shape;
        if checked_len(shape, dtype)? != self.len() {
            return Err(Error::Shape(format!("cannot reshape {own:?} to {shape:?}")));
        }
        if self.is_empty() {
            return Layout::row_major(shape, dtype);
        }
        let strides = self.strides_for(shape).ok_or_else(|| {
            Error::Shape(format!(
                "shape {own:?} with strides {:?} cannot be viewed as {shape:?}; copy it first with \
                 `to_contiguous`",
                self.strides
            ))
        })?;
        Ok(Layout { shape: shape.into(), strides, offset: self.offset })
    }

    /// Cuts the new axes, innermost first, out of evenly spaced runs of the old ones.
    fn strides_for(&self, shape: &[usize]) -> Option<Dims<isize>> {
        let mut old = self.axes().rev().filter(|&(len, _)| len > 1);
        let mut strides = Dims::from_elem(0, shape.len());
        let (mut run, mut stride) = (1, 1_isize);
        for (axis, &len) in shape.iter().enumerate().rev() {
            while run % len != 0 {
                let (next_len, next_stride) = old.next()?;
                if run == 1 {
                    stride = next_stride;
                } else if stride.checked_mul(run as isize) != Some(next_stride) {
                    return None;
                }
                run *= next_len;
            }
            strides[axis] = stride;
            stride = stride.saturating_mul(len as isize);
            run /= len;
        }
        Some(strides)
    }
}
