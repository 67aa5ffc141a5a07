// Slow paths. Each moves its operands to where nothing overflows or underflows, computes there,
// and moves the result back on bits. They use no type wider than their own.

// `x` times 2^(BIAS - 1), for a tiny `x`. A subnormal becomes its fraction, in [0, 1).
fn magnify_F(x: F) -> F {
    let magnitude = magnitude_F(x);
    let subnormal = magnitude < MIN_NORMAL_F;
    let shifted = from_bits_F(magnitude + select(ONE_F - MIN_NORMAL_F, ONE_F, subnormal));
    return signed_like_F(select(shifted, sub_ftz_F(shifted, F(1)), subnormal), x);
}

// The inverse of `magnify_F`, for a value that it maps exactly.
fn shrink_F(x: F) -> F {
    let subnormal = bitcast<U>(add_ftz_F(abs_F(x), F(1))) - ONE_F;
    let normal = magnitude_F(x) - (ONE_F - MIN_NORMAL_F);
    return signed_like_F(from_bits_F(select(normal, subnormal, magnitude_F(x) < ONE_F)), x);
}

struct Split_F { mantissa: F, exponent: i32 }

// `x` as ±[1, 2) times a power of two. Zeros, infinities and NaN are their own mantissa.
fn split_F(x: F) -> Split_F {
    let magnitude = magnitude_F(x);
    let subnormal = magnitude < MIN_NORMAL_F;
    let fraction = sub_ftz_F(from_bits_F(magnitude | ONE_F), F(1));
    let normal = select(magnitude, bitcast<U>(fraction), subnormal);
    let mantissa = (bitcast<U>(x) & SIGN_F) | ONE_F | (normal & FRACTION_F);
    return Split_F(
        from_bits_F(select(bitcast<U>(x), mantissa, magnitude - U(1) < INFINITY_F - U(1))),
        i32(normal >> FRACTION_BITS_F) - select(BIAS_F, 2 * BIAS_F - 1, subnormal),
    );
}

// `rounded` times 2^`exponent`, rounded once overall: `error` has the sign of what the first
// rounding dropped, and breaks the ties of the second. Zeros, infinities and NaN pass through.
fn join_F(rounded: F, error: F, exponent: i32) -> F {
    let bits = bitcast<U>(rounded);
    let magnitude = bits & ~SIGN_F;
    let field = i32(magnitude >> FRACTION_BITS_F) + exponent;
    let direction = select(U(1), ~U(0), (bits ^ bitcast<U>(error)) >= SIGN_F);
    let sticky = select(direction, U(0), (bitcast<U>(error) & ~SIGN_F) == U(0));
    let quarters = (((bits & FRACTION_F) | MIN_NORMAL_F) << 2u) + sticky;
    let shift = u32(clamp(3 - field, 2, i32(FRACTION_BITS_F) + 4));
    let below_half = (U(1) << (shift - 1u)) - U(1);
    let mantissa = (quarters + below_half + ((quarters >> shift) & U(1))) >> shift;
    let joined = mantissa + (U(u32(clamp(field - 1, 0, 2 * BIAS_F))) << FRACTION_BITS_F);
    let regular = magnitude - U(1) < INFINITY_F - U(1);
    return from_bits_F(select(bits, (bits & SIGN_F) | min(joined, INFINITY_F), regular));
}

// Knuth's error of the rounded `sum` of `a` and `b`.
fn sum_error_F(a: F, b: F, sum: F) -> F {
    let from_b = sub_ftz_F(sum, a);
    return add_ftz_F(sub_ftz_F(a, sub_ftz_F(sum, from_b)), sub_ftz_F(b, from_b));
}

// `a + b` rounded to odd, so that a later and coarser rounding is the only one that counts.
fn odd_sum_F(a: F, b: F) -> F {
    let sum = add_ftz_F(a, b);
    let bits = bitcast<U>(sum);
    let error = sum_error_F(a, b, sum);
    let truncated = bits - select(U(0), U(1), (bits ^ bitcast<U>(error)) >= SIGN_F);
    return from_bits_F(select(bits, truncated | U(1), is_regular_F(error)));
}

