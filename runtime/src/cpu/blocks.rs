//! Running a launch on one thread, a block at a time.
//!
//! The kernel uses an operand where it lies if a block of it is contiguous and of the held type. Any
//! other is *staged*: loaded into, or stored from, a buffer that stays in the L1 cache.

use std::iter::zip;
use std::mem::MaybeUninit;

use ufunc_kernel::table::{Kernel, Level, MAX_OPERANDS, RawParam};

use super::allocation::ALIGNMENT;
use super::convert::{Conversion, Spares};
use super::kernel::{RawParams, first_element, lower_params};
use super::strided::{self, Region};
use crate::DType;
use crate::launch::{Launch, PerOperand, Source};
use crate::layout::{Dims, is_dense};

/// What the buffers aim to take together: half of a small L1 cache.
const BUFFER_BUDGET: usize = 16 << 10;
/// The most that one buffer takes. Longer blocks gain nothing, and a number must be copied to fill one.
const LARGEST_BUFFER: usize = 4 << 10;
/// Rows of this many bytes repay a kernel call each; shorter ones are gathered several to a block.
const LONG_ROW: usize = 1 << 10;

/// Room for the shortest block of the most and widest operands, two spares and a mask.
#[repr(C, align(64))]
struct Scratch([u8; (MAX_OPERANDS + 3) * ALIGNMENT * DType::C128.size()]);

/// # Safety
///
/// As for [`super::execute`], and the processor supports `level`.
#[inline]
pub(super) unsafe fn run(level: Level, launch: &Launch<'_>) {
    let mut params = RawParams::new();
    lower_params(launch.selected, &launch.params, &mut params);
    let mut pointers = PerOperand::new();
    launch.operands.iter().for_each(|access| pointers.push(first_element(access)));
    // SAFETY: the caller's promises, which are the kernel's if no operand needs staging.
    unsafe {
        if needs_no_staging(launch) {
            (launch.selected.code.kernel)(
                level,
                pointers.as_ptr(),
                params.as_ptr(),
                launch.shape[0],
            );
        } else {
            run_staged(level, launch, &mut pointers, &params);
        }
    }
}

/// A quick test for the commonest launch. `run_staged` would do the same with it, only later.
#[inline]
fn needs_no_staging(launch: &Launch<'_>) -> bool {
    let dtypes = launch.selected.inputs.iter().chain(launch.selected.outputs);
    launch.mask().is_none()
        && zip(&launch.operands, dtypes).all(|(access, &dtype)| {
            let is_held = access.dtype == dtype && dtype.held() == dtype;
            is_held && access.strides[..] == [1] && access.alias.is_none()
        })
}

#[inline(never)]
unsafe fn run_staged(
    level: Level,
    launch: &Launch<'_>,
    pointers: &mut [*mut u8],
    params: &[RawParam],
) {
    let mut streams = PerOperand::new();
    let dtypes = launch.selected.inputs.iter().chain(launch.selected.outputs).chain([&DType::Bool]);
    for (position, (access, &dtype)) in zip(&launch.operands, dtypes).enumerate() {
        streams.push(Stream {
            row: pointers[position],
            strides: &access.strides,
            size: access.dtype.size(),
            held_size: dtype.held().size(),
            conversion: match access.source {
                Source::Value(_) => Conversion::input(access.dtype, access.dtype),
                _ if position < launch.selected.inputs.len() => {
                    Conversion::input(access.dtype, dtype)
                }
                _ => Conversion::output(dtype, access.dtype),
            },
            is_staged: false,
            loaded: (std::ptr::null_mut(), 0),
        });
    }

    // Which axes a block spans decides what is staged, which decides how long a block can be. So the
    // axes are chosen as if everything were staged.
    let spare_size = streams.iter().map(|stream| stream.conversion.spare_size()).max().unwrap_or(0);
    let widest = streams.iter().map(|stream| stream.held_size).max().unwrap_or(1);
    let block_len = |sizes: usize| {
        let len =
            (BUFFER_BUDGET / sizes.max(1).next_power_of_two()).min(LARGEST_BUFFER / widest.min(4));
        len.max(ALIGNMENT)
    };
    let all_sizes = streams.iter().map(|stream| stream.held_size).sum::<usize>() + 2 * spare_size;
    let (split, tail) = block_axes(&launch.shape, block_len(all_sizes), widest);
    let kernel = choose_staging(launch, &mut streams, split);
    let staged = streams.iter().filter(|stream| stream.is_staged).map(|stream| stream.held_size);
    let staged_sizes = staged.sum::<usize>() + 2 * spare_size;
    let len = block_len(staged_sizes);

    let mut scratch = MaybeUninit::<Scratch>::uninit();
    let mut free = scratch.as_mut_ptr().cast::<u8>();
    let mut buffer = |size: usize| {
        let next = free.wrapping_add(size * len);
        std::mem::replace(&mut free, next)
    };
    for (stream, pointer) in zip(&streams, &mut *pointers).filter(|(stream, _)| stream.is_staged) {
        *pointer = buffer(stream.held_size);
    }
    let mut blocks = Blocks {
        level,
        kernel,
        launch,
        params,
        streams: &mut streams,
        pointers,
        spares: [buffer(spare_size), buffer(spare_size)],
        split,
        tail,
        rows: if staged_sizes == 0 {
            usize::MAX
        } else if tail == 1 {
            len
        } else {
            len / tail
        },
        shape: &mut Dims::from_slice(&launch.shape[split..]),
    };
    // SAFETY: the caller's promises. The buffers take `staged_sizes * len` bytes, which is at most
    // the budget or the shortest block, and each starts at a multiple of `ALIGNMENT`.
    unsafe { blocks.walk(0) }
}

