//! Left folds, for operations that cannot be reordered: one kernel call a step, across a tile.

use std::slice::from_raw_parts;

use super::reader::{Reader, Stream};
use crate::cpu::methods::workspace::Workspace;
use crate::cpu::strided;

/// Folds the unit that `reader` is at, and stores its results. It borrows five buffers.
pub(super) unsafe fn run(reader: &mut Reader<'_>, workspace: &mut Workspace<'_>) {
    let taken: [u32; 5] = std::array::from_fn(|_| workspace.take_index());
    let [buffer, mut results, mut next, left, right] = taken.map(|index| workspace.buffer(index));
    let (plan, blocks, width) = (reader.plan, reader.blocks, reader.width());
    let inputs = plan.operation.selected.inputs;
    let sizes = [workspace.size, inputs[1].held().size()];
    let mut is_started = reader.initials.is_some();
    // SAFETY: each block lies in the arrays and fits a buffer, and each row lies in its block.
    unsafe {
        if let Some(initials) = reader.initials {
            workspace.copy(initials, results, width);
        } else if inputs[0] != inputs[1] {
            // The first element is converted to the dtype of the results, unlike the others.
            let mut first = Stream::new(plan, &plan.reduction.input, inputs[0], reader.tile);
            first.move_to(reader.tile, 0);
            workspace.copy(first.load(workspace, blocks.get(0), buffer), results, width);
        }
        for block in blocks.iter() {
            let values = reader.input.load(workspace, block, buffer);
            let mask = reader.mask.as_mut();
            let flags = mask.map(|mask| mask.load(workspace, block, workspace.flags(buffer)));
            for step in 0..block.len() {
                let row = values.add(step * width * sizes[1]);
                if !is_started {
                    if inputs[0] == inputs[1] {
                        workspace.copy(row, results, width);
                    }
                    is_started = true;
                    continue;
                }
                if let Some(flags) = flags {
                    let flags = from_raw_parts(flags.add(step * width), width);
                    let Some(wanted) = flags.iter().position(|&flag| flag != 0) else { continue };
                    let mut operands = [results, row];
                    // A mask often guards against inputs on which a body is slow, or never ends. So
                    // the kernel sees a wanted pair in place of each unwanted one.
                    if workspace.code.profile().defers {
                        for ((operand, copy), size) in
                            operands.iter_mut().zip([left, right]).zip(sizes)
                        {
                            copy.copy_from_nonoverlapping(*operand, width * size);
                            strided::fill_unmasked(workspace.level, size, copy, flags, wanted);
                            *operand = copy;
                        }
                    }
                    workspace.apply([operands[0], operands[1], next], width);
                    workspace.keep_flagged(next, flags, results);
                } else {
                    workspace.apply([results, row, next], width);
                }
                std::mem::swap(&mut results, &mut next);
            }
        }
        reader.store(workspace, results);
    }
    taken.into_iter().for_each(|index| workspace.give_back(index));
}
