//! The closed table of methods that a body may call.
//!
//! Each line is `names(arguments) -> result`, without the receiver. `T` is the receiver's type, `R`
//! its real part, and `U` and `S` the unsigned and signed integers of its width. Unless the compiler
//! has a primitive for it, a method is the helper of the same name in the maths library's module
//! `real`, `integer` or `complex`.

/// Methods of `f32` and `f64`. The 16-bit floats use those of `f32`.
pub const REAL: &[&str] = &[
    "abs sqrt floor ceil trunc round_ties_even round fract signum recip() -> T",
    "to_degrees to_radians() -> T",
    "is_nan is_infinite is_finite is_sign_positive is_sign_negative() -> bool",
    "min max minimum maximum copysign midpoint div_euclid rem_euclid(T) -> T",
    "mul_add clamp(T, T) -> T",
    "frexp() -> (T, i32)",
    "ldexp powi(i32) -> T",
    "exp exp2 exp_m1 ln log2 log10 ln_1p cbrt rsqrt() -> T",
    "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sin_pi cos_pi() -> T",
    "sin_cos() -> (T, T)",
    "powf log hypot atan2(T) -> T",
    "erf erfc erfcx erfinv erfcinv gamma gammaln i0 sinc expit ndtr ndtri() -> T",
];

/// Methods that describe how a float is stored. The library has them for all four float types.
pub const REAL_STORAGE: &[&str] =
    &["to_bits() -> U", "next_up next_down() -> T", "is_normal is_subnormal() -> bool"];

/// Methods of all integers.
pub const INTEGER: &[&str] = &[
    "abs signum isqrt wrapping_neg wrapping_abs saturating_neg saturating_abs() -> T",
    "swap_bytes reverse_bits next_power_of_two() -> T",
    "unsigned_abs cast_unsigned() -> U",
    "cast_signed() -> S",
    "is_nan is_positive is_negative is_power_of_two() -> bool",
    "count_ones count_zeros leading_zeros leading_ones trailing_zeros trailing_ones() -> u32",
    "ilog2 ilog10() -> u32",
    "ilog(T) -> u32",
    "min max minimum maximum midpoint div_euclid rem_euclid div_ceil next_multiple_of(T) -> T",
    "wrapping_add wrapping_sub wrapping_mul wrapping_div wrapping_rem(T) -> T",
    "wrapping_div_euclid wrapping_rem_euclid(T) -> T",
    "saturating_add saturating_sub saturating_mul saturating_div(T) -> T",
    "overflowing_add overflowing_sub overflowing_mul(T) -> (T, bool)",
    "overflowing_pow(u32) -> (T, bool)",
    "carrying_add borrowing_sub(T, bool) -> (T, bool)",
    "widening_mul(T) -> (U, T)",
    "carrying_mul(T, T) -> (U, T)",
    "carrying_mul_add(T, T, T) -> (U, T)",
    "is_multiple_of(T) -> bool",
    "abs_diff(T) -> U",
    "clamp(T, T) -> T",
    "pow wrapping_pow saturating_pow rotate_left rotate_right(u32) -> T",
    "wrapping_shl wrapping_shr unbounded_shl unbounded_shr(u32) -> T",
];

/// Methods of unsigned integers alone.
pub const UNSIGNED: &[&str] = &[
    "wrapping_add_signed wrapping_sub_signed saturating_add_signed saturating_sub_signed(S) -> T",
];

/// Methods of signed integers alone.
pub const SIGNED: &[&str] = &[
    "wrapping_add_unsigned wrapping_sub_unsigned(U) -> T",
    "saturating_add_unsigned saturating_sub_unsigned(U) -> T",
];

/// Methods of `bool`. The library has them in its module `integer`.
pub const BOOL: &[&str] =
    &["abs() -> T", "is_nan() -> bool", "min max minimum maximum(T) -> T", "clamp(T, T) -> T"];

/// Methods of complex numbers.
pub const COMPLEX: &[&str] = &[
    "conj inv finv recip sqrt cbrt rsqrt exp exp2 exp_m1 ln log2 log10 ln_1p() -> T",
    "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh() -> T",
    "abs norm norm_sqr l1_norm arg() -> R",
    "to_polar() -> (R, R)",
    "is_nan is_infinite is_finite is_normal() -> bool",
    "scale unscale powf log expf(R) -> T",
    "powc fdiv min max minimum maximum(T) -> T",
    "powi(i32) -> T",
    "powu(u32) -> T",
    "mul_add clamp(T, T) -> T",
];

/// Methods of arrays and lookup tables.
pub const SEQUENCE: &[&str] = &["len() -> usize", "is_empty() -> bool"];
