//! The scatter driver.
//!
//! Updates of distinct elements cannot see each other, so a run of them is one kernel call, and the
//! order of the indices is kept. Runs are short if the target is small; where the order cannot
//! matter, updates then go in turn to several private copies of it.

use std::iter::zip;
use std::slice::from_raw_parts;

use super::boxes::{Boxes, Piece};
use super::cells::Cells;
use super::window::Window;
use super::workspace::{Room, Team, Workspace};
use crate::casting::{Kind, is_signed};
use crate::cpu::level::vectorised;
use crate::error::Result;
use crate::layout::{Dims, Layout};
use crate::methods::task::{Operation, Scatter, Values};
use crate::scalar::Value;
use crate::{Array, ArrayRef, DType, Device};

/// The most updates that are loaded at once.
const BLOCK: usize = 1024;
/// The number of private copies.
const COPIES: usize = 32;
/// Above this size, a target's runs are about as long as that anyway.
const SMALL_TARGET: usize = 2048;

pub(super) unsafe fn run(operation: &Operation<'_>, scatter: &Scatter) -> Result<()> {
    let slices = Boxes::new(scatter.slice_shape(), BLOCK);
    let blocks = Boxes::new(
        scatter.index_shape(),
        if slices.count() > 1 { 1 } else { BLOCK / slices.capacity() },
    );
    let identity = operation.identity().filter(|_| suits_private_copies(operation, scatter));
    let capacity = blocks.capacity() * slices.capacity();
    let capacity = if identity.is_some() { capacity.max(scatter.target.len()) } else { capacity };
    let mut team = Team::new(operation, Room::new(operation, DType::C128, 5, capacity), 1)?;
    let mut workspace = team.alone();
    let [indices, values, old, new, staging] = std::array::from_fn(|_| workspace.take());
    let buffers = Buffers { indices, values, old, new, staging };
    let driver = Driver { operation, scatter, blocks, slices, workspace: &workspace, buffers };
    // SAFETY: the caller's promises, and the buffers hold a block.
    unsafe {
        if !driver.indices_are_in_range() {
            scatter.check_indices()?;
        }
        if let Values::Number(number) = &scatter.values {
            workspace.repeat(driver.value_size(), number.0.as_ptr(), [capacity, 1], values);
        }
        match identity {
            Some(identity) => driver.update_through_copies(identity)?,
            None => driver.update_in_order(),
        }
    }
    Ok(())
}

/// Whether many updates of a small target give the same bits in any order.
fn suits_private_copies(operation: &Operation<'_>, scatter: &Scatter) -> bool {
    let target = &scatter.target;
    operation.is_reorderable()
        && target.dtype == operation.selected.outputs[0]
        && Kind::of(target.dtype) <= Kind::Int
        && scatter.slice_shape() == [1]
        && target.len() <= SMALL_TARGET.min(scatter.indices[0].len() / COPIES)
}

#[derive(Clone, Copy)]
struct Buffers {
    indices: *mut u8,
    values: *mut u8,
    old: *mut u8,
    new: *mut u8,
    staging: *mut u8,
}

struct Driver<'a> {
    operation: &'a Operation<'a>,
    scatter: &'a Scatter,
    /// Boxes of the indices' axes, and of a slice's. A pair of them is at most a [`BLOCK`].
    blocks: Boxes<'a>,
    slices: Boxes<'a>,
    workspace: &'a Workspace<'a>,
    buffers: Buffers,
}

