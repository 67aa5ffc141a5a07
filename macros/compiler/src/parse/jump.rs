//! `break` and `continue`, and the loops and labelled blocks that they leave.

use super::{Parser, same_expansion};
use crate::ast::{Expr, ExprKind, Target};
use crate::report::Site;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Loop,
    /// The body of a `while` or `for`.
    Counted,
    /// The condition of a `while`.
    Condition,
    Block,
}

/// A loop or labelled block that is being parsed.
pub(super) struct OpenTarget {
    kind: Kind,
    label: Option<syn::Lifetime>,
    has_jumps: bool,
}

impl Parser<'_> {
    /// Parses the inside of a loop or labelled block. Gives whether a jump leaves it, too.
    pub(super) fn target(
        &mut self,
        kind: Kind,
        label: &Option<syn::Label>,
        parse: impl FnOnce(&mut Self) -> Expr,
    ) -> (Expr, bool) {
        let label = label.as_ref().map(|label| label.name.clone());
        self.frame.targets.push(OpenTarget { kind, label, has_jumps: false });
        let inside = parse(self);
        (inside, self.frame.targets.pop().is_some_and(|open| open.has_jumps))
    }

    pub(super) fn break_expr(&mut self, jump: &syn::ExprBreak) -> Expr {
        let value = jump.expr.as_ref().map(|value| self.boxed(value));
        match self.leave(&jump.label) {
            Ok((_, Kind::Counted | Kind::Condition)) if value.is_some() => self
                .invalid(jump, "only `loop` and blocks break with a value; assign to a variable"),
            Ok((target, _)) => self.node(Site::of(jump), ExprKind::Break(target, value)),
            Err(message) => self.invalid(jump, message),
        }
    }

    pub(super) fn continue_expr(&mut self, jump: &syn::ExprContinue) -> Expr {
        match self.leave(&jump.label) {
            Ok((_, Kind::Block)) => self.invalid(jump, "this label is a block's; use `break`"),
            Ok((target, _)) => self.node(Site::of(jump), ExprKind::Continue(target)),
            Err(message) => self.invalid(jump, message),
        }
    }

    /// Finds what a jump leaves, and notes the jump there and in every loop on its way.
    fn leave(&mut self, label: &Option<syn::Lifetime>) -> Result<(Target, Kind), String> {
        let targets = &mut self.frame.targets;
        let target = match (label, targets.last().map(|innermost| innermost.kind)) {
            (Some(label), _) => {
                let is_meant = |own: &syn::Lifetime| {
                    own == label && same_expansion(own.ident.span(), label.ident.span())
                };
                let found =
                    targets.iter().rposition(|open| open.label.as_ref().is_some_and(is_meant));
                found.ok_or(format!("no loop or block around this has the label `{label}`"))?
            }
            (None, Some(Kind::Loop | Kind::Counted)) => targets.len() - 1,
            (None, Some(Kind::Block)) => {
                return Err("a jump inside a labelled block needs a label".into());
            }
            (None, _) => return Err("this is not in a loop's body; use `return` or `if`".into()),
        };
        targets[target..].iter_mut().for_each(|open| open.has_jumps = true);
        Ok((target, targets[target].kind))
    }
}
