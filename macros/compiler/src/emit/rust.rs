//! IR as a Rust function.

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Paths, scaffold};
use crate::ir::{self, Callee, Constant, Function, Op, Operand, Shape, Slot, Statement, ValueId};
use crate::types::Scalar;

/// A scalar form with at most this many values is offered for inlining into other crates.
const MAX_INLINED_VALUES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// Keeps its branches. It is compiled once, for the baseline instruction set.
    Scalar,
    /// Branch-free, for two elements. It is inlined into a loop for each instruction set.
    Vector,
    /// The same with its rare branches.
    Whole,
}

impl Form {
    /// What the names of its functions start with.
    pub fn prefix(self) -> &'static str {
        match self {
            Form::Scalar => "scalar",
            Form::Vector => "vector",
            Form::Whole => "whole",
        }
    }

    /// The same for their profiles.
    pub fn profile_prefix(self) -> &'static str {
        if self == Form::Whole { "WHOLE_PROFILE" } else { "PROFILE" }
    }
}

/// The function takes its flattened arguments and returns a tuple of its flattened results. If it
/// `asserts`, which only a scalar form does, the tuple is in a `Result`.
pub fn function(
    name: &Ident,
    code: &Function,
    callees: &[Callee],
    form: Form,
    asserts: bool,
    paths: &Paths,
) -> TokenStream {
    let inline = match form {
        Form::Vector | Form::Whole => quote!(#[inline(always)]),
        Form::Scalar if code.slots.len() <= MAX_INLINED_VALUES => quote!(#[inline]),
        Form::Scalar => quote!(),
    };
    let (names, types) = ((0..code.arguments).map(value), code.slots.iter().map(slot_type));
    let results = code.results.iter().map(slot_type);
    let mut result = quote!((#(#results,)*));
    if asserts {
        result = quote!(__rt::Result<#result, &'static __rt::Assertion>);
    }
    let body = Writer { slots: &code.slots, callees, form, asserts, paths }.block(&code.body);
    quote! {
        #inline
        pub fn #name(#(#names: #types),*) -> #result { #body }
    }
}

pub fn scalar_type(scalar: Scalar) -> Ident {
    format_ident!("{scalar}")
}

/// As it lies in memory, where a `bool` may be any byte.
pub fn stored_type(scalar: Scalar) -> Ident {
    scalar_type(if scalar == Scalar::Bool { Scalar::U8 } else { scalar.held() })
}

pub fn slot_type(slot: &Slot) -> TokenStream {
    let (scalar, stored) = (scalar_type(slot.scalar), stored_type(slot.scalar));
    match slot.shape {
        Shape::One => quote!(#scalar),
        Shape::Array(length) => {
            let length = Literal::u32_unsuffixed(length);
            quote!([#scalar; #length])
        }
        Shape::Table => quote!(&[#stored]),
    }
}

pub fn value(id: ValueId) -> Ident {
    scaffold("v", id)
}

pub fn constant(constant: Constant) -> TokenStream {
    let ty = scalar_type(constant.ty);
    let (is_negative, magnitude) = match constant.ty {
        Scalar::Bool => return if constant.bits == 0 { quote!(false) } else { quote!(true) },
        float if float.is_float() && !constant.float().is_finite() => {
            let bits = Literal::u64_unsuffixed(constant.bits);
            return quote!(<#ty>::from_bits(#bits));
        }
        Scalar::F32 => {
            (constant.float().is_sign_negative(), format!("{:?}", constant.float().abs() as f32))
        }
        Scalar::F64 => {
            (constant.float().is_sign_negative(), format!("{:?}", constant.float().abs()))
        }
        _ => (constant.int() < 0, constant.int().abs().to_string()),
    };
    let literal: Option<Literal> = format!("{magnitude}_{ty}").parse().ok();
    if is_negative { quote!((-#literal)) } else { quote!(#literal) }
}

pub fn operand(operand: &Operand) -> TokenStream {
    match operand {
        Operand::Value(id) => quote::ToTokens::into_token_stream(value(*id)),
        Operand::Constant(known) => constant(*known),
        Operand::Array(all) if all.iter().all(|element| *element == all[0]) => {
            let (element, length) = (constant(all[0]), all.len());
            quote!([#element; #length])
        }
        Operand::Array(all) => {
            let elements = all.iter().copied().map(constant);
            quote!([#(#elements),*])
        }
    }
}

pub struct Writer<'a> {
    pub slots: &'a [Slot],
    pub callees: &'a [Callee],
    pub form: Form,
    pub asserts: bool,
    pub paths: &'a Paths<'a>,
}

impl Writer<'_> {
    fn block(&self, block: &[Statement]) -> TokenStream {
        block.iter().map(|statement| self.statement(statement)).collect()
    }

    pub fn statement(&self, statement: &Statement) -> TokenStream {
        match statement {
            Statement::Let(id, op, operands) => {
                let (name, result) =
                    (value(*id), self.operation(*op, operands, self.slots[*id].scalar));
                quote!(let #name = #result;)
            }
            Statement::Variable(id, initial) => {
                let (name, initial) = (value(*id), operand(initial));
                quote!(let mut #name = #initial;)
            }
            Statement::Assign(id, new) => {
                let (name, new) = (value(*id), operand(new));
                quote!(#name = #new;)
            }
            Statement::Store { array, index, value: new } => {
                let (name, index, new) = (value(*array), operand(index), operand(new));
                quote!(#name[#index as usize] = #new;)
            }
            Statement::Call { results, callee, arguments } => {
                let function = self.paths.item(self.form.prefix(), &self.callees[*callee]);
                let (results, arguments) =
                    (results.iter().copied().map(value), arguments.iter().map(operand));
                let check =
                    (self.asserts && self.callees[*callee].facts.asserts).then(|| quote!(?));
                quote!(let (#(#results,)*) = #function(#(#arguments),*) #check;)
            }
            Statement::If { condition, then, otherwise, .. } => {
                let (condition, then, other) =
                    (operand(condition), self.block(then), self.block(otherwise));
                let otherwise = (!otherwise.is_empty()).then(|| quote!(else { #other }));
                quote!(if #condition { #then } #otherwise)
            }
            Statement::Loop(body) => {
                let body = self.block(body);
                quote!(loop { #body })
            }
            Statement::Break => quote!(break;),
            Statement::Continue => quote!(continue;),
            Statement::Return(results) => {
                let results = results.iter().map(operand);
                match self.asserts {
                    true => quote!(return __rt::Result::Ok((#(#results,)*));),
                    false => quote!(return (#(#results,)*);),
                }
            }
            Statement::Fail(text) => {
                let (code, text) = (ir::assertion_code(text), &**text);
                quote!(return __rt::Result::Err(&__rt::Assertion { code: #code, text: #text });)
            }
        }
    }

    fn primitives(&self) -> &'static str {
        if self.form == Form::Scalar { "scalar" } else { "vector" }
    }

    fn operation(&self, op: Op, operands: &[Operand], result: Scalar) -> TokenStream {
        let Slot { scalar: ty, shape } = operands[0].slot(self.slots);
        let all: Vec<TokenStream> = operands.iter().map(operand).collect();
        let (a, b, rest) = (&all[0], all.get(1), &all[1..]);
        let method = |name: &str| {
            let name = format_ident!("{name}");
            quote!(#a.#name(#(#rest),*))
        };
        // The two forms have different best instructions for these.
        let primitive = |name: &str| {
            let (module, name) =
                (format_ident!("{}", self.primitives()), format_ident!("{name}_{ty}"));
            quote!(__rt::#module::#name(#(#all),*))
        };
        let has_plain_divisor =
            operands.get(1).and_then(Operand::constant).is_some_and(|b| b.bits != 0);
        let result_type = scalar_type(result);
        match op {
            Op::Copy => quote!(#a),
            Op::Add if ty.is_float() => quote!(#a + #b),
            Op::Sub if ty.is_float() => quote!(#a - #b),
            Op::Mul if ty.is_float() => quote!(#a * #b),
            Op::Div if ty.is_float() => quote!(#a / #b),
            Op::Add => method("wrapping_add"),
            Op::Sub => method("wrapping_sub"),
            Op::Mul => method("wrapping_mul"),
            Op::MulHigh => quote!(((#a as u64 * #b as u64) >> 32) as u32),
            Op::Div if has_plain_divisor => method("wrapping_div"),
            Op::Rem if has_plain_divisor => method("wrapping_rem"),
            Op::Div => primitive("div"),
            Op::Rem => primitive("rem"),
            Op::Fma => primitive("fma"),
            Op::Floor => primitive("floor"),
            Op::Ceil => primitive("ceil"),
            Op::Trunc => primitive("trunc"),
            Op::Rint => primitive("rint"),
            Op::Neg => quote!(-#a),
            Op::Abs => method("abs"),
            Op::Sqrt => method("sqrt"),
            Op::IsNan => quote!(#a != #a),
            Op::Not => quote!(!#a),
            Op::And if self.form != Form::Scalar => {
                let [a, b] = [0, 1].map(|at| vector_mask(&operands[at]));
                quote!(#a & #b)
            }
            Op::And => quote!(#a & #b),
            Op::Or => quote!(#a | #b),
            Op::Xor => quote!(#a ^ #b),
            Op::Shl => method("wrapping_shl"),
            Op::Shr => method("wrapping_shr"),
            Op::CountOnes => method("count_ones"),
            Op::LeadingZeros => method("leading_zeros"),
            Op::TrailingZeros => method("trailing_zeros"),
            Op::Eq => quote!(#a == #b),
            Op::Lt => quote!(#a < #b),
            Op::Le => quote!(#a <= #b),
            Op::Select if self.form != Form::Scalar => quote!(__rt::vector::select(#(#all),*)),
            Op::Select => {
                let c = &all[2];
                quote!(if #a { #b } else { #c })
            }
            Op::Convert(to) if self.form != Form::Scalar && ty.is_float() && to.is_integer() => {
                primitive(&format!("{to}_from"))
            }
            Op::Convert(_) => quote!(#a as #result_type),
            Op::ToBits => method("to_bits"),
            Op::FromBits => quote!(<#result_type>::from_bits(#a)),
            Op::Array => quote!([#(#all),*]),
            Op::Index if shape == Shape::Table && ty == Scalar::Bool => {
                quote!(__rt::lookup(#a, #b) != 0)
            }
            Op::Index if shape == Shape::Table => quote!(__rt::lookup(#a, #b)),
            Op::Index => {
                let is_constant = matches!(operands[0], Operand::Array(_));
                let array = if is_constant { quote!((const { &#a })) } else { quote!(#a) };
                // The index is in range already, but a check that LLVM cannot remove stops it vectorising.
                let last = operands[0].slot(self.slots).count().saturating_sub(1);
                match self.form == Form::Scalar || operands[1].constant().is_some() {
                    true => quote!(#array[#b as usize]),
                    false => quote!(#array[::core::cmp::Ord::min(#b, #last) as usize]),
                }
            }
            Op::Len => quote!(#a.len() as u32),
        }
    }
}

/// An operand of `&` in the vector form. Of two complementary masks one has its top bit set, so
/// hiding those keeps LLVM from the merge that it miscompiles; see the primitive `hidden`.
fn vector_mask(mask: &Operand) -> TokenStream {
    match mask.constant() {
        Some(Constant { ty, bits }) if ty.bits() >= 32 && bits >> (ty.bits() - 1) == 1 => {
            let ty = scalar_type(ty);
            quote!((__rt::vector::hidden(#bits) as #ty))
        }
        _ => operand(mask),
    }
}
