//! The types of methods, constructors and associated constants.

use proc_macro2::Ident;

use super::{Checker, Class, Effort, Kind};
use crate::ast::{Expr, ExprKind, TypeExpr};
use crate::ir::Constant;
use crate::library::{self, Method, constants};
use crate::parse::name_of;
use crate::report::suggestion;
use crate::types::{Scalar, Type};

impl<'s> Checker<'_, 's> {
    /// `arguments` starts with the receiver.
    pub(super) fn method(
        &mut self,
        name: &Ident,
        arguments: &[Expr],
        effort: Effort,
    ) -> Option<Type> {
        let receiver = self.known(&arguments[0], effort)?;
        if receiver == Type::Invalid {
            return Some(Type::Invalid);
        }
        let Some(method) = Method::find(&receiver, &name_of(name)) else {
            return Some(self.unknown_method(name, &self.unknowns.defaulted(&receiver)));
        };
        self.pass(name, &method.arguments(&receiver)[1..], &arguments[1..]);
        Some(method.result(&receiver))
    }

    /// In `x * 2.0.sqrt()` and `2.0.powf(x)`, the literal takes the type of `x`.
    pub(super) fn type_literal_receiver(&mut self, call: &Expr) {
        let ExprKind::Method(name, arguments) = &call.kind else { return };
        let (name, receiver) = (&name_of(name), self.type_of(&arguments[0]));
        let is_integer = match self.unknowns.kind(&receiver) {
            None | Some(Kind::Any) => return,
            Some(kind) => kind == Kind::Integer,
        };
        let likely = [Scalar::I32, Scalar::F64].into_iter().skip(usize::from(!is_integer));
        let Some(method) = likely.into_iter().find_map(|ty| Method::find(&ty.into(), name)) else {
            return;
        };
        let formal = method.arguments(&receiver).into_iter().chain([method.result(&receiver)]);
        let count = method.arguments(&receiver).len();
        for (formal, actual) in formal.zip(arguments.iter().take(count).chain([call])) {
            if formal == receiver {
                self.unknowns.unify(&receiver, &self.type_of(actual));
            }
        }
    }

    fn unknown_method(&mut self, name: &Ident, receiver: &Type) -> Type {
        let word = name_of(name);
        let renamed =
            library::rust_name(&word).filter(|known| Method::find(receiver, known).is_some());
        let is_integer = receiver.scalar().is_some_and(Scalar::is_integer);
        let advice = if let Some(renamed) = renamed {
            format!("write `{renamed}`")
        } else if word.starts_with("checked_") {
            "a kernel has no `Option`; use a `wrapping_`, `saturating_` or `overflowing_` method"
                .into()
        } else if matches!(word.as_str(), "into" | "try_into") {
            "convert with `as`".into()
        } else if is_integer && Method::find(&Scalar::F64.into(), &word).is_some() {
            "convert it to a float with `as` first".into()
        } else {
            suggestion(&word, library::method_names(receiver))
                .unwrap_or_else(|| "use one that the manual lists, or write a helper".into())
        };
        self.error(name, format!("`{receiver}` has no method `{word}` in kernels; {advice}"))
    }

    /// Checks arguments that have been read against the types that `name` takes.
    pub(super) fn pass(&mut self, name: &Ident, expected: &[Type], arguments: &[Expr]) {
        if expected.len() != arguments.len() {
            let expected: Vec<Type> =
                expected.iter().map(|ty| self.unknowns.resolved(ty)).collect();
            let (types, count) = (crate::types::list(&expected), arguments.len());
            let (plural, advice) = match (count, name_of(name).as_str()) {
                (0, "log") => ("s", "; the natural logarithm is `ln()`"),
                (1, _) => ("", ""),
                _ => ("s", ""),
            };
            self.error(
                name,
                format!(
                    "`{name}` takes `({types})`, but is given {count} argument{plural}{advice}"
                ),
            );
            return;
        }
        for (ty, argument) in expected.iter().zip(arguments) {
            self.unify(argument.site, ty, &self.type_of(argument));
        }
    }

    fn owner(&mut self, expr: &Expr, written: &TypeExpr) -> Type {
        let owner = self.written_type(written);
        self.typed.owners.insert(expr.id, owner.clone());
        owner
    }

    pub(super) fn associated(&mut self, expr: &Expr, written: &TypeExpr, name: &Ident) -> Type {
        let owner = self.owner(expr, written);
        if let Type::Enum(declared) = &owner {
            let word = name_of(name);
            let Some((_, value)) = declared.variants.iter().find(|(known, _)| *known == word)
            else {
                let known: Vec<&str> =
                    declared.variants.iter().map(|(known, _)| &**known).collect();
                let nearest = suggestion(&word, known.iter().copied());
                let advice = nearest.unwrap_or_else(|| format!("it has `{}`", known.join("`, `")));
                return self.error(name, format!("`{owner}` has no variant `{word}`; {advice}"));
            };
            let discriminant = Constant::from_int(Scalar::I32, (*value).into());
            self.typed.constants.insert(expr.id, vec![discriminant.into()]);
            return owner;
        }
        // The parts of a bare `Complex::ZERO` are inferred later; its name does not depend on them.
        let sample = self.unknowns.defaulted(&owner);
        match constants::find(&sample, &name_of(name)) {
            Some(constant) if constant.ty == sample => owner,
            Some(constant) => constant.ty,
            None if owner == Type::Invalid => owner,
            None => {
                let names = constants::all(&sample).into_iter().map(|constant| constant.name);
                let advice = suggestion(&name_of(name), names).unwrap_or("define a `const`".into());
                self.error(name, format!("`{sample}` has no constant `{name}`; {advice}"))
            }
        }
    }

    pub(super) fn construct(
        &mut self,
        call: &Expr,
        written: &TypeExpr,
        name: &Ident,
        arguments: &'s [Expr],
    ) -> Type {
        let (owner, given) = (self.owner(call, written), self.infer_all(arguments));
        let float = owner.scalar().filter(|scalar| scalar.is_float());
        let expected = match (name_of(name).as_str(), &owner, float) {
            (_, Type::Invalid, _) => return owner,
            ("new" | "from_polar", Type::Complex(part), _) => vec![(**part).clone(); 2],
            ("cis" | "from", Type::Complex(part), _) => vec![(**part).clone()],
            ("i", Type::Complex(_), _) => Vec::new(),
            ("from_bits", _, Some(float)) => vec![float.unsigned().into()],
            ("from", ..) if let [source] = &given[..] => {
                self.demands.push((call.site, source.clone(), Class::casts_to(written, &owner)));
                given
            }
            // `f32::max(a, b)` is `a.max(b)`.
            (word, ..) if let Some(method) = Method::find(&owner, word) => {
                self.pass(name, &method.arguments(&owner), arguments);
                return method.result(&owner);
            }
            _ => {
                let owner = self.unknowns.defaulted(&owner);
                let advice = match owner {
                    Type::Struct(..) | Type::Enum(_) => {
                        "`ufunc!` cannot see `impl` blocks, so write a helper"
                    }
                    _ => "use a literal, `as`, `from_bits` or `Complex::new`",
                };
                return self.error(
                    name,
                    format!("`{owner}` has no function `{name}` in kernels; {advice}"),
                );
            }
        };
        self.pass(name, &expected, arguments);
        owner
    }
}
