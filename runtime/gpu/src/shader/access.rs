//! WGSL for the elements of any dtype.
//!
//! Sinks move *raw* elements, which are bits in a `u32`, a `vec2<u32>` or a `vec4<u32>`, so every device
//! can move every dtype. An element under 32 bits is zero-extended. Only [`Shader::decode`] turns them into the
//! values that functions take.

use std::collections::BTreeMap;

use ufunc_plan::{DType, Function};

use super::Shader;

/// What a binding is an array of. An operand can use any unit that comes before its own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Unit {
    Atomic,
    Word,
    Pair,
    Quad,
    /// Only for a scatter's target.
    WideAtomic,
}

impl Unit {
    /// The plain unit for `bytes` bytes, a power of two up to 16.
    #[inline]
    pub fn of(bytes: usize) -> Unit {
        match bytes {
            ..=4 => Unit::Word,
            8 => Unit::Pair,
            _ => Unit::Quad,
        }
    }

    pub fn type_name(self) -> &'static str {
        match self {
            Unit::Atomic => "atomic<u32>",
            Unit::Word => "u32",
            Unit::Pair => "vec2<u32>",
            Unit::Quad => "vec4<u32>",
            Unit::WideAtomic => "atomic<u64>",
        }
    }

    fn words(self) -> usize {
        match self {
            Unit::Atomic | Unit::Word => 1,
            Unit::Pair | Unit::WideAtomic => 2,
            Unit::Quad => 4,
        }
    }
}

/// The number of words in a raw element.
#[inline]
pub(crate) fn raw_words(dtype: DType) -> usize {
    dtype.size().div_ceil(4)
}

pub(crate) fn raw_type(dtype: DType) -> &'static str {
    Unit::of(dtype.size()).type_name()
}

