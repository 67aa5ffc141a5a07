// Conversions that round once, to nearest even, and truncations that saturate.

// `NoContraction` does not stop a driver from merging two conversions, so each ends in a barrier.
fn F_from_i32(x: i32) -> F { return hide_F(F(x)); }

fn f32_from_u32(x: u32) -> f32 { return hide_f32(nearest_f32(x)); }

fn f64_from_u32(x: u32) -> f64 { return hide_f64(f64(x)); }

@if(precise)
fn nearest_f32(x: u32) -> f32 { return f32(x); }

// SwiftShader rounds twice from 2^31 on. Half of `x`, with a sticky bit, is an `i32`.
fn nearest_f32(x: u32) -> f32 {
    let large = x >> 31u;
    return bitcast<f32>(bitcast<u32>(f32(i32((x >> large) | (x & large)))) + (large << FRACTION_BITS_f32));
}

// Drivers may go through `f64`. The top 32 bits, with a sticky bit for the rest, round the same.
fn f32_from_u64(x: u64) -> f32 {
    let shift = 32u - countLeadingZeros(u32(x >> 32u));
    let top = x >> shift;
    let rounded = nearest_f32(u32(top) | u32((top << shift) != x));
    return opaque_f32(bitcast<u32>(rounded) + (shift << FRACTION_BITS_f32));
}

fn f64_from_u64(x: u64) -> f64 {
    return add_ftz_f64(f64(u32(x >> 32u)) * 0x1p32lf, f64(u32(x)));
}

fn F_from_i64(x: i64) -> F {
    return from_bits_F(bitcast<U>(F_from_u64(unsigned_abs_i64(x))) | select(U(0), SIGN_F, x < 0));
}

@if(flushes_f32)
fn f32_from_f64(x: f64) -> f32 {
    // Beside 2^-97, the last place of an `f64` is that of a subnormal `f32`.
    let subnormal = u32(bitcast<u64>(add_ftz_f64(abs_f64(x), 0x1p-97lf)));
    let high = u32(bitcast<u64>(x) >> 32u);
    let tiny = (high & ~SIGN_f32) < 0x38100000u;
    return opaque_f32(select(bitcast<u32>(f32(x)), subnormal | (high & SIGN_f32), tiny));
}

fn f32_from_f64(x: f64) -> f32 { return hide_f32(f32(x)); }

@if(flushes_f32)
fn f64_from_f32(x: f32) -> f64 {
    if is_subnormal_f32(x) { return mul_ftz_f64(f64(magnify_f32(x)), 0x1p-126lf); }
    return hide_f64(f64(x));
}

fn f64_from_f32(x: f32) -> f64 { return hide_f64(f64(x)); }

// Whether |x| is at least 2^`power`, or a NaN.
fn reaches_F(x: F, power: u32) -> bool {
    return magnitude_F(x) >= ONE_F + (U(power) << FRACTION_BITS_F);
}

const BITS_i32 = 32u;
const BITS_i64 = 64u;

fn S_from_F(x: F) -> S {
    let lowest = S(-1) << (BITS_S - 1u);
    let limit = select(~lowest, lowest, bitcast<U>(x) >= SIGN_F);
    let saturated = select(limit, S(0), magnitude_F(x) > INFINITY_F);
    return select(S(x), saturated, reaches_F(x, BITS_S - 1u));
}

// On bits, NaN and negative numbers are above infinity.
fn N_from_F(x: F) -> N {
    return select(select(N(x), ~N(0), reaches_F(x, BITS_S)), N(0), bitcast<U>(x) > INFINITY_F);
}
