//! The functions that find operands' elements, and load and store them.

use ufunc_plan::DType;
use ufunc_plan::job::{Operand, Source};

use super::Writer;
use crate::bind::Pattern;
use crate::pass::{Role, core_len};
use crate::shader::access::{list, number};

impl<'a> Writer<'a> {
    /// Defines `coordinates(line, position)`, which takes the two row-major numbers apart, and for each
    /// operand `index{n}(at)`, which finds its element at those coordinates.
    pub(super) fn define_coordinates(&mut self) {
        let (outer, rank) = (self.pass.outer, self.pass.shape.len());
        self.line(format!("fn coordinates(line: u32, position: u32) -> array<u32, {rank}> {{"));
        for (whole, axes) in [("line", 0..outer), ("position", outer..rank)] {
            let mut rest = whole.to_owned();
            for axis in axes.clone().rev() {
                if axis == axes.start {
                    self.line(format!("    let at{axis} = {rest};"));
                } else {
                    let (name, quotient) = (format!("args.axis{axis}"), format!("before{axis}"));
                    self.line(format!(
                        "    let {quotient} = divide_by({rest}, {name}_magic, {name}_shift);"
                    ));
                    self.line(format!("    let at{axis} = {rest} - {quotient} * {name}_len;"));
                    rest = quotient;
                }
            }
        }
        self.line(format!(
            "    return array({});\n}}",
            list((0..rank).map(|axis| format!("at{axis}")))
        ));
        for (n, (_, operand)) in self.pass.operands.iter().enumerate() {
            if !matches!(operand.source, Source::Number(_)) && self.accesses[n].0 != Pattern::Flat {
                let terms =
                    (0..rank).map(|axis| format!(" + at[{axis}] * args.operand{n}_stride{axis}"));
                let sum = format!("args.operand{n}_offset{}", String::from_iter(terms));
                self.line(format!(
                    "fn index{n}(at: array<u32, {rank}>) -> u32 {{ return {sum}; }}"
                ));
            }
        }
    }

    /// Defines the `load_` and `store_` functions of all roles but a scatter's target.
    pub(super) fn define_transfers(&mut self) {
        use Role::*;
        self.define_lane_load();
        for (role, name, kind) in [(Output, "output", "Output"), (Prefix, "prefix", "State")] {
            if self.pass.has(role) {
                self.define_lane_store(role, name, kind);
            }
        }
        let per_line = [
            (Start, "start", "State"),
            (Carry, "carry", "State"),
            (Filler, "filler", "Element"),
            (Bounds, "bounds", "vec2<u32>"),
            (Origin, "origin", "u32"),
            (Index, "indices", "Indices"),
            (Axis, "axes", "Axes"),
            (Result, "result", "Output"),
            (Total, "total", "State"),
            (Presence, "presence", "u32"),
        ];
        for (role, name, kind) in per_line.into_iter().filter(|&(role, ..)| self.pass.has(role)) {
            let mut parts = Vec::new();
            for (member, (n, operand)) in self.numbered(&[role]).into_iter().enumerate() {
                let index = format!("index{n}(at)");
                parts.push(match role {
                    Presence => {
                        self.elements(self.accesses[n].1, operand.dtype).store(&index, "value")
                    }
                    Result | Total => self
                        .elements(self.accesses[n].1, operand.dtype)
                        .store(&index, &format!("value.m{member}")),
                    // A start may be an output, whose dtype need not be held.
                    _ => self.shader.cast(
                        &self.load(n, operand, &index),
                        operand.dtype,
                        operand.dtype.held(),
                    ),
                });
            }
            let (head, body) = match role.is_written() {
                true => (format!("store_{name}(line: u32, value: {kind})"), parts.concat()),
                false => (
                    format!("load_{name}(line: u32) -> {kind}"),
                    format!("return {kind}({});", list(parts)),
                ),
            };
            self.line(format!("fn {head} {{\n    let at = coordinates(line, 0u);\n    {body}\n}}"));
        }
    }

    /// The operands that have one of `roles`, in the order of those, each with its number in the pass.
    pub(super) fn numbered(&self, roles: &[Role]) -> Vec<(usize, &'a Operand)> {
        let all = self.pass.operands.iter().enumerate();
        let with = |&wanted: &Role| all.clone().filter(move |(_, (role, _))| *role == wanted);
        roles.iter().flat_map(with).map(|(n, (_, operand))| (n, operand)).collect()
    }

    /// The dtype of each scalar of those operands.
    pub(super) fn scalar_dtypes(&self, roles: &[Role]) -> Vec<DType> {
        self.numbered(roles)
            .iter()
            .flat_map(|(_, operand)| vec![operand.dtype; core_len(operand)])
            .collect()
    }

    fn define_lane_load(&mut self) {
        let (roles, count) = ([Role::Input, Role::Mask], self.stage.lanes.count);
        self.define_struct("Input", self.scalar_dtypes(&roles));
        self.line(format!("fn load_input(line: u32, position: u32) -> array<Input, {count}> {{"));
        self.locate_lanes();
        let mut lanes = vec![Vec::new(); count];
        for (n, operand) in self.numbered(&roles) {
            let scalars = self.load_lanes(n, operand, &format!("x{n}"));
            let elements = scalars.chunks(core_len(operand).max(1)).cycle();
            lanes
                .iter_mut()
                .zip(elements)
                .for_each(|(lane, element)| lane.extend_from_slice(element));
        }
        let inputs = list(lanes.into_iter().map(|lane| format!("Input({})", list(lane))));
        self.line(format!("    return array({inputs});\n}}"));
    }

