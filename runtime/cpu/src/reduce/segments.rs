//! The many segments of one line, reduced a batch at a time.

use std::ops::Range;

use ufunc_plan::association::{BLOCK, LANES};

use super::{BATCH, Reducer};
use crate::Outcome;
use crate::matrix::{Tile, chunks};
use crate::stage::Buffer;

/// The segments in a batch.
const SEGMENTS: usize = 512;

impl<'s> Reducer<'s> {
    /// Reduces and stores `segments` of `line`, which has `len` positions.
    pub(super) fn run_segments(&self, line: usize, segments: Range<usize>, len: usize) -> Outcome {
        let (columns, is_reorderable) =
            (line..line + 1, self.reduce.accumulators[0].is_reorderable);
        let (mut starts, mut places, mut medium) = ([0; SEGMENTS], [0; SEGMENTS], Vec::new());
        for batch in chunks(segments, SEGMENTS) {
            let positions = |place: usize| self.reduce.segment(batch.start + place, len);
            let tile = |place: usize| Tile::new(&positions(place), &columns);
            let results = self.combiner.pool.take(batch.len());
            // This counts the short segments of each length, and then those that are longer than it.
            let mut longer = [0; LANES];
            medium.clear();
            for place in 0..batch.len() {
                match positions(place).len() {
                    len @ ..LANES => longer[len] += 1,
                    ..=BLOCK if is_reorderable => medium.push(place),
                    _ => results.skip(place).copy_from(*self.totals(&tile(place), 1)?),
                }
            }
            for places in medium.chunks(BATCH) {
                results.put(places, *self.line_totals(places.len(), |index| tile(places[index]))?);
            }
            longer.iter_mut().rev().fold(0, |sum, count| sum + std::mem::replace(count, sum));
            if longer[0] > 0 {
                let mut next = longer;
                for place in 0..batch.len() {
                    let positions = positions(place);
                    let Some(next) = next.get_mut(positions.len()) else { continue };
                    (starts[*next], places[*next]) = (positions.start, place);
                    *next += 1;
                }
                results.put(&places[..longer[0]], *self.short_totals(line, &starts, &longer)?);
            }
            self.writer.store(*results, &Tile::new(&batch, &columns))?;
        }
        Ok(())
    }

    /// The totals of segments that are sorted by falling length, so that the first `longer[n]` have an
    /// element `n`.
    fn short_totals(&self, line: usize, starts: &[usize], longer: &[usize]) -> Outcome<Buffer<'s>> {
        let mut positions = [0; SEGMENTS];
        let mut row = |step: usize| {
            let positions = &mut positions[..longer[step]];
            std::iter::zip(&mut *positions, starts)
                .for_each(|(position, start)| *position = start + step);
            self.reader.load_listed(positions, line)
        };
        let steps = longer.iter().take_while(|&&count| count > 0).count();
        if self.reduce.accumulators[0].is_reorderable {
            return self.combiner.tree(0..steps, &mut row);
        }
        let first = row(0)?;
        (1..steps).try_fold(first, |states, step| self.combiner.merge(*states, *row(step)?))
    }
}
