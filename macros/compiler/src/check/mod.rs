//! Infers and checks the types of one instance of a body.
//!
//! Generics are already bound, so a body is checked once per instance, like a template. A rule that
//! needs a type which is not known yet waits as a [`Question`] until the body has been read.

mod call;
mod control;
mod expr;
mod infer;
mod method;
mod operator;
mod pattern;
mod stage;
mod structs;

use std::collections::HashMap;
use std::fmt::Display;

use infer::{Kind, Unknowns};
use operator::Class;
pub use stage::{Chosen, stage};

use crate::ast::{Body, Expr, ExprId, Function, TypeExpr};
use crate::ir::{Callee, Operand, Shape, Slot};
use crate::limits;
use crate::program::Program;
use crate::report::Site;
use crate::types::{Bindings, Scalar, Type};

/// All that lowering needs to know about a body that has no type errors.
#[derive(Default)]
pub struct Typed {
    /// By [`ExprId`].
    pub types: Vec<Type>,
    pub callees: HashMap<ExprId, Callee>,
    /// The values of named constants and variants.
    pub constants: HashMap<ExprId, Vec<Operand>>,
    /// The `T` of each `T::name`.
    pub owners: HashMap<ExprId, Type>,
}

pub fn function<'s>(
    program: &mut Program<'s>,
    function: &'s Function,
    bindings: &Bindings,
    arguments: &[Type],
    result: &Type,
) -> Option<Typed> {
    let mut checker = Checker::new(program, &function.body, bindings, result, None);
    for (argument, ty) in function.arguments.iter().zip(arguments) {
        checker.written.push((argument.ty.site, ty.clone()));
        checker.pattern(&argument.pattern, ty);
    }
    checker.written.push((function.result.site, result.clone()));
    checker.finish(&function.body)
}

pub fn constant<'s>(
    program: &mut Program<'s>,
    body: &'s Body,
    bindings: &Bindings,
    ty: &Type,
) -> Option<Typed> {
    // An identity of 0 serves loops that give `bool` too.
    let lenient = (*ty == Scalar::Bool.into()).then(|| ty.clone());
    Checker::new(program, body, bindings, ty, lenient).finish(body)
}

/// An expression whose rule waits for the types of its operands.
type Question<'s> = &'s Expr;

/// How hard to try to answer a [`Question`].
#[derive(Clone, Copy, PartialEq)]
enum Effort {
    /// Answer only if the types known so far decide it.
    Wait,
    /// Nothing more will be learned: choose, or report a mistake.
    Decide,
}

struct Checker<'c, 's> {
    program: &'c mut Program<'s>,
    bindings: &'c Bindings,
    unknowns: Unknowns,
    typed: Typed,
    sites: Vec<Option<Site>>,
    /// `None` until a pattern binds it.
    locals: Vec<Option<Type>>,
    result: Type,
    /// For each open loop or labelled block, the type of its value and whether a `break` was seen.
    targets: Vec<(Type, bool)>,
    /// Whether the code read last never reaches its end.
    diverges: bool,
    questions: Vec<Question<'s>>,
    /// Types that must turn out to be of a class.
    demands: Vec<(Site, Type, Class)>,
    /// Types that must turn out to be well formed.
    written: Vec<(Site, Type)>,
    calls: Vec<(&'s Expr, call::Target)>,
    failed: bool,
}

impl<'c, 's> Checker<'c, 's> {
    fn new(
        program: &'c mut Program<'s>,
        body: &Body,
        bindings: &'c Bindings,
        result: &Type,
        lenient: Option<Type>,
    ) -> Self {
        Checker {
            program,
            bindings,
            unknowns: Unknowns::new(bindings.types().cloned().chain(lenient).collect()),
            typed: Typed { types: vec![Type::UNIT; body.expr_count], ..Typed::default() },
            sites: vec![None; body.expr_count],
            locals: vec![None; body.local_count],
            result: result.clone(),
            targets: Vec::new(),
            diverges: false,
            questions: Vec::new(),
            demands: Vec::new(),
            written: Vec::new(),
            calls: Vec::new(),
            failed: false,
        }
    }

