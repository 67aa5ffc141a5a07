//! `#[reduction(…)]`.

use proc_macro2::Ident;
use syn::meta::ParseNestedMeta;
use syn::{Attribute, Meta, Token};

use super::{Parser, name_of};
use crate::ast::{Function, Reduction};
use crate::report::Site;

impl Parser<'_> {
    pub(super) fn reduction(&mut self, attribute: &Attribute) -> Reduction {
        let site = Site::of(attribute);
        let mut reduction =
            Reduction { site, combine: None, finish: None, identity: None, axis: None };
        let parse = |option: ParseNestedMeta| {
            let is_repeated = match option.path.get_ident().map(name_of).as_deref() {
                Some("combine") => reduction.combine.replace(self.stage(&option)?).is_some(),
                Some("finish") => reduction.finish.replace(self.stage(&option)?).is_some(),
                Some("axis") => reduction.axis.replace(axis(&option)?).is_some(),
                Some("identity") => {
                    let identity = self.anonymous_constant(&option.value()?.parse()?);
                    reduction.identity.replace(identity).is_some()
                }
                _ => return Err(option.error("expected `combine`, `identity`, `finish` or `axis`")),
            };
            if is_repeated { Err(option.error("this is given twice; remove one")) } else { Ok(()) }
        };
        let parsed = match attribute.meta {
            Meta::Path(_) => Ok(()),
            _ => attribute.parse_nested_meta(parse),
        };
        if self.report.accept(parsed).is_none() {
            reduction.combine = None;
        } else if reduction.combine.is_none() {
            self.refuse(attribute, "name the function that merges two states: `combine = …`");
        }
        reduction
    }

    /// The function that `combine` or `finish` names.
    fn stage(&mut self, option: &ParseNestedMeta) -> syn::Result<Ident> {
        let value: syn::Expr = option.value()?.parse()?;
        let name: Option<Ident> = syn::parse2(quote::ToTokens::to_token_stream(&value)).ok();
        name.filter(|name| self.callable.contains(&name_of(name))).ok_or_else(|| {
            let message = "name a function that this `ufunc!` defines, or imports with a `use`";
            syn::Error::new_spanned(&value, message)
        })
    }

    /// `combine` and `finish` may be all that reads a parameter.
    pub(super) fn count_params_as_read(&mut self, function: &Function) {
        for param in function.arguments.iter().filter(|argument| argument.is_param) {
            let mut variables =
                self.invocation.variables[function.argument_variables.clone()].iter_mut();
            if let Some(variable) = variables.find(|variable| variable.name == param.name) {
                variable.is_read = true;
            }
        }
    }
}

fn axis(option: &ParseNestedMeta) -> syn::Result<isize> {
    let value = option.value()?;
    let sign = if value.parse::<Option<Token![-]>>()?.is_some() { -1 } else { 1 };
    Ok(sign * isize::from(value.parse::<syn::LitInt>()?.base10_parse::<i16>()?))
}
