//! docs/catalog.md is written from the catalog itself.

use std::path::Path;

use ufuncs::{CATALOG, DType, Entry, Signature};

const INTRODUCTION: &str = "\
# The catalog

<!-- Generated: UFUNC_WRITE_DOCS=1 cargo test -p ufunc-tests --test conformance catalog_page -->

Each heading is a Cargo feature of `ufuncs`. All are on by default, and `catalog` names them together.
`ufuncs::CATALOG` lists the enabled functions at run time. `astype`, which converts between any two
dtypes, is always there. [For NumPy users](numpy.md) lists what differs from NumPy.

Loops are in search order. A dtype alone is a loop whose inputs and outputs all have it, and
`T → bool` is a loop for each listed `T`. `int` is `i8` to `u64`, `float` is `f16`, `bf16`, `f32` and `f64`,
`complex` is `c64` and `c128`, and `all` is those and `bool`. Parameters follow the semicolon.
[Reductions](reductions.md) run along all axes unless a call names some.
";

/// Runs of dtypes that have a name.
const GROUPS: [(&str, &str); 4] = [
    ("i8 u8 i16 u16 i32 u32 i64 u64", "int"),
    ("f16 bf16 f32 f64", "float"),
    ("c64 c128", "complex"),
    ("bool int float complex", "all"),
];

#[test]
fn is_current() {
    let mut page = INTRODUCTION.to_owned();
    for family in CATALOG.chunk_by(|a, b| a.family() == b.family()) {
        page += &format!("\n## {}\n\n", family[0].family());
        page += "| Function | Description | Loops |\n|---|---|---|\n";
        page.extend(family.iter().map(row));
    }
    if std::env::var_os("UFUNC_WRITE_DOCS").is_some() {
        let package = std::env::var_os("CARGO_MANIFEST_DIR").expect("cargo runs this test");
        std::fs::write(Path::new(&package).join("../docs/catalog.md"), page).unwrap();
    } else {
        let is_current = page == include_str!("../../../docs/catalog.md");
        assert!(is_current, "docs/catalog.md is stale; run this test with UFUNC_WRITE_DOCS=1");
    }
}

fn row(entry: &Entry) -> String {
    let ufunc = entry.ufunc();
    let params = Vec::from_iter(ufunc.params().map(|param| param.name)).join(", ");
    let separator = if params.is_empty() { "" } else { "; " };
    let inputs = ufunc.input_names().join(", ");
    let aliases: String = entry.aliases().map(|alias| format!(", `{alias}`")).collect();
    let names = format!("`{}({inputs}{separator}{params})`{aliases}", ufunc.name());

    let mut docs = Vec::from_iter(ufunc.docs().split_whitespace()).join(" ").replace('|', "\\|");
    if ufunc.is_reorderable() {
        let identity =
            ufunc.loops().find(|found| found.inputs()[0] != DType::Bool).unwrap().identity();
        docs += &match identity {
            Some(identity) => format!(" Reduces in any order, from {identity}."),
            None => " Reduces in any order.".to_owned(),
        };
    }

    // Loops that differ only in their tables are listed once.
    let mut loops = Vec::from_iter(ufunc.loops());
    loops.dedup_by_key(|one| (one.inputs(), one.outputs()));
    format!("| {names} | {docs} | {} |\n", describe_loops(&loops))
}

/// Lists the loops, joining neighbours of one shape.
fn describe_loops(loops: &[Signature]) -> String {
    // The operands in which all loops agree, such as a comparison's result, do not vary with `T`.
    let operands: Vec<Vec<String>> = loops.iter().map(operand_names).collect();
    let is_fixed = |at: usize| operands.iter().all(|names| names[at] == operands[0][at]);
    let nin = loops[0].inputs().len();
    let generalise = |names: &Vec<String>| {
        let variable = names[(0..names.len()).find(|&at| !is_fixed(at)).unwrap_or(0)].clone();
        let varies = |at: usize| names[at] == variable && !is_fixed(at);
        let shape = (0..names.len()).map(|at| if varies(at) { "T" } else { &names[at] });
        let shape = Vec::from_iter(shape);
        (format!("{} → {}", shape[..nin].join(", "), shape[nin..].join(", ")), variable)
    };
    let shapes: Vec<(String, String)> = operands.iter().map(generalise).collect();
    let describe_run = |run: &[(String, String)]| {
        let shape = &run[0].0;
        let dtypes = Vec::from_iter(run.iter().map(|(_, dtype)| dtype.as_str())).join(" ");
        let dtypes =
            GROUPS.iter().fold(dtypes, |text, (members, name)| text.replace(members, name));
        match run {
            _ if !shape.contains(char::is_lowercase) => dtypes,
            [_] => format!("`{}`", shape.replace('T', &dtypes)),
            _ => format!("`{shape}` for {dtypes}"),
        }
    };
    Vec::from_iter(shapes.chunk_by(|a, b| a.0 == b.0).map(describe_run)).join("; ")
}

fn operand_names(signature: &Signature) -> Vec<String> {
    let name = |dtype: &DType| format!("{dtype:?}").to_lowercase();
    signature.inputs().iter().chain(signature.outputs()).map(name).collect()
}
