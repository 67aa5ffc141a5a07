//! Functions, their values and their statements.

use std::sync::Arc;

use crate::{Constant, Scalar};

/// The longest array of which vectorised code keeps one for each element.
pub const MAX_REGISTER_ARRAY: u32 = 64;

/// The size of the largest [register table](Operand::register_table): two vectors of AVX-512.
pub const REGISTER_TABLE_BITS: u32 = 1024;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Function {
    /// The type of each value. The arguments come first.
    pub slots: Vec<Slot>,
    pub arguments: usize,
    pub results: Vec<Slot>,
    pub body: Vec<Statement>,
    /// Whether its `f32` arithmetic may flush subnormals.
    pub flush_safe: bool,
}

impl Function {
    /// Numbers the callees in the order of their first calls, and returns the index that each had.
    /// Those that are never called are left out.
    pub fn renumber_callees(&mut self) -> Vec<usize> {
        fn renumber(block: &mut [Statement], order: &mut Vec<usize>) {
            for statement in block {
                match statement {
                    Statement::Call { callee, .. } => *callee = intern(order, *callee),
                    Statement::If { then, otherwise, .. } => {
                        renumber(then, order);
                        renumber(otherwise, order);
                    }
                    Statement::Loop(body) => renumber(body, order),
                    _ => {}
                }
            }
        }
        let mut order = Vec::new();
        renumber(&mut self.body, &mut order);
        order
    }

    /// The different texts of its own assertions.
    pub fn assertions(&self) -> Vec<&str> {
        let mut texts = Vec::new();
        for statement in statements(&self.body, true) {
            if let Statement::Fail(text) = statement {
                intern(&mut texts, &**text);
            }
        }
        texts
    }
}

/// The index of `item` in `list`, to which it is appended if it is missing.
pub fn intern<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub scalar: Scalar,
    pub shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

    /// Whether the lanes of a [`LanesForm`](crate::LanesForm) must share such an argument.
    pub fn is_always_uniform(self) -> bool {
        self.shape == Shape::Table || self.count() > MAX_REGISTER_ARRAY
    }
}

/// An index into [`Function::slots`].
pub type ValueId = usize;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Value(ValueId),
    Constant(Constant),
    /// A constant array, never empty.
    Array(Arc<[Constant]>),
}

impl From<Constant> for Operand {
    fn from(constant: Constant) -> Operand {
        Operand::Constant(constant)
    }
}

impl Operand {
    pub fn value(&self) -> Option<ValueId> {
        match self {
            Operand::Value(id) => Some(*id),
            _ => None,
        }
    }

    pub fn constant(&self) -> Option<Constant> {
        match self {
            Operand::Constant(constant) => Some(*constant),
            _ => None,
        }
    }

    /// The elements of a constant array that fits vector registers, where one permutation reads it for
    /// many lanes.
    pub fn register_table(&self) -> Option<&Arc<[Constant]>> {
        let Operand::Array(all) = self else { return None };
        let bits = all[0].ty.bits();
        (bits >= 32 && all.len() <= (REGISTER_TABLE_BITS / bits) as usize).then_some(all)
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

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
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
        /// An index into the list of callees that is kept beside the function.
        callee: usize,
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
    /// An assertion with this text has failed. Nothing that follows has a meaning, in callers too.
    Fail(Arc<str>),
}

impl Statement {
    /// The values that it reads, outside its blocks.
    pub fn read(&self) -> impl Iterator<Item = ValueId> {
        let (operands, other): (&[Operand], _) = match self {
            Statement::Let(_, _, all)
            | Statement::Call { arguments: all, .. }
            | Statement::Return(all) => (all, None),
            Statement::Variable(_, one)
            | Statement::Assign(_, one)
            | Statement::If { condition: one, .. } => (&[], Some(one)),
            Statement::Store { index, value, .. } => (std::slice::from_ref(index), Some(value)),
            Statement::Loop(_) | Statement::Break | Statement::Continue | Statement::Fail(_) => {
                (&[], None)
            }
        };
        operands.iter().chain(other).filter_map(Operand::value)
    }

    /// The values that it defines or changes, outside its blocks.
    pub fn written(&self) -> &[ValueId] {
        match self {
            Statement::Let(id, ..)
            | Statement::Variable(id, _)
            | Statement::Assign(id, _)
            | Statement::Store { array: id, .. } => std::slice::from_ref(id),
            Statement::Call { results, .. } => results,
            _ => &[],
        }
    }
}

/// Integer arithmetic wraps. Float arithmetic is IEEE 754.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Copy,
    Add,
    Sub,
    Mul,
    /// The high word of the product of two `u32`.
    MulHigh,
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

/// The statements of a block, however deep, that are outside its rare branches.
pub fn common_path(block: &[Statement]) -> Vec<&Statement> {
    statements(block, false)
}

fn statements(block: &[Statement], with_rare: bool) -> Vec<&Statement> {
    let mut all = Vec::new();
    for statement in block {
        all.push(statement);
        match statement {
            Statement::If { is_rare, then, otherwise, .. } => {
                if with_rare || !is_rare {
                    all.extend(statements(then, with_rare));
                }
                all.extend(statements(otherwise, with_rare));
            }
            Statement::Loop(body) => all.extend(statements(body, with_rare)),
            _ => {}
        }
    }
    all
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
