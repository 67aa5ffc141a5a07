//! A ufunc's dispatch table.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::kernel::{Kernels, Operands};
use super::lanes::Variant;
use super::rust::constant;
use super::{Paths, definition};
use crate::family::{Compiled, Family, Member};
use crate::ir::{Callee, Constant};
use crate::parse::name_of;
use crate::types::{Scalar, Type};

/// Those of the elementwise ufuncs. Adds the forms with lanes that the kernels call to `variants`.
pub fn items(
    families: &[Family],
    paths: &Paths,
    is_complete: bool,
    variants: &mut Vec<Variant>,
) -> TokenStream {
    let table = |family| {
        let mut kernels = Kernels::new(paths, variants);
        let table = table(family, is_complete, |member, entry| {
            let operands = Operands {
                inputs: family.inputs(member),
                params: family.params(member).into_iter().map(|(_, ty)| ty).collect(),
                outputs: member.output.fields().iter().collect(),
            };
            let name = format_ident!("Kernel_{}_{}", family.name(), entry.symbol);
            kernels.code(&name, entry, &operands, operands.constructor(is_reorderable(family)))
        });
        let kernels = kernels.items;
        quote!(const _: () = { #kernels #table };)
    };
    let elementwise = families.iter().filter(|family| family.is_ufunc() && !family.is_reduction());
    elementwise.map(table).collect()
}

/// The static `DEFINITION`, and `TABLE`, which names it. `code` gives the code of a loop's entry.
pub fn table(
    family: &Family,
    is_complete: bool,
    mut code: impl FnMut(&Member, &Callee) -> TokenStream,
) -> TokenStream {
    let loop_of = |member: &Member| {
        let Compiled { entry, defaults, identity, .. } = member.compiled.as_ref()?;
        let (inputs, outputs) = (dtypes(family.inputs(member)), dtypes(member.output.fields()));
        let params = family.params(member).into_iter().map(|(_, ty)| dtype(ty));
        let defaults = defaults.iter().map(|parts| option(parts.as_deref().map(number)));
        let (identity, code) = (option(identity.as_deref().map(number)), code(member, entry));
        Some(quote! {
            __rt::table::Loop {
                inputs: #inputs,
                outputs: #outputs,
                params: &[#((#params, #defaults)),*],
                identity: #identity,
                code: &#code,
            }
        })
    };
    let table = match is_complete {
        true => definition_of(family, &Vec::from_iter(family.members.iter().filter_map(loop_of))),
        false => quote!(__rt::table::Definition::STAND_IN),
    };
    let owner = definition(family.name());
    quote! {
        static DEFINITION: __rt::table::Definition = #table;
        #[doc(hidden)]
        impl #owner {
            pub const TABLE: &'static __rt::table::Definition = &DEFINITION;
        }
    }
}

fn is_reorderable(family: &Family) -> bool {
    family.reduce_options().any(|reduce| reduce.reorderable)
}

fn definition_of(family: &Family, loops: &[TokenStream]) -> TokenStream {
    let (first, member) = (family.first(), &family.members[0]);
    let (name, docs, outputs) = (name_of(&first.name), docs(family), family.outputs());
    let inputs = first.arguments.iter().filter(|argument| argument.is_input());
    let inputs = inputs.map(|input| name_of(&input.name));
    let cores = cores(family.inputs(member).into_iter().chain(member.output.fields()));
    let params = family.params(member).into_iter().map(|(name, ty)| param(&name, ty));
    let rules = family.rules.iter().map(|rule| {
        let (inputs, target) =
            (rule.inputs.iter().map(dtypes), option(rule.target.map(|target| quote!(#target))));
        quote!(__rt::table::Rule { inputs: &[#(#inputs),*], target: #target })
    });
    let reorderable = is_reorderable(family);
    let widen = family.reduce_options().any(|reduce| reduce.widen);
    quote! {
        __rt::table::Definition {
            name: #name,
            docs: #docs,
            inputs: &[#(#inputs),*],
            outputs: #outputs,
            cores: #cores,
            params: &[#(#params),*],
            loops: &[#(#loops),*],
            rules: &[#(#rules),*],
            reorderable: #reorderable,
            widen: #widen,
        }
    }
}

pub fn cores<'t>(operands: impl IntoIterator<Item = &'t Type>) -> TokenStream {
    let all = operands.into_iter().map(Type::core).map(|core| quote!(&[#(#core),*]));
    quote!(&[#(#all),*])
}

pub fn param(name: &str, ty: &Type) -> TokenStream {
    let is_table = matches!(ty, Type::Table(_));
    let variants = if let Type::Enum(declared) = ty { &declared.variants[..] } else { &[] };
    let variants = variants.iter().map(|(name, value)| quote!((#name, #value)));
    quote!(__rt::table::Param { name: #name, is_table: #is_table, variants: &[#(#variants),*] })
}

/// The overloads' doc comments, a paragraph each, without the space after `///`.
fn docs(family: &Family) -> String {
    let line = |attribute: &syn::Attribute| match &attribute.meta.require_name_value().ok()?.value {
        syn::Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => {
            let text = text.value();
            Some(text.strip_prefix(' ').unwrap_or(&text).to_owned())
        }
        _ => None,
    };
    let paragraphs = family
        .overloads
        .iter()
        .map(|overload| overload.docs.iter().filter_map(line).collect::<Vec<_>>().join("\n"));
    paragraphs.filter(|paragraph| !paragraph.is_empty()).collect::<Vec<_>>().join("\n\n")
}

pub fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(__rt::Option::None), |value| quote!(__rt::Option::Some(#value)))
}

pub fn dtype(ty: &Type) -> TokenStream {
    let name = match ty {
        Type::Table(element) | Type::Array(element, _) => return dtype(element),
        Type::Complex(_) => format!("C{}", ty.part().map_or(0, |part| 2 * part.bits())),
        Type::Enum(_) => "I32".to_owned(),
        Type::Scalar(Scalar::Usize) => "U32".to_owned(),
        Type::Scalar(Scalar::Bool) => "Bool".to_owned(),
        other => other.to_string().to_uppercase(),
    };
    let name = format_ident!("{name}");
    quote!(__rt::DType::#name)
}

pub fn dtypes<'t>(types: impl IntoIterator<Item = &'t Type>) -> TokenStream {
    let all = types.into_iter().map(dtype);
    quote!(&[#(#all),*])
}

pub fn number(parts: &[Constant]) -> TokenStream {
    let float = |part: &Constant| constant(Constant::from_float(Scalar::F64, part.float()));
    match parts {
        [only] if only.ty == Scalar::Bool => {
            let value = constant(*only);
            quote!(__rt::table::Constant::Bool(#value))
        }
        [only] if only.ty.is_integer() => {
            let value = constant(*only);
            quote!(__rt::table::Constant::Int(#value as i128))
        }
        _ => {
            let variant = format_ident!("{}", if parts.len() == 1 { "Float" } else { "Complex" });
            let parts = parts.iter().map(float);
            quote!(__rt::table::Constant::#variant(#(#parts),*))
        }
    }
}
