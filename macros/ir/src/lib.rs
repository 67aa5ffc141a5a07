//! The typed IR of `ufunc!`, for the compiler and for functions that are composed at run time.
//!
//! A [`Function`] is one instance of a user's function, with nothing generic left. Tuples and complex
//! numbers are flattened into their scalars, an array of tuples into one array per field, and nested
//! arrays into one long array. `f16`, `bf16` and `usize` have become `f32` and `u32`.
//!
//! Statements run in order. Every operation is pure and total, so one may be run speculatively. A
//! value is defined once and visible to the end of its block; only those defined by
//! [`Statement::Variable`] change, and those are read through [`Op::Copy`] or [`Op::Index`].
//!
//! This crate is an implementation detail of `ufunc-runtime`; its interface is not stable.
#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "only `DType` is public to users")]

mod builder;
mod constant;
#[warn(missing_docs)]
mod dtype;
mod encoding;
mod flatten;
mod flush;
mod fold;
mod function;
mod lanes;
mod pair;
mod roll;
mod scalar;
pub mod wgsl;

pub use builder::Builder;
pub use constant::Constant;
pub use dtype::{DType, ParseDTypeError};
pub use encoding::{assertion_code, decode, digest, encode};
pub use flatten::{Obstacle, VectorForm, vector_form, whole_form};
pub use function::{
    Function, MAX_REGISTER_ARRAY, Op, Operand, REGISTER_TABLE_BITS, Shape, Slot, Statement,
    ValueId, common_path, depth, intern,
};
pub use lanes::{Convention, LanesForm, Step, lanes_form};
pub use pair::paired;
pub use roll::rolled;
pub use scalar::Scalar;
