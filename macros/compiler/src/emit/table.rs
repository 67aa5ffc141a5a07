//! A ufunc's dispatch table, and the CPU kernel of each loop.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::lanes::{self, Variant};
use super::rust::{constant, stored_type};
use super::{Paths, definition, scaffold};
use crate::family::{Compiled, Family, Member};
use crate::ir::{Callee, Constant, Slot};
use crate::parse::name_of;
use crate::types::{Scalar, Type};

/// Adds the forms with lanes that the kernels call to `variants`.
pub fn items(
    families: &[Family],
    paths: &Paths,
    is_complete: bool,
    variants: &mut Vec<Variant>,
) -> TokenStream {
    let table = |family| {
        let mut kernels =
            Kernels { family, paths, entries: Vec::new(), items: TokenStream::new(), variants };
        let table = if is_complete {
            let loops = family.members.iter().filter_map(|member| kernels.loop_of(member));
            table(family, &Vec::from_iter(loops))
        } else {
            quote!(__rt::table::Definition::STAND_IN)
        };
        let (kernels, owner) = (kernels.items, definition(family.name()));
        quote! {
            const _: () = {
                #kernels
                static DEFINITION: __rt::table::Definition = #table;
                #[doc(hidden)]
                impl #owner {
                    pub const TABLE: &'static __rt::table::Definition = &DEFINITION;
                }
            };
        }
    };
    families.iter().filter(|family| family.is_ufunc()).map(table).collect()
}

fn is_reorderable(family: &Family) -> bool {
    family.reduce_options().any(|reduce| reduce.reorderable)
}

