//! A call or a reduction apart from its operands.

use std::iter::zip;

use ufunc_kernel::table::Loop;
use ufunc_plan::Layout;
use ufunc_plan::job::{Param, Params};
use ufunc_plan::schedule::{Binding, Edge};

use super::{Formula, Storage, Term};
use crate::call::params::Arguments;
use crate::casting::Kind;
use crate::error::{self, Result};
use crate::methods::reduction::Reduction;
use crate::{Array, ArrayRef, Casting, DType, Device, Operand, Order, Ufunc};

/// A ufunc with its options and its parameters that are numbers. Its operands are the inputs, then the
/// lookup tables in the order of the parameters, then a reduction's mask.
#[derive(Clone, Debug)]
pub struct Step {
    pub(crate) ufunc: &'static Ufunc,
    pub(crate) params: Arguments<'static>,
    /// The index of each parameter that is an operand.
    pub(crate) tables: Vec<usize>,
    pub(crate) is_masked: bool,
    pub(crate) kind: StepKind,
}

#[derive(Clone, Debug)]
pub(crate) enum StepKind {
    Call {
        dtype: Option<DType>,
        signature: Vec<Option<DType>>,
        casting: Casting,
        order: Order,
        /// The axes of a `#[reduction]`.
        over: Option<Box<Reduction>>,
    },
    /// With the dtype of a given output.
    Reduce(Reduction, Option<DType>),
}

impl Step {
    /// The step, and its operands.
    pub(crate) fn new<'a>(
        ufunc: &'static Ufunc,
        kind: StepKind,
        inputs: impl IntoIterator<Item = Operand<'a>>,
        params: &Arguments<'a>,
        mask: Option<Operand<'a>>,
    ) -> (Step, Vec<Operand<'a>>) {
        let (params, tables) = params.split();
        let (tables, arrays): (Vec<_>, Vec<_>) = tables.into_iter().unzip();
        let step = Step { ufunc, params, tables, is_masked: mask.is_some(), kind };
        (step, inputs.into_iter().chain(arrays).chain(mask).collect())
    }

    /// The number of arrays that it gives.
    pub fn result_count(&self) -> usize {
        if let StepKind::Call { .. } = self.kind { self.ufunc.nout() } else { 1 }
    }
}

impl Formula<'_> {
    /// Adds `step`, and returns its results.
    pub fn apply(&mut self, step: &Step, operands: &[Term]) -> Result<Vec<Term>> {
        let name = step.ufunc.name();
        self.count_step(name)?;
        let count = operands.len().saturating_sub(step.tables.len() + usize::from(step.is_masked));
        let (inputs, rest) = operands.split_at(count);
        let results = match (&step.kind, rest.split_at_checked(step.tables.len())) {
            (StepKind::Call { over: Some(over), .. }, Some((tables, mask))) => {
                self.staged(step, over, inputs, tables, mask.first())
            }
            (StepKind::Call { .. }, Some((tables, []))) => self.call(step, inputs, tables),
            (StepKind::Reduce(options, output), Some((tables, mask))) => {
                step.ufunc.expect_count("arrays", 1, inputs.len())?;
                self.reduce(step, (options, *output), &inputs[0], tables, mask.first())
            }
            _ => {
                Err(step.ufunc.misuse("a step of a formula takes no mask; use `where`".to_owned()))
            }
        };
        results.map_err(|error| error::in_step(name, error))
    }

    /// The parameters of `step` for `selected`.
    pub(super) fn bind(
        &mut self,
        step: &Step,
        selected: &Loop,
        tables: &[Term],
    ) -> Result<Vec<Binding>> {
        let tables = tables
            .iter()
            .map(|table| self.as_array(step.ufunc.name(), table))
            .collect::<Result<Vec<_>>>()?;
        // The checks of a call take arrays, so an empty one stands in for a table that is yet to be computed.
        let mut stand_ins = Vec::new();
        for (&index, table) in zip(&step.tables, &tables) {
            let (dtype, name) =
                (selected.params[index].0, step.ufunc.definition.params[index].name);
            let may_not_fit = Kind::of(dtype) == Kind::Int
                && Kind::of(table.dtype) == Kind::Int
                && !Casting::Safe.allows(table.dtype, dtype);
            let argument = match self.storages[table.storage] {
                Storage::Buffer(buffer)
                    if self.graph.stores.is_empty() && self.pending.is_empty() =>
                {
                    self.arguments.iter().find(|(own, _)| *own == buffer)
                }
                _ => None,
            };
            stand_ins.push(match (argument, &*table.layout.shape) {
                (Some((_, argument)), _) => (argument.with_layout(table.layout.clone()), None),
                (None, [_]) if may_not_fit => {
                    return Err(error::cast(
                        step.ufunc.name(),
                        format!("the computed table `{name}`"),
                        table.dtype,
                        dtype,
                        Casting::Safe,
                    ));
                }
                (None, shape) => {
                    let empty = Array::zeros(&[0], table.dtype, &Device::cpu())?;
                    let layout = Layout {
                        shape: shape.into(),
                        strides: shape.iter().map(|_| 0).collect(),
                        offset: 0,
                    };
                    (empty.with_layout(layout), Some(empty))
                }
            });
            self.has_read_data |= may_not_fit;
        }
        let (mut arguments, _) = step.params.split();
        zip(&step.tables, &stand_ins).for_each(|(&index, (table, _)): (_, &(ArrayRef, _))| {
            arguments.set(index, table.into())
        });
        let mut params = Params::new();
        arguments.convert(step.ufunc, selected, &mut params)?;

        let mut tables = tables.iter();
        let mut binding = |(param, (dtype, _)): (Param, &(DType, _))| {
            let Param::Number(value) = param else {
                let table =
                    self.read(tables.next().expect("`convert` found an operand for each table"));
                let (table, held) = (self.in_memory(table)?, dtype.held());
                // Reading a `bool` needs 0 or 1, which only a kernel's result guarantees.
                if table.dtype == held && held != DType::Bool && table.layout.is_row_major() {
                    return Ok(Binding::Table(table));
                }
                let (layout, from) = (
                    Layout::vector(table.layout.len()),
                    if held == DType::Bool { DType::U8 } else { table.dtype },
                );
                return Ok(Binding::Table(self.copy(Edge::Array(table), [from, held], layout)));
            };
            Ok(Binding::Number(value))
        };
        zip(params, selected.params).map(&mut binding).collect()
    }
}
