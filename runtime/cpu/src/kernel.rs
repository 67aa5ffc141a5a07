//! A launch's operands and parameters as the raw pointers that kernels take.

use smallvec::SmallVec;
use ufunc_kernel::table::{Loop, RawParam};

use crate::device::Memory;
use crate::launch::{Access, Param, Source};

pub(crate) type RawParams = SmallVec<[RawParam; 8]>;

/// Appends `params`, whose tables are in host memory, in the form that the kernel reads.
#[inline]
pub(crate) fn lower_params(selected: &Loop, params: &[Param<'_>], raw: &mut RawParams) {
    for (param, (dtype, _)) in params.iter().zip(selected.params) {
        raw.push(match *param {
            Param::Value(value) => RawParam { value: value.0 },
            Param::Table { memory, offset, len } => {
                RawParam { table: (address(memory, offset * dtype.held().size()), len) }
            }
        });
    }
}

/// The address of the first element of a host operand. A number is inside `access` itself.
#[inline]
pub(crate) fn first_element(access: &Access<'_>) -> *mut u8 {
    match &access.source {
        Source::Memory(memory) => address(memory, access.offset * access.dtype.size()),
        Source::Value(value) => value.0.as_ptr().cast_mut(),
    }
}

#[inline]
fn address(memory: &Memory, byte: usize) -> *mut u8 {
    memory.host().expect("the CPU runs only on host memory").as_ptr().wrapping_add(byte)
}
