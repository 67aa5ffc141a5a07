//! Checks that a table describes its kernels truly. The back ends' `unsafe` code relies on that.
//!
//! This runs in the compiler's interpreter for every loop, so it makes few calls.

use super::{Definition, HeldTypes, Loop, MAX_OPERANDS, Param};
use crate::DType;

impl Definition {
    /// Panics unless all counts agree, each rule leads to a loop, and each loop has code of its types.
    pub const fn check(&self) {
        self.check_counts();
        self.check_loops();
    }

    pub(super) const fn check_counts(&self) {
        let (inputs, outputs) = (self.inputs.len(), self.outputs);
        assert!(
            inputs > 0 && outputs > 0 && outputs <= MAX_OPERANDS.saturating_sub(inputs),
            "a ufunc has an input, an output, and at most 32 of both together"
        );
        assert!(self.cores.len() == inputs + outputs, "each operand needs one core shape");
        let mut rules = self.rules;
        while let [rule, rest @ ..] = rules {
            assert!(rule.inputs.len() == inputs, "a rule has the wrong number of inputs");
            if let Some(target) = rule.target {
                assert!(target < self.loops.len(), "a rule leads to no loop");
            }
            rules = rest;
        }
    }

    pub(super) const fn check_loops(&self) {
        let (inputs, outputs) = (self.inputs.len(), self.outputs);
        let (input_cores, output_cores) = self.cores.split_at(inputs);
        let mut loops = self.loops;
        while let [one, rest @ ..] = loops {
            assert!(
                one.inputs.len() == inputs && one.outputs.len() == outputs,
                "a loop has the wrong number of operands"
            );
            let takes_inputs = are_held_as(one.inputs, input_cores, one.code.0.inputs);
            assert!(takes_inputs, "a loop's code takes other inputs");
            let gives_outputs = are_held_as(one.outputs, output_cores, one.code.0.outputs);
            assert!(gives_outputs, "a loop's code gives other outputs");
            assert!(params_agree(self.params, one), "a loop's code takes other parameters");
            loops = rest;
        }
    }
}

/// The number of elements in a core of this shape.
pub(super) const fn core_len(mut core: &[usize]) -> usize {
    let mut len = 1_usize;
    while let [axis, rest @ ..] = core {
        (len, core) = (len.saturating_mul(*axis), rest);
    }
    len
}

const fn are_held_as(mut dtypes: &[DType], mut cores: &[&[usize]], mut held: HeldTypes) -> bool {
    loop {
        match (dtypes, cores, held) {
            ([dtype, rest @ ..], [core, other_cores @ ..], Some(first))
                if dtype.held() as u8 == first.dtype as u8
                    && first.len == if core.is_empty() { 1 } else { core_len(core) } =>
            {
                (dtypes, cores, held) = (rest, other_cores, first.rest);
            }
            ([], [], None) => return true,
            _ => return false,
        }
    }
}

const fn params_agree(mut params: &[Param], one: &Loop) -> bool {
    let (mut dtypes, mut held) = (one.params, one.code.0.params);
    loop {
        match (params, dtypes, held) {
            ([param, other_params @ ..], [(dtype, _), other_dtypes @ ..], Some(first)) => {
                let read_as = match dtype {
                    DType::Bool if param.is_table => DType::U8,
                    _ => dtype.held(),
                };
                if param.is_table != first.is_table || read_as as u8 != first.dtype as u8 {
                    return false;
                }
                (params, dtypes, held) = (other_params, other_dtypes, first.rest);
            }
            ([], [], None) => return true,
            _ => return false,
        }
    }
}
