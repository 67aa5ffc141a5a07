//! The options in attributes: type lists, rules, reductions and parameters.

use proc_macro2::Ident;
use syn::parse::{Parse, ParseStream};
use syn::punctuated::Punctuated;
use syn::{Attribute, Error, Meta, Token};

use super::{Parser, concrete_type, name_of};
use crate::ast::{ConstId, Reduce, Rule};
use crate::limits;
use crate::report::Site;
use crate::types::{Bindings, Scalar, Type};

/// Attributes that change nothing in a kernel.
const IGNORED: &[&str] =
    &["doc", "allow", "expect", "warn", "deny", "inline", "must_use", "rustfmt"];

/// The lints that rustc applies to bodies, and their groups.
const LINTS: &[&str] = &["unused_variables", "unused_mut", "unused", "warnings"];

/// Collects attributes.
pub(super) struct Attributes<'s>(Vec<&'s Attribute>);

impl<'s> syn::visit::Visit<'s> for Attributes<'s> {
    fn visit_attribute(&mut self, attribute: &'s Attribute) {
        self.0.push(attribute);
    }

    // A nested item is refused whole or, if it is a constant, visited when it is declared.
    fn visit_item(&mut self, _: &'s syn::Item) {}
}

impl Parser<'_> {
    /// Checks attributes in a place where none has a meaning.
    pub(super) fn plain_attributes(&mut self, attributes: &[Attribute]) {
        attributes.iter().for_each(|attribute| self.plain_attribute(attribute));
    }

    /// Parses under the lint levels that `attributes` set.
    pub(super) fn under<T>(
        &mut self,
        attributes: &[Attribute],
        parse: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let depth = self.levels.len();
        self.levels.extend(attributes.iter().filter_map(lint_level));
        let parsed = parse(self);
        self.levels.truncate(depth);
        parsed
    }

    /// Checks every attribute that `walk` visits, however deep.
    pub(super) fn inner_attributes<'s>(&mut self, walk: impl FnOnce(&mut Attributes<'s>)) {
        let mut found = Attributes(Vec::new());
        walk(&mut found);
        found.0.into_iter().for_each(|attribute| self.plain_attribute(attribute));
    }

    /// Checks attributes that are passed on to rustc.
    pub(super) fn rust_attributes(&mut self, attributes: &[Attribute]) {
        const REFUSED: &[&str] = &[
            "cfg",
            "types",
            "helper",
            "reduce",
            "reduction",
            "reject",
            "route",
            "flush_safe",
            "vectorize",
            "param",
        ];
        let is_refused =
            |attribute: &&Attribute| REFUSED.iter().any(|name| attribute.path().is_ident(name));
        attributes.iter().filter(is_refused).for_each(|attribute| self.plain_attribute(attribute));
    }

    pub(super) fn plain_attribute(&mut self, attribute: &Attribute) {
        let name = attribute.path().segments.first().map(|first| first.ident.to_string());
        match name.unwrap_or_default().as_str() {
            name if IGNORED.contains(&name) => {}
            "cfg" | "cfg_attr" => {
                self.refuse(attribute, "`ufunc!` cannot evaluate `cfg`; put it on the invocation");
            }
            _ => self.refuse(
                attribute,
                "this attribute has no meaning here; functions take `types`, `helper`, `reduce`, \
                 `reduction`, `reject`, `route`, `flush_safe` and `vectorize`, and arguments take \
                 `param` and `index`",
            ),
        }
    }

    /// The instances that `#[types(…)]` or `#[helper(…)]` lists.
    pub(super) fn instances(&mut self, attribute: &Attribute, generics: &[Ident]) -> Vec<Bindings> {
        let parsed = instances(attribute, generics);
        self.report.accept(parsed).unwrap_or_default()
    }

    /// `#[reject(a, b)]` or `#[route((a, b) => target)]`.
    pub(super) fn rule(&mut self, attribute: &Attribute, is_route: bool) -> Option<Rule> {
        let site = Site::of(attribute);
        let parsed = attribute.parse_args_with(|input: ParseStream| {
            if !is_route {
                return Ok(Rule { site, inputs: commas(input, type_set)?, target: None });
            }
            let inputs = one_or_tuple(input, type_set)?;
            input.parse::<Token![=>]>()?;
            Ok(Rule { site, inputs, target: Some(one_or_tuple(input, listed_type)?) })
        });
        self.report.accept(parsed)
    }

    pub(super) fn reduce(&mut self, attribute: &Attribute) -> Reduce {
        let site = Site::of(attribute);
        let mut reduce = Reduce { site, identity: None, reorderable: false, widen: false };
        let parsed = attribute.parse_nested_meta(|option| {
            match option.path.get_ident().map(name_of).as_deref() {
                Some("reorderable") => reduce.reorderable = true,
                Some("widen") => reduce.widen = true,
                Some("identity") => {
                    reduce.identity = Some(self.anonymous_constant(&option.value()?.parse()?));
                }
                _ => return Err(option.error("expected `identity = …`, `reorderable` or `widen`")),
            }
            Ok(())
        });
        self.report.accept(parsed);
        reduce
    }

    /// The default in `#[param(default = …)]`.
    pub(super) fn param_default(&mut self, attribute: &Attribute) -> Option<ConstId> {
        if matches!(attribute.meta, Meta::Path(_)) {
            return None;
        }
        let mut default = None;
        let parsed = attribute.parse_nested_meta(|option| {
            if !option.path.is_ident("default") {
                return Err(option.error("expected `default = …`"));
            }
            default = Some(self.anonymous_constant(&option.value()?.parse()?));
            Ok(())
        });
        self.report.accept(parsed);
        default
    }
}

