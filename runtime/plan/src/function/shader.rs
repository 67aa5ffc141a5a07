//! A function in WGSL. A composition becomes IR that calls its steps, for the writer that the macro uses.

use std::collections::HashMap;

use ufunc_ir::{Builder, Operand, Scalar, Shape, Slot, Statement};
use ufunc_kernel::link::Linker;
use ufunc_kernel::table::Fragment;

use super::{Composition, Function, Origin, ParamType, Wire};
use crate::DType;
use crate::casting::Kind;

impl Function {
    /// Adds it and all that it calls to `linker`, and returns its name there. It takes the inputs and
    /// then the parameters, flattened as [`Fragment`] describes.
    pub fn link(&self, linker: &mut Linker) -> String {
        match self {
            Function::Loop(_, selected) => linker.import(selected.code.fragment()),
            Function::Composed(composition) => {
                let (function, callees) = composition.to_ir();
                linker.define(&function, &callees)
            }
        }
    }
}

impl Composition {
    fn to_ir(&self) -> (ufunc_ir::Function, Vec<&'static Fragment>) {
        let mut builder = Builder::default();
        let mut declare = |slots: Vec<Slot>| {
            Vec::from_iter(slots.into_iter().map(|slot| Operand::Value(builder.declare(slot))))
        };
        let types = self.inputs.iter().zip(&self.cores);
        let inputs = Vec::from_iter(types.map(|(&dtype, core)| declare(slots(dtype, core))));
        let params = Vec::from_iter(self.params.iter().map(|&param| declare(param_slots(param))));
        let arguments = builder.slots.len();

        let (mut callees, mut known) = (Vec::new(), HashMap::new());
        let mut results: Vec<Vec<Vec<Operand>>> = Vec::new();
        let values = |wires: &[Wire], results: &[Vec<Vec<Operand>>]| -> Vec<Operand> {
            let of_wire = |wire: &Wire| match wire.origin {
                Origin::Input(index) => inputs[index].clone(),
                Origin::Param(index) => params[index].clone(),
                Origin::Step(step, output) => results[step][output].clone(),
            };
            wires.iter().flat_map(of_wire).collect()
        };
        for step in &self.steps {
            let fragment = step.selected.code.fragment();
            let callee = *known.entry(fragment.id).or_insert_with(|| {
                callees.push(fragment);
                callees.len() - 1
            });
            let mut passed = values(&step.inputs, &results);
            passed.extend(step.params.iter().flat_map(|&index| params[index].clone()));
            let outputs =
                step.selected.outputs.iter().zip(&step.definition.cores[step.inputs.len()..]);
            let outputs = Vec::from_iter(outputs.map(|(&dtype, core)| slots(dtype, core)));
            let mut returned = builder.call(callee, passed, &outputs.concat()).into_iter();
            results.push(
                outputs.iter().map(|one| returned.by_ref().take(one.len()).collect()).collect(),
            );
        }
        builder.block.push(Statement::Return(values(&self.results, &results)));

        let results = self.results.iter().flat_map(|wire| slots(wire.dtype, wire.core)).collect();
        let Builder { slots, block: body } = builder;
        (ufunc_ir::Function { slots, arguments, results, body, flush_safe: false }, callees)
    }
}

/// One for each real part of an element.
fn slots(dtype: DType, core: &[usize]) -> Vec<Slot> {
    let len = core.iter().product::<usize>() as u32;
    let shape = if core.is_empty() { Shape::One } else { Shape::Array(len) };
    let parts = if Kind::of(dtype) == Kind::Complex { 2 } else { 1 };
    vec![Slot { scalar: held_part(dtype), shape }; parts]
}

fn param_slots(ParamType { dtype, is_table }: ParamType) -> Vec<Slot> {
    if is_table {
        vec![Slot { scalar: held_part(dtype), shape: Shape::Table }]
    } else {
        slots(dtype, &[])
    }
}

fn held_part(dtype: DType) -> Scalar {
    match dtype {
        DType::Bool => Scalar::Bool,
        DType::I8 => Scalar::I8,
        DType::U8 => Scalar::U8,
        DType::I16 => Scalar::I16,
        DType::U16 => Scalar::U16,
        DType::I32 => Scalar::I32,
        DType::U32 => Scalar::U32,
        DType::I64 => Scalar::I64,
        DType::U64 => Scalar::U64,
        DType::F64 | DType::C128 => Scalar::F64,
        _ => Scalar::F32,
    }
}

/// The 64-bit types that a GPU lacks, and so computes in 32-bit integers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Emulation {
    pub f64: bool,
    pub int64: bool,
}

impl Emulation {
    /// The cost of `function` on such a GPU, as far as its signature tells.
    #[inline]
    pub fn cost(self, function: &Function) -> u32 {
        let cost = function.profile().cost;
        if !(self.f64 || self.int64) {
            return cost;
        }
        let factor = |&dtype: &DType| match held_part(dtype) {
            Scalar::F64 if self.f64 => 64,
            Scalar::I64 | Scalar::U64 if self.int64 => 4,
            _ => 1,
        };
        let dtypes = function.inputs().iter().chain(function.outputs());
        cost.saturating_mul(dtypes.map(factor).max().unwrap_or(1))
    }
}
