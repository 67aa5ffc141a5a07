// 64-bit integers as two words, the low one first. Nothing here loops, since Mesa's software driver
// limits a shader's iterations.

fn soft_u64_from_u32(x: u32) -> vec2<u32> { return vec2(x, 0u); }

fn soft_u64_from_i32(x: i32) -> vec2<u32> { return vec2(bitcast<u32>(x), bitcast<u32>(x >> 31u)); }

fn soft_add_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let low = a.x + b.x;
    return vec2(low, a.y + b.y + u32(low < a.x));
}

fn soft_sub_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn soft_negate_if(x: vec2<u32>, condition: bool) -> vec2<u32> {
    return select(x, vec2(0u - x.x, 0u - x.y - min(x.x, 1u)), condition);
}

fn soft_product(a: u32, b: u32) -> vec2<u32> { return vec2(a * b, high_product(a, b)); }

fn soft_mul_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return vec2(a.x * b.x, high_product(a.x, b.x) + a.x * b.y + a.y * b.x);
}

fn soft_is_zero(x: vec2<u32>) -> bool { return (x.x | x.y) == 0u; }

fn soft_is_negative(x: vec2<u32>) -> bool { return x.y >= 0x80000000u; }

fn soft_eq_u64(a: vec2<u32>, b: vec2<u32>) -> bool { return soft_is_zero(a ^ b); }

fn soft_lt_u64(a: vec2<u32>, b: vec2<u32>) -> bool { return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x)); }

fn soft_le_u64(a: vec2<u32>, b: vec2<u32>) -> bool { return !soft_lt_u64(b, a); }

fn soft_lt_i64(a: vec2<u32>, b: vec2<u32>) -> bool {
    return soft_lt_u64(vec2(a.x, a.y ^ 0x80000000u), vec2(b.x, b.y ^ 0x80000000u));
}

fn soft_le_i64(a: vec2<u32>, b: vec2<u32>) -> bool { return !soft_lt_i64(b, a); }

// Counts are below 64. What crosses between words moves in two steps, since one cannot be of 32 bits.
fn soft_shl_u64(x: vec2<u32>, count: u32) -> vec2<u32> {
    let bits = count & 31u;
    let low = x.x << bits;
    return select(vec2(low, (x.y << bits) | ((x.x >> 1u) >> (31u - bits))), vec2(0u, low), count >= 32u);
}

fn soft_shr_u64(x: vec2<u32>, count: u32) -> vec2<u32> {
    let bits = count & 31u;
    let high = x.y >> bits;
    return select(vec2((x.x >> bits) | ((x.y << 1u) << (31u - bits)), high), vec2(high, 0u), count >= 32u);
}

fn soft_shr_i64(x: vec2<u32>, count: u32) -> vec2<u32> {
    let sign = vec2(0u - (x.y >> 31u));
    return soft_shr_u64(x ^ sign, count) ^ sign;
}

fn soft_count_ones(x: vec2<u32>) -> u32 { return countOneBits(x.x) + countOneBits(x.y); }

fn soft_leading_zeros(x: vec2<u32>) -> u32 {
    return countLeadingZeros(select(x.y, x.x, x.y == 0u)) + select(0u, 32u, x.y == 0u);
}

fn soft_trailing_zeros(x: vec2<u32>) -> u32 {
    return countTrailingZeros(select(x.x, x.y, x.x == 0u)) + select(0u, 32u, x.x == 0u);
}

// A division under way is its quotient and its remainder. A step divides the remainder's top 32 bits by
// `bound`, which is just over the divisor's top 16, and so gains 14 bits without overshooting.
fn soft_division_step(state: vec4<u32>, b: vec2<u32>, bound: u32, zeros_of_b: u32) -> vec4<u32> {
    let zeros = soft_leading_zeros(state.zw) & 63u;
    let estimate = soft_shl_u64(state.zw, zeros).y / bound;
    let scale = i32(zeros_of_b) - i32(zeros) - 16;
    let part = soft_shl_u64(vec2(estimate >> u32(clamp(-scale, 0, 31)), 0u), u32(max(scale, 0)));
    return vec4(soft_add_u64(state.xy, part), soft_sub_u64(state.zw, soft_mul_u64(part, b)));
}

