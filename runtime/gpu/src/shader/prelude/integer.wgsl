// Integer operations that drivers get wrong or lack.

// Mesa 22 compares a value that it knows to be sign-extended wrongly with a constant. naga would
// sign-extend `i64(zero)` too, and that is all that is left if `x` is a constant 0.
fn i64_from_i32(x: i32) -> i64 { return i64(x) + bitcast<i64>(u64(zero)); }

// NVIDIA's driver recognises a saturating sum of 64 bits, and then gets its upper word wrong.
fn add_S(a: S, b: S) -> S { return (a + b) ^ bitcast<S>(N(zero)); }

fn add_N(a: N, b: N) -> N { return (a + b) ^ N(zero); }

fn sub_S(a: S, b: S) -> S { return (a - b) ^ bitcast<S>(N(zero)); }

fn sub_N(a: N, b: N) -> N { return (a - b) ^ N(zero); }

// It also recognises a swap of two bytes, and gets that wrong.
fn opaque_count(count: u32) -> u32 { return count + zero; }

fn div_N(a: N, b: N) -> N { return select(a / max(b, N(1)), N(0), b == N(0)); }

fn rem_N(a: N, b: N) -> N { return a % max(b, N(1)); }

fn unsigned_abs_S(x: S) -> N { return select(bitcast<N>(x), N(0) - bitcast<N>(x), x < 0); }

// Signed division goes by magnitudes, because drivers disagree about its signs.
fn div_S(a: S, b: S) -> S {
    let quotient = div_N(unsigned_abs_S(a), unsigned_abs_S(b));
    return bitcast<S>(select(quotient, N(0) - quotient, (a ^ b) < 0));
}

fn rem_S(a: S, b: S) -> S {
    let remainder = rem_N(unsigned_abs_S(a), unsigned_abs_S(b));
    return bitcast<S>(select(remainder, N(0) - remainder, a < 0));
}

@if(int64)
fn high_product(a: u32, b: u32) -> u32 { return u32((u64(a) * u64(b)) >> 32u); }

fn high_product(a: u32, b: u32) -> u32 {
    let middle = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
    let other = (a & 0xffffu) * (b >> 16u) + (middle & 0xffffu);
    return (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u);
}

// Divides `n`, which is below 2^31, by the divisor for which the host made `magic` and `shift`.
fn divide_by(n: u32, magic: u32, shift: u32) -> u32 {
    return (high_product(n, magic) + n) >> shift;
}
