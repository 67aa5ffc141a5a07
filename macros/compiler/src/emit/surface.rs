//! What users call: the function, and the module of the same name.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::spelling::number_type;
use super::{definition, scaffold};
use crate::ast::{Argument, Function, TypeKind};
use crate::export::{Export, Signature};
use crate::family::{Family, Member};
use crate::leaves;
use crate::link::{self, Request};
use crate::parse::name_of;
use crate::types::{Type, list};
use crate::valid::is_call_option;

pub fn items(family: &Family, request: &Request, is_complete: bool) -> TokenStream {
    let (name, runtime) = (family.name(), &request.runtime);
    let is_public = matches!(family.first().visibility, syn::Visibility::Public(_));
    let signatures: Vec<Signature> =
        family.members.iter().filter(|_| is_complete).filter_map(signature).collect();
    let export =
        if family.is_reduction() { Export::Reduction } else { Export::Function(signatures) };
    let callback = link::callback(name, is_public, &export);
    let hidden = quote! {
        #[doc(hidden)]
        #[derive(Debug, Clone, Copy)]
        pub struct Definition;
        #callback
    };
    if !(request.is_bare && family.is_ufunc()) {
        let mut tokens = declarations(family, runtime, family.is_ufunc(), hidden);
        if link::is_capitalized(name) {
            tokens.extend(link::namesake_callback(name, &family.first().visibility, &export));
        }
        return tokens;
    }
    // A crate above the runtime declares the calls by this macro, and shares the hidden items.
    let callback = format_ident!("{}", link::CALLBACK);
    let shared = quote! {
        #[doc(hidden)]
        pub use $runtime::__private::$module::#name::{Definition, #callback};
    };
    let calls = declarations(family, &quote!($runtime), true, shared);
    let rules = quote!(($runtime:tt, $module:ident) => { #calls };);
    let surface = link::module_macro(name, is_public, "__surface", rules);
    let contents = quote! {
        /// The table.
        pub const DEFINITION: &__rt::table::Definition = Definition::TABLE;
        #hidden
        #surface
    };
    declarations(family, runtime, false, contents)
}

/// The module, with `contents` and `scalar`. If `has_calls`, also all that works on arrays.
fn declarations(
    family: &Family,
    runtime: &TokenStream,
    has_calls: bool,
    contents: TokenStream,
) -> TokenStream {
    let (name, visibility) = (family.name(), &family.first().visibility);
    let scalar = scalar_function(family);
    let docs =
        family.overloads.iter().filter(|overload| !overload.docs.is_empty()).map(|overload| {
            let docs = &overload.docs;
            quote!(#(#docs)* #[doc = ""])
        });
    let types = format!("Types: {}.{}", loops(family), groups(family));
    let docs = quote!(#(#docs)* #[doc = #types]);
    let allow = quote! {
        #[allow(unused, nonstandard_style, non_local_definitions, unreachable_pub)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery)]
    };
    let (function, module_docs, calls) = if has_calls {
        let surface = Surface::new(family);
        let summary = format!("Options, types and methods of [`{0}()`](fn@{0}).", name_of(name));
        let function = surface.function(runtime);
        (
            quote!(#docs #allow #visibility #function),
            quote!(#[doc = #summary]),
            surface.module_items(),
        )
    } else {
        (quote!(), docs, quote!())
    };
    quote! {
        #function
        #module_docs
        #allow
        #visibility mod #name {
            use #runtime::__private as __rt;
            #calls
            #scalar
            #contents
        }
    }
}

fn signature(member: &Member) -> Option<Signature> {
    Some(Signature {
        generics: member.generics.clone(),
        arguments: member.arguments.clone(),
        result: member.result.clone(),
        symbol: member.compiled.as_ref()?.callee.symbol.clone(),
        facts: member.compiled.as_ref()?.callee.facts,
    })
}

fn loops(family: &Family) -> String {
    let describe =
        |member: &Member| format!("`({}) -> {}`", list(family.inputs(member)), member.output);
    family.members.iter().map(describe).collect::<Vec<_>>().join(", ")
}

/// The types of the grouped parameters, which a function's signature does not show.
fn groups(family: &Family) -> String {
    let describe = |(at, argument): (usize, &Argument)| {
        let types = family.members.iter().filter_map(|member| member.arguments.get(at));
        let mut types: Vec<String> = types
            .filter(|ty| argument.is_param && ty.is_group())
            .map(|ty| format!("`{ty}`"))
            .collect();
        types.dedup();
        (!types.is_empty())
            .then(|| format!(" `{}` takes {}.", name_of(&argument.name), types.join(" or ")))
    };
    family.first().arguments.iter().enumerate().filter_map(describe).collect()
}

fn scalar_function(family: &Family) -> TokenStream {
    let count = family.first().arguments.len();
    let (names, types): (Vec<_>, Vec<_>) =
        (0..count).map(|at| (scaffold("x", at), format_ident!("A{at}"))).unzip();
    quote! {
        /// Computes one element in plain Rust. The types of the arguments, which include every
        /// parameter, choose the loop and must match it exactly.
        #[inline]
        pub fn scalar<#(#types,)* R>(#(#names: #types),*) -> R
        where
            Definition: __rt::ScalarFunction<(#(#types,)*), R>,
        {
            <Definition as __rt::ScalarFunction<(#(#types,)*), R>>::call((#(#names,)*))
        }
    }
}

/// An argument as callers pass it.
struct Passed<'a> {
    argument: &'a Argument,
    /// The type of a parameter that has the same one in every loop.
    concrete: Option<&'a Type>,
    /// For a grouped parameter, its position among the parameters.
    group: Option<usize>,
    /// The index of a parameter's first leaf among the kernel's parameters.
    index: usize,
}

impl Passed<'_> {
    fn is_operand(&self) -> bool {
        !self.argument.is_param || matches!(self.argument.ty.kind, TypeKind::Table(_))
    }

    /// `name: Type`, inside the module.
    fn declaration(&self) -> TokenStream {
        self.declaration_through(&quote!(__rt), &quote!(Definition))
    }

    fn declaration_through(&self, rt: &TokenStream, definition: &TokenStream) -> TokenStream {
        let name = &self.argument.name;
        match (self.group, self.concrete) {
            _ if self.is_operand() => quote!(#name: impl #rt::Into<#rt::Operand<'a>>),
            // The module cannot name a type that is declared in a function's body.
            (Some(at), _) => quote!(#name: impl #rt::Group<#definition, #at>),
            (_, Some(ty)) => {
                let ty = number_type(ty, rt);
                quote!(#name: #ty)
            }
            (None, None) => quote!(#name: impl #rt::Into<#rt::Scalar>),
        }
    }

    /// The statement that gives a parameter to `call`.
    fn setting(&self, call: TokenStream) -> TokenStream {
        let (name, index, operand) = (&self.argument.name, self.index, self.operand());
        match self.group {
            Some(_) => quote!(__rt::Group::set(#name, &mut #call);),
            None => quote!(#call.set_param(#index, #operand);),
        }
    }

    fn operand(&self) -> TokenStream {
        let name = &self.argument.name;
        match self.concrete {
            _ if self.is_operand() => quote!(#name.into()),
            Some(_) => quote!(__rt::Operand::from(__rt::Scalar::typed(#name))),
            None => quote!(__rt::Operand::from(__rt::Into::<__rt::Scalar>::into(#name))),
        }
    }
}

struct Surface<'a> {
    function: &'a Function,
    /// The index is none of them.
    arguments: Vec<Passed<'a>>,
    outputs: usize,
}

impl<'a> Surface<'a> {
    fn new(family: &'a Family) -> Surface<'a> {
        let (mut params, mut next_index) = (0, 0_usize);
        let passed = |(at, argument): (usize, &'a Argument)| {
            let mut namesakes =
                family.overloads.iter().filter_map(|overload| overload.arguments.get(at));
            let is_written_out = namesakes.all(|same| match &same.ty.kind {
                TypeKind::Known(_) => true,
                TypeKind::Named(_, arguments) => arguments.is_empty(),
                TypeKind::Complex(part) => matches!(part.kind, TypeKind::Known(_)),
                _ => false,
            });
            let first = family.members.first().and_then(|member| member.arguments.get(at));
            let is_shared = |ty: &&Type| {
                family.members.iter().all(|member| member.arguments.get(at) == Some(ty))
            };
            let (group, index) = (first.filter(|ty| ty.is_group()).map(|_| params), next_index);
            if argument.is_param {
                params += 1;
                next_index = index.saturating_add(first.map_or(1, leaves::count));
            }
            Passed {
                argument,
                group,
                index,
                concrete: first.filter(|ty| is_written_out && ty.is_dtype()).filter(is_shared),
            }
        };
        let arguments = family.first().arguments.iter().enumerate();
        let arguments = arguments.filter(|(_, one)| one.is_param || !one.is_index).map(passed);
        Surface {
            function: family.first(),
            arguments: arguments.collect(),
            outputs: family.outputs(),
        }
    }

    fn required(&self) -> impl Iterator<Item = &Passed<'a>> {
        self.arguments.iter().filter(|passed| passed.argument.default.is_none())
    }

    fn inputs(&self) -> impl Iterator<Item = &Passed<'a>> {
        self.arguments.iter().filter(|passed| !passed.argument.is_param)
    }

    fn params(&self) -> impl Iterator<Item = &Passed<'a>> {
        self.arguments.iter().filter(|passed| passed.argument.is_param)
    }

    /// One item per output, in a tuple if there are several.
    fn per_output(&self, item: impl Fn(usize) -> TokenStream) -> TokenStream {
        let items = (0..self.outputs).map(item);
        if self.outputs == 1 { quote!(#(#items)*) } else { quote!((#(#items),*)) }
    }

    fn function(&self, runtime: &TokenStream) -> TokenStream {
        let (name, rt) = (&self.function.name, quote!(#runtime::__private));
        let declarations =
            self.required().map(|passed| passed.declaration_through(&rt, &definition(name)));
        let (names, arrays) = (
            self.required().map(|passed| &passed.argument.name),
            self.per_output(|_| quote!(#rt::Array)),
        );
        quote! {
            fn #name<'a>(#(#declarations),*) -> ::core::result::Result<#arrays, #rt::Error> {
                #name::with(#(#names),*).run()
            }
        }
    }

    fn module_items(&self) -> TokenStream {
        let (builder, assign, result_type) = (self.builder(), self.assign(), self.result_type());
        let ufunc = match self.function.reduction {
            Some(_) => quote!(reducing(Definition::TABLE, Definition::REDUCTION)),
            None => quote!(new(Definition::TABLE)),
        };
        quote! {
            /// The ufunc as a value: its name, loops, dynamic calls and methods such as `reduce`.
            pub const UFUNC: &__rt::Ufunc = {
                #[allow(long_running_const_eval)]
                static UFUNC: __rt::Ufunc = __rt::Ufunc::#ufunc;
                &UFUNC
            };
            #builder
            #assign
            #result_type
        }
    }

    fn builder(&self) -> TokenStream {
        let call = scaffold("call", 0);
        let declarations = Vec::from_iter(self.required().map(Passed::declaration));
        let names = self.required().map(|passed| &passed.argument.name);
        let exprs = self.per_output(|_| quote!(__rt::Expr<'a>));
        let inputs = self.inputs().map(Passed::operand);
        let (mut given, mut setters) = (Vec::new(), Vec::new());
        for param in self.params() {
            let (name, declaration) = (&param.argument.name, param.declaration());
            let setting = param.setting(quote!(self.0));
            let summary = format!("Sets the parameter `{}`.", name_of(name));
            match param.argument.default {
                None => given.push(param.setting(quote!(#call))),
                // That is reported already, and a second method of the name would be too.
                Some(_) if is_call_option(self.function, &name_of(name)) => {}
                Some(_) => setters.push(quote! {
                    #[doc = #summary]
                    pub fn #name(mut self, #declaration) -> Self {
                        #setting
                        self
                    }
                }),
            }
        }
        let outputs = (0..self.outputs).map(|at| format_ident!("output{at}"));
        let kind = self.function.reduction.is_some().then(|| quote!(@reduction));
        quote! {
            /// A call that has not run yet.
            #[must_use = "a call does nothing until `run` or `run_into`"]
            pub struct Builder<'a>(__rt::Call<'a>);

            impl<'a> Builder<'a> {
                #(#setters)*
                __rt::builder_methods!(#kind 'a; #(#outputs)*);
            }

            /// Starts a call that takes options, parameters with defaults, or output arrays.
            pub fn with<'a>(#(#declarations),*) -> Builder<'a> {
                let mut #call = UFUNC.call([#(#inputs),*]);
                #(#given)*
                Builder(#call)
            }

            /// Makes the call a step of a formula, which runs later.
            pub fn lazy<'a>(#(#declarations),*) -> #exprs {
                self::with(#(#names),*).run_lazy()
            }
        }
    }

    fn assign(&self) -> Option<TokenStream> {
        let updated: Vec<&Passed> = self.inputs().take(self.outputs).collect();
        let output_of = |passed: &Passed| {
            updated.iter().position(|input| std::ptr::eq(input.argument, passed.argument))
        };
        let declarations =
            self.required().filter(|passed| output_of(passed).is_none()).map(Passed::declaration);
        let arguments = self.required().map(|passed| {
            let name = &passed.argument.name;
            output_of(passed).map_or(quote!(#name), |output| quote!(__rt::Out(#output)))
        });
        let target = Ident::new("target", proc_macro2::Span::mixed_site());
        (updated.len() == self.outputs && self.function.reduction.is_none()).then(|| quote! {
            /// Runs in place: the outputs in `target` are also the leading inputs.
            pub fn assign<'a>(#target: impl __rt::IntoOutputs<'a>, #(#declarations),*) -> Result<(), __rt::Error> {
                self::with(#(#arguments),*).run_into(#target)
            }
        })
    }

    fn result_type(&self) -> TokenStream {
        let (names, found): (Vec<&Ident>, _) =
            (self.inputs().map(|input| &input.argument.name).collect(), scaffold("found", 0));
        let (ty, value) =
            (self.per_output(|_| quote!(__rt::DType)), self.per_output(|at| quote!(#found[#at])));
        quote! {
            /// The dtype of each output for inputs of these dtypes, or `None` if no loop takes them.
            pub fn result_type(#(#names: __rt::DType),*) -> Option<#ty> {
                let #found = __rt::result_dtypes(UFUNC, &[#(#names),*])?;
                Some(#value)
            }
        }
    }
}
