//! Assembles a shader from a sink's text, the fragments that it calls and the device's prelude.

pub(super) mod access;
mod dialect;
mod prelude;
pub(super) mod spirv;
pub(super) mod template;

use std::collections::BTreeSet;

use ufunc_kernel::link::Linker;

pub(crate) use dialect::{Arithmetic, Dialect};

/// The arguments that come before a sink's own. The dispatcher supplies them.
pub(super) const COMMON_ARGUMENTS: [&str; 3] = ["zero", "grid_width", "first_workgroup"];

/// A shader as a sink writes it.
///
/// Its text defines `fn run(workgroup: u32, local: u32)`, with `local` below `WORKGROUP_SIZE`. There
/// may be more workgroups than were asked for. It may call anything in the prelude, and read `zero`,
/// whose value no shader compiler can know. Workgroup memory is not zeroed, and indices are not
/// checked.
#[derive(Default)]
pub(crate) struct Shader {
    text: String,
    bindings: Vec<Binding>,
    arguments: Vec<String>,
    /// The functions that the text calls.
    pub linker: Linker,
}

struct Binding {
    name: String,
    element: &'static str,
    writable: bool,
}

/// A complete shader and what its pipeline needs.
pub(crate) struct Linked {
    pub wgsl: String,
    /// For each of the sink's bindings, whether it is writable.
    pub writable: Vec<bool>,
    /// The size of its arguments in bytes.
    pub argument_size: u32,
    /// Whether the arguments are immediates. Otherwise they are a uniform, bound last.
    pub immediate: bool,
    /// Whether it has loops that may not end, or that the driver may cut short.
    pub has_loops: bool,
    /// Whether it reports such loops or failed assertions, in a binding after the sink's.
    pub writes_status: bool,
    /// The words of its long constant arrays. If there are any, their binding comes next.
    pub constants: Vec<u32>,
    pub uses_f64: bool,
    pub uses_int64: bool,
}

impl Shader {
    /// Appends a line of WGSL at module scope.
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }

    /// Declares the next storage binding, an array of `element`.
    pub fn bind(&mut self, name: impl Into<String>, element: &'static str, writable: bool) {
        self.bindings.push(Binding { name: name.into(), element, writable });
    }

    /// Declares the next arguments, each a `u32` that the text reads as `args.{name}`.
    pub fn arguments(&mut self, names: Vec<String>) {
        self.arguments.extend(names);
    }

    /// Adds the declarations and the primitives that the text needs.
    pub fn link(&self, dialect: &Dialect) -> Linked {
        let mut names = BTreeSet::new();
        let mut primitives = String::new();
        let mut unread = vec![self.linker.text(), self.text.as_str()];
        while let Some(source) = unread.pop() {
            for name in prelude::words(source).filter(|name| names.insert(*name)) {
                if let Some(primitive) = prelude::find(name, dialect) {
                    primitives += primitive;
                    unread.push(primitive);
                }
            }
        }

        let argument_size = 4 * (COMMON_ARGUMENTS.len() + self.arguments.len()) as u32;
        let mut linked = Linked {
            wgsl: String::new(),
            writable: self.bindings.iter().map(|binding| binding.writable).collect(),
            argument_size,
            immediate: argument_size <= dialect.immediate_size,
            has_loops: names.contains("loop_ended"),
            writes_status: names.contains("loop_ended") || names.contains("assertion_failed"),
            constants: self.linker.constants().to_vec(),
            uses_f64: names.contains("f64"),
            uses_int64: names.contains("u64") || names.contains("i64"),
        };
        let header = self.header(&linked, dialect);
        let functions = self.linker.text();
        let functions = if dialect.software { &in_short_runs(functions) } else { functions };
        linked.wgsl =
            [&header, &primitives, "\n", functions, &self.text, &entry_point(dialect)].concat();
        linked
    }

    fn header(&self, linked: &Linked, dialect: &Dialect) -> String {
        let mut resources: Vec<String> = Vec::new();
        for Binding { name, element, writable } in &self.bindings {
            let access = if *writable { "read_write" } else { "read" };
            resources.push(format!("var<storage, {access}> {name}: array<{element}>;"));
        }
        if linked.writes_status {
            resources.push("var<storage, read_write> status: array<atomic<u32>, 2>;".into());
        }
        if !linked.constants.is_empty() {
            resources.push("var<storage, read> constant_words: array<u32>;".into());
        }

        let mut lines: Vec<String> = Vec::new();
        if linked.uses_f64 {
            lines.push("enable wgpu_f64;".into());
        }
        let arguments =
            COMMON_ARGUMENTS.into_iter().chain(self.arguments.iter().map(String::as_str));
        let members: String = arguments.map(|name| format!("    {name}: u32,\n")).collect();
        lines.push(format!("struct Arguments {{\n{members}}}"));
        if linked.immediate {
            lines.push("var<immediate> args: Arguments;".into());
        } else {
            resources.push("var<uniform> args: Arguments;".into());
        }
        for (index, resource) in resources.iter().enumerate() {
            lines.push(format!("@group(0) @binding({index}) {resource}"));
        }
        lines.push(format!("const WORKGROUP_SIZE = {}u;", dialect.workgroup_size));
        if linked.writes_status {
            lines.push("var<private> is_failed: bool;".into());
        }
        lines.push("var<private> zero: u32;\n\n".into());
        lines.join("\n")
    }
}

/// `functions` with a branch that does nothing after each run of statements. To inline a call, Mesa moves
/// all the straight-line code before it, which would take time in the square of a body's length.
fn in_short_runs(functions: &str) -> String {
    const MAX_RUN: usize = 64;
    let (mut text, mut run) = (String::new(), 0);
    for line in functions.split_inclusive('\n') {
        run = if line.starts_with("fn ") { 0 } else { run + 1 };
        if run > MAX_RUN && line.trim_start().starts_with("let ") {
            // An empty one would not reach the driver.
            text += "    if false { zero = 0u; }\n";
            run = 0;
        }
        text += line;
    }
    text
}

fn entry_point(dialect: &Dialect) -> String {
    // Where a branch depends on arguments alone, Mesa's software driver compiles the shader again with
    // their values, which would remove every barrier. The grid is one workgroup deep.
    let zero = if dialect.software { "id.z" } else { "args.zero" };
    format!(
        "@compute @workgroup_size(WORKGROUP_SIZE)
fn main(@builtin(workgroup_id) id: vec3<u32>, @builtin(local_invocation_index) local: u32) {{
    zero = {zero};
    run(args.first_workgroup + id.y * args.grid_width + id.x, local);
}}
"
    )
}
