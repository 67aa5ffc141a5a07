// IEEE 754 operations, subnormals included. Where the device flushes, a cheap test sends the
// operands for which that could matter to a slow path.

// Whether the top three bits of the exponent are clear: |x| is under 2^-95, or 2^-767. Testing each
// operand apart lets a driver drop the slow paths that a constant rules out.
fn is_tiny_F(x: F) -> bool { return (bitcast<U>(x) & (SIGN_F - (SIGN_F >> 3u))) == U(0); }

// Beside an operand that is not tiny, a subnormal is under a quarter of an ULP, and cancellation
// cannot reach the subnormals.
@if(flushes_F)
fn add_F(a: F, b: F) -> F {
    if is_tiny_F(a) & is_tiny_F(b) {
        return shrink_F(add_ftz_F(magnify_F(a), magnify_F(b)));
    }
    return add_ftz_F(a, b);
}

fn add_F(a: F, b: F) -> F { return add_ftz_F(a, b); }

@if(flushes_F)
fn sub_F(a: F, b: F) -> F {
    if is_tiny_F(a) & is_tiny_F(b) {
        return shrink_F(sub_ftz_F(magnify_F(a), magnify_F(b)));
    }
    return sub_ftz_F(a, b);
}

fn sub_F(a: F, b: F) -> F { return sub_ftz_F(a, b); }

// Flushing leaves a zero, or a NaN beside an infinity. A zero operand, which is common, is innocent.
@if(flushes_F)
fn mul_F(a: F, b: F) -> F {
    let product = mul_ftz_F(a, b);
    if magnitude_F(product) - MIN_NORMAL_F > INFINITY_F - MIN_NORMAL_F {
        if !(is_zero_F(a) | is_zero_F(b)) { return scaled_mul_F(a, b); }
    }
    return product;
}

fn mul_F(a: F, b: F) -> F { return mul_ftz_F(a, b); }

// A result can underflow only if `c` is small. Even beside a large product, a subnormal `c` can
// break a tie.
@if(fma_flushes_F && fuses_F)
fn fma_F(a: F, b: F, c: F) -> F {
    let result = fma_ftz_F(a, b, c);
    let subnormal_factor = is_subnormal_F(a) | is_subnormal_F(b);
    if magnitude_F(c) < ONE_F >> 1u {
        let underflows = is_zero_F(result) & !(is_zero_F(a) | is_zero_F(b));
        if underflows | subnormal_factor | is_subnormal_F(c) { return scaled_fma_F(a, b, c); }
    } else if subnormal_factor {
        return balanced_fma_F(a, b, c);
    }
    return result;
}

fn fma_F(a: F, b: F, c: F) -> F { return fma_ftz_F(a, b, c); }

// Both signs of subnormal round as the smallest normal numbers do.
fn lift_F(x: F) -> F {
    return from_bits_F(bitcast<U>(x) | select(U(0), MIN_NORMAL_F, is_subnormal_F(x)));
}

@if(flushes_F)
fn floor_F(x: F) -> F { return floor_ftz_F(lift_F(x)); }

fn floor_F(x: F) -> F { return floor_ftz_F(x); }

@if(flushes_F)
fn ceil_F(x: F) -> F { return ceil_ftz_F(lift_F(x)); }

fn ceil_F(x: F) -> F { return ceil_ftz_F(x); }

fn trunc_F(x: F) -> F { return trunc_ftz_F(x); }

fn rint_F(x: F) -> F { return rint_ftz_F(x); }

@if(precise && !flushes_F)
fn eq_F(a: F, b: F) -> bool { return a == b; }

// Flushing changes no comparison with an operand that is not tiny.
@if(precise && !software)
fn eq_F(a: F, b: F) -> bool {
    if is_tiny_F(a) & is_tiny_F(b) { return magnify_F(a) == magnify_F(b); }
    return a == b;
}

fn eq_F(a: F, b: F) -> bool {
    let zeros = is_zero_F(a) & is_zero_F(b);
    return zeros | ((bitcast<U>(a) == bitcast<U>(b)) & (magnitude_F(a) <= INFINITY_F));
}

@if(precise && !flushes_F)
fn lt_F(a: F, b: F) -> bool { return a < b; }

@if(precise && !software)
fn lt_F(a: F, b: F) -> bool {
    if is_tiny_F(a) & is_tiny_F(b) { return magnify_F(a) < magnify_F(b); }
    return a < b;
}

fn lt_F(a: F, b: F) -> bool { return ordered_F(a, b) & (rank_F(a) < rank_F(b)); }

@if(precise && !flushes_F)
fn le_F(a: F, b: F) -> bool { return a <= b; }

@if(precise && !software)
fn le_F(a: F, b: F) -> bool {
    if is_tiny_F(a) & is_tiny_F(b) { return magnify_F(a) <= magnify_F(b); }
    return a <= b;
}

fn le_F(a: F, b: F) -> bool { return ordered_F(a, b) & (rank_F(a) <= rank_F(b)); }
