//! What every device is given, and how it is worked out: layouts, loop resolution, overlap,
//! [`Function`] and [`Job`]. Nothing here knows of a device, or touches an array's memory.
//!
//! This crate is an implementation detail of `ufunc-runtime`; its interface is not stable.

#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "only what `ufunc-runtime` re-exports is public")]

pub mod association;
pub mod axes;
pub mod casting;
pub mod error;
pub mod function;
pub mod job;
pub mod layout;
pub mod overlap;
mod primitive;
pub mod resolve;
pub mod scalar;
pub mod schedule;

use arrayvec::ArrayVec;
use smallvec::SmallVec;
pub use ufunc_kernel::DType;
use ufunc_kernel::table::MAX_OPERANDS;

pub use self::casting::Casting;
pub use self::error::{Error, Result};
pub use self::function::Function;
pub use self::job::Job;
pub use self::layout::{Dims, Layout, MAX_DIMS};
pub use self::primitive::Primitive;
pub use self::scalar::{Scalar, Value};

/// One value per operand. Up to six need no allocation.
pub type PerOperand<T> = SmallVec<[T; 6]>;

/// One value per operand and for the mask, for lists that stay in one stack frame. It is too large to
/// move, but costs far fewer instructions than [`PerOperand`], which small calls notice.
pub type OnStack<T> = ArrayVec<T, { MAX_OPERANDS + 1 }>;
