//! Derives a function's branch-free form, which LLVM can vectorise.
//!
//! Both arms of each branch are computed and their results selected. What cannot be treated so (a
//! rare branch, a loop, a failure, a store at a computed index) is left out: the form has one more
//! result, a `bool` that is set when the element has to be redone by the ordinary form. Its calls go
//! to the callees' branch-free forms, so they have that extra result too.

use std::collections::BTreeMap;

use crate::{
    Builder, Constant, Function, MAX_REGISTER_ARRAY, Op, Operand, Scalar, Slot, Statement, ValueId,
};

/// Work on a common path that only the ordinary form can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// A store to an array at a computed index.
    ComputedStore,
    /// An array of over [`MAX_REGISTER_ARRAY`] elements, which stays in memory.
    LongArray,
}

pub struct VectorForm {
    pub function: Function,
    /// Whether it can leave an element to the ordinary form, callees aside.
    pub defers: bool,
    /// Whether a loop lies outside the rare branches.
    pub loops: bool,
    /// The first obstacle, and the index or array that it concerns.
    pub obstacle: Option<(Obstacle, ValueId)>,
}

pub fn vector_form(function: &Function) -> VectorForm {
    flatten(function, false)
}

/// The same with the rare branches computed too, for data that takes them often.
pub fn whole_form(function: &Function) -> VectorForm {
    flatten(function, true)
}

fn flatten(function: &Function, takes_rare: bool) -> VectorForm {
    let mut flattener = Flattener {
        source: function,
        takes_rare,
        builder: Builder {
            slots: function.slots[..function.arguments].to_vec(),
            block: Vec::new(),
        },
        values: (0..function.arguments).map(|id| (id, Operand::Value(id))).collect(),
        exits: Vec::new(),
        defers: false,
        loops: false,
        obstacle: None,
    };
    flattener.block(&function.body, &Constant::bool(true).into(), Variables::new());
    let results = flattener.merged_exits();
    let Flattener { builder: Builder { slots, mut block }, defers, loops, obstacle, .. } =
        flattener;
    block.push(Statement::Return(results));
    let results = [function.results.as_slice(), &[Slot::one(Scalar::Bool)]].concat();
    VectorForm {
        function: Function { slots, results, body: block, ..*function },
        defers,
        loops,
        obstacle,
    }
}

/// The current scalars of each variable.
type Variables = BTreeMap<ValueId, Vec<Operand>>;

/// A way out of the function. It is taken if its condition holds and no earlier one's does.
struct Exit {
    condition: Operand,
    /// The scalars of each result, or `None` to defer.
    results: Option<Vec<Vec<Operand>>>,
}

struct Flattener<'a> {
    source: &'a Function,
    takes_rare: bool,
    builder: Builder,
    values: BTreeMap<ValueId, Operand>,
    exits: Vec<Exit>,
    defers: bool,
    loops: bool,
    obstacle: Option<(Obstacle, ValueId)>,
}

