//! The scatter driver.
//!
//! The lines of its space are the elements of a slice, the positions are those of the indices, and
//! the extra axes are the target's indexed ones. The values are the input.

mod addition;
mod atomic;
mod indices;
mod ordered;

pub(super) use self::atomic::Atomics;
use super::pass::{Pass, Program};
use super::source::{given, hold};
use super::space::{Role, Space};
use super::{Driver, Outcome};
use crate::DType;
use crate::gpu::shader::Shader;
use crate::gpu::shader::access::raw_type;
use crate::methods::task::{Operation, Scatter, Values};
use crate::scalar::Value;

/// What the loop takes of each value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operand {
    Whole,
    /// The part numbered `args.part`, once the value has this complex dtype.
    PartOf(DType),
}

/// A scatter whose indices are in range.
#[derive(Clone, Copy)]
struct Updates<'a> {
    driver: Driver<'a>,
    scatter: &'a Scatter,
    operand: Operand,
    part: usize,
}

pub(super) fn run(driver: Driver<'_>, scatter: &Scatter) -> Outcome {
    indices::check(driver.gpu, scatter)?;
    let (space, dtype) = (space_of(scatter)?, scatter.target.dtype);
    let updates = Updates { driver, scatter, operand: Operand::Whole, part: 0 };
    if !driver.operation.is_reorderable() || dtype != driver.operation.selected.outputs[0] {
        return ordered::run(updates, space);
    }
    if atomic::is_possible(driver) {
        return atomic::run(updates, space);
    }
    match addition::of_parts(driver.operation) {
        Some(real) if atomic::is_possible(Driver { operation: &real, ..driver }) => {
            add_parts(updates, &real, &space)
        }
        _ => ordered::run(updates, space),
    }
}

fn space_of(scatter: &Scatter) -> Outcome<Space> {
    let indexed = &scatter.target.shape()[..scatter.indices.len()];
    let mut space = Space::new(scatter.slice_shape(), scatter.index_shape(), indexed);
    space.add(Role::Target, &scatter.target, space.extra().chain(space.outer()))?;
    for (axis, indices) in scatter.indices.iter().enumerate() {
        space.add(Role::Index(axis), indices, space.inner())?;
    }
    if let Values::Array(values) = &scatter.values {
        space.add(Role::Input, values, space.inner().chain(space.outer()))?;
    }
    Ok(space)
}

/// Does a complex addition, whose elements no atomic operation covers, as two `real` ones.
fn add_parts(updates: Updates<'_>, real: &Operation<'_>, space: &Space) -> Outcome {
    let driver = Driver { gpu: updates.driver.gpu, operation: real };
    let operand = Operand::PartOf(updates.scatter.target.dtype);
    (0..2).try_for_each(|part| {
        let mut space = space.clone();
        for target in space.members.iter_mut().filter(|member| member.role == Role::Target) {
            (target.dtype, target.offset) = (driver.held(), 2 * target.offset + part);
            target.strides.iter_mut().for_each(|stride| *stride *= 2);
        }
        atomic::run(Updates { driver, scatter: updates.scatter, operand, part }, space)
    })
}

impl<'a> Updates<'a> {
    /// A pass whose shader calls [`Updates::define`].
    fn pass(self, program: Program, piece: &'a Space) -> Pass<'a> {
        let mut pass = Pass::new(self.driver.gpu, Some(self.driver.operation), program, piece);
        let number =
            if let Values::Number(it) = self.scatter.values { it } else { Value::default() };
        pass.argument("part", self.part).given(number);
        indices::describe(&mut pass, piece, self.scatter.target.shape());
        pass
    }

    /// Defines `locate`, and `value_at(line, position)`, which is the second operand of `combine`.
    fn define(self, shader: &mut Shader, piece: &Space) {
        indices::define_locate(shader, piece);
        let second = self.driver.operation.selected.inputs.get(1).copied().unwrap_or(DType::U32);
        let whole = if let Operand::PartOf(complex) = self.operand { complex } else { second };
        let value = match piece.member(Role::Input) {
            Some(values) => {
                let raw = "load_input(input_outer(line) + input_inner(position))";
                hold(shader, raw, values.dtype, whole)
            }
            None => given(whole.held()),
        };
        let operand = match self.operand {
            Operand::Whole => "value",
            Operand::PartOf(DType::C64) => "select(value.x, value.y, args.part != 0u)",
            Operand::PartOf(_) => "select(value.xy, value.zw, args.part != 0u)",
        };
        let result = raw_type(second.held());
        shader.line(format!("fn value_at(line: u32, position: u32) -> {result} {{"));
        shader.line(format!("    let value = {value};\n    return {operand};\n}}"));
    }
}
