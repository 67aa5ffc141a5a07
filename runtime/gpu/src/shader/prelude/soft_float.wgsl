// IEEE 754 arithmetic on the two words of an `f64`, in integers. A finite number is its significand
// times 2^(exponent - 1075). A sign is the top bit of a word.

fn soft_neg_f64(x: vec2<u32>) -> vec2<u32> { return vec2(x.x, x.y ^ 0x80000000u); }

fn soft_abs_f64(x: vec2<u32>) -> vec2<u32> { return vec2(x.x, x.y & 0x7fffffffu); }

fn soft_signed(magnitude: vec2<u32>, sign: u32) -> vec2<u32> {
    return vec2(magnitude.x, magnitude.y | (sign & 0x80000000u));
}

// The magnitude in one word, which is enough to tell zeros, infinities and NaN.
fn soft_class(x: vec2<u32>) -> u32 { return (x.y & 0x7fffffffu) | min(x.x, 1u); }

const SOFT_INFINITY = 0x7ff00000u;

fn soft_is_nan_f64(x: vec2<u32>) -> bool { return soft_class(x) > SOFT_INFINITY; }

fn soft_infinity_or_nan(sign: u32, is_nan: bool) -> vec2<u32> {
    return soft_signed(vec2(0u, select(SOFT_INFINITY, 0x7ff80000u, is_nan)), sign);
}

fn soft_exponent(x: vec2<u32>) -> i32 { return max(i32((x.y >> 20u) & 0x7ffu), 1); }

fn soft_significand(x: vec2<u32>) -> vec2<u32> {
    return vec2(x.x, (x.y & 0xfffffu) | min(x.y & SOFT_INFINITY, 0x100000u));
}

// `top` times 2^(field - 1086), where `top` is zero or has its highest bit set.
struct SoftUnrounded { sign: u32, field: i32, top: vec2<u32> }

fn soft_round(x: SoftUnrounded) -> vec2<u32> {
    var top = x.top;
    if x.field < 1 { top = soft_shr_sticky(top, u32(1 - x.field)); }
    let low = top.x + 0x3ffu + ((top.x >> 11u) & 1u);
    // A significand that has grown by a bit carries into the exponent.
    let whole = soft_shr_u64(top, 11u);
    let nearest = soft_add_u64(whole, vec2(((low ^ top.x) >> 11u) & 1u, u32(max(x.field - 1, 0)) << 20u));
    let magnitude = select(nearest, vec2(0u, SOFT_INFINITY), x.field > 2046);
    return soft_signed(select(magnitude, vec2(0u), x.top.y == 0u), x.sign);
}

// Any `significand` with that exponent.
fn soft_align(sign: u32, exponent: i32, significand: vec2<u32>) -> SoftUnrounded {
    let zeros = soft_leading_zeros(significand) & 63u;
    return SoftUnrounded(sign, exponent + 11 - i32(zeros), soft_shl_u64(significand, zeros));
}

fn soft_align_wide(sign: u32, exponent: i32, significand: vec4<u32>) -> SoftUnrounded {
    let is_short = soft_is_zero(significand.zw);
    let halves = select(significand, vec4(0u, 0u, significand.xy), is_short);
    let zeros = soft_leading_zeros(halves.zw) & 63u;
    let top = soft_shl_u64(halves.zw, zeros) | soft_shr_sticky(halves.xy, 64u - zeros);
    return SoftUnrounded(sign, exponent + select(75, 11, is_short) - i32(zeros), top);
}

fn soft_pack(sign: u32, exponent: i32, significand: vec2<u32>) -> vec2<u32> {
    return soft_round(soft_align(sign, exponent, significand));
}

fn soft_add_f64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let is_swapped = soft_lt_u64(soft_abs_f64(a), soft_abs_f64(b));
    let large = select(a, b, is_swapped);
    let small = select(b, a, is_swapped);
    let subtracts = soft_is_negative(a ^ b);
    let gap = u32(soft_exponent(large) - soft_exponent(small));
    let aligned = soft_shr_sticky(soft_shl_u64(soft_significand(small), 9u), gap);
    let sum = soft_add_u64(soft_shl_u64(soft_significand(large), 9u), soft_negate_if(aligned, subtracts));
    let rounded = soft_pack(select(large.y, a.y & b.y, soft_is_zero(sum)), soft_exponent(large) - 9, sum);
    let is_nan = soft_is_nan_f64(large) | (subtracts & (soft_class(small) == SOFT_INFINITY));
    return select(rounded, soft_infinity_or_nan(large.y, is_nan), soft_class(large) >= SOFT_INFINITY);
}

fn soft_sub_f64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> { return soft_add_f64(a, soft_neg_f64(b)); }

fn soft_mul_f64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let product = soft_wide_product(soft_significand(a), soft_significand(b));
    let rounded = soft_round(soft_align_wide(a.y ^ b.y, soft_exponent(a) + soft_exponent(b) - 1075, product));
    let most = max(soft_class(a), soft_class(b));
    let is_nan = (most > SOFT_INFINITY) | (min(soft_class(a), soft_class(b)) == 0u);
    return select(rounded, soft_infinity_or_nan(a.y ^ b.y, is_nan), most >= SOFT_INFINITY);
}

