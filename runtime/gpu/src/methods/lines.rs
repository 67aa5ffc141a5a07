//! What the shaders that combine the elements of lines have in common: folds, trees and scans.

use super::Driver;
use super::pass::{Pass, Program};
use super::source::{given, hold};
use super::space::{Role, Space};
use crate::DType;
use crate::gpu::shader::Shader;
use crate::gpu::shader::access::raw_type;
use crate::scalar::Value;

/// What comes before the elements of each line.
#[derive(Clone, Copy)]
pub(super) enum Start {
    Nothing,
    Given(Value),
    /// The line's [`Role::Total`].
    Carried,
}

impl Start {
    /// What comes before `piece`, if this comes before the space that it was cut from.
    pub fn of(self, piece: &Space) -> Start {
        if piece.continues() { Start::Carried } else { self }
    }
}

/// A pass whose shader calls [`define`].
pub(super) fn pass<'a>(
    driver: Driver<'a>,
    program: Program,
    space: &'a Space,
    start: Start,
) -> Pass<'a> {
    let mut pass = Pass::new(driver.gpu, Some(driver.operation), program, space);
    pass.argument("has_start", usize::from(!matches!(start, Start::Nothing)))
        .argument("is_carried", usize::from(matches!(start, Start::Carried)))
        .given(if let Start::Given(value) = start { value } else { Value::default() });
    pass
}

/// Defines these functions, which do the obvious where the space lacks a member. `stored` is the
/// dtype of the input's elements.
///
/// - `as_first(raw)` and `as_second(raw)` make an element an operand of `combine`.
/// - `bounds_of(line)` and `is_selected(line, position)` tell which elements take part.
/// - `start_at(index)` is what comes before the line whose total has that index.
/// - `write_total(index, held)` and `write_running(line, position, held)` round and store.
pub(super) fn define(shader: &mut Shader, driver: Driver<'_>, space: &Space, stored: DType) {
    let (held, raw) = (driver.held(), raw_type(stored));
    let is_partial = space.member(Role::Input).is_some_and(|input| input.is_partial);
    for (name, dtype) in ["as_first", "as_second"].into_iter().zip(driver.operation.selected.inputs)
    {
        let operand = hold(shader, "raw", stored, if is_partial { dtype.held() } else { *dtype });
        let result = raw_type(dtype.held());
        shader.line(format!("fn {name}(raw: {raw}) -> {result} {{ return {operand}; }}"));
    }

    let bounds = match space.has(Role::Bounds) {
        true => "load_bounds(bounds_outer(line))",
        false => "vec2(0u, args.positions)",
    };
    shader.line(format!("fn bounds_of(line: u32) -> vec2<u32> {{ return {bounds}; }}"));
    let selected = match space.has(Role::Mask) {
        true => "load_mask(mask_outer(line) + mask_inner(position)) != 0u",
        false => "true",
    };
    shader
        .line(format!("fn is_selected(line: u32, position: u32) -> bool {{ return {selected}; }}"));

    let (mut carried, mut total, mut running) = (String::new(), String::new(), String::new());
    if let Some(member) = space.member(Role::Total) {
        let loaded = shader.cast("load_total(index)", member.dtype, held);
        carried = format!("if args.is_carried != 0u {{ return {loaded}; }}");
        total = format!("store_total(index, {});", shader.cast("value", held, member.dtype));
    } else {
        shader.line("fn total_outer(line: u32) -> u32 { return 0u; }");
    }
    if let Some(member) = space.member(Role::Running) {
        let rounded = shader.cast("value", held, member.dtype);
        running =
            format!("store_running(running_outer(line) + running_inner(position), {rounded});");
    }
    shader.line(format!("fn start_at(index: u32) -> Held {{ {carried} return {}; }}", given(held)));
    shader.line(format!("fn write_total(index: u32, value: Held) {{ {total} }}"));
    shader.line(format!("fn write_running(line: u32, position: u32, value: Held) {{ {running} }}"));
}

/// The dtype of the input's elements.
pub(super) fn input_dtype(space: &Space) -> DType {
    space.member(Role::Input).map_or(DType::Bool, |input| input.dtype)
}
