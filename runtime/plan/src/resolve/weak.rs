//! Bare numbers, which adapt to the arrays beside them (NumPy's NEP 50).

use std::iter::zip;

use ufunc_kernel::table::{Definition, Loop};

use super::{InputType, Request, search};
use crate::casting::{Kind, common_dtype};
use crate::error::{Error, Result};
use crate::scalar::{Number, Value};
use crate::{Casting, DType};
use crate::{OnStack, PerOperand};

/// Appends the dtype that each input has in loop search.
#[inline]
pub(super) fn stand_ins(inputs: &[InputType], dtypes: &mut OnStack<DType>) {
    for input in inputs {
        dtypes.push(match input {
            InputType::Strong(dtype) => *dtype,
            InputType::Weak(number) => stand_in(number.kind(), inputs),
        });
    }
}

fn stand_in(kind: Kind, inputs: &[InputType]) -> DType {
    let common = common_dtype(inputs.iter().filter_map(|input| match input {
        InputType::Strong(dtype) => Some(*dtype),
        InputType::Weak(_) => None,
    }));
    match (kind, Kind::of(common)) {
        // A flag stays a flag, also beside numbers: `where_(true, x, y)`.
        (Kind::Bool, _) => DType::Bool,
        (weak, strong) if weak <= strong => common,
        (Kind::Complex, Kind::Float) => common_dtype([common, DType::C64]),
        _ => kind.default_dtype(),
    }
}

/// The first candidate that takes each weak input by kind alone. This serves loops whose inputs
/// differ in type, where the common dtype means nothing: `ldexp(f32 array, 3)`.
pub(super) fn search_by_kind(
    mut candidates: impl Iterator<Item = &'static Loop>,
    inputs: &[InputType],
    request: &Request<'_>,
) -> Option<&'static Loop> {
    inputs.iter().find(|input| matches!(input, InputType::Weak(_)))?;
    candidates.find(|candidate| {
        zip(inputs, candidate.inputs).enumerate().all(|(index, (input, &to))| match *input {
            _ if request.pins(index) => true,
            InputType::Strong(from) => Casting::Safe.allows(from, to),
            InputType::Weak(number) => number.kind() <= Kind::of(to),
        })
    })
}

/// Whether `selected` is a logical connective, and would round a nonzero weak number to zero.
///
/// A connective, such as `logical_and`, is a predicate that is reorderable. A comparison is not, and
/// rounds the number as NumPy does.
#[inline]
pub(super) fn loses_truth(definition: &Definition, inputs: &[InputType], selected: &Loop) -> bool {
    let vanishes = |(input, &dtype): (&InputType, &DType)| match *input {
        InputType::Weak(number @ (Number::Float(_) | Number::Complex(..))) => {
            let (re, im) = number.parts();
            let size = re.abs().max(im.abs());
            size != 0.0 && Number::Float(size).to_held(dtype) == Value::default()
        }
        _ => false,
    };
    definition.reorderable
        && selected.outputs == [DType::Bool]
        && zip(inputs, selected.inputs).any(vanishes)
}

/// A loop in double precision, if `selected` [loses a number's truth](loses_truth).
#[inline]
pub(super) fn keep_truth(
    definition: &'static Definition,
    inputs: &[InputType],
    dtypes: &[DType],
    selected: &Loop,
    request: &Request<'_>,
) -> Option<&'static Loop> {
    if !loses_truth(definition, inputs, selected) {
        return None;
    }
    let exact = zip(inputs, dtypes).map(|(input, &dtype)| match input {
        InputType::Weak(number) => number.kind().default_dtype(),
        InputType::Strong(_) => dtype,
    });
    let admitted = request.filter(definition);
    let candidates = definition
        .loops
        .iter()
        .filter(|wider| wider.outputs == selected.outputs && admitted(wider));
    search(candidates, &PerOperand::from_iter(exact), request)
        .filter(|wider| misfits(inputs, wider).next().is_none())
}

/// `selected`, if every weak integer fits it.
///
/// Otherwise a predicate, whose result type does not depend on its inputs, moves to a loop that
/// holds the integer, so `less(u8 array, -1)` is exact. Anything else is an error.
pub(super) fn fit_integers(
    definition: &'static Definition,
    inputs: &mut [InputType],
    dtypes: &mut [DType],
    selected: &'static Loop,
    request: &Request<'_>,
) -> Result<&'static Loop> {
    let Some((index, number)) = misfits(inputs, selected).next() else { return Ok(selected) };
    let is_predicate = selected.outputs.iter().all(|&output| output == DType::Bool);
    let wider = is_predicate.then(|| widen(definition, inputs, dtypes, selected, request));
    wider.flatten().ok_or_else(|| Error::OutOfRange {
        ufunc: definition.name,
        argument: definition.inputs[index],
        value: number.to_string(),
        dtype: selected.inputs[index],
    })
}

fn misfits(inputs: &[InputType], selected: &Loop) -> impl Iterator<Item = (usize, Number)> {
    integers(inputs).filter(|&(index, number)| !number.fits(selected.inputs[index]))
}

fn integers(inputs: &[InputType]) -> impl Iterator<Item = (usize, Number)> {
    inputs.iter().enumerate().filter_map(|(index, input)| match *input {
        InputType::Weak(number) if number.kind() == Kind::Int => Some((index, number)),
        _ => None,
    })
}

fn widen(
    definition: &'static Definition,
    inputs: &mut [InputType],
    dtypes: &mut [DType],
    selected: &Loop,
    request: &Request<'_>,
) -> Option<&'static Loop> {
    use DType::{F64, I8, I16, I32, I64, U64};
    for (index, number) in misfits(inputs, selected) {
        dtypes[index] =
            [I8, I16, I32, I64, U64, F64].into_iter().find(|&dtype| number.fits(dtype))?;
    }
    let admitted = request.filter(definition);
    let candidates = definition.loops.iter();
    let candidates =
        candidates.filter(|wider| wider.outputs == selected.outputs && admitted(wider));
    let wider = search(candidates, dtypes, request)?;
    if misfits(inputs, wider).next().is_some() {
        return None;
    }

    let rounded: PerOperand<(usize, Number, f64)> = integers(inputs)
        .filter(|&(index, _)| Kind::of(wider.inputs[index]) > Kind::Int)
        .map(|(index, number)| (index, number, round_apart(number)))
        .collect();
    for (position, &(index, number, float)) in rounded.iter().enumerate() {
        let is_confused = |&(_, other, other_float): &(usize, Number, f64)| {
            float == other_float && (number != other || matches!(number, Number::Huge(_)))
        };
        if rounded[..position].iter().any(is_confused) {
            return None;
        }
        inputs[index] = InputType::Weak(Number::Float(float));
    }
    Some(wider)
}

/// Rounds an integer so that, if it lies beyond a 64-bit dtype, it stays beyond every rounded value
/// of that dtype. Comparing with those in `f64` is then exact.
fn round_apart(number: Number) -> f64 {
    let nearest = number.parts().0;
    let Number::Int(exact) = number else { return nearest };
    let merges = |limit: i128| nearest == limit as f64 && exact.abs() > limit.abs();
    if merges(i64::MAX.into()) || merges(u64::MAX.into()) {
        nearest.next_up()
    } else if merges(i64::MIN.into()) {
        nearest.next_down()
    } else {
        nearest
    }
}
