//! Binding and testing patterns, and checking that a `match` covers every value.

use super::place::Place;
use super::{Lowerer, NOT_CONSTANT, Value};
use crate::ast::{Expr, Pattern, PatternKind};
use crate::ir::{Constant, Op, Operand};
use crate::leaves::{self, Leaf};
use crate::report::Site;
use crate::types::{Scalar, Type};

/// A `match` whose patterns make more cases than this needs a `_` arm.
const MAX_CASES: usize = 1 << 14;

impl Lowerer<'_> {
    /// The patterns directly inside `pattern`, with the parts of the value that they look at.
    pub(super) fn parts<'p>(
        &mut self,
        pattern: &'p Pattern,
        ty: &Type,
        value: &[Operand],
    ) -> Vec<(&'p Pattern, Type, Value)> {
        let whole = Place::of(value.to_vec());
        let part = |(at, inner): (usize, &'p Pattern)| match (&pattern.kind, ty) {
            (PatternKind::Tuple(_), Type::Tuple(fields)) => {
                (inner, fields[at].clone(), whole.field(ty, at).roots)
            }
            (PatternKind::Struct { fields, .. }, _)
                if let Some((at, member)) = ty.member(&fields[at].name) =>
            {
                (inner, member.clone(), whole.field(ty, at).roots)
            }
            (PatternKind::Array(_), Type::Array(element, _)) => {
                let place = self.element(&whole, ty, &Constant::u32(at as u32).into());
                (inner, (**element).clone(), self.read(&place, element))
            }
            _ => (inner, ty.clone(), value.to_vec()),
        };
        pattern.children().into_iter().enumerate().map(part).collect()
    }

    pub(super) fn bind(&mut self, pattern: &Pattern, ty: &Type, value: Value) {
        for (inner, ty, value) in self.parts(pattern, ty, &value) {
            self.bind(inner, &ty, value);
        }
        if let PatternKind::Bind { local, is_mutable, .. } = pattern.kind {
            self.locals[local] = if is_mutable { self.mutable(value) } else { Place::of(value) };
        }
    }

    /// Whether `value` matches. The pattern's numbers are added to `bounds`.
    pub(super) fn test(
        &mut self,
        pattern: &Pattern,
        ty: &Type,
        value: &[Operand],
        bounds: &mut Vec<i128>,
    ) -> Option<Operand> {
        let mut bound = |this: &mut Self, expr: &Expr| -> Option<Value> {
            let known =
                this.scalar(expr)?.constant().or_else(|| this.error(expr.site, NOT_CONSTANT))?;
            bounds.push(known.int());
            Some(vec![known.into()])
        };
        let mut conditions = Vec::new();
        match &pattern.kind {
            PatternKind::Value(expected) => {
                let expected = bound(self, expected)?;
                conditions.push(self.equal(value, &expected));
            }
            PatternKind::Range { start, end, is_inclusive } => {
                if let Some(start) = start {
                    let start = bound(self, start)?;
                    conditions.push(self.ordered(Op::Le, &start, value));
                }
                if let Some(end) = end {
                    let end = bound(self, end)?;
                    conditions.push(self.ordered(
                        if *is_inclusive { Op::Le } else { Op::Lt },
                        value,
                        &end,
                    ));
                }
            }
            _ => {
                for (inner, ty, value) in self.parts(pattern, ty, value) {
                    conditions.push(self.test(inner, &ty, &value, bounds)?);
                }
            }
        }
        let join = if matches!(pattern.kind, PatternKind::Or(_)) { Op::Or } else { Op::And };
        Some(self.builder.combine(join, &conditions))
    }

    /// Tries one value from each stretch between `bounds`: no pattern tells apart two of a stretch.
    pub(super) fn check_coverage(
        &mut self,
        site: Site,
        patterns: &[&Pattern],
        ty: &Type,
        bounds: &[i128],
    ) -> Option<()> {
        let leaves = leaves::leaves(ty);
        let mut tested = Vec::new();
        patterns.iter().for_each(|pattern| tested_paths(pattern, String::new(), &mut tested));
        // One value serves for a part that no pattern looks at.
        let column = |leaf: &Leaf| {
            let mut all = samples(leaf.ty, bounds);
            all.truncate(if tested.contains(&leaf.path) { usize::MAX } else { 1 });
            all
        };
        let columns: Vec<Vec<Constant>> = leaves.iter().map(column).collect();
        let cases =
            columns.iter().try_fold(1_usize, |cases, column| cases.checked_mul(column.len()));
        let Some(cases @ ..=MAX_CASES) = cases else {
            return self.error(site, "this `match` has too many cases to check; add a `_` arm");
        };
        for mut case in 0..cases {
            let mut pick = |column: &Vec<Constant>| {
                let sample = column[case % column.len()];
                case /= column.len();
                sample
            };
            let sample: Vec<Constant> = columns.iter().map(&mut pick).collect();
            let mut scalars = sample.iter().map(|&scalar| Operand::from(scalar));
            let value = leaves::gather(&mut self.builder, ty, |leaf| {
                scalars.next().map_or(Vec::new(), |scalar| vec![scalar; leaf.ty.slots().len()])
            });
            let mut matches = |pattern| {
                self.test(pattern, ty, &value, &mut Vec::new()).and_then(|test| test.truth())
            };
            if !patterns.iter().any(|pattern| matches(pattern) == Some(true)) {
                let missed = leaves
                    .iter()
                    .zip(&sample)
                    .map(|(leaf, sample)| describe(leaf.ty, sample))
                    .collect::<Vec<_>>()
                    .join(", ");
                return self
                    .error(site, format!("no arm matches `{missed}`; add one, or a `_` arm"));
            }
        }
        Some(())
    }
}

/// Adds the paths of the leaves that `pattern`, which is at `path`, compares with something.
fn tested_paths(pattern: &Pattern, path: String, tested: &mut Vec<String>) {
    for (at, inner) in pattern.children().into_iter().enumerate() {
        let step = match &pattern.kind {
            PatternKind::Tuple(_) => format!(".{at}"),
            PatternKind::Array(_) => format!("[{at}]"),
            PatternKind::Struct { fields, .. } => format!(".{}", fields[at].name),
            _ => String::new(),
        };
        tested_paths(inner, format!("{path}{step}"), tested);
    }
    if matches!(pattern.kind, PatternKind::Value(_) | PatternKind::Range { .. }) {
        tested.push(path);
    }
}

fn samples(leaf: &Type, bounds: &[i128]) -> Vec<Constant> {
    if let Type::Enum(declared) = leaf {
        let discriminant =
            |(_, value): &(String, i32)| Constant::from_int(Scalar::I32, (*value).into());
        return declared.variants.iter().map(discriminant).collect();
    }
    let ty = leaf.slots()[0].scalar;
    let (min, max) = if ty.is_float() { (0, 0) } else { ty.range() };
    let mut starts: Vec<i128> =
        bounds.iter().flat_map(|&bound| [bound, bound + 1]).chain([min]).collect();
    starts.retain(|start| (min..=max).contains(start));
    starts.sort_unstable();
    starts.dedup();
    starts.into_iter().map(|start| Constant::from_int(ty, start)).collect()
}

fn describe(leaf: &Type, sample: &Constant) -> String {
    if let Type::Enum(declared) = leaf
        && let Some((name, _)) =
            declared.variants.iter().find(|(_, value)| sample.int() == i128::from(*value))
    {
        return format!("{leaf}::{name}");
    }
    match sample.ty {
        Scalar::Bool => (sample.bits != 0).to_string(),
        float if float.is_float() => "_".to_owned(),
        _ => sample.int().to_string(),
    }
}
