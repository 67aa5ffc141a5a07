// The layout of floats, and the work on it that no driver can get wrong.

const FRACTION_BITS_f32 = 23u;
const BIAS_f32 = 127;
const SIGN_f32 = 0x80000000u;
const INFINITY_f32 = 0x7f800000u;
const ONE_f32 = 0x3f800000u;
const MIN_NORMAL_f32 = 0x00800000u;
const FRACTION_f32 = 0x007fffffu;

const FRACTION_BITS_f64 = 52u;
const BIAS_f64 = 1023;
const SIGN_f64 = 0x8000000000000000lu;
const INFINITY_f64 = 0x7ff0000000000000lu;
const ONE_f64 = 0x3ff0000000000000lu;
const MIN_NORMAL_f64 = 0x0010000000000000lu;
const FRACTION_f64 = 0x000ffffffffffffflu;

// Mesa's software driver can turn a test of these bits back into a comparison, which flushes. This
// barrier differs from `hide_F`, or what a branch learns of the bits would hold for that too.
@if(software)
fn bits_F(x: F) -> U { return bitcast<U>(x) | U(zero); }

fn bits_F(x: F) -> U { return bitcast<U>(x); }

// Two exclusive ors of `zero` would cancel.
fn opaque_F(bits: U) -> F { return bitcast<F>(bits + U(zero)); }

@if(precise)
fn from_bits_F(bits: U) -> F { return bitcast<F>(bits); }

fn from_bits_F(bits: U) -> F { return opaque_F(bits); }

// A barrier: the driver can neither fuse nor fold across it.
fn hide_F(x: F) -> F { return opaque_F(bitcast<U>(x)); }

// A barrier for right operands alone, so that a driver cannot tell that they equal the left ones.
fn hide_right_F(x: F) -> F { return bitcast<F>(bitcast<U>(x) + U(zero >> 1u)); }

// A driver may turn these two into their floating-point forms, which cost nothing but flush.
fn neg_ftz_F(x: F) -> F { return from_bits_F(bitcast<U>(x) ^ SIGN_F); }

fn abs_ftz_F(x: F) -> F { return from_bits_F(bitcast<U>(x) & ~SIGN_F); }

@if(flushes_F)
fn neg_F(x: F) -> F { return from_bits_F(bitcast<U>(x) ^ (SIGN_F + U(zero))); }

fn neg_F(x: F) -> F { return neg_ftz_F(x); }

@if(flushes_F)
fn abs_F(x: F) -> F { return from_bits_F(bitcast<U>(x) & (~SIGN_F + U(zero))); }

fn abs_F(x: F) -> F { return abs_ftz_F(x); }

// The word that holds the sign and the exponent. Tests of it are cheaper than tests of 64 bits.
fn top_F(bits: U) -> u32 { return u32(bits >> (FRACTION_BITS_F & 32u)); }

fn magnitude_F(x: F) -> U { return bitcast<U>(x) & ~SIGN_F; }

// Against a plain 0, a driver may compare floats instead, and flush.
fn is_zero_F(x: F) -> bool { return magnitude_F(x) == U(zero); }

fn is_subnormal_F(x: F) -> bool { return (bitcast<U>(x) << 1u) - U(1) < FRACTION_F << 1u; }

// Finite and not zero.
fn is_regular_F(x: F) -> bool { return magnitude_F(x) - U(1) < INFINITY_F - U(1); }

// `x` with the sign of `source`, given that it has that sign or none.
fn signed_like_F(x: F, source: F) -> F {
    return from_bits_F(bitcast<U>(x) | (bitcast<U>(source) & SIGN_F));
}

// `x` rounded to a whole number, `away` from zero or towards it.
fn whole_F(x: F, away: bool) -> F {
    let magnitude = magnitude_F(x);
    let exponent = i32(magnitude >> FRACTION_BITS_F) - BIAS_F;
    let fraction = FRACTION_F >> u32(clamp(exponent, 0, i32(FRACTION_BITS_F)));
    let large = (magnitude + select(U(0), fraction, away)) & ~fraction;
    let small = select(U(0), ONE_F, away & !is_zero_F(x));
    return signed_like_F(from_bits_F(select(large, small, exponent < 0)), x);
}

// An integer that orders as `x` does, unless `x` is a NaN.
fn rank_F(x: F) -> U {
    let magnitude = magnitude_F(x);
    return select(SIGN_F + magnitude, SIGN_F - magnitude, bitcast<U>(x) >= SIGN_F);
}

fn ordered_F(a: F, b: F) -> bool { return max(magnitude_F(a), magnitude_F(b)) <= INFINITY_F; }
