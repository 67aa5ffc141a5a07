//! The static tables that `ufunc!` emits and the runtime reads.
//!
//! Kernels compute in *held* types ([`DType::held`]): they never see `f16` or `bf16`. Drivers widen
//! those to `f32` on load and round them on store.

use crate::DType;

/// The most inputs and outputs, together, that one ufunc may have.
pub const MAX_OPERANDS: usize = 32;

/// Everything that is known about one ufunc.
#[derive(Debug)]
pub struct Definition {
    /// The function's name.
    pub name: &'static str,
    /// Its doc comment.
    pub docs: &'static str,
    /// The names of its inputs; there is at least one.
    pub inputs: &'static [&'static str],
    /// The number of its outputs; there is at least one.
    pub outputs: usize,
    /// Its `#[param]` arguments, in the order written.
    pub params: &'static [Param],
    /// Its loops, in search order.
    pub loops: &'static [Loop],
    /// Its `#[reject]` and `#[route]` rules, in the order written. They come before loop search.
    pub rules: &'static [Rule],
    /// Whether reductions may reorder operands.
    pub reorderable: bool,
    /// Whether reductions accumulate bools and small integers in 64 bits.
    pub widen: bool,
}

/// A `#[param]` argument.
#[derive(Debug)]
pub struct Param {
    /// The argument's name.
    pub name: &'static str,
    /// Whether it is a lookup table (`&[T]`) rather than one value.
    pub is_table: bool,
}

/// An exception to loop search.
#[derive(Debug)]
pub struct Rule {
    /// For each input, the dtypes to which the rule applies.
    pub inputs: &'static [&'static [DType]],
    /// The index of the loop to use, or `None` to refuse the inputs.
    pub target: Option<usize>,
}

/// A number known at compile time, already rounded to its held type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Constant {
    /// A value of `bool`.
    Bool(bool),
    /// A value of an integer dtype.
    Int(i128),
    /// A value of a real floating dtype.
    Float(f64),
    /// The real and imaginary parts of a value of a complex dtype.
    Complex(f64, f64),
}

/// One combination of dtypes, with its code for both kinds of device.
#[derive(Debug)]
pub struct Loop {
    /// The dtype of each input.
    pub inputs: &'static [DType],
    /// The dtype of each output.
    pub outputs: &'static [DType],
    /// For each parameter, its dtype (a table's element dtype) and its default.
    pub params: &'static [(DType, Option<Constant>)],
    /// The identity of reductions, in the first output's dtype.
    pub identity: Option<Constant>,
    /// The code, which loops with equal held types may share.
    pub code: &'static Code,
}

/// The compiled forms of a loop's scalar function.
#[derive(Debug)]
pub struct Code {
    /// The contiguous CPU kernel.
    pub kernel: Kernel,
    /// A variant, for cheap binary loops only, whose output overwrites its first input. It takes
    /// the same three pointers as `kernel`; the first and the last are equal.
    pub in_place: Option<Kernel>,
    /// For cheap reorderable loops only, `total = f(total, f(f(a, b), f(c, d)))`. It takes those
    /// four, then the totals, which are initialised.
    pub gather_four: Option<Kernel>,
    /// The scalar function in WGSL. It takes the inputs, then the parameters.
    pub wgsl: &'static Fragment,
    /// What one element costs.
    pub profile: Profile,
}

/// Applies a scalar function to `len` contiguous elements.
///
/// The calling convention is C's, since a Python extension lends its kernels to a runtime that
/// another compiler may have built.
///
/// # Safety
///
/// 1. The processor supports `level`.
/// 2. `operands` points to one pointer per input, then one per output. Each is non-null, aligned for
///    its held type and valid for `len` elements of it. Outputs may be uninitialised. A `bool` input
///    may hold any byte.
/// 3. No output overlaps another operand or a table.
/// 4. `params` points to one [`RawParam`] of the right kind and held type per parameter.
pub type Kernel = unsafe extern "C-unwind" fn(
    level: Level,
    operands: *const *mut u8,
    params: *const RawParam,
    len: usize,
);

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

