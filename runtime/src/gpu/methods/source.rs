//! The declarations that all of the methods' shaders share.
//!
//! For a member called `name`, the element of a line and a position has the index
//! `name_outer(line) + name_inner(position)`, and `args.name_extra0`… are its further strides.
//! `load_name(index)` and `store_name(index, raw)` move raw elements. `combine(a, b)` is the loop, on
//! raw elements of its held types, and returns a `Held`.

use std::ops::Range;

use super::pass::{GIVEN, Program, Slot, Variant};
use super::space::Role;
use crate::DType;
use crate::gpu::elementwise::{declare_params, list};
use crate::gpu::shader::access::{Elements, Input, raw_type, raw_words};
use crate::gpu::shader::{Dialect, Shader};
use crate::methods::task::Operation;

/// Declares the arguments called `names`, the members and the loop.
pub(super) fn declare<'a>(
    variant: &Variant,
    names: impl Iterator<Item = &'a str>,
    operation: Option<&Operation<'_>>,
) -> Shader {
    let mut shader = Shader::default();
    for name in ["first_workgroup", "workgroups"].into_iter().chain(names) {
        shader.argument(name);
    }
    let [outer, inner, _] = variant.ranks;
    define_coordinates(&mut shader, "outer", outer);
    define_coordinates(&mut shader, "inner", inner);
    variant.slots.iter().for_each(|slot| declare_member(&mut shader, variant, slot));
    if let Some(operation) = operation {
        define_combine(&mut shader, variant, operation);
    }
    shader
}

pub(super) fn define_entry_point(shader: &mut Shader, variant: &Variant, dialect: &Dialect) {
    // Only a body's loops and the retries of a swap can outlast a driver's patience.
    let retries = matches!(variant.program, Program::AtomicScatter(_, atomics) if !atomics.adds);
    let may_be_cut = shader.has_loops() || (dialect.software && retries);
    let check = if may_be_cut { "loop_ended(loops_still_run());" } else { "" };
    shader.line(format!("fn check_loops() {{ {check} }}"));
    include(shader, include_str!("entry.wgsl"));
}

/// Appends a fixed text without its comments, whose words the linker would take for names.
pub(super) fn include(shader: &mut Shader, text: &str) {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.for_each(|line| shader.line(line));
}

/// An expression for the number that [`super::pass::Pass::given`] passed, a raw `dtype`.
pub(super) fn given(dtype: DType) -> String {
    let words = GIVEN[..raw_words(dtype)].iter().map(|name| format!("args.{name}"));
    format!("{}({})", raw_type(dtype), list(words))
}

/// An expression that converts a raw element to `to`, and holds it.
pub(super) fn hold(shader: &mut Shader, raw: &str, from: DType, to: DType) -> String {
    let rounded = shader.cast(raw, from, to);
    shader.cast(&rounded, to, to.held())
}

/// Defines `{group}_coordinates`, which takes a row-major number apart.
fn define_coordinates(shader: &mut Shader, group: &str, rank: usize) {
    let mut steps = String::new();
    for axis in 1..rank {
        let [len, magic, shift] =
            ["len", "magic", "shift"].map(|part| shader.argument(format!("{group}{axis}_{part}")));
        let before = axis - 1;
        steps = format!(
            "    let upto{before} = divide_by(upto{axis}, {magic}, {shift});\n    \
             let at{axis} = upto{axis} - upto{before} * {len};\n{steps}"
        );
    }
    let all = list(["upto0".into()].into_iter().chain((1..rank).map(|axis| format!("at{axis}"))));
    shader.line(format!("fn {group}_coordinates(upto{}: u32) -> array<u32, {rank}> {{", rank - 1));
    shader.line(format!("{steps}    return array({all});\n}}"));
}

fn declare_member(shader: &mut Shader, variant: &Variant, slot: &Slot) {
    let (role, [outer, inner, extra]) = (slot.role, variant.ranks);
    let offset = shader.argument(format!("{role}_offset"));
    define_index(shader, role, "outer", &offset, 0..outer);
    define_index(shader, role, "inner", "0u", 0..inner);
    for axis in 0..extra {
        shader.argument(format!("{role}_extra{axis}"));
    }

    let (name, raw) = (format!("{role}_data"), raw_type(slot.dtype));
    if let (Role::Target, Program::AtomicScatter(_, atomics)) = (role, variant.program) {
        return shader.bind(name, atomics.word_type(slot.dtype), true);
    }
    let elements = Elements::bind(shader, name, slot.dtype, slot.writable);
    let load = elements.load("index");
    shader.line(format!("fn load_{role}(index: u32) -> {raw} {{ return {load}; }}"));
    if role.is_written() {
        let store = elements.store("index", "raw");
        shader.line(format!("fn store_{role}(index: u32, raw: {raw}) {{ {store} }}"));
    }
}

fn define_index(shader: &mut Shader, role: Role, group: &str, offset: &str, axes: Range<usize>) {
    let mut index = offset.to_owned();
    for axis in axes {
        index += &format!(" + at[{axis}] * {}", shader.argument(format!("{role}_{group}{axis}")));
    }
    shader.line(format!("fn {role}_{group}(number: u32) -> u32 {{"));
    shader.line(format!("    let at = {group}_coordinates(number);\n    return {index};\n}}"));
}

/// A unary loop ignores its `b`, a `u32`.
fn define_combine(shader: &mut Shader, variant: &Variant, operation: &Operation<'_>) {
    let selected = operation.selected;
    let inputs = selected.inputs.iter().map(|dtype| Input::Raw(dtype.held()));
    let held = selected.outputs[0].held();
    let (params, values) = declare_params(shader, selected, &variant.tables);
    shader.adapt("body", selected.code.fragment(), &Vec::from_iter(inputs.chain(params)), &[held]);

    let [a, b] = [0, 1].map(|at| selected.inputs.get(at).map_or("u32", |it| raw_type(it.held())));
    let operands = ["a", "b"].map(String::from).into_iter().take(selected.inputs.len());
    let arguments = list(operands.chain(values));
    shader.line(format!("alias Held = {};", raw_type(held)));
    shader.line(format!("fn combine(a: {a}, b: {b}) -> Held {{ return body({arguments}).m0; }}"));
}
