//! Joins WGSL fragments into the text of one shader.

use std::collections::HashMap;

use ufunc_ir::{Function, Statement, decode, digest, encode, rolled, wgsl};

use crate::table::Fragment;

/// The functions that a shader calls, each written once and after its callees.
#[derive(Default)]
pub struct Linker {
    text: String,
    /// The name of each function, by its [`Fragment::id`].
    names: HashMap<u128, String>,
    /// How deep the branches of each go, with its callees inlined.
    depths: HashMap<u128, usize>,
    constants: Vec<u32>,
    has_loops: bool,
    emulates: bool,
    rolls: bool,
}

impl Linker {
    /// One that writes each function anew from its IR, with every 64-bit value as a `vec2<u32>`. If it
    /// `rolls` them too, they are [shorter](ufunc_ir::rolled) and slower.
    pub fn emulating(rolls: bool) -> Linker {
        Linker { emulates: true, rolls, ..Linker::default() }
    }

    /// Whether it is [`Linker::emulating`].
    pub fn emulates(&self) -> bool {
        self.emulates
    }

    /// Adds `fragment` and all that it calls, and returns the name of its function.
    pub fn import(&mut self, fragment: &'static Fragment) -> String {
        let Fragment { id, name, source, callees, primitives, constants, .. } = *fragment;
        if let Some(known) = self.names.get(&id) {
            return known.clone();
        }
        self.has_loops |= primitives.contains(&wgsl::LOOP_ENDED);
        let function = (!fragment.ir.is_empty()).then(|| decode(fragment.ir));
        let name = match function.as_ref().filter(|_| self.emulates) {
            Some(function) => self.write(id, name, function, callees),
            None => self.append(id, name, source, constants, callees),
        };
        if let Some(function) = function {
            self.depths.insert(id, self.depth(&function.body, callees).0);
        }
        name
    }

    /// As [`Linker::import`], for a function that was made at run time. Its calls index `callees`.
    pub fn define(&mut self, function: &Function, callees: &[&'static Fragment]) -> String {
        let id = Fragment::id_calling(digest(&encode(function)), callees);
        if let Some(known) = self.names.get(&id) {
            return known.clone();
        }
        let name = self.write(id, "composed", function, callees);
        self.depths.insert(id, self.depth(&function.body, callees).0);
        name
    }

    /// The declarations so far. They call primitives, which the device's prelude defines.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The long constant arrays so far, which the text reads through the primitive `constant_word`.
    pub fn constants(&self) -> &[u32] {
        &self.constants
    }

    /// Whether any function so far contains a loop.
    pub fn has_loops(&self) -> bool {
        self.has_loops
    }

    /// The deepest that any function so far nests branches, with its callees inlined.
    pub fn nesting(&self) -> usize {
        self.depths.values().copied().max().unwrap_or(0)
    }

    /// The nesting of `block`, and whether it can return. Drivers put what follows an early return in a
    /// branch of its own.
    fn depth(&self, block: &[Statement], callees: &[&Fragment]) -> (usize, bool) {
        let (mut deepest, mut exits) = (0, 0);
        for statement in block {
            let (own, returns) = match statement {
                Statement::If { then, otherwise, .. } => {
                    let [a, b] = [then, otherwise].map(|branch| self.depth(branch, callees));
                    (1 + a.0.max(b.0), a.1 || b.1)
                }
                Statement::Loop(body) => self.depth(body, callees),
                Statement::Call { callee, .. } => {
                    (self.depths.get(&callees[*callee].id).copied().unwrap_or(0), false)
                }
                other => (0, matches!(other, Statement::Return(_))),
            };
            deepest = deepest.max(exits + own);
            exits += usize::from(returns);
        }
        (deepest, exits > 0)
    }

    fn write(
        &mut self,
        id: u128,
        label: &str,
        function: &Function,
        callees: &[&'static Fragment],
    ) -> String {
        let lookup = |callee: &&'static Fragment| {
            (!callee.ir.is_empty()).then(|| (decode(callee.ir), callee.callees.to_vec()))
        };
        let short = self.rolls.then(|| rolled(function, callees, &lookup));
        let (function, callees) = short.as_ref().map_or((function, callees), |it| (&it.0, &it.1));
        let write = if self.emulates { wgsl::emulating_fragment } else { wgsl::fragment };
        let written = write(function);
        self.has_loops |= written.primitives.contains_key(wgsl::LOOP_ENDED);
        self.append(id, label, &written.source, &written.constants, callees)
    }

    fn append(
        &mut self,
        id: u128,
        label: &str,
        source: &str,
        constants: &[u32],
        callees: &[&'static Fragment],
    ) -> String {
        let name = format!("fn{}_{label}", self.names.len());
        self.names.insert(id, name.clone());
        if !constants.is_empty() {
            self.text += &format!("const {name}_constants = {}u;\n", self.constants.len());
            self.constants.extend_from_slice(constants);
        }
        let mut names = vec![name];
        names.extend(callees.iter().map(|callee| self.import(callee)));
        // Placeholders are the odd pieces between dollar signs.
        for (position, piece) in source.split('$').enumerate() {
            let placeholder = piece.parse().ok().filter(|_| position % 2 == 1);
            self.text +=
                placeholder.and_then(|index: usize| names.get(index)).map_or(piece, |name| name);
        }
        self.text.push('\n');
        names.swap_remove(0)
    }
}
