//! The types of operators.

use super::{Checker, Effort, Kind, Question};
use crate::ast::{Expr, ExprKind, Operator, TypeExpr, TypeKind};
use crate::report::Site;
use crate::types::{Scalar, Type};

/// What an operation asks of a type.
pub enum Class {
    Number,
    Real,
    Negatable,
    Bits,
    Shiftable,
    Countable,
    Comparable,
    Matchable,
    /// Fit for a range pattern.
    Ranged,
    /// Fit for a variable, and so for the value of a block or branch.
    Storable,
    /// `is_generic` is set if the target is written as a type variable.
    CastsTo {
        target: Type,
        is_generic: bool,
    },
}

impl Class {
    /// `target` is what `written` stands for.
    pub(super) fn casts_to(written: &TypeExpr, target: &Type) -> Class {
        let is_generic = matches!(written.kind, TypeKind::Generic(_));
        Class::CastsTo { target: target.clone(), is_generic }
    }

    /// Why `ty` is not of this class, and what to do.
    fn fault(&self, ty: &Type) -> Option<String> {
        let is = |test: fn(Scalar) -> bool| ty.scalar().is_some_and(test);
        let (is_bool, is_integer) = (is(|s| s == Scalar::Bool), is(Scalar::is_integer));
        let (holds, message) = match self {
            Class::Number | Class::Real | Class::Negatable | Class::Bits | Class::Shiftable
                if let Some(fault) = operator_fault(ty) =>
            {
                return Some(fault);
            }
            Class::Number => (
                ty.part().is_some() && !is_bool,
                "has no arithmetic; convert it with `as`, or use `&`, `|`, `^`",
            ),
            Class::Real => {
                (is_integer || is(Scalar::is_float), "has no `%`; use integers or real floats")
            }
            Class::Negatable if is(Scalar::is_unsigned) => {
                (false, "cannot be negated; write `x.wrapping_neg()`")
            }
            Class::Negatable => (
                ty.part().is_some() && !is_bool,
                "cannot be negated; use a number, or `!` on a `bool`",
            ),
            Class::Bits => {
                (is_bool || is_integer, "has no bit operations; use `to_bits()` on a float")
            }
            Class::Shiftable => {
                (is_integer, "has no shifts; use an integer, or `ldexp` on a float")
            }
            Class::Countable => {
                (is_integer, "cannot be counted by `for`; count integers and convert them")
            }
            Class::Comparable | Class::Matchable if matches!(ty, Type::Enum(_)) => return None,
            Class::Ranged if matches!(ty, Type::Enum(_)) => {
                (false, "has no ranges; join its variants with `|`")
            }
            Class::Comparable => (ty.part().is_some(), "cannot be compared; compare its parts"),
            Class::Matchable | Class::Ranged => {
                (is_bool || is_integer, "cannot be matched against values; use `if`")
            }
            Class::Storable => (
                !matches!(ty, Type::Table(_)),
                "cannot be chosen, changed or returned; index the table instead",
            ),
            Class::CastsTo { target, is_generic } => match target {
                Type::Invalid => return None,
                _ if matches!(ty, Type::Enum(_)) => (
                    target.scalar().is_some_and(Scalar::is_integer),
                    "converts only to an integer; go through `as i32`",
                ),
                Type::Enum(_) => {
                    return Some(format!("`as` cannot convert to `{target}`; use `match`"));
                }
                _ if ty.part().is_none() || target.part().is_none() => {
                    return Some(format!(
                        "`as` cannot turn `{ty}` into `{target}`; convert numbers one by one"
                    ));
                }
                _ if *is_generic || ty == target => return None,
                Type::Scalar(Scalar::Bool) => (false, "does not convert to `bool`; write `x != 0`"),
                _ => (
                    target.is_complex() || !ty.is_complex(),
                    "does not convert to a real; take `.re`",
                ),
            },
        };
        (!holds).then(|| format!("`{ty}` {message}"))
    }
}

/// Why no operator takes a value of several parts.
fn operator_fault(ty: &Type) -> Option<String> {
    let (kind, part) = match ty {
        Type::Array(..) => ("arrays", "element"),
        Type::Table(_) => ("lookup tables", "element"),
        Type::Struct(..) => ("structs", "field"),
        Type::Tuple(fields) if !fields.is_empty() => ("tuples", "field"),
        _ => return None,
    };
    Some(format!("{kind} have no operators, and this is `{ty}`; compute each {part} on its own"))
}

