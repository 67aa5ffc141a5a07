//! The numbers and enums inside a value, in the order in which Rust writes them.
//!
//! A grouped parameter reaches its kernel as one plain parameter per leaf. The IR holds the same
//! value by slots, where an array of structs is one array per field.

use crate::ir::{Builder, Constant, Operand};
use crate::types::Type;

pub struct Leaf<'t> {
    /// How Rust reaches it from the whole, as in `.rows[2].0`.
    pub path: String,
    /// A dtype, `usize`, an enum or a table.
    pub ty: &'t Type,
    /// The slot of its first scalar. A complex number has the next one too.
    pub slot: usize,
    /// Its index in that slot.
    position: usize,
}

impl Leaf<'_> {
    /// Its scalars, out of the flattened constant `whole`.
    pub fn of(&self, whole: &[Operand]) -> Option<Vec<Constant>> {
        let scalar = |slot: &Operand| match slot {
            Operand::Array(all) => all.get(self.position).copied(),
            one => one.constant(),
        };
        whole.get(self.slot..self.slot + self.ty.slots().len())?.iter().map(scalar).collect()
    }
}

/// How many leaves a type has. Unlike [`leaves`], this is quick for any type.
pub fn count(ty: &Type) -> usize {
    match ty {
        Type::Array(element, _) => count(element).saturating_mul(ty.length().unwrap_or(0) as usize),
        Type::Tuple(fields) | Type::Struct(_, _, fields) => {
            fields.iter().map(count).fold(0, usize::saturating_add)
        }
        _ => 1,
    }
}

pub fn leaves(ty: &Type) -> Vec<Leaf<'_>> {
    let mut found = Vec::new();
    collect(Leaf { path: String::new(), ty, slot: 0, position: 0 }, &mut found);
    found
}

fn collect<'t>(part: Leaf<'t>, found: &mut Vec<Leaf<'t>>) {
    let Leaf { ref path, ty, mut slot, position } = part;
    match ty {
        Type::Array(element, _) => {
            let length = ty.length().unwrap_or(0) as usize;
            for at in 0..length {
                let (path, position) = (format!("{path}[{at}]"), position * length + at);
                collect(Leaf { path, ty: element, slot, position }, found);
            }
        }
        Type::Tuple(_) | Type::Struct(..) => {
            for (name, ty) in ty.members() {
                collect(Leaf { path: format!("{path}.{name}"), ty, slot, position }, found);
                slot += ty.slots().len();
            }
        }
        _ => found.push(part),
    }
}

/// The flattened value of `ty` whose leaves have the scalars that `scalars_of` gives.
pub fn gather(
    builder: &mut Builder,
    ty: &Type,
    mut scalars_of: impl FnMut(&Leaf) -> Vec<Operand>,
) -> Vec<Operand> {
    let slots = ty.slots();
    let mut columns = vec![Vec::new(); slots.len()];
    for leaf in leaves(ty) {
        for (column, scalar) in columns[leaf.slot..].iter_mut().zip(scalars_of(&leaf)) {
            column.push(scalar);
        }
    }
    slots.into_iter().zip(columns).map(|(slot, column)| builder.gather(slot, column)).collect()
}

/// The scalars of each leaf of the flattened `value`: the inverse of [`gather`].
pub fn split(builder: &mut Builder, ty: &Type, value: &[Operand]) -> Vec<Vec<Operand>> {
    let columns = Vec::from_iter(value.iter().map(|slot| builder.elements(slot)));
    let scalars = |leaf: Leaf| {
        let own = &columns[leaf.slot..][..leaf.ty.slots().len()];
        own.iter().map(|column| column[leaf.position].clone()).collect()
    };
    leaves(ty).into_iter().map(scalars).collect()
}
