//! Expressions other than control flow.

use proc_macro2::Span;
use syn::BinOp;

use super::structs::member_name;
use super::{Meaning, Parser};
use crate::ast::{Expr, ExprKind, Number, Operator};
use crate::limits;
use crate::report::Site;
use crate::types::Scalar;

/// An expression without its parentheses.
pub(super) fn bare(expr: &syn::Expr) -> &syn::Expr {
    match expr {
        syn::Expr::Paren(inner) => bare(&inner.expr),
        syn::Expr::Group(inner) => bare(&inner.expr),
        other => other,
    }
}

/// The attributes of the kinds of expression that stand as statements and can bind names.
fn attributes(expr: &syn::Expr) -> &[syn::Attribute] {
    match expr {
        syn::Expr::Block(block) => &block.attrs,
        syn::Expr::If(branch) => &branch.attrs,
        syn::Expr::Match(choice) => &choice.attrs,
        syn::Expr::Loop(repeat) => &repeat.attrs,
        syn::Expr::While(repeat) => &repeat.attrs,
        syn::Expr::ForLoop(repeat) => &repeat.attrs,
        _ => &[],
    }
}

impl Parser<'_> {
    pub(super) fn expr(&mut self, expr: &syn::Expr) -> Expr {
        if self.depth == limits::NESTING {
            let limit = limits::NESTING;
            return self
                .invalid(expr, format!("this nests over {limit} deep; split it with `let`"));
        }
        self.depth += 1;
        let parsed = self.under(attributes(expr), |parser| parser.shallow_expr(expr));
        self.depth -= 1;
        parsed
    }

    pub(super) fn boxed(&mut self, expr: &syn::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    pub(super) fn exprs<'e>(&mut self, all: impl IntoIterator<Item = &'e syn::Expr>) -> Vec<Expr> {
        all.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn shallow_expr(&mut self, expr: &syn::Expr) -> Expr {
        let (site, kind): (Site, _) = match expr {
            syn::Expr::Group(group) => return self.expr(&group.expr),
            syn::Expr::Paren(paren) => {
                return Expr {
                    site: paren.paren_token.span.join().into(),
                    ..self.expr(&paren.expr)
                };
            }
            syn::Expr::Lit(literal) => return self.literal(&literal.lit, None),
            syn::Expr::Path(path) => return self.path(path),
            syn::Expr::Call(call) => return self.call(call),
            syn::Expr::Unary(unary) => return self.unary(unary),
            syn::Expr::Binary(binary) => return self.binary(binary),
            syn::Expr::Assign(assign) => return self.assignment(None, &assign.left, &assign.right),
            syn::Expr::Field(field) => {
                let base = self.expr(&field.base);
                return self.field(base, &field.member);
            }
            syn::Expr::Struct(parts) => return self.struct_literal(parts),
            syn::Expr::Tuple(tuple) => {
                (tuple.paren_token.span.join().into(), ExprKind::Tuple(self.exprs(&tuple.elems)))
            }
            syn::Expr::Array(array) if array.elems.is_empty() => {
                return self.invalid(array, "an array needs at least one element");
            }
            syn::Expr::Array(array) => {
                (array.bracket_token.span.join().into(), ExprKind::Array(self.exprs(&array.elems)))
            }
            syn::Expr::Repeat(repeat) => {
                let kind = ExprKind::Repeat(self.boxed(&repeat.expr), self.length(&repeat.len));
                (repeat.bracket_token.span.join().into(), kind)
            }
            syn::Expr::Index(index) => {
                let base = self.expr(&index.expr);
                return self.index(base, index);
            }
            syn::Expr::Cast(cast) => {
                let (value, ty) = (self.boxed(&cast.expr), self.type_expr(&cast.ty));
                (value.site.to(ty.site), ExprKind::Cast(value, ty))
            }
            syn::Expr::MethodCall(call) => {
                if let Some(turbofish) = &call.turbofish {
                    self.refuse(turbofish, "no method takes type arguments; remove them");
                }
                let arguments = self.exprs([&*call.receiver].into_iter().chain(&call.args));
                let site = arguments[0].site.to(call.paren_token.span.close());
                (site, ExprKind::Method(call.method.clone(), arguments))
            }
            other => {
                return self.control(other).unwrap_or_else(|| self.invalid(other, advice(other)));
            }
        };
        self.node(site, kind)
    }

    /// A literal, after the minus sign at `minus` if there is one.
    pub(super) fn literal(&mut self, literal: &syn::Lit, minus: Option<Span>) -> Expr {
        let byte;
        let (digits, suffix, is_float) = match literal {
            syn::Lit::Bool(value) => return self.node(value.span, ExprKind::Bool(value.value)),
            syn::Lit::Int(number) => (number.base10_digits(), number.suffix(), false),
            syn::Lit::Float(number) => (number.base10_digits(), number.suffix(), true),
            syn::Lit::Byte(value) => {
                byte = value.value().to_string();
                (byte.as_str(), "u8", false)
            }
            _ => return self.invalid(literal, "kernels have no text; use a number or a `bool`"),
        };
        let fits = |ty: &Scalar| ty.is_float() || (ty.is_integer() && !is_float);
        let scalar = Scalar::named(suffix).filter(fits);
        if scalar.is_none() && !suffix.is_empty() {
            return self.invalid(literal, format!("`{suffix}` cannot end this number; remove it"));
        }
        let digits = match (minus, digits.strip_prefix('-')) {
            (None, _) => digits.to_owned(),
            (Some(_), Some(positive)) => positive.to_owned(),
            (Some(_), None) => format!("-{digits}"),
        };
        let site = Site::from(minus.unwrap_or(literal.span())).to(literal.span());
        self.node(site, ExprKind::Number(Number { digits, is_float, suffix: scalar }))
    }

    fn unary(&mut self, unary: &syn::ExprUnary) -> Expr {
        let build = match (&unary.op, bare(&unary.expr)) {
            (syn::UnOp::Neg(minus), syn::Expr::Lit(syn::ExprLit { lit, .. }))
                if matches!(lit, syn::Lit::Int(_) | syn::Lit::Float(_)) =>
            {
                return self.literal(lit, Some(minus.span));
            }
            (syn::UnOp::Neg(_), _) => ExprKind::Neg,
            (syn::UnOp::Not(_), _) => ExprKind::Not,
            // Iterating yields values, so the `*` of `*c` has nothing to do.
            (_, syn::Expr::Path(path)) if self.is_loop_item(path) => return self.path(path),
            (other, _) => {
                let message = "values are copied, so remove this `*`; for a power, write \
                               `x.powi(2)`, `x.powf(y)` or `n.pow(2)`";
                return self.invalid(other, message);
            }
        };
        let operand = self.boxed(&unary.expr);
        self.node(Site::of(&unary.op).to(operand.site), build(operand))
    }

    fn is_loop_item(&self, path: &syn::ExprPath) -> bool {
        let meaning = path.path.get_ident().and_then(|name| self.lookup(name));
        matches!(meaning, Some((Meaning::Local { id, .. }, _)) if self.frame.loop_items.contains(&id))
    }

    fn binary(&mut self, binary: &syn::ExprBinary) -> Expr {
        let operator = operator(&binary.op);
        if let Some((operator, true)) = operator {
            return self.assignment(Some(operator), &binary.left, &binary.right);
        }
        let (left, right) = (self.boxed(&binary.left), self.boxed(&binary.right));
        let site = left.site.to(right.site);
        let kind = match operator {
            Some((operator, _)) => ExprKind::Binary(operator, left, right),
            None if matches!(binary.op, BinOp::And(_)) => ExprKind::And(left, right),
            None => ExprKind::Or(left, right),
        };
        self.node(site, kind)
    }

    pub(super) fn index(&mut self, base: Expr, access: &syn::ExprIndex) -> Expr {
        let index = match bare(&access.index) {
            syn::Expr::Range(range) => return self.invalid(range, NO_SLICING),
            _ => self.boxed(&access.index),
        };
        let site = base.site.to(access.bracket_token.span.close());
        self.node(site, ExprKind::Index(Box::new(base), index))
    }

    pub(super) fn field(&mut self, base: Expr, member: &syn::Member) -> Expr {
        self.node(
            base.site.to(Site::of(member)),
            ExprKind::Field(Box::new(base), member_name(member)),
        )
    }
}