    fn finish(mut self, body: &'s Body) -> Option<Typed> {
        self.expect(&body.value, &self.result.clone());
        self.answer_questions();
        self.settle_types();
        for (site, ty, class) in std::mem::take(&mut self.demands) {
            self.check_demand(site, &ty, class);
        }
        self.instantiate_callees();
        (!self.failed).then_some(self.typed)
    }

    /// Answers a question now if it can, and later otherwise.
    fn ask(&mut self, question: Question<'s>) -> Type {
        let answer = self.unknowns.fresh(Kind::Any);
        self.typed.types[question.id] = answer.clone();
        if !self.answer(question, Effort::Wait) {
            self.questions.push(question);
        }
        answer
    }

    fn answer_questions(&mut self) {
        while !self.questions.is_empty() {
            let count = self.questions.len();
            let mut questions = std::mem::take(&mut self.questions);
            questions.retain(|question| !self.answer(question, Effort::Wait));
            if questions.len() == count {
                questions.iter().for_each(|question| self.type_literal_receiver(question));
                questions.retain(|question| !self.answer(question, Effort::Wait));
            }
            if questions.len() == count {
                // Operators go first: they pass a known type on to the literals beside it.
                let passes_type_on = |question: &Question| self.has_known_operand(question);
                let next = questions.iter().position(passes_type_on).unwrap_or(0);
                self.answer(questions.remove(next), Effort::Decide);
            }
            self.questions = questions;
        }
    }

    /// Gives literals their default types, and checks that every type can exist.
    fn settle_types(&mut self) {
        let all = self.typed.types.clone();
        // Complex numbers go first, so that their parts default to a float.
        let (complex, others): (Vec<_>, Vec<_>) =
            all.iter().partition(|ty| self.unknowns.resolved(ty).is_complex());
        complex.into_iter().chain(others).for_each(|ty| self.apply_default(ty));
        let sited = self.sites.iter().zip(all).filter_map(|(site, ty)| Some(((*site)?, ty)));
        let sited: Vec<_> = std::mem::take(&mut self.written).into_iter().chain(sited).collect();
        for (site, ty) in sited {
            let ty = self.settled(&ty);
            self.failed |= ty.contains(&|inner| *inner == Type::Invalid);
            if let Some(fault) = fault_of(&ty).filter(|_| !self.failed) {
                self.error(site, fault);
            }
        }
        self.typed.types = self.typed.types.iter().map(|ty| self.settled(ty)).collect();
        self.typed.owners =
            self.typed.owners.iter().map(|(id, ty)| (*id, self.settled(ty))).collect();
    }

    fn apply_default(&mut self, ty: &Type) {
        self.unknowns.unify(ty, &self.unknowns.defaulted(ty));
    }

    /// The final form of a type. What is still unknown belongs to code that never gives a value.
    fn settled(&self, ty: &Type) -> Type {
        let unit = |ty: &Type| if matches!(ty, Type::Unknown(_)) { Type::UNIT } else { ty.clone() };
        self.unknowns.defaulted(ty).map(&unit)
    }

    fn written_type(&mut self, ty: &TypeExpr) -> Type {
        let resolved =
            self.program.resolve(ty, self.bindings, &mut || self.unknowns.fresh(Kind::Any));
        self.written.push((ty.site, resolved.clone()));
        resolved
    }

    /// What is known of the type of an expression that has been read.
    fn type_of(&self, expr: &Expr) -> Type {
        self.unknowns.resolved(&self.typed.types[expr.id])
    }

