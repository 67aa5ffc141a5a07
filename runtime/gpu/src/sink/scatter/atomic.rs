//! Updates in any order, through atomic operations.
//!
//! A workgroup first combines its updates in *bins* in its own memory, and applies each bin to the
//! target at the end. A target that fits has a bin for every element, which for a sum starts at zero.
//! Otherwise the first element to claim a bin keeps it, and the others are updated directly. So an
//! element that is named very often, on which swaps would keep failing, is spared too.

use ufunc_kernel::operators::add;
use ufunc_plan::job::{Closure, Operand};
use ufunc_plan::{DType, Function};

use crate::Outcome;
use crate::pass::{Pass, Role};
use crate::recorder::Recorder;
use crate::shader::access::{raw_words, real_part};
use crate::sink::max_steps;
use crate::split::Cuts;
use crate::stage::{Program, Stage};

/// The number of bins, unless more would hold the whole target.
const USUAL_BINS: usize = 1024;

/// More workgroups would only contend for the target.
const ENOUGH_WORKGROUPS: usize = 1024;

/// How many updates an invocation loads in one turn. A software driver compiles slowly.
const HARDWARE_LOADS: usize = 4;
const SOFTWARE_LOADS: usize = 2;

/// Fewer would not pay for the bins.
const MIN_TURNS: usize = 4;

/// How many loop iterations to allow for one update, with its retries.
const STEPS_PER_UPDATE: usize = 64;

/// Records reorderable updates of `dtype` if atomic operations suit them, and returns whether it did.
pub(super) fn try_run(recorder: &mut Recorder<'_>, pass: &Pass<'_>, dtype: DType) -> Outcome<bool> {
    use DType::{I32, I64, U32, U64};
    let is_addition = pass.update.is_some_and(|update| update.function.is_addition());
    let adds_words = is_addition && matches!(dtype, I32 | U32 | I64 | U64);
    let wide = wgpu::Features::SHADER_INT64 | wgpu::Features::SHADER_INT64_ATOMIC_ALL_OPS;
    let swaps = |dtype: DType| {
        dtype.size() <= 4
            || (dtype.size() == 8 && recorder.gpu.queue.device.features().contains(wide))
    };
    let part = real_part(dtype);
    let addition_of_parts =
        add::DEFINITION.loops.iter().find(|it| is_addition && it.inputs == [part; 2]);
    if dtype.held() != dtype {
        // A 16-bit float rounds so coarsely that the order of its updates changes more than the last bits.
        return Ok(false);
    } else if adds_words || swaps(dtype) {
        run(recorder, pass, dtype, adds_words, false)?;
    } else if let Some(selected) = addition_of_parts.filter(|_| swaps(part)) {
        let update = Closure::from(Function::Loop(add::DEFINITION, selected));
        run(recorder, &Pass { update: Some(&update), ..by_parts(pass, part) }, part, false, true)?;
    } else {
        return Ok(false);
    }
    Ok(true)
}

/// `pass` with a last axis for the real and imaginary parts of its target.
fn by_parts<'a>(pass: &Pass<'a>, part: DType) -> Pass<'a> {
    let mut pass = pass.clone();
    pass.shape.push(2);
    for (role, operand) in &mut pass.operands {
        if *role == Role::Target {
            (operand.dtype, operand.offset) = (part, 2 * operand.offset);
            let core = operand.core.iter_mut().map(|(_, stride)| stride);
            operand.strides.iter_mut().chain(core).for_each(|stride| *stride *= 2);
        }
        operand.strides.push((*role == Role::Target).into());
    }
    pass
}

fn run(
    recorder: &mut Recorder<'_>,
    pass: &Pass<'_>,
    dtype: DType,
    adds: bool,
    by_parts: bool,
) -> Outcome {
    let gpu = recorder.gpu;
    let loads = if gpu.dialect.software { SOFTWARE_LOADS } else { HARDWARE_LOADS };
    let per_turn = loads * gpu.workgroup_size();
    // A bin is a key and a partial result.
    let room = gpu.workgroup_memory() / (4 + 4 * raw_words(dtype));
    let max_turns = (max_steps(gpu, pass) / (loads * STEPS_PER_UPDATE)).max(1);
    let is_addition = pass.update.is_some_and(|update| update.function.is_addition());
    let starts_at_zero = adds || is_addition && matches!(dtype, DType::F32 | DType::F64);
    recorder.split(pass, Cuts::Anywhere, &mut |recorder, pass| {
        let span = pass
            .with_role(Role::Target)
            .map(|target| target.span(&pass.shape).len())
            .sum::<usize>();
        let bins = if span <= room { span.next_power_of_two().max(USUAL_BINS) } else { USUAL_BINS };
        let ascends = |target: &Operand| {
            target
                .strides
                .iter()
                .chain(target.core.iter().map(|(_, stride)| stride))
                .all(|&stride| stride >= 0)
        };
        let is_dense = starts_at_zero && span <= room && pass.with_role(Role::Target).all(ascends);
        let count = pass.lines() * pass.positions();
        let turns = count.div_ceil(per_turn * ENOUGH_WORKGROUPS).max(MIN_TURNS);
        let turns = turns.min(max_turns).min(count.div_ceil(per_turn));

        let mut stage = Stage::new(pass, Program::AtomicScatter, count.div_ceil(turns * per_turn));
        stage.constants.extend([
            ("ADDS", adds.into()),
            ("WIDE", (dtype.size() == 8 && !adds).into()),
            ("BY_PARTS", by_parts.into()),
            ("DENSE", is_dense.into()),
            ("ONE_POSITION", (pass.positions() == 1).into()),
            ("BINS", bins.min(room)),
            ("LOADS", loads),
        ]);
        stage.arguments.push(("turns", turns));
        recorder.launch(&[stage])
    })
}
