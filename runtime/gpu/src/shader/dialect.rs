//! What a device's shaders can use and rely on.

use ufunc_plan::function::Emulation;

/// A device's features and the findings of its probe. They choose among the prelude's definitions.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    /// Whether shaders reach the driver as SPIR-V that forbids fusing and folding. Otherwise they
    /// are plain WGSL with a barrier after each operation.
    pub precise: bool,
    /// Whether that SPIR-V also asks the driver to keep `f32` subnormals.
    pub asks_for_subnormals: bool,
    /// Whether shaders run on the CPU's own instructions.
    pub software: bool,
    /// Whether they go through HLSL, and so perhaps through FXC, which is as slow as a software driver.
    pub hlsl: bool,
    /// Whether emulated arithmetic runs in loops, since as straight code it would take minutes to compile.
    pub rolls: bool,
    /// Whether the device itself has these types.
    pub has_f64: bool,
    pub has_int64: bool,
    /// How many bytes of arguments can be passed as immediates.
    pub immediate_size: u32,
    /// The number of invocations in each workgroup, a power of two.
    pub workgroup_size: u32,
    /// How many consecutive invocations are sure to be one subgroup, or 0.
    pub subgroup_size: u32,
    pub f32: Arithmetic,
    pub f64: Arithmetic,
    /// Whether `pack2x16float` and `unpack2x16float` convert as IEEE 754 does.
    pub packs_f16: bool,
}

/// How a driver treats one floating-point type.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Arithmetic {
    /// Whether it flushes subnormals to zero.
    pub flushes: bool,
    /// Whether `fma` does, which it can where sums and products do not.
    pub fma_flushes: bool,
    /// Whether `fma` rounds once.
    pub fuses: bool,
    /// Whether `/` rounds correctly, at least far from the ends of the range.
    pub divides: bool,
    /// The same for `sqrt`.
    pub roots: bool,
    /// Whether `floor`, `ceil`, `trunc` and `round` are right, but for the sign of a zero. On
    /// Mesa 22 without AVX-512, those of `f64` are not.
    pub rounds: bool,
}

impl Dialect {
    /// Plain WGSL that expects no more than a typical GPU gives.
    pub const PORTABLE: Dialect = Dialect {
        precise: false,
        asks_for_subnormals: false,
        software: false,
        hlsl: false,
        rolls: false,
        has_f64: false,
        has_int64: false,
        immediate_size: 0,
        workgroup_size: 256,
        subgroup_size: 0,
        f32: Arithmetic {
            flushes: true,
            fma_flushes: true,
            fuses: true,
            divides: false,
            roots: false,
            rounds: true,
        },
        f64: Arithmetic {
            flushes: false,
            fma_flushes: false,
            fuses: true,
            divides: true,
            roots: true,
            rounds: true,
        },
        packs_f16: false,
    };

    #[inline]
    pub fn emulation(&self) -> Emulation {
        Emulation { f64: !self.has_f64, int64: !self.has_int64 }
    }

    pub fn compiles_slowly(&self) -> bool {
        self.software || self.hlsl
    }

    /// How many copies of code that costs `cost` one shader may have: a power of two.
    pub fn copies(&self, cost: u32) -> usize {
        let budget = match self.compiles_slowly() {
            // SwiftShader takes minutes over some copies of a sum and its casts, which cost nothing here.
            true if self.software && self.rolls => 1,
            true => 16,
            false => 2048,
        };
        1 << (budget / cost.max(1)).max(1).ilog2()
    }

    /// The value of a flag in one of the prelude's `@if` conditions.
    pub(super) fn flag(&self, name: &str) -> bool {
        let (property, float) = name.rsplit_once('_').unwrap_or((name, ""));
        let arithmetic = if float == "f64" { self.f64 } else { self.f32 };
        match property {
            "precise" => self.precise,
            "software" => self.software,
            "hlsl" => self.hlsl,
            "f64" => self.has_f64,
            "int64" => self.has_int64,
            "packs" => self.packs_f16,
            "flushes" => arithmetic.flushes,
            "fma_flushes" => arithmetic.fma_flushes,
            "fuses" => arithmetic.fuses,
            "divides" => arithmetic.divides,
            "roots" => arithmetic.roots,
            "rounds" => arithmetic.rounds,
            _ => unreachable!("the prelude tests an unknown flag, `{name}`"),
        }
    }
}
