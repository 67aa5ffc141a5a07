//! Runs a program.
//!
//! Every `unsafe` block here rests on the same facts.
//!
//! 1. Each register points to `lanes.len` or more elements of its size, aligned for their type, and
//!    `lanes.width` is no more than that. No two overlap, unless both are inputs.
//! 2. `lower` gave each step registers of the sizes that it needs, and never an input or a constant to
//!    write. `registers` gave it none to write that it also reads, and lets no step read an output before
//!    it is written.
//! 3. All other registers are initialised, and any bits are a value of a held type.

use std::cell::RefCell;
use std::iter::zip;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr;
use std::slice::{from_raw_parts, from_raw_parts_mut};

use ufunc_kernel::table::{Context, MAX_OPERANDS, Status};

use super::Simd;
use crate::lanes::Lanes;
use crate::program::{Call, Column, Program, Step, Tag};

/// The frames that a thread keeps. Reductions and formulas call a kernel for very little at a time.
const KEPT_FRAMES: usize = 8;

thread_local! {
    /// The one that was used last comes last.
    #[expect(clippy::vec_box, reason = "a frame is large, and moves at each call")]
    static FRAMES: RefCell<Vec<Box<Frame>>> = const { RefCell::new(Vec::new()) };
}

/// The kernel whose data is a [`Program`].
pub unsafe extern "C-unwind" fn interpret(
    context: &Context,
    operands: *const *mut u8,
    len: usize,
) -> Status {
    // SAFETY: the data is a program that is never freed, with a port for each operand.
    let (program, operands) = unsafe {
        let program = &*context.data.cast::<Program>();
        (program, from_raw_parts(operands, program.ports.len()))
    };
    let simd = Simd(context.level);
    // A thread that is ending has no frames left.
    let kept = FRAMES.try_with(|frames| {
        let mut frames = frames.borrow_mut();
        let index = frames.iter().rposition(|frame| ptr::eq(frame.program, program))?;
        Some(frames.remove(index))
    });
    let mut frame = kept.ok().flatten().unwrap_or_else(|| Frame::new(program, simd));
    let outcome = frame.run(simd, operands, len);
    let _ = FRAMES.try_with(|frames| {
        let mut frames = frames.borrow_mut();
        if frames.len() == KEPT_FRAMES {
            frames.remove(0);
        }
        frames.push(frame);
    });
    outcome.err().unwrap_or(Status::OK)
}

/// Evaluates `$work` with `$T` as an integer of `$size` bytes, the size of a real number.
macro_rules! as_number {
    ($size:expr, $T:ident => $work:expr) => {
        as_one_of!($size, $T => $work, 1: u8, 2: u16, 4: u32, 8: u64)
    };
}

/// The same for any element. The type has no alignment, and may be uninitialised.
macro_rules! as_bytes {
    ($size:expr, $T:ident => $work:expr) => {
        as_one_of!($size, $T => $work, 1: Bytes<1>, 2: Bytes<2>, 4: Bytes<4>, 8: Bytes<8>, 16: Bytes<16>)
    };
}

macro_rules! as_one_of {
    ($size:expr, $T:ident => $work:expr, $($bytes:literal: $type:ty),+) => {
        match $size {
            $($bytes => {
                type $T = $type;
                $work
            })+
            _ => unreachable!("no element has that size"),
        }
    };
}