impl Driver<'_> {
    unsafe fn update_in_order(&self) {
        let target = &self.scatter.target;
        let (indexed, within) = target.strides().split_at(self.scatter.indices.len());
        let (mut starts, mut offsets, mut pattern) = (Vec::new(), Vec::new(), Vec::new());
        let mut runs = Runs::new();
        for slice in self.slices.iter() {
            list_offsets(slice.axes(within), &mut pattern);
            let cells = self.cells(target).map(|cells| cells.shifted(slice.offset(within)));
            for block in self.blocks.iter() {
                // SAFETY: the caller's promises. Slices that start apart share no element.
                unsafe {
                    self.locate(block, indexed, &mut starts);
                    let (mut values, mut rest) = (self.values(block, slice), &starts[..]);
                    while !rest.is_empty() {
                        let mut run = rest.split_off(..runs.next_len(rest)).unwrap_or_default();
                        if pattern.len() > 1 {
                            offsets.clear();
                            for start in run {
                                offsets.extend(pattern.iter().map(|offset| start + offset));
                            }
                            run = &offsets;
                        }
                        self.update(&cells, run, values);
                        values = values.add(run.len() * self.value_size());
                    }
                }
            }
        }
    }

    unsafe fn update_through_copies(&self, identity: Value) -> Result<()> {
        let (target, workspace) = (&self.scatter.target, self.workspace);
        let size = workspace.size;
        let copies = Array::zeros(&[COPIES, target.len()], target.dtype, &Device::cpu())?;
        let first_copy = super::window::origin(&copies);
        let in_copy = Layout::row_major(target.shape(), target.dtype)?.strides;
        let (mut is_named, mut offsets) = (vec![false; target.len()], Vec::new());
        let (in_copies, in_target) = (self.cells(&copies), self.cells(target));
        // SAFETY: the caller's promises. The offsets of one update are in different copies, or are
        // different elements of the target.
        unsafe {
            workspace.repeat(size, identity.0.as_ptr(), [copies.len(), 1], first_copy);
            for block in self.blocks.iter() {
                self.locate(block, &in_copy, &mut offsets);
                let values = self.values(block, self.slices.get(0));
                for (number, run) in offsets.chunks_mut(COPIES).enumerate() {
                    for (copy, offset) in run.iter_mut().enumerate() {
                        is_named[*offset as usize] = true;
                        *offset += (copy * is_named.len()) as isize;
                    }
                    self.update(&in_copies, run, workspace.at(values, number * COPIES));
                }
            }
            // Elements that no index names stay as they are, which the identity does not promise.
            list_offsets(target.layout.axes(), &mut offsets);
            let named = zip(0.., offsets).filter(|&(position, _)| is_named[position as usize]);
            let (positions, offsets): (Vec<isize>, Vec<isize>) = named.unzip();
            for copy in 0..COPIES {
                let Buffers { values, staging, .. } = self.buffers;
                let copy = in_copies[0].shifted((copy * target.len()) as isize);
                copy.load(workspace, &positions, [values, staging]);
                self.update(&in_target, &offsets, values);
            }
        }
        Ok(())
    }

    /// `array` as the loop's first input, and as its output.
    fn cells(&self, array: &ArrayRef) -> [Cells; 2] {
        let selected = self.operation.selected;
        [Cells::input(array, selected.inputs[0]), Cells::output(array, selected.outputs[0])]
    }

    /// Updates the distinct elements at `offsets`.
    #[inline]
    unsafe fn update(&self, [input, output]: &[Cells; 2], offsets: &[isize], values: *mut u8) {
        let (Buffers { old, new, staging, .. }, workspace) = (self.buffers, self.workspace);
        // SAFETY: the caller's promises.
        unsafe {
            input.load(workspace, offsets, [old, staging]);
            match self.scatter.values {
                Values::None => workspace.apply([old, new], offsets.len()),
                _ => workspace.apply([old, values, new], offsets.len()),
            }
            output.store(workspace, offsets, [new, staging]);
        }
    }

    #[inline]
    fn value_size(&self) -> usize {
        self.operation.selected.inputs.get(1).map_or(0, |dtype| dtype.held().size())
    }

    /// The held values for `slice` at each index of `block`.
    unsafe fn values(&self, block: Piece<'_>, slice: Piece<'_>) -> *mut u8 {
        let Values::Array(values) = &self.scatter.values else { return self.buffers.values };
        let (indexed, within) = values.strides().split_at(self.scatter.index_shape().len());
        let axes = block.axes(indexed).chain(slice.axes(within));
        let mut window = Window::input(values, self.operation.selected.inputs[1], axes);
        let place = (block.offset(indexed) + slice.offset(within), block.thickness);
        // SAFETY: the boxes lie in the array, and fit a buffer.
        unsafe { window.load(self.workspace, place, self.buffers.values) }
    }

    /// The elements of `array` in `block`. They are valid until the next call.
    unsafe fn indices(&self, array: &ArrayRef, block: Piece<'_>) -> &[i64] {
        let mut window = Window::input(array, DType::I64, block.axes(array.strides()));
        let place = (block.offset(array.strides()), block.thickness);
        // SAFETY: the box lies in the array, and fits a buffer.
        unsafe {
            let start = window.load(self.workspace, place, self.buffers.indices);
            from_raw_parts(start.cast(), block.len())
        }
    }

    unsafe fn indices_are_in_range(&self) -> bool {
        zip(&self.scatter.indices, self.scatter.target.shape()).all(|(array, &len)| {
            // A `u64` that has wrapped is negative.
            let (lowest, end) =
                (if is_signed(array.dtype) { -(len as i64) } else { 0 }, len as i64);
            // SAFETY: the caller's promises.
            self.blocks.iter().all(|block| unsafe {
                let indices = self.indices(array, block).iter();
                let check = |all, &index| all & (lowest <= index) & (index < end);
                vectorised(
                    self.workspace.level,
                    #[inline(always)]
                    || indices.fold(true, check),
                )
            })
        })
    }

    /// Lists the offset that each index of `block` names in an array with `strides`.
    unsafe fn locate(&self, block: Piece<'_>, strides: &[isize], offsets: &mut Vec<isize>) {
        offsets.clear();
        offsets.resize(block.len(), 0);
        for ((array, &len), &stride) in
            zip(zip(&self.scatter.indices, self.scatter.target.shape()), strides)
        {
            // SAFETY: the caller's promises.
            unsafe {
                let pairs = zip(&mut *offsets, self.indices(array, block));
                vectorised(
                    self.workspace.level,
                    #[inline(always)]
                    move || {
                        for (offset, &index) in pairs {
                            let position = if index < 0 { index + len as i64 } else { index };
                            // It was checked, but foreign code may have changed it since.
                            *offset += (position as usize).min(len - 1) as isize * stride;
                        }
                    },
                );
            }
        }
    }
}