/// Facts about a scalar function, its callees included.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    /// The number of primitive operations on the vectorised path; a loop counts as many.
    pub cost: u32,
    /// Whether the vectorised path can leave an element to the scalar one.
    pub defers: bool,
    /// Whether it uses `fma` or rounding, which baseline x86-64 cannot vectorise.
    pub needs_fma: bool,
}

impl Profile {
    /// This profile with one call of each of `callees` added.
    pub const fn calling(mut self, mut callees: &[Profile]) -> Profile {
        while let [callee, rest @ ..] = callees {
            self.cost = self.cost.saturating_add(callee.cost);
            self.defers |= callee.defers;
            self.needs_fma |= callee.needs_fma;
            callees = rest;
        }
        self
    }
}

/// One scalar function in WGSL, to be linked into a shader.
///
/// Fragments are statics, so an address identifies one. In `source`, `$0$` stands for the unique name
/// that the linker gives this fragment and `$1$`, `$2$`… for those of `callees`. Module-scope
/// declarations other than the function are named `$0$_suffix`.
///
/// Values are flattened to scalars. `bool` is `bool`; `i8` and `i16` are sign-extended `i32`; `u8` and
/// `u16` are zero-extended `u32`; a complex number is two floats; a lookup table is a `u32`, its
/// index among the parameters. A function with one result returns it; one with several returns the
/// struct `$0$_out`, with members `m0`, `m1`….
///
/// All floating-point work goes through primitives that the device's prelude defines, with IEEE 754
/// results. `F` is `f32` or `f64`; `I` is `i32`, `u32`, `i64` or `u64`.
///
/// | Primitive | Meaning |
/// |---|---|
/// | `add_F`, `sub_F`, `mul_F`, `div_F`, `fma_F`, `sqrt_F` | one correctly rounded operation |
/// | `floor_F`, `ceil_F`, `trunc_F`, `rint_F` | rounding to an integer; `rint` ties to even |
/// | `eq_F`, `lt_F`, `le_F` | ordered comparisons |
/// | `neg_F`, `abs_F` | changes of the sign bit alone |
/// | `add_ftz_f32`… (each of the above) | the same, but free to flush subnormal operands and results |
/// | `bits_F`, `from_bits_F` | reinterpretation as and from `u32` or `u64` |
/// | `opaque_F(bits)` | a constant that the driver must not reason about: 0, 1, NaN… |
/// | `opaque_count(count)` | the same for the count of a left shift |
/// | `F_from_I`, `f32_from_f64`, `f64_from_f32` | conversion, to nearest even |
/// | `I_from_F` | truncation that saturates, with 0 for NaN |
/// | `i64_from_i32` | sign extension |
/// | `add_i64`, `add_u64`, `sub_i64`, `sub_u64` | wrapping sums and differences |
/// | `div_I`, `rem_I` | as in Rust, but 0 for a zero divisor, and `MIN / -1` wraps |
/// | `loop_ended(by_itself: bool)` | called after each loop, with `false` if the driver cut it short |
/// | `table_len(table) -> u32` | a table's number of scalars (two per complex element) |
/// | `table_S(table, index: u32)` | one scalar, for `S` in `F` or `I`, or 0 if the table is empty. The index is in range otherwise. Small integers and `bool` are read as `i32` or `u32`. The driver defines these two. |
#[derive(Debug)]
pub struct Fragment {
    /// A readable name, in ASCII letters, digits and underscores. It is not unique.
    pub name: &'static str,
    /// The declarations.
    pub source: &'static str,
    /// The functions that it calls.
    pub callees: &'static [&'static Fragment],
    /// The primitives that `source` itself calls.
    pub primitives: &'static [&'static str],
    /// Whether `source` itself mentions `f64`.
    pub uses_f64: bool,
    /// Whether `source` itself mentions `i64` or `u64`.
    pub uses_int64: bool,
}
