//! Replaces a function's branches and jumps by masks.
//!
//! A lane that has returned or deferred is *done*. It stays in the masks and computes rubbish, which
//! is harmless since operations are total, but it keeps no loop alive and sets no result.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{replace, take};

use super::exits::{weight, with_exits_moved};
use super::steps::Steps;
use super::variables::Variable;
use super::{Convention, LanesForm, Step};
use crate::{Constant, Function, Op, Operand, Scalar, Slot, Statement, ValueId, common_path};

/// After a `break`, a loop looks for lanes that are left if what follows has this [`weight`].
const WORTH_SKIPPING: usize = 40;

/// `is_uniform` goes with the arguments, and `callees` with the list that calls index.
pub fn lanes_form(function: &Function, is_uniform: &[bool], callees: &[Convention]) -> LanesForm {
    let function = &with_exits_moved(function);
    // All is taken to be uniform until an attempt finds otherwise.
    let mut findings = Findings::default();
    loop {
        let mut masker = Masker::new(function, is_uniform, callees, findings.clone());
        let form = masker.function();
        if masker.findings == findings {
            return form;
        }
        findings = masker.findings;
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Findings {
    /// The variables that are given varying values, or given any in only some lanes.
    pub varying: BTreeSet<ValueId>,
    /// The loops, numbered in order, from which some lanes may break before others.
    divergent: BTreeSet<usize>,
}

/// A statement runs in the lanes where both conditions hold.
#[derive(Clone)]
pub struct Mask {
    pub lanes: Operand,
    /// A uniform condition.
    pub all: Operand,
    /// In the open loops from this depth inwards, no lane outside `lanes` has anything left to do.
    pub whole_from: usize,
}

pub struct OpenLoop {
    number: usize,
    /// The variables that are declared just outside it and read only inside.
    pub private: BTreeSet<ValueId>,
    /// A variable: the lanes that have not broken from it, if it is divergent.
    remaining: Option<ValueId>,
    /// How many jumps so far have changed a mask.
    breaks: usize,
    continues: usize,
}

pub struct Masker<'a> {
    source: &'a Function,
    callees: &'a [Convention],
    /// How often the source reads each value.
    reads: BTreeMap<ValueId, usize>,
    pub findings: Findings,
    pub steps: Steps,
    /// By their numbers in the source.
    pub values: BTreeMap<ValueId, Operand>,
    pub variables: BTreeMap<ValueId, Variable>,
    pub loops: Vec<OpenLoop>,
    loop_count: usize,
    /// Variables: whether a lane is done, whether it has returned, and what.
    done: ValueId,
    returned: ValueId,
    results: Vec<ValueId>,
    /// Whether any statement so far returns.
    has_returns: bool,
    /// How many statements so far, calls aside, can make a lane done.
    exits: usize,
    /// The callee of each call so far.
    called: Vec<usize>,
}

fn truth(value: bool) -> Operand {
    Constant::bool(value).into()
}

fn count_reads(block: &[Statement]) -> BTreeMap<ValueId, usize> {
    let mut counts = BTreeMap::new();
    for id in common_path(block).into_iter().flat_map(Statement::read) {
        *counts.entry(id).or_default() += 1;
    }
    counts
}

impl<'a> Masker<'a> {
    fn new(
        source: &'a Function,
        is_uniform: &[bool],
        callees: &'a [Convention],
        findings: Findings,
    ) -> Self {
        let mut steps = Steps::default();
        steps.builder.slots = source.slots[..source.arguments].to_vec();
        steps.varying.extend((0..source.arguments).filter(|&id| !is_uniform[id]));
        let is_wanted = Operand::Value(steps.declare_varying(Slot::one(Scalar::Bool)));
        let is_unwanted = steps.builder.unary(Op::Not, &is_wanted);
        let zeros = source.results.iter().copied().map(Operand::zero);
        Masker {
            source,
            callees,
            reads: count_reads(&source.body),
            findings,
            values: (0..source.arguments).map(|id| (id, Operand::Value(id))).collect(),
            variables: BTreeMap::new(),
            loops: Vec::new(),
            loop_count: 0,
            done: steps.varying_variable(is_unwanted),
            returned: steps.varying_variable(truth(false)),
            results: zeros.map(|zero| steps.varying_variable(zero)).collect(),
            has_returns: false,
            exits: 0,
            called: Vec::new(),
            steps,
        }
    }

    fn function(&mut self) -> LanesForm {
        self.block(&self.source.body, Mask { lanes: truth(true), all: truth(true), whole_from: 0 });
        let returned = self.steps.builder.read(self.returned);
        let defers = self.steps.builder.unary(Op::Not, &returned);
        let results = self.results.iter().copied().map(Operand::Value).chain([defers]);
        let results = results.map(|result| self.steps.spread(result)).collect();
        self.steps.flush();
        let Steps { builder, varying, block: body, .. } = take(&mut self.steps);
        LanesForm { slots: builder.slots, varying, body, results }
    }

    /// Gives the mask of the lanes that reach the block's end.
    fn block(&mut self, block: &[Statement], mask: Mask) -> Mask {
        block.iter().fold(mask, |mask, statement| self.statement(statement, mask))
    }

    fn statement(&mut self, statement: &Statement, mask: Mask) -> Mask {
        match statement {
            Statement::Let(id, op, operands) => {
                let value = match (op, &operands[..]) {
                    (Op::Index, [array, index]) => self.element(array, &self.value(index)),
                    _ => self.steps.builder.op(*op, self.all_values(operands)),
                };
                self.values.insert(*id, value);
            }
            Statement::Variable(id, initial) => self.declare(*id, self.value(initial), &mask),
            Statement::Assign(id, new) => self.assign(*id, None, self.value(new), &mask),
            Statement::Store { array, index, value } => {
                self.assign(*array, Some(self.value(index)), self.value(value), &mask);
            }
            Statement::Call { results, callee, arguments } => {
                self.call(results, *callee, self.all_values(arguments), &mask);
            }
            Statement::If { condition, is_rare, then, otherwise } => {
                return self.branch(&self.value(condition), *is_rare, [then, otherwise], mask);
            }
            Statement::Loop(body) => self.repeat(body, &mask),
            Statement::Break => return self.leave(mask),
            Statement::Continue => {
                self.innermost().continues += 1;
                return Mask { lanes: truth(false), ..mask };
            }
            Statement::Return(values) => {
                let taken = self.live(&mask);
                // Until a lane can have returned, there is no result to spare.
                let is_first = !replace(&mut self.has_returns, true) && self.loops.is_empty();
                let set = if is_first { truth(true) } else { taken.clone() };
                for (id, value) in self.results.clone().into_iter().zip(self.all_values(values)) {
                    self.overwrite(id, value, &set);
                }
                self.overwrite(self.returned, truth(true), &taken);
                self.exit(&mask);
            }
            Statement::Fail(_) => self.exit(&mask),
        }
        mask
    }

    fn call(&mut self, results: &[ValueId], callee: usize, arguments: Vec<Operand>, mask: &Mask) {
        let slots = results.iter().map(|&id| self.source.slots[id]);
        let slots: Vec<Slot> = slots.chain([Slot::one(Scalar::Bool)]).collect();
        let values = match self.callees[callee] {
            Convention::BranchFree => self.steps.builder.call(callee, arguments, &slots),
            convention => {
                let (is_wanted, mut passed) = (self.live(mask), Vec::new());
                for argument in arguments {
                    let is_uniform = match convention {
                        Convention::Specialised => !self.steps.varies(&argument),
                        _ => self.steps.builder.slot(&argument).is_always_uniform(),
                    };
                    passed.push(match is_uniform {
                        true => argument,
                        false => Operand::Value(self.steps.spread(argument)),
                    });
                }
                passed.push(Operand::Value(self.steps.spread(is_wanted)));
                let results: Vec<_> =
                    slots.iter().map(|&slot| self.steps.declare_varying(slot)).collect();
                let values = results.iter().copied().map(Operand::Value).collect();
                self.steps.push(Step::Call { results, callee, arguments: passed });
                values
            }
        };
        let active = self.active(mask);
        let defers = self.steps.builder.binary(Op::And, &active, &values[results.len()]);
        self.overwrite(self.done, truth(true), &defers);
        self.called.push(callee);
        self.values.extend(results.iter().copied().zip(values));
    }

    fn branch(
        &mut self,
        condition: &Operand,
        is_rare: bool,
        [then, otherwise]: [&[Statement]; 2],
        mask: Mask,
    ) -> Mask {
        let taken = self.narrowed(&mask, condition);
        if is_rare {
            self.exit(&taken);
            return self.block(otherwise, mask);
        }
        let opposite = self.steps.builder.unary(Op::Not, condition);
        let untaken = self.narrowed(&mask, &opposite);
        let jumps =
            |this: &Self| this.loops.last().map_or((0, 0), |open| (open.breaks, open.continues));
        let before = jumps(self);
        let ends = [self.block(then, taken), self.block(otherwise, untaken)];
        if jumps(self) == before {
            return mask;
        }
        let (lanes, all) = match ends {
            [empty, only] | [only, empty] if empty.lanes == truth(false) => (only.lanes, only.all),
            both => {
                let both = both.map(|end| self.active(&end));
                (self.steps.builder.combine(Op::Or, &both), mask.all)
            }
        };
        // A lane that has continued is outside the mask, yet comes back for the next trip.
        let is_whole = jumps(self).1 == before.1 || lanes == mask.lanes;
        Mask { lanes, all, whole_from: if is_whole { mask.whole_from } else { self.loops.len() } }
    }

    fn narrowed(&mut self, mask: &Mask, condition: &Operand) -> Mask {
        let mut narrowed = mask.clone();
        if self.steps.varies(condition) {
            narrowed.lanes = self.steps.builder.binary(Op::And, &mask.lanes, condition);
            narrowed.whole_from = self.loops.len();
        } else {
            narrowed.all = self.steps.builder.binary(Op::And, &mask.all, condition);
        }
        narrowed
    }

    fn repeat(&mut self, body: &[Statement], entry: &Mask) {
        let (number, depth) = (self.loop_count, self.loops.len());
        self.loop_count += 1;
        let is_divergent = self.findings.divergent.contains(&number);
        let remaining = is_divergent.then(|| self.steps.varying_variable(entry.lanes.clone()));
        let reads = count_reads(body);
        let is_private = |(id, variable): &(&ValueId, &Variable)| {
            variable.depth == depth && reads.get(id) == self.reads.get(id)
        };
        let private = self.variables.iter().filter(is_private).map(|(id, _)| *id).collect();
        self.loops.push(OpenLoop { number, private, remaining, breaks: 0, continues: 0 });

        let is_empty = self.is_empty(entry);
        let has_ended = self.steps.builder.variable(is_empty);
        self.steps.flush();
        let outer = take(&mut self.steps.block);
        let ended = self.steps.builder.read(has_ended);
        self.steps.push(Step::BreakIf(ended));
        let whole_from = if is_divergent { depth } else { entry.whole_from };
        let trip =
            self.remaining(&Mask { lanes: entry.lanes.clone(), all: truth(true), whole_from });
        if let Some(ends) = self.trip(body, &trip) {
            self.steps.builder.block.push(Statement::Assign(has_ended, ends));
        }
        self.steps.flush();
        let body = replace(&mut self.steps.block, outer);
        self.steps.block.push(Step::Loop(body));
        self.loops.pop();
    }

    /// Runs a loop's body. If that can leave no lane for the next trip, gives whether it did.
    fn trip(&mut self, body: &[Statement], trip: &Mask) -> Option<Operand> {
        let (first_call, mut mask) = (self.called.len(), trip.clone());
        let (mut checked, mut has_check) = ((0, self.exits), false);
        for (at, statement) in body.iter().enumerate() {
            mask = self.statement(statement, mask);
            let breaks = self.innermost().breaks;
            if breaks > checked.0 && weight(&body[at + 1..]) >= WORTH_SKIPPING {
                let remaining = self.remaining(trip);
                let is_empty = self.is_empty(&remaining);
                self.steps.push(Step::BreakIf(is_empty));
                (checked, has_check) = ((breaks, self.exits), true);
            }
        }
        let has_exits = (self.innermost().breaks, self.exits) != checked;
        if !has_exits && (has_check || self.called.len() == first_call) {
            return None;
        }
        let remaining = self.remaining(trip);
        let is_empty = self.is_empty(&remaining);
        if has_exits {
            return Some(is_empty);
        }
        let may_defer = self.steps.builder.declare(Slot::one(Scalar::Bool));
        let callees = BTreeSet::from_iter(self.called[first_call..].iter().copied());
        self.steps.push(Step::MayDefer(may_defer, callees.into_iter().collect()));
        Some(self.steps.builder.binary(Op::And, &Operand::Value(may_defer), &is_empty))
    }

    /// A `break`.
    fn leave(&mut self, mask: Mask) -> Mask {
        if mask.whole_from < self.loops.len() {
            self.steps.push(Step::BreakIf(mask.all.clone()));
        } else {
            let open = self.innermost();
            open.breaks += 1;
            let (number, remaining) = (open.number, open.remaining);
            self.findings.divergent.insert(number);
            if let Some(remaining) = remaining {
                let active = self.active(&mask);
                self.overwrite(remaining, truth(false), &active);
            }
        }
        Mask { lanes: truth(false), ..mask }
    }

    /// Makes the lanes of `mask` done. Those that have not returned thereby defer.
    fn exit(&mut self, mask: &Mask) {
        let active = self.active(mask);
        self.overwrite(self.done, truth(true), &active);
        self.exits += 1;
    }

    /// `trip`, without the lanes that have broken from the innermost loop.
    fn remaining(&mut self, trip: &Mask) -> Mask {
        match self.innermost().remaining {
            Some(remaining) => Mask { lanes: self.steps.builder.read(remaining), ..trip.clone() },
            None => trip.clone(),
        }
    }

    fn active(&mut self, mask: &Mask) -> Operand {
        self.steps.builder.binary(Op::And, &mask.lanes, &mask.all)
    }

    /// Whether a lane is in `mask` and not done.
    fn live(&mut self, mask: &Mask) -> Operand {
        let (active, done) = (self.active(mask), self.steps.builder.read(self.done));
        self.steps.builder.select(&done, &truth(false), &active)
    }

    fn is_empty(&mut self, mask: &Mask) -> Operand {
        let live = self.live(mask);
        let any = self.steps.any(live);
        self.steps.builder.unary(Op::Not, &any)
    }

    fn innermost(&mut self) -> &mut OpenLoop {
        self.loops.last_mut().expect("a jump is inside a loop")
    }

    pub(super) fn value(&self, operand: &Operand) -> Operand {
        match operand {
            Operand::Value(id) => self.values[id].clone(),
            known => known.clone(),
        }
    }

    fn all_values(&self, operands: &[Operand]) -> Vec<Operand> {
        operands.iter().map(|operand| self.value(operand)).collect()
    }
}
