//! The items of one instance.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::rust::{self, Form};
use super::{Paths, validate};
use crate::ir::{self, Callee, Code, Op, Statement, wgsl};
use crate::parse::name_of;
use crate::program::Instance;
use crate::report::Report;

/// What loops are taken to cost beyond one trip, in primitive operations.
const LOOP_COST: u32 = 400;

pub fn items(instance: &Instance, paths: &Paths, report: &mut Report) -> TokenStream {
    let Instance { function, callee, code: Code { function: code, callees }, .. } = instance;
    let name = &paths.source.functions[*function].name;
    let [scalar_name, vector_name, whole_name, profile_name, whole_profile_name, wgsl_name] =
        ["scalar", "vector", "whole", "PROFILE", "WHOLE_PROFILE", "WGSL"]
            .map(|prefix| format_ident!("{prefix}_{}", callee.symbol));

    let vector = ir::vector_form(code);
    let scalar_function =
        rust::function(&scalar_name, code, callees, Form::Scalar, callee.facts.asserts, paths);
    let vector_function = rust::function(
        &vector_name,
        &ir::paired(&vector.function),
        callees,
        Form::Vector,
        false,
        paths,
    );
    let whole = ir::whole_form(code);
    let whole_function = rust::function(
        &whole_name,
        &ir::paired(&whole.function),
        callees,
        Form::Whole,
        false,
        paths,
    );
    let whole_profile =
        profile(&whole.function.body, whole.defers, whole.loops, Form::Whole, callees, paths);
    let profile = match callee.facts.loops {
        true => profile(&code.body, true, vector.loops, Form::Vector, callees, paths),
        false => profile(
            &vector.function.body,
            vector.defers,
            vector.loops,
            Form::Vector,
            callees,
            paths,
        ),
    };

    let fragment = wgsl::fragment(code);
    if let Err(fault) = validate::fragment(&fragment) {
        report.error(
            name,
            format!("naga refuses this function's WGSL; simplify it, and report this: {fault}"),
        );
    }
    let wgsl::Fragment { source, constants, uses_f64, uses_int64, .. } = &fragment;
    let label: String =
        name_of(name).chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    let callees: Vec<_> = callees.iter().map(|callee| paths.item("WGSL", callee)).collect();
    let encoded = ir::encode(code);
    let (digest, encoded) = (ir::digest(&encoded), Literal::byte_string(&encoded));
    let id = match callees.is_empty() {
        true => quote!(#digest),
        false => quote!(__rt::table::Fragment::id_calling(#digest, &[#(#callees),*])),
    };
    let primitives = fragment.primitives.keys();
    let assertions = code.assertions().into_iter().map(|text| {
        let code = ir::assertion_code(text);
        quote!((#code, #text))
    });
    // The cost of a callee from elsewhere is known only to rustc.
    let size_check = paths.source.functions[*function].must_vectorize.then(|| {
        let profile = paths.item("PROFILE", callee);
        let message = format!(
            "`{}` does not vectorise: with its callees it has too many operations; split it into \
             several ufuncs, or put some under `if rare(…)`",
            name_of(name)
        );
        quote_spanned!(name.span()=> const _: () = ::core::assert!(#profile.is_small_enough(), #message);)
    });

    let owner = paths.owner(&callee.owner);
    quote! {
        #[doc(hidden)]
        impl #owner {
            #scalar_function
            #vector_function
            #whole_function
            pub const #whole_profile_name: __rt::table::Profile = #whole_profile;
            pub const #profile_name: __rt::table::Profile = #profile;
            pub const #wgsl_name: &'static __rt::table::Fragment = {
                static FRAGMENT: __rt::table::Fragment = __rt::table::Fragment {
                    name: #label,
                    source: #source,
                    callees: &[#(#callees),*],
                    primitives: &[#(#primitives),*],
                    constants: &[#(#constants),*],
                    uses_f64: #uses_f64,
                    uses_int64: #uses_int64,
                    ir: #encoded,
                    id: #id,
                    assertions: &[#(#assertions),*],
                };
                &FRAGMENT
            };
        }
        #size_check
    }
}

/// `body` is the one that is vectorised.
fn profile(
    body: &[Statement],
    defers: bool,
    loops: bool,
    form: Form,
    callees: &[Callee],
    paths: &Paths,
) -> TokenStream {
    let (mut cost, mut needs_fma, mut calls) =
        (if loops { LOOP_COST } else { 0 }, false, Vec::new());
    for statement in ir::common_path(body) {
        match statement {
            Statement::Let(_, op, operands) => {
                needs_fma |= matches!(op, Op::Fma | Op::Floor | Op::Ceil | Op::Trunc | Op::Rint);
                cost += match op {
                    Op::Copy | Op::ToBits | Op::FromBits => 0,
                    Op::Index if operands[0].register_table().is_some() => 1,
                    Op::Div | Op::Rem | Op::Sqrt | Op::Index => 10,
                    _ => 1,
                };
            }
            Statement::Call { callee, .. } => {
                calls.push(paths.item(form.profile_prefix(), &callees[*callee]))
            }
            _ => {}
        }
    }
    quote!(__rt::table::Profile { cost: #cost, defers: #defers, needs_fma: #needs_fma }.calling(&[#(#calls),*]))
}
