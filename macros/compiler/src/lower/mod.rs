//! Turns a checked body into IR.
//!
//! Each step gives the flattened value of an expression, or `None` if control never gets past it.

mod branch;
mod cast;
mod expr;
mod jump;
mod matching;
mod method;
mod operator;
mod pattern;
mod place;
mod repeat;

use std::fmt::Display;

use crate::ast::{self, Body, Expr};
use crate::check::Typed;
use crate::facts::Facts;
use crate::ir::{self, Builder, Callee, Operand, Owner, Statement};
use crate::limits;
use crate::report::{Report, Site};
use crate::types::{Bindings, Type, symbol};
use place::Place;

/// A value, flattened as [`Type::slots`] says.
type Value = Vec<Operand>;

/// Gives the code, and the expression from which each of its values comes.
pub fn function(
    report: &mut Report,
    function: &ast::Function,
    typed: &Typed,
    bindings: &Bindings,
    arguments: &[Type],
    result: &Type,
) -> Option<(ir::Code, Vec<Site>)> {
    let mut lowerer = Lowerer::new(report, &function.body, typed, bindings);
    let mut declare = |ty: &Type| -> Value {
        ty.slots().into_iter().map(|slot| Operand::Value(lowerer.builder.declare(slot))).collect()
    };
    let values: Vec<Value> = arguments.iter().map(&mut declare).collect();
    let count = lowerer.builder.slots.len();
    for ((argument, ty), value) in function.arguments.iter().zip(arguments).zip(values) {
        lowerer.bind(&argument.pattern, ty, value);
    }
    if let Some(value) = lowerer.expr(&function.body.value) {
        lowerer.builder.block.push(Statement::Return(value));
    }
    if ir::depth(&lowerer.builder.block) > limits::BLOCK_NESTING {
        let limit = limits::BLOCK_NESTING;
        let message = format!("branches and loops nest over {limit} deep; use `match` or a helper");
        lowerer.error::<()>(Site::from(&function.name), message);
    }
    let Lowerer { builder: Builder { slots, block: body }, callees, failed, sites, .. } = lowerer;
    let (results, flush_safe) = (result.slots(), function.flush_safe);
    let mut function = ir::Function { slots, arguments: count, results, body, flush_safe };
    let callees = function.renumber_callees().into_iter().map(|at| callees[at].clone()).collect();
    (!failed).then_some((ir::Code { function, callees }, sites))
}

pub fn constant(
    report: &mut Report,
    body: &Body,
    typed: &Typed,
    bindings: &Bindings,
) -> Option<Value> {
    let mut lowerer = Lowerer::new(report, body, typed, bindings);
    let value = lowerer.expr(&body.value);
    let known = value.filter(|value| !value.iter().any(|part| matches!(part, Operand::Value(_))));
    if known.is_none() && !lowerer.failed {
        return lowerer.error(body.value.site, NOT_CONSTANT);
    }
    known.filter(|_| !lowerer.failed)
}

const NOT_CONSTANT: &str = "this is not known at compile time; use literals, constants, operators \
                            and `as` here, or compute it with `let`";

struct Lowerer<'a> {
    report: &'a mut Report,
    typed: &'a Typed,
    bindings: &'a Bindings,
    builder: Builder,
    callees: Vec<Callee>,
    locals: Vec<Place>,
    /// The open loops and labelled blocks.
    targets: Vec<jump::OpenTarget>,
    /// How many copies of the current code unrolling makes.
    copies: u64,
    /// The expression from which each value comes, and the one that was finished last.
    sites: Vec<Site>,
    latest: Site,
    failed: bool,
}

impl<'a> Lowerer<'a> {
    fn new(report: &'a mut Report, body: &Body, typed: &'a Typed, bindings: &'a Bindings) -> Self {
        Lowerer {
            report,
            typed,
            bindings,
            builder: Builder::default(),
            callees: Vec::new(),
            locals: vec![Place::default(); body.local_count],
            targets: Vec::new(),
            copies: 1,
            sites: Vec::new(),
            latest: body.value.site,
            failed: false,
        }
    }

    fn type_of(&self, expr: &Expr) -> &'a Type {
        &self.typed.types[expr.id]
    }

    fn error<T>(&mut self, site: Site, message: impl Display) -> Option<T> {
        self.report.error(site, self.bindings.explain(message));
        self.failed = true;
        None
    }

    /// Lowers into a block of its own.
    fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> (Vec<Statement>, T) {
        let outer = std::mem::take(&mut self.builder.block);
        let result = lower(self);
        (std::mem::replace(&mut self.builder.block, outer), result)
    }

    /// Calls a helper of the maths library.
    fn library(
        &mut self,
        module: &'static str,
        name: &str,
        types: &[Type],
        result: &Type,
        arguments: Value,
    ) -> Value {
        let symbol = symbol(types, result);
        let facts = Facts::of_library(name, &symbol);
        let callee = Callee { owner: Owner::Library(module, name.to_owned()), symbol, facts };
        self.invoke(callee, arguments, result)
    }

    fn invoke(&mut self, callee: Callee, arguments: Value, result: &Type) -> Value {
        if result.slots().is_empty() && !callee.facts.asserts {
            return Vec::new();
        }
        self.builder.call(ir::intern(&mut self.callees, callee), arguments, &result.slots())
    }
}