// The quotient and the remainder, which are zero if `b` is.
fn soft_divide(a: vec2<u32>, b: vec2<u32>) -> vec4<u32> {
    let zeros = soft_leading_zeros(b) & 63u;
    let bound = (soft_shl_u64(b, zeros).y >> 16u) + 1u;
    var state = soft_division_step(vec4(vec2(0u), a), b, bound, zeros);
    state = soft_division_step(state, b, bound, zeros);
    state = soft_division_step(state, b, bound, zeros);
    state = soft_division_step(state, b, bound, zeros);
    state = soft_division_step(state, b, bound, zeros);
    let next = vec4(soft_add_u64(state.xy, vec2(1u, 0u)), soft_sub_u64(state.zw, b));
    return select(select(next, state, soft_lt_u64(state.zw, b)), vec4(0u), soft_is_zero(b));
}

fn soft_div_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> { return soft_divide(a, b).xy; }

fn soft_rem_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> { return soft_divide(a, b).zw; }

fn soft_unsigned_abs(x: vec2<u32>) -> vec2<u32> { return soft_negate_if(x, soft_is_negative(x)); }

fn soft_div_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return soft_negate_if(soft_div_u64(soft_unsigned_abs(a), soft_unsigned_abs(b)), soft_is_negative(a ^ b));
}

fn soft_rem_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    return soft_negate_if(soft_rem_u64(soft_unsigned_abs(a), soft_unsigned_abs(b)), soft_is_negative(a));
}

// A right shift by any count, whose last bit is set if any bit that fell off was.
fn soft_shr_sticky(x: vec2<u32>, count: u32) -> vec2<u32> {
    let limited = min(count, 63u);
    let words = select(x, vec2(x.y, 0u), limited >= 32u);
    let bits = limited & 31u;
    let lost = select(0u, x.x, limited >= 32u) | ((words.x << 1u) << (31u - bits));
    return vec2((words.x >> bits) | ((words.y << 1u) << (31u - bits)) | min(lost, 1u), words.y >> bits);
}

// The rest are for the 128 bits of a product.
fn soft_wide_product(a: vec2<u32>, b: vec2<u32>) -> vec4<u32> {
    let low = soft_product(a.x, b.x);
    let first = soft_add_u64(soft_product(a.y, b.x), vec2(low.y, 0u));
    let second = soft_add_u64(soft_product(a.x, b.y), vec2(first.x, 0u));
    let carried = soft_add_u64(vec2(first.y, 0u), vec2(second.y, 0u));
    return vec4(low.x, second.x, soft_add_u64(soft_product(a.y, b.y), carried));
}

fn soft_wide_add(a: vec4<u32>, b: vec4<u32>, carry: u32) -> vec4<u32> {
    let first = a.x + b.x + carry;
    let into_second = soft_carry(a.x, b.x, first);
    let second = a.y + b.y + into_second;
    let third = a.z + b.z + soft_carry(a.y, b.y, second);
    return vec4(first, second, third, a.w + b.w + soft_carry(a.z, b.z, third));
}

fn soft_carry(a: u32, b: u32, sum: u32) -> u32 { return ((a & b) | ((a | b) & ~sum)) >> 31u; }

fn soft_wide_shr_sticky(x: vec4<u32>, count: u32) -> vec4<u32> {
    let limited = min(count, 127u);
    let halves = select(x, vec4(x.zw, 0u, 0u), limited >= 64u);
    let words = select(halves, vec4(halves.yzw, 0u), (limited & 32u) != 0u);
    let bits = limited & 31u;
    let crossing = (words << vec4(1u)) << vec4(31u - bits);
    let lost = select(0u, x.x | x.y, limited >= 64u) | select(0u, halves.x, (limited & 32u) != 0u) | crossing.x;
    return (words >> vec4(bits)) | vec4(crossing.y | min(lost, 1u), crossing.zw, 0u);
}
