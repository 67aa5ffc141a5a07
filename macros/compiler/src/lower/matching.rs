//! `match`.

use super::{Lowerer, Value};
use crate::ast::{Arm, Expr, LocalId, Pattern, PatternKind};
use crate::ir::{Constant, Op, Operand, Statement};
use crate::limits;
use crate::types::Type;

/// Longer runs of arms are halved, which keeps the nesting shallow.
const MAX_CHAINED_ARMS: usize = 8;

/// An arm, and whether its pattern matches.
struct Tested<'a> {
    arm: &'a Arm,
    test: Operand,
    /// Empty unless alternatives bind names.
    ways: Vec<Way>,
}

/// One choice among the alternatives of a pattern.
#[derive(Clone)]
struct Way {
    test: Operand,
    bindings: Vec<(LocalId, Value)>,
}

fn constant(truth: bool) -> Option<Value> {
    Some(vec![Constant::bool(truth).into()])
}

impl Lowerer<'_> {
    pub(super) fn match_arms(
        &mut self,
        whole: &Expr,
        matched: &Expr,
        arms: &[Arm],
    ) -> Option<Value> {
        let (ty, value) = (self.type_of(matched), self.expr(matched)?);
        let (mut tested, mut bounds) = (Vec::new(), Vec::new());
        for arm in arms {
            let mut ways = Vec::new();
            if arm.pattern.binds_in_alternatives() {
                ways = self.ways(&arm.pattern, ty, &value)?;
                for (local, value) in ways[ways.len() - 1].bindings.clone() {
                    self.locals[local] = self.mutable(value);
                }
            } else {
                self.bind(&arm.pattern, ty, value.clone());
            }
            tested.push(Tested {
                arm,
                test: self.test(&arm.pattern, ty, &value, &mut bounds)?,
                ways,
            });
        }
        let is_unguarded = |tested: &&Tested| tested.arm.guard.is_none();
        if !tested.iter().filter(is_unguarded).any(|tested| tested.test.truth() == Some(true)) {
            let patterns: Vec<&Pattern> =
                tested.iter().filter(is_unguarded).map(|tested| &tested.arm.pattern).collect();
            self.check_coverage(whole.site, &patterns, ty, &bounds)?;
        }
        let last = tested.iter().rposition(|arm| is_unguarded(&arm))?;
        self.first_match(&tested[..=last])
    }

    /// One of `arms` is known to match, and the last has no guard.
    fn first_match(&mut self, arms: &[Tested]) -> Option<Value> {
        let (front, back) = arms.split_at(arms.len() / 2);
        if arms.len() > MAX_CHAINED_ARMS && front.iter().all(|tested| tested.arm.guard.is_none()) {
            let tests: Value = front.iter().map(|tested| tested.test.clone()).collect();
            let is_in_front = self.builder.combine(Op::Or, &tests);
            return self.choose(
                &is_in_front,
                false,
                |this| this.first_match(front),
                |this| this.first_match(back),
            );
        }
        let (Tested { arm, test, ways }, rest) = arms.split_first()?;
        let condition = match &arm.guard {
            _ if !ways.is_empty() => self.first_way(ways, arm.guard.as_ref())?,
            Some(guard) => {
                self.choose(test, false, |this| this.expr(guard), |_| constant(false))?.pop()?
            }
            None => test.clone(),
        };
        if rest.is_empty() {
            return self.expr(&arm.value);
        }
        self.choose(&condition, false, |this| this.expr(&arm.value), |this| this.first_match(rest))
    }

    /// Binds the names of the first way that matches and passes the guard. Gives whether one does.
    fn first_way(&mut self, ways: &[Way], guard: Option<&Expr>) -> Option<Operand> {
        let mut is_found: Operand = Constant::bool(false).into();
        for way in ways {
            let is_open = self.builder.unary(Op::Not, &is_found);
            let is_tried = self.builder.binary(Op::And, &is_open, &way.test);
            let attempt = |this: &mut Self| {
                for (local, value) in &way.bindings {
                    for (root, part) in this.locals[*local].roots.iter().zip(value) {
                        if let Operand::Value(variable) = root {
                            this.builder.block.push(Statement::Assign(*variable, part.clone()));
                        }
                    }
                }
                guard.map_or(constant(true), |guard| this.expr(guard))
            };
            let passes = self.choose(&is_tried, false, attempt, |_| constant(false))?.pop()?;
            is_found = self.builder.binary(Op::Or, &is_found, &passes);
        }
        Some(is_found)
    }

    /// Every way in which `pattern` can bind its names, in the order in which Rust tries them.
    fn ways(&mut self, pattern: &Pattern, ty: &Type, value: &[Operand]) -> Option<Vec<Way>> {
        if pattern.locals().is_empty() {
            let test = self.test(pattern, ty, value, &mut Vec::new())?;
            return Some(vec![Way { test, bindings: Vec::new() }]);
        }
        let own = |bindings| vec![Way { test: Constant::bool(true).into(), bindings }];
        let mut ways = match pattern.kind {
            PatternKind::Or(_) => Vec::new(),
            PatternKind::Bind { local, .. } => own(vec![(local, value.to_vec())]),
            _ => own(Vec::new()),
        };
        for (inner, ty, value) in self.parts(pattern, ty, value) {
            let inner = self.ways(inner, &ty, &value)?;
            if matches!(pattern.kind, PatternKind::Or(_)) {
                ways.extend(inner);
            } else {
                let pairs =
                    ways.iter().flat_map(|first| inner.iter().map(move |second| (first, second)));
                let both = |(first, second): (&Way, &Way)| Way {
                    test: self.builder.binary(Op::And, &first.test, &second.test),
                    bindings: [&first.bindings[..], &second.bindings].concat(),
                };
                ways = pairs.map(both).collect();
            }
            if ways.len() > limits::ALTERNATIVES {
                let limit = limits::ALTERNATIVES;
                return self.error(
                    pattern.site,
                    format!("this binds its names in over {limit} ways; split the arm"),
                );
            }
        }
        Some(ways)
    }
}
