//! The static tables that `ufunc!` emits and the runtime reads.
//!
//! Kernels compute in *held* types ([`DType::held`]): they never see `f16` or `bf16`. Drivers widen
//! those to `f32` on load and round them on store.

mod abi;
mod check;
mod code;
mod fragment;
mod reduction;

pub use abi::{Context, Kernel, Level, RawParam, Status};
pub use code::{Code, HeldType, HeldTypes, MAX_ROWS, Profile, ROW_LEN, RawCode};
pub use fragment::Fragment;
pub use reduction::{Reduction, Stage, Stages};

use crate::DType;

/// The most inputs and outputs, together, that one ufunc may have.
pub const MAX_OPERANDS: usize = 32;

/// Everything that is known about one ufunc.
#[derive(Debug)]
pub struct Definition {
    /// The function's name.
    pub name: &'static str,
    /// Its doc comment.
    pub docs: &'static str,
    /// The names of its inputs; there is at least one.
    pub inputs: &'static [&'static str],
    /// The number of its outputs; there is at least one.
    pub outputs: usize,
    /// The fixed core shape of each input and then of each output. That of a number is empty.
    pub cores: &'static [&'static [usize]],
    /// Its `#[param]` arguments, in the order written.
    pub params: &'static [Param],
    /// Its loops, in search order.
    pub loops: &'static [Loop],
    /// Its `#[reject]` and `#[route]` rules, in the order written. They come before loop search.
    pub rules: &'static [Rule],
    /// Whether reductions may reorder operands.
    pub reorderable: bool,
    /// Whether reductions accumulate bools and small integers in 64 bits.
    pub widen: bool,
}

impl Definition {
    /// What `ufunc!` emits after a mistake, so that no other error follows from it.
    pub const STAND_IN: Definition = Definition {
        name: "",
        docs: "",
        inputs: &[""],
        outputs: 1,
        cores: &[&[], &[]],
        params: &[],
        loops: &[],
        rules: &[],
        reorderable: false,
        widen: false,
    };
}

/// A `#[param]` argument; or one number or enum inside a struct, array or tuple that is one.
#[derive(Debug)]
pub struct Param {
    /// The argument's name, and the path inside it, as in `gas.model` or `rows[0].1`.
    pub name: &'static str,
    /// Whether it is a lookup table (`&[T]`) rather than one value.
    pub is_table: bool,
    /// An enum's variants with their discriminants, one of which its `i32` must be. Otherwise empty.
    pub variants: &'static [(&'static str, i32)],
}

/// An exception to loop search.
#[derive(Debug)]
pub struct Rule {
    /// For each input, the dtypes to which the rule applies.
    pub inputs: &'static [&'static [DType]],
    /// The index of the loop to use, or `None` to refuse the inputs.
    pub target: Option<usize>,
}

/// A number known at compile time, already rounded to its held type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// A value of `bool`.
    Bool(bool),
    /// A value of an integer dtype.
    Int(i128),
    /// A value of a real floating dtype.
    Float(f64),
    /// The real and imaginary parts of a value of a complex dtype.
    Complex(f64, f64),
}

/// One combination of dtypes, with its code for both kinds of device.
#[derive(Debug)]
pub struct Loop {
    /// The dtype of each input.
    pub inputs: &'static [DType],
    /// The dtype of each output.
    pub outputs: &'static [DType],
    /// For each parameter, its dtype (a table's element dtype) and its default.
    pub params: &'static [(DType, Option<Constant>)],
    /// The identity of reductions, in the first output's dtype.
    pub identity: Option<Constant>,
    /// The code, which loops with equal held types may share.
    pub code: &'static Code,
}
