//! Runs one shader over a space.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::space::{Member, Role, Space};
use super::{Outcome, reduce, scatter, source};
use crate::DType;
use crate::gpu::dispatch::Dispatch;
use crate::gpu::elementwise::pass_params;
use crate::gpu::shader::Shader;
use crate::gpu::{Buffer, Gpu};
use crate::launch::Param;
use crate::methods::task::Operation;
use crate::scalar::Value;

/// The arguments that hold a number's words.
pub(super) const GIVEN: [&str; 4] = ["given0", "given1", "given2", "given3"];

/// A shader's fixed text, with all that its driver's own declarations depend on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Program {
    Fold,
    Tree(reduce::Loads),
    Scan,
    CheckIndices,
    OrderedScatter(scatter::Operand),
    AtomicScatter(scatter::Operand, scatter::Atomics),
}

/// All that a method's shader depends on, on one device.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Variant {
    pub(super) program: Program,
    /// The address of the loop, if there is one.
    selected: Option<usize>,
    /// The numbers of outer, inner and extra axes.
    pub(super) ranks: [usize; 3],
    pub(super) slots: SmallVec<[Slot; 4]>,
    /// For each parameter that is a table, whether its buffer is written.
    pub(super) tables: SmallVec<[Option<bool>; 8]>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Slot {
    pub role: Role,
    pub dtype: DType,
    is_partial: bool,
    /// wgpu refuses to bind one buffer both read-only and writable.
    pub writable: bool,
}

/// A pass that has not started yet.
pub(super) struct Pass<'a> {
    gpu: &'a Gpu,
    operation: Option<&'a Operation<'a>>,
    program: Program,
    space: &'a Space,
    /// The same variant always has the same names, in the same order.
    arguments: SmallVec<[(Cow<'static, str>, u32); 16]>,
}

impl<'a> Pass<'a> {
    pub fn new(
        gpu: &'a Gpu,
        operation: Option<&'a Operation<'a>>,
        program: Program,
        space: &'a Space,
    ) -> Pass<'a> {
        let mut pass = Pass { gpu, operation, program, space, arguments: SmallVec::new() };
        pass.argument("lines", space.lines()).argument("positions", space.positions());
        pass
    }

    /// Passes a number below 2^32, which the shader reads as `args.{name}`.
    pub fn argument(&mut self, name: impl Into<Cow<'static, str>>, number: usize) -> &mut Self {
        self.arguments.push((name.into(), number as u32));
        self
    }

    /// Passes the number that [`source::given`] reads.
    pub fn given(&mut self, value: Value) -> &mut Self {
        let words: [u32; 4] = bytemuck::cast(value.0);
        self.arguments.extend(GIVEN.map(Cow::from).into_iter().zip(words));
        self
    }

    /// Starts `workgroups` workgroups. If the shader is new, `define` adds the driver's part of it,
    /// which has the function `work(workgroup: u32, local: u32)`.
    pub fn start(&self, workgroups: usize, define: impl FnOnce(&mut Shader)) -> Outcome {
        let (gpu, space) = (self.gpu, self.space);
        let pipeline = gpu.methods.get(gpu, &self.variant(), |variant| {
            let names = self.arguments.iter().map(|(name, _)| &**name);
            let mut shader = source::declare(variant, names, self.operation);
            define(&mut shader);
            source::define_entry_point(&mut shader, variant, &gpu.dialect);
            shader
        })?;
        let bytes = |member: &Member| (space.span(member).len() * member.dtype.size()) as u64;
        let traffic = space.members.iter().map(bytes).sum();
        let most = gpu.max_workgroups().min(1 << 30) as usize;
        for first in (0..workgroups).step_by(most) {
            let count = most.min(workgroups - first);
            self.dispatch([first, count])?.start(pipeline.clone(), count as u32, traffic)?;
        }
        Ok(())
    }

    /// Passes bindings and arguments in the order in which [`source::declare`] declares them.
    fn dispatch(&self, workgroups: [usize; 2]) -> Outcome<Dispatch<'a>> {
        let (mut dispatch, space) = (Dispatch::new(self.gpu), self.space);
        workgroups.iter().for_each(|&number| dispatch.argument(number as u32));
        self.arguments.iter().for_each(|&(_, word)| dispatch.argument(word));
        for axes in [space.outer(), space.inner()] {
            space.shape[axes][1..].iter().for_each(|&len| dispatch.divisor(len));
        }
        for member in &space.members {
            let base = dispatch.bind(&member.buffer, member.dtype, || space.span(member));
            dispatch.argument((member.offset - base) as u32);
            // Negative strides wrap, as the shader's sums do.
            member.strides.iter().for_each(|&stride| dispatch.argument(stride as u32));
        }
        if let Some(operation) = self.operation {
            pass_params(self.gpu, &mut dispatch, operation.selected, operation.params)?;
        }
        Ok(dispatch)
    }

    fn variant(&self) -> Variant {
        let Space { members, ranks: [outer, inner], .. } = self.space;
        let is_written = |buffer: &Buffer| {
            members.iter().any(|member| member.role.is_written() && member.buffer == *buffer)
        };
        let slot = |&Member { role, dtype, is_partial, ref buffer, .. }: &Member| Slot {
            role,
            dtype,
            is_partial,
            writable: is_written(buffer),
        };
        let table = |param: &Param<'_>| match param {
            Param::Table { memory, .. } => memory.buffer().map(is_written),
            Param::Value(_) => None,
        };
        Variant {
            program: self.program,
            selected: self.operation.map(|operation| std::ptr::from_ref(operation.selected).addr()),
            ranks: [*outer, *inner, self.space.extra().len()],
            slots: members.iter().map(slot).collect(),
            tables: self.operation.iter().flat_map(|all| all.params).map(table).collect(),
        }
    }
}
