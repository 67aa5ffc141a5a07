//! The reduce driver. A reorderable function goes up a [`tree`], and any other through a fold.

mod segments;
mod tree;
mod vectors;

pub(super) use self::vectors::Loads;
use super::lines::Start;
use super::pieces::Cuts;
use super::space::{Role, Space};
use super::{Driver, Outcome, fold};
use crate::methods::task::Reduction;

pub(super) fn run(driver: Driver<'_>, reduction: &Reduction<'_>) -> Outcome {
    let mut space = Space::new(reduction.kept_shape(), reduction.reduced_shape(), &[]);
    space.add(Role::Input, &reduction.input, 0..)?;
    if reduction.starts.is_some() {
        return segments::run(driver, space, reduction);
    }
    if let Some(mask) = &reduction.mask {
        space.add(Role::Mask, mask, 0..)?;
    }
    space.add(Role::Total, &reduction.output, space.outer())?;
    totals(driver, space, reduction.initial.map_or(Start::Nothing, Start::Given))
}

/// Stores the total of each line of a space of any size.
pub(super) fn totals(driver: Driver<'_>, space: Space, start: Start) -> Outcome {
    let is_reorderable = driver.operation.is_reorderable();
    let cuts = if is_reorderable { Cuts::Anywhere } else { Cuts::InOrder(driver.max_steps()) };
    let rounds = space.member(Role::Total).is_some_and(|total| total.dtype != driver.held());
    if rounds && space.has_cut_lines(driver.gpu, cuts) {
        return totals_rounded_last(driver, space, start);
    }
    space.pieces(driver.gpu, cuts).try_for_each(|piece| {
        let start = start.of(&piece);
        if is_reorderable {
            tree::run(driver, piece, start)
        } else {
            fold::run(driver, &piece, start)
        }
    })
}

/// Carries the totals from piece to piece in the held type, which the output is too narrow for.
fn totals_rounded_last(driver: Driver<'_>, mut space: Space, start: Start) -> Outcome {
    use Role::{Input, Mask, Partials, Total};
    space.add_scratch(driver.gpu, (Partials, driver.held()), space.outer())?;
    totals(driver, space.with_roles(&[(Input, Input), (Mask, Mask), (Partials, Total)]), start)?;
    let single = space.push_extra(1);
    let rounding = space.with_roles(&[(Partials, Input), (Total, Total)]).along(single);
    totals(driver, rounding, Start::Nothing)
}
