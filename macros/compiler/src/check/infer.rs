//! Unification.

use crate::types::{Scalar, Type};

/// What an unknown type may become.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Any,
    /// The type of an integer literal: any number.
    Integer,
    /// The type of a float literal.
    Float,
}

#[derive(Clone)]
enum State {
    Open(Kind),
    Bound(Type),
}

#[derive(Clone)]
pub struct Unknowns {
    states: Vec<State>,
    /// The types that a literal may take although Rust would refuse: those of `T` and its kin.
    lenient: Vec<Type>,
}

impl Unknowns {
    pub fn new(lenient: Vec<Type>) -> Unknowns {
        Unknowns { states: Vec::new(), lenient }
    }

    pub fn fresh(&mut self, kind: Kind) -> Type {
        self.states.push(State::Open(kind));
        Type::Unknown(self.states.len() - 1)
    }

    /// `ty` with all that is known filled in.
    pub fn resolved(&self, ty: &Type) -> Type {
        ty.map(&|inner| match inner {
            Type::Unknown(id) if let State::Bound(bound) = &self.states[*id] => {
                self.resolved(bound)
            }
            other => other.clone(),
        })
    }

    /// The kind of a resolved type that is still unknown.
    pub fn kind(&self, ty: &Type) -> Option<Kind> {
        match ty {
            Type::Unknown(id) if let State::Open(kind) = self.states[*id] => Some(kind),
            _ => None,
        }
    }

    /// `ty` as it will be if nothing more is learned. Like Rust, literals become `i32` and `f64`.
    pub fn defaulted(&self, ty: &Type) -> Type {
        match self.resolved(ty) {
            Type::Complex(part) if self.kind(&part).is_some() => Type::complex(Scalar::F64),
            Type::Tuple(fields) => Type::Tuple(fields.iter().map(|f| self.defaulted(f)).collect()),
            Type::Struct(names, arguments, fields) => {
                let each = |all: &[Type]| all.iter().map(|ty| self.defaulted(ty)).collect();
                Type::Struct(names, each(&arguments), each(&fields))
            }
            Type::Array(element, length) => Type::Array(self.defaulted(&element).into(), length),
            other => match self.kind(&other) {
                Some(Kind::Integer) => Scalar::I32.into(),
                Some(Kind::Float) => Scalar::F64.into(),
                Some(Kind::Any) | None => other,
            },
        }
    }

    /// Makes two types equal, or says that they cannot be.
    pub fn unify(&mut self, a: &Type, b: &Type) -> bool {
        let (a, b) = (self.resolved(a), self.resolved(b));
        match (&a, &b) {
            _ if a == b => true,
            (Type::Unknown(id), other) | (other, Type::Unknown(id)) => self.bind(*id, other),
            (Type::Invalid, other) | (other, Type::Invalid) => {
                other.children().into_iter().all(|child| self.unify(child, &Type::Invalid))
            }
            _ => {
                a.is_like(&b)
                    && a.children().into_iter().zip(b.children()).all(|(a, b)| self.unify(a, b))
            }
        }
    }

    fn bind(&mut self, id: usize, ty: &Type) -> bool {
        let kind = self.kind(&Type::Unknown(id)).unwrap_or(Kind::Any);
        let is_allowed = match (kind, ty) {
            (_, Type::Unknown(other)) => {
                self.states[*other] = State::Open(kind.max(self.kind(ty).unwrap_or(Kind::Any)));
                true
            }
            _ if ty.contains(&|inner| *inner == Type::Unknown(id)) => false,
            (Kind::Any, _) | (_, Type::Invalid | Type::Complex(_)) => true,
            (_, Type::Scalar(scalar)) => {
                scalar.is_float()
                    || (kind == Kind::Integer && scalar.is_integer())
                    || self.lenient.contains(ty)
            }
            _ => false,
        };
        if is_allowed {
            self.states[id] = State::Bound(ty.clone());
        }
        is_allowed
    }
}