impl Flattener<'_> {
    /// Runs a block that is entered when `path` holds. Gives `None` if it never ends.
    fn block(
        &mut self,
        block: &[Statement],
        path: &Operand,
        variables: Variables,
    ) -> Option<Variables> {
        block.iter().try_fold(variables, |variables, next| self.statement(next, path, variables))
    }

    fn statement(
        &mut self,
        statement: &Statement,
        path: &Operand,
        mut variables: Variables,
    ) -> Option<Variables> {
        match statement {
            Statement::Let(id, op, operands) => {
                let value = self.operation(*op, operands, &variables);
                self.values.insert(*id, value);
            }
            Statement::Variable(id, _) if self.source.slots[*id].count() > MAX_REGISTER_ARRAY => {
                self.obstacle.get_or_insert((Obstacle::LongArray, *id));
                return self.defer(path);
            }
            Statement::Variable(id, value) | Statement::Assign(id, value) => {
                variables.insert(*id, self.scalars(value));
            }
            Statement::Store { array, index, value } => {
                let Some(index) = self.value(index).constant() else {
                    self.obstacle
                        .get_or_insert((Obstacle::ComputedStore, index.value().unwrap_or(*array)));
                    return self.defer(path);
                };
                variables.get_mut(array)?[index.bits as usize] = self.value(value);
            }
            Statement::Call { results, callee, arguments } => {
                let arguments = arguments.iter().map(|argument| self.value(argument)).collect();
                let slots = results.iter().map(|&id| self.source.slots[id]);
                let slots: Vec<Slot> = slots.chain([Slot::one(Scalar::Bool)]).collect();
                let values = self.builder.call(*callee, arguments, &slots);
                let condition = self.builder.binary(Op::And, path, &values[results.len()]);
                self.exits.push(Exit { condition, results: None });
                self.values.extend(results.iter().copied().zip(values));
            }
            Statement::If { condition, is_rare, then, otherwise } => {
                let condition = self.value(condition);
                return self.branch(&condition, *is_rare, [then, otherwise], path, variables);
            }
            Statement::Loop(_) | Statement::Break | Statement::Continue => {
                self.loops = true;
                return self.defer(path);
            }
            Statement::Fail(_) => return self.defer(path),
            Statement::Return(results) => {
                let results = Some(results.iter().map(|result| self.scalars(result)).collect());
                self.exits.push(Exit { condition: path.clone(), results });
                return None;
            }
        }
        Some(variables)
    }

    fn operation(&mut self, op: Op, operands: &[Operand], variables: &Variables) -> Operand {
        let variable = match &operands[0] {
            Operand::Value(id) => {
                variables.get(id).map(|scalars| (self.source.slots[*id], scalars))
            }
            _ => None,
        };
        let Some((slot, scalars)) = variable else {
            let operands: Vec<Operand> =
                operands.iter().map(|operand| self.value(operand)).collect();
            return self.builder.op(op, operands);
        };
        let index = operands.get(1).map(|index| self.value(index));
        if let Some(Operand::Constant(index)) = index {
            return scalars[index.bits as usize].clone();
        }
        let whole = self.builder.gather(slot, scalars.clone());
        index.map_or(whole.clone(), |index| self.builder.binary(Op::Index, &whole, &index))
    }

    fn branch(
        &mut self,
        condition: &Operand,
        is_rare: bool,
        [then, otherwise]: [&[Statement]; 2],
        path: &Operand,
        variables: Variables,
    ) -> Option<Variables> {
        if let Some(truth) = condition.truth() {
            return self.block(if truth { then } else { otherwise }, path, variables);
        }
        let then_path = self.builder.binary(Op::And, path, condition);
        let after_then = match is_rare && !self.takes_rare {
            true => self.defer(&then_path),
            false => self.block(then, &then_path, variables.clone()),
        };
        // If the first arm always exits, the order of exits already excludes it from the second.
        let Some(after_then) = after_then else { return self.block(otherwise, path, variables) };
        let otherwise_path = self.builder.binary(Op::Xor, path, &then_path);
        let Some(mut merged) = self.block(otherwise, &otherwise_path, variables) else {
            return Some(after_then);
        };
        for (id, scalars) in &mut merged {
            if let Some(if_true) = after_then.get(id) {
                self.select_each(condition, if_true, scalars);
            }
        }
        Some(merged)
    }

    fn select_each(&mut self, condition: &Operand, if_true: &[Operand], current: &mut [Operand]) {
        for (scalar, if_true) in current.iter_mut().zip(if_true) {
            *scalar = self.builder.select(condition, if_true, scalar);
        }
    }

    fn defer(&mut self, path: &Operand) -> Option<Variables> {
        self.defers = true;
        self.exits.push(Exit { condition: path.clone(), results: None });
        None
    }

    /// The results of the first exit that is taken, then whether it defers.
    fn merged_exits(&mut self) -> Vec<Operand> {
        let mut merged: Option<Vec<Vec<Operand>>> = None;
        let mut deferred: Option<Operand> = None;
        for Exit { condition, results } in std::mem::take(&mut self.exits).into_iter().rev() {
            let defers: Operand = Constant::bool(results.is_none()).into();
            deferred = Some(match deferred {
                Some(later) => self.builder.select(&condition, &defers, &later),
                None => defers,
            });
            match (results, &mut merged) {
                (Some(results), Some(later)) => {
                    for (result, later) in results.iter().zip(later) {
                        self.select_each(&condition, result, later);
                    }
                }
                (results, None) => merged = results,
                (None, Some(_)) => {}
            }
        }
        let slots = self.source.results.iter().copied();
        let mut results: Vec<Operand> = match merged {
            Some(merged) => {
                slots.zip(merged).map(|(slot, all)| self.builder.gather(slot, all)).collect()
            }
            None => slots.map(Operand::zero).collect(),
        };
        results.push(deferred.unwrap_or(Constant::bool(true).into()));
        results
    }

    fn value(&self, operand: &Operand) -> Operand {
        match operand {
            Operand::Value(id) => self.values[id].clone(),
            known => known.clone(),
        }
    }

    fn scalars(&mut self, operand: &Operand) -> Vec<Operand> {
        let value = self.value(operand);
        self.builder.elements(&value)
    }
}
