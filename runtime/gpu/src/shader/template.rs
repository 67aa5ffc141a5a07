//! The sinks' programs are WGSL with three extensions.
//!
//! - Some names are defined outside the file, most of them numbers in capitals, and are replaced.
//! - A statement or declaration that starts with `@if(A && !B)` is kept only if `A` is not zero and `B` is.
//! - `@unroll for (var i = 0u; i < N; i++) {` repeats its body with each number in place of `i`. An array
//!   that is indexed only by numbers stays in registers, whether or not a driver would unroll the loop.

use std::collections::HashMap;

/// What each name stands for.
pub(crate) type Names<'a> = HashMap<&'a str, String>;

/// Appends `text` as plain WGSL, without its comments, whose words the linker would take for names.
pub(crate) fn expand(text: &str, names: &Names<'_>, out: &mut String) {
    let is_code = |line: &&str| !line.is_empty() && !line.trim_start().starts_with("//");
    expand_lines(&Vec::from_iter(text.lines().filter(is_code)), names, out);
}

fn expand_lines(mut lines: &[&str], names: &Names<'_>, out: &mut String) {
    let number = |name: &str| {
        let literal = names.get(name).map_or(name, String::as_str).strip_suffix('u');
        literal
            .and_then(|digits| digits.parse::<usize>().ok())
            .unwrap_or_else(|| panic!("`{name}` is not a number"))
    };
    while let Some(line) = lines.first() {
        let (indent, mut code) = line.split_at(line.len() - line.trim_start().len());
        let ends_block = |line: &&str| line.strip_prefix(indent) == Some("}");
        let len = if code.ends_with('{') {
            lines.iter().position(ends_block).map_or(1, |end| end + 1)
        } else {
            1
        };
        if let Some((condition, rest)) =
            code.strip_prefix("@if(").and_then(|rest| rest.split_once(") "))
        {
            let holds = |flag: &str| {
                flag.strip_prefix('!').map_or_else(|| number(flag) != 0, |flag| number(flag) == 0)
            };
            if !condition.split(" && ").all(holds) {
                lines = &lines[len..];
                continue;
            }
            code = rest;
        }
        let Some(header) = code.strip_prefix("@unroll for (var ") else {
            out.extend([indent, &replace_words(code, names), "\n"]);
            lines = &lines[1..];
            continue;
        };
        let words = Vec::from_iter(super::prelude::words(header));
        let mut names = names.clone();
        for value in number(words[1])..number(words[3]) {
            names.insert(words[0], format!("{value}u"));
            out.extend([indent, "{\n"]);
            expand_lines(&lines[1..len], &names, out);
        }
        lines = &lines[len..];
    }
}

/// Replaces each identifier of `text` that is among `names`.
pub(crate) fn replace_words(text: &str, names: &Names<'_>) -> String {
    let is_separator = |c: char| !c.is_ascii_alphanumeric() && c != '_';
    let mut replaced = String::with_capacity(text.len());
    for piece in text.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        replaced.extend([names.get(word).map_or(word, String::as_str), &piece[word.len()..]]);
    }
    replaced
}

/// Puts `prefix` before the arguments that `text` reads and the names that it declares, so that it can
/// share a shader with another text that has the same ones.
pub(crate) fn prefixed(text: &str, prefix: &str) -> String {
    let declared = text.lines().filter_map(|line| {
        let rest = ["fn ", "struct ", "const ", "var<workgroup> "]
            .iter()
            .find_map(|it| line.strip_prefix(it))?;
        super::prelude::words(rest).next()
    });
    let names = declared.map(|name| (name, format!("{prefix}{name}"))).collect();
    replace_words(&text.replace("args.", &format!("args.{prefix}")), &names)
}
