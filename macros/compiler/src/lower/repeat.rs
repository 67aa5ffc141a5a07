//! `loop`, `while` and `for`.

use super::jump::OpenTarget;
use super::place::Place;
use super::{Lowerer, Value};
use crate::ast::{Adaptor, Expr, For, Source};
use crate::ir::{Constant, Op, Operand, Statement, ValueId};
use crate::limits;
use crate::types::{Scalar, Type};

/// The counters of a `for`: `first + stride * k` for `k` in `0..=last_step`, wrapping. Counting
/// steps, in an unsigned type of at least 32 bits, keeps `0..=u8::MAX` from overflowing.
struct Progression {
    is_nonempty: Operand,
    first: Operand,
    stride: Operand,
    last_step: Operand,
}

/// What the counter of a `for` stands for.
enum Items<'t> {
    Numbers(&'t Type),
    Elements(Place, &'t Type),
}

impl Lowerer<'_> {
    pub(super) fn endless_loop(&mut self, ty: &Type, body: &Expr) -> Option<Value> {
        let variables = self.result_variables(&ty.slots());
        let is_left = self.repeat(variables.clone(), |this| drop(this.expr(body)));
        is_left.then(|| variables.into_iter().map(|variable| self.builder.read(variable)).collect())
    }

    pub(super) fn while_loop(&mut self, condition: &Expr, body: &Expr) -> Value {
        self.repeat(Vec::new(), |this| {
            this.scalar(condition)
                .and_then(|holds| this.break_unless(&holds))
                .and_then(|_| this.expr(body));
        });
        Vec::new()
    }

    /// Emits a loop, and gives whether it has a `break`.
    fn repeat(&mut self, results: Vec<ValueId>, body: impl FnOnce(&mut Self)) -> bool {
        let (body, _) = self.target(true, results, body);
        let is_left = has_break(&body);
        self.builder.block.push(Statement::Loop(body));
        is_left
    }

    fn break_unless(&mut self, condition: &Operand) -> Option<Value> {
        self.choose(condition, false, |_| Some(Vec::new()), |this| this.jump(Statement::Break))
    }

    pub(super) fn for_loop(&mut self, repeat: &For) -> Option<Value> {
        let (items, mut progression, limit) = match &repeat.source {
            Source::Range { start, end, is_inclusive } => {
                let (from, to) = (self.scalar(start)?, self.scalar(end)?);
                let range = self.range(&from, &to, *is_inclusive);
                (Items::Numbers(self.type_of(start)), range, limits::UNROLLED_RANGE)
            }
            Source::Elements(sequence) => {
                let (ty, place) = (self.type_of(sequence), Place::of(self.expr(sequence)?));
                let length = self.length(&place, ty);
                let indices = self.range(&Constant::u32(0).into(), &length, false);
                (Items::Elements(place, ty), indices, limits::UNROLLED_ARRAY)
            }
        };
        for adaptor in &repeat.adaptors {
            self.adapt(&mut progression, adaptor)?;
        }
        let is_known = progression.first.constant().and(progression.stride.constant()).is_some();
        let steps = match (progression.is_nonempty.truth(), progression.last_step.constant()) {
            (Some(false), _) => return Some(Vec::new()),
            (Some(true), Some(last)) if is_known && !repeat.has_jumps => {
                last.bits.saturating_add(1)
            }
            _ => u64::MAX,
        };
        if steps <= limit && steps * self.copies <= limits::UNROLLED_COPIES {
            let ty = self.builder.scalar(&progression.first);
            self.copies *= steps;
            self.targets.push(OpenTarget::default());
            let step = |step| {
                self.step(repeat, &items, &progression, &Constant { ty, bits: step }.into())
                    .map(drop)
            };
            let ended = (0..steps).try_for_each(step);
            self.targets.pop();
            self.copies /= steps;
            ended?;
        } else {
            self.counted_loop(repeat, &items, &progression);
        }
        Some(Vec::new())
    }

    fn counted_loop(&mut self, repeat: &For, items: &Items, progression: &Progression) {
        let has_more = self.builder.variable(progression.is_nonempty.clone());
        let next_step = self.builder.variable(Operand::zero(self.builder.slot(&progression.first)));
        self.repeat(Vec::new(), |this| {
            let proceeds = this.builder.read(has_more);
            this.break_unless(&proceeds);
            let step = this.builder.read(next_step);
            let is_before_last = this.builder.binary(Op::Lt, &step, &progression.last_step);
            let following = this.builder.with(Op::Add, &step, 1);
            let advance = [
                Statement::Assign(has_more, is_before_last),
                Statement::Assign(next_step, following),
            ];
            this.builder.block.extend(advance);
            this.step(repeat, items, progression, &step);
        });
    }

    /// Runs the body once.
    fn step(
        &mut self,
        repeat: &For,
        items: &Items,
        progression: &Progression,
        step: &Operand,
    ) -> Option<Value> {
        let offset = self.builder.binary(Op::Mul, step, &progression.stride);
        let counter = self.builder.binary(Op::Add, &progression.first, &offset);
        let (mut ty, mut item) = match items {
            Items::Numbers(ty) => ((*ty).clone(), self.cast(&[counter], ty)),
            Items::Elements(place, ty) => {
                let (element, element_ty) = (self.element(place, ty, &counter), ty.children()[0]);
                (element_ty.clone(), self.read(&element, element_ty))
            }
        };
        if repeat.is_enumerated {
            item.insert(0, self.builder.convert(step, Scalar::U32));
            ty = Type::Tuple(vec![Scalar::Usize.into(), ty]);
        }
        self.bind(&repeat.pattern, &ty, item);
        self.expr(&repeat.body)
    }

    fn range(&mut self, start: &Operand, end: &Operand, is_inclusive: bool) -> Progression {
        let builder = &mut self.builder;
        let wide = if builder.scalar(start).bits() == 64 { Scalar::U64 } else { Scalar::U32 };
        let is_nonempty = builder.binary(if is_inclusive { Op::Le } else { Op::Lt }, start, end);
        let [first, end] = [start, end].map(|bound| builder.convert(bound, wide));
        let distance = builder.binary(Op::Sub, &end, &first);
        let last_step = builder.with(Op::Sub, &distance, (!is_inclusive).into());
        Progression { is_nonempty, first, stride: Constant::from_int(wide, 1).into(), last_step }
    }

    fn adapt(&mut self, progression: &mut Progression, adaptor: &Adaptor) -> Option<()> {
        let Progression { first, stride, last_step, .. } = progression;
        match adaptor {
            Adaptor::Rev => {
                let span = self.builder.binary(Op::Mul, stride, last_step);
                *first = self.builder.binary(Op::Add, first, &span);
                *stride = self.negate(stride);
            }
            // A step of 0, which panics in Rust, gives only the first item.
            Adaptor::StepBy(step) => {
                let step = self.scalar(step)?;
                let step = self.builder.convert(&step, self.builder.scalar(stride));
                *last_step = self.builder.binary(Op::Div, last_step, &step);
                *stride = self.builder.binary(Op::Mul, stride, &step);
            }
        }
        Some(())
    }
}

fn has_break(block: &[Statement]) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Break => true,
        Statement::If { then, otherwise, .. } => has_break(then) || has_break(otherwise),
        _ => false,
    })
}
