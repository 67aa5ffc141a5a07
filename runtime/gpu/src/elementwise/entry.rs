//! The part of an elementwise shader that moves elements.
//!
//! In each round, `load` fetches the raw inputs of the lanes from `first` on, and `finish` passes them
//! through `apply` and stores the results.

use std::iter::zip;

use super::source::{Declared, Writer, list};
use super::variant::{Pattern, Variant};
use crate::gpu::shader::access::{extract, raw_type, raw_words, words_type};

impl Writer<'_> {
    pub(super) fn entry_point(&mut self) {
        self.define_load();
        self.define_finish();
        let Variant { lanes, rounds, .. } = *self.variant;
        self.shader.line("fn run(workgroup: u32, local: u32) {");
        self.statement(format!("let start = workgroup * WORKGROUP_SIZE * {rounds}u;"));
        self.statement(format!("let first0 = (start + local) * {lanes}u;"));
        self.statement("if first0 >= args.len { return; }".into());
        // A round past the end repeats the first, which stores the same results again.
        for round in 1..rounds {
            let next = format!("first0 + WORKGROUP_SIZE * {}u", round * lanes);
            self.statement(format!(
                "let first{round} = select({next}, first0, {next} >= args.len);"
            ));
        }
        // Outputs may be inputs, so every load comes before the first store.
        (0..rounds)
            .for_each(|round| self.statement(format!("let loaded{round} = load(first{round});")));
        (0..rounds)
            .for_each(|round| self.statement(format!("finish(first{round}, loaded{round});")));
        self.shader.line("}");
    }

    fn define_load(&mut self) {
        let Variant { lanes, ref operands, .. } = *self.variant;
        let member = |position: usize| {
            format!("x{position}: array<{}, {lanes}>", raw_type(operands[position].dtype))
        };
        self.shader.line(format!("struct Loaded {{ {} }}", list((0..self.inputs).map(member))));
        self.shader.line("fn load(first: u32) -> Loaded {");
        self.locate_lanes();
        let positions = 0..self.inputs;
        let load =
            |position| format!("array({})", list(self.load(position, &format!("x{position}"))));
        let inputs = list(positions.map(load));
        self.statement(format!("return Loaded({inputs});\n}}"));
    }

    fn define_finish(&mut self) {
        self.shader.line("fn finish(first: u32, loaded: Loaded) {");
        self.locate_lanes();
        let mask = self.mask().map(|position| self.load(position, "mask"));
        for lane in 0..self.variant.lanes {
            let selected =
                mask.as_ref().map_or(String::new(), |mask| format!(" && {} != 0u", mask[lane]));
            self.statement(format!("let live{lane} = first + {lane}u < args.len{selected};"));
        }
        if mask.is_some() {
            self.statement(format!("if !({}) {{ return; }}", self.liveness(" || ")));
        }
        for lane in 0..self.variant.lanes {
            let inputs =
                list((0..self.inputs).map(|position| format!("loaded.x{position}[{lane}]")));
            // A loop may never end on what a dead lane holds.
            if self.shader.has_loops() {
                self.statement(format!("var y{lane}: Results;"));
                self.statement(format!("if live{lane} {{ y{lane} = apply({inputs}); }}"));
            } else {
                self.statement(format!("var y{lane} = apply({inputs});"));
            }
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
            let last = format!("live{}", lanes - 1);
            let all = if self.mask().is_some() { self.liveness(" && ") } else { last };
            self.statement(format!("if !({all}) {{"));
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

    pub(super) fn chunk_words(&self, position: usize) -> usize {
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

    /// The mask's position among the operands.
    fn mask(&self) -> Option<usize> {
        Some(self.inputs + self.outputs).filter(|&position| position < self.operands.len())
    }

    /// Whether the lanes are live, joined by `operator`.
    fn liveness(&self, operator: &str) -> String {
        (0..self.variant.lanes).map(|lane| format!("live{lane}")).collect::<Vec<_>>().join(operator)
    }

    fn statement(&mut self, statement: String) {
        self.shader.line(format!("    {statement}"));
    }
}
