//! Visiting the blocks of a launch: load what is staged, call the kernel, store what is staged.

use std::iter::zip;

use ufunc_kernel::table::{Kernel, Level, Loop, RawParam};

use crate::cpu::allocation::ALIGNMENT;
use crate::cpu::bypass;
use crate::cpu::convert::{Conversion, Spares};
use crate::cpu::strided::{self, Region};
use crate::launch::{Access, Launch, Source};

/// One operand on its way through the blocks.
pub(super) struct Stream<'a> {
    /// Its element at the present index of the axes outside a block.
    row: *mut u8,
    pub strides: &'a [isize],
    size: usize,
    pub held_size: usize,
    pub conversion: Conversion,
    /// True for the mask too.
    pub is_input: bool,
    pub is_staged: bool,
    /// Where the buffer was loaded from, and how many rows. Numbers and broadcast rows load once.
    loaded: (*mut u8, usize),
}

impl<'a> Stream<'a> {
    #[inline]
    pub fn new(selected: &Loop, position: usize, access: &'a Access<'_>, first: *mut u8) -> Self {
        let output = position
            .checked_sub(selected.inputs.len())
            .and_then(|index| selected.outputs.get(index));
        let (dtype, conversion) = match (output, selected.inputs.get(position), &access.source) {
            (Some(&dtype), ..) => (dtype, Conversion::output(dtype, access.dtype)),
            (_, Some(&dtype), Source::Memory(_)) => (dtype, Conversion::input(access.dtype, dtype)),
            // Numbers and the mask are of the right type already.
            _ => (access.dtype, Conversion::input(access.dtype, access.dtype)),
        };
        Stream {
            row: first,
            strides: &access.strides,
            size: access.dtype.size(),
            held_size: dtype.held().size(),
            conversion,
            is_input: output.is_none(),
            is_staged: false,
            loaded: (std::ptr::null_mut(), 0),
        }
    }

    #[inline]
    fn moved(&self, axis: usize, steps: isize) -> *mut u8 {
        self.row.wrapping_offset(steps.wrapping_mul(self.strides[axis] * self.size as isize))
    }
}

pub(super) struct Blocks<'a, 'b, 'l> {
    pub level: Level,
    pub kernel: Kernel,
    /// Whether the only output is written past the cache.
    pub bypasses: bool,
    pub launch: &'a Launch<'l>,
    pub params: &'a [RawParam],
    pub streams: &'a mut [Stream<'b>],
    /// What the kernel gets: a staged stream's buffer, or another's present block.
    pub pointers: &'a mut [*mut u8],
    pub spares: Spares,
    /// A block is up to `rows` indices of axis `split`, with `tail` elements at each.
    pub split: usize,
    pub tail: usize,
    pub rows: usize,
    /// Whether the buffers, once loaded, serve every block along `split`.
    pub is_steady: bool,
    /// The shape of the present block.
    pub shape: &'a mut [usize],
}

