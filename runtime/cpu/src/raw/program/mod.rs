//! A list of kernel calls, run a strip of elements at a time so that what passes between them stays in
//! the L1 cache.
//!
//! A call's operand is a *port*, which is a block that the program is given, or a *register*, which is
//! scratch memory for one strip. Each call has its own list of pointers, and only those to ports change
//! from one strip to the next. Calls on values that are the same for every element run once.

mod build;
mod link;

use std::cell::Cell;

use ufunc_kernel::table::{Context, Kernel, Status};

pub use self::build::{Builder, Node, Nodes};
pub use self::link::Results;
use super::Block;
use super::allocation::ALIGNMENT;
use crate::Outcome;

struct Call {
    kernel: Cell<Kernel>,
    context: Context,
    operands: *const *mut u8,
}

struct Port {
    size: usize,
    /// For an input, the port of an output that may be the same block.
    alias: Option<usize>,
    /// The block of the present run, and the bytes from one of its rows to the next.
    start: Cell<*mut u8>,
    pitch: Cell<usize>,
}

/// A call that reads an input and writes its alias. It has a kernel for when they are apart, and one
/// for when they are the same block.
#[derive(Clone, Copy)]
struct Update {
    call: usize,
    ports: [usize; 2],
    kernels: [Kernel; 2],
}

pub struct Program<'s> {
    /// The inputs, then the outputs.
    ports: &'s [Port],
    inputs: usize,
    calls: &'s [Call],
    /// Each pointer that follows a port.
    uses: &'s [(&'s Cell<*mut u8>, &'s Port)],
    updates: &'s [Update],
    /// The calls that run once, and then the registers to fill with one element each.
    uniform_calls: &'s [Call],
    fills: &'s [[Block<'s>; 2]],
    is_started: Cell<bool>,
    /// The elements in a register.
    strip: usize,
    /// Whether its ports are likely to be in main memory, while its calls mostly work in the cache.
    pub prefetches: bool,
    /// For each result, the input that it is, if it was left without a port for that reason.
    pub forwards: &'s [Option<usize>],
}

impl Program<'_> {
    /// Whether it has nothing to do, so that running it can be skipped.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.uniform_calls.is_empty()
    }

    pub fn calls(&self) -> usize {
        self.calls.len()
    }

    #[inline]
    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// The size of an element at each port.
    pub fn sizes(&self) -> impl ExactSizeIterator<Item = usize> {
        self.ports.iter().map(|port| port.size)
    }

    /// Starts a run on `rows` rows of `len` elements. Rows run in order, so one may read the last.
    #[inline]
    pub fn on_rows(&self, rows: usize, len: usize) -> Invocation<'_> {
        Invocation { program: self, rows, len, bound: 0 }
    }

    /// Runs on the first `len` elements of a block for each port.
    #[inline]
    pub fn run(&self, len: usize, blocks: &[Block<'_>]) -> Outcome {
        let mut invocation = self.on_rows(1, len);
        blocks.iter().for_each(|&block| invocation.bind(block, 0));
        invocation.run()
    }

    /// Runs a strip, and between its calls asks for the ports' memory of the next. Otherwise memory
    /// would idle during all but the few calls that reach it.
    ///
    /// # Safety
    ///
    /// As for [`run_calls`].
    #[inline]
    unsafe fn run_prefetching(&self, row: usize, first: usize, len: usize) -> Outcome {
        for (index, call) in self.calls.iter().enumerate() {
            for port in self.ports {
                let lines = (len * port.size).div_ceil(ALIGNMENT);
                let later = row * port.pitch.get() + (first + len) * port.size;
                let mut line = index;
                while line < lines {
                    prefetch(port.start.get().wrapping_add(later + line * ALIGNMENT));
                    line += self.calls.len();
                }
            }
            // SAFETY: the caller's promise.
            unsafe { run_calls(std::slice::from_ref(call), len)? };
        }
        Ok(())
    }

    #[cold]
    fn start(&self) -> Outcome {
        // SAFETY: these calls have one element of scratch memory for each operand.
        unsafe { run_calls(self.uniform_calls, 1)? };
        self.fills.iter().for_each(|&[register, element]| register.fill(element));
        self.is_started.set(true);
        Ok(())
    }
}

/// A run whose blocks are being given.
pub struct Invocation<'p> {
    program: &'p Program<'p>,
    rows: usize,
    len: usize,
    bound: usize,
}

impl<'p> Invocation<'p> {
    /// Gives the next port `block`, whose rows start `pitch` elements apart.
    #[inline]
    pub fn bind(&mut self, block: Block<'p>, pitch: usize) {
        let (port, last) = (&self.program.ports[self.bound], self.rows - 1);
        assert!(block.size() == port.size && last * pitch + self.len <= block.len());
        port.start.set(block.start);
        port.pitch.set(pitch * port.size);
        if self.bound >= self.program.inputs {
            assert!(block.is_writable);
            // Two rows that keep their order at both ends keep it throughout.
            let precedes = |a: &Port, b: &Port| {
                let (end, start) = (a.start.get().addr() + self.len * a.size, b.start.get().addr());
                end <= start && end + last * a.pitch.get() <= start + last * b.pitch.get()
            };
            for other in &self.program.ports[..self.bound] {
                let is_alias =
                    || other.alias == Some(self.bound) && other.start == port.start && last == 0;
                assert!(precedes(other, port) || precedes(port, other) || is_alias());
            }
        }
        self.bound += 1;
    }

    pub fn run(self) -> Outcome {
        let Invocation { program, rows, len, bound } = self;
        assert!(bound == program.ports.len());
        if !program.is_started.get() {
            program.start()?;
        }
        for &Update { call, ports: [input, output], kernels } in program.updates {
            let is_same = program.ports[input].start == program.ports[output].start;
            program.calls[call].kernel.set(kernels[usize::from(is_same)]);
        }
        for row in 0..rows {
            let mut first = 0;
            while first < len {
                for (pointer, port) in program.uses {
                    pointer.set(
                        port.start.get().wrapping_add(row * port.pitch.get() + first * port.size),
                    );
                }
                let count = program.strip.min(len - first);
                // SAFETY: `bind` checked that the ports hold the strip and are apart, or are aliases,
                // which `link` allows for. It also keeps live registers apart.
                unsafe {
                    match program.prefetches {
                        true => program.run_prefetching(row, first, count)?,
                        false => run_calls(program.calls, count)?,
                    }
                };
                first += count;
            }
        }
        Ok(())
    }
}

/// # Safety
///
/// Each call meets the conditions of [`Kernel`] for `len` elements.
#[inline(always)]
unsafe fn run_calls(calls: &[Call], len: usize) -> Outcome {
    for call in calls {
        // SAFETY: the caller's promise.
        let status = unsafe { call.kernel.get()(&call.context, call.operands, len) };
        if status != Status::OK {
            return Err(status);
        }
    }
    Ok(())
}

#[inline(always)]
#[allow(unused_variables)]
fn prefetch(address: *const u8) {
    // SAFETY: it is only a hint, for any address, and every x86-64 processor has it.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}
