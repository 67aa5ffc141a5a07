//! The groups of a scan: many side by side within a block, and the carries from one block to the next.
//!
//! Members are rows of `width` states, one for each line.

use ufunc_plan::association::RUN;

use super::Scanner;
use crate::Outcome;
use crate::combine::Combiner;
use crate::stage::{Buffer, Values};

/// The left folds within each group of some members.
struct Folds<'s> {
    /// Those of the whole groups, with a row for each step that has all the groups side by side.
    whole: Buffer<'s>,
    /// Those of a last group that is not whole.
    rest: Buffer<'s>,
    /// The total of each group.
    totals: Buffer<'s>,
}

impl<'s> Scanner<'s> {
    /// The total of `members`, which start a group of every level that they fill.
    pub(super) fn total(&self, mut members: Buffer<'s>, width: usize) -> Outcome<Buffer<'s>> {
        while members.len() > width {
            members = self.fold(*members, width)?.totals;
        }
        Ok(members)
    }

    /// Writes the running total at each of `members`, after `carry`. It returns their total, and if they
    /// are several groups the carry into each, of which the first is arbitrary if `carry` is absent.
    pub(super) fn groups(
        &self,
        members: Values<'s>,
        width: usize,
        carry: Option<Values<'s>>,
        results: Values<'s>,
    ) -> Outcome<(Buffer<'s>, Option<Buffer<'s>>)> {
        let pool = &self.combiner.pool;
        if members.len() <= RUN * width {
            let folds = pool.take(members.len());
            self.combiner.scan(None, members, width, *folds)?;
            self.add_carry(carry, *folds, width, results)?;
            return Ok((folds.last(width), None));
        }
        let Folds { whole, rest, totals } = self.fold(members, width)?;

        // The carry into a group is the running total at the one before, unless it starts a group itself.
        let (running, carries) = (pool.take(totals.len()), pool.take(totals.len()));
        let (total, outer) = self.groups(*totals, width, carry, *running)?;
        carries.skip(width).copy_from(running.slice(0..totals.len() - width));
        if let Some(outer) = outer.as_deref().copied().or(carry) {
            carries
                .copy_strided(outer, &[[outer.len() / width, width, RUN * width], [width, 1, 1]]);
        }

        let (row, skip) = (whole.len() / RUN, if carry.is_some() { 0 } else { width });
        let sums = pool.take(whole.len());
        sums.copy_strided(*whole, &[[RUN, row, row], [skip, 1, 1]]);
        let later = |values: &Buffer<'s>, pitch| (values.skip(skip), pitch);
        self.combiner.rows(
            [RUN, row - skip],
            later(&carries, 0),
            later(&whole, row),
            later(&sums, row),
        )?;
        results.copy_strided(
            *sums,
            &[[row / width, width, RUN * width], [RUN, row, width], [width, 1, 1]],
        );
        self.add_carry(Some(carries.skip(row)), *rest, width, results.skip(whole.len()))?;
        Ok((total, Some(carries)))
    }

    /// Writes each row of `folds`, combined with `carry`.
    pub(super) fn add_carry(
        &self,
        carry: Option<Values<'s>>,
        folds: Values<'s>,
        width: usize,
        results: Values<'s>,
    ) -> Outcome {
        let Some(carry) = carry else {
            results.copy_from(folds);
            return Ok(());
        };
        self.combiner.rows(
            [folds.len() / width, width],
            (carry, 0),
            (folds, width),
            (results, width),
        )
    }

    fn fold(&self, members: Values<'s>, width: usize) -> Outcome<Folds<'s>> {
        let (pool, groups) = (&self.combiner.pool, members.len() / (RUN * width));
        let (row, len) = (groups * width, groups * RUN * width);
        let (whole, rest) = (pool.take(len), pool.take(members.len() - len));
        let totals = pool.take(row + rest.len().min(width));
        if groups > 0 {
            let steps = pool.take(len);
            steps.copy_strided(
                members,
                &[[RUN, width, row], [groups, RUN * width, width], [width, 1, 1]],
            );
            self.combiner.scan(None, *steps, row, *whole)?;
            totals.copy_from(whole.skip(len - row));
        }
        if rest.len() > 0 {
            self.combiner.scan(None, members.skip(len), width, *rest)?;
            totals.skip(row).copy_from(rest.skip(rest.len() - width));
        }
        Ok(Folds { whole, rest, totals })
    }
}

/// The carry into each of some members in turn, from the totals of those before it.
pub struct Carries<'c, 's> {
    combiner: &'c Combiner<'s>,
    /// The present group of each level, lowest first, if it has members.
    levels: Vec<Option<Group<'s>>>,
}

struct Group<'s> {
    members: usize,
    /// The left fold of their totals.
    fold: Buffer<'s>,
    /// The carry into the next member, if that is more than the fold.
    carry: Option<Buffer<'s>>,
}

impl<'c, 's> Carries<'c, 's> {
    pub fn new(combiner: &'c Combiner<'s>) -> Self {
        Carries { combiner, levels: Vec::new() }
    }

    /// The carry into the next member.
    pub fn get(&self) -> Option<Values<'s>> {
        let lowest = self.levels.iter().flatten().next()?;
        Some(**lowest.carry.as_ref().unwrap_or(&lowest.fold))
    }

    /// Moves past a member with this total.
    pub fn push(&mut self, mut total: Buffer<'s>) -> Outcome {
        for level in 0.. {
            if level == self.levels.len() {
                self.levels.push(None);
            }
            let (members, fold) = match self.levels[level].take() {
                Some(group) => (group.members + 1, self.combiner.merge(*group.fold, *total)?),
                None => (1, total),
            };
            if members < RUN {
                let carry =
                    self.get().map(|outer| self.combiner.merge(outer, *fold)).transpose()?;
                self.levels[level] = Some(Group { members, fold, carry });
                break;
            }
            total = fold;
        }
        Ok(())
    }
}