// The product and the addend each end by bit 125. Aligning one loses bits only where the other is far
// larger, or the result is subnormal, so a sticky bit serves.
fn soft_fma_f64(a: vec2<u32>, b: vec2<u32>, c: vec2<u32>) -> vec2<u32> {
    let product = soft_wide_product(soft_shl_u64(soft_significand(a), 10u), soft_shl_u64(soft_significand(b), 10u));
    let addend = vec4(0u, 0u, soft_shl_u64(soft_significand(c), 9u));
    let has_zero = min(soft_class(a), soft_class(b)) == 0u;
    let of_product = select(soft_exponent(a) + soft_exponent(b) - 1095, -4000, has_zero);
    let of_addend = soft_exponent(c) - 73;
    let subtracts = (a.y ^ b.y ^ c.y) >> 31u;
    var unrounded: SoftUnrounded;
    if (of_addend > of_product + 1) & ((c.y & SOFT_INFINITY) != 0u) {
        // In a polynomial the addend is the larger by far, and then 64 bits are enough.
        let upper = vec2(product.z | min(product.x | product.y, 1u), product.w);
        let aligned = soft_shr_sticky(upper, u32(of_addend - of_product));
        let sum = soft_add_u64(addend.zw, soft_negate_if(aligned, subtracts != 0u));
        let zeros = countLeadingZeros(sum.y);
        let top = vec2(sum.x << zeros, (sum.y << zeros) | (sum.x >> (32u - zeros)));
        unrounded = SoftUnrounded(c.y, of_addend + 75 - i32(zeros), top);
    } else {
        let is_swapped = of_product < of_addend;
        let aligned = soft_wide_shr_sticky(select(addend, product, is_swapped), u32(abs(of_product - of_addend)));
        let sum = soft_wide_add(select(product, addend, is_swapped), aligned ^ vec4(0u - subtracts), subtracts);
        let is_negative = sum.w >> 31u;
        let magnitude = soft_wide_add(sum ^ vec4(0u - is_negative), vec4(0u), is_negative);
        let sign = select(select(a.y ^ b.y, c.y, is_swapped) ^ sum.w, (a.y ^ b.y) & c.y, soft_is_zero(sum.xy | sum.zw));
        unrounded = soft_align_wide(sign, max(of_product, of_addend), magnitude);
    }
    let rounded = soft_round(unrounded);

    let most = max(soft_class(a), soft_class(b));
    let cancels = (subtracts != 0u) & (soft_class(c) == SOFT_INFINITY);
    let unbounded = soft_infinity_or_nan(a.y ^ b.y, (max(most, soft_class(c)) > SOFT_INFINITY) | has_zero | cancels);
    return select(select(rounded, c, soft_class(c) >= SOFT_INFINITY), unbounded, most >= SOFT_INFINITY);
}

struct SoftNormal { significand: vec2<u32>, exponent: i32 }

// With bit 52 set, unless `x` is zero.
fn soft_normalize(x: vec2<u32>) -> SoftNormal {
    let shift = soft_leading_zeros(soft_significand(x)) - 11u;
    return SoftNormal(soft_shl_u64(soft_significand(x), shift), soft_exponent(x) - i32(shift));
}

// Appends 14 bits to a quotient, rounded down. The remainder beside it stays below twice the divisor.
fn soft_quotient_step(state: vec4<u32>, divisor: vec2<u32>) -> vec4<u32> {
    let digit = vec2(soft_shr_u64(state.zw, 22u).x / ((divisor.y >> 4u) + 1u), 0u);
    let remainder = soft_sub_u64(soft_shl_u64(state.zw, 14u), soft_mul_u64(digit, divisor));
    return vec4(soft_add_u64(soft_shl_u64(state.xy, 14u), digit), remainder);
}

// Twice a result that may be one too small, and a sticky bit. `step` is what one more would take from
// the remainder.
fn soft_corrected(result: vec2<u32>, remainder: vec2<u32>, step: vec2<u32>) -> vec2<u32> {
    let corrected = soft_add_u64(result, vec2(u32(soft_le_u64(step, remainder)), 0u));
    let is_exact = soft_is_zero(remainder) | soft_eq_u64(remainder, step);
    return soft_shl_u64(corrected, 1u) | vec2(u32(!is_exact), 0u);
}

fn soft_div_f64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
    let x = soft_normalize(a);
    let y = soft_normalize(b);
    var state = soft_quotient_step(vec4(vec2(0u), x.significand), y.significand);
    state = soft_quotient_step(state, y.significand);
    state = soft_quotient_step(state, y.significand);
    state = soft_quotient_step(state, y.significand);
    let quotient = soft_corrected(state.xy, state.zw, y.significand);
    let rounded = soft_pack(a.y ^ b.y, x.exponent - y.exponent + 1018, quotient);

    let top = soft_class(a);
    let bottom = soft_class(b);
    let finite = select(rounded, soft_signed(vec2(0u), a.y ^ b.y), bottom == SOFT_INFINITY);
    let unbounded = soft_infinity_or_nan(a.y ^ b.y, (max(top, bottom) > SOFT_INFINITY) | (top == bottom));
    return select(finite, unbounded, (top >= SOFT_INFINITY) | (bottom == 0u) | (bottom > SOFT_INFINITY));
}