/// What an attribute says about [`LINTS`]. It is repeated for each variable, so `expect` allows.
fn lint_level(attribute: &Attribute) -> Option<proc_macro2::TokenStream> {
    let level = match name_of(attribute.path().get_ident()?).as_str() {
        "allow" | "expect" => quote::quote!(allow),
        "warn" | "deny" => quote::ToTokens::to_token_stream(attribute.path()),
        _ => return None,
    };
    let named = attribute.parse_args_with(|input: ParseStream| commas(input, Meta::parse)).ok()?;
    let is_ours = |lint: &&Meta| {
        matches!(lint, Meta::Path(_)) && LINTS.iter().any(|name| lint.path().is_ident(name))
    };
    let lints: Vec<&Meta> = named.iter().filter(is_ours).collect();
    (!lints.is_empty()).then(|| quote::quote!(#[#level(#(#lints),*)]))
}

/// `T = [f32, f64]` or `(A, B) = [(u8, f32)]`.
struct TypeList {
    variables: Vec<Ident>,
    rows: Vec<Vec<Type>>,
}

impl Parse for TypeList {
    fn parse(input: ParseStream) -> syn::Result<TypeList> {
        let variables = one_or_tuple(input, Ident::parse)?;
        input.parse::<Token![=]>()?;
        if !input.peek(syn::token::Bracket) {
            return Err(input.error("write the types in brackets, as in `T = [f32, f64]`"));
        }
        let content;
        let brackets = syn::bracketed!(content in input);
        let rows = commas(&content, |input| {
            let span = input.span();
            let sets = one_or_tuple(input, type_set)?;
            if sets.len() != variables.len() {
                let message = format!("write {} types here, one per variable", variables.len());
                return Err(Error::new(span, message));
            }
            let single = |set: Vec<Type>| set.into_iter().map(|ty| vec![ty]).collect();
            product(sets.into_iter().map(single), span)
        })?;
        if rows.is_empty() {
            return Err(Error::new(brackets.span.join(), "list at least one type"));
        }
        Ok(TypeList { variables, rows: rows.concat() })
    }
}

fn instances(attribute: &Attribute, generics: &[Ident]) -> syn::Result<Vec<Bindings>> {
    let lists = match &attribute.meta {
        Meta::Path(_) => Vec::new(),
        _ => attribute.parse_args_with(|input: ParseStream| commas(input, TypeList::parse))?,
    };
    let listed: Vec<Ident> = lists.iter().flat_map(|list| list.variables.clone()).collect();
    for (position, variable) in listed.iter().enumerate() {
        if listed[..position].contains(variable) {
            return Err(Error::new(
                variable.span(),
                "this variable is listed twice; keep one list",
            ));
        }
        if !generics.contains(variable) {
            let message =
                format!("`{variable}` is not declared; write `<{variable}>` after the name");
            return Err(Error::new(variable.span(), message));
        }
    }
    let column = |generic: &Ident| {
        listed.iter().position(|variable| variable == generic).ok_or_else(|| {
            let message = format!("list the types of `{generic}`, as in `{generic} = [f32, f64]`");
            Error::new(generic.span(), message)
        })
    };
    let columns = generics.iter().map(column).collect::<syn::Result<Vec<usize>>>()?;
    let rows = product(lists.into_iter().map(|list| list.rows), attribute.pound_token.span)?;
    let bind = |row: Vec<Type>| {
        Bindings(columns.iter().map(|&at| (name_of(&listed[at]), row[at].clone())).collect())
    };
    Ok(rows.into_iter().map(bind).collect())
}

/// Every way to join one row of each factor; the last varies fastest.
fn product(
    factors: impl Iterator<Item = Vec<Vec<Type>>>,
    span: proc_macro2::Span,
) -> syn::Result<Vec<Vec<Type>>> {
    let mut rows = vec![Vec::new()];
    for factor in factors {
        if rows.len() * factor.len() > limits::LOOPS {
            let message = format!("these lists give over {} loops; list fewer", limits::LOOPS);
            return Err(Error::new(span, message));
        }
        let extend = |row: &Vec<Type>| -> Vec<_> {
            factor.iter().map(|tail| [row.as_slice(), tail].concat()).collect()
        };
        rows = rows.iter().flat_map(extend).collect();
    }
    Ok(rows)
}

/// A type, a group, or several in brackets.
fn type_set(input: ParseStream) -> syn::Result<Vec<Type>> {
    if input.peek(syn::token::Bracket) {
        let content;
        syn::bracketed!(content in input);
        return Ok(commas(&content, type_set)?.concat());
    }
    let word = input.fork().parse::<Ident>().ok();
    match word.and_then(|word| Type::group(&word.to_string())) {
        Some(group) => input.parse::<Ident>().map(|_| group),
        None => Ok(vec![listed_type(input)?]),
    }
}

fn listed_type(input: ParseStream) -> syn::Result<Type> {
    let written: syn::Type = input.parse()?;
    let is_listable = |ty: &Type| match ty.is_complex() {
        true => matches!(ty.part(), Some(Scalar::F32 | Scalar::F64)),
        false => ty.is_dtype(),
    };
    concrete_type(&written).filter(is_listable).ok_or_else(|| {
        let message = "not a dtype; list `bool`, `i8` to `u64`, `f16`, `bf16`, `f32`, `f64`, \
                       `Complex<f32>`, `Complex<f64>`, or a group: `int`, `sint`, `uint`, `float`, \
                       `complex`, `all`";
        Error::new_spanned(written, message)
    })
}

fn one_or_tuple<T>(
    input: ParseStream,
    item: fn(ParseStream) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    if !input.peek(syn::token::Paren) {
        return Ok(vec![item(input)?]);
    }
    let content;
    syn::parenthesized!(content in input);
    commas(&content, item)
}

fn commas<T>(
    input: ParseStream,
    item: impl Fn(ParseStream) -> syn::Result<T>,
) -> syn::Result<Vec<T>> {
    let mut items = Punctuated::<T, Token![,]>::new();
    while !input.is_empty() {
        items.push_value(item(input)?);
        if !input.is_empty() {
            items.push_punct(input.parse()?);
        }
    }
    Ok(items.into_iter().collect())
}
