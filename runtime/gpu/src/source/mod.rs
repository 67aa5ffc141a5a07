//! Writes the shader for some stages.
//!
//! A stage's text is its sink's program, which defines `work(workgroup, local)`, after declarations that
//! depend on the pass. Values travel as structs of raw elements, `m0`, `m1`…, with core axes flattened.
//!
//! | Declaration | Meaning |
//! |---|---|
//! | `load_input(line, position)` | an `Input` for each lane from there on; it has the mask's element too |
//! | `store_output`, `store_prefix(line, position, values, live)` | stores the lanes whose bit in `live` is set |
//! | `load_start(line)`, `store_total(line, value)`… | the same for each role that has one element a line |
//! | `is_selected(input)` | whether the mask leaves the element in |
//! | `map(input)` | an `Output` in a store, and otherwise an `Element` |
//! | `combine(state, element)`, `combine_start(start, total)`, `finish(state)` | those of all accumulators |
//! | `shuffle_down`, `shuffle_up(state, distance)` | that of a later or an earlier invocation of the subgroup, if `SUBGROUP_SIZE` is not 0 |
//! | `HAS_START`, `HAS_CARRY`… | whether the pass has that role |
//! | `SKIPS` | whether the mask makes elements absent |
//! | `MAY_FAIL` | whether a function has loops or assertions, and so must see only live elements |

mod functions;
mod operands;
mod scatter;

pub(crate) use self::functions::{asserts, has_loops, may_fail};
use crate::bind::{Bindings, Pattern};
use crate::dispatch::Arguments;
use crate::pass::{Pass, Role};
use crate::shader::access::{Elements, Table, list, raw_type};
use crate::shader::template::{self, Names};
use crate::shader::{Dialect, Shader};
use crate::stage::{Program, Stage};
use ufunc_kernel::link::Linker;
use ufunc_plan::DType;

/// Writes one stage.
struct Writer<'a> {
    shader: &'a mut Shader,
    dialect: &'a Dialect,
    bindings: &'a Bindings,
    stage: &'a Stage<'a>,
    pass: &'a Pass<'a>,
    /// As [`Bindings::operands`], for this stage.
    accesses: &'a [(Pattern, u8)],
    /// The tables of this stage and those before it.
    tables: &'a mut Vec<Table>,
    /// What its names and arguments start with in the shader.
    prefix: String,
    names: Names<'static>,
    text: String,
}

pub(crate) fn write(
    stages: &[Stage<'_>],
    bindings: &Bindings,
    dialect: &Dialect,
    linker: Linker,
) -> Shader {
    let mut shader = Shader::default();
    shader.linker = linker;
    for (index, binding) in bindings.list.iter().enumerate() {
        shader.bind(format!("buffer{index}"), binding.unit.type_name(), binding.writable);
    }
    let mut arguments = Arguments::default();
    arguments.names = Some(Vec::new());
    bindings.pass_arguments(stages, &mut arguments);
    shader.arguments(arguments.names.unwrap_or_default());

    let (mut accesses, mut tables, mut calls) = (&bindings.operands[..], Vec::new(), Vec::new());
    for (number, stage) in stages.iter().enumerate() {
        let (pass, prefix) = (stage.pass, format!("s{number}_"));
        calls.push(format!("    {prefix}work(workgroup, local);\n"));
        let own;
        (own, accesses) = accesses.split_at(pass.operands.len());
        let (names, text, tables) = (Names::new(), String::new(), &mut tables);
        Writer {
            shader: &mut shader,
            dialect,
            bindings,
            stage,
            pass,
            accesses: own,
            tables,
            prefix,
            names,
            text,
        }
        .write();
    }
    shader.define_tables(&tables);

    // A driver that limits iterations counts a sink's loops together with a body's. Of a sink's own, only
    // the retries of a swap can reach that limit.
    let retries = dialect.software && stages[0].constant("ADDS") == Some(0);
    let has_own_loops = stages.len() > 1 || stages[0].program != Program::Store;
    let check = if retries || (has_own_loops && shader.linker.has_loops()) {
        "    check_loops();\n"
    } else {
        ""
    };
    shader.line(format!(
        "fn run(workgroup: u32, local: u32) {{\n{}{check}}}",
        calls.join("    storageBarrier();\n")
    ));
    shader
}

impl Writer<'_> {
    fn write(mut self) {
        self.define_constants();
        self.define_coordinates();
        self.define_functions();
        self.define_transfers();
        match self.stage.program {
            Program::Store => self.include(include_str!("../sink/store.wgsl")),
            Program::FoldAlone => self.include(concat!(
                include_str!("../sink/bounds.wgsl"),
                include_str!("../sink/fold.wgsl"),
                include_str!("../sink/fold_alone.wgsl")
            )),
            Program::FoldRelay => self.include(concat!(
                include_str!("../sink/bounds.wgsl"),
                include_str!("../sink/fold.wgsl"),
                include_str!("../sink/fold_relay.wgsl")
            )),
            Program::Tree => self.include(concat!(
                include_str!("../sink/bounds.wgsl"),
                include_str!("../sink/tree.wgsl")
            )),
            Program::CheckIndices | Program::OrderedScatter | Program::AtomicScatter => {
                self.write_scatter()
            }
        }
        self.shader.line(template::prefixed(&self.text, &self.prefix));
    }

    fn define_constants(&mut self) {
        use Role::{Bounds, Carry, Origin, Output, Prefix, Presence, Result, Start, Total};
        let pass = self.pass;
        let flags = [
            ("HAS_OUTPUT", Output),
            ("HAS_PREFIX", Prefix),
            ("HAS_RESULT", Result),
            ("HAS_TOTAL", Total),
            ("HAS_PRESENCE", Presence),
            ("HAS_START", Start),
            ("HAS_CARRY", Carry),
            ("HAS_BOUNDS", Bounds),
            ("HAS_ORIGIN", Origin),
        ];
        let flags = flags.map(|(name, role)| (name, pass.has(role).into()));
        let common = [
            ("LANES", self.stage.lanes.count),
            ("SKIPS", pass.skips().into()),
            ("SUBGROUP_SIZE", self.dialect.subgroup_size as usize),
        ];
        for &(name, value) in flags.iter().chain(&common).chain(&self.stage.constants) {
            self.define(name, value);
        }
    }

    fn define(&mut self, name: &'static str, value: usize) {
        self.names.insert(name, format!("{value}u"));
    }

    /// Appends a program, or part of one.
    fn include(&mut self, program: &str) {
        template::expand(program, &self.names, &mut self.text);
    }

    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    fn define_struct(&mut self, name: &str, dtypes: impl IntoIterator<Item = DType>) {
        let member = |(index, dtype)| format!("m{index}: {}", raw_type(dtype));
        let members = list(dtypes.into_iter().enumerate().map(member));
        // A struct must have a member.
        self.line(format!(
            "struct {name} {{ {} }}",
            if members.is_empty() { "unused: u32" } else { &members }
        ));
    }

    fn elements(&self, binding: u8, dtype: DType) -> Elements {
        Elements {
            name: format!("buffer{binding}"),
            unit: self.bindings.list[usize::from(binding)].unit,
            dtype,
        }
    }
}