pub(crate) fn list(items: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

/// The raw element in the arguments `{name}_0`, `{name}_1`….
pub(crate) fn number(name: &str, dtype: DType) -> String {
    format!(
        "{}({})",
        raw_type(dtype),
        list((0..raw_words(dtype)).map(|word| format!("args.{name}_{word}")))
    )
}

/// The components of `value`, which has `count` words.
fn words_of(value: &str, count: usize) -> Vec<String> {
    match count {
        1 => vec![value.to_owned()],
        _ => Vec::from_iter("xyzw".chars().take(count).map(|part| format!("{value}.{part}"))),
    }
}

/// The raw element that starts `shift` bits into `word`, for a dtype under 32 bits.
fn extract(dtype: DType, word: &str, shift: &str) -> String {
    format!("(({word} >> {shift}) & {:#x}u)", (1 << (8 * dtype.size())) - 1)
}

/// A binding, seen as elements of one dtype. Each `index` is an expression that counts those.
pub(crate) struct Elements {
    pub name: String,
    pub unit: Unit,
    pub dtype: DType,
}

impl Elements {
    /// An expression for the raw element at `index`.
    pub fn load(&self, index: &str) -> String {
        let units = list(self.units(index, 1).map(|unit| self.read(unit)));
        match self.dtype.size() {
            ..4 => extract(self.dtype, &units, &self.shift(index)),
            _ => format!("{}({units})", raw_type(self.dtype)),
        }
    }

    /// Statements that store a raw element, which no other invocation writes, at `index`.
    pub fn store(&self, index: &str, raw: &str) -> String {
        if self.dtype.size() >= 4 {
            return self.store_chunk(index, &[raw.to_owned()]);
        }
        // Flipping the bits that differ leaves the neighbours alone, whatever happens to them.
        let (word, old, shift) = (list(self.units(index, 1)), self.load(index), self.shift(index));
        format!("atomicXor(&{word}, ({old} ^ {raw}) << {shift});")
    }

    /// Statements that load `count` elements, which fill whole units, into variables that start with
    /// `name`; and an expression for each raw element.
    pub fn load_chunk(&self, index: &str, count: usize, name: &str) -> (String, Vec<String>) {
        let (mut statements, mut words) = (String::new(), Vec::new());
        for (part, unit) in self.units(index, count).enumerate() {
            statements += &format!("let {name}_{part} = {}; ", self.read(unit));
            words.extend(words_of(&format!("{name}_{part}"), self.unit.words()));
        }
        let element = |byte: usize| match self.dtype.size() {
            ..4 => extract(self.dtype, &words[byte / 4], &format!("{}u", byte % 4 * 8)),
            size => {
                format!("{}({})", raw_type(self.dtype), words[byte / 4..][..size / 4].join(", "))
            }
        };
        (statements, (0..count).map(|number| element(number * self.dtype.size())).collect())
    }

    /// Statements that store raw elements, which fill whole units.
    pub fn store_chunk(&self, index: &str, raws: &[String]) -> String {
        let size = self.dtype.size();
        let packed = |raws: &[String]| {
            let shifted =
                raws.iter().enumerate().map(|(at, raw)| format!("({raw} << {}u)", 8 * size * at));
            Vec::from_iter(shifted).join(" | ")
        };
        let words: Vec<String> = match size {
            ..4 => raws.chunks(4 / size).map(packed).collect(),
            _ => raws.iter().flat_map(|raw| words_of(raw, size / 4)).collect(),
        };
        let store = |(unit, words): (String, &[String])| match self.unit {
            Unit::Atomic => format!("atomicStore(&{unit}, {}); ", words[0]),
            _ => format!("{unit} = {}({}); ", self.unit.type_name(), words.join(", ")),
        };
        self.units(index, raws.len()).zip(words.chunks(self.unit.words())).map(store).collect()
    }

    /// The units that hold `count` elements from `index` on.
    fn units(&self, index: &str, count: usize) -> impl Iterator<Item = String> {
        let (size, unit) = (self.dtype.size(), 4 * self.unit.words());
        let first = match size < unit {
            true => format!("(({index}) >> {}u)", (unit / size).ilog2()),
            false => format!("({index}) * {}u", size / unit),
        };
        (0..(count * size).div_ceil(unit))
            .map(move |part| format!("{}[{first} + {part}u]", self.name))
    }

    fn read(&self, unit: String) -> String {
        if self.unit == Unit::Atomic { format!("atomicLoad(&{unit})") } else { unit }
    }

    /// The first bit of a small element in its word.
    fn shift(&self, index: &str) -> String {
        format!("((({index}) & {}u) * {}u)", 4 / self.dtype.size() - 1, 8 * self.dtype.size())
    }
}

/// A lookup table. Its offset and length, in elements, are the arguments `{name}_offset` and `{name}_len`.
pub(crate) struct Table {
    pub name: String,
    /// The real scalars that it consists of.
    pub scalars: Elements,
    pub is_complex: bool,
}

/// The dtype of each part of a complex dtype, and any other itself.
pub(crate) fn real_part(dtype: DType) -> DType {
    match dtype {
        DType::C64 => DType::F32,
        DType::C128 => DType::F64,
        real => real,
    }
}

impl Shader {
    /// An expression that converts a raw element between dtypes.
    pub fn cast(&mut self, raw: &str, from: DType, to: DType) -> String {
        if from == to {
            return raw.to_owned();
        }
        let name = format!("cast_{from}_to_{to}");
        if !self.text.contains(&format!("fn {name}(")) {
            let callee = Function::cast(from, to).link(&mut self.linker);
            let parts = if real_part(to) == to {
                vec!["y".into()]
            } else {
                vec!["y.m0".into(), "y.m1".into()]
            };
            self.line(format!("fn {name}(x: {}) -> {} {{", raw_type(from), raw_type(to)));
            self.line(format!("    let y = {callee}({});", list(self.decode(from, "x"))));
            self.line(format!("    return {};\n}}", self.encode(to, &parts)));
        }
        format!("{name}({raw})")
    }

    /// Defines the primitives that read `tables`. A function names a table by its position among them.
    pub fn define_tables(&mut self, tables: &[Table]) {
        let mut lengths = String::new();
        let mut readers = BTreeMap::<&str, String>::new();
        for (index, Table { name, scalars, is_complex }) in tables.iter().enumerate() {
            let (len, parts) = (format!("args.{name}_len"), 1 + usize::from(*is_complex));
            lengths += &format!("    if table == {index}u {{ return {len} * {parts}u; }}\n");

            let raw = scalars.load(&format!("args.{name}_offset * {parts}u + index"));
            let kind = table_type(scalars.dtype);
            let value = list(self.decode(scalars.dtype, &raw));
            let value = format!("{}({value})", self.spelled(kind));
            *readers.entry(kind).or_default() +=
                &format!("    if table == {index}u && {len} != 0u {{ return {value}; }}\n");
        }
        if !readers.is_empty() {
            self.line(format!("fn table_len(table: u32) -> u32 {{\n{lengths}    return 0u;\n}}"));
        }
        for (kind, cases) in readers {
            let ty = self.spelled(kind);
            self.line(format!("fn table_{kind}(table: u32, index: u32) -> {ty} {{"));
            self.line(format!("{cases}    return {ty}(zero);\n}}"));
        }
    }

    fn spelled(&self, scalar: &'static str) -> &'static str {
        let is_emulated = self.linker.emulates() && scalar.ends_with("64");
        if is_emulated { Unit::Pair.type_name() } else { scalar }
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

impl Shader {
    /// The one or two scalars that a function takes for a raw element.
    pub fn decode(&self, dtype: DType, raw: &str) -> Vec<String> {
        vec![match dtype {
            DType::Bool => format!("({raw} != 0u)"),
            DType::I8 => format!("(bitcast<i32>({raw} << 24u) >> 24u)"),
            DType::I16 => format!("(bitcast<i32>({raw} << 16u) >> 16u)"),
            DType::I32 => format!("bitcast<i32>({raw})"),
            DType::I64 | DType::U64 | DType::F64 if self.linker.emulates() => raw.to_owned(),
            DType::I64 => format!("bitcast<i64>(join_words({raw}))"),
            DType::U64 => format!("join_words({raw})"),
            DType::F16 => format!("widen_f16({raw})"),
            DType::BF16 => format!("widen_bf16({raw})"),
            DType::F32 => format!("bitcast<f32>({raw})"),
            DType::F64 => format!("bitcast<f64>(join_words({raw}))"),
            DType::C64 => {
                return ["x", "y"]
                    .map(|part| self.decode(DType::F32, &format!("{raw}.{part}")))
                    .concat();
            }
            DType::C128 => {
                return ["xy", "zw"]
                    .map(|part| self.decode(DType::F64, &format!("{raw}.{part}")))
                    .concat();
            }
            _ => raw.to_owned(),
        }]
    }

    /// The raw element for the one or two scalars that a function returned.
    pub fn encode(&self, dtype: DType, parts: &[String]) -> String {
        let value = &parts[0];
        match dtype {
            DType::Bool => format!("u32({value})"),
            DType::I8 => format!("(bitcast<u32>({value}) & 0xffu)"),
            DType::I16 => format!("(bitcast<u32>({value}) & 0xffffu)"),
            DType::I32 | DType::F32 => format!("bitcast<u32>({value})"),
            DType::I64 | DType::U64 | DType::F64 if self.linker.emulates() => value.clone(),
            DType::I64 | DType::F64 => format!("split_words(bitcast<u64>({value}))"),
            DType::U64 => format!("split_words({value})"),
            DType::F16 => format!("narrow_f16({value})"),
            DType::BF16 => format!("narrow_bf16({value})"),
            DType::C64 | DType::C128 => {
                let parts = parts.chunks(1).map(|part| self.encode(real_part(dtype), part));
                format!("{}({})", raw_type(dtype), list(parts))
            }
            _ => value.clone(),
        }
    }
}
