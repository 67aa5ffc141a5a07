//! Outputs that are large enough to be written past the cache.

use ufunc_runtime::{ArrayView, ArrayViewMut, Operand};

use crate::Outcome;
use crate::ufuncs::add;

const SIDE: usize = 1801;
const GUARD: i64 = -1;

type ValueAt = fn(usize) -> usize;

#[test]
fn every_element_is_written_at_any_alignment_and_no_other() -> Outcome {
    let values = Vec::from_iter(0..(SIDE * SIDE) as i64);
    let narrow = Vec::from_iter(values.iter().map(|&value| value as i32));
    let matrix = ArrayView::from_slice(&values, &[SIDE, SIDE])?;
    let cases: [(Operand<'_>, ValueAt); 4] = [
        (ArrayView::from_slice(&narrow, &[SIDE, SIDE])?.into(), |index| index),
        (7.into(), |_| 7),
        (matrix.index_axis(0, 0)?.into(), |index| index % SIDE),
        (matrix.transpose().into(), |index| index % SIDE * SIDE + index / SIDE),
    ];
    for (second, value_of_second) in cases {
        for start in [1, 2] {
            let mut memory = vec![GUARD; values.len() + 3];
            let (before, rest) = memory.split_at_mut(start);
            let (sums, after) = rest.split_at_mut(values.len());
            let output = ArrayViewMut::from_slice(sums, &[SIDE, SIDE])?;
            add::with(&matrix, second.clone()).run_into(output)?;
            let expected = (0..values.len()).map(|index| (index + value_of_second(index)) as i64);
            assert!(sums.iter().copied().eq(expected));
            assert!(before.iter().chain(&*after).all(|&guard| guard == GUARD));
        }
    }
    Ok(())
}
