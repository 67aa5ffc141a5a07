//! The types of blocks, branches and loops.

use super::{Checker, Class, Effort, Kind};
use crate::ast::{Adaptor, Arm, Expr, ExprKind, For, Source, Statement};
use crate::types::{Scalar, Type};

const BOOL: Type = Type::Scalar(Scalar::Bool);

impl<'s> Checker<'_, 's> {
    /// Checks `expr` against `expected` if it is control flow. Gives whether it is.
    pub(super) fn control(&mut self, expr: &'s Expr, expected: &Type) -> bool {
        let found = match &expr.kind {
            ExprKind::Block(statements, tail) => self.block(statements, tail.as_deref(), expected),
            ExprKind::If { condition, then, otherwise, .. } => {
                self.expect(condition, &BOOL);
                match otherwise {
                    Some(otherwise) => {
                        let first = self.maybe(|checker| checker.expect(then, expected));
                        self.diverges |= first & self.maybe(|c| c.expect(otherwise, expected));
                        None
                    }
                    None if self.unknowns.unify(expected, &Type::UNIT) => {
                        self.maybe(|checker| checker.expect(then, &Type::UNIT));
                        None
                    }
                    None => {
                        self.maybe(|checker| drop(checker.infer(then)));
                        Some(Type::UNIT)
                    }
                }
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => {
                self.expect(left, &BOOL);
                self.maybe(|checker| checker.expect(right, &BOOL));
                Some(BOOL)
            }
            ExprKind::Match(value, arms) => {
                self.arms(value, arms, expected);
                None
            }
            ExprKind::Assert(condition, _) => {
                self.expect(condition, &BOOL);
                Some(Type::UNIT)
            }
            ExprKind::While(condition, body) => {
                let (diverges, is_left) =
                    self.target(Type::UNIT, |checker| checker.expect(condition, &BOOL));
                self.diverges |= diverges && !is_left;
                self.loop_body(body, Type::UNIT);
                Some(Type::UNIT)
            }
            ExprKind::For(repeat) => {
                self.for_loop(repeat);
                Some(Type::UNIT)
            }
            ExprKind::Loop(body) => {
                self.diverges |= !self.loop_body(body, expected.clone());
                None
            }
            ExprKind::Labeled(body) => {
                let (diverges, is_left) =
                    self.target(expected.clone(), |checker| checker.expect(body, expected));
                self.diverges |= diverges && !is_left;
                None
            }
            ExprKind::Break(target, value) => {
                self.targets[*target].1 = true;
                self.jump(expr, value.as_deref(), &self.targets[*target].0.clone())
            }
            ExprKind::Continue(_) => self.jump(expr, None, &Type::UNIT),
            ExprKind::Return(value) => self.jump(expr, value.as_deref(), &self.result.clone()),
            _ => return false,
        };
        match found {
            Some(found) => self.unify(expr.site, expected, &found),
            None => self.demands.push((expr.site, expected.clone(), Class::Storable)),
        }
        true
    }

    /// Checks code that may not run. Gives whether it diverges when it does.
    fn maybe(&mut self, check: impl FnOnce(&mut Self)) -> bool {
        let before = std::mem::replace(&mut self.diverges, false);
        check(self);
        std::mem::replace(&mut self.diverges, before)
    }

    fn jump(&mut self, jump: &Expr, value: Option<&'s Expr>, ty: &Type) -> Option<Type> {
        match value {
            Some(value) => self.expect(value, ty),
            None => self.unify(jump.site, ty, &Type::UNIT),
        }
        self.diverges = true;
        None
    }

    fn block(
        &mut self,
        statements: &'s [Statement],
        tail: Option<&'s Expr>,
        expected: &Type,
    ) -> Option<Type> {
        let diverges =
            self.maybe(|checker| statements.iter().for_each(|next| checker.statement(next)));
        self.diverges |= diverges;
        if let Some(tail) = tail {
            self.expect(tail, expected);
        }
        (tail.is_none() && !diverges).then_some(Type::UNIT)
    }

    fn statement(&mut self, statement: &'s Statement) {
        match statement {
            Statement::Let(pattern, written, value) => {
                let ty = match written {
                    Some(written) => self.written_type(written),
                    None => self.unknowns.fresh(Kind::Any),
                };
                self.expect(value, &ty);
                self.pattern(pattern, &ty);
            }
            Statement::Expr(expr, true) => self.expect(expr, &Type::UNIT),
            Statement::Expr(expr, false) => drop(self.infer(expr)),
        }
    }

    fn arms(&mut self, value: &'s Expr, arms: &'s [Arm], expected: &Type) {
        let ty = self.infer(value);
        let mut all_diverge = true;
        for arm in arms {
            self.pattern(&arm.pattern, &ty);
            if let Some(guard) = &arm.guard {
                self.maybe(|checker| checker.expect(guard, &BOOL));
            }
            all_diverge &= self.maybe(|checker| checker.expect(&arm.value, expected));
        }
        self.diverges |= all_diverge;
    }

    /// Gives whether the body has a `break`.
    fn loop_body(&mut self, body: &'s Expr, value: Type) -> bool {
        self.target(value, |checker| checker.expect(body, &Type::UNIT)).1
    }

    /// Checks what a `break` with a `value` can leave. Gives whether it diverges, and has one.
    fn target(&mut self, value: Type, check: impl FnOnce(&mut Self)) -> (bool, bool) {
        self.targets.push((value, false));
        let diverges = self.maybe(check);
        (diverges, self.targets.pop().is_some_and(|(_, is_left)| is_left))
    }

    fn for_loop(&mut self, repeat: &'s For) {
        let item = match &repeat.source {
            Source::Range { start, end, .. } => {
                let ty = self.infer(start);
                self.expect(end, &ty);
                self.demands.push((start.site.to(end.site), ty.clone(), Class::Countable));
                ty
            }
            Source::Elements(sequence) => {
                self.infer(sequence);
                let ty = self.known(sequence, Effort::Decide).unwrap_or(Type::Invalid);
                self.element(sequence, &ty)
            }
        };
        for adaptor in &repeat.adaptors {
            if let Adaptor::StepBy(step) = adaptor {
                self.expect(step, &Scalar::Usize.into());
            }
        }
        let item =
            if repeat.is_enumerated { Type::Tuple(vec![Scalar::Usize.into(), item]) } else { item };
        self.pattern(&repeat.pattern, &item);
        self.loop_body(&repeat.body, Type::UNIT);
    }
}