// Appends 13 bits to a root, which stays less than 2 too small. `square` has the low bits of what it is
// the root of, and `bound` is just over its top 16.
fn soft_root_step(root: vec2<u32>, square: vec2<u32>, shift: u32, bound: u32) -> vec2<u32> {
    let remainder = soft_sub_u64(square, soft_mul_u64(root, root));
    let digit = soft_shr_u64(soft_shl_u64(remainder, 12u), shift).x / bound;
    return soft_add_u64(soft_shl_u64(root, 13u), vec2(digit, 0u));
}

fn soft_sqrt_f64(x: vec2<u32>) -> vec2<u32> {
    let parts = soft_normalize(x);
    let is_odd = (parts.exponent + 1) & 1;
    let square = soft_shl_u64(parts.significand, u32(is_odd));
    // Three Newton steps on the top word give its root, or one more.
    let top = max(soft_shr_u64(square, 22u).x, 0x40000000u);
    var rough = (0xc000u + top / 0xc000u) >> 1u;
    rough = (rough + top / rough) >> 1u;
    rough = (rough + top / rough) >> 1u;
    var root = soft_root_step(vec2(rough - 1u, 0u), vec2(top, 0u), 0u, rough + 1u);
    root = soft_root_step(root, soft_shl_u64(square, 4u), 13u, rough + 1u);
    root = soft_root_step(root, soft_shl_u64(square, 30u), 26u, rough + 1u);
    let remainder = soft_sub_u64(soft_shl_u64(square, 56u), soft_mul_u64(root, root));
    let exact = soft_corrected(root, remainder, soft_shl_u64(root, 1u) | vec2(1u, 0u));
    let rounded = soft_round(SoftUnrounded(0u, (parts.exponent - is_odd + 1023) >> 1u, soft_shl_u64(exact, 8u)));
    let special = soft_infinity_or_nan(0u, !soft_eq_u64(x, vec2(0u, SOFT_INFINITY)));
    return select(select(rounded, special, x.y >= SOFT_INFINITY), x, soft_class(x) == 0u);
}

// The bits of `x` that are worth less than 1, if it is at least that.
fn soft_fraction(x: vec2<u32>) -> vec2<u32> {
    return soft_shr_u64(vec2(0xffffffffu, 0xfffffu), u32(clamp(soft_exponent(x) - 1023, 0, 52)));
}

// Adds `increment` to the magnitude and drops the fraction. Below 1, `is_one` decides.
fn soft_whole(x: vec2<u32>, increment: vec2<u32>, is_one: bool) -> vec2<u32> {
    let large = soft_add_u64(x, increment & soft_fraction(x)) & ~soft_fraction(x);
    return select(large, soft_signed(vec2(0u, select(0u, 0x3ff00000u, is_one)), x.y), soft_exponent(x) < 1023);
}

fn soft_trunc_f64(x: vec2<u32>) -> vec2<u32> { return soft_whole(x, vec2(0u), false); }

fn soft_floor_f64(x: vec2<u32>) -> vec2<u32> {
    return soft_whole(x, vec2(0u - (x.y >> 31u)), soft_is_negative(x) & (soft_class(x) != 0u));
}

fn soft_ceil_f64(x: vec2<u32>) -> vec2<u32> { return soft_neg_f64(soft_floor_f64(soft_neg_f64(x))); }

fn soft_rint_f64(x: vec2<u32>) -> vec2<u32> {
    let is_odd = !soft_is_zero(x & soft_add_u64(soft_fraction(x), vec2(1u, 0u)));
    let increment = soft_add_u64(soft_shr_u64(soft_fraction(x), 1u), vec2(u32(is_odd), 0u));
    return soft_whole(x, increment, soft_class(x) > 0x3fe00000u);
}

// A signed integer that orders as `x` does, unless `x` is a NaN.
fn soft_rank(x: vec2<u32>) -> vec2<u32> { return soft_negate_if(soft_abs_f64(x), soft_is_negative(x)); }

fn soft_ordered(a: vec2<u32>, b: vec2<u32>) -> bool { return max(soft_class(a), soft_class(b)) <= SOFT_INFINITY; }

fn soft_eq_f64(a: vec2<u32>, b: vec2<u32>) -> bool {
    return soft_ordered(a, b) & (soft_eq_u64(a, b) | (soft_class(a | b) == 0u));
}

fn soft_lt_f64(a: vec2<u32>, b: vec2<u32>) -> bool { return soft_ordered(a, b) & soft_lt_i64(soft_rank(a), soft_rank(b)); }

fn soft_le_f64(a: vec2<u32>, b: vec2<u32>) -> bool { return soft_ordered(a, b) & soft_le_i64(soft_rank(a), soft_rank(b)); }
