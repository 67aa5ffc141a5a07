//! The memory that goes with a job.

use ufunc_plan::PerOperand;
use ufunc_plan::job::{Operand, Param, Slot, Source};

use crate::memory::Memory;
use crate::{Array, ArrayRef};

/// The memory in each [`Slot`]. It keeps host memory alive only for the arrays that it was given to
/// [`keep`](Slots::keep).
#[derive(Default)]
pub(crate) struct Slots {
    pub memory: PerOperand<Memory>,
    kept: Vec<Array>,
}

impl Slots {
    #[inline]
    pub fn add(&mut self, array: &ArrayRef) -> Slot {
        self.memory.push(array.memory.clone());
        self.memory.len() - 1
    }

    /// The first element of `array`, with no strides yet.
    #[inline]
    pub fn operand(&mut self, array: &ArrayRef) -> Operand {
        Operand::new(Source::Memory(self.add(array)), array.dtype, array.layout.offset)
    }

    /// The same, for an array whose last axes broadcast to `core`.
    #[inline]
    pub fn core_operand(&mut self, array: &ArrayRef, core: &[usize]) -> Operand {
        Operand { core: array.layout.core(core), ..self.operand(array) }
    }

    /// A contiguous `table` of one axis, as a parameter.
    pub fn table(&mut self, table: &ArrayRef) -> Param {
        let offset = if table.is_empty() { 0 } else { table.layout.offset };
        Param::Table { slot: self.add(table), offset, len: table.len() }
    }

    /// Holds on to an array that was made for the job. The result must not outlive `self`.
    pub fn keep(&mut self, array: Array) -> ArrayRef {
        let alias = array.with_layout(array.layout.clone());
        self.kept.push(array);
        alias
    }
}
