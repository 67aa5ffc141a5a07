//! A [`LanesForm`] as a Rust function.
//!
//! A varying value is a local of the loop over the lanes that defines it. If another step needs it,
//! it is also kept in a *column*: an array with one entry for each lane.

use std::collections::BTreeSet;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote};

use super::rust::{self, Form, operand, scalar_type, slot_type, stored_type, value};
use super::{Paths, scaffold};
use crate::ir::{
    self, Callee, Convention, LanesForm, Op, Operand, Owner, Shape, Slot, Statement, Step, ValueId,
};
use crate::program::Instance;
use crate::types::Scalar;

/// A function, and which of its arguments are uniform.
pub type Variant = (Callee, Vec<bool>);

/// The forms that kernels need, those that other invocations may, and all that those call here.
pub fn items(mut wanted: Vec<Variant>, instances: &[Instance], paths: &Paths) -> TokenStream {
    for Instance { callee, code, .. } in instances {
        if callee.facts.has_lanes() && callee.owner != Owner::Local {
            let arguments = &code.function.slots[..code.function.arguments];
            wanted.push((
                callee.clone(),
                arguments.iter().map(|slot| slot.is_always_uniform()).collect(),
            ));
        }
    }
    let (mut written, mut tokens) = (Vec::new(), TokenStream::new());
    while let Some(variant) = wanted.pop() {
        let instance = instances.iter().find(|instance| instance.callee == variant.0);
        let Some(instance) = instance.filter(|_| !written.contains(&variant)) else { continue };
        let (owner, function) =
            (paths.owner(&variant.0.owner), function(instance, &variant.1, paths, &mut wanted));
        tokens.extend(quote!(#[doc(hidden)] impl #owner { #function }));
        written.push(variant);
    }
    tokens
}

/// The start of a variant's name. It has a `u` for each uniform argument, and a `v` for the others.
pub fn prefix(is_uniform: &[bool]) -> String {
    format!("lanes_{}", String::from_iter(is_uniform.iter().map(|&is| if is { 'u' } else { 'v' })))
}

/// A column of zeros, for values of `slot`.
pub fn new_column(slot: Slot) -> TokenStream {
    let zero = operand(&Operand::zero(Slot::one(slot.scalar)));
    for_each_element(slot, quote!([#zero; __rt::lanes::LANES]))
}

/// Reads the value of `slot` that `column` has in `lane`.
pub fn load(slot: Slot, column: &Ident, lane: &Ident) -> TokenStream {
    match slot.shape {
        Shape::Array(_) => quote!(__rt::lanes::row(&#column, #lane)),
        Shape::One | Shape::Table => quote!(#column[#lane]),
    }
}

pub fn store(slot: Slot, column: &Ident, lane: &Ident, new: &Ident) -> TokenStream {
    match slot.shape {
        Shape::Array(_) => quote!(__rt::lanes::set_row(&mut #column, #lane, #new);),
        Shape::One | Shape::Table => quote!(#column[#lane] = #new;),
    }
}

/// A `while` is less work for rustc than a `for`.
pub fn for_each_lane(lane: &Ident, body: TokenStream) -> TokenStream {
    quote! {
        let mut #lane = 0;
        while #lane < __rt::lanes::LANES { #body #lane += 1; }
    }
}

fn column_type(slot: Slot) -> TokenStream {
    let scalar = scalar_type(slot.scalar);
    for_each_element(slot, quote!([#scalar; __rt::lanes::LANES]))
}

/// An array has a column for each of its elements.
fn for_each_element(slot: Slot, column: TokenStream) -> TokenStream {
    let Shape::Array(length) = slot.shape else { return column };
    let length = Literal::u32_unsuffixed(length);
    quote!([#column; #length])
}

fn column(id: ValueId) -> Ident {
    scaffold("c", id)
}

/// The first argument of every lanes form: the instructions that lookups may use.
fn level() -> Ident {
    scaffold("level", 0)
}

fn function(
    instance: &Instance,
    is_uniform: &[bool],
    paths: &Paths,
    wanted: &mut Vec<Variant>,
) -> TokenStream {
    let ir::Code { function: code, callees } = &instance.code;
    let convention = |callee: &Callee| match callee.owner {
        _ if !callee.facts.has_lanes() => Convention::BranchFree,
        Owner::Local | Owner::Exported(_) => Convention::Specialised,
        Owner::Imported(_) | Owner::Library(..) => Convention::General,
    };
    let form = ir::lanes_form(code, is_uniform, &Vec::from_iter(callees.iter().map(convention)));
    let columns = Columns::new(&form, code.arguments + 1);
    let is_wide = form.varying.iter().any(|&id| form.slots[id].scalar.bits() == 64);
    let mut writer = Writer {
        statements: rust::Writer {
            slots: &form.slots,
            callees,
            form: Form::Vector,
            paths,
            asserts: false,
        },
        form: &form,
        columns: &columns,
        flag: format_ident!("Flag{}", if is_wide { 64_u8 } else { 32 }),
        lane: scaffold("lane", 0),
        wanted,
    };
    let arguments = (0..=code.arguments).map(|id| match form.varying.contains(&id) {
        true => (column(id), column_type(form.slots[id])),
        false => (value(id), slot_type(&form.slots[id])),
    });
    let (names, types): (Vec<_>, Vec<_>) = arguments.unzip();
    let declared: TokenStream =
        columns.kept.difference(&columns.given).map(|&id| writer.declare(id)).collect();
    let body = writer.block(&form.body);
    let result_types = form.results.iter().map(|&id| column_type(form.slots[id]));
    let results = form.results.iter().copied().map(column);
    let name = format_ident!("{}_{}", prefix(is_uniform), instance.callee.symbol);
    let level = level();
    quote! {
        #[inline(always)]
        pub fn #name(#level: __rt::lanes::Supported, #(#names: #types),*) -> (#(#result_types,)*) {
            #declared
            #body
            (#(#results,)*)
        }
    }
}

/// The values that have columns.
#[derive(Default)]
struct Columns {
    kept: BTreeSet<ValueId>,
    /// Those whose columns come from the caller or a callee.
    given: BTreeSet<ValueId>,
    /// Those whose columns go to one.
    passed: BTreeSet<ValueId>,
}

impl Columns {
    fn new(form: &LanesForm, arguments: usize) -> Columns {
        let mut columns = Columns::default();
        columns.given.extend(0..arguments);
        columns.passed.extend(&form.results);
        columns.survey(&form.body, &form.slots);
        columns.kept.extend(&columns.given | &columns.passed);
        columns.kept.retain(|id| form.varying.contains(id));
        columns
    }

    fn survey(&mut self, block: &[Step], slots: &[Slot]) {
        for step in block {
            match step {
                Step::Each { statements, any } => {
                    self.kept.extend(inherited(statements, any));
                    // LLVM does not vectorise a loop that has an array of its own in memory.
                    self.kept.extend(statements.iter().filter_map(|statement| {
                        let (array, index) = indexed(statement)?;
                        (index.constant().is_none() && slots[array].shape != Shape::Table)
                            .then_some(array)
                    }));
                }
                Step::Call { results, arguments, .. } => {
                    self.given.extend(results);
                    self.passed.extend(arguments.iter().filter_map(Operand::value));
                }
                Step::Lookup { result, index, .. } => {
                    self.given.insert(*result);
                    self.passed.insert(*index);
                }
                Step::Loop(body) => self.survey(body, slots),
                Step::Once(_) | Step::MayDefer(..) | Step::BreakIf(_) => {}
            }
        }
    }
}

/// The values that a [`Step::Each`] mentions and does not define.
fn inherited(statements: &[Statement], any: &Option<(ValueId, Operand)>) -> BTreeSet<ValueId> {
    let mut values = BTreeSet::from_iter(any.iter().filter_map(|(_, condition)| condition.value()));
    for statement in statements.iter().rev() {
        for &id in statement.written() {
            match statement {
                Statement::Assign(..) | Statement::Store { .. } => values.insert(id),
                _ => values.remove(&id),
            };
        }
        values.extend(statement.read());
    }
    values
}

/// The array and the index, if the statement reads or writes one element.
fn indexed(statement: &Statement) -> Option<(ValueId, &Operand)> {
    match statement {
        Statement::Let(_, Op::Index, operands) => Some((operands[0].value()?, &operands[1])),
        Statement::Store { array, index, .. } => Some((*array, index)),
        _ => None,
    }
}

struct Writer<'a> {
    statements: rust::Writer<'a>,
    form: &'a LanesForm,
    columns: &'a Columns,
    /// The type that stands for `bool` in the function's own columns.
    flag: Ident,
    lane: Ident,
    wanted: &'a mut Vec<Variant>,
}

impl Writer<'_> {
    fn holds_flags(&self, id: ValueId) -> bool {
        let Columns { given, passed, .. } = self.columns;
        self.form.slots[id] == Slot::one(Scalar::Bool)
            && !given.contains(&id)
            && !passed.contains(&id)
    }

    /// Such an array has no local, except while a statement uses it whole.
    fn is_kept_array(&self, id: ValueId) -> bool {
        self.columns.kept.contains(&id) && self.form.slots[id].shape != Shape::One
    }

    fn declare(&self, id: ValueId) -> TokenStream {
        let (name, flag) = (column(id), &self.flag);
        let zeros = match self.holds_flags(id) {
            true => quote!([__rt::lanes::#flag::Clear; __rt::lanes::LANES]),
            false => new_column(self.form.slots[id]),
        };
        quote!(let mut #name = #zeros;)
    }

    fn load(&self, id: ValueId) -> TokenStream {
        let (name, entry) = (value(id), load(self.form.slots[id], &column(id), &self.lane));
        let conversion = self.holds_flags(id).then(|| quote!(.is_set()));
        quote!(let mut #name = #entry #conversion;)
    }

    fn store(&self, id: ValueId) -> TokenStream {
        let (name, column, lane, flag) = (value(id), column(id), &self.lane, &self.flag);
        match self.holds_flags(id) {
            true => quote!(#column[#lane] = __rt::lanes::#flag::new(#name);),
            false => store(self.form.slots[id], &column, lane, &name),
        }
    }

    fn block(&mut self, block: &[Step]) -> TokenStream {
        block.iter().map(|step| self.step(step)).collect()
    }

    fn step(&mut self, step: &Step) -> TokenStream {
        let rust::Writer { callees, paths, .. } = self.statements;
        match step {
            Step::Once(statement) => self.plain(statement),
            Step::Each { statements, any } => self.each(statements, any),
            Step::Call { results, callee, arguments } => {
                let varying = |argument: &Operand| {
                    argument.value().filter(|id| self.form.varying.contains(id))
                };
                let own = &arguments[..arguments.len() - 1];
                let is_uniform: Vec<bool> =
                    own.iter().map(|argument| varying(argument).is_none()).collect();
                let function = paths.item(&prefix(&is_uniform), &callees[*callee]);
                let arguments =
                    arguments.iter().map(|argument| match varying(argument).map(column) {
                        Some(column) => quote!(#column),
                        None => operand(argument),
                    });
                let results = results.iter().copied().map(column);
                let level = level();
                let call = quote!(let (#(#results,)*) = #function(#level, #(#arguments),*););
                self.wanted.push((callees[*callee].clone(), is_uniform));
                call
            }
            Step::Lookup { result, table, index } => {
                let (result, index, level, len) =
                    (column(*result), column(*index), level(), table.len());
                let (bits, scalar) = (table[0].ty.bits(), scalar_type(table[0].ty));
                let padded = table.iter().cycle().take((ir::REGISTER_TABLE_BITS / bits) as usize);
                let (padded, function) =
                    (padded.copied().map(rust::constant), format_ident!("permute_{bits}"));
                quote!(let #result = __rt::lanes::#function::<#scalar, #len>(#level, [#(#padded),*], #index);)
            }
            Step::MayDefer(id, called) => {
                let name = value(*id);
                let profiles = called.iter().map(|&callee| paths.item("PROFILE", &callees[callee]));
                quote!(let #name = const { #(#profiles.defers)||* };)
            }
            Step::Loop(body) => {
                let body = self.block(body);
                quote!(loop { #body })
            }
            Step::BreakIf(condition) => {
                let condition = operand(condition);
                quote!(if #condition { break; })
            }
        }
    }

    fn each(&self, statements: &[Statement], any: &Option<(ValueId, Operand)>) -> TokenStream {
        let is_kept_scalar =
            |id: &ValueId| self.columns.kept.contains(id) && !self.is_kept_array(*id);
        let loads =
            inherited(statements, any).into_iter().filter(is_kept_scalar).map(|id| self.load(id));
        let written = BTreeSet::from_iter(statements.iter().flat_map(Statement::written).copied());
        let stores = written.into_iter().filter(is_kept_scalar).map(|id| self.store(id));
        let statements = statements.iter().map(|statement| self.statement(statement));
        let body = quote!(#(#loads)* #(#statements)* #(#stores)*);
        let Some((id, condition)) = any else { return for_each_lane(&self.lane, body) };
        let (name, condition, flag) = (value(*id), operand(condition), &self.flag);
        let each =
            for_each_lane(&self.lane, quote!(#body #name |= __rt::lanes::#flag::bit(#condition);));
        quote!(let mut #name = 0; #each let #name = #name != 0;)
    }

    fn statement(&self, statement: &Statement) -> TokenStream {
        if let Some((array, index)) =
            indexed(statement).filter(|(array, _)| self.is_kept_array(*array))
        {
            let (column, index, lane) = (column(array), operand(index), &self.lane);
            let element = quote!(#column[#index as usize][#lane]);
            return match statement {
                Statement::Store { value: new, .. } => {
                    let new = operand(new);
                    quote!(#element = #new;)
                }
                _ => {
                    let name = value(statement.written()[0]);
                    quote!(let #name = #element;)
                }
            };
        }
        if let Some((table, index)) = indexed(statement)
            && let Slot { scalar, shape: Shape::Table } = self.form.slots[table]
        {
            let (name, table, index) =
                (value(statement.written()[0]), value(table), operand(index));
            let (stored, test) =
                (stored_type(scalar), (scalar == Scalar::Bool).then(|| quote!(!= 0)));
            return quote!(let #name = __rt::lanes::lookup(#table, &[0 as #stored], #index) #test;);
        }
        let is_kept = |id: &ValueId| self.is_kept_array(*id);
        let loads = statement.read().filter(is_kept).map(|id| self.load(id));
        let stores = statement.written().iter().copied().filter(is_kept).map(|id| self.store(id));
        let plain = match statement {
            Statement::Assign(id, new) if is_kept(id) => {
                self.plain(&Statement::Variable(*id, new.clone()))
            }
            other => self.plain(other),
        };
        quote!(#(#loads)* #plain #(#stores)*)
    }

    fn plain(&self, statement: &Statement) -> TokenStream {
        let Statement::Call { results, callee, arguments } = statement else {
            return self.statements.statement(statement);
        };
        // The branch-free form computes a pair, of which the second is dead code here.
        let function = self.statements.paths.item("vector", &self.statements.callees[*callee]);
        let (results, arguments) =
            (results.iter().copied().map(value), arguments.iter().map(operand));
        quote!(let (#(#results, _,)*) = #function(#(#arguments, #arguments),*);)
    }
}
