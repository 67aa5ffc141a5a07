//! What callers must know about a function's code, beyond its types.

use crate::ast::{Invocation, Role};
use crate::ir::{self, Code, MAX_REGISTER_ARRAY, Obstacle, Op, Shape, Statement, ValueId};
use crate::library;
use crate::parse::name_of;
use crate::program::Instance;
use crate::report::{Report, Site};

/// The helpers of the maths library that have a loop on their common path. None asserts.
const LOOPING_HELPERS: &[&str] = &["saturating_pow", "overflowing_pow", "ilog"];

/// Those that read a register table there, each with what the symbols of those instances start with.
const LOOKUP_HELPERS: &[(&str, &str)] = &[("powf", "f32_"), ("expf", "c64_")];

/// They cover the function's callees too.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Facts {
    /// Whether an assertion can fail. If so, its scalar form returns a `Result`.
    pub asserts: bool,
    /// Whether its common path has a loop, and it has a [`LanesForm`](ir::LanesForm) to run that.
    pub loops: bool,
    /// Whether it has that form without a loop, to read small constant tables.
    pub looks_up: bool,
    /// What keeps its common path from vectorising.
    pub obstacle: Option<Obstacle>,
}

/// Where a function meets its obstacle.
#[derive(Clone, Copy)]
pub enum Cause {
    Value(ValueId),
    /// A call, by its callee's index and its first result.
    Call(usize, Option<ValueId>),
    Signature,
}

impl Facts {
    pub fn of_library(name: &str, symbol: &str) -> Facts {
        let looks_up = LOOKUP_HELPERS.iter().any(|it| it.0 == name && symbol.starts_with(it.1));
        Facts { loops: LOOPING_HELPERS.contains(&name), looks_up, ..Facts::default() }
    }

    pub fn has_lanes(self) -> bool {
        self.loops || self.looks_up
    }

    pub fn of(code: &Code, is_ufunc: bool) -> (Facts, Option<Cause>) {
        let Code { function, callees } = code;
        let path = ir::common_path(&function.body);
        let loops = path.iter().any(|statement| match statement {
            Statement::Call { callee, .. } => callees[*callee].facts.loops,
            other => matches!(other, Statement::Loop(_)),
        });
        let own = if loops {
            long_array(function, &path, is_ufunc).map(|cause| (Obstacle::LongArray, cause))
        } else if function.slots.iter().any(|slot| matches!(slot.shape, Shape::Array(_))) {
            ir::vector_form(function).obstacle.map(|(obstacle, id)| (obstacle, Cause::Value(id)))
        } else {
            None
        };
        let inherited = |statement: &&Statement| {
            let Statement::Call { results, callee, .. } = statement else { return None };
            Some((callees[*callee].facts.obstacle?, Cause::Call(*callee, results.first().copied())))
        };
        let (obstacle, cause) = own.or_else(|| path.iter().find_map(inherited)).unzip();
        let asserts =
            callees.iter().any(|callee| callee.facts.asserts) || !function.assertions().is_empty();
        let has_lookups = path.iter().any(|statement| match statement {
            Statement::Call { callee, .. } => callees[*callee].facts.looks_up,
            Statement::Let(_, Op::Index, operands) => operands[0].register_table().is_some(),
            _ => false,
        });
        let looks_up = has_lookups
            && !loops
            && obstacle.is_none()
            && long_array(function, &path, is_ufunc).is_none();
        (Facts { asserts, loops: loops && own.is_none(), looks_up, obstacle }, cause)
    }
}

/// Callers learn the facts of a method from [`Facts::of_library`], so the library must live up to them.
pub fn check_library(source: &Invocation, instances: &[Instance], report: &mut Report) {
    for Instance { function, callee, .. } in instances {
        let function = &source.functions[*function];
        let name = name_of(&function.name);
        let is_method = function.role == Role::Helper && library::is_method(&name);
        if is_method && callee.facts != Facts::of_library(&name, &callee.symbol) {
            let message = "a method must vectorise and not assert, and be in the compiler's \
                           `LOOPING_HELPERS` just if its common path has a loop, and in its \
                           `LOOKUP_HELPERS` just if that reads a small constant table";
            report.error(Site::from(&function.name), message);
        }
    }
}

/// An array that is too long to keep for each lane. A helper's lanes share any such argument.
fn long_array(function: &ir::Function, path: &[&Statement], is_ufunc: bool) -> Option<Cause> {
    let is_long = |slot: &ir::Slot| slot.count() > MAX_REGISTER_ARRAY;
    let mut written = path.iter().flat_map(|statement| statement.written());
    let inputs = &function.slots[..if is_ufunc { function.arguments } else { 0 }];
    match written.find(|&&id| is_long(&function.slots[id])) {
        Some(&id) => Some(Cause::Value(id)),
        None => inputs.iter().chain(&function.results).any(is_long).then_some(Cause::Signature),
    }
}

/// The reason and the remedy, for `#[vectorize]`.
pub fn explain(obstacle: Obstacle) -> String {
    match obstacle {
        Obstacle::ComputedStore => "this stores to an array at a computed index; use constant \
                                    indices, or put it under `if rare(…)`"
            .into(),
        Obstacle::LongArray => format!(
            "this needs an array of over {MAX_REGISTER_ARRAY} elements for each element; shorten \
             it, or put it under `if rare(…)`"
        ),
    }
}
