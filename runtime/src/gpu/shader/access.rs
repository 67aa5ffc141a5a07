//! WGSL for the elements of any dtype.
//!
//! Drivers move *raw* elements, which are bits in a `u32`, a `vec2<u32>` or a `vec4<u32>`, so every
//! device can move every dtype. An element under 32 bits is zero-extended. Only [`Shader::adapt`]
//! turns them into the values that fragments take.

use ufunc_kernel::table::Fragment;

use super::Shader;
use crate::DType;

/// The type that holds 1, 2 or 4 words.
pub(crate) fn words_type(words: usize) -> &'static str {
    match words {
        1 => "u32",
        2 => "vec2<u32>",
        _ => "vec4<u32>",
    }
}

/// The number of words in a raw element.
pub(crate) fn raw_words(dtype: DType) -> usize {
    dtype.size().div_ceil(4)
}

/// The type of a raw element.
pub(crate) fn raw_type(dtype: DType) -> &'static str {
    words_type(raw_words(dtype))
}

/// The raw element that starts `shift` bits into `word`, for a dtype under 32 bits.
pub(crate) fn extract(dtype: DType, word: &str, shift: &str) -> String {
    format!("(({word} >> {shift}) & {:#x}u)", (1 << (8 * dtype.size())) - 1)
}

/// A binding whose elements are read and written one at a time.
pub(crate) struct Elements {
    name: String,
    dtype: DType,
    /// Invocations share the words of small elements.
    atomic: bool,
}

impl Elements {
    /// Declares the next binding of `shader`.
    pub fn bind(
        shader: &mut Shader,
        name: impl Into<String>,
        dtype: DType,
        writable: bool,
    ) -> Elements {
        let (name, atomic) = (name.into(), writable && dtype.size() < 4);
        shader.bind(&name, if atomic { "atomic<u32>" } else { raw_type(dtype) }, writable);
        Elements { name, dtype, atomic }
    }

    /// An expression for the raw element at `index`.
    pub fn load(&self, index: &str) -> String {
        if self.dtype.size() >= 4 {
            return format!("{}[{index}]", self.name);
        }
        let (word, shift) = self.locate(index);
        extract(
            self.dtype,
            &if self.atomic { format!("atomicLoad(&{word})") } else { word },
            &shift,
        )
    }

    /// A statement that stores a raw element, which no other invocation writes, at `index`.
    pub fn store(&self, index: &str, raw: &str) -> String {
        if !self.atomic {
            return format!("{}[{index}] = {raw};", self.name);
        }
        // Flipping the bits that differ leaves the neighbours alone, whatever happens to them.
        let (word, shift) = self.locate(index);
        format!("atomicXor(&{word}, ({} ^ {raw}) << {shift});", self.load(index))
    }

    /// The word that holds a small element, and its first bit there.
    pub fn locate(&self, index: &str) -> (String, String) {
        let size = self.dtype.size();
        let word = format!("{}[({index}) >> {}u]", self.name, 3 - size);
        (word, format!("((({index}) & {}u) * {}u)", 4 / size - 1, 8 * size))
    }
}

/// What a fragment takes in one position.
#[derive(Clone, Copy)]
pub(crate) enum Input {
    /// A raw element.
    Raw(DType),
    /// The lookup table that is this parameter. It is not an argument of the adapted function.
    Table(usize),
}

impl Shader {
    /// Defines the function `name`, which is `fragment` on raw elements. It returns the struct
    /// `{name}_out`, with members `m0`, `m1`…. The dtypes need only agree with the fragment's once held.
    pub fn adapt(
        &mut self,
        name: &str,
        fragment: &'static Fragment,
        inputs: &[Input],
        outputs: &[DType],
    ) {
        let callee = self.import(fragment);
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for (position, input) in inputs.iter().enumerate() {
            match *input {
                Input::Raw(dtype) => {
                    parameters.push(format!("x{position}: {}", raw_type(dtype)));
                    arguments.push(decode(dtype, &format!("x{position}")));
                }
                Input::Table(index) => arguments.push(format!("{index}u")),
            }
        }
        let is_single = matches!(outputs, [dtype] if !matches!(dtype, DType::C64 | DType::C128));
        let mut scalars =
            (0..).map(|index| if is_single { "y".into() } else { format!("y.m{index}") });
        let results: Vec<_> = outputs.iter().map(|&dtype| encode(dtype, &mut scalars)).collect();
        let members = outputs
            .iter()
            .enumerate()
            .map(|(index, &dtype)| format!("m{index}: {}", raw_type(dtype)));

        self.line(format!("struct {name}_out {{ {} }}", members.collect::<Vec<_>>().join(", ")));
        self.line(format!("fn {name}({}) -> {name}_out {{", parameters.join(", ")));
        self.line(format!("    let y = {callee}({});", arguments.join(", ")));
        self.line(format!("    return {name}_out({});\n}}", results.join(", ")));
    }

