//! Recognises a plain addition, whoever defined it: its id is that of the operator.

use ufunc_kernel::operators::add;
use ufunc_kernel::table::Loop;

use crate::DType;
use crate::methods::task::Operation;

/// Whether a reorderable operation adds integers of 32 or 64 bits.
pub(super) fn adds_words(operation: &Operation<'_>) -> bool {
    use DType::{I32, I64, U32, U64};
    matches!(operation.selected.outputs[0], I32 | U32 | I64 | U64) && adds(operation)
}

/// The addition of real parts, if a reorderable operation adds complex numbers.
pub(super) fn of_parts(operation: &Operation<'_>) -> Option<Operation<'static>> {
    let part = match operation.selected.outputs[0] {
        DType::C64 => DType::F32,
        DType::C128 => DType::F64,
        _ => return None,
    };
    let selected = addition_of(part).filter(|_| adds(operation))?;
    Some(Operation { definition: add::DEFINITION, selected, params: &[] })
}

fn adds(operation: &Operation<'_>) -> bool {
    let Loop { outputs, code, .. } = operation.selected;
    addition_of(outputs[0])
        .is_some_and(|addition| addition.code.fragment().id == code.fragment().id)
}

fn addition_of(dtype: DType) -> Option<&'static Loop> {
    add::DEFINITION.loops.iter().find(|addition| addition.outputs[0] == dtype)
}
