//! Writes the WGSL of a [`Variant`].
//!
//! `main` loads the raw elements of every lane, passes each lane through `apply`, which casts and
//! calls the loop, and stores the results.

use std::iter::zip;

use ufunc_kernel::table::Loop;

use super::variant::{Pattern, Slot, Variant};
use crate::DType;
use crate::gpu::shader::Shader;
use crate::gpu::shader::access::{Elements, Input, extract, raw_type, raw_words, words_type};

/// An operand, as declared in the shader.
enum Declared {
    /// An expression.
    Value(String),
    /// The position of the operand that it is.
    Alias(usize),
    Chunks,
    Elements(Elements),
}

struct Writer<'a> {
    variant: &'a Variant,
    shader: Shader,
    operands: Vec<Declared>,
    inputs: usize,
    outputs: usize,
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
    writer.main();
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
            shader.adapt("body", selected.code.wgsl, &[kinds, params].concat(), selected.outputs);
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

    fn main(&mut self) {
        let lanes = self.variant.lanes;
        self.shader.line("@compute @workgroup_size(WORKGROUP_SIZE)");
        self.shader.line("fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) local: u32) {");
        self.statement(format!(
            "let first = (workgroup_number(group) * WORKGROUP_SIZE + local) * {lanes}u;"
        ));
        self.statement("if first >= args.len { return; }".into());
        self.locate_lanes();

        let mask = self.inputs + self.outputs;
        let mask = (mask < self.operands.len()).then(|| self.load(mask, "mask"));
        for lane in 0..lanes {
            let selected =
                mask.as_ref().map_or(String::new(), |mask| format!(" && {} != 0u", mask[lane]));
            self.statement(format!("let live{lane} = first + {lane}u < args.len{selected};"));
        }
        if mask.is_some() {
            self.statement(format!("if !({}) {{ return; }}", self.liveness(" || ")));
        }

        // Outputs may be inputs, so every load comes before the first store.
        let inputs: Vec<_> =
            (0..self.inputs).map(|position| self.load(position, &format!("x{position}"))).collect();
        for lane in 0..lanes {
            let call = format!("apply({})", list(inputs.iter().map(|input| input[lane].clone())));
            // A loop may never end on what a dead lane holds.
            self.statement(match self.shader.has_loops() {
                true => format!("var y{lane}: Results;\n    if live{lane} {{ y{lane} = {call}; }}"),
                false => format!("var y{lane} = {call};"),
            });
        }
        (0..self.outputs).for_each(|output| self.store(output));
        self.shader.line("}");
    }

    /// Defines the coordinates `at{lane}`. Lanes past the end repeat the last element.
    fn locate_lanes(&mut self) {
        let Variant { lanes, rank, straddles, .. } = *self.variant;
        self.statement("let at0 = coordinates(first);".into());
        for lane in 1..lanes {
            let at = if straddles || rank == 1 {
                format!("coordinates(min(first + {lane}u, args.len - 1u))")
            } else {
                format!(
                    "Coordinates({} + {lane}u)",
                    list((0..rank).map(|axis| format!("at0[{axis}]")))
                )
            };
            self.statement(format!("let at{lane} = {at};"));
        }
    }

    /// Loads an operand into variables that start with `name`, and returns each lane's raw element.
    fn load(&mut self, position: usize, name: &str) -> Vec<String> {
        let lanes = self.variant.lanes;
        let loads: Vec<String> = match &self.operands[position] {
            Declared::Value(value) => return vec![value.clone(); lanes],
            &Declared::Alias(output) => return self.load(output, name),
            Declared::Chunks => self.vectors(position),
            Declared::Elements(elements) => {
                let distinct = if self.variant.operands[position].pattern == Pattern::Repeated {
                    1
                } else {
                    lanes
                };
                (0..distinct)
                    .map(|lane| elements.load(&format!("index{position}(at{lane})")))
                    .collect()
            }
        };
        for (part, load) in loads.iter().enumerate() {
            self.statement(format!("let {name}_{part} = {load};"));
        }
        let lane = |lane| match self.operands[position] {
            Declared::Chunks => self.unpack(position, name, lane),
            _ => format!("{name}_{}", lane % loads.len()),
        };
        (0..lanes).map(lane).collect()
    }

    fn store(&mut self, output: usize) {
        let (position, lanes) = (self.inputs + output, self.variant.lanes);
        if let Declared::Elements(elements) = &self.operands[position] {
            for lane in 0..lanes {
                let store = elements
                    .store(&format!("index{position}(at{lane})"), &format!("y{lane}.m{output}"));
                self.shader.line(format!("    if live{lane} {{ {store} }}"));
            }
            return;
        }
        if lanes > 1 {
            // The chunk is this invocation's alone, so dead lanes can be written back as they were.
            self.statement(format!("if !({}) {{", self.liveness(" && ")));
            for (lane, old) in self.load(position, "old").iter().enumerate() {
                self.statement(format!(
                    "y{lane}.m{output} = select({old}, y{lane}.m{output}, live{lane});"
                ));
            }
            self.statement("}".into());
        }
        let (size, vectors) =
            (self.variant.operands[position].dtype.size(), self.vectors(position));
        let results: Vec<_> = (0..lanes).map(|lane| format!("y{lane}.m{output}")).collect();
        let pack = |word: &[String]| {
            let shifted = word
                .iter()
                .enumerate()
                .map(|(place, raw)| format!("({raw} << {}u)", 8 * size * place));
            if size >= 4 { word[0].clone() } else { shifted.collect::<Vec<_>>().join(" | ") }
        };
        let vector_type = words_type(self.chunk_words(position));
        for (vector, results) in zip(&vectors, results.chunks(lanes / vectors.len())) {
            self.statement(format!(
                "{vector} = {vector_type}({});",
                list(results.chunks((4 / size).max(1)).map(pack))
            ));
        }
    }

    fn chunk_words(&self, position: usize) -> usize {
        self.variant.lanes * self.variant.operands[position].dtype.size() / 4
    }

    /// The places of the vectors that make up this invocation's chunk of an operand.
    fn vectors(&self, position: usize) -> Vec<String> {
        let first = match self.variant.operands[position].pattern {
            Pattern::Flat => format!("(args.operand{position}_offset + first)"),
            _ => format!("index{position}(at0)"),
        };
        let count = self.chunk_words(position).div_ceil(4);
        let shift = (self.variant.lanes / count).ilog2();
        (0..count)
            .map(|part| format!("operand{position}[({first} >> {shift}u) + {part}u]"))
            .collect()
    }

    /// A lane's raw element, from the vectors of a chunk that was loaded as `name`.
    fn unpack(&self, position: usize, name: &str, lane: usize) -> String {
        let dtype = self.variant.operands[position].dtype;
        let (word, bit) = (lane * dtype.size() / 4, lane * dtype.size() % 4 * 8);
        let words = match self.chunk_words(position) {
            1 => format!("{name}_0"),
            _ => format!("{name}_{}.{}", word / 4, &"xyzw"[word % 4..][..raw_words(dtype)]),
        };
        if dtype.size() < 4 { extract(dtype, &words, &format!("{bit}u")) } else { words }
    }

    /// Whether the lanes are live, joined by `operator`.
    fn liveness(&self, operator: &str) -> String {
        (0..self.variant.lanes).map(|lane| format!("live{lane}")).collect::<Vec<_>>().join(operator)
    }

    fn statement(&mut self, statement: String) {
        self.shader.line(format!("    {statement}"));
    }
}

fn list(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
