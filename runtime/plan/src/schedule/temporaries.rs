//! Letting temporaries of one size take turns in the same memory.

use std::collections::HashMap;

use crate::Job;
use crate::job::{Param, Slot, Source};

/// Renumbers the slots from `first` on, whose sizes are `sizes`, and returns the sizes of those left.
pub(super) fn share(passes: &mut [Vec<Job>], first: Slot, sizes: &[usize]) -> Vec<usize> {
    let mut last_use = vec![0; sizes.len()];
    for (index, jobs) in passes.iter_mut().enumerate() {
        for_each_temporary(jobs, first, |slot| last_use[*slot - first] = index);
    }
    let (mut shared, mut unused) = (Vec::new(), HashMap::<usize, Vec<Slot>>::new());
    let mut new_slots = vec![None; sizes.len()];
    for (index, jobs) in passes.iter_mut().enumerate() {
        let mut ended = Vec::new();
        for_each_temporary(jobs, first, |slot| {
            let temporary = *slot - first;
            *slot = *new_slots[temporary].get_or_insert_with(|| {
                unused.get_mut(&sizes[temporary]).and_then(Vec::pop).unwrap_or_else(|| {
                    shared.push(sizes[temporary]);
                    first + shared.len() - 1
                })
            });
            if last_use[temporary] == index {
                last_use[temporary] = usize::MAX;
                ended.push(*slot);
            }
        });
        ended
            .into_iter()
            .for_each(|slot| unused.entry(shared[slot - first]).or_default().push(slot));
    }
    shared
}

fn for_each_temporary(jobs: &mut [Job], first: Slot, mut visit: impl FnMut(&mut Slot)) {
    for job in jobs {
        for operand in job.operands_mut() {
            if let Source::Memory(slot) = &mut operand.source
                && *slot >= first
            {
                visit(slot);
            }
        }
        for param in job.closures_mut().flat_map(|closure| &mut closure.params) {
            if let Param::Table { slot, .. } = param
                && *slot >= first
            {
                visit(slot);
            }
        }
    }
}
