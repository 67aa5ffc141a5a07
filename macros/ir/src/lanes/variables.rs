//! Reads and writes variables and arrays under a mask.

use super::masking::{Mask, Masker};
use crate::{Constant, Op, Operand, Shape, Statement, ValueId};

#[derive(Clone)]
pub struct Variable {
    /// Its number in the new function.
    pub id: ValueId,
    /// The mask under which it was declared.
    pub mask: Mask,
    /// How many loops are around its declaration.
    pub depth: usize,
}

impl Masker<'_> {
    pub(super) fn declare(&mut self, source: ValueId, initial: Operand, mask: &Mask) {
        let id = match self.steps.varies(&initial) || self.findings.varying.contains(&source) {
            true => self.steps.varying_variable(initial),
            false => self.steps.builder.variable(initial),
        };
        self.values.insert(source, Operand::Value(id));
        self.variables.insert(source, Variable { id, mask: mask.clone(), depth: self.loops.len() });
    }

    /// Sets a variable of the source, or its element at `index`.
    pub(super) fn assign(
        &mut self,
        source: ValueId,
        index: Option<Operand>,
        new: Operand,
        mask: &Mask,
    ) {
        let Variable { id, mask: declared, depth } = self.variables[&source].clone();
        let is_private = self.loops.get(depth).is_some_and(|open| open.private.contains(&source));
        // A lane that will not read the variable again may be overwritten.
        let spares_none =
            mask.lanes == declared.lanes || mask.whole_from < depth + usize::from(is_private);
        let lanes = (!spares_none).then(|| mask.lanes.clone());
        let all = (mask.all != declared.all).then(|| mask.all.clone());
        let condition =
            self.steps.builder.combine(Op::And, &Vec::from_iter(lanes.into_iter().chain(all)));
        let varies =
            [&condition, &new].into_iter().chain(&index).any(|part| self.steps.varies(part));
        if varies && self.steps.varying.insert(id) {
            self.findings.varying.insert(source);
        }
        match index {
            Some(index) => self.store(id, &index, &new, &condition),
            None => self.overwrite(id, new, &condition),
        }
    }

    /// Sets a variable of the new function where `condition` holds.
    pub(super) fn overwrite(&mut self, id: ValueId, mut new: Operand, condition: &Operand) {
        let builder = &mut self.steps.builder;
        if condition.truth() != Some(true) {
            if let Shape::Array(_) = builder.slots[id].shape {
                for (at, element) in (0..).zip(builder.elements(&new)) {
                    self.store_at(id, Constant::u32(at).into(), element, condition);
                }
                return;
            }
            let old = builder.read(id);
            new = builder.select(condition, &new, &old);
        }
        builder.block.push(Statement::Assign(id, new));
    }

    fn store(&mut self, array: ValueId, index: &Operand, new: &Operand, condition: &Operand) {
        let length = self.steps.builder.slots[array].count();
        if !self.steps.varies(index) {
            let index = self.in_range(index, length);
            return self.store_at(array, index, new.clone(), condition);
        }
        for at in 0..length {
            let is_chosen = self.steps.builder.with(Op::Eq, index, at.into());
            let condition = self.steps.builder.binary(Op::And, condition, &is_chosen);
            self.store_at(array, Constant::u32(at).into(), new.clone(), &condition);
        }
    }

    fn store_at(&mut self, array: ValueId, index: Operand, new: Operand, condition: &Operand) {
        let builder = &mut self.steps.builder;
        let old = builder.binary(Op::Index, &Operand::Value(array), &index);
        let value = builder.select(condition, &new, &old);
        builder.block.push(Statement::Store { array, index, value });
    }

    pub(super) fn element(&mut self, source: &Operand, index: &Operand) -> Operand {
        let mut array = self.value(source);
        if let Some(table) = array.register_table().filter(|_| self.steps.varies(index)) {
            return self.steps.look_up(table.clone(), index.clone());
        }
        let Shape::Array(length) = self.steps.builder.slot(&array).shape else {
            return self.steps.builder.binary(Op::Index, &array, index);
        };
        // A later store to a uniform variable would go ahead of this read.
        let is_variable = matches!(source, Operand::Value(id) if self.variables.contains_key(id));
        if is_variable && !self.steps.varies(&array) && self.steps.varies(index) {
            array = self.steps.builder.unary(Op::Copy, &array);
        }
        let index = self.in_range(index, length);
        self.steps.builder.binary(Op::Index, &array, &index)
    }

    /// The counter of a lane that has left its loop may be past the end.
    fn in_range(&mut self, index: &Operand, length: u32) -> Operand {
        let builder = &mut self.steps.builder;
        let is_inside = builder.with(Op::Lt, index, length.into());
        builder.select(&is_inside, index, &Operand::zero(builder.slot(index)))
    }
}
