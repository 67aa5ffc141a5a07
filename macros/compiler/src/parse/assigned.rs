//! Checks that a local of `let x;` has a value before it is read, and only one unless it is `mut`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem::{replace, take};

use crate::ast::{Adaptor, Expr, ExprKind, LocalId, Source, Statement};
use crate::report::{Report, Site};

/// `deferred` has those locals, each with whether it is `mut`.
pub(super) fn check(body: &Expr, deferred: &HashMap<LocalId, bool>, report: &mut Report) {
    if !deferred.is_empty() {
        Flow { deferred, report, state: State::default(), targets: Vec::new() }.expr(body);
    }
}

/// What holds on some path to a point. So both are empty where no path leads.
#[derive(Clone, Default)]
struct State {
    unset: BTreeSet<LocalId>,
    /// The immutable locals that have been assigned, and where.
    set: BTreeMap<LocalId, Site>,
}

impl State {
    fn join(&mut self, other: State) {
        self.unset.extend(other.unset);
        self.set.extend(other.set);
    }
}

/// The states at the jumps out of a loop or labelled block.
#[derive(Default)]
struct Jumps {
    breaks: State,
    continues: State,
}

struct Flow<'a> {
    deferred: &'a HashMap<LocalId, bool>,
    report: &'a mut Report,
    state: State,
    targets: Vec<Jumps>,
}

const TWICE: &str = "this variable may have a value already; declare it with `let mut`";

impl Flow<'_> {
    fn exprs<'e>(&mut self, all: impl IntoIterator<Item = &'e Expr>) {
        all.into_iter().for_each(|expr| self.expr(expr));
    }

    fn expr(&mut self, expr: &Expr) {
        use ExprKind::*;
        match &expr.kind {
            Local(id) if self.state.unset.contains(id) => {
                self.report.error(expr.site, "this may have no value yet; assign it on every path");
            }
            Bool(_) | Number(_) | Local(_) | Const(_) | Length(_) | Associated(..) | Unset => {}
            // It may have been a jump or an assignment.
            Invalid => self.state = State::default(),
            Tuple(all) | Array(all) | Call(_, _, all) | Construct(_, _, all) | Method(_, all) => {
                self.exprs(all)
            }
            Repeat(inner, _)
            | Field(inner, _)
            | Neg(inner)
            | Not(inner)
            | Cast(inner, _)
            | Assert(inner, _) => self.expr(inner),
            Struct(_, fields, base) => {
                self.exprs(fields.iter().map(|field| &field.value).chain(base.as_deref()))
            }
            Index(first, second) | Binary(_, first, second) => self.exprs([&**first, second]),
            And(..) | Or(..) => {
                let otherwise = self.condition(expr);
                self.state.join(otherwise);
            }
            Assign(operator, place, value) => {
                self.expr(value);
                match place.kind {
                    Local(id) if operator.is_none() => self.assign(id, place.site),
                    _ => self.expr(place),
                }
            }
            Block(statements, tail) => {
                statements.iter().for_each(|statement| self.statement(statement));
                self.exprs(tail.as_deref());
            }
            If { condition, then, otherwise, .. } => {
                let if_false = self.condition(condition);
                self.expr(then);
                let after_then = replace(&mut self.state, if_false);
                self.exprs(otherwise.as_deref());
                self.state.join(after_then);
            }
            Match(value, arms) => {
                self.expr(value);
                let (mut untaken, mut after) = (take(&mut self.state), State::default());
                for arm in arms {
                    self.state = untaken.clone();
                    arm.guard.iter().for_each(|guard| untaken.join(self.condition(guard)));
                    self.expr(&arm.value);
                    after.join(take(&mut self.state));
                }
                self.state = after;
            }
            While(condition, body) => self.repeat(|flow| flow.condition(condition), body),
            Loop(body) => self.repeat(|_| State::default(), body),
            For(repeat) => {
                match &repeat.source {
                    Source::Range { start, end, .. } => self.exprs([start, end]),
                    Source::Elements(sequence) => self.expr(sequence),
                }
                for adaptor in &repeat.adaptors {
                    if let Adaptor::StepBy(step) = adaptor {
                        self.expr(step);
                    }
                }
                self.repeat(|flow| flow.state.clone(), &repeat.body);
            }
            Labeled(body) => {
                self.targets.push(Jumps::default());
                self.expr(body);
                self.state.join(self.targets.pop().unwrap_or_default().breaks);
            }
            Break(target, value) => {
                self.exprs(value.as_deref());
                self.targets[*target].breaks.join(take(&mut self.state));
            }
            Continue(target) => self.targets[*target].continues.join(take(&mut self.state)),
            Return(value) => {
                self.exprs(value.as_deref());
                self.state = State::default();
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Let(pattern, _, Expr { kind: ExprKind::Unset, .. }) => {
                self.state.unset.extend(pattern.locals())
            }
            Statement::Let(_, _, value) | Statement::Expr(value, _) => self.expr(value),
        }
    }

    fn assign(&mut self, id: LocalId, site: Site) {
        let was_unset = self.state.unset.remove(&id);
        if self.state.set.contains_key(&id) {
            self.report.error(site, TWICE);
        } else if was_unset && self.deferred.get(&id) == Some(&false) {
            self.state.set.insert(id, site);
        }
    }

    /// Leaves the state in which a condition is true, and gives that in which it is false.
    fn condition(&mut self, condition: &Expr) -> State {
        match &condition.kind {
            ExprKind::And(left, right) => {
                let mut if_false = self.condition(left);
                if_false.join(self.condition(right));
                if_false
            }
            ExprKind::Or(left, right) => {
                let left_false = self.condition(left);
                let left_true = replace(&mut self.state, left_false);
                let if_false = self.condition(right);
                self.state.join(left_true);
                if_false
            }
            ExprKind::Not(inner) => {
                let if_false = self.condition(inner);
                replace(&mut self.state, if_false)
            }
            _ => {
                self.expr(condition);
                self.state.clone()
            }
        }
    }

    /// `head` starts each step, and gives the state in which the loop ends there.
    fn repeat(&mut self, head: impl FnOnce(&mut Self) -> State, body: &Expr) {
        let before = self.state.clone();
        self.targets.push(Jumps::default());
        let mut after = head(self);
        self.expr(body);
        let Jumps { breaks, continues } = self.targets.pop().unwrap_or_default();
        self.state.join(continues);
        for (id, site) in &self.state.set {
            if before.unset.contains(id) && !before.set.contains_key(id) {
                self.report.error(*site, TWICE);
            }
        }
        after.join(breaks);
        self.state = after;
    }
}
