//! What a device is asked to do: one loop over checked operands.

use std::iter::zip;
use std::ops::Range;

use arrayvec::ArrayVec;
use smallvec::SmallVec;
use ufunc_kernel::table::{Definition, Loop, MAX_OPERANDS};

use crate::device::Memory;
use crate::layout::{self, Dims};
use crate::scalar::{Number, Value};
use crate::{ArrayRef, DType};

/// One value per operand. Up to six need no allocation.
pub(crate) type PerOperand<T> = SmallVec<[T; 6]>;

/// One value per operand and for the mask, for lists that stay in one stack frame. It is too large to
/// move, but costs far fewer instructions than [`PerOperand`], which small calls notice.
pub(crate) type OnStack<T> = ArrayVec<T, { MAX_OPERANDS + 1 }>;

/// One elementwise pass of a loop. Devices rely on these conditions:
///
/// 1. `shape` has at least one axis and no zero, and every operand has one stride per axis.
/// 2. Every element that an operand reaches lies in live memory of the executing device.
/// 3. Outputs are [`Source::Memory`], may be written, and share no element.
/// 4. An input that shares an element with an output has the same dtype and the same address at
///    every index, and says so in [`Access::alias`]. The mask and tables share none.
/// 5. `params` holds one entry of the right kind and held dtype per parameter.
///
/// An input whose dtype is not the loop's is converted by [`crate::cast::between`]. A result is
/// rounded to the loop's output dtype, then converted likewise.
#[derive(Clone, Debug)]
pub(crate) struct Launch<'a> {
    pub definition: &'static Definition,
    pub selected: &'static Loop,
    /// The merged axes, outermost first. The first output's strides are positive and descending.
    pub shape: Dims<usize>,
    /// The inputs, the outputs, then the `bool` mask if there is one. Where the mask is zero,
    /// outputs keep their values.
    pub operands: PerOperand<Access<'a>>,
    pub params: Params<'a>,
    /// Whether the outputs may have just been allocated. It affects only speed.
    pub has_new_outputs: bool,
}

/// How a launch reaches one operand.
#[derive(Clone, Debug)]
pub(crate) struct Access<'a> {
    pub source: Source<'a>,
    /// The dtype as stored.
    pub dtype: DType,
    /// In elements of `dtype`, as are the strides.
    pub offset: usize,
    pub strides: Dims<isize>,
    /// For an input, the index among the outputs of the one that it is.
    pub alias: Option<usize>,
}

/// Where an operand's elements are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Source<'a> {
    Memory(&'a Memory),
    /// A number. It is already converted, so the access has the *held* dtype of the loop's input,
    /// and needs no cast. Its offset and strides are zero.
    Value(Value),
}

pub(crate) type Params<'a> = SmallVec<[Param<'a>; 4]>;

/// A parameter, in the held type of its dtype in the loop.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Param<'a> {
    Value(Value),
    /// `len` contiguous elements, fewer than 2^31, from element `offset` of `memory`.
    Table {
        memory: &'a Memory,
        offset: usize,
        len: usize,
    },
}

impl<'a> Launch<'a> {
    /// A launch with nothing filled in.
    #[inline]
    pub fn new(definition: &'static Definition, selected: &'static Loop) -> Self {
        let (shape, operands, params) = (Dims::new(), PerOperand::new(), Params::new());
        Launch { definition, selected, shape, operands, params, has_new_outputs: true }
    }

    /// A copy that may be pointed at shorter-lived memory, which `clone` does not allow.
    pub fn reborrow(&self) -> Launch<'_> {
        Launch {
            definition: self.definition,
            selected: self.selected,
            shape: Dims::from_slice(&self.shape),
            operands: self.operands.iter().cloned().collect(),
            params: Params::from_slice(&self.params),
            has_new_outputs: self.has_new_outputs,
        }
    }

    /// The number of elements.
    #[inline]
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    #[inline]
    pub fn inputs(&self) -> &[Access<'a>] {
        &self.operands[..self.selected.inputs.len()]
    }

    #[inline]
    pub fn outputs(&self) -> &[Access<'a>] {
        &self.operands[self.selected.inputs.len()..][..self.selected.outputs.len()]
    }

    #[inline]
    pub fn mask(&self) -> Option<&Access<'a>> {
        self.operands.get(self.selected.inputs.len() + self.selected.outputs.len())
    }
}

impl<'a> Access<'a> {
    /// The first element of `array`, with no strides yet.
    #[inline]
    pub fn of(array: &'a ArrayRef) -> Self {
        let (source, offset) = (Source::Memory(&array.memory), array.layout.offset);
        Access { source, dtype: array.dtype, offset, strides: Dims::new(), alias: None }
    }

    /// `number` as an input of `dtype`, with no strides yet.
    #[inline]
    pub fn constant(number: Number, dtype: DType) -> Self {
        let source = Source::Value(number.to_held(dtype));
        Access { source, dtype: dtype.held(), offset: 0, strides: Dims::new(), alias: None }
    }

    /// The elements of its memory from the lowest that it reaches over `shape` to the highest.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code))]
    pub fn span(&self, shape: &[usize]) -> Range<usize> {
        layout::span(self.offset, zip(shape.iter().copied(), self.strides.iter().copied()))
    }
}
