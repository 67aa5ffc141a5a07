//! The typed IR that both emitters read.
//!
//! A [`Function`] is one instance of a user's function, with nothing generic left. Tuples and complex
//! numbers are flattened into their scalars, an array of tuples into one array per field, and nested
//! arrays into one long array. `f16`, `bf16` and `usize` have become `f32` and `u32`.
//!
//! Statements run in order. Every operation is pure and total, so one may be run speculatively. A
//! value is defined once and visible to the end of its block; only those defined by
//! [`Statement::Variable`] change, and those are read through [`Op::Copy`] or [`Op::Index`].

mod builder;
mod constant;
mod flatten;
mod flush;
mod fold;
mod pair;

use std::rc::Rc;

pub use builder::Builder;
pub use constant::Constant;
pub use flatten::{VectorForm, vector_form};
pub use flush::flushable;
pub use pair::paired;

use crate::types::{Scalar, Type};

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// The type of each value. The arguments come first.
    pub slots: Vec<Slot>,
    pub arguments: usize,
    pub results: Vec<Slot>,
    pub body: Vec<Statement>,
    /// Whether its `f32` arithmetic may flush subnormals.
    pub flush_safe: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slot {
    pub scalar: Scalar,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    One,
    Array(u32),
    /// A run-time lookup table, with complex parts interleaved.
    Table,
}

impl Slot {
    pub fn one(scalar: Scalar) -> Slot {
        Slot { scalar, shape: Shape::One }
    }

    /// The number of scalars in it; a table counts as one.
    pub fn count(self) -> u32 {
        match self.shape {
            Shape::Array(length) => length,
            Shape::One | Shape::Table => 1,
        }
    }

    /// The slots that a value of `ty` flattens into.
    pub fn all_of(ty: &Type) -> Vec<Slot> {
        match ty {
            Type::Scalar(scalar) => vec![Slot::one(scalar.held())],
            Type::Complex(part) => Slot::all_of(part).repeat(2),
            Type::Tuple(fields) => fields.iter().flat_map(Slot::all_of).collect(),
            Type::Table(element) => {
                let table = |part: Scalar| Slot { scalar: part.held(), shape: Shape::Table };
                element.part().map(table).into_iter().collect()
            }
            Type::Array(element, _) => {
                let length = ty.length().unwrap_or(1);
                let repeat = |slot: Slot| Slot {
                    shape: Shape::Array(slot.count().saturating_mul(length)),
                    ..slot
                };
                Slot::all_of(element).into_iter().map(repeat).collect()
            }
            Type::Length(_) | Type::Unknown(_) | Type::Invalid => Vec::new(),
        }
    }
}

/// An index into [`Function::slots`].
pub type ValueId = usize;

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    Value(ValueId),
    Constant(Constant),
    /// A constant array, never empty.
    Array(Rc<[Constant]>),
}

impl From<Constant> for Operand {
    fn from(constant: Constant) -> Operand {
        Operand::Constant(constant)
    }
}

impl Operand {
    pub fn constant(&self) -> Option<Constant> {
        match self {
            Operand::Constant(constant) => Some(*constant),
            _ => None,
        }
    }

    /// The value of a constant `bool`.
    pub fn truth(&self) -> Option<bool> {
        self.constant().map(|constant| constant.bits != 0)
    }

    pub fn slot(&self, slots: &[Slot]) -> Slot {
        match self {
            Operand::Value(id) => slots[*id],
            Operand::Constant(constant) => Slot::one(constant.ty),
            Operand::Array(all) => {
                Slot { scalar: all[0].ty, shape: Shape::Array(all.len() as u32) }
            }
        }
    }

    pub fn zero(slot: Slot) -> Operand {
        let zero = Constant { ty: slot.scalar, bits: 0 };
        match slot.shape {
            Shape::Array(length) => Operand::Array(vec![zero; length as usize].into()),
            Shape::One | Shape::Table => zero.into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Statement {
    Let(ValueId, Op, Vec<Operand>),
    Variable(ValueId, Operand),
    Assign(ValueId, Operand),
    /// `array[index] = value`, with the index in range.
    Store {
        array: ValueId,
        index: Operand,
        value: Operand,
    },
    Call {
        results: Vec<ValueId>,
        callee: Callee,
        arguments: Vec<Operand>,
    },
    If {
        condition: Operand,
        is_rare: bool,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    Loop(Vec<Statement>),
    Break,
    Continue,
    Return(Vec<Operand>),
}

/// Integer arithmetic wraps. Float arithmetic is IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    Copy,
    Add,
    Sub,
    Mul,
    /// For integers, 0 if the divisor is.
    Div,
    /// Integers only; 0 if the divisor is.
    Rem,
    Fma,
    /// Floats only.
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    Rint,
    IsNan,
    Not,
    And,
    Or,
    Xor,
    /// The count is a `u32` below the width.
    Shl,
    Shr,
    /// The bit counts take `u32` or `u64`.
    CountOnes,
    LeadingZeros,
    TrailingZeros,
    /// The comparisons take numbers, not bools.
    Eq,
    Lt,
    Le,
    /// `(condition, if_true, if_false)`, on scalars.
    Select,
    /// Rust's `as`, between numbers.
    Convert(Scalar),
    ToBits,
    FromBits,
    /// An array of the operands.
    Array,
    /// `(array or table, index)`. The index is in range, unless the table is empty.
    Index,
    /// A table's number of scalars.
    Len,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Callee {
    pub owner: Owner,
    /// The suffix of its generated items.
    pub symbol: String,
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

/// How deeply branches and loops nest.
pub fn depth(block: &[Statement]) -> usize {
    let inner = |statement: &Statement| match statement {
        Statement::If { then, otherwise, .. } => 1 + depth(then).max(depth(otherwise)),
        Statement::Loop(body) => 1 + depth(body),
        _ => 0,
    };
    block.iter().map(inner).max().unwrap_or(0)
}
