//! Running a launch on one thread, a block at a time.
//!
//! The kernel uses an operand where it lies if a block of it is contiguous and of the held type. Any
//! other is *staged*: loaded into, or stored from, a buffer that stays in the L1 cache.

mod walk;

use std::iter::zip;
use std::mem::MaybeUninit;

use ufunc_kernel::table::{Kernel, Level, MAX_OPERANDS};

use self::walk::{Blocks, Stream};
use super::allocation::ALIGNMENT;
use super::bypass;
use super::kernel::{RawParams, first_element, lower_params};
use crate::DType;
use crate::launch::{Launch, OnStack};
use crate::layout::{Dims, is_dense};

/// What the buffers aim to take together: half of a small L1 cache.
const BUFFER_BUDGET: usize = 16 << 10;
/// Longer buffers gain nothing, and a number must be copied to fill one.
const USEFUL_BUFFER: usize = 4 << 10;
/// Rows of this many bytes repay a kernel call each; shorter ones are gathered several to a block.
const LONG_ROW: usize = 1 << 10;

/// Room for the shortest block of the most and widest operands, two spares and a mask.
#[repr(C, align(64))]
struct Scratch([u8; (MAX_OPERANDS + 3) * ALIGNMENT * DType::C128.size()]);

/// `bypasses` says whether [`bypass::suits`] the launch, or the one that it is part of.
///
/// # Safety
///
/// As for [`super::execute`], and the processor supports `level`.
pub(super) unsafe fn run(level: Level, launch: &Launch<'_>, bypasses: bool) {
    let (mut params, mut pointers) = (RawParams::new(), OnStack::new());
    lower_params(launch.selected, &launch.params, &mut params);
    let mut streams = OnStack::new();
    let (mut all_sizes, mut spare_size, mut widest) = (0, 0, 1);
    for (position, access) in launch.operands.iter().enumerate() {
        pointers.push(first_element(access));
        let stream = Stream::new(launch.selected, position, access, pointers[position]);
        all_sizes += stream.held_size;
        spare_size = spare_size.max(stream.conversion.spare_size());
        widest = widest.max(stream.held_size);
        streams.push(stream);
    }

    // Which axes a block spans decides what is staged, which decides how long a block can be. So the
    // axes are chosen as if everything were staged.
    let (split, tail) =
        block_axes(&launch.shape, block_len(all_sizes + 2 * spare_size, widest), widest);
    let kernel = choose_staging(launch, &mut streams, split);
    let (mut staged_sizes, mut is_steady) = (2 * spare_size, launch.mask().is_none());
    for stream in streams.iter().filter(|stream| stream.is_staged) {
        staged_sizes += stream.held_size;
        is_steady &= stream.is_input && stream.strides[split] == 0;
    }
    let len = block_len(staged_sizes, widest);

    let mut scratch = MaybeUninit::<Scratch>::uninit();
    let mut free = scratch.as_mut_ptr().cast::<u8>();
    let mut buffer = |size: usize| {
        let next = free.wrapping_add(size * len);
        std::mem::replace(&mut free, next)
    };
    for (stream, pointer) in zip(&streams, &mut *pointers).filter(|(stream, _)| stream.is_staged) {
        *pointer = buffer(stream.held_size);
    }
    let bypasses = bypasses && !streams[launch.inputs().len()].is_staged;
    let mut blocks = Blocks {
        bypasses,
        level,
        kernel,
        launch,
        params: &params,
        streams: &mut streams,
        pointers: &mut pointers,
        spares: [buffer(spare_size), buffer(spare_size)],
        split,
        tail,
        rows: if staged_sizes == 0 { usize::MAX } else { len / tail },
        is_steady,
        shape: &mut Dims::from_slice(&launch.shape[split..]),
    };
    // SAFETY: the caller's promises. The buffers take `staged_sizes * len` bytes, which is at most
    // the budget or the shortest block, and each starts at a multiple of `ALIGNMENT`.
    unsafe { blocks.walk(0) };
    if bypasses {
        bypass::finish();
    }
}

/// The elements in a block whose buffers take `sizes` bytes an element: a power of two.
#[inline]
fn block_len(sizes: usize, widest: usize) -> usize {
    let affordable = BUFFER_BUDGET >> sizes.next_power_of_two().ilog2();
    affordable.min(USEFUL_BUFFER >> widest.min(size_of::<f32>()).ilog2()).max(ALIGNMENT)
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
    let shape = &launch.shape[split..];
    for stream in &mut *streams {
        let axes = zip(shape.iter().copied(), stream.strides[split..].iter().copied());
        stream.is_staged = !stream.conversion.is_identity() || !is_dense(axes.rev());
    }
    // Results wait in a buffer for the mask to pick from. For inputs, see `run_block`.
    if let Some((_, masked)) = streams.split_last_mut().filter(|_| launch.mask().is_some()) {
        let first = if code.profile().defers { 0 } else { inputs };
        masked[first..].iter_mut().for_each(|stream| stream.is_staged = true);
    }
    let mut kernel = code.kernel();
    for (position, input) in launch.inputs().iter().enumerate() {
        if input.alias.is_some_and(|output| !streams[inputs + output].is_staged) {
            match code.in_place() {
                Some(in_place) if position == 0 && !streams[0].is_staged => kernel = in_place,
                _ => streams[position].is_staged = true,
            }
        }
    }
    kernel
}
