//! Random well-typed bodies.
//!
//! Each is written twice from one seed: for `ufunc!`, and as plain Rust over the `Rules` trait of the
//! test. So rustc is the independent evaluator.

mod items;
mod jumps;
mod loops;

use std::fmt::Write;

use fastrand::Rng;

/// Small programs hide fewer faults, and large ones try nesting and calls.
const PROGRAMS: u64 = 240;
const LARGE_PROGRAMS: u64 = 16;
/// Some programs are also run on cores, and in a reduction.
const WRAPPED_EVERY: u64 = 30;
const TYPES: [&str; 11] =
    ["bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64"];

type Type = &'static str;

pub fn source(seed: u64) -> String {
    let mut text = String::new();
    for number in 0..PROGRAMS {
        let [(ours, inputs, outputs), (reference, ..)] = [false, true].map(|is_reference| {
            let random = Rng::with_seed(seed * PROGRAMS + number);
            Generator { random, is_reference, ..Generator::default() }
                .program(number < LARGE_PROGRAMS)
        });
        let inputs = inputs.join(", ");
        let outputs = match number % WRAPPED_EVERY == WRAPPED_EVERY - 1 {
            true => format!(", ({})", outputs.join(", ")),
            false => String::new(),
        };
        let _ = writeln!(
            text,
            "program!(program{number}, ({inputs}), {{ {ours} }}, {{ {reference} }}{outputs});"
        );
    }
    text
}

fn is_float(ty: Type) -> bool {
    ty.starts_with('f')
}

#[derive(Clone)]
struct Local {
    /// An expression that reads it.
    place: String,
    ty: Type,
    is_mutable: bool,
    /// Zero unless it is an array.
    length: usize,
}

#[derive(Default)]
struct Generator {
    random: Rng,
    is_reference: bool,
    locals: Vec<Local>,
    names: usize,
    results: Vec<Type>,
    /// The argument and result type of each helper so far.
    helpers: Vec<[Type; 2]>,
    may_jump: bool,
    /// The jumps to labels that may stand here, such as `continue 'l3`.
    jumps: Vec<String>,
    /// The constants, and the parts of the parameter.
    globals: Vec<Local>,
}

impl Generator {
    fn program(mut self, is_large: bool) -> (String, Vec<Type>, Vec<Type>) {
        let mut text = self.items();
        let (helpers, depth) = if is_large { (2, 2) } else { (0, 0) };
        for number in 0..helpers {
            let [argument, result] = [self.any_type(), self.any_type()];
            text += &self.function(&format!("helper{number}"), &[argument], &[result], 1);
            self.helpers.push([argument, result]);
        }
        let [inputs, outputs] =
            [4, 3].map(|count| (0..count).map(|_| self.any_type()).collect::<Vec<_>>());
        text += if self.is_reference { "pub " } else { "#[types] pub " };
        (text + &self.function("compute", &inputs, &outputs, depth), inputs, outputs)
    }

    fn function(&mut self, name: &str, inputs: &[Type], results: &[Type], depth: u32) -> String {
        self.locals = self.globals.clone();
        self.results = results.to_vec();
        let mut arguments: Vec<String> =
            inputs.iter().map(|ty| format!("mut {}: {ty}", self.declare(ty, true, 0))).collect();
        let mut statements = String::new();
        if name == "compute" && !self.is_reference {
            arguments.push("#[param(default = SETTINGS)] settings: Settings".into());
        } else {
            statements += "let settings = SETTINGS;";
        }
        statements.extend((0..2 + 2 * depth).map(|_| self.statement(depth)));
        format!(
            "fn {name}({}) -> ({}) {{ {statements} {} }}\n",
            arguments.join(", "),
            results.join(", "),
            self.result()
        )
    }

    fn result(&mut self) -> String {
        let values: Vec<String> =
            self.results.clone().into_iter().map(|ty| self.expr(ty, 2)).collect();
        format!("({})", values.join(", "))
    }

    fn pick<T: Clone>(&mut self, all: &[T]) -> T {
        all[self.random.usize(..all.len())].clone()
    }

