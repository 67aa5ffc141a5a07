//! Which loop a reduction or a scan runs, and its initial value. The rules are NumPy's.

use ufunc_kernel::table::Loop;

use crate::casting::{Kind, is_unsigned};
use crate::error::{self, Error, Result};
use crate::resolve::default_loop;
use crate::scalar::{Number, Value};
use crate::{Casting, DType, Signature, Ufunc};

/// What `accumulate` and `reduceat` ask of a loop.
const UNIFORM: &str = "have one dtype throughout";

/// What decides the loop.
#[derive(Clone, Copy)]
pub(super) struct Types {
    pub input: DType,
    pub requested: Option<DType>,
    pub output: Option<DType>,
}

impl Types {
    /// A loop `(A, B) -> A`, whose result can be its next first input.
    pub fn folding_loop(self, ufunc: &Ufunc, method: &str) -> Result<&'static Loop> {
        ufunc.expect_binary(method)?;
        ufunc.expect_one_output(method)?;
        if let Some(dtype) = self.requested {
            return self.loop_in(ufunc, dtype).ok_or_else(|| {
                let mixed = mixed_loops(ufunc).filter(|one| one.outputs[0] == dtype);
                let reason = self.unfit_elements(ufunc, method, mixed).unwrap_or_else(|| {
                    format!("`{method}` in {dtype} needs a loop that takes and returns it")
                });
                error::no_loop(ufunc.name(), reason)
            });
        }
        let selected = match self.widened_loop(ufunc) {
            Some(selected) => selected,
            None => match ufunc.resolve(&[self.output.unwrap_or(self.input), self.input]) {
                Ok(signature) => signature.0,
                Err(error) => return Err(self.advice(ufunc, method).unwrap_or(error)),
            },
        };
        if selected.inputs[0] == selected.outputs[0] {
            return Ok(selected);
        }
        // `logical_and` sees only the truth of its inputs, so they can be converted first. That
        // would change what `less` means, and reorderability is what tells the two apart.
        let converted = self.loop_in(ufunc, selected.outputs[0]);
        converted
            .filter(|_| ufunc.definition.reorderable)
            .ok_or_else(|| unfit(ufunc, method, selected, "return the dtype of its first input"))
    }

    /// A loop `(A, A) -> A`.
    pub fn uniform_loop(self, ufunc: &Ufunc, method: &str) -> Result<&'static Loop> {
        match self.folding_loop(ufunc, method)? {
            selected if selected.inputs[0] == selected.inputs[1] => Ok(selected),
            selected => Err(unfit(ufunc, method, selected, UNIFORM)),
        }
    }

    /// Why a ufunc with loops `(A, B) -> A` found none. A plain call's error would blame the first
    /// input, which the caller did not pass.
    fn advice(self, ufunc: &Ufunc, method: &str) -> Option<Error> {
        let mut reachable =
            mixed_loops(ufunc).filter_map(|one| self.loop_in(ufunc, one.outputs[0]));
        let reason = match reachable.find(|one| one.inputs[0] != one.inputs[1]) {
            None if self.fits_some_loop(ufunc) => return None,
            None => self.unfit_elements(ufunc, method, mixed_loops(ufunc))?,
            Some(fit) if method != "reduce" => return Some(unfit(ufunc, method, fit, UNIFORM)),
            Some(fit) => {
                let (signature, dtype) = (Signature(fit), fit.outputs[0]);
                let start = match fit.identity {
                    Some(_) => "",
                    None => ", and `initial` unless the fold is to start from the first element",
                };
                format!(
                    "to `reduce` {} elements with the loop {signature}, pass {dtype} as `dtype`{start}",
                    self.input
                )
            }
        };
        Some(error::no_loop(ufunc.name(), reason))
    }

    fn fits_some_loop(self, ufunc: &Ufunc) -> bool {
        ufunc.definition.loops.iter().any(|one| Casting::Safe.allows(self.input, one.inputs[1]))
    }

    /// Says that none of `loops` takes the elements, unless there are no loops.
    fn unfit_elements(
        self,
        ufunc: &Ufunc,
        method: &str,
        loops: impl Iterator<Item = &'static Loop>,
    ) -> Option<String> {
        let loops: Vec<_> = loops.map(|one| Signature(one).to_string()).collect();
        let (input, name) = (self.input, ufunc.definition.inputs[1]);
        (!loops.is_empty()).then(|| {
            let loops = loops.join(" or ");
            format!("`{method}` passes the elements as `{name}`, and {input} does not cast safely to that in {loops}; convert the array first")
        })
    }

    fn widened_loop(self, ufunc: &Ufunc) -> Option<&'static Loop> {
        let widens = ufunc.definition.widen && Kind::of(self.input) <= Kind::Int;
        let wide = if is_unsigned(self.input) { DType::U64 } else { DType::I64 };
        (widens && self.output.is_none()).then(|| default_loop(ufunc.definition, &[wide; 2]))?
    }

    /// The loop `(dtype, dtype) -> dtype`, else the first `(dtype, B) -> dtype` that fits the input.
    fn loop_in(self, ufunc: &Ufunc, dtype: DType) -> Option<&'static Loop> {
        let loops = ufunc.definition.loops.iter();
        let mut folding = loops.filter(|one| one.inputs[0] == dtype && one.outputs[0] == dtype);
        let uniform = folding.clone().find(|one| one.inputs[1] == dtype);
        uniform.or_else(|| folding.find(|one| Casting::Safe.allows(self.input, one.inputs[1])))
    }
}

/// The loops `(A, B) -> A` in which `B` is not `A`.
fn mixed_loops(ufunc: &Ufunc) -> impl Iterator<Item = &'static Loop> {
    let loops = ufunc.definition.loops.iter();
    loops.filter(|one| one.inputs[0] == one.outputs[0] && one.inputs[0] != one.inputs[1])
}

fn unfit(ufunc: &Ufunc, method: &str, selected: &'static Loop, duty: &str) -> Error {
    let signature = Signature(selected);
    let reason = format!("the loop of `{method}` must {duty}, but it would be {signature}");
    error::no_loop(ufunc.name(), reason)
}

/// `number` as a held `dtype`. A fraction is truncated, but nothing wraps or loses an imaginary part.
pub(crate) fn convert(
    ufunc: &'static str,
    argument: &'static str,
    number: Number,
    dtype: DType,
) -> Result<Value> {
    let refusal = || format!("`{argument}` is {number}, which {dtype} cannot hold");
    let whole = match (number, Kind::of(dtype)) {
        (Number::Complex(..), Kind::Int | Kind::Float) => {
            return Err(error::argument(ufunc, refusal()));
        }
        (Number::Float(value), Kind::Int) if value.is_nan() => {
            return Err(Error::method(ufunc, refusal()));
        }
        (Number::Float(value), Kind::Int) => Number::Int(value as i128),
        _ => number,
    };
    if whole.fits(dtype) {
        return Ok(whole.to_held(dtype));
    }
    Err(error::out_of_range(ufunc, argument, number.to_string(), dtype))
}