impl Blocks<'_, '_, '_> {
    /// Runs all blocks at the present index of the axes before `axis`.
    pub unsafe fn walk(&mut self, axis: usize) {
        let len = self.launch.shape[axis];
        // SAFETY: the indices stay inside the launch's shape.
        unsafe {
            if axis == self.split {
                let mut first = 0;
                while first < len {
                    self.shape[0] = self.rows.min(len - first);
                    if first > 0 && self.is_steady {
                        self.run_steady_block(first);
                    } else {
                        self.run_block(first);
                    }
                    first += self.shape[0];
                }
            } else {
                for _ in 0..len {
                    self.walk(axis + 1);
                    self.streams.iter_mut().for_each(|stream| stream.row = stream.moved(axis, 1));
                }
                let back = -(len as isize);
                self.streams.iter_mut().for_each(|stream| stream.row = stream.moved(axis, back));
            }
        }
    }

    /// `run_block`, with nothing to load or store.
    #[inline]
    unsafe fn run_steady_block(&mut self, first: usize) {
        for (stream, pointer) in zip(&*self.streams, &mut *self.pointers) {
            if !stream.is_staged {
                *pointer = stream.moved(self.split, first as isize);
            }
        }
        let len = self.shape[0] * self.tail;
        // SAFETY: as in `run_block`; no later block is longer than the first, which loaded the buffers.
        unsafe { self.compute(len) };
    }

    #[inline]
    unsafe fn compute(&self, len: usize) {
        let Blocks { level, kernel, params, .. } = *self;
        // SAFETY: the caller vouches for the pointers, and `run` finishes a bypass.
        unsafe {
            if self.bypasses {
                let (selected, upcoming) = (self.launch.selected, self.upcoming(len));
                bypass::run(kernel, selected, level, self.pointers, params, len, upcoming);
            } else {
                crate::cpu::run_kernel(kernel, level, self.pointers.as_ptr(), params.as_ptr(), len);
            }
        }
    }

    /// What follows the `len` elements that a staged input has just loaded, if they share cache lines.
    #[inline]
    fn upcoming(&self, len: usize) -> bypass::Upcoming {
        let staged = self.streams.iter().filter(|stream| stream.is_staged && self.tail == 1);
        let mut all = staged.filter_map(|stream| {
            let spacing = stream.strides[self.split].unsigned_abs() * stream.size;
            let is_stream = stream.strides[self.split] > 0 && spacing <= ALIGNMENT;
            is_stream.then(|| (stream.loaded.0.wrapping_add(len * spacing).cast_const(), spacing))
        });
        all.next().unwrap_or((std::ptr::null(), 0))
    }

    /// Runs the block that starts at index `first` of the split axis.
    #[inline]
    unsafe fn run_block(&mut self, first: usize) {
        let Blocks { level, split, spares, .. } = *self;
        let (selected, shape) = (self.launch.selected, &*self.shape);
        let (inputs, len) = (selected.inputs.len(), shape[0] * self.tail);
        let operands = inputs + selected.outputs.len();

        for (stream, pointer) in zip(&mut *self.streams, &mut *self.pointers) {
            let start = stream.moved(split, first as isize);
            let is_loaded = stream.loaded.0 == start && stream.loaded.1 >= shape[0];
            if !stream.is_staged {
                *pointer = start;
            } else if stream.is_input && !is_loaded {
                let region = Region { start, shape, strides: &stream.strides[split..] };
                // SAFETY: the block lies in the operand, and fits the buffer.
                unsafe { stream.conversion.load(level, &region, *pointer, spares) };
                stream.loaded = (start, shape[0]);
            }
        }

        // SAFETY: the mask's block is contiguous by now, and no output overlaps it.
        let mask = self
            .pointers
            .get(operands)
            .map(|&mask| unsafe { std::slice::from_raw_parts(mask, len) });
        let mask =
            mask.filter(|mask| mask.iter().fold(u8::MAX, |least, &byte| least.min(byte)) == 0);
        if let Some(mask) = mask {
            if mask.iter().fold(0, |any, byte| any | byte) == 0 {
                return;
            }
            // A mask often guards against inputs on which a body is slow, or never ends. So the
            // kernel sees a wanted element in place of each unwanted one.
            if selected.code.profile().defers {
                let wanted = mask.iter().position(|&byte| byte != 0).unwrap_or(0);
                for (stream, &buffer) in zip(&mut self.streams[..inputs], &*self.pointers) {
                    // SAFETY: in this case every input is staged.
                    unsafe {
                        strided::fill_unmasked(level, stream.held_size, buffer, mask, wanted)
                    };
                    stream.loaded.1 = 0;
                }
            }
        }

        // SAFETY: each pointer is a contiguous block of the held type. An input that is an output
        // has a buffer between them, unless the kernel is the one for that case.
        unsafe { self.compute(len) };

        for (stream, &buffer) in zip(&self.streams[inputs..operands], &self.pointers[inputs..]) {
            if stream.is_staged {
                let start = stream.moved(split, first as isize);
                let region = Region { start, shape, strides: &stream.strides[split..] };
                // SAFETY: the block lies in the output, and the kernel has filled the buffer.
                unsafe { stream.conversion.store(level, buffer, &region, mask, spares) };
            }
        }
    }
}