    fn any_type(&mut self) -> Type {
        self.pick(&TYPES)
    }

    fn integer_type(&mut self) -> Type {
        self.pick(&TYPES[1..9])
    }

    fn declare(&mut self, ty: Type, is_mutable: bool, length: usize) -> String {
        self.names += 1;
        let place = format!("v{}", self.names);
        self.locals.push(Local { place: place.clone(), ty, is_mutable, length });
        place
    }

    fn block(&mut self, depth: u32) -> String {
        let scope = self.locals.len();
        let mut text: String =
            (0..self.random.usize(1..4)).map(|_| self.statement(depth)).collect();
        text += &match self.random.u32(..10) {
            0 => format!("if {} {{ return {}; }}", self.expr("bool", 2), self.result()),
            1..=3 if self.may_jump => {
                format!("if {} {{ {}; }}", self.expr("bool", 2), self.pick(&["break", "continue"]))
            }
            4..=6 => self.labeled_jump(),
            _ => String::new(),
        };
        self.locals.truncate(scope);
        text
    }

    fn loop_body(&mut self, depth: u32) -> String {
        let outer = std::mem::replace(&mut self.may_jump, self.random.bool());
        let body = self.block(depth);
        self.may_jump = outer;
        body
    }

    fn statement(&mut self, depth: u32) -> String {
        let ty = self.any_type();
        match self.random.u32(..32) {
            0 | 1 => return self.struct_variable(ty),
            2 | 3 => return self.late_variable(ty),
            4 | 5 => return self.destructuring(),
            6 => return self.labeled_loops(),
            7 if depth > 0 => return self.labeled_statements(depth - 1),
            8 => return self.assertion(),
            9 => return self.shared_loop(depth.saturating_sub(1)),
            10 => return self.endless_loop(depth.saturating_sub(1)),
            _ => {}
        }
        match self.random.u32(..if depth == 0 { 7 } else { 12 }) {
            0 | 1 => {
                let (value, is_mutable) = (self.expr(ty, 3), self.random.bool());
                format!(
                    "let {} {} = {value};",
                    if is_mutable { "mut" } else { "" },
                    self.declare(ty, is_mutable, 0)
                )
            }
            2 => {
                let elements = [(); 3].map(|()| self.expr(ty, 1)).join(", ");
                format!("let mut {} = [{elements}];", self.declare(ty, true, 3))
            }
            3 => {
                let other = self.any_type();
                let value = format!("({}, {})", self.expr(ty, 2), self.expr(other, 2));
                let name = self.declare(ty, true, 0);
                self.locals.pop();
                let field = |(at, ty)| Local {
                    place: format!("{name}.{at}"),
                    ty,
                    is_mutable: true,
                    length: 0,
                };
                self.locals.extend([(0, ty), (1, other)].map(field));
                format!("let mut {name} = {value};")
            }
            4..=6 => self.assignment(),
            7..=9 => {
                let condition = self.expr("bool", 2);
                let is_rare = self.random.u32(..4) == 0 && !self.is_reference;
                let marker = if is_rare { "rare" } else { "" };
                format!(
                    "if {marker}({condition}) {{ {} }} else {{ {} }}",
                    self.block(depth - 1),
                    self.block(depth - 1)
                )
            }
            10 => self.for_loop(depth),
            _ => {
                let (condition, fuel) = (self.expr("bool", 2), self.declare("u8", false, 0));
                format!(
                    "let mut {fuel} = 5_u8; while {fuel} > 0 && ({condition}) {{ {fuel} -= 1; {} }}",
                    self.loop_body(depth - 1)
                )
            }
        }
    }

    fn for_loop(&mut self, depth: u32) -> String {
        let ty = self.integer_type();
        let end = match self.random.u32(..3) {
            0 => format!("({} & 7)", self.expr(ty, 1)),
            _ => self.random.u32(..5).to_string(),
        };
        let start =
            if ty.starts_with('i') { self.random.i32(-2..2) } else { self.random.i32(0..2) };
        let dots = self.pick(&["..", "..="]);
        let adaptors = self.pick(&["", "", ".rev()", ".step_by(2)", ".rev().step_by(3)"]);
        let text = format!(
            "for {} in ({start}_{ty}{dots}{end}){adaptors} {{ {} }}",
            self.declare(ty, false, 0),
            self.loop_body(depth - 1)
        );
        self.locals.pop();
        text
    }

