//! IR as a WGSL fragment. `ufunc_kernel::table::Fragment` documents the format and the primitives.
//!
//! No name of the user's reaches the text: values are numbered, and the linker names functions.

mod arrays;
mod emulation;

use std::collections::{BTreeMap, BTreeSet};

use self::arrays::Arrays;
use self::emulation::WORDS;
use crate::flush::flushable;
use crate::{
    Constant, Function, Op, Operand, Scalar, Shape, Slot, Statement, ValueId, assertion_code,
};

/// The primitive that follows each loop.
pub const LOOP_ENDED: &str = "loop_ended";

/// The primitive that reports an assertion, and the one that tells whether it has been called.
const ASSERTION_FAILED: &str = "assertion_failed";
const HAS_FAILED: &str = "has_failed";

/// The WGSL types of something that a fragment calls.
#[derive(Clone, PartialEq)]
pub struct Prototype {
    pub arguments: Vec<String>,
    pub results: Vec<String>,
}

pub struct Fragment {
    pub source: String,
    /// By the callee's index. `source` names callee `n` as `$n + 1$`.
    pub callees: BTreeMap<usize, Prototype>,
    pub primitives: BTreeMap<String, Prototype>,
    /// The words of its long constant arrays.
    pub constants: Vec<u32>,
    pub uses_f64: bool,
    pub uses_int64: bool,
}

pub fn fragment(code: &Function) -> Fragment {
    write(code, false)
}

/// The same with no 64-bit type. The `soft_` primitives that it calls are not listed.
pub fn emulating_fragment(code: &Function) -> Fragment {
    write(code, true)
}

fn write(code: &Function, emulates: bool) -> Fragment {
    let mut writer = Writer {
        code,
        emulates,
        flushable: flushable(code),
        text: String::new(),
        depth: 1,
        arrays: Arrays::default(),
        callees: BTreeMap::new(),
        primitives: BTreeMap::new(),
        loops: Vec::new(),
        loop_count: 0,
    };
    writer.block(&code.body);
    if !matches!(code.body.last(), Some(Statement::Return(_))) {
        // Reached only after a failure, but naga wants every path to return.
        writer.statement(&Statement::Return(
            code.results.iter().copied().map(Operand::zero).collect(),
        ));
    }
    let prototype = Prototype {
        arguments: code.slots[..code.arguments].iter().map(|slot| writer.slot_type(slot)).collect(),
        results: code.results.iter().map(|slot| writer.slot_type(slot)).collect(),
    };
    let Writer { text, arrays, callees, primitives, .. } = writer;
    let source = format!("{}{}{text}}}\n", arrays.declarations, header("$0$", &prototype));
    // Literals end in `lf`, `li` or `lu`; no other word of a fragment has a digit before those.
    let mentions = |names: &[&str], suffixes: &[&str]| {
        let follows_digit = |(at, _): (usize, &str)| source.as_bytes()[at - 1].is_ascii_digit();
        names.iter().any(|name| source.contains(name))
            || suffixes.iter().any(|suffix| source.match_indices(suffix).any(follows_digit))
    };
    let (uses_f64, uses_int64) =
        (mentions(&["f64"], &["lf"]), mentions(&["i64", "u64"], &["li", "lu"]));
    let uses_int64 = uses_int64 || source.contains("bits_f64");
    Fragment { source, callees, primitives, constants: arrays.words, uses_f64, uses_int64 }
}