    /// An expression that converts a raw element between dtypes.
    pub fn cast(&mut self, raw: &str, from: DType, to: DType) -> String {
        if from == to {
            return raw.to_owned();
        }
        let name = format!("cast_{from}_to_{to}");
        if !self.text.contains(&format!("fn {name}(")) {
            self.adapt(
                &name,
                crate::cast::between(from, to).code.fragment(),
                &[Input::Raw(from)],
                &[to],
            );
        }
        format!("{name}({raw}).m0")
    }

    /// Binds the lookup tables and defines the primitives that read them. Each is given as its index
    /// among the parameters, its held dtype, and whether the shader writes elsewhere in its buffer.
    /// Each takes two arguments: its offset and its length, in elements.
    pub fn bind_tables(&mut self, tables: impl IntoIterator<Item = (usize, DType, bool)>) {
        let mut lengths = String::new();
        let mut readers = std::collections::BTreeMap::<&str, String>::new();
        for (index, dtype, writable) in tables {
            let (scalar, per_element) = match dtype {
                DType::C64 => (DType::F32, 2),
                DType::C128 => (DType::F64, 2),
                real => (real, 1),
            };
            let elements = Elements::bind(self, format!("table{index}"), scalar, writable);
            let offset = self.argument(format!("table{index}_offset"));
            let len = self.argument(format!("table{index}_len"));
            lengths += &format!("    if table == {index}u {{ return {len} * {per_element}u; }}\n");

            let raw = elements.load(&format!("{offset} * {per_element}u + index"));
            let kind = table_type(scalar);
            let value = format!("{kind}({})", decode(scalar, &raw));
            *readers.entry(kind).or_default() +=
                &format!("    if table == {index}u && {len} != 0u {{ return {value}; }}\n");
        }
        if !readers.is_empty() {
            self.line(format!("fn table_len(table: u32) -> u32 {{\n{lengths}    return 0u;\n}}"));
        }
        for (kind, cases) in readers {
            self.line(format!("fn table_{kind}(table: u32, index: u32) -> {kind} {{"));
            self.line(format!("{cases}    return {kind}(zero);\n}}"));
        }
    }
}

fn table_type(scalar: DType) -> &'static str {
    match scalar {
        DType::I8 | DType::I16 | DType::I32 => "i32",
        DType::I64 => "i64",
        DType::U64 => "u64",
        DType::F32 => "f32",
        DType::F64 => "f64",
        _ => "u32",
    }
}

/// The scalars, between commas, that a fragment takes for a raw element.
fn decode(dtype: DType, raw: &str) -> String {
    match dtype {
        DType::Bool => format!("{raw} != 0u"),
        DType::I8 => format!("bitcast<i32>({raw} << 24u) >> 24u"),
        DType::I16 => format!("bitcast<i32>({raw} << 16u) >> 16u"),
        DType::I32 => format!("bitcast<i32>({raw})"),
        DType::I64 => format!("bitcast<i64>(join_words({raw}))"),
        DType::U64 => format!("join_words({raw})"),
        DType::F16 => format!("widen_f16({raw})"),
        DType::BF16 => format!("widen_bf16({raw})"),
        DType::F32 => format!("bitcast<f32>({raw})"),
        DType::F64 => format!("bitcast<f64>(join_words({raw}))"),
        DType::C64 => format!("bitcast<f32>({raw}.x), bitcast<f32>({raw}.y)"),
        DType::C128 => {
            [".xy", ".zw"].map(|part| decode(DType::F64, &format!("{raw}{part}"))).join(", ")
        }
        _ => raw.to_owned(),
    }
}

/// The raw element for a fragment's next one or two results.
fn encode(dtype: DType, scalars: &mut impl Iterator<Item = String>) -> String {
    let mut next = || scalars.next().unwrap_or_default();
    match dtype {
        DType::Bool => format!("u32({})", next()),
        DType::I8 => format!("bitcast<u32>({}) & 0xffu", next()),
        DType::I16 => format!("bitcast<u32>({}) & 0xffffu", next()),
        DType::I32 | DType::F32 => format!("bitcast<u32>({})", next()),
        DType::I64 | DType::F64 => format!("split_words(bitcast<u64>({}))", next()),
        DType::U64 => format!("split_words({})", next()),
        DType::F16 => format!("narrow_f16({})", next()),
        DType::BF16 => format!("narrow_bf16({})", next()),
        DType::C64 => {
            format!("vec2({}, {})", encode(DType::F32, scalars), encode(DType::F32, scalars))
        }
        DType::C128 => {
            format!("vec4({}, {})", encode(DType::F64, scalars), encode(DType::F64, scalars))
        }
        _ => next(),
    }
}
