//! Constants, structs, enums, aliases, a grouped parameter, and the patterns that take them apart.

use super::{Generator, Local, Type};

const VARIANTS: [&str; 3] = ["Mode::Low", "Mode::Middle", "Mode::High"];

impl Generator {
    /// The items of a program. Every function has `settings`, which holds `SETTINGS`.
    pub(super) fn items(&mut self) -> String {
        let [a, b, c] = [(); 3].map(|()| self.any_type());
        let global = |(place, ty, length): (&str, Type, usize)| Local {
            place: place.into(),
            ty,
            is_mutable: false,
            length,
        };
        let places = [
            ("CONSTANT", a, 0),
            ("settings.rows[1].first", b, 0),
            ("settings.rows[0].second", c, 2),
            ("settings.rest.0", a, 0),
        ];
        self.globals = places.map(global).into();
        let mut row = || {
            format!(
                "Both {{ first: {}, second: [{}, {}] }}",
                self.literal(b),
                self.literal(c),
                self.literal(c)
            )
        };
        let rows = [row(), row()].join(", ");
        format!(
            "#[derive(Clone, Copy, PartialEq)] pub enum Mode {{ Low = -2, Middle, High = 7 }}
            #[derive(Clone, Copy)] pub struct Both<A, B> {{ first: A, second: B }}
            type Row = Both<{b}, [{c}; 2]>;
            #[derive(Clone, Copy)] pub struct Settings {{ rows: [Row; 2], rest: ({a}, Mode) }}
            const CONSTANT: {a} = {};
            const SETTINGS: Settings = Settings {{ rest: ({}, {}), rows: [{rows}] }};\n",
            self.literal(a),
            self.literal(a),
            self.pick(&VARIANTS),
        )
    }

    pub(super) fn struct_variable(&mut self, ty: Type) -> String {
        let other = self.any_type();
        let (first, second) = (self.expr(ty, 1), self.expr(other, 1));
        let value = match self.random.bool() {
            true => format!("Both {{ second: {second}, first: {first} }}"),
            false => format!(
                "Both {{ first: {first}, ..Both {{ first: {}, second: {second} }} }}",
                self.leaf(ty)
            ),
        };
        if self.random.bool() {
            return format!(
                "let Both {{ second: {}, .. }} = {value};",
                self.declare(other, false, 0)
            );
        }
        let name = self.declare(ty, true, 0);
        self.locals.pop();
        let field = |(field, ty)| Local {
            place: format!("{name}.{field}"),
            ty,
            is_mutable: true,
            length: 0,
        };
        self.locals.extend([("first", ty), ("second", other)].map(field));
        format!("let mut {name} = {value};")
    }

    pub(super) fn late_variable(&mut self, ty: Type) -> String {
        let (condition, a, b) = (self.expr("bool", 1), self.expr(ty, 1), self.expr(ty, 1));
        let name = self.declare(ty, false, 0);
        format!("let {name}; if {condition} {{ {name} = {a}; }} else {{ {name} = {b}; }}")
    }

    pub(super) fn destructuring(&mut self) -> String {
        let mutable: Vec<Local> =
            self.locals.iter().filter(|local| local.is_mutable).cloned().collect();
        let [(first, a), (second, b)] = [(); 2].map(|()| {
            let local = self.pick(&mutable);
            (self.element(&local), self.expr(local.ty, 1))
        });
        match self.random.u32(..3) {
            0 => format!("({first}, _, {second}) = ({a}, {a}, {b});"),
            1 => format!("([_, {first}], {second}) = ([{a}; 2], {b});"),
            _ => format!("Both {{ first: {first}, .. }} = Both {{ first: {a}, second: {b} }};"),
        }
    }

    pub(super) fn enum_match(&mut self, ty: Type, depth: u32) -> String {
        let (condition, variant) = (self.expr("bool", depth), self.pick(&VARIANTS));
        let mode = format!("(if {condition} {{ {variant} }} else {{ settings.rest.1 }})");
        match self.random.u32(..3) {
            0 => super::convert(&format!("({mode} as i8)"), "i8", ty),
            1 => super::convert(&format!("({mode} == {})", self.pick(&VARIANTS)), "bool", ty),
            _ => format!(
                "(match {mode} {{ Mode::Low | Mode::High => {}, Mode::Middle => {} }})",
                self.leaf(ty),
                self.leaf(ty)
            ),
        }
    }

    pub(super) fn alternatives(&mut self, ty: Type, depth: u32) -> String {
        let (tag, a, b, otherwise) =
            (self.expr("u8", 0), self.leaf(ty), self.leaf(ty), self.leaf(ty));
        let name = self.declare(ty, false, 0);
        let guard = if self.random.bool() {
            format!("if {name} > {}", self.leaf(ty))
        } else {
            String::new()
        };
        let value = self.expr(ty, depth);
        self.locals.pop();
        format!(
            "(match ({tag} & 3, {a}, {b}) {{ (0 | 1, {name}, _) | (1 | 2, _, {name}) {guard} => \
             if {tag} & 4 == 0 {{ {name} }} else {{ {value} }}, _ => {otherwise} }})"
        )
    }
}
