//! The partial results that one pass leaves for the next.

use ufunc_plan::job::Operand;
use ufunc_plan::{DType, Dims};

use crate::Outcome;
use crate::pass::{Pass, Role};
use crate::recorder::Recorder;

/// Two passes that do the work of one, with each line in parts.
pub(super) struct Parts<'a> {
    /// Leaves the total of each part, which is a line of its own. The caller says which positions it has.
    pub first: Pass<'a>,
    /// The axis of `first` that numbers the parts.
    pub axis: usize,
    /// Has the totals of a line's parts as its positions.
    pub second: Pass<'a>,
}

/// Room for a state for each line of `pass`, and after it for a presence if asked.
pub(super) fn allocate(
    recorder: &mut Recorder<'_>,
    pass: &Pass<'_>,
    has_presence: bool,
) -> Outcome<Vec<Operand>> {
    let mut shape = pass.shape.clone();
    shape[pass.outer..].fill(1);
    // A word each spares small elements the atomic operations that sharing one takes.
    let widened = pass.state().map(|dtype| if dtype.size() < 4 { DType::U32 } else { dtype });
    let dtypes = widened.chain(has_presence.then_some(DType::U32));
    recorder.scratch(dtypes.map(|dtype| (dtype, shape.clone())))
}

/// Cuts each line of `pass` into `count` parts, of which some `may_be_absent`.
pub(super) fn in_parts<'a>(
    recorder: &mut Recorder<'_>,
    pass: &Pass<'a>,
    count: usize,
    may_be_absent: bool,
) -> Outcome<Parts<'a>> {
    const OF_WHOLE_LINES: [Role; 4] = [Role::Start, Role::Result, Role::Total, Role::Presence];
    let mut first = pass.clone();
    first.remove(&OF_WHOLE_LINES);
    first.remove(&[Role::Output, Role::Prefix]);
    let axis = first.insert_parts(count);
    let scratch = allocate(recorder, &first, may_be_absent)?;

    let shape: Dims<usize> = pass.shape[..pass.outer].iter().copied().chain([count]).collect();
    let mut second = Pass { accumulators: pass.accumulators, ..Pass::bare(&shape, pass.outer) };
    let members = pass.state().count();
    for (member, mut operand) in scratch.into_iter().enumerate() {
        let (written, read) = if member < members {
            (Role::Total, Role::Input)
        } else {
            (Role::Presence, Role::Mask)
        };
        first.add(written, [&operand]);
        let step = operand.strides.remove(axis);
        operand.strides.truncate(pass.outer);
        operand.strides.push(step);
        second.operands.push((read, operand));
    }
    for (role, operand) in pass.operands.iter().filter(|(role, _)| OF_WHOLE_LINES.contains(role)) {
        let strides = operand.strides[..pass.outer].iter().copied().chain([0]).collect();
        second.operands.push((*role, Operand { strides, ..operand.clone() }));
    }
    Ok(Parts { first, axis, second })
}