type Bytes<const N: usize> = MaybeUninit<[u8; N]>;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct CacheLine(#[expect(dead_code, reason = "it is reached through registers")] [u8; 64]);

/// One thread's memory for one program.
struct Frame {
    program: &'static Program,
    simd: Simd,
    _memory: Vec<CacheLine>,
    /// The address of each register, and the size of its elements.
    registers: Vec<(*mut u8, usize)>,
    lanes: Lanes,
    /// The lanes, counted from the start of this block, that are yet to be prefetched.
    ahead: Range<usize>,
    /// For the tags of the open loops, the number of lanes that wait under each.
    waiting: [usize; Tag::MAX as usize + 1],
}

impl Frame {
    #[cold]
    fn new(program: &'static Program, simd: Simd) -> Box<Frame> {
        let bytes: usize = program.registers.iter().map(|(size, _)| size * program.block).sum();
        let mut memory = vec![CacheLine([0; 64]); bytes.div_ceil(size_of::<CacheLine>())];
        let mut registers =
            Vec::from_iter(program.ports.iter().map(|&size| (ptr::null_mut(), size)));
        let mut next = memory.as_mut_ptr().cast::<u8>();
        for &(size, constant) in &program.registers {
            if let Some(bits) = constant {
                // SAFETY: the memory holds a block of each register.
                as_number!(size, T => unsafe { from_raw_parts_mut(next.cast(), program.block) }.fill(bits as T));
            }
            registers.push((next, size));
            next = next.wrapping_add(size * program.block);
        }
        let lanes = Lanes::new(simd, program.block);
        Box::new(Frame {
            program,
            simd,
            _memory: memory,
            registers,
            lanes,
            ahead: 0..0,
            waiting: [0; _],
        })
    }

    #[inline]
    fn run(&mut self, simd: Simd, operands: &[*mut u8], len: usize) -> Result<(), Status> {
        let (program, mut start) = (self.program, 0);
        self.simd = simd;
        while start < len {
            for ((port, size), operand) in zip(&mut self.registers, operands) {
                *port = operand.wrapping_add(start * *size);
            }
            self.lanes.reset(simd, program.block.min(len - start));
            self.ahead = program.block..(2 * program.block).min(len - start);
            self.steps(0..program.epilogue)?;
            // These steps pay no heed to which lanes are active.
            for step in &program.steps[program.epilogue..] {
                match *step {
                    Step::Call(ref call) => self.call(call)?,
                    Step::Store { to, from } => as_bytes!(self.registers[to].1, T => {
                        // SAFETY: facts 1 and 2. Outside loops the width is the whole block.
                        let (to, from) = unsafe { self.pair::<T>(to, from) };
                        self.lanes.restore(to, from);
                    }),
                    _ => {}
                }
            }
            start += program.block;
        }
        Ok(())
    }

    /// Runs a range of steps, until no lane is active.
    fn steps(&mut self, Range { start: mut index, end }: Range<usize>) -> Result<(), Status> {
        let steps = &self.program.steps[..end];
        while let Some(step) = steps.get(index) {
            index += 1;
            match *step {
                Step::Call(ref call) => self.call(call)?,
                Step::Move { to, from, blends, takes } => self.assign(to, from, blends, takes),
                Step::Guard { to, from } => as_number!(self.registers[to].1, T => {
                    // SAFETY: facts 1 to 3.
                    let (to, from) = unsafe { self.pair::<T>(to, from) };
                    self.lanes.guard(to, from);
                }),
                Step::If { condition, tag, middle, end } => {
                    self.branch(condition, tag, index..middle, middle..end)?;
                    index = end;
                }
                Step::Loop { tag, end, ref live, .. } => {
                    self.repeat(tag, index..end - 1, live)?;
                    index = end;
                }
                Step::Leave(tag) => {
                    let waiting = &mut self.waiting[usize::from(tag)];
                    *waiting = waiting.wrapping_add(self.lanes.active);
                    self.lanes.exchange(tag, 0, 0);
                }
                Step::Fail(status) => return Err(status),
                Step::Repeat | Step::Store { .. } | Step::Skip => {}
            }
            if self.lanes.active == 0 {
                break;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn call(&mut self, call: &Call) -> Result<(), Status> {
        if !self.ahead.is_empty() {
            self.prefetch();
        }
        let mut operands = [MaybeUninit::uninit(); MAX_OPERANDS];
        for (operand, &register) in zip(&mut operands, &call.operands) {
            operand.write(self.registers[register].0);
        }
        let context = Context { level: self.simd.0, params: call.params.as_ptr(), data: call.data };
        // SAFETY: facts 1 to 3. `lower` also gave the call the parameters of its kernel.
        match unsafe { (call.kernel)(&context, operands.as_ptr().cast(), self.lanes.width) } {
            Status::OK => Ok(()),
            status => Err(status),
        }
    }

    /// Asks for a part of the next block. Otherwise the calls that touch operands would wait for memory,
    /// and memory would be idle during the others.
    fn prefetch(&mut self) {
        let start = self.ahead.start;
        self.ahead.start = self.ahead.end.min(start + self.program.prefetched);
        #[cfg(target_arch = "x86_64")]
        for &(port, size) in &self.registers[..self.program.ports.len()] {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            for offset in (start * size..self.ahead.start * size).step_by(size_of::<CacheLine>()) {
                // SAFETY: every x86-64 processor has the instruction, which takes any address.
                unsafe { _mm_prefetch(port.wrapping_add(offset).cast(), _MM_HINT_T0) };
            }
        }
    }

    #[inline(always)]
    fn assign(&mut self, to: Column, from: Column, blends: bool, takes: bool) {
        let (source, size) = self.registers[from];
        if blends && self.lanes.active < self.lanes.len {
            as_number!(size, T => {
                // SAFETY: facts 1 to 3.
                let (to, from) = unsafe { self.pair::<T>(to, from) };
                self.lanes.blend(to, from);
            });
        } else if takes {
            self.registers.swap(to, from);
        } else {
            // SAFETY: facts 1 and 2.
            unsafe { source.copy_to_nonoverlapping(self.registers[to].0, size * self.lanes.width) }
        }
    }

    #[inline(always)]
    fn branch(
        &mut self,
        condition: Column,
        tag: Tag,
        then: Range<usize>,
        otherwise: Range<usize>,
    ) -> Result<(), Status> {
        // SAFETY: facts 1 to 3. The slice is not used once another step has run.
        let condition = unsafe { from_raw_parts(self.registers[condition].0, self.lanes.width) };
        let taken = self.lanes.count(condition);
        let mut waiting = self.lanes.active - taken;
        if taken == 0 || waiting == 0 {
            let arm = if taken == 0 { otherwise } else { then };
            return if arm.is_empty() { Ok(()) } else { self.steps(arm) };
        }
        self.lanes.keep(condition, taken, tag);
        self.steps(then)?;
        if !otherwise.is_empty() {
            let done = self.lanes.active;
            self.lanes.exchange(tag, tag, std::mem::replace(&mut waiting, done));
            self.steps(otherwise)?;
        }
        self.lanes.wake(tag, waiting);
        Ok(())
    }

    fn repeat(&mut self, tag: Tag, body: Range<usize>, live: &[Column]) -> Result<(), Status> {
        let (width, [broken, continuing]) = (self.lanes.width, [tag, tag + 1].map(usize::from));
        self.waiting[broken] = 0;
        while self.lanes.active > 0 {
            let before = self.lanes.width;
            if self.lanes.compact() {
                for &(start, size) in live.iter().map(|&register| &self.registers[register]) {
                    // SAFETY: fact 1. No port is live, since a function with loops copies its inputs.
                    as_bytes!(size, T => self.lanes.follow::<T>(unsafe { from_raw_parts_mut(start.cast(), before) }));
                }
            }
            self.waiting[continuing] = 0;
            self.steps(body.clone())?;
            self.lanes.wake(tag + 1, self.waiting[continuing]);
        }
        self.lanes.width = width;
        self.lanes.wake(tag, self.waiting[broken]);
        Ok(())
    }

    /// The lanes within the width of a register to write, and of one to read.
    ///
    /// # Safety
    ///
    /// They are different registers that hold `T`s, and nothing else uses them meanwhile.
    #[inline(always)]
    unsafe fn pair<'a, T>(&self, to: Column, from: Column) -> (&'a mut [T], &'a [T]) {
        let [to, from] = [to, from].map(|register| self.registers[register].0.cast::<T>());
        // SAFETY: the caller's promise, and fact 1.
        unsafe {
            (from_raw_parts_mut(to, self.lanes.width), from_raw_parts(from, self.lanes.width))
        }
    }
}
