//! Which dtypes convert to which.

use std::fmt;
use std::str::FromStr;

use crate::{DType, Error};

/// How far a call may go in converting its operands. It prints and parses as NumPy's name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Casting {
    /// No conversion at all.
    No,
    /// The same as `No`, since arrays always have native byte order.
    Equiv,
    /// Only conversions that NumPy deems to keep values, such as `i16` to `f32`.
    Safe,
    /// Also those within a kind or to a higher one, such as `f64` to `f32`.
    #[default]
    SameKind,
    /// Any conversion.
    Unsafe,
}

impl Casting {
    const NAMES: [(Casting, &str); 5] = [
        (Casting::No, "no"),
        (Casting::Equiv, "equiv"),
        (Casting::Safe, "safe"),
        (Casting::SameKind, "same_kind"),
        (Casting::Unsafe, "unsafe"),
    ];

    /// Whether this rule lets `from` be converted to `to`: NumPy's `can_cast`.
    #[inline]
    pub fn allows(self, from: DType, to: DType) -> bool {
        from == to
            || match self {
                Casting::No | Casting::Equiv => false,
                Casting::Safe => SAFE_TARGETS[from as usize] >> to as usize & 1 == 1,
                Casting::SameKind => {
                    Kind::of(from) <= Kind::of(to) && !(is_signed(from) && is_unsigned(to))
                }
                Casting::Unsafe => true,
            }
    }
}

impl fmt::Display for Casting {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(Casting::NAMES[*self as usize].1)
    }
}

impl FromStr for Casting {
    type Err = Error;

    fn from_str(text: &str) -> Result<Casting, Error> {
        let named = Casting::NAMES.iter().find(|(_, name)| *name == text);
        named.map(|(casting, _)| *casting).ok_or_else(|| {
            let names = Casting::NAMES.map(|(_, name)| name).join(", ");
            Error::Parse(format!("casting must be one of {names}, not {text:?}"))
        })
    }
}

/// The classes of numbers, each of which can express those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Bool,
    Int,
    Float,
    Complex,
}

impl Kind {
    pub const fn of(dtype: DType) -> Kind {
        match dtype {
            DType::Bool => Kind::Bool,
            DType::F16 | DType::BF16 | DType::F32 | DType::F64 => Kind::Float,
            DType::C64 | DType::C128 => Kind::Complex,
            _ => Kind::Int,
        }
    }

    /// The dtype that a number of this kind has when nothing else decides.
    pub const fn default_dtype(self) -> DType {
        match self {
            Kind::Bool => DType::Bool,
            Kind::Int => DType::I64,
            Kind::Float => DType::F64,
            Kind::Complex => DType::C128,
        }
    }
}

pub const fn is_signed(dtype: DType) -> bool {
    matches!(dtype, DType::I8 | DType::I16 | DType::I32 | DType::I64)
}

pub const fn is_unsigned(dtype: DType) -> bool {
    matches!(dtype, DType::U8 | DType::U16 | DType::U32 | DType::U64)
}

/// The size of one real component, which is also the alignment that we require.
pub const fn component_size(dtype: DType) -> usize {
    match Kind::of(dtype) {
        Kind::Complex => dtype.size() / 2,
        _ => dtype.size(),
    }
}

/// The smallest dtype to which all of `dtypes` cast safely: NumPy's `result_type`.
pub fn common_dtype(dtypes: impl IntoIterator<Item = DType>) -> DType {
    let targets = dtypes.into_iter().fold(u16::MAX, |all, from| all & SAFE_TARGETS[from as usize]);
    // Everything casts safely to `C128`, so a bit is left.
    DType::ALL[targets.trailing_zeros() as usize]
}

const fn is_safe(from: DType, to: DType) -> bool {
    let (source, target) = (component_size(from), component_size(to));
    match (Kind::of(from), Kind::of(to)) {
        _ if from as u8 == to as u8 => true,
        (Kind::Bool, _) => true,
        (Kind::Int, Kind::Int) => target > source && (is_unsigned(from) || is_signed(to)),
        // NumPy calls 64-bit integers safe in `f64`, for want of anything wider.
        (Kind::Int, Kind::Float | Kind::Complex) => target > source || target == 8,
        (Kind::Float, Kind::Float) | (Kind::Complex, Kind::Complex) => target > source,
        (Kind::Float, Kind::Complex) => target >= source,
        _ => false,
    }
}

/// For each dtype, one bit per dtype to which it casts safely.
const SAFE_TARGETS: [u16; DType::ALL.len()] = {
    let mut targets = [0; DType::ALL.len()];
    let mut pair = 0;
    while pair < targets.len() * targets.len() {
        let (from, to) = (pair / targets.len(), pair % targets.len());
        targets[from] |= (is_safe(DType::ALL[from], DType::ALL[to]) as u16) << to;
        pair += 1;
    }
    targets
};
