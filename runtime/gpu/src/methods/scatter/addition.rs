//! Recognises a plain addition, whoever defined it: its WGSL is that of the one here.

use std::iter::zip;

use ufunc_kernel::table::{Fragment, Loop};

use crate::DType;
use crate::methods::task::Operation;

crate::ufunc!(
    #[types(T = [i32, u32, i64, u64, f32, f64, complex])]
    fn add<T>(a: T, b: T) -> T {
        a + b
    }
);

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
    Some(Operation { definition: add::UFUNC.definition, selected, params: &[] })
}

fn adds(operation: &Operation<'_>) -> bool {
    let Loop { outputs, code, .. } = operation.selected;
    addition_of(outputs[0]).is_some_and(|addition| is_same(addition.code.wgsl, code.wgsl))
}

fn addition_of(dtype: DType) -> Option<&'static Loop> {
    add::UFUNC.definition.loops.iter().find(|addition| addition.outputs[0] == dtype)
}

fn is_same(a: &Fragment, b: &Fragment) -> bool {
    a.source == b.source && zip(a.callees, b.callees).all(|(a, b)| is_same(a, b))
}