/// Lists the offset of each element of `axes`, in row-major order.
fn list_offsets(axes: impl Iterator<Item = (usize, isize)>, offsets: &mut Vec<isize>) {
    offsets.clear();
    offsets.push(0);
    for (len, stride) in Dims::from_iter(axes).into_iter().rev() {
        let inner = offsets.len();
        (inner..inner * len).for_each(|index| offsets.push(offsets[index - inner] + stride));
    }
}

/// Finds runs of distinct offsets, by marking a hash of each. A collision only ends a run early.
struct Runs {
    marks: [u16; 1 << Runs::BITS],
    mark: u16,
}

impl Runs {
    const BITS: u32 = 12;

    fn new() -> Runs {
        Runs { marks: [0; 1 << Runs::BITS], mark: 0 }
    }

    /// The length of a run, never zero, at the start of `offsets`.
    #[inline]
    fn next_len(&mut self, offsets: &[isize]) -> usize {
        /// 2^64 over the golden ratio, which spreads evenly spaced numbers evenly.
        const SPREAD: u64 = 0x9E37_79B9_7F4A_7C15;
        self.mark = self.mark.wrapping_add(1);
        let repeats = |&offset: &isize| {
            let hash = (offset as u64).wrapping_mul(SPREAD) >> (u64::BITS - Runs::BITS);
            std::mem::replace(&mut self.marks[hash as usize], self.mark) == self.mark
        };
        offsets.iter().position(repeats).map_or(offsets.len(), |len| len.max(1))
    }
}
