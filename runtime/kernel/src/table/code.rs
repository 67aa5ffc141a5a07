//! A loop's kernels, together with the types that they take.

use super::{Context, Fragment, Kernel, Status};
use crate::DType;

/// The compiled forms of a loop's scalar function.
///
/// It knows the types of its kernels, and safe code cannot change either. So
/// [`Definition::check`](super::Definition::check) can tell whether a loop has the right code.
#[derive(Debug)]
pub struct Code(pub(crate) RawCode);

// SAFETY: by the conditions of `from_raw`, any thread may use `data`. The rest is plain data.
unsafe impl Send for Code {}
// SAFETY: as above.
unsafe impl Sync for Code {}

/// The parts of a [`Code`], whose methods describe them.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct RawCode {
    pub kernel: Kernel,
    pub in_place: Option<Kernel>,
    pub pairwise_eight: Option<Kernel>,
    pub column_totals: Option<Kernel>,
    pub scan: Option<Kernel>,
    pub scatter: Option<Kernel>,
    pub data: *const (),
    pub fragment: &'static Fragment,
    pub profile: Profile,
    pub inputs: HeldTypes,
    pub outputs: HeldTypes,
    pub params: HeldTypes,
}

/// A linked list, which unlike a slice can be derived from a generic type.
pub type HeldTypes = Option<&'static HeldType>;

/// The type of one of a kernel's operands or parameters.
#[derive(Debug)]
pub struct HeldType {
    /// The type of the value, or of a table's elements. A table of `bool` is read as one of `u8`.
    pub dtype: DType,
    /// The number of elements in its core, which is 1 for a number or a table.
    pub len: usize,
    /// Whether it is a lookup table.
    pub is_table: bool,
    /// The types that follow it.
    pub rest: HeldTypes,
}

impl HeldType {
    /// The bytes in an element of an operand of this type.
    pub(crate) const fn size(&self) -> usize {
        self.dtype.size() * self.len
    }
}

impl Code {
    /// That of a [`Reduction`](super::Reduction)'s own loops, which only its stages compute. It
    /// touches no operand, and fails.
    pub const fn absent(fragment: &'static Fragment) -> Code {
        extern "C-unwind" fn fail(_: &Context, _: *const *mut u8, _: usize) -> Status {
            Status(u32::MAX)
        }
        Code(RawCode {
            kernel: fail,
            in_place: None,
            pairwise_eight: None,
            column_totals: None,
            scan: None,
            scatter: None,
            data: std::ptr::null(),
            fragment,
            profile: Profile { cost: 0, defers: false, needs_fma: false },
            inputs: None,
            outputs: None,
            params: None,
        })
    }

    /// Code that `ufunc!` did not make for this copy of the crate.
    ///
    /// # Safety
    ///
    /// Each kernel is sound under the conditions of [`Kernel`] for the types in `raw`, and writes
    /// every output. It may be called with `raw.data` from any thread, while the result lives.
    pub const unsafe fn from_raw(raw: RawCode) -> Code {
        Code(raw)
    }

    /// The contiguous CPU kernel.
    pub const fn kernel(&self) -> Kernel {
        self.0.kernel
    }

    /// A variant, for cheap binary loops only, whose output overwrites its first input. It takes
    /// the same three pointers as `kernel`; the first and the last are equal.
    pub const fn in_place(&self) -> Option<Kernel> {
        self.0.in_place
    }

    /// For cheap reorderable loops only, `f(f(f(a, b), f(c, d)), f(f(e, g), f(h, i)))`. It takes those
    /// eight inputs, then the output. For a reduction's `combine`, each is all the numbers of a state.
    pub const fn pairwise_eight(&self) -> Option<Kernel> {
        self.0.pairwise_eight
    }

    /// For cheap reorderable loops only, the totals of the columns of up to [`MAX_ROWS`] rows of
    /// [`ROW_LEN`], each combined pairwise. The last row may be short. It takes the elements, the
    /// totals, and the number of elements as an address. `len` is the length of the first row, or 1
    /// to have the columns' totals combined pairwise too.
    pub const fn column_totals(&self) -> Option<Kernel> {
        self.0.column_totals
    }

    /// For cheap binary loops only, a left fold that writes each running total. It takes the one total
    /// to go on from, the elements, and the totals. They may overlap.
    pub const fn scan(&self) -> Option<Kernel> {
        self.0.scan
    }

    /// For cheap binary loops only, `totals[index] = f(totals[index], element)` for one element after
    /// another. It takes a `usize` index for each, the elements, and totals that hold every index. They
    /// may overlap.
    pub const fn scatter(&self) -> Option<Kernel> {
        self.0.scatter
    }

    /// What its kernels take as [`Context::data`](super::Context::data): null, if `ufunc!` made them.
    pub const fn data(&self) -> *const () {
        self.0.data
    }

    /// The scalar function as WGSL and IR. It takes the inputs, then the parameters.
    pub const fn fragment(&self) -> &'static Fragment {
        self.0.fragment
    }

    /// What one element costs.
    pub const fn profile(&self) -> Profile {
        self.0.profile
    }
}

/// The elements in a row of a reduction's block.
pub const ROW_LEN: usize = 64;

/// The rows in a reduction's block.
pub const MAX_ROWS: usize = 256;

/// Facts about a scalar function, its callees included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Profile {
    /// The number of primitive operations on the vectorised path; a loop counts as many more.
    pub cost: u32,
    /// Whether the vectorised path can leave an element to the scalar one. It is set for anything
    /// with loops or assertions, which must not see elements that are masked out.
    pub defers: bool,
    /// Whether it uses `fma` or rounding, which baseline x86-64 cannot vectorise.
    pub needs_fma: bool,
}

impl Profile {
    /// Whether a function of this cost is vectorised. Beyond it, inlining all callees would take LLVM
    /// minutes.
    pub const fn is_small_enough(self) -> bool {
        self.cost <= 10_000
    }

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