    fn unify(&mut self, site: Site, expected: &Type, found: &Type) {
        if self.unknowns.unify(expected, found) {
            return;
        }
        let [expected, found] = [expected, found].map(|ty| self.unknowns.defaulted(ty));
        let advice = match (&expected, &found) {
            _ if expected.to_string() == found.to_string() => "; two types have this name".into(),
            (Type::Scalar(Scalar::Bool), Type::Scalar(_)) => "; compare it, as in `x != 0`".into(),
            (Type::Scalar(_), Type::Scalar(_)) => {
                format!("; convert it with `as {}`", self.spelling(&expected))
            }
            (Type::Complex(_), Type::Scalar(_))
                if let Some(name) = self.variable_for(&expected) =>
            {
                format!("; convert it with `as {name}`")
            }
            (Type::Complex(_), Type::Scalar(_)) => "; write `Complex::new(x, 0.0)`".into(),
            (Type::Scalar(_), Type::Complex(_)) => "; take `.re`, `.im` or `.norm()`".into(),
            (Type::Scalar(scalar), Type::Enum(_)) if scalar.is_integer() => {
                format!("; convert it with `as {expected}`")
            }
            _ if found == Type::UNIT => {
                "; end with a value and no `;`, and give `if` an `else`".into()
            }
            _ => String::new(),
        };
        self.error(site, format!("expected `{expected}`, found `{found}`{advice}"));
    }

    /// The type variable that stands for `ty` in this instance.
    fn variable_for(&self, ty: &Type) -> Option<&str> {
        self.bindings.0.iter().find(|(_, bound)| bound == ty).map(|(name, _)| name.as_str())
    }

    /// How to write `ty` so that the other instances are likely to agree.
    fn spelling(&self, ty: &Type) -> String {
        self.variable_for(ty).map_or_else(|| ty.to_string(), str::to_owned)
    }

    fn error(&mut self, site: impl Into<Site>, message: impl Display) -> Type {
        self.program.report.error(site, self.bindings.explain(message));
        self.invalid()
    }

    /// The type of something whose mistake has been reported.
    fn invalid(&mut self) -> Type {
        self.failed = true;
        Type::Invalid
    }
}

/// Why no value can have this type.
pub fn fault_of(ty: &Type) -> Option<String> {
    let holds_table = |ty: &Type| ty.contains(&|inner| matches!(inner, Type::Table(_)));
    let is_variable = |ty: &Type| matches!(ty, Type::Variable(_));
    let is_length = |ty: &Type| matches!(ty, Type::Length(_));
    let own = match ty {
        Type::Complex(part) if is_variable(part) => None,
        Type::Array(_, length) if ty.length().is_none() && !is_variable(length) => {
            Some("write this array's length".into())
        }
        _ if ty.members().iter().any(|(_, member)| is_length(member))
            || matches!(ty, Type::Array(element, _) if is_length(element)) =>
        {
            Some("this has a length where a type belongs; check its generic arguments".into())
        }
        Type::Complex(part) if !matches!(part.scalar(), Some(Scalar::F32 | Scalar::F64)) => {
            Some(format!("`{ty}` does not exist; a complex number has `f32` or `f64` parts"))
        }
        Type::Table(element) if !element.is_dtype() => {
            Some(format!("a lookup table cannot hold `{element}`; use one table per field"))
        }
        Type::Array(..) | Type::Tuple(_) | Type::Struct(..) if holds_table(ty) => {
            Some("a lookup table cannot be part of another value; pass it on its own".into())
        }
        _ => None,
    };
    own.or_else(|| ty.children().into_iter().find_map(fault_of)).or_else(|| {
        let slots = ty.slots();
        let is_long = |slot: &Slot| matches!(slot.shape, Shape::Array(n) if n > limits::SCALARS);
        (slots.iter().any(is_long) || slots.len() > limits::FIELDS).then(too_large)
    })
}

pub fn too_large() -> String {
    let (scalars, fields) = (limits::SCALARS, limits::FIELDS);
    format!(
        "a value has at most {fields} fields and an array {scalars} elements; use a `#[param]` table"
    )
}
