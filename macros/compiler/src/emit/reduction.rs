//! The tables of an invocation's reductions. Equal stages share a kernel, across them all.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use super::kernel::{Constructor, Kernels, Operands};
use super::lanes::Variant;
use super::table::{self, dtype, dtypes, option};
use super::{Paths, definition};
use crate::family::{Family, Member};
use crate::parse::name_of;
use crate::stages::{Stage, Stages};

pub fn items(
    families: &[Family],
    paths: &Paths,
    is_complete: bool,
    variants: &mut Vec<Variant>,
) -> TokenStream {
    let mut kernels = Kernels::new(paths, variants);
    let tables = |family: &Family| {
        let table = table::table(family, is_complete, |_, body| {
            let fragment = paths.item("WGSL", body);
            quote!(__rt::table::Code::absent(#fragment))
        });
        let members = family.members.iter().filter(|_| is_complete);
        let stages = members.filter_map(|member| stages(family, member, &mut kernels));
        let axis = family.first().reduction.as_ref().and_then(|reduction| reduction.axis);
        let (axis, owner) = (option(axis.map(|axis| quote!(#axis))), definition(family.name()));
        quote! {
            const _: () = {
                #table
                static REDUCTION: __rt::table::Reduction =
                    __rt::table::Reduction { axis: #axis, stages: &[#(#stages),*] };
                #[doc(hidden)]
                impl #owner {
                    pub const REDUCTION: &'static __rt::table::Reduction = &REDUCTION;
                }
            };
        }
    };
    let reductions = families.iter().filter(|family| family.is_ufunc() && family.is_reduction());
    let (tables, kernels) = (TokenStream::from_iter(reductions.map(tables)), kernels.items);
    if tables.is_empty() { tables } else { quote!(const _: () = { #kernels #tables };) }
}

fn stages(family: &Family, member: &Member, kernels: &mut Kernels) -> Option<TokenStream> {
    let Stages { index, forwarded, map, combine, finish, identity } =
        member.compiled.as_ref()?.stages.as_ref()?;
    let mut stage = |role, one| stage(family, member, (role, one), kernels);
    let map = option(map.as_ref().map(|map| stage("map", map)));
    let combine = stage("combine", combine);
    let finish = option(finish.as_ref().map(|finish| stage("finish", finish)));
    let index = option(index.as_ref().map(dtype));
    let forwarded = forwarded.iter().map(|input| option(input.map(|input| quote!(#input))));
    let identity = option(identity.as_ref().map(|leaves| {
        let numbers = leaves.iter().map(|parts| table::number(parts));
        quote!(&[#(#numbers),*])
    }));
    Some(quote! {
        __rt::table::Stages {
            index: #index,
            forwarded: &[#(#forwarded),*],
            map: #map,
            combine: #combine,
            finish: #finish,
            identity: #identity,
        }
    })
}

fn stage(
    family: &Family,
    member: &Member,
    (role, Stage { entry, inputs, params: positions, outputs }): (&str, &Stage),
    kernels: &mut Kernels,
) -> TokenStream {
    let all = family.params(member);
    let operands = Operands {
        inputs: inputs.iter().collect(),
        params: positions.iter().map(|&at| all[at].1).collect(),
        outputs: outputs.iter().collect(),
    };
    let kernel = format_ident!("Kernel_{}_{role}_{}", family.name(), kernels.count());
    let constructor = if role == "combine" { Constructor::Combining } else { Constructor::Plain };
    let code = kernels.code(&kernel, entry, &operands, constructor);

    let (name, counts) = (name_of(family.name()), [inputs.len(), outputs.len()]);
    let ([input_count, output_count], cores) = (counts, table::cores(inputs.iter().chain(outputs)));
    let params = positions.iter().map(|&at| table::param(&all[at].0, all[at].1));
    let param_dtypes = operands.params.iter().map(|ty| dtype(ty));
    let (inputs, outputs) = (dtypes(inputs), dtypes(outputs));
    quote! {
        __rt::table::Stage {
            definition: __rt::table::Definition {
                name: #name,
                inputs: &[""; #input_count],
                outputs: #output_count,
                cores: #cores,
                params: &[#(#params),*],
                loops: &[__rt::table::Loop {
                    inputs: #inputs,
                    outputs: #outputs,
                    params: &[#((#param_dtypes, __rt::Option::None)),*],
                    identity: __rt::Option::None,
                    code: &#code,
                }],
                ..__rt::table::Definition::STAND_IN
            },
            params: &[#(#positions),*],
        }
    }
}