    fn define_lane_store(&mut self, role: Role, name: &str, kind: &str) {
        let count = self.stage.lanes.count;
        self.line(format!(
            "fn store_{name}(line: u32, position: u32, given: array<{kind}, {count}>, live: u32) {{"
        ));
        self.locate_lanes();
        self.line("    var values = given;");
        let mut first_member = 0;
        for (n, operand) in self.numbered(&[role]) {
            let (len, elements) =
                (core_len(operand), self.elements(self.accesses[n].1, operand.dtype));
            let value =
                |scalar| format!("values[{}].m{}", scalar / len, first_member + scalar % len);
            let values = Vec::from_iter((0..count * len).map(value));
            let is_live = |scalar: usize| format!("(live & {}u) != 0u", 1 << (scalar / len));
            if let Some(index) = self.chunk_index(n, operand) {
                if count > 1 {
                    // The chunk is this invocation's alone, so dead lanes can be written back as they were.
                    self.line(format!("    if live != {}u {{", (1 << count) - 1));
                    for (scalar, old) in self.load_lanes(n, operand, "old").iter().enumerate() {
                        self.line(format!(
                            "    {0} = select({old}, {0}, {1});",
                            values[scalar],
                            is_live(scalar)
                        ));
                    }
                    self.line("    }");
                }
                self.line(format!("    {}", elements.store_chunk(&index, &values)));
            } else {
                for (scalar, index) in self.scalar_indices(n, operand, count).iter().enumerate() {
                    self.line(format!(
                        "    if {} {{ {} }}",
                        is_live(scalar),
                        elements.store(index, &values[scalar])
                    ));
                }
            }
            first_member += len;
        }
        self.line("}");
    }

    /// Declares the coordinates `at0`, and those of the other lanes if they are ragged. Dead lanes repeat
    /// the last element.
    fn locate_lanes(&mut self) {
        self.line("    let at0 = coordinates(line, position);");
        for lane in (1..self.stage.lanes.count).filter(|_| self.stage.lanes.are_ragged) {
            self.line(format!("    let at{lane} = coordinates(line, min(position + {lane}u, args.positions - 1u));"));
        }
    }

    /// Loads an operand into variables that start with `name`, and returns the raw scalars of each lane,
    /// or of one if all are the same.
    fn load_lanes(&mut self, n: usize, operand: &Operand, name: &str) -> Vec<String> {
        let (count, (pattern, binding)) = (self.stage.lanes.count, self.accesses[n]);
        if let Some(index) = self.chunk_index(n, operand) {
            let elements = self.elements(binding, operand.dtype);
            let (statements, scalars) =
                elements.load_chunk(&index, count * core_len(operand), name);
            self.line(format!("    {statements}"));
            return scalars;
        }
        let indices =
            self.scalar_indices(n, operand, if pattern == Pattern::Repeated { 1 } else { count });
        for (scalar, index) in indices.iter().enumerate() {
            self.line(format!("    let {name}_{scalar} = {};", self.load(n, operand, index)));
        }
        (0..indices.len()).map(|scalar| format!("{name}_{scalar}")).collect()
    }

    /// Where the chunk of an operand starts, if it moves in chunks.
    fn chunk_index(&self, n: usize, operand: &Operand) -> Option<String> {
        match self.accesses[n].0 {
            Pattern::Flat => {
                Some(format!("args.operand{n}_offset + position * {}u", core_len(operand)))
            }
            Pattern::Row => Some(format!("index{n}(at0)")),
            Pattern::Repeated | Pattern::Strided => None,
        }
    }

    /// The index of each scalar of the first `count` lanes.
    fn scalar_indices(&self, n: usize, operand: &Operand, count: usize) -> Vec<String> {
        let step = |index: &str, steps: usize, axis: usize| match steps {
            0 => index.to_owned(),
            _ => format!("{index} + {steps}u * args.operand{n}_stride{axis}"),
        };
        let lane = |lane| match self.stage.lanes.are_ragged {
            true => format!("index{n}(at{lane})"),
            false => step(&format!("index{n}(at0)"), lane, self.stage.lanes.axis),
        };
        let mut indices = Vec::from_iter((0..count).map(lane));
        for (&(len, _), axis) in operand.core.iter().zip(self.pass.shape.len()..) {
            indices = indices
                .iter()
                .flat_map(|index| (0..len).map(move |at| step(index, at, axis)))
                .collect();
        }
        indices
    }

    /// An expression for the raw scalar of an operand at `index`.
    fn load(&self, n: usize, operand: &Operand, index: &str) -> String {
        let first = number(&format!("operand{n}"), operand.dtype);
        match operand.source {
            Source::Memory(_) => self.elements(self.accesses[n].1, operand.dtype).load(index),
            Source::Number(_) => first,
            Source::Counter(_) if operand.dtype.size() == 8 => {
                format!("add_to_words({first}, {index})")
            }
            Source::Counter(_) => format!("({first} + {index})"),
        }
    }
}
