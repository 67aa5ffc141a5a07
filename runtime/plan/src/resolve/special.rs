//! Loops that take over where an input is one particular number, as a square does from a power.

use ufunc_kernel::table::{Definition, Loop};

use crate::scalar::Number;

/// A function that replaces a ufunc where one input is given as a number that equals `value`.
#[derive(Debug)]
pub struct SpecialCase {
    /// The index of the input.
    pub input: usize,
    /// It is compared in the loop's dtype.
    pub value: f64,
    /// A function of the same operands. It replaces the loops whose dtypes it has.
    pub replacement: &'static Definition,
}

/// The loop to run for `selected`. `number` gives an input's value, unless that is an array.
#[inline]
pub fn specialize(
    cases: &[SpecialCase],
    selected: &'static Loop,
    number: impl Fn(usize) -> Option<Number>,
) -> &'static Loop {
    let replacement = |case: &SpecialCase| {
        let (given, dtype) = (number(case.input)?, selected.inputs[case.input]);
        if given.to_held(dtype) != Number::Float(case.value).to_held(dtype) {
            return None;
        }
        case.replacement.loops.iter().find(|one| {
            (one.inputs, one.outputs, one.params)
                == (selected.inputs, selected.outputs, selected.params)
        })
    };
    cases.iter().find_map(replacement).unwrap_or(selected)
}
