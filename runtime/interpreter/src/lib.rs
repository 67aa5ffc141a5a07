//! Makes the tables of a ufunc from IR at run time.
//!
//! The IR holds only control flow, variables, and calls of compiled loops, which do all the arithmetic.
//! So its WGSL comes from the writer that the macro uses, and its CPU kernel is an interpreter that
//! takes a block of elements through one call after another. Nothing above can tell the result from
//! the tables of `ufunc!`.
//!
//! `tables` keeps the result. For the CPU, `lower` turns the IR into a `program`, `registers` finds room
//! for its values, and `raw` runs it, with `lanes` to say which elements take part.
//!
//! This crate is an implementation detail of the Python package `ufuncs`; its interface is not stable.

#![deny(unsafe_code)]

mod callee;
mod lanes;
mod lower;
mod program;
#[allow(unsafe_code)]
mod raw;
mod registers;
mod tables;

pub use self::callee::Callee;
pub use self::tables::{Body, Declaration, define};

/// Why a ufunc was not made.
#[derive(Debug)]
pub enum Refusal {
    /// The IR is ill-formed, or has what the interpreter does not run.
    Invalid(&'static str),
    /// The tables made so far take [`MAX_BYTES`].
    Full,
}

/// Tables are `'static`, so none is ever freed. Equal ones are made once, and all together may take
/// about this much.
pub const MAX_BYTES: usize = 256 << 20;

/// How deeply branches and loops may nest. WGSL allows 127 levels of braces.
const MAX_DEPTH: usize = 100;

fn ensure(condition: bool, otherwise: &'static str) -> Result<(), Refusal> {
    if condition { Ok(()) } else { Err(Refusal::Invalid(otherwise)) }
}
