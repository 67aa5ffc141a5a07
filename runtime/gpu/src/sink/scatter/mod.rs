//! Scatters. Reorderable updates go through atomic operations, and the others are applied in order.

mod atomic;
mod ordered;

use ufunc_plan::job::{Failure, Scatter, Source};
use ufunc_plan::{DType, Value};

use crate::Outcome;
use crate::pass::{Pass, Role};
use crate::recorder::Recorder;
use crate::split::{Cuts, halves};
use crate::stage::{Program, Stage};

/// How many lines of indices an invocation checks.
const CHECKS: usize = 8;

pub(super) fn run<'a>(
    recorder: &mut Recorder<'_>,
    mut pass: Pass<'a>,
    scatter: &'a Scatter,
) -> Outcome {
    for index in &scatter.indices {
        let len = u32::try_from(index.len)
            .map_err(|_| Failure::Unsupported("it cannot index so long an axis"))?;
        pass.add(Role::Index, [&index.operand]);
        let axis = Value::new([len, 0, len, index.stride as u32]);
        pass.add_uniform(Role::Axis, Source::Number(axis), DType::C128);
        pass.with_role_mut(Role::Target)
            .for_each(|target| target.core.push((index.len, index.stride)));
    }
    if !scatter.is_in_range {
        check_indices(recorder, &pass)?;
    }
    pass.update = Some(&scatter.update);
    run_windows(recorder, &pass, scatter.is_reorderable)
}

/// Waits for the device, and fails if an index is out of range.
fn check_indices(recorder: &mut Recorder<'_>, pass: &Pass<'_>) -> Outcome {
    let mut shape = pass.shape.clone();
    shape[pass.outer..].fill(1);
    let mut check = Pass::bare(&shape, pass.outer);
    check.add(Role::Index, pass.with_role(Role::Index));
    check.add(Role::Axis, pass.with_role(Role::Axis));
    let (slot, flag) = recorder.upload(&[0])?;
    check.add_uniform(Role::Presence, Source::Memory(slot), DType::U32);
    recorder.split(&check.squeezed(), Cuts::Anywhere, &mut |recorder, check| {
        let workgroups = check.lines().div_ceil(CHECKS * recorder.gpu.workgroup_size());
        let mut stage = Stage::new(check, Program::CheckIndices, workgroups);
        stage.constants.push(("CHECKS", CHECKS));
        recorder.launch(&[stage])
    })?;
    recorder.start()?;
    let mut is_out_of_range = [0_u32];
    recorder.gpu.read(&flag, 0, &mut is_out_of_range)?;
    if is_out_of_range == [0] { Ok(()) } else { Err(Failure::IndexOutOfRange) }
}

/// Cuts the target along its indexed axes until what the indices can reach is bindable. Each part sees
/// all indices, and ignores those of the others.
fn run_windows(recorder: &mut Recorder<'_>, pass: &Pass<'_>, is_reorderable: bool) -> Outcome {
    let Some(target) = pass.with_role(Role::Target).next() else { return Ok(()) };
    let reach = |&(len, stride): &(usize, isize)| (len - 1) * stride.unsigned_abs();
    let is_near = target.core.iter().map(reach).sum::<usize>() < recorder.half_binding(target);
    if is_near || recorder.binds(target, &pass.shape) {
        return match is_reorderable && atomic::try_run(recorder, pass, target.dtype)? {
            true => Ok(()),
            false => ordered::run(recorder, pass),
        };
    }
    let axis = (0..target.core.len()).max_by_key(|&axis| reach(&target.core[axis])).unwrap_or(0);
    let (len, stride) = target.core[axis];
    halves(len).into_iter().try_for_each(|half| {
        let mut part = pass.clone();
        for target in part.with_role_mut(Role::Target) {
            target.offset = target.offset.wrapping_add_signed(half.start as isize * stride);
            target.core[axis].0 = half.len();
        }
        if let Some(Source::Number(words)) =
            part.with_role_mut(Role::Axis).nth(axis).map(|it| &mut it.source)
        {
            let [len, first, _, stride]: [u32; 4] = bytemuck::cast(words.0);
            *words = Value::new([len, first + half.start as u32, half.len() as u32, stride]);
        }
        run_windows(recorder, &part, is_reorderable)
    })
}
