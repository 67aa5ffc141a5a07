//! A job, or one step of it, in the form that a shader runs.

use std::ops::Range;

use smallvec::SmallVec;
use ufunc_plan::job::{Accumulator, Closure, Operand, Sink, Source, Start};
use ufunc_plan::{DType, Dims, Job, Value};

/// Operands over common axes, and the functions to apply. Lines and positions are as in [`Job`].
#[derive(Clone)]
pub(crate) struct Pass<'a> {
    pub shape: Dims<usize>,
    pub outer: usize,
    pub operands: SmallVec<[(Role, Operand); 4]>,
    /// `None` hands the inputs on bit for bit, as a copy or a pass over partial results does.
    pub map: Option<&'a Closure>,
    /// Their states, joined, are the pass's state.
    pub accumulators: &'a [Accumulator],
    pub update: Option<&'a Closure>,
}

/// What an operand is for. A state takes one operand for each of its members.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Input,
    Mask,
    /// The finished result at each index.
    Output,
    /// The state just before each index.
    Prefix,
    /// The finished result of each line.
    Result,
    /// The state at the end of each line.
    Total,
    /// Zero where nothing went into a total.
    Presence,
    /// The state that comes before each line.
    Start,
    /// The state that a scan combines with each of a line's running totals.
    Carry,
    /// The element that takes the place of one that is masked out.
    Filler,
    /// For each line, the first position that takes part and the one past the last, a word each.
    Bounds,
    /// A counter: where each line starts, if it is only a part of the positions.
    Origin,
    /// The indices along one axis of a scatter's target.
    Index,
    /// Four words for each [`Role::Index`]: the axis's length, the first index that this pass updates,
    /// how many it updates, and their stride.
    Axis,
    /// What a scatter updates. Its core axes are the indexed ones.
    Target,
}

impl Role {
    #[inline]
    pub fn is_written(self) -> bool {
        use Role::{Output, Prefix, Presence, Result, Target, Total};
        matches!(self, Output | Prefix | Result | Total | Presence | Target)
    }

    /// Whether an invocation moves all its lanes at once, rather than one line's element.
    #[inline]
    pub fn has_lanes(self) -> bool {
        matches!(self, Role::Input | Role::Mask | Role::Output | Role::Prefix)
    }
}

