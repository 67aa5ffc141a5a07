//! The closed tables of methods and constants.

pub mod constants;
mod methods;

use crate::types::{Scalar, Type};

/// A method's signature, in the letters that [`methods`] explains.
pub struct Method {
    arguments: &'static str,
    result: &'static str,
    /// Whether it describes a 16-bit float's storage, so that `f32`'s version will not do.
    pub is_storage: bool,
}

impl Method {
    pub fn find(receiver: &Type, name: &str) -> Option<Method> {
        let name = canonical(name);
        lines(receiver).find_map(|line| {
            let (names, signature) = line.split_once('(')?;
            let (arguments, result) = signature.split_once(") -> ")?;
            let is_storage = methods::REAL_STORAGE.contains(&line);
            let method = Method { arguments, result, is_storage };
            names.split(' ').any(|known| known == name).then_some(method)
        })
    }

    /// The types of the receiver and arguments.
    pub fn arguments(&self, receiver: &Type) -> Vec<Type> {
        let others = self.arguments.split(", ").filter(|word| !word.is_empty());
        [receiver.clone()].into_iter().chain(others.map(|word| spelled(word, receiver))).collect()
    }

    pub fn result(&self, receiver: &Type) -> Type {
        match self.result.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')) {
            Some(fields) => Type::Tuple(fields.split(", ").map(|w| spelled(w, receiver)).collect()),
            None => spelled(self.result, receiver),
        }
    }
}

/// A `strict_` method panics on overflow, which a kernel cannot, so it wraps.
pub fn canonical(name: &str) -> String {
    name.strip_prefix("strict_").map_or(name.to_owned(), |rest| format!("wrapping_{rest}"))
}

fn spelled(word: &str, receiver: &Type) -> Type {
    let scalar = match (word, receiver) {
        ("T", _) => return receiver.clone(),
        ("R", Type::Complex(part)) => return (**part).clone(),
        ("U", _) => receiver.scalar().map(Scalar::unsigned),
        ("S", _) => receiver.scalar().map(Scalar::signed),
        _ => Scalar::named(word),
    };
    scalar.map_or(Type::Invalid, Type::from)
}

fn lines(receiver: &Type) -> impl Iterator<Item = &'static str> {
    let tables: [&[&str]; 2] = match receiver {
        Type::Complex(_) => [methods::COMPLEX, &[]],
        Type::Scalar(Scalar::Bool) => [methods::BOOL, &[]],
        Type::Scalar(scalar) if scalar.is_float() => [methods::REAL, methods::REAL_STORAGE],
        Type::Scalar(scalar) if scalar.is_signed() => [methods::INTEGER, methods::SIGNED],
        Type::Scalar(_) => [methods::INTEGER, methods::UNSIGNED],
        Type::Array(..) | Type::Table(_) => [methods::SEQUENCE, &[]],
        _ => [&[], &[]],
    };
    tables.into_iter().flatten().copied()
}

/// The names of a type's methods.
pub fn method_names(receiver: &Type) -> impl Iterator<Item = &'static str> + use<'_> {
    lines(receiver).filter_map(|line| line.split('(').next()).flat_map(|names| names.split(' '))
}

/// Whether any number has a method of this name.
pub fn is_method(name: &str) -> bool {
    let receivers = [Scalar::F64.into(), Scalar::I32.into(), Type::complex(Scalar::F64)];
    receivers.iter().any(|receiver| Method::find(receiver, name).is_some())
}

/// The module of the maths library that has a type's methods.
pub fn module(receiver: &Type) -> &'static str {
    match receiver {
        Type::Complex(_) => "complex",
        Type::Scalar(scalar) if scalar.is_float() => "real",
        _ => "integer",
    }
}

/// Rust's name for a method that NumPy or C spells as `name`.
pub fn rust_name(name: &str) -> Option<&'static str> {
    Some(match name {
        "arcsin" => "asin",
        "arccos" => "acos",
        "arctan" => "atan",
        "arctan2" => "atan2",
        "arcsinh" => "asinh",
        "arccosh" => "acosh",
        "arctanh" => "atanh",
        "expm1" => "exp_m1",
        "log1p" => "ln_1p",
        "pow" | "power" => "powf",
        "powi" | "powf" => "pow",
        "rint" => "round_ties_even",
        "fma" => "mul_add",
        "sign" => "signum",
        "lgamma" | "ln_gamma" => "gammaln",
        _ => return None,
    })
}
