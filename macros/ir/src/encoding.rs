//! A function as bytes, which the macro embeds and the runtime reads back.
//!
//! Every number is an unsigned LEB128, and a list is its length and then its items. Equal functions
//! have equal bytes. Only the same version of this crate can read them.

use std::sync::Arc;

use crate::{Constant, Function, Op, Operand, Scalar, Shape, Slot, Statement};

pub fn encode(function: &Function) -> Vec<u8> {
    let mut bytes = Vec::new();
    function.write(&mut bytes);
    bytes
}

/// # Panics
///
/// May panic unless `bytes` came from [`encode`].
pub fn decode(mut bytes: &[u8]) -> Function {
    read(&mut bytes)
}

/// A hash of an encoded function that is the same on every machine.
pub fn digest(bytes: &[u8]) -> u128 {
    xxhash_rust::xxh3::xxh3_128(bytes)
}

/// The status that stands for an assertion: a hash of its text, and never 0.
pub fn assertion_code(text: &str) -> u32 {
    (digest(text.as_bytes()) as u32).max(1)
}

trait Encoded {
    fn write(&self, bytes: &mut Vec<u8>);
    fn read(bytes: &mut &[u8]) -> Self;
}

fn read<T: Encoded>(bytes: &mut &[u8]) -> T {
    T::read(bytes)
}

/// Writes the byte that tells a variant from the others, and then its fields.
macro_rules! variant {
    ($bytes:ident, $tag:expr $(, $field:expr)*) => {{
        $bytes.push($tag);
        $($field.write($bytes);)*
    }};
}

fn tag(bytes: &mut &[u8]) -> u8 {
    *bytes.split_off_first().expect("an encoded function is complete")
}

impl Encoded for u64 {
    fn write(&self, bytes: &mut Vec<u8>) {
        let mut rest = *self;
        while rest >= 0x80 {
            bytes.push(rest as u8 | 0x80);
            rest >>= 7;
        }
        bytes.push(rest as u8);
    }

    fn read(bytes: &mut &[u8]) -> u64 {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = tag(bytes);
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return number;
            }
            shift += 7;
        }
    }
}

impl Encoded for usize {
    fn write(&self, bytes: &mut Vec<u8>) {
        (*self as u64).write(bytes);
    }

    fn read(bytes: &mut &[u8]) -> usize {
        u64::read(bytes) as usize
    }
}

impl<T: Encoded> Encoded for Vec<T> {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.len().write(bytes);
        self.iter().for_each(|item| item.write(bytes));
    }

    fn read(bytes: &mut &[u8]) -> Vec<T> {
        (0..usize::read(bytes)).map(|_| read(bytes)).collect()
    }
}

impl Encoded for Arc<str> {
    fn write(&self, bytes: &mut Vec<u8>) {
        self.len().write(bytes);
        bytes.extend(self.bytes());
    }

    fn read(bytes: &mut &[u8]) -> Arc<str> {
        let length = usize::read(bytes);
        let text = bytes.split_off(..length).expect("an encoded function is complete");
        String::from_utf8_lossy(text).into()
    }
}

impl Encoded for Function {
    fn write(&self, bytes: &mut Vec<u8>) {
        let Function { slots, arguments, results, body, flush_safe } = self;
        variant!(bytes, u8::from(*flush_safe), slots, arguments, results, body);
    }

    fn read(bytes: &mut &[u8]) -> Function {
        Function {
            flush_safe: tag(bytes) != 0,
            slots: read(bytes),
            arguments: read(bytes),
            results: read(bytes),
            body: read(bytes),
        }
    }
}

/// A tag that holds a scalar type in its low four bits.
fn typed(kind: u8, scalar: Scalar) -> u8 {
    kind << 4 | scalar as u8
}

fn scalar(tag: u8) -> Scalar {
    Scalar::ALL[usize::from(tag & 15)]
}

impl Encoded for Slot {
    fn write(&self, bytes: &mut Vec<u8>) {
        match self.shape {
            Shape::One => variant!(bytes, typed(0, self.scalar)),
            Shape::Table => variant!(bytes, typed(1, self.scalar)),
            Shape::Array(length) => variant!(bytes, typed(2, self.scalar), u64::from(length)),
        }
    }

    fn read(bytes: &mut &[u8]) -> Slot {
        let tag = tag(bytes);
        let shape = match tag >> 4 {
            0 => Shape::One,
            1 => Shape::Table,
            _ => Shape::Array(u64::read(bytes) as u32),
        };
        Slot { scalar: scalar(tag), shape }
    }
}

