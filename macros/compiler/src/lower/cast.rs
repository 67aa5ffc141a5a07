//! Conversions with `as`.

use super::{Lowerer, Value};
use crate::ir::{Constant, Op, Operand};
use crate::types::{Scalar, Type};

impl Lowerer<'_> {
    /// Converts a scalar or the two parts of a complex number.
    pub(super) fn cast(&mut self, source: &[Operand], target: &Type) -> Value {
        let part = target.part().unwrap_or(Scalar::Bool);
        if part == Scalar::Bool {
            let parts: Value = source.iter().map(|scalar| self.is_nonzero(scalar)).collect();
            return vec![self.builder.combine(Op::Or, &parts)];
        }
        let zero = Constant::from_int(part, 0).into();
        let parts = source.iter().chain([&zero]).take(if target.is_complex() { 2 } else { 1 });
        parts.map(|scalar| self.cast_scalar(scalar, part)).collect()
    }

    fn is_nonzero(&mut self, value: &Operand) -> Operand {
        if self.builder.scalar(value) == Scalar::Bool {
            return value.clone();
        }
        let is_zero = self.builder.with(Op::Eq, value, 0);
        self.builder.unary(Op::Not, &is_zero)
    }

    fn cast_scalar(&mut self, value: &Operand, target: Scalar) -> Operand {
        let source = self.builder.scalar(value);
        if source == Scalar::Bool {
            let [one, zero] = [1, 0].map(|number| Constant::from_int(target, number).into());
            return self.builder.select(value, &one, &zero);
        }
        // An 8-bit integer is exact in both 16-bit floats.
        if !target.is_narrow() || source.bits() == 8 {
            return self.builder.convert(value, target);
        }
        match value.constant() {
            Some(known) if source.is_float() => Constant::rounded(target, known.float()).into(),
            Some(known) if known.int().abs() < 1 << 53 => {
                Constant::rounded(target, known.int() as f64).into()
            }
            _ => {
                let source = if source.bits() == 16 { Scalar::I32 } else { source };
                let value = self.builder.convert(value, source);
                self.narrow(&format!("round_to_{target}"), value, Scalar::F32)
            }
        }
    }

    /// Calls one of the library's conversions for 16-bit floats.
    pub(super) fn narrow(&mut self, name: &str, value: Operand, result: Scalar) -> Operand {
        let source = self.builder.scalar(&value).into();
        self.library("narrow", name, &[source], &result.into(), vec![value]).swap_remove(0)
    }
}
