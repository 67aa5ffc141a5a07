//! Which loop a reduction or a scan runs, and its initial value. The rules are NumPy's.

use ufunc_kernel::table::Loop;

use crate::casting::{Kind, is_unsigned};
use crate::error::{Error, Result};
use crate::resolve::default_loop;
use crate::scalar::{Number, Value};
use crate::{Casting, DType, Signature, Ufunc};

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
            return self.loop_in(ufunc, dtype).ok_or_else(|| Error::NoLoop {
                ufunc: ufunc.name(),
                reason: format!("`{method}` in {dtype} needs a loop that takes and returns it"),
            });
        }
        let selected = match self.widened_loop(ufunc) {
            Some(selected) => selected,
            None => ufunc.resolve(&[self.output.unwrap_or(self.input), self.input])?.0,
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
            selected => Err(unfit(ufunc, method, selected, "have one dtype throughout")),
        }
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

fn unfit(ufunc: &Ufunc, method: &str, selected: &'static Loop, duty: &str) -> Error {
    let signature = Signature(selected);
    let reason = format!("the loop of `{method}` must {duty}, but it would be {signature}");
    Error::NoLoop { ufunc: ufunc.name(), reason }
}

/// `number` as a held `dtype`. A fraction is truncated, but nothing wraps or loses an imaginary part.
pub(super) fn convert(
    ufunc: &Ufunc,
    argument: &'static str,
    number: Number,
    dtype: DType,
) -> Result<Value> {
    let refusal = || format!("`{argument}` is {number}, which {dtype} cannot hold");
    let whole = match (number, Kind::of(dtype)) {
        (Number::Complex(..), Kind::Int | Kind::Float) => return Err(ufunc.misuse(refusal())),
        (Number::Float(value), Kind::Int) if value.is_nan() => return Err(ufunc.invalid(refusal())),
        (Number::Float(value), Kind::Int) => Number::Int(value as i128),
        _ => number,
    };
    if whole.fits(dtype) {
        return Ok(whole.to_held(dtype));
    }
    Err(Error::OutOfRange { ufunc: ufunc.name(), argument, value: number.to_string(), dtype })
}
