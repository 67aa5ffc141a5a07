//! How a CPU kernel is called.

/// Applies a scalar function to `len` contiguous elements.
///
/// The calling convention is C's, since a Python extension lends its kernels to a runtime that
/// another compiler may have built.
///
/// # Safety
///
/// 1. The processor supports `context.level`.
/// 2. `operands` points to one pointer per input, then one per output. Each is non-null, aligned for
///    its held type and valid for `len` elements of it, or `len` row-major cores of them.
///    Outputs may be uninitialised. A `bool` input
///    may hold any byte.
/// 3. No output overlaps another operand or a table.
/// 4. `context.params` points to one [`RawParam`] of the right kind and held type per parameter, and
///    `context.data` is that of the kernel's [`Code`](super::Code).
pub type Kernel =
    unsafe extern "C-unwind" fn(context: &Context, operands: *const *mut u8, len: usize) -> Status;

/// What a kernel needs besides its operands.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Context {
    /// The instruction set that it may use.
    pub level: Level,
    /// Its parameters.
    pub params: *const RawParam,
    /// The [`Code::data`](super::Code::data) that goes with it.
    pub data: *const (),
}

/// How a kernel ended: [`Status::OK`], or the code of an assertion that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
#[must_use]
pub struct Status(pub u32);

impl Status {
    /// Every element was computed.
    pub const OK: Status = Status(0);
}

/// The instruction set that a kernel may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
pub enum Level {
    /// What the compilation target guarantees.
    Baseline,
    /// x86-64 with `avx2`, `fma`, `bmi1`, `bmi2` and `lzcnt`.
    Avx2,
    /// The above with `avx512f`, `avx512bw`, `avx512cd`, `avx512dq` and `avx512vl`.
    Avx512,
}

/// A parameter as a CPU kernel receives it.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub union RawParam {
    /// One value of the held type, in the leading bytes.
    pub value: [u8; 16],
    /// A non-null, aligned, contiguous table of the held type, and its number of elements, which
    /// is below 2^31.
    pub table: (*const u8, usize),
}
