//! Conversions between dtypes.

use ufunc_kernel::table::Loop;

use crate::DType;

/// The loop that converts `from` to `to`, on their held types.
pub(crate) fn between(_from: DType, _to: DType) -> &'static Loop {
    unimplemented!("needs the macro")
}
