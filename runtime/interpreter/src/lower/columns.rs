//! The columns that hold values, and the steps that move them.

use ufunc_ir::{Operand, Scalar, Slot, ValueId};
use ufunc_kernel::DType;
use ufunc_kernel::table::Kernel;

use super::{Lowering, MISMATCH, Outcome, size};
use crate::program::{Call, Column, Kind, Step, Usage};
use crate::raw::complex;
use crate::{Callee, Refusal, ensure};

impl Lowering<'_> {
    /// A column for each real part of `whole`.
    pub(super) fn split(&mut self, whole: Column, dtype: DType) -> Vec<Column> {
        let &[part, _] = Callee::parts(dtype) else { return vec![whole] };
        let parts =
            complex::parts(size(part)).map(|kernel| self.apply(kernel, &[whole], size(part)));
        self.interleaved.insert(parts, whole);
        parts.into()
    }

    /// The inverse of `split`.
    pub(super) fn join(&mut self, parts: &[Column]) -> Column {
        let &[re, im] = parts else { return parts[0] };
        let (known, size) = (self.interleaved.get(&[re, im]).copied(), self.columns[re].size);
        known.unwrap_or_else(|| self.apply(complex::interleave(size), parts, 2 * size))
    }

    /// Calls a kernel that converts `inputs` to one column, with elements of `size` bytes.
    pub(super) fn apply(&mut self, kernel: Kernel, inputs: &[Column], size: usize) -> Column {
        let output = self.column(Kind::Temporary, size);
        let (operands, data) = ([inputs, &[output]].concat(), std::ptr::null());
        self.push(Step::Call(Call {
            kernel,
            data,
            params: Vec::new(),
            operands,
            is_conversion: true,
        }));
        output
    }

    pub(super) fn copy(&mut self, kind: Kind, from: Column) -> Column {
        let to = self.column(kind, self.columns[from].size);
        self.push(Step::Move { to, from, blends: false, takes: false });
        to
    }

    pub(super) fn operand(
        &mut self,
        operand: &Operand,
        scalar: Scalar,
        is_variable: bool,
    ) -> Outcome<Column> {
        match *operand {
            Operand::Value(id) if self.scalar(id)? == scalar => self.values[id]
                .filter(|&column| (self.columns[column].kind == Kind::Variable) == is_variable)
                .ok_or(Refusal::Invalid("a value is not visible, or is misused as a variable")),
            Operand::Constant(constant) if constant.ty == scalar && !is_variable => {
                let key = (size(scalar), constant.bits);
                if !self.constants.contains_key(&key) {
                    let column = self.column(Kind::Constant(key.1), key.0);
                    self.constants.insert(key, column);
                }
                Ok(self.constants[&key])
            }
            _ => Err(Refusal::Invalid(MISMATCH)),
        }
    }

    pub(super) fn scalar(&self, id: ValueId) -> Outcome<Scalar> {
        let slot = self.body.function.slots.get(id).filter(|slot| **slot == Slot::one(slot.scalar));
        slot.map(|slot| slot.scalar).ok_or(Refusal::Invalid("a value is not one number"))
    }

    pub(super) fn define(&mut self, id: ValueId, column: Column) -> Outcome {
        self.scope.push(id);
        ensure(self.values[id].replace(column).is_none(), "a value is defined twice")
    }

    /// A column that the next step is the first to use.
    pub(super) fn column(&mut self, kind: Kind, size: usize) -> Column {
        let first = self.steps.len();
        self.columns.push(Usage { kind, size, first, last: first });
        self.columns.len() - 1
    }

    pub(super) fn push(&mut self, mut step: Step) {
        for column in step.columns() {
            self.columns[*column].last = self.steps.len();
        }
        self.steps.push(step);
    }
}
