//! The library of primitives, from which the linker takes what a shader names.
//!
//! The files in `prelude/` are WGSL with two extensions.
//!
//! - A declaration may be generic. `F` stands for `f32` or `f64` and `U` for its bits; `S` stands for
//!   `i32` or `i64` and `N` for its unsigned twin. They are replaced as types and as parts of names.
//! - A name may have several definitions, each under a line such as `@if(fuses_F && !precise)`. The
//!   first whose condition the [`Dialect`] meets is used.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::Dialect;

const FILES: &[&str] = &[
    include_str!("prelude/bits.wgsl"),
    include_str!("prelude/bare.wgsl"),
    include_str!("prelude/guarded.wgsl"),
    include_str!("prelude/scaled.wgsl"),
    include_str!("prelude/division.wgsl"),
    include_str!("prelude/convert.wgsl"),
    include_str!("prelude/integer.wgsl"),
    include_str!("prelude/soft_integer.wgsl"),
    include_str!("prelude/soft_float.wgsl"),
    include_str!("prelude/soft_convert.wgsl"),
    include_str!("prelude/storage.wgsl"),
    include_str!("prelude/status.wgsl"),
];

struct Definition {
    /// Flags that must all hold, or with `!` must not.
    conditions: Vec<String>,
    source: String,
}

static DEFINITIONS: LazyLock<HashMap<String, Vec<Definition>>> = LazyLock::new(|| {
    let mut definitions: HashMap<String, Vec<Definition>> = HashMap::new();
    for generic in FILES.iter().flat_map(|file| declarations(file)) {
        for instance in instances(&generic) {
            let (name, definition) = parse(&instance);
            definitions.entry(name).or_default().push(definition);
        }
    }
    definitions
});

/// The declaration of `name` for a dialect, if the prelude has one.
pub(super) fn find(name: &str, dialect: &Dialect) -> Option<&'static str> {
    let holds = |condition: &String| match condition.strip_prefix('!') {
        Some(flag) => !dialect.flag(flag),
        None => dialect.flag(condition),
    };
    let definitions = DEFINITIONS.get(name)?;
    let chosen = definitions.iter().find(|definition| definition.conditions.iter().all(holds))?;
    Some(&chosen.source)
}

/// The identifiers, keywords and numbers of some WGSL.
pub(super) fn words(source: &str) -> impl Iterator<Item = &str> {
    source.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Cuts a file into declarations, and drops its comments.
fn declarations(file: &str) -> Vec<String> {
    let mut declarations = Vec::new();
    let mut current = String::new();
    for line in file.lines().filter(|line| !line.is_empty() && !line.trim_start().starts_with("//"))
    {
        current.extend([line, "\n"]);
        if !line.starts_with(' ') && line.ends_with([';', '}']) {
            declarations.push(std::mem::take(&mut current));
        }
    }
    declarations
}

fn instances(generic: &str) -> Vec<String> {
    let mut instances = Vec::new();
    for (float, bits) in [("f32", "u32"), ("f64", "u64")] {
        for (signed, unsigned) in [("i32", "u32"), ("i64", "u64")] {
            let types = [("F", float), ("U", bits), ("S", signed), ("N", unsigned)];
            let instance = substitute(generic, &types);
            if !instances.contains(&instance) {
                instances.push(instance);
            }
        }
    }
    instances
}

fn substitute(generic: &str, types: &[(&str, &str)]) -> String {
    let is_separator = |c: char| !c.is_ascii_alphanumeric();
    let mut instance = String::with_capacity(generic.len());
    for piece in generic.split_inclusive(is_separator) {
        let part = piece.trim_end_matches(is_separator);
        let replacement = types.iter().find(|(variable, _)| *variable == part);
        instance.extend([replacement.map_or(part, |(_, name)| name), &piece[part.len()..]]);
    }
    instance
}

fn parse(declaration: &str) -> (String, Definition) {
    let conditional = declaration.strip_prefix("@if(").and_then(|rest| rest.split_once(")\n"));
    let (conditions, source) = match conditional {
        Some((condition, source)) => (condition.split(" && ").map(String::from).collect(), source),
        None => (Vec::new(), declaration),
    };
    let name = words(source).nth(1).expect("a declaration has a keyword and a name");
    (name.to_owned(), Definition { conditions, source: source.to_owned() })
}
