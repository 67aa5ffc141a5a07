//! How a job reaches its elements and parameters.

use std::iter::zip;
use std::ops::Range;

use smallvec::SmallVec;

use crate::scalar::Number;
use crate::{DType, Dims, Value, layout};

/// A position in the list of memory that comes with a job. Two slots may name the same memory.
pub type Slot = usize;

/// Elements at each index of a job's axes.
#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    pub source: Source,
    /// The dtype as stored.
    pub dtype: DType,
    /// In elements of `dtype`, as are the strides.
    pub offset: usize,
    pub strides: Dims<isize>,
    /// The length and stride of each core axis. A function sees those elements in row-major order.
    pub core: Vec<(usize, isize)>,
    /// For an input of a store, the index of an output with the same dtype and the same address at
    /// every index.
    pub alias: Option<usize>,
}

/// Where an operand's elements are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Source {
    Memory(Slot),
    /// One number. The operand has the *held* dtype of the map's input, and needs no cast. Its offset
    /// and strides are zero.
    Number(Value),
    /// The element at offset `n` is this number plus `n`, wrapped to the operand's dtype, which is an
    /// integer of 32 or 64 bits.
    Counter(u64),
}

pub type Params = SmallVec<[Param; 4]>;

/// A parameter, in the held type of its dtype.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Param {
    Number(Value),
    /// `len` contiguous elements, fewer than 2^31, from element `offset` of `slot`.
    Table {
        slot: Slot,
        offset: usize,
        len: usize,
    },
}

impl Operand {
    /// An operand with no strides yet.
    #[inline]
    pub fn new(source: Source, dtype: DType, offset: usize) -> Operand {
        Operand { source, dtype, offset, strides: Dims::new(), core: Vec::new(), alias: None }
    }

    /// `number` as an input of `dtype`, with no strides yet.
    #[inline]
    pub fn number(number: Number, dtype: DType) -> Operand {
        Operand::new(Source::Number(number.to_held(dtype)), dtype.held(), 0)
    }

    /// Its memory, if it has any.
    #[inline]
    pub fn slot(&self) -> Option<Slot> {
        if let Source::Memory(slot) = self.source { Some(slot) } else { None }
    }

    /// The offsets from the lowest that it reaches over `shape` to the highest.
    pub fn span(&self, shape: &[usize]) -> Range<usize> {
        let axes = zip(shape.iter().copied(), self.strides.iter().copied());
        layout::span(self.offset, axes.chain(self.core.iter().copied()))
    }
}
