//! Damages valid definitions at random and expands them.
//!
//! The compiler may refuse a mutant, but must not panic or blame naga. The test asserts that, and
//! has rustc compile mutants that were accepted.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::mem::discriminant;
use std::panic;

use fastrand::Rng;
use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};

const MUTANTS: usize = 6000;
const COMPILED: usize = 120;

/// Definitions, with a blank line between two.
const CORPUS: &str = include_str!("corpus.txt");

const INSERTIONS: &str = "0 1 -1 2.5 300 1e99 0u8 true x T f16 u64 bool usize Complex<f32> () (x,x) [x;2] [0] \
    [] {} _ mut break continue return loop{} .0 .re .abs() .len() as , ; - ! * & << == && = += .. ..= \
    r#fn self crate Self 'a pub fn const #[param] #[types] rare(true) ::MAX ::<T>";

pub fn source(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let parse = |text: &str| text.parse::<TokenStream>().ok();
    let corpus: Vec<TokenStream> = CORPUS.split("\n\n").filter_map(parse).collect();
    let insertions: Vec<TokenStream> = INSERTIONS.split_whitespace().filter_map(parse).collect();
    let mut faults: Vec<String> = corpus
        .iter()
        .filter(|original| verdict(original) != Ok(true))
        .map(|original| format!("refused: {original}"))
        .collect();
    let mut accepted = BTreeSet::new();
    for _ in 0..MUTANTS {
        let mut mutant = corpus[random.usize(..corpus.len())].clone();
        for _ in 0..1 + random.usize(..3) / 2 {
            let own = all_tokens(mutant.clone());
            let position = random.usize(..own.len());
            // A token of the same kind most often leaves the items well formed.
            let alike =
                own.iter().filter(|token| discriminant(*token) == discriminant(&own[position]));
            let (replacement, keeps) = match random.u32(..5) {
                0 => (None, false),
                1 | 2 => (random.choice(&insertions).cloned(), random.bool()),
                _ => {
                    (random.choice(alike.collect::<Vec<_>>()).map(ToTokens::to_token_stream), false)
                }
            };
            mutant = mutate(mutant, &mut (position + 1), &replacement.unwrap_or_default(), keeps);
        }
        // Reading the text back drops token sequences that no source file can have.
        let Some(mutant) = parse(&mutant.to_string()) else { continue };
        match verdict(&mutant) {
            Ok(true) => drop(accepted.insert(mutant.to_string())),
            Ok(false) => {}
            Err(fault) => faults.push(format!("{fault}: {mutant}")),
        }
    }
    let mut text = format!(
        "const FAULTS: &[&str] = &{faults:?};\nconst ACCEPTED: usize = {};\n",
        accepted.len()
    );
    for (number, mutant) in random.choose_multiple(accepted, COMPILED).iter().enumerate() {
        let _ = writeln!(text, "mod mutant{number} {{ runtime::ufunc!({mutant}); }}");
    }
    text
}

/// Whether the compiler accepts the items.
fn verdict(items: &TokenStream) -> Result<bool, &'static str> {
    let expand =
        panic::AssertUnwindSafe(|| ufunc_compiler::expand(quote!([runtime] #items)).to_string());
    match panic::catch_unwind(expand) {
        Err(_) => Err("panicked"),
        Ok(expansion) if expansion.contains("naga refuses") => Err("wrote invalid WGSL"),
        Ok(expansion) => Ok(!expansion.contains("compile_error")),
    }
}

fn all_tokens(stream: TokenStream) -> Vec<TokenTree> {
    let with_contents = |token: TokenTree| match &token {
        TokenTree::Group(group) => [vec![token.clone()], all_tokens(group.stream())].concat(),
        _ => vec![token],
    };
    stream.into_iter().flat_map(with_contents).collect()
}

/// Puts `replacement` in the place of the token that `countdown` reaches 0 on, or after it.
fn mutate(
    stream: TokenStream,
    countdown: &mut usize,
    replacement: &TokenStream,
    keeps: bool,
) -> TokenStream {
    let mutate_token = |token: TokenTree| {
        *countdown = countdown.wrapping_sub(1);
        match token {
            _ if *countdown == 0 && keeps => quote!(#token #replacement),
            _ if *countdown == 0 => replacement.clone(),
            TokenTree::Group(group) => {
                let contents = mutate(group.stream(), countdown, replacement, keeps);
                TokenTree::from(Group::new(group.delimiter(), contents)).into()
            }
            other => other.into(),
        }
    };
    stream.into_iter().map(mutate_token).collect()
}
