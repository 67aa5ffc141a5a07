// The conversions of `convert.wgsl`, where a 64-bit number is two words.

fn soft_f64_from_u64(x: vec2<u32>) -> vec2<u32> { return soft_pack(0u, 1075, x); }

fn soft_f64_from_i64(x: vec2<u32>) -> vec2<u32> { return soft_pack(x.y, 1075, soft_unsigned_abs(x)); }

fn soft_f64_from_u32(x: u32) -> vec2<u32> { return soft_f64_from_u64(vec2(x, 0u)); }

fn soft_f64_from_i32(x: i32) -> vec2<u32> { return soft_f64_from_i64(soft_u64_from_i32(x)); }

fn soft_f64_from_f32(x: f32) -> vec2<u32> {
    let bits = bits_f32(x);
    let magnitude = bits & ~SIGN_f32;
    let significand = (bits & FRACTION_f32) | min(bits & INFINITY_f32, MIN_NORMAL_f32);
    let finite = soft_pack(bits, max(i32(magnitude >> 23u), 1) + 925, vec2(significand, 0u));
    return select(finite, soft_infinity_or_nan(bits, magnitude > INFINITY_f32), magnitude >= INFINITY_f32);
}

// The bits of the nearest `f32` to `top` times 2^(field - 190), where `top` has its highest bit set.
fn soft_round_f32(field: i32, top: vec2<u32>) -> u32 {
    let quarters = soft_shr_sticky(top, u32(38 + max(1 - field, 0))).x;
    let nearest = (quarters + 1u + ((quarters >> 2u) & 1u)) >> 2u;
    return min(nearest + (u32(clamp(field - 1, 0, 254)) << 23u), INFINITY_f32);
}

// A subnormal `x` is so far below the range that it need not be normalised.
fn soft_f32_from_f64(x: vec2<u32>) -> f32 {
    let magnitude = soft_round_f32(soft_exponent(x) - 896, soft_shl_u64(soft_significand(x), 11u));
    return opaque_f32(select(magnitude, 0x7fc00000u, soft_is_nan_f64(x)) | (x.y & SIGN_f32));
}

fn soft_f32_bits_from_u64(x: vec2<u32>) -> u32 {
    let zeros = soft_leading_zeros(x) & 63u;
    return select(soft_round_f32(190 - i32(zeros), soft_shl_u64(x, zeros)), 0u, soft_is_zero(x));
}

fn soft_f32_from_u64(x: vec2<u32>) -> f32 { return opaque_f32(soft_f32_bits_from_u64(x)); }

fn soft_f32_from_i64(x: vec2<u32>) -> f32 {
    return opaque_f32(soft_f32_bits_from_u64(soft_unsigned_abs(x)) | (x.y & SIGN_f32));
}

// The whole part of the magnitude, or `limit` if that is less; 0 for a NaN.
fn soft_truncate(x: vec2<u32>, limit: vec2<u32>) -> vec2<u32> {
    let shift = 1086 - soft_exponent(x);
    let whole = soft_shr_u64(soft_shl_u64(soft_significand(x), 11u), u32(clamp(shift, 0, 63)));
    let limited = select(whole, limit, (shift < 0) | soft_lt_u64(limit, whole));
    return select(limited, vec2(0u), (shift > 63) | soft_is_nan_f64(x));
}

fn soft_u64_from_f64(x: vec2<u32>) -> vec2<u32> { return soft_truncate(x, vec2((x.y >> 31u) - 1u)); }

fn soft_u32_from_f64(x: vec2<u32>) -> u32 { return soft_truncate(x, vec2((x.y >> 31u) - 1u, 0u)).x; }

fn soft_i64_from_f64(x: vec2<u32>) -> vec2<u32> {
    let sign = x.y >> 31u;
    return soft_negate_if(soft_truncate(x, vec2(sign - 1u, 0x7fffffffu + sign)), sign != 0u);
}

fn soft_i32_from_f64(x: vec2<u32>) -> i32 {
    let sign = x.y >> 31u;
    return bitcast<i32>(soft_negate_if(soft_truncate(x, vec2(0x7fffffffu + sign, 0u)), sign != 0u).x);
}

fn soft_u64_from_f32(x: f32) -> vec2<u32> { return soft_u64_from_f64(soft_f64_from_f32(x)); }

fn soft_i64_from_f32(x: f32) -> vec2<u32> { return soft_i64_from_f64(soft_f64_from_f32(x)); }