impl<'s> Checker<'_, 's> {
    pub(super) fn check_demand(&mut self, site: Site, ty: &Type, mut class: Class) {
        if let Class::CastsTo { target, .. } = &mut class {
            *target = self.settled(target);
        }
        let ty = self.settled(ty);
        if let Some(fault) = class.fault(&ty).filter(|_| !ty.contains(&|t| *t == Type::Invalid)) {
            self.error(site, fault);
        }
    }

    /// `whole` is a binary operation, or an assignment with one.
    pub(super) fn binary(
        &mut self,
        whole: &'s Expr,
        operator: Operator,
        left: &'s Expr,
        right: &'s Expr,
    ) -> Type {
        use Operator::*;
        let (ty, right_ty) = (self.infer(left), self.infer(right));
        let class = match operator {
            Add | Sub | Mul | Div => Class::Number,
            Rem => Class::Real,
            BitAnd | BitOr | BitXor => Class::Bits,
            Shl | Shr => Class::Shiftable,
            Eq | Ne | Lt | Le | Gt | Ge => Class::Comparable,
        };
        self.demands.push((whole.site, ty.clone(), class));
        match operator {
            Add | Sub | Mul | Div => return self.ask(whole),
            Shl | Shr => self.demands.push((right.site, right_ty, Class::Shiftable)),
            _ => self.unify(right.site, &ty, &right_ty),
        }
        if matches!(operator, Eq | Ne | Lt | Le | Gt | Ge) { Scalar::Bool.into() } else { ty }
    }

    pub(super) fn assignment(
        &mut self,
        whole: &'s Expr,
        operator: Option<Operator>,
        place: &'s Expr,
        value: &'s Expr,
    ) -> Type {
        if let Some(operator) = operator {
            self.binary(whole, operator, place, value);
        } else {
            let ty = self.infer(place);
            self.expect(value, &ty);
        }
        Type::UNIT
    }

    /// The result of `+`, `-`, `*` or `/`. A complex number may meet one of its part type.
    pub(super) fn arithmetic(
        &mut self,
        whole: &Expr,
        left: &Expr,
        right: &Expr,
        effort: Effort,
    ) -> Option<Type> {
        let (a, b) = (self.type_of(left), self.type_of(right));
        let kinds = [self.unknowns.kind(&a), self.unknowns.kind(&b)];
        let is_unknown = |ty: &Type| matches!(ty, Type::Unknown(_));
        let (complex, part, other, other_ty) = match (&a, &b) {
            (Type::Invalid, _) | (_, Type::Invalid) => return Some(Type::Invalid),
            _ if let Some(fault) = [&a, &b]
                .into_iter()
                .find_map(|ty| operator_fault(&self.unknowns.defaulted(ty))) =>
            {
                return Some(self.error(whole.site, fault));
            }
            (Type::Complex(part), _) if !b.is_complex() => (&a, part, right, &b),
            (_, Type::Complex(part)) if !a.is_complex() => (&b, part, left, &a),
            _ if effort == Effort::Wait && kinds.contains(&Some(Kind::Any)) => return None,
            // In `n * x`, it is `n` that has to become a `T`.
            (Type::Scalar(_), Type::Scalar(_))
                if matches!(whole.kind, ExprKind::Binary(..))
                    && self.variable_for(&a).is_none()
                    && self.variable_for(&b).is_some() =>
            {
                self.unify(left.site, &b, &a);
                return Some(b);
            }
            _ => {
                self.unify(right.site, &a, &b);
                return Some(a);
            }
        };
        // `let mut sum = 0.0; sum += z` makes `sum` complex, so only a bare literal is real at once.
        if effort == Effort::Wait
            && is_unknown(other_ty)
            && !matches!(other.kind, ExprKind::Number(_))
        {
            let result =
                if matches!(whole.kind, ExprKind::Assign(..)) { &a } else { &self.type_of(whole) };
            self.unknowns.unify(result, complex);
            return None;
        }
        self.unify(other.site, part, other_ty);
        Some(complex.clone())
    }

    /// Whether a question is an operator with one operand of known type.
    pub(super) fn has_known_operand(&self, question: Question) -> bool {
        let (ExprKind::Binary(_, left, right) | ExprKind::Assign(_, left, right)) = &question.kind
        else {
            return false;
        };
        let [a, b] = [left, right].map(|operand| self.type_of(operand));
        let is_literal = |ty| self.unknowns.kind(ty).is_some_and(|kind| kind != Kind::Any);
        let decides = |known: &Type, other| {
            known.scalar().is_some() || (known.is_complex() && is_literal(other))
        };
        decides(&a, &b) || decides(&b, &a)
    }
}
