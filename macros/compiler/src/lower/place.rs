//! Reads and writes of variables, fields and elements.

use super::{Lowerer, Value};
use crate::ast::{Expr, ExprKind};
use crate::ir::{Constant, Op, Operand, Slot, Statement};
use crate::types::Type;

/// Where a value's scalars are. Naming an element copies nothing.
#[derive(Clone, Default)]
pub(super) struct Place {
    /// One per slot of the value.
    pub roots: Value,
    /// If the roots are arrays that hold many such values, which one this is.
    position: Option<Operand>,
    is_mutable: bool,
}

impl Place {
    pub(super) fn of(value: Value) -> Place {
        Place { roots: value, ..Place::default() }
    }

    pub(super) fn field(&self, ty: &Type, position: usize) -> Place {
        let widths: Vec<usize> =
            ty.members().iter().map(|(_, member)| member.slots().len()).collect();
        let start = widths[..position].iter().sum();
        Place { roots: self.roots[start..][..widths[position]].to_vec(), ..self.clone() }
    }
}

impl Lowerer<'_> {
    pub(super) fn mutable(&mut self, value: Value) -> Place {
        let roots =
            value.into_iter().map(|part| Operand::Value(self.builder.variable(part))).collect();
        Place { roots, position: None, is_mutable: true }
    }

    pub(super) fn place(&mut self, expr: &Expr) -> Option<Place> {
        Some(match &expr.kind {
            ExprKind::Local(id) => self.locals[*id].clone(),
            ExprKind::Field(base, field) => {
                let ty = self.type_of(base);
                self.place(base)?.field(ty, ty.member(field)?.0)
            }
            ExprKind::Index(base, index) => {
                let (place, index) = (self.place(base)?, self.scalar(index)?);
                let ty = self.type_of(base);
                let length = self.length(&place, ty);
                let last = self.builder.with(Op::Sub, &length, 1);
                let is_inside = self.builder.binary(Op::Lt, &index, &length);
                let index = self.builder.select(&is_inside, &index, &last);
                self.element(&place, ty, &index)
            }
            _ => Place::of(self.expr(expr)?),
        })
    }

    /// The number of elements of an array or table.
    pub(super) fn length(&mut self, place: &Place, ty: &Type) -> Operand {
        let Type::Table(element) = ty else {
            return Constant::u32(ty.length().unwrap_or(0)).into();
        };
        let scalars = self.builder.unary(Op::Len, &place.roots[0]);
        self.builder.with(Op::Shr, &scalars, element.is_complex().into())
    }

    /// An element of an array or table, at an index in range.
    pub(super) fn element(&mut self, place: &Place, ty: &Type, index: &Operand) -> Place {
        if let Type::Table(element) = ty {
            let parts = element.slots().len() as u32;
            return Place::of(self.load(&place.roots[0], index, parts));
        }
        let position = match &place.position {
            Some(outer) => {
                let start = self.builder.with(Op::Mul, outer, ty.length().unwrap_or(1).into());
                self.builder.binary(Op::Add, &start, index)
            }
            None => index.clone(),
        };
        Place { position: Some(position), ..place.clone() }
    }

    /// The indices of the group at `position`, in a root made of groups of `count` scalars.
    fn indices(&mut self, position: &Operand, count: u32) -> Vec<Operand> {
        let start = self.builder.with(Op::Mul, position, count.into());
        (0..count).map(|offset| self.builder.with(Op::Add, &start, offset.into())).collect()
    }

    fn load(&mut self, root: &Operand, position: &Operand, count: u32) -> Vec<Operand> {
        let indices = self.indices(position, count);
        indices.iter().map(|index| self.builder.binary(Op::Index, root, index)).collect()
    }

    pub(super) fn read(&mut self, place: &Place, ty: &Type) -> Value {
        let read = |(root, slot): (&Operand, Slot)| match &place.position {
            Some(position) => {
                let scalars = self.load(root, position, slot.count());
                self.builder.gather(slot, scalars)
            }
            None if place.is_mutable => self.builder.unary(Op::Copy, root),
            None => root.clone(),
        };
        place.roots.iter().zip(ty.slots()).map(read).collect()
    }

    pub(super) fn write(&mut self, place: &Place, ty: &Type, value: Value) {
        for ((root, slot), part) in place.roots.iter().zip(ty.slots()).zip(value) {
            let Operand::Value(variable) = *root else { continue };
            let Some(position) = &place.position else {
                self.builder.block.push(Statement::Assign(variable, part));
                continue;
            };
            let stores =
                self.indices(position, slot.count()).into_iter().zip(self.builder.elements(&part));
            self.builder.block.extend(stores.map(|(index, value)| Statement::Store {
                array: variable,
                index,
                value,
            }));
        }
    }
}