    fn assignment(&mut self) -> String {
        let mutable: Vec<Local> =
            self.locals.iter().filter(|local| local.is_mutable).cloned().collect();
        let local = self.pick(&mutable);
        let (place, value) = (self.element(&local), self.expr(local.ty, 3));
        let (symbol, method) = if local.ty == "bool" {
            ("^", "xor")
        } else {
            self.pick(&[("+", "plus"), ("*", "times")])
        };
        match (self.random.bool(), self.is_reference) {
            (true, _) => format!("{place} = {value};"),
            (false, false) => format!("{place} {symbol}= {value};"),
            (false, true) => format!("{place} = {place}.{method}({value});"),
        }
    }

    fn element(&mut self, local: &Local) -> String {
        if local.length == 0 {
            return local.place.clone();
        }
        let index = match self.random.bool() {
            true => format!("{}_u8", self.random.u8(..4)),
            false => format!("({} & 3)", self.expr("u8", 0)),
        };
        let clamp =
            if self.is_reference { format!(".min({})", local.length - 1) } else { String::new() };
        format!("{}[({index} as usize){clamp}]", local.place)
    }

    fn literal(&mut self, ty: Type) -> String {
        match self.random.u32(..4) {
            _ if ty == "bool" => self.random.bool().to_string(),
            0 if is_float(ty) => format!(
                "{ty}::{}",
                self.pick(&["MAX", "MIN_POSITIVE", "INFINITY", "NAN", "EPSILON"])
            ),
            _ if is_float(ty) => format!(
                "({}_{ty})",
                self.pick(&["0.0", "-0.0", "1.0", "-1.0", "0.1", "2.5", "1e-40", "16777216.0"])
            ),
            0 => format!("{ty}::{}", self.pick(&["MIN", "MAX"])),
            _ if ty.starts_with('i') => format!("({}_{ty})", self.random.i32(-9..40)),
            _ => format!("{}_{ty}", self.random.i32(0..70)),
        }
    }

    fn leaf(&mut self, ty: Type) -> String {
        let local = self.pick(&self.locals.clone());
        let same: Vec<Local> = self
            .locals
            .iter()
            .filter(|local| local.ty == ty && local.length == 0)
            .cloned()
            .collect();
        match self.random.u32(..6) {
            0 => self.literal(ty),
            1..=3 if !same.is_empty() => self.pick(&same).place,
            _ => {
                let value = self.element(&local);
                convert(&value, local.ty, ty)
            }
        }
    }

    /// `a symbol b`, which the reference spells as a method.
    fn infix(&self, a: &str, (symbol, method): (&str, &str), b: &str) -> String {
        if self.is_reference { format!("{a}.{method}({b})") } else { format!("({a} {symbol} {b})") }
    }

    fn expr(&mut self, ty: Type, depth: u32) -> String {
        let Some(inner) = depth.checked_sub(1) else { return self.leaf(ty) };
        match self.random.u32(..17) {
            14 if inner < 2 => self.enum_match(ty, inner),
            15 if inner < 2 => self.alternatives(ty, inner),
            16 if inner < 2 => self.labeled_value(ty, inner),
            0 => self.leaf(ty),
            1 => format!(
                "(if {} {{ {} }} else {{ {} }})",
                self.expr("bool", inner),
                self.expr(ty, inner),
                self.expr(ty, inner)
            ),
            2 => {
                let (matched, guard) = (self.integer_type(), self.expr("bool", 0));
                let [a, b, c, d] = [(); 4].map(|()| self.expr(ty, inner / 2));
                format!(
                    "(match {} {{ 0 | 3 => {a}, 1..=40 if {guard} => {b}, 7.. => {c}, _ => {d} }})",
                    self.expr(matched, inner)
                )
            }
            3 => {
                let from = self.any_type();
                convert(&self.expr(from, inner), from, ty)
            }
            4 if !self.helpers.is_empty() => {
                let number = self.random.usize(..self.helpers.len());
                let [argument, result] = self.helpers[number];
                convert(&format!("helper{number}({})", self.expr(argument, inner)), result, ty)
            }
            _ if ty == "bool" => self.condition(inner),
            _ if is_float(ty) => self.float(ty, inner),
            _ => self.integer(ty, inner),
        }
    }

