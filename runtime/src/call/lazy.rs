//! A call as a step of a formula, and a call that has a formula among its operands.

use super::Call;
use super::run::Arrays;
use crate::error::{self, Result};
use crate::expr::Settings;
use crate::formula::{Step, StepKind};
use crate::operand::Given;
use crate::{ArrayRef, Expr, Operand, Scalar};

impl<'a> Call<'a> {
    /// The call as a step of a formula, with an [`Expr`] for each output. Only a reduction can have a
    /// mask.
    pub fn run_lazy(&self) -> Vec<Expr<'a>> {
        let settings = Settings {
            device: self.device.clone(),
            after: self.after.clone(),
            strict: self.strict,
        };
        Expr::results_of(self.step(), settings)
    }

    /// `run_lazy`, for a ufunc with `N` outputs.
    #[doc(hidden)]
    pub fn run_lazy_fixed<const N: usize>(&self) -> [Expr<'a>; N] {
        let exprs = self.run_lazy();
        std::array::from_fn(|output| exprs[output].clone())
    }

    #[doc(hidden)]
    pub fn step(&self) -> (Step, Vec<Operand<'a>>) {
        let signature = self.options.signature.clone();
        let kind = StepKind::Call {
            dtype: self.dtype,
            signature,
            casting: self.casting,
            order: self.order,
            over: self.over.clone(),
        };
        Step::new(self.ufunc, kind, self.inputs.iter().cloned(), &self.params, self.mask.clone())
    }

    #[inline]
    pub(super) fn has_formula(&self) -> bool {
        self.inputs.iter().chain(&self.mask).any(Operand::is_formula) || self.params.has_formula()
    }

    /// Does the work of [`Call::execute`].
    #[inline(never)]
    pub(super) fn execute_formula(
        &self,
        given: &[Option<&ArrayRef>],
        results: &mut Arrays,
    ) -> Result<()> {
        if self.mask.is_none() || self.over.is_some() {
            let exprs = self.run_lazy();
            // A formula would broadcast a reduction's result to the output.
            for (expr, output) in exprs.iter().zip(given).filter(|_| self.over.is_some()) {
                if let Some(output) = output
                    && let Ok(shape) = expr.shape()
                    && shape != output.shape()
                {
                    return Err(error::output_shape(&shape, output.shape()));
                }
            }
            results.extend(Expr::execute(&exprs, given, self.casting)?);
            return Ok(());
        }
        // A mask keeps elements from this function alone, so the operands are computed whole.
        let devices = self.inputs.iter().chain(&self.mask).filter_map(Operand::device);
        let device = self
            .device
            .clone()
            .into_iter()
            .chain(devices)
            .chain(given.iter().flatten().map(|output| output.device()))
            .next();
        self.with_each_formula(|expr| {
            expr.computed(device.as_ref(), self.strict).map(Operand::from)
        })?
        .execute(given, results)
    }

    /// The call with each formula replaced by a number of its dtype, which resolves alike.
    pub(super) fn with_stand_ins(&self) -> Result<Call<'a>> {
        self.with_each_formula(|expr| Ok(Scalar::zero(expr.dtype()?).into()))
    }

    fn with_each_formula(
        &self,
        replace: impl Fn(&Expr<'a>) -> Result<Operand<'a>>,
    ) -> Result<Call<'a>> {
        let mut call = self.clone();
        for operand in
            call.inputs.iter_mut().chain(&mut call.mask).chain(call.params.operands_mut())
        {
            if let Given::Expr(expr) = &operand.0 {
                *operand = replace(expr)?;
            }
        }
        Ok(call)
    }
}
