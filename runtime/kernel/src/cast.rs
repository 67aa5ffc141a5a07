//! Conversions between dtypes.

use crate::DType;
use crate::table::{Definition, Loop};

crate::ufunc!(
    /// Converts to the dtype given by `.dtype(…)`, as Rust's `as` does.
    ///
    /// Floats saturate on their way to integers, and NaN gives 0. A value is `true` unless it is
    /// zero, and a complex value gives its real part to a real dtype.
    #[types(A = [all], B = [all])]
    pub fn astype<A, B>(x: A) -> B {
        x as B
    }
);

/// The table of `astype`, with a loop for every pair of dtypes.
pub const DEFINITION: &Definition = astype::DEFINITION;

/// The loop that converts `from` to `to`, on their held types.
#[inline]
pub const fn between(from: DType, to: DType) -> &'static Loop {
    &DEFINITION.loops[from as usize * DType::ALL.len() + to as usize]
}