    fn condition(&mut self, depth: u32) -> String {
        let (ty, symbol) = match self.random.u32(..4) {
            0 => ("bool", self.pick(&["&&", "||", "&", "|", "^", "& !"])),
            _ => (self.any_type(), self.pick(&["<", "<=", ">", ">=", "==", "!="])),
        };
        format!("({} {symbol} {})", self.expr(ty, depth), self.expr(ty, depth))
    }

    fn float(&mut self, ty: Type, depth: u32) -> String {
        let a = self.expr(ty, depth);
        match self.random.u32(..8) {
            0 => format!(
                "{a}.{}()",
                self.pick(&[
                    "abs",
                    "sqrt",
                    "floor",
                    "ceil",
                    "trunc",
                    "round",
                    "round_ties_even",
                    "fract"
                ])
            ),
            1 => format!("{a}.mul_add({}, {})", self.expr(ty, depth), self.expr(ty, depth)),
            2 => format!("(-{a})"),
            _ => format!(
                "({a} {} {})",
                self.pick(&["+", "+", "-", "-", "*", "*", "/"]),
                self.expr(ty, depth)
            ),
        }
    }

    /// A method that gives two results, joined. Rust has most of them for unsigned types only.
    fn words(&mut self, a: &str, ty: Type) -> String {
        let (b, c, bit) = (self.leaf(ty), self.leaf(ty), self.leaf("bool"));
        let call = match self.random.u32(..if ty.starts_with('u') { 6 } else { 1 }) {
            0 => format!("overflowing_pow({b} as u32 & 15)"),
            1 => format!("carrying_add({b}, {bit})"),
            2 => format!("borrowing_sub({b}, {bit})"),
            3 => format!("carrying_mul({b}, {c})"),
            4 => format!("carrying_mul_add({b}, {c}, {b})"),
            _ if self.is_reference => format!("carrying_mul({b}, 0)"),
            _ => format!("widening_mul({b})"),
        };
        format!("({{ let (first, second) = {a}.{call}; first ^ second as {ty} }})")
    }

    fn integer(&mut self, ty: Type, depth: u32) -> String {
        const ARITHMETIC: [(&str, &str); 5] =
            [("+", "plus"), ("-", "minus"), ("*", "times"), ("/", "over"), ("%", "modulo")];
        let a = self.expr(ty, depth);
        match self.random.u32(..11) {
            10 => self.words(&a, ty),
            0 => format!(
                "({a}.{}() as {ty})",
                self.pick(&[
                    "count_ones",
                    "leading_zeros",
                    "trailing_zeros",
                    "swap_bytes",
                    "wrapping_neg"
                ])
            ),
            1 => format!(
                "{a}.{}({})",
                self.pick(&["min", "max", "saturating_add", "saturating_mul"]),
                self.expr(ty, depth)
            ),
            2 => format!("(!{a} {} {})", self.pick(&["&", "|", "^"]), self.expr(ty, depth)),
            3 | 4 => {
                let (operator, count_ty) =
                    (self.pick(&[("<<", "left"), (">>", "right")]), self.integer_type());
                let count = self.expr(count_ty, depth / 2);
                self.infix(&a, operator, &count)
            }
            _ => {
                let (operator, b) = (self.pick(&ARITHMETIC), self.expr(ty, depth));
                self.infix(&a, operator, &b)
            }
        }
    }
}

fn convert(value: &str, from: Type, to: Type) -> String {
    match (from, to) {
        _ if from == to => value.to_owned(),
        (_, "bool") => format!("({value} > 0_{from})"),
        ("bool", _) => format!("({value} as u8 as {to})"),
        _ => format!("({value} as {to})"),
    }
}
