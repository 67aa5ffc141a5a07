//! Choosing a loop from the inputs' types. Nothing here knows of shapes or devices.

mod refusal;
mod request;
mod special;
mod tables;
mod weak;

use std::iter::zip;

use ufunc_kernel::table::{Definition, Loop, Rule};

pub use self::refusal::{accepted_dtypes, describe};
pub use self::request::Request;
pub use self::special::{SpecialCase, specialize};
use crate::OnStack;
use crate::casting::Kind;
use crate::error::{Error, Result};
use crate::scalar::Number;
use crate::{Casting, DType, Scalar};

/// What loop search knows of an input.
#[derive(Clone, Copy, Debug)]
pub enum InputType {
    /// An array or a typed scalar.
    Strong(DType),
    /// A bare number.
    Weak(Number),
}

impl InputType {
    #[inline]
    pub fn of(scalar: &Scalar) -> InputType {
        scalar.dtype().map_or(InputType::Weak(scalar.number), InputType::Strong)
    }
}

/// The loop for `inputs`, of which there is one per input of `definition`.
///
/// Each weak number in `inputs` is left as the value to convert to the loop's dtype.
#[inline]
pub fn resolve(
    definition: &'static Definition,
    inputs: &mut [InputType],
    request: &Request<'_>,
) -> Result<&'static Loop> {
    request.check(definition)?;
    let mut dtypes = OnStack::new();
    weak::stand_ins(inputs, &mut dtypes);
    let mut selected = select(definition, inputs, &dtypes, request)
        .ok_or_else(|| refusal::no_loop(definition, &dtypes, request))?;
    if !request.tables.is_empty() {
        selected =
            tables::search_with_tables(definition, &dtypes, selected, request).unwrap_or(selected);
    }
    if let Some(wider) = weak::keep_truth(definition, inputs, &dtypes, selected, request) {
        check_casts(definition, inputs, &dtypes, selected, request.casting)?;
        return Ok(wider);
    }
    if takes_as_given(selected, inputs) {
        return Ok(selected);
    }
    check_casts(definition, inputs, &dtypes, selected, request.casting)?;
    weak::fit_integers(definition, inputs, &mut dtypes, selected, request)
}

/// The loop for `inputs` in a call without options, unless it has to convert one.
#[inline]
pub fn without_casts(
    definition: &'static Definition,
    inputs: &[InputType],
) -> Option<&'static Loop> {
    let mut dtypes = OnStack::new();
    weak::stand_ins(inputs, &mut dtypes);
    select(definition, inputs, &dtypes, &Request::default())
        .filter(|selected| takes_as_given(selected, inputs))
        .filter(|selected| !weak::loses_truth(definition, inputs, selected))
}

#[inline]
fn takes_as_given(selected: &Loop, inputs: &[InputType]) -> bool {
    zip(inputs, selected.inputs).all(|(input, &to)| match *input {
        InputType::Strong(from) => from == to,
        InputType::Weak(number) => number.kind() <= Kind::of(to) && number.fits(to),
    })
}

/// The loop for arrays of `dtypes`, in a call without options.
pub fn default_loop(definition: &'static Definition, dtypes: &[DType]) -> Option<&'static Loop> {
    select(definition, &[], dtypes, &Request::default())
}

/// Rules come first, then the search. `inputs` matters only where it is weak.
#[inline]
fn select(
    definition: &'static Definition,
    inputs: &[InputType],
    dtypes: &[DType],
    request: &Request<'_>,
) -> Option<&'static Loop> {
    let applies = |rule: &&Rule| zip(rule.inputs, dtypes).all(|(set, dtype)| set.contains(dtype));
    let rule = definition.rules.iter().find(applies);
    // The search would find this too, but most calls are of this kind.
    if rule.is_none() && request.is_empty() {
        let first = dtypes.first();
        let is_exact = |one: &&Loop| one.inputs.first() == first && one.inputs.iter().eq(dtypes);
        if let Some(exact) = definition.loops.iter().find(is_exact) {
            return Some(exact);
        }
    }
    select_under(rule, definition, inputs, dtypes, request)
}

#[inline(never)]
fn select_under(
    rule: Option<&Rule>,
    definition: &'static Definition,
    inputs: &[InputType],
    dtypes: &[DType],
    request: &Request<'_>,
) -> Option<&'static Loop> {
    let admitted = request.filter(definition);
    let routed = rule.and_then(|rule| rule.target).map(|index| &definition.loops[index]);
    if let Some(routed) = routed.filter(|routed| admitted(routed)) {
        return Some(routed);
    }
    let candidates = definition.loops.iter().filter(|candidate| admitted(candidate));
    let found = search(candidates.clone(), dtypes, request)
        .or_else(|| weak::search_by_kind(candidates.clone(), inputs, request))
        .or_else(|| candidates.clone().find(|candidate| request.names_every_input(candidate)))?;
    // Refused inputs pass only where the caller has said what to convert them to.
    let refused = rule.is_some_and(|rule| rule.target.is_none());
    (!refused || request.names_an_input(found)).then_some(found)
}

/// An exact match, else the first candidate to which every input casts safely.
#[inline]
fn search(
    candidates: impl Iterator<Item = &'static Loop> + Clone,
    dtypes: &[DType],
    request: &Request<'_>,
) -> Option<&'static Loop> {
    let first_under = |casting: Casting| {
        candidates.clone().find(|candidate| {
            let mut pairs = zip(dtypes, candidate.inputs).enumerate();
            pairs.all(|(index, (&from, &to))| casting.allows(from, to) || request.pins(index))
        })
    };
    first_under(Casting::No).or_else(|| first_under(Casting::Safe))
}

fn check_casts(
    definition: &'static Definition,
    inputs: &[InputType],
    dtypes: &[DType],
    selected: &Loop,
    casting: Casting,
) -> Result<()> {
    for (index, (input, &to)) in zip(inputs, selected.inputs).enumerate() {
        let allowed = match *input {
            InputType::Strong(from) => casting.allows(from, to),
            InputType::Weak(number) => number.kind() <= Kind::of(to) || casting == Casting::Unsafe,
        };
        if !allowed {
            let operand = format!("input `{}`", definition.inputs[index]);
            let from = dtypes[index];
            return Err(Error::Cast { ufunc: definition.name, operand, from, to, casting });
        }
    }
    Ok(())
}
