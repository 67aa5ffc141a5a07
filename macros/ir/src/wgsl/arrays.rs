//! Array values, and lookups in constant arrays.

use std::sync::Arc;

use super::{Writer, emulation, integer, integer_cast, register};
use crate::{Constant, Operand, Scalar, Shape, Slot};

/// Longer constant arrays are read from a buffer. Mesa's software driver takes seconds to compile a
/// lookup among a few hundred constants, and the time grows with the square of their number.
const MAX_INLINE_TABLE: usize = 64;

/// Whether a table is written into the shader. A small one of floats is not: each element tends to read it
/// at an index of its own, and a GPU reads constant memory at one address at a time.
fn is_inline(all: &Arc<[Constant]>) -> bool {
    let is_small = Operand::Array(all.clone()).register_table().is_some();
    all.len() <= MAX_INLINE_TABLE && !(is_small && all[0].ty.is_float())
}

/// The most elements that naga accepts in a constructor.
const MAX_CONSTRUCTED: usize = 2047;

/// What a fragment's arrays need outside its function.
#[derive(Default)]
pub(super) struct Arrays {
    /// The inline tables, as WGSL.
    pub declarations: String,
    /// The other tables, one after another. A 64-bit element is two words, the low one first.
    pub words: Vec<u32>,
    /// Each table, and its number if it is inline or else the index of its first word.
    tables: Vec<(Arc<[Constant]>, usize)>,
    /// The number of variables in which arrays were assembled.
    assembled: usize,
}

/// Floats are stored as bits, which WGSL can spell for any value.
fn stored(ty: Scalar) -> Scalar {
    if ty.is_float() { ty.unsigned() } else { ty }
}

impl Arrays {
    /// Stores a table unless it is known, and returns its entry in `tables`.
    fn store(&mut self, all: &Arc<[Constant]>, is_emulated: bool) -> usize {
        if let Some((_, known)) = self.tables.iter().find(|(known, _)| known == all) {
            return *known;
        }
        let ty = stored(all[0].ty);
        let values = all.iter().map(|element| Constant { ty, ..*element }.int());
        let entry = if is_inline(all) { self.tables.len() } else { self.words.len() };
        if is_inline(all) {
            let spelled = |value| match is_emulated {
                true => emulation::constant(value as u64),
                false => integer(ty, value),
            };
            let elements = Vec::from_iter(values.map(spelled)).join(", ");
            self.declarations += &format!("var<private> $0$_table{entry} = array({elements});\n");
        } else if ty.bits() == 64 {
            self.words.extend(values.flat_map(|value| [value as u32, (value >> 32) as u32]));
        } else {
            self.words.extend(values.map(|value| value as u32));
        }
        self.tables.push((all.clone(), entry));
        entry
    }
}

impl Writer<'_> {
    /// Reads a constant array at an index that is in range.
    pub(super) fn lookup(&mut self, all: &Arc<[Constant]>, index: &Operand) -> String {
        let (ty, is_emulated) = (all[0].ty, self.is_emulated(all[0].ty));
        let (entry, index) = (self.arrays.store(all, is_emulated), self.operand(index));
        let element = match is_inline(all) {
            true => format!("$0$_table{entry}[{index}]"),
            false => self.buffered(stored(ty), entry, &index),
        };
        match ty.is_float() && !is_emulated {
            true => self.primitive(format!("from_bits_{ty}"), &[stored(ty)], ty, &[element]),
            false => element,
        }
    }

    /// An element of the table that starts at word `first`.
    fn buffered(&mut self, ty: Scalar, first: usize, index: &str) -> String {
        use Scalar::{Bool, U32, U64};
        let mut word = |first: usize, offset: &str| {
            let position = format!("$0$_constants + {first}u + {offset}");
            self.primitive("constant_word".into(), &[U32], U32, &[position])
        };
        match ty {
            Bool => format!("{} != 0u", word(first, index)),
            _ if ty.bits() == 64 => {
                let [low, high] = [first, first + 1].map(|at| word(at, &format!("2u * {index}")));
                match self.emulates {
                    true => format!("vec2({low}, {high})"),
                    false => integer_cast(&format!("u64({low}) | (u64({high}) << 32u)"), U64, ty),
                }
            }
            _ => integer_cast(&word(first, index), U32, register(ty)),
        }
    }

    pub(super) fn constant_array(&mut self, all: &[Constant]) -> String {
        let slot = Slot { scalar: all[0].ty, shape: Shape::Array(all.len() as u32) };
        // A float zero has to be opaque to the driver, like any other.
        if !slot.scalar.is_float() && all.iter().all(|element| element.bits == 0) {
            return format!("{}()", self.slot_type(&slot));
        }
        let elements: Vec<String> = all.iter().map(|&element| self.constant(element)).collect();
        self.array(slot, &elements)
    }

    /// An array of `elements`. A long one is assembled by statements before the current one, and not
    /// by a loop, since some drivers limit a thread's iterations in all.
    pub(super) fn array(&mut self, slot: Slot, elements: &[String]) -> String {
        if elements.len() <= MAX_CONSTRUCTED {
            return format!("{}({})", self.slot_type(&slot), elements.join(", "));
        }
        let name = format!("a{}", self.arrays.assembled);
        self.arrays.assembled += 1;
        self.line(format!("var {name}: {};", self.slot_type(&slot)));
        for (at, element) in elements.iter().enumerate() {
            self.line(format!("{name}[{at}] = {element};"));
        }
        name
    }
}