/// A block is part of one axis and the whole of those inside it. This returns that axis, and the
/// number of elements at each of its indices.
fn block_axes(shape: &[usize], block_len: usize, element_size: usize) -> (usize, usize) {
    let (mut split, mut tail) = (shape.len() - 1, 1);
    while split > 0
        && tail * shape[split] <= block_len / 2
        && tail * shape[split] * element_size < LONG_ROW
    {
        tail *= shape[split];
        split -= 1;
    }
    (split, tail)
}

/// Marks the streams that need a buffer, and returns the kernel that suits the rest.
fn choose_staging(launch: &Launch<'_>, streams: &mut [Stream<'_>], split: usize) -> Kernel {
    let (code, inputs) = (launch.selected.code, launch.selected.inputs.len());
    let outputs = inputs..inputs + launch.selected.outputs.len();
    for (position, stream) in streams.iter_mut().enumerate() {
        let axes =
            zip(launch.shape[split..].iter().copied(), stream.strides[split..].iter().copied());
        let serves_mask = outputs.contains(&position) || position < inputs && code.profile.defers;
        stream.is_staged = !stream.conversion.is_identity()
            || !is_dense(axes.rev())
            || serves_mask && launch.mask().is_some();
    }
    let mut kernel = code.kernel;
    for (position, input) in launch.inputs().iter().enumerate() {
        if input.alias.is_some_and(|output| !streams[inputs + output].is_staged) {
            match code.in_place {
                Some(in_place) if position == 0 && !streams[0].is_staged => kernel = in_place,
                _ => streams[position].is_staged = true,
            }
        }
    }
    kernel
}

/// One operand on its way through the blocks.
struct Stream<'a> {
    /// Its element at the present index of the axes outside a block.
    row: *mut u8,
    strides: &'a [isize],
    size: usize,
    held_size: usize,
    conversion: Conversion,
    is_staged: bool,
    /// Where the buffer was loaded from, and how many rows. Numbers and broadcast rows load once.
    loaded: (*mut u8, usize),
}

impl Stream<'_> {
    #[inline]
    fn moved(&self, axis: usize, steps: isize) -> *mut u8 {
        self.row.wrapping_offset(steps.wrapping_mul(self.strides[axis] * self.size as isize))
    }
}

struct Blocks<'a, 'b, 'l> {
    level: Level,
    kernel: Kernel,
    launch: &'a Launch<'l>,
    params: &'a [RawParam],
    streams: &'a mut [Stream<'b>],
    /// What the kernel gets: a staged stream's buffer, or another's present block.
    pointers: &'a mut [*mut u8],
    spares: Spares,
    /// A block is up to `rows` indices of axis `split`, with `tail` elements at each.
    split: usize,
    tail: usize,
    rows: usize,
    /// The shape of the present block.
    shape: &'a mut [usize],
}

impl Blocks<'_, '_, '_> {
    /// Runs all blocks at the present index of the axes before `axis`.
    unsafe fn walk(&mut self, axis: usize) {
        let len = self.launch.shape[axis];
        // SAFETY: the indices stay inside the launch's shape.
        unsafe {
            if axis == self.split {
                let mut first = 0;
                while first < len {
                    self.shape[0] = self.rows.min(len - first);
                    self.run_block(first);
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

    /// Runs the block that starts at index `first` of the split axis.
    #[inline]
    unsafe fn run_block(&mut self, first: usize) {
        let Blocks { level, split, spares, .. } = *self;
        let (selected, shape) = (self.launch.selected, &*self.shape);
        let (inputs, len) = (selected.inputs.len(), shape[0] * self.tail);
        let operands = inputs + selected.outputs.len();

        for (position, (stream, pointer)) in
            zip(&mut *self.streams, &mut *self.pointers).enumerate()
        {
            let start = stream.moved(split, first as isize);
            let is_loaded = stream.loaded.0 == start && stream.loaded.1 >= shape[0];
            if !stream.is_staged {
                *pointer = start;
            } else if !is_loaded && !(inputs..operands).contains(&position) {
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
            if selected.code.profile.defers {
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
        unsafe { (self.kernel)(level, self.pointers.as_ptr(), self.params.as_ptr(), len) };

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
