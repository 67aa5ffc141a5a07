//! A binary loop as the accumulator of a reduction or a scan.

use ufunc_kernel::table::{Definition, Loop};
use ufunc_plan::job::{Accumulator, Closure, Params, Start};
use ufunc_plan::scalar::Number;
use ufunc_plan::{Function, Value};

use super::product;

/// An accumulator, and the function that makes its element from one of the loop's second input.
#[derive(Clone, Debug)]
pub(crate) struct Combining {
    pub lift: Function,
    pub accumulator: Accumulator,
}

impl Combining {
    /// `selected` is `(A, B) -> A`, and `initial` a held `A`.
    pub fn new(
        definition: &'static Definition,
        selected: &'static Loop,
        params: Params,
        initial: Option<Value>,
    ) -> Combining {
        let (function, is_reorderable) =
            (Function::Loop(definition, selected), is_reorderable(definition, selected));
        // The identity vanishes from a result that starts from it, but not from any other.
        let filler = initial.filter(|_| is_reorderable && initial == identity(selected));
        let accumulator = Accumulator {
            combine: Closure { function, params },
            finish: None,
            is_reorderable,
            start: initial.map_or(Start::First, |initial| Start::State(vec![initial])),
            filler: filler.map(|filler| vec![filler]),
        };
        product::with_exponent_apart(&accumulator).unwrap_or_else(|| Combining {
            lift: Function::identity(selected.inputs[1]),
            accumulator,
        })
    }
}

/// Whether operands may be grouped and ordered at will. If not, they are folded from the left.
pub(crate) fn is_reorderable(definition: &Definition, selected: &Loop) -> bool {
    definition.reorderable && selected.inputs == [selected.outputs[0]; 2]
}

/// The loop's identity, in its held type.
pub(crate) fn identity(selected: &Loop) -> Option<Value> {
    selected.identity.map(|identity| Number::from(identity).to_held(selected.outputs[0]))
}
