//! Function items.

use proc_macro2::Ident;
use quote::format_ident;
use syn::visit::Visit;

use super::pattern::Refutable;
use super::{Parser, name_of};
use crate::ast::{Argument, Function, Role, TypeExpr, TypeKind};
use crate::report::Site;
use crate::types::Type;

impl Parser<'_> {
    pub(super) fn function(&mut self, item: &syn::ItemFn) -> Function {
        let signature = &item.sig;
        self.check_qualifiers(signature);
        let generics = self.generics(&signature.generics);
        let result = match &signature.output {
            syn::ReturnType::Type(_, ty) => self.written_type(ty),
            syn::ReturnType::Default => {
                TypeExpr { site: Site::from(&signature.ident), kind: TypeKind::Known(Type::UNIT) }
            }
        };
        self.inner_attributes(|visitor| visitor.visit_block(&item.block));
        let (mut arguments, mut argument_variables) = (Vec::new(), 0..0);
        let body = self.under(&item.attrs, |parser| {
            parser.body(false, |parser| {
                let first = parser.invocation.variables.len();
                arguments = parser.arguments(signature);
                argument_variables = first..parser.invocation.variables.len();
                parser.block(&item.block)
            })
        });
        let mut function = Function {
            name: signature.ident.clone(),
            visibility: item.vis.clone(),
            docs: Vec::new(),
            role: Role::Local,
            generics: generics.iter().map(name_of).collect(),
            instances: Vec::new(),
            arguments,
            argument_variables,
            outputs: self.output_count(&result),
            result,
            body,
            flush_safe: false,
            must_vectorize: false,
            rules: Vec::new(),
            reduce: None,
            reduction: None,
        };
        for attribute in &item.attrs {
            self.function_attribute(attribute, &generics, &mut function);
        }
        if function.reduction.is_some() {
            self.count_params_as_read(&function);
        }
        self.leave_generics();
        function
    }

    fn function_attribute(
        &mut self,
        attribute: &syn::Attribute,
        generics: &[Ident],
        function: &mut Function,
    ) {
        let name = attribute.path().get_ident().map(name_of).unwrap_or_default();
        match name.as_str() {
            "doc" => function.docs.push(attribute.clone()),
            "flush_safe" => function.flush_safe = true,
            "vectorize" if !matches!(attribute.meta, syn::Meta::Path(_)) => {
                self.refuse(attribute, "`#[vectorize]` takes no options; remove them");
            }
            "vectorize" => function.must_vectorize = true,
            "reject" | "route" => function.rules.extend(self.rule(attribute, name == "route")),
            "reduce" if function.reduce.is_some() => {
                self.refuse(attribute, "put all options in one `#[reduce(…)]`");
            }
            "reduce" => function.reduce = Some(self.reduce(attribute)),
            "reduction" if function.reduction.is_some() => {
                self.refuse(attribute, "put all options in one `#[reduction(…)]`");
            }
            "reduction" => function.reduction = Some(self.reduction(attribute)),
            "types" | "helper" if function.role != Role::Local => {
                self.refuse(
                    attribute,
                    "a function takes one `#[types]` or `#[helper]`; merge them",
                );
            }
            "types" | "helper" => {
                function.role = if name == "types" { Role::Ufunc } else { Role::Helper };
                if self.const_generics.is_empty() {
                    function.instances = self.instances(attribute, generics);
                } else {
                    self.refuse(
                        attribute,
                        "only local helpers take const generics; fix the length",
                    );
                }
            }
            _ => self.plain_attribute(attribute),
        }
    }

    fn check_qualifiers(&mut self, signature: &syn::Signature) {
        let syn::Signature { constness, asyncness, safety, abi, variadic, .. } = signature;
        let qualifiers = quote::quote!(#constness #asyncness #safety #abi #variadic);
        if !qualifiers.is_empty() {
            self.refuse(&qualifiers, "a kernel is a plain `fn`; remove this");
        }
    }

    /// Brings the generic parameters into scope.
    pub(super) fn generics(&mut self, generics: &syn::Generics) -> Vec<Ident> {
        const NO_BOUNDS: &str = "each instance is checked on its own, so no bounds are needed; \
                                 remove this";
        if let Some(clause) = &generics.where_clause {
            self.refuse(clause, NO_BOUNDS);
        }
        let mut names = Vec::new();
        for parameter in &generics.params {
            let name = match parameter {
                syn::GenericParam::Type(parameter) => {
                    if !parameter.bounds.is_empty() {
                        self.refuse(&parameter.bounds, NO_BOUNDS);
                    }
                    if let Some((_, default)) = &parameter.default {
                        self.refuse(default, "generics take no defaults; remove this");
                    }
                    self.type_generics.push(name_of(&parameter.ident));
                    &parameter.ident
                }
                syn::GenericParam::Const(parameter) => {
                    self.const_generics.push(name_of(&parameter.ident));
                    &parameter.ident
                }
                syn::GenericParam::Lifetime(lifetime) => {
                    self.refuse(lifetime, "kernels have no lifetimes; remove this");
                    continue;
                }
            };
            if names.contains(name) {
                self.refuse(name, "this name is declared twice; rename one");
            }
            names.push(name.clone());
        }
        names
    }

    pub(super) fn leave_generics(&mut self) {
        self.type_generics.clear();
        self.const_generics.clear();
    }

    fn arguments(&mut self, signature: &syn::Signature) -> Vec<Argument> {
        let mut arguments = Vec::new();
        let first_binding = self.scope.len();
        for (position, input) in signature.inputs.iter().enumerate() {
            let syn::FnArg::Typed(input) = input else {
                self.refuse(input, "a kernel has no `self`; write `x: T`");
                continue;
            };
            let name = match &*input.pat {
                syn::Pat::Ident(binding) => binding.ident.clone(),
                _ => format_ident!("_argument{position}"),
            };
            let ty = self.written_type(&input.ty);
            let pattern = self.under(&input.attrs, |parser| {
                parser.pattern_since(&input.pat, Refutable::No, first_binding)
            });
            let mut argument =
                Argument { name, pattern, ty, is_param: false, is_index: false, default: None };
            for attribute in &input.attrs {
                if attribute.path().is_ident("param") {
                    argument.is_param = true;
                    argument.default = self.param_default(attribute);
                } else if matches!(&attribute.meta, syn::Meta::Path(path) if path.is_ident("index"))
                {
                    argument.is_index = true;
                } else {
                    self.plain_attribute(attribute);
                }
            }
            arguments.push(argument);
        }
        arguments
    }
}
