//! The CPU kernel of each loop.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::lanes::{self, Variant};
use super::rust::{Form, stored_type};
use super::{Paths, scaffold};
use crate::facts::Facts;
use crate::ir::{Callee, Slot, intern};
use crate::types::Type;

/// The types that a kernel takes and gives.
pub struct Operands<'t> {
    pub inputs: Vec<&'t Type>,
    pub params: Vec<&'t Type>,
    pub outputs: Vec<&'t Type>,
}

/// Which kernels a loop has besides the plain one.
#[derive(Clone, Copy, PartialEq)]
pub enum Constructor {
    Plain,
    Binary,
    Reorderable,
    Combining,
}

impl Operands<'_> {
    pub fn constructor(&self, is_reorderable: bool) -> Constructor {
        match (&self.inputs[..], &self.outputs[..]) {
            ([first, second], [only])
                if first.held() == only.held() && first.is_dtype() && second.is_dtype() =>
            {
                match is_reorderable && second.held() == only.held() {
                    true => Constructor::Reorderable,
                    false => Constructor::Binary,
                }
            }
            _ => Constructor::Plain,
        }
    }
}

/// The kernels of one scope. Loops that share their code share a kernel.
pub struct Kernels<'a> {
    paths: &'a Paths<'a>,
    known: Vec<(Callee, Vec<Type>, Constructor)>,
    pub items: TokenStream,
    variants: &'a mut Vec<Variant>,
}

impl<'a> Kernels<'a> {
    pub fn new(paths: &'a Paths<'a>, variants: &'a mut Vec<Variant>) -> Self {
        Kernels { paths, known: Vec::new(), items: TokenStream::new(), variants }
    }

    pub fn count(&self) -> usize {
        self.known.len()
    }

    /// The static that has the code of `entry`. If it is new, its kernel's type is `name`.
    pub fn code(
        &mut self,
        name: &Ident,
        entry: &Callee,
        operands: &Operands,
        constructor: Constructor,
    ) -> TokenStream {
        let types = operands.inputs.iter().chain(&operands.params).chain(&operands.outputs);
        let (key, count) =
            ((entry.clone(), types.map(|ty| ty.held()).collect(), constructor), self.count());
        let code = format_ident!("CODE{}", intern(&mut self.known, key));
        if self.count() > count {
            let kernel = self.kernel(name, entry, operands, constructor, &code);
            self.items.extend(kernel);
        }
        quote!(#code)
    }

    fn kernel(
        &mut self,
        name: &Ident,
        entry: &Callee,
        Operands { inputs, params, outputs }: &Operands,
        constructor: Constructor,
        code: &Ident,
    ) -> TokenStream {
        let [input, twin, param, output, twin_output] =
            [("i", inputs), ("j", inputs), ("p", params), ("o", outputs), ("q", outputs)]
                .map(|(prefix, types)| Row::new(prefix, types));
        let [scalar, profile, whole_profile, wgsl] =
            ["scalar", "PROFILE", "WHOLE_PROFILE", "WGSL"].map(|item| self.paths.item(item, entry));
        let constructor = match constructor {
            Constructor::Plain => quote!(code::<#name>),
            Constructor::Binary => quote!(binary_code::<#name, _, _>),
            Constructor::Reorderable => quote!(reorderable_code::<#name, _>),
            Constructor::Combining => quote!(combining_code::<#name>),
        };

        let lanes = entry.facts.has_lanes().then(|| self.lanes(entry, &input, &param, &output));
        let check = entry.facts.asserts.then(|| quote!(?));

        let Row { ty: input_type, nested: input_pattern, .. } = &input;
        let Row { ty: param_type, nested: param_pattern, .. } = &param;
        let Row { ty: output_type, nested: output_value, scalars: results, .. } = &output;
        let Row { nested: twin_value, scalars: twin_results, .. } = &twin_output;
        let [arguments, twin_arguments] =
            [&input, &twin].map(|row| [row.scalars.as_slice(), &param.scalars].concat());
        let (twin_pattern, defers, twin_defers) =
            (&twin.nested, scaffold("defers", 0), scaffold("defers", 1));
        let pairs = [Form::Vector, Form::Whole].map(|form| {
            let (method, function) =
                (format_ident!("{}", form.prefix()), self.paths.item(form.prefix(), entry));
            quote! {
                #[inline(always)]
                fn #method(
                    #input_pattern: Self::Inputs,
                    #twin_pattern: Self::Inputs,
                    #param_pattern: Self::Params<'_>,
                ) -> ((Self::Outputs, bool), (Self::Outputs, bool)) {
                    let (#(#results, #twin_results,)* #defers, #twin_defers) =
                        #function(#(#arguments, #twin_arguments),*);
                    ((#output_value, #defers), (#twin_value, #twin_defers))
                }
            }
        });
        quote! {
            struct #name;
            impl __rt::Elementwise for #name {
                type Inputs = #input_type;
                type Params<'a> = #param_type;
                type Outputs = #output_type;
                const PROFILE: __rt::table::Profile = #profile;
                const WHOLE_PROFILE: __rt::table::Profile = #whole_profile;
                #[inline(always)]
                fn scalar(#input_pattern: Self::Inputs, #param_pattern: Self::Params<'_>) -> __rt::Checked<Self::Outputs> {
                    let (#(#results,)*) = #scalar(#(#arguments),*) #check;
                    __rt::Result::Ok(#output_value)
                }
                #(#pairs)*
                #lanes
            }
            static #code: __rt::table::Code = __rt::#constructor(#wgsl);
        }
    }

    /// The items by which a kernel with loops or lookups computes a batch.
    fn lanes(&mut self, entry: &Callee, input: &Row, param: &Row, output: &Row) -> TokenStream {
        let is_uniform =
            [vec![false; input.scalars.len()], vec![true; param.scalars.len()]].concat();
        let function = self.paths.item(&lanes::prefix(&is_uniform), entry);
        self.variants.push((entry.clone(), is_uniform));
        let [level, load, lane, defers] =
            ["level", "load", "lane", "defers"].map(|name| scaffold(name, 0));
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
        let Facts { loops, looks_up, .. } = entry.facts;
        let (params, results) = (&param.scalars, &output.scalars);
        quote! {
            const LOOPS: bool = #loops;
            const LOOKS_UP: bool = #looks_up;
            #[inline(always)]
            fn lanes(
                #level: __rt::lanes::Supported,
                #load: impl ::core::ops::Fn(usize) -> Self::Inputs,
                #param_pattern: Self::Params<'_>,
            ) -> impl ::core::ops::Fn(usize) -> (Self::Outputs, bool) {
                #(let mut #inputs = #zeros;)*
                #fill
                let (#(#outputs,)* #defers,) = #function(#level, #(#inputs,)* #(#params,)* [true; __rt::lanes::LANES]);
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
                Type::Array(..) => match (ty.element().is_complex(), slots[0].count() as usize) {
                    (true, len) => {
                        (quote!(__rt::Planes<#scalar, #len>), quote!(__rt::Planes(#(#names),*)))
                    }
                    (false, len) => (quote!([#scalar; #len]), quote!(#(#names)*)),
                },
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
