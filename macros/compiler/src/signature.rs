//! What one invocation tells another about a function that it exports.

use crate::parse::concrete_type;
use crate::types::Type;

/// One instance of a ufunc or exported helper.
pub struct Signature {
    pub generics: Vec<Type>,
    pub arguments: Vec<Type>,
    pub result: Type,
    /// The suffix of its generated items.
    pub symbol: String,
}

/// One line per instance: its symbol, then its types as a Rust tuple type.
pub fn encode(signatures: &[Signature]) -> String {
    let line = |signature: &Signature| {
        let lists = [&signature.generics, &signature.arguments].map(|all| Type::Tuple(all.clone()));
        format!("{} ({}, {}, {})\n", signature.symbol, lists[0], lists[1], signature.result)
    };
    signatures.iter().map(line).collect()
}

pub fn decode(text: &str) -> Vec<Signature> {
    let decode_line = |line: &str| {
        let (symbol, types) = line.split_once(' ')?;
        let types = concrete_type(&syn::parse_str(types).ok()?)?;
        let [generics, arguments, result] = types.fields() else { return None };
        Some(Signature {
            generics: generics.fields().to_vec(),
            arguments: arguments.fields().to_vec(),
            result: result.clone(),
            symbol: symbol.to_owned(),
        })
    };
    text.lines().filter_map(decode_line).collect()
}
