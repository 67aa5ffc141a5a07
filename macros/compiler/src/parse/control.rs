//! Blocks, branches and loops.

use super::Parser;
use super::expr::bare;
use super::jump::Kind;
use super::pattern::Refutable;
use crate::ast::{Adaptor, Arm, Expr, ExprKind, For, Source, Statement};
use crate::report::Site;

impl Parser<'_> {
    /// Parses `expr` if it is control flow.
    pub(super) fn control(&mut self, expr: &syn::Expr) -> Option<Expr> {
        Some(match expr {
            syn::Expr::Block(block) if block.label.is_none() => self.block(&block.block),
            syn::Expr::Block(block) => {
                let (body, _) = self.target(Kind::Block, &block.label, |p| p.block(&block.block));
                self.node(body.site, ExprKind::Labeled(Box::new(body)))
            }
            syn::Expr::Macro(call) => self.macro_call(&call.mac),
            syn::Expr::If(branch) => self.branch(branch),
            syn::Expr::Match(choice) => {
                let value = self.boxed(&choice.expr);
                let arms = choice
                    .arms
                    .iter()
                    .map(|arm| self.under(&arm.attrs, |p| p.scoped(|p| p.arm(arm))))
                    .collect();
                self.node(
                    Site::from(choice.match_token.span).to(value.site),
                    ExprKind::Match(value, arms),
                )
            }
            syn::Expr::Loop(repeat) => {
                let (body, _) = self.target(Kind::Loop, &repeat.label, |p| p.block(&repeat.body));
                self.node(repeat.loop_token.span, ExprKind::Loop(Box::new(body)))
            }
            syn::Expr::While(repeat) => {
                let (condition, _) =
                    self.target(Kind::Condition, &repeat.label, |p| p.expr(&repeat.cond));
                let (body, _) =
                    self.target(Kind::Counted, &repeat.label, |p| p.block(&repeat.body));
                self.node(
                    repeat.while_token.span,
                    ExprKind::While(Box::new(condition), Box::new(body)),
                )
            }
            syn::Expr::ForLoop(repeat) => self.for_loop(repeat),
            syn::Expr::Break(jump) => self.break_expr(jump),
            syn::Expr::Continue(jump) => self.continue_expr(jump),
            syn::Expr::Return(_) if self.frame.is_constant => {
                self.invalid(expr, "a constant cannot `return`; end with its value")
            }
            syn::Expr::Return(exit) => {
                let value = exit.expr.as_ref().map(|value| self.boxed(value));
                self.node(exit.return_token.span, ExprKind::Return(value))
            }
            _ => return None,
        })
    }

    pub(super) fn block(&mut self, block: &syn::Block) -> Expr {
        self.scoped(|parser| {
            parser.const_items(
                block.stmts.iter().filter_map(|statement| match statement {
                    syn::Stmt::Item(item) => Some(item),
                    _ => None,
                }),
                false,
            );
            let mut statements: Vec<Statement> =
                block.stmts.iter().filter_map(|statement| parser.statement(statement)).collect();
            let tail = match statements.pop_if(|last| matches!(last, Statement::Expr(_, true))) {
                Some(Statement::Expr(tail, _)) => Some(Box::new(tail)),
                _ => None,
            };
            parser.node(block.brace_token.span.join(), ExprKind::Block(statements, tail))
        })
    }

    fn statement(&mut self, statement: &syn::Stmt) -> Option<Statement> {
        Some(match statement {
            syn::Stmt::Local(local) => self.under(&local.attrs, |parser| parser.local(local)),
            syn::Stmt::Expr(expr, semicolon) => {
                Statement::Expr(self.expr(expr), semicolon.is_none())
            }
            syn::Stmt::Macro(call) => {
                Statement::Expr(self.macro_call(&call.mac), call.semi_token.is_none())
            }
            syn::Stmt::Item(syn::Item::Const(_)) => return None,
            syn::Stmt::Item(item) => {
                let message = "only `const` items may stand in a body; move this to the \
                               top level of `ufunc!`";
                self.refuse(item, message);
                return None;
            }
        })
    }

    fn local(&mut self, local: &syn::Local) -> Statement {
        let value = match &local.init {
            Some(syn::LocalInit { diverge: Some((keyword, _)), .. }) => {
                self.invalid(keyword, "`let … else` is not supported; use `match`")
            }
            Some(init) => self.expr(&init.expr),
            None => self.node(Site::of(&local.pat), ExprKind::Unset),
        };
        let (pattern, ty) = match &local.pat {
            syn::Pat::Type(typed) => (&*typed.pat, Some(self.type_expr(&typed.ty))),
            untyped => (untyped, None),
        };
        self.frame.is_deferring = local.init.is_none();
        let pattern = self.pattern(pattern, Refutable::No);
        self.frame.is_deferring = false;
        Statement::Let(pattern, ty, value)
    }

    fn branch(&mut self, branch: &syn::ExprIf) -> Expr {
        let marked = self.rare_condition(&branch.cond);
        let condition = self.boxed(marked.unwrap_or(&branch.cond));
        let then = Box::new(self.block(&branch.then_branch));
        let otherwise = branch.else_branch.as_ref().map(|(_, otherwise)| self.boxed(otherwise));
        let site = Site::from(branch.if_token.span).to(otherwise.as_ref().unwrap_or(&then).site);
        self.node(site, ExprKind::If { condition, is_rare: marked.is_some(), then, otherwise })
    }

    /// The `c` of `rare(c)`, unless the user has a function of that name.
    fn rare_condition<'e>(&self, condition: &'e syn::Expr) -> Option<&'e syn::Expr> {
        let syn::Expr::Call(call) = bare(condition) else { return None };
        let is_marker = matches!(&*call.func, syn::Expr::Path(path) if path.path.is_ident("rare"))
            && call.args.len() == 1
            && !self.callable.iter().any(|name| name == "rare");
        call.args.first().filter(|_| is_marker)
    }

    fn arm(&mut self, arm: &syn::Arm) -> Arm {
        let (pattern, guard) = match &arm.pat {
            syn::Pat::Guard(guarded) => (&*guarded.pat, Some(&guarded.guard)),
            plain => (plain, None),
        };
        let pattern = self.pattern(pattern, Refutable::Yes);
        Arm { pattern, guard: guard.map(|guard| self.expr(guard)), value: self.expr(&arm.body) }
    }

    fn for_loop(&mut self, repeat: &syn::ExprForLoop) -> Expr {
        let mut iterated = bare(&repeat.expr);
        let (mut adaptors, mut is_enumerated) = (Vec::new(), false);
        loop {
            let call = match iterated {
                syn::Expr::MethodCall(call) => call,
                syn::Expr::Reference(borrow) if borrow.mutability.is_none() => {
                    iterated = bare(&borrow.expr);
                    continue;
                }
                _ => break,
            };
            match (call.method.to_string().as_str(), call.args.len()) {
                ("iter" | "into_iter" | "copied" | "cloned", 0) => {}
                ("enumerate", 0) if adaptors.is_empty() && !is_enumerated => is_enumerated = true,
                ("rev", 0) => adaptors.insert(0, Adaptor::Rev),
                ("step_by", 1) => adaptors.insert(0, Adaptor::StepBy(self.expr(&call.args[0]))),
                _ => self.refuse(
                    &call.method,
                    "`for` takes `rev()`, `step_by(n)` and a final `enumerate()`; use indices",
                ),
            }
            iterated = bare(&call.receiver);
        }
        let source = match iterated {
            syn::Expr::Range(syn::ExprRange {
                start: Some(start), end: Some(end), limits, ..
            }) => {
                let is_inclusive = matches!(limits, syn::RangeLimits::Closed(_));
                Source::Range { start: self.expr(start), end: self.expr(end), is_inclusive }
            }
            syn::Expr::Range(open) => {
                Source::Elements(self.invalid(open, "give this range both ends, or use `loop`"))
            }
            elements => Source::Elements(self.expr(elements)),
        };
        self.scoped(|parser| {
            let first_item = parser.frame.local_count;
            let pattern = parser.pattern(&repeat.pat, Refutable::No);
            parser.frame.loop_items.extend(first_item..parser.frame.local_count);
            let (body, has_jumps) =
                parser.target(Kind::Counted, &repeat.label, |p| p.block(&repeat.body));
            let parsed = For { pattern, source, adaptors, is_enumerated, body, has_jumps };
            parser.node(repeat.for_token.span, ExprKind::For(Box::new(parsed)))
        })
    }
}
