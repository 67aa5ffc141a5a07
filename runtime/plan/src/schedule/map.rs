//! A job's map while it is composed. Each input, number and conversion goes into it once.

use std::collections::HashMap;

use super::graph::{Array, NodeId};
use super::lower::Location;
use crate::function::{Composer, Wire};
use crate::job::{Operand, Param, Params, Source};
use crate::{DType, Layout, Value};

/// The dtype and core shape that a step takes.
type Wanted = (DType, &'static [usize]);

#[derive(Default)]
pub(super) struct Map {
    pub composer: Composer,
    pub params: Params,
    pub inputs: Vec<Operand>,
    /// That of each input.
    pub layouts: Vec<Layout>,
    /// The position in `params`, the name and the dtype of each [`Edge::Number`](super::Edge::Number).
    pub named: Vec<(usize, usize, DType)>,
    /// The results of the steps so far.
    pub results: HashMap<(NodeId, usize), Wire>,
    loaded: HashMap<(Location, Wanted), Wire>,
    counted: HashMap<(Array, Wanted), Wire>,
    numbers: HashMap<(Value, usize, DType), Wire>,
    converted: HashMap<(Wire, DType), Wire>,
}

impl Map {
    pub fn load(&mut self, location: &Location, (dtype, core): Wanted) -> Wire {
        *self.loaded.entry((location.clone(), (dtype, core))).or_insert_with(|| {
            self.inputs.push(location.operand(core));
            self.layouts.push(location.layout.clone());
            self.composer.input(dtype, core)
        })
    }

    /// `array` is a counter from `start`, in the integer dtype `counted`.
    pub fn count(
        &mut self,
        start: u64,
        counted: DType,
        array: &Array,
        (dtype, core): Wanted,
    ) -> Wire {
        // A float is rounded to the counter's own dtype first, which only single elements can be.
        let own = if core.is_empty() { array.dtype } else { dtype };
        let wire = *self.counted.entry((array.clone(), (own, core))).or_insert_with(|| {
            let operand = Operand::new(Source::Counter(start), counted, array.layout.offset);
            self.inputs.push(Operand { core: array.layout.core(core), ..operand });
            self.layouts.push(array.layout.clone());
            self.composer.input(own, core)
        });
        self.convert(wire, dtype)
    }

    pub fn number(&mut self, value: Value, name: usize, dtype: DType) -> Wire {
        *self.numbers.entry((value, name, dtype)).or_insert_with(|| {
            self.named.push((self.params.len(), name, dtype));
            self.params.push(Param::Number(value));
            self.composer.number(dtype)
        })
    }

    pub fn convert(&mut self, wire: Wire, dtype: DType) -> Wire {
        *self.converted.entry((wire, dtype)).or_insert_with(|| self.composer.convert(wire, dtype))
    }
}
