//! The compiler behind `ufunc!`: parse, check, lower to one typed IR, and emit Rust and WGSL.
//!
//! This crate is an implementation detail of `ufunc-runtime`; its interface is not stable.

mod ast;
mod check;
mod emit;
mod entry;
mod export;
mod facts;
mod family;
mod ir;
mod leaves;
mod library;
mod limits;
mod link;
mod lints;
mod lower;
mod parse;
mod program;
mod report;
mod stages;
mod types;
mod valid;

use proc_macro2::TokenStream;

use link::Request;
use program::Program;
use report::Report;

/// Expands `[path::to::runtime] items…`.
pub fn expand(input: TokenStream) -> TokenStream {
    let request: Request = match syn::parse2(input) {
        Ok(request) => request,
        Err(error) => return error.into_compile_error(),
    };
    let file: syn::File = match syn::parse2(request.items.clone()) {
        Ok(file) => file,
        Err(error) => return error.into_compile_error(),
    };
    let mut report = Report::default();
    let source = parse::invocation(&file, &request.imported, &mut report);
    if let Some(import) = source.imports.get(request.imported.len()) {
        return request.fetch(&import.path);
    }

    let mut program = Program::new(&source, &request.imported, report);
    let families = family::families(&mut program);
    program.check_concrete_items();
    let declared = program.declared();
    let Program { instances, mut report, .. } = program;
    if request.is_bare {
        facts::check_library(&source, &instances, &mut report);
    }

    let mut tokens = emit::items(&request, &source, &declared, &families, &instances, &mut report);
    // After a mistake, parts of a body may not have been read.
    if report.is_clean() {
        tokens.extend(lints::items(&source));
    }
    tokens.extend(report.into_compile_errors());
    tokens
}