/// Most operands are values, so one number holds both the variant and the value's index.
const FIRST_VALUE: usize = 3 << 4;

impl Encoded for Operand {
    fn write(&self, bytes: &mut Vec<u8>) {
        match self {
            Operand::Constant(Constant { ty, bits }) => variant!(bytes, typed(0, *ty), bits),
            Operand::Array(all) if all.iter().all(|element| *element == all[0]) => {
                variant!(bytes, typed(1, all[0].ty), all[0].bits, all.len());
            }
            Operand::Array(all) => {
                let bits: Vec<u64> = all.iter().map(|element| element.bits).collect();
                variant!(bytes, typed(2, all[0].ty), bits);
            }
            Operand::Value(id) => (FIRST_VALUE + id).write(bytes),
        }
    }

    fn read(bytes: &mut &[u8]) -> Operand {
        let tag = usize::read(bytes);
        let constant = |bits| Constant { ty: scalar(tag as u8), bits };
        match tag >> 4 {
            0 => Operand::Constant(constant(read(bytes))),
            1 => Operand::Array(vec![constant(read(bytes)); read(bytes)].into()),
            2 => Operand::Array(Vec::read(bytes).into_iter().map(constant).collect()),
            _ => Operand::Value(tag - FIRST_VALUE),
        }
    }
}

/// Every operation but `Convert`.
const PLAIN_OPS: [Op; 34] = {
    use Op::*;
    [
        Copy,
        Add,
        Sub,
        Mul,
        Div,
        Rem,
        Fma,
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
        Shl,
        Shr,
        CountOnes,
        LeadingZeros,
        TrailingZeros,
        Eq,
        Lt,
        Le,
        Select,
        ToBits,
        FromBits,
        Array,
        Index,
        Len,
        MulHigh,
    ]
};

/// The tag of a `Let` is its operation: a conversion, or one of the others after those.
const CONVERT: u8 = 1 << 4;
const FIRST_PLAIN_OP: u8 = 2 << 4;

fn op_tag(op: Op) -> u8 {
    if let Op::Convert(to) = op {
        return CONVERT | to as u8;
    }
    let position = PLAIN_OPS.iter().position(|&known| known == op);
    FIRST_PLAIN_OP + position.expect("every operation is listed") as u8
}

impl Encoded for Statement {
    fn write(&self, bytes: &mut Vec<u8>) {
        match self {
            Statement::Variable(id, initial) => variant!(bytes, 0, id, initial),
            Statement::Assign(id, new) => variant!(bytes, 1, id, new),
            Statement::Store { array, index, value } => variant!(bytes, 2, array, index, value),
            Statement::Call { results, callee, arguments } => {
                variant!(bytes, 3, results, callee, arguments);
            }
            Statement::If { condition, is_rare, then, otherwise } => {
                variant!(bytes, if *is_rare { 5 } else { 4 }, condition, then, otherwise);
            }
            Statement::Loop(body) => variant!(bytes, 6, body),
            Statement::Break => variant!(bytes, 7),
            Statement::Continue => variant!(bytes, 8),
            Statement::Return(results) => variant!(bytes, 9, results),
            Statement::Fail(text) => variant!(bytes, 10, text),
            Statement::Let(id, op, operands) => variant!(bytes, op_tag(*op), id, operands),
        }
    }

    fn read(bytes: &mut &[u8]) -> Statement {
        match tag(bytes) {
            0 => Statement::Variable(read(bytes), read(bytes)),
            1 => Statement::Assign(read(bytes), read(bytes)),
            2 => Statement::Store { array: read(bytes), index: read(bytes), value: read(bytes) },
            3 => Statement::Call {
                results: read(bytes),
                callee: read(bytes),
                arguments: read(bytes),
            },
            tag @ (4 | 5) => Statement::If {
                condition: read(bytes),
                is_rare: tag == 5,
                then: read(bytes),
                otherwise: read(bytes),
            },
            6 => Statement::Loop(read(bytes)),
            7 => Statement::Break,
            8 => Statement::Continue,
            9 => Statement::Return(read(bytes)),
            10 => Statement::Fail(read(bytes)),
            tag => {
                let op = match tag.checked_sub(FIRST_PLAIN_OP) {
                    Some(position) => PLAIN_OPS[usize::from(position)],
                    None => Op::Convert(scalar(tag)),
                };
                Statement::Let(read(bytes), op, read(bytes))
            }
        }
    }
}
