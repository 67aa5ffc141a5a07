//! Assertions, and the loops that the vectorised form treats apart.

use super::Generator;

impl Generator {
    /// Most rows meet one of its two conditions.
    pub(super) fn assertion(&mut self) -> String {
        self.names += 1;
        let text = format!("assertion {}", self.names);
        let (byte, other) = (self.expr("u8", 1), self.expr("bool", 1));
        let condition = format!("({byte} & 7) != {} || {other}", self.random.u8(..8));
        match self.is_reference {
            true => format!("super::check({condition}, {text:?});"),
            false => format!("assert!({condition}, {text:?});"),
        }
    }

    /// A loop whose count all elements share, though it is not known at compile time.
    pub(super) fn shared_loop(&mut self, depth: u32) -> String {
        let shared = self.pick(&self.globals.clone());
        let count = super::convert(&self.element(&shared), shared.ty, "u8");
        let counter = self.declare("u8", false, 0);
        let body = self.loop_body(depth);
        self.locals.pop();
        format!("for {counter} in 0..=({count} & 3) {{ {body} }}")
    }

    /// A loop that is left by an arm with work of its own.
    pub(super) fn endless_loop(&mut self, depth: u32) -> String {
        let (ty, fuel) = (self.any_type(), self.declare("u8", false, 0));
        let (scope, start) = (self.locals.len(), self.expr(ty, 1));
        let inner = self.declare(ty, true, 0);
        let (first, condition) = (self.assignment(), self.expr("bool", 1));
        let last = self.assignment();
        let exit = match self.random.u32(..3) {
            0 => format!("return {}", self.result()),
            _ => "break".into(),
        };
        let rest = if depth == 0 { self.assignment() } else { self.loop_body(depth) };
        self.locals.truncate(scope);
        format!(
            "let mut {fuel} = 4_u8; loop {{ {fuel} -= 1; let mut {inner} = {start}; {first} \
             if {fuel} == 0 || {condition} {{ {last} {exit}; }} {rest} }}"
        )
    }
}
