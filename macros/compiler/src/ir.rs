//! The IR, and the generated items that its calls refer to.

pub use ufunc_ir::*;

use crate::facts::Facts;

/// A function, with the list that its calls index.
#[derive(PartialEq)]
pub struct Code {
    pub function: Function,
    pub callees: Vec<Callee>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Callee {
    pub owner: Owner,
    /// The suffix of its generated items.
    pub symbol: String,
    pub facts: Facts,
}

/// Where a function's generated items are.
#[derive(Clone, Debug, PartialEq)]
pub enum Owner {
    /// A local helper.
    Local,
    /// A ufunc or exported helper of this invocation, by the index of a function of its name.
    Exported(usize),
    /// By the index of the import.
    Imported(usize),
    /// A module of the maths library, and a helper in it.
    Library(&'static str, String),
}