fn table(family: &Family, loops: &[TokenStream]) -> TokenStream {
    let first = family.first();
    let (name, docs, outputs) = (name_of(&first.name), docs(family), first.outputs);
    let inputs = first
        .arguments
        .iter()
        .filter(|argument| !argument.is_param)
        .map(|input| name_of(&input.name));
    let cores = vec![quote!(&[]); inputs.clone().count() + outputs];
    let params = family.members.iter().take(1).flat_map(|member| family.params(member));
    let params = params.map(|(name, ty)| {
        let is_table = matches!(ty, Type::Table(_));
        let variants = if let Type::Enum(declared) = ty { &declared.variants[..] } else { &[] };
        let variants = variants.iter().map(|(name, value)| quote!((#name, #value)));
        quote!(__rt::table::Param { name: #name, is_table: #is_table, variants: &[#(#variants),*] })
    });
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
            cores: &[#(#cores),*],
            params: &[#(#params),*],
            loops: &[#(#loops),*],
            rules: &[#(#rules),*],
            reorderable: #reorderable,
            widen: #widen,
        }
    }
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

fn option(value: Option<TokenStream>) -> TokenStream {
    value.map_or(quote!(__rt::Option::None), |value| quote!(__rt::Option::Some(#value)))
}

fn dtype(ty: &Type) -> TokenStream {
    let name = match ty {
        Type::Table(element) => return dtype(element),
        Type::Complex(_) => format!("C{}", ty.part().map_or(0, |part| 2 * part.bits())),
        Type::Enum(_) => "I32".to_owned(),
        Type::Scalar(Scalar::Usize) => "U32".to_owned(),
        Type::Scalar(Scalar::Bool) => "Bool".to_owned(),
        other => other.to_string().to_uppercase(),
    };
    let name = format_ident!("{name}");
    quote!(__rt::DType::#name)
}

fn dtypes<'t>(types: impl IntoIterator<Item = &'t Type>) -> TokenStream {
    let all = types.into_iter().map(dtype);
    quote!(&[#(#all),*])
}

fn number(parts: &Option<Vec<Constant>>) -> TokenStream {
    let float = |part: &Constant| constant(Constant::from_float(Scalar::F64, part.float()));
    option(parts.as_deref().map(|parts| match parts {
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
    }))
}

/// The kernels of one ufunc. Loops that share their code share a kernel.
struct Kernels<'a> {
    family: &'a Family<'a>,
    paths: &'a Paths<'a>,
    entries: Vec<Callee>,
    items: TokenStream,
    variants: &'a mut Vec<Variant>,
}

impl Kernels<'_> {
    fn loop_of(&mut self, member: &Member) -> Option<TokenStream> {
        let Compiled { entry, defaults, identity, .. } = member.compiled.as_ref()?;
        let known = self.entries.iter().position(|known| known == entry);
        let code = format_ident!("CODE{}", known.unwrap_or(self.entries.len()));
        if known.is_none() {
            let kernel = self.kernel(member, entry, &code);
            self.items.extend(kernel);
            self.entries.push(entry.clone());
        }
        let (inputs, outputs) =
            (dtypes(self.family.inputs(member)), dtypes(member.result.fields()));
        let params = self.family.params(member).into_iter().map(|(_, ty)| dtype(ty));
        let (defaults, identity) = (defaults.iter().map(number), number(identity));
        Some(quote! {
            __rt::table::Loop {
                inputs: #inputs,
                outputs: #outputs,
                params: &[#((#params, #defaults)),*],
                identity: #identity,
                code: &#code,
            }
        })
    }

    fn kernel(&mut self, member: &Member, entry: &Callee, code: &Ident) -> TokenStream {
        let inputs = self.family.inputs(member);
        let params: Vec<&Type> = self.family.params(member).into_iter().map(|(_, ty)| ty).collect();
        let outputs: Vec<&Type> = member.result.fields().iter().collect();
        let [input, twin, param, output, twin_output] =
            [("i", &inputs), ("j", &inputs), ("p", &params), ("o", &outputs), ("q", &outputs)]
                .map(|(prefix, types)| Row::new(prefix, types));
        let [scalar, vector, profile, wgsl] =
            ["scalar", "vector", "PROFILE", "WGSL"].map(|item| self.paths.item(item, entry));
        let name = format_ident!("Kernel_{}_{}", self.family.name(), entry.symbol);
        let constructor = match (&inputs[..], &outputs[..]) {
            ([first, second], [only]) if first.held() == only.held() => {
                if is_reorderable(self.family) && second.held() == only.held() {
                    quote!(reorderable_code::<#name, _>)
                } else {
                    quote!(binary_code::<#name, _, _>)
                }
            }
            _ => quote!(code::<#name>),
        };

        let lanes = entry.facts.has_lanes.then(|| self.lanes(entry, &input, &param, &output));
        let check = entry.facts.asserts.then(|| quote!(?));

        let Row { ty: input_type, nested: input_pattern, .. } = &input;
        let Row { ty: param_type, nested: param_pattern, .. } = &param;
        let Row { ty: output_type, nested: output_value, scalars: results, .. } = &output;
        let Row { nested: twin_value, scalars: twin_results, .. } = &twin_output;
        let [arguments, twin_arguments] =
            [&input, &twin].map(|row| [row.scalars.as_slice(), &param.scalars].concat());
        let (twin_pattern, defers, twin_defers) =
            (&twin.nested, scaffold("defers", 0), scaffold("defers", 1));
        quote! {
            struct #name;
            impl __rt::Elementwise for #name {
                type Inputs = #input_type;
                type Params<'a> = #param_type;
                type Outputs = #output_type;
                const PROFILE: __rt::table::Profile = #profile;
                #[inline(always)]
                fn scalar(#input_pattern: Self::Inputs, #param_pattern: Self::Params<'_>) -> __rt::Checked<Self::Outputs> {
                    let (#(#results,)*) = #scalar(#(#arguments),*) #check;
                    __rt::Result::Ok(#output_value)
                }
                #[inline(always)]
                fn vector(
                    #input_pattern: Self::Inputs,
                    #twin_pattern: Self::Inputs,
                    #param_pattern: Self::Params<'_>,
                ) -> ((Self::Outputs, bool), (Self::Outputs, bool)) {
                    let (#(#results, #twin_results,)* #defers, #twin_defers) =
                        #vector(#(#arguments, #twin_arguments),*);
                    ((#output_value, #defers), (#twin_value, #twin_defers))
                }
                #lanes
            }
            static #code: __rt::table::Code = __rt::#constructor(#wgsl);
        }
    }

    /// The items by which a kernel with loops computes a batch.
    fn lanes(&mut self, entry: &Callee, input: &Row, param: &Row, output: &Row) -> TokenStream {
        let is_uniform =
            [vec![false; input.scalars.len()], vec![true; param.scalars.len()]].concat();
        let function = self.paths.item(&lanes::prefix(&is_uniform), entry);
        self.variants.push((entry.clone(), is_uniform));
        let [load, lane, defers] = ["load", "lane", "defers"].map(|name| scaffold(name, 0));
        let [inputs, outputs] = [("a", input), ("b", output)].map(|(prefix, row)| {
            Vec::from_iter((0..row.slots.len()).map(|at| scaffold(prefix, at)))
        });
        let zeros = input.slots.iter().copied().map(lanes::new_column);
        let stores = (0..inputs.len())
            .map(|at| lanes::store(input.slots[at], &inputs[at], &lane, &input.scalars[at]));
        let loads = (0..outputs.len()).map(|at| lanes::load(output.slots[at], &outputs[at], &lane));
        let (input_pattern, param_pattern, output_value) =
            (&input.nested, &param.nested, &output.nested);
        let fill =
            lanes::for_each_lane(&lane, quote!(let #input_pattern = #load(#lane); #(#stores)*));
        let (params, results) = (&param.scalars, &output.scalars);
        quote! {
            const HAS_LANES: bool = true;
            #[inline(always)]
            fn lanes(
                #load: impl ::core::ops::Fn(usize) -> Self::Inputs,
                #param_pattern: Self::Params<'_>,
            ) -> impl ::core::ops::Fn(usize) -> (Self::Outputs, bool) {
                #(let mut #inputs = #zeros;)*
                #fill
                let (#(#outputs,)* #defers,) = #function(#(#inputs,)* #(#params,)* [true; __rt::lanes::LANES]);
                move |#lane| {
                    #(let #results = #loads;)*
                    (#output_value, #defers[#lane])
                }
            }
        }
    }
}

/// A kernel's inputs, parameters or outputs, as the list `(first, (second, ()))`.
struct Row {
    ty: TokenStream,
    /// The list as a pattern, which is also an expression.
    nested: TokenStream,
    /// The names that `nested` binds.
    scalars: Vec<Ident>,
    slots: Vec<Slot>,
}

impl Row {
    fn new(prefix: &str, types: &[&Type]) -> Row {
        let mut scalars = Vec::new();
        let mut cell = |ty: &&Type| {
            let slots = ty.slots();
            let names: Vec<Ident> =
                (0..slots.len()).map(|at| scaffold(prefix, scalars.len() + at)).collect();
            scalars.extend(names.iter().cloned());
            let (scalar, stored) =
                (super::rust::scalar_type(slots[0].scalar), stored_type(slots[0].scalar));
            match ty {
                Type::Table(element) => {
                    let parts = element.slots().len();
                    (quote!(__rt::Table<'a, #stored, #parts>), quote!(__rt::Table(#(#names)*)))
                }
                Type::Complex(_) => {
                    (quote!(__rt::Parts<#scalar>), quote!(__rt::Parts(#(#names),*)))
                }
                _ => (quote!(#scalar), quote!(#(#names)*)),
            }
        };
        let cells: Vec<_> = types.iter().map(&mut cell).collect();
        let join =
            |(types, values), (ty, value)| (quote!((#ty, #types)), quote!((#value, #values)));
        let (ty, nested) = cells.into_iter().rev().fold((quote!(()), quote!(())), join);
        Row { ty, nested, scalars, slots: types.iter().flat_map(|ty| ty.slots()).collect() }
    }
}
