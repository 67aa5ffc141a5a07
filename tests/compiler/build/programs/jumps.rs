//! Labelled loops and blocks.

use super::{Generator, Type};

impl Generator {
    fn label(&mut self) -> String {
        self.names += 1;
        format!("'l{}", self.names)
    }

    /// A conditional jump to one of the labels around, if there is any.
    pub(super) fn labeled_jump(&mut self) -> String {
        if self.jumps.is_empty() {
            return String::new();
        }
        format!("if {} {{ {}; }}", self.expr("bool", 1), self.pick(&self.jumps.clone()))
    }

    pub(super) fn labeled_value(&mut self, ty: Type, depth: u32) -> String {
        let (label, condition) = (self.label(), self.expr("bool", depth));
        format!(
            "({label}: {{ if {condition} {{ break {label} ({}); }} {} }})",
            self.leaf(ty),
            self.expr(ty, depth)
        )
    }

    pub(super) fn labeled_statements(&mut self, depth: u32) -> String {
        // Inside a labelled block, every jump needs a label.
        let (label, outer) = (self.label(), std::mem::take(&mut self.may_jump));
        self.jumps.push(format!("break {label}"));
        let parts = [self.block(depth), self.labeled_jump(), self.assignment()];
        self.jumps.pop();
        self.may_jump = outer;
        format!("{label}: {{ {} }}", parts.join(" "))
    }

    pub(super) fn labeled_loops(&mut self) -> String {
        let (label, scope, jumps) = (self.label(), self.locals.len(), self.jumps.len());
        let [outer, inner] = [(); 2].map(|()| self.declare("u8", false, 0));
        self.jumps.extend(["break", "continue"].map(|jump| format!("{jump} {label}")));
        let body = [self.labeled_jump(), self.assignment(), self.labeled_jump()].join(" ");
        self.locals.pop();
        let after = self.assignment();
        self.locals.truncate(scope);
        self.jumps.truncate(jumps);
        format!(
            "{label}: for {outer} in 0..3_u8 {{ for {inner} in 0..=({outer}) {{ {body} }} {after} }}"
        )
    }
}
