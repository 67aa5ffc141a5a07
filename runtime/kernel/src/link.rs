//! Joins WGSL fragments into the text of one shader.

use std::collections::HashMap;

use ufunc_ir::{Function, digest, encode, wgsl};

use crate::table::Fragment;

/// The functions that a shader calls, each written once and after its callees.
#[derive(Default)]
pub struct Linker {
    text: String,
    /// The name of each function, by its [`Fragment::id`].
    names: HashMap<u128, String>,
    constants: Vec<u32>,
    has_loops: bool,
}

impl Linker {
    /// Adds `fragment` and all that it calls, and returns the name of its function.
    pub fn import(&mut self, fragment: &'static Fragment) -> String {
        let Fragment { id, name, source, callees, primitives, constants, .. } = *fragment;
        if let Some(known) = self.names.get(&id) {
            return known.clone();
        }
        self.has_loops |= primitives.contains(&wgsl::LOOP_ENDED);
        self.append(id, name, source, constants, callees)
    }

    /// As [`Linker::import`], for a function that was made at run time. Its calls index `callees`.
    pub fn define(&mut self, function: &Function, callees: &[&'static Fragment]) -> String {
        let id = Fragment::id_calling(digest(&encode(function)), callees);
        if let Some(known) = self.names.get(&id) {
            return known.clone();
        }
        let written = wgsl::fragment(function);
        self.has_loops |= written.primitives.contains_key(wgsl::LOOP_ENDED);
        self.append(id, "composed", &written.source, &written.constants, callees)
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
