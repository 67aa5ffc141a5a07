//! The types of single numbers.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    Bool,
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    Usize,
    F16,
    Bf16,
    F32,
    F64,
}

use Scalar::*;

impl Scalar {
    /// In the order of declaration.
    pub const ALL: [Scalar; 14] =
        [Bool, I8, U8, I16, U16, I32, U32, I64, U64, Usize, F16, Bf16, F32, F64];

    pub fn named(name: &str) -> Option<Scalar> {
        Scalar::ALL.into_iter().find(|scalar| scalar.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Bool => "bool",
            I8 => "i8",
            U8 => "u8",
            I16 => "i16",
            U16 => "u16",
            I32 => "i32",
            U32 => "u32",
            I64 => "i64",
            U64 => "u64",
            Usize => "usize",
            F16 => "f16",
            Bf16 => "bf16",
            F32 => "f32",
            F64 => "f64",
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Bool => 1,
            I8 | U8 => 8,
            I16 | U16 | F16 | Bf16 => 16,
            I32 | U32 | Usize | F32 => 32,
            I64 | U64 | F64 => 64,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, F16 | Bf16 | F32 | F64)
    }

    /// Whether this is a 16-bit float, which is computed in `f32`.
    pub fn is_narrow(self) -> bool {
        matches!(self, F16 | Bf16)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, U8 | U16 | U32 | U64 | Usize)
    }

    pub fn is_integer(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }

    /// The unsigned integer of the same width.
    pub fn unsigned(self) -> Scalar {
        match self.bits() {
            _ if self == Usize => Usize,
            ..=8 => U8,
            16 => U16,
            32 => U32,
            _ => U64,
        }
    }

    /// The signed integer of the same width.
    pub fn signed(self) -> Scalar {
        match self.bits() {
            ..=8 => I8,
            16 => I16,
            32 => I32,
            _ => I64,
        }
    }

    /// The type that generated code holds such a value in.
    pub fn held(self) -> Scalar {
        match self {
            F16 | Bf16 => F32,
            Usize => U32,
            other => other,
        }
    }

    /// The least and greatest value of an integer or `bool`.
    pub fn range(self) -> (i128, i128) {
        let count = 1_i128 << self.bits();
        if self.is_signed() { (-count / 2, count / 2 - 1) } else { (0, count - 1) }
    }

    /// A float's significant bits, and `MAX_EXP` as `std` defines it.
    pub fn format(self) -> (i32, i32) {
        match self {
            F16 => (11, 16),
            Bf16 => (8, 128),
            F32 => (24, 128),
            _ => (53, 1024),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
