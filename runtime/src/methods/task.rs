//! What a device is asked to do for a method: a reduction, a scan or a scatter.
//!
//! Devices rely on these conditions, and on those that each description adds:
//!
//! 1. No array is empty, and all lie in live memory of the executing device.
//! 2. The array that is written reaches no element twice, and shares none with another or a table.
//! 3. `params` holds one entry of the right kind and held dtype per parameter.
//!
//! An array that is read may have any dtype, and is converted by [`crate::cast::between`]. Axes come
//! in two groups, each of at least one axis, and each merged as far as the strides allow.

use std::ops::Range;

use ufunc_kernel::table::{Definition, Loop};

use super::indices;
use crate::ArrayRef;
use crate::error::Result;
use crate::launch::{Param, PerOperand};
use crate::scalar::{Number, Value};

/// One method call, checked and planned.
#[derive(Debug)]
#[expect(clippy::large_enum_variant, reason = "it stays in one stack frame")]
pub(crate) enum Task<'a> {
    Reduce(Reduction<'a>),
    Scan(Scan),
    Scatter(Scatter),
}

impl Task<'_> {
    /// The one array that changes.
    pub fn written(&self) -> &ArrayRef {
        match self {
            Task::Reduce(Reduction { output, .. }) | Task::Scan(Scan { output, .. }) => output,
            Task::Scatter(Scatter { target, .. }) => target,
        }
    }
}

/// The function that a task applies. It has one output.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Operation<'a> {
    pub definition: &'static Definition,
    pub selected: &'static Loop,
    pub params: &'a [Param<'a>],
}

impl Operation<'_> {
    /// Whether operands may be grouped and ordered at will. If not, they are folded from the left.
    pub fn is_reorderable(&self) -> bool {
        is_reorderable(self.definition, self.selected)
    }

    /// The loop's identity, in its held type.
    ///
    /// It vanishes from a result that anything else went into, but `f(x, identity)` need not be `x`:
    /// `gcd(-4, 0)` is 4. So it cannot stand in for operands that may all be absent.
    pub fn identity(&self) -> Option<Value> {
        let dtype = self.selected.outputs[0];
        self.selected.identity.map(|identity| Number::from(identity).to_held(dtype))
    }
}

pub(super) fn is_reorderable(definition: &Definition, selected: &Loop) -> bool {
    definition.reorderable && selected.inputs == [selected.outputs[0]; 2]
}

/// Combines the input along its reduced axes: `reduce` and `reduceat`.
///
/// The loop is `(A, B) -> A`. Partial results stay in the held type of `A` until they are stored.
/// Without an initial value a fold starts from its first element, which the loop does not see alone.
#[derive(Debug)]
pub(crate) struct Reduction<'a> {
    /// Its axes are the kept ones, then the reduced ones. Strides descend within each group, and
    /// are not negative. But an operation that is not reorderable, and `starts`, have one reduced
    /// axis, of any stride.
    pub input: ArrayRef,
    /// The number of kept axes.
    pub kept: usize,
    /// `bool`s in the input's shape. Elements where it is zero take no part. It implies `initial`.
    pub mask: Option<ArrayRef>,
    /// A held `A` that comes before the elements, exactly once in each result.
    pub initial: Option<Value>,
    /// For `reduceat`, where each [segment](Self::segment) starts. All are in range. It excludes
    /// `mask` and `initial`.
    pub starts: Option<&'a [usize]>,
    /// Of dtype `A`. Its axes are the kept ones, then one with an index for each segment.
    pub output: ArrayRef,
}

impl Reduction<'_> {
    pub fn kept_shape(&self) -> &[usize] {
        &self.input.shape()[..self.kept]
    }

    pub fn reduced_shape(&self) -> &[usize] {
        &self.input.shape()[self.kept..]
    }

    pub fn segment_count(&self) -> usize {
        self.starts.map_or(1, <[usize]>::len)
    }

    /// The row-major positions along the reduced axes that go into result `index`; never none.
    /// Segments can overlap.
    #[inline]
    pub fn segment(&self, index: usize) -> Range<usize> {
        let Some(starts) = self.starts else { return 0..self.reduced_shape().iter().product() };
        let next = starts.get(index + 1).copied().unwrap_or_else(|| self.reduced_shape()[0]);
        starts[index]..next.max(starts[index] + 1)
    }
}

/// Stores every partial result along the last axis: `accumulate`.
///
/// The loop is `(A, A) -> A`. The first result is the first element, and the running value stays
/// in the held type of `A`.
#[derive(Debug)]
pub(crate) struct Scan {
    /// Its axes are the kept ones, whose strides descend and are not negative, then the scanned one.
    pub input: ArrayRef,
    /// Of dtype `A` and the input's shape.
    pub output: ArrayRef,
}

/// Updates slices of a target in place, once for each position in the index arrays: `at`.
///
/// The loop has one input or two. An update converts an element to the first, and converts the
/// rounded result back. Updates of one element take effect in row-major order of the indices; a GPU
/// may depart from that if the operation is reorderable and the target has the loop's dtype.
///
/// The device checks the indices. If one is out of range, it writes nothing and returns the error of
/// [`Scatter::check_indices`].
#[derive(Debug)]
pub(crate) struct Scatter {
    /// Its axes are one for each index array, then those of a slice.
    pub target: ArrayRef,
    /// At least one, of one shape and any integer dtypes. Negative indices count from the end.
    pub indices: PerOperand<ArrayRef>,
    pub values: Values,
}

/// The second input of a scatter's loop.
#[derive(Debug)]
pub(crate) enum Values {
    /// The loop has none.
    None,
    /// One number, already of the input's held type.
    Number(Value),
    /// Its axes are those of the indices, then those of a slice.
    Array(ArrayRef),
}

impl Scatter {
    pub fn index_shape(&self) -> &[usize] {
        self.indices[0].shape()
    }

    pub fn slice_shape(&self) -> &[usize] {
        &self.target.shape()[self.indices.len()..]
    }

    /// Reports the first index that is out of range. It is slow, and brings them all to the host.
    pub fn check_indices(&self) -> Result<()> {
        indices::check(self.indices.iter(), self.target.shape())
    }
}