/// Which of a pass's functions a closure is. The number counts accumulators.
pub(crate) type Label = (&'static str, usize);

impl<'a> Pass<'a> {
    /// A pass with no operands, which calls nothing.
    #[inline]
    pub fn bare(shape: &[usize], outer: usize) -> Pass<'a> {
        let (shape, operands) = (Dims::from_slice(shape), SmallVec::new());
        Pass { shape, outer, operands, map: None, accumulators: &[], update: None }
    }

    /// All of `job` but a reduction's segments and a scatter's indices.
    #[inline]
    pub fn new(job: &'a Job) -> Pass<'a> {
        let accumulators = job.sink.accumulators();
        let mut pass =
            Pass { map: Some(&job.map), accumulators, ..Pass::bare(&job.shape, job.outer) };
        let written = match job.sink {
            Sink::Store | Sink::Scan(_) => Role::Output,
            Sink::Reduce(_) => Role::Result,
            Sink::Scatter(_) => Role::Target,
        };
        pass.add(Role::Input, &job.inputs);
        pass.add(Role::Mask, &job.mask);
        pass.add(written, &job.outputs);
        let has_start = accumulators.iter().any(|one| one.start != Start::First);
        for accumulator in accumulators {
            let state = accumulator.state();
            match &accumulator.start {
                Start::First if !has_start => {}
                // The shader ignores these.
                Start::First => {
                    pass.add_numbers(Role::Start, state, &vec![Value::default(); state.len()])
                }
                Start::State(values) => pass.add_numbers(Role::Start, state, values),
                Start::Outputs => pass.add(Role::Start, &job.outputs),
            }
            if let (Some(values), Some(_)) = (&accumulator.filler, &job.mask) {
                pass.add_numbers(Role::Filler, accumulator.element(), values);
            }
        }
        pass
    }

    #[inline]
    pub fn add<'b>(&mut self, role: Role, operands: impl IntoIterator<Item = &'b Operand>) {
        for operand in operands {
            // `from_slice` is several times quicker than `clone`, which small calls notice.
            let (strides, core) = (Dims::from_slice(&operand.strides), operand.core.clone());
            self.operands.push((role, Operand { strides, core, ..*operand }));
        }
    }

    /// Adds an operand whose strides are all zero, and returns it.
    pub fn add_uniform(&mut self, role: Role, source: Source, dtype: DType) -> &mut Operand {
        let strides = Dims::from_elem(0, self.shape.len());
        self.operands.push((role, Operand { strides, ..Operand::new(source, dtype, 0) }));
        let last = self.operands.len() - 1;
        &mut self.operands[last].1
    }

    fn add_numbers(&mut self, role: Role, dtypes: &[DType], values: &[Value]) {
        for (dtype, &value) in dtypes.iter().zip(values) {
            self.add_uniform(role, Source::Number(value), dtype.held());
        }
    }

    pub fn remove(&mut self, roles: &[Role]) {
        self.operands.retain(|(role, _)| !roles.contains(role));
    }

    #[inline]
    pub fn with_role(&self, wanted: Role) -> impl Iterator<Item = &Operand> + Clone {
        self.operands.iter().filter(move |(role, _)| *role == wanted).map(|(_, operand)| operand)
    }

    pub fn with_role_mut(&mut self, wanted: Role) -> impl Iterator<Item = &mut Operand> {
        self.operands
            .iter_mut()
            .filter(move |(role, _)| *role == wanted)
            .map(|(_, operand)| operand)
    }

    #[inline]
    pub fn has(&self, role: Role) -> bool {
        self.with_role(role).next().is_some()
    }

    /// Whether the mask makes elements absent.
    pub fn skips(&self) -> bool {
        self.has(Role::Mask) && !self.has(Role::Filler)
    }

    #[inline]
    pub fn lines(&self) -> usize {
        self.shape[..self.outer].iter().product()
    }

    #[inline]
    pub fn positions(&self) -> usize {
        self.shape[self.outer..].iter().product()
    }

    #[inline]
    pub fn last_axis(&self) -> usize {
        self.shape.len() - 1
    }

    /// The held dtypes of the state's members.
    pub fn state(&self) -> impl Iterator<Item = DType> + Clone + use<'a> {
        self.accumulators.iter().flat_map(|one| one.state()).map(|dtype| dtype.held())
    }

    #[inline]
    pub fn for_each_closure(&self, mut visit: impl FnMut(Label, &'a Closure)) {
        self.map.into_iter().for_each(|map| visit(("map", 0), map));
        self.update.into_iter().for_each(|update| visit(("update", 0), update));
        for (number, accumulator) in self.accumulators.iter().enumerate() {
            visit(("combine", number), &accumulator.combine);
            accumulator.finish.iter().for_each(|finish| visit(("finish", number), finish));
        }
    }

    /// The cost of calling each function once.
    #[inline]
    pub fn cost(&self, dialect: &crate::shader::Dialect) -> u32 {
        let mut cost = 0_u32;
        self.for_each_closure(|_, closure| {
            cost = cost.saturating_add(dialect.emulation().cost(&closure.function))
        });
        cost
    }

    /// Whether the elements of the largest input lie closer together along a line than from one line to
    /// the next.
    pub fn runs_along_lines(&self) -> bool {
        let inputs = self.with_role(Role::Input).filter(|input| input.slot().is_some());
        let largest = inputs.max_by_key(|input| input.span(&self.shape).len());
        let step = |axes: Range<usize>| {
            let axis = axes.rev().find(|&axis| self.shape[axis] > 1)?;
            Some(largest?.strides[axis].unsigned_abs())
        };
        match (step(0..self.outer), step(self.outer..self.shape.len())) {
            (Some(across), Some(along)) => along < across || across == 0,
            (across, _) => across.is_none(),
        }
    }

    pub fn slice(&self, axis: usize, range: Range<usize>) -> Pass<'a> {
        let mut part = self.clone();
        part.shape[axis] = range.len();
        for (_, operand) in &mut part.operands {
            operand.offset =
                operand.offset.wrapping_add_signed(range.start as isize * operand.strides[axis]);
        }
        part
    }

    /// Adds an axis that numbers parts of the lines, each a line of its own, and returns it. No operand
    /// moves along it yet.
    pub fn insert_parts(&mut self, count: usize) -> usize {
        // Neighbouring lines stay neighbours in memory.
        let axis = if self.runs_along_lines() { self.outer } else { 0 };
        self.outer += 1;
        self.shape.insert(axis, count);
        self.operands.iter_mut().for_each(|(_, operand)| operand.strides.insert(axis, 0));
        axis
    }

    /// Makes part `n` along `axis` start `first + n * step` positions further into its line.
    pub fn offset_parts(&mut self, axis: usize, first: usize, step: usize) {
        if !self.has(Role::Origin) {
            self.add_uniform(Role::Origin, Source::Counter(0), DType::U32);
        }
        for origin in self.with_role_mut(Role::Origin) {
            (origin.offset, origin.strides[axis]) = (origin.offset + first, step as isize);
        }
    }

    /// Drops the axes of length 1, but for one of each kind if there is no other.
    pub fn squeezed(mut self) -> Pass<'a> {
        for axis in (0..self.shape.len()).rev() {
            let is_outer = axis < self.outer;
            let of_its_kind = if is_outer { self.outer } else { self.shape.len() - self.outer };
            if self.shape[axis] == 1 && of_its_kind > 1 {
                self.outer -= usize::from(is_outer);
                self.shape.remove(axis);
                self.operands.iter_mut().for_each(|(_, operand)| _ = operand.strides.remove(axis));
            }
        }
        self
    }
}

/// The number of scalars in one of an operand's elements.
#[inline]
pub(crate) fn core_len(operand: &Operand) -> usize {
    operand.core.iter().map(|&(len, _)| len).product()
}