/// A function's opening line, after the struct of its results if it needs one.
pub fn header(name: &str, prototype: &Prototype) -> String {
    let listed = |prefix: &str, types: &[String]| {
        types
            .iter()
            .enumerate()
            .map(|(at, ty)| format!("{prefix}{at}: {ty}"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let arguments = listed("v", &prototype.arguments);
    match &prototype.results[..] {
        [] => format!("fn {name}({arguments}) {{\n"),
        [only] => format!("fn {name}({arguments}) -> {only} {{\n"),
        several => {
            format!(
                "struct {name}_out {{ {} }}\nfn {name}({arguments}) -> {name}_out {{\n",
                listed("m", several)
            )
        }
    }
}

/// WGSL has no integers below 32 bits.
fn register(scalar: Scalar) -> Scalar {
    match scalar {
        Scalar::I8 | Scalar::I16 => Scalar::I32,
        Scalar::U8 | Scalar::U16 => Scalar::U32,
        other => other,
    }
}

/// Saturates a register's value at the range of `ty`.
fn clamped(ty: Scalar, value: String) -> String {
    let [min, max] = <[i128; 2]>::from(ty.range()).map(|bound| integer(ty, bound));
    if register(ty) == ty { value } else { format!("clamp({value}, {min}, {max})") }
}

/// Wraps a register's value into the range of `ty`.
fn wrapped(ty: Scalar, value: String) -> String {
    let unused = register(ty).bits() - ty.bits();
    match unused {
        0 => value,
        _ if ty.is_signed() => format!("(({value}) << {unused}u) >> {unused}u"),
        _ => format!("({value}) & {}u", ty.range().1),
    }
}

fn integer(ty: Scalar, value: i128) -> String {
    let ty = register(ty);
    match ty {
        Scalar::Bool => (value != 0).to_string(),
        // The magnitude of the least value is no literal of its type.
        _ if value < 0 && value == ty.range().0 => format!("{ty}({} - 1)", value + 1),
        _ if value < 0 => format!("{ty}({value})"),
        Scalar::I32 => format!("{value}i"),
        Scalar::U32 => format!("{value}u"),
        Scalar::I64 => format!("{value}li"),
        _ => format!("{value}lu"),
    }
}

/// Rust's `as` between integers.
fn integer_cast(value: &str, from: Scalar, to: Scalar) -> String {
    let (source, target) = (register(from), register(to));
    let resized = if from.is_signed() { target.signed() } else { target.unsigned() };
    let value = if resized == source { value.to_owned() } else { format!("{resized}({value})") };
    wrapped(to, if resized == target { value } else { format!("bitcast<{target}>({value})") })
}

fn count_bits(op: Op, value: &str, ty: Scalar) -> String {
    let function = match op {
        Op::CountOnes => "countOneBits",
        Op::LeadingZeros => "countLeadingZeros",
        _ => "countTrailingZeros",
    };
    if ty == Scalar::U32 {
        return format!("{function}({value})");
    }
    // Vulkan counts only in 32 bits.
    let (low, high) = (format!("u32({value})"), format!("u32({value} >> 32u)"));
    let (first, second) = if op == Op::LeadingZeros { (high, low) } else { (low, high) };
    match op {
        Op::CountOnes => format!("{function}({first}) + {function}({second})"),
        _ => format!("select({function}({first}), 32u + {function}({second}), {first} == 0u)"),
    }
}

struct Writer<'a> {
    code: &'a Function,
    /// Whether 64-bit values are pairs of words.
    emulates: bool,
    flushable: BTreeSet<ValueId>,
    text: String,
    depth: usize,
    arrays: Arrays,
    callees: BTreeMap<usize, Prototype>,
    primitives: BTreeMap<String, Prototype>,
    /// The numbers of the open loops.
    loops: Vec<usize>,
    loop_count: usize,
}

impl Writer<'_> {
    fn slot_type(&self, slot: &Slot) -> String {
        let ty = register(slot.scalar);
        let name = if self.is_emulated(ty) { WORDS } else { ty.name() };
        match slot.shape {
            Shape::One => name.to_owned(),
            Shape::Array(length) => format!("array<{name}, {length}>"),
            Shape::Table => "u32".to_owned(),
        }
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend(["    "].repeat(self.depth).into_iter().chain([line.as_ref(), "\n"]));
    }

    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn indented(&mut self, opening: impl AsRef<str>, block: &[Statement]) {
        self.line(opening);
        self.depth += 1;
        self.block(block);
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        let line = match statement {
            Statement::Let(id, op, operands) => {
                format!("let v{id} = {};", self.operation(*id, *op, operands))
            }
            Statement::Variable(id, initial) => format!("var v{id} = {};", self.operand(initial)),
            Statement::Assign(id, new) => format!("v{id} = {};", self.operand(new)),
            Statement::Store { array, index, value } => {
                format!("v{array}[{}] = {};", self.operand(index), self.operand(value))
            }
            Statement::Call { results, callee, arguments } => {
                return self.call(results, *callee, arguments);
            }
            Statement::If { condition, then, otherwise, .. } => {
                let condition = self.operand(condition);
                self.indented(format!("if {condition} {{"), then);
                if !otherwise.is_empty() {
                    self.indented("} else {", otherwise);
                }
                "}".to_owned()
            }
            Statement::Loop(body) => {
                let number = self.loop_count;
                self.loop_count += 1;
                self.line(format!("var ended{number} = false;"));
                self.loops.push(number);
                // A thread goes on after an assertion has failed, and may reach a loop that it guards.
                let has_failed = self.primitive(HAS_FAILED.into(), &[], Scalar::Bool, &[]);
                self.line("loop {");
                self.indented(
                    format!("    if {has_failed} {{ ended{number} = true; break; }}"),
                    body,
                );
                self.loops.pop();
                self.line("}");
                let prototype = Prototype { arguments: vec!["bool".into()], results: Vec::new() };
                self.primitives.insert(LOOP_ENDED.into(), prototype);
                format!("{LOOP_ENDED}(ended{number});")
            }
            Statement::Break => format!("ended{} = true; break;", self.loops.last().unwrap_or(&0)),
            Statement::Fail(text) => {
                let prototype = Prototype { arguments: vec!["u32".into()], results: Vec::new() };
                self.primitives.insert(ASSERTION_FAILED.into(), prototype);
                format!("{ASSERTION_FAILED}({}u);", assertion_code(text))
            }
            Statement::Continue => "continue;".to_owned(),
            Statement::Return(results) => match results.len() {
                0 | 1 => format!("return {};", self.operands(results).join(", ")),
                _ => format!("return $0$_out({});", self.operands(results).join(", ")),
            },
        };
        self.line(line);
    }

    fn call(&mut self, results: &[usize], callee: usize, arguments: &[Operand]) {
        let slots = &self.code.slots;
        let prototype = Prototype {
            arguments: arguments.iter().map(|one| self.slot_type(&one.slot(slots))).collect(),
            results: results.iter().map(|&id| self.slot_type(&slots[id])).collect(),
        };
        self.callees.insert(callee, prototype);
        let number = callee + 1;
        let call = format!("${number}$({})", self.operands(arguments).join(", "));
        let Some(first) = results.first() else { return self.line(format!("{call};")) };
        if results.len() == 1 {
            return self.line(format!("let v{first} = {call};"));
        }
        self.line(format!("let r{first} = {call};"));
        for (member, id) in results.iter().enumerate() {
            self.line(format!("let v{id} = r{first}.m{member};"));
        }
    }

    fn primitive(
        &mut self,
        name: String,
        arguments: &[Scalar],
        result: Scalar,
        values: &[String],
    ) -> String {
        let call = format!("{name}({})", values.join(", "));
        let arguments = arguments.iter().map(|&ty| register(ty).to_string()).collect();
        self.primitives
            .insert(name, Prototype { arguments, results: vec![register(result).to_string()] });
        call
    }

    fn operands(&mut self, operands: &[Operand]) -> Vec<String> {
        operands.iter().map(|operand| self.operand(operand)).collect()
    }

    fn operand(&mut self, operand: &Operand) -> String {
        match operand {
            Operand::Value(id) => format!("v{id}"),
            Operand::Constant(constant) => self.constant(*constant),
            Operand::Array(all) => self.constant_array(all),
        }
    }

    fn constant(&mut self, constant: Constant) -> String {
        let (ty, value) = (constant.ty, constant.float());
        match ty {
            _ if self.is_emulated(ty) => emulation::constant(constant.bits),
            Scalar::F32 if (value as f32).is_normal() && value.abs() != 1.0 => {
                format!("{:e}f", value as f32)
            }
            Scalar::F64 if value.is_normal() && value.abs() != 1.0 => format!("{value:e}lf"),
            Scalar::F32 | Scalar::F64 => {
                let bits = integer(ty.unsigned(), constant.bits.into());
                self.primitive(format!("opaque_{ty}"), &[ty.unsigned()], ty, &[bits])
            }
            _ => integer(ty, constant.int()),
        }
    }

    fn operation(&mut self, id: ValueId, op: Op, operands: &[Operand]) -> String {
        let result = self.code.slots[id];
        if let (Op::Index, [Operand::Array(all), index]) = (op, operands) {
            return self.lookup(all, index);
        }
        let Slot { scalar: ty, shape } = operands[0].slot(&self.code.slots);
        let (values, to) = (self.operands(operands), result.scalar);
        if (self.is_emulated(ty) || self.is_emulated(to))
            && let Some(emulated) = Self::emulated(op, ty, to, &values)
        {
            return emulated;
        }
        let a = &values[0];
        match op {
            Op::Copy => a.clone(),
            Op::Select => format!("select({}, {}, {a})", values[2], values[1]),
            Op::Array => self.array(result, &values),
            Op::Len => self.primitive("table_len".into(), &[Scalar::U32], to, &values),
            Op::Index if shape == Shape::Table => {
                let stored = if ty == Scalar::Bool { Scalar::U32 } else { register(ty) };
                let element =
                    self.primitive(format!("table_{stored}"), &[Scalar::U32; 2], stored, &values);
                if ty == Scalar::Bool { format!("{element} != 0u") } else { element }
            }
            Op::Index => format!("{a}[{}]", values[1]),
            Op::FromBits => self.primitive(format!("from_bits_{to}"), &[ty], to, &values),
            Op::Convert(_) if register(ty) == Scalar::I32 && to.is_integer() && to.bits() == 64 => {
                let wide = self.primitive("i64_from_i32".into(), &[ty], Scalar::I64, &values);
                integer_cast(&wide, Scalar::I64, to)
            }
            Op::Convert(_) if ty.is_integer() && to.is_integer() => integer_cast(a, ty, to),
            Op::Convert(_) => {
                let name = format!("{}_from_{}", register(to), register(ty));
                clamped(to, self.primitive(name, &[ty], to, &values))
            }
            _ if ty.is_float() => self.float_operation(id, op, ty, &values),
            _ => self.integer_operation(op, ty, operands, &values),
        }
    }

    fn float_operation(&mut self, id: ValueId, op: Op, ty: Scalar, values: &[String]) -> String {
        if op == Op::IsNan {
            let bits = self.primitive(format!("bits_{ty}"), &[ty], ty.unsigned(), values);
            let infinity = Constant::from_float(ty, f64::INFINITY).bits.into();
            let [magnitude, infinity] =
                [ty.signed().range().1, infinity].map(|mask| integer(ty.unsigned(), mask));
            return format!("({bits} & {magnitude}) > {infinity}");
        }
        let name =
            if op == Op::ToBits { "bits".to_owned() } else { format!("{op:?}").to_lowercase() };
        let name = format!("{name}{}_{ty}", if self.flushable.contains(&id) { "_ftz" } else { "" });
        self.primitive(name, &vec![ty; values.len()], self.code.slots[id].scalar, values)
    }

    fn integer_operation(
        &mut self,
        op: Op,
        ty: Scalar,
        operands: &[Operand],
        values: &[String],
    ) -> String {
        use Scalar::U32;
        let a = &values[0];
        let infix = |symbol: &str| format!("{a} {symbol} {}", values[1]);
        let has_plain_divisor =
            ty.is_unsigned() && operands.last().and_then(Operand::constant).is_some();
        match op {
            Op::Add if ty.bits() == 64 => self.primitive(format!("add_{ty}"), &[ty; 2], ty, values),
            Op::Sub if ty.bits() == 64 => self.primitive(format!("sub_{ty}"), &[ty; 2], ty, values),
            Op::Add => wrapped(ty, infix("+")),
            Op::Sub => wrapped(ty, infix("-")),
            Op::Mul => wrapped(ty, infix("*")),
            Op::MulHigh => self.primitive("high_product".into(), &[ty; 2], ty, values),
            Op::Div if has_plain_divisor => infix("/"),
            Op::Rem if has_plain_divisor => infix("%"),
            Op::Div => {
                wrapped(ty, self.primitive(format!("div_{}", register(ty)), &[ty; 2], ty, values))
            }
            Op::Rem => self.primitive(format!("rem_{}", register(ty)), &[ty; 2], ty, values),
            Op::Not if ty == Scalar::Bool => format!("!{a}"),
            Op::Not => wrapped(ty, format!("~{a}")),
            Op::And => infix("&"),
            Op::Or => infix("|"),
            Op::Xor => infix(if ty == Scalar::Bool { "!=" } else { "^" }),
            Op::Shl if operands[1].constant().is_none_or(|count| count.bits == 8) => {
                let count = self.primitive("opaque_count".into(), &[U32], U32, &values[1..]);
                wrapped(ty, format!("{a} << {count}"))
            }
            Op::Shl => wrapped(ty, infix("<<")),
            Op::Shr => infix(">>"),
            Op::Eq => infix("=="),
            Op::Lt => infix("<"),
            Op::Le => infix("<="),
            _ => count_bits(op, a, ty),
        }
    }
}
