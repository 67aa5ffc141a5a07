//! NumPy's spellings of a dtype, such as `<f8`, `>d` and `float64`.

use std::ffi::c_long;

use crate::DType::{self, *};

const NATIVE_ORDER: char = if cfg!(target_endian = "big") { '>' } else { '<' };

/// C's `long` and the pointer-sized integers have the size that they have here, as in NumPy.
const LONG: [DType; 2] = if size_of::<c_long>() == 8 { [I64, U64] } else { [I32, U32] };
const POINTER: [DType; 2] = if usize::BITS == 64 { [I64, U64] } else { [I32, U32] };

/// The one-letter codes and the aliases of each dtype.
const SPELLINGS: &[(DType, &str, &[&str])] = &[
    (Bool, "?", &["bool_"]),
    (I8, "b", &["byte"]),
    (U8, "B", &["ubyte"]),
    (I16, "h", &["short"]),
    (U16, "H", &["ushort"]),
    (I32, "i", &["intc"]),
    (U32, "I", &["uintc"]),
    (LONG[0], "l", &["long"]),
    (LONG[1], "L", &["ulong"]),
    (I64, "q", &["longlong"]),
    (U64, "Q", &["ulonglong"]),
    (POINTER[0], "np", &["intp", "int", "int_"]),
    (POINTER[1], "NP", &["uintp", "uint"]),
    (F16, "e", &["half"]),
    (F32, "f", &["single"]),
    (F64, "d", &["double", "float"]),
    (C64, "F", &["csingle"]),
    (C128, "D", &["cdouble", "complex"]),
];

/// The descriptor that NumPy writes for `dtype`, if it has that dtype.
pub(super) fn of(dtype: DType) -> Option<String> {
    let order = if dtype.size() == 1 { '|' } else { NATIVE_ORDER };
    Some(format!("{order}{}", sized_code(dtype)?))
}

/// The dtype that `descriptor` names, and whether its bytes are in the other order than ours.
pub(super) fn parse(descriptor: &str) -> Option<(DType, bool)> {
    let code = descriptor.trim_start_matches(['<', '>', '|', '=']);
    let &(dtype, ..) = SPELLINGS.iter().find(|&&(dtype, letters, aliases)| {
        (code.len() == 1 && letters.contains(code))
            || sized_code(dtype).as_deref() == Some(code)
            || descriptor == dtype.name()
            || aliases.contains(&descriptor)
    })?;
    Some((dtype, descriptor.starts_with(['<', '>']) && !descriptor.starts_with(NATIVE_ORDER)))
}

/// The kind and the size in bytes, such as `f4`.
fn sized_code(dtype: DType) -> Option<String> {
    let letter = match dtype {
        BF16 => return None,
        // `b`, `i`, `u`, `f` or `c`.
        _ => dtype.name().chars().next()?,
    };
    Some(format!("{letter}{}", dtype.size()))
}
