//! One scalar function, as WGSL and as IR.

/// One scalar function in WGSL, to be linked into a shader.
///
/// In `source`, `$0$` stands for the unique name that the linker gives this fragment and `$1$`, `$2$`…
/// for those of `callees`. Module-scope declarations other than the function are named `$0$_suffix`.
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
/// | `high_product` | the high word of the product of two `u32` |
/// | `div_I`, `rem_I` | as in Rust, but 0 for a zero divisor, and `MIN / -1` wraps |
/// | `loop_ended(by_itself: bool)` | called after each loop, with `false` if the driver cut it short |
/// | `constant_word(index) -> u32` | a word of the buffer that holds the linker's constants |
/// | `assertion_failed(code: u32)` | reports one of `assertions`; the thread goes on, to results that mean nothing |
/// | `has_failed() -> bool` | whether this thread has called that; each trip of a loop asks, and breaks if so |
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
    /// The words of its long constant arrays. The linker gathers those of a shader for one buffer, and
    /// declares `$0$_constants`, the index at which these start.
    pub constants: &'static [u32],
    /// Whether `source` itself mentions `f64`.
    pub uses_f64: bool,
    /// Whether `source` itself mentions `i64` or `u64`.
    pub uses_int64: bool,
    /// The function, for [`ufunc_ir::decode`]. Its calls index `callees`.
    pub ir: &'static [u8],
    /// A hash of `ir` and of the callees' ids. No name or address enters it, so equal functions have
    /// equal ids wherever they are defined.
    pub id: u128,
    /// The code and the text of each of its own assertions.
    pub assertions: &'static [(u32, &'static str)],
}

impl Fragment {
    /// The id of the function whose IR has this [`ufunc_ir::digest`] and which calls `callees`.
    pub const fn id_calling(digest: u128, mut callees: &[&Fragment]) -> u128 {
        // The inputs are hashes already. Each step is one to one, and the steps do not commute.
        const ODD: u128 = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c835;
        let mut id = digest;
        while let [callee, rest @ ..] = callees {
            id = (id.rotate_left(61) ^ callee.id).wrapping_mul(ODD);
            callees = rest;
        }
        id
    }
}
