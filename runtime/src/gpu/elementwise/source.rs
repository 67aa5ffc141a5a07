//! Writes the WGSL of a [`Variant`].
//!
//! This part declares the operands, and `apply`, which casts one lane's raw elements and calls the
//! loop. [`super::entry`] moves the lanes in and out.

use std::iter::zip;

use ufunc_kernel::table::Loop;

use super::variant::{Pattern, Slot, Variant};
use crate::DType;
use crate::gpu::shader::Shader;
use crate::gpu::shader::access::{Elements, Input, raw_type, raw_words, words_type};

/// An operand, as declared in the shader.
pub(super) enum Declared {
    /// An expression.
    Value(String),
    /// The position of the operand that it is.
    Alias(usize),
    Chunks,
    Elements(Elements),
}

pub(super) struct Writer<'a> {
    pub variant: &'a Variant,
    pub shader: Shader,
    pub operands: Vec<Declared>,
    pub inputs: usize,
    pub outputs: usize,
}

pub(super) fn write(variant: &Variant) -> Shader {
    let selected = variant.selected.0;
    let (inputs, outputs) = (selected.inputs.len(), selected.outputs.len());
    let mut writer =
        Writer { variant, shader: Shader::default(), operands: Vec::new(), inputs, outputs };
    writer.shader.argument("len");
    writer.coordinates();
    writer.operands = variant
        .operands
        .iter()
        .enumerate()
        .map(|(position, slot)| writer.declare(position, slot))
        .collect();
    writer.apply();
    writer.entry_point();
    writer.shader
}

/// Declares the arguments of a number, and returns an expression for its raw element.
pub(crate) fn declare_value(shader: &mut Shader, name: &str, dtype: DType) -> String {
    let words = list((0..raw_words(dtype)).map(|word| shader.argument(format!("{name}_{word}"))));
    format!("{}({words})", raw_type(dtype))
}

/// Declares a loop's parameters, given for each table whether its buffer is written. Returns them as
/// inputs of [`Shader::adapt`], and the arguments of the function that it defines.
pub(crate) fn declare_params(
    shader: &mut Shader,
    selected: &Loop,
    tables: &[Option<bool>],
) -> (Vec<Input>, Vec<String>) {
    let (mut inputs, mut values, mut bound) = (Vec::new(), Vec::new(), Vec::new());
    for (index, ((dtype, _), table)) in zip(selected.params, tables).enumerate() {
        if let Some(writable) = *table {
            inputs.push(Input::Table(index));
            bound.push((index, dtype.held(), writable));
        } else {
            inputs.push(Input::Raw(dtype.held()));
            values.push(declare_value(shader, &format!("param{index}"), dtype.held()));
        }
    }
    shader.bind_tables(bound);
    (inputs, values)
}

impl Writer<'_> {
    /// Defines `coordinates`, which takes a row-major index apart.
    fn coordinates(&mut self) {
        let rank = self.variant.rank;
        let mut steps = Vec::new();
        for axis in 1..rank {
            let [len, magic, shift] = ["len", "magic", "shift"]
                .map(|part| self.shader.argument(format!("axis{axis}_{part}")));
            let outer = axis - 1;
            steps.push(format!(
                "    let upto{outer} = divide_by(upto{axis}, {magic}, {shift});\n    \
                 let along{axis} = upto{axis} - upto{outer} * {len};\n"
            ));
        }
        let steps: String = steps.into_iter().rev().collect();
        let all =
            list(["upto0".into()].into_iter().chain((1..rank).map(|axis| format!("along{axis}"))));
        self.shader.line(format!("alias Coordinates = array<u32, {rank}>;"));
        self.shader.line(format!("fn coordinates(upto{}: u32) -> Coordinates {{", rank - 1));
        self.shader.line(format!("{steps}    return Coordinates({all});\n}}"));
    }

    /// Declares an operand's binding and arguments, and `index{position}`, which finds its elements.
    fn declare(&mut self, position: usize, slot: &Slot) -> Declared {
        let name = format!("operand{position}");
        match slot.pattern {
            Pattern::Value => {
                return Declared::Value(declare_value(&mut self.shader, &name, slot.dtype));
            }
            Pattern::Alias(output) => return Declared::Alias(output.into()),
            _ => {}
        }
        let mut index = self.shader.argument(format!("{name}_offset"));
        if slot.pattern != Pattern::Flat {
            for axis in 0..self.variant.rank {
                index += &format!(
                    " + at[{axis}] * {}",
                    self.shader.argument(format!("{name}_stride{axis}"))
                );
            }
            self.shader
                .line(format!("fn index{position}(at: Coordinates) -> u32 {{ return {index}; }}"));
        }
        if !slot.pattern.is_chunk() {
            return Declared::Elements(Elements::bind(
                &mut self.shader,
                name,
                slot.dtype,
                slot.writable,
            ));
        }
        self.shader.bind(name, words_type(self.chunk_words(position)), slot.writable);
        Declared::Chunks
    }

    /// Defines `apply`, from the raw inputs to the raw outputs, both as they are stored.
    fn apply(&mut self) {
        let (selected, shader) = (self.variant.selected.0, &mut self.shader);
        let (inputs, outputs) =
            self.variant.operands[..self.inputs + self.outputs].split_at(self.inputs);
        let mut body = "return Results(x0);".to_owned();
        if !self.variant.copies {
            let (mut kinds, mut arguments) = (Vec::new(), Vec::new());
            for (position, (slot, &dtype)) in zip(inputs, selected.inputs).enumerate() {
                let dtype = if slot.pattern == Pattern::Value { slot.dtype } else { dtype };
                kinds.push(Input::Raw(dtype));
                arguments.push(shader.cast(&format!("x{position}"), slot.dtype, dtype));
            }
            let (params, values) = declare_params(shader, selected, &self.variant.tables);
            shader.adapt(
                "body",
                selected.code.fragment(),
                &[kinds, params].concat(),
                selected.outputs,
            );
            let results = zip(selected.outputs, outputs).enumerate();
            let results = list(results.map(|(index, (&dtype, slot))| {
                shader.cast(&format!("y.m{index}"), dtype, slot.dtype)
            }));
            body = format!(
                "let y = body({});\n    return Results({results});",
                list([arguments, values].concat())
            );
        }
        let typed = |prefix, slots: &[Slot]| {
            list(
                slots
                    .iter()
                    .enumerate()
                    .map(|(index, slot)| format!("{prefix}{index}: {}", raw_type(slot.dtype))),
            )
        };
        shader.line(format!("struct Results {{ {} }}", typed("m", outputs)));
        shader.line(format!("fn apply({}) -> Results {{\n    {body}\n}}", typed("x", inputs)));
    }
}

pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