/// The operator, and whether it also assigns. `&&` and `||` are control flow, so they have none.
fn operator(op: &BinOp) -> Option<(Operator, bool)> {
    Some(match op {
        BinOp::Add(_) => (Operator::Add, false),
        BinOp::Sub(_) => (Operator::Sub, false),
        BinOp::Mul(_) => (Operator::Mul, false),
        BinOp::Div(_) => (Operator::Div, false),
        BinOp::Rem(_) => (Operator::Rem, false),
        BinOp::BitAnd(_) => (Operator::BitAnd, false),
        BinOp::BitOr(_) => (Operator::BitOr, false),
        BinOp::BitXor(_) => (Operator::BitXor, false),
        BinOp::Shl(_) => (Operator::Shl, false),
        BinOp::Shr(_) => (Operator::Shr, false),
        BinOp::Eq(_) => (Operator::Eq, false),
        BinOp::Ne(_) => (Operator::Ne, false),
        BinOp::Lt(_) => (Operator::Lt, false),
        BinOp::Le(_) => (Operator::Le, false),
        BinOp::Gt(_) => (Operator::Gt, false),
        BinOp::Ge(_) => (Operator::Ge, false),
        BinOp::AddAssign(_) => (Operator::Add, true),
        BinOp::SubAssign(_) => (Operator::Sub, true),
        BinOp::MulAssign(_) => (Operator::Mul, true),
        BinOp::DivAssign(_) => (Operator::Div, true),
        BinOp::RemAssign(_) => (Operator::Rem, true),
        BinOp::BitAndAssign(_) => (Operator::BitAnd, true),
        BinOp::BitOrAssign(_) => (Operator::BitOr, true),
        BinOp::BitXorAssign(_) => (Operator::BitXor, true),
        BinOp::ShlAssign(_) => (Operator::Shl, true),
        BinOp::ShrAssign(_) => (Operator::Shr, true),
        _ => return None,
    })
}

const NO_SLICING: &str =
    "kernels have no slicing; pass the whole array or table, and loop over a range of indices";

/// What to write instead of an unsupported expression.
fn advice(expr: &syn::Expr) -> &'static str {
    match expr {
        syn::Expr::Closure(_) => "closures are not supported; write a helper `fn` in this `ufunc!`",
        syn::Expr::Reference(borrow)
            if let syn::Expr::Index(access) = bare(&borrow.expr)
                && matches!(bare(&access.index), syn::Expr::Range(_)) =>
        {
            NO_SLICING
        }
        syn::Expr::Reference(_) | syn::Expr::RawAddr(_) => "values are copied; remove the `&`",
        syn::Expr::Range(_) => "a range can only drive `for` or be a pattern; compare instead",
        syn::Expr::Let(_) => "`if let` and `while let` are not supported; use `match`",
        syn::Expr::Try(_) => {
            "a kernel has no `Result`; use `assert!`, or return a value such as NaN"
        }
        syn::Expr::Infer(_) => "`_` has no value; it can only stand on the left of `=`",
        syn::Expr::Unsafe(_) => "nothing in a kernel is unsafe; remove the `unsafe` block",
        _ => "kernels do not support this expression; use arithmetic, calls and control flow",
    }
}
