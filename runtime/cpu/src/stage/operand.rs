//! Operands on their way to and from a program.

use std::cell::Cell;
use std::iter::zip;

use ufunc_plan::DType;
use ufunc_plan::job::{Operand, Source};

use crate::matrix::{Matrix, Tile};
use crate::raw::program::{Builder, Nodes};
use crate::raw::{Block, Scratch, View};

/// An operand, with a block for the tiles that cannot be used where they lie.
pub struct Staged<'s> {
    pub view: View<'s>,
    scratch: &'s Scratch<'s>,
    block: Cell<Option<Block<'s>>>,
    /// What the block holds. Broadcast rows and columns are loaded once.
    loaded: Cell<Option<Contents>>,
}

/// Where a tile's rows and its columns start, as offsets if they are evenly spaced and otherwise as
/// indices, and how many there are.
#[derive(Clone, Copy)]
struct Contents {
    starts: [Result<isize, usize>; 2],
    lens: [usize; 2],
}

impl<'s> Staged<'s> {
    #[inline]
    pub fn new(scratch: &'s Scratch<'s>, view: View<'s>) -> Self {
        Staged { view, scratch, block: Cell::new(None), loaded: Cell::new(None) }
    }

    /// Declares `operands` to `builder`, as inputs of `dtypes`, and returns those that need a port.
    /// Their aliases count only if `has_aliases`.
    #[inline]
    pub fn inputs(
        scratch: &'s Scratch<'s>,
        builder: &mut Builder<'s>,
        (operands, dtypes): (&'s [Operand], &[DType]),
        matrix: &Matrix<'s>,
        has_aliases: bool,
        nodes: &mut Nodes,
    ) -> &'s mut [Staged<'s>] {
        let mut declare = |(operand, &dtype): (&'s Operand, &DType)| {
            if let Source::Number(value) = operand.source {
                nodes.push(builder.constant(value, dtype));
                return None;
            }
            let view = View::new(scratch, operand, matrix, false);
            if operand.strides.iter().all(|&stride| stride == 0) {
                let element = scratch.block(view.size, 1);
                view.gather(&Tile { rows: 0..1, columns: 0..1 }, element);
                let node = builder.uniform(element);
                nodes.push(builder.load(node, operand.dtype, dtype));
                return None;
            }
            let node = builder.input(view.size, operand.alias.filter(|_| has_aliases));
            nodes.push(builder.load(node, operand.dtype, dtype));
            Some(Staged::new(scratch, view))
        };
        scratch.list(operands.len(), zip(operands, dtypes).filter_map(&mut declare))
    }

    /// Converts `nodes`, which are results of `dtypes`, to be stored in `operands`.
    #[inline]
    pub fn outputs(
        scratch: &'s Scratch<'s>,
        builder: &mut Builder<'s>,
        (operands, dtypes): (&'s [Operand], &[DType]),
        matrix: &Matrix<'s>,
        nodes: &mut Nodes,
    ) -> &'s [Staged<'s>] {
        scratch.collect(zip(zip(operands, dtypes), nodes).map(|((operand, &dtype), node)| {
            *node = builder.store(*node, dtype, operand.dtype);
            Staged::new(scratch, View::new(scratch, operand, matrix, true))
        }))
    }

    /// Reads from `view` from here on.
    pub fn replace(&mut self, view: View<'s>) {
        (self.view, self.loaded) = (view, Cell::new(None));
    }

    /// The elements of `tile`, which last until the next call.
    #[inline]
    pub fn load(&self, tile: &Tile) -> Block<'s> {
        self.view.direct(tile).unwrap_or_else(|| self.gather(tile))
    }

    /// Where to write the results for `tile`, before calling [`store`](Self::store).
    #[inline]
    pub fn target(&self, tile: &Tile) -> Block<'s> {
        self.view.direct(tile).unwrap_or_else(|| self.block(tile.len()))
    }

    /// Copies `block` to `tile`, unless it lies there.
    #[inline]
    pub fn store(&self, block: Block<'_>, tile: &Tile) {
        if !self.view.direct(tile).is_some_and(|direct| direct.starts_with(block)) {
            self.view.scatter(block, tile, None);
        }
    }

    /// Its block, to be overwritten with `len` elements.
    #[inline]
    pub fn block(&self, len: usize) -> Block<'s> {
        self.loaded.set(None);
        let block = self.block.get().filter(|block| block.len() >= len);
        let block =
            block.unwrap_or_else(|| self.scratch.block(self.view.size, len.next_power_of_two()));
        self.block.set(Some(block));
        block.slice(0..len)
    }

    fn gather(&self, tile: &Tile) -> Block<'s> {
        let axes = [(&self.view.rows, &tile.rows), (&self.view.columns, &tile.columns)];
        let starts = axes.map(|(axes, range)| axes.start_of(range).ok_or(range.start));
        let lens @ [rows, columns] = [tile.rows.len(), tile.columns.len()];
        if let (Some(old), Some(block)) = (self.loaded.get(), self.block.get())
            && old.starts == starts
            && rows <= old.lens[0]
            && (columns == old.lens[1] || rows == 1 && columns < old.lens[1])
        {
            return block.slice(0..tile.len());
        }
        let block = self.block(tile.len());
        self.view.gather(tile, block);
        self.loaded.set(Some(Contents { starts, lens }));
        block
    }
}
