//! Running a program only where a mask allows.

use std::iter::zip;

use smallvec::SmallVec;
use ufunc_kernel::table::Profile;

use super::Pool;
use crate::Outcome;
use crate::raw::program::Program;
use crate::raw::{Block, Scratch};

/// Selected elements are packed together if no more than one in this many is.
const SPARSE: usize = 16;
/// The most that are packed at once.
const MAX_PACKED: usize = 256;
/// A cheaper function is quicker to run on everything.
const MIN_PACKED_COST: u32 = 8;

pub type Blocks<'s> = SmallVec<[Block<'s>; 8]>;

/// The number of bytes of `mask` that are not zero.
pub fn count_selected(mask: Block<'_>) -> usize {
    mask.level().vectorised(
        #[inline(always)]
        || mask.read::<u8>().fold(0, |count, byte| count + u32::from(byte != 0)),
    ) as usize
}

/// Keeps a program's work on unselected elements from being seen. A mask often guards against inputs
/// on which a function fails, is slow, or never ends.
pub struct Guard<'s> {
    /// Stand-ins for the program's ports.
    copies: Pool<'s>,
    profile: Profile,
}

impl<'s> Guard<'s> {
    /// `profile` is that of the function in `program`.
    pub fn new(scratch: &'s Scratch<'s>, program: &Program<'_>, profile: Profile) -> Self {
        Guard { copies: Pool::new(scratch, scratch.collect(program.sizes())), profile }
    }

    /// Runs `program` on `blocks`, of which no output is an input. `mask` selects `count` elements, and
    /// the results of the others are arbitrary.
    pub fn run(
        &self,
        program: &Program<'_>,
        blocks: &[Block<'s>],
        mask: Block<'_>,
        count: usize,
    ) -> Outcome {
        let len = mask.len();
        if count == 0 || program.is_empty() {
            return Ok(());
        } else if count == len {
            return program.run(len, blocks);
        }
        let Profile { cost, defers, .. } = self.profile;
        if count <= MAX_PACKED.min(len / SPARSE) && (defers || cost >= MIN_PACKED_COST) {
            return self.run_packed(program, blocks, mask, count);
        }
        if !defers && program.run(len, blocks).is_ok() {
            return Ok(());
        }
        // The program sees a selected element in place of each other one.
        let first = mask.read::<u8>().position(|byte| byte != 0).unwrap_or(0);
        let (copies, mut blocks) = (self.copies.take(len), Blocks::from_slice(blocks));
        for (block, copy) in zip(&mut blocks[..program.inputs()], copies.parts()) {
            copy.copy_from(block.slice(0..len));
            copy.keep(mask, block.slice(first..first + 1));
            *block = copy;
        }
        program.run(len, &blocks)
    }

    fn run_packed(
        &self,
        program: &Program<'_>,
        blocks: &[Block<'s>],
        mask: Block<'_>,
        count: usize,
    ) -> Outcome {
        let mut indices = SmallVec::<[usize; MAX_PACKED]>::new();
        let words =
            mask.read::<u64>().enumerate().filter(|&(_, word)| word != 0).map(|(word, _)| word * 8);
        for start in words.chain([mask.len() / 8 * 8]) {
            let bytes = mask.slice(start..mask.len().min(start + 8)).read::<u8>();
            indices
                .extend(zip(start.., bytes).filter(|&(_, byte)| byte != 0).map(|(index, _)| index));
        }
        // Foreign code may have changed the mask since it was counted.
        indices.truncate(count);
        let packed = self.copies.take(indices.len());
        let (packed, inputs) = (Blocks::from_iter(packed.parts()), program.inputs());
        zip(&packed[..inputs], blocks).for_each(|(copy, &block)| copy.take(block, &indices));
        program.run(indices.len(), &packed)?;
        zip(&packed, blocks).skip(inputs).for_each(|(&copy, block)| block.put(&indices, copy));
        Ok(())
    }
}