// `x` rounded to half of its digits.
fn upper_half_F(x: F) -> F {
    let half = U(1) << (FRACTION_BITS_F / 2u);
    return from_bits_F((bitcast<U>(x) + half) & ~(half + half - U(1)));
}

// The error of the rounded `product` of `a` and `b`.
@if(fuses_F)
fn product_error_F(a: F, b: F, product: F) -> F { return fma_ftz_F(a, b, -product); }

// Dekker's, from four exact partial products.
fn product_error_F(a: F, b: F, product: F) -> F {
    let a1 = upper_half_F(a);
    let b1 = upper_half_F(b);
    let a0 = sub_ftz_F(a, a1);
    let b0 = sub_ftz_F(b, b1);
    let upper = add_ftz_F(sub_ftz_F(a1 * b1, product), a1 * b0);
    return add_ftz_F(add_ftz_F(upper, a0 * b1), a0 * b0);
}

// For a product that underflows or has a subnormal factor. Magnified, a subnormal result is under 1,
// and adding 1 rounds it at the right place.
fn scaled_mul_F(a: F, b: F) -> F {
    let smaller = magnify_F(from_bits_F(min(magnitude_F(a), magnitude_F(b))));
    let larger = from_bits_F(max(magnitude_F(a), magnitude_F(b)));
    let product = magnitude_F(mul_ftz_F(smaller, larger));
    let subnormal = bitcast<U>(fma_ftz_F(smaller, larger, F(1))) - ONE_F;
    let normal = product - select(ONE_F - MIN_NORMAL_F, U(0), product >= INFINITY_F);
    let sign = (bitcast<U>(a) ^ bitcast<U>(b)) & SIGN_F;
    return from_bits_F(select(normal, subnormal, product < ONE_F) | sign);
}

// For a subnormal factor and a `c` that is not small. If the other factor underflows on being scaled
// down, the product is too small to count.
fn balanced_fma_F(a: F, b: F, c: F) -> F {
    let first = magnitude_F(a) < MIN_NORMAL_F;
    let other = mul_ftz_F(select(a, b, first), bitcast<F>(MIN_NORMAL_F));
    return fma_ftz_F(magnify_F(select(b, a, first)), other, c);
}

// Boldo and Melquiond's fused multiply-add: the two small terms are summed with rounding to odd.
fn scaled_fma_F(a: F, b: F, c: F) -> F {
    let digits = i32(FRACTION_BITS_F) + 1;
    let x = split_F(a);
    let y = split_F(b);
    let z = split_F(c);
    let exponent = x.exponent + y.exponent;
    // Far below the product, only the sign of `c` counts; far above, only `c` does.
    let gap = clamp(z.exponent - exponent, -2 * digits - 2, digits + 3);
    let addend = mul_ftz_F(z.mantissa, from_bits_F(U(u32(gap + BIAS_F)) << FRACTION_BITS_F));
    let product = mul_ftz_F(x.mantissa, y.mantissa);
    let sum = add_ftz_F(product, addend);
    let rest = odd_sum_F(sum_error_F(product, addend, sum), product_error_F(x.mantissa, y.mantissa, product));
    let rounded = add_ftz_F(sum, rest);
    let result = join_F(rounded, sub_ftz_F(rest, sub_ftz_F(rounded, sum)), exponent);

    let regular = is_regular_F(product) & (magnitude_F(c) < INFINITY_F);
    let negligible = select(magnitude_F(product) == U(0), gap == digits + 3, regular);
    return select(select(sum, result, regular), c, negligible & !is_zero_F(c));
}

// The product of two `f32` is exact in `f64`, which makes far less code.
@if(f64 && !flushes_f32)
fn emulated_fma_f32(a: f32, b: f32, c: f32) -> f32 {
    return f32_from_f64(odd_sum_f64(f64(a) * f64(b), f64(c)));
}

fn emulated_fma_F(a: F, b: F, c: F) -> F { return scaled_fma_F(a, b, c); }
