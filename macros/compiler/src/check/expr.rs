//! The type of each kind of expression.

use super::{Checker, Class, Effort, Kind, Question};
use crate::ast::{Expr, ExprKind, Number, Operator, TypeExpr};
use crate::ir::Constant;
use crate::limits;
use crate::types::{Scalar, Type};

impl<'s> Checker<'_, 's> {
    pub(super) fn infer(&mut self, expr: &'s Expr) -> Type {
        let ty = self.infer_kind(expr);
        self.record(expr, ty)
    }

    pub(super) fn record(&mut self, expr: &Expr, mut ty: Type) -> Type {
        // A type can double in size with each statement, so this cannot wait for the end.
        if matches!(expr.kind, ExprKind::Tuple(_) | ExprKind::Struct(..) | ExprKind::Call(..))
            && self.unknowns.resolved(&ty).size() > limits::TYPE_SIZE
        {
            ty = self.error(expr.site, super::too_large());
        }
        self.typed.types[expr.id] = ty.clone();
        self.sites[expr.id] = Some(expr.site);
        ty
    }

    /// Checks that `expr` has a type, reporting a mismatch on the innermost tokens.
    pub(super) fn expect(&mut self, expr: &'s Expr, expected: &Type) {
        if self.control(expr, expected) {
            self.record(expr, expected.clone());
        } else {
            let found = self.infer(expr);
            self.unify(expr.site, expected, &found);
        }
    }

    pub(super) fn infer_all(&mut self, all: &'s [Expr]) -> Vec<Type> {
        all.iter().map(|expr| self.infer(expr)).collect()
    }

    fn infer_kind(&mut self, expr: &'s Expr) -> Type {
        match &expr.kind {
            ExprKind::Bool(_) => Scalar::Bool.into(),
            ExprKind::Number(Number { suffix: Some(scalar), .. }) => (*scalar).into(),
            ExprKind::Number(Number { is_float: true, .. }) => self.unknowns.fresh(Kind::Float),
            ExprKind::Number(_) => self.unknowns.fresh(Kind::Integer),
            ExprKind::Local(id) => self.locals[*id].clone().unwrap_or(Type::Invalid),
            ExprKind::Unset => self.unknowns.fresh(Kind::Any),
            ExprKind::Const(id) => match self.program.constant(*id, self.bindings, None) {
                Some(evaluated) => {
                    self.typed.constants.insert(expr.id, evaluated.value);
                    evaluated.ty
                }
                None => self.invalid(),
            },
            ExprKind::Length(name) => match self.bindings.get(name).and_then(Type::length) {
                Some(length) => {
                    self.typed.constants.insert(expr.id, vec![Constant::u32(length).into()]);
                    Scalar::Usize.into()
                }
                None => self.error(
                    expr.site,
                    format!("`{name}` is not known here; write `{name}` alone as a length"),
                ),
            },
            ExprKind::Associated(owner, name) => self.associated(expr, owner, name),
            ExprKind::Construct(owner, name, arguments) => {
                self.construct(expr, owner, name, arguments)
            }
            ExprKind::Tuple(fields) => Type::Tuple(self.infer_all(fields)),
            ExprKind::Struct(ty, fields, base) => {
                self.struct_literal(expr, ty, fields, base.as_deref())
            }
            ExprKind::Array(elements) => {
                let element = self.unknowns.fresh(Kind::Any);
                elements.iter().for_each(|next| self.expect(next, &element));
                Type::array(element, elements.len() as u32)
            }
            ExprKind::Repeat(element, length) => {
                Type::Array(self.infer(element).into(), self.written_type(length).into())
            }
            ExprKind::Field(base, _) => {
                self.infer(base);
                self.ask(expr)
            }
            ExprKind::Index(base, index) => {
                self.infer(base);
                self.expect(index, &Scalar::Usize.into());
                self.ask(expr)
            }
            ExprKind::Neg(operand) => self.of_class(operand, expr, Class::Negatable),
            ExprKind::Not(operand) => self.of_class(operand, expr, Class::Bits),
            ExprKind::Binary(operator, left, right) => self.binary(expr, *operator, left, right),
            ExprKind::Assign(operator, place, value) => {
                self.assignment(expr, *operator, place, value)
            }
            ExprKind::Cast(value, target) => self.cast(expr, value, target),
            ExprKind::Call(_, _, arguments) | ExprKind::Method(_, arguments) => {
                self.infer_all(arguments);
                self.ask(expr)
            }
            // It may have been a jump, so no value is missed after it.
            ExprKind::Invalid => {
                self.diverges = true;
                self.invalid()
            }
            _ => {
                let ty = self.unknowns.fresh(Kind::Any);
                self.control(expr, &ty);
                ty
            }
        }
    }

    fn of_class(&mut self, operand: &'s Expr, whole: &Expr, class: Class) -> Type {
        let ty = self.infer(operand);
        self.demands.push((whole.site, ty.clone(), class));
        ty
    }

    fn cast(&mut self, cast: &Expr, value: &'s Expr, written: &TypeExpr) -> Type {
        let (source, target) = (self.infer(value), self.written_type(written));
        // As in Rust, `3_000_000_000 as u32` is a `u32` literal. A 16-bit float rounds from `f64`.
        if let (ExprKind::Number(number), Some(scalar)) = (&value.kind, target.scalar())
            && number.suffix.is_none()
            && !scalar.is_narrow()
            && if number.is_float { scalar.is_float() } else { scalar.is_integer() }
            && (scalar.is_signed() || number.is_float || !number.digits.starts_with('-'))
        {
            self.unknowns.unify(&source, &target);
        }
        if let ExprKind::Binary(Operator::Shl, left, right) = &value.kind
            && let (ExprKind::Number(shifted), ExprKind::Number(count)) = (&left.kind, &right.kind)
            && shifted.suffix.is_none()
            && count.digits.parse::<u32>().is_ok_and(|count| count >= i32::BITS)
        {
            self.error(
                left.site,
                "this is an `i32`, so the shift gives 0; add a suffix, as in `1_u64`",
            );
        }
        self.demands.push((cast.site, source, Class::casts_to(written, &target)));
        target
    }

    /// Applies the rule of a question, if the types allow. Gives whether it did.
    pub(super) fn answer(&mut self, question: Question<'s>, effort: Effort) -> bool {
        let answer = match &question.kind {
            ExprKind::Field(base, field) => {
                self.known(base, effort).map(|ty| self.field(question.site, &ty, field))
            }
            ExprKind::Index(base, _) => self.known(base, effort).map(|ty| self.element(base, &ty)),
            ExprKind::Binary(_, left, right) => self.arithmetic(question, left, right, effort),
            ExprKind::Assign(_, place, value) => {
                self.arithmetic(question, place, value, effort).map(|ty| {
                    self.unify(question.site, &self.type_of(place), &ty);
                    Type::UNIT
                })
            }
            ExprKind::Method(name, arguments) => self.method(name, arguments, effort),
            ExprKind::Call(name, generics, arguments) => {
                self.call(question, name, generics, arguments, effort)
            }
            _ => Some(Type::Invalid),
        };
        let Some(answer) = answer else { return false };
        self.unify(question.site, &self.type_of(question), &answer);
        true
    }

    /// The type of `expr`, once its outermost layer is known.
    pub(super) fn known(&mut self, expr: &Expr, effort: Effort) -> Option<Type> {
        match self.type_of(expr) {
            Type::Unknown(_) if effort == Effort::Wait => None,
            unknown @ Type::Unknown(_) => {
                self.apply_default(&unknown);
                Some(match self.type_of(expr) {
                    Type::Unknown(_) => {
                        self.error(expr.site, "cannot infer this type; write it in a `let`")
                    }
                    defaulted => defaulted,
                })
            }
            known => Some(known),
        }
    }

    /// The element type of `sequence`, whose type is `ty`.
    pub(super) fn element(&mut self, sequence: &Expr, ty: &Type) -> Type {
        match ty {
            Type::Array(element, _) | Type::Table(element) => (**element).clone(),
            Type::Invalid => Type::Invalid,
            other => {
                let other = self.unknowns.defaulted(other);
                self.error(
                    sequence.site,
                    format!("`{other}` has no elements; use an array or a `#[param]` table"),
                )
            }
        }
    }
}
