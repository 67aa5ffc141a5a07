//! Lowers each kind of expression.

use super::place::Place;
use super::{Lowerer, Value};
use crate::ast::{Expr, ExprKind, Named, Number, Statement};
use crate::ir::{self, Constant, Op, Operand};
use crate::library::constants;
use crate::parse::name_of;
use crate::types::{Scalar, Type};

impl Lowerer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr) -> Option<Value> {
        self.sites.resize(self.builder.slots.len(), self.latest);
        let value = self.shallow_expr(expr);
        self.latest = expr.site;
        self.sites.resize(self.builder.slots.len(), self.latest);
        value
    }

    fn shallow_expr(&mut self, expr: &Expr) -> Option<Value> {
        let ty = self.type_of(expr);
        Some(match &expr.kind {
            ExprKind::Bool(value) => vec![Constant::bool(*value).into()],
            ExprKind::Number(number) => self.number(expr, number)?,
            ExprKind::Const(_) | ExprKind::Length(_) => self.typed.constants[&expr.id].clone(),
            ExprKind::Associated(..) if matches!(ty, Type::Enum(_)) => {
                self.typed.constants[&expr.id].clone()
            }
            ExprKind::Unset => ty.slots().into_iter().map(Operand::zero).collect(),
            ExprKind::Struct(_, fields, base) => self.struct_literal(ty, fields, base)?,
            ExprKind::Associated(_, name) => {
                let constant = constants::find(&self.typed.owners[&expr.id], &name_of(name))?;
                constant.value.into_iter().map(Operand::from).collect()
            }
            ExprKind::Local(_) | ExprKind::Field(..) | ExprKind::Index(..) => {
                let place = self.place(expr)?;
                self.read(&place, ty)
            }
            ExprKind::Tuple(fields) => self.exprs(fields)?.concat(),
            ExprKind::Array(elements) => {
                let elements = self.exprs(elements)?;
                self.array(ty, &elements)
            }
            ExprKind::Repeat(element, _) => {
                let element = self.expr(element)?;
                self.array(ty, &vec![element; ty.length()? as usize])
            }
            ExprKind::Neg(operand) => {
                self.expr(operand)?.iter().map(|part| self.negate(part)).collect()
            }
            ExprKind::Not(operand) => {
                let operand = self.scalar(operand)?;
                vec![self.builder.unary(Op::Not, &operand)]
            }
            ExprKind::Binary(operator, left, right) => {
                let (a, b) = (self.expr(left)?, self.expr(right)?);
                self.operator(*operator, &a, &b)
            }
            ExprKind::Assign(None, target, value) => {
                let value = self.expr(value)?;
                let place = self.place(target)?;
                self.write(&place, self.type_of(target), value);
                Vec::new()
            }
            ExprKind::Assign(Some(operator), target, value) => {
                let ty = self.type_of(target);
                // Rust evaluates the right side first only for primitive types.
                let (place, value) = if ty.is_complex() {
                    (self.place(target)?, self.expr(value)?)
                } else {
                    let value = self.expr(value)?;
                    (self.place(target)?, value)
                };
                let current = self.read(&place, ty);
                let value = self.operator(*operator, &current, &value);
                self.write(&place, ty, value);
                Vec::new()
            }
            ExprKind::Cast(value, _) => {
                let source = self.expr(value)?;
                self.cast(&source, ty)
            }
            ExprKind::Call(_, _, arguments) => {
                let arguments = self.exprs(arguments)?.concat();
                self.invoke(self.typed.callees[&expr.id].clone(), arguments, ty)
            }
            ExprKind::Construct(_, name, arguments) => {
                self.construct(expr, &name_of(name), arguments)?
            }
            ExprKind::Method(name, arguments) => self.method(&name_of(name), arguments)?,
            ExprKind::Block(statements, tail) => {
                statements.iter().try_for_each(|statement| self.statement(statement))?;
                self.optional(tail)?
            }
            ExprKind::If { condition, is_rare, then, otherwise } => {
                let condition = self.scalar(condition)?;
                self.choose(
                    &condition,
                    *is_rare,
                    |this| this.expr(then),
                    |this| this.optional(otherwise),
                )?
            }
            ExprKind::And(left, right) => {
                let left = self.scalar(left)?;
                self.choose(
                    &left,
                    false,
                    |this| this.expr(right),
                    |_| Some(vec![Constant::bool(false).into()]),
                )?
            }
            ExprKind::Or(left, right) => {
                let left = self.scalar(left)?;
                self.choose(
                    &left,
                    false,
                    |_| Some(vec![Constant::bool(true).into()]),
                    |this| this.expr(right),
                )?
            }
            ExprKind::Match(value, arms) => self.match_arms(expr, value, arms)?,
            ExprKind::While(condition, body) => self.while_loop(condition, body),
            ExprKind::Loop(body) => self.endless_loop(ty, body)?,
            ExprKind::For(repeat) => self.for_loop(repeat)?,
            ExprKind::Labeled(body) => self.labeled_block(ty, body)?,
            ExprKind::Break(target, value) => {
                let value = self.optional(value)?;
                self.give(*target, value);
                self.leave(*target, ir::Statement::Break)?
            }
            ExprKind::Continue(target) => self.leave(*target, ir::Statement::Continue)?,
            ExprKind::Return(value) => {
                let value = self.optional(value)?;
                self.jump(ir::Statement::Return(value))?
            }
            ExprKind::Assert(condition, text) => {
                let holds = self.scalar(condition)?;
                let fails = self.builder.unary(Op::Not, &holds);
                let fail = |this: &mut Self| this.jump(ir::Statement::Fail(text.as_str().into()));
                self.choose(&fails, true, fail, |_| Some(Vec::new()))?
            }
            ExprKind::Invalid => return None,
        })
    }

    pub(super) fn scalar(&mut self, expr: &Expr) -> Option<Operand> {
        self.expr(expr)?.pop()
    }

    pub(super) fn exprs(&mut self, all: &[Expr]) -> Option<Vec<Value>> {
        all.iter().map(|expr| self.expr(expr)).collect()
    }

    fn optional(&mut self, expr: &Option<Box<Expr>>) -> Option<Value> {
        expr.as_ref().map_or(Some(Vec::new()), |expr| self.expr(expr))
    }

    pub(super) fn jump(&mut self, jump: ir::Statement) -> Option<Value> {
        self.builder.block.push(jump);
        None
    }

    fn statement(&mut self, statement: &Statement) -> Option<()> {
        match statement {
            Statement::Let(pattern, _, initial) => {
                let value = self.expr(initial)?;
                self.bind(pattern, self.type_of(initial), value);
            }
            Statement::Expr(expr, _) => drop(self.expr(expr)?),
        }
        Some(())
    }

    /// Fields are evaluated in the order written, and held in the order declared.
    fn struct_literal(
        &mut self,
        ty: &Type,
        fields: &[Named<Expr>],
        base: &Option<Box<Expr>>,
    ) -> Option<Value> {
        let given: Vec<Value> =
            fields.iter().map(|field| self.expr(&field.value)).collect::<Option<_>>()?;
        let base = Place::of(self.optional(base)?);
        let member = |(at, (name, _)): (usize, (String, _))| match fields
            .iter()
            .position(|field| field.name == name)
        {
            Some(written) => given[written].clone(),
            None => base.field(ty, at).roots,
        };
        Some(ty.members().into_iter().enumerate().flat_map(member).collect())
    }

    fn array(&mut self, ty: &Type, elements: &[Value]) -> Value {
        let column = |at: usize| {
            let scalars =
                elements.iter().flat_map(|element| self.builder.elements(&element[at])).collect();
            self.builder.op(Op::Array, scalars)
        };
        (0..ty.slots().len()).map(column).collect()
    }

    fn number(&mut self, expr: &Expr, number: &Number) -> Option<Value> {
        let ty = self.type_of(expr);
        let part = ty.part()?;
        let value = literal(number, part).unwrap_or_else(|advice| {
            // Carry on, so that later mistakes are reported too.
            self.error::<()>(
                expr.site,
                format!("`{}` does not fit `{part}`; {advice}", number.digits),
            );
            Constant::from_int(part, 0)
        });
        let imaginary = ty.is_complex().then(|| Constant::from_int(part, 0));
        Some([value].into_iter().chain(imaginary).map(Operand::from).collect())
    }
}

/// The value of a literal as `ty`, or what to do about it.
fn literal(number: &Number, ty: Scalar) -> Result<Constant, String> {
    let digits = &number.digits;
    if ty.is_float() {
        let value = match ty.held() {
            Scalar::F32 => digits.parse::<f32>().map(f64::from),
            _ => digits.parse(),
        };
        let finite = value.ok().filter(|value| value.is_finite());
        return finite
            .map(|value| Constant::from_float(ty, value))
            .ok_or(format!("write `{ty}::MAX` or `{ty}::INFINITY`"));
    }
    let integer =
        digits.split_once('.').filter(|(_, rest)| rest.bytes().all(|digit| digit == b'0'));
    let whole =
        integer.map_or(digits.as_str(), |(whole, _)| whole).parse::<i128>().ok().or_else(|| {
            digits
                .parse::<f64>()
                .ok()
                .filter(|value| value.fract() == 0.0)
                .map(|value| value as i128)
        });
    let (min, max) = ty.range();
    match whole {
        Some(whole) if (min..=max).contains(&whole) => Ok(Constant::from_int(ty, whole)),
        _ => Err(format!("write a whole number from {min} to {max}, or convert with `as`")),
    }
}
