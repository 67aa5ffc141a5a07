//! Views whose axes and bounds may count from the end.

use ufunc_plan::{Dims, axes};

use super::{ArrayRef, ArrayView, ArrayViewMut};
use crate::error::{self, Result};
use crate::layout::Slice;

/// One axis of a view, from `along`. It counts from the end if it is negative, as do indices along it.
///
/// ```
/// use ufunc_runtime::Array;
///
/// let a = Array::from_vec(vec![1, 2, 3, 4, 5, 6], &[2, 3])?;
/// assert_eq!(a.along(-1).index(-1)?.to_vec::<i32>()?, [3, 6]);
/// assert_eq!(a.along(-1).slice(..-1)?.shape(), [2, 2]);
/// assert_eq!(a.along(-1).insert()?.shape(), [2, 3, 1]);
/// # Ok::<(), ufunc_runtime::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct Along<View> {
    view: View,
    axis: isize,
}

macro_rules! along_methods {
    ($($view:ty),+) => {$(
        impl<'a> Along<$view> {
            fn position(&self) -> Result<usize> {
                axes::position(self.axis, self.view.ndim())
            }

            /// Slices the axis.
            pub fn slice(self, slice: impl Into<Slice>) -> Result<$view> {
                let axis = self.position()?;
                self.view.slice_axis(axis, slice)
            }

            /// Picks one index, and drops the axis.
            pub fn index(self, index: isize) -> Result<$view> {
                let axis = self.position()?;
                self.view.index_axis(axis, index)
            }

            /// Adds an axis of length 1, which is then this one.
            pub fn insert(self) -> Result<$view> {
                let axis = axes::position(self.axis, self.view.ndim() + 1)?;
                self.view.insert_axis(axis)
            }

            /// The two disjoint parts before and from `index`.
            pub fn split_at(self, index: isize) -> Result<($view, $view)> {
                let axis = self.position()?;
                let len = self.view.shape()[axis];
                let place = if index < 0 { len.checked_add_signed(index) } else { Some(index as usize) };
                self.view.split_at(axis, place.ok_or_else(|| error::index(index as i128, axis, len))?)
            }

            /// One disjoint part for each index.
            pub fn unstack(self) -> Result<Vec<$view>> {
                let axis = self.position()?;
                self.view.unstack(axis)
            }
        }
    )+};
}

along_methods!(ArrayView<'a>, ArrayViewMut<'a>);

macro_rules! signed_methods {
    ($self:ident: $receiver:ty => $view:ty = $whole:expr) => {
        /// Names an axis, which may be negative, to slice, index, insert, split or unstack.
        pub fn along($self: $receiver, axis: isize) -> Along<$view> {
            Along { view: $whole, axis }
        }

        /// As `permute`, with axes that may be negative.
        pub fn permute_dims($self: $receiver, axes: &[isize]) -> Result<$view> {
            let positions = axes.iter().map(|&axis| axes::position(axis, $self.ndim()));
            let positions = positions.collect::<Result<Dims<_>>>()?;
            $self.permute(&positions)
        }
    };
}

impl ArrayRef {
    signed_methods!(self: &Self => ArrayView<'_> = self.view());
}

impl ArrayView<'_> {
    signed_methods!(self: &Self => Self = self.clone());
}

impl ArrayViewMut<'_> {
    signed_methods!(self: Self => Self = self);
}
