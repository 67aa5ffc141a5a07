// Correctly rounded division and square root.

// The exponent is within half of the range on either side of 0, less a margin for residuals.
fn is_moderate_F(x: F) -> bool {
    let reach = top_F(U(BIAS_F / 2 - 3) << (FRACTION_BITS_F + 1u));
    return (top_F(bitcast<U>(x)) << 1u) - (top_F(ONE_F << 1u) - reach) < reach + reach;
}

// `a / b` for moderate operands.
@if(divides_F)
fn quotient_F(a: F, b: F) -> F { return native_div_F(a, b); }

// Markstein's: the first correction makes the quotient faithful, and the second rounds it right,
// given the nearest reciprocal. The probe tries the divisors for which that is hard to find.
fn quotient_F(a: F, b: F) -> F {
    let estimate = native_div_F(F(1), b);
    let reciprocal = fma_ftz_F(fma_ftz_F(-b, estimate, F(1)), estimate, estimate);
    let rough = mul_ftz_F(a, reciprocal);
    let faithful = fma_ftz_F(fma_ftz_F(-b, rough, a), reciprocal, rough);
    return fma_ftz_F(fma_ftz_F(-b, faithful, a), reciprocal, faithful);
}

fn scaled_div_F(a: F, b: F) -> F {
    let x = split_F(a);
    let y = split_F(b);
    if !(is_regular_F(a) & is_regular_F(b)) { return native_div_F(x.mantissa, y.mantissa); }
    let quotient = quotient_F(x.mantissa, y.mantissa);
    let error = mul_ftz_F(fma_ftz_F(-y.mantissa, quotient, x.mantissa), y.mantissa);
    return join_F(quotient, error, x.exponent - y.exponent);
}

// A GPU divides by iteration, and NVIDIA's misrounds where the residual underflows.
@if(software && divides_F)
fn div_ftz_F(a: F, b: F) -> F { return native_div_F(a, b); }

fn div_ftz_F(a: F, b: F) -> F { return div_F(a, b); }

@if(software && divides_F && !flushes_F)
fn div_F(a: F, b: F) -> F { return native_div_F(a, b); }

// Tests of floats are cheaper. Those of the operands keep `fma` from flushing a residual or the divisor,
// and any other trouble leaves a quotient that is tiny or NaN.
@if(precise && !software && fma_flushes_F && !divides_F)
fn div_F(a: F, b: F) -> F {
    let quotient = quotient_F(a, b);
    let least = bitcast<F>(ONE_F >> 1u);
    let is_safe = (abs(a) >= least) & (abs(b) >= bitcast<F>(MIN_NORMAL_F));
    if is_safe & (abs(quotient) >= least) { return quotient; }
    return scaled_div_F(a, b);
}

fn div_F(a: F, b: F) -> F {
    if is_moderate_F(a) & is_moderate_F(b) { return quotient_F(a, b); }
    return scaled_div_F(a, b);
}

// The root of a positive `x` that is not tiny.
@if(roots_F)
fn root_F(x: F) -> F { return native_sqrt_F(x); }

// One coupled Newton step on the root and half its reciprocal, then Markstein's correction.
fn root_F(x: F) -> F {
    let estimate = hide_F(inverseSqrt(x));
    let rough = mul_ftz_F(x, estimate);
    let half = mul_ftz_F(F(0.5), estimate);
    let step = fma_ftz_F(-rough, half, F(0.5));
    let root = fma_ftz_F(rough, step, rough);
    return fma_ftz_F(fma_ftz_F(-root, root, x), fma_ftz_F(half, step, half), root);
}

fn scaled_sqrt_F(x: F) -> F {
    let parts = split_F(x);
    if bitcast<U>(x) - U(1) >= INFINITY_F - U(1) { return native_sqrt_F(parts.mantissa); }
    let odd = U(u32(parts.exponent & 1)) << FRACTION_BITS_F;
    let root = root_F(from_bits_F(bitcast<U>(parts.mantissa) + odd));
    return mul_ftz_F(root, from_bits_F(U(u32((parts.exponent >> 1u) + BIAS_F)) << FRACTION_BITS_F));
}

@if(software && roots_F)
fn sqrt_ftz_F(x: F) -> F { return native_sqrt_F(x); }

fn sqrt_ftz_F(x: F) -> F { return sqrt_F(x); }

@if(software && roots_F && !flushes_F)
fn sqrt_F(x: F) -> F { return native_sqrt_F(x); }

fn sqrt_F(x: F) -> F {
    let least = top_F(ONE_F >> 1u);
    if top_F(bitcast<U>(x)) - least < top_F(INFINITY_F) - least { return root_F(x); }
    return scaled_sqrt_F(x);
}
