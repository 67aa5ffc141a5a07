//! Conversions between the types that plain Rust has and the flattened ones of generated functions.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::spelling::{Spelling, number_type};
use super::{Paths, definition, scaffold};
use crate::family::{Family, Member};
use crate::leaves::{self, leaves};
use crate::report::Report;
use crate::types::{Scalar, Type};

/// An array that flattening rearranges is converted element by element, up to this many leaves.
const MAX_REARRANGED: usize = 256;

/// Whether `ty` is an array that generated functions hold as Rust does.
fn is_plain_array(ty: &Type) -> bool {
    let Type::Array(element, _) = ty else { return false };
    element.scalar().is_some_and(|scalar| scalar.held() == scalar)
}

/// Takes Rust values apart. They are moved, so they need not be `Copy`.
#[derive(Default)]
struct Splitter {
    /// What must run before the expressions that the methods give.
    statements: TokenStream,
    names: usize,
}

impl Splitter {
    /// The fields of a tuple or struct, or the elements of an array.
    fn parts<'t>(&mut self, ty: &'t Type, value: &TokenStream) -> Vec<(&'t Type, TokenStream)> {
        let types: Vec<&Type> = match ty {
            Type::Array(element, _) => vec![element; ty.length().unwrap_or(0) as usize],
            _ => ty.members().into_iter().map(|(_, ty)| ty).collect(),
        };
        let names: Vec<Ident> =
            (self.names..).take(types.len()).map(|at| scaffold("s", at)).collect();
        self.names += names.len();
        self.statements.extend(match ty {
            Type::Array(..) => quote!(let [#(#names),*] = #value;),
            Type::Struct(..) => quote!(let (#(#names,)*) = __rt::Record::split(#value);),
            _ => quote!(let (#(#names,)*) = #value;),
        });
        types.into_iter().zip(names.iter().map(|name| quote!(#name))).collect()
    }

    /// The leaves of `value`. Each is a Rust number; an enum is its discriminant.
    fn leaves(&mut self, ty: &Type, value: TokenStream) -> Vec<TokenStream> {
        match ty {
            Type::Enum(_) => vec![quote!(__rt::Record::<i32>::split(#value))],
            _ if ty.is_group() => self
                .parts(ty, &value)
                .into_iter()
                .flat_map(|(ty, part)| self.leaves(ty, part))
                .collect(),
            _ => vec![value],
        }
    }

    /// The flattened arguments that stand for `value`.
    fn flattened(&mut self, ty: &Type, value: TokenStream) -> Vec<TokenStream> {
        match ty {
            Type::Tuple(_) | Type::Struct(..) => self
                .parts(ty, &value)
                .into_iter()
                .flat_map(|(ty, part)| self.flattened(ty, part))
                .collect(),
            _ if is_plain_array(ty) => vec![value],
            Type::Array(..) => {
                let mut columns = vec![Vec::new(); ty.slots().len()];
                for (leaf, value) in leaves(ty).iter().zip(self.leaves(ty, value)) {
                    for (column, scalar) in
                        columns[leaf.slot..].iter_mut().zip(held(leaf.ty, value))
                    {
                        column.push(scalar);
                    }
                }
                columns.into_iter().map(|column| quote!([#(#column),*])).collect()
            }
            Type::Enum(_) => self.leaves(ty, value),
            _ => held(ty, value),
        }
    }
}

/// The scalars of a leaf, in their held types.
fn held(ty: &Type, value: TokenStream) -> Vec<TokenStream> {
    match ty {
        Type::Scalar(narrow) if narrow.is_narrow() => vec![quote!(#value.to_f32())],
        Type::Scalar(Scalar::Usize) => vec![quote!(#value as u32)],
        Type::Complex(_) => vec![quote!(#value.re), quote!(#value.im)],
        Type::Table(_) => vec![quote!(&__rt::TableElement::scalars(#value))],
        _ => vec![value],
    }
}

/// The Rust value that the leading `slots` stand for, or their element at `position`.
fn assembled(ty: &Type, mut slots: &[Ident], position: Option<usize>) -> TokenStream {
    if let Type::Tuple(_) | Type::Struct(..) | Type::Complex(_) = ty {
        let mut parts = Vec::new();
        for (_, member) in ty.members() {
            parts.push(assembled(member, slots, position));
            slots = &slots[member.slots().len()..];
        }
        return match ty {
            Type::Complex(_) => quote!(__rt::types::Complex::new(#(#parts),*)),
            Type::Struct(..) => quote!(__rt::Record::join((#(#parts,)*))),
            _ => quote!((#(#parts,)*)),
        };
    }
    let slot = slots.first();
    let scalar = position.map_or(quote!(#slot), |position| quote!(#slot[#position]));
    match ty {
        Type::Array(element, _) if position.is_some() || !is_plain_array(ty) => {
            let length = ty.length().unwrap_or(0) as usize;
            let start = position.unwrap_or(0) * length;
            let elements = (start..start + length).map(|at| assembled(element, slots, Some(at)));
            quote!([#(#elements),*])
        }
        Type::Enum(_) => quote!(__rt::Record::<i32>::join(#scalar)),
        Type::Scalar(narrow) if narrow.is_narrow() => {
            let name = number_type(ty, &quote!(__rt));
            quote!(#name::from_f32(#scalar))
        }
        Type::Scalar(Scalar::Usize) => quote!(#scalar as usize),
        _ => scalar,
    }
}

fn has_rust_twin(ty: &Type) -> bool {
    let is_unfit = |ty: &Type| match ty {
        Type::Array(..) if !is_plain_array(ty) => {
            ty.slots().is_empty() || leaves::count(ty) > MAX_REARRANGED
        }
        other => *other == Type::Invalid,
    };
    !ty.contains(&is_unfit)
}

/// The impls by which a call takes a grouped parameter, one per type that a loop gives it.
pub fn groups(family: &Family, spelling: &Spelling, report: &mut Report) -> TokenStream {
    let (owner, call) = (definition(family.name()), scaffold("call", 0));
    let (mut tokens, mut done) = (TokenStream::new(), Vec::new());
    for member in
        family.members.iter().filter(|member| family.is_ufunc() && member.compiled.is_some())
    {
        let pairs = family.first().arguments.iter().zip(&member.arguments);
        let mut next = 0;
        for (at, (argument, ty)) in pairs.filter(|(argument, _)| argument.is_param).enumerate() {
            let indices = next..next + leaves::count(ty).min(crate::limits::PARAMETERS);
            next = indices.end;
            if !ty.is_group() || done.contains(&(at, ty)) {
                continue;
            }
            done.push((at, ty));
            let name =
                spelling.ty(ty).inspect_err(|message| report.error(argument.ty.site, message));
            let Ok(name) = name else { continue };
            let mut splitter = Splitter::default();
            let (leaves, statements) = (splitter.leaves(ty, quote!(self)), splitter.statements);
            tokens.extend(quote! {
                impl __rt::Group<#owner, #at> for #name {
                    fn set(self, #call: &mut __rt::Call<'_>) {
                        #statements
                        #(#call.set_param(#indices, __rt::Operand::from(#leaves));)*
                    }
                }
            });
        }
    }
    tokens
}

/// The impls behind `name::scalar(…)`, one per instance whose types Rust can name here.
pub fn scalar_calls(
    family: &Family,
    paths: &Paths,
    spelling: &Spelling,
    is_complete: bool,
) -> TokenStream {
    let is_callable =
        |member: &&Member| member.arguments.iter().chain([&member.result]).all(has_rust_twin);
    let mut callable: Vec<&Member> = family.members.iter().filter(is_callable).collect();
    // After a mistake there may be twins, whose impls would conflict.
    callable.retain(|member| is_complete || member.compiled.is_some());
    callable
        .into_iter()
        .filter_map(|member| scalar_call(family, member, paths, spelling, is_complete))
        .collect()
}

fn scalar_call(
    family: &Family,
    member: &Member,
    paths: &Paths,
    spelling: &Spelling,
    is_complete: bool,
) -> Option<TokenStream> {
    let (owner, arguments) = (definition(family.name()), Type::Tuple(member.arguments.clone()));
    let (takes, gives) = (spelling.ty(&arguments).ok()?, spelling.ty(&member.result).ok()?);
    let name = scaffold("arguments", 0);
    let body = match member.compiled.as_ref().filter(|_| is_complete) {
        Some(compiled) => {
            let (function, mut splitter) =
                (paths.item("scalar", &compiled.callee), Splitter::default());
            let (values, statements) =
                (splitter.flattened(&arguments, quote!(#name)), splitter.statements);
            let results: Vec<Ident> =
                (0..member.result.slots().len()).map(|at| scaffold("r", at)).collect();
            let value = assembled(&member.result, &results, None);
            let check = compiled
                .callee
                .facts
                .asserts
                .then(|| quote!(.unwrap_or_else(|failed| failed.panic())));
            quote! {
                #statements
                let (#(#results,)*) = #function(#(#values),*) #check;
                #value
            }
        }
        None => quote!(loop {}),
    };
    Some(quote! {
        impl __rt::ScalarFunction<#takes, #gives> for #owner {
            #[inline]
            fn call(#name: #takes) -> #gives { #body }
        }
    })
}
